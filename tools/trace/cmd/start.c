// SPDX-License-Identifier: GPL-2.0
/* sonde trace start, stop, restart, clear and reset */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "trace/record/ftrace.h"
#include "trace/record/script.h"

static const struct usage stop_usage = {
	.help = "Usage: sonde trace stop\n"
		"Pause the recording of 'sonde trace start'. Its buffer can still be read, and\n"
		"its events and tracer still cost time until 'sonde trace reset'.\n\n"
		"Example:\n"
		"  sonde trace stop; sonde trace show\n",
	.letters = "",
};

static const struct usage restart_usage = {
	.help = "Usage: sonde trace restart\n"
		"Let a recording that was stopped or frozen go on. Under -p function, the\n"
		"kernel empties the buffer first.\n\n"
		"Example:\n"
		"  sonde trace extract -o first.dat; sonde trace restart\n",
	.letters = "",
};

static const struct usage clear_usage = {
	.help = "Usage: sonde trace clear\n"
		"Empty the buffer of 'sonde trace start', and forget a latency tracer's worst case.\n\n"
		"Example:\n"
		"  sonde trace clear; make; sonde trace show\n",
	.letters = "",
};

static const struct usage reset_usage = {
	.help = "Usage: sonde trace reset\n"
		"End the recording of 'sonde trace start' and its script, and free its buffer.\n"
		"Other people's tracing, and a running 'record', are left alone.\n\n"
		"Example:\n"
		"  sonde trace extract; sonde trace reset\n",
	.letters = "",
};

int trace_start(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct request request;

	if (request_parse(tool, USE_START, argc, argv, &request) ||
	    recording_open(tool, &request, &recording))
		return EXIT_FAILURE;
	if (recording_go(&recording) || lease_keep(&recording.lease)) {
		recording_close(&recording);
		return EXIT_FAILURE;
	}
	recording_leave(&recording);
	return tool->diag.errors ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int take_nothing(struct tool *tool, const struct usage *usage, int argc,
			char **argv)
{
	next_flag(tool, usage, argc, argv);
	return no_more_words(tool, argc, argv);
}

static int set_file(struct recording *recording, const char *file,
		    const char *value)
{
	return ftrace_set(recording->tool, recording->instance, file, value) ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}

int trace_stop(struct tool *tool, int argc, char **argv)
{
	struct recording recording;

	if (take_nothing(tool, &stop_usage, argc, argv) ||
	    recording_find(tool, &recording))
		return EXIT_FAILURE;
	return set_file(&recording, "tracing_on", "0");
}

int trace_restart(struct tool *tool, int argc, char **argv)
{
	struct recording recording;

	if (take_nothing(tool, &restart_usage, argc, argv) ||
	    recording_find(tool, &recording))
		return EXIT_FAILURE;
	if (!tracefs_trace_is_on(recording.instance) &&
	    !strcmp(ftrace_read(tool, recording.instance, "current_tracer"),
		    "function") &&
	    ftrace_count(tool, recording.instance, "entries"))
		diag_note(
			&tool->diag, NOWHERE,
			"the function tracer begins again with an empty buffer");
	return set_file(&recording, "tracing_on", "1");
}

int trace_clear(struct tool *tool, int argc, char **argv)
{
	struct recording recording;

	if (take_nothing(tool, &clear_usage, argc, argv) ||
	    recording_find(tool, &recording))
		return EXIT_FAILURE;
	if (recording_keeps_worst(&recording) &&
	    set_file(&recording, "tracing_max_latency", "0"))
		return EXIT_FAILURE;
	return set_file(&recording, "trace", "");
}

/* With nothing to end, it has done its job. */
int trace_reset(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	int found;

	if (take_nothing(tool, &reset_usage, argc, argv))
		return EXIT_FAILURE;
	found = recording_look(tool, &recording);
	if (found < 0)
		return EXIT_FAILURE;
	if (found)
		companion_reset(&recording);
	return lease_revoke(tool, recording.name) || tool->diag.errors ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}
