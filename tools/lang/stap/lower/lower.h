/* SPDX-License-Identifier: GPL-2.0 */
/* From the checked tree to the IR. */
#ifndef SONDE_LANG_STAP_LOWER_LOWER_H
#define SONDE_LANG_STAP_LOWER_LOWER_H

#include "lang/stap/compiler.h"

/* One run of a handler's or a function's body. An inlined call has its own. */
struct frame {
	struct scope *scope;
	struct ir_value *locals; /* by index */
	struct ir_value result;
	struct ir_label *done;
	struct ir_label *on_next; /* in a function */
	struct ir_label *on_break;
	struct ir_label *on_continue;
	const struct function *function; /* or NULL */
	bool in_alias;
	unsigned int depth;
	unsigned int
		height; /* of the inlined bodies that it lies in, with its own */
};

enum last_match {
	LAST_TEXT,
	LAST_PLAN, /* from regex_plan(), or 0 if there is no match */
	LAST_PARTS
};

struct lowering {
	struct compiler *c;
	struct ir_builder b;
	struct frame *frame;
	struct ir_value last_match[LAST_PARTS];
	const struct handler *handler; /* NULL in a function that is called */
};

/* The lowering that made @call, for an intrinsic of this language's own. */
static inline struct lowering *lowering_of(const struct intrinsic_call *call)
{
	return (struct lowering *)((char *)call->b -
				   offsetof(struct lowering, b));
}

/* lower.c */
/* Run-time errors from here on point at @at. Returns where they did before. */
struct position locate(struct lowering *l, struct position at);
struct ir_value call_function(struct lowering *l, struct function *function,
			      struct ir_values args);
/* Reports @mistake if this code stays in the program. */
struct ir_value invalid(struct lowering *l, const struct ir_error *mistake);

/* lower_stmt.c. @node may be NULL. */
void lower_statement(struct lowering *l, const struct node *node);

/* lower_walk.c */
struct rows {
	struct variable *array;
	struct ir_label *top;
	struct ir_label *next;
	struct ir_label *end;
};

/* What is lowered between these two runs for each row of @slice. */
struct rows open_rows(struct lowering *l, const struct node *slice,
		      unsigned int sort, struct ir_value limit);
void close_rows(struct lowering *l, const struct rows *rows);
struct ir_value row_key(struct lowering *l, const struct rows *rows,
			unsigned int column);
struct ir_value lower_slice_test(struct lowering *l, const struct node *slice);
void lower_slice_delete(struct lowering *l, const struct node *slice);

/* lower_expr.c */
struct place {
	struct variable *variable;
	struct ir_values keys;
};

struct ir_value lower_value(struct lowering *l, const struct node *node);
void lower_effect(struct lowering *l, const struct node *node);
/* Jumps to @target if the truth of @node is @when. */
void lower_branch(struct lowering *l, const struct node *node, bool when,
		  struct ir_label *target);
struct ir_values lower_list(struct lowering *l, struct node *const *nodes,
			    size_t count, const struct node *then);
/* @then, which may be NULL, is evaluated before the place is used. */
struct place lower_place(struct lowering *l, const struct node *node,
			 const struct node *then);
/* An instruction on the global @place. @extra, if any, follows the keys. */
struct ir_insn *access_place(struct lowering *l, unsigned int op,
			     struct place place, const struct ir_value *extra);
struct ir_value load(struct lowering *l, struct place place);
void store(struct lowering *l, struct place place, struct ir_value value);

struct ir_value call_intrinsic(struct lowering *l,
			       const struct intrinsic *intrinsic,
			       struct ir_values args);
struct ir_value lower_call(struct lowering *l, const struct node *call);

/* lower_print.c */
struct ir_value lower_print(struct lowering *l, const struct printer *printer,
			    const struct node *call);
struct ir_value concatenate(struct lowering *l, struct ir_values parts);

/* regex.c */
struct ir_value lower_match(struct lowering *l, const struct node *node);
struct ir_value lower_regex_entry(const struct intrinsic_call *call);

/* show.c */
struct ir_value lower_shown(struct lowering *l, const struct expr_context *ctx,
			    const struct node *node);

/* entry.c */
/* For a parameter whose @plan reads memory in a return probe. */
void warn_of_late_read(struct lowering *l, const struct node *node,
		       const struct access_plan *plan);
/* The whole of a handler that keeps values, and the start of one that takes them. */
void lower_keeping(struct lowering *l);
void lower_taking(struct lowering *l);
struct ir_value lower_entry(struct lowering *l, const struct node *node);

/* lower_site.c */
enum site_fact {
	SITE_PP,
	SITE_PN,
	SITE_FUNCTION,
	SITE_MODULE,
	SITE_RETURNS,
	SITE_NAMED,
	SITE_MARK,
	SITE_PROVIDER,
	SITE_SUBCALL,
	SITE_DETAIL,
	SITE_PRESET
};

/* @name is that of the variable, for SITE_DETAIL and SITE_PRESET. */
struct ir_value lower_site_fact(struct lowering *l, enum site_fact fact,
				const char *name);
struct ir_value lower_access(struct lowering *l, const struct node *node);
/* The values of the indexes among @node's accesses, for plan_lower(). */
struct ir_value *lower_indexes(struct lowering *l, const struct node *node);
/* As invalid(), for a string. Neither reports a value that is not used. */
struct ir_value invalid_text(struct lowering *l,
			     const struct ir_error *mistake);
/* What stands for an access that has no plan. */
struct ir_value lower_missing(struct lowering *l, const struct node *node,
			      const struct ir_error *mistake, bool absent);
struct ir_value lower_defined(struct lowering *l, const struct node *node);
/* Jumps to @skip unless the process runs the program that the site asks for. */
void lower_program_test(struct lowering *l, struct ir_label *skip);
/* Fetches the presets that @node is the first to mention. */
void lower_presets(struct lowering *l, const struct node *node);

#endif
