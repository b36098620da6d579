// SPDX-License-Identifier: GPL-2.0
/* The array engine: under real threads, and at its edges. */
#include <pthread.h>
#include <sys/mman.h>

#include "module_array.h"

#include "kselftest_harness.h"

#define ROWS 64
#define CPUS 3

static struct sonde_caller *with_key(struct array_env *env, u32 cpu, u64 key)
{
	struct sonde_caller *caller = array_env_caller(env, cpu);

	caller->key[0] = key;
	return caller;
}

static int add(struct array_env *env, u32 cpu, u64 key, s64 value)
{
	return sonde_array_adder(&env->array)(with_key(env, cpu, key),
					      &env->array, value);
}

static const struct sonde_type number = { SONDE_INT };

#define HITS 300000

struct worker {
	struct array_env *env;
	u32 cpu;
	long failures;
	bool done;
};

static void *work(void *data)
{
	struct worker *worker = data;

	/* Each of the two threads stands for every second CPU but the first. */
	for (u64 i = 0, cpu = worker->cpu; i < HITS; i++) {
		worker->failures += !!add(worker->env, cpu, i % ROWS, 1);
		sonde_caller_cleanup(&worker->env->callers[cpu]);
		cpu = cpu + 2 < worker->env->cpus ? cpu + 2 : worker->cpu;
	}
	smp_store_release(&worker->done, true);
	return NULL;
}

/* @singly deletes each row as it is counted, in place of clearing the array. */
static u64 report(struct array_env *env, bool singly)
{
	struct sonde_caller *caller = own(env, 0);
	u64 total = 0, more, key, value;
	int err =
		sonde_walk_start(caller, &env->array, 0, SONDE_SORT_NONE, ROWS);

	while (!err && !sonde_walk_next(caller, &env->array, 0, &more) &&
	       more) {
		err = sonde_walk_key(caller, &env->array, 0, 0, &key) ?:
			      sonde_array_get(with_key(env, 0, key),
					      &env->array, &value);
		total += err ? 0 : value;
		if (!err && singly)
			err = sonde_array_delete(caller, &env->array);
	}
	if (err || (!singly && sonde_array_clear(caller, &env->array)))
		abort();
	sonde_caller_cleanup(caller);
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
	struct array_env *env = array_env_create(counters, CPUS);
	u64 got;

	ASSERT_EQ(0, add(env, 1, 5, 1) ?: add(env, 1, 6, 2));
	own(env, 0);
	ASSERT_EQ(0, sonde_array_get(with_key(env, 0, 5), &env->array, &got));
	EXPECT_EQ(1, got);
	ASSERT_EQ(0, add(env, 2, 5, 10)		?:
			     add(env, 2, 6, 20) ?:
						  add(env, 2, 7, 30));
	ASSERT_EQ(0, sonde_array_delete(with_key(env, 0, 5), &env->array));
	ASSERT_EQ(0, sonde_array_clear(&env->callers[0], &env->array));
	sonde_caller_cleanup(&env->callers[0]);
	EXPECT_EQ(60, report(env, false));
	array_env_destroy(env);
}

TEST(an_array_is_not_called_full_while_a_report_may_empty_it)
{
	struct array_env *env = array_env_create(counters, CPUS);

	for (u64 key = 0; key < ROWS; key++)
		ASSERT_EQ(0, add(env, 1, key, 1));
	own(env, 0);
	EXPECT_EQ(SONDE_END_BUSY, add(env, 1, ROWS, 1));
	sonde_caller_cleanup(&env->callers[0]);
	sonde_caller_cleanup(&env->callers[1]);
	EXPECT_EQ(SONDE_FAULT_ARRAY_FULL, add(env, 1, ROWS, 1));
	array_env_destroy(env);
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
	struct array_env *env = array_env_create(counters, variant->cpus);
	struct worker a = { env, 1 }, b = { env, 2 };
	pthread_t threads[2];
	u64 total = 0;

	/* Long chains, in which rows come and go around a lookup. */
	env->array.bucket_mask = 7;
	pthread_create(&threads[0], NULL, work, &a);
	pthread_create(&threads[1], NULL, work, &b);
	while (!smp_load_acquire(&a.done) || !smp_load_acquire(&b.done))
		total += report(env, variant->singly);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	total += report(env, variant->singly);
	EXPECT_EQ(0, a.failures + b.failures);
	EXPECT_EQ(2 * HITS, total);
	EXPECT_EQ(0, env->array.count);
	array_env_destroy(env);
}

/* The shards are read-only here, so taking one's lock would crash. */
TEST(a_delete_writes_to_no_shard)
{
	struct array_env *env = array_env_create(counters, MOST_CPUS);
	void *clean = mmap(NULL, 1 << 16, PROT_READ,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	void *cpu_blocks[MOST_CPUS];
	u64 got;

	for (u32 cpu = 0; cpu < MOST_CPUS; cpu++) {
		ASSERT_EQ(0, add(env, cpu, cpu % ROWS, 1));
		cpu_blocks[cpu] = clean;
	}
	own(env, 0);
	ASSERT_EQ(0, sonde_array_get(with_key(env, 0, 5), &env->array, &got));
	EXPECT_EQ(MOST_CPUS / ROWS, got);
	env->store.cpu_blocks = cpu_blocks;
	ASSERT_EQ(0, sonde_array_delete(with_key(env, 0, 5), &env->array));
	EXPECT_EQ(ROWS - 1, env->array.count);
	ASSERT_EQ(0, sonde_array_clear(array_env_caller(env, 0), &env->array));
	EXPECT_EQ(0, env->array.count);
	array_env_destroy(env);
}

TEST(statistics_merge_across_cpus)
{
	static const s64 samples[] = { -5, 0, 1, 3, 4, 1000000000000 };
	static const s64 fields[] = { 6, 1000000000003, -5, 1000000000000,
				      166666666667 };
	static const u64 buckets[] = { 61, 64, 65, 66, 67, 104 };
	struct array_env *env = array_env_create(
		(struct sonde_array_desc){
			.rows = 1,
			.flags = SONDE_ARRAY_PERCPU,
			.value = { SONDE_STAT },
			.stats = SONDE_STAT_SUM | SONDE_STAT_MIN |
				 SONDE_STAT_MAX | SONDE_STAT_LOG,
			.buckets = SONDE_LOG_BUCKETS,
		},
		CPUS);
	struct sonde_caller *caller = own(env, 0);
	u64 got;

	EXPECT_EQ(SONDE_FAULT_EMPTY, sonde_array_field(caller, &env->array,
						       &got, SONDE_FIELD_MIN));
	EXPECT_EQ(7, caller->fault_value);
	sonde_caller_cleanup(caller);
	for (u32 i = 0; i < ARRAY_SIZE(samples); i++)
		ASSERT_EQ(0, add(env, i % CPUS, 0, samples[i]));
	own(env, 0);
	for (u32 i = 0; i < ARRAY_SIZE(fields); i++) {
		ASSERT_EQ(0, sonde_array_field(caller, &env->array, &got, i));
		EXPECT_EQ(fields[i], (s64)got);
	}
	for (u32 i = 0; i < ARRAY_SIZE(buckets); i++) {
		ASSERT_EQ(0, sonde_array_bucket(caller, &env->array, &got,
						buckets[i]));
		EXPECT_EQ(1, got);
	}
	array_env_destroy(env);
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
	struct array_env *env = array_env_create(
		(struct sonde_array_desc){ .rows = 1, .value = number }, CPUS);
	struct sonde_caller *other = &env->callers[1];

	EXPECT_EQ(SONDE_FAULT_LOCKING, sonde_array_clear(other, &env->array));
	own(env, 0);
	other->work = 1000;
	EXPECT_EQ(SONDE_END_BUSY, sonde_lock(other, 1, 0));
	sonde_caller_cleanup(other);
	env->store.stop_cause = SONDE_STOP_EXIT;
	EXPECT_EQ(SONDE_END_CANCELLED, sonde_lock(other, 0, 1));
	EXPECT_EQ(0, other->waited);
	array_env_destroy(env);
}

TEST_HARNESS_MAIN
