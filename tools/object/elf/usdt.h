/* SPDX-License-Identifier: GPL-2.0 */
/* USDT probes, or marks: the static probes that <sys/sdt.h> puts in a program. */
#ifndef SONDE_OBJECT_ELF_USDT_H
#define SONDE_OBJECT_ELF_USDT_H

#include "object/binary.h"

struct usdt_mark {
	const char *provider;
	const char *name;
	uint64_t address;
	uint64_t semaphore; /* its address, or 0 */
	VEC(const char *) operands; /* each is SIZE@OPERAND */
};

struct usdt_marks {
	VEC(struct usdt_mark) marks;
};

void usdt_read(const struct binary *binary, struct usdt_marks *list);

/* Turns "gc__start", as C and the file spell a mark, into "gc-start". */
const char *usdt_dashed(struct arena *arena, const char *name);

/* The file offset of the semaphore of a mark at @address, or 0. */
uint64_t usdt_semaphore_at(const struct binary *binary, uint64_t address);

struct usdt_operand {
	unsigned int size; /* in bytes */
	bool is_signed;
	struct arch_operand value;
};

/* Returns NULL, or why a probe cannot read the operand. */
const char *usdt_parse(struct arena *arena, const char *text,
		       struct usdt_operand *operand);

#endif
