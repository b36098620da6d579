// SPDX-License-Identifier: GPL-2.0
/*
 * The keys section of `make bench`: the module's array engine on the host, where
 * caches and contention are real. Threads count random keys in one per-CPU array.
 * Then one thread stands for each of up to 256 CPUs in turn.
 */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "selftests/host/unit/module/module_array.h"

#define HITS 5000000L
#define ROUNDS 5
#define THREADS 2
#define REPORT_ROWS 50000

struct worker {
	pthread_t thread;
	struct array_env *env;
	u32 cpu;
	u32 keys;
	double nanoseconds;
};

static double now(void)
{
	struct timespec t;

	clock_gettime(CLOCK_MONOTONIC, &t);
	return (double)t.tv_sec * 1e9 + (double)t.tv_nsec;
}

static void *count(void *data)
{
	struct worker *w = data;
	struct sonde_array *array = &w->env->array;
	sonde_adder *add = sonde_array_adder(array);
	/* On this thread's stack, as a context is in its own CPU's memory. */
	struct sonde_caller caller = *array_env_caller(w->env, w->cpu);
	double start = now();
	u32 random = w->cpu;

	for (long i = 0; i < HITS; i++) {
		random = random * 1664525 + 1013904223;
		caller.key[0] = (u64)random * w->keys >> 32;
		caller.work = SONDE_WORK;
		/* A thread can be preempted with a lock, which a handler cannot. */
		i -= add(&caller, array, 1) == SONDE_END_BUSY;
	}
	w->nanoseconds = (now() - start) / HITS;
	return NULL;
}

static u64 total(struct array_env *env, u32 keys)
{
	u64 sum = 0, value = 0;

	own(env, 0);
	for (u32 key = 0; key < keys; key++, sum += value) {
		env->callers[0].key[0] = key;
		if (sonde_array_get(array_env_caller(env, 0), &env->array,
				    &value))
			abort();
	}
	return sum;
}

static struct array_env *counters(u32 keys, u32 cpus)
{
	return array_env_create(
		(struct sonde_array_desc){
			.rows = keys,
			.flags = SONDE_ARRAY_PERCPU,
			.columns = 1,
			.keys = { { .kind = SONDE_INT } },
			.value = { .kind = SONDE_INT },
		},
		cpus);
}

static double measure(u32 keys, int threads)
{
	struct array_env *env = counters(keys, THREADS);
	struct worker workers[THREADS];
	double sum = 0;

	for (int i = 0; i < threads; i++) {
		workers[i] =
			(struct worker){ .env = env, .cpu = i, .keys = keys };
		if (pthread_create(&workers[i].thread, NULL, count,
				   &workers[i]))
			abort();
	}
	for (int i = 0; i < threads; i++) {
		pthread_join(workers[i].thread, NULL);
		sum += workers[i].nanoseconds;
	}
	if (total(env, keys) != threads * HITS) {
		fprintf(stderr, "the counts of %u keys are wrong\n", keys);
		exit(1);
	}
	array_env_destroy(env);
	return sum / threads;
}

/* The host's noise only ever adds. */
static double best(u32 keys, int threads)
{
	double least = measure(keys, threads);

	for (int i = 1; i < ROUNDS; i++) {
		double next = measure(keys, threads);

		least = next < least ? next : least;
	}
	return least;
}

static void by_keys(void)
{
	double least = 0;

	printf("%8s %9s %18s %22s\n", "keys", "ns a hit", "against one key",
	       "two threads against one");
	for (u32 keys = 1; keys <= 100000; keys *= 10) {
		double alone = best(keys, 1);

		least = least ?: alone;
		printf("%8u %9.1f %18.2f %22.2f\n", keys, alone, alone / least,
		       best(keys, THREADS) / alone);
	}
}

static void must(bool right)
{
	if (right)
		return;
	fprintf(stderr, "the array engine failed, or gave a wrong count\n");
	exit(1);
}

/* Each key is counted on @spread of the CPUs. Returns the time of a hit. */
static double feed(struct array_env *env, u32 spread)
{
	sonde_adder *add = sonde_array_adder(&env->array);
	double start = now();

	for (u32 cpu = 0; cpu < env->cpus; cpu++) {
		for (u32 key = cpu / spread; key < REPORT_ROWS;
		     key += env->cpus / spread) {
			env->callers[cpu].key[0] = key;
			must(!add(array_env_caller(env, cpu), &env->array, 1));
		}
	}
	return (now() - start) / REPORT_ROWS / spread;
}

/* With all the work that a worker would give it. */
static struct sonde_caller *reporter(struct array_env *env)
{
	env->callers[0].work = LONG_MAX;
	return &env->callers[0];
}

/* Merge, sort and read. It keeps the lock. Returns the time of a row. */
static double report(struct array_env *env, u64 count)
{
	struct sonde_array *array = &env->array;
	struct sonde_caller *caller = own(env, 0);
	u64 more, value, rows = 0;
	double start = now();

	must(!sonde_walk_start(reporter(env), array, 0, SONDE_SORT_VALUE(0),
			       REPORT_ROWS));
	for (; !sonde_walk_next(caller, array, 0, &more) && more; rows++)
		must(!sonde_walk_key(caller, array, 0, 0, caller->key) &&
		     !sonde_array_get(caller, array, &value) && value == count);
	must(rows == REPORT_ROWS);
	return (now() - start) / REPORT_ROWS;
}

static double empty(struct array_env *env, bool singly)
{
	struct sonde_caller *caller = reporter(env);
	double start = now();

	for (u32 key = 0; singly && key < REPORT_ROWS; key++) {
		caller->key[0] = key;
		must(!sonde_array_delete(caller, &env->array));
	}
	must(singly || !sonde_array_clear(caller, &env->array));
	must(!env->array.count);
	sonde_caller_cleanup(caller);
	return (now() - start) / REPORT_ROWS;
}

enum {
	HIT,
	REPORT_SPARSE,
	REPORT_DENSE,
	DELETE,
	CLEAR,
	FIGURES
};

static void round_with(u32 cpus, double *ns)
{
	struct array_env *env = counters(REPORT_ROWS, cpus);

	feed(env, 2);
	ns[REPORT_SPARSE] = report(env, 2);
	ns[DELETE] = empty(env, true);
	feed(env, cpus);
	ns[HIT] = feed(env, cpus);
	ns[REPORT_DENSE] = report(env, 2ull * cpus);
	ns[CLEAR] = empty(env, false);
	array_env_destroy(env);
}

static void by_cpus(void)
{
	double two[FIGURES];

	printf("\nWith %d keys: ns a hit or a row, and against 2 CPUs\n\n",
	       REPORT_ROWS);
	printf("%4s %16s %16s %16s %16s %16s\n", "CPUs", "hit",
	       "report, key on 2", "report, on all", "delete a[k]", "delete a");
	for (u32 cpus = 2; cpus <= MOST_CPUS; cpus *= 2) {
		double least[FIGURES], ns[FIGURES];

		for (int round = 0; round < ROUNDS; round++) {
			round_with(cpus, ns);
			for (int i = 0; i < FIGURES; i++)
				least[i] = round ? min(least[i], ns[i]) : ns[i];
		}
		if (cpus == 2)
			memcpy(two, least, sizeof(two));
		printf("%4u", cpus);
		for (int i = 0; i < FIGURES; i++)
			printf(" %9.1f %5.1fx", least[i], least[i] / two[i]);
		putchar('\n');
	}
}

int main(void)
{
	by_keys();
	by_cpus();
	return 0;
}
