/* SPDX-License-Identifier: GPL-2.0 */
/* The compiler's passes and their helpers. compile.c runs them in order. */
#ifndef SONDE_COMPILER_IR_PASSES_H
#define SONDE_COMPILER_IR_PASSES_H

#include "compiler/ir/ir.h"

/* Declares @insn, and points it at each instruction in turn. */
#define ir_for_each_insn(insn, function)                                \
	for (struct ir_insn **at_ = (function)->insns.items, *insn;     \
	     at_ < (function)->insns.items + (function)->insns.count && \
	     (insn = *at_);                                             \
	     at_++)

static inline bool ir_is_jump(const struct ir_insn *insn)
{
	return insn->op != IR_LABEL && insn->label;
}

/* compile.c: counts analysis steps, and fails after IR_MAX_STEPS */
void ir_spend(struct ir_unit *unit, uint64_t steps);

/* Whether @insn has any of the SONDE_EFFECT_* in @effects. */
static inline bool ir_has_effect(const struct ir_insn *insn,
				 unsigned int effects)
{
	return ir_opcodes[insn->op].effects & effects;
}

static inline bool ir_falls_through(const struct ir_insn *insn)
{
	return !ir_has_effect(insn, SONDE_EFFECT_LEAVES);
}

static inline enum sonde_result ir_result_bound(const struct ir_insn *insn)
{
	return ir_opcodes[insn->op].result;
}

/* ops.c: what follows from an instruction's row */
bool ir_has_operand(const struct ir_insn *insn, char letter);
/* Its SONDE_USES_*. */
unsigned int ir_uses(const struct ir_insn *insn);
bool ir_appends(const struct ir_insn *insn);
bool ir_may_fault(const struct ir_insn *insn);
/* Whether it can be removed if nothing reads its result. */
bool ir_is_removable(const struct ir_insn *insn);
bool ir_writes_global(const struct ir_insn *insn);
bool ir_prints(const struct ir_insn *insn);
bool ir_scans(const struct ir_insn *insn);
bool ir_has_argument(const struct ir_insn *insn, const struct ir_var *var);
/* Whether @op on @args comes to a constant, or to one of @args. */
bool ir_fold(unsigned int op, struct ir_values args, struct ir_value *result);

/* flow.c */
/* Removes the NULL entries of deleted instructions. True if there were any. */
bool ir_compact(struct ir_function *function);
bool ir_tidy_flow(struct ir_function *function);
/* Rebuilds @function: @replace adds what takes the place of each instruction. */
void ir_rewrite(struct ir_unit *unit, struct ir_function *function,
		void (*replace)(struct ir_builder *b, struct ir_insn *insn));

enum ir_reach {
	IR_ALWAYS_BEFORE,
	IR_ALWAYS_AFTER,
	IR_SOMETIMES_AFTER
};

/*
 * For each instruction, whether a marked one runs before or after it, on all
 * paths or on some. "After" includes the instruction itself.
 */
bool *ir_spread(struct ir_unit *unit, struct ir_function *function,
		const bool *marked, enum ir_reach reach);

/* A property of instructions, which a call has if anything in its callee has. */
struct ir_property {
	bool (*test)(const struct ir_insn *insn);
	bool *functions; /* by id */
};

struct ir_property ir_find_property(struct ir_unit *unit,
				    bool (*test)(const struct ir_insn *insn));
/* For each instruction, whether it has the property. */
bool *ir_mark(struct ir_unit *unit, struct ir_function *function,
	      struct ir_property property);

/* optimize.c */
void ir_count_uses(struct ir_function *function);
void ir_optimize(struct ir_unit *unit, struct ir_function *function);

/* prefix.c: after ir_optimize() */
void ir_read_prefixes(struct ir_function *function);

/* shape.c */
void ir_infer_shapes(struct ir_unit *unit);
struct ir_shape ir_shape_of(struct ir_value value);
/* What @insn itself gives, which its destination may hold in another form. */
struct ir_shape ir_natural_shape(const struct ir_insn *insn);
/* Whether it is held as characters, and not as frames. */
bool ir_is_text(struct ir_shape shape);
bool ir_same_form(struct ir_shape a, struct ir_shape b);
struct sonde_type ir_storage_type(const struct ir_unit *unit, enum ir_kind kind,
				  struct ir_shape shape);
/* The most that such a value takes in a record or a row. */
uint64_t ir_value_bytes(const struct ir_unit *unit, enum ir_kind kind,
			struct ir_shape shape);

/* strings.c. The first is for ir_rewrite(). */
void ir_expand_strings(struct ir_builder *b, struct ir_insn *insn);
/* The rest are for code that is added once shapes are known. */
struct ir_value ir_new_text(struct ir_builder *b, uint32_t length);
void ir_put(struct ir_builder *b, struct ir_value to, unsigned int op,
	    int64_t n, struct ir_values args);
void ir_append(struct ir_builder *b, struct ir_value to, struct ir_value text);
/* Appends "name+0x1 [module]". */
void ir_append_symbol(struct ir_builder *b, struct ir_value to,
		      struct ir_value address);
/* The SONDE_FORMAT() of @piece. The value for each "*" comes from *@arg. */
struct ir_value ir_conversion(struct ir_builder *b, const struct piece *piece,
			      const struct ir_value **arg);
struct ir_value ir_escaped(struct ir_builder *b, struct ir_value code);
/* How many values it takes, not counting those for a width or a precision. */
unsigned int ir_values_taken(const struct piece *piece);

/* recording.c */
void ir_route_output(struct ir_unit *unit, struct ir_function *function);

/* storage.c */
bool ir_is_plain_global(const struct ir_global *global);
void ir_choose_storage(struct ir_unit *unit);
/* The largest size of a row, once storage is chosen. */
uint64_t ir_row_bytes(const struct ir_unit *unit,
		      const struct ir_global *global);
/* Likewise, its value alone. */
uint64_t ir_stored_bytes(const struct ir_unit *unit,
			 const struct ir_global *global);
void ir_number_walks(struct ir_unit *unit);

/* keys.c */
void ir_count_keys(struct ir_unit *unit);

/* rows.c: once locks are placed. It also calls ir_measure(). */
void ir_plan_rows(struct ir_unit *unit, struct program *program);

/* timers.c */
void ir_order_timers(struct ir_unit *unit);

/* locks.c */
void ir_place_locks(struct ir_unit *unit, struct program *program);

/* budget.c */
void ir_measure(struct ir_unit *unit, struct program *program);
void ir_merge_charges(struct ir_unit *unit);

/* slots.c */
void ir_assign_slots(struct ir_unit *unit, struct ir_function *function);

/* emit.c */
void ir_emit(struct ir_unit *unit, struct program *program);

#endif
