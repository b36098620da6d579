// SPDX-License-Identifier: GPL-2.0
/* What the subcommands share in reading their command lines. */
#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "trace/trace.h"

int trace_fail(struct tool *tool, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_vreport(&tool->diag, DIAG_ERROR, NOWHERE, format, args);
	va_end(args);
	if (hint)
		diag_hint(&tool->diag, "%s", hint);
	return -1;
}

int trace_cannot_read(struct tool *tool, const char *path, int error)
{
	return trace_fail(tool,
			  error == ENOMEM ?
				  "free some memory, or raise 'ulimit -v'" :
			  error == EMFILE ? "raise 'ulimit -n'" :
					    NULL,
			  "cannot read %s: %s", path, strerror(error));
}

static _Noreturn void leave(struct tool *tool, int status)
{
	arena_free(&tool->arena);
	exit(status);
}

int next_flag(struct tool *tool, const struct usage *usage, int argc,
	      char **argv)
{
	static const struct option none[] = { {} };
	bool stops = *usage->letters == '+';
	const char *name, *hint;
	int flag;

	opterr = 0;
	flag = getopt_long(argc, argv,
			   arena_printf(&tool->arena, "%s:%s", stops ? "+" : "",
					usage->letters + stops),
			   usage->words ?: none, NULL);
	if (flag != '?' && flag != ':')
		return flag;
	name = optopt > 0 && optopt < 0x80 ?
		       arena_printf(&tool->arena, "-%c", optopt) :
		       argv[optind - 1];
	if (!strcmp(name, "--help") || !strcmp(name, "-h")) {
		fputs(usage->help, stdout);
		leave(tool, fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS);
	}
	hint = arena_printf(&tool->arena,
			    "'sonde trace %s --help' lists its flags", argv[0]);
	if (flag == ':')
		trace_fail(tool, hint, "%s needs a value", name);
	else
		trace_fail(tool, hint, "'sonde trace %s' does not support %s",
			   argv[0], name);
	leave(tool, EXIT_FAILURE);
}

long flag_number(struct tool *tool, const char *flag, long least, long most)
{
	char *end;
	long value;

	errno = 0;
	value = strtol(optarg, &end, 10);
	if (!errno && end != optarg && !*end && value >= least && value <= most)
		return value;
	trace_fail(tool, NULL, "%s takes a number from %ld to %ld, not '%s'",
		   flag, least, most, optarg);
	leave(tool, EXIT_FAILURE);
}

const char *last_word(struct tool *tool, int argc, char **argv,
		      const char *usual)
{
	if (optind + 1 >= argc)
		return optind < argc ? argv[optind] : usual;
	trace_fail(tool, NULL, "'sonde trace %s' has no use for '%s'", argv[0],
		   argv[optind + 1]);
	leave(tool, EXIT_FAILURE);
}

int no_more_words(struct tool *tool, int argc, char **argv)
{
	if (optind >= argc)
		return 0;
	return trace_fail(tool, NULL, "'sonde trace %s' has no use for '%s'",
			  argv[0], argv[optind]);
}
