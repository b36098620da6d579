/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SONDE_OBJECT_DEMANGLE_H
#define SONDE_OBJECT_DEMANGLE_H

#include <stdbool.h>

#include "base/arena.h"

/* A C++ or Rust symbol as its source has it; any other is returned as it is. */
const char *demangle(struct arena *arena, const char *name, bool parameters);

#endif
