// SPDX-License-Identifier: GPL-2.0
/* sonde trace view: a recording as a web page, or for Perfetto. */
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/atomic_file.h"
#include "trace/view/view.h"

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

static int fill(void *context, FILE *out)
{
	struct view *view = context;

	view->out = out;
	return view_walk(view) ? -ECANCELED : 0;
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

static int write_outputs(struct tool *tool, const char *path,
			 const struct output *outputs, size_t count)
{
	struct reader *reader = reader_open(tool, path);
	struct view view = {};
	int error = 0;

	if (!reader)
		return -1;
	for (size_t i = 0; i < count && !error; i++)
		if (outputs[i].format->needs_seconds &&
		    !reader_timebase(reader)->hz)
			error = trace_fail(
				tool,
				"use -o NAME.html, or record with another -C",
				"%s needs times in seconds, and %s does not give the rate of its clock, %s",
				outputs[i].name, path,
				reader_timebase(reader)->name);
	error = error ?: reader_find_gaps(reader);
	for (size_t i = 0; i < count && !error; i++) {
		view = (struct view){ .tool = tool,
				      .reader = reader,
				      .path = path,
				      .format = outputs[i].format };
		error = atomic_file_write(&tool->arena, &outputs[i].file, fill,
					  &view);
		if (error && error != -ECANCELED)
			cannot_write(tool, &outputs[i], error);
	}
	if (!error)
		warn(&view);
	reader_close(reader);
	return error;
}

int trace_view(struct tool *tool, int argc, char **argv)
{
	static const struct usage usage = { .help = help, .letters = "i:o:" };
	VEC(struct output) outputs = {};
	const char *path = NULL, *word;
	int flag, files = 0;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		if (flag == 'o') {
			vec_add(&tool->arena, &outputs)->name = optarg;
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
	if (!outputs.count) {
		trace_fail(tool, ENDINGS, "'sonde trace view' needs -o");
		return EXIT_FAILURE;
	}
	vec_for_each(output, &outputs)
		if (check_output(tool, output, path))
			return EXIT_FAILURE;
	return write_outputs(tool, path, outputs.items, outputs.count) ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}
