// SPDX-License-Identifier: GPL-2.0
/* A profile as "outer;inner WEIGHT" lines. */
#include <inttypes.h>

#include "profile/tree.h"

/* The format cannot escape its separator. */
static const char *without_semicolons(struct arena *arena, const char *name)
{
	char *copy = arena_strdup(arena, name);

	for (char *at = copy; *at; at++)
		if (*at == ';')
			*at = ':';
	return copy;
}

int profile_write_folded(const struct profile *profile, FILE *out)
{
	struct arena arena = {};
	uint32_t *stack = arena_array(&arena, uint32_t, profile->longest);
	const char **names =
		arena_array(&arena, const char *, profile->functions.count);

	for (size_t i = 0; i < profile->functions.count; i++)
		names[i] = without_semicolons(&arena,
					      profile->functions.items[i].name);
	for (uint32_t i = 1; i < profile->node_count; i++) {
		if (!profile->nodes[i].self)
			continue;
		for (uint32_t n = profile_stack(profile, i, stack); n--;) {
			fputs_unlocked(names[stack[n]], out);
			putc_unlocked(n ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", profile->nodes[i].self);
	}
	arena_free(&arena);
	return 0;
}
