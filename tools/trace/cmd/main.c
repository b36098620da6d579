// SPDX-License-Identifier: GPL-2.0
/*
 * sonde-trace, which "sonde trace" runs. It is a separate program so that sonde
 * itself links no trace library and contains no network listener.
 */
#include <stdlib.h>

#include "base/startup.h"
#include "trace/cmd/commands.h"

static const struct subcommand commands[] = {
	{ "list", trace_list, "list events, functions, tracers and options" },
	{ "record", trace_record, "record to a file, or to another host" },
	{ "report", trace_report, "print a file's events" },
	{ "latency", trace_latency, "show how long tasks waited for a CPU" },
	{ "view", trace_view, "draw a file as a timeline, or for Perfetto" },
	{ "stream", trace_stream, "print events as they happen" },
	{ "start", trace_start, "trace into the kernel's buffer, and return" },
	{ "stop", trace_stop, "pause the tracing that 'start' began" },
	{ "restart", trace_restart, "resume that tracing" },
	{ "show", trace_show, "print the buffer" },
	{ "extract", trace_extract, "move the buffer into a file" },
	{ "snapshot", trace_snapshot,
	  "take or print a snapshot of the buffer" },
	{ "clear", trace_clear, "empty the buffer" },
	{ "stat", trace_stat, "show what is being traced" },
	{ "reset", trace_reset, "end the tracing, and free the buffer" },
	{ "split", trace_split, "cut a file by time or size" },
	{ "restore", trace_restore, "recover an interrupted recording" },
	{ "listen", trace_listen, "receive recordings from other hosts" },
	{}
};

static void report_unknown(struct tool *tool, const char *name,
			   const char *nearest)
{
	tool_error(tool,
		   nearest ? arena_printf(&tool->arena, "did you mean '%s'?",
					  nearest) :
			     "'sonde trace --help' lists the commands",
		   "'sonde trace %s' is not supported", name);
}

static const struct subcommand_set program = {
	.usage =
		"Usage: sonde trace COMMAND [ARGUMENTS]\n"
		"Record the kernel's events with ftrace, with trace-cmd's flags and files.\n",
	.examples = "Examples:\n"
		    "  sonde trace record -e sched sleep 5\n"
		    "  sonde trace latency\n"
		    "  sonde trace view -o trace.html\n"
		    "\n'sonde trace COMMAND --help' describes one command.\n",
	.commands = commands,
	.report_unknown = report_unknown,
};

int main(int argc, char **argv)
{
	struct tool tool = {};
	bool failed;

	tool.home = startup_begin(&tool.arena, &tool.diag);
	failed = !tool.home || subcommand_run(&tool, &program, argc, argv);
	return startup_end(&tool.arena, &tool.diag,
			   failed ? EXIT_FAILURE : EXIT_SUCCESS);
}
