/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool reports about a session, on stderr. */
#ifndef SONDE_RUN_REPORT_H
#define SONDE_RUN_REPORT_H

#include "session/session.h"

struct live;

/* report_load.c */
/* The memory estimate, and whether the code is native. */
void report_loaded(struct diag *diag, const struct session *session);
/* True if an unprivileged user may not trace @pid, or the program @command. */
bool report_forbidden_target(struct diag *diag, const struct session *session,
			     pid_t pid, const char *command);
/* Why loading or starting failed with the errno @error, and what to do. */
void report_load_error(const struct live *live, int error);

/* report_fault.c */
void report_fault(const struct live *live, const struct sonde_error *fault);

/* report_loss.c */
/* Matches of wildcards that could not be attached. */
void report_left_out(struct diag *diag, struct session *session, bool verbose);
/* Frames without names, and user stacks that are incomplete. */
void report_stacks(const struct live *live);
/* Each probe's hits and time. */
void report_times(struct diag *diag, struct session *session);
/* The new losses, if the language reports them while a session runs. */
void report_drops(struct live *live);
/* Every loss by its cause, with the setting that avoids it. */
void report_end(struct live *live);

#define LOSS_CAUSES (SONDE_SKIP_CAUSES + SONDE_COUNTS + 4)

/* The count of every cause, always in the same order. */
struct losses {
	struct loss_count {
		const char *cause; /* one word */
		uint64_t count;
	} items[LOSS_CAUSES];
	size_t count;
};

/* The session need not have its program. */
struct losses count_losses(struct session *session);
/* The same as "lock=3,buffer=10", or "-". */
const char *losses_text(struct arena *arena, struct session *session);

#endif
