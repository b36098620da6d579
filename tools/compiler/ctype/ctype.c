// SPDX-License-Identifier: GPL-2.0
/* Builds pointer and array types, and compares types. */
#include "compiler/ctype/ctype.h"

#include <string.h>

struct ctype ctype_pointer_to(struct arena *arena, const struct ctype *target)
{
	bool starred = target->name[strlen(target->name) - 1] == '*';

	return (struct ctype){
		.kind = CTYPE_POINTER,
		.name = arena_printf(arena, "%s%s*", target->name,
				     starred ? "" : " "),
		.size = sizeof(uint64_t),
		.depth = target->depth + 1,
		.user = target->user,
		.target = target,
	};
}

struct ctype ctype_array_of(struct arena *arena, const struct ctype *element,
			    uint32_t count)
{
	return (struct ctype){
		.kind = CTYPE_ARRAY,
		.name = arena_printf(arena, "%s [%u]", element->name, count),
		.count = count,
		.depth = element->depth + 1,
		.user = element->user,
		.target = element,
	};
}

/* By tag, since each module and each unit of DWARF has a copy of its own. */
static bool same_record(const struct record *a, const struct record *b)
{
	return a == b || (a->tag && b->tag && !a->declaration &&
			  !b->declaration && !strcmp(a->tag, b->tag));
}

bool ctype_same(const struct ctype *a, const struct ctype *b)
{
	if (a->kind != b->kind)
		return false;
	if (a->target)
		return a->count == b->count && ctype_same(a->target, b->target);
	if (a->record)
		return same_record(a->record, b->record);
	/* The kernel's char is unsigned in some releases. */
	return a->size == b->size &&
	       (a->is_signed == b->is_signed || a->size == 1);
}
