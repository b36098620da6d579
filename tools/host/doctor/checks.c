// SPDX-License-Identifier: GPL-2.0
#include "host/doctor/checks.h"

struct finding found(struct host *host, enum verdict verdict, const char *cure,
		     const char *format, ...)
{
	struct finding finding = { .verdict = verdict, .cure = cure };
	va_list args;

	va_start(args, format);
	finding.text = arena_vprintf(&host->arena, format, args);
	va_end(args);
	return finding;
}
