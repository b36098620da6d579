// SPDX-License-Identifier: GPL-2.0
/* The interpreter, for code that has passed check_code(). */
#include "program/ops.h"
#include "session.h"

/*
 * What a unit of work may buy: eBPF instructions, or a helper's shim_effort.
 * A hit may take a few steps before it pays.
 */
#define STEPS_PER_WORK 1
#define FREE_STEPS 16
#define EFFORT_PER_WORK 3
/* What a helper may add to a debt without ending the hit. */
#define OVERDRAFT 4096

#define CLOBBERED 0x3e /* R1 to R5 */

struct cpu {
	struct session *s;
	const struct source *source;
	u32 pc;
	u32 set; /* a bit for each register */
	u64 regs[BPF_REG_10];
};

static u64 get(const struct cpu *cpu, u32 reg)
{
	REQUIRE(cpu->set & BIT(reg), "eBPF %u reads R%u, which is not set",
		cpu->pc, reg);
	return cpu->regs[reg];
}

static void put(struct cpu *cpu, u32 reg, u64 value)
{
	cpu->regs[reg] = value;
	cpu->set |= BIT(reg);
}

static u64 second(const struct cpu *cpu, const struct bpf_insn *insn)
{
	return BPF_SRC(insn->code) == BPF_X ? get(cpu, insn->src_reg) :
					      (u64)(s64)insn->imm;
}

static u64 compute(u8 op, u64 a, u64 b)
{
	switch (op) {
	case BPF_ADD:
		return a + b;
	case BPF_SUB:
		return a - b;
	case BPF_MUL:
		return a * b;
	case BPF_AND:
		return a & b;
	case BPF_OR:
		return a | b;
	case BPF_XOR:
		return a ^ b;
	case BPF_LSH:
		return a << b;
	case BPF_RSH:
		return a >> b;
	default:
		return (s64)a >> b;
	}
}

static bool is_taken(const struct cpu *cpu, const struct bpf_insn *insn)
{
	u64 mask = BPF_CLASS(insn->code) == BPF_JMP32 ? U32_MAX : ~0ull;
	u64 a, b;

	if (BPF_OP(insn->code) == BPF_JA)
		return true;
	a = get(cpu, insn->dst_reg) & mask;
	b = second(cpu, insn) & mask;
	switch (BPF_OP(insn->code)) {
	case BPF_JEQ:
		return a == b;
	case BPF_JNE:
		return a != b;
	case BPF_JLT:
		return a < b;
	case BPF_JLE:
		return a <= b;
	case BPF_JSLT:
		return (s64)a < (s64)b;
	case BPF_JSLE:
		return (s64)a <= (s64)b;
	default:
		return (s64)a >= (s64)b;
	}
}

static long work_spent(const struct session *s)
{
	return sonde_work_spent(&s->ctx->caller);
}

void check_steps(const struct session *s)
{
	long spent = work_spent(s);
	double ratio = (double)(s->steps - FREE_STEPS) / spent;

	REQUIRE(s->steps - FREE_STEPS <= STEPS_PER_WORK * spent,
		"%ld steps have cost only %ld units of work", s->steps, spent);
	REQUIRE(s->steps <= STEPS_PER_WORK * s->allowed,
		"%ld steps on a budget of %ld", s->steps, s->allowed);
	if (ratio > stepper_figures.steps_per_work)
		stepper_figures.steps_per_work = ratio;
}

static void check_effort(const struct cpu *cpu, u64 effort, long spent)
{
	u16 op = cpu->source->op;
	double ratio = (double)effort / (spent + sonde_ops[op].work);

	REQUIRE(ratio <= EFFORT_PER_WORK, "%s spent %ld on an effort of %llu",
		stepper_opcode_name(op), spent + sonde_ops[op].work, effort);
	if (ratio > stepper_figures.effort_per_work) {
		stepper_figures.effort_per_work = ratio;
		stepper_figures.costliest = op;
	}
}

static void call(struct cpu *cpu, int (*helper)(u64, u64, u64, u64, u64))
{
	struct session *s = cpu->s;
	u32 count = helper_arguments(cpu->source, helper);
	bool in_debt = s->ctx->caller.work < 0;
	long spent = work_spent(s);
	u64 args[5] = {}, effort;
	struct helper_call made = { .count = count, .args = args };
	int end;

	REQUIRE(cpu->source, "eBPF %u calls from a stub", cpu->pc);
	for (u32 i = 0; i < count; i++)
		args[i] = get(cpu, BPF_REG_1 + i);
	REQUIRE(!count || args[0] == (uintptr_t)s->ctx,
		"eBPF %u passes no context", cpu->pc);
	made.op = cpu->source->op;
	before_helper(s, &made);
	expose_operands(s, cpu->source, true);
	effort = shim_effort;
	end = helper(args[0], args[1], args[2], args[3], args[4]);
	effort = shim_effort - effort;
	/*
	 * A CALL's helpers only copy values, and the kernel's clock takes no
	 * context.
	 */
	if (count && (void *)helper != sonde_refill && made.op != SONDE_OP_CALL)
		check_row(s, &made, end);
	expose_operands(s, cpu->source, false);

	spent = work_spent(s) - spent;
	if ((void *)helper != sonde_refill)
		check_effort(cpu, effort, spent);
	REQUIRE(!in_debt || s->ctx->caller.work >= 0 || spent <= OVERDRAFT ||
			end >= SONDE_FAULT_ACTIONS,
		"%s went on past its budget",
		stepper_opcode_name(cpu->source->op));
	/* A helper returns an int, and leaves the upper half to chance. */
	put(cpu, BPF_REG_0, JUNK << 32 | (u32)end);
	cpu->set &= ~CLOBBERED;
}

static void store(struct cpu *cpu, const struct bpf_insn *insn)
{
	uintptr_t address = get(cpu, insn->dst_reg) + insn->off;
	size_t bytes = access_bytes(insn);
	u64 value = BPF_CLASS(insn->code) == BPF_ST ? (u64)(s64)insn->imm :
						      get(cpu, insn->src_reg);

	if (BPF_MODE(insn->code) == BPF_ATOMIC) {
		u64 old = load_checked(cpu->s, cpu->source, address, bytes);

		put(cpu, insn->src_reg, old);
		value += old;
	}
	store_checked(cpu->s, cpu->source, address, bytes, value);
}

static void step(struct cpu *cpu, const struct bpf_insn *insn)
{
	u8 op = BPF_OP(insn->code), dst = insn->dst_reg;

	switch (BPF_CLASS(insn->code)) {
	case BPF_ALU:
		put(cpu, dst, (u32)insn->imm);
		break;
	case BPF_ALU64:
		put(cpu, dst,
		    op == BPF_MOV ?
			    second(cpu, insn) :
			    compute(op, get(cpu, dst), second(cpu, insn)));
		break;
	case BPF_LD:
		put(cpu, dst, (u64)(u32)insn[1].imm << 32 | (u32)insn->imm);
		cpu->pc++;
		break;
	case BPF_LDX:
		put(cpu, dst,
		    load_checked(cpu->s, cpu->source,
				 get(cpu, insn->src_reg) + insn->off,
				 access_bytes(insn)));
		break;
	case BPF_ST:
	case BPF_STX:
		store(cpu, insn);
		break;
	default:
		if (op == BPF_CALL) {
			call(cpu, helper_of(insn));
		} else if (is_taken(cpu, insn)) {
			cpu->pc += insn->off;
			if (insn->off < 0)
				check_steps(cpu->s);
		}
	}
}

/* Follow the calls in progress, so that no frame is taken on trust. */
static void note_end(struct session *s, const struct function *function,
		     u32 end)
{
	check_steps(s);
	if (end != SONDE_END_CALL) {
		check_locals(s, function, !end);
		s->depth -= !!s->depth;
	} else if (s->depth < s->run.limits.maxnesting) {
		s->frames[s->depth + 1] =
			s->frames[s->depth] + function->frame_bytes;
		s->depth++;
	}
}

unsigned int step_function(const void *ctx, const struct bpf_insn *insns)
{
	const struct function *function =
		(void *)insns - offsetof(struct function, insns);
	struct session *s = (void *)((const struct sonde_ctx *)ctx)->run;
	struct cpu cpu = { s };

	if (!s->ctx->resume)
		spoil_locals(s, function);
	put(&cpu, BPF_REG_1, (uintptr_t)ctx);
	for (;; cpu.pc++) {
		const struct bpf_insn *insn = &insns[cpu.pc];

		cpu.source = function->origins[cpu.pc];
		if (cpu.source && cpu.source->start == cpu.pc) {
			stepper_figures.runs[cpu.source->op]++;
			check_inputs(s, cpu.source);
		}
		s->steps++;
		if (insn->code == (BPF_JMP | BPF_EXIT))
			break;
		step(&cpu, insn);
	}
	note_end(s, function, get(&cpu, BPF_REG_0));
	return cpu.regs[BPF_REG_0];
}
