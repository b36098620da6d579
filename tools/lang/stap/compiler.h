/* SPDX-License-Identifier: GPL-2.0 */
/* What the stages of the front end share. stap.c has their order. */
#ifndef SONDE_LANG_STAP_COMPILER_H
#define SONDE_LANG_STAP_COMPILER_H

#include "lang/stap/parse/ast.h"

/* Types that must be equal form a union-find set, linked by @same. */
struct type {
	enum ir_kind kind; /* IR_VOID while it is unknown */
	struct position at; /* where it became known */
	struct type *same;
};

struct variable {
	const char *name;
	struct position at;
	struct type type;
	bool read;
	bool written;

	/* Of a local. */
	unsigned int index;
	bool parameter;
	bool pending; /* a preset variable that is not yet loaded */

	/* Of a global. The positions are of the first use in each way. */
	const struct global_decl *decl;
	struct position indexed_at;
	struct position sampled_at;
	struct position non_statistic_at;
	struct position histogram_at;
	unsigned int columns;
	struct type *keys;
	const char **key_names; /* once it has been written to */
	struct ir_histogram histogram;
	struct ir_value initial;
	struct ir_global *storage;
};

/* The locals of a function or a handler. */
struct scope {
	struct map names;
	VEC(struct variable *) variables;
};

struct function {
	const struct function_decl *decl;
	struct scope scope; /* parameters first */
	struct type result;
	bool returns_value; /* it or one of its overloads does */
	struct function *next; /* the overload that 'next' leads to, or NULL */
	bool checked; /* or queued for checking */
	unsigned int calls;

	enum {
		EFFECTS_UNKNOWN,
		EFFECTS_OPEN,
		EFFECTS_DONE
	} effects_state;
	bool recursive; /* set on one function of each call cycle */
	bool has_effects;
	bool shares_match; /* it sets or reads what matched() gives */
	unsigned int depth; /* of the longest chain of calls that it starts */
	size_t weight; /* nodes, with those of small callees */

	struct ir_function *code; /* once there is a call that is not inlined */
};

/* The script and the library each have their own. */
struct namespace
{
	struct script script; /* the user's own */
	VEC(const struct script *) files; /* all that are declared in it */
	struct map globals;
	struct map functions; /* by "name/arity" */
	struct map aliases; /* of struct alias_list, by their spelling */
};

/* One step from a probe towards its sites: a point of the probe or an alias. */
struct link {
	const struct probe *probe;
	const struct probe_point *point;
	const struct link *outer; /* nearer the probe */
	unsigned int depth;
	const char *name; /* of the alias that the probe asked for, or NULL */
};

/* An @entry() whose value is saved in an array until the return. */
struct saved {
	const struct node *node;
	struct type type;
	struct ir_global *storage;
	struct ir_value value; /* in the return handler that is being lowered */
};

NAMED_VEC(saved_list, struct saved *);

/* The sites that one point of a probe resolves to, through one chain of aliases. */
struct match {
	const struct link *link; /* the innermost */
	struct position at; /* of the probe's own point */
	struct site_list list;
	struct point_timing timing;
	uint32_t first; /* cookie */
	struct map needed; /* the locals whose values matter */
	VEC(const char *) unset; /* those that may be read before a write */
	VEC(const struct node *) targets;
	bool casts; /* without naming a module */
	bool has_entries;
	struct saved_list saved;
};

/* The sites of a match that can run the same code. */
struct handler {
	const struct match *match;
	const struct site *site; /* any one of them */
	VEC(uint32_t) cookies;
	struct scope scope;
	struct saved_list saved;
	bool saves_entry; /* it runs at the entry, only to fill @saved */
	const struct variable *displayed; /* the global that it shows at exit */
};

struct compiler {
	struct arena *arena;
	struct failure failure;
	const struct stap_options *options;
	const struct environment *env;
	struct namespace user;
	struct namespace library;
	struct map library_files; /* that have been read, by name */
	VEC(struct variable *) globals;
	VEC(struct function *) functions; /* those that the script uses */
	VEC(struct function *) called; /* those that have code of their own */
	VEC(struct match *) matches;
	VEC(struct handler *) handlers;
	size_t checked_functions;
	size_t lowered_functions;
	uint32_t sites;
	size_t points; /* that were looked for */
	size_t nodes; /* in all handlers */
	unsigned int summaries; /* that are open */
	unsigned int warnings;
	struct map warned; /* by position */
	struct map regexes; /* by pattern */
	bool reads_matches; /* the script uses matched() or its like */
	struct ir_global *lost_returns; /* how many found no @entry() values */
	struct ir_unit *unit;
};

/* print(), sprintf() and the rest. */
struct printer {
	const char *name;
	bool to_string;
	bool formatted;
	bool delimited;
	bool newline;
};

/* One of these is set. */
struct callee {
	struct function *function;
	const struct intrinsic *builtin;
	const struct printer *printer;
};

/* library.c. @mark is as in struct library_entry. False if none defines it. */
bool library_load(struct compiler *c, const char *name, const char *mark);
void library_load_matching(struct compiler *c, const char *pattern);

/* tapsets.c. @listed is the probe of -l, or NULL. */
void include_tapsets(struct compiler *c, const struct probe *listed);

/* private.c. @number is different for each file. */
void hide_private(struct arena *arena, struct script *file, size_t number);

/* names.c */
const char *function_key(struct arena *arena, const char *name, size_t arity);
void declare(struct compiler *c, struct namespace *space,
	     const struct script *script);
/* NULL if @node, a NODE_VARIABLE, is not a global. @scope may be NULL. */
struct variable *find_global(struct compiler *c, const struct scope *scope,
			     const struct node *node);
struct variable *find_local(struct compiler *c, struct scope *scope,
			    const char *name, struct position at);
struct variable *find_variable(struct compiler *c, struct scope *scope,
			       const struct node *node);
struct callee find_callee(struct compiler *c, const struct node *call);
struct function *library_function(struct compiler *c, const char *name,
				  size_t arity);
/* True only once for each position, however many handlers share it. */
bool is_first_warning(struct compiler *c, struct position at);
/* Returns whether the warning was shown, so that a hint may follow. */
bool warn_at(struct compiler *c, struct position at, const char *text);

/* effects.c */
void summarize(struct compiler *c, struct function *function);
bool has_effects(struct compiler *c, const struct node *node);
bool is_small(const struct function *function);

/* match.c */
void count_nodes(struct compiler *c, struct position at, size_t nodes);
void index_aliases(struct compiler *c, struct namespace *space,
		   const struct script *script);
void match_probe(struct compiler *c, const struct probe *probe);

/* handlers.c */
void group_sites(struct compiler *c, struct match *match);
/* Whether @statement only sets a local that nothing reads. */
bool is_dead_store(struct compiler *c, const struct match *match,
		   const struct node *statement, bool in_alias);

/* access.c */
/* Where an expression stands: in @function, or if that is NULL in @match. */
struct expr_context {
	const struct site *site; /* NULL in a function that is called */
	const struct match *match;
	const struct function *function;
};

struct shown_field {
	const char *label;
	struct pretty_text show;
};

/* How to evaluate a NODE_TARGET or a NODE_CAST. */
struct planned_access {
	const struct ir_error *error; /* why that is impossible, or NULL */
	bool absent; /* as in struct point_error */
	struct access_plan plan;
	VEC(struct shown_field) fields; /* in place of @plan, if is_shown() */
};

struct planned_access plan_access(struct compiler *c,
				  const struct expr_context *ctx,
				  const struct node *node);
/* Plans one object, and takes it apart into @pretty unless that is NULL. */
struct planned_access plan_object(struct compiler *c,
				  const struct expr_context *ctx,
				  const struct node *node,
				  struct pretty_text *pretty);
const struct node *without_entry(const struct node *node);
/* As node_walk(), without dead stores or code that @defined() rules out. */
void walk_live(struct compiler *c, const struct expr_context *ctx,
	       node_visitor *visit, void *context);

/* show.c. Whether a NODE_TARGET or NODE_CAST is like $$parms or $var$. */
bool is_shown(const struct node *node);
struct planned_access plan_shown(struct compiler *c,
				 const struct expr_context *ctx,
				 const struct node *node);

/* entry.c */
/* The handler that saves @handler's @entry() values, or NULL. */
struct handler *entry_handler(struct compiler *c, struct match *match,
			      struct handler *handler);
/* A handler's list lacks the NODE_ENTRY @node if the return can evaluate it. */
struct saved *find_saved(const struct saved_list *list,
			 const struct node *node);
/* Where @handler runs, for one of its sites. */
struct sonde_probe_desc probe_desc(const struct handler *handler,
				   const struct site *site);
/* For system calls that replace the registers, or may never return. */
bool loses_arguments(const struct site *site);
bool may_not_return(const struct site *site);

/* types.c */
enum ir_kind kind_of(struct type *type);
void set_type(struct type *type, enum ir_kind kind);
/* A type that nothing constrains is an integer. */
struct ir_type ir_type_of(struct type *type);
void check_handler(struct compiler *c, struct handler *handler);
void use_function(struct compiler *c, struct function *function);
void use_library(struct compiler *c, const char *name, size_t arity);
void check_functions(struct compiler *c);

/* globals.c */
/* @site is NULL for a function's scope. */
void check_unset(struct compiler *c, const struct scope *scope,
		 const struct site *site);
void apply_settings(struct compiler *c);
void add_displays(struct compiler *c);
void store_globals(struct compiler *c);

/* printer.c */
struct printout {
	struct format *format;
	struct node *const *args; /* those that the format takes */
	size_t count;
	enum ir_kind *kinds; /* of the arguments; IR_VOID where any will do */
};

const struct printer *find_printer(const char *name);
void suggest_printers(struct suggestion *near);
/* Where any kind will do, the piece is a PIECE_STRING. */
struct printout plan_printout(struct compiler *c, const struct printer *printer,
			      const struct node *call);
/* Whether it is %m or %M, which no record can carry. */
bool is_dump(const struct piece *piece);
/* Those of the library that lower_print() will call. */
void use_print_functions(struct compiler *c, const struct printer *printer,
			 const struct printout *out);

/* regex.c */
void check_pattern(struct compiler *c, const struct node *literal);
/* The built-in for an enum last_match. */
struct ir_value lower_last_match(const struct intrinsic_call *call);

/* builtins.c */
extern const struct intrinsic stap_intrinsics[];

/* lower/lower.c */
struct ir_function *lower_handler(struct compiler *c, struct handler *handler);
void lower_functions(struct compiler *c);

/* lower/entry.c */
void report_lost_returns(struct compiler *c);

#endif
