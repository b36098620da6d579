/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps a real-time task from blocking the removal of a hook. Process context. */
#ifndef SONDE_PROBE_KERNEL_BOOST_H
#define SONDE_PROBE_KERNEL_BOOST_H

#include <linux/types.h>

/*
 * Between these calls, kernel threads that a real-time task starves get to run.
 * With @linger, that goes on for a second after the end.
 */
void sonde_boost_begin(void);
void sonde_boost_end(bool linger);
void sonde_boost_exit(void);

#endif
