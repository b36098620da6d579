// SPDX-License-Identifier: GPL-2.0
/*
 * Recovers the events of a truncated file of version 7.
 *
 * That version lists where each CPU's events are at the end of the file, so any
 * truncation loses the list. The events are found again by their own structure,
 * and repairs append options that describe them.
 *
 * CPUs follow each other in order, each from the start of a page. A CPU without
 * events takes no space, so only its statistics show that it was skipped.
 */
#include <sys/param.h>

#include "trace/dat/layout_walk.h"

#define CHUNK_HEADER_BYTES 8

struct stream {
	int cpu;
	uint64_t start, size;
};

struct found_buffer {
	uint64_t section;
	VEC(struct stream) streams;
};

/* Returns where the CPU's chunks end. Chunks that go past @end are left out. */
static uint64_t measure_chunks(struct walk *w, uint64_t start, uint64_t end,
			       struct stream *stream)
{
	uint64_t at = start, count = walk_number(w, &at, 4), whole = 0;

	w->layout->compressed = true;
	for (; whole < count && end - at >= CHUNK_HEADER_BYTES && !w->problem;
	     whole++) {
		uint64_t next = at, compressed = walk_number(w, &next, 4);
		uint64_t uncompressed = walk_number(w, &next, 4);

		if (!compressed || compressed > end - next ||
		    uncompressed > LAYOUT_MAX_CHUNK)
			break;
		at = next + compressed;
		w->layout->pages += uncompressed / w->layout->header.page_size;
	}
	stream->size = whole ? at - start - 4 : 0;
	if (whole == count)
		return at;
	walk_repair(w, start, whole, 4);
	return end;
}

/* Returns where the CPU's pages end, which is where the timestamps step back. */
static uint64_t measure_pages(struct walk *w, uint64_t start, uint64_t end,
			      struct stream *stream)
{
	uint64_t page = w->layout->header.page_size, at = start, latest = 0;

	for (; end - at >= page && !w->problem; at += page) {
		uint64_t time =
			walk_number(w, &(uint64_t){ at }, DAT_PAGE_TIME_BYTES);

		if (time < latest)
			break;
		latest = time;
	}
	stream->size = at - start;
	w->layout->pages += stream->size / page;
	return stream->size ? at : end;
}

/* Finds each CPU's events in a buffer. Returns the last CPU that it reached. */
static int find_streams(struct walk *w, struct found_buffer *buffer,
			uint64_t end, bool top)
{
	const struct layout *layout = w->layout;
	uint64_t at = buffer->section + DAT_SECTION_HEADER_BYTES;
	bool compressed = walk_is_compressed(w, buffer->section);
	int last = 0;

	for (int cpu = 0; cpu < layout->cpus; cpu++) {
		struct stream stream = { cpu,
					 roundup(at, layout->header.page_size),
					 0 };

		if (stream.start + CHUNK_HEADER_BYTES > end)
			break;
		if (top && layout->has_statistics &&
		    !layout->per_cpu[cpu].recorded)
			continue;
		at = (compressed ? measure_chunks : measure_pages)(
			w, stream.start, end, &stream);
		if (stream.size)
			vec_push(w->arena, &buffer->streams, stream);
		last = cpu;
	}
	return last;
}

static void append(struct walk *w, uint64_t *at, uint64_t value, size_t size)
{
	walk_repair(w, *at, value, size);
	*at += size;
}

static void append_string(struct walk *w, uint64_t *at, const char *text)
{
	do
		append(w, at, (unsigned char)*text, 1);
	while (*text++);
}

static void append_buffer(struct walk *w, uint64_t *at, const char *name,
			  const struct found_buffer *buffer)
{
	uint64_t size_at = *at + 2;

	append(w, at, DAT_OPTION_BUFFER, 2);
	*at += 4;
	append(w, at, buffer->section, 8);
	append_string(w, at, name);
	append_string(w, at, w->layout->timebase.name);
	append(w, at, w->layout->header.page_size, 4);
	append(w, at, buffer->streams.count, 4);
	vec_for_each(stream, &buffer->streams) {
		append(w, at, stream->cpu, 4);
		append(w, at, stream->start, 8);
		append(w, at, stream->size, 8);
	}
	walk_repair(w, size_at, *at - size_at - 4, 4);
}

void walk_salvage(struct walk *w, uint64_t first, uint64_t link)
{
	struct layout *layout = w->layout;
	VEC(struct found_buffer) buffers = {};
	uint64_t at = first, options;

	while (layout_contains(layout, at, DAT_SECTION_HEADER_BYTES) &&
	       !w->problem) {
		uint64_t section = at, id = walk_number(w, &at, 2), size;
		bool top = !w->last_buffer && !buffers.count, cut;
		int cpu;

		at = section + DAT_SECTION_HEADER_BYTES - 8;
		size = walk_number(w, &at, 8);
		cut = !layout_contains(layout, at, size);
		if (cut && id != DAT_OPTION_BUFFER) {
			at = section;
			break;
		}
		at = cut ? layout->size : at + size;
		if (id != DAT_OPTION_BUFFER || section <= w->last_buffer)
			continue;
		vec_add(w->arena, &buffers)->section = section;
		cpu = find_streams(w, &buffers.items[buffers.count - 1], at,
				   top);
		for (; cut && cpu < layout->cpus; cpu++)
			layout->per_cpu[cpu].cut = true;
		if (cut)
			walk_repair(w, section + DAT_SECTION_HEADER_BYTES - 8,
				    at - section - DAT_SECTION_HEADER_BYTES, 8);
	}
	layout->size = options = at;
	layout->renumbered = true;
	walk_repair(w, link, options, 8);
	append(w, &at, DAT_OPTION_DONE, 8);
	at += 8;
	/* The instances' names are lost too. */
	for (size_t i = 0; i < buffers.count; i++)
		append_buffer(w, &at,
			      i || w->last_buffer ?
				      arena_printf(w->arena, "instance%zu", i) :
				      "",
			      &buffers.items[i]);
	append(w, &at, DAT_OPTION_DONE, 2);
	append(w, &at, 8, 4);
	append(w, &at, 0, 8);
	walk_repair(w, options + DAT_SECTION_HEADER_BYTES - 8,
		    at - options - DAT_SECTION_HEADER_BYTES, 8);
}
