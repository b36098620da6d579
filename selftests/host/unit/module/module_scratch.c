// SPDX-License-Identifier: GPL-2.0
/* Scratch memory and ARRAY_EMIT, in the stepper. */
#include "selftests/support/builder.h"
#include "selftests/support/stepper/stepper.h"

#include "kselftest_harness.h"

#define SCRATCH 1024
#define AT(offset) number(b, SONDE_SCRATCH_BASE + (offset))
#define N(value) number(b, value)
/* The shim's memory has digits up to here, and then a hole. */
#define HOLE 4096

/* The handler's slots. */
enum {
	X,
	Y,
	TEXT
};

FIXTURE(handler)
{
	struct build b;
	struct session *session;
	struct hit hit;
	__u64 words[1024]; /* of all the last hit's records */
	size_t word_count, records;
};

static void keep_record(const struct sonde_record *record, void *data)
{
	FIXTURE_DATA(handler) *self = data;
	size_t bytes = record->size - sizeof(*record);

	memcpy(self->words + self->word_count, record->words, bytes);
	self->word_count += bytes / sizeof(__u64);
	self->records++;
}

FIXTURE_SETUP(handler)
{
	struct build *b = &self->b;

	build_init(b);
	b->load.limits.scratch_bytes = SCRATCH;
	probe(b, SONDE_PROBE_BEGIN, 0);
	slot(b, INT_TYPE);
	slot(b, INT_TYPE);
	slot(b, STRING_TYPE(64));
	self->hit = (struct hit){ .record = keep_record, .data = self };
}

FIXTURE_TEARDOWN(handler)
{
	if (self->session)
		stepper_unload(self->session);
}

/* Ends the handler, unless it is loaded already, and gives the hit's fault. */
static __u32 run(struct __test_metadata *_metadata,
		 FIXTURE_DATA(handler) * self)
{
	if (!self->session) {
		OP(&self->b, RETURN);
		ASSERT_EQ(0,
			  stepper_load(&self->session, &self->b.load, 1000000))
		TH_LOG("%s", self->b.load.reason.text);
	}
	self->word_count = self->records = 0;
	stepper_hit(self->session, &self->hit);
	return self->hit.error.fault;
}

#define EXPECT_RUNS() EXPECT_EQ(0, run(_metadata, self))
#define EXPECT_FAULT(name, its_value)                                \
	do {                                                         \
		EXPECT_EQ(SONDE_FAULT_##name, run(_metadata, self)); \
		EXPECT_EQ(its_value, self->hit.error.value);         \
	} while (0)
#define TEXT_AT(word) ((char *)&self->words[word])

TEST_F(handler, gets_aligned_scratch_until_it_runs_out)
{
	struct build *b = &self->b;

	OP(b, ALLOCATE, X, N(0));
	OP(b, ALLOCATE, X, N(8));
	OP(b, ALLOCATE, Y, N(7));
	OP(b, EMIT, 0, X, Y);
	OP(b, ARG, X, 0);
	OP(b, ALLOCATE, X, X);
	self->hit.args[0] = SCRATCH - 33;
	EXPECT_RUNS();
	EXPECT_EQ(SONDE_SCRATCH_BASE + 8, self->words[0]);
	EXPECT_EQ(SONDE_SCRATCH_BASE + 24, self->words[1]);
	self->hit.args[0] = SCRATCH - 32;
	EXPECT_FAULT(NO_SCRATCH, SCRATCH - 32);
	self->hit.args[0] = UINT64_MAX;
	EXPECT_FAULT(NO_SCRATCH, UINT64_MAX);
}

TEST_F(handler, finds_nothing_of_the_last_hit)
{
	struct build *b = &self->b;

	OP(b, ARG, X, 0);
	OP(b, ALLOCATE, X, X);
	OP(b, READ_KERNEL, Y, AT(8), 8);
	OP(b, EMIT, 0, Y);
	OP(b, WRITE, AT(8), N(-1), 8);
	self->hit.args[0] = 8;
	EXPECT_RUNS();
	EXPECT_RUNS();
	EXPECT_EQ(0, self->words[0]);
	self->hit.args[0] = 7;
	EXPECT_FAULT(KERNEL_READ, SONDE_SCRATCH_BASE + 8);
}

TEST_F(handler, writes_only_what_is_allocated)
{
	struct build *b = &self->b;

	OP(b, ALLOCATE, X, N(15));
	OP(b, ARG, X, 0);
	OP(b, WRITE, X, N(0x1122334455667788), 2);
	OP(b, READ_USER, Y, AT(12), 4);
	OP(b, EMIT, 0, Y);
	self->hit.args[0] = SONDE_SCRATCH_BASE + 14;
	EXPECT_RUNS();
	EXPECT_EQ(0x77880000, self->words[0]);
	self->hit.args[0] = SONDE_SCRATCH_BASE + 15;
	EXPECT_FAULT(WRITE, SONDE_SCRATCH_BASE + 15);
	self->hit.args[0] = SONDE_SCRATCH_BASE - 1;
	EXPECT_FAULT(WRITE, SONDE_SCRATCH_BASE - 1);
	self->hit.args[0] = (uintptr_t)self->words;
	EXPECT_FAULT(WRITE, (uintptr_t)self->words);
}

TEST_F(handler, cuts_a_string_that_it_writes_or_reads)
{
	struct build *b = &self->b;

	OP(b, ALLOCATE, X, N(7));
	OP(b, WRITE_STR, X, text(b, "abcdefghij"), N(4));
	OP(b, WRITE_STR, N(0), text(b, "nothing"), N(0));
	OP(b, READ_USER_STR, TEXT, X, N(-1));
	OP(b, EMIT, 0, TEXT);
	OP(b, WRITE, X, N(0x4141414141414141), 8);
	OP(b, READ_KERNEL_STR, TEXT, AT(1), N(-1));
	OP(b, EMIT, 0, TEXT);
	OP(b, WRITE_STR, X, text(b, "12345678"), N(-1));
	EXPECT_FAULT(WRITE, SONDE_SCRATCH_BASE);
	EXPECT_STREQ("abc", TEXT_AT(0));
	EXPECT_STREQ("AAAAAAA", TEXT_AT(2));
}

TEST_F(handler, copies_up_to_a_hole)
{
	struct build *b = &self->b;

	OP(b, ALLOCATE, X, N(601));
	OP(b, ARG, Y, 0);
	OP(b, COPY_USER, X, N(HOLE - 600), Y);
	OP(b, READ_USER_STR, TEXT, AT(590), N(-1));
	OP(b, EMIT, 0, TEXT);
	self->hit.args[0] = 600;
	EXPECT_RUNS();
	EXPECT_STREQ("6789012345", TEXT_AT(0));
	self->hit.args[0] = 601;
	EXPECT_FAULT(USER_READ, HOLE);
	self->hit.args[0] = 609;
	EXPECT_FAULT(WRITE, SONDE_SCRATCH_BASE);
	self->hit.args[0] = 1ull << 32;
	EXPECT_FAULT(WRITE, SONDE_SCRATCH_BASE);
}

/* The shim's task with these arguments. There each digit 0 or 1 is a NUL. */
#define TASK_WITH(start, size) N((start) << 16 | (size))

TEST_F(handler, joins_the_arguments_of_a_task)
{
	struct build *b = &self->b;

	OP(b, TASK_ARGS, TEXT, TASK_WITH(7, 15), 1);
	OP(b, EMIT, 0, TEXT);
	OP(b, TASK_ARGS, TEXT, TASK_WITH(HOLE - 4, 5), 0);
	OP(b, EMIT, 0, TEXT);
	OP(b, READ_TASK, X, TASK_WITH(7, 15), N(HOLE - 1), 2);
	EXPECT_FAULT(USER_READ, HOLE - 1);
	EXPECT_STREQ("789  23456789", TEXT_AT(0));
	EXPECT_STREQ("", TEXT_AT(3));
}

TEST_F(handler, keeps_empty_arguments_at_the_end_unless_it_trims)
{
	struct build *b = &self->b;

	OP(b, TASK_ARGS, TEXT, TASK_WITH(7, 5), 0);
	OP(b, EMIT, 0, TEXT);
	OP(b, TASK_ARGS, TEXT, TASK_WITH(7, 5), 1);
	OP(b, EMIT, 0, TEXT);
	EXPECT_RUNS();
	EXPECT_STREQ("789 ", TEXT_AT(0));
	EXPECT_STREQ("789", TEXT_AT(2));
}

TEST_F(handler, copies_within_scratch_as_memmove_does)
{
	struct build *b = &self->b;

	OP(b, ALLOCATE, X, N(703));
	OP(b, COPY_KERNEL, X, N(0), N(600));
	OP(b, COPY_USER, AT(3), X, N(600));
	OP(b, READ_USER_STR, TEXT, AT(255), N(6));
	OP(b, EMIT, 0, TEXT);
	OP(b, COPY_KERNEL, X, AT(4), N(600));
	OP(b, READ_USER_STR, TEXT, AT(255), N(6));
	OP(b, EMIT, 0, TEXT);
	OP(b, COPY_KERNEL, X, AT(700), N(5));
	EXPECT_FAULT(KERNEL_READ, SONDE_SCRATCH_BASE + 704);
	EXPECT_STREQ("234567", TEXT_AT(0));
	EXPECT_STREQ("678901", TEXT_AT(2));
}

TEST_F(handler, emits_the_live_rows_of_a_shared_array)
{
	struct build *b = &self->b;
	__u32 a = array(b, (struct sonde_array_desc){
				   .rows = 4,
				   .value = STRING_TYPE(64),
				   .columns = 2,
				   .keys = { STRING_TYPE(64), INT_TYPE } });

	OP(b, LOCK, N(0), N(1));
	OP(b, ARRAY_SET, a, text(b, "gone"), N(1), text(b, "x"));
	OP(b, ARRAY_SET, a, text(b, "sixteen letters!"), N(2), text(b, "y"));
	OP(b, ARRAY_DELETE, a, text(b, "gone"), N(1));
	OP(b, ARRAY_EMIT, a, 0);
	EXPECT_RUNS();
	EXPECT_EQ(1, self->records);
	EXPECT_EQ(4 + 1 + 2, self->word_count);
	EXPECT_STREQ("sixteen letters!", TEXT_AT(0));
	EXPECT_EQ(2, self->words[4]);
	EXPECT_STREQ("y", TEXT_AT(5));
}

/* With an argument a hit adds that, and without one it emits and clears. */
TEST_F(handler, emits_what_all_cpus_have_added)
{
	struct build *b = &self->b;
	__u32 a = array(b, (struct sonde_array_desc){
				   .rows = 1,
				   .flags = SONDE_ARRAY_PERCPU,
				   .stats = SONDE_STAT_SUM | SONDE_STAT_MAX,
				   .value = { SONDE_STAT } });

	OP(b, ARG, X, 0);
	OP(b, JEQ, X, N(0), 4);
	OP(b, ARRAY_ADD, a, X);
	OP(b, RETURN);
	OP(b, LOCK, N(0), N(1));
	OP(b, ARRAY_EMIT, a, 0);
	OP(b, ARRAY_CLEAR, a);
	for (self->hit.cpu = 0; self->hit.cpu < 2; self->hit.cpu++) {
		self->hit.args[0] = 10 + self->hit.cpu;
		EXPECT_RUNS();
	}
	self->hit.args[0] = 0;
	EXPECT_RUNS();
	EXPECT_EQ(3, self->word_count);
	EXPECT_EQ(2, self->words[0]);
	EXPECT_EQ(21, self->words[1]);
	EXPECT_EQ(11, self->words[2]);
	EXPECT_RUNS();
	EXPECT_EQ(0, self->records);
}

TEST_F(handler, must_own_an_array_to_emit_it)
{
	struct build *b = &self->b;

	array(b, (struct sonde_array_desc){ .rows = 1, .value = INT_TYPE });
	OP(b, ARRAY_EMIT, 0, 0);
	EXPECT_EQ(SONDE_FAULT_LOCKING, run(_metadata, self));
}

TEST_HARNESS_MAIN
