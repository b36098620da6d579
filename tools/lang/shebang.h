/* SPDX-License-Identifier: GPL-2.0 */
/* A script's "#!" line. */
#ifndef SONDE_LANG_SHEBANG_H
#define SONDE_LANG_SHEBANG_H

#include "base/arena.h"

/* The start of a regular file, or else "": reading a pipe would use it up. */
const char *shebang_peek(struct arena *arena, const char *path);

/* The words after @interpreter, and a NULL. NULL if @text does not name it. */
char **shebang_flags(struct arena *arena, const char *text,
		     const char *interpreter);

/* Linux passes all that follows an interpreter as one word. This splits it. */
void shebang_split(struct arena *arena, int *argc, char ***argv);

#endif
