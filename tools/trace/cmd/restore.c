// SPDX-License-Identifier: GPL-2.0
/* sonde trace restore */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "trace/dat/parse.h"
#include "trace/record/spool.h"

#define PAGE_LENGTH_MASK 0x3fffffff

static const struct usage usage = {
	.help = "Usage: sonde trace restore [-o FILE] [OUTPUT]\n"
		"       sonde trace restore [-o FILE] [-i HEAD] CPU-FILE...\n"
		"       sonde trace restore -c [-o HEAD]\n"
		"Make a file of a recording that was killed, or that filled the disk.\n"
		"The first form takes the name that it was recording to, trace.dat if none,\n"
		"and then removes OUTPUT.head, OUTPUT.names and OUTPUT.cpuN.\n\n"
		"  -o FILE   instead of OUTPUT or trace.dat; an earlier one is kept as FILE.old\n"
		"  -i HEAD   take the events' formats from HEAD, and not from this kernel\n"
		"  -c        only describe this kernel for -i, in trace-partial.dat\n\n"
		"Examples:\n"
		"  sonde trace restore slow.dat\n"
		"  sonde trace restore -o /mnt/roomy/slow.dat slow.dat\n"
		"  sonde trace restore -i trace-partial.dat trace.dat.cpu0 trace.dat.cpu1\n",
	.letters = "ci:o:",
};

struct restoration {
	struct tool *tool;
	struct dat_head head;
	int cpus;
	const char *paths[DAT_MAX_CPUS]; /* NULL for a CPU without pages */
	struct dat_pages pages[DAT_MAX_CPUS];
};

static int cannot_read(struct tool *tool, const char *path)
{
	return trace_fail(tool, NULL, "cannot read %s: %s", path,
			  strerror(errno));
}

/* The last table is a length, and that much text, which has no zeros. */
static void replace_names(struct arena *arena, struct dat_head *head,
			  const char *names)
{
	struct buffer *tables = &head->tables;

	for (size_t size = 0; size + 8 <= tables->length; size++) {
		size_t at = tables->length - size - 8;

		if (dat_number(head, tables->data + at, 8) != size)
			continue;
		tables->length = at;
		dat_add_number(arena, head, tables, strlen(names), 8);
		buffer_puts(arena, tables, names);
		return;
	}
}

static const char *head_of(struct tool *tool, const char *output)
{
	const char *path = spool_part(&tool->arena, output, "head");

	return access(path, F_OK) && errno == ENOENT ? NULL : path;
}

static int read_spool_head(struct restoration *job, const char *output)
{
	struct arena *arena = &job->tool->arena;
	const char *names;

	if (spool_check_idle(job->tool, output) ||
	    dat_read_file(job->tool, head_of(job->tool, output), &job->head,
			  &job->cpus))
		return -1;
	names = file_read(arena, spool_part(arena, output, "names"));
	if (names && *names)
		replace_names(arena, &job->head, names);
	return 0;
}

/* Under -m the file is a ring, and time steps back where it was last written. */
static off_t find_oldest(const struct dat_head *head, int fd, off_t size)
{
	uint64_t first = dat_read_number(head, fd, 0, DAT_PAGE_TIME_BYTES);
	off_t oldest = size;

	while (oldest > 0 && dat_read_number(head, fd, oldest - head->page_size,
				       DAT_PAGE_TIME_BYTES) < first)
		oldest -= head->page_size;
	return oldest == size ? 0 : oldest;
}

static int open_pages(struct restoration *job, int cpu)
{
	const struct dat_head *head = &job->head;
	struct dat_pages *pages = &job->pages[cpu];
	const char *path = job->paths[cpu];
	struct stat status;
	uint64_t length;
	off_t torn;

	pages->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (pages->fd < 0 || fstat(pages->fd, &status))
		return cannot_read(job->tool, path);
	length = dat_read_number(head, pages->fd, DAT_PAGE_TIME_BYTES,
			   head->tables.data[DAT_LONG_SIZE_AT]);
	if (!S_ISREG(status.st_mode) ||
	    (length & PAGE_LENGTH_MASK) > head->page_size)
		return trace_fail(
			job->tool,
			"a recording leaves those as OUTPUT.cpuN, and only if it is interrupted",
			"%s is not a file of one CPU's pages", path);
	torn = status.st_size % head->page_size;
	if (torn)
		diag_warning(
			&job->tool->diag, NOWHERE,
			"%s ends in a torn page of %lld bytes, which is left out",
			path, (long long)torn);
	pages->size = status.st_size - torn;
	pages->oldest = find_oldest(head, pages->fd, pages->size);
	pages->wrapped = pages->oldest;
	return 0;
}

static int assemble(struct restoration *job, const char *output)
{
	int result = 0;

	dat_allow_many_files();
	for (int cpu = 0; cpu < job->cpus && !result; cpu++)
		if (job->paths[cpu])
			result = open_pages(job, cpu);
	result = result ?:
			  dat_write_pages(job->tool, output, &job->head,
					  job->pages, job->cpus);
	for (int cpu = 0; cpu < job->cpus; cpu++)
		if (job->pages[cpu].fd > 0)
			close(job->pages[cpu].fd);
	return result;
}

static int restore_spool(struct restoration *job, const char *name,
			 const char *output)
{
	if (read_spool_head(job, name))
		return -1;
	for (int cpu = 0; cpu < job->cpus; cpu++) {
		const char *path =
			spool_cpu_part(&job->tool->arena, name, cpu);

		if (!access(path, F_OK) || errno != ENOENT)
			job->paths[cpu] = path;
	}
	if (assemble(job, output ?: name))
		return -1;
	spool_remove(job->tool, name, job->cpus);
	return 0;
}

/* The N of OUTPUT.cpuN, or -1. */
static int cpu_in_name(const char *path)
{
	const char *dot = strrchr(path, '.');
	char *end;
	long cpu;

	if (!dot || strncmp(dot, ".cpu", 4) != 0 ||
	    !isdigit((unsigned char)dot[4]))
		return -1;
	cpu = strtol(dot + 4, &end, 10);
	return *end || cpu >= DAT_MAX_CPUS ? -1 : (int)cpu;
}

/* Names come before order, since a shell puts cpu10 before cpu2. */
static int place_files(struct restoration *job, char **paths, int count)
{
	for (int i = 0; i < count; i++) {
		int named = cpu_in_name(paths[i]), cpu = named < 0 ? i : named;

		if (cpu >= DAT_MAX_CPUS)
			return trace_fail(job->tool, NULL, "too many files");
		if (job->paths[cpu])
			return trace_fail(job->tool, NULL,
					  "%s and %s are both of CPU %d",
					  job->paths[cpu], paths[i], cpu);
		if (access(paths[i], R_OK))
			return cannot_read(job->tool, paths[i]);
		job->paths[cpu] = paths[i];
		if (cpu >= job->cpus)
			job->cpus = cpu + 1;
	}
	return 0;
}

static int read_head(struct restoration *job, const char *input,
		     const char *cpu_file)
{
	struct tool *tool = job->tool;
	int cpus = job->cpus, result;
	const char *name = NULL;

	if (cpu_in_name(cpu_file) >= 0)
		name = arena_strndup(&tool->arena, cpu_file,
				     strrchr(cpu_file, '.') - cpu_file);
	if (input)
		result = dat_read_file(tool, input, &job->head, &job->cpus);
	else if (name && head_of(tool, name))
		result = read_spool_head(job, name);
	else
		result = kernel_header_read_all(tool, &job->head);
	if (cpus > job->cpus)
		job->cpus = cpus;
	return result;
}

static int restore(struct restoration *job, const char *input,
		   const char *output, char **words, int count)
{
	const char *name = count ? words[0] : USUAL_FILE;
	struct tool *tool = job->tool;

	if (input && !count)
		return trace_fail(tool, NULL, "-i needs the CPUs' files too");
	if (!input && count <= 1 && head_of(tool, name))
		return restore_spool(job, name, output);
	if (!input && count <= 1 && cpu_in_name(name) < 0)
		return trace_fail(
			tool,
			"if only the CPUs' files are left, name them: OUTPUT.cpu0 ...",
			"no recording to %s was interrupted: there is no %s.head",
			name, name);
	if (place_files(job, words, count) || read_head(job, input, name))
		return -1;
	return assemble(job, output ?: USUAL_FILE);
}

static int describe_kernel(struct tool *tool, const char *output)
{
	struct dat_head head;

	if (dat_check_path(tool, output) || kernel_header_read_all(tool, &head))
		return -1;
	return dat_write_pages(tool, output, &head, NULL, 0);
}

int trace_restore(struct tool *tool, int argc, char **argv)
{
	struct restoration *job = arena_new(&tool->arena, struct restoration);
	const char *input = NULL, *output = NULL;
	bool only_head = false;
	int flag, result;

	while ((flag = next_flag(tool, &usage, argc, argv)) != FLAG_END) {
		if (flag == 'c')
			only_head = true;
		else if (flag == 'i')
			input = optarg;
		else
			output = optarg;
	}
	job->tool = tool;
	if (!only_head)
		result = restore(job, input, output, argv + optind,
				 argc - optind);
	else if (input || optind < argc)
		result = trace_fail(
			tool, NULL,
			"-c describes this kernel, and takes neither -i nor files");
	else
		result = describe_kernel(tool, output ?: "trace-partial.dat");
	return result ? EXIT_FAILURE : EXIT_SUCCESS;
}
