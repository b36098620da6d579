// SPDX-License-Identifier: GPL-2.0
/* Keeps a history of /proc/modules. */
#include "host/kernel/kmodules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

static struct kmodule *find(const struct kmodules *modules,
			    const struct kmodule *like)
{
	vec_for_each(module, &modules->all)
		if (module->address == like->address &&
		    module->size == like->size &&
		    !strcmp(module->name, like->name))
			return module;
	return NULL;
}

bool kmodules_update(struct arena *arena, struct kmodules *modules,
		     const char *path)
{
	size_t before = modules->all.count;
	struct arena scratch = {};
	char *text = file_read(&scratch, path);
	struct kmodule now = { .loaded = true }, *known;
	char size[24], address[24];

	vec_for_each(module, &modules->all)
		module->loaded = false;
	while (text) {
		/* "overlay 163840 1 - Live 0xffffffffc02d3000 (E)" */
		if (sscanf(strsep(&text, "\n"), "%63s %23s %*s %*s %*s %23s",
			   now.name, size, address) != 3)
			continue;
		now.size = strtoull(size, NULL, 10);
		now.address = strtoull(address, NULL, 16);
		known = find(modules, &now);
		if (known)
			known->loaded = true;
		else
			vec_push(arena, &modules->all, now);
	}
	arena_free(&scratch);
	return modules->all.count > before;
}

bool kmodules_address_reused(const struct kmodules *modules, uint64_t address,
			     const char *name)
{
	vec_for_each(module, &modules->all)
		if (!module->loaded &&
		    address - module->address < module->size &&
		    strcmp(module->name, name) != 0)
			return true;
	return false;
}
