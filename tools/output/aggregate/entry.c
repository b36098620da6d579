// SPDX-License-Identifier: GPL-2.0
/* Names the keys and bounds the buckets of rows that are exported. */
#include "output/aggregate/entry.h"

#define LOG_ZERO (SONDE_LOG_BUCKETS / 2)

const char *unique_name(struct arena *arena, struct map *taken,
			const char *wanted)
{
	const char *name = wanted;

	for (int i = 2; map_get(taken, name); i++)
		name = arena_printf(arena, "%s_%d", wanted, i);
	map_put(arena, taken, name, taken);
	return name;
}

const char *piece_name(struct arena *arena, struct map *taken,
		       const struct piece *piece, const char *stem,
		       size_t number)
{
	const char *name = piece->name;

	if (!name && piece->kind == PIECE_STACK)
		name = "stack";
	return unique_name(arena, taken,
			   name ?: arena_printf(arena, "%s%zu", stem, number));
}

void entry_name_keys(struct arena *arena, struct entry *entry)
{
	struct map taken = {};

	for (size_t i = 0; i < entry->key_count; i++)
		entry->key_names[i] = piece_name(
			arena, &taken, &entry->pieces[i], "key", i + 1);
}

const char *entry_short_name(const struct entry *entry)
{
	return entry->name + (entry->name[0] == '@' && entry->name[1]);
}

struct bucket_bounds bounds_of_piece(struct arena *arena,
				     const struct piece *histogram)
{
	bool powers_of_two = histogram->kind == PIECE_LOG_HISTOGRAM;
	size_t count = histogram->buckets;
	int64_t *max = arena_array(arena, int64_t, count + 1);

	for (size_t i = 0; i < count; i++) {
		if (i == count - 1)
			max[i] = INT64_MAX;
		else if (!powers_of_two)
			max[i] = (int64_t)(histogram->low +
					   (uint64_t)histogram->step * i - 1);
		else if (i < LOG_ZERO)
			max[i] = (int64_t)(0 - (1ull << (LOG_ZERO - i - 1)));
		else
			max[i] = (int64_t)((1ull << (i - LOG_ZERO)) - 1);
	}
	return (struct bucket_bounds){ max, count, powers_of_two };
}

struct bucket_bounds
bounds_of_aggregation(struct arena *arena,
		      const struct program_aggregation *histogram)
{
	const int64_t *bounds = histogram->bounds;
	bool powers_of_two = !histogram->open_ended;
	size_t count = histogram->buckets;
	int64_t *max = arena_array(arena, int64_t, count + 1);

	for (size_t i = 0; i < count; i++) {
		if (i == count - 1)
			max[i] = INT64_MAX;
		else if (powers_of_two && bounds[i] < 0)
			max[i] = bounds[i];
		else
			max[i] = (int64_t)((uint64_t)bounds[i + 1] - 1);
	}
	return (struct bucket_bounds){ max, count, powers_of_two };
}

void statistic_set_buckets(struct arena *arena, struct statistic *stat,
			   const __u64 *counts, size_t count)
{
	stat->buckets.count = 0;
	for (size_t i = 0; i < count; i++)
		if (counts[i])
			vec_push(arena, &stat->buckets,
				 (struct bucket){ i, (int64_t)counts[i] });
}
