/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and joining a session that another tool has loaded. */
#ifndef SONDE_RUN_CLIENT_H
#define SONDE_RUN_CLIENT_H

#include "cli/cli.h"
#include "run/live.h"
#include "session/metadata.h"

struct visit {
	struct cli *cli;
	unsigned int switches; /* bit N for the usage's switch N */
	struct session door; /* not open if the module is not loaded */
	struct sonde_session_info about; /* zeroed if no session was named */
	struct flags flags;
	struct live live;
	struct program program;
};

/* What a subcommand takes. Its first word is a session's name or id. */
struct visit_usage {
	const char *help;
	const char *const *switches; /* up to a NULL; or NULL */
	unsigned int instead; /* switches that take the place of all words */
	int least, most; /* words */
	enum output_format last_format; /* for --format */
	bool takes_file; /* after -o */
	/* Gets the other words, with a NULL after them. Returns the exit status. */
	int (*run)(struct visit *visit, char **rest);
};

/* Returns the exit status. It never loads the module. */
int visit_command(struct cli *cli, const struct visit_usage *usage, int argc,
		  char **argv);

/* Moves @visit->about on to the next session. */
bool visit_next(struct visit *visit);
/*
 * Opens @visit->live, with its notes. A reader waits @patience_ms for its turn.
 * Reports a failure and returns -1.
 */
int visit_join(struct visit *visit, bool read, unsigned int patience_ms);

/* Gives @session, which is joined, the program in @notes. Returns 0 or -errno. */
int visit_read_metadata(const struct visit *visit, struct session *session,
			struct metadata *metadata);

const char *visit_owner(struct arena *arena,
			const struct sonde_session_info *about);
/* What to call it on a command line. */
const char *visit_word(struct arena *arena,
		       const struct sonde_session_info *about);

#endif
