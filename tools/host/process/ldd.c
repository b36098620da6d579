// SPDX-License-Identifier: GPL-2.0
/* Follows the dynamic loader's search for libraries, without running it. */
#include "host/process/ldd.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/map.h"
#include "host/process/child.h"
#include "host/process/procfs.h"
#include "object/elf/elffile.h"

#define MAX_FILES 400
#define MAX_WORDS 64
#define MAX_SCRIPTS 4 /* that interpret one another, as in the kernel */
#define SEPARATORS " \t\n;&|(){}<>`'\""
/* With the architecture's triplet, twice. */
#define DEFAULT_FOLDERS \
	"/lib/%s:/usr/lib/%s:/lib64:/usr/lib64:/lib:/usr/lib:/usr/local/lib"

#define CACHE_MAGIC "glibc-ld.so.cache1.1"
#define MAX_CACHE (16 << 20)

/* /etc/ld.so.cache. Strings are given by their offsets in it. */
struct cache {
	char magic[sizeof(CACHE_MAGIC) - 1];
	uint32_t count;
	uint32_t unused[6];
	struct {
		uint32_t flags, name, path, unused[3];
	} entries[];
};

struct search {
	struct arena *arena;
	pid_t pid; /* in whose root the files are, or 0 */
	const char *library_path;
	struct ldd_files files;
	struct map seen; /* paths, and the names of libraries */
	const struct cache *cache;
	size_t cache_size;
	bool certain;
	unsigned int words;
};

/* What an object's dynamic section says. */
struct needs {
	VEC(const char *) names;
	const char *rpath, *runpath;
};

static void read_cache(struct search *s)
{
	int fd = procfs_open(s->pid, "/etc/ld.so.cache", 0);
	struct cache *cache;
	struct stat about;
	size_t size;

	if (fd < 0)
		return;
	size = fstat(fd, &about) ? 0 : about.st_size;
	if (size >= sizeof(*cache) && size <= MAX_CACHE) {
		cache = arena_alloc(s->arena, size + 1);
		if (read(fd, cache, size) == (ssize_t)size &&
		    !memcmp(cache->magic, CACHE_MAGIC, sizeof(cache->magic)) &&
		    cache->count <= (size - sizeof(*cache)) /
					    sizeof(cache->entries[0])) {
			s->cache = cache;
			s->cache_size = size;
		}
	}
	close(fd);
}

static bool is_new(struct search *s, const char *name)
{
	return map_add(s->arena, &s->seen, name, strlen(name));
}

static const char *string_at(struct search *s, Elf_Data *strings, uint64_t at)
{
	const char *text = (const char *)strings->d_buf + at;

	return arena_strndup(s->arena, text,
			     strnlen(text, strings->d_size - at));
}

static struct needs read_needs(struct search *s, Elf *elf)
{
	Elf_Data *data = NULL, *strings;
	uint64_t address = 0, size = 0;
	struct needs needs = {};
	const Elf64_Dyn *tags;
	GElf_Phdr segment;
	size_t count = 0;

	if (elffile_segment(elf, PT_DYNAMIC, &segment))
		data = elffile_loaded(elf, segment.p_vaddr, segment.p_filesz);
	if (!data)
		return needs;
	tags = data->d_buf;
	for (; count < data->d_size / sizeof(*tags) && tags[count].d_tag;
	     count++) {
		if (tags[count].d_tag == DT_STRTAB)
			address = tags[count].d_un.d_ptr;
		if (tags[count].d_tag == DT_STRSZ)
			size = tags[count].d_un.d_val;
	}
	strings = elffile_loaded(elf, address, size);
	for (size_t i = 0; strings && i < count && i < MAX_FILES; i++) {
		uint64_t at = tags[i].d_un.d_val;

		if (at >= strings->d_size)
			continue;
		if (tags[i].d_tag == DT_NEEDED)
			vec_push(s->arena, &needs.names,
				 string_at(s, strings, at));
		else if (tags[i].d_tag == DT_RPATH)
			needs.rpath = string_at(s, strings, at);
		else if (tags[i].d_tag == DT_RUNPATH)
			needs.runpath = string_at(s, strings, at);
	}
	return needs;
}

/* A list of folders, with $ORIGIN filled in. */
static const char *expand(struct search *s, const char *list, const char *path)
{
	struct buffer out = {};

	while (list && *list) {
		size_t length = !strncmp(list, "$ORIGIN", 7)   ? 7 :
				!strncmp(list, "${ORIGIN}", 9) ? 9 :
								 0;

		if (length)
			buffer_add(s->arena, &out, path,
				   strrchr(path, '/') - path);
		else
			buffer_putc(s->arena, &out, *list);
		list += length ?: 1;
	}
	return buffer_text(&out);
}

static bool add_object(struct search *s, const char *path, const char *rpath);

static bool add_from(struct search *s, const char *folders, const char *name,
		     const char *rpath)
{
	char *rest = arena_strdup(s->arena, folders ?: "");

	while (rest) {
		const char *folder = strsep(&rest, ":");

		if (*folder &&
		    add_object(s, arena_printf(s->arena, "%s/%s", folder, name),
			       rpath))
			return true;
	}
	return false;
}

/* There may be a build for each level of CPU features; add them all. */
static bool add_cached(struct search *s, const char *name, const char *rpath)
{
	const char *strings = (const char *)s->cache;
	bool found = false;

	for (uint32_t i = 0; s->cache && i < s->cache->count; i++) {
		__auto_type entry = &s->cache->entries[i];

		if (entry->flags == arch_ld_cache_flags &&
		    entry->name < s->cache_size &&
		    entry->path < s->cache_size &&
		    !strcmp(strings + entry->name, name))
			found |= add_object(s, strings + entry->path, rpath);
	}
	return found;
}

/* In the loader's order. Dependencies inherit an RPATH, but not a RUNPATH. */
static void add_library(struct search *s, const char *name, const char *rpath,
			const char *runpath)
{
	if (strchr(name, '/')) {
		add_object(s, name, rpath);
		return;
	}
	if (!*name || !is_new(s, name) ||
	    (!*runpath && add_from(s, rpath, name, rpath)) ||
	    add_from(s, s->library_path, name, rpath) ||
	    add_from(s, runpath, name, rpath) || add_cached(s, name, rpath))
		return;
	add_from(s,
		 arena_printf(s->arena, DEFAULT_FOLDERS, arch_triplet,
			      arch_triplet),
		 name, rpath);
}

static const char *loader_of(struct search *s, Elf *elf)
{
	GElf_Phdr segment;
	Elf_Data *data;

	if (!elffile_segment(elf, PT_INTERP, &segment))
		return NULL;
	data = elffile_loaded(elf, segment.p_vaddr, PATH_MAX);
	return data ? string_at(s, data, 0) : NULL;
}

static const char *real_path(struct search *s, int fd)
{
	const char *name = procfs_name(s->arena, fd);

	return name && *name == '/' ? procfs_inner_path(s->pid, name) : NULL;
}

/* Returns whether @path is code for this machine. */
static bool add_object(struct search *s, const char *path, const char *rpath)
{
	int fd = procfs_open(s->pid, path, 0);
	Elf *elf = fd < 0 ? NULL : elffile_open(fd);
	const char *real = elffile_is_native(elf) ? real_path(s, fd) : NULL;
	const char *loader = NULL;
	struct needs needs = {};

	if (real && s->files.count < MAX_FILES && is_new(s, real)) {
		vec_push(s->arena, &s->files,
			 (struct ldd_file){ real, s->certain });
		loader = loader_of(s, elf);
		needs = read_needs(s, elf);
		needs.runpath = expand(s, needs.runpath, real);
		if (needs.rpath)
			rpath = arena_printf(s->arena, "%s:%s",
					     expand(s, needs.rpath, real),
					     rpath);
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	if (loader)
		add_object(s, loader, "");
	vec_for_each(needed, &needs.names)
		add_library(s, *needed, rpath, needs.runpath);
	return real;
}

static bool runs_its_arguments(const char *path)
{
	static const char *const names[] = {
		"bash",	   "chrt", "dash",   "env",	"ionice",  "nice",
		"nohup",   "sh",   "setsid", "stdbuf",	"taskset", "time",
		"timeout", "sudo", "xargs",  "unshare", "numactl", "setpriv",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(basename(path), names[i]))
			return true;
	return false;
}

static void add_program(struct search *s, const char *path, int depth);

/* Adds each word of @line that names a program, in case it is run. */
static void add_words(struct search *s, const char *line, int depth)
{
	char *rest = arena_strdup(s->arena, line);
	const char *path;

	while (rest && s->words < MAX_WORDS) {
		const char *word = strsep(&rest, SEPARATORS);

		if (!*word || strchr("-$", *word) || strchr(word, '='))
			continue;
		s->words++;
		if (!child_find_program(s->arena, word, &path))
			add_program(s, path, depth);
	}
}

static void add_program(struct search *s, const char *path, int depth)
{
	const char *line;

	if (add_object(s, path, "") || depth == MAX_SCRIPTS)
		return;
	line = procfs_first_line(s->arena, 0, path);
	if (!line)
		return;
	/* Every word, to find the interpreter in "#!/usr/bin/env python3". */
	add_words(s, strncmp(line, "#!", 2) ? "/bin/sh" : line + 2, depth + 1);
}

static void add_with_preloads(struct search *s, const char *path)
{
	char *preloads = arena_strdup(
		s->arena, procfs_getenv(s->arena, s->pid, "LD_PRELOAD") ?: "");

	s->library_path = procfs_getenv(s->arena, s->pid, "LD_LIBRARY_PATH");
	read_cache(s);
	if (s->pid)
		add_object(s, path, "");
	else
		add_program(s, path, 0);
	while (preloads)
		add_library(s, strsep(&preloads, ": "), "", "");
}

struct ldd_files ldd_command(struct arena *arena, const char *path,
			     char *const *argv)
{
	struct search s = { .arena = arena, .certain = true };

	add_with_preloads(&s, path);
	s.certain = false;
	while (runs_its_arguments(path) && *++argv)
		add_words(&s, *argv, 0);
	return s.files;
}

struct ldd_files ldd_program(struct arena *arena, pid_t pid, const char *path)
{
	struct search s = { .arena = arena, .pid = pid, .certain = true };

	add_with_preloads(&s, path);
	return s.files;
}
