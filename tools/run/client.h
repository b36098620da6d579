/* SPDX-License-Identifier: GPL-2.0 */
/* Finds and joins a session that another run of the tool has loaded. */
#ifndef SONDE_RUN_CLIENT_H
#define SONDE_RUN_CLIENT_H

#include "run/live.h"
#include "session/metadata.h"

/* Zero it, set @tool, and parse the command's options into @options. */
struct client {
	struct tool *tool;
	void *context; /* for the command's own use */
	struct run_options options;
	struct session device; /* not open if the module is not loaded */
	struct sonde_session_info info; /* of the current session, if any */
	/* These are set by client_join(). */
	struct live live;
	struct metadata metadata;
};

/*
 * Finds the session with the name or id @session, unless that is NULL, and then
 * calls @run. Returns the exit status. It never loads the module.
 */
int client_run(struct client *client, const char *session,
	       int (*run)(struct client *client));

/* Moves @client->info on to the next session. */
bool client_next(struct client *client);
/*
 * Opens @client->live on the current session. With @read it takes the output too,
 * and waits up to @wait_ms for another reader to leave. Reports a failure and
 * returns -1.
 */
int client_join(struct client *client, bool read, unsigned int wait_ms);

/* Reads @client->metadata, and gives @session its program. Returns 0 or -errno. */
int client_read_metadata(struct client *client, struct session *session);

const char *client_session_owner(struct arena *arena,
				 const struct sonde_session_info *info);
/* What to call it on a command line: its name if it is ours, or else its id. */
const char *client_session_name(struct arena *arena,
				const struct sonde_session_info *info);

/* Reports that @command was given no session, and returns the exit status. */
int client_lacks_session(struct tool *tool, const char *command);
/* For a command whose first operand is a session. */
enum completion client_complete(struct tool *tool, size_t index,
				const char *word);

#endif
