// SPDX-License-Identifier: GPL-2.0
/*
 * A process to ask questions about. It prints what /proc says of it, and then
 * calls getsid() with the address of some sample data, for a probe to answer.
 *
 * usage: described [WORD]...
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <uchar.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define HIGH_FD 200

static struct {
	char bytes[64];
	char16_t utf16[32];
	char32_t utf32[16];
	char16_t malformed[2];
} samples = {
	"a\0\"\n\377z",
	u"a\u00e9\u20ac\U0001f600",
	U"a\u00e9\u20ac\U0001f600",
	{ 0xd800 },
};

static void open_one_of_each(void)
{
	int ends[2];

	must(pipe(ends), "pipe");
	must(socket(AF_UNIX, SOCK_STREAM, 0), "socket");
	must(eventfd(0, 0), "eventfd");
	must(memfd_create("sample", 0), "memfd_create");
	must(open("/proc/self/ns/uts", O_RDONLY), "ns");
	must(open("/", O_RDONLY), "/");
	must(open("gone", O_CREAT | O_WRONLY, 0600), "gone");
	must(unlink("gone"), "unlink");
	must(dup2((int)must(open("/proc/version", O_RDONLY), "version"),
		  HIGH_FD),
	     "dup2");
}

static void print_files(void)
{
	char link[32], path[256];
	int count = 0;

	for (int fd = 0; fd <= HIGH_FD; fd++) {
		ssize_t length;

		snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
		length = readlink(link, path, sizeof(path));
		if (length < 0)
			continue;
		printf("%d %.*s\n", fd, (int)length, path);
		count++;
	}
	printf("%d open\n", count);
}

/* No page may come in between the two calls, as it could for a new function. */
static void print_memory_and_ask(void)
{
	int fd = (int)must(open("/proc/self/statm", O_RDONLY), "statm");
	char text[128] = "";

	syscall(SYS_read, fd, text, sizeof(text) - 1);
	syscall(SYS_close, fd);
	syscall(SYS_getsid, &samples);
	fputs(text, stdout);
}

int main(void)
{
	size_t size = 16 << 20;

	/* A probe cannot read what was never paged in. */
	must(mlock(&samples, sizeof(samples)), "mlock");
	if (mmap(NULL, size, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1,
		 0) == MAP_FAILED)
		err(1, "mmap");
	open_one_of_each();
	print_files();
	print_memory_and_ask();
	return 0;
}
