/* SPDX-License-Identifier: GPL-2.0 */
/* Facts about the running kernel. Each is read once, on first use. */
#ifndef SONDE_HOST_KERNEL_KERNEL_H
#define SONDE_HOST_KERNEL_KERNEL_H

#include "host/kernel/kallsyms.h"
#include "host/kernel/syscalls.h"

#define KERNEL_BTF_HINT                                                     \
	"types come from /sys/kernel/btf, which needs a kernel built with " \
	"CONFIG_DEBUG_INFO_BTF, and CONFIG_DEBUG_INFO_BTF_MODULES for modules"
#define KERNEL_TRACEFS_HINT \
	"as root, run 'mount -t tracefs nodev /sys/kernel/tracing'"
#define KERNEL_KPTR_HINT \
	"run as root, and with 'sysctl kernel.kptr_restrict' at 0 or 1"

struct kernel;
struct types;

/* /proc and /sys are looked for under @root, which may be NULL. */
struct kernel *kernel_new(const char *root);
void kernel_free(struct kernel *kernel);

/* As from "uname -r". */
const char *kernel_release(struct kernel *kernel);
/* For kconfig_value(). NULL if it is not installed. */
const char *kernel_config(struct kernel *kernel);

struct kallsyms *kernel_symbols(struct kernel *kernel);

/* The types of a module, or of "kernel". NULL if it has no BTF. */
struct types *kernel_types(struct kernel *kernel, const char *module);
/* The names that kernel_types() knows: "kernel" first, and NULL last. */
const char *const *kernel_typed_modules(struct kernel *kernel);

bool kernel_has_tracefs(struct kernel *kernel);
/* "sched" for "sched_switch". NULL if tracefs does not list it. */
const char *kernel_event_system(struct kernel *kernel, const char *event);
/*
 * A system call's arguments, from tracefs or else from the built-in prototypes.
 * If neither has the call, the result is not @known.
 */
const struct syscall_args *kernel_syscall_args(struct kernel *kernel,
					       const char *name, bool compat);
/* Likewise, from the built-in prototypes alone. */
const struct syscall_args *
kernel_builtin_syscall_args(struct kernel *k, const char *name, bool compat);

/* The length of a jiffy. */
uint64_t kernel_tick_ns(void);

#endif
