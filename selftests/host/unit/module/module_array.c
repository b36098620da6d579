// SPDX-License-Identifier: GPL-2.0
/* The array engine: under real threads, and at its edges. */
#include <pthread.h>
#include <sys/mman.h>

#include "module_array.h"

#include "kselftest_harness.h"

#define ROWS 64
#define CPUS 3

static struct sonde_caller *with_key(struct rig *rig, u32 cpu, u64 key)
{
	struct sonde_caller *caller = rig_caller(rig, cpu);

	caller->key[0] = key;
	return caller;
}

static int add(struct rig *rig, u32 cpu, u64 key, s64 value)
{
	return sonde_array_adder(&rig->array)(with_key(rig, cpu, key),
					      &rig->array, value);
}

static const struct sonde_type number = { SONDE_INT };

#define HITS 300000

struct worker {
	struct rig *rig;
	u32 cpu;
	long failures;
	bool done;
};

static void *work(void *data)
{
	struct worker *worker = data;

	/* Each of the two threads stands for every second CPU but the first. */
	for (u64 i = 0, cpu = worker->cpu; i < HITS; i++) {
		worker->failures += !!add(worker->rig, cpu, i % ROWS, 1);
		sonde_caller_tidy(&worker->rig->callers[cpu]);
		cpu = cpu + 2 < worker->rig->cpus ? cpu + 2 : worker->cpu;
	}
	smp_store_release(&worker->done, true);
	return NULL;
}

/* @singly deletes each row as it is counted, in place of clearing the array. */
static u64 report(struct rig *rig, bool singly)
{
	struct sonde_caller *caller = own(rig, 0);
	u64 total = 0, more, key, value;
	int err =
		sonde_walk_start(caller, &rig->array, 0, SONDE_SORT_NONE, ROWS);

	while (!err && !sonde_walk_next(caller, &rig->array, 0, &more) &&
	       more) {
		err = sonde_walk_key(caller, &rig->array, 0, 0, &key) ?:
			      sonde_array_get(with_key(rig, 0, key),
					      &rig->array, &value);
		total += err ? 0 : value;
		if (!err && singly)
			err = sonde_array_delete(caller, &rig->array);
	}
	if (err || (!singly && sonde_array_clear(caller, &rig->array)))
		abort();
	sonde_caller_tidy(caller);
	return total;
}

static const struct sonde_array_desc counters = {
	.rows = ROWS,
	.flags = SONDE_ARRAY_PERCPU,
	.value = { SONDE_INT },
	.columns = 1,
	.keys = { { SONDE_INT } },
};

TEST(what_comes_during_a_report_is_kept_for_the_next)
{
	struct rig *rig = rig_create(counters, CPUS);
	u64 got;

	ASSERT_EQ(0, add(rig, 1, 5, 1) ?: add(rig, 1, 6, 2));
	own(rig, 0);
	ASSERT_EQ(0, sonde_array_get(with_key(rig, 0, 5), &rig->array, &got));
	EXPECT_EQ(1, got);
	ASSERT_EQ(0, add(rig, 2, 5, 10)		?:
			     add(rig, 2, 6, 20) ?:
						  add(rig, 2, 7, 30));
	ASSERT_EQ(0, sonde_array_delete(with_key(rig, 0, 5), &rig->array));
	ASSERT_EQ(0, sonde_array_clear(&rig->callers[0], &rig->array));
	sonde_caller_tidy(&rig->callers[0]);
	EXPECT_EQ(60, report(rig, false));
	rig_destroy(rig);
}

TEST(an_array_is_not_called_full_while_a_report_may_empty_it)
{
	struct rig *rig = rig_create(counters, CPUS);

	for (u64 key = 0; key < ROWS; key++)
		ASSERT_EQ(0, add(rig, 1, key, 1));
	own(rig, 0);
	EXPECT_EQ(SONDE_END_BUSY, add(rig, 1, ROWS, 1));
	sonde_caller_tidy(&rig->callers[0]);
	sonde_caller_tidy(&rig->callers[1]);
	EXPECT_EQ(SONDE_FAULT_ARRAY_FULL, add(rig, 1, ROWS, 1));
	rig_destroy(rig);
}

FIXTURE(reports){};

FIXTURE_VARIANT(reports)
{
	u32 cpus;
	bool singly;
};

FIXTURE_VARIANT_ADD(reports, clear){ CPUS, false };
FIXTURE_VARIANT_ADD(reports, delete){ CPUS, true };
FIXTURE_VARIANT_ADD(reports, clear_256){ MOST_CPUS, false };
FIXTURE_VARIANT_ADD(reports, delete_256){ MOST_CPUS, true };

FIXTURE_SETUP(reports)
{
}

FIXTURE_TEARDOWN(reports)
{
}

TEST_F_TIMEOUT(reports, print_then_delete_loses_nothing, 120)
{
	struct rig *rig = rig_create(counters, variant->cpus);
	struct worker a = { rig, 1 }, b = { rig, 2 };
	pthread_t threads[2];
	u64 total = 0;

	/* Long chains, in which rows come and go around a lookup. */
	rig->array.bucket_mask = 7;
	pthread_create(&threads[0], NULL, work, &a);
	pthread_create(&threads[1], NULL, work, &b);
	while (!smp_load_acquire(&a.done) || !smp_load_acquire(&b.done))
		total += report(rig, variant->singly);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	total += report(rig, variant->singly);
	EXPECT_EQ(0, a.failures + b.failures);
	EXPECT_EQ(2 * HITS, total);
	EXPECT_EQ(0, rig->array.count);
	rig_destroy(rig);
}

/* The shards are read-only here, so taking one's lock would crash. */
TEST(a_delete_writes_to_no_shard)
{
	struct rig *rig = rig_create(counters, MOST_CPUS);
	void *clean = mmap(NULL, 1 << 16, PROT_READ,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *shares[MOST_CPUS];
	u64 got;

	for (u32 cpu = 0; cpu < MOST_CPUS; cpu++) {
		ASSERT_EQ(0, add(rig, cpu, cpu % ROWS, 1));
		shares[cpu] = clean;
	}
	own(rig, 0);
	ASSERT_EQ(0, sonde_array_get(with_key(rig, 0, 5), &rig->array, &got));
	EXPECT_EQ(MOST_CPUS / ROWS, got);
	rig->store.shares = shares;
	ASSERT_EQ(0, sonde_array_delete(with_key(rig, 0, 5), &rig->array));
	EXPECT_EQ(ROWS - 1, rig->array.count);
	ASSERT_EQ(0, sonde_array_clear(rig_caller(rig, 0), &rig->array));
	EXPECT_EQ(0, rig->array.count);
	rig_destroy(rig);
}

TEST(statistics_merge_across_cpus)
{
	static const s64 samples[] = { -5, 0, 1, 3, 4, 1000000000000 };
	static const s64 fields[] = { 6, 1000000000003, -5, 1000000000000,
				      166666666667 };
	static const u64 buckets[] = { 61, 64, 65, 66, 67, 104 };
	struct rig *rig = rig_create(
		(struct sonde_array_desc){
			.rows = 1,
			.flags = SONDE_ARRAY_PERCPU,
			.value = { SONDE_STAT },
			.stats = SONDE_STAT_SUM | SONDE_STAT_MIN |
				 SONDE_STAT_MAX | SONDE_STAT_LOG,
			.buckets = SONDE_LOG_BUCKETS,
		},
		CPUS);
	struct sonde_caller *caller = own(rig, 0);
	u64 got;

	EXPECT_EQ(SONDE_FAULT_EMPTY, sonde_array_field(caller, &rig->array,
						       &got, SONDE_FIELD_MIN));
	EXPECT_EQ(7, caller->fault_value);
	sonde_caller_tidy(caller);
	for (u32 i = 0; i < ARRAY_SIZE(samples); i++)
		ASSERT_EQ(0, add(rig, i % CPUS, 0, samples[i]));
	own(rig, 0);
	for (u32 i = 0; i < ARRAY_SIZE(fields); i++) {
		ASSERT_EQ(0, sonde_array_field(caller, &rig->array, &got, i));
		EXPECT_EQ(fields[i], (s64)got);
	}
	for (u32 i = 0; i < ARRAY_SIZE(buckets); i++) {
		ASSERT_EQ(0, sonde_array_bucket(caller, &rig->array, &got,
						buckets[i]));
		EXPECT_EQ(1, got);
	}
	rig_destroy(rig);
}

TEST(variance_survives_squares_above_64_bits)
{
	struct sonde_array_desc desc = { .stats = SONDE_STAT_SUM |
						  SONDE_STAT_SQUARES };
	struct sonde_stat stat;
	u64 words[4] = {};

	sonde_stat_init(&stat, &desc);
	for (s64 i = 0; i < 5; i++)
		sonde_stat_sample(&stat, words, 1000000000000 + 10 * i);
	EXPECT_EQ(250, sonde_stat_field(&stat, words, SONDE_FIELD_VARIANCE));
}

TEST(a_wait_for_a_lock_ends)
{
	struct rig *rig = rig_create(
		(struct sonde_array_desc){ .rows = 1, .value = number }, CPUS);
	struct sonde_caller *other = &rig->callers[1];

	EXPECT_EQ(SONDE_FAULT_LOCKING, sonde_array_clear(other, &rig->array));
	own(rig, 0);
	other->work = 1000;
	EXPECT_EQ(SONDE_END_BUSY, sonde_lock(other, 1, 0));
	sonde_caller_tidy(other);
	rig->store.stop_cause = SONDE_STOP_EXIT;
	EXPECT_EQ(SONDE_END_CANCELLED, sonde_lock(other, 0, 1));
	EXPECT_EQ(0, other->waited);
	rig_destroy(rig);
}

TEST_HARNESS_MAIN
