// SPDX-License-Identifier: GPL-2.0
/* Fills in a struct point_error. */
#include "compiler/probes/error.h"

void point_set_error(struct point_error *error, int index,
		     enum point_reason reason, const char *hint,
		     const char *format, ...)
{
	va_list args;

	*error = (struct point_error){ .index = index, .reason = reason };
	error->absent =
		reason != REASON_INVALID && reason != REASON_NO_PROGRAM &&
		reason != REASON_NOT_LOADED && reason != REASON_NOT_SCALAR;
	snprintf(error->hint, sizeof(error->hint), "%s", hint ?: "");
	va_start(args, format);
	vsnprintf(error->text, sizeof(error->text), format, args);
	va_end(args);
}

void point_set_hint(struct point_error *error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(error->hint, sizeof(error->hint), format, args);
	va_end(args);
}

void point_set_nearest(struct point_error *error, const char *nearest)
{
	if (!nearest)
		return;
	error->reason = REASON_MISSPELT;
	error->subject = nearest;
	point_set_hint(error, "did you mean '%s'?", nearest);
}

int fail_without_dwarf(struct point_error *error, const char *path)
{
	return point_absent(error, FIELD_NONE,
			    "install its debug symbols, or build it with -g",
			    "%s has no DWARF", path);
}
