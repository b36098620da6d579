// SPDX-License-Identifier: GPL-2.0
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "profile/command.h"

/* Primes, so that samples keep step with no tick or timer. */
#define TARGET_HZ 997
#define HOST_HZ 99
#define MAX_HZ (1000000000 / SONDE_MIN_PERIOD_NS)
#define DEFAULT_DEPTH 127

enum {
	FLAG_CGROUP = 256,
	FLAG_OFF_CPU,
	FLAG_AT,
	FLAG_DEPTH,
};

static const struct option long_flags[] = {
	{ "pid", required_argument, NULL, 'p' },
	{ "duration", required_argument, NULL, 'd' },
	{ "frequency", required_argument, NULL, 'F' },
	{ "output", required_argument, NULL, 'o' },
	{ "cgroup", required_argument, NULL, FLAG_CGROUP },
	{ "off-cpu", no_argument, NULL, FLAG_OFF_CPU },
	{ "at", required_argument, NULL, FLAG_AT },
	{ "depth", required_argument, NULL, FLAG_DEPTH },
	{ "verbose", no_argument, NULL, 'v' },
	{ "help", no_argument, NULL, 'h' },
	{}
};

void profile_help(void)
{
	fputs("Usage: sonde profile [FLAGS] [-p PID | --cgroup PATH | -- COMMAND...]\n"
	      "Show where time goes, by stack. With no target, profile the whole host.\n"
	      "It ends with its target, after -d, or on Ctrl-C.\n"
	      "\n"
	      "  -p PID         a running process, with its threads\n"
	      "  --cgroup PATH  a cgroup, with those below it\n"
	      "  -- COMMAND...  run a command, and follow its threads and children\n"
	      "  -d SECONDS     stop after this long\n"
	      "  -F HZ          samples a second on each CPU (997; 99 for a cgroup or the host)\n"
	      "  --off-cpu      weigh stacks by the time that they were blocked\n"
	      "  --at PROBE     count the stacks at a kernel FUNCTION, at PATH:FUNCTION,\n"
	      "                 or at any probe point that 'sonde list' shows\n"
	      "  -o FILE        write NAME.html (flame graph), NAME.folded or NAME.pb.gz\n"
	      "                 (pprof), not the summary; may repeat; '-' is the summary\n"
	      "  --depth N      user frames to keep (127)\n"
	      "  -D NAME=VALUE  set MAXMAPENTRIES, BUFFER_KB, UNWIND_KB or another limit\n"
	      "  -v             show the memory bill, and the counts of hits\n"
	      "\n"
	      "Examples:\n"
	      "  sonde profile -d 10 -o host.html\n"
	      "  sonde profile -- xz -k big.tar\n"
	      "  sonde profile --off-cpu -p 1234 -d 5\n"
	      "  sonde profile --at libc.so.6:malloc -p 1234\n",
	      stdout);
}

static int refuse(struct cli *cli, const char *text, const char *hint)
{
	diag_error(&cli->diag, NOWHERE, "%s", text);
	if (hint)
		diag_hint(&cli->diag, "%s", hint);
	return -1;
}

static int refuse_twice(struct cli *cli, const char *flag)
{
	diag_error(&cli->diag, NOWHERE, "only one %s may be given", flag);
	return -1;
}

static int set_text(struct cli *cli, const char **field, const char *flag)
{
	if (*field)
		return refuse_twice(cli, flag);
	*field = optarg;
	if (*optarg)
		return 0;
	diag_error(&cli->diag, NOWHERE, "%s needs a value", flag);
	return -1;
}

static int set_number(struct cli *cli, uint32_t *field, const char *flag,
		      uint32_t most)
{
	char *end;
	unsigned long long value = strtoull(optarg, &end, 10);

	if (*field)
		return refuse_twice(cli, flag);
	*field = value;
	if (*optarg >= '0' && *optarg <= '9' && !*end && value && value <= most)
		return 0;
	diag_error(&cli->diag, NOWHERE,
		   "%s takes a number from 1 to %u, not '%s'", flag, most,
		   optarg);
	return -1;
}

static int set_duration(struct cli *cli, uint64_t *ms)
{
	char *end;
	double seconds = strtod(optarg, &end);

	if (*ms)
		return refuse_twice(cli, "-d");
	if (!*end && seconds >= 0.001 && seconds <= INT_MAX) {
		*ms = (uint64_t)(seconds * 1000);
		return 0;
	}
	diag_error(&cli->diag, NOWHERE,
		   "-d takes seconds, such as 10 or 0.5, not '%s'", optarg);
	return -1;
}

static int refuse_unknown(struct cli *cli, const char *word)
{
	struct suggestion near = { .wanted = word + strspn(word, "-") };

	diag_error(&cli->diag, NOWHERE, "unknown flag %s", word);
	for (const struct option *flag = long_flags; flag->name; flag++)
		suggest(&near, flag->name);
	if (near.best && !optopt)
		diag_hint(&cli->diag, "did you mean --%s?", near.best);
	else
		diag_hint(&cli->diag, "'sonde profile --help' lists the flags");
	return -1;
}

static int take_flag(struct cli *cli, struct profile_flags *flags, int flag,
		     const char *word)
{
	struct flags *common = &flags->common;

	switch (flag) {
	case 'p':
		return set_number(cli, (uint32_t *)&common->target, "-p",
				  INT_MAX);
	case 'd':
		return set_duration(cli, &common->timeout_ms);
	case 'F':
		return set_number(cli, &flags->hz, "-F", MAX_HZ);
	case FLAG_DEPTH:
		return set_number(cli, &flags->depth, "--depth",
				  SONDE_MAX_FRAMES);
	case FLAG_CGROUP:
		return set_text(cli, &flags->cgroup, "--cgroup");
	case FLAG_AT:
		return set_text(cli, &flags->at, "--at");
	case 'o':
		return profile_add_output(cli, flags, optarg);
	case 'D':
		return settings_define(&common->settings, &cli->diag, optarg);
	case FLAG_OFF_CPU:
		flags->off_cpu = true;
		return 0;
	case 'v':
		common->verbose = true;
		return 0;
	case 'h':
		common->action = ACTION_HELP;
		return 0;
	case ':':
		diag_error(&cli->diag, NOWHERE, "%s needs a value", word);
		return -1;
	default:
		return refuse_unknown(cli, word);
	}
}

static int check_conflicts(struct cli *cli, const struct profile_flags *flags)
{
	const bool *given = flags->common.settings.given;

	if (!!flags->common.target + !!flags->cgroup + !!flags->command > 1)
		return refuse(
			cli,
			"-p, --cgroup and a command each name the target; give one of them",
			NULL);
	if (flags->off_cpu && flags->at)
		return refuse(
			cli,
			"--off-cpu weighs stacks by time and --at by hits; give one of them",
			NULL);
	if (flags->hz && (flags->off_cpu || flags->at))
		return refuse(
			cli, "-F is for sampling",
			"--off-cpu and --at see every event, so leave -F out");
	if (given[SETTING_MAXBACKTRACE] || given[SETTING_MAXTRACE] ||
	    given[SETTING_MAXSTRINGLEN])
		return refuse(cli, "that limit has no bearing on a profile",
			      "--depth sets the length of its stacks");
	return 0;
}

static void set_default(struct settings *settings, enum setting which,
			uint32_t value)
{
	if (!settings->given[which])
		settings->values[which] = value;
	settings->given[which] = true;
}

static void set_defaults(struct profile_flags *flags)
{
	struct settings *settings = &flags->common.settings;

	if (!flags->hz && !flags->off_cpu && !flags->at)
		flags->hz = flags->command || flags->common.target ? TARGET_HZ :
								     HOST_HZ;
	flags->depth = flags->depth ?: DEFAULT_DEPTH;
	set_default(settings, SETTING_MAXBACKTRACE, flags->depth);
	/* Skips are reported, and are no reason to give up the rest. */
	set_default(settings, SETTING_MAXSKIPPED, UINT32_MAX);
}

int profile_parse(struct cli *cli, struct profile_flags *flags, int argc,
		  char **argv)
{
	int flag;

	settings_init(&flags->common.settings);
	optind = 0;
	for (int word = 1; (flag = getopt_long(argc, argv, "+:p:d:F:o:D:vh",
					       long_flags, NULL)) != -1;
	     word = optind) {
		if (take_flag(cli, flags, flag, argv[word]))
			return -1;
		if (flags->common.action == ACTION_HELP)
			return 0;
	}
	if (optind < argc) {
		flags->command = argv + optind;
		flags->common.command = argv[optind];
	} else if (!strcmp(argv[argc - 1], "--")) {
		return refuse(cli, "no command follows '--'", NULL);
	}
	if (check_conflicts(cli, flags))
		return -1;
	set_defaults(flags);
	return flags->outputs.count ? 0 : profile_add_output(cli, flags, "-");
}
