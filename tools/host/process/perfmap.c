// SPDX-License-Identifier: GPL-2.0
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

#define MOST_BYTES (256 << 20)
#define MOST_SYMBOLS (1 << 22)
#define MOST_OVERLAPS 32
#define CLOCK_SLACK 2 /* seconds */

/* A file that was last written before its process began is another's. */
static int open_map(struct arena *arena, struct perfmap *map,
		    struct stat *about)
{
	struct procfs_process process = {};
	pid_t own = procfs_own_pid(map->pid);
	bool alive = own && procfs_process(map->pid, &process);
	char path[32];
	int fd;

	if (alive)
		map->contained = own != map->pid;
	else if (map->held && !fstat(map->held - 1, about))
		return fcntl(map->held - 1, F_DUPFD_CLOEXEC, 0);
	else if (map->contained)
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
	if (*symbol.name && map->symbols.count < MOST_SYMBOLS)
		vec_push(arena, &map->symbols, symbol);
}

static int by_address(const void *left, const void *right)
{
	const struct symtab_symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (int)a->rank - (int)b->rank;
}

/* A last line without its end is still being written, and is left for later. */
static void take_lines(struct arena *arena, struct perfmap *map, int fd,
		       size_t size)
{
	char *text = arena_alloc(arena, size), *line = text, *end;
	ssize_t got = pread(fd, text, size, map->taken);

	while (got > 0 && (end = memchr(line, '\n', text + got - line))) {
		*end = '\0';
		for (char *c = end; c > line && isspace((unsigned char)c[-1]);)
			*--c = '\0';
		take_line(arena, map, line);
		line = end + 1;
	}
	/* Unless it is so long that reading it each time would add up. */
	map->taken += got - (line - text) > BUFSIZ ? got : line - text;
	if (map->symbols.count)
		qsort(map->symbols.items, map->symbols.count,
		      sizeof(*map->symbols.items), by_address);
}

void perfmap_update(struct arena *arena, struct perfmap *map)
{
	struct stat about;
	int fd = open_map(arena, map, &about);
	off_t size;

	if (fd < 0)
		return;
	size = MIN(about.st_size, MOST_BYTES);
	if (about.st_ino != map->inode || size < map->taken) {
		map->inode = about.st_ino;
		map->taken = 0;
		map->symbols.count = 0;
	}
	if (size > map->taken)
		take_lines(arena, map, fd, size - map->taken);
	close(fd);
}

const struct symtab_symbol *perfmap_find(const struct perfmap *map,
					 uint64_t address)
{
	const struct symtab_symbol *items = map->symbols.items, *best = NULL;
	size_t below = symtab_count_below(items, map->symbols.count, address);

	for (size_t i = below; i-- > 0 && below - i <= MOST_OVERLAPS;)
		if (address - items[i].address < items[i].size &&
		    (!best || items[i].rank > best->rank))
			best = &items[i];
	return best;
}
