// SPDX-License-Identifier: GPL-2.0
/* Reads a JIT's perf map incrementally, and looks up addresses in it. */
#include "host/process/perfmap.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/process/procfs.h"

#define MAX_BYTES (256 << 20)
#define MAX_SYMBOLS (1 << 22)
#define MAX_OVERLAPS 32
#define CLOCK_SLACK 2 /* seconds */

/* A file older than the process was left by an earlier user of its pid. */
static int open_map(struct arena *arena, struct perfmap *map,
		    struct stat *about)
{
	struct procfs_process process = {};
	pid_t own = procfs_own_pid(map->pid);
	bool alive = own && procfs_process(map->pid, &process);
	char path[32];
	int fd;

	if (alive)
		map->in_pid_namespace = own != map->pid;
	else if (map->held && !fstat(map->held - 1, about))
		return fcntl(map->held - 1, F_DUPFD_CLOEXEC, 0);
	else if (map->in_pid_namespace)
		return -1;
	snprintf(path, sizeof(path), "/tmp/perf-%d.map",
		 alive ? own : map->pid);
	fd = procfs_open(alive ? map->pid : 0, path, O_NOFOLLOW);
	if (fd < 0)
		return -1;
	if (fstat(fd, about) ||
	    about->st_mtime + CLOCK_SLACK < process.started) {
		close(fd);
		return -1;
	}
	map->path = map->path ?: arena_strdup(arena, path);
	return fd;
}

void perfmap_hold(struct arena *arena, struct perfmap *map)
{
	struct stat about;

	if (!map->held && !procfs_shares_root(map->pid))
		map->held = open_map(arena, map, &about) + 1;
}

void perfmap_release(struct perfmap *map)
{
	if (map->held)
		close(map->held - 1);
	map->held = 0;
}

static void take_line(struct arena *arena, struct perfmap *map, char *line)
{
	struct symtab_symbol symbol = { .rank = map->symbols.count };
	char *size, *name;

	symbol.address = strtoull(line, &size, 16);
	symbol.size = strtoull(size, &name, 16);
	if (size == line || !symbol.size || (*name != ' ' && *name != '\t'))
		return;
	symbol.name = name + strspn(name, " \t");
	if (*symbol.name && map->symbols.count < MAX_SYMBOLS)
		vec_push(arena, &map->symbols, symbol);
}

/* An unterminated last line is still being written, and is left for later. */
static void take_lines(struct arena *arena, struct perfmap *map, int fd,
		       size_t size)
{
	char *text = arena_alloc(arena, size), *line = text, *end;
	ssize_t got = pread(fd, text, size, map->bytes_read);

	while (got > 0 && (end = memchr(line, '\n', text + got - line))) {
		*end = '\0';
		for (char *c = end; c > line && isspace((unsigned char)c[-1]);)
			*--c = '\0';
		take_line(arena, map, line);
		line = end + 1;
	}
	/* Skip it if it is so long that rereading it would be costly. */
	map->bytes_read += got - (line - text) > BUFSIZ ? got : line - text;
	symtab_sort(&map->symbols);
}

void perfmap_update(struct arena *arena, struct perfmap *map)
{
	struct stat about;
	int fd = open_map(arena, map, &about);
	off_t size;

	if (fd < 0)
		return;
	size = MIN(about.st_size, MAX_BYTES);
	if (about.st_ino != map->inode || size < map->bytes_read) {
		map->inode = about.st_ino;
		map->bytes_read = 0;
		map->symbols.count = 0;
	}
	if (size > map->bytes_read)
		take_lines(arena, map, fd, size - map->bytes_read);
	close(fd);
}

const struct symtab_symbol *perfmap_find(const struct perfmap *map,
					 uint64_t address)
{
	const struct symtab_symbol *items = map->symbols.items, *best = NULL;
	size_t below = symtab_count_below(&map->symbols, address);

	for (size_t i = below; i-- > 0 && below - i <= MAX_OVERLAPS;)
		if (address - items[i].address < items[i].size &&
		    (!best || items[i].rank > best->rank))
			best = &items[i];
	return best;
}
