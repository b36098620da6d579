/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool reports about a session: on stderr, as JSON and as metrics. */
#ifndef SONDE_RUN_REPORT_H
#define SONDE_RUN_REPORT_H

#include "output/export/metrics.h"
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

/* summary.c */
/* The losses that the JSON output has reported so far. Starts zeroed. */
struct reported_losses {
	uint64_t counts[LOSS_CAUSES];
	uint64_t due_ms;
};

/* "starting", "running", "ended" or "failed" */
const char *summary_state(const struct sonde_status *status);
/* Why it has stopped, or "". */
const char *summary_ending(const struct sonde_status *status);

/* Adds the state, the hits and the losses to an object that is open. */
void summary_add_members(struct text *text, struct session *session);
/* An object for each loss that has grown, but at most once a second. */
void summary_print_losses(struct reported_losses *reported,
			  struct printer *printer, struct session *session);
/* The object that ends a tool's JSON. */
void summary_print(struct printer *printer, struct session *session);

void summary_add_metrics(struct metrics *metrics, struct session *session);

#endif
