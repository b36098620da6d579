// SPDX-License-Identifier: GPL-2.0
/* sonde trace view: writes a recording as a web page, or JSON for Perfetto. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/atomic_file.h"
#include "trace/cmd/commands.h"
#include "trace/dat/isolate.h"
#include "trace/view/timeline.h"

#define OUTPUT_HINT "use -o NAME.html for a page, or -o NAME.json for Perfetto"

struct output {
	const char *name;
	const struct timeline_format *format;
	struct atomic_file file;
};

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static int cannot_write(struct tool *tool, const struct output *output,
			int error)
{
	return tool_error(tool, NULL, "cannot write to %s: %s", output->name,
			  strerror(-error));
}

static int check_output(struct tool *tool, struct output *output,
			const char *path)
{
	const char *extension = strrchr(output->name, '.') ?: "";
	int error;

	if (!strcmp(extension, ".html"))
		output->format = &timeline_html;
	else if (!strcmp(extension, ".json"))
		output->format = &timeline_json;
	else
		return tool_error(tool, OUTPUT_HINT,
				  "-o %s: the extension names no format",
				  output->name);
	if (is_same_file(path, output->name))
		return tool_error(tool, "choose another name",
				  "-o %s would replace the recording",
				  output->name);
	output->file.path = output->name;
	error = atomic_file_check(&tool->arena, &output->file);
	return error ? cannot_write(tool, output, error) : 0;
}

struct job {
	struct tool *tool;
	const char *path;
	string_vec inputs;
	VEC(struct output) outputs;
	struct output *current;
	struct timeline timeline;
};

static int write_timeline(void *context, FILE *out)
{
	struct job *job = context;

	isolate_set_unfinished(job->current->file.temporary ?: "");
	job->timeline.out = out;
	return timeline_write(&job->timeline) ? -ECANCELED : 0;
}

static void warn(const struct timeline *timeline)
{
	struct diag *diag = &timeline->tool->diag;

	if (!timeline->events)
		diag_warning(diag, NOWHERE, "%s has no events",
			     timeline->reader->path);
	if (timeline->gaps)
		diag_warning(diag, NOWHERE,
			     "events were lost %" PRIu64
			     " time%s, and the timeline shows where",
			     timeline->gaps, timeline->gaps == 1 ? "" : "s");
	if (timeline->early)
		diag_warning(
			diag, NOWHERE,
			"the clock went back; %" PRIu64
			" of the events are shown at the latest time before them",
			timeline->early);
}

static int write_output(struct job *job, struct reader *reader,
			struct output *output)
{
	int error;

	job->current = output;
	job->timeline = (struct timeline){ .tool = job->tool,
					   .reader = reader,
					   .format = output->format };
	error = atomic_file_write(&job->tool->arena, &output->file,
				  write_timeline, job);
	isolate_set_unfinished("");
	if (error && error != -ECANCELED)
		cannot_write(job->tool, output, error);
	return error;
}

static int write_outputs(void *context, struct reader *reader)
{
	const struct timebase *timebase = &reader->layout.timebase;
	struct job *job = context;

	vec_for_each(output, &job->outputs)
		if (output->format->needs_seconds && !timebase->hz)
			return tool_error(
				job->tool,
				"use -o NAME.html, or record with another -C",
				"%s needs times in seconds, and %s does not give the rate of its clock, %s",
				output->name, job->path, timebase->name);
	if (reader_find_gaps(reader))
		return -1;
	vec_for_each(output, &job->outputs)
		if (write_output(job, reader, output))
			return -1;
	warn(&job->timeline);
	return 0;
}

static int add_output(const struct option_use *use)
{
	struct job *job = use->target;

	vec_add(&use->tool->arena, &job->outputs)->name = use->value;
	return 0;
}

static const struct option_spec options[] = {
	{ 'i', NULL, "FILE",
	  "the recording; with sched_switch it shows who ran, and with a wake-up event who waited",
	  STORE_LIST(struct job, inputs), .complete = COMPLETE_FILE },
	{ 'o', NULL, "OUT",
	  "OUT.html is one page that needs only a browser, and OUT.json has trace events for Perfetto; may repeat",
	  .take = add_output, .complete = COMPLETE_FILE },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace view",
	.usage =
		"Usage: sonde trace view [[-i] FILE] -o OUT.html|OUT.json\n"
		"Draw a recording as a timeline. FILE is trace.dat by default.\n",
	.examples = "Examples:\n"
		    "  sonde trace record -e sched -e irq sleep 5\n"
		    "  sonde trace view -o trace.html\n"
		    "  sonde trace view other.dat -o other.json\n",
	.options = options,
	.most_operands = 1,
	.complete = COMPLETE_FILE,
	.is_subset = true,
};

int trace_view(struct tool *tool, int argc, char **argv)
{
	struct job job = { .tool = tool };
	struct command_line line =
		options_parse(tool, &syntax, &job, argc, argv);

	if (line.done)
		return line.status;
	if (job.inputs.count + line.count > 1)
		return tool_error(tool, NULL,
				  "'sonde trace view' draws one file");
	if (!job.outputs.count)
		return tool_error(tool, OUTPUT_HINT,
				  "'sonde trace view' needs -o");
	job.path = job.inputs.count ? job.inputs.items[0] : line.operands[0];
	job.path = job.path ?: DAT_DEFAULT_FILE;
	vec_for_each(output, &job.outputs)
		if (check_output(tool, output, job.path))
			return -1;
	return reader_run(tool, job.path, write_outputs, &job);
}
