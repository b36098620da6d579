// SPDX-License-Identifier: GPL-2.0
/* sonde attach */
#include <stdlib.h>

#include "run/client.h"

/* A reader that was killed a moment ago may not be gone yet. */
#define PATIENCE_MS 2000

static const char help[] =
	"Usage: sonde attach [--format FORMAT] NAME\n"
	"Print what a named session has kept, and then its output as it comes.\n"
	"Ctrl-C leaves it running, and the next tool goes on from there.\n"
	"FORMAT is text or json.\n"
	"\n"
	"Examples:\n"
	"  sonde attach opens\n"
	"  sonde attach opens >>opens.log\n";

static int attach(struct visit *visit, char **rest)
{
	const char *word = visit_word(&visit->cli->arena, &visit->about);
	struct diag *diag = &visit->cli->diag;
	int status;

	(void)rest;
	if (!visit->about.name[0]) {
		diag_error(
			diag, NOWHERE,
			"session %s has no name, so its output goes to its own tool",
			word);
		diag_hint(diag, "'sonde show %s' prints its globals", word);
		return EXIT_FAILURE;
	}
	if (visit_join(visit, true, PATIENCE_MS))
		return EXIT_FAILURE;
	status = live_attach(&visit->live);
	if (visit->live.session.stopped &&
	    visit->live.session.status.stop_cause != SONDE_STOP_ASKED &&
	    visit->live.session.status.stop_cause != SONDE_STOP_CLOSED)
		diag_note(diag, NOWHERE,
			  "the session has ended; 'sonde stop %s' frees it",
			  word);
	return status;
}

int command_attach(struct cli *cli, int argc, char **argv)
{
	static const struct visit_usage usage = { .help = help,
						  .least = 1,
						  .most = 1,
						  .last_format = OUTPUT_JSON,
						  .run = attach };

	return visit_command(cli, &usage, argc, argv);
}
