// SPDX-License-Identifier: GPL-2.0
/* What must hold of all of a function's eBPF, whether it is run or not. */
#include "runtime/helpers.h"
#include "session.h"

#define WIDE (BPF_LD | BPF_DW | BPF_IMM)

/* The fields that an instruction uses. The others must be 0. */
enum {
	DST = 1,
	SRC = 2,
	OFF = 4,
	IMM = 8,
	JUMPS = 16,
	KNOWN = 32,
};

#define ALU(op)                                 \
	[BPF_ALU64 | (op)] = KNOWN | DST | IMM, \
		     [BPF_ALU64 | (op) | BPF_X] = KNOWN | DST | SRC
#define TEST(class, op)                                     \
	[(class) | (op)] = KNOWN | JUMPS | OFF | DST | IMM, \
		   [(class) | (op) | BPF_X] = KNOWN | JUMPS | OFF | DST | SRC
#define MEMORY(class, fields)                                             \
	[(class) | BPF_MEM | BPF_W] = KNOWN | DST | OFF | (fields),       \
			     [(class) | BPF_MEM | BPF_DW] = KNOWN | DST | \
							    OFF | (fields)

/* Division is left out: only the kernel's verifier keeps it from trapping. */
static const u8 forms[256] = {
	ALU(BPF_MOV),
	ALU(BPF_ADD),
	ALU(BPF_SUB),
	ALU(BPF_MUL),
	ALU(BPF_AND),
	ALU(BPF_OR),
	ALU(BPF_XOR),
	ALU(BPF_LSH),
	ALU(BPF_RSH),
	ALU(BPF_ARSH),
	TEST(BPF_JMP, BPF_JEQ),
	TEST(BPF_JMP, BPF_JNE),
	TEST(BPF_JMP, BPF_JLT),
	TEST(BPF_JMP, BPF_JLE),
	TEST(BPF_JMP, BPF_JSLT),
	TEST(BPF_JMP, BPF_JSLE),
	TEST(BPF_JMP, BPF_JSGE),
	TEST(BPF_JMP32, BPF_JNE),
	TEST(BPF_JMP32, BPF_JLT),
	MEMORY(BPF_LDX, SRC),
	MEMORY(BPF_STX, SRC),
	MEMORY(BPF_ST, IMM),
	[BPF_STX | BPF_ATOMIC | BPF_DW] = KNOWN | DST | SRC | OFF | IMM,
	[BPF_ALU | BPF_MOV] = KNOWN | DST | IMM,
	[WIDE] = KNOWN | DST | IMM,
	[BPF_JMP | BPF_JA] = KNOWN | JUMPS | OFF,
	[BPF_JMP | BPF_CALL] = KNOWN | IMM,
	[BPF_JMP | BPF_EXIT] = KNOWN,
};

static bool has_form(const struct bpf_insn *insn, u8 form)
{
	return form && (form & DST || !insn->dst_reg) &&
	       (form & SRC || !insn->src_reg) && (form & OFF || !insn->off) &&
	       (form & IMM || !insn->imm);
}

static bool is_masked(const struct bpf_insn *shift)
{
	if (BPF_SRC(shift->code) == BPF_K)
		return (u32)shift->imm < 64;
	return shift[-1].code == (BPF_ALU64 | BPF_AND) &&
	       shift[-1].dst_reg == shift->src_reg && (u32)shift[-1].imm < 64;
}

static bool is_shift(const struct bpf_insn *insn)
{
	u8 op = BPF_OP(insn->code);

	return BPF_CLASS(insn->code) == BPF_ALU64 &&
	       (op == BPF_LSH || op == BPF_RSH || op == BPF_ARSH);
}

static void check_jump(const struct function *function, u32 pc)
{
	u32 to = pc + 1 + function->insns[pc].off;
	const struct bpf_insn *target;

	REQUIRE(to < function->len, "eBPF %u jumps out of the code", pc);
	target = &function->insns[to];
	REQUIRE(target->code, "eBPF %u jumps into an instruction", pc);
	REQUIRE(!is_shift(target) || BPF_SRC(target->code) == BPF_K,
		"eBPF %u jumps past a shift's mask", pc);
}

u32 helper_arguments(const struct source *source, const void *helper)
{
	u16 op = source ? source->op : 0;

	if (helper == sonde_refill)
		return 1;
	if (op == SONDE_OP_CLOCK && helper == ktime_get_mono_fast_ns)
		return 0;
	if (op == SONDE_OP_EMIT && helper == sonde_emit)
		return 5;
	if (op == SONDE_OP_CALL &&
	    (helper == sonde_string_copy || helper == sonde_stack_assign))
		return 3;
	REQUIRE(op && (helper == source->helper ||
		       (op == SONDE_OP_EXECNAME && helper == sonde_execname)),
		"opcode %u calls what is not its helper", op);
	REQUIRE(source->arguments <= 5, "opcode %u has too many arguments", op);
	return source->arguments;
}

void check_code(const struct function *function)
{
	const struct bpf_insn *insn = function->insns;
	u8 last = insn[function->len - 1].code;

	REQUIRE(last == (BPF_JMP | BPF_EXIT) || last == (BPF_JMP | BPF_JA),
		"the code runs off its end");
	for (u32 pc = 0; pc < function->len; pc++) {
		insn = &function->insns[pc];
		REQUIRE(has_form(insn, forms[insn->code]),
			"eBPF %u, of code %#x, is malformed", pc, insn->code);
		/* No stack was asked for. */
		REQUIRE(insn->dst_reg < BPF_REG_10 &&
				insn->src_reg < BPF_REG_10,
			"eBPF %u names a register above R9", pc);
		REQUIRE(!is_shift(insn) || (pc && is_masked(insn)),
			"eBPF %u is a shift without a mask", pc);
		if (forms[insn->code] & JUMPS)
			check_jump(function, pc);
		if (insn->code == (BPF_STX | BPF_ATOMIC | BPF_DW))
			REQUIRE(insn->imm == (BPF_ADD | BPF_FETCH),
				"eBPF %u is an unknown atomic operation", pc);
		if (insn->code == (BPF_JMP | BPF_CALL))
			helper_arguments(function->origins[pc],
					 helper_of(insn));
		if (insn->code != WIDE)
			continue;
		REQUIRE(!insn[1].code && has_form(&insn[1], IMM),
			"eBPF %u lacks its second half", pc);
		pc++;
	}
}
