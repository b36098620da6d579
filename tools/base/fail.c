// SPDX-License-Identifier: GPL-2.0
/* Reports a fatal compile error, and jumps out of the compiler. */
#include "base/fail.h"

void fail(struct failure *failure, struct position at, const char *hint,
	  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_vreport(failure->diag, DIAG_ERROR, at, format, args);
	va_end(args);
	if (hint && *hint)
		diag_hint(failure->diag, "%s", hint);
	give_up(failure);
}

void give_up(struct failure *failure)
{
	longjmp(failure->escape, 1);
}
