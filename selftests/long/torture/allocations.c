// SPDX-License-Identifier: GPL-2.0
/*
 * allocations SEED [KIND or "insmod"]...
 *
 * Fails each allocation, and each copy to or from the caller, of each step of a
 * session in turn. The step must give a clean error, or the session must count
 * exactly; and nothing may be left behind.
 */
#include <glob.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "trial.h"

#define KNOBS "/sys/kernel/debug/"

struct step {
	const char *name;
	int (*run)(struct trial *t);
	bool fatal; /* the session may be of no use after its failure */
};

static const struct step steps[] = {
	{ "open", trial_open, false },	   { "LOAD", trial_load, false },
	{ "mmap", trial_map, false },	   { "START", trial_start, true },
	{ NULL, trial_work, false },	   { "queries", trial_query, false },
	{ "FINISH", trial_finish, false }, { NULL, trial_query, false },
	{ "close", trial_close, false },
};

enum {
	FINISH = 6,
	CLOSE = 8
};

static struct {
	long failed, refused, survived;
} total;

static long seed;
static int fail_nth;

/* The checkers' own allocations would be half of all, and must not fail. */
static void choose_caches(void)
{
	glob_t caches;

	CHECK(glob("/sys/kernel/slab/*/failslab", 0, NULL, &caches), ==, 0);
	for (char **path = caches.gl_pathv; *path; path++)
		if (!strstr(*path, "kmemleak") &&
		    !strstr(*path, "debug_objects"))
			CHECK(write_text(*path, "1"), ==, true);
	globfree(&caches);
	CHECK(write_text(KNOBS "failslab/cache-filter", "1"), ==, true);
}

static void set_knobs(void)
{
	static const char *const zeros[] = {
		KNOBS "failslab/verbose",
		KNOBS "failslab/ignore-gfp-wait",
		KNOBS "fail_page_alloc/verbose",
		KNOBS "fail_page_alloc/ignore-gfp-wait",
		KNOBS "fail_page_alloc/ignore-gfp-highmem",
		KNOBS "fail_page_alloc/min-order",
		KNOBS "fail_usercopy/verbose",
	};

	for (size_t i = 0; i < ARRAY_SIZE(zeros); i++)
		if (!write_text(zeros[i], "0"))
			die("%s: %m; this needs the debug kernel", zeros[i]);
	choose_caches();
	fail_nth = must(open("/proc/thread-self/fail-nth", O_RDWR), "fail-nth");
}

static void arm(long nth)
{
	char text[24];

	must(pwrite(fail_nth, text, sprintf(text, "%ld", nth), 0), "fail-nth");
}

/* Whether the failure came. If it comes only now, it came too late. */
static bool disarm(void)
{
	char left[24] = "";
	bool came = pread(fail_nth, left, sizeof(left) - 1, 0) > 0 &&
		    left[0] == '0';

	while (pwrite(fail_nth, "0", 1, 0) < 0)
		;
	return came;
}

static void count_outcome(int err, bool came)
{
	if (err && (!came || (err != ENOMEM && err != EFAULT)))
		die("%s", strerror(err));
	total.failed += came;
	total.refused += came && err;
	total.survived += came && !err;
}

/* Each kind of probe has an array and a key of its own sort. */
static void begin(struct trial *t, __u16 kind)
{
	static const enum key_kind keys[SONDE_PROBE_KINDS] = {
		[SONDE_PROBE_TRACEPOINT] = KEY_KERNEL_STACK,
		[SONDE_PROBE_FUNCTION] = KEY_NAME,
		[SONDE_PROBE_SYSCALL] = KEY_UNWOUND_STACK,
	};

	reseed(seed, kind);
	*t = (struct trial){ .call = &system_calls[0] };
	trial_begin(t);
	plan_probe(t, kind, kind % ARRAY_KINDS, keys[kind]);
	plan_end(t);
}

/*
 * Runs a session with the @nth allocation of one step failing. While that leaves
 * the session sound, the step is tried again with the next. Gives the number to
 * go on from, or 0 when the step has no more.
 */
static long run_session(__u16 kind, const struct step *target, long nth)
{
	static struct trial trial;
	struct trial *t = &trial;
	bool came = false;
	int err = 0;

	begin(t, kind);
	for (const struct step *step = steps; !err && step <= &steps[CLOSE];
	     step++) {
		if (step == &steps[CLOSE])
			check_counts(t);
		if (step != target) {
			CHECK(step->run(t), ==, 0);
			continue;
		}
		do {
			set_context("seed %ld, %s, allocation %ld of %s", seed,
				    kind_names[kind], nth, step->name);
			arm(nth++);
			err = step->run(t);
			came = disarm();
			count_outcome(err, came);
			/* A call whose answer is lost at the last has happened. */
		} while (err && err != EFAULT && !step->fatal);
	}
	trial_end(t);
	return came ? nth : 0;
}

static bool takes_kprobes(const struct trial *t)
{
	__u16 kind = t->b.probes[0].kind;

	return kind == SONDE_PROBE_KPROBE || kind == SONDE_PROBE_RETURN ||
	       kind == SONDE_PROBE_PROCESS_BEGIN ||
	       kind == SONDE_PROBE_PROCESS_END || t->b.load.limits.unwind_bytes;
}

/*
 * Taking the last kprobe off an ftrace site allocates, and if that fails the
 * kernel warns, in __disarm_kprobe_ftrace(). A twin session keeps the sites.
 */
static void start_twin(struct trial *twin, __u16 kind)
{
	begin(twin, kind);
	if (takes_kprobes(twin))
		CHECK(trial_open(twin)	       ?:
			      trial_load(twin) ?:
						 trial_start(twin),
		      ==, 0);
}

static void torture_step(__u16 kind, const struct step *step)
{
	static struct trial twin;
	long nth = 1;

	if (step == &steps[FINISH]) {
		start_twin(&twin, kind);
		while (nth)
			nth = run_session(kind, step, nth);
		trial_end(&twin);
	}
	while (nth) {
		nth = run_session(kind, step, nth);
		check_memory_returned();
	}
	check_nothing_left();
}

static void torture_kind(__u16 kind)
{
	printf("%-15s", kind_names[kind]);
	for (const struct step *step = steps; step <= &steps[CLOSE]; step++) {
		long before = total.failed;

		if (!step->name)
			continue;
		torture_step(kind, step);
		printf(" %s %ld", step->name, total.failed - before);
		if (step < &steps[FINISH])
			CHECK(total.failed, >, before);
	}
	printf("\n");
}

static void torture_insmod(void)
{
	long before = total.failed;
	struct stat image;
	bool came = true;
	void *bytes;
	int fd;

	/* The kernel warns if jump_label_add_module() gets none of these. */
	CHECK(write_text("/sys/kernel/slab/kmalloc-32/failslab", "0"), ==,
	      true);
	shell("strip -g -R .BTF -o /run/sonde.ko $BUILD/$(uname -r)/sonde.ko");
	fd = must(open("/run/sonde.ko", O_RDONLY), "/run/sonde.ko");
	must(fstat(fd, &image), "fstat");
	bytes = mmap(NULL, image.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE,
		     fd, 0);
	must(syscall(SYS_delete_module, "sonde", 0), "rmmod");
	for (long nth = 1; came; nth++) {
		int err;

		set_context("allocation %ld of insmod", nth);
		arm(nth);
		err = syscall(SYS_init_module, bytes, image.st_size, "") ?
			      errno :
			      0;
		came = disarm();
		count_outcome(err, came);
		CHECK(!access("/dev/sonde", F_OK), ==, !err);
		if (err)
			continue;
		run_session(SONDE_PROBE_BEGIN, NULL, 0);
		if (came)
			must(syscall(SYS_delete_module, "sonde", 0), "rmmod");
	}
	printf("%-15s %ld\n", "insmod", total.failed - before);
}

static bool chosen(const char *name, char **names)
{
	for (char **at = names; *at; at++)
		if (!strcasecmp(*at, name))
			return true;
	return !*names;
}

int main(int argc, char **argv)
{
	long bytes;

	if (argc < 2)
		die("usage: allocations SEED [KIND or insmod]...");
	seed = parse_number(argv[1]);
	set_context("seed %ld", seed);
	setlinebuf(stdout);
	set_knobs();
	find_probe_points();
	record_baseline();
	bytes = kernel_bytes();
	for (int kind = SONDE_PROBE_BEGIN; kind < SONDE_PROBE_KINDS; kind++)
		if (chosen(kind_names[kind], argv + 2))
			torture_kind(kind);
	if (chosen("insmod", argv + 2))
		torture_insmod();
	printf("%ld failures: %ld gave an error, and %ld a session that counted exactly\n",
	       total.failed, total.refused, total.survived);
	CHECK(total.refused, >, 0);
	check_nothing_left();
	check_kernel_bytes(bytes);
	return 0;
}
