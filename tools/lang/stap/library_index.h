/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which files of the library define a name. It is made with the tool, so a
 * script's start reads only the files that the script uses.
 */
#ifndef SONDE_LANG_STAP_LIBRARY_INDEX_H
#define SONDE_LANG_STAP_LIBRARY_INDEX_H

#include <stddef.h>

/* "name(" is a function, "name." an alias's first part, "@name" a macro. */
struct library_entry {
	const char *key; /* any other is a global */
	const char *file;
};

/* In order of their keys, up to a NULL one. */
extern const struct library_entry library_index[];

/* The first of the entries for @key, and their @count. */
const struct library_entry *library_find(const char *key, size_t *count);

#endif
