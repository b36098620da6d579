// SPDX-License-Identifier: GPL-2.0
/* Counts a session's skipped hits and errors, and stops it. */
#include "runtime/context.h"

bool sonde_stop(struct sonde_run *run, enum sonde_stop_cause cause)
{
	bool first = !cmpxchg(&run->store.stop_cause, SONDE_STOP_NONE, cause);

	/* First, since irq_work_queue() may itself be probed. */
	WRITE_ONCE(run->running, 0);
	if (first)
		irq_work_queue(&run->notify);
	return first;
}

static void count_skips(struct sonde_run *run, enum sonde_skip cause, u64 hits)
{
	atomic64_add(hits, &run->skipped[cause]);
	/*
	 * The script is not to blame for these, so they do not count against
	 * MAXSKIPPED.
	 */
	if (cause == SONDE_SKIP_RETURN || cause == SONDE_SKIP_IDLE ||
	    cause == SONDE_SKIP_KPROBE || cause == SONDE_SKIP_UNPRIVILEGED ||
	    cause == SONDE_SKIP_WORK)
		return;
	if (atomic64_add_return(hits, &run->skipped_limited) >
	    run->limits.maxskipped)
		sonde_stop(run, SONDE_STOP_SKIPPED);
}

void sonde_skip(struct sonde_probe *probe, enum sonde_skip cause, u64 hits)
{
	atomic64_add(hits, &probe->skipped);
	count_skips(probe->run, cause, hits);
}

void sonde_skip_chain(struct sonde_probe *probe, enum sonde_skip cause,
		      u64 hits)
{
	struct sonde_probe *at;
	u64 all = 0;

	for (at = probe; at; at = at->next, all += hits)
		atomic64_add(hits, &at->skipped);
	if (all)
		count_skips(probe->run, cause, all);
}

void sonde_keep_error(struct sonde_ctx *ctx, enum sonde_fault fault)
{
	struct sonde_run *run = ctx->run;
	u64 count = atomic64_inc_return(&run->errors);

	if (count <= SONDE_KEPT_ERRORS) {
		struct sonde_error_slot *slot = &run->kept_errors[count - 1];

		slot->error.fault = fault;
		slot->error.origin = ctx->origin;
		slot->error.probe = ctx->probe->index;
		slot->error.value = ctx->caller.fault_value;
		if (fault == SONDE_FAULT_SCRIPT)
			memcpy(slot->error.text, ctx->fault_text,
			       strlen((char *)ctx->fault_text));
		smp_store_release(&slot->ready, true);
	}
	if (count <= run->limits.maxerrors)
		return;
	sonde_stop(run, SONDE_STOP_ERRORS);
	/* An error makes the session fail even if it was already stopping. */
	WRITE_ONCE(run->store.stop_cause, SONDE_STOP_ERRORS);
}
