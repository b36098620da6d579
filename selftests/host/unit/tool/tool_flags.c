// SPDX-License-Identifier: GPL-2.0
/* The command line, the limits that it sets, and the command of -c. */
#include <errno.h>

#include "base/duration.h"
#include "host/process/child.h"
#include "lang/stap/flags.h"

#include "kselftest_harness.h"

FIXTURE(cli)
{
	struct tool tool;
	struct run_options *options;
	char said[1024];
};

FIXTURE_SETUP(cli)
{
}

FIXTURE_TEARDOWN(cli)
{
	arena_free(&self->tool.arena);
}

static int parse(FIXTURE_DATA(cli) * self, const char *line)
{
	struct tool *tool = &self->tool;
	char **argv = child_split(&tool->arena,
				  arena_printf(&tool->arena, "stap %s", line));
	struct run_options *options = stap_language.new_options(&tool->arena);
	struct command_line parsed;
	int argc = 0, error = -1;

	while (argv[argc])
		argc++;
	tool->diag.out = fmemopen(self->said, sizeof(self->said), "w");
	self->options = options;
	parsed = options_parse(tool, &stap_syntax, options, argc, argv);
	for (size_t i = 0; i < parsed.count; i++)
		vec_push(&tool->arena, &options->args, parsed.operands[i]);
	if (!parsed.done)
		error = stap_finish_options(tool, options, false);
	fclose(tool->diag.out);
	return error;
}

TEST_F(cli, a_duration_has_units_and_is_never_guessed)
{
	static const struct {
		const char *text;
		uint64_t ms;
	} cases[] = {
		{ "90", 90000 },      { "1.5s", 1500 },	   { "500ms", 500 },
		{ "1h30m", 5400000 }, { "7d", 604800000 }, { "1h30", 0 },
		{ "0", 0 },	      { "", 0 },	   { "-1", 0 },
		{ "1e3", 0 },	      { "0x10", 0 },	   { "5min", 0 },
		{ "1..2", 0 },	      { "s", 0 },	   { "99999d", 0 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].ms ? 0 : -1,
			  parse(self,
				arena_printf(&self->tool.arena,
					     "a.stp --for=%s", cases[i].text)));
		EXPECT_EQ(cases[i].ms, self->options->timeout_ms);
	}
	EXPECT_EQ(-1, parse(self, "a.stp -T 1 --for 2s"));
	EXPECT_STREQ("59s", duration_text(&self->tool.arena, 59999));
	EXPECT_STREQ("1d1h", duration_text(&self->tool.arena, 90061000));
}

TEST_F(cli, flags_stand_on_both_sides_of_the_script)
{
	ASSERT_EQ(
		0,
		parse(self,
		      "-T3 --ldd a.stp one -G n=1 -DMAXTRACE=40 two --vp 00001 -- -3"));
	EXPECT_STREQ("a.stp", self->options->file);
	ASSERT_EQ(3u, self->options->args.count);
	EXPECT_STREQ("two", self->options->args.items[1]);
	EXPECT_STREQ("-3", self->options->args.items[2]);
	EXPECT_STREQ(
		"n=1",
		((struct stap_flags *)self->options)->request.globals.items[0]);
	EXPECT_EQ(3000u, self->options->timeout_ms);
	EXPECT_EQ(40u,
		  settings_for_compiler(&self->options->settings).maxbacktrace);
	EXPECT_TRUE(self->options->progress && !self->options->verbose);
}

TEST_F(cli, with_e_every_word_is_an_argument)
{
	ASSERT_EQ(0, parse(self, "one -ve 'probe begin {}'"));
	EXPECT_STREQ("probe begin {}", self->options->text);
	EXPECT_STREQ("one", self->options->args.items[0]);
	EXPECT_TRUE(self->options->verbose);
}

TEST_F(cli, a_modules_name_may_start_with_a_digit)
{
	EXPECT_EQ(0, parse(self, "a.stp -d kernel -d 8021q -d 9p"));
}

TEST_F(cli, errors_are_named)
{
	static const char *const cases[][2] = {
		{ "", "no script" },
		{ "a.stp -vg", "flag -g is not supported" },
		{ "a.stp --remote=x", "--remote is not supported" },
		{ "a.stp -vz", "unknown flag -z" },
		{ "a.stp --all-module5", "did you mean --all-modules?" },
		{ "a.stp -3", "'--' before" },
		{ "a.stp -c", "-c needs a value" },
		{ "a.stp -T 0", "-T takes seconds" },
		{ "a.stp -s 2048", "not '2048'" },
		{ "a.stp -x 2147483647", "no such process" },
		{ "a.stp -x 1 -c true", "both set target()" },
		{ "a.stp -d /no/such", "-d /no/such" },
		{ "-d 2 -e a", "use --for 2" },
		{ "a.stp -d 0.5", "use --for 0.5" },
		{ "a.stp -d 1m30s", "use --for 1m30s" },
		{ "a.stp -p 1234", "comes after -x" },
		{ "a.stp -G n", "NAME=VALUE" },
		{ "a.stp -D MAXACTIONS=1", "did you mean 'MAXACTION'?" },
		{ "a.stp -D MAXACTION", "takes a number" },
		{ "a.stp -D MAXSKIPPED=-1", "takes a number" },
		{ "a.stp -D MAXBACKTRACE=1025", "from 1 to 1024" },
		{ "-e a -e b", "only one" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(-1, parse(self, cases[i][0]));
		EXPECT_TRUE(strstr(self->said, cases[i][1]))
		TH_LOG("%s: %s", cases[i][0], self->said);
	}
}

TEST_F(cli, module_defaults_yield_to_flags)
{
	struct sonde_info info = { .maxmapentries = 10, .maxaction = 20 };
	struct settings *settings;

	ASSERT_EQ(0, parse(self, "a.stp -D MAXACTION=7"));
	settings = &self->options->settings;
	EXPECT_TRUE(settings_take_defaults(settings, &info));
	EXPECT_FALSE(settings_take_defaults(settings, &info));
	EXPECT_EQ(10u, settings_for_compiler(settings).maxmapentries);
	EXPECT_EQ(7u, settings_for_compiler(settings).maxaction);
}

TEST_F(cli, rings_are_powers_of_two_within_bounds)
{
	static const uint64_t sizes[][2] = { { 0, 64 << 10 },
					     { 700000, 1 << 20 },
					     { UINT64_MAX, 16 << 20 } };
	struct program program = { .record_bytes = 100 };
	struct sonde_limits limits;

	ASSERT_EQ(0, parse(self, "a.stp -s 3"));
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		program.report_bytes = sizes[i][0];
		limits =
			settings_for_module(&self->options->settings, &program);
		EXPECT_EQ(sizes[i][1], limits.report_bytes);
		EXPECT_EQ(4u << 20, limits.ring_bytes);
	}
}

TEST_F(cli, command_gets_a_shell_only_if_it_needs_one)
{
	static const char *const shell[] = { "a | b", "a $X", "a \"$X\"",
					     "X=1 a", "a *",  "a 'open",
					     "exit 3" };
	char **argv = child_split(&self->tool.arena,
				  " dd  if=a 'b | c' \"\" d\"'\"e");

	EXPECT_STREQ("dd", argv[0]);
	EXPECT_STREQ("b | c", argv[2]);
	EXPECT_STREQ("", argv[3]);
	EXPECT_STREQ("d'e", argv[4]);
	EXPECT_FALSE(argv[5]);
	EXPECT_FALSE(child_split(&self->tool.arena, " "));
	for (size_t i = 0; i < ARRAY_SIZE(shell); i++) {
		argv = child_split(&self->tool.arena, shell[i]);
		ASSERT_STREQ("/bin/sh", argv[0]);
		EXPECT_STREQ(shell[i], argv[2]);
	}
}

TEST_F(cli, command_waits_to_be_released)
{
	struct child child = {};

	self->tool.diag.out = fmemopen(self->said, sizeof(self->said), "w");
	EXPECT_EQ(-1, child_fork(&child, &self->tool,
				 child_split(&self->tool.arena,
					     "no-such-program")));
	fclose(self->tool.diag.out);
	EXPECT_TRUE(strstr(self->said, strerror(ENOENT)));
	ASSERT_EQ(0, child_fork(&child, &self->tool,
				child_split(&self->tool.arena, "exit 3")));
	/* As from a shell's "fg". */
	kill(child.pid, SIGCONT);
	usleep(50000);
	EXPECT_FALSE(child_ended(&child));
	child_release(&child);
	while (!child_ended(&child))
		usleep(1000);
	EXPECT_EQ(3, WEXITSTATUS(child.status));
	EXPECT_TRUE(child_close(&child));
}

TEST_HARNESS_MAIN
