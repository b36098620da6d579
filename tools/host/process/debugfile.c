// SPDX-License-Identifier: GPL-2.0
/* Searches for a binary's separate debug file, as gdb does. */
#include "host/process/debugfile.h"

#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/vec.h"
#include "host/process/procfs.h"
#include "object/elf/elffile.h"

#define MAX_ID_LENGTH 64
#define MAX_CHECKED (4ll << 30)

static bool has_id(int fd, const void *id, ssize_t size)
{
	Elf *elf = elffile_open(fd);
	const void *own;
	bool same = elf && dwelf_elf_gnu_build_id(elf, &own) == size &&
		    !memcmp(own, id, size);

	elf_end(elf);
	return same;
}

static int by_build_id(struct arena *arena, Elf *elf, pid_t pid)
{
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
	struct buffer path = {};
	int fd;

	if (size < 2 || size > MAX_ID_LENGTH)
		return -1;
	buffer_puts(arena, &path, DEBUG_ROOT "/.build-id/");
	for (ssize_t i = 0; i < size; i++)
		buffer_printf(arena, &path, "%02x%s", ((const uint8_t *)id)[i],
			      i ? "" : "/");
	buffer_puts(arena, &path, ".debug");
	fd = procfs_open(pid, path.data, 0);
	if (fd < 0 || has_id(fd, id, size))
		return fd;
	close(fd);
	return -1;
}

static bool has_checksum(int fd, uint32_t wanted)
{
	unsigned char block[1 << 16];
	unsigned long sum = 0;
	struct stat about;
	ssize_t got;

	if (fstat(fd, &about) || about.st_size > MAX_CHECKED)
		return false;
	for (off_t at = 0; at < about.st_size; at += got) {
		got = pread(fd, block, sizeof(block), at);
		if (got <= 0)
			return false;
		sum = crc32(sum, block, got);
	}
	return sum == wanted;
}

/* The section holds a file's name, padding to four bytes, and its CRC. */
static const char *read_link(Elf *elf, uint32_t *sum)
{
	GElf_Shdr header;
	Elf_Data *data = elffile_section_data(elf, ".gnu_debuglink", &header);
	size_t at;

	if (!data)
		return NULL;
	at = roundup(strnlen(data->d_buf, data->d_size) + 1, sizeof(*sum));
	if (at + sizeof(*sum) > data->d_size || strchr(data->d_buf, '/'))
		return NULL;
	memcpy(sum, (char *)data->d_buf + at, sizeof(*sum));
	return data->d_buf;
}

static int by_link(struct arena *arena, Elf *elf, const char *path, pid_t pid)
{
	/* What comes before and after the folder of @path. */
	static const char *const before[] = { "", "", DEBUG_ROOT };
	static const char *const after[] = { "", "/.debug", "" };
	const char *slash = strrchr(path, '/');
	uint32_t sum;
	const char *name = slash ? read_link(elf, &sum) : NULL;

	for (size_t i = 0; name && i < ARRAY_SIZE(before); i++) {
		const char *file = arena_printf(arena, "%s%.*s%s/%s", before[i],
						(int)(slash - path), path,
						after[i], name);
		int fd = procfs_open(pid, file, 0);

		if (fd < 0)
			continue;
		if (has_checksum(fd, sum))
			return fd;
		close(fd);
	}
	return -1;
}

static int in_root(struct arena *arena, Elf *elf, const char *path, pid_t pid)
{
	int fd = by_build_id(arena, elf, pid);

	if (fd >= 0 || !path)
		return fd;
	return by_link(arena, elf, procfs_inner_path(pid, path), pid);
}

int debugfile_keep(int fd, pid_t pid)
{
	struct arena arena = {};
	int kept = -1;
	Elf *elf;

	if (fd < 0 || !pid || procfs_shares_root(pid))
		return -1;
	elf = elffile_open(fd);
	if (elf && !elffile_has_section(elf, ".symtab"))
		kept = in_root(&arena, elf, procfs_name(&arena, fd), pid);
	elf_end(elf);
	arena_free(&arena);
	return kept;
}

int debugfile_open(Elf *elf, const char *section, const char *path, pid_t pid)
{
	struct arena arena = {};
	int fd;

	if (!elf || elffile_has_section(elf, section))
		return -1;
	fd = in_root(&arena, elf, path, 0);
	if (fd < 0 && pid)
		fd = in_root(&arena, elf, path, pid);
	arena_free(&arena);
	return fd;
}
