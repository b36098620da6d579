// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "base/startup.h"
#include "trace/trace.h"

static const struct command {
	const char *name;
	command_fn *run;
	const char *summary;
} commands[] = {
	{ "list", trace_list, "list events, functions, tracers and options" },
	{ "record", trace_record, "record to a file, or to another host" },
	{ "report", trace_report, "print a file's events" },
	{ "latency", trace_latency, "show how long tasks waited for a CPU" },
	{ "view", trace_view, "draw a file as a timeline, or for Perfetto" },
	{ "stream", trace_stream, "print events as they happen" },
	{ "start", trace_start, "trace into the kernel's buffer, and return" },
	{ "stop", trace_stop, "pause that" },
	{ "restart", trace_restart, "let it go on" },
	{ "show", trace_show, "print the buffer" },
	{ "extract", trace_extract, "move the buffer into a file" },
	{ "snapshot", trace_snapshot, "keep, or print, a copy of the buffer" },
	{ "clear", trace_clear, "empty the buffer" },
	{ "stat", trace_stat, "show what is being traced" },
	{ "reset", trace_reset, "end the tracing, and free the buffer" },
	{ "split", trace_split, "cut a file by time or size" },
	{ "restore", trace_restore, "make a file of an interrupted recording" },
	{ "listen", trace_listen, "take recordings from other hosts" },
};

static void usage(FILE *out)
{
	fputs("Usage: sonde trace COMMAND [ARGUMENTS]\n"
	      "Record the kernel's events with ftrace, with trace-cmd's flags and files.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-9s %s\n", commands[i].name,
			commands[i].summary);
	fputs("\nExamples:\n"
	      "  sonde trace record -e sched sleep 5\n"
	      "  sonde trace latency\n"
	      "  sonde trace view -o trace.html\n"
	      "\n'sonde trace COMMAND --help' tells more.\n",
	      out);
}

static int dispatch(struct tool *tool, int argc, char **argv)
{
	struct suggestion near = { .wanted = argv[0] };

	if (!argc || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h")) {
		usage(argc ? stdout : stderr);
		return argc ? EXIT_SUCCESS : EXIT_FAILURE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(tool, argc, argv);
		suggest(&near, commands[i].name);
	}
	trace_fail(tool,
		   near.best ? arena_printf(&tool->arena, "did you mean '%s'?",
					    near.best) :
			       "'sonde trace --help' lists the commands",
		   "'sonde trace %s' is not supported", argv[0]);
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct tool tool = {};
	const char *home = startup_begin(&tool.arena, &tool.diag);
	int status = EXIT_FAILURE;

	if (home) {
		tool.sonde = startup_sibling(&tool.arena, home, "sonde",
					     "../../bin");
		status = dispatch(&tool, argc - 1, argv + 1);
	}
	return startup_end(&tool.arena, &tool.diag, status);
}
