/* SPDX-License-Identifier: GPL-2.0 */
/* What D adds to the shared C types: three kinds of its own, and its errors. */
#ifndef SONDE_LANG_D_CHECK_CTYPE_H
#define SONDE_LANG_D_CHECK_CTYPE_H

#include "compiler/ctype/ctype.h"
#include "lang/d/parse/ast.h"

/* For the last two, ctype.user means that they are a process's. */
enum {
	CTYPE_STRING = CTYPE_KINDS,
	CTYPE_STACK,
	CTYPE_SYMBOL, /* ctype.style is its enum symbol_style */
};

extern const struct ctype d_void, d_char, d_int, d_long, d_ulong, d_string;

struct compiler;

/* ctype.c */
/* A built-in type of C by its usual spelling, or string. NULL if it is none. */
const struct ctype *d_basic_type(const char *name);
const struct ctype *d_integer_type(uint32_t size, bool is_signed);
const struct ctype *d_pointer_to(struct compiler *c, const struct ctype *type);
const struct ctype *d_array_of(struct compiler *c, const struct ctype *type,
			       uint32_t count);
/* The depth of a type that contains @type. Fails if that is too deep to walk. */
uint32_t d_depth_around(struct compiler *c, const struct ctype *type);
/* These two fail for a type that is not complete. */
uint32_t d_size_of(struct compiler *c, const struct ctype *type);
uint32_t d_alignment_of(struct compiler *c, const struct ctype *type);
/* C's integer promotions, and its usual arithmetic conversions. */
const struct ctype *d_promote(const struct ctype *type);
const struct ctype *d_common_type(const struct ctype *a, const struct ctype *b);
/* As ctype_same(), for D's own kinds too. */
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

/* record.c. Each fails if the struct or union @type has no definition. */
struct record *d_complete(struct compiler *c, const struct ctype *type);
struct member d_find_member(struct compiler *c, const struct ctype *type,
			    const char *name, struct position at);

/* resolve.c */
const struct ctype *d_resolve(struct compiler *c, struct type_expr *type);
/* In the kernel or its modules, with @module first unless it is NULL. */
struct ctype_origin d_find_kernel_type(struct compiler *c, const char *module,
				       const char *name, uint32_t kinds);
bool d_find_kernel_constant(struct compiler *c, const char *name,
			    int64_t *value);

#endif
