/* SPDX-License-Identifier: GPL-2.0 */
/*
 * D's types: C's, and a few of its own.
 *
 * A struct is laid out only when something needs its members or its size. So a
 * program that just passes the kernel's pointers around never reads BTF.
 */
#ifndef SONDE_LANG_D_CHECK_CTYPE_H
#define SONDE_LANG_D_CHECK_CTYPE_H

#include "compiler/ir/ir.h"
#include "lang/d/parse/ast.h"

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INT, /* enums too */
	CTYPE_FLOAT,
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_RECORD, /* a struct or a union */
	CTYPE_FUNCTION,
	CTYPE_STRING,
	CTYPE_STACK,
	CTYPE_SYMBOL,
};

/* A typedef is a copy with another @name. */
struct ctype {
	enum ctype_kind kind;
	const char *name;
	uint32_t size; /* of what is not an array, a record or a string */
	bool is_signed;
	bool user; /* it lies in a process, or is a process's stack or symbol */
	uint32_t count; /* of an array's elements, or a stack's frames */
	uint32_t depth; /* of the arrays and pointers that it is made of */
	enum symbol_style style;
	const struct ctype *target; /* what it points to, or its elements' */
	struct record *record;
};

struct member {
	const char *name; /* NULL for a struct or union that has none */
	const struct ctype *type;
	uint64_t offset; /* in bits */
	uint32_t bits; /* of a bit-field, or 0 */
};

struct record {
	const char *tag; /* or NULL */
	bool is_union;
	enum {
		RECORD_UNSEEN,
		RECORD_OPEN,
		RECORD_COMPLETE
	} state;
	/* With neither of these, it is the kernel's type of that tag, if any. */
	const struct type_expr *definition;
	struct target_type origin;
	const char *module; /* whose BTF to look in first, or NULL */
	VEC(struct member) members;
	uint32_t size;
	uint32_t alignment;
	uint32_t depth; /* of the members that the program gave it */
};

extern const struct ctype d_void, d_char, d_int, d_long, d_ulong, d_string;

struct compiler;

/* ctype.c */
/* One of C's own by its usual spelling, or string. NULL if there is none. */
const struct ctype *d_basic_type(const char *name);
const struct ctype *d_integer_type(uint32_t size, bool is_signed);
struct ctype *d_copy_type(struct compiler *c, const struct ctype *type);
const struct ctype *d_pointer_to(struct compiler *c, const struct ctype *type);
const struct ctype *d_array_of(struct compiler *c, const struct ctype *type,
			       uint32_t count);
/* The depth of a type that holds @type. Fails if that is too deep to walk. */
uint32_t d_depth_around(struct compiler *c, const struct ctype *type);
/* These two fail for a type that is not complete. */
uint32_t d_size_of(struct compiler *c, const struct ctype *type);
uint32_t d_alignment_of(struct compiler *c, const struct ctype *type);
/* What C's arithmetic is done in. */
const struct ctype *d_promote(const struct ctype *type);
const struct ctype *d_common_type(const struct ctype *a, const struct ctype *b);
/* Without regard to typedefs. */
bool d_same_type(const struct ctype *a, const struct ctype *b);
/* A string, or an array of or a pointer to char. */
bool d_is_text(const struct ctype *type);
struct ir_type d_ir_type(const struct ctype *type);

static inline bool d_is_scalar(const struct ctype *type)
{
	return type->kind == CTYPE_INT || type->kind == CTYPE_POINTER;
}

static inline bool d_is_compound(const struct ctype *type)
{
	return type->kind == CTYPE_ARRAY || type->kind == CTYPE_RECORD;
}

/* record.c */
const struct record *d_complete(struct compiler *c, const struct ctype *type);
/* Looks into members that have no name, too. */
struct member d_find_member(struct compiler *c, const struct ctype *type,
			    const char *name, struct position at);

/* btf.c */
const struct ctype *d_import_type(struct compiler *c, struct target_type from);
void d_import_members(struct compiler *c, struct record *record);
/* Of the kernel, or else a module. @module may be NULL. No .types if none. */
struct target_type d_find_kernel_type(struct compiler *c, const char *module,
				      const char *name, uint32_t kinds);
bool d_find_kernel_constant(struct compiler *c, const char *name,
			    int64_t *value);

/* resolve.c */
const struct ctype *d_resolve(struct compiler *c, struct type_expr *type);

#endif
