/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Characters that look like ASCII, which word processors and web pages
 * substitute for it.
 */
#ifndef SONDE_BASE_LOOKALIKE_H
#define SONDE_BASE_LOOKALIKE_H

#include "base/fail.h"

/*
 * If @text starts with one, fails with an error that names it. An empty @at is
 * widened to cover it.
 */
void reject_lookalike(struct arena *arena, struct failure *failure,
		      const char *text, struct position at);

#endif
