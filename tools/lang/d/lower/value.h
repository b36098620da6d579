/* SPDX-License-Identifier: GPL-2.0 */
/* The values of expressions, and the variables that hold them. */
#ifndef SONDE_LANG_D_LOWER_VALUE_H
#define SONDE_LANG_D_LOWER_VALUE_H

#include "lang/d/check/ctype.h"

enum storage {
	STORAGE_NONE, /* @ir is the value */
	STORAGE_LOCAL, /* @ir is a variable of the IR's, which can be assigned */
	STORAGE_MEMORY, /* @ir is its address */
	STORAGE_VARIABLE, /* @ir is its offset in @variable[@keys] */
	STORAGE_TRANSLATION, /* @translator computes its members from @input */
};

/* Where an object in memory lies, or where an address points. */
enum space {
	SPACE_KERNEL,
	SPACE_USER,
	SPACE_SCRATCH,
	SPACE_WRITABLE, /* the kernel's or scratch: only the module can tell */
};

struct value {
	const struct ctype *type;
	enum storage storage;
	enum space space;
	struct ir_value ir;
	uint8_t shift, bits; /* of a bit-field that starts in the byte at @ir */
	/*
	 * What is known of an offset in a variable, modulo 8: the sum of its
	 * constant terms, and the OR of the sizes that indexes were scaled by.
	 */
	uint8_t fixed, strides;
	struct variable *variable; /* a this-> variable has it in any storage */
	struct ir_values keys;
	const struct decl *translator;
	const struct value *input;
};

/*
 * A this-> variable is an IR variable, or lies in scratch if it is compound. Any
 * other is an array, keyed by the thread if it is self->, by its own keys, and by
 * an offset if it is compound. Zero is never stored, so assigning it frees the
 * row.
 */
struct variable {
	const char *name; /* with its "self->" */
	struct position at;
	enum scope scope;
	const struct ctype *type;
	VEC(const struct ctype *) keys;
	bool declared; /* and not typed by its first assignment */
	bool assigned; /* it was given an address, so @space is valid */
	enum space space;
	unsigned int index; /* among the clause's */
	struct ir_global *numbers;
	struct ir_global *texts;
};

/* Thread-local variables that the compiler adds. */
enum hidden_variable {
	HIDDEN_THREAD_SERIAL, /* tells apart threads that reuse an address */
	HIDDEN_VTIMESTAMP,
	HIDDEN_ERRNO,
	HIDDEN_VARIABLES
};

static inline struct value d_rvalue(const struct ctype *type,
				    struct ir_value ir)
{
	ir.type = d_ir_type(type);
	return (struct value){ .type = type, .ir = ir };
}

static inline struct value d_number(const struct ctype *type, int64_t number)
{
	return d_rvalue(type, ir_number(number));
}

static inline bool d_is_constant(struct value value)
{
	return value.storage == STORAGE_NONE && !value.ir.var;
}

/* As 0 or NULL, which suit every type. */
static inline bool d_is_null(struct value value)
{
	return d_is_scalar(value.type) && d_is_constant(value) &&
	       !value.ir.number;
}

/* Both kinds of read reach scratch, but a kernel read needs privileges. */
static inline bool d_reads_user(struct value value)
{
	return value.space == SPACE_USER || value.space == SPACE_SCRATCH;
}

/* expr.c. The first reads nothing yet, so what it gives can be assigned to. */
struct value d_object(struct compiler *c, const struct expr *e);
struct value d_value(struct compiler *c, const struct expr *e);
/* For its effects alone. */
void d_effect(struct compiler *c, const struct expr *e);
/* Whether it has no error. None is reported, and no code is kept. */
bool d_compiles(struct compiler *c, const struct expr *e);
/* @what is for the message, if @e is not that. */
struct value d_integer(struct compiler *c, const struct expr *e,
		       const char *what);
int64_t d_constant(struct compiler *c, const struct expr *e, const char *what);

/* access.c */
struct value d_name(struct compiler *c, const struct expr *e);
/* NULL unless @e, of any kind, is a name that nothing has declared yet. */
const struct expr *d_undeclared(struct compiler *c, const struct expr *e);
struct value d_index(struct compiler *c, const struct expr *e);
struct value d_select(struct compiler *c, const struct expr *e);
struct value d_dereference(struct compiler *c, struct value pointer,
			   struct position at);
struct value d_address_of(struct compiler *c, const struct expr *e);

/* symbol.c */
/* Its type is void if that is not known. */
struct value d_symbol(struct compiler *c, const struct expr *e);

/* operators.c */
struct value d_unary(struct compiler *c, const struct expr *e);
struct value d_arithmetic(struct compiler *c, const struct expr *e,
			  struct value x, struct value y);
_Noreturn void d_reject_operands(struct compiler *c, const struct expr *e,
				 struct value x, struct value y);

/* logic.c */
/* Jumps to @target if the truth of @e is @when. */
void d_branch(struct compiler *c, const struct expr *e, bool when,
	      struct ir_label *target);
bool d_is_condition(const struct expr *e);
struct value d_condition(struct compiler *c, const struct expr *e);
struct value d_choice(struct compiler *c, const struct expr *e);

/* assign.c. For =, += and their like, ++ and --. */
struct value d_assign(struct compiler *c, const struct expr *e, bool used);

/* convert.c */
/* Reads it, and takes an array's address. Anything else comes back as it is. */
struct value d_decay(struct compiler *c, struct value value);
/* Of what d_is_text(), any other address, or NULL. */
struct value d_to_string(struct compiler *c, struct value value);
/* A string has no address, so it gets a copy that has. */
struct value d_string_pointer(struct compiler *c, struct value string);
struct value d_literal(struct compiler *c, const char *text);
bool d_converts(struct value value, const struct ctype *to);
struct value d_convert(struct compiler *c, struct value value,
		       const struct ctype *to);
/* Likewise, but checks. @what names the destination, for the error. */
struct value d_coerce(struct compiler *c, const struct expr *from,
		      struct value value, const struct ctype *to,
		      const char *what);
struct value d_value_as(struct compiler *c, const struct expr *e,
			const struct ctype *to, const char *what);
struct value d_cast(struct compiler *c, const struct expr *e);
/* For an expression that should have been a string. NULL if there is none. */
const char *d_string_hint(struct compiler *c, const struct expr *e);

/* object.c */
/* A struct or an array is not loaded, and stays in place. */
struct value d_load(struct compiler *c, struct value object);
/* @value has been converted, or is NULL, or a string for an array of char. */
void d_store(struct compiler *c, struct value object, struct value value);
/* Whether it fills exactly one 64-bit word of a variable. */
bool d_is_word(struct value object);
/* The part at @offset bytes: a constant, or a multiple of the size of @type. */
struct value d_subobject(struct compiler *c, struct value object,
			 const struct ctype *type, struct ir_value offset);
struct value d_member(struct compiler *c, struct value object,
		      const struct member *member);
/* Memory in scratch: a pointer to so many @bytes, or an object of @type. */
struct value d_scratch(struct compiler *c, struct ir_value bytes);
struct value d_allocate(struct compiler *c, const struct ctype *type);
/* A copy in scratch. */
struct value d_snapshot(struct compiler *c, struct value object);

/* variable.c */
struct variable *d_new_variable(struct compiler *c, struct position at,
				enum scope scope, const char *name,
				const struct ctype *type);
/* What a value is as the key of an array or an aggregation. */
struct value d_key(struct compiler *c, const struct expr *e);
struct value d_variable(struct compiler *c, struct variable *variable,
			struct ir_values keys);
/* These three access the object's whole word, or its whole string. */
struct ir_value d_get(struct compiler *c, struct value object);
void d_set(struct compiler *c, struct value object, struct ir_value value);
void d_add(struct compiler *c, struct value object, struct ir_value amount);
/* For a read-modify-write of its word, which other CPUs must not interrupt. */
void d_lock_variable(struct value object);
void d_size_variables(struct compiler *c);

/* expand.c: inlines, translators, and the library's functions */
struct value d_expand_inline(struct compiler *c, const struct decl *decl,
			     const struct expr *use);
/* NULL if there is none. @to is a struct, or points to one. */
const struct decl *d_find_translator(struct compiler *c, struct position at,
				     struct value from, const struct ctype *to);
struct value d_translate(struct compiler *c, struct position at,
			 struct value from, const struct ctype *to);
struct value d_translated_member(struct compiler *c, struct value translation,
				 const char *name, struct position at);
struct value d_call(struct compiler *c, const struct expr *e);
void d_add_local(struct compiler *c, const char *name, struct value value);
/* An assignable one that starts as @value. */
struct value d_new_local(struct compiler *c, struct value value);
void d_check_arity(struct compiler *c, const struct expr *call, size_t least,
		   size_t most);
_Noreturn void d_reject_arity(struct compiler *c, const struct expr *call,
			      size_t least, size_t most);
/* As "argument 2 of substr()". */
const char *d_argument_name(struct compiler *c, const struct expr *call,
			    size_t index);
/* Evaluates that as a @type. With @address, it may be any pointer too. */
struct value d_argument(struct compiler *c, const struct expr *call,
			size_t index, const struct ctype *type, bool address);

/* shared.c. False if there is no such function. */
bool d_call_shared(struct compiler *c, const struct expr *call,
		   struct value *result);

/* builtins.c. False if the call is not of one. */
bool d_call_builtin(struct compiler *c, const struct expr *call,
		    struct value *result);
/* Whether @e is as stack() or sym(), which print when they are statements. */
bool d_prints_as_statement(const struct expr *e);
bool d_is_builtin(const char *name);
void d_suggest_builtins(struct suggestion *near);

/* unsupported.c. Fails if @e names a DTrace feature that sonde lacks. */
void d_reject_unsupported(struct compiler *c, const struct expr *e);

#endif
