/* SPDX-License-Identifier: GPL-2.0 */
/* What a D session had no room for, told as dtrace does: while it runs. */
#ifndef SONDE_LANG_D_DROPS_H
#define SONDE_LANG_D_DROPS_H

#include "session/session.h"

enum drop_cause {
	DROP_BUFFER,
	DROP_REPORT,
	DROP_SAMPLE,
	DROP_AGGREGATION,
	DROP_VARIABLE,
	DROP_CAUSES
};

/* Starts zeroed. */
struct drops {
	uint64_t told[DROP_CAUSES];
	uint64_t due_ms;
};

/* So far; 0 if that cannot be read. */
uint64_t drops_of_variables(struct session *session);
/* Those that are new since the last time. Other sessions have none. */
void drops_report(struct drops *drops, struct diag *diag,
		  struct session *session);
/* Likewise, but at most once a second. */
void drops_report_if_due(struct drops *drops, struct diag *diag,
			 struct session *session);

#endif
