// SPDX-License-Identifier: GPL-2.0
/* sonde start: starts a named session, and returns. */
#include "cli/cli.h"

static enum completion complete_operand(struct tool *tool, size_t index,
					const char *word)
{
	if (index == 1)
		return complete_script(tool, word);
	return index ? COMPLETE_FILE : COMPLETE_NOTHING;
}

static const struct command_syntax syntax = {
	.name = "start",
	.usage =
		"Usage: sonde start NAME [FLAGS] FILE [ARGS]\n"
		"       sonde start NAME [FLAGS] -e SCRIPT [ARGS]\n"
		"       sonde start NAME READY-SCRIPT [FLAGS]\n"
		"Start a named session, and return once its probes are live. It runs on in the\n"
		"kernel and keeps its newest output, until 'sonde stop NAME' collects it.\n"
		"\n"
		"  --for DURATION end by itself after 500ms, 90s, 1h30m or 7d, keeping the results\n"
		"  -s MEGABYTES   how much output each CPU keeps\n"
		"\n"
		"The other flags are those of 'sonde stap', except -c, -o and -t. A D program,\n"
		"in FILE.d or after -n, takes those of 'sonde dtrace', except -c, -l and -o.\n",
	.examples =
		"Examples:\n"
		"  sonde start calls -e 'global n; probe syscall.* { n[execname()]++ }'\n"
		"  sonde start disks biolatency\n"
		"  sonde start night --for 8h slow-reads.stp -x 1234\n"
		"  sonde start reads -n 'syscall::read:entry { @[execname] = count() }'\n",
	.options = version_options,
	.most_operands = ANY_OPERANDS,
	.usage_lists_options = true,
	.not_offered = " -c -o -l -L -t --format ",
	.complete_operand = complete_operand,
};

int command_start(struct tool *tool, int argc, char **argv)
{
	return run_any_script(tool, &syntax, true, argc, argv);
}
