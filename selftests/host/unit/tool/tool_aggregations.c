// SPDX-License-Identifier: GPL-2.0
/* Snapshots and orders become DTrace's tables and charts. */
#include "lang/language.h"
#include "tool_aggregations.h"

#include "output/aggregate/aggregations.h"
#include "tool_hex.h"

#define TITLE \
	"\n           value  ------------- Distribution ------------- count    \n"

/* Rows end with ';'. */
#define SNAPSHOT(id, rows) ASSERT_EQ(0, snapshot(&self->t, id, rows))
#define EXPECT_TABLE(format, expected)    \
	do {                              \
		GIVE(format, "");         \
		EXPECT_PRINTED(expected); \
	} while (0)

size_t __sanitizer_get_current_allocated_bytes(void);
int __wrap_ioctl(int fd, unsigned long request,
		 struct sonde_array_query *query);

/* What the module would give for each array. */
static const char *contents[AGGREGATIONS];

int __wrap_ioctl(int fd, unsigned long request, struct sonde_array_query *query)
{
	struct text bytes = {};

	(void)fd;
	(void)request;
	if (!query->cursor++ && contents[query->array])
		add_values(&bytes, contents[query->array]);
	if (bytes.data)
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		memcpy((void *)(uintptr_t)query->address, bytes.data,
		       bytes.length);
	query->size = bytes.length;
	text_free(&bytes);
	return 0;
}

static int snapshot(struct printing *t, uint32_t id, const char *rows)
{
	int error = give(t, ORDER(SNAPSHOT, id), "");
	char row[128];

	for (; *rows && !error; rows += strlen(row) + 1) {
		snprintf(row, sizeof(row), "%.*s", (int)strcspn(rows, ";"),
			 rows);
		error = give(t, ORDER(ROW, id), row);
	}
	return error;
}

static int print_arrays(struct printing *t, bool all)
{
	struct session session = { .program = t->printer.program };

	return aggregations_print(&t->printer, &session, all);
}

FIXTURE(tables)
{
	struct printing t;
};

FIXTURE_SETUP(tables)
{
	struct program program = every_kind(&self->t.arena);

	ASSERT_EQ(0, reread(&self->t, &program, true));
	printing_open(&self->t);
}

FIXTURE_TEARDOWN(tables)
{
	printing_close(&self->t);
}

TEST_F(tables, sort_by_value_then_keys_or_as_ordered)
{
	SNAPSHOT(PAIRS, "1 2 5;-1 3 5;1 -1 5;2 1 -7;");
	EXPECT_TABLE(ORDER(TABLE, PAIRS),
		     "2 1 -7;-1 3 5;1 2 5;1 ffffffffffffffff 5;");
	GIVE(SORT, "0 1");
	EXPECT_TABLE(ORDER(TABLE, PAIRS),
		     "-1 3 5;1 2 5;1 ffffffffffffffff 5;2 1 -7;");
	GIVE(SORT, "2 1");
	GIVE(SORT, "1 1");
	EXPECT_TABLE(ORDER(TABLE, PAIRS),
		     "1 ffffffffffffffff 5;-1 3 5;1 2 5;2 1 -7;");
}

TEST_F(tables, of_several_subjects_show_zero_for_what_is_missing)
{
	SNAPSHOT(COUNT, "'a 2;'b 1;'d 2;");
	SNAPSHOT(MOST, "'a 1 26;'c 1 11;'d 1 3;");
	EXPECT_TABLE(SIDE_BY_SIDE, "c 0  b;b 1  0;d 2  3;a 2 1a;");
	GIVE(SORT, "3 1");
	EXPECT_TABLE(SIDE_BY_SIDE, "b 1  0;d 2  3;c 0  b;a 2 1a;");
}

TEST_F(tables, may_leave_keys_out_and_name_a_number)
{
	SNAPSHOT(PAIRS, "0xffffffff81000108 1 1;0xffffffff81000108 2 2;");
	EXPECT_TABLE(FIRST_KEY, "vmlinux`vfs_read+0x8;vmlinux`vfs_read+0x8;");
}

TEST_F(tables, merge_what_prints_alike_before_they_truncate)
{
	SNAPSHOT(
		FUNCTIONS,
		"0xffffffff81000108 2;0xffffffff81000200 3;0xffffffff81000110 2;");
	EXPECT_TABLE(ADDRESSES, "vmlinux`ksys_read;vmlinux`vfs_read;");
	GIVE(ORDER(TRUNCATE, FUNCTIONS), "1");
	EXPECT_TABLE(ORDER(TABLE, FUNCTIONS), "vmlinux`vfs_read 4;");
	/* The second was cut, which does not show. */
	SNAPSHOT(STACKS,
		 "1 0xffffffff81000108 1;0x20001 0xffffffff81000108 2;0 9;");
	EXPECT_TABLE(ORDER(TABLE, STACKS), "  vmlinux`vfs_read+0x8\n3;9;");
}

TEST_F(tables, add_the_array_to_what_was_kept)
{
	GIVE(SORT, "1 1");
	SNAPSHOT(COUNT, "'a 1;'b 2;'c 3;'d 4;");
	GIVE(ORDER(TRUNCATE, COUNT), "3");
	GIVE(ORDER(TRUNCATE, COUNT), "-2");
	GIVE(ORDER(TRUNCATE, COUNT), "-9223372036854775808");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "c 3;b 2;");
	self->t.time++;
	SNAPSHOT(COUNT, "'a 1;'b 20;");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "b 22;c 3;a 1;");
	GIVE(ORDER(ZERO, COUNT), "");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "c 0;b 0;a 0;");
	GIVE(ORDER(TRUNCATE, COUNT), "0");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "");
}

TEST_F(tables, take_no_extreme_from_an_emptied_row)
{
	SNAPSHOT(LEAST, "'a 1 3;'b 1 4;");
	GIVE(ORDER(ZERO, LEAST), "");
	SNAPSHOT(LEAST, "'a 1 7;");
	GIVE(ORDER(TRUNCATE, LEAST), "9");
	SNAPSHOT(LEAST, "'a 1 8;");
	EXPECT_TABLE(ORDER(TABLE, LEAST), "b 0;a 7;");
	SNAPSHOT(MOST, "'a 1 -3;'b 1 4;");
	GIVE(ORDER(TRUNCATE, MOST), "9");
	SNAPSHOT(MOST, "'a 0 0;'b 1 5;");
	EXPECT_TABLE(ORDER(TABLE, MOST), "a -3;b 5;");
}

TEST_F(tables, have_exact_means_and_deviations)
{
	SNAPSHOT(MEAN, "'a 2 -7;'b 0 0;'c 3 11;");
	EXPECT_TABLE(ORDER(TABLE, MEAN), "a -3;b 0;c 3;");
	/* Of 1000 and 1001; of 2 4 4 4 5 5 7 9; of 2^62 and its negative. */
	SNAPSHOT(
		SPREAD,
		"'a 2 2001 2002001 0;'b 8 40 232 0;'c 2 0 0 0x2000000000000000;'d 0 0 0 0;");
	EXPECT_TABLE(ORDER(TABLE, SPREAD),
		     "a 0;d 0;b 2;c 4611686018427387904;");
}

TEST_F(tables, divide_only_what_they_show)
{
	SNAPSHOT(COUNT, "'a 19;'b 11;");
	GIVE(ORDER(NORMALIZE, COUNT), "10");
	GIVE(ORDER(NORMALIZE, COUNT), "0");
	EXPECT_PRINTED("WARNING: normalize() needs a factor above 0, not 0; "
		       "@COUNT is still divided by 10\n");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "b 1;a 1;");
	GIVE(ORDER(NORMALIZE, COUNT), "1");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "b 11;a 19;");
}

TEST_F(tables, draw_charts_in_order_of_weight)
{
	SNAPSHOT(POWERS, "'a 7 2;'a 5 1;'b 0 9;");
	EXPECT_TABLE(
		ORDER(TABLE, POWERS),
		"b " TITLE
		"              -4 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@ 9        \n"
		"              -2 |                                         0        \n"
		";a " TITLE
		"               1 |                                         0        \n"
		"               2 |@@@@@@@@@@@@@                            1        \n"
		"               4 |                                         0        \n"
		"               8 |@@@@@@@@@@@@@@@@@@@@@@@@@@@              2        \n;");
	GIVE(ORDER(ZERO, POWERS), "");
	GIVE(ORDER(TRUNCATE, POWERS), "1");
	EXPECT_TABLE(
		ORDER(TABLE, POWERS),
		"b " TITLE
		"              -1 |                                         0        \n"
		"               0 |                                         0        \n"
		"               1 |                                         0        \n;");
}

TEST_F(tables, draw_open_ends_and_negative_counts)
{
	SNAPSHOT(STEPS, "1 -10;3 30;");
	GIVE(ORDER(NORMALIZE, STEPS), "10");
	EXPECT_TABLE(
		ORDER(TABLE, STEPS), TITLE
		"           < -10                     |                     0        \n"
		"             -10                @@@@@|                     -1       \n"
		"               0                     |                     0        \n"
		"              10                     |@@@@@@@@@@@@@@@      3        \n"
		"           >= 20                     |                     0        \n"
		";");
	SNAPSHOT(STEPS, "4 -20;");
	EXPECT_TABLE(
		ORDER(TABLE, STEPS), TITLE
		"              10                                         | 0        \n"
		"           >= 20 @@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@| -2       \n"
		";");
	GIVE(ORDER(ZERO, STEPS), "");
	EXPECT_TABLE(
		ORDER(TABLE, STEPS), TITLE
		"           < -10 |                                         0        \n"
		"             -10 |                                         0        \n"
		"               0 |                                         0        \n"
		";");
}

TEST_F(tables, show_nothing_stale_or_twice_when_records_are_dropped)
{
	SNAPSHOT(COUNT, "'a 1;'b 2;");
	EXPECT_TRUE(printer_is_mid_table(&self->t.printer));
	/* The table was dropped, and so was the start of the next snapshot. */
	GIVE(ORDER(ROW, COUNT), "'a 3");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "b 2;a 3;");
	EXPECT_FALSE(printer_is_mid_table(&self->t.printer));
	GIVE(ORDER(ROW, COUNT), "'c 4");
	EXPECT_TABLE(ORDER(TABLE, COUNT), "c 4;");
	/* This loses its orders, and the next hit its snapshot. */
	SNAPSHOT(COUNT, "'a 5;");
	self->t.time++;
	GIVE(SORT, "0 0");
	EXPECT_FALSE(printer_is_mid_table(&self->t.printer));
	EXPECT_TABLE(ORDER(TABLE, COUNT), "");
}

TEST_F(tables, come_at_the_end_unless_they_were_shown)
{
	contents[COUNT] = "'a 5 'b 1";
	contents[MEAN] = "'m 2 8";
	SNAPSHOT(COUNT, "'b 7;");
	GIVE(ORDER(TRUNCATE, COUNT), "1");
	SNAPSHOT(COUNT, "'a 4;");
	EXPECT_TABLE(ORDER(TABLE, MEAN), "");
	ASSERT_EQ(0, print_arrays(&self->t, true));
	EXPECT_PRINTED("a 5;b 8;m 4;");
	ASSERT_EQ(0, print_arrays(&self->t, false));
	EXPECT_PRINTED("a 5;b 8;");
	contents[STEPS] = "5 1";
	EXPECT_EQ(-EBADMSG, print_arrays(&self->t, true));
}

TEST_F(tables, can_be_shown_from_short_metadata)
{
	struct program program = every_kind(&self->t.arena);

	program.order[ORDER_REVERSED] = 1;
	ASSERT_EQ(0, reread(&self->t, &program, false));
	EXPECT_EQ(0u, self->t.metadata.program.format_count);
	EXPECT_EQ(2u, self->t.metadata.program.variable_drops);
	contents[COUNT] = "'b 1 'a 5";
	ASSERT_EQ(0, print_arrays(&self->t, true));
	EXPECT_PRINTED("a 5;b 1;");
}

/* Sessions outlive upgrades, so this file never changes. */
TEST_F(tables, can_be_shown_from_stored_metadata_of_version_2)
{
	struct buffer bytes = read_hex(
		&self->t.arena, "selftests/host/unit/tool/metadata-2-d.hex");

	ASSERT_EQ(0, metadata_read(&self->t.arena, &self->t.metadata,
				   bytes.data, bytes.length));
	self->t.printer.formats = self->t.metadata.program.formats;
	EXPECT_STREQ(".d", language_by_id(self->t.metadata.language)->suffix);
	EXPECT_EQ(-10, self->t.metadata.program.aggregations[STEPS].bounds[1]);
	SNAPSHOT(COUNT, "'a 2;");
	SNAPSHOT(MOST, "'a 1 26;");
	EXPECT_TABLE(SIDE_BY_SIDE, "a 2 1a;");
}

TEST_F(tables, refuse_records_and_layouts_that_make_no_sense)
{
	EXPECT_REFUSED(ORDER(ROW, COUNT), "'a");
	EXPECT_REFUSED(ORDER(ROW, COUNT), "'a 1 1");
	EXPECT_REFUSED(ORDER(ROW, SPREAD), "'a 1 1 1");
	EXPECT_REFUSED(ORDER(ROW, STACKS), "9 1 1");
	EXPECT_REFUSED(ORDER(ROW, STEPS), "5 1");
	EXPECT_REFUSED(ORDER(ROW, UNUSED), "'a 1");
	EXPECT_REFUSED(ORDER(TRUNCATE, COUNT), "");
	EXPECT_REFUSED(SORT, "4 1");
	for (int format = TOO_MANY_KEYS; format < FORMATS; format++)
		EXPECT_REFUSED(format, "");
	EXPECT_PRINTED("");
}

TEST_F(tables, have_metadata_that_point_at_nothing_refused)
{
	struct program_aggregation one = aggregations[STEPS];
	struct program program = every_kind(&self->t.arena);

	program.aggregations = &one;
	program.aggregation_count = 1;
	EXPECT_EQ(-EBADMSG, reread(&self->t, &program, true));
	EXPECT_EQ(0, reread(&self->t, &program, false));
	one.buckets = 1;
	EXPECT_EQ(-EBADMSG, reread(&self->t, &program, false));
	one = aggregations[STEPS];
	one.array = ARRAY_SIZE(arrays);
	EXPECT_EQ(-EBADMSG, reread(&self->t, &program, false));
	one = aggregations[STEPS];
	program.variable_drops = 3;
	EXPECT_EQ(-EBADMSG, reread(&self->t, &program, false));
}

TEST_F(tables, take_no_more_memory_as_snapshots_come)
{
	size_t early = 0;

	for (self->t.time = 0; self->t.time < 300; self->t.time++) {
		SNAPSHOT(POWERS, "'a 7 2;'a 5 1;'b 0 9;");
		GIVE(ORDER(TABLE, POWERS), "");
		GIVE(ORDER(TRUNCATE, POWERS), "1");
		SNAPSHOT(COUNT, "'a 1;");
		printer_flush(&self->t.printer);
		if (self->t.time == 10)
			early = __sanitizer_get_current_allocated_bytes();
	}
	EXPECT_EQ(early, __sanitizer_get_current_allocated_bytes());
}

TEST_F(tables, can_be_long)
{
	const int rows = 30000;
	struct buffer expected = {};

	for (int i = 0; i < rows; i++) {
		int n = i * 7919 % rows;

		GIVE(ORDER(ROW, COUNT),
		     arena_printf(&self->t.arena, "'k%d %d", n, n));
		buffer_printf(&self->t.arena, &expected, "k%d %d;", i, i);
	}
	EXPECT_TABLE(ORDER(TABLE, COUNT), expected.data);
}

TEST_HARNESS_MAIN
