// SPDX-License-Identifier: GPL-2.0
/* sonde stop: ends a session and prints the rest of its output, or stops all. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "host/kernel/recordings.h"
#include "run/client.h"

/* For an attached tool to print the rest, and leave. */
#define WAIT_MS 10000

struct stop_command {
	struct client client;
	bool all;
	bool discard;
};

static bool discards(const struct client *client)
{
	const struct stop_command *command = client->context;

	return command->discard;
}

/* This needs no metadata and reads no output, so it works on any session. */
static int stop_silently(struct client *client)
{
	const struct sonde_session_info *info = &client->info;
	struct session session = {};
	int error = session_join(&client->device, info, false, &session);

	if (!error)
		error = info->name[0] && discards(client) ?
				session_forget(&session) :
				session_stop(&session);
	session_close(&session);
	if (!error || error == -ENOENT)
		return EXIT_SUCCESS;
	return tool_error(client->tool, NULL, "cannot stop '%s': %s",
			  client_session_name(&client->tool->arena, info),
			  error == -EBADFD ? "it has not started yet" :
					     strerror(-error));
}

static int stop_recordings(struct tool *tool)
{
	int count = recordings_stop(&tool->arena, &tool->diag);

	if (count > 0)
		fprintf(tool->diag.out, "Stopped %d recording%s.\n", count,
			count == 1 ? "" : "s");
	return count < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int stop_all(struct client *client)
{
	int status = stop_recordings(client->tool);
	int count = client->device.fd ? session_stop_all(&client->device) : 0;
	struct diag *diag = &client->tool->diag;

	if (count < 0)
		return diag_fail(diag, NULL, "cannot stop the sessions: %s",
				 strerror(-count));
	fprintf(diag->out, "Stopped %d session%s.\n", count,
		count == 1 ? "" : "s");
	while (client_next(client)) {
		if (!client->info.name[0])
			continue;
		if (discards(client))
			status = stop_silently(client) ?: status;
		else
			fprintf(diag->out,
				"'%s' keeps its results for 'sonde stop %s'.\n",
				client->info.name,
				client_session_name(&client->tool->arena,
						    &client->info));
	}
	return status;
}

static int stop(struct client *client)
{
	const struct sonde_session_info *info = &client->info;

	if (!info->id)
		return stop_all(client);
	if (!info->name[0] || discards(client))
		return stop_silently(client);
	if (info->reader && stop_silently(client))
		return EXIT_FAILURE;
	if (client_join(client, true, WAIT_MS))
		return EXIT_FAILURE;
	if (info->reader)
		tool_note(
			client->tool,
			"the attached tool (pid %d) had the first turn at the output",
			info->reader);
	return live_collect(&client->live);
}

/* clang-format off */
static const struct option_spec options[] = {
	{ 0, "all", NULL,
	  "the emergency stop: take every probe off, whatever the other tools are "
	  "doing. Named sessions keep their results. It stops the recordings of "
	  "'sonde trace' too.", STORE_TRUE(struct stop_command, all) },
	{ 0, "discard", NULL, "throw the results of named sessions away",
	  STORE_TRUE(struct stop_command, discard) },
	{ INCLUDE_OPTIONS(format_options, struct stop_command, client.options) },
	{}
};
/* clang-format on */

static const struct command_syntax syntax = {
	.name = "stop",
	.usage =
		"Usage: sonde stop [--discard] NAME|ID\n"
		"       sonde stop [--discard] --all\n"
		"End a session, run its end probes, print the rest of its output, and free it.\n"
		"A session without a name leaves the printing to its own tool.\n",
	.examples = "Examples:\n"
		    "  sonde stop calls >report.txt\n"
		    "  sonde stop --all\n",
	.options = options,
	.most_operands = 1,
	.complete_operand = client_complete,
};

int command_stop(struct tool *tool, int argc, char **argv)
{
	struct stop_command s = { .client = { .tool = tool, .context = &s } };
	struct command_line line = options_parse(tool, &syntax, &s, argc, argv);

	if (line.done)
		return line.status;
	if (!s.all && !line.count)
		return client_lacks_session(tool, syntax.name);
	if (!s.all || !line.count)
		return client_run(&s.client, line.operands[0], stop);
	return tool_error(tool, "see 'sonde stop --help'",
			  "give a session or --all, not both");
}
