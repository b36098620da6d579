// SPDX-License-Identifier: GPL-2.0
/*
 * Parses an untrusted header.
 *
 * Version 7 has the same six tables as version 6, but each in a section of its
 * own, anywhere in the file and perhaps compressed. So one set of functions
 * measures a table wherever it lies, and the table is then copied as it is.
 *
 * The first problem is kept, and makes every later read return nothing.
 */
#include "trace/dat/parse.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define FIRST_WINDOW (4 << 20)
/* A bound, since the links between the sections may form a cycle. */
#define MAX_OPTION_SECTIONS 4096

static const char too_early[] = "it ends too early";

struct span {
	const unsigned char *at;
	size_t left;
};

struct parser {
	struct arena *arena;
	struct arena scratch;
	struct dat_header *header;
	struct span window; /* the start of the file, or all of it */
	uint64_t size; /* of the file */
	int fd; /* for what lies beyond the window */
	int error; /* of reading that */
	bool needs_larger_window; /* to hold the whole header */
	const char *problem;
	size_t budget; /* bytes that may still be copied to @header */
	size_t unpack_budget;
	uint64_t cpus;
	const char *compression; /* NULL in version 6 */
	uint64_t table_at[DAT_TABLES];
};

static void set_problem(struct parser *p, const char *problem)
{
	if (!p->problem)
		p->problem = problem;
}

static bool charge(struct parser *p, size_t *budget, uint64_t size)
{
	if (size > *budget)
		set_problem(p, "its tables are too large");
	if (!p->problem)
		*budget -= size;
	return !p->problem;
}

static struct span take(struct parser *p, struct span *from, uint64_t size)
{
	struct span part = { from->at, 0 };

	if (size > from->left)
		set_problem(p, too_early);
	if (p->problem)
		return part;
	part.left = size;
	from->at += size;
	from->left -= size;
	return part;
}

static uint64_t number(struct parser *p, struct span *from, size_t size)
{
	struct span bytes = take(p, from, size);

	return dat_number(p->header, bytes.at, bytes.left);
}

static struct span take_sized(struct parser *p, struct span *from, size_t width)
{
	return take(p, from, number(p, from, width));
}

static const char *string(struct parser *p, struct span *from)
{
	struct span text =
		take(p, from, strnlen((const char *)from->at, from->left) + 1);

	return p->problem ? "" : (const char *)text.at;
}

static bool skip_word(struct parser *p, struct span *from, const char *word,
		      size_t size)
{
	return from->left >= size && !memcmp(from->at, word, size) &&
	       take(p, from, size).left;
}

static void keep(struct parser *p, struct buffer *buffer, const void *data,
		 size_t size)
{
	if (charge(p, &p->budget, size))
		buffer_add(p->arena, buffer, data, size);
}

static void skip_headers(struct parser *p, struct span *from)
{
	static const char *const names[] = { "header_page", "header_event" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (strcmp(string(p, from), names[i]) != 0)
			set_problem(p, "it does not describe its pages");
		take_sized(p, from, 8);
	}
}

static void skip_formats(struct parser *p, struct span *from)
{
	for (uint64_t n = number(p, from, 4); n && !p->problem; n--)
		take_sized(p, from, 8);
}

static void skip_systems(struct parser *p, struct span *from)
{
	for (uint64_t n = number(p, from, 4); n && !p->problem; n--) {
		string(p, from);
		skip_formats(p, from);
	}
}

static void skip_text(struct parser *p, struct span *from)
{
	take_sized(p, from, 4);
}

static void skip_tasks(struct parser *p, struct span *from)
{
	take_sized(p, from, 8);
}

/* By enum dat_table. */
static const struct table {
	void (*skip)(struct parser *p, struct span *from);
	size_t empty_size; /* the zero bytes of an empty one; 0 if it is required */
} tables[DAT_TABLES] = {
	{ skip_headers, 0 }, { skip_formats, 4 }, { skip_systems, 4 },
	{ skip_text, 4 },    { skip_text, 4 },	  { skip_tasks, 8 },
};

/* Without @from, the file lacks the table, and it gets an empty one. */
static void keep_table(struct parser *p, enum dat_table table,
		       struct span *from)
{
	static const unsigned char zeros[8];
	struct span empty = { zeros, tables[table].empty_size };
	const unsigned char *start;

	if (!from && !empty.left)
		set_problem(p, "it does not describe its pages");
	from = from ?: &empty;
	start = from->at;
	tables[table].skip(p, from);
	p->header->table_at[table] = p->header->tables.length;
	keep(p, &p->header->tables, start, (size_t)(from->at - start));
}

static void keep_clock(struct parser *p, struct span text)
{
	size_t length = strnlen((const char *)text.at, text.left);

	if (length && charge(p, &p->budget, length))
		p->header->clock =
			arena_strndup(p->arena, (const char *)text.at, length);
}

/* Version 7 may name the clock only here. */
static void read_buffer(struct parser *p, struct span data)
{
	const char *clock;

	number(p, &data, 8);
	string(p, &data);
	clock = string(p, &data);
	if (*clock && !p->header->clock && charge(p, &p->budget, strlen(clock)))
		p->header->clock = arena_printf(p->arena, "[%s]", clock);
}

/* Returns the data of the option at @from, whose type has been read. */
static struct span read_option(struct parser *p, uint64_t type,
			       struct span *from)
{
	const unsigned char *start = from->at - 2;
	struct span data = take_sized(p, from, 4), rest = data;

	if (type == DAT_OPTION_CLOCK)
		keep_clock(p, data);
	else if (type == DAT_OPTION_CPUS)
		p->cpus = number(p, &rest, 4);
	else if (type == DAT_OPTION_BUFFER && p->compression)
		read_buffer(p, data);
	else if (type >= DAT_OPTION_FIRST_TABLE &&
		 type < DAT_OPTION_BUFFER_TEXT)
		p->table_at[type - DAT_OPTION_FIRST_TABLE] =
			number(p, &rest, 8);
	else if (type != DAT_OPTION_DONE && type != DAT_OPTION_BUFFER &&
		 type != DAT_OPTION_STRINGS && type != DAT_OPTION_BUFFER_TEXT)
		keep(p, &p->header->options, start, (size_t)(from->at - start));
	return data;
}

static void read_version_6(struct parser *p, struct span *from)
{
	bool has_clock = false;
	uint64_t cpus, type;

	for (int i = 0; i < DAT_TABLES; i++)
		keep_table(p, i,
			   i == DAT_TABLE_NAMES && !from->left ? NULL : from);
	if (!from->left)
		return;
	cpus = number(p, from, 4);
	if (skip_word(p, from, "options  ", DAT_TAG_BYTES)) {
		while ((type = number(p, from, 2))) {
			has_clock |= type == DAT_OPTION_CLOCK;
			read_option(p, type, from);
		}
	}
	p->cpus = cpus;
	/* The option may be empty, and only announce this text. */
	if (has_clock && !p->header->clock &&
	    skip_word(p, from, "flyrecord", DAT_TAG_BYTES)) {
		take(p, from, 16 * cpus);
		keep_clock(p, take_sized(p, from, 8));
	}
}

static struct span unpack(struct parser *p, struct span from)
{
	uint64_t packed_size = number(p, &from, 4);
	uLongf size = number(p, &from, 4), got = size;
	struct span packed = take(p, &from, packed_size);
	unsigned char *uncompressed;

	if (!charge(p, &p->unpack_budget, size))
		return (struct span){ from.at, 0 };
	uncompressed = arena_alloc(&p->scratch, size);
	if (!strcmp(p->compression, "zstd"))
		got = ZSTD_decompress(uncompressed, size, packed.at,
				      packed.left);
	else if (strcmp(p->compression, "zlib") != 0)
		set_problem(p, "it is compressed with neither zstd nor zlib");
	else if (uncompress(uncompressed, &got, packed.at, packed.left) != Z_OK)
		got = size + 1;
	if (got > size)
		set_problem(p, "a compressed section is damaged");
	return (struct span){ uncompressed, p->problem ? 0 : got };
}

static struct span fetch(struct parser *p, uint64_t offset, uint64_t size)
{
	struct span none = { p->window.at, 0 };
	unsigned char *copy;
	ssize_t got;

	if (offset > p->size || size > p->size - offset)
		set_problem(p, too_early);
	if (!charge(p, &p->unpack_budget, size))
		return none;
	if (offset + size <= p->window.left)
		return (struct span){ p->window.at + offset, size };
	copy = arena_alloc(&p->scratch, size);
	got = pread(p->fd, copy, size, (off_t)offset);
	if (got >= 0)
		return (struct span){ copy, got };
	p->error = errno;
	set_problem(p, strerror(errno));
	return none;
}

static bool is_cut_off(struct parser *p, uint64_t section)
{
	struct span size;

	if (section > p->size || p->size - section < DAT_SECTION_HEADER_BYTES)
		return true;
	size = fetch(p, section + DAT_SECTION_HEADER_BYTES - 8, 8);
	return number(p, &size, 8) >
	       p->size - section - DAT_SECTION_HEADER_BYTES;
}

static struct span section(struct parser *p, uint64_t offset, uint64_t id)
{
	struct span from = fetch(p, offset, DAT_SECTION_HEADER_BYTES), body;
	uint64_t flags;

	if (number(p, &from, 2) != id)
		set_problem(p, "a section is not where it should be");
	flags = number(p, &from, 2);
	number(p, &from, 4);
	body = fetch(p, offset + DAT_SECTION_HEADER_BYTES, number(p, &from, 8));
	return flags & DAT_SECTION_COMPRESSED && !p->problem ? unpack(p, body) :
							       body;
}

/* Returns the offset of the next section of options, or 0. */
static uint64_t read_options(struct parser *p, struct span from)
{
	while (!p->problem) {
		uint64_t type = number(p, &from, 2);
		struct span data = read_option(p, type, &from);

		if (type == DAT_OPTION_DONE)
			return number(p, &data, 8);
	}
	return 0;
}

static void read_version_7(struct parser *p, struct span *from)
{
	uint64_t next;

	p->compression = string(p, from);
	string(p, from);
	next = number(p, from, 8);
	for (int n = 0; next && n < MAX_OPTION_SECTIONS; n++) {
		if (p->table_at[0] && is_cut_off(p, next))
			next = 0;
		else
			next = read_options(p,
					    section(p, next, DAT_OPTION_DONE));
	}
	if (next)
		set_problem(p, "its options never end");
	for (int i = 0; i < DAT_TABLES; i++) {
		struct span body;

		if (p->table_at[i])
			body = section(p, p->table_at[i],
				       DAT_OPTION_FIRST_TABLE + i);
		keep_table(p, i, p->table_at[i] ? &body : NULL);
	}
}

/* The byte order, the size of a long, and that of a page. */
static void read_machine(struct parser *p, struct span *from)
{
	const unsigned char *start = from->at;
	uint64_t order = number(p, from, 1), long_size = number(p, from, 1);

	p->header->big_endian = order;
	p->header->page_size = (uint32_t)number(p, from, 4);
	if (order > 1 || (long_size != 4 && long_size != 8))
		set_problem(p, "its byte order or word size is impossible");
	if (!dat_is_page_size(p->header->page_size))
		set_problem(p, "its page size is impossible");
	keep(p, &p->header->tables, DAT_MAGIC "6", sizeof(DAT_MAGIC "6"));
	keep(p, &p->header->tables, start, (size_t)(from->at - start));
}

/* The caller sets the first fields of @p, up to its descriptor. */
static const char *parse(struct parser *p, int *cpus)
{
	struct span from = p->window;
	const char *version;

	p->budget = p->unpack_budget = DAT_MAX_HEADER;
	*p->header = (struct dat_header){};
	*cpus = 0;
	if (!skip_word(p, &from, DAT_MAGIC, strlen(DAT_MAGIC)))
		return "it does not start as a trace.dat does";
	version = string(p, &from);
	if (strcmp(version, "6") != 0 && strcmp(version, "7") != 0)
		set_problem(p, "its version is neither 6 nor 7");
	read_machine(p, &from);
	if (*version == '6') {
		read_version_6(p, &from);
		p->needs_larger_window = p->problem == too_early ||
					 from.left < DAT_TAG_BYTES;
	} else {
		read_version_7(p, &from);
	}
	if (p->cpus > DAT_MAX_CPUS)
		set_problem(p, "it has too many CPUs");
	if (!p->problem)
		*cpus = (int)p->cpus;
	arena_free(&p->scratch);
	return p->problem;
}

const char *dat_parse(struct arena *arena, const void *data, size_t size,
		      struct dat_header *header, int *cpus)
{
	struct parser p = { .arena = arena,
			    .header = header,
			    .window = { data, size },
			    .size = size,
			    .fd = -1 };

	return parse(&p, cpus);
}

/* Version 6 does not give its header's size, so the window grows to fit. */
const char *dat_parse_file(struct arena *arena, int fd,
			   struct dat_header *header, int *cpus)
{
	struct stat st;

	if (fstat(fd, &st))
		return strerror(errno);
	errno = 0;
	if (!S_ISREG(st.st_mode))
		return "it is not a regular file";
	if (!st.st_size)
		return "it is empty";
	for (size_t limit = FIRST_WINDOW;; limit *= 2) {
		size_t size = MIN(limit, (size_t)st.st_size);
		void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
		struct parser p = { .arena = arena,
				    .header = header,
				    .window = { data, size },
				    .size = st.st_size,
				    .fd = fd };
		const char *problem;

		if (data == MAP_FAILED)
			return strerror(errno);
		problem = parse(&p, cpus);
		munmap(data, size);
		errno = p.error;
		if (!p.needs_larger_window || size == p.size ||
		    size > DAT_MAX_HEADER)
			return problem;
	}
}
