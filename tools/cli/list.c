// SPDX-License-Identifier: GPL-2.0
/* sonde list, and stap's -l and -L */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "stap/stap.h"
#include "system/kernel.h"

static const char help[] =
	"Usage: sonde list [-v] POINT | NAME\n"
	"List the probe points that match; -v adds their variables. A NAME is looked\n"
	"for among system calls, tracepoints and functions. Both take * ? and [].\n"
	"\n"
	"Probe points:\n"
	"  begin  end  error  oneshot  never\n"
	"  timer.s(N)  timer.ms(N)  timer.us(N)  timer.hz(N)  timer.jiffies(N)\n"
	"  timer.profile  timer.profile.freq.hz(N)\n"
	"  syscall.NAME[.return]  syscall_any[.return]\n"
	"  kernel.trace(\"[SYSTEM:]NAME\")\n"
	"  kernel.function(\"NAME\")[.return]  kernel.function(\"NAME+OFFSET\")\n"
	"  module(\"MODULE\").function(\"NAME\")[.return]\n"
	"  process(\"PATH\")[.library(\"NAME\")].function(\"NAME\")[.return]\n"
	"  process(\"PATH\")[.library(\"NAME\")][.provider(\"NAME\")].mark(\"NAME\")\n"
	"  process(\"PATH\").begin  process(\"PATH\").end  and all with process(PID)\n"
	"  perf.hw.NAME  perf.sw.NAME  perf.hw_cache.CACHE.OPERATION.RESULT\n"
	"  perf.type(N).config(N)  and all with .sample(N) or .hz(N)\n"
	"\n"
	"Examples:\n"
	"  sonde list '*fsync*'\n"
	"  sonde list -v 'kernel.trace(\"block:*\")'\n"
	"  sonde list -v 'process(\"bash\").function(\"read*\")'\n"
	"  sonde list -v syscall.openat\n";

/* Of sites with one name, the first found is shown. */
static int by_name(const void *left, const void *right)
{
	const struct site *a = *(const struct site *const *)left;
	const struct site *b = *(const struct site *const *)right;

	return strcmp(a->pp, b->pp) ?: (a > b) - (a < b);
}

static void print_site(struct points *points, const struct site *site,
		       bool variables)
{
	const struct target_name *names = NULL;
	size_t count = variables ? target_list(points, site, &names) : 0;

	fputs(site->pp, stdout);
	for (size_t i = 0; i < count; i++)
		printf(" %s:%s", names[i].name, names[i].type);
	putchar('\n');
}

static void print_sites(struct cli *cli, struct points *points,
			const struct site_list *list, bool variables)
{
	const struct site **order =
		arena_array(&cli->arena, const struct site *, list->count + 1);

	for (size_t i = 0; i < list->count; i++)
		order[i] = &list->sites[i];
	qsort(order, list->count, sizeof(*order), by_name);
	for (size_t i = 0; i < list->count; i++)
		if (!i || strcmp(order[i]->pp, order[i - 1]->pp) != 0)
			print_site(points, order[i], variables);
}

int list_points(struct cli *cli, const struct flags *flags)
{
	struct kernel *kernel = kernel_new(NULL);
	struct stap_options options = script_options(cli, flags, kernel);
	struct site_list list = {};

	options.script = read_script(cli, flags);
	if (!stap_list(&cli->arena, &cli->diag, &options, &list))
		print_sites(cli, options.points, &list, flags->variables);
	points_free(options.points);
	kernel_free(kernel);
	return list.count ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int list_name(struct cli *cli, const char *name, bool variables)
{
	const struct point_part families[][2] = {
		{ { .name = "syscall" }, { .name = name } },
		{ { .name = "kernel" }, { "trace", POINT_STRING, name, 0 } },
		{ { .name = "kernel" }, { "function", POINT_STRING, name, 0 } },
		{ { "module", POINT_STRING, "*", 0 },
		  { "function", POINT_STRING, name, 0 } },
	};
	struct kernel *kernel = kernel_new(NULL);
	struct points *points = points_new(kernel, 0);
	struct point_error error, failure = {};
	struct site_list list;
	size_t found = 0;

	for (size_t i = 0; i < ARRAY_SIZE(families); i++) {
		if (!point_resolve(points, families[i], 2, &list, &error))
			print_sites(cli, points, &list, variables);
		else if (!error.absent)
			failure = error;
		found += list.count;
	}
	points_free(points);
	kernel_free(kernel);
	if (*failure.text) {
		diag_error(&cli->diag, NOWHERE, "%s", failure.text);
		if (*failure.hint)
			diag_hint(&cli->diag, "%s", failure.hint);
	} else if (!found) {
		diag_error(
			&cli->diag, NOWHERE,
			"no system call, tracepoint or function matches '%s'",
			name);
		diag_hint(&cli->diag,
			  "try a part of the name between stars, in quotes");
	}
	return cli->diag.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}

static bool is_point(const char *text)
{
	static const char *const words[] = {
		"begin", "end", "error", "oneshot", "never", "syscall_any"
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(text, words[i]))
			return true;
	return strpbrk(text, ".(");
}

int command_list(struct cli *cli, int argc, char **argv)
{
	struct flags flags = { .action = ACTION_LIST };

	settings_init(&flags.settings);
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "-v") || !strcmp(argv[i], "-L")) {
			flags.variables = true;
		} else if (!strcmp(argv[i], "-h") ||
			   !strcmp(argv[i], "--help")) {
			flags.text = NULL;
			break;
		} else if (argv[i][0] == '-' || flags.text) {
			diag_error(&cli->diag, NOWHERE, "unexpected '%s'",
				   argv[i]);
			diag_hint(
				&cli->diag,
				"'sonde list' takes -v and one pattern, in quotes");
			return EXIT_FAILURE;
		} else {
			flags.text = argv[i];
		}
	}
	if (!flags.text) {
		fputs(help, stdout);
		return EXIT_SUCCESS;
	}
	if (is_point(flags.text))
		return list_points(cli, &flags);
	return list_name(cli, flags.text, flags.variables);
}
