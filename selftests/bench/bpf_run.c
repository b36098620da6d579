// SPDX-License-Identifier: GPL-2.0
/*
 * bpf_run OBJECT COMMAND...
 *
 * Attaches the programs of a BPF object, runs a command, and prints the
 * object's per-CPU map "counts", which is keyed by process name.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "selftests/workloads/workload.h"

static void run(char **argv)
{
	int status;
	pid_t pid;

	must_pthread(posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ),
		     argv[0]);
	must(waitpid(pid, &status, 0), "waitpid");
	if (status)
		errx(1, "%s failed", argv[0]);
}

static void print_counts(int map)
{
	int cpus = must(libbpf_num_possible_cpus(), "CPUs");
	unsigned long values[cpus];
	char name[16], *last = NULL;

	for (; !bpf_map_get_next_key(map, last, name); last = name) {
		unsigned long sum = 0;

		must(bpf_map_lookup_elem(map, name, values), "lookup");
		for (int cpu = 0; cpu < cpus; cpu++)
			sum += values[cpu];
		printf("%s %lu\n", name, sum);
	}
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
		if (!bpf_program__attach(program))
			err(1, "%s", bpf_program__name(program));

	run(argv + 2);
	print_counts(must(bpf_object__find_map_fd_by_name(object, "counts"),
			  "counts"));
	return 0;
}
