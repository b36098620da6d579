// SPDX-License-Identifier: GPL-2.0
/* A session's metadata: as it is written today, and as 0.1.0 wrote it. */
#include <errno.h>

#include "output/printer.h"
#include "session/metadata.h"
#include "selftests/host/unit/compiler/tool_compile.h"
#include "tool_hex.h"

#include "kselftest_harness.h"

static const char script[] =
	"global n = 3, s, by[7]\n"
	"probe timer.profile { s <<< n++; by[execname(), ubacktrace()]++ }\n"
	"probe end { printf(\"%-*d|%s\\n\", 4, 100 / n, execname())\n"
	"            print(@hist_linear(s, 0, 20, 10)) }\n";

FIXTURE(metadata)
{
	struct compilation compilation;
	struct arena *arena;
	struct buffer bytes;
	struct metadata read;
};

FIXTURE_SETUP(metadata)
{
	struct metadata metadata = { .settings.values[SETTING_MAXACTION] = 77 };

	compilation_open(&self->compilation);
	self->arena = &self->compilation.arena;
	ASSERT_STREQ("", compile(&self->compilation, script));
	metadata.program = *self->compilation.program;
	vec_push(self->arena, &metadata.modules.all,
		 (struct kmodule){ "disk", 0xffffffffc0000000, 4096, true });
	self->bytes = metadata_write(self->arena, &metadata, true);
}

FIXTURE_TEARDOWN(metadata)
{
	compilation_close(&self->compilation);
}

static void expect_the_script(struct __test_metadata *_metadata,
			      const struct metadata *metadata)
{
	const struct program *program = &metadata->program;
	const struct sonde_array_desc *arrays =
		program_table(program, SONDE_TABLE_ARRAYS);
	const struct program_variable *variables = program->variables;
	struct {
		__u32 size, format;
		__u64 time, width, value;
		char name[SONDE_STRING_UNIT];
	} record = { sizeof(record), .width = 4, .value = 25, .name = "sh" };
	struct printer printer = { .formats = program->formats,
				   .format_count = program->format_count };

	ASSERT_EQ(3u, program->variable_count);
	EXPECT_TRUE(variables[0].plain);
	EXPECT_EQ(10, arrays[variables[1].index].step);
	EXPECT_STREQ("by", variables[2].name);
	EXPECT_EQ(7u, arrays[variables[2].index].rows);
	EXPECT_EQ(PIECE_STACK, variables[2].keys[1].kind);
	EXPECT_STREQ("timer.profile", program->probes[0].name);
	EXPECT_EQ(2u, position_line(program->probes[0].at));
	EXPECT_STREQ(script, program->probes[0].at.source->text);
	EXPECT_EQ(77u, metadata->settings.values[SETTING_MAXACTION]);
	EXPECT_TRUE(kmodules_address_reused(&metadata->modules,
					    0xffffffffc0000fff, "x"));
	ASSERT_EQ(0, printer_record(&printer, (void *)&record));
	text_fill(&printer.pending, 0, 1);
	EXPECT_STREQ("25  |sh\n", printer.pending.data);
	printer_free(&printer);
}

TEST_F(metadata, comes_back_as_it_was_written)
{
	ASSERT_EQ(0, metadata_read(self->arena, &self->read, self->bytes.data,
				   self->bytes.length));
	expect_the_script(_metadata, &self->read);
}

/* Sessions outlive upgrades, so this file never changes. */
TEST_F(metadata, of_version_2_is_read_with_its_names)
{
	struct buffer bytes = read_hex(
		self->arena, "selftests/host/unit/tool/metadata-2.hex");
	const struct program *program = &self->read.program;

	ASSERT_EQ(0, metadata_read(self->arena, &self->read, bytes.data,
				   bytes.length));
	expect_the_script(_metadata, &self->read);
	EXPECT_STREQ("execname", program->variables[2].keys[0].name);
	EXPECT_STREQ("execname", program->formats[0].pieces[2].name);
	EXPECT_TRUE(program->variables[2].counter);
}

TEST_F(metadata, that_is_cut_or_of_another_version_is_rejected)
{
	struct buffer bytes = self->bytes;

	for (size_t length = 0; length < bytes.length; length++)
		ASSERT_EQ(-EBADMSG, metadata_read(self->arena, &self->read,
						  bytes.data, length));
	bytes.data[strlen("sonde")] = METADATA_VERSION + 1;
	EXPECT_EQ(-EPROTONOSUPPORT, metadata_read(self->arena, &self->read,
						  bytes.data, bytes.length));
	bytes.data[strlen("sonde")] = 1;
	EXPECT_EQ(-ESTALE, metadata_read(self->arena, &self->read, bytes.data,
					 bytes.length));
}

TEST_HARNESS_MAIN
