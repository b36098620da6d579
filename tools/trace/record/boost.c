// SPDX-License-Identifier: GPL-2.0
/*
 * Boosts kernel threads, so that a write to tracefs cannot hang.
 *
 * To resize a buffer, or to end a function tracer, the kernel waits for a
 * worker on every CPU. If real-time tasks are not throttled, a busy-polling one
 * can keep that worker from ever running, and the caller cannot be killed.
 *
 * So during such a call a thread looks for per-CPU kernel threads that starve,
 * and gives each a small share of its CPU until it sleeps. The module does the
 * same for its own hooks, but a recording does not need the module.
 */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"
#include "host/process/threads.h"
#include "trace/record/setup.h"

/* A thread is starved if it has been runnable this long, and has not run. */
#define STARVED_MS 50
#define LONGEST_BOOST_MS 1000
#define MILLISECOND UINT64_C(1000000)
#define PF_NO_SETAFFINITY 0x04000000

/* The kernel's struct sched_attr, whose header clashes with libc's. */
struct policy {
	uint32_t size, policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime, deadline, period;
};

/* Only SCHED_DEADLINE runs ahead of the highest real-time priority. */
static const struct policy boosted_policy = {
	.size = sizeof(boosted_policy),
	.policy = SCHED_DEADLINE,
	.runtime = MILLISECOND,
	.deadline = 10 * MILLISECOND,
	.period = 10 * MILLISECOND,
};

struct candidate {
	pid_t pid;
	const char *schedstat; /* its run times, which change if it runs */
	struct policy original;
	bool boosted;
};

static pthread_t watcher;
static int ended = -1; /* an eventfd, while there is a watcher */

static const char *read_proc(struct arena *arena, pid_t pid, const char *file)
{
	return file_read(arena, arena_printf(arena, "/proc/%d/%s", pid, file)) ?:
		       "";
}

static bool is_runnable_and_bound(struct arena *arena, pid_t pid)
{
	const char *stat = read_proc(arena, pid, "stat");

	return *stat_field(stat, STAT_STATE) == 'R' &&
	       strtoul(stat_field(stat, STAT_FLAGS), NULL, 10) &
		       PF_NO_SETAFFINITY;
}

static void boost_if_starved(struct arena *arena, struct candidate *candidate)
{
	pid_t pid = candidate->pid;

	candidate->boosted =
		!strcmp(read_proc(arena, pid, "schedstat"),
			candidate->schedstat) &&
		is_runnable_and_bound(arena, pid) &&
		!syscall(SYS_sched_getattr, pid, &candidate->original,
			 sizeof(candidate->original), 0) &&
		candidate->original.policy != SCHED_DEADLINE &&
		!syscall(SYS_sched_setattr, pid, &boosted_policy, 0);
}

/* Waits until the thread sleeps, since it might hold a lock until then. */
static void end_boost(struct arena *arena, struct candidate *candidate, int *ms)
{
	while (is_runnable_and_bound(arena, candidate->pid) &&
	       ++*ms < LONGEST_BOOST_MS)
		usleep(1000);
	/* Writing the time slice back would make it a custom one. */
	candidate->original.runtime = 0;
	syscall(SYS_sched_setattr, candidate->pid, &candidate->original, 0);
}

static bool sleep_unless_ended(void)
{
	return !poll(&(struct pollfd){ .fd = ended, .events = POLLIN }, 1,
		     STARVED_MS);
}

static void boost_starved(void)
{
	VEC(struct candidate) all = {};
	struct thread_list processes = {};
	struct arena arena = {};
	int ms = 0;

	processes_of_host(&arena, &processes);
	vec_for_each(pid, &processes.tids)
		if (is_runnable_and_bound(&arena, *pid))
			vec_push(&arena, &all,
				 (struct candidate){
					 .pid = *pid,
					 .schedstat = read_proc(&arena, *pid,
								"schedstat") });
	if (all.count && sleep_unless_ended())
		vec_for_each(candidate, &all)
			boost_if_starved(&arena, candidate);
	vec_for_each(candidate, &all)
		if (candidate->boosted)
			end_boost(&arena, candidate, &ms);
	arena_free(&arena);
}

static void *watch(void *unused)
{
	while (sleep_unless_ended())
		boost_starved();
	return unused;
}

/* If real-time tasks are throttled, the threads get to run within a second. */
static bool may_starve(void)
{
	uint32_t runtime;

	/* The file has -1 if there is no throttling. */
	return !file_read_number("/proc/sys/kernel/sched_rt_runtime_us",
				 &runtime);
}

void boost_begin(void)
{
	sigset_t all, before;
	int saved = errno;

	ended = may_starve() ? eventfd(0, EFD_CLOEXEC) : -1;
	if (ended >= 0) {
		sigfillset(&all);
		pthread_sigmask(SIG_BLOCK, &all, &before);
		if (pthread_create(&watcher, NULL, watch, NULL)) {
			close(ended);
			ended = -1;
		}
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	}
	errno = saved;
}

void boost_end(void)
{
	int saved = errno;

	if (ended < 0)
		return;
	eventfd_write(ended, 1);
	pthread_join(watcher, NULL);
	close(ended);
	ended = -1;
	errno = saved;
}
