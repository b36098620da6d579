// SPDX-License-Identifier: GPL-2.0
/* D's table of operations: from a command line to the front end. */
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
	flags->request.options = &flags->options;
	d_options_init(&flags->options);
	return &flags->run;
}

/* Reads the inputs. Reports a failure and returns NULL. */
static const struct d_request *finish_request(struct tool *tool,
					      struct d_flags *flags,
					      const struct environment *env)
{
	struct d_request *request = &flags->request;
	struct arena *arena = &tool->arena;

	request->env = *env;
	vec_push(arena, &request->args, flags->run.file ?: "dtrace");
	vec_for_each(argument, &flags->run.args)
		vec_push(arena, &request->args, *argument);
	vec_for_each(input, &request->inputs) {
		const char *value = input->value;

		if (input->letter == 's')
			input->source = read_script_file(tool, value, 'n');
		else
			input->source = source_from_text(arena, "<input>",
							 value, strlen(value));
		if (!input->source)
			return NULL;
	}
	return request;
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
	const struct d_request *request =
		finish_request(tool, options->language_flags, env);
	bool json = options->format == OUTPUT_JSON;
	struct d_listing listing;
	FILE *out;

	if (!request || d_list(&tool->arena, &tool->diag, request,
			       options->verbose, &listing))
		return -1;
	out = options->output ? fopen(options->output, "ae") : stdout;
	if (out) {
		if (!json)
			fprintf(out, ROW, "ID", "PROVIDER", "MODULE",
				"FUNCTION", "NAME");
		vec_for_each(probe, &listing)
			(json ? print_json : print_probe)(out, probe,
							  options->verbose);
		if (out == stdout || !fclose(out))
			return 0;
	}
	return tool_perror(tool, NULL, "cannot write to %s", options->output);
}

static const char *describe_matches(struct arena *arena,
				    const struct d_request *request)
{
	struct buffer text = {};

	vec_for_each(input, &request->inputs) {
		bool file = input->letter == 's';

		buffer_printf(arena, &text,
			      "dtrace: %s '%.*s' matched %zu probe%s\n",
			      file ? "script" : "description",
			      (int)strcspn(input->value, file ? "" : "/{"),
			      input->value, input->matched,
			      input->matched == 1 ? "" : "s");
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
	const struct d_request *request = finish_request(tool, flags, env);
	const struct program *program =
		request ? d_compile(&tool->arena, &tool->diag, request) : NULL;

	if (!program)
		return NULL;
	apply_options(&options->settings, &flags->options);
	options->quiet = flags->options.values[D_QUIET];
	if (!options->quiet)
		options->greeting = describe_matches(&tool->arena, request);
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
