/* SPDX-License-Identifier: GPL-2.0 */
/* Argument parsing and error handling that the workloads share. */
#ifndef SONDE_WORKLOAD_H
#define SONDE_WORKLOAD_H

#include <err.h>
#include <errno.h>
#include <stdlib.h>

#define ARRAY_SIZE(a) (sizeof(a) / sizeof((a)[0]))

static inline long number(const char *text)
{
	char *end;
	long value = strtol(text, &end, 0);

	if (end == text || *end || value < 0)
		errx(2, "'%s' is not a count", text);
	return value;
}

/* For calls that return -1 and set errno. */
static inline long must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

/* For calls that return an error number. */
static inline void must_pthread(int error, const char *what)
{
	errno = error;
	if (error)
		err(1, "%s", what);
}

#endif
