/* SPDX-License-Identifier: GPL-2.0 */
/* Characters that word processors and web pages put in place of ASCII ones. */
#ifndef SONDE_BASE_LOOKALIKE_H
#define SONDE_BASE_LOOKALIKE_H

#include "base/fail.h"

/* Fails if @text starts with one. An empty @at is widened to cover it. */
void reject_lookalike(struct arena *arena, struct failure *failure,
		      const char *text, struct position at);

#endif
