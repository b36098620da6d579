// SPDX-License-Identifier: GPL-2.0
/* The command line of sonde profile. */
#include <stdlib.h>
#include <string.h>

#include "profile/command.h"

/* Primes, so that samples keep step with no tick or timer. */
#define TARGET_HZ 997
#define HOST_HZ 99
#define MAX_HZ (1000000000 / SONDE_MIN_PERIOD_NS)
#define DEFAULT_DEPTH 127

static int take_seconds(const struct option_use *use)
{
	char *end;
	double seconds = strtod(use->value, &end);

	if (!*end && seconds >= 0.001 && seconds <= INT_MAX)
		return run_options_set_timeout(use, (uint64_t)(seconds * 1000));
	return tool_error(use->tool, NULL,
			  "-d takes seconds, such as 10 or 0.5, not '%s'",
			  use->value);
}

static int take_output(const struct option_use *use)
{
	return profile_add_output(use->tool, use->target, use->value);
}

/* clang-format off */
static const struct option_spec options[] = {
	{ 'p', "pid", "PID", "a running process, with its threads",
	  STORE_NUMBER(struct profile_flags, run.target, 1, INT_MAX),
	  .once = true, .complete = COMPLETE_PID },
	{ 0, "cgroup", "PATH", "a cgroup, with those below it",
	  STORE_TEXT(struct profile_flags, run.cgroup), .complete = COMPLETE_FOLDER },
	{ 'd', "duration", "SECONDS", "stop after this long",
	  .take = take_seconds, .once = true, OPTION_FIELD(struct run_options, timeout_ms) },
	{ 'F', "frequency", "HZ",
	  "samples a second on each CPU (997; 99 for a cgroup or the host)",
	  STORE_NUMBER(struct profile_flags, hz, 1, MAX_HZ), .once = true },
	{ 0, "off-cpu", NULL, "weigh stacks by the time that they were blocked",
	  STORE_TRUE(struct profile_flags, off_cpu) },
	{ 0, "at", "PROBE",
	  "count the stacks at a kernel FUNCTION, at PATH:FUNCTION, or at any "
	  "probe point that 'sonde list' shows",
	  STORE_TEXT(struct profile_flags, at) },
	{ 'o', "output", "FILE",
	  "write NAME.html (flame graph), NAME.folded or NAME.pb.gz (pprof), not "
	  "the summary; may repeat; '-' is the summary",
	  .take = take_output, .complete = COMPLETE_FILE },
	{ 0, "depth", "N", "user frames to keep (127)",
	  STORE_NUMBER(struct profile_flags, depth, 1, SONDE_MAX_FRAMES), .once = true },
	{ 'D', NULL, "NAME=VALUE", "set a limit, as for 'sonde stap':",
	  .take = take_limit, .names = settings_name },
	{ 'v', "verbose", NULL, "show the memory estimate, and the counts of hits",
	  STORE_TRUE(struct profile_flags, run.verbose) },
	{}
};
/* clang-format on */

static const struct command_syntax syntax = {
	.name = "profile",
	.usage =
		"Usage: sonde profile [FLAGS] [-p PID | --cgroup PATH | -- COMMAND...]\n"
		"Show where time goes, by stack. With no target, profile the whole host.\n"
		"A COMMAND is run, and followed with its threads and children.\n"
		"The profile ends with its target, after -d, or on Ctrl-C.\n",
	.examples = "Examples:\n"
		    "  sonde profile -d 10 -o host.html\n"
		    "  sonde profile -- xz -k big.tar\n"
		    "  sonde profile --off-cpu -p 1234 -d 5\n"
		    "  sonde profile --at libc.so.6:malloc -p 1234\n",
	.options = options,
	.runs_command = true,
};

static int check_conflicts(struct tool *tool, const struct profile_flags *flags)
{
	const bool *given = flags->run.settings.given;

	if (!!flags->run.target + !!flags->run.cgroup + !!flags->command > 1)
		return tool_error(
			tool, NULL,
			"-p, --cgroup and a command each name the target; give one of them");
	if (flags->off_cpu && flags->at)
		return tool_error(
			tool, NULL,
			"--off-cpu weighs stacks by time and --at by hits; give one of them");
	if (flags->hz && (flags->off_cpu || flags->at))
		return tool_error(
			tool,
			"--off-cpu and --at see every event, so leave -F out",
			"-F is for sampling");
	if (given[SETTING_MAXBACKTRACE] || given[SETTING_MAXTRACE] ||
	    given[SETTING_MAXSTRINGLEN])
		return tool_error(tool, "--depth sets the length of its stacks",
				  "that limit has no bearing on a profile");
	return 0;
}

static void set_default(struct settings *settings, enum setting which,
			uint32_t value)
{
	if (!settings->given[which])
		settings_set(settings, which, value);
}

static void set_defaults(struct profile_flags *flags)
{
	struct settings *settings = &flags->run.settings;

	if (!flags->hz && !flags->off_cpu && !flags->at)
		flags->hz = flags->command || flags->run.target ? TARGET_HZ :
								  HOST_HZ;
	flags->depth = flags->depth ?: DEFAULT_DEPTH;
	set_default(settings, SETTING_MAXBACKTRACE, flags->depth);
	/* Skips are reported, and are no reason to give up the rest. */
	set_default(settings, SETTING_MAXSKIPPED, UINT32_MAX);
}

static int finish_flags(struct tool *tool, struct profile_flags *flags,
			char **command, const char *last_word)
{
	if (*command) {
		flags->command = command;
		flags->run.command = *command;
	} else if (!strcmp(last_word, "--")) {
		return tool_error(tool, NULL, "no command follows '--'");
	}
	if (check_conflicts(tool, flags))
		return -1;
	set_defaults(flags);
	return flags->outputs.count ? 0 : profile_add_output(tool, flags, "-");
}

struct command_line profile_parse(struct tool *tool,
				  struct profile_flags *flags, int argc,
				  char **argv)
{
	struct command_line line;

	run_options_init(&flags->run, default_language);
	line = options_parse(tool, &syntax, flags, argc, argv);
	if (!line.done &&
	    finish_flags(tool, flags, line.operands, argv[argc - 1]))
		return (struct command_line){ .done = true,
					      .status = EXIT_FAILURE };
	return line;
}
