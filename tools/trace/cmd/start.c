// SPDX-License-Identifier: GPL-2.0
/* sonde trace start, and the commands that control what it leaves running. */
#include <string.h>

#include "trace/cmd/commands.h"
#include "trace/record/ftrace.h"
#include "trace/record/recording.h"

static const struct command_syntax stop_syntax = {
	.name = "trace stop",
	.usage =
		"Usage: sonde trace stop\n"
		"Pause the recording of 'sonde trace start'. Its buffer can still be read, and\n"
		"its events and tracer still cost time until 'sonde trace reset'.\n",
	.examples = "Example:\n"
		    "  sonde trace stop; sonde trace show\n",
	.is_subset = true,
};

static const struct command_syntax restart_syntax = {
	.name = "trace restart",
	.usage =
		"Usage: sonde trace restart\n"
		"Resume a recording that was stopped or frozen. Under -p function, the kernel\n"
		"empties the buffer first.\n",
	.examples = "Example:\n"
		    "  sonde trace extract -o first.dat; sonde trace restart\n",
	.is_subset = true,
};

static const struct command_syntax clear_syntax = {
	.name = "trace clear",
	.usage =
		"Usage: sonde trace clear\n"
		"Empty the buffer of 'sonde trace start', and forget a latency tracer's worst case.\n",
	.examples = "Example:\n"
		    "  sonde trace clear; make; sonde trace show\n",
	.is_subset = true,
};

static const struct command_syntax reset_syntax = {
	.name = "trace reset",
	.usage =
		"Usage: sonde trace reset\n"
		"End the recording of 'sonde trace start' and its script, and free its buffer.\n"
		"Other people's tracing, and a running 'record', are left alone.\n",
	.examples = "Example:\n"
		    "  sonde trace extract; sonde trace reset\n",
	.is_subset = true,
};

int trace_start(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct request request;
	struct command_line line =
		request_parse(tool, MODE_START, argc, argv, &request);

	if (line.done)
		return line.status;
	if (recording_open(tool, &request, &recording) ||
	    recording_start(&recording) ||
	    lease_make_persistent(&recording.lease)) {
		recording_close(&recording);
		return -1;
	}
	recording_detach(&recording);
	return tool->diag.errors ? -1 : 0;
}

int trace_stop(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct command_line line =
		options_parse(tool, &stop_syntax, NULL, argc, argv);

	if (line.done)
		return line.status;
	return recording_find(tool, &recording) ?:
		       ftrace_set(tool, recording.instance, "tracing_on", "0");
}

int trace_restart(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct command_line line =
		options_parse(tool, &restart_syntax, NULL, argc, argv);

	if (line.done)
		return line.status;
	if (recording_find(tool, &recording))
		return -1;
	if (!tracefs_trace_is_on(recording.instance) &&
	    !strcmp(recording_get(&recording, "current_tracer"), "function") &&
	    ftrace_sum_statistic(tool, recording.instance, "entries"))
		tool_note(
			tool,
			"the function tracer begins again with an empty buffer");
	return ftrace_set(tool, recording.instance, "tracing_on", "1");
}

int trace_clear(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct command_line line =
		options_parse(tool, &clear_syntax, NULL, argc, argv);

	if (line.done)
		return line.status;
	if (recording_find(tool, &recording))
		return -1;
	if (recording_has_latency_tracer(&recording) &&
	    ftrace_set(tool, recording.instance, "tracing_max_latency", "0"))
		return -1;
	return ftrace_set(tool, recording.instance, "trace", "");
}

int trace_reset(struct tool *tool, int argc, char **argv)
{
	struct command_line line =
		options_parse(tool, &reset_syntax, NULL, argc, argv);

	if (line.done)
		return line.status;
	return recording_reset(tool) || tool->diag.errors;
}
