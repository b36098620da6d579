// SPDX-License-Identifier: GPL-2.0
/*
 * The array engine against a plain model, a list of rows from the oldest to the
 * newest. Each seed gives an array of another shape, on up to 256 CPUs, and what
 * is done to it.
 */
#include "module_array.h"
#include "selftests/support/random_program.h"

#include "kselftest_harness.h"

#define SEEDS 300
#define STEPS 600
#define WORDS 10 /* in the longest key or value */
#define MOST_ROWS 130
#define MOST_BUCKETS SONDE_LOG_BUCKETS

typedef u64 datum[WORDS];

struct row {
	datum keys[SONDE_MAX_KEYS];
	datum value;
	s64 count, sum, min, max;
	unsigned __int128 squares;
	u64 buckets[MOST_BUCKETS];
};

/* @probe has the key that the next step is about. */
struct model {
	struct __test_metadata *metadata;
	struct sonde_array_desc desc;
	struct array_env *env;
	struct prng prng;
	uint64_t seed;
	bool small; /* samples, so that their variance does not overflow */
	u64 dropped;
	u32 count;
	struct row probe;
	struct row rows[MOST_ROWS];
};

#define AGREE(m, want, got)                                      \
	do {                                                     \
		struct __test_metadata *_metadata = m->metadata; \
		ASSERT_EQ((s64)(want), (s64)(got))               \
		TH_LOG("with seed %lu", m->seed);                \
	} while (0)

/* Strings and stacks share their beginnings, and differ in length and end. */
static void make_datum(struct prng *d, struct sonde_type type, u64 *out)
{
	struct sonde_stack *stack = (struct sonde_stack *)out;
	u32 len;

	memset(out, 0, sizeof(datum));
	if (type.kind == SONDE_STRING) {
		len = random_below(d, type.size);
		memset(out, 'a', len);
		if (len)
			((u8 *)out)[len - 1] = ONE_OF(d, 'a', 'b', 0xe9);
	} else if (type.kind == SONDE_STACK) {
		stack->depth = random_below(d, type.size + 1);
		for (u32 i = 0; i < stack->depth; i++)
			stack->frames[i] = ONE_OF(d, 1, 1, 2, -1);
	} else {
		*out = boundary_number(d);
	}
}

/* Keys come from a few seeds, half as many again as there are rows. */
static void choose_key(struct model *m)
{
	struct prng d = { .seed = random_below(&m->prng,
					       m->desc.rows * 3 / 2 + 1) };

	for (u32 i = 0; i < m->desc.columns; i++)
		make_datum(&d, m->desc.keys[i], m->probe.keys[i]);
}

static struct sonde_caller *with_key(struct model *m, u32 cpu)
{
	struct sonde_caller *caller = array_env_caller(m->env, cpu);

	for (u32 i = 0; i < m->desc.columns; i++) {
		const struct sonde_column *column = &m->env->array.columns[i];
		u64 *to = &caller->key[column->argument];

		if (column->by_value)
			memcpy(to, m->probe.keys[i],
			       sonde_type_words(column->type) * sizeof(u64));
		else
			*to = (uintptr_t)m->probe.keys[i];
	}
	return caller;
}

static struct row *find(struct model *m)
{
	for (u32 i = 0; i < m->count; i++)
		if (!memcmp(m->rows[i].keys, m->probe.keys,
			    m->desc.columns * sizeof(datum)))
			return &m->rows[i];
	return NULL;
}

static void erase(struct model *m, struct row *row)
{
	memmove(row, row + 1, (m->rows + --m->count - row) * sizeof(*row));
}

/* The row that an update goes to, if the engine's result @err is right. */
static struct row *updated(struct model *m, int err)
{
	struct row *row = find(m);
	bool full = !row && m->count == m->desc.rows;

	if (full && !(m->desc.flags & SONDE_ARRAY_WRAP)) {
		bool drops = m->desc.flags & SONDE_ARRAY_DROP;

		m->dropped += drops;
		AGREE(m, drops ? 0 : SONDE_FAULT_ARRAY_FULL, err);
		return NULL;
	}
	AGREE(m, 0, err);
	if (full)
		erase(m, m->rows);
	return row ?: memcpy(&m->rows[m->count++], &m->probe, sizeof(*row));
}

static u32 bucket_of(const struct sonde_array_desc *desc, __int128 sample)
{
	u32 bucket = SONDE_LOG_BUCKETS / 2;

	if (desc->stats & SONDE_STAT_LINEAR)
		return sample < desc->low ?
			       0 :
			       min((sample - desc->low) / desc->step + 1,
				   desc->buckets - 1);
	for (; sample; sample /= 2)
		bucket += sample < 0 ? -1 : 1;
	return bucket;
}

static void add(struct model *m, u32 cpu)
{
	struct sonde_array *array = &m->env->array;
	s64 sample = m->small ? random_below(&m->prng, 2000) - 1000L :
				boundary_number(&m->prng);
	struct row *row = updated(m, sonde_array_adder(array)(with_key(m, cpu),
							      array, sample));

	if (!row)
		return;
	row->value[0] += sample;
	row->min = row->count && row->min < sample ? row->min : sample;
	row->max = row->count && row->max > sample ? row->max : sample;
	row->count++;
	row->sum = row->value[0];
	row->squares += (__int128)sample * sample;
	row->buckets[bucket_of(&m->desc, sample)]++;
}

static void set(struct model *m)
{
	bool integer = m->desc.value.kind == SONDE_INT;
	struct row *row;
	datum value;

	make_datum(&m->prng, m->desc.value, value);
	row = updated(m, sonde_array_setter(&m->env->array)(
				 with_key(m, 0), &m->env->array,
				 integer ? *value : (uintptr_t)value));
	if (row)
		memcpy(row->value, value, sizeof(value));
}

static s64 field_of(const struct row *row, u32 field)
{
	__int128 n = row->count, sum = row->sum;
	const s64 fields[] = {
		n,
		sum,
		row->min,
		row->max,
		n ? sum / n : 0,
		n > 1 ? (n * row->squares - sum * sum) / (n * (n - 1)) : 0,
	};

	return fields[field];
}

static u32 choose_field(struct model *m)
{
	u32 field = random_below(&m->prng, SONDE_FIELD_VARIANCE + m->small);

	return sonde_stat_has(m->desc.stats, field) ? field : SONDE_FIELD_COUNT;
}

static void get_statistic(struct model *m, const struct row *row)
{
	struct sonde_array *array = &m->env->array;
	u32 field = choose_field(m);
	u64 got;

	AGREE(m, row->count || field <= SONDE_FIELD_SUM ? 0 : SONDE_FAULT_EMPTY,
	      sonde_array_field(with_key(m, 0), array, &got, field));
	AGREE(m, field_of(row, field), got);
	for (u32 i = 0; i < m->desc.buckets; i++) {
		if (!row->buckets[i] && !one_in(&m->prng, 16))
			continue;
		AGREE(m, 0, sonde_array_bucket(with_key(m, 0), array, &got, i));
		AGREE(m, row->buckets[i], got);
	}
}

static void get(struct model *m)
{
	struct sonde_caller *caller = with_key(m, 0);
	const struct row *row = find(m);
	datum got = {};

	AGREE(m, 0, sonde_array_has(caller, &m->env->array, got));
	AGREE(m, !!row, *got);
	row = row ?: &m->probe;
	if (m->desc.value.kind == SONDE_STAT) {
		get_statistic(m, row);
		return;
	}
	caller->dst_size = m->desc.value.size;
	AGREE(m, 0,
	      sonde_array_getter(&m->env->array)(caller, &m->env->array, got));
	AGREE(m, 0, memcmp(row->value, got, sizeof(got)));
}

static void drop_key(struct model *m)
{
	struct row *row = find(m);

	AGREE(m, 0,
	      sonde_array_deleter(&m->env->array)(with_key(m, 0),
						  &m->env->array));
	if (row)
		erase(m, row);
}

#define SIGN(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_data(u32 kind, const u64 *a, const u64 *b)
{
	u32 a_depth = (u16)*a, b_depth = (u16)*b;

	if (kind == SONDE_STRING)
		return strcmp((char *)a, (char *)b);
	if (kind == SONDE_INT)
		return SIGN((s64)*a, (s64)*b);
	for (u32 i = 1; i <= a_depth && i <= b_depth; i++)
		if (a[i] != b[i])
			return SIGN(a[i], b[i]);
	return SIGN(a_depth, b_depth);
}

static bool goes_after(const struct model *m, u32 how, const struct row *a,
		       const struct row *b)
{
	u32 which = how & 0xff;
	int sign = 0;

	if (how & SONDE_SORT_KEY(0))
		sign = compare_data(m->desc.keys[which].kind, a->keys[which],
				    b->keys[which]);
	else if (how & SONDE_SORT_VALUE(0))
		sign = m->desc.value.kind == SONDE_STAT ?
			       SIGN(field_of(a, which), field_of(b, which)) :
			       compare_data(m->desc.value.kind, a->value,
					    b->value);
	return how & SONDE_SORT_DESCENDING ? sign < 0 : sign > 0;
}

static void check_keys(struct model *m, const struct row *row)
{
	struct sonde_caller *caller = array_env_caller(m->env, 0);

	for (u32 i = 0; i < m->desc.columns; i++) {
		datum got = {};

		caller->dst_size = m->desc.keys[i].size;
		AGREE(m, 0, sonde_walk_key(caller, &m->env->array, 0, i, got));
		AGREE(m, 0, memcmp(row->keys[i], got, sizeof(got)));
	}
}

static void walk(struct model *m)
{
	struct sonde_caller *caller = array_env_caller(m->env, 0);
	u32 limit = random_below(&m->prng, 2 * m->desc.rows);
	u32 column = random_below(&m->prng, m->desc.columns + 2), how = 0, i,
	    at;
	const struct row *order[MOST_ROWS];
	u64 more;

	if (column <= m->desc.columns)
		how = column < m->desc.columns ?
			      SONDE_SORT_KEY(column) :
			      SONDE_SORT_VALUE(choose_field(m));
	how |= ONE_OF(&m->prng, 0, SONDE_SORT_DESCENDING);
	for (i = 0; i < m->count; i++) {
		for (at = i;
		     at && goes_after(m, how, order[at - 1], &m->rows[i]); at--)
			order[at] = order[at - 1];
		order[at] = &m->rows[i];
	}
	AGREE(m, 0, sonde_walk_start(caller, &m->env->array, 0, how, limit));
	for (i = 0; !sonde_walk_next(caller, &m->env->array, 0, &more) && more;
	     i++) {
		AGREE(m, true, i < m->count);
		check_keys(m, order[i]);
	}
	AGREE(m, min(limit, m->count), i);
}

static const u64 *take_datum(const u64 *at, u32 kind, u64 *out)
{
	u32 words = kind == SONDE_STRING ? sonde_str_words(at) :
		    kind == SONDE_STACK	 ? sonde_stack_words(at) :
					   1;

	memset(out, 0, sizeof(datum));
	memcpy(out, at, words * sizeof(u64));
	return at + words;
}

/* Returns where the next row starts. A statistic's first word is its count. */
static const u64 *check_dumped(struct model *m, const u64 *at, bool *seen)
{
	u32 kind = m->desc.value.kind;
	const struct row *row;
	datum value;

	for (u32 i = 0; i < m->desc.columns; i++)
		at = take_datum(at, m->desc.keys[i].kind, m->probe.keys[i]);
	row = find(m);
	AGREE(m, true, row && !seen[row - m->rows]);
	seen[row - m->rows] = true;
	if (kind == SONDE_STAT) {
		AGREE(m, row->count, *at);
		return at + m->env->array.value_words;
	}
	at = take_datum(at, kind, value);
	AGREE(m, 0, memcmp(row->value, value, sizeof(value)));
	return at;
}

/* With so little work at a time that it has to go on again and again. */
static void merge(struct model *m)
{
	struct sonde_caller *caller = &m->env->callers[0];
	struct sonde_merge at = {};

	do
		caller->work = random_below(&m->prng, 3000);
	while (sonde_array_merge(caller, &m->env->array, &at));
}

/* Through a buffer that holds only a few rows. */
static void dump(struct model *m)
{
	struct sonde_array *array = &m->env->array;
	size_t room = array->key_words + array->value_words +
		      random_below(&m->prng, 40);
	u64 *out = malloc(room * sizeof(*out));
	bool seen[MOST_ROWS] = {};
	u32 rows = 0;

	merge(m);
	for (u32 cursor = 0; cursor <= m->desc.rows;) {
		size_t words = room;

		AGREE(m, 0,
		      sonde_array_dump(array_env_caller(m->env, 0), array,
				       &cursor, out, &words));
		for (const u64 *at = out; at < out + words; rows++)
			at = check_dumped(m, at, seen);
	}
	free(out);
	AGREE(m, m->count, rows);
}

/* One thing, in a turn of the lock's owner. */
static void act(struct model *m)
{
	u32 kind = m->desc.value.kind, choice = random_below(&m->prng, 200);

	choose_key(m);
	if (choice < 30 && kind != SONDE_STRING && kind != SONDE_STACK) {
		add(m, 0);
	} else if (choice < 80 && kind != SONDE_STAT) {
		set(m);
	} else if (choice < 160) {
		get(m);
	} else if (choice < 163) {
		dump(m);
	} else if (choice < 190) {
		drop_key(m);
	} else if (choice < 199) {
		walk(m);
	} else {
		AGREE(m, 0,
		      sonde_array_clear(array_env_caller(m->env, 0),
					&m->env->array));
		m->count = 0;
	}
}

static void shorten(struct sonde_type *type)
{
	type->size = min(type->size, type->kind == SONDE_STRING ?
					     sizeof(datum) :
					     WORDS - 1);
}

static void choose_shape(struct model *m)
{
	m->desc = gen_array(&m->prng);
	m->desc.buckets = min(m->desc.buckets, MOST_BUCKETS);
	shorten(&m->desc.value);
	for (u32 i = 0; i < m->desc.columns; i++)
		shorten(&m->desc.keys[i]);
	m->small = one_in(&m->prng, 2);
	if (m->small && m->desc.step)
		m->desc.low %= 1000;
}

static void run_seed(struct model *m)
{
	u64 dropped = 0;

	choose_shape(m);
	m->env =
		array_env_create(m->desc, ONE_OF(&m->prng, 1, 3, 3, MOST_CPUS));
	/* This gives many keys the same hash. */
	if (one_in(&m->prng, 3))
		m->env->array.seed[1] = 0;
	for (int step = 0; step < STEPS; step++) {
		if (!m->desc.value.size && !one_in(&m->prng, 4)) {
			u32 cpu = random_below(&m->prng, m->env->cpus);

			choose_key(m);
			add(m, cpu);
			sonde_caller_cleanup(&m->env->callers[cpu]);
			continue;
		}
		own(m->env, 0);
		do
			act(m);
		while (one_in(&m->prng, 2));
		sonde_caller_cleanup(&m->env->callers[0]);
		AGREE(m, m->count, m->env->array.count);
	}
	for (u32 cpu = 0; cpu < m->env->cpus; cpu++)
		dropped += m->env->callers[cpu].dropped;
	AGREE(m, m->dropped, dropped);
	array_env_destroy(m->env);
}

FIXTURE(arrays)
{
	struct model *model;
};

FIXTURE_SETUP(arrays)
{
	self->model = malloc(sizeof(*self->model));
}

FIXTURE_TEARDOWN(arrays)
{
	free(self->model);
}

TEST_F_TIMEOUT(arrays, agree_with_a_plain_model, 240)
{
	struct model *m = self->model;

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		memset(m, 0, sizeof(*m));
		m->metadata = _metadata;
		m->seed = m->prng.seed = seed;
		srandom(seed);
		run_seed(m);
	}
}

TEST_HARNESS_MAIN
