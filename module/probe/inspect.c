// SPDX-License-Identifier: GPL-2.0
/*
 * Merges or dumps an array for an ioctl or the worker, in short turns under its
 * lock.
 */
#include <linux/delay.h>

#include "probe/hit.h"
#include "probe/inspect.h"
#include "runtime/cost/budget.h"

static void end_turn(struct sonde_hit *hit)
{
	sonde_caller_cleanup(&hit->ctx->caller);
	sonde_leave(hit);
}

static int take_turn(struct sonde_hit *hit, struct sonde_run *run,
		     const struct sonde_array *array)
{
	struct sonde_caller *caller;

	if (!sonde_borrow_context(hit, run))
		return -ENOMEM;
	caller = &hit->ctx->caller;
	/*
	 * A hit's budget is refilled only once, so this is all that the turn
	 * gets.
	 */
	sonde_grant(caller, SONDE_STEP_WORK);
	/* The end of the session is no reason to give up. */
	caller->exiting = true;
	if (!sonde_lock(caller, 0, BIT_ULL(array->lock)))
		return 0;
	end_turn(hit);
	/* The lock's owner may be a report that needs this very CPU. */
	usleep_range(USEC_PER_MSEC, 2 * USEC_PER_MSEC);
	return -EAGAIN;
}

int sonde_inspect_merge(struct sonde_run *run, struct sonde_array *array,
			struct sonde_merge *at)
{
	struct sonde_hit hit;
	int err = take_turn(&hit, run, array);

	if (err)
		return err;
	err = sonde_array_merge(&hit.ctx->caller, array, at);
	end_turn(&hit);
	return err ? -EAGAIN : 0;
}

int sonde_inspect_dump(struct sonde_run *run, struct sonde_array *array,
		       u32 *cursor, u64 *rows, size_t *words)
{
	struct sonde_hit hit;
	int err = take_turn(&hit, run, array);

	if (err)
		return err;
	sonde_array_dump(&hit.ctx->caller, array, cursor, rows, words);
	end_turn(&hit);
	return *words || *cursor > array->capacity ? 0 : -EAGAIN;
}
