// SPDX-License-Identifier: GPL-2.0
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

#define OPTION_HEAD_BYTES 6

void dat_set_number(const struct dat_head *head, void *to, uint64_t value,
		    size_t size)
{
	unsigned char *bytes = to;

	for (size_t i = 0; i < size; i++, value >>= 8)
		bytes[head->big_endian ? size - 1 - i : i] = value;
}

void dat_add_number(struct arena *arena, const struct dat_head *head,
		    struct buffer *to, uint64_t value, size_t size)
{
	char bytes[sizeof(value)];

	dat_set_number(head, bytes, value, size);
	buffer_add(arena, to, bytes, size);
}

uint64_t dat_read_number(const struct dat_head *head, int fd, off_t offset,
			 size_t size)
{
	char bytes[8];

	if (pread(fd, bytes, size, offset) != (ssize_t)size)
		return 0;
	return dat_number(head, bytes, size);
}

void dat_allow_many_files(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int dat_put(int fd, const void *data, size_t size, off_t offset)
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

int dat_read_file(struct tool *tool, const char *path, struct dat_head *head,
		  int *cpus)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	const char *fault =
		fd < 0 ? strerror(errno) :
			 dat_parse_file(&tool->arena, fd, head, cpus);

	if (fd >= 0)
		close(fd);
	if (fault)
		return trace_fail(tool, NULL, "cannot read %s: %s", path,
				  fault);
	return 0;
}

bool dat_next_option(const struct dat_head *head, enum dat_option type,
		     struct dat_cursor *cursor)
{
	while (cursor->next < head->options.length) {
		const char *option = head->options.data + cursor->next;
		const char *data = option + OPTION_HEAD_BYTES;
		size_t size = dat_number(head, option + 2, 4);

		cursor->next += OPTION_HEAD_BYTES + size;
		cursor->text = memchr(data, '\0', size) ? data : "";
		if (dat_number(head, option, 2) == type)
			return true;
	}
	return false;
}

void dat_add_option(struct arena *arena, struct dat_head *head,
		    enum dat_option type, const char *text)
{
	dat_add_number(arena, head, &head->options, type, 2);
	dat_add_number(arena, head, &head->options, strlen(text) + 1, 4);
	buffer_add(arena, &head->options, text, strlen(text) + 1);
}

uint64_t dat_statistic(const char *text, const char *label)
{
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtoull(line + strlen(label), NULL, 10) : 0;
}

bool dat_drop_option(struct dat_head *head, enum dat_option type)
{
	struct buffer *options = &head->options;
	size_t length = options->length, size;

	options->length = 0;
	for (size_t at = 0; at < length; at += size) {
		const char *option = options->data + at;

		size = OPTION_HEAD_BYTES + dat_number(head, option + 2, 4);
		if (dat_number(head, option, 2) == type)
			continue;
		memmove(options->data + options->length, option, size);
		options->length += size;
	}
	return options->length < length;
}

struct buffer dat_options_block(struct arena *arena, const struct dat_head *head, int cpus)
{
	struct dat_head block = { .big_endian = head->big_endian };
	struct buffer *to = &block.options;

	dat_add_number(arena, head, to, cpus, 4);
	buffer_add(arena, to, "options  ", DAT_TAG_BYTES);
	buffer_add(arena, to, buffer_text(&head->options), head->options.length);
	if (head->clock)
		dat_add_option(arena, &block, DAT_OPTION_CLOCK, head->clock);
	dat_add_number(arena, head, to, DAT_OPTION_DONE, 2);
	return *to;
}

/* "[mono]", out of the list of all. */
static const char *chosen_clock(struct arena *arena, const char *clocks)
{
	const char *start = strchr(clocks, '[');
	const char *end = start ? strchr(start, ']') : NULL;

	return end ? arena_strndup(arena, start, end + 1 - start) : clocks;
}

/* What stands between the tables and the first page. @pages may be NULL. */
static struct buffer lay_out(struct arena *arena, const struct dat_head *head,
			     const struct dat_pages *pages, int cpus)
{
	const char *clock = head->clock ? chosen_clock(arena, head->clock) :
					  NULL;
	struct buffer middle = dat_options_block(arena, head, cpus);
	uint64_t start, offset;

	buffer_add(arena, &middle, "flyrecord", sizeof("flyrecord"));

	start = head->tables.length + middle.length + 16ul * cpus +
		(clock ? 8 + strlen(clock) : 0);
	start += (head->page_size - start % head->page_size) % head->page_size;
	offset = start;
	for (int cpu = 0; cpu < cpus; cpu++) {
		uint64_t size = pages ? pages[cpu].size : 0;

		dat_add_number(arena, head, &middle, offset, 8);
		dat_add_number(arena, head, &middle, size, 8);
		offset += size;
	}
	if (clock) {
		dat_add_number(arena, head, &middle, strlen(clock), 8);
		buffer_puts(arena, &middle, clock);
	}
	while (head->tables.length + middle.length < start)
		buffer_putc(arena, &middle, 0);
	return middle;
}

struct buffer dat_empty_file(struct arena *arena, const struct dat_head *head,
			     int cpus)
{
	struct buffer middle = lay_out(arena, head, NULL, cpus), file = {};

	buffer_add(arena, &file, head->tables.data, head->tables.length);
	buffer_add(arena, &file, middle.data, middle.length);
	return file;
}

static int copy(int to, int from, off_t offset, off_t end)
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

struct content {
	const struct dat_head *head;
	struct buffer middle;
	const struct dat_pages *pages;
	int cpus;
};

/* As the kernel marks the page after a loss whose size it cannot tell. */
static int mark_loss(int fd, const struct dat_head *head, off_t page)
{
	size_t size = head->tables.data[DAT_LONG_SIZE_AT] == 4 ? 4 : 8;
	off_t at = page + DAT_PAGE_TIME_BYTES;
	char word[8];

	if (pread(fd, word, size, at) != (ssize_t)size)
		return -1;
	dat_set_number(head, word,
		       (dat_number(head, word, size) & ~DAT_PAGE_MISSED_STORED) |
			       DAT_PAGE_MISSED_EVENTS,
		       size);
	return dat_put(fd, word, size, at);
}

static int fill(int fd, const struct content *content)
{
	const struct buffer *middle = &content->middle;
	off_t at = (off_t)content->head->tables.length;

	if (dat_put(fd, content->head->tables.data, at, 0) ||
	    dat_put(fd, middle->data, middle->length, at) ||
	    lseek(fd, 0, SEEK_END) < 0)
		return -1;
	for (int cpu = 0; cpu < content->cpus; cpu++) {
		const struct dat_pages *pages = &content->pages[cpu];
		off_t oldest = pages->start + pages->oldest;
		off_t first = lseek(fd, 0, SEEK_CUR);

		if (copy(fd, pages->fd, oldest, pages->start + pages->size) ||
		    copy(fd, pages->fd, pages->start, oldest) ||
		    (pages->wrapped && mark_loss(fd, content->head, first)))
			return -1;
	}
	/* The caller is about to remove the only other copy. */
	return fsync(fd);
}

static int take_place(const char *fresh, const char *path, const char *old)
{
	bool moved = !rename(path, old);
	int error;

	if (!moved && errno != ENOENT)
		return -1;
	if (!rename(fresh, path))
		return 0;
	error = errno;
	if (moved)
		rename(old, path);
	errno = error;
	return -1;
}

static int cannot_write(struct tool *tool, const char *path)
{
	return trace_fail(tool, NULL, "cannot write %s: %s", path,
			  strerror(errno));
}

static int check_plain(struct tool *tool, const char *path)
{
	struct stat status;

	if (!*path)
		return trace_fail(tool, NULL, "the output's name is empty");
	if (lstat(path, &status))
		return errno == ENOENT ? 0 : cannot_write(tool, path);
	if (S_ISREG(status.st_mode))
		return 0;
	return trace_fail(tool, "name another file with -o",
			  "%s is not a regular file", path);
}

int dat_check_path(struct tool *tool, const char *path)
{
	if (check_plain(tool, path))
		return -1;
	if (access(path, F_OK))
		return 0;
	return check_plain(tool, arena_printf(&tool->arena, "%s.old", path));
}

static int write_beside(struct tool *tool, const char *path,
			const struct content *content)
{
	char *fresh = arena_printf(&tool->arena, "%s.XXXXXX", path);
	const char *old = arena_printf(&tool->arena, "%s.old", path);
	mode_t mask = umask(0);
	int fd, result = 0;

	umask(mask);
	if (dat_check_path(tool, path))
		return -1;
	fd = mkostemp(fresh, O_CLOEXEC);
	if (fd < 0)
		return cannot_write(tool, path);
	/* Some file systems have no modes, and the file is good without. */
	fchmod(fd, 0644 & ~mask);
	if (fill(fd, content) || take_place(fresh, path, old)) {
		result = cannot_write(tool, path);
		unlink(fresh);
	}
	close(fd);
	return result;
}

int dat_write_pages(struct tool *tool, const char *path,
		    const struct dat_head *head, const struct dat_pages *pages,
		    int cpus)
{
	struct arena arena = {};
	struct content content = {
		.head = head,
		.middle = lay_out(&arena, head, pages, cpus),
		.pages = pages,
		.cpus = cpus,
	};
	int result = write_beside(tool, path, &content);

	arena_free(&arena);
	return result;
}

int dat_write_text(struct tool *tool, const char *path,
		   const struct dat_head *head, int cpus, const char *text)
{
	struct content content = { .head = head };
	struct dat_head without_clock = *head;
	struct arena *arena = &tool->arena;

	/* The clock's option promises a name after a table of CPUs, which this lacks. */
	without_clock.clock = NULL;
	content.middle = dat_options_block(arena, &without_clock, cpus);
	buffer_add(arena, &content.middle, "latency  ", sizeof("latency  "));
	buffer_puts(arena, &content.middle, text);
	return write_beside(tool, path, &content);
}
