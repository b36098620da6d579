// SPDX-License-Identifier: GPL-2.0
/* Each of the stepper's checks of code can fail, if the code is tampered with. */
#include <linux/filter.h>

#include "program/emit.h"
#include "selftests/support/builder.h"
#include "selftests/support/stepper/stepper.h"

#include "kselftest_harness.h"

#define LOAD (BPF_LDX | BPF_MEM | BPF_DW)
#define STORE (BPF_STX | BPF_MEM | BPF_DW)
#define SET (BPF_ST | BPF_MEM | BPF_DW)
#define MOVE (BPF_ALU64 | BPF_MOV | BPF_X)
#define SHIFT (BPF_ALU64 | BPF_LSH | BPF_X)
#define CALL (BPF_JMP | BPF_CALL)

/* Ends with the budget. */
static void run_program(void)
{
	static struct build program;
	struct build *b = &program;
	struct session *session;
	__u32 value, string, long_string;

	build_init(b);
	probe(b, SONDE_PROBE_BEGIN, 0);
	value = slot(b, INT_TYPE);
	slot(b, INT_TYPE);
	string = slot(b, STRING_TYPE(16));
	slot(b, STRING_TYPE(16));
	long_string = slot(b, STRING_TYPE(32));
	b->arrays[COUNT(b, ARRAYS)++] = (struct sonde_array_desc){
		.rows = 1, .value = INT_TYPE, .columns = 1, .keys = { INT_TYPE }
	};
	COUNT(b, GLOBALS) = 1;
	OP(b, SHL, value, value, value);
	OP(b, GLOBAL_SET, 0, value);
	OP(b, STR_COPY, string, text(b, "longer than its slot"));
	OP(b, STR_APPEND, long_string, text(b, "longer than a task's name"));
	OP(b, ARRAY_SET, 0, value, value);
	OP(b, DIV, value, value, number(b, 0))->rescue = 6;
	OP(b, JUMP, 6);
	if (stepper_load(&session, &b->load, 10000))
		_exit(1);
	stepper_hit(session, &(struct hit){});
	stepper_unload(session);
}

FIXTURE(stepper)
{
	FILE *log;
};

FIXTURE_VARIANT(stepper)
{
	const char *reason;
	void (*tamper)(struct bpf_insn * insn);
};

#define CATCHES(name, reason, test, change)              \
	static void tamper_##name(struct bpf_insn *insn) \
	{                                                \
		if (test)                                \
			(change);                        \
	}                                                \
	FIXTURE_VARIANT_ADD(stepper, name)               \
	{                                                \
		reason, tamper_##name                    \
	}

#define IS(what) (insn->code == (what))
#define IN_FRAME (insn->off >= (int)CTX(frames))

/* clang-format off */
CATCHES(nothing, NULL, false, insn->code = 0);
CATCHES(division, "malformed", IS(SHIFT), insn->code ^= BPF_LSH ^ BPF_DIV);
CATCHES(reserved_field, "malformed", IS(MOVE), insn->imm = 1);
CATCHES(stack, "above R9", IS(MOVE), insn->src_reg = BPF_REG_10);
CATCHES(unset_register, "not set", IS(SHIFT), insn->dst_reg = BPF_REG_8);
CATCHES(clobbered_register, "not set", IS(BPF_JMP32 | BPF_JNE),
	insn->dst_reg = BPF_REG_1);
CATCHES(unmasked_shift, "without a mask", IS(BPF_ALU64 | BPF_AND),
	insn->imm = 127);
CATCHES(jump_out, "out of the code", IS(BPF_JMP | BPF_JA), insn->off = -100);
CATCHES(wild_call, "not its helper", IS(CALL), insn->imm++);
CATCHES(store_to_another_slot, "SHL stores", IS(STORE) && IN_FRAME,
	insn->off += 8);
CATCHES(load_from_another_slot, "SHL loads", IS(LOAD) && IN_FRAME,
	insn->off += 8);
CATCHES(store_to_the_context, "stores", IS(SET) && !IN_FRAME,
	insn->off = CTX(task));
CATCHES(store_past_a_global, "GLOBAL_SET stores",
	IS(STORE) && insn->dst_reg == BPF_REG_1, insn->off = 8);
CATCHES(slot_not_zeroed, "no valid value", IS(SET) && IN_FRAME,
	insn->off += 8);
CATCHES(helper_past_its_slot, "use-after-poison",
	IS(BPF_ST | BPF_MEM | BPF_W) && insn->off == CTX(caller.dst_size),
	insn->imm = 32);
CATCHES(loop_for_free, "steps have cost only", IS(BPF_ALU64 | BPF_SUB),
	insn->imm = 0);
CATCHES(loop_past_the_budget, "on a budget of", IS(BPF_JMP | BPF_JSGE),
	insn->imm = INT32_MIN);
CATCHES(row_without_its_fault, "DIV raised fault", true,
	stepper_rows[SONDE_OP_DIV].faults = SONDE_FAULTS_NEVER);
CATCHES(row_with_too_tight_a_bound, "outside the bound", true,
	stepper_rows[SONDE_OP_STR_APPEND].result = SONDE_RESULT_COMM);
CATCHES(row_without_its_effect, "ARRAY_SET added", true,
	stepper_rows[SONDE_OP_ARRAY_SET].effects = SONDE_EFFECT_STORES);
/* clang-format on */

FIXTURE_SETUP(stepper)
{
	self->log = tmpfile();
	ASSERT_NE(NULL, self->log);
}

FIXTURE_TEARDOWN(stepper)
{
	fclose(self->log);
}

TEST_F_TIMEOUT(stepper, says_what_is_wrong, 240)
{
	char said[512] = {};
	pid_t child = fork();
	int status;

	if (!child) {
		dup2(fileno(self->log), STDERR_FILENO);
		stepper_tamper = variant->tamper;
		run_program();
		_exit(0);
	}
	ASSERT_EQ(child, waitpid(child, &status, 0));
	ASSERT_LE(0, pread(fileno(self->log), said, sizeof(said) - 1, 0));
	EXPECT_EQ(!variant->reason, !status);
	EXPECT_NE(NULL, strstr(said, variant->reason ?: ""))
	TH_LOG("it said '%s'", said);
}

TEST_HARNESS_MAIN
