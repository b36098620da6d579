/* SPDX-License-Identifier: GPL-2.0 */
/* The options that a kernel was built with. */
#ifndef SONDE_HOST_KERNEL_KCONFIG_H
#define SONDE_HOST_KERNEL_KCONFIG_H

#include "base/arena.h"

/* The text of a .config, which may be compressed, or NULL. */
const char *kconfig_read(struct arena *arena, const char *path);
/* The text of the running kernel's .config, looked for under @root, or NULL. */
const char *kconfig_find(struct arena *arena, const char *root,
			 const char *release);
/* The value of CONFIG_@name without quotes, or NULL if it is unset. */
const char *kconfig_value(struct arena *arena, const char *config,
			  const char *name);

#endif
