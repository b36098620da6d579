// SPDX-License-Identifier: GPL-2.0
/* What the compiler says about errors. */
#include "tool_compile.h"

#include "kselftest_harness.h"

FIXTURE(errors)
{
	struct compilation compilation;
};

FIXTURE_SETUP(errors)
{
	compilation_open(&self->compilation);
}

FIXTURE_TEARDOWN(errors)
{
	compilation_close(&self->compilation);
}

#define EXPECT_SAYS(script, text) \
	EXPECT_STREQ(text, compile(&self->compilation, script))

TEST_F(errors, a_misspelt_function_gets_a_caret_and_a_hint)
{
	EXPECT_SAYS("probe begin {\n\tprintln(exename())\n}",
		    "t.stp:2:10: error: unknown function 'exename'\n"
		    "\tprintln(exename())\n"
		    "\t        ^~~~~~~\n"
		    "hint: did you mean 'execname'?\n");
	EXPECT_EQ(NULL, self->compilation.program);
}

TEST_F(errors, a_type_mismatch_shows_where_the_type_came_from)
{
	EXPECT_SAYS(
		"probe begin { x = \"a\"\n  print(x + 1) }",
		"t.stp:2:9: error: expected a number, but this is a string\n"
		"  print(x + 1) }\n"
		"        ^\n"
		"t.stp:1:19: note: it is a string because of this\n"
		"probe begin { x = \"a\"\n"
		"                  ^~~\n"
		"hint: strtol(s, 10) makes a number of a string\n");
}

TEST_F(errors, columns_count_characters)
{
	EXPECT_SAYS("probe begin { print(\"\u00e9\", \u201cx\u201d) }",
		    "t.stp:1:26: error: this is a curly quote (U+201C)\n"
		    "probe begin { print(\"\u00e9\", \u201cx\u201d) }\n"
		    "                         ^\n"
		    "hint: replace it with a straight one, \"\n");
}

TEST_F(errors, a_local_that_is_never_set_is_a_warning)
{
	EXPECT_SAYS("probe begin { total = 1; print(totl + 1) }",
		    "t.stp:1:32: warning: 'totl' is never given a value\n"
		    "probe begin { total = 1; print(totl + 1) }\n"
		    "                               ^~~~\n"
		    "hint: did you mean 'total'?\n");
	EXPECT_NE(NULL, self->compilation.program);
}

TEST_F(errors, an_overload_that_is_never_reached_is_a_warning)
{
	EXPECT_SAYS(
		"function f() { }\nfunction f() { }\nprobe begin { f() }",
		"t.stp:2:10: warning: this overload is never reached: the one before it has no 'next'\n"
		"function f() { }\n"
		"         ^\n");
}

TEST_F(errors, files_are_taken_as_editors_save_them)
{
	EXPECT_SAYS("\ufeffprobe begin {\r\n print(1) // one\r\n} # end", "");
	EXPECT_STREQ("EMIT RETURN", handler_of(&self->compilation, 0));
	EXPECT_SAYS(
		"\ufeffprobe begin {\r\n f(\r\n",
		"t.stp:2:4: error: expected an expression, but the script ends here\n"
		" f(\n"
		"   ^\n");
}

TEST_F(errors, settings_are_checked)
{
	const char *settings[] = { "cuont=1" };

	self->compilation.options.globals = (string_vec){ settings, 1, 1 };
	EXPECT_SAYS(
		"global count probe begin { print(count + 1) }",
		"sonde: error: -G cuont=1: the script has no global 'cuont'\n"
		"hint: did you mean 'count'?\n");
	settings[0] = "count=many";
	EXPECT_SAYS(
		"global count probe begin { print(count + 1) }",
		"sonde: error: -G count=many: this global is a number, and 'many' is not one\n");
}

#define BEGIN(body) "probe begin { " body " }"
#define WITH_A(body) "global a " BEGIN(body)

static const struct {
	const char *script;
	const char *message; /* its first line, after "t.stp:1:" */
} bad_scripts[] = {
	{ BEGIN("x =\u00a01"), "18: error: this is a no-break space (U+00A0)" },
	{ BEGIN("x = 'a'"), "19: error: stray single quote" },
	{ BEGIN("x = \"a"), "19: error: this string never ends" },
	{ BEGIN("/* x"), "15: error: this comment never ends" },
	{ BEGIN("x = 09"), "19: error: '09' is not a number" },
	{ BEGIN("x = 0x10000000000000000"),
	  "19: error: 0x10000000000000000 does not fit in 64 bits" },
	{ BEGIN("x = $1"),
	  "19: error: there is no argument $1: the script was given 0" },
	{ "probe begin { if (1) {", "22: error: this block is never closed" },
	{ "probe begin { probe end { }",
	  "15: error: 'probe' cannot be inside a block" },
	{ "prob begin { }",
	  "1: error: expected 'probe', 'global' or 'function', not 'prob'" },
	{ BEGIN("x = limit"),
	  "19: error: expected an expression, not the keyword 'limit'" },
	{ BEGIN("break"), "15: error: 'break' is not inside a loop" },
	{ BEGIN("return 1"), "15: error: 'return' is only for functions" },
	{ BEGIN("1 = 2"),
	  "15: error: only a variable or an array element can be assigned to" },
	{ WITH_A("foreach (k+ in a-) ;"),
	  "40: error: a loop can be sorted in one way only" },
	{ "global a[0] " BEGIN(""),
	  "10: error: an array's size must be a number from 1 to 67108864" },
	{ "global a, a " BEGIN(""), "11: error: 'a' is declared twice" },
	{ BEGIN("print(@cont(a))"), "21: error: unknown operator '@cont'" },

	{ BEGIN("%{ x %}"), "15: error: embedded C is not supported" },
	{ "function f() %{ ' \" %}", "14: error: embedded C is not supported" },
	{ "%( 1 == 1 %? probe", "1: error: this conditional is never closed" },
	{ "%( 1 == 1 %? %: %: %)", "17: error: expected '%)', not '%:'" },
	{ BEGIN("%)"), "15: error: this '%)' has no matching '%('" },
	{ "%( 1 %? %)",
	  "6: error: expected a comparison such as '==' or '<', not '%?'" },
	{ "%( kernel_v > 4 %? %)",
	  "4: error: this compares a string with a number" },
	{ "%( arch < \"x\" %? %)",
	  "4: error: these can only be compared with '==' or '!='" },
	{ "%( kernel == 1 %? %)",
	  "4: error: a conditional cannot ask about 'kernel'" },
	{ "%( $1 == 1 %? %)",
	  "4: error: there is no argument $1: the script was given 0" },
	{ "%( CONFIG_SMP == \"y\" %? %)",
	  "4: error: cannot evaluate CONFIG_SMP: the kernel's configuration is not installed" },
	{ "@define m %( 1", "11: error: this macro is never closed" },
	{ "@define m %( %) @define m %( %)",
	  "25: error: '@m' is defined twice" },
	{ "@define m(a, a) %( %)", "14: error: 'a' is declared twice" },
	{ "@define m(a) %( %) @m(1, 2)",
	  "20: error: '@m' takes 1 argument, not 2" },
	{ "@define m(a) %( %) @m((1)",
	  "20: error: the arguments of '@m' are never closed" },
	{ "@define m %( @n %) @define n %( @m %) @m",
	  "39: error: '@m' is used inside itself" },
	{ "@define m %( @define n %( %) %) @m",
	  "33: error: a @define cannot be inside a macro or its arguments" },
	{ "@define m %( nix() %) " BEGIN("@m"),
	  "37: error: unknown function 'nix'" },
	{ "@define m(a) %( @a @a @a @a @a @a @a @a @a @a @a @a @a @a @a @a %) "
	  "@m(@m(@m(@m(@m(@m(1))))))",
	  "68: error: the script's macros make more than 1048576 tokens" },
	{ BEGIN("x = \"a\" =~ pp()"),
	  "26: error: a regular expression must be in quotes" },
	{ WITH_A("a[*, 1] = 2"),
	  "24: error: a slice is only for 'in', 'foreach' and 'delete'" },
	{ WITH_A("foreach (k in a[*, 1]) ;"),
	  "38: error: 'a' has 2 keys here, but 1 key elsewhere" },
	{ BEGIN("x = @const(\"NIX\")"),
	  "26: error: the constant 'NIX' is not known" },
	{ "function f():long { }",
	  "14: error: expected a priority, which is a number from 1 up" },
	{ "function f:long() { next } function f:string() { } " BEGIN("f()"),
	  "37: error: expected a number, but this is a string" },
	{ BEGIN("print(@entry(1))"),
	  "21: error: only a .return probe has @entry()" },
	{ "function f() { return @entry(1) } " BEGIN("f()"),
	  "23: error: @entry() cannot be inside a function" },
	{ BEGIN("x = @var(\"@a.c\")"),
	  "24: error: expected \"NAME\" or \"NAME@FILE\"" },
	{ BEGIN("x = $$locals"), "19: error: '$$locals' is not supported" },
	{ BEGIN("print($$return)"),
	  "21: error: only a .return probe has $$return" },
	{ BEGIN("x = @perf(\"a\")"), "19: error: @perf is not supported" },
	{ "probe kernel.function(\"f@a.c:1\") { }",
	  "14: error: choosing functions by line is not supported" },
	{ "probe kernel.statement(\"f\") { }",
	  "14: error: '.statement' probes are not supported" },
	{ "probe kernel.data(\"v\").write { }",
	  "14: error: '.data' probes are not supported" },
	{ "probe procfs.read { }",
	  "7: error: 'procfs' probes are not supported" },
	{ "probe netfilter.ip.local_in { }",
	  "7: error: 'netfilter' probes are not supported" },
	{ BEGIN("print($$name . \"\")"), "21: error: only a mark has $$name" },
	{ BEGIN("$x = 1"),
	  "15: error: writing to the kernel's variables is not supported" },
	{ BEGIN("printf(\"%n\", 1)"), "22: error: '%n' is not a conversion" },
	{ BEGIN("y = 1; print(y->z)"),
	  "31: error: what is before this '->' has no single C type" },
	{ "probe syscall.compat_execve { }",
	  "15: error: no system call matches 'compat_execve'" },

	{ BEGIN("a[1] = 1"),
	  "15: error: 'a' is used as an array, but is not a global" },
	{ BEGIN("a <<< 1"),
	  "15: error: 'a' is used as a statistic, but is not a global" },
	{ WITH_A("a[1] = 1; a[1, 2] = 1"),
	  "34: error: 'a' has 2 keys here, but 1 key elsewhere" },
	{ WITH_A("a[1] = 1; a[\"x\"] = 1"),
	  "36: error: expected a number, but this is a string" },
	{ WITH_A("a <<< 1; print(a)"),
	  "39: error: 'a' is used both as a statistic and as a plain value" },
	{ WITH_A("foreach (k in a) delete a[k]"),
	  "48: error: 'a' is changed inside a loop over it" },
	{ WITH_A("print(@hist_log(a)); print(@hist_linear(a, 0, 9, 1))"),
	  "51: error: 'a' can keep only one kind of histogram" },
	{ WITH_A("x = @hist_log(a)"), "28: error: a histogram is not a value" },
	{ BEGIN("print(x)"), "21: error: 'x' is never given a value" },
	{ BEGIN("x = exit()"), "19: error: exit() gives no value" },
	{ BEGIN("x = tokenize()"),
	  "19: error: tokenize() takes 2 or 1 arguments, not 0" },
	{ BEGIN("printf(\"%d %d\", 1)"),
	  "22: error: the format takes 2 values, but is given 1" },
	{ BEGIN("printf(\"%s\", 1)"),
	  "28: error: expected a string, but this is a number" },
	{ BEGIN("printf(\"%f\", 1)"),
	  "22: error: '%f' needs a floating-point number, and scripts have none" },
	{ BEGIN("printf(execname())"),
	  "22: error: printf() needs a format in quotes first" },
	{ BEGIN("print(int_arg(1))"),
	  "21: error: this probe has no arguments" },
	{ BEGIN("print(register(\"pc\"))"), "21: error: unknown register" },
	{ BEGIN("print(strlen(usymname(1)))"),
	  "21: error: the name of a user symbol can be printed, but not used as text" },
	{ "global a function f() { foreach (k in a) f() } " BEGIN("f()"),
	  "25: error: more than 16 loops over 'a' could be active at once" },
};

TEST_F(errors, each_is_named_at_its_place)
{
	for (size_t i = 0; i < ARRAY_SIZE(bad_scripts); i++) {
		const char *said =
			compile(&self->compilation, bad_scripts[i].script);
		struct arena *arena = &self->compilation.arena;

		if (self->compilation.program)
			said = "a program came out";
		EXPECT_STREQ(arena_printf(arena, "t.stp:1:%s",
					  bad_scripts[i].message),
			     arena_strndup(arena, said, strcspn(said, "\n")));
	}
}

TEST_F(errors, a_comment_ends_at_a_lone_carriage_return)
{
	const char *said =
		compile(&self->compilation,
			"probe begin { exit() } # one\rprobe nix { }\r");

	EXPECT_NE(NULL, strstr(said, "t.stp:2:7: error: unknown probe point"));
}

TEST_F(errors, utf16_is_named)
{
	static const char script[] = "\xff\xfep\0r\0o\0b\0e\0";

	compile_bytes(&self->compilation, script, sizeof(script) - 1);
	EXPECT_NE(NULL,
		  strstr(self->compilation.messages, "t.stp is in UTF-16"));
}

TEST_F(errors, macros_in_arguments_are_bounded)
{
	struct buffer script = { 0 };

	buffer_puts(&self->compilation.arena, &script,
		    "@define m(a) %( @a %) ");
	for (int n = 0; n < 1000; n++)
		buffer_puts(&self->compilation.arena, &script, "@m(");
	EXPECT_NE(NULL, strstr(compile(&self->compilation, script.data),
			       "than 500 deep"));
}

TEST_F(errors, depth_is_bounded)
{
	static const char *const steps[] = {
		"(", "{", "!", "1 + ", "x = ", "if (1) ", "%( 1 == 1 %? "
	};

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		struct buffer script = { 0 };

		buffer_puts(&self->compilation.arena, &script,
			    "probe begin { ");
		for (int n = 0; n < 50000; n++)
			buffer_puts(&self->compilation.arena, &script,
				    steps[i]);
		compile(&self->compilation, script.data);
		EXPECT_NE(NULL,
			  strstr(self->compilation.messages, "than 500 deep"));
	}
}

TEST_HARNESS_MAIN
