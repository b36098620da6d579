// SPDX-License-Identifier: GPL-2.0
/*
 * generated N [named]
 *
 * Calls getppid N times through two functions in anonymous memory, as a JVM
 * runs them: "interpreted" sets up a frame pointer, and calls "compiled", which
 * does not. A walk by frame pointer thus misses the first. With "named" they
 * are in a perf map. It makes N more calls directly.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define FRAME __attribute__((noinline, noclone))

typedef void caller_fn(void (*callee)(void));

extern const char interpreted[], compiled[], code_end[];

asm(".pushsection .rodata\n"
    "interpreted: push %rbp; mov %rsp, %rbp; call 1f; pop %rbp; ret\n"
    "compiled: 1: sub $8, %rsp; call *%rdi; add $8, %rsp; ret\n"
    "code_end:\n"
    ".popsection");

static FRAME void leaf(void)
{
	syscall(SYS_getppid);
}

static FRAME void enter(caller_fn *code)
{
	code(leaf);
}

static void write_map(const char *code)
{
	size_t first = (size_t)compiled - (size_t)interpreted;
	char path[32];
	FILE *map;

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	map = fopen(path, "w");
	if (!map)
		err(1, "%s", path);
	fprintf(map, "%lx %zx interpreted\n%lx %zx compiled\n",
		(unsigned long)code, first, (unsigned long)code + first,
		(size_t)code_end - (size_t)compiled);
	fclose(map);
}

int main(int argc, char **argv)
{
	size_t size = (size_t)code_end - (size_t)interpreted;
	void *code = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (argc < 2)
		errx(2, "usage: generated N [named]");
	if (code == MAP_FAILED)
		err(1, "mmap");
	memcpy(code, interpreted, size);
	if (argc > 2)
		write_map(code);
	for (long i = 0; i < number(argv[1]); i++) {
		enter((caller_fn *)code);
		leaf();
	}
	return 0;
}
