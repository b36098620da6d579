// SPDX-License-Identifier: GPL-2.0
/* Writes the eBPF for loads, stores, faults and calls of helpers. */
#include "program/emit.h"
#include "store/value.h"

static u32 slot_offset(const struct sonde_translator *t,
		       const struct sonde_operand *slot)
{
	const struct sonde_program *program = t->d.program;

	return program->slot_offsets[program->info[t->d.function].first_slot +
				     slot->index];
}

/* Integers come first in a frame, so a load or store reaches them all. */
static_assert(CTX(frames) + SONDE_MAX_FUNCTION_SLOTS * sizeof(u64) <= S16_MAX);

bool sonde_immediate(const struct sonde_translator *t,
		     const struct sonde_operand *value, s32 *imm)
{
	s64 number;

	if (!value->constant || value->type.kind != SONDE_INT)
		return false;
	number = t->d.program->numbers[value->index];
	*imm = number;
	return *imm == number;
}

static void put_wide(struct sonde_translator *t, u8 reg, u64 number)
{
	struct bpf_insn insns[] = { BPF_LD_IMM64(reg, number) };

	sonde_put(t, insns[0]);
	sonde_put(t, insns[1]);
}

void sonde_put_number(struct sonde_translator *t, u8 reg, u64 number)
{
	if ((s32)number == (s64)number)
		sonde_put(t, BPF_MOV64_IMM(reg, number));
	else
		put_wide(t, reg, number);
}

/* Always wide, so that the code's size does not depend on the address. */
void sonde_put_entry(struct sonde_translator *t, u8 reg, const void *table,
		     size_t index, size_t size)
{
	put_wide(t, reg, (unsigned long)table + index * size);
}

void sonde_put_frame_address(struct sonde_translator *t, u8 reg, u32 offset)
{
	sonde_put(t, BPF_MOV64_REG(reg, t->frame));
	sonde_put(t, BPF_ALU64_IMM(BPF_ADD, reg, t->frame_offset + offset));
}

static bool is_in_register(const struct sonde_translator *t,
			   const struct sonde_operand *value, u8 reg)
{
	return !value->constant && t->info->result_slot == value->index + 1 &&
	       t->info->result_reg == reg;
}

void sonde_put_load(struct sonde_translator *t, u8 reg,
		    const struct sonde_operand *value)
{
	const u64 **texts = t->targets->texts;

	if (value->type.kind == SONDE_INT && t->len == t->info->start &&
	    is_in_register(t, value, reg))
		return;
	if (value->constant && value->type.kind == SONDE_INT)
		sonde_put_number(t, reg, t->d.program->numbers[value->index]);
	else if (value->constant)
		sonde_put_entry(t, reg, texts ? texts[value->index] : NULL, 0,
				0);
	else if (value->type.kind == SONDE_INT)
		sonde_put(t,
			  BPF_LDX_MEM(BPF_DW, reg, t->frame,
				      t->frame_offset + slot_offset(t, value)));
	else
		sonde_put_frame_address(t, reg, slot_offset(t, value));
}

void sonde_put_store(struct sonde_translator *t,
		     const struct sonde_operand *slot, u8 reg)
{
	sonde_put(t, BPF_STX_MEM(BPF_DW, t->frame, reg,
				 t->frame_offset + slot_offset(t, slot)));
}

void sonde_keep_in_register(struct sonde_translator *t,
			    const struct sonde_operand *slot, u8 reg)
{
	if (t->info[1].target)
		return;
	t->info[1].result_slot = slot->index + 1;
	t->info[1].result_reg = reg;
}

void sonde_put_copy(struct sonde_translator *t, u8 base, s16 offset,
		    const struct sonde_operand *value)
{
	s32 imm;

	if (sonde_immediate(t, value, &imm)) {
		sonde_put(t, BPF_ST_MEM(BPF_DW, base, offset, imm));
		return;
	}
	sonde_put_load(t, BPF_REG_0, value);
	sonde_put(t, BPF_STX_MEM(BPF_DW, base, BPF_REG_0, offset));
}

u8 sonde_base_register(struct sonde_translator *t,
		       const struct sonde_operand *value, u8 scratch,
		       s16 *offset)
{
	if (!value->constant && t->frame_offset + slot_offset(t, value) <=
					S16_MAX - SONDE_STRING_UNIT) {
		*offset = t->frame_offset + slot_offset(t, value);
		return t->frame;
	}
	sonde_put_load(t, scratch, value);
	*offset = 0;
	return scratch;
}

void sonde_put_fault_if(struct sonde_translator *t)
{
	t->info->faults = true;
	sonde_put(t, BPF_JMP32_IMM(BPF_JNE, BPF_REG_0, 0,
				   sonde_offset_to(t, t->info->stub)));
}

void sonde_put_fault(struct sonde_translator *t, u32 fault)
{
	t->info->faults = true;
	sonde_put(t, BPF_MOV32_IMM(BPF_REG_0, fault));
	sonde_put(t, BPF_JMP_A(sonde_offset_to(t, t->info->stub)));
}

void sonde_put_call(struct sonde_translator *t, void *helper)
{
	sonde_put(t, BPF_MOV64_REG(BPF_REG_1, REG_CTX));
	sonde_put(t, BPF_EMIT_CALL(helper));
	sonde_put_fault_if(t);
}

static void put_key(struct sonde_translator *t,
		    const struct sonde_column *column,
		    const struct sonde_operand *key)
{
	s16 to = CTX(caller.key) + column->argument * sizeof(u64), from;
	u32 i;
	u8 base;

	if (column->by_value && is_in_register(t, key, REG_KEY)) {
		sonde_put(t, BPF_STX_MEM(BPF_DW, REG_CTX, REG_KEY, to));
		if (key->type.kind == SONDE_STRING)
			sonde_put(t, BPF_STX_MEM(BPF_DW, REG_CTX, REG_KEY_HIGH,
						 to + sizeof(u64)));
		return;
	}
	if (key->type.kind == SONDE_INT || !column->by_value) {
		sonde_put_copy(t, REG_CTX, to, key);
		return;
	}
	base = sonde_base_register(t, key, BPF_REG_1, &from);
	for (i = 0; i < SONDE_STRING_UNIT; i += sizeof(u64)) {
		sonde_put(t, BPF_LDX_MEM(BPF_DW, BPF_REG_0, base, from + i));
		sonde_put(t, BPF_STX_MEM(BPF_DW, REG_CTX, BPF_REG_0, to + i));
	}
}

static void put_argument(struct sonde_translator *t, u8 reg,
			 const struct sonde_operand *operand)
{
	const struct sonde_targets *targets = t->targets;

	switch (operand->role) {
	case SONDE_READ:
		sonde_put_load(t, reg, operand);
		break;
	case SONDE_WRITE:
	case SONDE_UPDATE:
		sonde_put_frame_address(t, reg, slot_offset(t, operand));
		if (operand->type.size)
			sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX,
						CTX(caller.dst_size),
						operand->type.size));
		break;
	case SONDE_ARRAY:
		sonde_put_entry(t, reg, targets->arrays, operand->index,
				sizeof(*targets->arrays));
		break;
	case SONDE_NUMBERS:
		sonde_put_entry(t, reg, targets->numbers, operand->index,
				sizeof(*targets->numbers));
		break;
	case SONDE_TEXTS:
		sonde_put_entry(t, reg, targets->texts, operand->index,
				sizeof(*targets->texts));
		break;
	default:
		sonde_put_number(t, reg, operand->index);
	}
}

/* If so, the helper's result, fault or not, is returned as the handler's. */
static bool ends_handler(const struct sonde_translator *t)
{
	const struct sonde_insn *insn = t->d.insn;

	return t->frame == REG_CTX && !insn->rescue &&
	       !(t->d.row->effects & SONDE_EFFECT_LEAVES) &&
	       insn[1].op == SONDE_OP_RETURN;
}

/*
 * An array is the first operand, and its keys follow. The other operands of any
 * opcode fit the argument registers.
 */
void sonde_put_helper(struct sonde_translator *t, void *helper)
{
	const struct sonde_operand *operands = t->d.operands;
	u8 reg = BPF_REG_2;
	u32 i;

	for (i = 0; i < t->d.count; i++) {
		if (operands[i].role == SONDE_KEY)
			put_key(t,
				&t->targets->arrays[operands[0].index]
					 .columns[i - 1],
				&operands[i]);
		else
			put_argument(t, reg++, &operands[i]);
	}
	if (!ends_handler(t)) {
		sonde_put_call(t, helper);
		return;
	}
	sonde_put(t,
		  BPF_ST_MEM(BPF_W, REG_CTX, CTX(origin), t->d.insn->origin));
	sonde_put(t, BPF_MOV64_REG(BPF_REG_1, REG_CTX));
	sonde_put(t, BPF_EMIT_CALL(helper));
	sonde_put(t, BPF_EXIT_INSN());
}

void sonde_put_spend(struct sonde_translator *t, u64 work)
{
	sonde_put(t, BPF_LDX_MEM(BPF_DW, BPF_REG_0, REG_CTX, CTX(caller.work)));
	sonde_put(t, BPF_ALU64_IMM(BPF_SUB, BPF_REG_0, work));
	sonde_put(t, BPF_STX_MEM(BPF_DW, REG_CTX, BPF_REG_0, CTX(caller.work)));
	sonde_put(t, BPF_JMP_IMM(BPF_JSGE, BPF_REG_0, 0, 3));
	sonde_put_call(t, sonde_refill);
}
