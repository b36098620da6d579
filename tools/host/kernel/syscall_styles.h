/* SPDX-License-Identifier: GPL-2.0 */
/* The ways of showing a system call's argument. library/syscall.stp does it. */
#ifndef SONDE_HOST_KERNEL_SYSCALL_STYLES_H
#define SONDE_HOST_KERNEL_SYSCALL_STYLES_H

#include <stdint.h>

#define SYSCALL_STYLE_BITS 10

/*
 * A row with no mask is a style, whose number is its index. Rows with one are
 * the constants of the style before them: a value has that name if it has
 * @value under @mask, unless an earlier row has claimed some of those bits.
 */
struct syscall_style_row {
	const char *name;
	uint32_t value;
	uint32_t mask;
};

extern const struct syscall_style_row syscall_style_rows[];
extern const unsigned int syscall_style_row_count;

/* The number of the style @name, or -1. */
int syscall_style(const char *name);

#endif
