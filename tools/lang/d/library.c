// SPDX-License-Identifier: GPL-2.0
/* The part of D that is written in D: types, variables, subroutines, providers. */
#include <errno.h>
#include <glob.h>
#include <string.h>

#include "arch/arch.h"
#include "lang/d/compiler.h"
#include "lang/d/parse/parser.h"

#define FIRST_FILE "types.d" /* the others build on it */

static void read_file(struct compiler *c, const char *path, struct map *names)
{
	struct source *source = source_read(c->arena, path);
	struct decl_list decls = {};

	if (!source)
		fail(&c->failure, NOWHERE, "install sonde again",
		     "cannot read the library's %s: %s", path, strerror(errno));
	source->library = true;
	d_parse(&c->parse_context, source, NULL, names, &decls);
	vec_for_each(decl, &decls)
		d_declare(c, *decl);
}

/* The indexes of uregs[]. */
static void declare_registers(struct compiler *c)
{
	static const struct source library = { .library = true };
	const struct position at = { .source = &library };

	for (const struct arch_constant *row = arch_uregs; row->name; row++)
		d_add_entity(c, at, SCOPE_GLOBAL, row->name, ENTITY_CONSTANT)
			->number = row->value;
}

void d_read_library(struct compiler *c)
{
	const char *top = c->env->library;
	VEC(const char *) paths = {};
	struct map names = {};
	glob_t found = {};

	vec_push(c->arena, &paths,
		 arena_printf(c->arena, "%s/dtrace/" FIRST_FILE, top));
	glob(arena_printf(c->arena, "%s/dtrace/*.d", top), 0, NULL, &found);
	glob(arena_printf(c->arena, "%s/%s/*.d", top, arch_family), GLOB_APPEND,
	     NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (strcmp(found.gl_pathv[i], paths.items[0]) != 0)
			vec_push(c->arena, &paths,
				 arena_strdup(c->arena, found.gl_pathv[i]));
	globfree(&found);
	declare_registers(c);
	vec_for_each(path, &paths)
		read_file(c, *path, &names);
}
