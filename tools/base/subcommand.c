// SPDX-License-Identifier: GPL-2.0
/* Finds a subcommand by its name, and lists them for --help and completion. */
#include "base/subcommand.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int tool_perror(struct tool *tool, const char *hint, const char *format, ...)
{
	int error = errno;
	const char *what;
	va_list args;

	va_start(args, format);
	what = arena_vprintf(&tool->arena, format, args);
	va_end(args);
	return tool_error(tool, hint, "%s: %s", what, strerror(error));
}

void tool_warning(struct tool *tool, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_vreport(&tool->diag, DIAG_WARNING, NOWHERE, format, args);
	va_end(args);
	if (hint && !tool->diag.no_warnings)
		diag_hint(&tool->diag, "%s", hint);
}

bool completion_requested(int argc, char **argv)
{
	return argc > 2 && !strcmp(argv[1], "--complete");
}

void completion_offer(const char *word, const char *candidate)
{
	if (!strncmp(candidate, word, strlen(word)))
		puts(candidate);
}

static void print_help(const struct subcommand_set *set, FILE *out)
{
	fprintf(out, "%s\n", set->usage);
	for (const struct subcommand *c = set->commands; c->name; c++)
		fprintf(out, "  %-9s %s\n", c->name, c->summary);
	fprintf(out, "\n%s", set->examples);
}

static int complete(struct tool *tool, const struct subcommand_set *set,
		    int argc, char **argv)
{
	const char *word = argv[2];

	for (const struct subcommand *c = set->commands; c->name; c++) {
		if (argc == 3) {
			completion_offer(word, c->name);
		} else if (!strcmp(word, c->name)) {
			char *name = argv[2];

			argv[2] = argv[1];
			argv[1] = name;
			return c->run(tool, argc - 1, argv + 1);
		}
	}
	if (argc == 3 && *word == '-') {
		completion_offer(word, "--help");
		if (set->version)
			completion_offer(word, "--version");
	}
	return EXIT_SUCCESS;
}

int subcommand_run(struct tool *tool, const struct subcommand_set *set,
		   int argc, char **argv)
{
	const char *name = argv[1];
	struct suggestion near = { .wanted = name };

	if (argc < 2) {
		print_help(set, stderr);
		return EXIT_FAILURE;
	}
	if (completion_requested(argc, argv))
		return complete(tool, set, argc, argv);
	if (!strcmp(name, "--help") || !strcmp(name, "-h") ||
	    !strcmp(name, "help")) {
		print_help(set, stdout);
		return EXIT_SUCCESS;
	}
	if (set->version &&
	    (!strcmp(name, "--version") || !strcmp(name, "-V"))) {
		puts(set->version);
		return EXIT_SUCCESS;
	}
	for (const struct subcommand *c = set->commands; c->name; c++) {
		if (!strcmp(name, c->name))
			return c->run(tool, argc - 1, argv + 1);
		suggest(&near, c->name);
	}
	set->report_unknown(tool, name, near.best);
	return EXIT_FAILURE;
}
