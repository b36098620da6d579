/* SPDX-License-Identifier: GPL-2.0 */
/* What the user is told of a session, on stderr. */
#ifndef SONDE_RUN_REPORT_H
#define SONDE_RUN_REPORT_H

#include "output/text/resolver.h"
#include "session/session.h"
#include "session/settings.h"

/* A cure must name what the script's language has. */
static inline const char *in_words_of(const struct program *program,
				      const char *stap, const char *d)
{
	return program->language == LANGUAGE_D ? d : stap;
}

/* The bill, and whether the code is native. */
void report_loaded(struct diag *diag, const struct session *session);
/* Why loading or starting failed with the errno @error, and the cure. */
/* Whether a member's target, or the path of their command, is not theirs to trace. */
bool report_barred(struct diag *diag, const struct session *session, pid_t pid,
		   const char *command);
void report_refusal(struct diag *diag, const struct session *session,
		    int error);

void report_fault(struct diag *diag, const struct session *session,
		  const struct settings *settings,
		  const struct sonde_error *fault);

/* Matches of wildcards that could not be attached. */
void report_left_out(struct diag *diag, struct session *session, bool verbose);
/* Frames that went without a name, and why. */
void report_names(struct diag *diag, const struct resolver *names);
/*
 * User stacks that are not whole. Only those with a cure are told unasked.
 * @feeder is NULL if it is in another process.
 */
void report_stacks(struct diag *diag, const struct session *session,
		   const struct unwind_loader *unwind_loader, bool verbose);
/* For -t. */
void report_times(struct diag *diag, struct session *session);
/* Each loss by its cause, with the setting that cures it. But see drops.h. */
void report_end(struct diag *diag, struct session *session, bool verbose);

#define LOSS_CAUSES (SONDE_SKIP_CAUSES + SONDE_COUNTS + 4)

/* Every cause by its word, always in the same order. */
struct losses {
	struct lost {
		const char *word;
		uint64_t count;
	} items[LOSS_CAUSES];
	size_t count;
};

/* The session need not have its program. */
struct losses report_losses(struct session *session);
/* The same as "lock=3,buffer=10", or "-". */
const char *report_brief_losses(struct arena *arena, struct session *session);

#endif
