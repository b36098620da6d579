// SPDX-License-Identifier: GPL-2.0
/* Programs and debug information that no sane toolchain writes. */
#include <fcntl.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "compiler/ctype/ctype.h"
#include "object/dwarf/info.h"
#include "object/elf/elffile.h"

#include "kselftest_harness.h"

TEST(types_that_are_made_of_themselves_come_to_an_end)
{
	struct types types = { .btf = btf__new_empty() };
	int alias = btf__add_typedef(types.btf, "alias", 1);
	int pointer = btf__add_ptr(types.btf, alias + 1);
	int nest = btf__add_struct(types.btf, "nest", 8);
	struct member_search search = { .name = "x" };
	struct arena arena = {};
	struct ctypes all = { .arena = &arena };
	const struct ctype *type;

	btf__add_field(types.btf, NULL, nest, 0, 0);
	btf__add_field(types.btf, NULL, nest, 0, 0);
	EXPECT_EQ(BTF_KIND_UNKN, btf_kind(types_resolve(&types, alias)));
	EXPECT_EQ(0, strncmp("...**", types_name(&arena, &types, pointer), 5));
	type = ctype_import(&all, (struct ctype_origin){ &types, NULL, alias });
	EXPECT_EQ(CTYPE_VOID, type->kind);
	type = ctype_import(&all,
			    (struct ctype_origin){ &types, NULL, pointer });
	EXPECT_EQ(CTYPE_POINTER, type->kind);
	type = ctype_import(&all, (struct ctype_origin){ &types, NULL, nest });
	ASSERT_TRUE(ctype_complete(&all, type->record));
	EXPECT_FALSE(ctype_find_member(&all, type->record, &search));
	EXPECT_EQ(NULL, ctype_nearest_member(&all, type->record, "x"));
	btf__free(types.btf);
	arena_free(&arena);
}

FIXTURE(copy)
{
	struct arena arena;
	struct binary *binary;
	int fd;
};

FIXTURE_SETUP(copy)
{
	int own = open("/proc/self/exe", O_RDONLY);

	self->fd = memfd_create("copy", 0);
	ASSERT_LT(0, sendfile(self->fd, own, NULL, 1 << 30));
	close(own);
}

FIXTURE_TEARDOWN(copy)
{
	if (self->binary)
		binary_close(self->binary);
	arena_free(&self->arena);
}

#define TWICE(...)                \
	union {                   \
		__VA_ARGS__ a, b; \
	}
#define FOUR_LEVELS(...) TWICE(TWICE(TWICE(TWICE(__VA_ARGS__))))

/* It is too large for registers, so the compiler does not look inside. */
struct wide {
	FOUR_LEVELS(FOUR_LEVELS(FOUR_LEVELS(FOUR_LEVELS(long)))) many;
	char rest[128];
};

long takes_wide(long first, struct wide wide)
{
	return first + wide.rest[0];
}

TEST_F(copy, a_parameter_of_exponentially_many_parts_is_given_up)
{
	struct debug_function signature;
	struct debuginfo *info;
	Dwarf_Die function;
	uint64_t address;

	self->binary = binary_open(&self->arena, self->fd, "/copy", 0);
	info = binary_debuginfo(self->binary);
	address = binary_find(self->binary, "takes_wide")->address;
	ASSERT_TRUE(debuginfo_function(info, address, &function));
	debuginfo_signature(info, &function, address, false, &signature);
	EXPECT_EQ(VALUE_REGISTERS, signature.params.items[0].location);
	EXPECT_EQ(VALUE_UNAVAILABLE, signature.params.items[1].location);
}

TEST_F(copy, a_name_at_the_end_of_its_section_is_ended)
{
	Elf *elf = elffile_open(self->fd);
	GElf_Shdr strings;
	const char *text;

	ASSERT_TRUE(elffile_section(elf, ".debug_str", &strings));
	elf_end(elf);
	ASSERT_EQ(1, pwrite(self->fd, "?", 1,
			    strings.sh_offset + strings.sh_size - 1));
	self->binary = binary_open(&self->arena, self->fd, "/copy", 0);
	elf = dwarf_getelf(binary_debuginfo(self->binary)->dwarf);
	text = elffile_data(elffile_section(elf, ".debug_str", &strings))->d_buf;
	EXPECT_STREQ("?", text + strings.sh_size - 1);
}

/* libdw would read the whole file, and leak the sections that were read. */
TEST_F(copy, cfi_without_its_section_is_read_without_a_leak)
{
	Elf *elf = elffile_open(self->fd);
	GElf_Shdr frames, names;

	ASSERT_TRUE(elffile_section(elf, ".eh_frame", &frames));
	ASSERT_TRUE(elffile_section(elf, ".shstrtab", &names));
	elf_end(elf);
	ASSERT_EQ(1,
		  pwrite(self->fd, "?", 1, names.sh_offset + frames.sh_name));
	self->binary = binary_open(&self->arena, self->fd, "/copy", 0);
	EXPECT_TRUE(binary_is_called(
		self->binary,
		binary_find(self->binary, "takes_wide")->address));
	EXPECT_FALSE(binary_is_called(self->binary, self->binary->entry));
	binary_close(self->binary);
	self->binary = NULL;
	EXPECT_EQ(0, __lsan_do_recoverable_leak_check());
}

TEST_HARNESS_MAIN
