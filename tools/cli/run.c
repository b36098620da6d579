// SPDX-License-Identifier: GPL-2.0
/* sonde run: runs a ready script, or a file in either language. */
#include "cli/cli.h"

static enum completion complete_operand(struct tool *tool, size_t index,
					const char *word)
{
	return index ? COMPLETE_FILE : complete_script(tool, word);
}

/* clang-format off */
static const struct option_spec options[] = {
	{ .include = version_options },
	{ 0, "list", .help = "list the ready scripts" },
	{}
};
/* clang-format on */

static const struct command_syntax syntax = {
	.name = "run",
	.usage =
		"Usage: sonde run READY-SCRIPT [FLAGS]\n"
		"       sonde run [FLAGS] FILE [ARGS]\n"
		"       sonde run --list\n"
		"Run one of the ready scripts, which --list names and each of which has --help.\n"
		"Or run a file. It is SystemTap's if its name ends in .stp or its #! line names\n"
		"stap, and D if that is .d or dtrace. Flags on that line count too.\n"
		"'sonde stap --help' and 'sonde dtrace --help' have each language's flags.\n",
	.examples = "Examples:\n"
		    "  sonde run triage\n"
		    "  sonde run opensnoop -p 1234 --format json\n"
		    "  sonde run top.stp\n"
		    "  sonde run profile.stp -x 1234 -T 10\n"
		    "  sonde run reads.d -p 1234 --for 10s\n",
	.options = options,
	.most_operands = ANY_OPERANDS,
	.usage_lists_options = true,
	.not_offered = " -e -l -L ",
	.complete_operand = complete_operand,
};

int command_run(struct tool *tool, int argc, char **argv)
{
	return run_any_script(tool, &syntax, false, argc, argv);
}
