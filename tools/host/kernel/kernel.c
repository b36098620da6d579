// SPDX-License-Identifier: GPL-2.0
/* Reads and caches the running kernel's BTF, configuration and trace events. */
#include "host/kernel/kernel.h"

#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/vec.h"
#include "host/kernel/kconfig.h"
#include "object/btf.h"

struct kernel {
	struct arena arena;
	const char *root;
	struct utsname system;
	const char *config;
	struct kallsyms *symbols;
	struct map types; /* by module */
	VEC(struct btf *) opened;
	VEC(const char *) typed_modules;
	const char *tracefs; /* "" if there is none */
	struct map systems;
	bool systems_read;
	struct map syscalls[2][2]; /* by compat, and by whether from tracefs */
};

struct kernel *kernel_new(const char *root)
{
	struct arena arena = {};
	struct kernel *k = arena_new(&arena, struct kernel);

	k->root = arena_strdup(&arena, root ?: "");
	k->symbols =
		kallsyms_new(arena_printf(&arena, "%s/proc/kallsyms", k->root));
	uname(&k->system);
	k->arena = arena;
	return k;
}

void kernel_free(struct kernel *k)
{
	struct arena arena = k->arena;

	for (size_t i = k->opened.count; i-- > 0;)
		btf__free(k->opened.items[i]);
	kallsyms_free(k->symbols);
	arena_free(&arena);
}

const char *kernel_release(struct kernel *k)
{
	return k->system.release;
}

const char *kernel_config(struct kernel *k)
{
	if (!k->config)
		k->config = kconfig_find(&k->arena, k->root, kernel_release(k));
	return k->config;
}

struct kallsyms *kernel_symbols(struct kernel *k)
{
	return k->symbols;
}

static struct types *open_types(struct kernel *k, const char *module,
				struct types *base)
{
	struct types *types = map_get(&k->types, module);
	struct arena *arena = &k->arena;

	if (!types) {
		const char *path = arena_printf(arena, "%s/sys/kernel/btf/%s",
						k->root,
						base ? module : "vmlinux");

		types = arena_new(arena, struct types);
		*types = types_open(arena, path, arena_strdup(arena, module),
				    base);
		map_put(arena, &k->types, module, types);
		vec_push(arena, &k->opened, types->btf);
	}
	return types->btf ? types : NULL;
}

struct types *kernel_types(struct kernel *k, const char *module)
{
	struct types *base = open_types(k, "kernel", NULL);

	if (!base || strchr(module, '/'))
		return NULL;
	return open_types(k, module, base);
}

const char *const *kernel_typed_modules(struct kernel *k)
{
	string_vec names;

	if (k->typed_modules.count)
		return k->typed_modules.items;
	vec_push(&k->arena, &k->typed_modules, "kernel");
	names = file_list(&k->arena,
			  arena_printf(&k->arena, "%s/sys/kernel/btf/",
				       k->root));
	vec_for_each(name, &names)
		if (**name != '.' && strcmp(*name, "vmlinux") != 0)
			vec_push(&k->arena, &k->typed_modules, *name);
	vec_push(&k->arena, &k->typed_modules, NULL);
	return k->typed_modules.items;
}

bool kernel_has_tracefs(struct kernel *k)
{
	static const char *const mounts[] = { "/sys/kernel/tracing",
					      "/sys/kernel/debug/tracing" };

	for (size_t i = 0; !k->tracefs && i < ARRAY_SIZE(mounts); i++) {
		char *path =
			arena_printf(&k->arena, "%s%s", k->root, mounts[i]);

		if (!access(arena_printf(&k->arena, "%s/events", path), X_OK))
			k->tracefs = path;
	}
	if (!k->tracefs)
		k->tracefs = "";
	return *k->tracefs;
}

static char *read_tracefs(struct kernel *k, const char *name)
{
	if (!kernel_has_tracefs(k))
		return NULL;
	return file_read(&k->arena,
			 arena_printf(&k->arena, "%s/%s", k->tracefs, name));
}

const char *kernel_event_system(struct kernel *k, const char *event)
{
	char *text = k->systems_read ? NULL :
				       read_tracefs(k, "available_events");

	k->systems_read = true;
	while (text) {
		char *name = strsep(&text, "\n"), *system = strsep(&name, ":");

		if (name)
			map_put(&k->arena, &k->systems, name, system);
	}
	return map_get(&k->systems, event);
}

static const struct syscall_args *
find_syscall_args(struct kernel *k, const char *name, bool compat, bool tracefs)
{
	struct map *known = &k->syscalls[compat][tracefs];
	struct syscall_args *args = map_get(known, name);
	const char *event;
	char *format = NULL;

	if (args)
		return args;
	args = arena_new(&k->arena, struct syscall_args);
	map_put(&k->arena, known, name, args);
	event = syscall_event(&k->arena, name, compat);
	if (!event)
		return args;
	if (tracefs)
		format = read_tracefs(
			k, arena_printf(&k->arena,
					"events/syscalls/sys_enter_%s/format",
					event));
	format = format ?: syscall_builtin_format(&k->arena, event);
	if (format)
		syscall_parse_args(&k->arena, format, name, compat, args);
	return args;
}

const struct syscall_args *kernel_syscall_args(struct kernel *k,
					       const char *name, bool compat)
{
	return find_syscall_args(k, name, compat, true);
}

const struct syscall_args *
kernel_builtin_syscall_args(struct kernel *k, const char *name, bool compat)
{
	return find_syscall_args(k, name, compat, false);
}

/* The coarse clock moves once a tick. */
uint64_t kernel_tick_ns(void)
{
	struct timespec step = { .tv_nsec = 4000000 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &step);
	return step.tv_nsec;
}
