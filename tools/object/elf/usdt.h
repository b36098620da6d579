/* SPDX-License-Identifier: GPL-2.0 */
/* The static probes that <sys/sdt.h> puts in a program. */
#ifndef SONDE_OBJECT_ELF_USDT_H
#define SONDE_OBJECT_ELF_USDT_H

#include "object/binary.h"

#define USDT_NOP 0x90 /* the instruction at a mark */

struct usdt_mark {
	const char *provider;
	const char *name;
	uint64_t address;
	uint64_t semaphore; /* its address, or 0 */
	VEC(const char *) operands; /* such as "-4@8(%rbp)" */
};

struct usdt_marks {
	VEC(struct usdt_mark) marks;
};

void usdt_read(const struct binary *binary, struct usdt_marks *list);

/* A provider's "gc-start" is "gc__start" in C, and so in the file. */
const char *usdt_dashed(struct arena *arena, const char *name);

/* The file offset of the semaphore of a mark at @address, or 0. */
uint64_t usdt_semaphore_at(const struct binary *binary, uint64_t address);

struct usdt_register {
	uint8_t word; /* in struct pt_regs */
	uint8_t bits; /* 0 if there is no register */
	uint8_t shift; /* 8 for %ah and its like */
};

/*
 * The sum @symbol + @offset + @base + @index * @scale, or with @memory what it
 * points to. %rip only makes a symbol's address relative, and so is left out.
 */
struct usdt_operand {
	unsigned int size;
	bool is_signed;
	bool memory;
	const char *symbol; /* or NULL */
	int64_t offset;
	struct usdt_register base;
	struct usdt_register index;
	unsigned int scale;
};

/* Returns NULL, or why a probe cannot read the operand. */
const char *usdt_parse(struct arena *arena, const char *text,
		       struct usdt_operand *operand);

#endif
