// SPDX-License-Identifier: GPL-2.0
/*
 * Writes records. A ring stays open until the hit ends, so that its records are
 * published together.
 */
#include "runtime/helpers.h"

#define RECORD_WORK 200

void sonde_output_close(struct sonde_ctx *ctx)
{
	struct sonde_ring *ring = ctx->ring;
	struct sonde_run *run = ctx->run;

	if (!ring)
		return;
	ctx->ring = NULL;
	if (sonde_ring_close(ring, sonde_wake_level(run, ring)))
		irq_work_queue(&run->notify);
}

static __always_inline bool open_ring(struct sonde_ctx *ctx,
				      struct sonde_ring *ring)
{
	if (likely(ctx->ring == ring))
		return true;
	/* Only an NMI can find the ring open, having interrupted its writer. */
	if (sonde_ring_is_open(ring))
		return false;
	/*
	 * Open the new ring before closing the old one, so that the horizon
	 * cannot pass this hit.
	 */
	ctx->time = sonde_ring_open(ring, ctx->time);
	if (unlikely(ctx->ring))
		sonde_output_close(ctx);
	ctx->ring = ring;
	ctx->caller.needs_cleanup |= SONDE_CLEANUP_RING;
	return true;
}

/* Room for a record's @words, or NULL if it has been counted as dropped. */
static u64 *reserve(struct sonde_ctx *ctx, u32 format, u32 words)
{
	bool report = ctx->caller.owned & BIT_ULL(SONDE_LOCK_REPORT);
	struct sonde_ring *ring = report ? &ctx->run->report : ctx->cpu_ring;
	struct sonde_record *record;
	u32 size = sizeof(*record) + words * sizeof(u64);

	if (!open_ring(ctx, ring)) {
		sonde_count(ctx, SONDE_COUNT_RING_BUSY, 1);
		return NULL;
	}
	record = sonde_ring_reserve(ring, size);
	/* Pairs with the release in sonde_session_release_reader(). */
	if (unlikely(!record) && smp_load_acquire(&ctx->run->unread)) {
		sonde_count(ctx, SONDE_COUNT_OVERWRITTEN,
			    sonde_ring_evict(ring, size));
		record = sonde_ring_reserve(ring, size);
	}
	if (!record) {
		sonde_count(ctx,
			    report ? SONDE_COUNT_REPORT_FULL :
				     SONDE_COUNT_RING_FULL,
			    1);
		return NULL;
	}
	sonde_count(ctx, SONDE_COUNT_PRINTED, 1);
	record->format = format;
	record->time = ctx->time;
	return record->words;
}

static u32 value_words(u64 value, bool string)
{
	return string ? sonde_str_words((u64 *)value) :
			sonde_stack_words((u64 *)value);
}

static noinline int emit_measured(struct sonde_ctx *ctx, u64 format, u64 count,
				  u64 strings, u64 stacks)
{
	u64 by_address = strings | stacks;
	u32 total = 0, i;
	u64 *out;

	for (i = 0; i < count; i++)
		total += by_address & BIT_ULL(i) ?
				 value_words(ctx->values[i],
					     strings & BIT_ULL(i)) :
				 1;
	out = reserve(ctx, format, total);
	for (i = 0; out && i < count; i++) {
		const u64 *from = &ctx->values[i];
		u32 words = 1;

		if (by_address & BIT_ULL(i)) {
			words = value_words(*from, strings & BIT_ULL(i));
			from = (const u64 *)*from;
		}
		while (words--)
			*out++ = *from++;
	}
	return sonde_spend(&ctx->caller, 2 * SONDE_WORD_WORK * total);
}

/* Integers and strings. Returns their end, or NULL if that is not before @end. */
static __always_inline u64 *put_values(u64 *out, const u64 *end,
				       const u64 *value, u64 count, u64 strings)
{
	for (; count; count--, value++, strings >>= 1) {
		const u64 *unit = (const u64 *)*value;

		if (out + SONDE_UNIT_WORDS > end)
			return NULL;
		if (!(strings & 1)) {
			*out++ = *value;
			continue;
		}
		for (;; unit += SONDE_UNIT_WORDS) {
			*out++ = unit[0];
			*out++ = unit[1];
			if (sonde_unit_is_last(unit))
				break;
			if (out + SONDE_UNIT_WORDS > end)
				return NULL;
		}
	}
	return out <= end ? out : NULL;
}

/*
 * Most records are written straight into the free room, and measured only if it
 * runs out. The reader can write there, so no length is ever read back.
 */
int sonde_emit(struct sonde_ctx *ctx, u64 format, u64 count, u64 strings,
	       u64 stacks)
{
	struct sonde_record *record;
	void *end, *out;
	u32 size;

	if (unlikely(stacks ||
		     (ctx->caller.owned & BIT_ULL(SONDE_LOCK_REPORT))))
		return emit_measured(ctx, format, count, strings, stacks);
	if (unlikely(!open_ring(ctx, ctx->cpu_ring)))
		return emit_measured(ctx, format, count, strings, 0);
	record = sonde_ring_room(ctx->ring, &end);
	out = put_values(record->words, end, ctx->values, count, strings);
	if (unlikely(!out))
		return emit_measured(ctx, format, count, strings, 0);
	size = out - (void *)record;
	*record = (struct sonde_record){ size, format, ctx->time };
	ctx->ring->next += size;
	sonde_count(ctx, SONDE_COUNT_PRINTED, 1);
	return sonde_spend(&ctx->caller,
			   SONDE_WORD_WORK * (size / sizeof(u64)));
}

int sonde_emit_histogram(struct sonde_ctx *ctx, struct sonde_array *array,
			 u64 format)
{
	const struct sonde_stat *stat = &array->stat;
	const u64 *value;
	u64 *out;
	u32 i;
	int err = sonde_array_hold(&ctx->caller, array, &value);

	if (err)
		return err;
	out = reserve(ctx, format, stat->buckets);
	for (i = 0; out && i < stat->buckets; i++)
		out[i] = value ? value[stat->histogram + i] : 0;
	sonde_array_release(array);
	return sonde_spend(&ctx->caller, SONDE_WORD_WORK * stat->buckets);
}

int sonde_emit_array(struct sonde_ctx *ctx, struct sonde_array *array,
		     u64 format)
{
	u32 row = 0;
	int err;

	while (!(err = sonde_array_hold_next(&ctx->caller, array, &row)) &&
	       row) {
		u32 words = sonde_array_copy_row(array, row, NULL);
		u64 *out = reserve(ctx, format, words);

		if (out)
			sonde_array_copy_row(array, row, out);
		sonde_array_release(array);
		err = sonde_spend(&ctx->caller,
				  RECORD_WORK + 3 * SONDE_WORD_WORK * words);
		if (err)
			break;
	}
	return err;
}
