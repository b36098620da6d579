// SPDX-License-Identifier: GPL-2.0
/* The part of D that is written in D: types, variables, subroutines, providers. */
#include <string.h>

#include "arch/arch.h"
#include "lang/d/compiler.h"
#include "lang/d/parse/parser.h"

#define FIRST_FILE "types.d" /* the others build on it */

static void read_file(struct compiler *c, const char *path, struct map *names)
{
	struct source *source = library_read(c->arena, &c->failure, path);
	struct decl_list decls = {};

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
	struct arena *arena = c->arena;
	const char *top = c->env->library;
	const char *first = arena_printf(arena, "%s/dtrace/" FIRST_FILE, top);
	string_vec paths = {};
	struct map names = {};

	library_glob(arena, &paths, arena_printf(arena, "%s/dtrace/*.d", top));
	library_glob(arena, &paths,
		     arena_printf(arena, "%s/%s/*.d", top, arch_family));
	declare_registers(c);
	read_file(c, first, &names);
	vec_for_each(path, &paths)
		if (strcmp(*path, first) != 0)
			read_file(c, *path, &names);
}
