// SPDX-License-Identifier: GPL-2.0
/* sonde list, and stap's -l and -L */
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "cli/cli.h"
#include "host/kernel/kernel.h"
#include "lang/run_options.h"
#include "lang/stap/stap.h"

static const char help[] =
	"Usage: sonde list [-v] [-p PID] [--format FORMAT] POINT | NAME\n"
	"List the probe points that match; -v adds their variables. A NAME is looked\n"
	"for among system calls, tracepoints and functions. Both take * ? and [].\n"
	"With -p, a PATH is as that process sees it. FORMAT is text or json.\n"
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

static void print_json(const struct site *site, const struct target_name *names,
		       size_t count, bool variables)
{
	struct text text = {};

	json_begin(&text, "point");
	json_string(&text, "name", site->pp);
	if (variables) {
		json_open(&text, "variables", '{');
		for (size_t i = 0; i < count; i++)
			json_string(&text, names[i].name, names[i].type);
		json_close(&text, '}');
	}
	json_print_line(&text, stdout);
}

static void print_site(struct points *points, const struct site *site,
		       const struct flags *flags)
{
	const struct target_name *names = NULL;
	size_t count = flags->variables ? target_list(points, site, &names) : 0;

	if (flags->format == OUTPUT_JSON) {
		print_json(site, names, count, flags->variables);
		return;
	}
	fputs(site->pp, stdout);
	for (size_t i = 0; i < count; i++)
		printf(" %s:%s", names[i].name, names[i].type);
	putchar('\n');
}

static void print_sites(struct cli *cli, struct points *points,
			const struct site_list *list, const struct flags *flags)
{
	const struct site **order =
		arena_array(&cli->arena, const struct site *, list->count + 1);

	for (size_t i = 0; i < list->count; i++)
		order[i] = &list->sites[i];
	qsort(order, list->count, sizeof(*order), by_name);
	for (size_t i = 0; i < list->count; i++)
		if (!i || strcmp(order[i]->pp, order[i - 1]->pp) != 0)
			print_site(points, order[i], flags);
}

int list_points(struct cli *cli, const struct flags *flags)
{
	struct kernel *kernel = kernel_new(NULL);
	struct stap_options options = script_options(cli, flags, kernel);
	struct site_list list = {};

	options.script = read_script(cli, flags);
	if (!stap_list(&cli->arena, &cli->diag, &options, &list))
		print_sites(cli, options.env.points, &list, flags);
	points_free(options.env.points);
	kernel_free(kernel);
	return list.count ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int list_name(struct cli *cli, const struct flags *flags)
{
	const char *name = flags->text;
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
			print_sites(cli, points, &list, flags);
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

/* Returns -1 after a mistake. Without a pattern, help is wanted. */
static int parse(struct cli *cli, struct flags *flags, int argc, char **argv)
{
	static const struct option long_flags[] = {
		{ "help", no_argument, NULL, 'h' },
		{ "format", required_argument, NULL, FLAG_LONG },
		{}
	};
	struct flag_parser p = { flags, &cli->arena, &cli->diag, "list",
				 long_flags };
	int flag;

	optind = 0;
	for (int word = 1;
	     (flag = getopt_long(argc, argv, "-vLhp:", long_flags, NULL)) != -1;
	     word = optind) {
		if (flag == 'h') {
			flags->text = NULL;
			return 0;
		}
		if (flag == FLAG_LONG && flag_set_format(&p, optarg))
			return -1;
		if (flag == 'p' && flag_set_target(&p, flag, optarg))
			return -1;
		if (flag == '?' || (flag == FLAG_WORD && flags->text)) {
			flag_refuse(&p, "unexpected '%s'", argv[word]);
			diag_hint(
				p.diag,
				"'sonde list' takes -v, -p PID, --format FORMAT and one pattern, in quotes");
			return -1;
		}
		flags->variables |= flag == 'v' || flag == 'L';
		if (flag == FLAG_WORD)
			flags->text = optarg;
	}
	return optind < argc ? flag_refuse(&p, "unexpected '--'") : 0;
}

int command_list(struct cli *cli, int argc, char **argv)
{
	struct flags flags = { .action = ACTION_LIST };

	settings_init(&flags.settings);
	if (parse(cli, &flags, argc, argv))
		return EXIT_FAILURE;
	if (!flags.text) {
		fputs(help, stdout);
		return EXIT_SUCCESS;
	}
	return is_point(flags.text) ? list_points(cli, &flags) :
				      list_name(cli, &flags);
}
