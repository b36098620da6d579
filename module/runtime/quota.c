// SPDX-License-Identifier: GPL-2.0
/*
 * Accounts for the memory and the sessions of root and of each unprivileged
 * user.
 */
#include <linux/err.h>
#include <linux/math64.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "runtime/quota.h"

struct allowance {
	u64 bytes;
	u32 sessions;
};

struct sonde_quota {
	struct list_head link;
	kuid_t uid;
	struct allowance left;
};

static DEFINE_MUTEX(lock);
static LIST_HEAD(quotas);
static u64 ceiling, bytes_left;
static struct allowance unpriv_left, each_user;

void __init sonde_quotas_init(u64 all_bytes, u64 user_bytes, u32 all_sessions)
{
	ceiling = all_bytes;
	bytes_left = all_bytes;
	unpriv_left = (struct allowance){ all_bytes / 2, all_sessions / 2 };
	each_user = (struct allowance){ user_bytes, max(all_sessions / 4, 1u) };
}

static struct sonde_quota *find_or_add(kuid_t uid)
{
	struct sonde_quota *quota;

	lockdep_assert_held(&lock);
	list_for_each_entry(quota, &quotas, link)
		if (uid_eq(quota->uid, uid))
			return quota->left.sessions ? quota : ERR_PTR(-EBUSY);
	quota = kmalloc(sizeof(*quota), GFP_KERNEL);
	if (!quota)
		return ERR_PTR(-ENOMEM);
	*quota = (struct sonde_quota){ .uid = uid, .left = each_user };
	list_add(&quota->link, &quotas);
	return quota;
}

struct sonde_quota *sonde_quota_get(kuid_t uid)
{
	struct sonde_quota *quota;

	mutex_lock(&lock);
	quota = unpriv_left.sessions ? find_or_add(uid) : ERR_PTR(-EBUSY);
	if (!IS_ERR(quota)) {
		quota->left.sessions--;
		unpriv_left.sessions--;
	}
	mutex_unlock(&lock);
	return quota;
}

void sonde_quota_put(struct sonde_quota *quota)
{
	if (!quota)
		return;
	mutex_lock(&lock);
	unpriv_left.sessions++;
	if (++quota->left.sessions == each_user.sessions) {
		list_del(&quota->link);
		kfree(quota);
	}
	mutex_unlock(&lock);
}

static u64 left_for(const struct sonde_quota *quota)
{
	lockdep_assert_held(&lock);
	return quota ? min3(bytes_left, unpriv_left.bytes, quota->left.bytes) :
		       bytes_left;
}

static void add_bytes(struct sonde_quota *quota, u64 bytes)
{
	lockdep_assert_held(&lock);
	bytes_left += bytes;
	if (quota) {
		unpriv_left.bytes += bytes;
		quota->left.bytes += bytes;
	}
}

bool sonde_quota_charge(struct sonde_quota *quota, u64 bytes)
{
	bool fits;

	mutex_lock(&lock);
	fits = bytes <= left_for(quota);
	if (fits)
		add_bytes(quota, -bytes);
	mutex_unlock(&lock);
	return fits;
}

void sonde_quota_refund(struct sonde_quota *quota, u64 bytes)
{
	mutex_lock(&lock);
	add_bytes(quota, bytes);
	mutex_unlock(&lock);
}

u64 sonde_quota_left(const struct sonde_quota *quota)
{
	u64 bytes;

	mutex_lock(&lock);
	bytes = left_for(quota);
	mutex_unlock(&lock);
	return bytes;
}

u64 sonde_quota_scale(const struct sonde_quota *quota, u64 bytes)
{
	u64 all = quota ? min(ceiling / 2, each_user.bytes) : ceiling;

	return mul_u64_u64_div_u64(bytes, sonde_quota_left(quota), all);
}
