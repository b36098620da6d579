/* SPDX-License-Identifier: GPL-2.0 */
/* Reads small files, also those of /proc and /sys, whose size is not known. */
#ifndef SONDE_BASE_FILE_H
#define SONDE_BASE_FILE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* The whole file and a NUL. Returns NULL and sets errno on failure. */
char *file_read(struct arena *arena, const char *path);
/* Leaves @value alone unless the file starts with a number. */
bool file_read_number(const char *path, uint32_t *value);

#endif
