// SPDX-License-Identifier: GPL-2.0
/* From a D program to a loaded session, or to a list of its probes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "cli/cli.h"
#include "run/live.h"

#define ROW "%5s %10s %17s %33s %s\n"

static enum d_field last_field(char flag)
{
	switch (flag) {
	case 'P':
		return D_PROVIDER;
	case 'm':
		return D_MODULE;
	case 'f':
		return D_FUNCTION;
	default:
		return D_NAME;
	}
}

/* Reports a failure and returns NULL. */
static struct d_input *read_inputs(struct cli *cli, const struct flags *flags)
{
	struct d_input *inputs =
		arena_array(&cli->arena, struct d_input, flags->d.inputs.count);

	for (size_t i = 0; i < flags->d.inputs.count; i++) {
		const struct dtrace_input *given = &flags->d.inputs.items[i];

		inputs[i].last = last_field(given->flag);
		if (given->flag == 's')
			inputs[i].source = read_source(cli, given->value, 'n');
		else
			inputs[i].source = source_from_text(
				&cli->arena, "<input>", given->value,
				strlen(given->value));
		if (!inputs[i].source)
			return NULL;
	}
	return inputs;
}

static const char *const *arguments(struct arena *arena,
				    const struct flags *flags)
{
	VEC(const char *) args = {};

	vec_push(arena, &args, flags->file ?: "dtrace");
	vec_for_each(argument, &flags->args)
		vec_push(arena, &args, *argument);
	return args.items;
}

static struct d_request new_request(struct cli *cli, struct flags *flags,
				    const struct live *live)
{
	uint64_t tick = kernel_tick_ns();

	return (struct d_request){
		.inputs = read_inputs(cli, flags),
		.input_count = flags->d.inputs.count,
		.options = &flags->d.options,
		.cpp = { .wanted = flags->d.preprocess,
			 .macros = flags->d.macros.items,
			 .macro_count = flags->d.macros.count,
			 .folders = flags->folders.items,
			 .folder_count = flags->folders.count },
		.env.library = find_data_folder(cli, "library"),
		.env.hz = (1000000000 + tick / 2) / tick,
		.env.cpus = sysconf(_SC_NPROCESSORS_ONLN),
		.env.points = points_new(live->kernel, 0),
		.args = arguments(&cli->arena, flags),
		.arg_count = flags->args.count + 1,
		.env.target = live->child.pid ?: flags->target,
		.env.command = command_program(cli, flags),
		.env.unprivileged = geteuid() != 0,
		.env.recording = flags->recording,
	};
}

static void print_probe(FILE *out, const struct d_listed *probe,
			bool with_types)
{
	const char *const *fields = probe->fields;
	char id[16];

	snprintf(id, sizeof(id), "%u", probe->id);
	fprintf(out, ROW, id, fields[D_PROVIDER], fields[D_MODULE],
		fields[D_FUNCTION], fields[D_NAME]);
	if (!with_types)
		return;
	fputs("\n\tArgument Types\n", out);
	for (size_t i = 0; i < probe->type_count; i++)
		fprintf(out, "\t\targs[%zu]: %s\n", i, probe->types[i]);
	fputs(probe->type_count ? "\n" : "\t\tNone\n\n", out);
}

static void print_json(FILE *out, const struct d_listed *probe, bool with_types)
{
	static const char *const names[] = { "provider", "module", "function",
					     "name" };
	struct text text = {};

	json_begin(&text, "probe");
	json_unsigned(&text, "id", probe->id);
	for (int i = 0; i < D_FIELDS; i++)
		json_string(&text, names[i], probe->fields[i]);
	if (with_types) {
		json_open(&text, "arguments", '[');
		for (size_t i = 0; i < probe->type_count; i++)
			json_string(&text, NULL, probe->types[i]);
		json_close(&text, ']');
	}
	json_print_line(&text, out);
}

static int list(struct cli *cli, const struct flags *flags,
		const struct d_request *request)
{
	bool json = flags->format == OUTPUT_JSON;
	struct d_listing listing;
	FILE *out;

	if (d_list(&cli->arena, &cli->diag, request, flags->verbose, &listing))
		return EXIT_FAILURE;
	out = flags->output ? fopen(flags->output, "ae") : stdout;
	if (out) {
		if (!json)
			fprintf(out, ROW, "ID", "PROVIDER", "MODULE",
				"FUNCTION", "NAME");
		for (size_t i = 0; i < listing.count; i++)
			(json ? print_json : print_probe)(
				out, &listing.items[i], flags->verbose);
		if (out == stdout || !fclose(out))
			return EXIT_SUCCESS;
	}
	diag_error(&cli->diag, NOWHERE, "cannot write to %s: %s", flags->output,
		   strerror(errno));
	return EXIT_FAILURE;
}

static const char *tell_matches(struct arena *arena, const struct flags *flags,
				const struct d_input *inputs)
{
	struct buffer text = {};

	for (size_t i = 0; i < flags->d.inputs.count; i++) {
		const struct dtrace_input *given = &flags->d.inputs.items[i];
		bool file = given->flag == 's';

		buffer_printf(arena, &text,
			      "dtrace: %s '%.*s' matched %zu probe%s\n",
			      file ? "script" : "description",
			      (int)strcspn(given->value, file ? "" : "/{"),
			      given->value, inputs[i].matched,
			      inputs[i].matched == 1 ? "" : "s");
	}
	return buffer_text(&text);
}

/* The module is touched only once the program is known to be good. */
static int compile_and_run(struct cli *cli, struct flags *flags,
			   struct d_request *request, struct live *live,
			   int (*run)(struct live *live))
{
	const struct program *program =
		d_compile(&cli->arena, &cli->diag, request);

	if (!program || flags->last_pass < LAST_PASS)
		return program ? EXIT_SUCCESS : EXIT_FAILURE;
	if (launch_open(cli, live, program))
		return EXIT_FAILURE;
	settings_take_options(&flags->settings, request->options);
	settings_take_defaults(&flags->settings, &live->session.info);
	if (!request->options->values[D_QUIET])
		live->greeting =
			tell_matches(&cli->arena, flags, request->inputs);
	return live_load(live, program) ? EXIT_FAILURE : run(live);
}

int dtrace_launch(struct cli *cli, struct flags *flags, struct live *live,
		  int (*run)(struct live *live))
{
	struct d_request request = new_request(cli, flags, live);
	int status;

	set_target_filter(request.env.target_filter, flags, request.env.target);
	if (!request.inputs)
		status = EXIT_FAILURE;
	else if (flags->action == ACTION_LIST)
		status = list(cli, flags, &request);
	else
		status = compile_and_run(cli, flags, &request, live, run);
	points_free(request.env.points);
	return status;
}
