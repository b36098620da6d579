/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads memory at untrusted addresses, without faulting. Any context. Each
 * architecture implements these.
 */
#ifndef SONDE_ARCH_SAFE_READ_H
#define SONDE_ARCH_SAFE_READ_H

#include <linux/types.h>

/*
 * These read at most PAGE_SIZE bytes. They return false if the memory is not
 * present, or may belong to a device.
 */
bool sonde_safe_read_kernel(void *to, unsigned long address, size_t size);
bool sonde_safe_read_user(void *to, unsigned long address, size_t size);
/*
 * Reads up to a NUL, within one page. Returns the length, which is @size if
 * there is no NUL, or -EFAULT. The rest of @to is undefined.
 */
long sonde_safe_read_user_string(char *to, unsigned long address, size_t size);
/*
 * Within one page of any process, whose top page table is at @pgd. That need not
 * be a page table at all: at worst the result is some other bytes of RAM.
 */
bool sonde_safe_read_remote(void *to, unsigned long pgd, unsigned long address,
			    size_t size);

#endif
