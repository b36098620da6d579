// SPDX-License-Identifier: GPL-2.0
/* Builds the result of a check. */
#include "host/doctor/checks.h"

struct finding found(struct host *host, enum verdict verdict, const char *hint,
		     const char *format, ...)
{
	struct finding finding = { .verdict = verdict, .hint = hint };
	va_list args;

	va_start(args, format);
	finding.text = arena_vprintf(&host->arena, format, args);
	va_end(args);
	return finding;
}
