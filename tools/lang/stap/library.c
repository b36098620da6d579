// SPDX-License-Identifier: GPL-2.0
/* Reading the library's files, each when a name of its is first wanted. */
#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#include "lang/stap/compiler.h"
#include "lang/stap/library_index.h"

struct source *library_read(struct arena *arena, struct failure *failure,
			    const struct stap_options *options,
			    const char *file)
{
	const char *path =
		arena_printf(arena, "%s/%s", options->env.library, file);
	struct source *source = source_read(arena, path);

	if (!source)
		fail(failure, NOWHERE, "install sonde again",
		     "cannot read the library %s: %s", path, strerror(errno));
	source->library = true;
	return source;
}

static void load_file(struct compiler *c, const char *file)
{
	struct source *source;
	struct script *script;

	if (!map_add(c->arena, &c->library_files, file, strlen(file)))
		return;
	source = library_read(c->arena, &c->failure, c->options, file);
	script = arena_new(c->arena, struct script);
	parse_script(c->arena, &c->failure, c->options, source, script);
	declare(c, &c->library, script);
}

bool library_load(struct compiler *c, const char *name, const char *mark)
{
	const struct library_entry *entries;
	char key[64];
	size_t count;

	if (snprintf(key, sizeof(key), "%s%s", name, mark) >= (int)sizeof(key))
		return false;
	entries = library_find(key, &count);
	for (size_t i = 0; i < count; i++)
		load_file(c, entries[i].file);
	return count;
}

void library_load_matching(struct compiler *c, const char *pattern)
{
	for (const struct library_entry *e = library_index; e->key; e++)
		if (*e->key != '@' && !fnmatch(pattern, e->key, 0))
			load_file(c, e->file);
}
