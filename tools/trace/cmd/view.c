// SPDX-License-Identifier: GPL-2.0
/* sonde trace view: a recording as a web page, or for Perfetto. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/atomic_file.h"
#include "trace/dat/isolate.h"
#include "trace/view/timeline.h"

#define ENDINGS "use -o NAME.html for a page, or -o NAME.json for Perfetto"

static const char help[] =
	"Usage: sonde trace view [[-i] FILE] -o OUT.html|OUT.json\n"
	"Draw a recording as a timeline. FILE is trace.dat unless it is given.\n"
	"\n"
	"  -i FILE      the recording; with sched_switch it shows who ran, and with a\n"
	"               wake-up event who waited\n"
	"  -o OUT.html  one page that needs only a browser, and no network\n"
	"  -o OUT.json  trace events, which Perfetto opens; -o may repeat\n"
	"\n"
	"Examples:\n"
	"  sonde trace record -e sched -e irq sleep 5\n"
	"  sonde trace view -o trace.html\n"
	"  sonde trace view other.dat -o other.json\n";

struct output {
	const char *name;
	const struct view_format *format;
	struct atomic_file file;
};

static const struct view_format *format_for(const char *name)
{
	const struct view_format *const formats[] = { &view_html, &view_json };
	const char *ending = strrchr(name, '.');

	for (size_t i = 0; ending && i < ARRAY_SIZE(formats); i++)
		if (!strcmp(ending, formats[i]->ending))
			return formats[i];
	return NULL;
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a, b;

	return !stat(one, &a) && !stat(other, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static int cannot_write(struct tool *tool, const struct output *output,
			int error)
{
	return trace_fail(tool, NULL, "cannot write to %s: %s", output->name,
			  strerror(-error));
}

static int check_output(struct tool *tool, struct output *output,
			const char *path)
{
	int error;

	output->format = format_for(output->name);
	if (!output->format)
		return trace_fail(tool, ENDINGS,
				  "-o %s: the ending names no format",
				  output->name);
	if (is_same_file(path, output->name))
		return trace_fail(tool, "choose another name",
				  "-o %s would replace the recording",
				  output->name);
	output->file.path = output->name;
	error = atomic_file_check(&tool->arena, &output->file);
	return error ? cannot_write(tool, output, error) : 0;
}

struct job {
	struct tool *tool;
	const char *path;
	VEC(struct output) outputs;
	struct output *current;
	struct view view;
};

static int fill(void *context, FILE *out)
{
	struct job *job = context;

	isolate_set_unfinished(job->current->file.temporary ?: "");
	job->view.out = out;
	return view_walk(&job->view) ? -ECANCELED : 0;
}

static void warn(const struct view *view)
{
	struct diag *diag = &view->tool->diag;

	if (!view->events)
		diag_warning(diag, NOWHERE, "%s has no events", view->path);
	if (view->gaps)
		diag_warning(diag, NOWHERE,
			     "events were lost %" PRIu64
			     " time%s, and the timeline shows where",
			     view->gaps, view->gaps == 1 ? "" : "s");
	if (view->early)
		diag_warning(
			diag, NOWHERE,
			"the clock went back; %" PRIu64
			" of the events are shown at the latest time before them",
			view->early);
}

static int write_output(struct job *job, struct reader *reader,
			struct output *output)
{
	int error;

	job->current = output;
	job->view = (struct view){ .tool = job->tool, .reader = reader,
				   .path = job->path, .format = output->format };
	error = atomic_file_write(&job->tool->arena, &output->file, fill, job);
	isolate_set_unfinished("");
	if (error && error != -ECANCELED)
		cannot_write(job->tool, output, error);
	return error;
}

static int write_outputs(void *context, struct reader *reader)
{
	const struct timebase *timebase = reader_timebase(reader);
	struct job *job = context;

	vec_for_each(output, &job->outputs)
		if (output->format->needs_seconds && !timebase->hz)
			return trace_fail(
				job->tool,
				"use -o NAME.html, or record with another -C",
				"%s needs times in seconds, and %s does not give the rate of its clock, %s",
				output->name, job->path, timebase->name);
	if (reader_find_gaps(reader))
		return -1;
	vec_for_each(output, &job->outputs)
		if (write_output(job, reader, output))
			return -1;
	warn(&job->view);
	return 0;
}

int trace_view(struct tool *tool, int argc, char **argv)
{
	static const struct usage usage = { .help = help, .letters = "i:o:" };
	struct job job = { .tool = tool };
	const char *path = NULL, *word;
	int flag, files = 0;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		if (flag == 'o') {
			vec_add(&tool->arena, &job.outputs)->name = optarg;
		} else {
			path = optarg;
			files++;
		}
	}
	word = last_word(tool, argc, argv, NULL);
	path = word ?: path ?: USUAL_FILE;
	if (files + !!word > 1) {
		trace_fail(tool, NULL, "'sonde trace view' draws one file");
		return EXIT_FAILURE;
	}
	if (!job.outputs.count) {
		trace_fail(tool, ENDINGS, "'sonde trace view' needs -o");
		return EXIT_FAILURE;
	}
	vec_for_each(output, &job.outputs)
		if (check_output(tool, output, path))
			return EXIT_FAILURE;
	job.path = path;
	return reader_run(tool, path, write_outputs, &job) ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}
