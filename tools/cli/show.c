// SPDX-License-Identifier: GPL-2.0
/* sonde show: prints a session's globals as they are now. */
#include <stdlib.h>
#include <string.h>

#include "base/atomic_file.h"
#include "cli/cli.h"
#include "output/aggregate/aggregations.h"
#include "run/client.h"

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

static int print_global(struct client *client, size_t index)
{
	struct live *live = &client->live;
	const struct program *program = live->session.program;
	size_t first = program->aggregation_count;

	if (index < first)
		return aggregation_print(&live->printer, &live->session, index);
	return variable_print(&live->printer, &live->session,
			      &program->variables[index - first]);
}

/* Reports a failure and returns -1. */
static ssize_t find(struct client *client, const char *name)
{
	const struct program *program = &client->metadata.program;
	struct buffer known = {};

	for (size_t i = 0; i < global_count(program); i++) {
		if (!strcmp(global_name(program, i), name))
			return (ssize_t)i;
		buffer_printf(&client->tool->arena, &known, " %s",
			      global_name(program, i));
	}
	tool_error(client->tool, NULL, "the session keeps no global '%s'",
		   name);
	diag_hint(&client->tool->diag,
		  "it keeps those that the script changes:%s",
		  known.length ? known.data : " none");
	return -1;
}

struct show_command {
	struct client client;
	char **names; /* up to a NULL */
	int error; /* in reading the session */
};

static int print_chosen(struct client *client, char **names)
{
	const struct program *program = &client->metadata.program;
	int error = 0;

	for (size_t i = 0; !error && !*names && i < global_count(program); i++)
		if (*global_name(program, i) != '_')
			error = print_global(client, i);
	for (; !error && *names; names++)
		error = print_global(client, find(client, *names));
	return error ?: session_status(&client->live.session);
}

static int print_metrics(struct client *client, char **names)
{
	const struct sonde_session_info *info = &client->info;
	struct metrics metrics = { .session = info->name };
	struct live *live = &client->live;
	int error;

	if (!info->name[0])
		metrics.session =
			client_session_name(&client->tool->arena, info);
	metrics_start(&metrics, &live->printer);
	summary_add_metrics(&metrics, &live->session);
	error = print_chosen(client, names);
	metrics_finish(&metrics, &live->printer.pending);
	return error;
}

/* An atomic_file_writer. */
static int print_all(void *context, FILE *out)
{
	struct show_command *s = context;
	struct live *live = &s->client.live;

	live_prepare(live, fileno(out));
	if (s->client.options.format == OUTPUT_PROMETHEUS)
		s->error = print_metrics(&s->client, s->names);
	else
		s->error = print_chosen(&s->client, s->names);
	if (live->printer.json && !s->error)
		summary_print(&live->printer, &live->session);
	printer_flush(&live->printer);
	return s->error ?: -live->printer.error;
}

static int write_output(struct show_command *s)
{
	struct atomic_file file = { .path = s->client.options.output };
	struct tool *tool = s->client.tool;
	int error;

	if (file.path)
		error = atomic_file_check(&tool->arena, &file) ?:
				atomic_file_write(&tool->arena, &file,
						  print_all, s);
	else
		error = print_all(s, stdout);
	if (s->error)
		tool_error(tool, NULL, "cannot read the session: %s",
			   strerror(-s->error));
	else if (error)
		tool_error(tool, NULL, "cannot write %s: %s",
			   s->client.options.output ?: "the output",
			   strerror(-error));
	return error;
}

static int show(struct client *client)
{
	struct show_command *s = client->context;
	struct live *live = &client->live;
	int error;

	if (client_join(client, false, 0))
		return EXIT_FAILURE;
	for (char **name = s->names; *name; name++)
		if (find(client, *name) < 0)
			return EXIT_FAILURE;
	if (!global_count(&client->metadata.program))
		tool_note(client->tool, "the script changes no globals");
	error = write_output(s);
	report_stacks(live);
	report_end(live);
	if (live->session.status.stop_cause)
		tool_note(client->tool, "the session has ended: %s",
			  summary_ending(&live->session.status));
	printer_free(&live->printer);
	return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static const char *const formats[] = { "text", "json", "prometheus", NULL };

/* clang-format off */
static const struct option_spec options[] = {
	{ 0, "format", "FORMAT", "text, json or prometheus",
	  STORE_CHOICE(struct run_options, format, formats) },
	{ 'o', NULL, "FILE", "replace FILE, but only by one that is complete",
	  STORE_TEXT(struct run_options, output), .complete = COMPLETE_FILE },
	{}
};
/* clang-format on */

static const struct command_syntax syntax = {
	.name = "show",
	.usage =
		"Usage: sonde show [FLAGS] NAME|ID [GLOBAL]...\n"
		"Print a session's arrays and other globals as they are now, largest value first.\n"
		"Nothing is stopped or cleared. A D program's aggregations come first, as dtrace\n"
		"prints them, and go by their @names. A global whose name starts with _ is\n"
		"private to the script, and is shown only if it is asked for.\n",
	.examples =
		"Examples:\n"
		"  sonde show calls\n"
		"  sonde show disks latency | head\n"
		"  sonde show disks --format prometheus -o /var/lib/prometheus/node-exporter/disks.prom\n",
	.options = options,
	.most_operands = ANY_OPERANDS,
	.complete_operand = client_complete,
};

int command_show(struct tool *tool, int argc, char **argv)
{
	struct show_command s = { .client = { .tool = tool, .context = &s } };
	struct command_line line =
		options_parse(tool, &syntax, &s.client.options, argc, argv);

	if (line.done)
		return line.status;
	if (!line.count)
		return client_lacks_session(tool, syntax.name);
	s.names = line.operands + 1;
	return client_run(&s.client, line.operands[0], show);
}
