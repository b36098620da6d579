// SPDX-License-Identifier: GPL-2.0
/* Errors and warnings. */
#include "lang/d/compiler.h"

_Noreturn void d_fail(struct compiler *c, struct position at, const char *hint,
		      const char *format, ...)
{
	bool in_library = at.source && at.source->library &&
			  c->code.b.at.source;
	struct position shown = in_library ? c->code.b.at : at;
	const char *text;
	va_list args;

	if (c->quiet_errors)
		give_up(&c->failure);
	va_start(args, format);
	text = arena_vprintf(c->arena, format, args);
	va_end(args);
	if (shown.source != at.source && !hint)
		hint = arena_printf(c->arena, "this comes from %s:%u",
				    at.source->name, position_line(at));
	fail(&c->failure, shown, hint, "%s", text);
}

void d_warn(struct compiler *c, struct position at, const char *hint,
	    const char *format, ...)
{
	struct diag *diag = c->failure.diag;
	va_list args;

	if (diag->no_warnings || (at.source && at.source->library) ||
	    !map_add(c->arena, &c->warned, &at, sizeof(at)))
		return;
	va_start(args, format);
	diag_vreport(diag, DIAG_WARNING, at, format, args);
	va_end(args);
	if (hint)
		diag_hint(diag, "%s", hint);
}

const char *d_source_text(struct compiler *c, struct position at)
{
	return arena_strndup(c->arena, at.source->text + at.offset, at.length);
}
