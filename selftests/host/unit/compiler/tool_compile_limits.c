// SPDX-License-Identifier: GPL-2.0
/* Each limit on a script's size lets the most through, and names itself. */
#include "tool_compile.h"

#include "kselftest_harness.h"

FIXTURE(limits)
{
	struct compilation compilation;
};

FIXTURE_SETUP(limits)
{
	compilation_open(&self->compilation);
}

FIXTURE_TEARDOWN(limits)
{
	compilation_close(&self->compilation);
}

/* `TEXT` stands for @count copies, in which # counts from 1 and ^ from 2. */
static const char *expand(struct arena *arena, const char *pattern, int count)
{
	char *rest = arena_strdup(arena, pattern);
	struct buffer script = { 0 };

	for (bool repeated = false; rest; repeated = !repeated) {
		const char *text = strsep(&rest, "`");

		for (int i = 1; i <= (repeated ? count : 1); i++) {
			for (const char *c = text; *c; c++) {
				if (*c == '#' || *c == '^')
					buffer_printf(arena, &script, "%d",
						      i + (*c == '^'));
				else
					buffer_putc(arena, &script, *c);
			}
		}
	}
	return script.data;
}

/* The first error's text, or "" if the script compiles. */
static const char *refusal(struct compilation *compilation, const char *pattern,
			   int count)
{
	const char *said = compile(compilation,
				   expand(&compilation->arena, pattern, count));

	if (compilation->program)
		return "";
	said = strstr(said, "error: ") + strlen("error: ");
	return arena_strndup(&compilation->arena, said, strcspn(said, "\n"));
}

static const struct {
	const char *pattern;
	int most;
	const char *refusal;
} limits[] = {
	{ "probe begin { `;` }", (1 << 20) - 4,
	  "the script has more than 1048576 tokens" },
	{ "probe begin { `x` = 1 }", 1024,
	  "a name or a number can have 1024 characters at most" },
	{ "probe `*x`?, begin { }", 512,
	  "a part of a probe point can have 1024 characters at most" },
	{ "probe begin { printf(`\"%%x\"`) }", 65535 / 3,
	  "a string can have 65535 bytes at most" },
	{ "probe begin { print(`(`1`)`) }", 497,
	  "this is nested more than 500 deep" },
	{ "probe begin { print(pid() `+ tid()`) }", 497,
	  "this is nested more than 500 deep" },
	{ "probe begin { `if (pid() == #) exit() else ` next }", 498,
	  "this is nested more than 500 deep" },
	{ "probe begin { `x# = pid();` }", 2048,
	  "a probe or a function can have 2048 local variables at most" },
	{ "`global g#;` probe begin { }", 16384,
	  "a script can have 16384 globals at most" },
	{ "`probe timer.ms(#) { }`", 16384,
	  "the script needs more than 16384 handlers" },
	{ "probe x`.x`?, begin { }", 31,
	  "a probe point can have 32 parts at most" },
	{ "probe a = x.x? { } probe a`.x`?, begin { }", 30,
	  "with what its alias passes on, this probe point has more than 32 parts" },
	{ "probe x`.{a,b}`?, begin { }", 12,
	  "these braces make more than 4096 probe points" },
	{ "probe begin { } probe a = `{a,b,c,d}.{a,b,c,d}.{a,b,c,d}.{a,b,c,d}.{a,b,c,d}.{a,b,c,d},` x { }",
	  16,
	  "the script's braces make more than 524288 parts of probe points" },
	{ "`probe a# = begin { }` probe a1 { }", 4096,
	  "a script can have 4096 aliases at most" },
	{ "probe a1 { } `probe a# = a^!, begin { }`", 32,
	  "aliases are nested more than 32 deep" },
	{ "`probe a# = a^?, a^? { }` probe a1?, begin { }", 14,
	  "the script and its aliases name more than 32768 probe points" },
	{ "probe `never,` never { `;` }", 2047,
	  "the script's handlers come to more than 4194304 nodes" },
	{ "probe begin { `1;` }", 29998,
	  "this compiles to more than 30000 instructions" },
	{ "probe `begin,` end { `1;` }", 1446,
	  "the script compiles to more than 2097152 instructions" },
};

TEST_F_TIMEOUT(limits, the_most_compiles_and_one_more_is_refused, 600)
{
	struct compilation *compilation = &self->compilation;

	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		const char *pattern = limits[i].pattern;

		EXPECT_STREQ("", refusal(compilation, pattern, limits[i].most))
		TH_LOG("%s", pattern);
		EXPECT_STREQ(limits[i].refusal,
			     refusal(compilation, pattern, limits[i].most + 1))
		TH_LOG("%s", pattern);
		arena_free(&compilation->arena);
	}
}

TEST_F(limits, a_chain_of_calls_is_bounded_from_either_end)
{
	static const char too_deep[] = "calls are nested more than 1024 deep";
	static const char downwards[] =
		"probe begin { f1() } function f1() { `f^() } function f^() {` }";
	static const char upwards[] =
		"function f1() { } `function f^() { f#() } probe begin { f^() }`";

	EXPECT_STREQ("", refusal(&self->compilation, downwards, 1023));
	EXPECT_STREQ(too_deep, refusal(&self->compilation, downwards, 1024));
	EXPECT_STREQ(too_deep, refusal(&self->compilation, downwards, 16000));
	EXPECT_STREQ("", refusal(&self->compilation, upwards, 1023));
	EXPECT_STREQ(too_deep, refusal(&self->compilation, upwards, 1024));
}

/* Inlining them all would add their depths up. */
TEST_F(limits, deep_functions_call_each_other)
{
	struct arena *arena = &self->compilation.arena;
	const char *body = expand(arena, "return `!`", 490);

	EXPECT_STREQ(
		"",
		refusal(&self->compilation,
			arena_printf(
				arena,
				"`function f#() { %s f^() }` function f17() { return pid() } probe begin { print(f1()) }",
				body),
			16));
}

TEST_F(limits, arguments_count_towards_the_size)
{
	static const char pattern[] = "probe begin { `$1 `}";
	const char *blank =
		arena_printf(&self->compilation.arena, "%*s", 1 << 20, "");

	self->compilation.options.args = (string_vec){ &blank, 1, 1 };
	EXPECT_STREQ("", refusal(&self->compilation, pattern, 15));
	EXPECT_STREQ("with its arguments, the script is larger than 16 MB",
		     refusal(&self->compilation, pattern, 16));
}

/* Each of the callers reaches each of the globals. */
TEST_F_TIMEOUT(limits, analysis_is_bounded, 600)
{
	static const char pattern[] =
		"`global g#;` function f() { `g# = 1;` } `probe timer.ms(#) { f() }`";

	EXPECT_STREQ("", refusal(&self->compilation, pattern, 500));
	EXPECT_STREQ("the script takes more than 268435456 steps to analyse",
		     refusal(&self->compilation, pattern, 5000));
}

TEST_F(limits, only_the_first_warnings_are_shown)
{
	EXPECT_STREQ("", refusal(&self->compilation,
				 "probe begin { `print(x# + 1)` }", 200));
	EXPECT_NE(NULL, strstr(self->compilation.messages, "'x100' is never"));
	EXPECT_EQ(NULL, strstr(self->compilation.messages, "'x101' is never"));
	EXPECT_NE(NULL,
		  strstr(self->compilation.messages, "only the first 100"));
}

/* These take more rounds than the passes give to their simple ways. */
TEST_F(limits, a_length_runs_back_along_a_long_chain)
{
	const struct sonde_array_desc *arrays;

	ASSERT_STREQ(
		"",
		refusal(&self->compilation,
			"`global g# probe timer.ms(#) { g# = g^ }` global g101 = \"four\" probe end { print(g1) }",
			100));
	arrays = program_table(self->compilation.program, SONDE_TABLE_ARRAYS);
	EXPECT_EQ(sizeof("four"), arrays[0].value.size);
}

TEST_F(limits, a_value_runs_back_along_a_long_chain_in_a_loop)
{
	ASSERT_STREQ(
		"",
		refusal(&self->compilation,
			"probe begin { while (pid()) { print(x1); `x# = x^;` x101 = tid() } }",
			100));
	EXPECT_NE(NULL, strstr(handler_of(&self->compilation, 0), "TID"));
}

TEST_HARNESS_MAIN
