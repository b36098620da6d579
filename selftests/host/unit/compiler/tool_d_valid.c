// SPDX-License-Identifier: GPL-2.0
/* D that must compile without a word, and D that is too much. */
#include "tool_d_rows.h"

static const struct row programs[] = {
	{ "syscall::open:entry { trace(copyinstr(arg0)); }", "", NULL },
	{ "syscall::openat:entry { argv = arg1; trace(copyinstr(argv)); }", "",
	  NULL },
	{ "syscall::read:entry/pid/{@[probefunc]=count()}", "", NULL },
	{ "syscall::read:entry /arg2 / 2 > 1/", "", NULL },
	{ "syscall::read:entry /arg2/ /* why */ { ; }", "", NULL },
	{ "BEGIN { printf(\"%-8s %6d %#x %llu %c%%\\n\", \"a\", 1, 2, 3ULL, 'x') }",
	  "", NULL },
	{ "BEGIN, END { } ERROR", "", NULL },
	{ "tick-1sec, profile:::tick-10hz, profile-997 { }", "", NULL },
	{ "self int a, b; this string s; self uint64_t t[int, string]; BEGIN { }",
	  "", NULL },
	{ "inline string NAME = \"a\"; inline int ON = 0; BEGIN /ON == 0 || NAME == execname/ { }",
	  "", NULL },
	{ "inline int af_inet = 2; inline int AF_INET = 2; inline int EINTR = 4; BEGIN { }",
	  "", NULL },
	{ "typedef struct { int a; char b[8]; } t; t v[int]; BEGIN { v[1].a = 1; trace(v[1].b); }",
	  "", NULL },
	{ "struct s { uint64_t ts; union { int i; char c; } u; }; self struct s v; BEGIN { self->v.u.i++; }",
	  "", NULL },
	{ "typedef enum { A, B = 4, C, } e; e x; BEGIN { x = C; }", "", NULL },
	{ "typedef unsigned int uint32_t; typedef long time_t; BEGIN { }", "",
	  NULL },
	{ "int x; int x; int a[string]; int a[string]; BEGIN { }", "", NULL },
	{ "extern int work; BEGIN { trace(&`work); }", "", NULL },
	{ "string names[int]; BEGIN { names[0] = \"a\"; trace(names[1] != NULL ? names[1] : \"?\"); }",
	  "", NULL },
	{ "BEGIN /self->on/ { self->on = 0; }", "", NULL },
	{ "BEGIN { self->p = \"a\"; self->p = 0; self->p = NULL; }", "", NULL },
	{ "BEGIN { this->p = (char *)copyin(arg0, 8); this->p[7] = '\\0'; trace(stringof(this->p)); }",
	  "", NULL },
	{ "BEGIN { this->a = (uintptr_t *)alloca(16); this->a[1] = 2; trace(*(this->a + 1)); }",
	  "", NULL },
	{ "BEGIN { trace(*(uint32_t *)copyin(arg0, sizeof (uint32_t))); }", "",
	  NULL },
	{ "BEGIN { trace((string)copyin(arg0, 4)); trace(stringof arg0); }", "",
	  NULL },
	{ "BEGIN { x = 1; x <<= 2; x ^= ~x; x %= 3; trace(x ^^ 1); --x; n++; a[1]++; self->d--; }",
	  "", NULL },
	{ "BEGIN { if (pid) { trace(1); } else if (cpu) trace(2); else { } }",
	  "", NULL },
	{ "BEGIN { printf(\"%Y %*s %.*s %?p\\n\", walltimestamp, 2, \"\", 1, \"ab\", curthread); }",
	  "", NULL },
	{ "BEGIN { printf(\"%s %d %s\\n\", $$1, $1, $$2); }", "", NULL },
	{ "BEGIN { @a[1] = sum(1); @b[1] = avg(1); printa(\"%d %@d %@8d\\n\", @a, @b); printa(@a, @b); }",
	  "", NULL },
	{ "BEGIN { @[stack(), ustack(5), sym(0), execname] = quantize(1, 2); trunc(@, 10); clear(@); }",
	  "", NULL },
	{ "BEGIN { @ = lquantize(1, -10, 10); normalize(@, (timestamp - 1) / 1000); denormalize(@); }",
	  "", NULL },
	{ "BEGIN { trace(sizeof (struct job) + offsetof(struct job, v) + sizeof pid); }",
	  "", NULL },
	{ "BEGIN { trace(\"a\" < \"b\"); trace(\"abc\"[1]); trace(strjoin(basename(\"/a\"), lltostr(1))); }",
	  "", NULL },
	{ "BEGIN { trace((unsigned)1 + (long long)2 + (unsigned char)3 + (const int)4 + 0x1fUL + 017); }",
	  "", NULL },
	{ "BEGIN { x = (size_t)-1; y = (pid) - 1; z = (uint8_t)*(char *)arg0; }",
	  "", NULL },
	{ "BEGIN { self->count = 1; this->stack = 2; @count = count(); }", "",
	  NULL },
	{ "int m[2][3]; BEGIN { m[1][2] = 1; }", "", NULL },
	{ "int (*f)(int, char *); BEGIN { f = NULL; }", "", NULL },
	{ "inline int twice[int x] = 2 * x; BEGIN { trace(twice[twice[1]]); }",
	  "", NULL },
	{ "translator struct pair < struct job *j > { a = j->id; }; fbt::work:entry { trace(xlate <struct pair *> (args[0])->a); }",
	  "", NULL },
	{ "#pragma ident \"a \u2014 b\"\n#pragma D depends_on module x\n#ident \"a\"\nBEGIN { }",
	  "", NULL },
	{ " #pragma D option quiet /* \u201cwhy\u201d */\nBEGIN {\n#pragma D option switchrate=10hz\n}",
	  "", NULL },
	{ "BEGIN { trace(\"\u201ca\u201d\u00a0\"); /* \u2019 */ } // \u00a0",
	  "", NULL },
	{ "\ufeff#!/usr/sbin/dtrace -s\r\n#pragma D option quiet\r\nBEGIN\r\n{\r\n\ttrace(\"a\\\r\nb\");\r\n}\r\n",
	  "", NULL },
	{ "#!/usr/sbin/dtrace -s\r#pragma D option quiet\rBEGIN { } // a\rEND { }",
	  "", NULL },
	{ "BEGIN { }\n#pragma D option quiet", "", NULL },
	{ "BEGIN { pid ? x = 1 : 0; }", "", NULL },
	{ "inline int ON = 1; BEGIN { ON ? printf(\"a\") : 1; !ON ? 1 : ON > 1 ? exit(0) : ustack(); }",
	  "", NULL },
	{ "inline int ON = 0; BEGIN { ON ? @c = count() : 1; ON ? printa(@c) : 1; ON ? self->s = \"a\" : 1; }",
	  "", NULL },
};

TEST_F(d, each_compiles)
{
	EXPECT_ROWS(programs);
}

/* @step is repeated, with its number for each '#' and the one before for a '@'. */
static const struct growth {
	const char *head, *step;
	int times;
	const char *tail, *outcome;
} growths[] = {
	{ "inline string name = ", "errno == # ? \"E#\" : ", 500,
	  "\"\"; BEGIN { trace(name); }", " |  | compiled" },
	{ "BEGIN /", "pid == # || ", 500, "0/", " |  | compiled" },
	{ "BEGIN { x = ", "(", 5000, "", "nested more than 600 deep" },
	{ "BEGIN { x = ", "1 + ", 5000, "", "nested more than 600 deep" },
	{ "BEGIN { ", "x = ", 5000, "", "nested more than 600 deep" },
	{ "BEGIN { ", "1 ? 1 : ", 5000, "", "nested more than 600 deep" },
	{ "BEGIN ", "{", 5000, "", "nested more than 600 deep" },
	{ "int ", "*", 5000, "", "nested more than 600 deep" },
	{ "int a", "[1]", 5000, "", "nested more than 600 deep" },
	{ "", "struct { ", 5000, "", "nested more than 600 deep" },
	{ "typedef int t0;", "typedef t@ *t#;", 200, "", "more than 100 deep" },
	{ "typedef int t0;", "typedef t@ t#[1];", 200, "",
	  "more than 100 deep" },
	{ "typedef int t0;", "typedef struct { t@ m; } t#;", 200, "",
	  "more than 100 deep" },
	{ "inline int i0 = pid;", "inline int i# = i@ + i@;", 40, "",
	  "more than 30000 instructions" },
	{ "inline int i0 = pid;",
	  "inline int i# = !!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!!i@;", 40, "",
	  "too much code" },
	{ "inline int NULL = NULL; BEGIN { x = NULL; }", "", 0, "",
	  "too much code" },
	{ "typedef int t0;", "typedef union { t@ a, b; } t#;", 40,
	  "BEGIN { print(*(t40 *)arg0); }", "more than 30000 instructions" },
};

static const char *grow(struct arena *arena, const struct growth *growth)
{
	struct buffer text = {};

	buffer_puts(arena, &text, growth->head);
	for (int n = 1; n <= growth->times; n++) {
		for (const char *c = growth->step; *c; c++) {
			if (*c == '#' || *c == '@')
				buffer_printf(arena, &text, "%d",
					      n - (*c == '@'));
			else
				buffer_putc(arena, &text, *c);
		}
	}
	buffer_puts(arena, &text, growth->tail);
	return buffer_text(&text);
}

TEST_F(d, depth_and_work_are_bounded)
{
	for (size_t i = 0; i < ARRAY_SIZE(growths); i++) {
		const char *got =
			outcome_of(self, grow(&self->arena, &growths[i]));

		EXPECT_NE(NULL, strstr(got, growths[i].outcome))
		TH_LOG("%s%s: %s", growths[i].head, growths[i].step, got);
	}
}

TEST_HARNESS_MAIN
