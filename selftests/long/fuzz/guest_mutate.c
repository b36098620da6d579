// SPDX-License-Identifier: GPL-2.0
/* Small random changes to valid programs and ioctl arguments. */
#include "guest.h"

/* A hit that runs out of work takes an emulated CPU a good part of a second. */
#define MOST_ERRORS 40

__u64 odd_number(void)
{
	__u64 power = 1ull << below(64);

	switch (below(6)) {
	case 0:
		return random_word();
	case 1:
		return power + below(3) - 1;
	case 2:
		return -power + below(3) - 1;
	case 3:
		return -(__u64)below(4);
	default:
		return below(ANY_OF(4, 40));
	}
}

/* One field of 1, 2, 4 or 8 bytes. */
void mutate_bytes(void *bytes, size_t size)
{
	size_t width = ANY_OF(1, 2, 4, 4, 4, 8);
	__u64 value = 0;

	if (size < width)
		return;
	bytes += below(size / width) * width;
	memcpy(&value, bytes, width);
	switch (below(4)) {
	case 0:
		value ^= 1ull << below(8 * width);
		break;
	case 1:
		value += ANY_OF(-2, -1, 1, 2);
		break;
	default:
		value = odd_number();
	}
	memcpy(bytes, &value, width);
}

static void mutate_table(struct sonde_table *table)
{
	void *entries = (void *)(uintptr_t)table->address;
	size_t size = table->entry_size;

	if (one_in(6))
		memmove(entries + below(table->count) * size,
			entries + below(table->count) * size, size);
	else
		mutate_bytes(entries, table->count * size);
}

void mutate_program(struct build *b)
{
	struct sonde_load *load = &b->load;
	struct sonde_table *table = &ANY_IN(load->tables);

	for (int i = ANY_OF(1, 1, 1, 2, 5); i; i--)
		mutate_table(
			&load->tables[one_in(2) ? below(SONDE_TABLE_END) :
						  ANY_OF(SONDE_TABLE_OPERANDS,
							 SONDE_TABLE_INSNS,
							 SONDE_TABLE_PROBES)]);
	if (one_in(6))
		mutate_bytes(&load->limits, sizeof(load->limits));
	else if (one_in(12))
		mutate_bytes(table, sizeof(*table));
	else if (one_in(30))
		load->flags = odd_number();
	if (load->limits.maxerrors > MOST_ERRORS)
		load->limits.maxerrors = MOST_ERRORS;
}
