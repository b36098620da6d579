/* SPDX-License-Identifier: GPL-2.0 */
/* A session, from its program's load to its end. Process context. */
#ifndef SONDE_SESSION_H
#define SONDE_SESSION_H

#include <linux/mutex.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "probe/probe.h"

/* All that SONDE_IOC_LOAD makes. */
struct sonde_loaded {
	struct sonde_run run;
	struct sonde_probes probes;
	struct sonde_session *session;
	u32 function_count;
	void *constants;
	void *array_memory;
	u64 charged;
	const char *reveals;
};

/**
 * struct sonde_session - an open /dev/sonde
 * @lock: held across each ioctl. Those take other tasks' mmap_lock, and fault
 *	pages in, so mmap and poll do without it.
 * @state: enum sonde_state, as far as the ioctls have taken it
 * @loaded: set once, with a release
 * @readers: in poll
 * @detach: takes the probes off a session that stopped by itself, which must
 *	not wait for a tool that may be stopped
 * @wake: wakes @readers, whose lock a hard interrupt may not take on PREEMPT_RT
 * @errors_taken: by SONDE_IOC_ERROR
 */
struct sonde_session {
	struct mutex lock;
	enum sonde_state state;
	struct sonde_loaded *loaded;
	wait_queue_head_t readers;
	struct work_struct detach;
	struct work_struct wake;
	u32 errors_taken;
};

static inline struct sonde_run *sonde_session_run(struct sonde_session *session)
{
	struct sonde_loaded *loaded = smp_load_acquire(&session->loaded);

	return loaded ? &loaded->run : NULL;
}

/* session.c */
struct sonde_session *sonde_session_create(void);
void sonde_session_destroy(struct sonde_session *session);

/* The ioctls. Each is called in a state that allows it; all but FILE, locked. */
int sonde_session_load(struct sonde_session *session, void *load);
int sonde_session_start(struct sonde_session *session, void *reason);
int sonde_session_stop(struct sonde_session *session, void *unused);
int sonde_session_finish(struct sonde_session *session, void *unused);

/* query.c */
int sonde_query_status(struct sonde_session *session, void *status);
int sonde_query_error(struct sonde_session *session, void *error);
int sonde_query_probes(struct sonde_session *session, void *query);
int sonde_query_array(struct sonde_session *session, void *query);
int sonde_query_file(struct sonde_session *session, void *query);
int sonde_query_number(struct sonde_session *session, void *query);
int sonde_query_news(struct sonde_session *session, void *news);
int sonde_give_table(struct sonde_session *session, void *table);

/* load.c */
struct sonde_loaded *sonde_load(struct sonde_load *load);
void sonde_unload(struct sonde_loaded *loaded);

/* lockdown.c. What a verified program would show of the kernel, or NULL. */
const char *sonde_reveals(const struct sonde_program *program);
int sonde_check_lockdown(const char *reveals, struct sonde_reason *reason);

/* device.c */
int sonde_device_init(void);
void sonde_device_exit(void);

/* main.c */
void sonde_get_info(struct sonde_info *info);
u32 sonde_max_sessions(void);

#endif
