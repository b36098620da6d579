// SPDX-License-Identifier: GPL-2.0
/*
 * forks MAPPINGS CHILDREN
 *
 * A process with that many more executable mappings forks that many children,
 * covers the mappings with others, and exits. Then each child calls getsid()
 * from inherit(), and runs /bin/true.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L

static char *map_code(char *at, long size, int flags, int fd)
{
	at = mmap(at, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | flags, fd, 0);
	if (at == MAP_FAILED)
		err(1, "mmap");
	return at;
}

static __attribute__((noinline)) void inherit(const int parent[2])
{
	char byte;

	close(parent[1]);
	must(read(parent[0], &byte, 1), "read");
	syscall(SYS_getsid, 0);
	must(execl("/bin/true", "true", NULL), "/bin/true");
}

static __attribute__((noinline)) void bequeath(long mappings, long children)
{
	char *area = map_code(NULL, mappings * PAGE, MAP_ANONYMOUS, -1);
	int program = must(open("/proc/self/exe", O_RDONLY), "open");
	int parent[2];

	for (long i = 0; i < mappings; i++)
		map_code(area + i * PAGE, PAGE, MAP_FIXED, program);
	must(pipe(parent), "pipe");
	while (children--)
		if (!must(fork(), "fork"))
			inherit(parent);
	map_code(area, mappings * PAGE, MAP_ANONYMOUS | MAP_FIXED, -1);
	exit(0);
}

int main(int argc, char **argv)
{
	int status, failed = 0;

	if (argc != 3)
		errx(2, "usage: forks MAPPINGS CHILDREN");
	must(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
	if (!must(fork(), "fork"))
		bequeath(number(argv[1]), number(argv[2]));
	while (wait(&status) > 0)
		failed |= status;
	return !!failed;
}
