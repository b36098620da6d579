// SPDX-License-Identifier: GPL-2.0
/* Builds the tree of a profile, within fixed bounds. */
#include "profile/tree.h"

#include <string.h>
#include <sys/param.h>

#include "base/printable.h"

#define BUCKET_BITS 16
/* Of a name; C++ templates make far longer ones. */
#define MAX_NAME 1024

/* Function 0 stands for whatever found no room. */
#define CROWDED 0

static void add_clean(struct profile *profile, const char *text)
{
	struct buffer *out = &profile->scratch;
	const unsigned char *at = (const unsigned char *)text;
	size_t limit = out->length + MAX_NAME;

	while (*at && out->length < limit) {
		size_t length = printable_length((const char *)at);

		if (length) {
			buffer_add(&profile->arena, out, at, length);
			at += length;
		} else {
			buffer_printf(&profile->arena, out, "\\x%02x", *at++);
		}
	}
	if (*at)
		buffer_puts(&profile->arena, out, "...");
}

const char *profile_clean(struct profile *profile, const char *text)
{
	profile->scratch.length = 0;
	add_clean(profile, text);
	return arena_strndup(&profile->arena, profile->scratch.data,
			     profile->scratch.length);
}

static uint32_t module_number(struct profile *profile, const char *name)
{
	void **slot = map_slot(&profile->arena, &profile->module_numbers, name,
			       strlen(name));
	uint32_t number = profile->modules.count;

	if (!*slot) {
		*slot = arena_dup(&profile->arena, &number);
		vec_push(&profile->arena, &profile->modules,
			 profile_clean(profile, name));
	}
	return *(uint32_t *)*slot;
}

uint32_t profile_function(struct profile *profile, enum profile_kind kind,
			  const char *name, const char *module)
{
	struct arena *arena = &profile->arena;
	struct buffer *key = &profile->scratch;
	uint32_t number = profile->functions.count, *known;
	struct profile_function function = { .kind = kind };

	key->length = 0;
	buffer_putc(arena, key, (char)('0' + kind));
	buffer_puts(arena, key, module ?: "");
	buffer_putc(arena, key, '\n');
	buffer_puts(arena, key, name);
	known = map_get(&profile->function_numbers, key->data);
	if (known || number == PROFILE_MAX_FUNCTIONS)
		return known ? *known : CROWDED;
	map_put(arena, &profile->function_numbers, key->data,
		arena_dup(arena, &number));
	function.name = profile_clean(profile, *name ? name : "[unnamed]");
	function.module = module_number(profile, module ?: "");
	vec_push(arena, &profile->functions, function);
	return number;
}

/* Returns 0 if the node is new and there are @limit already. */
static uint32_t child_of(struct profile *profile, uint32_t parent,
			 uint32_t function, uint32_t limit)
{
	uint64_t hash =
		((uint64_t)parent << 20 ^ function) * 0x9e3779b97f4a7c15;
	uint32_t *bucket = &profile->buckets[hash >> (64 - BUCKET_BITS)];
	struct profile_node *nodes = profile->nodes;

	for (uint32_t i = *bucket; i; i = nodes[i].chain)
		if (nodes[i].parent == parent && nodes[i].function == function)
			return i;
	if (profile->node_count >= limit)
		return 0;
	nodes[profile->node_count] =
		(struct profile_node){ .parent = parent,
				       .function = function,
				       .chain = *bucket,
				       .depth = nodes[parent].depth + 1 };
	profile->longest = MAX(profile->longest, nodes[parent].depth + 1);
	*bucket = profile->node_count++;
	return *bucket;
}

/*
 * The last eighth of the tree is kept for marks. After that, the nearest caller
 * with a mark takes the weight, and the root's mark has the very last node.
 */
static uint32_t crowded_out(struct profile *profile, uint32_t node)
{
	for (;; node = profile->nodes[node].parent) {
		uint32_t mark = child_of(profile, node, CROWDED,
					 PROFILE_MAX_NODES - !!node);

		if (mark)
			return mark;
	}
}

void profile_add(struct profile *profile, const uint32_t *functions,
		 size_t count, uint64_t weight)
{
	bool crowded = false;
	uint32_t node = 0;

	if (!weight)
		return;
	for (size_t i = 0; i < count; i++) {
		uint32_t child = child_of(profile, node, functions[i],
					  PROFILE_MAX_NODES / 8 * 7);

		crowded |= !child || functions[i] == CROWDED;
		node = child ?: crowded_out(profile, node);
		if (!child)
			break;
	}
	profile->nodes[node].self += weight;
	profile->total += weight;
	profile->crowded += crowded ? weight : 0;
}

uint32_t profile_stack(const struct profile *profile, uint32_t node,
		       uint32_t *functions)
{
	uint32_t count = 0;

	for (; node; node = profile->nodes[node].parent)
		functions[count++] = profile->nodes[node].function;
	return count;
}

const char *profile_unit_name(const struct profile *profile)
{
	static const char *const names[] = {
		[PROFILE_SAMPLES] = "samples",
		[PROFILE_MICROSECONDS] = "microseconds",
		[PROFILE_HITS] = "hits",
	};

	return names[profile->unit];
}

/* The tables' pages cost nothing until they are used. */
void profile_init(struct profile *profile)
{
	*profile = (struct profile){ .title = "", .node_count = 1 };
	profile->nodes = arena_array(&profile->arena, struct profile_node,
				     PROFILE_MAX_NODES);
	profile->buckets =
		arena_array(&profile->arena, uint32_t, 1 << BUCKET_BITS);
	profile_function(profile, PROFILE_MARK, "[too many to keep]", NULL);
}

void profile_free(struct profile *profile)
{
	arena_free(&profile->arena);
}
