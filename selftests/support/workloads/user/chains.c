// SPDX-License-Identifier: GPL-2.0
/*
 * A call chain here encodes a number: its frames are zero() and one(), with the
 * highest bit innermost, and leaf() on top.
 *
 * chains each DEPTH	walks chain number N (N % 3 + 1) times, for every N, and
 *			calls getppid at the end of each walk
 * chains spin DEPTH	prints "ready", then spins in random chains until killed
 */
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

#include "selftests/support/workloads/workload.h"

#define FRAME __attribute__((noinline, noclone))

/* Long enough that nearly every sample finds a chain at its full depth. */
#define SPINS 50000

static FRAME void leaf(long spins)
{
	volatile long left = spins;
	long nr = SYS_getppid;

	if (!spins)
		asm volatile("syscall" : "+a"(nr) : : "rcx", "r11", "memory");
	while (left)
		left--;
}

static void one(unsigned long bits, long depth, long spins);
static void zero(unsigned long bits, long depth, long spins);

static inline __attribute__((always_inline)) void
descend(unsigned long bits, long depth, long spins)
{
	if (!depth)
		leaf(spins);
	else
		(bits & 1 ? one : zero)(bits >> 1, depth - 1, spins);
}

static FRAME void zero(unsigned long bits, long depth, long spins)
{
	descend(bits, depth, spins);
}

static FRAME void one(unsigned long bits, long depth, long spins)
{
	descend(bits, depth, spins);
}

int main(int argc, char **argv)
{
	long depth;

	if (argc != 3)
		errx(2, "usage: chains {each|spin} DEPTH");
	depth = number(argv[2]);

	if (!strcmp(argv[1], "spin")) {
		puts("ready");
		fflush(stdout);
		for (;;)
			descend((random() << 31) | random(), depth, SPINS);
	}
	for (unsigned long n = 0; n < 1UL << depth; n++)
		for (unsigned long i = 0; i <= n % 3; i++)
			descend(n, depth, 0);
	return 0;
}
