// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "session.h"

static atomic_t sessions;

static void stop(struct sonde_session *session)
{
	struct sonde_loaded *loaded = session->loaded;

	lockdep_assert_held(&session->lock);
	if (session->state != SONDE_STATE_RUNNING)
		return;
	sonde_stop(&loaded->run, SONDE_STOP_ASKED);
	sonde_probes_collect(&loaded->probes, true);
	sonde_probes_detach(&loaded->probes);
	session->state = SONDE_STATE_STOPPED;
}

static void detach_work(struct work_struct *work)
{
	struct sonde_session *session =
		container_of(work, struct sonde_session, detach);

	mutex_lock(&session->lock);
	stop(session);
	mutex_unlock(&session->lock);
}

static void wake_work(struct work_struct *work)
{
	wake_up_interruptible(
		&container_of(work, struct sonde_session, wake)->readers);
}

/*
 * A handler can wake nobody: it may be inside the scheduler, or an NMI. This is
 * a hard interrupt on PREEMPT_RT too, whose thread for lazy work would strand it
 * on a CPU that goes offline. The workers are unbound, since this CPU may have
 * no time for them.
 */
static void bring_news(struct irq_work *news)
{
	struct sonde_loaded *loaded =
		container_of(news, struct sonde_loaded, run.news);
	struct sonde_session *session = loaded->session;

	if (READ_ONCE(loaded->run.store.stop_cause))
		queue_work(system_unbound_wq, &session->detach);
	queue_work(system_unbound_wq, &session->wake);
}

struct sonde_session *sonde_session_create(void)
{
	struct sonde_session *session;

	if (!atomic_add_unless(&sessions, 1, sonde_max_sessions()))
		return ERR_PTR(-EBUSY);
	session = kzalloc(sizeof(*session), GFP_KERNEL);
	if (!session) {
		atomic_dec(&sessions);
		return ERR_PTR(-ENOMEM);
	}
	mutex_init(&session->lock);
	init_waitqueue_head(&session->readers);
	INIT_WORK(&session->detach, detach_work);
	INIT_WORK(&session->wake, wake_work);
	return session;
}

void sonde_session_destroy(struct sonde_session *session)
{
	mutex_lock(&session->lock);
	stop(session);
	mutex_unlock(&session->lock);
	if (session->loaded) {
		irq_work_sync(&session->loaded->run.news);
		cancel_work_sync(&session->detach);
		cancel_work_sync(&session->wake);
		sonde_unload(session->loaded);
	}
	mutex_destroy(&session->lock);
	kfree(session);
	atomic_dec(&sessions);
}

int sonde_session_load(struct sonde_session *session, void *load)
{
	struct sonde_loaded *loaded = sonde_load(load);

	if (IS_ERR(loaded))
		return PTR_ERR(loaded);
	loaded->session = session;
	loaded->run.news = IRQ_WORK_INIT_HARD(bring_news);
	smp_store_release(&session->loaded, loaded);
	session->state = SONDE_STATE_LOADED;
	return 0;
}

int sonde_session_start(struct sonde_session *session, void *data)
{
	struct sonde_probes *probes = &session->loaded->probes;
	struct sonde_run *run = probes->run;
	struct sonde_reason *reason = data;
	int err;

	reason->table = SONDE_NO_TABLE;
	/* The kernel may have been locked down since the load. */
	err = sonde_check_lockdown(session->loaded->reveals, reason);
	if (err)
		return err;
	session->state = SONDE_STATE_RUNNING;
	err = sonde_probes_attach(probes, false, reason);
	sonde_probes_collect(probes, false);
	if (err) {
		/* No begin handler ran, so no end handler may. */
		stop(session);
		session->state = SONDE_STATE_FINISHED;
		return err;
	}
	sonde_probes_run(probes, SONDE_PROBE_BEGIN);
	sonde_probes_collect(probes, false);
	if (READ_ONCE(run->store.stop_cause))
		return 0;
	/* What the begin handlers wrote comes before any other handler. */
	smp_store_release(&run->running, true);
	err = sonde_probes_attach(probes, true, reason);
	if (err)
		stop(session);
	return err;
}

int sonde_session_stop(struct sonde_session *session, void *unused)
{
	stop(session);
	return 0;
}

static bool failed(const struct sonde_run *run)
{
	return READ_ONCE(run->store.stop_cause) >= SONDE_STOP_ERRORS;
}

int sonde_session_finish(struct sonde_session *session, void *unused)
{
	struct sonde_probes *probes = &session->loaded->probes;

	stop(session);
	session->state = SONDE_STATE_FINISHED;
	if (!failed(probes->run))
		sonde_probes_run(probes, SONDE_PROBE_END);
	/* An end handler can fail too. */
	if (failed(probes->run))
		sonde_probes_run(probes, SONDE_PROBE_ERROR);
	return 0;
}
