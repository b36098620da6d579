// SPDX-License-Identifier: GPL-2.0
/* Explains the Unicode characters that get pasted into scripts by accident. */
#include "base/lookalike.h"

#include <string.h>

static const struct {
	const char *bytes;
	const char *name;
	const char *hint;
} lookalikes[] = {
	{ "\u201c", "a curly quote (U+201C)", "a straight one, \"" },
	{ "\u201d", "a curly quote (U+201D)", "a straight one, \"" },
	{ "\u2018", "a curly quote (U+2018)", "a straight double one, \"" },
	{ "\u2019", "a curly quote (U+2019)", "a straight double one, \"" },
	{ "\u00a0", "a no-break space (U+00A0)", "a plain space" },
	{ "\u202f", "a no-break space (U+202F)", "a plain space" },
	{ "\u200b", "a zero-width space (U+200B)", "nothing" },
	{ "\ufeff", "a byte-order mark (U+FEFF)", "nothing" },
	{ "\u2013", "an en dash (U+2013)", "a minus sign, -" },
	{ "\u2014", "an em dash (U+2014)", "a minus sign, -" },
	{ "\u2212", "a typeset minus (U+2212)", "a plain one, -" },
};

void reject_lookalike(struct arena *arena, struct failure *failure,
		      const char *text, struct position at)
{
	for (size_t i = 0; i < ARRAY_SIZE(lookalikes); i++) {
		size_t length = strlen(lookalikes[i].bytes);

		if (strncmp(text, lookalikes[i].bytes, length) != 0)
			continue;
		at.length = at.length ?: length;
		fail(failure, at,
		     arena_printf(arena, "replace it with %s",
				  lookalikes[i].hint),
		     "this is %s", lookalikes[i].name);
	}
}
