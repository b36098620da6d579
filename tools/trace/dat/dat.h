/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The header of a trace.dat, and the writing of files in version 6. Unless it
 * says otherwise, a function that can fail reports the error and returns -1.
 */
#ifndef SONDE_TRACE_DAT_DAT_H
#define SONDE_TRACE_DAT_DAT_H

#include <errno.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/vec.h"
#include "trace/dat/format.h"
#include "base/subcommand.h"

/* One moment, by the recording's clock and in nanoseconds. */
struct dat_instant {
	uint64_t ticks, ns;
};

/* All of a file except its CPUs' pages, in the file's own byte order. */
struct dat_header {
	bool big_endian;
	uint32_t page_size;
	struct buffer tables; /* from the magic number through the tasks' names */
	size_t table_at[DAT_TABLES]; /* offsets in @tables */
	struct buffer options; /* with types and sizes, but no DAT_OPTION_DONE */
	const char *clock; /* as in the file trace_clock, or NULL */

	/* The rest is set only by kernel_header_read(). */
	const bool *described; /* by event id: whether @tables has its format */
	const char *modules;
	struct dat_instant began; /* if the clock counts cycles */
};

/* Reports that @path cannot be read because of the errno @error. Returns -1. */
int dat_cannot_read(struct tool *tool, const char *path, int error);
/* The same for writing, with errno. */
int dat_cannot_write(struct tool *tool, const char *path);

/*
 * Whether @error blames the system and not the file. The libraries give no
 * cause for a failure, and any other errno may be left from an error that they
 * handled.
 */
static inline bool is_system_error(int error)
{
	return error == ENOMEM || error == EMFILE || error == EIO;
}

/* Reads the header of a file. @cpus is 0 if the file does not give it. */
int dat_read_file(struct tool *tool, const char *path,
		  struct dat_header *header, int *cpus);

/* Iterates over options. It starts zeroed. */
struct dat_cursor {
	size_t next;
	const char *text; /* the option's; "" unless it ends with a NUL */
};

/* Moves on to the next option of that type, if there is one. */
bool dat_next_option(const struct dat_header *header, enum dat_option type,
		     struct dat_cursor *cursor);
void dat_add_option(struct arena *arena, struct dat_header *header,
		    enum dat_option type, const char *text);
/* The number after @label in a CPU's statistics, which may be NULL; or 0. */
uint64_t dat_statistic(const char *text, const char *label);
/* Returns whether @header had any of that type. */
bool dat_drop_option(struct dat_header *header, enum dat_option type);

/* Replaces the tasks' names, which are lines of "PID NAME". */
void dat_set_names(struct arena *arena, struct dat_header *header,
		   const char *names);

/* Checks that @path can be created or replaced. It changes nothing. */
int dat_check_path(struct tool *tool, const char *path);

/* One CPU's pages: a ring of @size bytes at @start in @fd. */
struct dat_pages {
	int fd;
	off_t start;
	off_t size;
	off_t oldest; /* from @start */
	bool wrapped; /* older pages were overwritten, so the file must mark a loss */
};

/* Writes a file. An earlier one survives a failure, and else becomes PATH.old. */
int dat_write_pages(struct tool *tool, const char *path,
		    const struct dat_header *header,
		    const struct dat_pages *pages, int cpus);
/* Writes a latency tracer's file, which has text instead of pages. */
int dat_write_text(struct tool *tool, const char *path,
		   const struct dat_header *header, int cpus, const char *text);
/* What follows the tables: the number of CPUs, and the options with the clock. */
struct buffer dat_options_block(struct arena *arena,
				const struct dat_header *header, int cpus);
/* The bytes of a file that has no pages. */
struct buffer dat_empty_file(struct arena *arena,
			     const struct dat_header *header, int cpus);

/* Adds a number of @size bytes, in the byte order of @header. */
void dat_add_number(struct arena *arena, const struct dat_header *header,
		    struct buffer *to, uint64_t value, size_t size);
void dat_set_number(const struct dat_header *header, void *to, uint64_t value,
		    size_t size);
/* Reads such a number from a file. Returns 0 if it cannot. */
uint64_t dat_read_number(const struct dat_header *header, int fd, off_t offset,
			 size_t size);

static inline uint64_t dat_number(const struct dat_header *header,
				  const void *from, size_t size)
{
	const unsigned char *bytes = from;
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 |
			bytes[header->big_endian ? i : size - 1 - i];
	return value;
}

/*
 * Raises RLIMIT_NOFILE, for a descriptor or two for each CPU. Call it only
 * after the traced command has been forked, which would inherit the limit.
 */
void dat_allow_many_files(void);

/* On failure, these three only set errno and return -1. */
int dat_pwrite(int fd, const void *data, size_t size, off_t offset);
int dat_copy(int to, int from, off_t offset, off_t end);
/* Opens an unlinked file in the folder of @stem. */
int dat_open_temporary(struct arena *arena, const char *stem);

#endif
