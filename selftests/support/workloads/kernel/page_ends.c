// SPDX-License-Identifier: GPL-2.0
/*
 * page_ends
 *
 * Shows getsid a string of each length at each distance from a page's end, and
 * prints what a reader should find. After the page comes another, and then a hole.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096L
#define LONGEST 26

static void show(char *page_end, long distance, long length, long readable)
{
	char *string = page_end - distance;

	memset(page_end - LONGEST, '#', LONGEST + readable);
	for (long i = 0; i <= length && i < distance + readable; i++)
		string[i] = (char)(i < length ? 'a' + i : 0);
	if (length < distance + readable)
		printf("[%s] [%.9s]\n", string, string);
	else
		puts("fault");
	syscall(SYS_getsid, string);
}

int main(void)
{
	char *pages = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	must(mprotect(pages + 2 * PAGE, PAGE, PROT_NONE), "mprotect");
	for (long distance = 1; distance <= LONGEST; distance++) {
		for (long length = 0; length <= LONGEST; length++) {
			show(pages + PAGE, distance, length, LONGEST);
			show(pages + 2 * PAGE, distance, length, 0);
		}
	}
	return 0;
}
