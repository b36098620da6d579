// SPDX-License-Identifier: GPL-2.0
/* What a front end can ask of the IR, where no SystemTap script does. */
#include "compiler/ir/ir.h"
#include "tool_compile.h"

#include "kselftest_harness.h"

FIXTURE(ir)
{
	struct compilation compilation;
	struct ir_unit unit;
	struct ir_builder b;
};

FIXTURE_SETUP(ir)
{
	compilation_open(&self->compilation);
	self->unit =
		(struct ir_unit){ .arena = &self->compilation.arena,
				  .limits = self->compilation.options.limits };
	self->b = (struct ir_builder){ .unit = &self->unit };
}

FIXTURE_TEARDOWN(ir)
{
	compilation_close(&self->compilation);
}

static const struct format row = { .destination = FORMAT_ROW };

static void start_probe(struct ir_builder *b, enum sonde_probe_kind kind)
{
	b->function = ir_new_function(b->unit, ir_role_of(kind), b->at);
	vec_push(b->unit->arena, &b->unit->probes,
		 (struct ir_probe){ .desc.kind = kind,
				    .handler = b->function });
}

static const struct program *finish(FIXTURE_DATA(ir) * self)
{
	vec_for_each(probe, &self->unit.probes) {
		self->b.function = probe->handler;
		ir_add(&self->b, SONDE_OP_RETURN, IR_NO_VALUES);
	}
	self->compilation.program = ir_compile(&self->unit);
	return self->compilation.program;
}

/* With IR_VOID for @key, a scalar. */
static struct ir_global *global(struct ir_builder *b, enum ir_kind key,
				enum ir_kind value)
{
	struct ir_global *global = ir_new_global(b->unit);

	global->rows = SONDE_MAX_ROWS;
	global->columns = key != IR_VOID;
	global->keys[0].kind = key;
	global->value.kind = value;
	return global;
}

static void add(struct ir_builder *b, struct ir_global *to, struct ir_value key)
{
	ir_access(b, SONDE_OP_ARRAY_ADD, to, IR_VALUES(key, ir_number(1)));
}

static struct ir_value stack(struct ir_builder *b, int frames)
{
	return ir_compute(b, IR_TEXT, SONDE_OP_KERNEL_STACK, frames,
			  IR_NO_VALUES);
}

static struct ir_value lines(struct ir_builder *b, int frames)
{
	return ir_compute(b, IR_TEXT, IR_KERNEL_LINES, STACK_QUALIFIED,
			  IR_VALUES(stack(b, frames)));
}

static const struct sonde_array_desc *desc_of(const struct program *program,
					      const struct ir_global *global)
{
	const struct sonde_array_desc *arrays =
		program_table(program, SONDE_TABLE_ARRAYS);

	return &arrays[global->index];
}

/* The frames that each KERNEL_STACK of the only function has room for. */
static const char *depths(struct compilation *compilation)
{
	const struct program *program = compilation->program;
	const struct sonde_insn *insn =
		program_table(program, SONDE_TABLE_INSNS);
	const struct sonde_type *slots =
		program_table(program, SONDE_TABLE_SLOTS);
	const uint32_t *operand = program_table(program, SONDE_TABLE_OPERANDS);
	struct buffer text = { 0 };

	for (; insn->op != SONDE_OP_RETURN; operand += insn++->count)
		if (insn->op == SONDE_OP_KERNEL_STACK)
			buffer_printf(&compilation->arena, &text, " %u",
				      slots[*operand].size);
	return buffer_text(&text);
}

TEST_F(ir, a_stack_keeps_its_depth_in_a_larger_place)
{
	struct ir_builder *b = &self->b;
	struct ir_global *mixed = global(b, IR_STRING, IR_INT);
	struct ir_global *small = global(b, IR_STRING, IR_INT);
	const struct program *program;
	struct ir_value raw, named;

	start_probe(b, SONDE_PROBE_SYSCALL);
	raw = ir_new_var(b, IR_TEXT);
	named = ir_new_var(b, IR_TEXT);
	for (int frames = 0; frames <= 60; frames += 30) {
		ir_move(b, named, lines(b, frames));
		add(b, mixed, named);
	}
	for (int frames = 3; frames <= 4; frames++) {
		ir_move(b, raw, stack(b, frames));
		add(b, small, raw);
	}
	program = finish(self);
	EXPECT_STREQ(" 20 30 60 3 4", depths(&self->compilation));
	EXPECT_EQ(60, desc_of(program, mixed)->keys[0].size);
	EXPECT_EQ(4, desc_of(program, small)->keys[0].size);
}

TEST_F(ir, a_budget_sizes_an_array_and_its_report)
{
	const uint32_t key = 4 * 8, value = 4 * 8, record = 16 + key + value;
	struct ir_builder *b = &self->b;
	struct ir_global *roomy = global(b, IR_STRING, IR_STAT);
	struct ir_global *tight = global(b, IR_INT, IR_INT);
	const struct program *program;

	roomy->stats = SONDE_STAT_SUM | SONDE_STAT_SQUARES;
	roomy->budget = 5000 * (key + 3 * value + 32) + 1;
	tight->budget = 1;
	start_probe(b, SONDE_PROBE_SYSCALL);
	add(b, roomy, stack(b, 3));
	add(b, tight, ir_number(0));
	start_probe(b, SONDE_PROBE_TIMER);
	ir_add(b, SONDE_OP_CHARGE, IR_NO_VALUES)->n = 1;
	ir_access(b, SONDE_OP_ARRAY_EMIT, roomy, IR_NO_VALUES)->format = &row;
	program = finish(self);
	EXPECT_EQ(5000, desc_of(program, roomy)->rows);
	EXPECT_EQ(0, desc_of(program, roomy)->walks);
	EXPECT_EQ(1, desc_of(program, tight)->rows);
	EXPECT_EQ(record, program->record_bytes);
	EXPECT_EQ(5000 * record, program->report_bytes);
}

TEST_F(ir, independent_globals_are_locked_only_for_a_report)
{
	static const struct format snapshot = { .destination =
							FORMAT_SNAPSHOT };
	struct ir_builder *b = &self->b;
	struct ir_global *scalar = global(b, IR_VOID, IR_INT);
	struct ir_global *shared = global(b, IR_INT, IR_INT);
	struct ir_value x;

	scalar->independent = shared->independent = true;
	start_probe(b, SONDE_PROBE_SYSCALL);
	x = ir_result(b, ir_access(b, SONDE_OP_ARRAY_GET, scalar, IR_NO_VALUES),
		      IR_LONG);
	ir_access(b, SONDE_OP_ARRAY_SET, scalar, IR_VALUES(x));
	add(b, shared, x);
	start_probe(b, SONDE_PROBE_TIMER);
	ir_add(b, SONDE_OP_EMIT, IR_NO_VALUES)->format = &snapshot;
	ir_access(b, SONDE_OP_ARRAY_EMIT, shared, IR_NO_VALUES)->format = &row;
	ir_access(b, SONDE_OP_ARRAY_CLEAR, shared, IR_NO_VALUES);
	EXPECT_EQ(0, desc_of(finish(self), shared)->flags);
	EXPECT_STREQ("GLOBAL_GET GLOBAL_SET ARRAY_ADD RETURN",
		     handler_of(&self->compilation, 0));
	EXPECT_STREQ("LOCK EMIT ARRAY_EMIT ARRAY_CLEAR RETURN",
		     handler_of(&self->compilation, 1));
}

TEST_F(ir, records_keep_their_pieces_and_values)
{
	static const struct piece pieces[] = {
		{ .kind = PIECE_HEADING },
		{ .kind = PIECE_KERNEL_SYMBOL, .style = SYMBOL_QUALIFIED },
		{ .kind = PIECE_STRING },
		{ .kind = PIECE_BYTES },
		{ .kind = PIECE_STRING, .width = 14 },
	};
	static const struct format line = { .pieces = pieces,
					    .count = ARRAY_SIZE(pieces) };
	static const struct format order = { .destination = FORMAT_TRUNCATE };
	struct ir_value one = ir_number(1), text = ir_text("text");
	struct ir_builder *b = &self->b;
	const struct sonde_insn *insns;
	const struct program *program;
	const struct piece *kept;

	start_probe(b, SONDE_PROBE_BEGIN);
	ir_add(b, SONDE_OP_EMIT, IR_VALUES(one))->format = &order;
	ir_add(b, SONDE_OP_EMIT,
	       IR_VALUES(one, one, text, one, text, one, one, one, one,
			 lines(b, 2)))
		->format = &line;
	ir_compute(b, IR_LONG, SONDE_OP_ALLOCATE, 0, IR_VALUES(one));
	program = finish(self);
	insns = program_table(program, SONDE_TABLE_INSNS);
	kept = program->formats[1].pieces;
	ASSERT_STREQ("EMIT KERNEL_STACK EMIT ALLOCATE RETURN",
		     handler_of(&self->compilation, 0));
	EXPECT_EQ(1 + 1, insns[0].count);
	EXPECT_EQ(1 + 9, insns[2].count);
	EXPECT_EQ(SYMBOL_QUALIFIED, kept[1].style);
	EXPECT_EQ(PIECE_TEXT, kept[2].kind);
	EXPECT_EQ(PIECE_STACK, kept[4].kind);
	EXPECT_EQ(STACK_QUALIFIED, kept[4].style);
	EXPECT_EQ(14, kept[4].width);
}

TEST_HARNESS_MAIN
