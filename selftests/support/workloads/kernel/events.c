// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the kernel do a few things of one kind, on CPU 0 and at nice 5. They
 * lie between two calls of getsid(), so a script can leave out the rest.
 *
 * usage: events {files|disk|memory} PATH | events {tasks|allocations|signals}
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L
#define AREA ((char *)0x10000000)

static const char *path;

static void move_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

static char *map(char *at, long pages, int flags, int fd)
{
	if (mmap(at, pages * PAGE, PROT_READ | PROT_WRITE,
		 flags | MAP_FIXED_NOREPLACE, fd, 0) != at)
		err(1, "mmap");
	return at;
}

static char *map_area(void)
{
	return map(AREA, 4, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static void must_fail(long result, const char *what)
{
	if (result >= 0)
		errx(1, "%s did not fail", what);
}

static void files(void)
{
	struct iovec *parts = (struct iovec *)(map_area() + 3 * PAGE);
	int fd = must(open(path, O_RDWR), path), ends[2];

	parts[0] = (struct iovec){ AREA, 30 };
	parts[1] = (struct iovec){ AREA, 12 };
	must(write(fd, AREA, 100), "write");
	must(writev(fd, parts, 2), "writev");
	must(pread(fd, AREA, 500, 40), "pread");
	must(preadv(fd, parts, 2, 130), "preadv");
	must(pwrite(fd, AREA, 1, 3 * PAGE), "pwrite");
	must(ftruncate(fd, 0), "ftruncate");
	must(pipe(ends), "pipe");
	must_fail(read(ends[1], AREA, 7), "read");
}

/* @path is a device whose sector 200 is bad. */
static void disk(void)
{
	int fd = must(open(path, O_RDWR | O_DIRECT), path);

	must(pwrite(fd, map_area(), PAGE, 8 * 512L), "pwrite");
	must(pread(fd, AREA, 2 * PAGE, 64 * 512L), "pread");
	must_fail(pread(fd, AREA, 512, 200 * 512L), "pread");
}

static void memory(void)
{
	volatile char *area = map_area();
	int fd = must(open(path, O_RDONLY), path);
	char *heap = sbrk(0);

	area[1] = 1;
	area[PAGE + 3] = area[PAGE + 2];
	must(munmap(AREA, 4 * PAGE), "munmap");

	/* A write to a private mapping copies the file's page. */
	area = map(AREA + 16 * PAGE, 1, MAP_PRIVATE, fd);
	area[5] = area[4];

	heap += -(long)heap & (PAGE - 1);
	must(brk(heap + 3 * PAGE), "brk");
	printf("%p\n", heap);
}

static void *thread(void *unused)
{
	return unused;
}

static void child(int wake)
{
	char byte;

	must(read(wake, &byte, 1), "read");
	move_to(1);
	must(ptrace(PTRACE_TRACEME), "ptrace");
	raise(SIGSTOP);
	execl("/absent", "absent", NULL);
	execl("/bin/busybox", "sh", "-c", "exit 3", NULL);
	err(1, "busybox");
}

static void tasks(void)
{
	pthread_t id;
	int ends[2];
	pid_t pid;

	must_pthread(pthread_create(&id, NULL, thread, NULL), "a thread");
	must_pthread(pthread_join(id, NULL), "a thread");
	must(pipe(ends), "pipe");
	pid = must(fork(), "fork");
	if (!pid) {
		prctl(PR_SET_NAME, "child");
		child(ends[0]);
	}
	must(write(ends[1], "", 1), "write");
	must(waitpid(pid, NULL, 0), "waitpid");
	must(ptrace(PTRACE_DETACH, pid, 0L, 0L), "ptrace");
	must(waitpid(pid, NULL, 0), "waitpid");
}

/* An event of one CPU, and its buffer, are allocated on that CPU's node. */
static void allocations(void)
{
	struct perf_event_attr event = { .type = PERF_TYPE_SOFTWARE,
					 .size = sizeof(event),
					 .config = PERF_COUNT_SW_DUMMY };

	map(AREA, 2, MAP_SHARED,
	    must(syscall(SYS_perf_event_open, &event, 0, 0, -1, 0), "perf"));
	tasks();
}

static void handler(int number)
{
	(void)number;
}

static void handle(int number, int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	sigaddset(&action.sa_mask, SIGHUP);
	sigaddset(&action.sa_mask, SIGTERM);
	must(sigaction(number, &action, NULL), "sigaction");
}

/* The timer's signal is blocked, so it makes no difference when it comes. */
static void await_timer(void)
{
	struct itimerspec soon = { .it_value.tv_nsec = 1 };
	timer_t timer;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGALRM);
	must(sigprocmask(SIG_BLOCK, &set, NULL), "sigprocmask");
	must(sigpending(&(sigset_t){}), "sigpending");
	must(timer_create(CLOCK_MONOTONIC, NULL, &timer), "timer_create");
	must(timer_settime(timer, 0, &soon, NULL), "timer_settime");
	must(sigwaitinfo(&set, NULL), "sigwaitinfo");
}

static void signals(void)
{
	stack_t unmapped = { .ss_sp = AREA, .ss_size = 16 * PAGE };

	handle(SIGUSR1, SA_RESTART);
	must(kill(getpid(), SIGUSR1), "kill");
	must(syscall(SYS_tkill, gettid(), SIGWINCH), "tkill");
	must_fail(tgkill(getpid(), gettid(), 99), "tgkill");
	await_timer();

	handle(SIGSEGV, 0);
	handle(SIGUSR2, SA_ONSTACK);
	must(sigaltstack(&unmapped, NULL), "sigaltstack");
	must(kill(getpid(), SIGUSR2), "kill");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {
		{ "files", files },	{ "disk", disk },
		{ "memory", memory },	{ "tasks", tasks },
		{ "signals", signals }, { "allocations", allocations },
	};

	path = argc > 2 ? argv[2] : "";
	/* A buffer would come from the heap. */
	setbuf(stdout, NULL);
	move_to(0);
	must(setpriority(PRIO_PROCESS, 0, 5), "setpriority");
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) != 0)
			continue;
		getsid(0);
		kinds[i].run();
		getsid(0);
		return 0;
	}
	errx(2, "usage: events KIND [PATH]");
}
