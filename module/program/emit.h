/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Writing eBPF. Process context.
 *
 * The kernel's BPF verifier never sees this code, and its interpreter panics on
 * an opcode that it does not know. So the code uses no BPF stack, leaves
 * division to helpers, masks its shifts, and computes no address from a value
 * of the script's. R6 holds the context and R7 a callee's frame. Between two
 * bytecode instructions, the only other live register holds the first's result.
 */
#ifndef SONDE_EMIT_H
#define SONDE_EMIT_H

#include <linux/filter.h>

#include "program/decode.h"

#define REG_CTX BPF_REG_6
#define REG_FRAME BPF_REG_7
/* For what is read from the context. These are not used before an array's keys. */
#define REG_KEY BPF_REG_4
#define REG_KEY_HIGH BPF_REG_5 /* the second word of a string's unit */
#define CTX(member) offsetof(struct sonde_ctx, member)

/* What is known of one bytecode instruction of the function. */
struct sonde_insn_info {
	u32 start; /* of its eBPF */
	u32 stub; /* of the eBPF that takes over if it faults */
	u32 resume; /* of the eBPF that follows its callee */
	u64 work_before; /* fixed work of all instructions before it */
	bool target; /* of a jump or a rescue */
	bool reachable; /* it can be reached without a fault */
	bool faults;
	u8 result_reg; /* holds the previous instruction's result */
	u32 result_slot; /* 1 + the slot of that result, or 0 */
};

/**
 * struct sonde_translator - the state of translating one function
 * @d: the current instruction
 * @targets: what the code may point to
 * @out: NULL on the pass that only finds where everything goes
 * @len: eBPF instructions so far
 * @frame: the register, and @frame_offset from it, of the function's frame
 * @infos: for each of the function's instructions, and one past them
 * @info: that of @d
 * @calls: CALLs so far
 * @written: for each slot, the last block that wrote it
 * @needs_zero: slots that may be read before they are written
 */
struct sonde_translator {
	struct sonde_decoded d;
	const struct sonde_targets *targets;
	struct bpf_insn *out;
	u32 len;
	u8 frame;
	u32 frame_offset;
	struct sonde_insn_info *infos;
	struct sonde_insn_info *info;
	u32 calls;
	u32 written[SONDE_MAX_FUNCTION_SLOTS];
	bool needs_zero[SONDE_MAX_FUNCTION_SLOTS];
};

static inline void sonde_put(struct sonde_translator *t, struct bpf_insn insn)
{
	if (t->out)
		t->out[t->len] = insn;
	t->len++;
}

/* The offset that a jump written next needs, to reach eBPF instruction @to. */
static inline s16 sonde_offset_to(const struct sonde_translator *t, u32 to)
{
	return to - t->len - 1;
}

static inline struct sonde_insn_info *
sonde_insn_info_of(struct sonde_translator *t, u32 insn)
{
	return &t->infos[insn - t->d.program->info[t->d.function].first_insn];
}

/* Whether an integer operand is a constant that fits an instruction. */
bool sonde_immediate(const struct sonde_translator *t,
		     const struct sonde_operand *value, s32 *imm);

void sonde_put_number(struct sonde_translator *t, u8 reg, u64 number);
/* The address of entry @index of @table, which is NULL while code is sized. */
void sonde_put_entry(struct sonde_translator *t, u8 reg, const void *table,
		     size_t index, size_t size);
/* The address at @offset in the function's frame. */
void sonde_put_frame_address(struct sonde_translator *t, u8 reg, u32 offset);
/* An integer operand's value, or the address of any other. */
void sonde_put_load(struct sonde_translator *t, u8 reg,
		    const struct sonde_operand *value);
void sonde_put_store(struct sonde_translator *t,
		     const struct sonde_operand *slot, u8 reg);
/* Tell the next instruction that @slot's new value is still in @reg. */
void sonde_keep_in_register(struct sonde_translator *t,
			    const struct sonde_operand *slot, u8 reg);
/* Store what sonde_put_load() gives at @base + @offset. Uses R0. */
void sonde_put_copy(struct sonde_translator *t, u8 base, s16 offset,
		    const struct sonde_operand *value);
/*
 * Address the start of a slot or a text: returns a base register, which may be
 * @scratch, and sets the offset from it.
 */
u8 sonde_base_register(struct sonde_translator *t,
		       const struct sonde_operand *value, u8 scratch,
		       s16 *offset);

/* Jump to the fault stub: if R0 holds a fault, or always with @fault. */
void sonde_put_fault_if(struct sonde_translator *t);
void sonde_put_fault(struct sonde_translator *t, u32 fault);
/* Call with the context in R1, and act on the result. */
void sonde_put_call(struct sonde_translator *t, void *helper);
/* The same with the instruction's operands as arguments. */
void sonde_put_helper(struct sonde_translator *t, void *helper);
/* Charge @work to the budget, and ask for more if it is used up. */
void sonde_put_spend(struct sonde_translator *t, u64 work);

#endif
