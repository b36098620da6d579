/* SPDX-License-Identifier: GPL-2.0 */
/* Reads links, folders and small files, also those of /proc and /sys. */
#ifndef SONDE_BASE_FILE_H
#define SONDE_BASE_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"

/* The whole file and a NUL. Returns NULL and sets errno on failure. */
char *file_read(struct arena *arena, const char *path);
/* Leaves @value alone unless the file starts with a number. */
bool file_read_number(const char *path, uint32_t *value);
/* The text of a symbolic link, or NULL. */
char *file_read_link(struct arena *arena, const char *path);
/*
 * Lists the files whose paths start with @prefix, each by the rest of its name.
 * So "FOLDER/" gives every name there, even "." and "..". Empty on failure.
 */
string_vec file_list(struct arena *arena, const char *prefix);

#endif
