// SPDX-License-Identifier: GPL-2.0
/*
 * Each opcode's helper and cost, and any checks and eBPF that it has of its
 * own.
 */
#include <linux/ktime.h>
#include <linux/sched.h>

#include "program/emit.h"
#include "program/ops.h"
#include "runtime/helpers.h"

#define OPERAND(t, n) (&(t)->d.operands[n])
#define OP(t) (&sonde_ops[(t)->d.insn->op])

static const struct sonde_operand *last(const struct sonde_decoded *d)
{
	return &d->operands[d->count - 1];
}

static int check_add(struct sonde_decoded *d)
{
	u32 kind = d->array->value.kind;

	if (kind != SONDE_INT && kind != SONDE_STAT)
		return sonde_bad_insn(d, "the array holds no numbers");
	return 0;
}

static int check_field(struct sonde_decoded *d)
{
	if (d->array->value.kind != SONDE_STAT ||
	    !sonde_stat_has(d->array->stats, last(d)->index))
		return sonde_bad_insn(d, "the array does not keep that");
	return 0;
}

static int check_histogram(struct sonde_decoded *d)
{
	if (!d->array->buckets)
		return sonde_bad_insn(d, "the array has no histogram");
	return 0;
}

static int check_sort(struct sonde_decoded *d)
{
	u32 sort = d->operands[2].index & ~SONDE_SORT_DESCENDING;

	if (sort == SONDE_SORT_NONE ||
	    sort - SONDE_SORT_KEY(0) < d->array->columns ||
	    sonde_stat_has(d->array->stats, sort - SONDE_SORT_VALUE(0)))
		return 0;
	return sonde_bad_insn(d, "the array has nothing to sort that way by");
}

/* A jump back pays for all that lies between, which bounds every loop. */
static void emit_branch(struct sonde_translator *t)
{
	const struct sonde_insn_info *to =
		sonde_insn_info_of(t, last(&t->d)->index);
	u8 code = OP(t)->code;
	s32 imm;

	if (to <= t->info)
		sonde_put_spend(t, t->info[1].work_before - to->work_before);
	if (code == BPF_JA) {
		sonde_put(t, BPF_JMP_A(sonde_offset_to(t, to->start)));
		return;
	}
	sonde_put_load(t, BPF_REG_0, OPERAND(t, 0));
	if (sonde_immediate(t, OPERAND(t, 1), &imm)) {
		sonde_put(t, BPF_JMP_IMM(code, BPF_REG_0, imm,
					 sonde_offset_to(t, to->start)));
		return;
	}
	sonde_put_load(t, BPF_REG_1, OPERAND(t, 1));
	sonde_put(t, BPF_JMP_REG(code, BPF_REG_0, BPF_REG_1,
				 sonde_offset_to(t, to->start)));
}

static void put_exit(struct sonde_translator *t, u32 end)
{
	sonde_put(t, BPF_MOV32_IMM(BPF_REG_0, end));
	sonde_put(t, BPF_EXIT_INSN());
}

static void emit_return(struct sonde_translator *t)
{
	put_exit(t, OP(t)->code);
}

/* Copy the string or stack that R3 points to, to where R2 points. */
static void put_assign(struct sonde_translator *t, struct sonde_type to)
{
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(caller.dst_size), to.size));
	sonde_put_call(t, to.kind == SONDE_STRING ? sonde_string_copy :
						    sonde_stack_assign);
}

static void put_pass(struct sonde_translator *t, u32 offset,
		     struct sonde_type type, const struct sonde_operand *value)
{
	sonde_put_frame_address(t, BPF_REG_2, offset);
	if (type.kind == SONDE_INT) {
		sonde_put_copy(t, BPF_REG_2, 0, value);
		return;
	}
	sonde_put_load(t, BPF_REG_3, value);
	put_assign(t, type);
}

static void put_fetch(struct sonde_translator *t, u32 offset,
		      const struct sonde_operand *slot)
{
	sonde_put_frame_address(t, BPF_REG_3, offset);
	if (slot->type.kind == SONDE_INT) {
		sonde_put(t, BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_3, 0));
		sonde_put_store(t, slot, BPF_REG_0);
		return;
	}
	sonde_put_load(t, BPF_REG_2, slot);
	put_assign(t, slot->type);
}

/* The callee's frame follows the caller's. runtime/handler.c does the rest. */
static void emit_call(struct sonde_translator *t)
{
	const struct sonde_program *program = t->d.program;
	u32 callee = OPERAND(t, 0)->index, i;
	u32 first = program->info[callee].first_slot;
	u32 base = program->info[t->d.function].frame_bytes;
	bool result = program->functions[callee].flags & SONDE_FUNCTION_RESULT;

	for (i = result; i < t->d.count - 1; i++)
		put_pass(t, base + program->slot_offsets[first + i],
			 program->slots[first + i], OPERAND(t, i + 1));
	/* Resuming has to skip the resumption tests of all earlier calls. */
	sonde_put_spend(t, ++t->calls);
	sonde_put(t,
		  BPF_ST_MEM(BPF_W, REG_CTX, CTX(origin), t->d.insn->origin));
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(callee), callee));
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(resume), t->calls));
	put_exit(t, SONDE_END_CALL);

	/* A callee's fault keeps its origin: skip the stub's first instruction. */
	t->info->resume = t->len;
	sonde_put(t, BPF_LDX_MEM(BPF_W, BPF_REG_0, REG_CTX, CTX(result)));
	sonde_put(t, BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0,
				 sonde_offset_to(t, t->info->stub + 1)));
	if (result)
		put_fetch(t, base + program->slot_offsets[first],
			  OPERAND(t, 1));
}

static void emit_charge(struct sonde_translator *t)
{
	sonde_put(t, BPF_LDX_MEM(BPF_DW, BPF_REG_0, REG_CTX, CTX(actions)));
	sonde_put(t, BPF_ALU64_IMM(BPF_SUB, BPF_REG_0, OPERAND(t, 0)->index));
	sonde_put(t, BPF_STX_MEM(BPF_DW, REG_CTX, BPF_REG_0, CTX(actions)));
	sonde_put(t, BPF_JMP_IMM(BPF_JSGE, BPF_REG_0, 0, 2));
	sonde_put_fault(t, SONDE_FAULT_ACTIONS);
}

static void put_result(struct sonde_translator *t, u8 reg)
{
	sonde_put_store(t, OPERAND(t, 0), reg);
	sonde_keep_in_register(t, OPERAND(t, 0), reg);
}

static void emit_move(struct sonde_translator *t)
{
	sonde_put_load(t, BPF_REG_0, OPERAND(t, 1));
	put_result(t, BPF_REG_0);
}

static void emit_alu(struct sonde_translator *t)
{
	u8 code = OP(t)->code;
	bool shift = code == BPF_LSH || code == BPF_RSH || code == BPF_ARSH;
	s32 imm;

	sonde_put_load(t, BPF_REG_0, OPERAND(t, 1));
	if (sonde_immediate(t, OPERAND(t, 2), &imm)) {
		sonde_put(t, BPF_ALU64_IMM(code, BPF_REG_0,
					   shift ? imm & 63 : imm));
	} else {
		sonde_put_load(t, BPF_REG_4, OPERAND(t, 2));
		if (shift)
			sonde_put(t, BPF_ALU64_IMM(BPF_AND, BPF_REG_4, 63));
		sonde_put(t, BPF_ALU64_REG(code, BPF_REG_0, BPF_REG_4));
	}
	put_result(t, BPF_REG_0);
}

static void put_global(struct sonde_translator *t, u32 operand)
{
	sonde_put_entry(t, BPF_REG_1, t->targets->globals,
			OPERAND(t, operand)->index,
			sizeof(struct sonde_global));
}

static void emit_global_get(struct sonde_translator *t)
{
	put_global(t, 1);
	sonde_put(t, BPF_LDX_MEM(BPF_DW, BPF_REG_0, BPF_REG_1, 0));
	put_result(t, BPF_REG_0);
}

static void emit_global_set(struct sonde_translator *t)
{
	put_global(t, 0);
	sonde_put_copy(t, BPF_REG_1, 0, OPERAND(t, 1));
}

static void emit_global_add(struct sonde_translator *t)
{
	put_global(t, 1);
	sonde_put_load(t, BPF_REG_2, OPERAND(t, 2));
	sonde_put(t, BPF_ATOMIC_OP(BPF_DW, BPF_ADD | BPF_FETCH, BPF_REG_1,
				   BPF_REG_2, 0));
	sonde_put_store(t, OPERAND(t, 0), BPF_REG_2);
}

void *sonde_array_helper(enum sonde_opcode op, const struct sonde_array *array)
{
	switch (op) {
	case SONDE_OP_ARRAY_ADD:
		return sonde_array_adder(array);
	case SONDE_OP_ARRAY_GET:
		return sonde_array_getter(array);
	case SONDE_OP_ARRAY_SET:
		return sonde_array_setter(array);
	case SONDE_OP_ARRAY_DELETE:
		return sonde_array_deleter(array);
	default:
		return sonde_ops[op].helper;
	}
}

static void emit_by_array(struct sonde_translator *t)
{
	sonde_put_helper(t, sonde_array_helper(
				    t->d.insn->op,
				    &t->targets->arrays[OPERAND(t, 0)->index]));
}

static void emit_record(struct sonde_translator *t)
{
	u32 count = t->d.count - 1, i;
	u64 strings = 0, stacks = 0;

	for (i = 0; i < count; i++) {
		const struct sonde_operand *value = OPERAND(t, i + 1);

		sonde_put_copy(t, REG_CTX, CTX(values) + i * sizeof(u64),
			       value);
		strings |= (u64)(value->type.kind == SONDE_STRING) << i;
		stacks |= (u64)(value->type.kind == SONDE_STACK) << i;
	}
	sonde_put_number(t, BPF_REG_2, OPERAND(t, 0)->index);
	sonde_put_number(t, BPF_REG_3, count);
	sonde_put_number(t, BPF_REG_4, strings);
	sonde_put_number(t, BPF_REG_5, stacks);
	sonde_put_call(t, sonde_emit);
}

static void put_ctx_word(struct sonde_translator *t, u8 reg, s16 offset)
{
	sonde_put(t, BPF_LDX_MEM(BPF_DW, reg, REG_CTX, offset));
}

/* A 32-bit member of what a pointer in the context points to. */
static void put_member(struct sonde_translator *t, s16 pointer, s16 member)
{
	put_ctx_word(t, BPF_REG_0, pointer);
	sonde_put(t, BPF_LDX_MEM(BPF_W, REG_KEY, BPF_REG_0, member));
	put_result(t, REG_KEY);
}

static void emit_arg(struct sonde_translator *t)
{
	put_ctx_word(t, REG_KEY,
		     CTX(args) + OPERAND(t, 1)->index * sizeof(u64));
	put_result(t, REG_KEY);
}

static void emit_cookie(struct sonde_translator *t)
{
	put_member(t, CTX(probe), offsetof(struct sonde_probe, desc.cookie));
}

static void emit_task(struct sonde_translator *t)
{
	put_ctx_word(t, REG_KEY, CTX(task));
	put_result(t, REG_KEY);
}

static_assert(SONDE_COMM_LENGTH == TASK_COMM_LEN - 1);

#define TASK(member) offsetof(struct task_struct, member)
static_assert(TASK(pid) <= S16_MAX && TASK(tgid) <= S16_MAX &&
	      TASK(comm) + SONDE_STRING_UNIT <= S16_MAX);

static void emit_pid(struct sonde_translator *t)
{
	if (!t->d.program->inline_pids)
		sonde_put_helper(t, OP(t)->helper);
	else if (t->d.insn->op == SONDE_OP_PID)
		put_member(t, CTX(task), TASK(tgid));
	else
		put_member(t, CTX(task), TASK(pid));
}

/* The kernel pads a name with NULs, but the last may be missing mid-rename. */
static void emit_execname(struct sonde_translator *t)
{
	s16 to;
	u8 base;

	if (TASK_COMM_LEN != SONDE_STRING_UNIT ||
	    OPERAND(t, 0)->type.size < TASK_COMM_LEN) {
		sonde_put_helper(t, sonde_execname);
		return;
	}
	base = sonde_base_register(t, OPERAND(t, 0), BPF_REG_2, &to);
	put_ctx_word(t, BPF_REG_0, CTX(task));
	sonde_put(t, BPF_LDX_MEM(BPF_DW, REG_KEY, BPF_REG_0, TASK(comm)));
	sonde_put(t,
		  BPF_LDX_MEM(BPF_DW, REG_KEY_HIGH, BPF_REG_0, TASK(comm) + 8));
	sonde_put(t, BPF_ALU64_IMM(BPF_LSH, REG_KEY_HIGH, 8));
	sonde_put(t, BPF_ALU64_IMM(BPF_RSH, REG_KEY_HIGH, 8));
	sonde_put(t, BPF_STX_MEM(BPF_DW, base, REG_KEY, to));
	sonde_put(t, BPF_STX_MEM(BPF_DW, base, REG_KEY_HIGH, to + 8));
	sonde_keep_in_register(t, OPERAND(t, 0), REG_KEY);
}

/* The most used clock is called directly: it cannot fault. */
static void emit_clock(struct sonde_translator *t)
{
	if (OPERAND(t, 1)->index != SONDE_CLOCK_MONOTONIC) {
		sonde_put_helper(t, sonde_clock);
		return;
	}
	sonde_put(t, BPF_EMIT_CALL(ktime_get_mono_fast_ns));
	put_result(t, BPF_REG_0);
}

#define BRANCH(test)                                           \
	{                                                      \
		.emit = emit_branch, .code = (test), .work = 8 \
	}
#define ALU(operation)                                           \
	{                                                        \
		.emit = emit_alu, .code = (operation), .work = 5 \
	}
#define INLINE(function, cost, ...)                             \
	{                                                       \
		.emit = (function), .work = (cost), __VA_ARGS__ \
	}
#define HELPER(function, cost, ...)                               \
	{                                                         \
		.helper = (function), .work = (cost), __VA_ARGS__ \
	}

/* clang-format off */
const struct sonde_op sonde_ops[SONDE_OP_END] = {
	[SONDE_OP_JUMP] = INLINE(emit_branch, 5, .code = BPF_JA),
	[SONDE_OP_JEQ] = BRANCH(BPF_JEQ),
	[SONDE_OP_JNE] = BRANCH(BPF_JNE),
	[SONDE_OP_JLT] = BRANCH(BPF_JSLT),
	[SONDE_OP_JLE] = BRANCH(BPF_JSLE),
	[SONDE_OP_JLTU] = BRANCH(BPF_JLT),
	[SONDE_OP_JLEU] = BRANCH(BPF_JLE),
	[SONDE_OP_CALL] = INLINE(emit_call, 100),
	[SONDE_OP_RETURN] = INLINE(emit_return, 5),
	[SONDE_OP_HALT] = INLINE(emit_return, 5, .code = SONDE_END_HALT),
	[SONDE_OP_CHARGE] = INLINE(emit_charge, 5, .choices = S32_MAX),
	[SONDE_OP_FAIL] = HELPER(sonde_fail, 200),
	[SONDE_OP_EXIT] = HELPER(sonde_exit, 100),
	[SONDE_OP_LOCK] = HELPER(sonde_lock, 30),
	[SONDE_OP_FAULT_INFO] = HELPER(sonde_fault_info, 15,
				       .choices = SONDE_FAULT_INFO_ORIGIN + 1),
	[SONDE_OP_FAULT_TEXT] = HELPER(sonde_fault_text, 30),

	[SONDE_OP_MOVE] = INLINE(emit_move, 2),
	[SONDE_OP_ADD] = ALU(BPF_ADD),
	[SONDE_OP_SUB] = ALU(BPF_SUB),
	[SONDE_OP_MUL] = ALU(BPF_MUL),
	[SONDE_OP_DIV] = HELPER(sonde_div, 40),
	[SONDE_OP_MOD] = HELPER(sonde_mod, 40),
	[SONDE_OP_DIVU] = HELPER(sonde_divu, 40),
	[SONDE_OP_MODU] = HELPER(sonde_modu, 40),
	[SONDE_OP_AND] = ALU(BPF_AND),
	[SONDE_OP_OR] = ALU(BPF_OR),
	[SONDE_OP_XOR] = ALU(BPF_XOR),
	[SONDE_OP_SHL] = ALU(BPF_LSH),
	[SONDE_OP_SHR] = ALU(BPF_RSH),
	[SONDE_OP_SAR] = ALU(BPF_ARSH),
	[SONDE_OP_NUMBER_AT] = HELPER(sonde_number_at, 20),
	[SONDE_OP_BITS] = HELPER(sonde_bits, 15),

	[SONDE_OP_GLOBAL_GET] = INLINE(emit_global_get, 3),
	[SONDE_OP_GLOBAL_SET] = INLINE(emit_global_set, 3),
	[SONDE_OP_GLOBAL_ADD] = INLINE(emit_global_add, 20),

	[SONDE_OP_ARRAY_ADD] = INLINE(emit_by_array, 120, .check = check_add),
	[SONDE_OP_ARRAY_GET] = INLINE(emit_by_array, 60),
	[SONDE_OP_ARRAY_SET] = INLINE(emit_by_array, 60),
	[SONDE_OP_ARRAY_HAS] = HELPER(sonde_array_has, 60),
	[SONDE_OP_ARRAY_DELETE] = INLINE(emit_by_array, 100),
	[SONDE_OP_ARRAY_CLEAR] = HELPER(sonde_array_clear, 60),
	[SONDE_OP_STAT_GET] = HELPER(sonde_array_field, 60,
				     .check = check_field),
	[SONDE_OP_STAT_BUCKET] = HELPER(sonde_array_bucket, 60,
					.check = check_histogram),
	[SONDE_OP_STAT_EMIT] = HELPER(sonde_emit_histogram, 200,
				      .check = check_histogram),
	[SONDE_OP_WALK_START] = HELPER(sonde_walk_start, 100,
				       .check = check_sort),
	[SONDE_OP_WALK_NEXT] = HELPER(sonde_walk_next, 40),
	[SONDE_OP_WALK_KEY] = HELPER(sonde_walk_key, 60),
	[SONDE_OP_ARRAY_EMIT] = HELPER(sonde_emit_array, 100),

	[SONDE_OP_EMIT] = INLINE(emit_record, 150),
	[SONDE_OP_TRACE_INT] = HELPER(sonde_trace_int, 500),
	[SONDE_OP_TRACE_STR] = HELPER(sonde_trace_str, 200),
	[SONDE_OP_TRACE_OFF] = HELPER(sonde_trace_off, 200),

	[SONDE_OP_STR_COPY] = HELPER(sonde_string_copy, 30),
	[SONDE_OP_STR_APPEND] = HELPER(sonde_string_append, 150),
	[SONDE_OP_STR_LENGTH] = HELPER(sonde_string_length, 70),
	[SONDE_OP_STR_COMPARE] = HELPER(sonde_string_compare, 30),
	[SONDE_OP_STR_SLICE] = HELPER(sonde_string_slice, 120),
	[SONDE_OP_STR_FIND] = HELPER(sonde_string_find, 30),
	[SONDE_OP_STR_AT] = HELPER(sonde_string_at, 80),
	[SONDE_OP_STR_TO_INT] = HELPER(sonde_string_to_int, 100),
	[SONDE_OP_STR_TOKEN] = HELPER(sonde_string_token, 150),
	[SONDE_OP_FORMAT_INT] = HELPER(sonde_format_int, 500),
	[SONDE_OP_FORMAT_STR] = HELPER(sonde_format_str, 200),
	[SONDE_OP_TEXT_AT] = HELPER(sonde_text_at, 40),
	[SONDE_OP_STR_CUT] = HELPER(sonde_string_cut, 80),

	[SONDE_OP_ARG] = INLINE(emit_arg, 2),
	[SONDE_OP_COOKIE] = INLINE(emit_cookie, 3),
	[SONDE_OP_TASK] = INLINE(emit_task, 2),
	[SONDE_OP_PID] = HELPER(sonde_pid, 50, .emit = emit_pid),
	[SONDE_OP_TID] = HELPER(sonde_tid, 50, .emit = emit_pid),
	[SONDE_OP_EXECNAME] = INLINE(emit_execname, 100),
	[SONDE_OP_CONTEXT] = HELPER(sonde_context_item, 100,
				    .choices = SONDE_CONTEXT_ITEMS),
	[SONDE_OP_REGISTER] = HELPER(sonde_register, 15,
				     .choices = SONDE_REGISTERS),
	[SONDE_OP_USER_REGISTER] = HELPER(sonde_user_register, 30,
					  .choices = SONDE_REGISTERS),
	[SONDE_OP_CLOCK] = HELPER(sonde_clock, 100, .emit = emit_clock,
				  .choices = SONDE_CLOCK_JIFFIES + 1),
	[SONDE_OP_RANDOM] = HELPER(sonde_random, 30),
	[SONDE_OP_IN_FAMILY] = HELPER(sonde_op_in_family, 100),
	[SONDE_OP_FAMILY_HAS] = HELPER(sonde_op_family_has, 30),
	[SONDE_OP_IN_CGROUP] = HELPER(sonde_in_cgroup, 40),
	[SONDE_OP_PROCESS_NAME] = HELPER(sonde_process_name, 120),

	[SONDE_OP_READ_KERNEL] = HELPER(sonde_read_kernel, 250),
	[SONDE_OP_READ_USER] = HELPER(sonde_read_user, 250),
	[SONDE_OP_READ_KERNEL_STR] = HELPER(sonde_read_kernel_str, 50),
	[SONDE_OP_READ_USER_STR] = HELPER(sonde_read_user_str, 50),
	[SONDE_OP_ALLOCATE] = HELPER(sonde_allocate, 60),
	[SONDE_OP_WRITE] = HELPER(sonde_write, 60),
	[SONDE_OP_WRITE_STR] = HELPER(sonde_write_str, 150),
	[SONDE_OP_COPY_KERNEL] = HELPER(sonde_copy_kernel, 120),
	[SONDE_OP_COPY_USER] = HELPER(sonde_copy_user, 120),
	[SONDE_OP_READ_TASK] = HELPER(sonde_read_task, 1200),
	[SONDE_OP_TASK_ARGS] = HELPER(sonde_task_args, 1200, .choices = 2),

	[SONDE_OP_KERNEL_STACK] = HELPER(sonde_kernel_stack, 300),
	[SONDE_OP_USER_STACK] = HELPER(sonde_user_stack, 100),
	[SONDE_OP_STACK_COPY] = HELPER(sonde_stack_assign, 30),
	[SONDE_OP_STACK_EQUAL] = HELPER(sonde_stack_equal, 30),
	[SONDE_OP_STACK_FRAME] = HELPER(sonde_stack_frame, 80),
	[SONDE_OP_STACK_TEXT] = HELPER(sonde_stack_text, 50),
	[SONDE_OP_STACK_PARSE] = HELPER(sonde_stack_parse, 100, .choices = 2),
	[SONDE_OP_USER_FRAME] = HELPER(sonde_user_frame, 80),
	[SONDE_OP_KERNEL_SYMBOL] = HELPER(sonde_kernel_symbol, 10000,
					  .choices = SONDE_SYMBOL_MODULE + 1),
};
/* clang-format on */
