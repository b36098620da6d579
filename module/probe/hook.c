// SPDX-License-Identifier: GPL-2.0
/* What the kinds of probe share: checks of a probe's fields, and a hook's state. */
#include <linux/sched/signal.h>

#include "probe/probe.h"

const char *sonde_no_value_problem(const struct sonde_program *program,
				   const struct sonde_probe_desc *desc)
{
	return desc->value || desc->extra ? "it takes no value" : NULL;
}

const char *sonde_address_problem(const struct sonde_program *program,
				  const struct sonde_probe_desc *desc)
{
	return desc->value < TASK_SIZE_MAX ?
		       "its address is not in the kernel" :
		       NULL;
}

const char *sonde_only_address_problem(const struct sonde_program *program,
				       const struct sonde_probe_desc *desc)
{
	return desc->extra ? "it takes only an address" :
			     sonde_address_problem(program, desc);
}

const char *sonde_maxactive_problem(const struct sonde_probe_desc *desc)
{
	if (!desc->extra || desc->extra > SONDE_MAX_ACTIVE)
		return "maxactive must be from 1 to 65536";
	return NULL;
}

static const char *explain(int err)
{
	switch (err) {
	case -ENOENT:
		return "it is gone, or is not a function that ftrace can hook";
	case -EINVAL:
		return "the kernel does not allow a probe there";
	case -EILSEQ:
		return "no instruction starts there";
	case -EBUSY:
		return "something else is patching that code";
	case -ENODEV:
		return "this machine cannot sample that event; a virtual one may have no hardware counters";
	case -EUSERS:
		return "the hardware's counters are all in use";
	case -ENOTSUPP:
		return "the kernel cannot probe the instruction there";
	case -ENOEXEC:
		return "it is an AVX instruction, which the kernel may get wrong";
	case -ESTALE:
		return "a live patch has replaced that function; probe its entry or its return, or the code in the patch's module";
	case -EIO:
		return "its file system does not allow probes";
	case -ENOMEM:
		return "the kernel is out of memory";
	default:
		return "the kernel refused it";
	}
}

int sonde_record_attach(struct sonde_group *group, struct sonde_hook *hook,
			int err)
{
	struct sonde_probe *probe;

	hook->attached = !err;
	for (probe = hook->probe; probe; probe = probe->next) {
		probe->state = err ? SONDE_PROBE_LEFT_OUT :
				     SONDE_PROBE_ATTACHED;
		probe->error = -err;
		/* Running out of memory is no reason to trace less. */
		if (err == -ENOMEM ||
		    (err && !(probe->desc.flags & SONDE_PROBE_OPTIONAL)))
			return sonde_refuse(group->set->reason, err,
					    SONDE_TABLE_PROBES, probe->index,
					    "%s (error %d)", explain(err),
					    -err);
	}
	return 0;
}

bool sonde_interrupted(const struct sonde_group *group)
{
	sigset_t pending;

	if (atomic_read(&group->set->run->store.requests))
		return true;
	sigorsets(&pending, &current->pending.signal,
		  &current->signal->shared_pending.signal);
	return sigtestsetmask(&pending, sigmask(SIGKILL) | sigmask(SIGINT) |
						sigmask(SIGTERM) |
						sigmask(SIGHUP));
}

int sonde_attach_each(struct sonde_group *group,
		      int (*attach)(struct sonde_group *group, void *hook))
{
	struct sonde_hook *hook;
	int err;

	sonde_for_each_hook(hook, group)
	{
		if (sonde_interrupted(group))
			return -EINTR;
		err = sonde_record_attach(group, hook, attach(group, hook));
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

void sonde_mark_gone(struct sonde_probes *set, struct sonde_hook *hook)
{
	struct sonde_probe *probe;

	for (probe = hook->probe; probe; probe = probe->next) {
		if (probe->state == SONDE_PROBE_ATTACHED)
			atomic_inc(&set->gone);
		WRITE_ONCE(probe->state, SONDE_PROBE_GONE);
	}
}

void sonde_mark_silenced(struct sonde_probes *set, struct sonde_hook *hook,
			 enum sonde_silence cause)
{
	struct sonde_probe *probe;

	for (probe = hook->probe; probe; probe = probe->next)
		WRITE_ONCE(probe->silenced, cause);
	for (probe = hook->probe->entry; probe; probe = probe->next)
		if (hook->probe->entry->uses_return_hook)
			WRITE_ONCE(probe->silenced, cause);
	atomic_or(BIT(cause), &set->silenced);
}
