/* SPDX-License-Identifier: GPL-2.0 */
/* The styles in which library/syscall.stp shows a system call's arguments. */
#ifndef SONDE_HOST_KERNEL_SYSCALL_STYLES_H
#define SONDE_HOST_KERNEL_SYSCALL_STYLES_H

#include <stdint.h>

#define SYSCALL_STYLE_BITS 10

/*
 * A row without a mask starts a style, whose number is the row's index. The
 * rows after it are that style's constants: an argument has the constant @name
 * if its bits under @mask equal @value, unless an earlier row has matched some
 * of those bits.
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
