/* SPDX-License-Identifier: GPL-2.0 */
/* The C types of the kernel, or of one module, from BTF. */
#ifndef SONDE_OBJECT_BTF_H
#define SONDE_OBJECT_BTF_H

#include <bpf/btf.h>
#include <stdint.h>

#include "base/arena.h"

struct types {
	struct arena *arena;
	struct btf *btf;
	const char *module; /* "kernel" for vmlinux */
	struct types *base; /* a module's ids continue the kernel's */
	uint32_t first, end; /* the range of its own ids */
	uint32_t *index; /* a hash table of ids by name, built on first use */
	uint32_t mask;
};

/* Leaves @btf NULL on failure. The caller frees it with btf__free(). */
struct types types_open(struct arena *arena, const char *path,
			const char *module, struct types *base);

#define TYPES_KIND(kind) (1u << BTF_KIND_##kind)

/* The id of a type of one of @kinds, or 0. The base is not searched. */
uint32_t types_find(struct types *types, const char *name, uint32_t kinds);

/* The type @id, with typedefs and qualifiers stripped. */
const struct btf_type *types_resolve(const struct types *types, uint32_t id);
const char *types_text(const struct types *types, uint32_t offset);
/* In bytes; 0 if it has none. */
uint32_t types_size(const struct types *types, uint32_t id);
bool types_signed(const struct types *types, uint32_t id);
/* As C writes it: "struct file*". */
const char *types_name(struct arena *arena, const struct types *types,
		       uint32_t id);

/*
 * Finds an enumerator's value. Returns 0 if there is none, and more than 1 if
 * several of that name have different values.
 */
unsigned int types_constant(const struct types *types, const char *name,
			    int64_t *value);

/* Whether a kernel function's result is so large that its address is returned. */
bool types_result_is_indirect(const struct types *types,
			      const struct btf_type *proto);
/* The argument word (see arch.h) at which its parameter @n, from 0, starts. */
unsigned int types_param_word(const struct types *types,
			      const struct btf_type *proto, unsigned int n);

#endif
