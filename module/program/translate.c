// SPDX-License-Identifier: GPL-2.0
/*
 * Translates one function from verified bytecode to eBPF, in four parts:
 *
 *	prologue	resume after a call, or pay for the function and zero slots
 *	body		each instruction's code, in order
 *	stubs		for each that can fault: record its origin, then rescue or exit
 *	resumptions	jump back to the call that has returned
 *
 * A helper that a handler ends with needs no stub: its result is the handler's.
 *
 * The fixed work of all its instructions is paid on entry, and that of a loop's
 * at each jump back. No path can do more than that, so nothing in between needs
 * to look at the budget.
 */
#include "program/emit.h"
#include "program/ops.h"
#include "runtime/memory.h"

/* A jump reaches 16 bits. */
#define MAX_LEN 30000
#define OPERAND_WORK 3

struct summary {
	u32 insns;
	u32 calls;
	u32 zeroed;
	bool charges;
	u32 resumptions; /* where they start */
};

static const struct sonde_function_desc *
function_of(const struct sonde_translator *t)
{
	return &t->d.program->functions[t->d.function];
}

static void restart(struct sonde_translator *t)
{
	sonde_decode_start(&t->d, t->d.program, t->d.function);
}

static bool next(struct sonde_translator *t)
{
	if (sonde_decode_next(&t->d) <= 0)
		return false;
	t->info = sonde_insn_info_of(t, t->d.index);
	return true;
}

static void find_targets(struct sonde_translator *t, struct summary *summary)
{
	const struct sonde_decoded *d = &t->d;
	u32 i;

	for (restart(t); next(t);) {
		t->info[1].work_before = t->info->work_before +
					 sonde_ops[d->insn->op].work +
					 (u64)OPERAND_WORK * d->count;
		if (d->insn->rescue)
			sonde_insn_info_of(t, d->insn->rescue)->target = true;
		for (i = 0; i < d->count; i++)
			if (d->operands[i].role == SONDE_LABEL)
				sonde_insn_info_of(t, d->operands[i].index)
					->target = true;
		summary->calls += d->insn->op == SONDE_OP_CALL;
		summary->charges |= d->insn->op == SONDE_OP_CHARGE;
	}
}

/* Whether it has an effect outside the handler, but for setting an element. */
static bool has_other_effects(const struct sonde_decoded *d)
{
	u32 effects = d->row->effects;

	if (d->array && !(effects & SONDE_EFFECT_WHOLE))
		effects &= ~SONDE_EFFECT_STORES;
	return effects & (SONDE_EFFECT_CONTROL | SONDE_EFFECT_PRINTS |
			  SONDE_EFFECT_ADDS | SONDE_EFFECT_STORES);
}

/* A function with a loop is assumed to do more, so that one pass is enough. */
static bool only_sets_elements(struct sonde_translator *t)
{
	const struct sonde_decoded *d = &t->d;

	t->infos->reachable = true;
	for (restart(t); next(t);) {
		const struct sonde_operand *operand = d->operands;

		if (!t->info->reachable)
			continue;
		if (has_other_effects(d))
			return false;
		t->info[1].reachable |=
			!(d->row->effects & SONDE_EFFECT_LEAVES);
		for (; operand < d->operands + d->count; operand++) {
			if (operand->role != SONDE_LABEL)
				continue;
			if (operand->index <= d->index)
				return false;
			sonde_insn_info_of(t, operand->index)->reachable = true;
		}
	}
	return true;
}

static void track_uses(struct sonde_translator *t, u32 block,
		       enum sonde_role role)
{
	const struct sonde_operand *operand = t->d.operands;

	for (; operand < t->d.operands + t->d.count; operand++) {
		if (!(operand->role & role) || operand->constant)
			continue;
		if (role == SONDE_WRITE)
			t->written[operand->index] = block;
		else if (t->written[operand->index] != block)
			t->needs_zero[operand->index] = true;
	}
}

/*
 * A frame holds whatever the previous one left there. A slot must be zeroed
 * unless each read follows a write with no jump target in between.
 */
static void find_slots_to_zero(struct sonde_translator *t,
			       struct summary *summary)
{
	const struct sonde_function_desc *function = function_of(t);
	bool result = function->flags & SONDE_FUNCTION_RESULT;
	u32 block = 1, i;

	memset(t->written, 0, function->slots * sizeof(*t->written));
	memset(t->needs_zero, 0, function->slots * sizeof(*t->needs_zero));
	for (restart(t); next(t);) {
		block += t->info->target;
		track_uses(t, block, SONDE_READ);
		track_uses(t, block, SONDE_WRITE);
		if (result && t->d.insn->op == SONDE_OP_RETURN &&
		    t->written[0] != block)
			t->needs_zero[0] = true;
	}
	for (i = 0; i < function->params; i++)
		t->needs_zero[result + i] = false;
	for (i = 0; i < function->slots; i++)
		summary->zeroed += t->needs_zero[i];
}

static void put_zeroing(struct sonde_translator *t)
{
	const struct sonde_program *program = t->d.program;
	u32 first = program->info[t->d.function].first_slot;
	struct sonde_operand slot = { .role = SONDE_WRITE };

	for (; slot.index < function_of(t)->slots; slot.index++) {
		s16 offset;
		u8 base;

		if (!t->needs_zero[slot.index])
			continue;
		slot.type = program->slots[first + slot.index];
		base = sonde_base_register(t, &slot, BPF_REG_1, &offset);
		sonde_put(t, BPF_ST_MEM(BPF_DW, base, offset, 0));
		if (slot.type.kind == SONDE_STRING)
			sonde_put(t, BPF_ST_MEM(BPF_DW, base, offset + 8, 0));
	}
}

static u64 entry_work(const struct sonde_translator *t,
		      const struct summary *summary)
{
	return t->infos[summary->insns].work_before +
	       (u64)OPERAND_WORK * summary->zeroed;
}

static void put_prologue(struct sonde_translator *t,
			 const struct summary *summary)
{
	bool handler = function_of(t)->flags & SONDE_FUNCTION_HANDLER;

	t->frame = handler ? REG_CTX : REG_FRAME;
	t->frame_offset = handler ? CTX(frames) : 0;
	t->info = t->infos;
	sonde_put(t, BPF_MOV64_REG(REG_CTX, BPF_REG_1));
	if (!handler)
		sonde_put(t,
			  BPF_LDX_MEM(BPF_DW, REG_FRAME, REG_CTX, CTX(frame)));
	if (summary->calls) {
		sonde_put(t,
			  BPF_LDX_MEM(BPF_W, BPF_REG_0, REG_CTX, CTX(resume)));
		sonde_put(t, BPF_JMP_IMM(
				     BPF_JNE, BPF_REG_0, 0,
				     sonde_offset_to(t, summary->resumptions)));
	}
	/* Before anything can fault, and so be rescued. */
	put_zeroing(t);
	if (!handler) {
		sonde_put_spend(t, entry_work(t, summary));
		return;
	}
	sonde_put(t, BPF_ST_MEM(BPF_DW, REG_CTX, CTX(caller.work),
				SONDE_FIRST_WORK - entry_work(t, summary)));
	/* Refilling the budget starts the timing of a long handler. */
	if (entry_work(t, summary) > SONDE_FIRST_WORK)
		sonde_put_spend(t, 0);
	if (summary->charges || summary->calls) {
		sonde_put(t, BPF_LDX_MEM(BPF_DW, BPF_REG_0, REG_CTX,
					 CTX(max_actions)));
		sonde_put(t, BPF_STX_MEM(BPF_DW, REG_CTX, BPF_REG_0,
					 CTX(actions)));
	}
}

static void put_body(struct sonde_translator *t)
{
	for (restart(t); next(t);) {
		const struct sonde_op *op = &sonde_ops[t->d.insn->op];

		t->info->start = t->len;
		if (op->emit)
			op->emit(t);
		else
			sonde_put_helper(t, op->helper);
	}
	/* Not reached, since FAIL always faults; but never run into a stub. */
	if (t->d.insn->op == SONDE_OP_FAIL)
		sonde_put(t, BPF_EXIT_INSN());
}

static void put_stub(struct sonde_translator *t)
{
	const struct sonde_insn *insn = t->d.insn;

	t->info->stub = t->len;
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(origin), insn->origin));
	if (insn->rescue) {
		u32 rescue = sonde_insn_info_of(t, insn->rescue)->start;

		sonde_put(t,
			  BPF_STX_MEM(BPF_W, REG_CTX, BPF_REG_0, CTX(fault)));
		sonde_put(t,
			  BPF_JMP32_IMM(BPF_JLT, BPF_REG_0, SONDE_FAULT_ACTIONS,
					sonde_offset_to(t, rescue)));
	}
	sonde_put(t, BPF_EXIT_INSN());
}

static void put_resumptions(struct sonde_translator *t,
			    const struct summary *summary)
{
	u32 call = 0, i;

	/* So that the next handler in this context starts at its beginning. */
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(resume), 0));
	for (i = 0; i < summary->insns; i++)
		if (t->infos[i].resume)
			sonde_put(t,
				  BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, ++call,
					      sonde_offset_to(
						      t, t->infos[i].resume)));
	sonde_put(t, BPF_MOV32_IMM(BPF_REG_0, SONDE_END_HALT));
	sonde_put(t, BPF_EXIT_INSN());
}

static void put_function(struct sonde_translator *t, struct summary *summary,
			 struct bpf_insn *out)
{
	t->out = out;
	t->len = 0;
	t->calls = 0;
	put_prologue(t, summary);
	put_body(t);
	for (restart(t); next(t);)
		if (t->info->faults)
			put_stub(t);
	summary->resumptions = t->len;
	if (summary->calls)
		put_resumptions(t, summary);
}

static int too_long(struct sonde_translator *t)
{
	return sonde_refuse(
		t->d.program->reason, -E2BIG, SONDE_TABLE_FUNCTIONS,
		t->d.function,
		"it is too long for one function (%u machine instructions); split it up",
		MAX_LEN);
}

int sonde_translate(struct sonde_translator *t, u32 function,
		    const struct sonde_targets *targets, struct bpf_insn *out)
{
	struct summary summary = {};

	t->d.function = function;
	t->targets = targets;
	summary.insns = function_of(t)->insns;
	if (summary.insns > MAX_LEN)
		return too_long(t);
	memset(t->infos, 0, (summary.insns + 1) * sizeof(*t->infos));
	find_targets(t, &summary);
	find_slots_to_zero(t, &summary);
	t->d.program->info[function].only_sets_elements = only_sets_elements(t);
	/* The first pass learns where the second one's jumps go. */
	put_function(t, &summary, NULL);
	if (t->len > MAX_LEN || entry_work(t, &summary) > SONDE_WORK / 2)
		return too_long(t);
	t->d.program->info[function].entry_work = entry_work(t, &summary);
	if (out)
		put_function(t, &summary, out);
	return t->len;
}

struct sonde_translator *sonde_translator_create(struct sonde_program *program)
{
	u32 infos = min_t(u32, sonde_entries(program, INSNS), MAX_LEN) + 1;
	struct sonde_translator *t =
		sonde_alloc(sizeof(*t) + infos * sizeof(*t->infos));

	if (t) {
		t->d.program = program;
		t->infos = (struct sonde_insn_info *)(t + 1);
	}
	return t;
}

void sonde_translator_destroy(struct sonde_translator *t)
{
	sonde_free(t);
}
