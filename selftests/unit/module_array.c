// SPDX-License-Identifier: GPL-2.0
/* The array engine: against a plain model, and under real threads. */
#include <pthread.h>

#include "runtime/memory.h"
#include "store/array.h"
#include "store/value.h"

#include "kselftest_harness.h"

#define CPUS 3
#define KEYS 96
#define ROWS 64
#define NAME_SIZE 48

struct rig {
	struct sonde_store store;
	struct sonde_array array;
	struct sonde_caller callers[CPUS];
	void *shares[CPUS];
	void *memory;
	u64 names[CPUS][NAME_SIZE / 8];
};

static struct rig *rig_create(struct sonde_array_desc desc)
{
	struct rig *rig = sonde_alloc(sizeof(*rig));
	size_t share = 0;

	desc.walks = 1;
	rig->memory =
		sonde_alloc(sonde_array_plan(&rig->array, 7, &desc, &share));
	sonde_array_init(&rig->array, rig->memory);
	rig->store.shares = rig->shares;
	rig->store.share_count = CPUS;
	for (int i = 0; i < CPUS; i++) {
		rig->shares[i] = sonde_alloc(share);
		rig->callers[i].share = rig->shares[i];
		rig->callers[i].store = &rig->store;
	}
	return rig;
}

static void rig_destroy(struct rig *rig)
{
	for (int i = 0; i < CPUS; i++)
		sonde_free(rig->shares[i]);
	sonde_free(rig->memory);
	sonde_free(rig);
}

/* A key is its number and, in a second column, a name that is made from it. */
static struct sonde_caller *with_key(struct rig *rig, int cpu, u64 key)
{
	struct sonde_caller *caller = &rig->callers[cpu];
	u64 *name = rig->names[cpu];

	caller->work = SONDE_WORK;
	caller->key[0] = key;
	memset(name, 0, NAME_SIZE);
	snprintf((char *)name, NAME_SIZE, "%0*llu", (int)(key % 40), key);
	caller->key[1] = (uintptr_t)name;
	return caller;
}

static int add(struct rig *rig, int cpu, u64 key, s64 value)
{
	return sonde_array_adder(&rig->array)(with_key(rig, cpu, key),
					      &rig->array, value);
}

static struct sonde_caller *own(struct rig *rig, int cpu)
{
	struct sonde_caller *caller = with_key(rig, cpu, 0);

	if (sonde_lock(caller, 0, 1))
		abort();
	return caller;
}

static const struct sonde_type number = { SONDE_INT };
static const struct sonde_type name = { SONDE_STRING, NAME_SIZE };

struct model {
	s64 values[KEYS];
	u64 born[KEYS]; /* 0 if absent */
	u64 clock;
	u32 count;
};

static void model_delete(struct model *model, u64 key)
{
	model->count -= !!model->born[key];
	model->born[key] = model->values[key] = 0;
}

static int model_add(struct model *model, u64 key, s64 value, bool wrap)
{
	if (!model->born[key] && model->count == ROWS) {
		u64 oldest = key;

		if (!wrap)
			return SONDE_FAULT_ARRAY_FULL;
		for (u64 i = 0; i < KEYS; i++)
			if (model->born[i] &&
			    (oldest == key ||
			     model->born[i] < model->born[oldest]))
				oldest = i;
		model_delete(model, oldest);
	}
	if (!model->born[key]) {
		model->born[key] = ++model->clock;
		model->count++;
	}
	model->values[key] += value;
	return 0;
}

/* Takes the row with the greatest value, the oldest among equals. */
static u64 model_pop(struct model *model)
{
	u64 best = KEYS;

	for (u64 i = 0; i < KEYS; i++)
		if (model->born[i] &&
		    (best == KEYS || model->values[i] > model->values[best] ||
		     (model->values[i] == model->values[best] &&
		      model->born[i] < model->born[best])))
			best = i;
	model_delete(model, best);
	return best;
}

FIXTURE(array)
{
	struct rig *rig;
};

FIXTURE_VARIANT(array)
{
	u32 flags, columns;
};

FIXTURE_VARIANT_ADD(array, percpu){ SONDE_ARRAY_PERCPU, 1 };
FIXTURE_VARIANT_ADD(array, percpu_long_key){ SONDE_ARRAY_PERCPU, 2 };
FIXTURE_VARIANT_ADD(array, shared){ 0, 2 };
FIXTURE_VARIANT_ADD(array, wrapping){ SONDE_ARRAY_WRAP, 1 };

FIXTURE_SETUP(array)
{
	srandom(1);
	self->rig = rig_create((struct sonde_array_desc){
		.rows = ROWS,
		.flags = variant->flags,
		.value = number,
		.columns = variant->columns,
		.keys = { number, name },
	});
}

FIXTURE_TEARDOWN(array)
{
	rig_destroy(self->rig);
}

static void check_walk(struct __test_metadata *_metadata, struct rig *rig,
		       struct model model, u32 limit)
{
	struct sonde_caller *caller = &rig->callers[0];
	u32 rows = min(limit, model.count);
	u64 more, key;

	ASSERT_EQ(0,
		  sonde_walk_start(caller, &rig->array, 0,
				   SONDE_SORT_VALUE(0) | SONDE_SORT_DESCENDING,
				   limit));
	for (u32 i = 0; i <= rows; i++) {
		ASSERT_EQ(0, sonde_walk_next(caller, &rig->array, 0, &more));
		ASSERT_EQ(i < rows, more);
		if (!more)
			break;
		ASSERT_EQ(0, sonde_walk_key(caller, &rig->array, 0, 0, &key));
		ASSERT_EQ(model_pop(&model), key);
	}
}

TEST_F(array, agrees_with_a_plain_model)
{
	struct rig *rig = self->rig;
	struct model model = {};

	for (int step = 0; step < 100000; step++) {
		u64 key = random() % KEYS, got;
		s64 value = random() % 7 - 3;
		u32 choice = random() % 1000;

		if (choice < 700) {
			ASSERT_EQ(model_add(&model, key, value,
					    variant->flags & SONDE_ARRAY_WRAP),
				  add(rig, random() % CPUS, key, value));
			continue;
		}
		own(rig, 0);
		if (choice < 800) {
			ASSERT_EQ(0, sonde_array_get(with_key(rig, 0, key),
						     &rig->array, &got));
			ASSERT_EQ(model.values[key], (s64)got);
			ASSERT_EQ(0, sonde_array_has(with_key(rig, 0, key),
						     &rig->array, &got));
			ASSERT_EQ(!!model.born[key], got);
		} else if (choice < 980) {
			ASSERT_EQ(0, sonde_array_delete(with_key(rig, 0, key),
							&rig->array));
			model_delete(&model, key);
		} else if (choice < 998) {
			check_walk(_metadata, rig, model,
				   random() % (2L * ROWS));
		} else {
			ASSERT_EQ(0, sonde_array_clear(&rig->callers[0],
						       &rig->array));
			model = (struct model){};
		}
		sonde_caller_tidy(&rig->callers[0]);
	}
}

#define HITS 300000

struct worker {
	struct rig *rig;
	int cpu;
	long failures;
	bool done;
};

static void *work(void *data)
{
	struct worker *worker = data;

	for (u64 i = 0; i < HITS; i++) {
		worker->failures +=
			!!add(worker->rig, worker->cpu, i % ROWS, 1);
		sonde_caller_tidy(&worker->rig->callers[worker->cpu]);
	}
	smp_store_release(&worker->done, true);
	return NULL;
}

static u64 report_and_clear(struct rig *rig)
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
	}
	if (err || sonde_array_clear(caller, &rig->array))
		abort();
	sonde_caller_tidy(caller);
	return total;
}

TEST(print_then_delete_loses_nothing)
{
	struct rig *rig = rig_create((struct sonde_array_desc){
		.rows = ROWS,
		.flags = SONDE_ARRAY_PERCPU,
		.value = number,
		.columns = 1,
		.keys = { number },
	});
	struct worker a = { rig, 1 }, b = { rig, 2 };
	pthread_t threads[2];
	u64 total = 0;

	pthread_create(&threads[0], NULL, work, &a);
	pthread_create(&threads[1], NULL, work, &b);
	while (!smp_load_acquire(&a.done) || !smp_load_acquire(&b.done))
		total += report_and_clear(rig);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	total += report_and_clear(rig);
	EXPECT_EQ(0, a.failures + b.failures);
	EXPECT_EQ(2 * HITS, total);
	EXPECT_EQ(0, rig->array.count);
	rig_destroy(rig);
}

TEST(statistics_merge_across_cpus)
{
	static const s64 samples[] = { -5, 0, 1, 3, 4, 1000000000000 };
	static const s64 fields[] = { 6, 1000000000003, -5, 1000000000000,
				      166666666667 };
	static const u64 buckets[] = { 61, 64, 65, 66, 67, 104 };
	struct rig *rig = rig_create((struct sonde_array_desc){
		.rows = 1,
		.flags = SONDE_ARRAY_PERCPU,
		.value = { SONDE_STAT },
		.stats = SONDE_STAT_SUM | SONDE_STAT_MIN | SONDE_STAT_MAX |
			 SONDE_STAT_LOG,
		.buckets = SONDE_LOG_BUCKETS,
	});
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
		(struct sonde_array_desc){ .rows = 1, .value = number });
	struct sonde_caller *other = &rig->callers[1];

	EXPECT_EQ(SONDE_FAULT_LOCKING, sonde_array_clear(other, &rig->array));
	own(rig, 0);
	other->waited = SONDE_PATIENCE - 10;
	EXPECT_EQ(SONDE_END_BUSY, sonde_lock(other, 1, 0));
	sonde_caller_tidy(other);
	rig->store.stop_cause = SONDE_STOP_EXIT;
	EXPECT_EQ(SONDE_END_CANCELLED, sonde_lock(other, 0, 1));
	EXPECT_EQ(0, other->waited);
	rig_destroy(rig);
}

TEST_HARNESS_MAIN
