/* SPDX-License-Identifier: GPL-2.0 */
/*
 * C types, from the kernel's BTF, a program's DWARF or a script's declaration.
 *
 * Types are imported lazily: a struct's definition is looked up only when its
 * members or its size are needed, and a member's type only when the member is
 * used. A script that just passes the kernel's pointers around reads no BTF.
 *
 * Nothing here reports errors, since each language words its own.
 */
#ifndef SONDE_COMPILER_CTYPE_CTYPE_H
#define SONDE_COMPILER_CTYPE_CTYPE_H

#include "base/map.h"
#include "compiler/ir/ir.h"

struct debuginfo;
struct kernel;
struct types;

enum ctype_kind {
	CTYPE_VOID,
	CTYPE_INT, /* enums too */
	CTYPE_FLOAT, /* and integers of over 64 bits, which are as unreadable */
	CTYPE_POINTER,
	CTYPE_ARRAY,
	CTYPE_RECORD, /* a struct or a union */
	CTYPE_FUNCTION,
	CTYPE_KINDS /* a language numbers its own kinds from here */
};

/* A typedef, or a qualified type, is a copy with another @name. */
struct ctype {
	unsigned int kind; /* enum ctype_kind */
	const char *name;
	uint32_t size; /* of an array or record, only if BTF or DWARF gives it */
	bool is_signed;
	bool is_char; /* plain char, as opposed to an 8-bit integer */
	bool user; /* it lies in a process's memory */
	uint32_t count; /* of an array's elements */
	uint32_t depth; /* how many arrays and pointers it is made of */
	unsigned int style; /* for a language's own kinds to use */
	const struct ctype *target; /* what it points to, or its element type */
	struct record *record;
};

/* A type in BTF. A program's DWARF is converted to BTF as it is needed. */
struct ctype_origin {
	struct types *types; /* NULL if there is no such type */
	struct debuginfo *debuginfo; /* NULL for the kernel's types */
	uint32_t id;
};

struct member {
	const char *name; /* NULL for an anonymous struct or union */
	const struct ctype *type;
	uint64_t offset; /* in bits */
	uint32_t bits; /* of a bit-field, or 0 */
};

NAMED_VEC(member_list, struct member);

/* A struct or a union. All the types that name it share one. */
struct record {
	const char *tag; /* or NULL */
	bool is_union;
	enum {
		RECORD_INCOMPLETE,
		RECORD_OPEN, /* its members are being laid out */
		RECORD_COMPLETE
	} state;
	/* With neither of these two, it is the kernel's type with that tag. */
	const void *declaration; /* in the syntax tree of the script */
	struct ctype_origin origin;
	const char *module; /* whose BTF to search first, or NULL */
	struct member_list members; /* use ctype_members() */
	uint64_t end; /* of the members laid out so far, in bits */
	uint64_t size;
	uint32_t alignment; /* use ctype_alignment() */
	uint32_t depth; /* how deeply its declaration is nested */
};

/* The types of one compilation. Set @arena and @kernel, and zero the rest. */
struct ctypes {
	struct arena *arena;
	struct kernel *kernel;
	struct map imported; /* by origin */
};

/* ctype.c */
struct ctype ctype_pointer_to(struct arena *arena, const struct ctype *target);
struct ctype ctype_array_of(struct arena *arena, const struct ctype *element,
			    uint32_t count);
/* Ignores typedefs, qualifiers, and the sign of a one-byte integer. */
bool ctype_same(const struct ctype *a, const struct ctype *b);

/* import.c. @kinds is a set of TYPES_KIND(). */
const struct ctype *ctype_import(struct ctypes *all, struct ctype_origin from);
/* Searches one module, or "kernel". */
struct ctype_origin ctype_find_in(struct ctypes *all, const char *module,
				  const char *name, uint32_t kinds);
/* Searches @module first unless it is NULL, then the kernel and all modules. */
struct ctype_origin ctype_find_kernel(struct ctypes *all, const char *module,
				      const char *name, uint32_t kinds);
/* Searches a program's DWARF. @info may be NULL. */
struct ctype_origin ctype_find_user(struct debuginfo *info, const char *name,
				    uint32_t kinds);
/* Looks for the definition of a record that the script does not define. */
bool ctype_complete(struct ctypes *all, struct record *record);
/* Of a complete record, in bytes. */
uint32_t ctype_alignment(struct record *record);

/* record.c */
struct member_search {
	const char *name;
	struct member found; /* with its offset from the outermost record */
	unsigned int steps; /* members looked at, for a compiler's work limit */
};

/* Looks inside anonymous members too. @record is open or complete. */
bool ctype_find_member(struct ctypes *all, const struct record *record,
		       struct member_search *search);
/* The member that a misspelt @name may have meant, or NULL. */
const char *ctype_nearest_member(struct ctypes *all,
				 const struct record *record, const char *name);
/* All the direct members of a complete record, in order. */
const struct member_list *ctype_members(struct ctypes *all,
					struct record *record);
/*
 * Lays out the next member of an open record. @width, in bits, and
 * @alignment, in bytes, come from the caller, since a language has
 * types of its own. An unnamed bit-field only pads.
 */
void ctype_add_member(struct ctypes *all, struct record *record,
		      struct member member, uint64_t width, uint32_t alignment);
/* Pads an open record to its alignment, and marks it complete. */
void ctype_close_record(struct record *record);

/* load.c. A number is @bits wide, and starts @shift bits into its first byte. */
static inline uint32_t ctype_bytes_spanned(uint32_t shift, uint32_t bits)
{
	return (shift + bits + 7) / 8;
}

/*
 * Reads the 1 to 9 @bytes at @address, and drops their lowest @shift bits. No
 * other byte is touched: a packed struct may end there, and its mapping too.
 */
struct ir_value ctype_read(struct ir_builder *b, bool user,
			   struct ir_value address, uint32_t bytes,
			   uint32_t shift);
/* The @bits of @x from bit @shift up, zero-extended or sign-extended. */
struct ir_value ctype_extract(struct ir_builder *b, struct ir_value x,
			      uint32_t shift, uint32_t bits, bool is_signed);

#endif
