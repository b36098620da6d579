/* SPDX-License-Identifier: GPL-2.0 */
/* System calls: their numbers, names and arguments. */
#ifndef SONDE_HOST_KERNEL_SYSCALLS_H
#define SONDE_HOST_KERNEL_SYSCALLS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

#define SYSCALL_MAX_ARGS 6
#define SYSCALL_MAX_ALIASES 2

/* @compat selects the 32-bit table. These give NULL and -1 for no such call. */
const char *syscall_name(unsigned int number, bool compat);
int syscall_number(const char *name, bool compat);

struct syscall_arg {
	const char *name;
	const char *type;
	uint8_t position; /* among the call's registers */
	uint8_t bits;
	bool is_signed;
	bool split; /* the next register has the upper half */
	bool pointer;
	uint16_t style; /* see syscall_styles.h */
	const char *aliases[SYSCALL_MAX_ALIASES + 1]; /* ends with NULL */
};

struct syscall_args {
	bool known;
	unsigned int count;
	struct syscall_arg args[SYSCALL_MAX_ARGS];
	/* Names of an argument that only a newer call has: pipe2()'s flags. */
	const char *omitted[SYSCALL_MAX_ALIASES + 1];
};

/* The X of the event sys_enter_X that describes a call's arguments. */
const char *syscall_event(struct arena *arena, const char *name, bool compat);

/* That event's format file, rebuilt from the built-in prototypes, or NULL. */
char *syscall_builtin_format(struct arena *arena, const char *event);

/* Parses that event's format file, and keeps pointers into it. */
void syscall_parse_args(struct arena *arena, char *format, const char *name,
			bool compat, struct syscall_args *args);

#endif
