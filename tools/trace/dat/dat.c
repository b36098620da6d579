// SPDX-License-Identifier: GPL-2.0
/* Writes trace.dat files, and reads and edits the options in their headers. */
#include "trace/dat/dat.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/dat/parse.h"

#define OPTION_HEADER_BYTES 6

void dat_set_number(const struct dat_header *header, void *to, uint64_t value,
		    size_t size)
{
	unsigned char *bytes = to;

	for (size_t i = 0; i < size; i++, value >>= 8)
		bytes[header->big_endian ? size - 1 - i : i] = value;
}

void dat_add_number(struct arena *arena, const struct dat_header *header,
		    struct buffer *to, uint64_t value, size_t size)
{
	char bytes[sizeof(value)];

	dat_set_number(header, bytes, value, size);
	buffer_add(arena, to, bytes, size);
}

uint64_t dat_read_number(const struct dat_header *header, int fd, off_t offset,
			 size_t size)
{
	char bytes[8];

	if (pread(fd, bytes, size, offset) != (ssize_t)size)
		return 0;
	return dat_number(header, bytes, size);
}

void dat_allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int dat_pwrite(int fd, const void *data, size_t size, off_t offset)
{
	for (size_t done = 0; done < size;) {
		ssize_t n = pwrite(fd, (const char *)data + done, size - done,
				   offset + (off_t)done);

		if (n < 0 && errno != EINTR)
			return -1;
		if (n > 0)
			done += n;
	}
	return 0;
}

int dat_open_temporary(struct arena *arena, const char *stem)
{
	char *path = arena_printf(arena, "%s.XXXXXX", stem);
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

int dat_cannot_write(struct tool *tool, const char *path)
{
	return tool_perror(tool, NULL, "cannot write %s", path);
}

int dat_cannot_read(struct tool *tool, const char *path, int error)
{
	return tool_error(tool,
			  error == ENOMEM ?
				  "free some memory, or raise 'ulimit -v'" :
			  error == EMFILE ? "raise 'ulimit -n'" :
					    NULL,
			  "cannot read %s: %s", path, strerror(error));
}

int dat_read_file(struct tool *tool, const char *path,
		  struct dat_header *header, int *cpus)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *problem =
		fd < 0 ? strerror(errno) :
			 dat_parse_file(&tool->arena, fd, header, cpus);

	if (fd >= 0)
		close(fd);
	if (problem)
		return tool_error(tool, NULL, "cannot read %s: %s", path,
				  problem);
	return 0;
}

bool dat_next_option(const struct dat_header *header, enum dat_option type,
		     struct dat_cursor *cursor)
{
	while (cursor->next < header->options.length) {
		const char *option = header->options.data + cursor->next;
		const char *data = option + OPTION_HEADER_BYTES;
		size_t size = dat_number(header, option + 2, 4);

		cursor->next += OPTION_HEADER_BYTES + size;
		cursor->text = memchr(data, '\0', size) ? data : "";
		if (dat_number(header, option, 2) == type)
			return true;
	}
	return false;
}

void dat_add_option(struct arena *arena, struct dat_header *header,
		    enum dat_option type, const char *text)
{
	dat_add_number(arena, header, &header->options, type, 2);
	dat_add_number(arena, header, &header->options, strlen(text) + 1, 4);
	buffer_add(arena, &header->options, text, strlen(text) + 1);
}

void dat_set_names(struct arena *arena, struct dat_header *header,
		   const char *names)
{
	header->tables.length = header->table_at[DAT_TABLE_NAMES];
	dat_add_number(arena, header, &header->tables, strlen(names), 8);
	buffer_puts(arena, &header->tables, names);
}

uint64_t dat_statistic(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

bool dat_drop_option(struct dat_header *header, enum dat_option type)
{
	struct buffer *options = &header->options;
	size_t length = options->length, size;

	options->length = 0;
	for (size_t at = 0; at < length; at += size) {
		const char *option = options->data + at;

		size = OPTION_HEADER_BYTES + dat_number(header, option + 2, 4);
		if (dat_number(header, option, 2) == type)
			continue;
		memmove(options->data + options->length, option, size);
		options->length += size;
	}
	return options->length < length;
}

struct buffer dat_options_block(struct arena *arena,
				const struct dat_header *header, int cpus)
{
	struct dat_header block = { .big_endian = header->big_endian };
	struct buffer *to = &block.options;

	dat_add_number(arena, header, to, cpus, 4);
	buffer_add(arena, to, "options  ", DAT_TAG_BYTES);
	buffer_add(arena, to, buffer_text(&header->options),
		   header->options.length);
	if (header->clock)
		dat_add_option(arena, &block, DAT_OPTION_CLOCK, header->clock);
	dat_add_number(arena, header, to, DAT_OPTION_DONE, 2);
	return *to;
}

/* Picks "[mono]" out of the kernel's list of all clocks. */
static const char *chosen_clock(struct arena *arena, const char *clocks)
{
	const char *start = strchr(clocks, '[');
	const char *end = start ? strchr(start, ']') : NULL;

	return end ? arena_strndup(arena, start, end + 1 - start) : clocks;
}

/* Builds what lies between the tables and the pages. @pages may be NULL. */
static struct buffer build_index(struct arena *arena,
				 const struct dat_header *header,
				 const struct dat_pages *pages, int cpus)
{
	const char *clock = header->clock ? chosen_clock(arena, header->clock) :
					    NULL;
	struct buffer index = dat_options_block(arena, header, cpus);
	uint64_t start, offset;

	buffer_add(arena, &index, "flyrecord", sizeof("flyrecord"));

	start = header->tables.length + index.length + 16ul * cpus +
		(clock ? 8 + strlen(clock) : 0);
	start += (header->page_size - start % header->page_size) %
		 header->page_size;
	offset = start;
	for (int cpu = 0; cpu < cpus; cpu++) {
		uint64_t size = pages ? pages[cpu].size : 0;

		dat_add_number(arena, header, &index, offset, 8);
		dat_add_number(arena, header, &index, size, 8);
		offset += size;
	}
	if (clock) {
		dat_add_number(arena, header, &index, strlen(clock), 8);
		buffer_puts(arena, &index, clock);
	}
	while (header->tables.length + index.length < start)
		buffer_putc(arena, &index, 0);
	return index;
}

struct buffer dat_empty_file(struct arena *arena,
			     const struct dat_header *header, int cpus)
{
	struct buffer index = build_index(arena, header, NULL, cpus), file = {};

	buffer_add(arena, &file, header->tables.data, header->tables.length);
	buffer_add(arena, &file, index.data, index.length);
	return file;
}

int dat_copy(int to, int from, off_t offset, off_t end)
{
	while (offset < end) {
		ssize_t n = sendfile(to, from, &offset, end - offset);

		if (!n)
			errno = ENODATA;
		if (n <= 0 && errno != EINTR)
			return -1;
	}
	return 0;
}

/* Flags a page as the kernel does after losing an unknown number of events. */
static int mark_loss(int fd, const struct dat_header *header, off_t page)
{
	size_t size = header->tables.data[DAT_LONG_SIZE_OFFSET] == 4 ? 4 : 8;
	off_t at = page + DAT_PAGE_TIME_BYTES;
	char word[8];

	if (pread(fd, word, size, at) != (ssize_t)size)
		return -1;
	dat_set_number(header, word,
		       (dat_number(header, word, size) &
			~DAT_PAGE_MISSED_STORED) |
			       DAT_PAGE_MISSED_EVENTS,
		       size);
	return dat_pwrite(fd, word, size, at);
}

static int write_pages(int fd, const struct dat_header *header,
		       const struct dat_pages *pages)
{
	off_t oldest = pages->start + pages->oldest;
	off_t first = lseek(fd, 0, SEEK_END);

	if (first < 0 ||
	    dat_copy(fd, pages->fd, oldest, pages->start + pages->size) ||
	    dat_copy(fd, pages->fd, pages->start, oldest))
		return -1;
	return pages->wrapped ? mark_loss(fd, header, first) : 0;
}

static int replace_file(const char *temporary, const char *path,
			const char *old)
{
	bool moved = !rename(path, old);
	int error;

	if (!moved && errno != ENOENT)
		return -1;
	if (!rename(temporary, path))
		return 0;
	error = errno;
	if (moved)
		rename(old, path);
	errno = error;
	return -1;
}

static int check_regular(struct tool *tool, const char *path)
{
	struct stat status;

	if (!*path)
		return tool_error(tool, NULL, "the output's name is empty");
	if (lstat(path, &status))
		return errno == ENOENT ? 0 : dat_cannot_write(tool, path);
	if (S_ISREG(status.st_mode))
		return 0;
	return tool_error(tool, "name another file with -o",
			  "%s is not a regular file", path);
}

int dat_check_path(struct tool *tool, const char *path)
{
	if (check_regular(tool, path))
		return -1;
	if (access(path, F_OK))
		return 0;
	return check_regular(tool, arena_printf(&tool->arena, "%s.old", path));
}

static int write_file(struct tool *tool, const char *path,
		      const struct dat_header *header, struct buffer index,
		      const struct dat_pages *pages, int cpus)
{
	char *temporary = arena_printf(&tool->arena, "%s.XXXXXX", path);
	const char *old = arena_printf(&tool->arena, "%s.old", path);
	off_t at = (off_t)header->tables.length;
	mode_t mask = umask(0);
	int fd, result;

	umask(mask);
	if (dat_check_path(tool, path))
		return -1;
	fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return dat_cannot_write(tool, path);
	/* Some file systems have no modes, and the file is good without. */
	fchmod(fd, 0644 & ~mask);
	result = dat_pwrite(fd, header->tables.data, at, 0) ||
		 dat_pwrite(fd, index.data, index.length, at);
	for (int cpu = 0; cpu < cpus && !result; cpu++)
		result = write_pages(fd, header, &pages[cpu]);
	/* It is synced because the caller will remove the only other copy. */
	if (result || fsync(fd) || replace_file(temporary, path, old)) {
		result = dat_cannot_write(tool, path);
		unlink(temporary);
	}
	close(fd);
	return result;
}

int dat_write_pages(struct tool *tool, const char *path,
		    const struct dat_header *header,
		    const struct dat_pages *pages, int cpus)
{
	struct arena arena = {};
	struct buffer index = build_index(&arena, header, pages, cpus);
	int result = write_file(tool, path, header, index, pages, cpus);

	arena_free(&arena);
	return result;
}

int dat_write_text(struct tool *tool, const char *path,
		   const struct dat_header *header, int cpus, const char *text)
{
	struct dat_header without_clock = *header;
	struct arena *arena = &tool->arena;
	struct buffer index;

	/* The clock's option promises a name after a table of CPUs, which this lacks. */
	without_clock.clock = NULL;
	index = dat_options_block(arena, &without_clock, cpus);
	buffer_add(arena, &index, "latency  ", DAT_TAG_BYTES);
	buffer_puts(arena, &index, text);
	return write_file(tool, path, header, index, NULL, 0);
}
