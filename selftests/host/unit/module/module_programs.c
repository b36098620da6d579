// SPDX-License-Identifier: GPL-2.0
/* Whatever the verifier accepts runs within its frame and its budget. */
#include "selftests/long/fuzz/verifier.h"

#include "kselftest_harness.h"

#define PROGRAMS 3000

FIXTURE(program)
{
	struct build b;
};

FIXTURE_SETUP(program)
{
	build_init(&self->b);
}

FIXTURE_TEARDOWN(program)
{
}

TEST_F_TIMEOUT(program, of_any_seed_keeps_its_bounds, 240)
{
	const struct stepper_figures *figures = &stepper_figures;

	for (uint64_t seed = 0; seed < PROGRAMS; seed++)
		run_trial(&(struct prng){ .seed = 2 * seed },
			  &(struct prng){ .seed = 2 * seed + 1 });
	stepper_print_figures();
	EXPECT_LT(PROGRAMS / 2, figures->accepted);
	EXPECT_LT(PROGRAMS / 10, figures->loads - figures->accepted);
	EXPECT_LT(PROGRAMS / 10, figures->out_of_work);
	for (unsigned int op = 0; op < SONDE_OP_END; op++) {
		EXPECT_EQ(!!stepper_opcode_name(op), op && figures->runs[op])
		TH_LOG("%s never ran", stepper_opcode_name(op));
		/* A fault in a CALL is its callee's. */
		if (op == SONDE_OP_CALL)
			continue;
		EXPECT_EQ(stepper_rows[op].faults != SONDE_FAULTS_NEVER,
			  figures->faults[op] > 0)
		TH_LOG("%s never faulted", stepper_opcode_name(op));
	}
}

TEST(a_row_agrees_with_its_operands)
{
	const unsigned int access = SONDE_EFFECT_READS | SONDE_EFFECT_ADDS |
				    SONDE_EFFECT_STORES;

	for (unsigned int op = 0; op < SONDE_OP_END; op++) {
		const struct sonde_opcode_row *row = &stepper_rows[op];

		if (!row->name)
			continue;
		EXPECT_EQ(!strpbrk(row->operands, "ISAKVCf"),
			  row->result == SONDE_RESULT_NONE)
		TH_LOG("the result of %s", row->name);
		EXPECT_EQ(!strpbrk(row->operands, "ga"),
			  !(row->effects & access))
		TH_LOG("the access of %s", row->name);
		EXPECT_EQ(strchr(row->operands, 'a') &&
				  !strchr(row->operands, 'x'),
			  !!(row->effects & SONDE_EFFECT_WHOLE))
		TH_LOG("the keys of %s", row->name);
	}
}

static struct sonde_error error_of(struct __test_metadata *_metadata,
				   struct build *b)
{
	struct session *session;
	struct hit hit = {};

	ASSERT_EQ(0, stepper_load(&session, &b->load, 1000000))
	TH_LOG("%s", b->load.reason.text);
	stepper_hit(session, &hit);
	stepper_unload(session);
	return hit.error;
}

TEST_F(program, pays_for_a_long_string_that_a_bad_format_leaves_alone)
{
	struct build *b = &self->b;
	__u32 zero = number(b, 0), string;

	probe(b, SONDE_PROBE_BEGIN, 0);
	string = slot(b, STRING_TYPE(SONDE_MAX_STRING));
	OP(b, FORMAT_INT, string, zero,
	   number(b, SONDE_FORMAT('d', 0, 0xffff, 0)));
	OP(b, FORMAT_INT, string, zero, zero)->rescue = 2;
	OP(b, JUMP, 1);
	EXPECT_EQ(SONDE_FAULT_WORK, error_of(_metadata, b).fault);
}

TEST_F(program, finds_each_text_that_is_repeated)
{
	static const char *const strings[] = { "", "a", "sixteen letters.",
					       "b" };
	const __u32 count = sizeof(strings) / sizeof(*strings);
	struct build *b = &self->b;

	for (__u32 i = 0; i < count; i++) {
		text(b, strings[i]);
		b->texts[COUNT(b, TEXTS)++] = b->texts[i / 2 * 2];
	}
	probe(b, SONDE_PROBE_BEGIN, 0);
	OP(b, FAIL, 0);
	for (__u32 i = 0; i < 2 * count; i++) {
		struct sonde_error error;

		b->operands[0] = SONDE_OPERAND_TEXT | i;
		error = error_of(_metadata, b);
		EXPECT_STREQ(b->chars + b->texts[i], error.text);
	}
}

TEST_HARNESS_MAIN
