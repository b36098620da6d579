// SPDX-License-Identifier: GPL-2.0
/* sonde show */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/atomic_file.h"
#include "output/aggregate/aggregations.h"
#include "output/aggregate/variables.h"
#include "run/client.h"
#include "run/report.h"

static const char help[] =
	"Usage: sonde show [FLAGS] NAME|ID [GLOBAL]...\n"
	"Print a session's arrays and other globals as they are now, largest value first.\n"
	"Nothing is stopped or cleared. A D program's aggregations come first, as dtrace\n"
	"prints them, and go by their @names. A global whose name starts with _ is the\n"
	"script's own business, and is shown only if it is asked for.\n"
	"\n"
	"  --format FORMAT\n"
	"                 text, json or prometheus\n"
	"  -o FILE        replace FILE, but only by one that is complete\n"
	"\n"
	"Examples:\n"
	"  sonde show calls\n"
	"  sonde show disks latency | head\n"
	"  sonde show disks --format prometheus -o /var/lib/prometheus/node-exporter/disks.prom\n";

/* The aggregations are counted first, and then the variables. */
static size_t global_count(const struct program *program)
{
	return program->aggregation_count + program->variable_count;
}

static const char *global_name(const struct program *program, size_t index)
{
	size_t first = program->aggregation_count;

	return index < first ? program->aggregations[index].name :
			       program->variables[index - first].name;
}

static int print_global(struct visit *visit, size_t index)
{
	size_t first = visit->program.aggregation_count;
	struct live *live = &visit->live;

	if (index < first)
		return aggregation_print(&live->printer, &live->session, index);
	return variable_print(&live->printer, &live->session,
			      &visit->program.variables[index - first]);
}

/* Reports a failure and returns -1. */
static ssize_t find(struct visit *visit, const char *name)
{
	const struct program *program = &visit->program;
	struct buffer known = {};

	for (size_t i = 0; i < global_count(program); i++) {
		if (!strcmp(global_name(program, i), name))
			return (ssize_t)i;
		buffer_printf(&visit->cli->arena, &known, " %s",
			      global_name(program, i));
	}
	diag_error(&visit->cli->diag, NOWHERE,
		   "the session keeps no global '%s'", name);
	diag_hint(&visit->cli->diag,
		  "it keeps those that the script changes:%s",
		  known.length ? known.data : " none");
	return -1;
}

struct showing {
	struct visit *visit;
	char **names; /* up to a NULL */
	int error; /* in reading the session */
};

static int print_chosen(struct visit *visit, char **names)
{
	const struct program *program = &visit->program;
	int error = 0;

	for (size_t i = 0; !error && !*names && i < global_count(program); i++)
		if (*global_name(program, i) != '_')
			error = print_global(visit, i);
	for (; !error && *names; names++)
		error = print_global(visit, find(visit, *names));
	return error ?: session_status(&visit->live.session);
}

static int print_metrics(struct visit *visit, char **names)
{
	const struct sonde_session_info *about = &visit->about;
	struct metrics metrics = {
		.session = about->name[0] ?
				   about->name :
				   visit_word(&visit->cli->arena, about)
	};
	struct live *live = &visit->live;
	int error;

	metrics_start(&metrics, &live->printer);
	summary_add_metrics(&metrics, &live->session);
	error = print_chosen(visit, names);
	metrics_finish(&metrics, &live->printer.pending);
	return error;
}

/* A atomic_file_writer. */
static int print_all(void *context, FILE *out)
{
	struct showing *s = context;
	struct live *live = &s->visit->live;

	live_prepare(live, fileno(out));
	if (s->visit->flags.format == OUTPUT_PROMETHEUS)
		s->error = print_metrics(s->visit, s->names);
	else
		s->error = print_chosen(s->visit, s->names);
	if (live->printer.json && !s->error)
		summary_tell(&live->printer, &live->session);
	printer_flush(&live->printer);
	return s->error ?: -live->printer.error;
}

static int deliver(struct showing *s)
{
	struct atomic_file file = { .path = s->visit->flags.output };
	struct cli *cli = s->visit->cli;
	int error;

	if (file.path)
		error = atomic_file_check(&cli->arena, &file) ?:
				atomic_file_write(&cli->arena, &file, print_all,
						  s);
	else
		error = print_all(s, stdout);
	if (s->error)
		diag_error(&cli->diag, NOWHERE, "cannot read the session: %s",
			   strerror(-s->error));
	else if (error)
		diag_error(&cli->diag, NOWHERE, "cannot write %s: %s",
			   s->visit->flags.output ?: "the output",
			   strerror(-error));
	return error;
}

static int show(struct visit *visit, char **names)
{
	struct diag *diag = &visit->cli->diag;
	struct live *live = &visit->live;
	int error;

	if (visit_join(visit, false, 0))
		return EXIT_FAILURE;
	for (char **name = names; *name; name++)
		if (find(visit, *name) < 0)
			return EXIT_FAILURE;
	if (!global_count(&visit->program))
		diag_note(diag, NOWHERE, "the script changes no globals");
	error = deliver(&(struct showing){ .visit = visit, .names = names });
	report_names(diag, &live->printer.resolver);
	report_stacks(diag, &live->session, NULL, false);
	drops_report(&live->drops, diag, &live->session);
	report_end(diag, &live->session, false);
	if (live->session.status.stop_cause)
		diag_note(diag, NOWHERE, "the session has ended: %s",
			  summary_ending(&live->session.status));
	printer_free(&live->printer);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_show(struct cli *cli, int argc, char **argv)
{
	static const struct visit_usage usage = { .help = help,
						  .least = 1,
						  .most = INT_MAX,
						  .last_format =
							  OUTPUT_PROMETHEUS,
						  .takes_file = true,
						  .run = show };

	return visit_command(cli, &usage, argc, argv);
}
