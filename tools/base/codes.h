/* SPDX-License-Identifier: GPL-2.0 */
/* The names of errno values and signals, or NULL for an unknown number. */
#ifndef SONDE_BASE_CODES_H
#define SONDE_BASE_CODES_H

#include <signal.h>
#include <string.h>

#define ERRNO_COUNT 134
#define SIGNAL_COUNT 32

static inline const char *error_name(unsigned int number)
{
	return number ? strerrorname_np((int)number) : NULL;
}

/* Without "SIG". */
static inline const char *signal_name(unsigned int number)
{
	return number == SIGIO ? "IO" : sigabbrev_np((int)number);
}

#endif
