// SPDX-License-Identifier: GPL-2.0
/* A session's life cycle: load, start, stop, finish and destroy. */
#include <linux/cred.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "compat/compat.h"
#include "runtime/recording.h"
#include "session/session.h"

static void set_state(struct sonde_session *session, enum sonde_state state)
{
	lockdep_assert_held(&session->lock);
	/* Pairs with sonde_session_state(). */
	smp_store_release(&session->state, state);
	wake_up(&session->waiters);
}

/* Stops its handlers, with no lock and no wait. True for the first caller. */
static bool stop_handlers(struct sonde_session *session,
			  enum sonde_stop_cause cause)
{
	struct sonde_run *run = &session->loaded->run;

	if (!READ_ONCE(run->store.stop_cause))
		WRITE_ONCE(session->stopper,
			   from_kuid_munged(&init_user_ns, current_euid()));
	if (cause == SONDE_STOP_ALL || cause == SONDE_STOP_CLOSED)
		atomic_or(SONDE_REQUEST_ABORT, &run->store.requests);
	atomic_or(SONDE_REQUEST_STOP, &run->store.requests);
	return sonde_stop(run, cause);
}

/* @cause counts only if the session has none yet. */
static void stop(struct sonde_session *session, enum sonde_stop_cause cause)
{
	struct sonde_loaded *loaded = session->loaded;

	if (session->state != SONDE_STATE_RUNNING)
		return;
	stop_handlers(session, cause);
	hrtimer_cancel(&session->deadline);
	sonde_probes_collect(&loaded->probes, true);
	sonde_probes_detach(&loaded->probes);
	sonde_log_stop(session);
	set_state(session, SONDE_STATE_STOPPED);
}

static bool failed(const struct sonde_run *run)
{
	return READ_ONCE(run->store.stop_cause) >= SONDE_STOP_ERRORS;
}

/*
 * No handler runs again, so the ftrace instance is released before the results
 * are read.
 */
static void mark_finished(struct sonde_session *session)
{
	struct sonde_run *run = &session->loaded->run;

	sonde_recording_close(run->recording);
	run->recording = NULL;
	set_state(session, SONDE_STATE_FINISHED);
}

static void finish(struct sonde_session *session)
{
	struct sonde_probes *probes = &session->loaded->probes;

	if (session->state != SONDE_STATE_STOPPED)
		return;
	if (!failed(probes->run))
		sonde_probes_run(probes, SONDE_PROBE_END);
	/* An end handler can fail too. */
	if (failed(probes->run))
		sonde_probes_run(probes, SONDE_PROBE_ERROR);
	mark_finished(session);
}

/*
 * End handlers compute rates from the current time, so they run at once and not
 * when someone fetches the results. If there is a reader, though, they wait
 * until it has emptied the rings.
 */
static void auto_stop_work(struct work_struct *work)
{
	struct sonde_session *session =
		container_of(work, struct sonde_session, auto_stop);

	mutex_lock(&session->lock);
	stop(session, SONDE_STOP_ASKED);
	if (session->finish_asked || (session->persistent && !session->reader))
		finish(session);
	mutex_unlock(&session->lock);
}

static void wake_work(struct work_struct *work)
{
	wake_up(&container_of(work, struct sonde_session, wake)->waiters);
}

/*
 * A handler cannot wake a task, since it may run inside the scheduler or in an
 * NMI, so it queues this irq_work. That is a hard one on PREEMPT_RT too, where
 * a lazy one could be lost on a CPU that goes offline. The workqueue is
 * unbound, since this CPU may be too busy to run it.
 */
static void notify_work(struct irq_work *notify)
{
	struct sonde_loaded *loaded =
		container_of(notify, struct sonde_loaded, run.notify);
	struct sonde_session *session = loaded->session;

	if (READ_ONCE(loaded->run.store.stop_cause))
		queue_work(system_dfl_wq, &session->auto_stop);
	queue_work(system_dfl_wq, &session->wake);
}

static enum hrtimer_restart time_is_up(struct hrtimer *timer)
{
	struct sonde_session *session =
		container_of(timer, struct sonde_session, deadline);

	sonde_stop(&session->loaded->run, SONDE_STOP_TIME);
	return HRTIMER_NORESTART;
}

struct sonde_session *sonde_session_create(struct file *reader)
{
	struct sonde_session *session;
	int err;

	session = kzalloc(sizeof(*session), GFP_KERNEL_ACCOUNT);
	if (!session)
		return ERR_PTR(-ENOMEM);
	err = sonde_owner_init(&session->owner);
	if (err) {
		kfree(session);
		return ERR_PTR(err);
	}
	session->reader = reader;
	kref_init(&session->refs);
	mutex_init(&session->lock);
	mutex_init(&session->dump_lock);
	INIT_LIST_HEAD(&session->link);
	init_waitqueue_head(&session->waiters);
	hrtimer_setup(&session->deadline, time_is_up, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_HARD);
	INIT_WORK(&session->auto_stop, auto_stop_work);
	INIT_WORK(&session->wake, wake_work);
	return session;
}

/*
 * By now the session has stopped and left the registry. It has no reader and is
 * not persistent, so no end handler can run and queue the irq_work again.
 */
static void destroy(struct kref *refs)
{
	struct sonde_session *session =
		container_of(refs, struct sonde_session, refs);

	if (session->loaded) {
		irq_work_sync(&session->loaded->run.notify);
		cancel_work_sync(&session->auto_stop);
		cancel_work_sync(&session->wake);
		sonde_unload(session->loaded);
	}
	mutex_destroy(&session->dump_lock);
	mutex_destroy(&session->lock);
	kfree(session);
}

void sonde_session_put(struct sonde_session *session)
{
	kref_put(&session->refs, destroy);
}

int sonde_session_become_reader(struct sonde_session *session,
				struct file *file)
{
	int err = 0;

	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	if (session->reader) {
		err = -EBUSY;
	} else if (!session->persistent) {
		err = -ENOENT;
	} else {
		/*
		 * Wait for handlers that are evicting records. They run with
		 * interrupts off.
		 */
		WRITE_ONCE(session->loaded->run.unread, false);
		synchronize_rcu();
		session->errors_taken = 0;
		WRITE_ONCE(session->reader, file);
		sonde_registry_note_reader(session, task_tgid(current));
	}
	mutex_unlock(&session->lock);
	return err;
}

void sonde_session_release_reader(struct sonde_session *session)
{
	struct sonde_run *run = sonde_session_run(session);

	/* A stop may hold the lock, and wait for a report that nobody will read. */
	if (run && !session->name[0])
		atomic_or(SONDE_REQUEST_ABORT, &run->store.requests);
	mutex_lock(&session->lock);
	WRITE_ONCE(session->reader, NULL);
	sonde_registry_note_reader(session, NULL);
	if (session->persistent) {
		/*
		 * Handlers must see the reader's last update of each ring's
		 * tail.
		 */
		smp_store_release(&session->loaded->run.unread, true);
		if (session->state == SONDE_STATE_STOPPED)
			queue_work(system_dfl_wq, &session->auto_stop);
	} else {
		session->finish_asked = false;
		stop(session, SONDE_STOP_CLOSED);
		sonde_registry_remove(session);
	}
	mutex_unlock(&session->lock);
}

int sonde_session_load(struct sonde_session *session, void *data)
{
	struct sonde_load *load = data;
	struct sonde_loaded *loaded;
	int err;

	load->jited = false;
	load->estimate = (struct sonde_estimate){};
	load->reason = (struct sonde_reason){ .table = SONDE_NO_TABLE };
	err = sonde_registry_admit(session, load);
	if (err)
		return err;
	loaded = sonde_load(&session->owner, load);
	if (IS_ERR(loaded))
		return PTR_ERR(loaded);
	loaded->session = session;
	loaded->run.notify = IRQ_WORK_INIT_HARD(notify_work);
	session->loaded = loaded;
	session->duration = min_t(u64, load->duration, KTIME_MAX);
	err = sonde_registry_add(session, &load->reason);
	if (err) {
		session->loaded = NULL;
		sonde_unload(loaded);
	}
	load->id = session->id;
	return err;
}

static int attach_and_begin(struct sonde_session *session,
			    struct sonde_reason *reason)
{
	struct sonde_probes *probes = &session->loaded->probes;
	struct sonde_run *run = probes->run;
	int err = sonde_probes_attach(probes, false, reason);

	sonde_probes_collect(probes, false);
	if (err || READ_ONCE(run->store.stop_cause)) {
		/* No begin handler ran, so no end handler may. */
		stop(session, SONDE_STOP_UNATTACHED);
		mark_finished(session);
		return err ?: -EINTR;
	}
	sonde_probes_run(probes, SONDE_PROBE_BEGIN);
	sonde_begin_existing(probes);
	sonde_probes_collect(probes, false);
	if (fatal_signal_pending(current) || atomic_read(&run->store.requests))
		return -EINTR;
	if (READ_ONCE(run->store.stop_cause))
		return 0;
	/* What the begin handlers wrote comes before any other handler. */
	smp_store_release(&run->running,
			  run->unpriv ? SONDE_RUNS_UNPRIV : SONDE_RUNS);
	/* Pairs with the cmpxchg() in a concurrent sonde_stop(). */
	smp_mb();
	if (READ_ONCE(run->store.stop_cause))
		WRITE_ONCE(run->running, 0);
	return sonde_probes_attach(probes, true, reason);
}

int sonde_session_start(struct sonde_session *session, void *data)
{
	struct sonde_reason *reason = data;
	int err;

	reason->table = SONDE_NO_TABLE;
	/* The kernel may have been locked down since the load. */
	err = sonde_check_lockdown(session->loaded->lockdown_reason, reason);
	if (err)
		return err;
	if (READ_ONCE(session->loaded->run.store.stop_cause))
		return -EINTR;
	sonde_log_start(session);
	set_state(session, SONDE_STATE_RUNNING);
	err = attach_and_begin(session, reason);
	if (err) {
		stop(session, SONDE_STOP_UNATTACHED);
		return err;
	}
	if (session->duration)
		hrtimer_start(&session->deadline, session->duration,
			      HRTIMER_MODE_REL_HARD);
	if (session->name[0]) {
		session->persistent = true;
		kref_get(&session->refs);
		__module_get(THIS_MODULE);
	}
	return 0;
}

/* Stops the handlers, and aborts a START, before it waits for the lock. */
static int stop_and_lock(struct sonde_session *session,
			 enum sonde_stop_cause cause)
{
	stop_handlers(session, cause);
	if (mutex_lock_killable(&session->lock))
		return -EINTR;
	stop(session, cause);
	return 0;
}

int sonde_session_stop(struct sonde_session *session, void *unused)
{
	int err = stop_and_lock(session, SONDE_STOP_ASKED);

	if (!err)
		mutex_unlock(&session->lock);
	return err;
}

/*
 * A named session finishes in a worker, so that killing its reader loses no
 * results.
 */
int sonde_session_finish(struct sonde_session *session, void *unused)
{
	int err = stop_and_lock(session, SONDE_STOP_ASKED);

	if (err)
		return err;
	if (session->name[0]) {
		session->finish_asked = true;
		queue_work(system_dfl_wq, &session->auto_stop);
	} else {
		finish(session);
	}
	mutex_unlock(&session->lock);
	err = wait_event_killable(session->waiters,
				  sonde_session_state(session) ==
					  SONDE_STATE_FINISHED);
	return err ? -EINTR : 0;
}

static bool emergency_stop(struct sonde_session *session)
{
	return stop_handlers(session, SONDE_STOP_ALL);
}

/* Halts all of them first, so that a slow detach does not keep others running. */
int sonde_session_stop_all(struct sonde_session *viewer, void *unused)
{
	struct sonde_session *session;
	int stopped, err = 0;
	u64 id = 1, newest;

	stopped = sonde_registry_for_each(&viewer->owner, emergency_stop,
					  &newest);
	while (!err &&
	       (session = sonde_registry_get(&viewer->owner, id, newest))) {
		id = session->id + 1;
		err = wait_event_killable(session->waiters,
					  sonde_session_state(session) !=
						  SONDE_STATE_RUNNING);
		sonde_session_put(session);
	}
	return err ? -EINTR : stopped;
}

int sonde_session_forget(struct sonde_session *session, void *unused)
{
	bool persistent;
	int err;

	if (!session->name[0])
		return -EINVAL;
	atomic_or(SONDE_REQUEST_FORGET, &session->loaded->run.store.requests);
	err = stop_and_lock(session, SONDE_STOP_CLOSED);
	if (err)
		return err;
	persistent = session->persistent;
	session->persistent = false;
	if (!session->reader)
		session->finish_asked = false;
	sonde_registry_remove(session);
	mutex_unlock(&session->lock);
	/*
	 * The caller's file also holds the session and the module, so neither
	 * reference is the last.
	 */
	if (persistent) {
		sonde_session_put(session);
		module_put(THIS_MODULE);
	}
	return 0;
}
