// SPDX-License-Identifier: GPL-2.0
/* The session locks, and waiting for a lock within the work budget. */
#include <linux/bitops.h>
#include <linux/sched.h>

#include "store/lock.h"

/* The rest of a session lock's state counts those that share it. */
#define OWNED (1 << 30)
#define WANTED (1 << 29) /* blocks new readers, so a writer gets in */

#define LOCK_WORK 40
/* The instructions of a spin loop's turn. */
#define TURN_WORK 80
/*
 * The most that a hit spends on waiting, so that it has work left once it gets
 * its locks.
 */
#define MAX_WAIT_WORK (SONDE_WORK / 2)

int sonde_refill(struct sonde_caller *caller)
{
	return caller->budget->refill(caller, true);
}

int sonde_wait(struct sonde_caller *caller)
{
	int i;

	if (caller->nested || caller->waited >= MAX_WAIT_WORK ||
	    sonde_spend_atomic(caller, TURN_WORK))
		return SONDE_END_BUSY;
	caller->waited += TURN_WORK;
	caller->needs_cleanup = true;
	/* This makes the longest wait last about as long as the ceiling. */
	for (i = 0; i < 4; i++)
		cpu_relax();
	return 0;
}

int sonde_spin_contend(struct sonde_caller *caller, struct sonde_spin *lock)
{
	int err;

	do {
		err = sonde_wait(caller);
	} while (!err && (sonde_spin_is_taken(lock) || !sonde_spin_try(lock)));
	return err;
}

static bool cancelled(const struct sonde_caller *caller)
{
	return READ_ONCE(caller->store->stop_cause) && !caller->exiting;
}

/*
 * Whether the caller interrupted the paused worker that holds the lock. Waiting
 * would be in vain.
 */
static bool interrupted_holder(const struct sonde_caller *caller, u32 number)
{
	const struct sonde_store *store = caller->store;

	return READ_ONCE(store->paused) == current &&
	       store->paused_locks & BIT_ULL(number);
}

static int wait_for(struct sonde_caller *caller, u32 number)
{
	return interrupted_holder(caller, number) ? SONDE_END_BUSY :
						    sonde_wait(caller);
}

static bool try_lock(struct sonde_session_lock *lock, bool own)
{
	int state = atomic_read(&lock->state);

	if (!own)
		return !(state & (OWNED | WANTED)) &&
		       atomic_try_cmpxchg_acquire(&lock->state, &state,
						  state + 1);
	if (!(state & ~WANTED))
		return atomic_try_cmpxchg_acquire(&lock->state, &state, OWNED);
	if (!(state & WANTED))
		atomic_or(WANTED, &lock->state);
	return false;
}

static int take(struct sonde_caller *caller, u32 number, bool own)
{
	struct sonde_session_lock *lock = &caller->store->locks[number];

	while (!try_lock(lock, own)) {
		int err = cancelled(caller) ? SONDE_END_CANCELLED :
					      wait_for(caller, number);

		if (err) {
			/* Any other waiting writer sets the bit again. */
			if (own)
				atomic_andnot(WANTED, &lock->state);
			return err;
		}
	}
	if (own) {
		WRITE_ONCE(lock->turn, lock->turn + 1);
		caller->owned |= BIT_ULL(number);
	} else {
		caller->shared |= BIT_ULL(number);
	}
	return 0;
}

int sonde_lock(struct sonde_caller *caller, u64 shared, u64 own)
{
	u64 held = caller->owned | caller->shared;
	u64 wanted = shared | own;

	if (held) {
		if ((own & ~caller->owned) || (shared & ~held))
			return SONDE_FAULT_LOCKING;
		return 0;
	}
	caller->needs_cleanup = true;
	for (; wanted; wanted &= wanted - 1) {
		u32 number = __ffs64(wanted);
		int err = take(caller, number, own & BIT_ULL(number));

		if (err)
			return err;
		caller->work -= LOCK_WORK;
	}
	/* The last owner may have printed the final report and called exit. */
	return cancelled(caller) ? SONDE_END_CANCELLED : 0;
}

void sonde_lock_all(struct sonde_caller *caller)
{
	u32 i;

	for (i = 0; i < SONDE_LOCKS; i++)
		caller->store->locks[i].turn++;
	caller->owned = ~0ull;
	caller->needs_cleanup = true;
}

bool sonde_wait_for_owner(struct sonde_caller *caller, u32 number)
{
	struct sonde_session_lock *lock = &caller->store->locks[number];
	u64 turn = READ_ONCE(lock->turn);

	if (caller->owned & BIT_ULL(number))
		return true;
	while ((atomic_read_acquire(&lock->state) & OWNED) &&
	       READ_ONCE(lock->turn) == turn) {
		if (caller->gave_up_turn == turn ||
		    caller->waited > MAX_WAIT_WORK / 2 ||
		    wait_for(caller, number)) {
			caller->gave_up_turn = turn;
			return false;
		}
	}
	return true;
}

void sonde_caller_cleanup(struct sonde_caller *caller)
{
	struct sonde_session_lock *locks = caller->store->locks;

	for (; caller->owned; caller->owned &= caller->owned - 1)
		atomic_fetch_andnot_release(
			OWNED, &locks[__ffs64(caller->owned)].state);
	for (; caller->shared; caller->shared &= caller->shared - 1)
		atomic_fetch_sub_release(1,
					 &locks[__ffs64(caller->shared)].state);
	if (caller->granted && caller->budget->settle)
		caller->budget->settle(caller, sonde_work_spent(caller));
	caller->work -= caller->granted;
	caller->granted = 0;
	caller->since = 0;
	caller->waited = 0;
	caller->exiting = false;
	caller->needs_cleanup = false;
}
