// SPDX-License-Identifier: GPL-2.0
/*
 * A fault abandons its clause, is reported, and fires ERROR. Each statement has
 * a stub behind the handler's end, so one that does not fault pays nothing.
 */
#include "lang/d/lower/action.h"

enum {
	EPID,
	ID,
	ACTION,
	LINE,
	PARAMETERS
};

/* The numbers are those of DTRACEFLT_* in the library. */
static const struct {
	enum sonde_fault fault;
	int64_t number;
	const char *text;
	bool has_address;
} faults[] = {
	{ SONDE_FAULT_NONE, 0, "unknown fault", false },
	{ SONDE_FAULT_KERNEL_READ, 1, "invalid address", true },
	{ SONDE_FAULT_USER_READ, 1, "invalid address", true },
	{ SONDE_FAULT_WRITE, 1, "invalid address", true },
	{ SONDE_FAULT_SCRIPT, 3, "", false },
	{ SONDE_FAULT_RANGE, 3, "illegal operation", false },
	{ SONDE_FAULT_NO_REGISTERS, 3, "illegal operation", false },
	{ SONDE_FAULT_DIVISION, 4, "divide-by-zero", false },
	{ SONDE_FAULT_NO_SCRATCH, 5, "out of scratch space", false },
};

void d_rescue(struct compiler *c, struct position at, unsigned int action)
{
	struct ir_builder *b = d_builder(c);

	if (!at.source->library)
		b->at = at;
	b->rescue = ir_new_label(b);
	vec_push(c->arena, &c->code.stubs,
		 (struct stub){ b->rescue, c->code.clause_end, c->code.enabling,
				action, b->at });
}

/* The @nested one is for faults in ERROR's own clauses, and does not fire ERROR. */
static struct ir_function *fault_function(struct compiler *c, bool nested)
{
	struct ir_builder b = { .unit = &c->unit };

	if (c->on_fault[nested])
		return c->on_fault[nested];
	b.function = ir_new_function(&c->unit, IR_CALLED, c->code.b.at);
	for (int i = 0; i < PARAMETERS; i++)
		vec_push(c->arena, &b.function->params,
			 ir_new_var(&b, IR_LONG).var);
	return c->on_fault[nested] = b.function;
}

/* Stubs come in source order, so line counting resumes from the last one. */
static int64_t line_of(struct compiler *c, struct position at)
{
	struct position *last = &c->line_cursor;

	if (last->source != at.source || last->offset > at.offset)
		*last = (struct position){ at.source, 0, 1 };
	for (; last->offset < at.offset; last->offset++)
		last->length += at.source->text[last->offset] == '\n';
	return last->length;
}

void d_place_stubs(struct compiler *c)
{
	struct ir_builder *b = d_builder(c);
	bool nested = b->function->role == IR_CALLED;

	b->rescue = NULL;
	vec_for_each(stub, &c->code.stubs) {
		int64_t offset = stub->enabling->epid_offset;
		struct ir_value id, epid;

		b->at = stub->at;
		ir_place(b, stub->label);
		id = d_probe_id(c);
		epid = ir_binary(b, IR_ADD, id, ir_number(offset));
		ir_add(b, SONDE_OP_CALL,
		       IR_VALUES(epid, id, ir_number(stub->action),
				 ir_number(line_of(c, stub->at))))
			->callee = fault_function(c, nested);
		ir_jump(b, stub->resume);
	}
	/* The IR requires one at the very end. */
	ir_return(b);
}

static void append(struct compiler *c, struct output *line, const char *text,
		   char conversion, struct ir_value value)
{
	d_append_text(c, line, text);
	d_append(c, line,
		 (struct piece){ .kind = conversion == 's' ? PIECE_STRING :
							     PIECE_INT,
				 .conversion = conversion },
		 IR_VALUES(value));
}

struct fault {
	struct ir_value parameters[PARAMETERS];
	struct ir_value number, address, text;
};

static void print_fault(struct compiler *c, const struct fault *f, size_t row,
			bool in_predicate)
{
	struct output line = { .destination = FORMAT_STDERR };
	const struct ir_value *p = f->parameters;

	append(c, &line, "dtrace: error on enabled probe ID ", 'd', p[EPID]);
	append(c, &line, " (ID ", 'd', p[ID]);
	append(c, &line, ": ", 's', d_fact_of(c, FACT_FULL_NAME, p[ID]));
	append(c, &line, arena_printf(c->arena, "): %s", faults[row].text), 's',
	       faults[row].fault == SONDE_FAULT_SCRIPT ? f->text : ir_text(""));
	if (faults[row].has_address)
		append(c, &line, " (0x", 'x', f->address);
	d_append_text(c, &line, faults[row].has_address ? ")" : "");
	if (!in_predicate)
		append(c, &line, " in action #", 'd', p[ACTION]);
	append(c, &line, in_predicate ? " in predicate at line " : " at line ",
	       'd', p[LINE]);
	d_append_text(c, &line, "\n");
	d_emit_record(c, &line);
}

static struct fault report(struct compiler *c)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value code =
		ir_fetch(b, SONDE_OP_FAULT_INFO, SONDE_FAULT_INFO_CODE);
	struct ir_label *done = ir_new_label(b);
	struct fault f = { .number = ir_new_var(b, IR_LONG),
			   .address = ir_new_var(b, IR_LONG) };

	for (int i = 0; i < PARAMETERS; i++)
		f.parameters[i] = (struct ir_value){
			.type = IR_LONG, .var = b->function->params.items[i]
		};
	f.text = ir_compute(b, IR_TEXT, SONDE_OP_FAULT_TEXT, 0, IR_NO_VALUES);
	for (size_t row = ARRAY_SIZE(faults); row--;) {
		struct ir_label *next = ir_new_label(b),
				*in_action = ir_new_label(b);

		if (row)
			ir_branch(b, IR_NE, code, ir_number(faults[row].fault),
				  next);
		ir_move(b, f.number, ir_number(faults[row].number));
		if (faults[row].has_address)
			ir_move(b, f.address,
				ir_fetch(b, SONDE_OP_FAULT_INFO,
					 SONDE_FAULT_INFO_VALUE));
		ir_branch(b, IR_NE, f.parameters[ACTION], ir_number(0),
			  in_action);
		print_fault(c, &f, row, true);
		ir_jump(b, done);
		ir_place(b, in_action);
		print_fault(c, &f, row, false);
		ir_jump(b, done);
		ir_place(b, next);
	}
	ir_place(b, done);
	return f;
}

static void fire_error(struct compiler *c, const struct fault *f)
{
	struct d_probe *error = c->probes.items[ID_ERROR];
	struct handler handler = { .probe = error,
				   .probe_site = error->sites.items,
				   .probes = { &error, 1, 1 } };

	c->code.handler = &handler;
	c->code.error_args = IR_VALUES(ir_number(0), f->parameters[EPID],
				       f->parameters[ACTION],
				       f->parameters[LINE], f->number,
				       f->address);
	vec_for_each(enabling, &error->enablings)
		d_lower_clause(c, *enabling);
	ir_return(d_builder(c));
	d_place_stubs(c);
}

void d_lower_fault_functions(struct compiler *c)
{
	for (int nested = false; nested <= true; nested++) {
		struct fault fault;

		if (!c->on_fault[nested])
			continue;
		d_enter_function(c, c->on_fault[nested]);
		fault = report(c);
		if (nested)
			ir_return(d_builder(c));
		else
			fire_error(c, &fault);
	}
}
