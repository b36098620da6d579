/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why a probe point or a variable was not found. The resolver's own text and
 * hints suit any language. A front end adds the position, and can add a hint in
 * its own syntax, chosen by the reason.
 */
#ifndef SONDE_COMPILER_PROBES_ERROR_H
#define SONDE_COMPILER_PROBES_ERROR_H

#include "base/diag.h"

enum point_reason {
	REASON_INVALID, /* the request is wrong on any host */
	REASON_ABSENT, /* this host lacks it, for none of the reasons below */
	REASON_NO_MATCH, /* nothing has that name, or a similar one */
	REASON_MISSPELT, /* nothing has that name, and @subject is similar */
	REASON_ELSEWHERE, /* it is in the module or the system @subject */
	REASON_IN_LIBRARY, /* the program only imports the function */
	REASON_NO_MARKS, /* the files have no USDT marks at all */
	REASON_NO_SOURCES, /* the kernel's debuginfo is not installed */
	REASON_NO_PROGRAM, /* the query names none, and there is no target */
	REASON_NO_PROTOTYPE, /* the function's parameters are not described */
	REASON_COMPAT_CODE, /* nor are those of 32-bit code */
	REASON_PAST_ENTRY, /* the site is in the middle of a function */
	REASON_NOT_LOADED, /* the site cannot tell where the file is loaded */
	REASON_NOT_SCALAR, /* a struct or a union was to be read as a number */
};

/* The parts of a struct point_query that an error can blame. */
enum point_field {
	FIELD_NONE = -1,
	FIELD_NAME, /* or a timer's period, or an event's rate */
	FIELD_OWNER, /* the module, the program or the pid */
	FIELD_LIBRARY,
	POINT_FIELDS
};

struct point_error {
	/* An enum point_field. A front end may renumber it for its own syntax. */
	int index;
	bool absent; /* the request is valid, but this host has no such thing */
	enum point_reason reason;
	const char *subject;
	char text[256];
	char hint[256]; /* or "" */
};

/* @hint may be NULL. */
void point_set_error(struct point_error *error, int index,
		     enum point_reason reason, const char *hint,
		     const char *format, ...) PRINTF_LIKE(5, 6);
void point_set_hint(struct point_error *error, const char *format, ...)
	PRINTF_LIKE(2, 3);
/* Makes the reason REASON_MISSPELT, with its hint, unless @nearest is NULL. */
void point_set_nearest(struct point_error *error, const char *nearest);

/* Fails because the file at @path has no debug information. */
int fail_without_dwarf(struct point_error *error, const char *path);

/* These give -1. A static analyser would not see that in a variadic function. */
#define FAILING(call) \
	({            \
		call; \
		-1;   \
	})
/* These two take a hint, or NULL, and then a format. */
#define point_fail(error, index, ...) \
	FAILING(point_set_error(error, index, REASON_INVALID, __VA_ARGS__))
#define point_absent(error, index, ...) \
	FAILING(point_set_error(error, index, REASON_ABSENT, __VA_ARGS__))
#define point_fail_for(error, index, reason, ...) \
	FAILING(point_set_error(error, index, reason, NULL, __VA_ARGS__))
#define point_hint(error, ...) FAILING(point_set_hint(error, __VA_ARGS__))
#define point_suggest(error, nearest) FAILING(point_set_nearest(error, nearest))

#endif
