/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The ceilings on memory, and on members' sessions. Process context.
 *
 * All members together get half of the memory and half of the sessions, so root
 * always finds room. One user gets half of those sessions at most.
 */
#ifndef SONDE_RUNTIME_QUOTA_H
#define SONDE_RUNTIME_QUOTA_H

#include <linux/uidgid.h>

/* What one member's sessions have taken. NULL stands for root's. */
struct sonde_quota;

void sonde_quotas_init(u64 all_bytes, u64 user_bytes, u32 all_sessions);

/* Count one more session of @uid's. EBUSY if that would be too many. */
struct sonde_quota *sonde_quota_get(kuid_t uid);
void sonde_quota_put(struct sonde_quota *quota);

/* False, and nothing counted, if @bytes are more than are left. */
bool sonde_quota_charge(struct sonde_quota *quota, u64 bytes);
void sonde_quota_refund(struct sonde_quota *quota, u64 bytes);
u64 sonde_quota_left(const struct sonde_quota *quota);
/* @bytes, scaled by the part of the ceiling that is still free. */
u64 sonde_quota_scale(const struct sonde_quota *quota, u64 bytes);

#endif
