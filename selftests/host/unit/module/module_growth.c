// SPDX-License-Identifier: GPL-2.0
/*
 * Loading takes time and memory in step with a program's size. Time is counted
 * in the module's basic blocks, so a busy host makes no difference.
 */
#include <errno.h>
#include <stdint.h>

#include "selftests/support/stepper/stepper.h"

#include "kselftest_harness.h"

/* Of the sizes that reach the limits, the larger program has this part. */
#ifndef PART
#define PART 16
#endif

#define INTEGER ((struct sonde_type){ SONDE_INT })
#define TABLE(load, id) (&(load)->tables[SONDE_TABLE_##id])
#define COUNT(load, id) (TABLE(load, id)->count)
#define ADD(load, id, type, ...) \
	append(TABLE(load, id), &(type){ __VA_ARGS__ }, sizeof(type))

static const struct sonde_limits least_limits = {
	.maxaction = 1,
	.maxstringlen = 1,
	.ring_bytes = SONDE_MIN_RING,
	.report_bytes = SONDE_MIN_RING,
};

static void *entry(const struct sonde_table *table, __u32 index)
{
	return (char *)table->address + (size_t)index * table->entry_size;
}

static __u32 append(struct sonde_table *table, const void *new, __u32 size)
{
	if (!(table->count & (table->count - 1)))
		table->address = (uintptr_t)realloc(
			entry(table, 0), (2L * table->count + 1) * size);
	table->entry_size = size;
	memcpy(entry(table, table->count), new, size);
	return table->count++;
}

static void free_tables(struct sonde_load *load)
{
	for (int id = 0; id < SONDE_TABLE_END; id++)
		free(entry(&load->tables[id], 0));
}

static void insn(struct sonde_load *load, __u16 op, __u16 count, __u32 operand)
{
	struct sonde_function_desc *function =
		entry(TABLE(load, FUNCTIONS), COUNT(load, FUNCTIONS) - 1);

	function->insns++;
	ADD(load, INSNS, struct sonde_insn, op, count);
	while (count--)
		ADD(load, OPERANDS, __u32, operand);
}

static __u32 function(struct sonde_load *load, __u32 flags, __u32 slots)
{
	for (__u32 i = 0; i < slots; i++)
		ADD(load, SLOTS, struct sonde_type, SONDE_INT);
	return ADD(load, FUNCTIONS, struct sonde_function_desc, .slots = slots,
		   .flags = flags);
}

/* Each shape has a @size from 1 to 4, and at 4 is as large as PART lets it be. */
static __u32 scaled(__u32 limit, __u32 size)
{
	return limit / PART / 4 * size;
}

static void ring_of_calls(struct sonde_load *load, __u32 size)
{
	__u32 count = scaled(SONDE_MAX_FUNCTIONS, size);

	load->limits.maxnesting = SONDE_MAX_NESTING / 4 * size;
	for (__u32 i = 0; i < count; i++) {
		function(load, 0, 1);
		for (__u32 call = 1; call < 64; call++)
			insn(load, SONDE_OP_CALL, 1, (i + call) % count);
		insn(load, SONDE_OP_RETURN, 0, 0);
	}
}

static void long_functions(struct sonde_load *load, __u32 size, __u16 op)
{
	const __u32 longest = 1024;

	for (__u32 i = 0; i < SONDE_MAX_INSNS / PART / longest; i++) {
		__u32 first = COUNT(load, INSNS);

		function(load, 0, 1);
		for (__u32 n = 1; n < longest / 4 * size; n++)
			insn(load, op, 1, op == SONDE_OP_JUMP ? first : i);
		insn(load, SONDE_OP_RETURN, 0, 0);
	}
}

static void jumps_back(struct sonde_load *load, __u32 size)
{
	long_functions(load, size, SONDE_OP_JUMP);
}

static void calls_in_a_row(struct sonde_load *load, __u32 size)
{
	long_functions(load, size, SONDE_OP_CALL);
}

static void slots_to_zero(struct sonde_load *load, __u32 size)
{
	__u32 slots = SONDE_MAX_FUNCTION_SLOTS / 4 * size;

	for (__u32 i = 0; i < SONDE_MAX_SLOTS / PART / SONDE_MAX_FUNCTION_SLOTS;
	     i++) {
		function(load, 0, slots);
		for (__u32 slot = 1; slot < slots; slot++)
			insn(load, SONDE_OP_ADD, 3, slot);
		insn(load, SONDE_OP_RETURN, 0, 0);
	}
}

static void wide_records(struct sonde_load *load, __u32 size)
{
	for (__u32 i = 0; i < SONDE_MAX_OPERANDS / PART / 128 / 64; i++) {
		function(load, 0, 1);
		for (__u32 n = 0; n < 128; n++)
			insn(load, SONDE_OP_EMIT, 16 * size, 0);
		insn(load, SONDE_OP_RETURN, 0, 0);
	}
}

static __u32 characters(struct sonde_load *load, __u32 size)
{
	__u32 start = COUNT(load, CHARS);

	while (size--)
		ADD(load, CHARS, char, size ? 'x' : '\0');
	return start;
}

static void many_texts(struct sonde_load *load, __u32 size)
{
	for (__u32 i = 0; i < scaled(SONDE_MAX_CONSTANTS, size); i += 2) {
		ADD(load, TEXTS, __u32, characters(load, 32));
		ADD(load, TEXTS, __u32, i / 4 * 32);
	}
}

static void one_text_many_times(struct sonde_load *load, __u32 size)
{
	characters(load, scaled(SONDE_MAX_STRING, size));
	for (__u32 i = 0; i < scaled(SONDE_MAX_CONSTANTS, size); i++)
		ADD(load, TEXTS, __u32, 0);
}

static void arrays_and_probes(struct sonde_load *load, __u32 size)
{
	function(load, SONDE_FUNCTION_HANDLER, 0);
	for (__u32 i = 0; i < scaled(SONDE_MAX_ARRAYS, size); i++)
		insn(load, SONDE_OP_ARRAY_CLEAR, 1,
		     ADD(load, ARRAYS, struct sonde_array_desc,
			 .rows = SONDE_MAX_ROWS, .value = INTEGER));
	insn(load, SONDE_OP_RETURN, 0, 0);
	for (__u32 i = 0; i < scaled(SONDE_MAX_PROBES, size); i++)
		ADD(load, PROBES, struct sonde_probe_desc, SONDE_PROBE_BEGIN);
}

FIXTURE(growth)
{
	struct sonde_load loads[2];
};

FIXTURE_VARIANT(growth)
{
	void (*shape)(struct sonde_load * load, __u32 size);
};

#define SHAPE(name)                       \
	FIXTURE_VARIANT_ADD(growth, name) \
	{                                 \
		name                      \
	}
SHAPE(ring_of_calls);
SHAPE(jumps_back);
SHAPE(calls_in_a_row);
SHAPE(slots_to_zero);
SHAPE(wide_records);
SHAPE(many_texts);
SHAPE(one_text_many_times);
SHAPE(arrays_and_probes);

FIXTURE_SETUP(growth)
{
	for (int i = 0; i < 2; i++) {
		self->loads[i].limits = least_limits;
		variant->shape(&self->loads[i], i ? 4 : 1);
	}
}

FIXTURE_TEARDOWN(growth)
{
	free_tables(&self->loads[0]);
	free_tables(&self->loads[1]);
}

TEST_F_TIMEOUT(growth, four_times_the_size_costs_under_five_times_as_much, 240)
{
	__u64 effort[2], bytes[2];

	for (int i = 0; i < 2; i++) {
		struct sonde_load *load = &self->loads[i];

		ASSERT_EQ(0, stepper_weigh(load, &effort[i], &bytes[i]))
		TH_LOG("%s", load->reason.text);
	}
	TH_LOG("%llu and %llu blocks; %llu and %llu bytes", effort[0],
	       effort[1], bytes[0], bytes[1]);
	EXPECT_LT(2 * effort[0], effort[1]);
	EXPECT_GT(5 * effort[0], effort[1]);
	EXPECT_GT(5 * bytes[0], bytes[1]);
}

/* So many calls that the frames' size is bounded, not worked out exactly. */
TEST(the_deepest_recursion_has_room_for_its_frames)
{
	struct sonde_load load = { .limits = least_limits };
	struct session *session;
	struct hit hit = {};

	load.limits.maxnesting = SONDE_MAX_NESTING;
	for (__u32 i = 0; i < 64; i++) {
		function(&load, i ? 0 : SONDE_FUNCTION_HANDLER, 1);
		for (__u32 call = 0; call < 64; call++)
			insn(&load, SONDE_OP_CALL, 1, i % 63 + 1);
		insn(&load, SONDE_OP_RETURN, 0, 0);
	}
	ADD(&load, PROBES, struct sonde_probe_desc, SONDE_PROBE_BEGIN);
	ASSERT_EQ(0, stepper_load(&session, &load, 0));
	stepper_hit(session, &hit);
	stepper_unload(session);
	EXPECT_EQ(SONDE_FAULT_NESTING, hit.error.fault);
	free_tables(&load);
}

TEST_HARNESS_MAIN
