// SPDX-License-Identifier: GPL-2.0
/* D's table of operations: from a command line to the front end. */
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "base/json.h"
#include "lang/d/flags.h"

#define ROW "%5s %10s %17s %33s %s\n"
#define KB 1024

static struct run_options *new_options(struct arena *arena)
{
	struct d_flags *flags = arena_new(arena, struct d_flags);

	run_options_init(&flags->run, &d_language);
	flags->run.language_flags = flags;
	flags->run.ends_with_target = true;
	d_options_init(&flags->options);
	return &flags->run;
}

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
static struct d_input *read_inputs(struct tool *tool,
				   const struct d_flags *flags)
{
	struct d_input *inputs =
		arena_array(&tool->arena, struct d_input, flags->inputs.count);

	for (size_t i = 0; i < flags->inputs.count; i++) {
		const struct d_input_flag *given = &flags->inputs.items[i];

		inputs[i].last = last_field(given->letter);
		if (given->letter == 's')
			inputs[i].source =
				read_script_file(tool, given->value, 'n');
		else
			inputs[i].source = source_from_text(
				&tool->arena, "<input>", given->value,
				strlen(given->value));
		if (!inputs[i].source)
			return NULL;
	}
	return inputs;
}

/* Its inputs are NULL if one cannot be read. */
static struct d_request new_request(struct tool *tool, struct d_flags *flags,
				    const struct environment *env)
{
	string_vec args = {};

	vec_push(&tool->arena, &args, flags->run.file ?: "dtrace");
	vec_for_each(argument, &flags->run.args)
		vec_push(&tool->arena, &args, *argument);
	return (struct d_request){
		.env = *env,
		.inputs = read_inputs(tool, flags),
		.input_count = flags->inputs.count,
		.options = &flags->options,
		.cpp = { .wanted = flags->preprocess,
			 .macros = flags->macros.items,
			 .macro_count = flags->macros.count,
			 .folders = flags->run.folders.items,
			 .folder_count = flags->run.folders.count },
		.args = args.items,
		.arg_count = args.count,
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

static int list(struct tool *tool, struct run_options *options,
		const struct environment *env)
{
	struct d_request request =
		new_request(tool, options->language_flags, env);
	bool json = options->format == OUTPUT_JSON;
	struct d_listing listing;
	FILE *out;

	if (!request.inputs || d_list(&tool->arena, &tool->diag, &request,
				      options->verbose, &listing))
		return -1;
	out = options->output ? fopen(options->output, "ae") : stdout;
	if (out) {
		if (!json)
			fprintf(out, ROW, "ID", "PROVIDER", "MODULE",
				"FUNCTION", "NAME");
		for (size_t i = 0; i < listing.count; i++)
			(json ? print_json : print_probe)(
				out, &listing.items[i], options->verbose);
		if (out == stdout || !fclose(out))
			return 0;
	}
	diag_error(&tool->diag, NOWHERE, "cannot write to %s: %s",
		   options->output, strerror(errno));
	return -1;
}

static const char *describe_matches(struct arena *arena,
				    const struct d_flags *flags,
				    const struct d_input *inputs)
{
	struct buffer text = {};

	for (size_t i = 0; i < flags->inputs.count; i++) {
		const struct d_input_flag *given = &flags->inputs.items[i];
		bool file = given->letter == 's';

		buffer_printf(arena, &text,
			      "dtrace: %s '%.*s' matched %zu probe%s\n",
			      file ? "script" : "description",
			      (int)strcspn(given->value, file ? "" : "/{"),
			      given->value, inputs[i].matched,
			      inputs[i].matched == 1 ? "" : "s");
	}
	return buffer_text(&text);
}

/* No number of skipped hits or errors ends a D session. */
static void apply_options(struct settings *settings,
			  const struct d_options *options)
{
	static const struct {
		enum d_option option;
		enum setting setting;
		uint32_t unit;
	} pairs[] = {
		{ D_BUFSIZE, SETTING_BUFFER_KB, KB },
		{ D_REPORTSIZE, SETTING_REPORT_KB, KB },
		{ D_UNWINDSIZE, SETTING_UNWIND_KB, KB },
		{ D_MAXMAPPINGS, SETTING_MAXMAPPINGS, 1 },
		{ D_MAXFILES, SETTING_MAXFILES, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
		if (options->given[pairs[i].option])
			settings_set(settings, pairs[i].setting,
				     howmany(options->values[pairs[i].option],
					     pairs[i].unit));
	settings->sample_cpus = options->sample_cpus;
	if (options->values[D_NOOVERLOAD])
		settings_set(settings, SETTING_STP_NO_OVERLOAD, 1);
	settings_set(settings, SETTING_MAXSTRINGLEN,
		     options->values[D_STRSIZE]);
	settings_set(settings, SETTING_MAXSKIPPED, UINT32_MAX);
	settings_set(settings, SETTING_MAXERRORS, UINT32_MAX - 1);
}

static const struct program *compile(struct tool *tool,
				     struct run_options *options,
				     const struct environment *env)
{
	struct d_flags *flags = options->language_flags;
	struct d_request request = new_request(tool, flags, env);
	const struct program *program =
		request.inputs ?
			d_compile(&tool->arena, &tool->diag, &request) :
			NULL;

	if (!program)
		return NULL;
	apply_options(&options->settings, &flags->options);
	options->quiet = flags->options.values[D_QUIET];
	if (!options->quiet)
		options->greeting =
			describe_matches(&tool->arena, flags, request.inputs);
	return program;
}

const struct language d_language = {
	.id = 1,
	.suffix = ".d",
	.syntax = &d_syntax,
	.new_options = new_options,
	.claims_option = d_claims_option,
	.finish_options = d_finish_options,
	.script_needs_flag = true,
	.list = list,
	.compile = compile,
	.appends_output = true,
	.waits_for_system = true,
	.reports_target_exit = true,
	.spaces_final_output = true,
	.report_drops = d_report_drops,
	.hints = &d_hints,
};
