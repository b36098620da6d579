// SPDX-License-Identifier: GPL-2.0
/* Writes a recording's parts while it runs, and joins them at the end. */
#include "trace/record/spool.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"

#define NAMES_MS 1000
#define CREATE (O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC)

const char *spool_part(struct arena *arena, const char *output,
		       const char *suffix)
{
	return arena_printf(arena, "%s.%s", output, suffix);
}

const char *spool_cpu_part(struct arena *arena, const char *output, int cpu)
{
	return arena_printf(arena, "%s.cpu%d", output, cpu);
}

/* Quotes a path for the shell. */
static const char *quoted(struct arena *arena, const char *path)
{
	struct buffer word = {};
	bool plain = true;

	for (const char *c = path; *c; c++) {
		plain &= isalnum((unsigned char)*c) || strchr("/._-+:,", *c);
		if (*c == '\'')
			buffer_puts(arena, &word, "'\\'");
		buffer_putc(arena, &word, *c);
	}
	return arena_printf(arena, plain ? "%s%s" : "%s'%s'",
			    *path == '-' ? "./" : "", buffer_text(&word));
}

static int in_use(struct tool *tool, const char *output)
{
	return tool_error(tool, "let it end, or name another file",
			  "a recording to %s is still running", output);
}

/* fork() does not pass on POSIX locks, so this one ends with the recorder. */
int spool_check_idle(struct tool *tool, const char *output)
{
	int fd = open(spool_part(&tool->arena, output, "head"),
		      O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct flock lock = { .l_type = F_RDLCK };
	bool locked;

	if (fd < 0)
		return 0;
	locked = !fcntl(fd, F_GETLK, &lock) && lock.l_type != F_UNLCK;
	close(fd);
	return locked ? in_use(tool, output) : 0;
}

/* An interrupted trace-cmd leaves these too, but no OUTPUT.head. */
static bool has_cpu_parts(struct arena *arena, const char *output)
{
	string_vec cpus = file_list(arena, spool_part(arena, output, "cpu"));

	vec_for_each(cpu, &cpus)
		if (isdigit((unsigned char)**cpu))
			return true;
	return false;
}

static int check_no_leftovers(struct tool *tool, const char *output)
{
	struct arena *arena = &tool->arena;
	const char *word = quoted(arena, output);
	struct stat header;

	if (!lstat(spool_part(arena, output, "head"), &header) &&
	    header.st_size)
		return tool_error(
			tool,
			arena_printf(
				arena,
				"save it with: sonde trace restore %s\n"
				"      or drop it: rm -f %s.head %s.names %s.cpu*",
				word, word, word, word),
			"an interrupted recording to %s is in the way", output);
	if (has_cpu_parts(arena, output))
		return tool_error(
			tool,
			arena_printf(
				arena,
				"save it with: sonde trace restore -o %s %s.cpu*\n"
				"      and then:   rm %s.cpu*",
				word, word, word),
			"an interrupted recording to %s is in the way", output);
	if (!access(spool_part(arena, output, "names"), F_OK))
		return tool_error(tool, "move it, or name another file with -o",
				  "%s.names is in the way", output);
	return 0;
}

int spool_open(struct tool *tool, const char *output, struct spool *spool)
{
	struct flock lock = { .l_type = F_WRLCK };

	*spool = (struct spool){ .tool = tool, .output = output };
	if (dat_check_path(tool, output) || spool_check_idle(tool, output) ||
	    check_no_leftovers(tool, output))
		return -1;
	spool->header_fd =
		open(spool_part(&tool->arena, output, "head"), CREATE, 0644);
	if (spool->header_fd < 0)
		return dat_cannot_write(tool, output);
	if (fcntl(spool->header_fd, F_SETLK, &lock) &&
	    (errno == EAGAIN || errno == EACCES)) {
		close(spool->header_fd);
		return in_use(tool, output);
	}
	return 0;
}

int spool_begin(struct spool *spool, const struct dat_header *header, int cpus,
		unsigned int max_kb)
{
	struct arena scratch = {};
	struct buffer file = dat_empty_file(&scratch, header, cpus);
	off_t max_pages = (off_t)max_kb * 1024 / header->page_size;
	int result = 0;

	/* Treat RLIMIT_FSIZE as a full disk. */
	signal(SIGXFSZ, SIG_IGN);
	spool->pages = arena_array(&spool->tool->arena, struct dat_pages, cpus);
	spool->cpus = cpus;
	spool->max_bytes = max_pages * header->page_size;
	for (int cpu = 0; cpu < cpus; cpu++)
		spool->pages[cpu].fd = -1;
	if (max_kb && !max_pages)
		result = tool_error(spool->tool, NULL,
				    "-m takes at least a page, which is %u KB",
				    header->page_size >> 10);
	else if (dat_pwrite(spool->header_fd, file.data, file.length, 0))
		result = dat_cannot_write(spool->tool, spool->output);
	arena_free(&scratch);
	return result;
}

/* Errors are ignored, since 'restore' can do without the names. */
static void save_names(struct spool *spool)
{
	struct arena scratch = {};
	const char *names = kernel_task_names(&scratch);
	size_t size = strlen(names) + 1;
	int fd = open(spool_part(&scratch, spool->output, "names"), CREATE,
		      0644);

	/* The NUL hides the tail of an earlier, longer list. */
	if (fd >= 0) {
		dat_pwrite(fd, names, size, 0);
		close(fd);
	}
	spool->names_saved_ms = clock_ms();
	arena_free(&scratch);
}

static int add_pages(struct dat_pages *pages, off_t max_bytes, const char *data,
		     off_t size)
{
	while (size) {
		bool full = max_bytes && pages->size == max_bytes;
		off_t at = full ? pages->oldest : pages->size;
		off_t step = max_bytes && size > max_bytes - at ?
				     max_bytes - at :
				     size;

		if (dat_pwrite(pages->fd, data, step, at))
			return -1;
		pages->wrapped |= full;
		if (full)
			pages->oldest = (at + step) % max_bytes;
		else
			pages->size += step;
		data += step;
		size -= step;
	}
	return 0;
}

int spool_take(void *context, int cpu, const void *data, size_t size)
{
	struct spool *spool = context;
	struct dat_pages *pages = &spool->pages[cpu];
	struct arena *arena = &spool->tool->arena;

	if (clock_ms() - spool->names_saved_ms >= NAMES_MS)
		save_names(spool);
	if (pages->fd < 0)
		pages->fd = open(spool_cpu_part(arena, spool->output, cpu),
				 CREATE | O_EXCL, 0644);
	spool->has_unsaved_pages |= pages->fd >= 0;
	if (pages->fd >= 0 &&
	    !add_pages(pages, spool->max_bytes, data, (off_t)size))
		return 0;
	return dat_cannot_write(spool->tool,
				spool_cpu_part(arena, spool->output, cpu));
}

int spool_finish(struct spool *spool, const struct dat_header *header)
{
	if (dat_write_pages(spool->tool, spool->output, header, spool->pages,
			    spool->cpus))
		return -1;
	spool->has_unsaved_pages = false;
	return 0;
}

int spool_text(struct spool *spool, struct recording *recording)
{
	const char *text = capture_read(recording, "trace");
	struct dat_header header;

	if (!text)
		return tool_perror(spool->tool, NULL,
				   "cannot read the tracer's worst case");
	if (kernel_header_read(recording, &header))
		return -1;
	return dat_write_text(spool->tool, spool->output, &header,
			      recording->cpus, text);
}

void spool_remove(struct tool *tool, const char *output, int cpus)
{
	for (int cpu = 0; cpu < cpus; cpu++)
		unlink(spool_cpu_part(&tool->arena, output, cpu));
	unlink(spool_part(&tool->arena, output, "names"));
	unlink(spool_part(&tool->arena, output, "head"));
}

void spool_close(struct spool *spool)
{
	struct tool *tool = spool->tool;

	if (spool->has_unsaved_pages) {
		save_names(spool);
		diag_hint(
			&tool->diag,
			"what was recorded is kept. Make room, or add -o FILE on another disk, and run: sonde trace restore %s",
			quoted(&tool->arena, spool->output));
	} else {
		spool_remove(tool, spool->output, spool->cpus);
	}
	for (int cpu = 0; cpu < spool->cpus; cpu++)
		if (spool->pages[cpu].fd >= 0)
			close(spool->pages[cpu].fd);
	close(spool->header_fd);
}
