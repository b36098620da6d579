// SPDX-License-Identifier: GPL-2.0
/*
 * soak SEED SECONDS SESSIONS_AN_HOUR
 *
 * Random sessions, several at once, while processes, CPUs and modules come and
 * go. A session's plan follows from the seed and its number; how sessions
 * interleave does not. A lane is a process that runs one session after another.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "trial.h"

#define TOOL_SESSION "$BUILD/torture/tool-session"
#define SECOND 1000000
#define GRACE_SECONDS 180

/* So that even a short soak has every kind of everything. */
#define FEWEST_SESSIONS (2 * SONDE_PROBE_KINDS)

static const char *const ending_names[ENDINGS] = {
	"stopped", "paused", "exited",	     "failed",
	"closed",  "killed", "killed early",
};

static struct totals {
	bool over;
	bool starting[PRIVATE_CALLS];
	__u64 begun, sessions, through_tool, balanced, overloaded;
	__u64 killed_in_start, endings[ENDINGS], kinds[SONDE_PROBE_KINDS];
	__u64 handled, skipped, records, dropped, probes_gone;
	__u64 hotplugs, reloads, execs, unprivileged, named, visits;
} * totals;

static long seed, deadline;

/* An unprivileged user gets the next kind of probe that they may have. */
static void plan_permitted(struct trial *t, __u16 kind, enum array_kind array,
			   enum key_kind key)
{
	while (getuid() &&
	       (is_privileged_kind(kind) || runs_in_unrelated_task(kind) ||
		kind == SONDE_PROBE_USER_RETURN))
		kind = 1 + kind % (SONDE_PROBE_KINDS - 1);
	plan_probe(t, kind, array,
		   getuid() && key == KEY_KERNEL_STACK ? KEY_NAME : key);
}

static void plan(struct trial *t, __u64 serial)
{
	/* User stacks take three kprobes, which are slow to come and go. */
	static const enum key_kind keys[] = {
		KEY_NUMBER, KEY_USER_STACK,    KEY_NAME, KEY_KERNEL_STACK,
		KEY_NUMBER, KEY_UNWOUND_STACK, KEY_NAME, KEY_KERNEL_STACK,
		KEY_NUMBER, KEY_NUMBER,	       KEY_NAME, KEY_KERNEL_STACK,
		KEY_NUMBER,
	};
	const __u32 kinds = SONDE_PROBE_KINDS - 1;

	plan_permitted(t, 1 + serial % kinds, serial % ARRAY_KINDS,
		       keys[serial % ARRAY_SIZE(keys)]);
	for (int more = ANY_OF(0, 1, 1, 2, 2, 7); more; more--)
		plan_permitted(t, 1 + below(kinds), below(ARRAY_KINDS),
			       ANY_IN(keys));
	plan_end(t);
}

static void record(const struct trial *t)
{
	const struct sonde_status *status = &t->status;

	COUNT_UP(totals->balanced, 1);
	COUNT_UP(totals->overloaded, status->stop_cause == SONDE_STOP_OVERLOAD);
	COUNT_UP(totals->handled, status->handled);
	COUNT_UP(totals->skipped, sum_of(status->skipped, SONDE_SKIP_CAUSES));
	COUNT_UP(totals->records, status->counts[SONDE_COUNT_PRINTED]);
	COUNT_UP(totals->dropped, records_dropped(status));
	COUNT_UP(totals->probes_gone, status->probes_gone);
	for (__u32 i = 0; i < COUNT(&t->b, GLOBALS); i++)
		COUNT_UP(totals->kinds[t->b.probes[i].kind],
			 t->probes[i].handled);
}

#define STEP(t, name)                                                   \
	do {                                                            \
		errno = trial_##name(t);                                \
		if (errno)                                              \
			die(#name ": %m; %s", (t)->b.load.reason.text); \
	} while (0)

static void own_session(int lane, __u64 serial, enum ending ending)
{
	static struct trial trial;
	struct trial *t = &trial;

	t->call = &system_calls[lane];
	t->ending = ending;
	/* Two users, so that neither exceeds the limit on sessions. */
	if (serial % 4 == 3)
		switch_user(USER_A + lane % 2);
	t->guarded = getuid() || one_in(5);
	t->named = !t->guarded && ending < ENDS_CLOSED && one_in(2);
	COUNT_UP(totals->unprivileged, !!getuid());
	COUNT_UP(totals->named, t->named);
	t->shares_points = true;
	trial_begin(t);
	plan(t, serial);
	STEP(t, open);
	STEP(t, load);
	STEP(t, map);
	totals->starting[lane] = true;
	STEP(t, start);
	totals->starting[lane] = false;
	if (t->named)
		STEP(t, rejoin);
	STEP(t, work);
	if (ending != ENDS_CLOSED) {
		STEP(t, finish);
		STEP(t, query);
		check_counts(t);
		record(t);
	}
	trial_end(t);
	_exit(0);
}

static bool goes_on(void)
{
	return seconds_now() < deadline || totals->begun < FEWEST_SESSIONS;
}

static void run_raw_sessions(int lane)
{
	/* A killed owner's worker must not live on into the next session. */
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	while (goes_on()) {
		__u64 serial = COUNT_UP(totals->begun, 1);
		enum ending ending;
		pid_t owner;

		reseed(seed, serial);
		ending = one_in(3) ? ENDS_STOPPED : below(ENDINGS);
		set_context("seed %ld, session %llu (%s)", seed, serial,
			    ending_names[ending]);
		owner = fork_dependent();
		if (!owner)
			own_session(lane, serial, ending);
		CHECK(wait_for(owner), ==, ending >= ENDS_KILLED ? SIGKILL : 0);
		while (wait(NULL) > 0)
			;
		COUNT_UP(totals->killed_in_start, totals->starting[lane]);
		totals->starting[lane] = false;
		COUNT_UP(totals->endings[ending], 1);
		COUNT_UP(totals->sessions, 1);
	}
}

static void run_tool_session(void)
{
	char command[128];

	snprintf(command, sizeof(command), TOOL_SESSION " %llu %u",
		 seed + totals->through_tool, below(1 << 15));
	shell(command);
	totals->through_tool++;
	COUNT_UP(totals->sessions, 1);
}

static void visit(const struct sonde_session_info *about)
{
	int fd = join_session(about->id, 0);
	struct sonde_status status;

	if (getuid())
		CHECK(about->uid, ==, getuid());
	if (fd == -ENOENT)
		return;
	CHECK(call(fd, SONDE_IOC_STATUS, &status), ==, 0);
	CHECK(call(fd, SONDE_IOC_FINISH, NULL), ==, EACCES);
	close(fd);
	COUNT_UP(totals->visits, 1);
}

static void visit_sessions(void)
{
	uid_t uid = ANY_OF(ROOT, USER_A);
	struct sonde_session_info about = {};
	pid_t child = fork_dependent();
	int viewer;

	if (child) {
		CHECK(wait_for(child), ==, 0);
		usleep(below(SECOND));
		return;
	}
	switch_user(uid);
	viewer = must(open("/dev/sonde", O_RDWR), "/dev/sonde");
	while (!call(viewer, SONDE_IOC_LIST, &about))
		visit(&about);
	_exit(0);
}

static void make_calls(void)
{
	for (int i = below(100); i; i--)
		syscall(system_calls[COMMON_CALL].number, 0);
	usleep(below(SECOND / 10));
}

static void fork_and_exec(void)
{
	pid_t child = fork_dependent();

	if (!child)
		_exit(execl("/bin/true", "true", NULL));
	CHECK(wait_for(child), ==, 0);
	totals->execs++;
	usleep(below(SECOND));
}

static void replug_cpu(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/online",
		 1 + below(sysconf(_SC_NPROCESSORS_CONF) - 1));
	CHECK(write_text(path, "0"), ==, true);
	usleep(below(SECOND));
	CHECK(write_text(path, "1"), ==, true);
	totals->hotplugs++;
	usleep(below(8 * SECOND));
}

static void reload_modules(void)
{
	usleep(below(8 * SECOND));
	unload_modules();
	load_modules();
	totals->reloads++;
}

static void start_load(void (*turn)(void), int series)
{
	if (fork_dependent())
		return;
	reseed(~seed, series);
	set_context("seed %ld, load %d", seed, series);
	do
		turn();
	while (!totals->over);
	_exit(0);
}

/* A task that waits killably escapes the kernel's own search for hung ones. */
static void show_stall(void)
{
	shell("for p in /proc/[0-9]*; do grep -sqa . $p/cmdline && "
	      "echo $p $(tr '\\0' ' ' <$p/cmdline) && head $p/stack; done; true");
	die("it has stalled");
}

static void interrupt(int signal __attribute__((unused)))
{
}

/* The loads go on for as long as the lanes do. */
static void run_all(void)
{
	static void (*const loads[])(void) = {
		run_tool_session, make_calls,	  fork_and_exec,
		replug_cpu,	  reload_modules, visit_sessions,
	};
	int status, ended = 0;

	for (size_t i = 0; i < ARRAY_SIZE(loads); i++)
		start_load(loads[i], i);
	for (int lane = 0; lane < PRIVATE_CALLS; lane++) {
		if (fork_dependent())
			continue;
		run_raw_sessions(lane);
		_exit(0);
	}
	while (wait(&status) > 0) {
		CHECK(status, ==, 0);
		totals->over = ++ended >= PRIVATE_CALLS;
	}
	if (errno == EINTR)
		show_stall();
}

static void report(long seconds)
{
	printf("%llu sessions in %ld s, %llu a minute; %llu through the tool\n",
	       totals->sessions, seconds, totals->sessions * 60 / seconds,
	       totals->through_tool);
	for (int i = 0; i < ENDINGS; i++)
		printf("%llu %s, ", totals->endings[i], ending_names[i]);
	printf("of which %llu in START\n", totals->killed_in_start);
	printf("%llu balanced, %llu of them ended by overload: %llu hits handled, "
	       "%llu skipped; %llu records read, %llu dropped\n",
	       totals->balanced, totals->overloaded, totals->handled,
	       totals->skipped, totals->records, totals->dropped);
	printf("%llu were unprivileged, %llu named; %llu visits\n",
	       totals->unprivileged, totals->named, totals->visits);
	printf("hits:");
	for (int i = SONDE_PROBE_BEGIN; i < SONDE_PROBE_KINDS; i++)
		printf(" %s %llu", kind_names[i], totals->kinds[i]);
	printf("\n%llu CPUs replugged, %llu execs, %llu module reloads that took "
	       "%llu probes\n",
	       totals->hotplugs, totals->execs, totals->reloads,
	       totals->probes_gone);
}

int main(int argc, char **argv)
{
	long began, seconds, bytes;

	if (argc != 4)
		die("usage: soak SEED SECONDS SESSIONS_AN_HOUR");
	seed = parse_number(argv[1]);
	seconds = parse_number(argv[2]);
	setlinebuf(stdout);
	set_context("seed %ld", seed);
	printf("seed %ld\n", seed);
	totals = shared_memory(sizeof(*totals));
	admit_unprivileged_users();
	load_modules();
	find_probe_points();
	record_baseline();
	CHECK(read_number("/sys/module/sonde/refcnt"), ==, 0);
	bytes = kernel_bytes();

	began = seconds_now();
	deadline = began + seconds;
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = interrupt },
		  NULL);
	alarm(seconds +
	      GRACE_SECONDS * parse_number(getenv("SLOWDOWN") ?: "1"));
	run_all();
	alarm(0);
	report(seconds_now() - began ?: 1);

	check_nothing_left();
	check_kernel_bytes(bytes);
	unload_modules();
	shell("rmmod sonde");
	CHECK(totals->sessions, >=, parse_number(argv[3]) * seconds / 3600);
	/* In so many sessions, chance cannot have left a kind out. */
	if (totals->sessions >= 1000)
		for (int i = SONDE_PROBE_BEGIN; i < SONDE_PROBE_KINDS; i++)
			CHECK(totals->kinds[i], >, 0);
	return 0;
}
