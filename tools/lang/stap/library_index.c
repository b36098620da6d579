// SPDX-License-Identifier: GPL-2.0
/* The index of the library's names, and its binary search. */
#include "lang/stap/library_index.h"

#include <string.h>

#include "base/arena.h"

const struct library_entry library_index[] = {
#include "library_entries.h"
	{}
};

const struct library_entry *library_find(const char *key, size_t *count)
{
	size_t low = 0, high = ARRAY_SIZE(library_index) - 1;
	const struct library_entry *first;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (strcmp(library_index[middle].key, key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	first = &library_index[low];
	for (*count = 0; first[*count].key && !strcmp(first[*count].key, key);)
		++*count;
	return first;
}
