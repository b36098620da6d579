// SPDX-License-Identifier: GPL-2.0
/* A line in the kernel's log for each start and stop. Process context. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/ratelimit.h>
#include <linux/user_namespace.h>

#include "session/session.h"

static const struct {
	const char *text;
	bool by_user; /* the log names who asked */
} reasons[] = {
	[SONDE_STOP_ASKED] = { "asked", true },
	[SONDE_STOP_EXIT] = { "the script exited" },
	[SONDE_STOP_TIME] = { "its time was up" },
	[SONDE_STOP_ALL] = { "emergency stop", true },
	[SONDE_STOP_CLOSED] = { "abandoned", true },
	[SONDE_STOP_UNATTACHED] = { "its probes were not attached" },
	[SONDE_STOP_ERRORS] = { "run-time error" },
	[SONDE_STOP_SKIPPED] = { "too many skipped hits" },
	[SONDE_STOP_OVERLOAD] = { "overload" },
};

/* Keeps an unprivileged user from flooding the log. Omitted lines are counted. */
static DEFINE_RATELIMIT_STATE(unpriv_rate, 60 * HZ, 240);

static void log_event(const struct sonde_session *session, const char *event)
{
	if (!session->owner.admin &&
	    !___ratelimit(&unpriv_rate, "sonde: unprivileged sessions"))
		return;
	pr_info("session %llu (%s) of uid %u %s; script: %s\n", session->id,
		session->name[0] ? session->name : "-",
		from_kuid_munged(&init_user_ns, session->owner.uid), event,
		session->label);
}

void sonde_log_start(const struct sonde_session *session)
{
	char event[32];

	snprintf(event, sizeof(event), "started by pid %d", current->tgid);
	log_event(session, event);
}

void sonde_log_stop(const struct sonde_session *session)
{
	u32 cause = READ_ONCE(session->loaded->run.store.stop_cause);
	char event[64];
	int length = scnprintf(event, sizeof(event), "stopped: %s",
			       reasons[cause].text);

	if (reasons[cause].by_user)
		snprintf(event + length, sizeof(event) - length, " by uid %u",
			 READ_ONCE(session->stopper));
	log_event(session, event);
}
