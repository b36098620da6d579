// SPDX-License-Identifier: GPL-2.0
/* Reads what a trial counted, and checks the counts against each other. */
#include "trial.h"

static void tally_record(const struct sonde_record *record, void *trial)
{
	struct trial *t = trial;

	CHECK(record->format, <, COUNT(&t->b, PROBES));
	t->expected[record->format].records++;
}

void read_rings(struct trial *t)
{
	for (__u32 i = 0; i < t->ring_count; i++)
		take_records(t->rings[i], ring_size(&t->b, i), tally_record, t);
}

static size_t key_words(const struct sonde_array_desc *array, const __u64 *key)
{
	if (!array->columns)
		return 0;
	if (array->keys[0].kind == SONDE_STACK)
		return 1 + ((const struct sonde_stack *)key)->depth;
	return array->keys[0].kind == SONDE_STRING ? SONDE_STRING_UNIT / 8 : 1;
}

static void add_rows(struct trial *t, __u32 index, const __u64 *row,
		     const __u64 *end)
{
	const struct sonde_array_desc *array = &t->b.arrays[index];

	while (row < end) {
		const __u64 *value = row + key_words(array, row);

		if (index == OWN_ARRAY) {
			CHECK(*row, <, MOST_PROBES);
			t->own[*row] = *value;
		} else {
			t->totals[index] += *value;
			t->rows[index]++;
		}
		/* Every sample is 1. */
		if (array->stats)
			CHECK(value[0], ==, value[1]);
		row = value + 1 + !!array->stats;
	}
}

int read_arrays(struct trial *t)
{
	__u64 rows[128];

	memset(t->totals, 0, sizeof(t->totals));
	memset(t->rows, 0, sizeof(t->rows));
	for (__u32 i = 0; i <= OWN_ARRAY; i++) {
		struct sonde_array_query query = { .address = (uintptr_t)rows,
						   .array = i };

		if (!t->b.arrays[i].columns)
			continue;
		do {
			int err;

			query.size = sizeof(rows);
			err = call(t->fd, SONDE_IOC_ARRAY, &query);
			if (err)
				return err;
			add_rows(t, i, rows, rows + query.size / 8);
		} while (query.size);
	}
	return 0;
}

static void check_ending(const struct trial *t)
{
	const struct sonde_status *status = &t->status;
	__u32 cause = t->ending == ENDS_BY_EXIT	 ? SONDE_STOP_EXIT :
		      t->ending == ENDS_BY_ERROR ? SONDE_STOP_ERRORS :
						   SONDE_STOP_ASKED;

	CHECK(status->state, ==, SONDE_STATE_FINISHED);
	if (t->guarded && status->stop_cause == SONDE_STOP_OVERLOAD)
		return;
	if (status->errors != (cause == SONDE_STOP_ERRORS))
		die("%llu errors; the first is fault %u", status->errors,
		    next_error(t->fd).fault);
	CHECK(status->stop_cause, ==, cause);
	if (cause == SONDE_STOP_EXIT)
		CHECK(status->exit_value, ==, t->last_round);
}

/* A session that ended by itself saw only part of the work. */
static void check_probe(const struct trial *t, __u32 i)
{
	const struct sonde_probe_status *probe = &t->probes[i];
	bool failed = t->status.stop_cause >= SONDE_STOP_ERRORS;
	bool whole = t->status.stop_cause == SONDE_STOP_ASKED;
	struct expectation expected = t->expected[i];
	__u16 kind = t->b.probes[i].kind;

	if (kind <= SONDE_PROBE_ERROR)
		whole = true;
	if (kind == (failed ? SONDE_PROBE_END : SONDE_PROBE_ERROR))
		expected.fired = 0;
	if (expected.fired != UNKNOWN) {
		CHECK(probe->handled + probe->skipped, <=, expected.fired);
		if (whole)
			CHECK(probe->handled + probe->skipped, ==,
			      expected.fired);
	}
	if (expected.own != UNKNOWN) {
		CHECK(t->own[i], <=, expected.own);
		if (whole)
			CHECK(t->own[i] + probe->skipped, >=, expected.own);
	}
	CHECK(t->own[i], <=, probe->handled);
	CHECK(expected.records, <=, expected.prints ? probe->handled : 0);
}

/* Drops are counted for the session, and a row that wraps not at all. */
static void check_arrays(const struct trial *t, const __u64 *added)
{
	__u64 missing = 0;

	for (__u32 i = 0; i < ARRAY_KINDS; i++) {
		CHECK(t->totals[i], <=, added[i]);
		CHECK(t->rows[i], <=, t->b.arrays[i].rows);
		if (t->rows[i] < t->b.arrays[i].rows)
			CHECK(t->totals[i], ==, added[i]);
		if (i != WRAPPING)
			missing += added[i] - t->totals[i];
	}
	CHECK(missing, ==, t->status.counts[SONDE_COUNT_ARRAY_FULL]);
}

void check_counts(struct trial *t)
{
	__u64 added[OWN_ARRAY + 1] = {}, skipped = 0, attempted = 0, read = 0;
	const struct sonde_status *status = &t->status;

	check_ending(t);
	for (__u32 i = 0; i < COUNT(&t->b, PROBES); i++) {
		const struct expectation *expected = &t->expected[i];

		set_context_detail(kind_names[t->b.probes[i].kind]);
		check_probe(t, i);
		added[expected->array] += t->probes[i].handled;
		skipped += t->probes[i].skipped;
		attempted += expected->prints ? t->probes[i].handled : 0;
		read += expected->records;
	}
	set_context_detail(NULL);
	CHECK(sum_of(added, ARRAY_SIZE(added)), ==, status->handled);
	CHECK(skipped, ==, sum_of(status->skipped, SONDE_SKIP_CAUSES));
	read += status->counts[SONDE_COUNT_OVERWRITTEN];
	CHECK(read, ==, status->counts[SONDE_COUNT_PRINTED]);
	CHECK(read + records_dropped(status), ==, attempted);
	check_arrays(t, added);
}
