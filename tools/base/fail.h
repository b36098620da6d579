/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Stops a compilation at its first error. A compiler holds nothing but arena
 * memory, so it can jump straight back to its entry point.
 */
#ifndef SONDE_BASE_FAIL_H
#define SONDE_BASE_FAIL_H

#include <setjmp.h>

#include "base/diag.h"

struct failure {
	struct diag *diag;
	jmp_buf escape;
};

/* Reports the error, and jumps to @failure->escape. @hint may be NULL or "". */
_Noreturn void fail(struct failure *failure, struct position at,
		    const char *hint, const char *format, ...)
	PRINTF_LIKE(4, 5);

/* Only jumps: for an error that has been reported already. */
_Noreturn void give_up(struct failure *failure);

#endif
