// SPDX-License-Identifier: GPL-2.0
/*
 * Problems for the ready scripts to find.
 *
 * trouble opens N PATH	opens PATH N times, and then "PATH/" once, which fails
 * trouble naps N	stops itself, sleeps N times, and stops itself again
 * trouble swaps N	has N pages swapped out, and reads them in read_back()
 * trouble hoards N	touches N pages
 * trouble connects N	from ports 7001 on, to port 7000 of 127.0.0.1
 * trouble resends N	from port 7002, until its SYN has been sent again N times
 * trouble crashes N	0: in libc, at address 0x10. 1: by abort(). 2: survives.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096
#define SERVER_PORT 7000

static const char *path;

static void opens(long count)
{
	char folder[8192] = "";

	while (count--)
		close((int)must(open(path, O_RDONLY), "open"));
	strncat(folder, path, sizeof(folder) - 2);
	folder[strlen(folder)] = '/';
	if (open(folder, O_RDONLY) >= 0)
		errx(1, "that is a folder");
}

static long voluntary_switches(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_SELF, &usage), "getrusage");
	return usage.ru_nvcsw;
}

/* A sleep that is over before the thread has left its CPU does not count. */
static void naps(long count)
{
	raise(SIGSTOP);
	for (long end = voluntary_switches() + count;
	     voluntary_switches() < end;)
		usleep(2000);
	raise(SIGSTOP);
}

static __attribute__((noinline)) char *fill(long pages)
{
	char *memory = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	madvise(memory, pages * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		memory[i * PAGE] = 1;
	return memory;
}

static void hoards(long pages)
{
	fill(pages);
}

static __attribute__((noinline)) long read_back(const volatile char *memory,
						long pages)
{
	long sum = 0;

	for (long i = 0; i < pages; i++)
		sum += memory[i * PAGE];
	return sum;
}

static void swaps(long pages)
{
	char *memory = fill(pages);

	must(madvise(memory, pages * PAGE, MADV_PAGEOUT), "madvise");
	if (read_back(memory, pages) != pages)
		errx(1, "the pages have changed");
}

static struct sockaddr_in loopback(long port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(port),
				     .sin_addr.s_addr =
					     htonl(INADDR_LOOPBACK) };
}

/* It closes with a reset, so its port is free at once. */
static int socket_at(long port, int flags)
{
	int fd = (int)must(socket(AF_INET, SOCK_STREAM | flags, 0), "socket");
	struct sockaddr_in address = loopback(port);
	struct linger reset = { .l_onoff = 1 };

	setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset));
	must(bind(fd, (void *)&address, sizeof(address)), "bind");
	return fd;
}

static int call_from(long port, int flags)
{
	struct sockaddr_in server = loopback(SERVER_PORT);
	int fd = socket_at(port, flags);

	if (connect(fd, (void *)&server, sizeof(server)) &&
	    errno != EINPROGRESS)
		err(1, "connect");
	return fd;
}

static void connects(long count)
{
	must(listen(socket_at(SERVER_PORT, 0), (int)count), "listen");
	for (long i = 1; i <= count; i++)
		call_from(SERVER_PORT + i, 0);
}

/* The first caller fills the listener's queue, so the second gets no answer. */
static void resends(long count)
{
	struct tcp_info info = {};
	socklen_t size = sizeof(info);
	int fd;

	must(listen(socket_at(SERVER_PORT, 0), 0), "listen");
	call_from(SERVER_PORT + 1, 0);
	fd = call_from(SERVER_PORT + 2, SOCK_NONBLOCK);
	while (info.tcpi_total_retrans < count) {
		usleep(10000);
		must(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size),
		     "getsockopt");
	}
}

static void survive(int signal)
{
	(void)signal;
	_exit(0);
}

static __attribute__((noinline)) void crashes(long how)
{
	static const char *volatile wild = (const char *)0x10;

	/* A program that dies in its first moment may have no unwind table yet. */
	usleep(500000);
	if (how == 1)
		abort();
	if (how == 2)
		signal(SIGSEGV, survive);
	_exit((int)strlen(wild));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(long count);
	} scenarios[] = {
		{ "opens", opens },	  { "naps", naps },
		{ "swaps", swaps },	  { "hoards", hoards },
		{ "connects", connects }, { "resends", resends },
		{ "crashes", crashes },
	};

	path = argc > 3 ? argv[3] : "";
	for (size_t i = 0; argc >= 3 && i < ARRAY_SIZE(scenarios); i++) {
		if (strcmp(argv[1], scenarios[i].name) != 0)
			continue;
		scenarios[i].play(number(argv[2]));
		return 0;
	}
	errx(2, "usage: trouble SCENARIO N");
}
