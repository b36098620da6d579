// SPDX-License-Identifier: GPL-2.0
/* A D program's records become the text that DTrace would print. */
#include <time.h>

#include "output/text/stack.h"
#include "tool_printing.h"

#define HEX(more) { PIECE_INT, .conversion = 'x', .flags = (more) }, TEXT(" ")
#define SYMBOL(how) { PIECE_KERNEL_SYMBOL, .style = (how) }, TEXT(" ")

enum {
	HEADING,
	FLOW,
	STACK,
	SYMBOLS,
	DATES,
	BYTES,
	ESCAPED,
	NUMBERS,
	LINE,
	COMPLAINT,
	COMMAND,
	STATUS
};

static const struct format formats[] = {
	[HEADING] = { PIECES({ .kind = PIECE_HEADING }, TEXT("\n")) },
	[FLOW] = { PIECES({ .kind = PIECE_FLOW }, TEXT("\n")) },
	[STACK] = { PIECES(
		{ PIECE_STACK, .width = 4, .style = STACK_QUALIFIED }) },
	[SYMBOLS] = { PIECES(SYMBOL(SYMBOL_QUALIFIED),
			     SYMBOL(SYMBOL_QUALIFIED_OFFSET),
			     SYMBOL(SYMBOL_QUALIFIED_MODULE)) },
	[DATES] = { PIECES({ PIECE_DATE, .conversion = 'Y', .width = 21 },
			   TEXT("|"), { PIECE_DATE, .conversion = 'T' }) },
	[BYTES] = { PIECES({ .kind = PIECE_BYTES }) },
	[ESCAPED] = { PIECES({ .kind = PIECE_ESCAPED }) },
	[NUMBERS] = { PIECES(
		HEX(PIECE_8_BITS), HEX(PIECE_16_BITS), HEX(PIECE_32_BITS),
		HEX(SONDE_FORMAT_ALT | PIECE_BARE_ZERO | PIECE_8_BITS),
		HEX(SONDE_FORMAT_ALT | PIECE_BARE_ZERO)) },
	[LINE] = { PIECES(TEXT("line\n")) },
	[COMPLAINT] = { FORMAT_STDERR, PIECES(TEXT("oops")) },
	[COMMAND] = { FORMAT_COMMAND, PIECES(TEXT("sleep 0.1; echo slept")) },
	[STATUS] = { .destination = FORMAT_STATUS },
};

FIXTURE(traces)
{
	struct printing t;
};

FIXTURE_SETUP(traces)
{
	struct program program = { .formats = formats,
				   .format_count = ARRAY_SIZE(formats) };

	ASSERT_EQ(0, reread(&self->t, &program, true));
	printing_open(&self->t);
}

FIXTURE_TEARDOWN(traces)
{
	printing_close(&self->t);
}

TEST_F(traces, headings_have_one_title)
{
	GIVE(HEADING, "0 1 ':BEGIN");
	GIVE(HEADING, "12 34567 'read:entry");
	EXPECT_PRINTED("CPU     ID                    FUNCTION:NAME\n"
		       "  0      1                           :BEGIN \n"
		       " 12  34567                       read:entry \n");
	EXPECT_REFUSED(HEADING, "0 1");
}

TEST_F(traces, flow_is_indented_but_never_below_zero)
{
	GIVE(FLOW, "0 2 'early");
	GIVE(FLOW, "0 3 'ioctl");
	GIVE(FLOW, "0 1 'getf");
	GIVE(FLOW, "0 0 'getf:hit");
	GIVE(FLOW, "0 2 'getf");
	GIVE(FLOW, "0 4 'ioctl");
	EXPECT_PRINTED("CPU FUNCTION                                 \n"
		       "  0  <- early                                 \n"
		       "  0  => ioctl                                 \n"
		       "  0    -> getf                                \n"
		       "  0     | getf:hit                            \n"
		       "  0    <- getf                                \n"
		       "  0  <= ioctl                                 \n");
	EXPECT_REFUSED(FLOW, "0 5 'ioctl");
}

/* A stack's first word is its depth, with its flags from bit 16. */
TEST_F(traces, stacks_are_ticked_and_marked_only_if_broken)
{
	GIVE(STACK, "3 0xffffffff81000100 0xffffffffc0000010 0x10");
	EXPECT_PRINTED(
		"    vmlinux`vfs_read\n    disk`disk_read+0x10\n    0x10\n");
	GIVE(STACK, "0x30001 0x20");
	GIVE(STACK, "0x50001 0x30");
	GIVE(STACK, "0");
	EXPECT_PRINTED("    0x20\n    0x30\n    (broken)\n");
	EXPECT_REFUSED(STACK, "2 0x10");
}

TEST_F(traces, symbols_are_ticked)
{
	struct frame frame = { .address = 0x1f, .module = "/opt/kernel" };

	GIVE(SYMBOLS,
	     "0xffffffff81000108 0xffffffff81000108 0xffffffff81000108");
	GIVE(SYMBOLS, "1 2 3");
	symbol_print(&self->t.printer.pending, &frame, SYMBOL_QUALIFIED_OFFSET);
	EXPECT_PRINTED("vmlinux`vfs_read vmlinux`vfs_read+0x8 vmlinux "
		       "0x1 0x2 0x3 kernel`0x1f");
}

TEST_F(traces, dates_are_local)
{
	setenv("TZ", "EST5", 1);
	tzset();
	GIVE(DATES, "1000000000999999999 1000000000999999999");
	EXPECT_PRINTED(" 2001 Sep  8 20:46:40|Sat, 08 Sep 2001 20:46:40 EST");
}

TEST_F(traces, dump_has_a_title_and_a_short_last_line)
{
	GIVE(BYTES, "0 16 0x6867666564636261 0xff7f7e201f000a09");
	GIVE(BYTES, "16 2 0x434241 0");
	GIVE(BYTES, "32 0 0 0");
	EXPECT_PRINTED(
		"\n"
		"             0  1  2  3  4  5  6  7  8  9  a  b  c  d  e  f  0123456789abcdef\n"
		"         0: 61 62 63 64 65 66 67 68 09 0a 00 1f 20 7e 7f ff  abcdefgh.... ~..\n"
		"        10: 41 42                                            AB\n");
	EXPECT_REFUSED(BYTES, "0 17 0 0");
	EXPECT_REFUSED(BYTES, "0 1 0");
}

TEST_F(traces, conversions_are_as_in_c)
{
	GIVE(ESCAPED, "'a\n\033\"\\\377");
	EXPECT_PRINTED("a\\n\\033\\\"\\\\\\377");
	GIVE(NUMBERS, "-1 -1 -1 256 256");
	EXPECT_PRINTED("ff ffff ffffffff 0 0x100 ");
}

TEST_F(traces, complaints_and_commands_keep_their_places)
{
	struct commands commands = {};
	int saved = dup(STDOUT_FILENO);

	self->t.printer.commands = &commands;
	self->t.printer.waits_for_commands = true;
	GIVE(LINE, "");
	GIVE(COMPLAINT, "");
	GIVE(LINE, "");
	dup2(self->t.printer.fd, STDOUT_FILENO);
	GIVE(COMMAND, "");
	dup2(saved, STDOUT_FILENO);
	GIVE(LINE, "");
	EXPECT_PRINTED("line\noopsline\nslept\nline\n");
}

TEST_F(traces, last_status_is_kept)
{
	EXPECT_REFUSED(STATUS, "");
	EXPECT_FALSE(self->t.printer.has_status);
	GIVE(STATUS, "3");
	GIVE(STATUS, "7");
	EXPECT_TRUE(self->t.printer.has_status);
	EXPECT_EQ(7, self->t.printer.status);
}

TEST_HARNESS_MAIN
