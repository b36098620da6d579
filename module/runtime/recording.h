/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ftrace instance, or top-level buffer, that a session writes to and can
 * freeze.
 */
#ifndef SONDE_RUNTIME_RECORDING_H
#define SONDE_RUNTIME_RECORDING_H

#include <linux/types.h>

struct sonde_recording;

/*
 * Process context. Open takes a name as in struct sonde_load, and gives an
 * ERR_PTR() on failure. The instance cannot be removed until the close, which
 * also takes NULL.
 */
struct sonde_recording *sonde_recording_open(const char *name);
void sonde_recording_close(struct sonde_recording *recording);

/* Any context. False if it takes no event just now. @len is not 0. */
bool sonde_recording_write(struct sonde_recording *recording, const char *text,
			   u32 len);
/* Any context. False if it lacks the trigger that this needs. */
bool sonde_recording_freeze(struct sonde_recording *recording);

#endif
