/* SPDX-License-Identifier: GPL-2.0 */
/* Turns C++ and Rust symbols back into source names. */
#ifndef SONDE_OBJECT_DEMANGLE_H
#define SONDE_OBJECT_DEMANGLE_H

#include <stdbool.h>

#include "base/arena.h"

/* Demangles a C++ or Rust symbol. Any other name is returned unchanged. */
const char *demangle(struct arena *arena, const char *name, bool parameters);

#endif
