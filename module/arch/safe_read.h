/* SPDX-License-Identifier: GPL-2.0 */
/* Reading memory that may not be there. Any context. */
#ifndef SONDE_ARCH_SAFE_READ_H
#define SONDE_ARCH_SAFE_READ_H

#include <linux/types.h>

/*
 * Read at most a page's worth. False for what is not in memory, and for what may be
 * a device's registers.
 */
bool sonde_safe_read_kernel(void *to, unsigned long address, size_t size);
bool sonde_safe_read_user(void *to, unsigned long address, size_t size);
/*
 * Likewise up to a NUL, within one page. Returns the length,
 * which is @size if there is no NUL, or -EFAULT. The rest of @to is undefined.
 */
long sonde_safe_read_user_string(char *to, unsigned long address, size_t size);
/*
 * Within one page of any process, whose top page table is at @pgd. That need not
 * be a page table at all: at worst the result is some other bytes of RAM.
 */
bool sonde_safe_read_remote(void *to, unsigned long pgd, unsigned long address,
			    size_t size);

#endif
