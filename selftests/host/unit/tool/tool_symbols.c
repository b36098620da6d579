// SPDX-License-Identifier: GPL-2.0
/* The sources of names, and the files of a command. */
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>

#include "host/kernel/kmodules.h"
#include "host/process/ldd.h"
#include "host/process/perfmap.h"
#include "object/demangle.h"
#include "object/elf/elffile.h"

#include "kselftest_harness.h"

static void put(const char *path, const char *mode, const char *text)
{
	FILE *file = fopen(path, mode);

	fputs(text, file);
	fclose(file);
}

TEST(demangling_keeps_suffixes_and_other_names)
{
	struct arena arena = {};

	EXPECT_STREQ("a::f(int)@plt", demangle(&arena, "_ZN1a1fEi@plt", true));
	EXPECT_STREQ("a::f", demangle(&arena, "_ZN1a1fEi", false));
	EXPECT_STREQ("_Zebra", demangle(&arena, "_Zebra", true));
	EXPECT_STREQ("::f", demangle(&arena, "_RNvC01f", true));
	EXPECT_STREQ("i", demangle(&arena, "i", true));
	arena_free(&arena);
}

/* Each parameter is a pair of the one before it. */
TEST(name_of_exponential_length_stays_mangled)
{
	struct arena arena = {};
	struct buffer symbol = {};

	buffer_puts(&arena, &symbol, "_Z1f1pIiiE");
	for (const char *n = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"; *n; n++) {
		buffer_printf(&arena, &symbol, "S_IS%c_S%c_E", *n, *n);
		if (*n == '0')
			EXPECT_STREQ(
				"f(p<int, int>, p<p<int, int>, p<int, int> >)",
				demangle(&arena, symbol.data, true));
	}
	EXPECT_EQ(symbol.data, demangle(&arena, symbol.data, true));
	arena_free(&arena);
}

static const char *name_at(struct arena *arena, struct perfmap *map,
			   uint64_t address)
{
	const struct symtab_symbol *symbol;

	perfmap_update(arena, map);
	symbol = perfmap_find(map, address);
	return symbol ? symbol->name : "";
}

TEST(perf_map_grows_and_later_lines_win)
{
	struct arena arena = {};
	struct perfmap map = { .pid = getpid() };
	const char *path = arena_printf(&arena, "/tmp/perf-%d.map", map.pid);

	put(path, "w", "100 100 old one\n\nzz\n5\n300 0 empty\n0x140 0x10 ne");
	EXPECT_STREQ("old one", name_at(&arena, &map, 0x140));
	put(path, "a", "w\n");
	EXPECT_STREQ("new", name_at(&arena, &map, 0x140));
	EXPECT_STREQ("old one", name_at(&arena, &map, 0x1ff));
	EXPECT_STREQ("", name_at(&arena, &map, 0x200));
	EXPECT_STREQ("", name_at(&arena, &map, 0x300));
	put(path, "a", "400 10 from windows \r\n");
	EXPECT_STREQ("from windows", name_at(&arena, &map, 0x400));
	unlink(path);
	arena_free(&arena);
}

TEST(perf_map_that_is_stale_a_link_or_a_fifo_is_not_read)
{
	const struct timespec long_ago[2] = { { 1, 0 }, { 1, 0 } };
	struct arena arena = {};
	struct perfmap map = { .pid = getpid() };
	const char *path = arena_printf(&arena, "/tmp/perf-%d.map", map.pid);
	const char *other = arena_printf(&arena, "%s.other", path);

	put(path, "w", "100 100 stale\n");
	ASSERT_EQ(0, utimensat(AT_FDCWD, path, long_ago, 0));
	EXPECT_STREQ("", name_at(&arena, &map, 0x100));
	unlink(path);
	put(other, "w", "100 100 linked\n");
	ASSERT_EQ(0, symlink(other, path));
	EXPECT_STREQ("", name_at(&arena, &map, 0x100));
	unlink(other);
	unlink(path);
	ASSERT_EQ(0, mkfifo(path, 0600));
	EXPECT_STREQ("", name_at(&arena, &map, 0x100));
	unlink(path);
	arena_free(&arena);
}

TEST(place_that_two_modules_had_is_disputed)
{
	struct arena arena = {};
	const char *path =
		arena_printf(&arena, "/tmp/sonde-modules-%d", getpid());
	struct kmodules modules = {};

	put(path, "w", "first 4096 0 - Live 0x1000\n");
	EXPECT_TRUE(kmodules_update(&arena, &modules, path));
	EXPECT_FALSE(kmodules_update(&arena, &modules, path));
	put(path, "w", "second 8192 0 - Live 0x1000 (E)\n");
	EXPECT_TRUE(kmodules_update(&arena, &modules, path));
	EXPECT_TRUE(kmodules_address_reused(&modules, 0x1fff, "second"));
	EXPECT_FALSE(kmodules_address_reused(&modules, 0x2000, "second"));
	unlink(path);
	arena_free(&arena);
}

TEST(nameless_function_has_a_start)
{
	Elf *elf = elffile_open(open("/usr/bin/true", O_RDONLY));
	struct symtab symtab = {};
	struct arena arena = {};
	GElf_Ehdr file;

	gelf_getehdr(elf, &file);
	symtab_read(&arena, &symtab, elf, -1);
	EXPECT_EQ(file.e_entry, symtab_start(&symtab, file.e_entry + 20));
	elf_end(elf);
	arena_free(&arena);
}

static bool has_file(const struct ldd_files *files, const char *path)
{
	char real[PATH_MAX];

	vec_for_each(file, files)
		if (realpath(path, real) && !strcmp(file->path, real))
			return true;
	return false;
}

TEST(libraries_are_those_that_the_loader_lists)
{
	char *argv[] = { "gdb", NULL }, line[PATH_MAX];
	struct arena arena = {};
	struct ldd_files files = ldd_command(&arena, "/usr/bin/gdb", argv);
	/* NOLINTNEXTLINE(cert-env33-c) */
	FILE *listed = popen("ldd /usr/bin/gdb | grep -o '/[^ ]*'", "r");
	size_t count = 0;

	for (; fgets(line, sizeof(line), listed); count++) {
		*strchrnul(line, '\n') = '\0';
		EXPECT_TRUE(has_file(&files, line));
	}
	pclose(listed);
	EXPECT_LT(10, count);
	EXPECT_EQ(count + 1, files.count);
	arena_free(&arena);
}

TEST_HARNESS_MAIN
