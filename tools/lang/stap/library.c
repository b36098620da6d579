// SPDX-License-Identifier: GPL-2.0
/* Reading the library's files, each when a name of its is first wanted. */
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "lang/stap/compiler.h"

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

struct source *library_read(struct arena *arena, struct failure *failure,
			    const char *path)
{
	struct source *source = source_read(arena, path);

	if (!source)
		fail(failure, NOWHERE, "install sonde again",
		     "cannot read the library %s: %s", path, strerror(errno));
	source->library = true;
	return source;
}

void library_glob(struct arena *arena, string_vec *paths, const char *pattern)
{
	glob_t found = {};

	glob(pattern, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		vec_push(arena, paths, arena_strdup(arena, found.gl_pathv[i]));
	globfree(&found);
}

static void load_file(struct compiler *c, const char *file)
{
	struct source *source;
	struct script *script;

	if (!map_add(c->arena, &c->library_files, file, strlen(file)))
		return;
	source = library_read(c->arena, &c->failure,
			      arena_printf(c->arena, "%s/%s", c->env->library,
					   file));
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
