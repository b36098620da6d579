// SPDX-License-Identifier: GPL-2.0
/* sonde run */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "cli/ready.h"
#include "lang/d/flags.h"
#include "lang/shebang.h"

static const char help[] =
	"Usage: sonde run READY-SCRIPT [FLAGS]\n"
	"       sonde run [FLAGS] FILE [ARGS]\n"
	"       sonde run --list\n"
	"Run one of the ready scripts, which --list names and each of which has --help.\n"
	"Or run a file. It is SystemTap's if its name ends in .stp or its #! line names\n"
	"stap, and D if that is .d or dtrace. Flags on that line count too.\n"
	"'sonde stap --help' and 'sonde dtrace --help' have each language's flags.\n"
	"\n"
	"Examples:\n"
	"  sonde run triage\n"
	"  sonde run opensnoop -p 1234 --format json\n"
	"  sonde run top.stp\n"
	"  sonde run profile.stp -x 1234 -T 10\n"
	"  sonde run reads.d -p 1234 --for 10s\n";

/* Parses again, with the script's own flags before the user's. */
static int add_flags(struct cli *cli, struct flags *flags, char **own, int argc,
		     char **argv)
{
	VEC(char *) words = {};

	vec_push(&cli->arena, &words, argv[0]);
	while (*own)
		vec_push(&cli->arena, &words, *own++);
	for (int i = 1; i <= argc; i++)
		vec_push(&cli->arena, &words, argv[i]);
	return (flags->name ? flags_parse_named :
			      flags_parse)(flags, &cli->arena, &cli->diag,
					   (int)words.count - 1, words.items);
}

const struct source *read_marked_script(struct cli *cli, struct flags *flags,
					int argc, char **argv)
{
	const struct source *script = read_script(cli, flags);
	char **own;

	if (!script || flags->text ||
	    (flags->name && !strcmp(flags->file, "-")))
		return script;
	own = shebang_flags(&cli->arena, script->text, "stap");
	if (!own && strcmp(strrchr(flags->file, '.') ?: "", ".stp") != 0) {
		diag_error(
			&cli->diag, NOWHERE,
			"%s has no .stp ending or .d ending, and no #! line that names stap or dtrace",
			script->name);
		if (flags->name)
			diag_hint(&cli->diag,
				  "give it the ending of its language");
		else
			diag_hint(
				&cli->diag,
				"run 'sonde stap %s', or if it is D, 'sonde dtrace -s %s'",
				flags->file, flags->file);
		return NULL;
	}
	return own && add_flags(cli, flags, own, argc, argv) ? NULL : script;
}

int command_run(struct cli *cli, int argc, char **argv)
{
	int status = ready_command(cli, argc, argv, false);
	struct dtrace_line line;
	struct flags flags;

	if (status >= 0)
		return status;
	line = dtrace_scan(&cli->arena, argc, argv, false);
	if (line.is_d)
		return run_dtrace(cli, &line);
	if (flags_parse(&flags, &cli->arena, &cli->diag, argc, argv))
		return EXIT_FAILURE;
	if (answer_query(&flags, help))
		return EXIT_SUCCESS;
	if (flags.file) {
		flags.script = read_marked_script(cli, &flags, argc, argv);
		return flags.script ? run_script(cli, &flags) : EXIT_FAILURE;
	}
	diag_error(&cli->diag, NOWHERE, "'sonde run' takes a file");
	diag_hint(&cli->diag, "-e, -l and -L are for 'sonde stap'");
	return EXIT_FAILURE;
}
