/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Budgets and locks: what keeps a handler's time bounded.
 *
 * A handler runs with interrupts off, or alone in its session. It cannot use
 * the kernel's spin locks: they may be probed, and they wait for ever. These
 * are inline, and a wait is paid from the caller's budget like any other work.
 *
 * Lock order:
 *	session locks, by number
 *	  one array's index lock
 *	    one of that array's shard locks
 */
#ifndef SONDE_STORE_LOCK_H
#define SONDE_STORE_LOCK_H

#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/kernel.h>

#include "uapi/sonde.h"

/*
 * Work is counted in units of about one machine instruction, never by a clock,
 * so that a script that passes on a quiet host also passes on a busy one.
 */
#ifndef SONDE_WORK
#define SONDE_WORK 15000000L
#endif
/* A handler starts with this much of it, and is timed if it asks for more. */
#define SONDE_FIRST_WORK (SONDE_WORK / 600)

/* Functions that running code calls return 0, an enum sonde_fault, or: */
enum {
	SONDE_END_BUSY = 128, /* gave up on a lock: the hit is skipped */
	SONDE_END_STARVED, /* the CPU's budget is used up: skipped too */
	SONDE_END_CANCELLED, /* the session stopped while it waited or worked */
	SONDE_END_HALT,
	SONDE_END_CALL, /* not an end: the code wants another function run */
};

struct sonde_session_lock {
	atomic_t state;
	u64 turn; /* counts owners */
} ____cacheline_aligned;

/* Requests to a session. A long handler gives up on those in its abort_on. */
#define SONDE_REQUEST_STOP 1
#define SONDE_REQUEST_FORGET 2
#define SONDE_REQUEST_ABORT 4 /* a stop that cannot wait for a report */

/* What all users of a session's arrays have in common. */
struct sonde_store {
	struct sonde_session_lock locks[SONDE_LOCKS];
	/* A block of memory for each CPU that was ever online. It only grows. */
	void **cpu_blocks;
	u32 cpu_block_count;
	u32 stop_cause; /* enum sonde_stop_cause */
	atomic_t requests;
	/* The worker while it is between two steps, and the locks that it has. */
	const struct task_struct *paused;
	u64 paused_locks;
};

/*
 * In sonde_caller.needs_cleanup: if it is alone there, only a ring has to be
 * closed.
 */
#define SONDE_CLEANUP_RING 2

struct sonde_caller;

/**
 * struct sonde_budget_ops - how a caller's budget is refilled
 * @refill: brings its work back to 0 or more, by sonde_grant(), or returns why
 *	not. Without @may_pause, it holds a spin lock or is waiting for a lock.
 * @settle: optional; called when a handler that was granted more ends, having
 *	spent @work
 */
struct sonde_budget_ops {
	int (*refill)(struct sonde_caller *caller, bool may_pause);
	void (*settle)(struct sonde_caller *caller, long work);
};

/**
 * struct sonde_caller - one running handler, as the store sees it
 * @work: what is left of its budget
 * @owned: session locks that it owns
 * @cpu_block: its CPU's block of memory
 * @needs_cleanup: it changed something that must be reset when it ends
 * @dst_size: size of the string or stack that the next call writes
 * @key: the key for the next call, as array.h lays it out
 * @shared: session locks that it shares
 * @store: its session's
 * @fault_value: says more about the last fault
 * @budget: gives it more work
 * @granted: what that has given it, beyond SONDE_FIRST_WORK
 * @waited: the work that it has spent on waiting
 * @since: when it turned out to take long, by sched_clock(); or 0
 * @gave_up_turn: the turn of a lock that sonde_wait_for_owner() last gave up on
 * @abort_on: the SONDE_REQUEST_* that make it give up
 * @nested: it interrupted a handler, which may hold any lock, so it cannot wait
 * @exiting: it is the one that stopped the session
 * @dropped: updates lost to full arrays, ever
 */
struct sonde_caller {
	long work;
	u64 owned;
	void *cpu_block;
	u32 needs_cleanup;
	u32 dst_size;
	u64 key[SONDE_MAX_KEYS * 2];
	u64 shared;
	struct sonde_store *store;
	u64 fault_value;
	const struct sonde_budget_ops *budget;
	long granted;
	long waited;
	u64 since;
	u64 gave_up_turn;
	u8 abort_on;
	bool nested;
	bool exiting;
	u64 dropped;
};

int sonde_refill(struct sonde_caller *caller);

static inline void sonde_grant(struct sonde_caller *caller, long work)
{
	caller->granted += work;
	caller->work += work;
	caller->needs_cleanup = true;
}

/* By the handler that is running, or that ended last. */
static inline long sonde_work_spent(const struct sonde_caller *caller)
{
	return SONDE_FIRST_WORK + caller->granted - caller->work;
}

/* In a thread this may turn interrupts on and sleep, so hold no spin lock. */
static inline int sonde_spend(struct sonde_caller *caller, long work)
{
	caller->work -= work;
	return likely(caller->work >= 0) ? 0 : sonde_refill(caller);
}

static inline int sonde_spend_atomic(struct sonde_caller *caller, long work)
{
	caller->work -= work;
	return likely(caller->work >= 0) ?
		       0 :
		       caller->budget->refill(caller, false);
}

static inline bool sonde_must_give_up(const struct sonde_caller *caller)
{
	return atomic_read(&caller->store->requests) & caller->abort_on;
}

static inline int sonde_fault(struct sonde_caller *caller,
			      enum sonde_fault fault, u64 value)
{
	caller->fault_value = value;
	return fault;
}

/* One turn of a spin loop. */
int sonde_wait(struct sonde_caller *caller);

struct sonde_spin {
	unsigned long taken;
};

static inline bool sonde_spin_is_taken(const struct sonde_spin *lock)
{
	/* Pairs with sonde_spin_unlock(). */
	return smp_load_acquire(&lock->taken);
}

static __always_inline bool sonde_spin_try(struct sonde_spin *lock)
{
	bool taken = test_and_set_bit_lock(0, &lock->taken);

	/* Pairs with the barrier in view.c's free_rows(). */
	smp_mb__after_atomic();
	return !taken;
}

static __always_inline void sonde_spin_unlock(struct sonde_spin *lock)
{
	/* Pairs with sonde_spin_try(). */
	smp_store_release(&lock->taken, 0);
}

int sonde_spin_contend(struct sonde_caller *caller, struct sonde_spin *lock);

static inline int sonde_spin_lock(struct sonde_caller *caller,
				  struct sonde_spin *lock)
{
	return sonde_spin_try(lock) ? 0 : sonde_spin_contend(caller, lock);
}

int sonde_lock(struct sonde_caller *caller, u64 shared, u64 own);
/* For a caller that has the session to itself. */
void sonde_lock_all(struct sonde_caller *caller);
/*
 * Waits for a lock's current owner to finish, at most once for each owner. True
 * if it did.
 */
bool sonde_wait_for_owner(struct sonde_caller *caller, u32 number);
/* Releases the session locks, and resets the caller for its next hit. */
void sonde_caller_cleanup(struct sonde_caller *caller);

#endif
