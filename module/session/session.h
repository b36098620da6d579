/* SPDX-License-Identifier: GPL-2.0 */
/* A session, from its program's load to its end. Process context. */
#ifndef SONDE_SESSION_SESSION_H
#define SONDE_SESSION_SESSION_H

#include <linux/hrtimer.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "session/access.h"
#include "probe/probe.h"

/* All that SONDE_IOC_LOAD makes. */
struct sonde_loaded {
	struct sonde_run run;
	struct sonde_probes probes;
	struct sonde_session *session;
	u32 function_count;
	void *constants;
	const struct sonde_global *globals;
	u32 global_count;
	u32 metadata_bytes;
	void *metadata;
	void *array_memory;
	u64 quota_bytes; /* charged to its owner's quota */
	const char *lockdown_reason; /* why lockdown forbids it, or NULL */
};

/**
 * struct sonde_session - what one open of /dev/sonde has made
 * @refs: one for each file, and one while it is @persistent
 * @owner: who opened it
 * @lock: protects changes of @state and @reader. After the load, nobody waits
 *	for user memory under it, so a frozen tool cannot block a stop. It is
 *	taken before the registry's lock, and before other tasks' mmap_lock.
 * @dump_lock: limits SONDE_IOC_ARRAY to one buffer at a time; taken before
 *	@lock
 * @state: enum sonde_state; it only increases, by a store-release
 * @loaded: set before @state leaves SONDE_STATE_NEW, like the next five
 * @id: see struct sonde_session_info
 * @load_time: when it was loaded
 * @duration: see struct sonde_load
 * @name: see struct sonde_load
 * @label: see struct sonde_load
 * @link: in the registry
 * @reader: the file that may map the rings, or NULL
 * @reader_pid: the process that opened that file; under the registry's lock
 * @persistent: it is named and started, and so lasts without a file
 * @finish_asked: the reader of a named session has called SONDE_IOC_FINISH
 * @stopper: the uid that last asked it to stop
 * @waiters: woken when poll() may have a new result, or @state changes
 * @deadline: stops it after @duration
 * @auto_stop: detaches the probes of a session that stopped itself, without
 *	waiting for the tool; also finishes a named session
 * @wake: wakes @waiters, whose lock a hard interrupt may not take on PREEMPT_RT
 * @errors_taken: by SONDE_IOC_ERROR
 */
struct sonde_session {
	struct kref refs;
	struct sonde_owner owner;
	struct mutex lock;
	struct mutex dump_lock;
	enum sonde_state state;
	struct sonde_loaded *loaded;
	u64 id;
	u64 load_time;
	u64 duration;
	char name[SONDE_NAME_BYTES];
	char label[SONDE_LABEL_BYTES];
	struct list_head link;
	struct file *reader;
	struct pid *reader_pid;
	bool persistent;
	bool finish_asked;
	uid_t stopper;
	wait_queue_head_t waiters;
	struct hrtimer deadline;
	struct work_struct auto_stop;
	struct work_struct wake;
	u32 errors_taken;
};

static inline enum sonde_state
sonde_session_state(const struct sonde_session *session)
{
	/* Pairs with the release in session.c. */
	return smp_load_acquire(&session->state);
}

static inline struct sonde_run *sonde_session_run(struct sonde_session *session)
{
	if (sonde_session_state(session) == SONDE_STATE_NEW)
		return NULL;
	return &session->loaded->run;
}

/* session.c */
struct sonde_session *sonde_session_create(struct file *reader);
void sonde_session_put(struct sonde_session *session);
/* Only one file at a time reads a session's rings. */
int sonde_session_become_reader(struct sonde_session *session,
				struct file *file);
void sonde_session_release_reader(struct sonde_session *session);

/* The ioctls. The table in device.c says when each is called, and how. */
int sonde_session_load(struct sonde_session *session, void *load);
int sonde_session_start(struct sonde_session *session, void *reason);
int sonde_session_stop(struct sonde_session *session, void *unused);
int sonde_session_stop_all(struct sonde_session *viewer, void *unused);
int sonde_session_finish(struct sonde_session *session, void *unused);
int sonde_session_forget(struct sonde_session *session, void *unused);

/*
 * registry.c. Admit checks a request's name and label, and copies them to the
 * session.
 */
int sonde_registry_admit(struct sonde_session *session,
			 struct sonde_load *load);
/*
 * Makes it SONDE_STATE_LOADED, unless its name or the last free slot was taken
 * meanwhile.
 */
int sonde_registry_add(struct sonde_session *session,
		       struct sonde_reason *reason);
void sonde_registry_remove(struct sonde_session *session);
void sonde_registry_note_reader(struct sonde_session *session, struct pid *pid);
/* A reference to the first session with an id in this range, or NULL. */
struct sonde_session *sonde_registry_get(const struct sonde_owner *viewer,
					 u64 first, u64 last);
/*
 * Calls @action, under the registry's lock, for each session that @viewer may
 * see. Returns how often it was true, and sets @newest to the highest id so far.
 */
int sonde_registry_for_each(const struct sonde_owner *viewer,
			    bool (*action)(struct sonde_session *session),
			    u64 *newest);
int sonde_registry_list(struct sonde_session *viewer, void *info);

/* audit.c */
void sonde_log_start(const struct sonde_session *session);
void sonde_log_stop(const struct sonde_session *session);

/* query.c */
int sonde_query_status(struct sonde_session *session, void *status);
int sonde_query_error(struct sonde_session *session, void *error);
int sonde_query_probes(struct sonde_session *session, void *query);
int sonde_query_array(struct sonde_session *session, void *query);
int sonde_query_globals(struct sonde_session *session, void *buffer);
int sonde_query_metadata(struct sonde_session *session, void *buffer);
int sonde_query_file(struct sonde_session *session, void *query);
int sonde_query_file_number(struct sonde_session *session, void *query);
int sonde_query_unwind_request(struct sonde_session *session, void *request);
int sonde_add_unwind_table(struct sonde_session *session, void *table);

/* load.c */
struct sonde_loaded *sonde_load(const struct sonde_owner *owner,
				struct sonde_load *load);
void sonde_unload(struct sonde_loaded *loaded);

/* lockdown.c. What a verified program would show of the kernel, or NULL. */
const char *sonde_kernel_exposure(const struct sonde_program *program);
int sonde_check_lockdown(const char *lockdown_reason,
			 struct sonde_reason *reason);

/* device.c */
int sonde_device_init(void);
void sonde_device_exit(void);

/* params.c. Init checks the parameters, and sets the quotas from them. */
int sonde_params_init(void);
void sonde_get_info(struct sonde_info *info);
u32 sonde_max_sessions(void);
bool sonde_fast_unwind(void);

#endif
