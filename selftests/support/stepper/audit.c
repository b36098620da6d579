// SPDX-License-Identifier: GPL-2.0
/* The state that a hit must leave behind. */
#include <sanitizer/asan_interface.h>

#include "session.h"
#include "store/index.h"

/* An array's parts start on cache lines, which leaves room for red zones. */
void poison_gaps(const struct session *s, u32 number, size_t bytes)
{
	const struct sonde_array *array = &s->run.arrays[number];
	size_t rows = array->capacity + 1;

	ASAN_POISON_MEMORY_REGION(s->array_memory[number], bytes);
	ASAN_UNPOISON_MEMORY_REGION(array->buckets,
				    sizeof(u32) * (array->bucket_mask + 1));
	ASAN_UNPOISON_MEMORY_REGION(array->rows, rows * array->row_bytes);
	ASAN_UNPOISON_MEMORY_REGION(array->links, rows * sizeof(*array->links));
	ASAN_UNPOISON_MEMORY_REGION(array->view,
				    rows * array->value_words * sizeof(u64));
	ASAN_UNPOISON_MEMORY_REGION(
		array->walks, array->walk_count * sonde_walk_bytes(array));
	for (u32 cpu = 0; sonde_is_percpu(array) && cpu < CPUS; cpu++) {
		void *shard = sonde_shard(array, s->cpu_blocks[cpu]);

		ASAN_UNPOISON_MEMORY_REGION(
			shard, sizeof(struct sonde_shard) +
				       BITS_TO_LONGS(rows) * sizeof(long));
		ASAN_UNPOISON_MEMORY_REGION(
			sonde_shard_value(array, shard, 0, 0),
			rows * array->value_words * sizeof(u64));
	}
}

static void set_lock(atomic_t *lock, bool chosen, bool held)
{
	REQUIRE(atomic_read(lock) == (chosen && !held),
		"a lock is not as the hit found it");
	atomic_set_release(lock, chosen && held);
}

static void set_spin(struct sonde_spin *lock, bool chosen, bool held)
{
	atomic_t state = { (int)lock->taken };

	set_lock(&state, chosen, held);
	lock->taken = atomic_read(&state);
}

/* Take, or give back, the locks that the bits of @which choose. */
void hold_locks(struct session *s, u64 which, bool held)
{
	for (u32 i = 0; i < SONDE_LOCKS; i++)
		set_lock(&s->run.store.locks[i].state, which & 1, held);
	for (u32 i = 0; i < s->run.array_count; i++) {
		struct sonde_array *array = &s->run.arrays[i];

		set_spin(&array->index_lock, which & 2, held);
		for (u32 cpu = 0; sonde_is_percpu(array) && cpu < CPUS; cpu++)
			set_spin(&sonde_shard(array, s->cpu_blocks[cpu])->lock,
				 which & 4 << cpu, held);
	}
}

static void read_ring(struct session *s, struct sonde_ring *ring,
		      struct hit *hit)
{
	u64 *tail = &ring->header->tail;

	REQUIRE(!sonde_ring_is_open(ring) && ring->next == ring->header->head,
		"a ring was left open");
	REQUIRE(ring->next - *tail <= ring->size, "a ring was overrun");
	while (*tail != ring->next) {
		u32 offset = *tail % ring->size;
		const struct sonde_record *record = ring->data + offset;

		REQUIRE(record->size && !(record->size % sizeof(u64)) &&
				record->size <= ring->next - *tail &&
				record->size <= ring->size - offset,
			"a record has a size of %u", record->size);
		*tail += record->size;
		if (record->format == SONDE_RECORD_PADDING)
			continue;
		s->records++;
		if (hit->record)
			hit->record(record, hit->data);
	}
}

static void check_counts(const struct session *s)
{
	u64 printed = s->run.control->counts[SONDE_COUNT_PRINTED], hits = 0;

	for (u32 cpu = 0; cpu < CPUS; cpu++) {
		const struct sonde_cpu_block *cpu_block = s->cpu_blocks[cpu];

		printed += cpu_block->ctx->counts[SONDE_COUNT_PRINTED] +
			   cpu_block->nested->counts[SONDE_COUNT_PRINTED];
		for (u32 i = 0; i < s->run.probe_count; i++)
			hits += atomic_read(&cpu_block->handled[i]);
	}
	hits += atomic_read(&s->run.skipped[SONDE_SKIP_LOCK]);
	REQUIRE(printed == s->records, "%llu records were counted, %llu read",
		printed, s->records);
	REQUIRE(hits == s->hits, "%llu hits were counted, of %llu", hits,
		s->hits);
}

void audit_hit(struct session *s, struct hit *hit)
{
	const struct sonde_ctx *ctx = s->ctx;

	REQUIRE(!ctx->caller.owned && !ctx->caller.shared &&
			!ctx->caller.needs_cleanup && !ctx->caller.exiting &&
			!ctx->ring && !ctx->time && !ctx->resume &&
			!ctx->token_end && !ctx->scratch_used && !ctx->line_len,
		"the context is not fit for the next hit");
	read_ring(s, ctx->cpu_ring, hit);
	read_ring(s, &s->run.report, hit);
	check_counts(s);
}

static void audit_row(const struct sonde_array *array, u32 number)
{
	const struct sonde_row *row = sonde_row(array, number);
	u32 at = *sonde_bucket(array, row->hash), links = array->count;

	while (at && at != number && links--)
		at = sonde_row(array, at)->chain;
	REQUIRE(at == number, "a row is missing from its chain");
	for (u32 i = 0; i < array->column_count; i++)
		REQUIRE(value_is_valid(row->key + array->columns[i].word,
				       array->columns[i].type),
			"a row has an invalid key");
	REQUIRE(value_is_valid(sonde_view_value(array, number), array->value),
		"a row has an invalid value");
}

/* Each row that was ever used is in the index or free, and not both. */
static void audit_array(const struct sonde_array *array)
{
	u32 rows = 0, row, older = 0;

	for (row = array->links[0].newer; row && rows <= array->count;
	     older = row, row = array->links[row].newer) {
		REQUIRE(array->links[row].older == older,
			"the ring of rows is broken");
		audit_row(array, row);
		rows++;
	}
	REQUIRE(rows == array->count, "an array of %u rows counts %u", rows,
		array->count);
	for (row = array->free; row && rows <= array->highest; rows++) {
		REQUIRE(!array->links[row].live, "a free row is live");
		row = sonde_row(array, row)->chain;
	}
	REQUIRE(rows == array->highest, "of %u rows, %u are in use or free",
		array->highest, rows);
}

void audit_arrays(const struct session *s)
{
	for (u32 i = 0; i < s->run.array_count; i++)
		audit_array(&s->run.arrays[i]);
}
