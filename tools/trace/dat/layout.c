// SPDX-License-Identifier: GPL-2.0
/* Checks where a file with a valid header keeps its CPUs' data. */
#include "trace/dat/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "trace/dat/layout_walk.h"
#include "trace/dat/parse.h"

/* In version 7, where the name of the compression starts. */
#define COMPRESSION_AT 18

static void set_problem(struct walk *w, const char *problem)
{
	if (!w->problem)
		w->problem = problem;
}

static bool fetch(const struct layout *layout, uint64_t at, void *to,
		  size_t size)
{
	return layout_contains(layout, at, size) &&
	       pread(layout->fd, to, size, (off_t)at) == (ssize_t)size;
}

uint64_t walk_number(struct walk *w, uint64_t *at, size_t size)
{
	char bytes[8];

	errno = 0;
	if (!w->problem && !fetch(w->layout, *at, bytes, size)) {
		w->error = errno;
		set_problem(w, "it ends too early");
	}
	*at += size;
	return w->problem ? 0 : dat_number(&w->layout->header, bytes, size);
}

static void skip_string(struct walk *w, uint64_t *at)
{
	while (walk_number(w, at, 1))
		;
}

static bool skip_tag(const struct layout *layout, uint64_t *at, const char *tag)
{
	char found[DAT_TAG_BYTES];

	if (!fetch(layout, *at, found, DAT_TAG_BYTES) ||
	    memcmp(found, tag, DAT_TAG_BYTES) != 0)
		return false;
	*at += DAT_TAG_BYTES;
	return true;
}

void walk_repair(struct walk *w, uint64_t at, uint64_t value, size_t size)
{
	vec_push(w->arena, &w->layout->repairs,
		 (struct repair){ at, value, size });
}

static void walk_cpus_6(struct walk *w, uint64_t at)
{
	struct layout *layout = w->layout;
	uint32_t page = layout->header.page_size;

	if (!skip_tag(layout, &at, "flyrecord"))
		set_problem(w, layout_contains(layout, at, DAT_TAG_BYTES) ?
				       "a buffer is not where it should be" :
				       "it ends before its events");
	for (int cpu = 0; cpu < layout->cpus && !w->problem; cpu++) {
		uint64_t start = walk_number(w, &at, 8),
			 size = walk_number(w, &at, 8);

		if (size && (start < at || start % DAT_MIN_PAGE))
			set_problem(
				w,
				"a CPU's events are not where they should be");
		if (size &&
		    (size % page || !layout_contains(layout, start, size))) {
			size = MIN(size,
				   layout->size - MIN(start, layout->size));
			walk_repair(w, at - 8, size - size % page, 8);
			layout->per_cpu[cpu].cut = true;
		}
		layout->pages += size / page;
	}
}

/* If an instance's data is cut off, its option becomes a harmless one. */
static void walk_instance_6(struct walk *w, uint64_t option, uint64_t at)
{
	uint64_t table = walk_number(w, &at, 8);

	if (layout_contains(w->layout, table,
			    DAT_TAG_BYTES + 16ULL * w->layout->cpus + 256))
		walk_cpus_6(w, table);
	else if (!skip_tag(w->layout, &table, "flyrecord") ||
		 w->layout->repairs.count)
		walk_repair(w, option, DAT_OPTION_UNAME, 2);
}

static void walk_6(struct walk *w, uint64_t at)
{
	struct layout *layout = w->layout;
	uint64_t type;
	bool has_options;

	walk_number(w, &at, 4);
	has_options = skip_tag(layout, &at, "options  ");
	while (has_options && (type = walk_number(w, &at, 2))) {
		uint64_t option = at - 2, size = walk_number(w, &at, 4);

		if (type == DAT_OPTION_BUFFER)
			walk_instance_6(w, option, at);
		at += size;
	}
	if (skip_tag(layout, &at, "latency  ")) {
		layout->text_at = at;
		layout->text_size = layout->size - at;
	} else {
		walk_cpus_6(w, at);
	}
}

bool walk_is_compressed(struct walk *w, uint64_t section)
{
	section += 2;
	return walk_number(w, &section, 2) & DAT_SECTION_COMPRESSED;
}

/* Checks a CPU's compressed chunks, and returns their uncompressed size. */
static uint64_t walk_chunks(struct walk *w, uint64_t at, uint64_t size)
{
	uint64_t count = walk_number(w, &at, 4), end = at + size, total = 0;

	w->layout->compressed = true;
	for (; count && !w->problem; count--) {
		uint64_t compressed = walk_number(w, &at, 4),
			 uncompressed = walk_number(w, &at, 4);

		at += compressed;
		total += uncompressed;
		if (at > end || !compressed || uncompressed > LAYOUT_MAX_CHUNK)
			set_problem(
				w, "a compressed chunk has an impossible size");
	}
	/* Writers differ on whether the size covers the count. */
	if (end - at > 4)
		set_problem(w, "some compressed chunks are not listed");
	return total;
}

static void walk_buffer_7(struct walk *w, uint64_t at)
{
	struct layout *layout = w->layout;
	uint64_t section = walk_number(w, &at, 8), page, count;
	bool compressed = walk_is_compressed(w, section);

	w->last_buffer = MAX(w->last_buffer, section);
	skip_string(w, &at);
	skip_string(w, &at);
	page = walk_number(w, &at, 4);
	if (!dat_is_page_size(page))
		set_problem(w, "its page size is impossible");
	for (count = walk_number(w, &at, 4); count && !w->problem; count--) {
		uint64_t cpu = walk_number(w, &at, 4),
			 start = walk_number(w, &at, 8);
		uint64_t size = walk_number(w, &at, 8);

		if (cpu >= (uint64_t)(layout->cpus ?: DAT_MAX_CPUS))
			set_problem(w, "it has events of a CPU that it lacks");
		if (size && !layout_contains(layout, start, size))
			set_problem(w, "it ends too early");
		if (size && compressed)
			size = walk_chunks(w, start, size);
		if (size % page)
			set_problem(w, "a CPU's events are not whole pages");
		layout->pages += size / page;
	}
}

static void walk_text_7(struct walk *w, uint64_t at)
{
	uint64_t section = walk_number(w, &at, 8);

	w->layout->text_is_compressed = walk_is_compressed(w, section);
	section += DAT_SECTION_HEADER_BYTES - 8;
	w->layout->text_size = walk_number(w, &section, 8);
	w->layout->text_at = section;
}

static bool is_cut_off(struct walk *w, uint64_t section)
{
	uint64_t at = section + DAT_SECTION_HEADER_BYTES - 8;

	return !layout_contains(w->layout, section, DAT_SECTION_HEADER_BYTES) ||
	       !layout_contains(w->layout, section + DAT_SECTION_HEADER_BYTES,
				walk_number(w, &at, 8));
}

/* dat_parse() has checked that the chain of option sections ends. */
static void walk_7(struct walk *w)
{
	uint64_t at = COMPRESSION_AT, first, next;

	skip_string(w, &at);
	skip_string(w, &at);
	next = walk_number(w, &at, 8);
	for (first = at; next;) {
		uint64_t type, size;

		if (is_cut_off(w, next)) {
			walk_salvage(w, first, at - 8);
			return;
		}
		if (walk_is_compressed(w, next))
			return;
		at = next + DAT_SECTION_HEADER_BYTES;
		while ((type = walk_number(w, &at, 2)) != DAT_OPTION_DONE) {
			size = walk_number(w, &at, 4);
			if (type == DAT_OPTION_BUFFER)
				walk_buffer_7(w, at);
			if (type == DAT_OPTION_BUFFER_TEXT)
				walk_text_7(w, at);
			at += size;
		}
		walk_number(w, &at, 4);
		next = walk_number(w, &at, 8);
	}
}

/* Reads the top level's only. Those of each instance follow, after a heading. */
static void read_statistics(struct layout *layout,
			    const struct dat_header *header)
{
	struct dat_cursor option = {};

	while (dat_next_option(header, DAT_OPTION_STATISTICS, &option) &&
	       !strstr(option.text, "Buffer: ")) {
		uint64_t cpu = dat_statistic(option.text, "CPU:");
		uint64_t events = dat_statistic(option.text, "\nread events:");

		if (!events || cpu >= DAT_MAX_CPUS)
			continue;
		layout->per_cpu[cpu].recorded = events;
		layout->has_statistics = true;
	}
}

static void walk_file(struct walk *w, char version)
{
	struct layout *layout = w->layout;
	struct arena scratch = {};
	struct dat_header header;

	w->problem =
		dat_parse_file(&scratch, layout->fd, &header, &layout->cpus);
	if (w->problem) {
		w->error = errno;
	} else {
		layout->header.big_endian = header.big_endian;
		layout->header.page_size = header.page_size;
		layout->timebase = timebase_of(&header);
		layout->per_cpu =
			arena_array(w->arena, struct layout_cpu, DAT_MAX_CPUS);
		read_statistics(layout, &header);
		if (version == '6')
			walk_6(w, header.tables.length);
		else
			walk_7(w);
	}
	arena_free(&scratch);
}

static int reject_other_format(struct tool *tool, const char *path,
			       const char *start)
{
	const char *suffix = strrchr(path, '.') ?: "";

	if (!strncmp(suffix, ".cpu", 4))
		return tool_error(
			tool,
			"'sonde trace restore' joins such files into a trace.dat",
			"%s has only the pages of one CPU", path);
	if (!strncmp(start, "\x1f\x8b", 2) || !strncmp(start, "\x28\xb5", 2) ||
	    !strncmp(start, "\3757z", 3))
		return tool_error(tool, "unpack it with gunzip, unzstd or unxz",
				  "%s is compressed as a whole", path);
	return tool_error(tool, "'sonde trace record' makes such files",
			  "%s is not a trace.dat", path);
}

static int check(struct tool *tool, const char *path, struct layout *layout)
{
	char start[sizeof(DAT_MAGIC) + 1] = "";
	struct walk w = { .arena = &tool->arena, .layout = layout };
	struct stat st;

	if (fstat(layout->fd, &st) || S_ISDIR(st.st_mode))
		return tool_error(tool, "name a trace.dat in it",
				  "%s is a folder", path);
	if (!S_ISREG(st.st_mode))
		return tool_error(tool, "save the trace to a file first",
				  "%s is not a regular file", path);
	layout->size = st.st_size;
	if (!layout->size)
		return tool_error(tool, DAMAGE_HINT, "%s is empty", path);
	if (pread(layout->fd, start, sizeof(DAT_MAGIC), 0) < 0)
		return dat_cannot_read(tool, path, errno);
	if (!*start ||
	    strncmp(start, DAT_MAGIC, strnlen(start, strlen(DAT_MAGIC))))
		return reject_other_format(tool, path, start);
	if (layout->size <= strlen(DAT_MAGIC))
		set_problem(&w, "it ends too early");
	else
		walk_file(&w, start[strlen(DAT_MAGIC)]);
	if (!w.problem)
		return 0;
	if (w.error)
		return dat_cannot_read(tool, path, w.error);
	return tool_error(
		tool,
		"copy it again; after an interrupted recording, try 'sonde trace restore'",
		"%s is truncated or damaged: %s", path, w.problem);
}

int layout_open(struct tool *tool, const char *path, struct layout *layout)
{
	/* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
	*layout = (struct layout){ .fd = open(path, O_RDONLY | O_NONBLOCK |
							    O_CLOEXEC) };
	if (layout->fd < 0)
		return tool_perror(
			tool,
			errno == ENOENT ?
				"name the file, or make one with 'sonde trace record'" :
			errno == EACCES ? "ask its owner to let you read it" :
					  NULL,
			"cannot open %s", path);
	if (!check(tool, path, layout))
		return 0;
	close(layout->fd);
	return -1;
}

int layout_repair(struct arena *arena, struct layout *layout)
{
	const char *folder = getenv("TMPDIR") ?: "/tmp";
	int original = layout->fd, result;

	layout->fd = dat_open_temporary(arena, arena_printf(arena, "%s/sonde",
							    folder));
	result = layout->fd < 0 ||
		 dat_copy(layout->fd, original, 0, (off_t)layout->size);
	close(original);
	if (result)
		return -1;
	vec_for_each(change, &layout->repairs) {
		char bytes[8];

		dat_set_number(&layout->header, bytes, change->value,
			       change->size);
		if (dat_pwrite(layout->fd, bytes, change->size,
			       (off_t)change->at))
			return -1;
	}
	return 0;
}

static bool add_chunk(struct walk *w, uint64_t *at, struct text *text)
{
	uint64_t size = walk_number(w, at, 4),
		 uncompressed = walk_number(w, at, 4);
	struct text compressed = {};
	bool good = !w->problem && layout_contains(w->layout, *at, size) &&
		    text->length + uncompressed <= DAT_MAX_HEADER;

	good = good &&
	       fetch(w->layout, *at, text_extend(&compressed, size), size) &&
	       ZSTD_decompress(text_extend(text, uncompressed), uncompressed,
			       compressed.data, size) == uncompressed;
	*at += size;
	text_free(&compressed);
	return good;
}

bool layout_text(const struct layout *layout, struct text *text)
{
	struct layout copy = *layout;
	struct walk w = { .layout = &copy };
	uint64_t at = layout->text_at, size = layout->text_size;

	if (!layout->text_is_compressed)
		return layout_contains(layout, at, size) &&
		       fetch(layout, at, text_extend(text, size), size);
	for (uint64_t count = walk_number(&w, &at, 4); count; count--)
		if (!add_chunk(&w, &at, text))
			return false;
	return !w.problem;
}
