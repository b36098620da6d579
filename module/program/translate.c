// SPDX-License-Identifier: GPL-2.0
/*
 * One function, from verified bytecode to eBPF:
 *
 *	prologue	resume after a call, or pay for the function and zero slots
 *	body		each instruction's code, in order
 *	stubs		for each that can fault: note its origin, then rescue or leave
 *	resumptions	find the call to go on after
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

struct survey {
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
	t->spot = sonde_spot_of(t, t->d.index);
	return true;
}

static void find_targets(struct sonde_translator *t, struct survey *survey)
{
	const struct sonde_decoded *d = &t->d;
	u32 i;

	for (restart(t); next(t);) {
		t->spot[1].work_before = t->spot->work_before +
					 sonde_ops[d->insn->op].work +
					 (u64)OPERAND_WORK * d->count;
		if (d->insn->rescue)
			sonde_spot_of(t, d->insn->rescue)->target = true;
		for (i = 0; i < d->count; i++)
			if (d->operands[i].role == SONDE_LABEL)
				sonde_spot_of(t, d->operands[i].index)->target =
					true;
		survey->calls += d->insn->op == SONDE_OP_CALL;
		survey->charges |= d->insn->op == SONDE_OP_CHARGE;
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

	t->spots->ordinary = true;
	for (restart(t); next(t);) {
		const struct sonde_operand *operand = d->operands;

		if (!t->spot->ordinary)
			continue;
		if (has_other_effects(d))
			return false;
		t->spot[1].ordinary |= !(d->row->effects & SONDE_EFFECT_LEAVES);
		for (; operand < d->operands + d->count; operand++) {
			if (operand->role != SONDE_LABEL)
				continue;
			if (operand->index <= d->index)
				return false;
			sonde_spot_of(t, operand->index)->ordinary = true;
		}
	}
	return true;
}

static void note_uses(struct sonde_translator *t, u32 block,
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
 * A frame holds whatever the last one there left. A slot must be zeroed unless
 * each read follows a write with no way in between.
 */
static void find_slots_to_zero(struct sonde_translator *t,
			       struct survey *survey)
{
	const struct sonde_function_desc *function = function_of(t);
	bool result = function->flags & SONDE_FUNCTION_RESULT;
	u32 block = 1, i;

	memset(t->written, 0, function->slots * sizeof(*t->written));
	memset(t->needs_zero, 0, function->slots * sizeof(*t->needs_zero));
	for (restart(t); next(t);) {
		block += t->spot->target;
		note_uses(t, block, SONDE_READ);
		note_uses(t, block, SONDE_WRITE);
		if (result && t->d.insn->op == SONDE_OP_RETURN &&
		    t->written[0] != block)
			t->needs_zero[0] = true;
	}
	for (i = 0; i < function->params; i++)
		t->needs_zero[result + i] = false;
	for (i = 0; i < function->slots; i++)
		survey->zeroed += t->needs_zero[i];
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
		base = sonde_reach(t, &slot, BPF_REG_1, &offset);
		sonde_put(t, BPF_ST_MEM(BPF_DW, base, offset, 0));
		if (slot.type.kind == SONDE_STRING)
			sonde_put(t, BPF_ST_MEM(BPF_DW, base, offset + 8, 0));
	}
}

static u64 entry_work(const struct sonde_translator *t,
		      const struct survey *survey)
{
	return t->spots[survey->insns].work_before +
	       (u64)OPERAND_WORK * survey->zeroed;
}

static void put_prologue(struct sonde_translator *t,
			 const struct survey *survey)
{
	bool handler = function_of(t)->flags & SONDE_FUNCTION_HANDLER;

	t->frame = handler ? REG_CTX : REG_FRAME;
	t->frame_offset = handler ? CTX(frames) : 0;
	t->spot = t->spots;
	sonde_put(t, BPF_MOV64_REG(REG_CTX, BPF_REG_1));
	if (!handler)
		sonde_put(t,
			  BPF_LDX_MEM(BPF_DW, REG_FRAME, REG_CTX, CTX(frame)));
	if (survey->calls) {
		sonde_put(t,
			  BPF_LDX_MEM(BPF_W, BPF_REG_0, REG_CTX, CTX(resume)));
		sonde_put(t,
			  BPF_JMP_IMM(BPF_JNE, BPF_REG_0, 0,
				      sonde_offset_to(t, survey->resumptions)));
	}
	/* Before anything can fault, and so be rescued. */
	put_zeroing(t);
	if (!handler) {
		sonde_put_spend(t, entry_work(t, survey));
		return;
	}
	sonde_put(t, BPF_ST_MEM(BPF_DW, REG_CTX, CTX(caller.work),
				SONDE_FIRST_WORK - entry_work(t, survey)));
	/* Asking for the rest is what gets a long handler timed. */
	if (entry_work(t, survey) > SONDE_FIRST_WORK)
		sonde_put_spend(t, 0);
	if (survey->charges || survey->calls) {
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

		t->spot->start = t->len;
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

	t->spot->stub = t->len;
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(origin), insn->origin));
	if (insn->rescue) {
		u32 rescue = sonde_spot_of(t, insn->rescue)->start;

		sonde_put(t,
			  BPF_STX_MEM(BPF_W, REG_CTX, BPF_REG_0, CTX(fault)));
		sonde_put(t,
			  BPF_JMP32_IMM(BPF_JLT, BPF_REG_0, SONDE_FAULT_ACTIONS,
					sonde_offset_to(t, rescue)));
	}
	sonde_put(t, BPF_EXIT_INSN());
}

static void put_resumptions(struct sonde_translator *t,
			    const struct survey *survey)
{
	u32 call = 0, i;

	/* So that the next handler in this context starts at its beginning. */
	sonde_put(t, BPF_ST_MEM(BPF_W, REG_CTX, CTX(resume), 0));
	for (i = 0; i < survey->insns; i++)
		if (t->spots[i].resume)
			sonde_put(t,
				  BPF_JMP_IMM(BPF_JEQ, BPF_REG_0, ++call,
					      sonde_offset_to(
						      t, t->spots[i].resume)));
	sonde_put(t, BPF_MOV32_IMM(BPF_REG_0, SONDE_END_HALT));
	sonde_put(t, BPF_EXIT_INSN());
}

static void put_function(struct sonde_translator *t, struct survey *survey,
			 struct bpf_insn *out)
{
	t->out = out;
	t->len = 0;
	t->calls = 0;
	put_prologue(t, survey);
	put_body(t);
	for (restart(t); next(t);)
		if (t->spot->faults)
			put_stub(t);
	survey->resumptions = t->len;
	if (survey->calls)
		put_resumptions(t, survey);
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
	struct survey survey = {};

	t->d.function = function;
	t->targets = targets;
	survey.insns = function_of(t)->insns;
	if (survey.insns > MAX_LEN)
		return too_long(t);
	memset(t->spots, 0, (survey.insns + 1) * sizeof(*t->spots));
	find_targets(t, &survey);
	find_slots_to_zero(t, &survey);
	t->d.program->info[function].only_sets_elements = only_sets_elements(t);
	/* The first pass learns where the second one's jumps go. */
	put_function(t, &survey, NULL);
	if (t->len > MAX_LEN || entry_work(t, &survey) > SONDE_WORK / 2)
		return too_long(t);
	t->d.program->info[function].entry_work = entry_work(t, &survey);
	if (out)
		put_function(t, &survey, out);
	return t->len;
}

struct sonde_translator *sonde_translator_create(struct sonde_program *program)
{
	u32 spots = min_t(u32, sonde_entries(program, INSNS), MAX_LEN) + 1;
	struct sonde_translator *t =
		sonde_alloc(sizeof(*t) + spots * sizeof(*t->spots));

	if (t) {
		t->d.program = program;
		t->spots = (struct sonde_spot *)(t + 1);
	}
	return t;
}

void sonde_translator_destroy(struct sonde_translator *t)
{
	sonde_free(t);
}
