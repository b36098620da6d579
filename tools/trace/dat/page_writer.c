// SPDX-License-Identifier: GPL-2.0
/*
 * Packs events into ring buffer pages.
 *
 * A page has a timestamp, a long with its length and flags, and then events. An
 * event starts with 5 bits of type or length, and 27 bits of time since the
 * previous one.
 */
#include "trace/dat/page_writer.h"

#include <errno.h>
#include <kbuffer.h>
#include <string.h>

#define WORD 4ul
#define TYPE_BITS 5
#define MAX_SHORT_EVENT (28 * WORD)
#define MAX_DELTA ((1ull << TS_SHIFT) - 1)
#define MAX_EXTENDED_DELTA ((1ull << (TS_SHIFT + 32)) - 1)

static char *page_data(const struct page_writer *writer)
{
	return writer->page + DAT_PAGE_TIME_BYTES + writer->long_size;
}

static size_t room(const struct page_writer *writer)
{
	return writer->header->page_size - DAT_PAGE_TIME_BYTES -
	       writer->long_size - writer->used;
}

static size_t padded_size(const struct tep_record *record)
{
	return (record->size + WORD - 1) / WORD * WORD;
}

static bool is_short(size_t size)
{
	return size && size <= MAX_SHORT_EVENT;
}

static size_t packed_size(const struct tep_record *record, uint64_t delta)
{
	size_t size = padded_size(record);

	return size + (is_short(size) ? WORD : 2 * WORD) +
	       (delta > MAX_DELTA ? 2 * WORD : 0);
}

static void add_word(struct page_writer *writer, uint64_t word)
{
	dat_set_number(writer->header, page_data(writer) + writer->used, word,
		       WORD);
	writer->used += WORD;
}

static void add_header(struct page_writer *writer, uint64_t type,
		       uint64_t delta)
{
	delta &= MAX_DELTA;
	add_word(writer, writer->header->big_endian ?
				 type << TS_SHIFT | delta :
				 delta << TYPE_BITS | type);
}

bool page_writer_needs_page(const struct page_writer *writer,
			    const struct tep_record *record)
{
	size_t count = writer->missed > 0 ? writer->long_size : 0;
	uint64_t delta = record->ts - writer->time;

	return !writer->used || record->missed_events ||
	       delta > MAX_EXTENDED_DELTA ||
	       packed_size(record, delta) + count > room(writer);
}

int page_writer_end_page(struct page_writer *writer)
{
	const struct dat_header *header = writer->header;
	uint64_t length = writer->used;

	if (!length)
		return 0;
	if (writer->missed)
		length |= DAT_PAGE_MISSED_EVENTS;
	if (writer->missed > 0 && room(writer) >= writer->long_size) {
		length |= DAT_PAGE_MISSED_STORED;
		dat_set_number(header, page_data(writer) + writer->used,
			       writer->missed, writer->long_size);
	}
	dat_set_number(header, writer->page + DAT_PAGE_TIME_BYTES, length,
		       writer->long_size);
	if (dat_pwrite(writer->fd, writer->page, header->page_size,
		       writer->written))
		return -1;
	memset(writer->page, 0, header->page_size);
	writer->written += header->page_size;
	writer->used = 0;
	return 0;
}

static int start_page(struct page_writer *writer,
		      const struct tep_record *record)
{
	if (page_writer_end_page(writer))
		return -1;
	if (packed_size(record, 0) > room(writer)) {
		errno = EMSGSIZE;
		return -1;
	}
	dat_set_number(writer->header, writer->page, record->ts,
		       DAT_PAGE_TIME_BYTES);
	writer->time = record->ts;
	writer->missed = record->missed_events;
	return 0;
}

int page_writer_add(struct page_writer *writer, const struct tep_record *record)
{
	size_t size = padded_size(record);
	uint64_t delta;

	if (page_writer_needs_page(writer, record) &&
	    start_page(writer, record))
		return -1;
	delta = record->ts - writer->time;
	if (delta > MAX_DELTA) {
		add_header(writer, KBUFFER_TYPE_TIME_EXTEND, delta);
		add_word(writer, delta >> TS_SHIFT);
		delta = 0;
	}
	add_header(writer, is_short(size) ? size / WORD : 0, delta);
	if (!is_short(size))
		add_word(writer, size + WORD);
	memcpy(page_data(writer) + writer->used, record->data, record->size);
	writer->used += size;
	writer->time = record->ts;
	return 0;
}
