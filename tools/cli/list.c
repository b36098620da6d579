// SPDX-License-Identifier: GPL-2.0
/* sonde list: lists probe points and their variables. */
#include <stdlib.h>

#include "cli/cli.h"
#include "run/launch.h"

/* clang-format off */
static const struct option_spec options[] = {
	{ 'v', NULL, NULL, "add their variables",
	  STORE_TRUE(struct run_options, list_variables) },
	{ 'L', STORE_TRUE(struct run_options, list_variables) },
	{ 'p', NULL, "PID", "take a PATH as this process sees it",
	  .take = take_target, .once = true, OPTION_FIELD(struct run_options, target),
	  .complete = COMPLETE_PID },
	{ .include = format_options },
	{}
};
/* clang-format on */

static const struct command_syntax syntax = {
	.name = "list",
	.usage =
		"Usage: sonde list [-v] [-p PID] [--format FORMAT] POINT | NAME\n"
		"List the probe points that match. A NAME is looked for among system calls,\n"
		"tracepoints and functions. Both take * ? and [].\n"
		"\n"
		"Probe points:\n"
		"  begin  end  error  oneshot  never\n"
		"  timer.s(N)  timer.ms(N)  timer.us(N)  timer.hz(N)  timer.jiffies(N)\n"
		"  timer.profile  timer.profile.freq.hz(N)\n"
		"  syscall.NAME[.return]  syscall_any[.return]\n"
		"  kernel.trace(\"[SYSTEM:]NAME\")\n"
		"  kernel.function(\"NAME\")[.return]  kernel.function(\"NAME+OFFSET\")\n"
		"  module(\"MODULE\").function(\"NAME\")[.return]\n"
		"  process(\"PATH\")[.library(\"NAME\")].function(\"NAME\")[.return]\n"
		"  process(\"PATH\")[.library(\"NAME\")][.provider(\"NAME\")].mark(\"NAME\")\n"
		"  process(\"PATH\").begin  process(\"PATH\").end  and all with process(PID)\n"
		"  perf.hw.NAME  perf.sw.NAME  perf.hw_cache.CACHE.OPERATION.RESULT\n"
		"  perf.type(N).config(N)  and all with .sample(N) or .hz(N)\n",
	.examples = "Examples:\n"
		    "  sonde list '*fsync*'\n"
		    "  sonde list -v 'kernel.trace(\"block:*\")'\n"
		    "  sonde list -v 'process(\"bash\").function(\"read*\")'\n"
		    "  sonde list -v syscall.openat\n",
	.options = options,
	.most_operands = 1,
};

int command_list(struct tool *tool, int argc, char **argv)
{
	struct run_options *run = default_language->new_options(&tool->arena);
	struct command_line line =
		options_parse(tool, &syntax, run, argc, argv);

	if (line.done)
		return line.status;
	if (!line.count) {
		options_print_help(&tool->arena, &syntax);
		return EXIT_SUCCESS;
	}
	run->goal = GOAL_LIST;
	run->text = line.operands[0];
	run->text_flag = 'l';
	run->list_by_name = true;
	return launch(tool, run);
}
