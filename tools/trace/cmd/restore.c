// SPDX-License-Identifier: GPL-2.0
/* sonde trace restore: joins the parts of an interrupted recording. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "trace/cmd/commands.h"
#include "trace/dat/parse.h"
#include "trace/record/spool.h"

#define PAGE_LENGTH_MASK 0x3fffffff

struct restore_job {
	struct tool *tool;
	const char *input, *output;
	bool only_header;
	struct dat_header header;
	int cpus;
	const char *paths[DAT_MAX_CPUS]; /* NULL for a CPU without pages */
	struct dat_pages pages[DAT_MAX_CPUS];
};

static const char *header_path(struct tool *tool, const char *output)
{
	const char *path = spool_part(&tool->arena, output, "head");

	return access(path, F_OK) && errno == ENOENT ? NULL : path;
}

static int read_spool_header(struct restore_job *job, const char *output)
{
	struct arena *arena = &job->tool->arena;
	const char *names;

	if (spool_check_idle(job->tool, output) ||
	    dat_read_file(job->tool, header_path(job->tool, output),
			  &job->header, &job->cpus))
		return -1;
	names = file_read(arena, spool_part(arena, output, "names"));
	if (names && *names)
		dat_set_names(arena, &job->header, names);
	return 0;
}

/* Under -m the file is a ring, which starts where the timestamps step back. */
static off_t find_oldest(const struct dat_header *header, int fd, off_t size)
{
	uint64_t first = dat_read_number(header, fd, 0, DAT_PAGE_TIME_BYTES);
	off_t oldest = size;

	while (oldest > 0 &&
	       dat_read_number(header, fd, oldest - header->page_size,
			       DAT_PAGE_TIME_BYTES) < first)
		oldest -= header->page_size;
	return oldest == size ? 0 : oldest;
}

static int open_pages(struct restore_job *job, int cpu)
{
	const struct dat_header *header = &job->header;
	struct dat_pages *pages = &job->pages[cpu];
	const char *path = job->paths[cpu];
	struct stat status;
	uint64_t length;
	off_t torn;

	pages->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (pages->fd < 0 || fstat(pages->fd, &status))
		return dat_cannot_read(job->tool, path, errno);
	length = dat_read_number(header, pages->fd, DAT_PAGE_TIME_BYTES,
				 header->tables.data[DAT_LONG_SIZE_OFFSET]);
	if (!S_ISREG(status.st_mode) ||
	    (length & PAGE_LENGTH_MASK) > header->page_size)
		return tool_error(
			job->tool,
			"a recording leaves those as OUTPUT.cpuN, and only if it is interrupted",
			"%s is not a file of one CPU's pages", path);
	torn = status.st_size % header->page_size;
	if (torn)
		tool_warning(
			job->tool, NULL,
			"%s ends in a torn page of %lld bytes, which is left out",
			path, (long long)torn);
	pages->size = status.st_size - torn;
	pages->oldest = find_oldest(header, pages->fd, pages->size);
	pages->wrapped = pages->oldest;
	return 0;
}

static int assemble(struct restore_job *job, const char *output)
{
	dat_allow_many_files();
	for (int cpu = 0; cpu < job->cpus; cpu++)
		if (job->paths[cpu] && open_pages(job, cpu))
			return -1;
	return dat_write_pages(job->tool, output, &job->header, job->pages,
			       job->cpus);
}

static int restore_spool(struct restore_job *job, const char *name,
			 const char *output)
{
	if (read_spool_header(job, name))
		return -1;
	for (int cpu = 0; cpu < job->cpus; cpu++) {
		const char *path = spool_cpu_part(&job->tool->arena, name, cpu);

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

/* A file's name decides its CPU, since a shell sorts cpu10 before cpu2. */
static int assign_cpus(struct restore_job *job, char **paths, int count)
{
	for (int i = 0; i < count; i++) {
		int named = cpu_in_name(paths[i]), cpu = named < 0 ? i : named;

		if (cpu >= DAT_MAX_CPUS)
			return tool_error(job->tool, NULL, "too many files");
		if (job->paths[cpu])
			return tool_error(job->tool, NULL,
					  "%s and %s are both of CPU %d",
					  job->paths[cpu], paths[i], cpu);
		if (access(paths[i], R_OK))
			return dat_cannot_read(job->tool, paths[i], errno);
		job->paths[cpu] = paths[i];
		if (cpu >= job->cpus)
			job->cpus = cpu + 1;
	}
	return 0;
}

static int read_header(struct restore_job *job, const char *input,
		       const char *cpu_file)
{
	struct tool *tool = job->tool;
	int cpus = job->cpus, result;
	const char *name = NULL;

	if (cpu_in_name(cpu_file) >= 0)
		name = arena_strndup(&tool->arena, cpu_file,
				     strrchr(cpu_file, '.') - cpu_file);
	if (input)
		result = dat_read_file(tool, input, &job->header, &job->cpus);
	else if (name && header_path(tool, name))
		result = read_spool_header(job, name);
	else
		result = kernel_header_read_all(tool, &job->header);
	if (cpus > job->cpus)
		job->cpus = cpus;
	return result;
}

static int restore(struct restore_job *job, char **operands, int count)
{
	const char *input = job->input, *output = job->output;
	const char *name = count ? operands[0] : DAT_DEFAULT_FILE;
	struct tool *tool = job->tool;

	if (input && !count)
		return tool_error(tool, NULL, "-i needs the CPUs' files too");
	if (!input && count <= 1 && header_path(tool, name))
		return restore_spool(job, name, output);
	if (!input && count <= 1 && cpu_in_name(name) < 0)
		return tool_error(
			tool,
			"if only the CPUs' files are left, name them: OUTPUT.cpu0 ...",
			"no recording to %s was interrupted: there is no %s.head",
			name, name);
	if (assign_cpus(job, operands, count) || read_header(job, input, name))
		return -1;
	return assemble(job, output ?: DAT_DEFAULT_FILE);
}

static int describe_kernel(struct restore_job *job)
{
	const char *output = job->output ?: "trace-partial.dat";

	if (dat_check_path(job->tool, output) ||
	    kernel_header_read_all(job->tool, &job->header))
		return -1;
	return dat_write_pages(job->tool, output, &job->header, NULL, 0);
}

static const struct option_spec options[] = {
	{ 'o', NULL, "FILE",
	  "write this instead of OUTPUT or trace.dat; an earlier file is kept as FILE.old",
	  STORE_PATH(struct restore_job, output) },
	{ 'i', NULL, "HEAD",
	  "take the events' formats from HEAD, and not from this kernel",
	  STORE_PATH(struct restore_job, input) },
	{ 'c', NULL, NULL,
	  "only write this kernel's header, for -i, to trace-partial.dat",
	  STORE_TRUE(struct restore_job, only_header) },
	{}
};

static const struct command_syntax syntax = {
	.name = "trace restore",
	.usage =
		"Usage: sonde trace restore [-o FILE] [OUTPUT]\n"
		"       sonde trace restore [-o FILE] [-i HEAD] CPU-FILE...\n"
		"       sonde trace restore -c [-o HEAD]\n"
		"Recover a recording that was killed, or that filled the disk.\n"
		"The first form takes the name that it was recording to, trace.dat by default,\n"
		"and afterwards removes OUTPUT.head, OUTPUT.names and OUTPUT.cpuN.\n",
	.examples =
		"Examples:\n"
		"  sonde trace restore slow.dat\n"
		"  sonde trace restore -o /mnt/roomy/slow.dat slow.dat\n"
		"  sonde trace restore -i trace-partial.dat trace.dat.cpu0 trace.dat.cpu1\n",
	.options = options,
	.most_operands = ANY_OPERANDS,
	.complete = COMPLETE_FILE,
	.is_subset = true,
};

int trace_restore(struct tool *tool, int argc, char **argv)
{
	struct restore_job *job = arena_new(&tool->arena, struct restore_job);
	struct command_line line =
		options_parse(tool, &syntax, job, argc, argv);

	if (line.done)
		return line.status;
	job->tool = tool;
	if (!job->only_header)
		return restore(job, line.operands, (int)line.count);
	if (job->input || line.count)
		return tool_error(
			tool, NULL,
			"-c describes this kernel, and takes neither -i nor files");
	return describe_kernel(job);
}
