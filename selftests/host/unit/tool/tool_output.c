// SPDX-License-Identifier: GPL-2.0
/* Records become the text that SystemTap would print. */
#include <errno.h>
#include <fcntl.h>
#include <link.h>

#include "output/printer.h"
#include "output/text/pieces.h"
#include "output/text/stack.h"
#include "uapi/program.h"

#include "kselftest_harness.h"

#define EXPECT_TEXT(expected, text)                   \
	do {                                          \
		text_add(text, "", 1);                \
		EXPECT_STREQ(expected, (text)->data); \
		text_free(text);                      \
	} while (0)

#define RULE "|-------------------------------------------------- count\n"

/* Bit n of @set selects the nth of C's flags. */
static struct conversion conversion(char letter, unsigned int set, int width,
				    int precision, char *format)
{
	static const uint32_t flags[] = { SONDE_FORMAT_LEFT, SONDE_FORMAT_ZERO,
					  SONDE_FORMAT_PLUS, SONDE_FORMAT_SPACE,
					  SONDE_FORMAT_ALT };
	struct conversion how = { letter, 0, width, precision };

	*format++ = '%';
	for (int i = 0; i < 5; i++) {
		if (set >> i & 1) {
			how.flags |= flags[i];
			*format++ = "-0+ #"[i];
		}
	}
	if (precision >= 0)
		how.flags |= SONDE_FORMAT_PRECISION;
	sprintf(format, "*.*ll%c", letter);
	return how;
}

TEST(integers_are_as_in_c)
{
	static const long long values[] = {
		0, 1, -1, 255, INT64_MIN, INT64_MAX
	};
	static const int sizes[][2] = { { 0, -1 },  { 1, -1 }, { 7, -1 },
					{ 30, -1 }, { 0, 0 },  { 7, 4 },
					{ 3, 25 } };
	struct text text = {};
	char format[16], expected[64];

	for (unsigned int n = 0; n < 5 * 32 * ARRAY_SIZE(sizes); n++) {
		const int *size = sizes[n / 5 / 32];
		struct conversion how = conversion("duoxX"[n % 5], n / 5 % 32,
						   size[0], size[1], format);

		/* C gives zero no "0x". */
		for (size_t i = n % 5 >= 3 && (how.flags & SONDE_FORMAT_ALT);
		     i < ARRAY_SIZE(values); i++) {
			snprintf(expected, sizeof(expected), format, size[0],
				 size[1], values[i]);
			text_integer(&text, &how, values[i]);
			EXPECT_TEXT(expected, &text);
		}
	}
	text_hex(&text, 0);
	EXPECT_TEXT("0x0", &text);
}

TEST(characters_and_binary)
{
	struct conversion escaped = { 'c', SONDE_FORMAT_ALT, 5, 0 };
	struct text text = {};

	text_integer(&text, &escaped, 0);
	text_integer(&text, &escaped, 9);
	text_integer(&text, &escaped, 42);
	text_integer(&text, &escaped, 200);
	text_integer(&text, &(struct conversion){ .letter = 'c' }, 0x161);
	text_integer(&text, &(struct conversion){ 'b', 0, 2, 0 }, 0x414243);
	text_integer(&text, &(struct conversion){ .letter = 'b' },
		     0x3132333435363738);
	EXPECT_TEXT(" \\000   \\t    * \\310aCB87654321", &text);
}

TEST(log_histogram_scales_and_elides)
{
	struct piece piece = { .kind = PIECE_LOG_HISTOGRAM,
			       .buckets = SONDE_LOG_BUCKETS };
	__u64 counts[SONDE_LOG_BUCKETS] = { [65] = 101, [71] = 5 };
	struct text text = {};

	histogram_print(&text, &piece, counts);
	EXPECT_TEXT(
		"value " RULE
		"    0 |                                                     0\n"
		"    1 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@                  101\n"
		"    2 |                                                     0\n"
		"    4 |                                                     0\n"
		"      ~\n"
		"   16 |                                                     0\n"
		"   32 |                                                     0\n"
		"   64 |@                                                    5\n"
		"  128 |                                                     0\n"
		"  256 |                                                     0\n"
		"\n",
		&text);
}

TEST(log_histogram_reaches_the_least_integer)
{
	struct piece piece = { .kind = PIECE_LOG_HISTOGRAM,
			       .buckets = SONDE_LOG_BUCKETS };
	__u64 counts[SONDE_LOG_BUCKETS] = { 1 };
	struct text text = {};

	histogram_print(&text, &piece, counts);
	EXPECT_TEXT(
		"               value " RULE
		"-9223372036854775808 |@                                                  1\n"
		"-4611686018427387904 |                                                   0\n"
		"-2305843009213693952 |                                                   0\n"
		"\n",
		&text);
}

TEST(linear_histogram_shows_outliers_only_if_there_are_any)
{
	struct piece piece = { .kind = PIECE_LINEAR_HISTOGRAM,
			       .buckets = 4,
			       .low = 10,
			       .step = 5 };
	struct text text = {};

	histogram_print(&text, &piece, (__u64[]){ 1, 0, 2, 3 });
	histogram_print(&text, &piece, (__u64[]){ 0, 0, 2, 0 });
	EXPECT_TEXT(
		"value " RULE
		"  <10 |@                                                  1\n"
		"   10 |                                                   0\n"
		"   15 |@@                                                 2\n"
		"  >15 |@@@                                                3\n"
		"\n"
		"value " RULE
		"   10 |                                                   0\n"
		"   15 |@@                                                 2\n"
		"\n",
		&text);
}

/* Each record is printed twice, since a format's first takes another way. */
TEST(bare_values_and_their_text_agree_with_printf)
{
	static const int64_t numbers[] = { 0,
					   9,
					   10,
					   -1,
					   -10,
					   999999999999999999,
					   1000000000000000000,
					   INT64_MAX,
					   INT64_MIN };
	static const char letters[] = "abcdefghijklmnopqrstuvwxyz\x01\x80\xff"
				      "0123456789ABCDEFGH";
	struct piece pieces[] = {
		{ .kind = PIECE_TEXT, .text = letters },
		{ .kind = PIECE_INT, .conversion = 'd' },
		{ .kind = PIECE_TEXT, .text = letters },
		{ .kind = PIECE_TEXT, .text = "|", .length = 1 },
		{ .kind = PIECE_STRING },
		{ .kind = PIECE_INT, .conversion = 'x' },
		{ .kind = PIECE_TEXT, .text = "\n", .length = 1 },
	};
	struct format format = { .pieces = pieces,
				 .count = ARRAY_SIZE(pieces) };

	for (int length = 0; length < (int)sizeof(letters); length++) {
		struct printer printer = { .formats = &format,
					   .format_count = 1 };
		int64_t number = numbers[length % ARRAY_SIZE(numbers)];
		size_t last = 1 + 2 * (length / SONDE_STRING_UNIT + 1);
		uint64_t words[16] = {};
		struct sonde_record *record = (void *)words;
		char expected[256];

		pieces[0].length = pieces[2].length = length;
		record->words[0] = number;
		memcpy(record->words + 1, letters, length);
		record->words[last] = 0xbeef;
		snprintf(expected, sizeof(expected), "%.*s%lld%.*s|%.*sbeef\n",
			 length, letters, (long long)number, length, letters,
			 length, letters);
		record->size = sizeof(*record) + (last + 1) * sizeof(uint64_t);
		for (int again = 0; again < 2; again++) {
			EXPECT_EQ(0, printer_record(&printer, record));
			EXPECT_TEXT(expected, &printer.pending);
			printer.pending.length = 0;
		}
		while ((record->size -= sizeof(uint64_t)) >= sizeof(*record))
			EXPECT_EQ(-EBADMSG, printer_record(&printer, record));
		printer_free(&printer);
	}
}

TEST(record_gives_stars_strings_and_numbers)
{
	const struct piece pieces[] = {
		{ .kind = PIECE_STRING,
		  .flags = SONDE_FORMAT_PRECISION,
		  .width = PIECE_STAR,
		  .precision = PIECE_STAR },
		{ .kind = PIECE_TEXT, .text = "|", .length = 1 },
		{ .kind = PIECE_INT, .conversion = 'd', .width = 4 },
	};
	struct format format = { .pieces = pieces,
				 .count = ARRAY_SIZE(pieces) };
	struct printer printer = { .formats = &format, .format_count = 1 };
	struct {
		struct sonde_record header;
		int64_t width, precision;
		char string[32];
		int64_t number;
	} record = { { .size = sizeof(record) }, -6, 3, "sixteen letters!", -5 };

	EXPECT_EQ(0, printer_record(&printer, &record.header));
	EXPECT_TEXT("six   |  -5", &printer.pending);
	record.header.size -= 8;
	EXPECT_EQ(-EBADMSG, printer_record(&printer, &record.header));
	record.header.format = 1;
	EXPECT_EQ(-EBADMSG, printer_record(&printer, &record.header));
	printer_free(&printer);
}

TEST(failed_write_is_remembered)
{
	struct printer printer = { .fd = open("/dev/full", O_WRONLY) };

	text_puts(&printer.pending, "lost");
	printer_flush(&printer);
	EXPECT_EQ(ENOSPC, printer.error);
	printer_free(&printer);
}

static int open_self(void *calls, uint32_t file)
{
	++*(int *)calls;
	return file == 2 ? open("/proc/self/exe", O_RDONLY) : -ESTALE;
}

/* The program comes first. Turns an address in it into an offset in its file. */
static int find_offset(struct dl_phdr_info *info, size_t size, void *data)
{
	uint64_t *address = data, own = *address - info->dlpi_addr;

	(void)size;
	for (const Elf64_Phdr *at = info->dlpi_phdr;
	     at < info->dlpi_phdr + info->dlpi_phnum; at++)
		if (at->p_type == PT_LOAD && own - at->p_vaddr < at->p_filesz)
			*address = own - at->p_vaddr + at->p_offset;
	return 1;
}

TEST(user_frames_are_named_from_their_file)
{
	int calls = 0;
	struct resolver names = { .open_file = open_self, .context = &calls };
	uint64_t offset = (uintptr_t)open_self;
	struct {
		struct sonde_stack head;
		uint64_t frames[4];
	} stack = { .head = { .depth = 4, .flags = SONDE_STACK_USER } };
	struct text text = {};
	struct frame frame;
	char expected[4096];

	dl_iterate_phdr(find_offset, &offset);
	stack.frames[0] = SONDE_FRAME(2, offset);
	frame = resolve_user_frame(&names, stack.frames[0], false);
	/* A return address just past a function is still that function's. */
	stack.frames[1] = SONDE_FRAME(2, offset + frame.size);
	stack.frames[2] = SONDE_FRAME(3, 0x20);
	stack.frames[3] = 0x7f00;
	stack_print(&text, &names, &stack.head, STACK_FULL);
	snprintf(expected, sizeof(expected),
		 " %#lx : open_self+0x0/%#lx [%s]\n"
		 " %#lx : open_self+%#lx/%#lx [%s]\n 0x20 [changed]\n 0x7f00\n",
		 frame.address, frame.size, frame.module,
		 frame.address + frame.size, frame.size, frame.size,
		 frame.module);
	EXPECT_TEXT(expected, &text);
	EXPECT_STREQ("tool_output", basename(frame.module));
	EXPECT_EQ(2, calls);
	resolver_free(&names);
}

TEST_HARNESS_MAIN
