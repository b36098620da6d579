// SPDX-License-Identifier: GPL-2.0
/* The preprocessor of dtrace -C: exact outputs, every error, and random text. */
#include <ftw.h>
#include <sys/stat.h>

#include "lang/d/cpp/cpp.h"
#include "selftests/support/prng.h"

#include "kselftest_harness.h"

static struct arena arena;
static struct d_preprocessing settings;
static char *said;

/* The pieces, each but the script's first after its "[name]". NULL on an error. */
static const char *run_bytes(const char *text, size_t size)
{
	static struct buffer all;
	static struct diag diag;
	static size_t said_size;
	struct failure failure = { .diag = &diag };
	struct cpp_pieces pieces;

	free(said);
	all = (struct buffer){ 0 };
	diag.out = open_memstream(&said, &said_size);
	if (setjmp(failure.escape)) {
		fclose(diag.out);
		return NULL;
	}
	pieces = cpp_run(&arena, &failure, &settings,
			 source_from_text(&arena, "t.d", text, size));
	fclose(diag.out);
	for (size_t i = 0; i < pieces.count; i++) {
		if (i || strcmp(pieces.items[i]->name, "t.d"))
			buffer_printf(&arena, &all, "[%s]",
				      pieces.items[i]->name);
		buffer_add(&arena, &all, pieces.items[i]->text,
			   pieces.items[i]->size);
	}
	return buffer_text(&all);
}

static const char *run(const char *text)
{
	return run_bytes(text, strlen(text)) ?: said;
}

static const char *last_line(const char *text)
{
	const char *out = run_bytes(text, strlen(text));

	return !out ? said : strrchr(out, '\n') ? strrchr(out, '\n') + 1 : out;
}

/* The error's first line, if it has a hint. */
static const char *error(const char *text)
{
	arena_free(&arena);
	if (run_bytes(text, strlen(text)))
		return "no error";
	if (!strstr(said, "\nhint: "))
		return "no hint";
	return arena_strndup(&arena, said, strcspn(said, "\n"));
}

static char *repeated(const char *start, const char *part, int times,
		      const char *closing)
{
	static struct arena kept;
	struct buffer text = { 0 };

	buffer_puts(&kept, &text, start);
	for (int i = 0; i < 2 * times; i++)
		buffer_puts(&kept, &text, i < times ? part : closing);
	return text.data;
}

#define EXPECT_ROWS(function, ...)                                    \
	do {                                                          \
		static const char *const rows[][2] = { __VA_ARGS__ }; \
		for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {       \
			const char *got = function(rows[i][0]);       \
			EXPECT_STREQ(rows[i][1], got);                \
		}                                                     \
	} while (0)

TEST(d_comes_through_unchanged)
{
	const char *text =
		"#!/usr/sbin/dtrace -Cs /* '\n"
		"#pragma D option bufsize=4m\n\n"
		"pid$target:libc.so.6::entry, syscall::open*:entry,\n"
		"  tick-1s, fbt:vmlinux:[a-c]?\\*:, linux:unix::\n"
		"/$1 == 1e+3 && $$1 != \"a /* b */ \\\" // c\"/\n"
		"{\n\t@a[`jiffies, ext4`x]  = count(); x-->y; '\"'; a..b;\n}\n";

	EXPECT_STREQ(text, run(text));
}

TEST(lines_and_columns_are_kept)
{
	EXPECT_ROWS(
		run, { "", "" }, { "#define A\n#\n#ident \"x\"\n", "\n\n\n" },
		{ "a /* b */ c // d\ne", "a         c\ne" },
		{ "a /* b\n c */ d", "a\n      d" },
		{ "a\\\nb \"c\\\nd\" e\nf", "ab\n \"cd\"\n e\nf" },
		{ "a // b \\\n c\nd", "a\n\nd" },
		{ "#define A 1 \\\n + 2\n\tA\nb", "\n\n\t1 + 2\nb" },
		{ "#define F(a, b) a b\nF(1,\n2);\nc", "\n1 2;\n\nc" },
		{ "#define F() 1\nF\n\nx", "\nF\n\nx" },
		{ "#define E\na\nE\nE;", "\na\n\n;" },
		{ "#if 0\nit's\n#what\n#else\nb\n#endif\n", "\n\n\n\nb\n\n" },
		{ "#define q 1\n # pragma D /*\n*/ q\nq",
		  "\n #pragma D q\n\n1" },
		{ "#define L __LINE__\n\nL __FILE__", "\n\n3 \"t.d\"" });
}

TEST(macros_make_parts_of_descriptions)
{
	EXPECT_ROWS(last_line,
		    { "#define P syscall\n#define R 5s\nP::P*:entry,tick-R",
		      "syscall::syscall*:entry,tick-5s" },
		    { "#define S(f) fbt::f:entry\nS( vfs_* ) S()",
		      "fbt::vfs_*:entry fbt:::entry" },
		    { "#define I(x) x\ntick-I(1)s I(open)I(at)",
		      "tick-1s openat" },
		    { "#define T(n) tick- ## n ## s @ ## n $ ## n\nT(1)",
		      "tick-1s @1 $1" },
		    { "#define target 1\npid$target $target",
		      "pid$target $target" });
}

TEST(tokens_do_not_join_by_accident)
{
	EXPECT_ROWS(last_line, { "#define N -1\nx-N", "x- -1" },
		    { "#define D *p\n/D/", "/ *p/" },
		    { "#define E\n+E+ <E<", "+ + < <" },
		    { "#define I(x) x\n{ I(long)x; }", "{ long x; }" });
}

TEST(macros_are_rescanned_as_in_c)
{
	EXPECT_ROWS(last_line, { "#define a a b\n#define b a\na b", "a a a b" },
		    { "#define f(x) x f\nf(1)(2)", "1 f(2)" },
		    { "#define f(x) [x]\n#define g f\ng(g(1)) g", "[[1]] f" },
		    { "#define f(a) a*g\n#define g(a) f(a)\nf(2)(9)", "2*9*g" },
		    { "#define z z+1\n#define i(x) x\ni(i(z))", "z+1" },
		    { "#define f(x) <x>\n#define o f(~\no 5)", "<~ 5>" },
		    { "#define f(a, b) b a\nf((1, 2), \",\")", "\",\" (1, 2)" },
		    { "#define f (x)\nf", "(x)" },
		    { "#define a 1\n#undef a\n#undef a\na", "a" });
}

TEST(arguments_are_quoted_and_pasted)
{
	EXPECT_ROWS(
		last_line,
		{ "#define s(x) #x\ns( a  +\n\"b\\n\" ) s()", " \"\"" },
		{ "#define s(x) #x\ns( a  + \"b\\n\" )",
		  "\"a + \\\"b\\\\n\\\"\"" },
		{ "#define s(x) #x\n#define t(x) s(x)\n#define n 4\ns(n) t(n)",
		  "\"n\" \"4\"" },
		{ "#define p(a, b, c) a ## b ## c\np(1,2,3) p(,4,) p(,,)p(<,<,=)",
		  "123 4 <<=" },
		{ "#define p(a, b) a ## b\n#define x 1\n#define xx 2\np(x, x)",
		  "2" },
		{ "#define v(...) f(__VA_ARGS__) #__VA_ARGS__\nv(1, 2) v()",
		  "f(1, 2) \"1, 2\" f() \"\"" },
		{ "#define v(a, rest...) f(a, ## rest)\nv(1) v(1, 2, 3)",
		  "f(1) f(1, 2, 3)" });
}

TEST(conditions_have_the_arithmetic_of_c)
{
	static const char *const truths[] = {
		"1 + 2 * 3 == 7",
		"10 - 3 - 2 == 5",
		"-7 / 2 == -3 && -7 % 2 == -1 && 7u / 2 == 3 && 7u % 4 == 3",
		"-1 < 0 && -1 > 0u && 0xffffffffffffffff > 0",
		"1 <= 1 && 1 >= 1 && 1 <= 2 && 2 >= 1 && 1 != 2",
		"!(1 < 1 || 1 > 1 || 1 != 1 || 2 <= 1 || 1 >= 2 || 1 == 2)",
		"-8 >> 1u == -4 && 1 << 40 == 0x10000000000 && ~0u >> 63 == 1",
		"(6 & 3 | 8 ^ 9) == 3 && ~0 == -1 && +1",
		"010 == 8 && 0b11 == 3 && 1ULL",
		"'a' == 97 && '\\n' == 10 && '\\377' == -1 && '\\x1b' == 27",
		"(1 || 1 / 0) && !(0 && 1 << 99) && (0 ? 1 % 0 : 1)",
		"(1 ? -1 : 0u) > 0",
		"(-0x7fffffffffffffff - 1) / -1 < 0",
		"defined __linux && defined(__SUNW_D) && !defined x && !x",
		"__LINE__ == 1",
	};

	for (size_t i = 0; i < ARRAY_SIZE(truths); i++) {
		const char *got = run(arena_printf(
			&arena, "#if %s\ny\n#endif\n#if !(%s)\nn\n#endif",
			truths[i],
			i + 1 < ARRAY_SIZE(truths) ? truths[i] : "1"));

		EXPECT_STREQ("\ny\n\n\n\n", got)
		TH_LOG("%s", truths[i]);
	}
}

TEST(one_branch_is_taken)
{
	EXPECT_ROWS(run,
		    { "#if 0\na\n#elif 1\nb\n#elif 1/0\nc\n#else\nd\n#endif",
		      "\n\n\nb\n\n\n\n\n" },
		    { "#ifdef x\n#if (\n#else\na\n#endif\n#endif x",
		      "\n\n\n\n\n" },
		    { "#ifndef x\na\n#endif", "\na\n" },
		    { "#if 0\n#elifdef __unix\na\n#endif", "\n\na\n" });
}

TEST(flags_apply_in_order)
{
	static const char *flags[] = { "DA", "DB=x=y", "DC=1",	   "UC",
				       "UD", "DD=",    "DF(x)=-x", "U__linux",
				       "D1", "D=1",    "DA=1\n2" };

	settings.macros.items = flags;
	settings.macros.count = 8;
	EXPECT_STREQ("1 x=y C [] -2 __linux", run("A B C [D] F(2) __linux"));
	settings.macros.count = 1;
	settings.macros.items = flags + 8;
	EXPECT_STREQ("<command line>:1:1: error: expected the name of a macro",
		     error(""));
	settings.macros.items++;
	EXPECT_STREQ("sonde: error: -D lacks a name", error(""));
	settings.macros.items++;
	EXPECT_STREQ("<command line>:2:1: error: a macro cannot span lines",
		     error(""));
}

TEST(warnings_do_not_stop_it)
{
	EXPECT_STREQ("2", last_line("#define a 1\n#define a  1\n#define a 2\n"
				    "#warning it's  so\na"));
	EXPECT_STREQ("t.d:3:9: warning: 'a' is redefined; #undef it first\n"
		     "#define a 2\n        ^\n"
		     "t.d:4:1: warning: #warning it's  so\n"
		     "#warning it's  so\n^~~~~~~~\n",
		     said);
}

TEST(system_headers_give_only_macros)
{
	EXPECT_STREQ(
		"\n\n\n\n\n\n\n\n\n\n"
		"2 0100 9 0x4 10 0040000 SOCK_STREAM 2147483647 1 "
		"errno NULL sa_handler si_pid",
		run("#include <errno.h>\n#include <fcntl.h>\n"
		    "#include <signal.h>\n#include <sys/mman.h>\n"
		    "#include <sys/socket.h>\n#include <netinet/in.h>\n"
		    "#include <sys/stat.h>\n#include \"limits.h\"\n"
		    "#include <stdbool.h>\n#include <linux/fs.h>\n"
		    "ENOENT O_CREAT SIGKILL PROT_EXEC AF_INET6 S_IFDIR "
		    "SOCK_STREAM INT_MAX true errno NULL sa_handler si_pid"));
	EXPECT_STREQ("", said);
}

FIXTURE(files)
{
	char folder[32];
};

static void save(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");

	if (!file || fputs(text, file) < 0 || fclose(file))
		abort();
}

FIXTURE_SETUP(files)
{
	static const char *folders[] = { "none", "inc" };

	strcpy(self->folder, "/tmp/sonde-cpp.XXXXXX");
	ASSERT_EQ(0, !mkdtemp(self->folder) || chdir(self->folder));
	ASSERT_EQ(0, mkdir("inc", 0700) || mkfifo("fifo", 0600) ||
			     symlink("loop", "loop"));
	save("a.h", "here\n");
	save("inc/a.h", "\n__FILE__\n");
	save("inc/b.h", "#pragma once\n#include \"a.h\"\nb\n");
	save("macros.h", "#define M 1\n");
	save("self.h", "#include \"self.h\"\n");
	save("open.h", "#if 1\n");
	settings.folders.items = folders;
	settings.folders.count = ARRAY_SIZE(folders);
}

static int remove_one(const char *path, const struct stat *status, int type,
		      struct FTW *place)
{
	(void)status, (void)type, (void)place;
	return remove(path);
}

FIXTURE_TEARDOWN(files)
{
	EXPECT_EQ(0, nftw(self->folder, remove_one, 4, FTW_DEPTH | FTW_PHYS));
}

TEST_F(files, includes_become_pieces)
{
	EXPECT_ROWS(run, { "x\n#include \"a.h\"\ny", "x[a.h]here\n[t.d]\n\ny" },
		    { "#define H <a.h>\n#include H",
		      "[inc/a.h]\n\"inc/a.h\"\n" },
		    { "#include \"b.h\"\n#include \"inc/../inc/b.h\"",
		      "[inc/a.h]\n\"inc/a.h\"\n[inc/b.h]\n\nb\n" },
		    { "{\n#include \"macros.h\"\nM }", "{\n\n1 }" });
}

TEST_F(files, bad_includes_are_refused)
{
	EXPECT_ROWS(
		error,
		{ "#include", "t.d:1:1: error: expected the name of one file" },
		{ "#include <a.h",
		  "t.d:1:10: error: expected the name of one file" },
		{ "#include \"a.h\" x",
		  "t.d:1:10: error: expected the name of one file" },
		{ "#include <macros.h>",
		  "t.d:1:10: error: cannot find the header macros.h" },
		{ "#include \"inc\"",
		  "t.d:1:10: error: cannot find the header inc" },
		{ "#include \"fifo\"",
		  "t.d:1:10: error: fifo is not a regular file" },
		{ "#include \"/dev/null\"",
		  "t.d:1:10: error: /dev/null is not a regular file" },
		{ "#include \"loop\"",
		  "t.d:1:10: error: cannot read loop: Too many levels of symbolic links" },
		{ "#include \"self.h\"",
		  "self.h:1:1: error: includes are nested more than 200 deep" },
		{ "#include \"open.h\"\n#endif",
		  "open.h:1:1: error: this condition never ends" },
		{ "{ x\n#include \"a.h\"\n}",
		  "t.d:1:3: error: an #include brings text into the brackets that are open here" });
}

TEST(bad_macros_are_refused)
{
	EXPECT_ROWS(
		error,
		{ "#define", "t.d:1:1: error: expected the name of a macro" },
		{ "#undef defined",
		  "t.d:1:8: error: expected the name of a macro" },
		{ "#undef a b",
		  "t.d:1:10: error: 'b' follows the end of the directive" },
		{ "#define f(1)",
		  "t.d:1:11: error: expected a name among the macro's parameters" },
		{ "#define f(a",
		  "t.d:1:11: error: expected ',' or ')' among the macro's parameters" },
		{ "#define f(..., a)",
		  "t.d:1:14: error: expected ')' among the macro's parameters" },
		{ "#define f(a, a)",
		  "t.d:1:14: error: two parameters are named 'a'" },
		{ "#define f ## a",
		  "t.d:1:11: error: '##' needs something on each side" },
		{ "#define f a ##",
		  "t.d:1:13: error: '##' needs something on each side" },
		{ "#define f(a) #b",
		  "t.d:1:14: error: '#' must be followed by a parameter" },
		{ "#define f(a)\nf(1, 2)",
		  "t.d:2:1: error: the macro 'f' takes 1 argument, not 2" },
		{ "#define f()\nf(1)",
		  "t.d:2:1: error: the macro 'f' takes 0 arguments, not 1" },
		{ "#define f(a, b, ...)\nf(1)",
		  "t.d:2:1: error: the macro 'f' takes at least 2 arguments, not 1" },
		{ "#define f(a)\nf(1\n#undef f\n)",
		  "t.d:2:1: error: the arguments of 'f' never end" });
}

TEST(bad_directives_are_refused)
{
	EXPECT_ROWS(
		error, { "a /* b", "t.d:1:3: error: this comment never ends" },
		{ "#defin a", "t.d:1:1: error: there is no directive #defin" },
		{ "#line 3", "t.d:1:1: error: there is no directive #line" },
		{ "#error no  way", "t.d:1:1: error: #error no way" },
		{ "#endif", "t.d:1:1: error: #endif has no #if" },
		{ "#elif 1", "t.d:1:1: error: #elif has no #if" },
		{ "#if 1\n#else\n#else",
		  "t.d:3:1: error: #else follows an #else" },
		{ "#if 1\n#else if 2",
		  "t.d:2:7: error: #else takes no condition" },
		{ "#ifdef a || b",
		  "t.d:1:10: error: '||' follows the end of the directive" },
		{ "#if",
		  "t.d:1:1: error: expected a value at the end of the condition" },
		{ "#if \"a\"",
		  "t.d:1:5: error: expected a value before '\"a\"'" },
		{ "#if (1",
		  "t.d:1:6: error: expected ')' at the end of the condition" },
		{ "#if defined(a b",
		  "t.d:1:15: error: expected ')' before 'b'" },
		{ "#if 1 ? 2",
		  "t.d:1:9: error: expected ':' at the end of the condition" },
		{ "#if a = 1",
		  "t.d:1:7: error: expected an operator before '='" },
		{ "#if 1.5",
		  "t.d:1:5: error: floating-point numbers are not supported" },
		{ "#if 0x10000000000000000",
		  "t.d:1:5: error: 0x10000000000000000 does not fit in 64 bits" },
		{ "#if 'ab'", "t.d:1:5: error: 'ab' is not one character" },
		{ "#if $1",
		  "t.d:1:5: error: '$1' has no value until after preprocessing" },
		{ "#if 1 / a", "t.d:1:7: error: division by zero" },
		{ "#if 1 << -1", "t.d:1:7: error: cannot shift by -1" });
	EXPECT_EQ(NULL, run_bytes("a\0b", 3));
	EXPECT_NE(NULL, strstr(said, "t.d:1:2: error: the byte 0x00"));
}

TEST(nothing_runs_away)
{
	struct buffer many = { 0 };

	buffer_puts(&arena, &many, "#define f(a");
	for (int i = 0; i < 127; i++)
		buffer_printf(&arena, &many, ",a%d", i);
	EXPECT_NE(NULL, strstr(run(many.data), "can have only 127 parameters"));
	EXPECT_STREQ(
		"t.d:1:205: error: the condition is nested more than 200 deep",
		error(repeated("#if ", "(", 300, ")")));
	EXPECT_STREQ(
		"t.d:1:204: error: the condition is nested more than 200 deep",
		error(repeated("#if ", "!", 300, "")));
	EXPECT_STREQ("t.d:2:401: error: macros are nested more than 200 deep",
		     error(repeated("#define f(x) x\n", "f(", 300, ")")));
	EXPECT_NE(NULL,
		  strstr(error(repeated("#define f(x) x x.\n", "f(", 60, ")")),
			 "preprocessing takes more than 64 MB"));
	EXPECT_NE(NULL,
		  strstr(error(repeated(
				 "#define p(x) x##x##a\n#define f(x) p(x)\n",
				 "f(", 60, ")")),
			 "preprocessing takes more than 64 MB"));
}

TEST(random_text_gives_pieces_or_a_hint)
{
	static const char *const parts[] = {
		"\n#define a ",
		"\n#define f(x) ",
		"\n#define g(x, ...) ",
		"\n#if ",
		"\n#endif\n",
		"\n#else\n",
		"\n#pragma ",
		"\n",
		"\n",
		"a",
		"x",
		"x",
		"f",
		"f(",
		"g(",
		"(",
		")",
		")",
		",",
		" ",
		" ",
		"#x",
		" ## ",
		"__VA_ARGS__",
		"1",
		"-",
		"/",
		"?",
		":",
		"'",
		"\"",
		"\\",
		"/**/",
		"defined ",
		"__LINE__",
	};
	struct prng prng = { .seed = 1 };
	int passed = 0;

	for (int i = 0; i < 4000; i++) {
		struct buffer text = { 0 };

		for (int n = random_below(&prng, 30); n >= 0; n--)
			buffer_puts(
				&arena, &text,
				parts[random_below(&prng, ARRAY_SIZE(parts))]);
		if (run_bytes(text.data, text.length))
			passed++;
		else
			ASSERT_NE(NULL, strstr(said, "\nhint: "));
		arena_free(&arena);
	}
	EXPECT_LT(400, passed);
}

TEST_HARNESS_MAIN
