// SPDX-License-Identifier: GPL-2.0
/* sonde attach: streams a named session's output. */
#include <stdlib.h>

#include "cli/cli.h"
#include "run/client.h"

/* A reader that was killed a moment ago may not be gone yet. */
#define WAIT_MS 2000

static int attach(struct client *client)
{
	const struct session *session = &client->live.session;
	struct arena *arena = &client->tool->arena;
	const char *word = client_session_name(arena, &client->info);
	int status;

	if (!client->info.name[0])
		return tool_error(
			client->tool,
			arena_printf(arena,
				     "'sonde show %s' prints its globals",
				     word),
			"session %s has no name, so its output goes to its own tool",
			word);
	if (client_join(client, true, WAIT_MS))
		return EXIT_FAILURE;
	status = live_attach(&client->live);
	if (session->stopped &&
	    session->status.stop_cause != SONDE_STOP_ASKED &&
	    session->status.stop_cause != SONDE_STOP_CLOSED)
		tool_note(client->tool,
			  "the session has ended; 'sonde stop %s' frees it",
			  word);
	return status;
}

static const struct command_syntax syntax = {
	.name = "attach",
	.usage =
		"Usage: sonde attach [--format FORMAT] NAME\n"
		"Print what a named session has kept, and then its output as it comes.\n"
		"Ctrl-C leaves it running, and the next tool goes on from there.\n",
	.examples = "Examples:\n"
		    "  sonde attach opens\n"
		    "  sonde attach opens >>opens.log\n",
	.options = format_options,
	.most_operands = 1,
	.complete_operand = client_complete,
};

int command_attach(struct tool *tool, int argc, char **argv)
{
	struct client client = { .tool = tool };
	struct command_line line =
		options_parse(tool, &syntax, &client.options, argc, argv);

	if (line.done)
		return line.status;
	if (!line.count)
		return client_lacks_session(tool, syntax.name);
	return client_run(&client, line.operands[0], attach);
}
