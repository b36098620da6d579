// SPDX-License-Identifier: GPL-2.0
/* Finds the kernel's debug files, and the functions of a source file in them. */
#include "host/kernel/debuginfo.h"

#include <elfutils/libdwfl.h>
#include <fnmatch.h>
#include <fts.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "host/process/debugfile.h"
#include "object/dwarf/info.h"

/* A module's file may have '-' where its name has '_'. */
static const char *find_module(struct arena *arena, char *folder,
			       const char *module)
{
	char *glob = arena_printf(arena, "%s.ko*", module);
	FTS *tree = fts_open((char *[]){ folder, NULL },
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
	const char *path = NULL;
	FTSENT *file;

	for (char *c = strchr(glob, '_'); c; c = strchr(c, '_'))
		*c = '?';
	while (tree && !path && (file = fts_read(tree)))
		if (!fnmatch(glob, file->fts_name, 0))
			path = arena_strdup(arena, file->fts_path);
	if (tree)
		fts_close(tree);
	return path ?: arena_printf(arena, "%s/.../%s.ko", folder, module);
}

const char *kernel_debug_path(struct arena *arena, const char *module)
{
	struct utsname host = {};

	uname(&host);
	if (!strcmp(module, "kernel"))
		return arena_printf(arena, DEBUG_ROOT "/boot/vmlinux-%s",
				    host.release);
	return find_module(arena,
			   arena_printf(arena, DEBUG_ROOT "/lib/modules/%s",
					host.release),
			   module);
}

const char *kernel_source_key(struct arena *arena, const char *name,
			      uint64_t address)
{
	return arena_printf(arena, "%s+%x", name,
			    (unsigned int)(address % getpagesize()));
}

struct search {
	struct arena *arena;
	const char *glob;
	struct map *functions;
};

static int add_function(Dwarf_Die *function, void *context)
{
	const char *name = dwarf_diename(function);
	Dwarf_Addr base, start, end;
	struct search *s = context;

	if (!name || dwarf_ranges(function, 0, &base, &start, &end) <= 0 ||
	    !source_matches(s->glob, dwarf_decl_file(function)))
		return DWARF_CB_OK;
	map_put(s->arena, s->functions, name, s->functions);
	map_put(s->arena, s->functions,
		kernel_source_key(s->arena, name, start), s->functions);
	return DWARF_CB_OK;
}

#define UNUSED __attribute__((unused))

/* The standard search would ask servers on the network. */
static int find_no_debuginfo(UNUSED Dwfl_Module *module, UNUSED void **data,
			     UNUSED const char *name, UNUSED Dwarf_Addr base,
			     UNUSED const char *file, UNUSED const char *link,
			     UNUSED GElf_Word sum, UNUSED char **found)
{
	return -1;
}

/* A module's DWARF has to be relocated, so this goes through libdwfl. */
bool kernel_source_functions(struct arena *arena, const char *path,
			     const char *glob, struct map *functions)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = find_no_debuginfo,
		.section_address = dwfl_offline_section_address,
	};
	struct search search = { arena, glob, functions };
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_offline(session, "", path, -1);
	Dwarf_CU *unit = NULL;
	Dwarf *dwarf = NULL;
	Dwarf_Addr bias;
	Dwarf_Die top;

	if (module && !dwfl_report_end(session, NULL, NULL))
		dwarf = dwfl_module_getdwarf(module, &bias);
	while (dwarf &&
	       !dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &top, NULL))
		dwarf_getfuncs(&top, add_function, &search, 0);
	dwfl_end(session);
	return dwarf;
}
