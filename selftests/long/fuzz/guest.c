// SPDX-License-Identifier: GPL-2.0
/*
 * fuzzer SEED SECONDS [EPISODE]
 *
 * An episode is a process with a session: it loads a random program or a mutant
 * of it, starts it, and fires its probes among random calls. What it does follows
 * from the seed and its number, so one can be run again by itself.
 */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "guest.h"

/* Enough for every opcode and every kind of probe. */
#define FEWEST_EPISODES (4 * SONDE_PROBE_KINDS)
#define MUTANTS 12
#define TURNS 24

/* A mutant's begin handler may loop for all of its 400 budgets. */
#define EPISODE_SECONDS 40

#define NOP 0x90
#define RET 0xc3

struct figures *figures;
int code_fd;
static char *code;

static void map_code(void)
{
	char page[PAGE];

	memset(page, NOP, PAGE);
	page[PAGE - 1] = (char)RET;
	code_fd = must(memfd_create("code", 0), "memfd_create");
	must(write(code_fd, page, PAGE), "write");
	code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, code_fd, 0);
	must((long)code, "mmap");
}

static void fire_probes(void)
{
	((void (*)(void))(code + PAGE - 4))();
	syscall(system_calls[below(2)].number, odd_number(), 0);
	if (one_in(12)) {
		pid_t child = must(fork(), "fork");

		if (!child)
			_exit(0);
		wait_for(child);
	}
}

struct thread {
	struct target *target;
	__u64 seed;
};

static void *take_turns(void *data)
{
	struct thread *thread = data;

	reseed(thread->seed, 0);
	for (int i = 0; i < TURNS; i++) {
		fire_probes();
		for (int calls = below(8); calls; calls--)
			random_call(thread->target);
	}
	return NULL;
}

static void make_program(struct build *b, __u16 kind)
{
	static const char metadata[] = "hello";

	generate(b, kind);
	if (!one_in(3))
		return;
	strcpy(b->load.name, "episode");
	b->load.metadata = (struct sonde_buffer){ (uintptr_t)metadata,
						  sizeof(metadata), 0 };
	b->load.duration = ANY_OF(0, 0, 1, 50000000, -1);
	COUNT_UP(figures->named, 1);
}

/* For an unprivileged user's mutated program that the module accepted. */
static void check_confined(const struct build *b)
{
	const __u32 *operands = b->operands;

	CHECK(b->load.flags, ==, 0);
	for (__u32 i = 0; i < COUNT(b, PROBES); i++)
		CHECK(is_privileged_kind(b->probes[i].kind), ==, false);
	for (__u32 i = 0; i < COUNT(b, INSNS); operands += b->insns[i++].count)
		CHECK(is_privileged_insn(b->insns[i].op, operands), ==, false);
}

/* Returns the program that was loaded: a mutant, or else the valid one. */
static struct build *load(struct target *target, __u16 kind)
{
	static struct build b, sound;
	bool keeps_mutant = one_in(2);

	make_program(&b, kind);
	sound = b;
	for (int i = 0; i < MUTANTS; i++) {
		mutate_program(&b);
		COUNT_UP(figures->mutants, 1);
		if (!checked_call(target, SONDE_IOC_LOAD, &b.load)) {
			COUNT_UP(figures->mutants_loaded, 1);
			if (getuid())
				check_confined(&b);
			if (keeps_mutant)
				return &b;
			close(target->fd);
			target->fd = must(open("/dev/sonde", O_RDWR), "open");
		}
		b = sound;
	}
	if (checked_call(target, SONDE_IOC_LOAD, &b.load))
		die("a sound program was refused: %s", b.load.reason.text);
	return &b;
}

static void note_started(const struct build *b)
{
	COUNT_UP(figures->started, 1);
	for (__u32 i = 0; i < ROOM && b->insns[i].op; i++)
		COUNT_UP(figures->opcodes[b->insns[i].op % SONDE_OP_END], 1);
	for (__u32 i = 0; i < ARRAY_SIZE(b->probes); i++)
		COUNT_UP(figures->kinds[b->probes[i].kind % SONDE_PROBE_KINDS],
			 1);
}

static void check_records(const struct target *target,
			  const struct sonde_status *status)
{
	__u64 records = 0;

	for (__u32 i = 0; i < status->rings; i++) {
		__u32 size = ring_size(target->b, i);
		void *ring = map_ring(target->fd, i, PAGE + size);

		must((long)ring, "mmap");
		records += take_records(ring, size, NULL, NULL);
	}
	CHECK(records + status->counts[SONDE_COUNT_OVERWRITTEN], ==,
	      status->counts[SONDE_COUNT_PRINTED]);
	COUNT_UP(figures->records, records);
}

static void check_counts(struct target *target)
{
	struct sonde_probe_status probe;
	struct sonde_probe_query query = { (uintptr_t)&probe, 0, 1,
					   sizeof(probe), 0 };
	struct sonde_status status = status_of(target->fd);
	__u64 handled = 0, skipped = 0;

	for (; !call(target->fd, SONDE_IOC_PROBES, &query); query.first++) {
		handled += probe.handled;
		skipped += probe.skipped;
	}
	CHECK(query.first, ==, COUNT(target->b, PROBES));
	CHECK(handled, ==, status.handled);
	CHECK(skipped, ==, sum_of(status.skipped, SONDE_SKIP_CAUSES));
	CHECK(status.errors, <=, handled);
	CHECK(status.memory, ==, target->b->load.estimate.total);
	if (status.errors > target->b->load.limits.maxerrors)
		CHECK(status.stop_cause, ==, SONDE_STOP_ERRORS);
	if (!target->scribbled)
		check_records(target, &status);
	COUNT_UP(figures->balanced, 1);
	COUNT_UP(figures->hits, handled);
	COUNT_UP(figures->faults, status.errors);
}

/* Two threads that start from nothing, and race to load and to start. */
static void prepare_race(struct target *target, __u16 kind)
{
	static struct build b;

	make_program(&b, kind);
	target->b = &b;
	target->alone = false;
	target->closing = one_in(2);
}

static void prepare_in_turn(struct target *target, __u16 kind)
{
	struct sonde_reason reason = {};

	target->b = load(target, kind);
	if (!checked_call(target, SONDE_IOC_START, &reason))
		note_started(target->b);
	target->alone = one_in(2);
	target->closing = !target->alone && one_in(4);
}

static void run_episode(__u64 number)
{
	__u16 kind = 1 + number % (SONDE_PROBE_KINDS - 1);
	struct target target = { .alone = true, .scribbled = one_in(4) };
	struct thread first = { &target, random_word() };
	struct thread second = { &target, random_word() };
	bool races = one_in(6);
	pthread_t other = 0;

	alarm(EPISODE_SECONDS);
	if (number % 4 == 3) {
		switch_user(USER_A);
		map_code();
		COUNT_UP(figures->unprivileged, 1);
	}
	target.fd = must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	(races ? prepare_race : prepare_in_turn)(&target, kind);
	if (!target.alone)
		CHECK(pthread_create(&other, NULL, take_turns, &second), ==, 0);
	if (target.closing) {
		usleep(below(20000));
		must(dup2(open("/dev/null", O_RDWR), target.fd), "dup2");
	}
	take_turns(&first);
	if (!target.alone)
		pthread_join(other, NULL);
	if (target.closing || races)
		return;
	target.alone = true;
	checked_call(&target, SONDE_IOC_FINISH, NULL);
	check_counts(&target);
}

static void forget_named(void)
{
	int viewer = must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	struct sonde_session_info about = {};

	while (!call(viewer, SONDE_IOC_LIST, &about)) {
		int fd = join_session(about.id, 0);

		if (fd >= 0 && *about.name)
			CHECK(call(fd, SONDE_IOC_FORGET, NULL), ==, 0);
		close(fd);
	}
	close(viewer);
}

static void spawn_episode(long seed, __u64 number)
{
	pid_t child;
	int status;

	set_context("seed %ld, episode %llu", seed, number);
	reseed(seed, number);
	child = fork_dependent();
	if (!child) {
		run_episode(number);
		_exit(0);
	}
	status = wait_for(child);
	if (status == SIGALRM)
		printf("episode %llu was cut short\n", number);
	else
		CHECK(status, ==, 0);
	figures->cut_short += status == SIGALRM;
	figures->episodes++;
	forget_named();
	check_memory_returned();
}

static void report(void)
{
	const struct figures *f = figures;

	printf("%llu episodes, %llu cut short; %llu mutants, of which %llu loaded\n",
	       f->episodes, f->cut_short, f->mutants, f->mutants_loaded);
	printf("%llu of them unprivileged, %llu named; %llu joins\n",
	       f->unprivileged, f->named, f->joined);
	printf("%llu ioctls, of which %llu succeeded; %llu mmaps, %llu polls\n",
	       sum_of(f->calls, IOCTLS), sum_of(f->successes, IOCTLS), f->maps,
	       f->polls);
	printf("%llu programs started; %llu balanced, with %llu hits, %llu faults, %llu records\n",
	       f->started, f->balanced, f->hits, f->faults, f->records);
}

static void check_coverage(void)
{
#define COVERED(number, name, operands, ...) \
	CHECK(figures->opcodes[SONDE_OP_##name], >, 0);
	SONDE_OPCODES(COVERED)
#undef COVERED
	for (int kind = SONDE_PROBE_BEGIN; kind < SONDE_PROBE_KINDS; kind++) {
		set_context_detail(kind_names[kind]);
		CHECK(figures->kinds[kind], >, 0);
	}
	set_context_detail(NULL);
	for (size_t ioctl = 1; ioctl < IOCTLS; ioctl++)
		if (!figures->successes[ioctl] ||
		    figures->successes[ioctl] == figures->calls[ioctl])
			die("ioctl %zu has not both succeeded and failed",
			    ioctl);
	CHECK(figures->cut_short * 10, <, figures->episodes);
}

int main(int argc, char **argv)
{
	long seed, deadline;

	if (argc != 3 && argc != 4)
		die("usage: fuzzer SEED SECONDS [EPISODE]");
	seed = parse_number(argv[1]);
	set_context("seed %ld", seed);
	printf("seed %ld\n", seed);
	figures = shared_memory(sizeof(*figures));
	admit_unprivileged_users();
	map_code();
	find_probe_points();
	record_baseline();
	deadline = seconds_now() + parse_number(argv[2]);
	do
		spawn_episode(seed, argv[3] ? (__u64)parse_number(argv[3]) :
					      figures->episodes);
	while (seconds_now() < deadline ||
	       (!argv[3] && figures->episodes < FEWEST_EPISODES));
	report();
	set_context("seed %ld", seed);
	check_nothing_left();
	if (!argv[3])
		check_coverage();
	return 0;
}
