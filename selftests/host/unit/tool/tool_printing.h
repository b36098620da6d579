/* SPDX-License-Identifier: GPL-2.0 */
/* A printer for a D program that went through its metadata, and made-up records. */
#ifndef SONDE_UNIT_TOOL_PRINTING_H
#define SONDE_UNIT_TOOL_PRINTING_H

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "output/printer.h"
#include "session/metadata.h"

#include "kselftest_harness.h"

#define TEXT(string)                                                     \
	{                                                                \
		PIECE_TEXT, .text = string, .length = sizeof(string) - 1 \
	}
#define LIST(type, field, counter, ...)         \
	.field = (const type[]){ __VA_ARGS__ }, \
	.counter = sizeof((const type[]){ __VA_ARGS__ }) / sizeof(type)
#define PIECES(...) LIST(struct piece, pieces, count, __VA_ARGS__)

struct printing {
	struct arena arena;
	struct metadata metadata;
	struct printer printer;
	struct diag diag;
	uint64_t time;
	off_t seen;
};

static int no_file(void *context, uint32_t file)
{
	(void)context;
	(void)file;
	return -ENOENT;
}

static struct kallsyms *made_up_symbols(struct arena *arena)
{
	int fd = memfd_create("kallsyms", 0);

	dprintf(fd, "ffffffff81000000 T _stext\n"
		    "ffffffff81000100 T vfs_read\n"
		    "ffffffff81000200 T ksys_read\n"
		    "ffffffff81000300 T _etext\n"
		    "ffffffffc0000000 t disk_read\t[disk]\n"
		    "ffffffffc0000100 t disk_write\t[disk]\n");
	return kallsyms_new(arena_printf(arena, "/proc/self/fd/%d", fd));
}

static int reread(struct printing *t, const struct program *program, bool whole)
{
	struct metadata metadata = { .program = *program };
	struct buffer bytes = metadata_write(&t->arena, &metadata, whole);

	return metadata_read(&t->arena, &t->metadata, bytes.data, bytes.length);
}

/* For the program in the metadata. Its stdout and stderr are one file. */
static void printing_open(struct printing *t)
{
	const struct program *program = &t->metadata.program;

	t->diag.out = tmpfile();
	setbuf(t->diag.out, NULL);
	t->printer = (struct printer){
		.formats = program->formats,
		.format_count = program->format_count,
		.fd = fileno(t->diag.out),
		.diag = &t->diag,
		.resolver = { made_up_symbols(&t->arena), no_file },
		.program = program,
	};
}

static void printing_close(struct printing *t)
{
	struct kallsyms *kallsyms = t->printer.resolver.kallsyms;

	printer_free(&t->printer);
	kallsyms_free(kallsyms);
	fclose(t->diag.out);
	arena_free(&t->arena);
}

/* What has come since the last call. */
static const char *printed(struct printing *t)
{
	off_t start = t->seen;
	char *text;

	printer_flush(&t->printer);
	t->seen = lseek(t->printer.fd, 0, SEEK_CUR);
	text = arena_alloc(&t->arena, t->seen - start + 1);
	return pread(t->printer.fd, text, t->seen - start, start) < 0 ? NULL :
									text;
}

/* @values are words: a number, or a quote and a string, with no spaces. */
static void add_values(struct text *bytes, const char *values)
{
	while (*(values += *values == ' ')) {
		size_t length = strcspn(values, " ");
		uint64_t number = strtoull(values, NULL, 0);

		if (*values == '\'') {
			text_add(bytes, values + 1, length - 1);
			text_fill(bytes, 0,
				  roundup(length, SONDE_STRING_UNIT) -
					  (length - 1));
		} else {
			text_add(bytes, &number, sizeof(number));
		}
		values += length;
	}
}

static int give(struct printing *t, uint32_t format, const char *values)
{
	struct sonde_record header = { .format = format, .time = t->time };
	struct text bytes = {};
	struct sonde_record *record;
	int error;

	text_add(&bytes, &header, sizeof(header));
	add_values(&bytes, values);
	/* Of just its size, so that ASan sees a read beyond it. */
	record = memcpy(malloc(bytes.length), bytes.data, bytes.length);
	record->size = bytes.length;
	error = printer_record(&t->printer, record);
	free(record);
	text_free(&bytes);
	return error;
}

#define GIVE(format, values) ASSERT_EQ(0, give(&self->t, format, values))
#define EXPECT_REFUSED(format, values) \
	EXPECT_EQ(-EBADMSG, give(&self->t, format, values))
#define EXPECT_PRINTED(expected) EXPECT_STREQ(expected, printed(&self->t))

#endif
