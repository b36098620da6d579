/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the stages of the front end share. dtrace.c has their order.
 *
 * One walk over the tree checks types and writes IR. A D variable gets its type
 * from its first assignment, in the program's order, but a handler holds only the
 * clauses of its own probes. So each clause is first walked once for its checks
 * and declarations, in a dry run that discards the code, and again for each
 * handler.
 */
#ifndef SONDE_LANG_D_COMPILER_H
#define SONDE_LANG_D_COMPILER_H

#include "base/map.h"
#include "lang/d/check/ctype.h"
#include "lang/d/lower/value.h"
#include "lang/d/parse/lexer.h"
#include "lang/d/providers/probe.h"
#include "lang/library.h"

/* What an identifier is bound to. */
struct entity {
	enum entity_kind {
		ENTITY_CONSTANT,
		ENTITY_VARIABLE,
		ENTITY_TYPE,
		ENTITY_INLINE,
		ENTITY_FUNCTION,
	} kind;
	int64_t number;
	struct variable *variable;
	const struct ctype *type;
	struct decl *decl;
};

/* The library has its own, so a program's declarations cannot affect it. */
struct namespace
{
	struct map entities[SCOPES];
	struct map tags; /* of struct ctype */
	struct map externs; /* of struct decl */
	VEC(const char *) names[SCOPES]; /* for suggestions */
	VEC(const struct decl *) translators;
};

/* A parameter of an inline or a translator, or a local of a function. */
struct local {
	const char *name;
	struct value value;
	const struct local *outer;
};

/* The inline, translator or function that is being expanded. */
struct expansion {
	const struct local *locals;
	struct value result; /* these two only in a function */
	struct ir_label *done;
};

/* Where a fault jumps to, and the clause and action that its report names. */
struct stub {
	struct ir_label *label;
	struct ir_label *resume;
	const struct enabling *enabling;
	unsigned int action; /* from 1; 0 in the predicate */
	struct position at;
};

/* The function that is being written. */
struct code {
	struct ir_builder b;
	const struct handler *handler; /* NULL outside the clauses */
	const struct enabling *enabling;
	bool in_binding; /* args[] are those of the underlying site */
	struct expansion expansion;
	VEC(struct ir_value) clause_locals; /* by index */
	struct ir_value timestamp; /* 0 until the clause first reads it */
	struct ir_value exited; /* not 0 once a clause has called exit() */
	struct ir_value thread; /* if set, replaces the current thread */
	struct ir_values error_args; /* in ERROR's clauses */
	struct ir_label *clause_end;
	unsigned int actions; /* of the clause, so far */
	VEC(struct stub) stubs;
	VEC(struct output *) queue; /* see output.c */
	bool has_heading;
	bool mid_line; /* what was printed last does not end in a newline */
};

struct compiler {
	struct arena *arena;
	struct failure failure;
	const struct d_request *request;
	const struct environment *env;
	const uint64_t *options;
	struct parse_context parse_context;
	struct decl_list decls;
	struct namespace user;
	struct namespace library;
	struct library *shared; /* the functions that all languages have */

	VEC(const struct probe_decl *) probe_decls;
	VEC(struct d_probe *) probes; /* by id */
	struct map probe_index;
	struct map helpers; /* the library's clauses that are enabled */
	int64_t last_epid;
	struct ir_table facts[FACTS];

	VEC(struct variable *) variables;
	unsigned int clause_local_count;
	VEC(struct aggregation *) aggregations;
	struct map aggregation_index;
	struct ir_global *variable_drops;
	struct ir_function *on_fault[2]; /* [1] is for ERROR's own faults */
	struct position line_cursor; /* line_of()'s; the length holds the line */
	struct variable *hidden_variables[HIDDEN_VARIABLES];
	bool allocates;

	struct code code;
	struct enabling *checked; /* in the first walk; otherwise NULL */
	unsigned int depth;
	unsigned int quiet_errors; /* in d_compiles(), they are not reported */
	struct map warned; /* by position */
	struct ir_unit unit;
	struct program *program;
	bool lists_types;
};

/* errors.c. An error inside the library is shown at the program's use of it. */
_Noreturn void d_fail(struct compiler *c, struct position at, const char *hint,
		      const char *format, ...) PRINTF_LIKE(4, 5);
/* Once for each position. */
void d_warn(struct compiler *c, struct position at, const char *hint,
	    const char *format, ...) PRINTF_LIKE(4, 5);
const char *d_source_text(struct compiler *c, struct position at);

/* expr.c. These bound the compiler's depth and work. */
#define D_EXPRESSION_STEPS 64
void d_count_steps(struct compiler *c, unsigned int steps);
/* Call these around each subexpression. The first returns the old position. */
struct position d_enter(struct compiler *c, const struct expr *e);
void d_leave(struct compiler *c, struct position before);

/* convert.c. dtrace silently takes 'text' as a number, which is rarely meant. */
void d_warn_single_quotes(struct compiler *c, const struct expr *e);

/* arguments.c. N if @e is argN, or else -1. */
int d_argument_number(const struct expr *e);

/* names.c. What a name means depends on whose source @at is in. */
struct namespace *d_namespace(struct compiler *c, struct position at);
struct entity *d_find_entity(struct compiler *c, struct position at,
			     enum scope scope, const char *name);
struct entity *d_add_entity(struct compiler *c, struct position at,
			    enum scope scope, const char *name,
			    enum entity_kind kind);
void d_suggest_names(struct compiler *c, enum scope scope,
		     struct suggestion *near);
/* As "self->name". */
const char *d_spell_name(struct compiler *c, enum scope scope,
			 const char *name);

/* declare.c. For all but clauses. */
void d_declare(struct compiler *c, struct decl *decl);

/* library.c */
void d_read_library(struct compiler *c);

/* clause.c */
void d_check_clause(struct compiler *c, struct enabling *enabling);
void d_lower_clause(struct compiler *c, const struct enabling *enabling);
void d_lower_statements(struct compiler *c, const struct stmt *first);

/* handlers.c */
void d_enter_function(struct compiler *c, struct ir_function *function);
/* Starts a function, and returns the one that was being written. */
struct code d_open_function(struct compiler *c, enum ir_role role);
/* Likewise, for code that is checked and discarded. It keeps the same scope. */
struct code d_begin_dry_run(struct compiler *c);
void d_lower_handlers(struct compiler *c);

/* faults.c */
/* From here on, a fault abandons the clause and is blamed on @action. */
void d_rescue(struct compiler *c, struct position at, unsigned int action);
/* After the function's RETURN. */
void d_place_stubs(struct compiler *c);
void d_lower_fault_functions(struct compiler *c);

/* threads.c */
struct ir_value d_thread_key(struct compiler *c);
struct value d_hidden_variable(struct compiler *c, enum hidden_variable which);
struct value d_virtual_time(struct compiler *c);
struct value d_last_errno(struct compiler *c);
/* The probes that maintain those two, and free a thread's variables at its exit. */
void d_add_thread_probes(struct compiler *c);

static inline struct ir_builder *d_builder(struct compiler *c)
{
	return &c->code.b;
}

/* A new variable of the IR. The compiler assumes nothing about its value. */
static inline struct value d_temporary(struct compiler *c,
				       const struct ctype *type)
{
	return d_rvalue(type, ir_new_var(d_builder(c), d_ir_type(type)));
}

static inline struct value d_compute(struct compiler *c,
				     const struct ctype *type, unsigned int op,
				     int64_t n, struct ir_values args)
{
	return d_rvalue(type,
			ir_compute(d_builder(c), d_ir_type(type), op, n, args));
}

#endif
