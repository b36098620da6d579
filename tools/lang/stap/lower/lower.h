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
	unsigned int height; /* summed over the inlined bodies */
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
struct position set_position(struct lowering *l, struct position at);
struct ir_value call_function(struct lowering *l, struct function *function,
			      struct ir_values args);
struct ir_value call_library(struct lowering *l, const char *name,
			     struct ir_values args);

/* stmt.c. @node may be NULL. */
void lower_statement(struct lowering *l, const struct node *node);

/* walk.c */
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
struct ir_value lower_slice_test(struct lowering *l, const struct node *slice);
void lower_slice_delete(struct lowering *l, const struct node *slice);

/* expr.c */
struct lvalue {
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
/* @then, which may be NULL, is evaluated before the lvalue is used. */
struct lvalue lower_lvalue(struct lowering *l, const struct node *node,
			   const struct node *then);
/* An instruction on the global @lvalue. @extra, if any, follows the keys. */
struct ir_insn *access_global(struct lowering *l, unsigned int op,
			      struct lvalue lvalue,
			      const struct ir_value *extra);
struct ir_value load(struct lowering *l, struct lvalue lvalue);
void store(struct lowering *l, struct lvalue lvalue, struct ir_value value);
struct ir_value call_intrinsic(struct lowering *l,
			       const struct intrinsic *intrinsic,
			       struct ir_values args);

/* print.c. The pieces of a format, with the values that they take. */
struct line {
	struct arena *arena;
	VEC(struct piece) pieces;
	VEC(struct ir_value) args;
};

struct ir_value format_line(struct lowering *l, const struct line *line);
struct ir_value lower_print(struct lowering *l, const struct printer *printer,
			    const struct node *call);
struct ir_value concatenate(struct lowering *l, struct ir_values parts);

/* regex.c */
struct ir_value lower_match(struct lowering *l, const struct node *node);
struct ir_value lower_regex_entry(const struct intrinsic_call *call);

/* show.c. @pointer is what a @cast() starts from. */
struct ir_value lower_shown(struct lowering *l, const struct node *node,
			    const struct planned_access *shown,
			    struct ir_value pointer);

/* entry.c */
/* The body of the entry's handler, and the start of the return's. */
void lower_entry_save(struct lowering *l);
void lower_entry_restore(struct lowering *l);
struct ir_value lower_entry(struct lowering *l, const struct node *node);

/* site.c */
enum site_fact {
	SITE_PP,
	SITE_PN,
	SITE_FUNCTION,
	SITE_MODULE,
	SITE_RETURNS,
	SITE_HAS_FUNCTION,
	SITE_MARK,
	SITE_PROVIDER,
	SITE_SUBCALL,
	SITE_PRESET_ARGUMENT,
	SITE_PRESET
};

/* @name is that of the variable, for SITE_PRESET_ARGUMENT and SITE_PRESET. */
struct ir_value lower_site_fact(struct lowering *l, enum site_fact fact,
				const char *name);
struct ir_value lower_access(struct lowering *l, const struct node *node);
/* The values of the indexes among @node's accesses, for plan_lower(). */
struct ir_value *lower_indexes(struct lowering *l, const struct node *node);
/* As ir_defer_error(), for a string. */
struct ir_value defer_string_error(struct lowering *l,
				   const struct ir_error *error);
struct ir_value lower_defined(struct lowering *l, const struct node *node);
/* Jumps to @skip in a hit for another program or socket call than the site's. */
void lower_site_filter(struct lowering *l, struct ir_label *skip);
/* Fetches the presets that @node is the first to mention. */
void lower_presets(struct lowering *l, const struct node *node);

#endif
