// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_run OBJECT COMMAND...
 *
 * Attaches the programs of a BPF object, runs a command, and prints whichever of
 * these maps the object has: "counts", per-CPU and by process name; "numbered", a
 * per-CPU array; and the ring "events". A uprobe is named after its function.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/long/bench/event.h"
#include "selftests/support/workloads/workload.h"

#define POLL_MS 100

static int print_event(void *context, void *data, size_t size)
{
	const struct event *event = data;

	(void)context;
	(void)size;
	printf("%u %s %s\n", event->pid, event->name, event->path);
	return 0;
}

static void run(char **argv, int events)
{
	struct ring_buffer *ring =
		events < 0 ? NULL :
			     ring_buffer__new(events, print_event, NULL, NULL);
	int status;
	pid_t pid;

	must_pthread(posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ),
		     argv[0]);
	while (!must(waitpid(pid, &status, ring ? WNOHANG : 0), "waitpid"))
		ring_buffer__poll(ring, POLL_MS);
	if (ring)
		ring_buffer__consume(ring);
	if (status)
		errx(1, "%s failed", argv[0]);
}

static unsigned long sum_of(int map, const void *key)
{
	int cpus = must(libbpf_num_possible_cpus(), "CPUs");
	unsigned long values[cpus], sum = 0;

	must(bpf_map_lookup_elem(map, key, values), "lookup");
	for (int cpu = 0; cpu < cpus; cpu++)
		sum += values[cpu];
	return sum;
}

static void print_counts(int map, bool named)
{
	char key[16], *last = NULL;

	for (; map >= 0 && !bpf_map_get_next_key(map, last, key); last = key)
		printf("%s %lu\n", named ? key : "count |", sum_of(map, key));
}

static struct bpf_link *attach(struct bpf_program *program, const char *path)
{
	LIBBPF_OPTS(bpf_uprobe_opts, options,
		    .func_name = bpf_program__name(program));

	if (strcmp(bpf_program__section_name(program), "uprobe") != 0)
		return bpf_program__attach(program);
	return bpf_program__attach_uprobe_opts(program, -1, path, 0, &options);
}

int main(int argc, char **argv)
{
	struct bpf_program *program;
	struct bpf_object *object;

	if (argc < 3)
		errx(2, "usage: bpf_run OBJECT COMMAND...");
	object = bpf_object__open(argv[1]);
	if (!object || bpf_object__load(object))
		err(1, "%s", argv[1]);
	bpf_object__for_each_program(program, object)
		if (!attach(program, argv[2]))
			err(1, "%s", bpf_program__name(program));

	run(argv + 2, bpf_object__find_map_fd_by_name(object, "events"));
	print_counts(bpf_object__find_map_fd_by_name(object, "counts"), true);
	print_counts(bpf_object__find_map_fd_by_name(object, "numbered"),
		     false);
	return 0;
}
