// SPDX-License-Identifier: GPL-2.0
/*
 * The loaded sessions, in the order of their ids. Process context.
 *
 * Nothing here takes a session's lock or touches user memory, so that no state
 * of any tool can keep a session from being listed or stopped.
 */
#include <linux/cred.h>
#include <linux/ctype.h>

#include "session/session.h"

static DEFINE_MUTEX(lock);
static LIST_HEAD(sessions);
static u64 last_id;

/* Names are per user, so that no user can take a name away from another. */
static bool clashes(const struct sonde_session *a,
		    const struct sonde_session *b)
{
	return a->name[0] && !strcmp(a->name, b->name) &&
	       uid_eq(a->owner.uid, b->owner.uid);
}

static int check_name_and_count(const struct sonde_session *session,
				struct sonde_reason *reason)
{
	const struct sonde_session *other;
	u32 count = 0;

	lockdep_assert_held(&lock);
	list_for_each_entry(other, &sessions, link) {
		if (clashes(session, other))
			return sonde_refuse(reason, -EEXIST, SONDE_NO_TABLE, 0,
					    "there is one named '%s' already",
					    session->name);
		count++;
	}
	if (count >= sonde_max_sessions())
		return sonde_refuse(reason, -EBUSY, SONDE_NO_TABLE, 0,
				    "max_sessions is %u, and all are in use",
				    count);
	return 0;
}

static bool is_name(const char *name)
{
	size_t length = strnlen(name, SONDE_NAME_BYTES);

	return length < SONDE_NAME_BYTES &&
	       strspn(name, SONDE_NAME_CHARS) == length &&
	       (!length || isalpha(name[0]));
}

int sonde_registry_admit(struct sonde_session *session, struct sonde_load *load)
{
	char *at;
	int err;

	if (!is_name(load->name))
		return sonde_refuse(&load->reason, -EINVAL, SONDE_NO_TABLE, 0,
				    "its name is malformed");
	strscpy_pad(session->name, load->name, sizeof(session->name));
	strscpy_pad(session->label, load->label, sizeof(session->label));
	for (at = session->label; *at; at++)
		if (!isascii(*at) || !isprint(*at))
			*at = '?';
	mutex_lock(&lock);
	err = check_name_and_count(session, &load->reason);
	mutex_unlock(&lock);
	return err;
}

int sonde_registry_add(struct sonde_session *session,
		       struct sonde_reason *reason)
{
	int err;

	mutex_lock(&lock);
	err = check_name_and_count(session, reason);
	if (!err) {
		session->id = ++last_id;
		session->load_time = ktime_get_ns();
		session->reader_pid = get_pid(task_tgid(current));
		list_add_tail(&session->link, &sessions);
		/* Pairs with sonde_session_state(). */
		smp_store_release(&session->state, SONDE_STATE_LOADED);
	}
	mutex_unlock(&lock);
	return err;
}

void sonde_registry_remove(struct sonde_session *session)
{
	mutex_lock(&lock);
	list_del_init(&session->link);
	mutex_unlock(&lock);
}

void sonde_registry_note_reader(struct sonde_session *session, struct pid *pid)
{
	mutex_lock(&lock);
	put_pid(session->reader_pid);
	session->reader_pid = get_pid(pid);
	mutex_unlock(&lock);
}

static struct sonde_session *next_after(const struct sonde_owner *viewer,
					u64 id)
{
	struct sonde_session *session;

	lockdep_assert_held(&lock);
	list_for_each_entry(session, &sessions, link)
		if (session->id > id &&
		    sonde_owner_may_see(viewer, &session->owner))
			return session;
	return NULL;
}

struct sonde_session *sonde_registry_get(const struct sonde_owner *viewer,
					 u64 first, u64 last)
{
	struct sonde_session *session;

	mutex_lock(&lock);
	session = next_after(viewer, first - 1);
	if (session && session->id > last)
		session = NULL;
	if (session)
		kref_get(&session->refs);
	mutex_unlock(&lock);
	return session;
}

int sonde_registry_for_each(const struct sonde_owner *viewer,
			    bool (*action)(struct sonde_session *session),
			    u64 *newest)
{
	struct sonde_session *session;
	int count = 0;

	mutex_lock(&lock);
	list_for_each_entry(session, &sessions, link)
		if (sonde_owner_may_see(viewer, &session->owner))
			count += action(session);
	*newest = last_id;
	mutex_unlock(&lock);
	return count;
}

static void describe(const struct sonde_session *session,
		     struct sonde_session_info *info)
{
	const struct sonde_loaded *loaded = session->loaded;

	*info = (struct sonde_session_info){
		.id = session->id,
		.age = ktime_get_ns() - session->load_time,
		.uid = from_kuid_munged(current_user_ns(), session->owner.uid),
		.probes = loaded->run.probe_count,
		.metadata_bytes = loaded->metadata_bytes,
		.duration = session->duration,
		.limits = loaded->run.limits,
	};
	if (session->reader_pid)
		info->reader = pid_vnr(session->reader_pid) ?: -1;
	memcpy(info->name, session->name, sizeof(info->name));
	memcpy(info->label, session->label, sizeof(info->label));
}

int sonde_registry_list(struct sonde_session *viewer, void *data)
{
	struct sonde_session_info *info = data;
	struct sonde_session *session;

	mutex_lock(&lock);
	session = next_after(&viewer->owner, info->id);
	if (session)
		describe(session, info);
	mutex_unlock(&lock);
	return session ? 0 : -ENOENT;
}
