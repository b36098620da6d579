// SPDX-License-Identifier: GPL-2.0
/*
 * device_memory PHYSICAL_ADDRESS...
 *
 * Reads a word of a small page and of a huge one, then one at each address
 * through /dev/mem. After each it calls getsid with the word's address.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L
#define HUGE_PAGE (512 * PAGE)

static void *map(size_t size, int fd, long offset)
{
	void *at = mmap(NULL, size, PROT_READ | PROT_WRITE,
			fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd,
			offset);

	if (at == MAP_FAILED)
		err(1, "cannot map %#lx", offset);
	return at;
}

static void show(const volatile int *word)
{
	(void)*word;
	syscall(SYS_getsid, word);
}

int main(int argc, char **argv)
{
	int fd = (int)must(open("/dev/mem", O_RDWR), "/dev/mem");
	char *room = map(2 * HUGE_PAGE, -1, 0);
	int *small = map(PAGE, -1, 0);
	int *huge = (int *)(room + (-(long)room & (HUGE_PAGE - 1)));

	madvise(huge, HUGE_PAGE, MADV_HUGEPAGE);
	*small = 1;
	show(small);
	huge[PAGE] = 2;
	show(huge + PAGE);
	for (int i = 1; i < argc; i++)
		show(map(PAGE, fd, number(argv[i])));
	return 0;
}
