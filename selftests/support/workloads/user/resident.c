// SPDX-License-Identifier: GPL-2.0
/*
 * resident MODE N: settles in as servers do, waits for a line on stdin, and then
 * calls serve() and, from that, getppid() N times.
 *
 * plain	does nothing special
 * leaderless	leaves the work to two threads, and its main thread exits
 * remap	moves a copy of its text, and of libc's, over the original
 * overwrite	maps new memory over the page of serve(), and fills that again
 * jit		does it under generated code, which its perf map calls jitted
 * daemon	leaves the work to a grandchild, once that has lost its parent
 */
#define _GNU_SOURCE
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PAGE 4096ul
#define FRAME __attribute__((noipa))
#define OWN_PAGE __attribute__((section("own_page"), aligned(PAGE)))

static long rounds;
static pthread_barrier_t gate;

OWN_PAGE FRAME void serve(void)
{
	getppid();
}

/* So that nothing else shares that page. */
OWN_PAGE FRAME void next_page(void)
{
}

static FRAME void loop(void)
{
	for (long i = 0; i < rounds; i++)
		serve();
}

static void await_line(void)
{
	char byte;

	must(read(STDIN_FILENO, &byte, 1), "read");
}

static FRAME void plain(void)
{
	await_line();
	loop();
}

static FRAME void *worker(void *reads)
{
	if (reads)
		await_line();
	pthread_barrier_wait(&gate);
	loop();
	return NULL;
}

static void leaderless(void)
{
	pthread_t thread;

	pthread_barrier_init(&gate, NULL, 2);
	must_pthread(pthread_create(&thread, NULL, worker, &gate), "thread");
	must_pthread(pthread_create(&thread, NULL, worker, NULL), "thread");
	pthread_exit(NULL);
}

static char *map(void *at, size_t size)
{
	char *pages = mmap(at, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0),
			   -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	return pages;
}

static void move_copy_over(uintptr_t start, uintptr_t end)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	char *text = (char *)(start & -PAGE);
	size_t size = (end - (start & -PAGE) + PAGE - 1) & -PAGE;
	char *copy = memcpy(map(NULL, size), text, size);

	must(mprotect(copy, size, PROT_READ | PROT_EXEC), "mprotect");
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, text) !=
	    text)
		err(1, "mremap");
}

static int remap_object(struct dl_phdr_info *object,
			size_t size __attribute__((unused)),
			void *data __attribute__((unused)))
{
	if (*object->dlpi_name && !strstr(object->dlpi_name, "/libc.so"))
		return 0;
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
		uintptr_t start = object->dlpi_addr + segment->p_vaddr;

		if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X))
			move_copy_over(start, start + segment->p_memsz);
	}
	return 0;
}

static void remap(void)
{
	dl_iterate_phdr(remap_object, NULL);
	plain();
}

static void overwrite(void)
{
	static char saved[PAGE];

	memcpy(saved, serve, PAGE);
	memcpy(map(serve, PAGE), saved, PAGE);
	must(mprotect(serve, PAGE, PROT_READ | PROT_EXEC), "mprotect");
	plain();
}

static FRAME void jit(void)
{
	/* push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret */
	static const unsigned char code[] = { 0x55, 0x48, 0x89, 0xe5,
					      0xff, 0xd7, 0x5d, 0xc3 };
	void *page = memcpy(map(NULL, PAGE), code, sizeof(code));
	char path[32];
	FILE *names;

	must(mprotect(page, PAGE, PROT_READ | PROT_EXEC), "mprotect");
	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	names = fopen(path, "w");
	if (!names)
		err(1, "%s", path);
	fprintf(names, "%lx %zx jitted\n", (uintptr_t)page, sizeof(code));
	fclose(names);
	((void (*)(void (*)(void)))page)(plain);
}

/* Each waits for the end of a pipe: the orphan's, and the one that tells it so. */
static void daemonize(void)
{
	int orphaned[2], done[2];
	char byte;

	await_line();
	must(pipe(orphaned), "pipe");
	must(pipe(done), "pipe");
	if (!must(fork(), "fork")) {
		if (must(fork(), "fork"))
			_exit(0);
		close(orphaned[1]);
		must(read(orphaned[0], &byte, 1), "read");
		loop();
		_exit(0);
	}
	must(wait(NULL), "wait");
	close(orphaned[1]);
	close(done[1]);
	must(read(done[0], &byte, 1), "read");
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} modes[] = {
		{ "plain", plain },	 { "leaderless", leaderless },
		{ "remap", remap },	 { "overwrite", overwrite },
		{ "daemon", daemonize }, { "jit", jit },
	};

	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(modes); i++) {
		if (!strcmp(argv[1], modes[i].name)) {
			rounds = number(argv[2]);
			modes[i].run();
			return 0;
		}
	}
	errx(2, "usage: resident MODE N");
}
