// SPDX-License-Identifier: GPL-2.0
/*
 * activity NAME... [report]
 *
 * Does work of a known size for the example scripts to see. It is named "worker"
 * only while it does, so figures that go by name leave out its start and its end.
 * "report" then waits for the tracer to add a match of $SHOWS to the file "out".
 */
#include <fcntl.h>
#include <regex.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "activity.h"

#define PATIENCE_S 60

static char truth[1024];

void record_truth(const char *name, long value)
{
	size_t used = strlen(truth);

	snprintf(truth + used, sizeof(truth) - used, "%s=%ld\n", name, value);
}

void be_named(const char *name)
{
	must(prctl(PR_SET_NAME, name), "prctl");
}

void move_to_cpu(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	must(sched_setaffinity(0, sizeof(set), &set), "sched_setaffinity");
}

void nap(long milliseconds)
{
	struct timespec time = { .tv_nsec = milliseconds * 1000000 };

	syscall(SYS_nanosleep, &time, NULL);
}

/* The C library's fork() makes calls of its own in the child. */
int spawn(void)
{
	return (int)must(syscall(SYS_fork), "fork");
}

void reap(int child)
{
	must(waitpid(child, NULL, 0), "waitpid");
}

static void await_report(void)
{
	static char text[1 << 20];
	int out = (int)must(open("out", O_RDONLY), "out");
	off_t from = lseek(out, 0, SEEK_END);
	regex_t shows;

	if (regcomp(&shows, getenv("SHOWS") ?: "", REG_EXTENDED | REG_NEWLINE))
		errx(2, "$SHOWS is no regular expression");
	do {
		long size;

		nap(200);
		size = must(pread(out, text, sizeof(text) - 1, from), "out");
		text[size] = '\0';
		while (size--)
			text[size] = text[size] ?: '\n';
	} while (regexec(&shows, text, 0, NULL, 0));
	regfree(&shows);
}

static const struct activity *find_activity(const char *name)
{
	static const struct activity *const kinds[] = { io_activities,
							memory_activities,
							net_activities,
							task_activities };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		for (const struct activity *c = kinds[i]; c->name; c++)
			if (!strcmp(c->name, name))
				return c;
	errx(2, "no activity named '%s'", name);
}

int main(int argc, char **argv)
{
	bool report = !strcmp(argv[argc - 1], "report");

	alarm(PATIENCE_S);
	record_truth("self", getpid());
	move_to_cpu(0);
	be_named("worker");
	for (int i = 1; i < argc - report; i++)
		find_activity(argv[i])->run();
	be_named("activity");
	if (report)
		await_report();
	dprintf((int)must(creat("truth", 0644), "truth"), "%s", truth);
	return 0;
}
