/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trial is a random session whose every count can be checked, and a worker
 * process that does a known amount of work under it.
 *
 * Each handler adds 1 to an array, counts the hit if it is the worker's, and
 * may print. Only the first of these can wait and so be skipped, which makes a
 * hit show in all of them or in none.
 */
#ifndef TRIAL_H
#define TRIAL_H

#include "common.h"

#define MOST_PROBES 16
#define MOST_RINGS 16
#define UNKNOWN (-1)

enum ending {
	ENDS_STOPPED,
	ENDS_PAUSED, /* likewise, but its owner sleeps through part of the work */
	ENDS_BY_EXIT,
	ENDS_BY_ERROR,
	ENDS_CLOSED, /* without a stop */
	ENDS_KILLED,
	ENDS_KILLED_STARTING,
	ENDINGS
};

enum array_kind {
	PERCPU_COUNTER,
	PERCPU_STATISTIC,
	SHARED_COUNTER,
	SHARED_STATISTIC,
	WRAPPING,
	ARRAY_KINDS
};

enum key_kind {
	KEY_NUMBER,
	KEY_NAME,
	KEY_KERNEL_STACK,
	KEY_USER_STACK, /* by frame pointer */
	KEY_UNWOUND_STACK,
	KEY_KINDS
};

struct expectation {
	long fired; /* in all, or UNKNOWN */
	long own; /* by the worker, or UNKNOWN */
	__u32 array;
	bool prints;
	__u64 records; /* read so far */
};

struct trial {
	/* The caller's to fill in. */
	const struct system_call *call; /* that no other trial is using */
	enum ending ending;
	bool guarded; /* against overload */
	bool named; /* it is left and joined again, so it must not be killed */
	bool shares_points; /* its probes may be at busy points, and in modules */

	long rounds, forks, last_round;
	pid_t worker;
	int channel, program, fd;
	struct build b;
	enum key_kind keys[ARRAY_KINDS];
	struct expectation expected[MOST_PROBES];
	struct sonde_ring_header *rings[MOST_RINGS];
	__u32 ring_count;

	/* As trial_query() last found them. */
	struct sonde_status status;
	struct sonde_probe_status probes[MOST_PROBES];
	__u64 totals[ARRAY_KINDS], rows[ARRAY_KINDS], own[MOST_PROBES];
};

/* trial.c. The steps give 0 or an errno. */
void trial_begin(struct trial *t);
int trial_open(struct trial *t);
int trial_load(struct trial *t);
int trial_map(struct trial *t);
int trial_start(struct trial *t);
int trial_rejoin(struct trial *t);
int trial_work(struct trial *t);
int trial_query(struct trial *t);
int trial_finish(struct trial *t);
int trial_close(struct trial *t);
void trial_end(struct trial *t);

/* plan.c: between trial_begin() and trial_load(). */
void plan_begin(struct trial *t);
void plan_probe(struct trial *t, __u16 kind, enum array_kind array,
		enum key_kind key);
/* The array that holds, by probe, the hits that were the worker's. */
#define OWN_ARRAY ARRAY_KINDS
void plan_end(struct trial *t);
long probed_function(long round);

/* counts.c */
void read_rings(struct trial *t);
int read_arrays(struct trial *t);
/* After trial_finish() and then trial_query(). */
void check_counts(struct trial *t);

#endif
