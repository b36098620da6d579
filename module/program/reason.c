// SPDX-License-Identifier: GPL-2.0
/* Explains a rejected request to the caller, in struct sonde_reason. */
#include "program/decode.h"

int sonde_refuse(struct sonde_reason *reason, int err, u32 table, u32 index,
		 const char *format, ...)
{
	va_list args;

	reason->table = table;
	reason->index = index;
	va_start(args, format);
	vsnprintf(reason->text, sizeof(reason->text), format, args);
	va_end(args);
	return err;
}

int sonde_bad_insn(const struct sonde_decoded *d, const char *format, ...)
{
	char text[128];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	return sonde_refuse(d->program->reason, -EINVAL, SONDE_TABLE_INSNS,
			    d->index, "%s: %s", d->row->name, text);
}
