/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Limits on memory, and on unprivileged users' sessions. Process context.
 *
 * All unprivileged users together get half of the memory and half of the
 * sessions, so that root can always start one. One user gets at most half of
 * those sessions.
 */
#ifndef SONDE_RUNTIME_QUOTA_H
#define SONDE_RUNTIME_QUOTA_H

#include <linux/uidgid.h>

/* What one unprivileged user has left. NULL stands for root. */
struct sonde_quota;

void sonde_quotas_init(u64 all_bytes, u64 user_bytes, u32 all_sessions);

/* Count one more session of @uid's. EBUSY if that would be too many. */
struct sonde_quota *sonde_quota_get(kuid_t uid);
void sonde_quota_put(struct sonde_quota *quota);

/* False, and nothing counted, if @bytes are more than are left. */
bool sonde_quota_charge(struct sonde_quota *quota, u64 bytes);
void sonde_quota_refund(struct sonde_quota *quota, u64 bytes);
u64 sonde_quota_left(const struct sonde_quota *quota);
/* Returns @bytes times the fraction of the quota that is still free. */
u64 sonde_quota_scale(const struct sonde_quota *quota, u64 bytes);

#endif
