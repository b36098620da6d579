/* SPDX-License-Identifier: GPL-2.0 */
/* A script's "#!" line. */
#ifndef SONDE_LANG_SHEBANG_H
#define SONDE_LANG_SHEBANG_H

#include "base/arena.h"

/* The start of a file, or "". A pipe's is left for the reader of the script. */
const char *shebang_peek(struct arena *arena, const char *path);

/* The words after @interpreter, and a NULL. NULL if @text does not name it. */
char **shebang_flags(struct arena *arena, const char *text,
		     const char *interpreter);

/* Linux passes all that follows an interpreter as one word. This parts it. */
void shebang_split(struct arena *arena, int *argc, char ***argv);

#endif
