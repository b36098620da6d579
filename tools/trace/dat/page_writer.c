// SPDX-License-Identifier: GPL-2.0
/*
 * A page is a time, a long with its length and flags, and events. An event
 * starts with 5 bits of type or length, and 27 of time since the one before.
 */
#include "trace/dat/page_writer.h"

#include <errno.h>
#include <kbuffer.h>
#include <string.h>

#define WORD 4ul
#define TYPE_BITS 5
#define MOST_SHORT_EVENT (28 * WORD)
#define MOST_DELTA ((1ull << TS_SHIFT) - 1)
#define MOST_EXTENDED_DELTA ((1ull << (TS_SHIFT + 32)) - 1)

static char *page_data(const struct packer *packer)
{
	return packer->page + DAT_PAGE_TIME_BYTES + packer->long_size;
}

static size_t room(const struct packer *packer)
{
	return packer->head->page_size - DAT_PAGE_TIME_BYTES -
	       packer->long_size - packer->used;
}

static size_t padded_size(const struct tep_record *record)
{
	return (record->size + WORD - 1) / WORD * WORD;
}

static bool is_short(size_t size)
{
	return size && size <= MOST_SHORT_EVENT;
}

static size_t packed_size(const struct tep_record *record, uint64_t delta)
{
	size_t size = padded_size(record);

	return size + (is_short(size) ? WORD : 2 * WORD) +
	       (delta > MOST_DELTA ? 2 * WORD : 0);
}

static void add_word(struct packer *packer, uint64_t word)
{
	dat_set_number(packer->head, page_data(packer) + packer->used, word,
		       WORD);
	packer->used += WORD;
}

static void add_header(struct packer *packer, uint64_t type, uint64_t delta)
{
	delta &= MOST_DELTA;
	add_word(packer, packer->head->big_endian ? type << TS_SHIFT | delta :
						    delta << TYPE_BITS | type);
}

bool packer_needs_page(const struct packer *packer,
		       const struct tep_record *record)
{
	size_t count = packer->missed > 0 ? packer->long_size : 0;
	uint64_t delta = record->ts - packer->time;

	return !packer->used || record->missed_events ||
	       delta > MOST_EXTENDED_DELTA ||
	       packed_size(record, delta) + count > room(packer);
}

int packer_end_page(struct packer *packer)
{
	const struct dat_head *head = packer->head;
	uint64_t length = packer->used;

	if (!length)
		return 0;
	if (packer->missed)
		length |= DAT_PAGE_MISSED_EVENTS;
	if (packer->missed > 0 && room(packer) >= packer->long_size) {
		length |= DAT_PAGE_MISSED_STORED;
		dat_set_number(head, page_data(packer) + packer->used,
			       packer->missed, packer->long_size);
	}
	dat_set_number(head, packer->page + DAT_PAGE_TIME_BYTES, length,
		       packer->long_size);
	if (dat_put(packer->fd, packer->page, head->page_size, packer->written))
		return -1;
	memset(packer->page, 0, head->page_size);
	packer->written += head->page_size;
	packer->used = 0;
	return 0;
}

static int start_page(struct packer *packer, const struct tep_record *record)
{
	if (packer_end_page(packer))
		return -1;
	if (packed_size(record, 0) > room(packer)) {
		errno = EMSGSIZE;
		return -1;
	}
	dat_set_number(packer->head, packer->page, record->ts,
		       DAT_PAGE_TIME_BYTES);
	packer->time = record->ts;
	packer->missed = record->missed_events;
	return 0;
}

int packer_add(struct packer *packer, const struct tep_record *record)
{
	size_t size = padded_size(record);
	uint64_t delta;

	if (packer_needs_page(packer, record) && start_page(packer, record))
		return -1;
	delta = record->ts - packer->time;
	if (delta > MOST_DELTA) {
		add_header(packer, KBUFFER_TYPE_TIME_EXTEND, delta);
		add_word(packer, delta >> TS_SHIFT);
		delta = 0;
	}
	add_header(packer, is_short(size) ? size / WORD : 0, delta);
	if (!is_short(size))
		add_word(packer, size + WORD);
	memcpy(page_data(packer) + packer->used, record->data, record->size);
	packer->used += size;
	packer->time = record->ts;
	return 0;
}
