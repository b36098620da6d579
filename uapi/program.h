/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * A program: the tables that SONDE_IOC_LOAD takes.
 *
 * It holds no pointers. Whatever an instruction touches is named by an index
 * into a typed table, so checking the indices and types proves it safe.
 * Fields named "zero", and undefined flags, must be 0.
 */
#ifndef _UAPI_SONDE_PROGRAM_H
#define _UAPI_SONDE_PROGRAM_H

#include <linux/types.h>

#include "limits.h"
#include "opcodes.h"

enum sonde_table_id {
	SONDE_TABLE_INSNS, /* struct sonde_insn */
	SONDE_TABLE_OPERANDS, /* __u32 */
	SONDE_TABLE_FUNCTIONS, /* struct sonde_function_desc */
	SONDE_TABLE_SLOTS, /* struct sonde_type */
	SONDE_TABLE_NUMBERS, /* __s64 */
	/* __u32 offsets in CHARS: each an earlier text's, or past all earlier texts */
	SONDE_TABLE_TEXTS,
	SONDE_TABLE_CHARS, /* char; the last is NUL */
	SONDE_TABLE_GLOBALS, /* __s64: each one's first value */
	SONDE_TABLE_ARRAYS, /* struct sonde_array_desc */
	SONDE_TABLE_PROBES, /* struct sonde_probe_desc */
	SONDE_TABLE_END
};

enum sonde_kind {
	SONDE_INT = 1, /* size is 0 */
	SONDE_STRING, /* size in bytes, with the NUL */
	SONDE_STACK, /* size in frames */
	SONDE_STAT, /* an array's value only; size is 0 */
};

struct sonde_type {
	__u32 kind;
	__u32 size;
};

/* An integer, string or stack operand: a class, and an index within it. */
#define SONDE_OPERAND_SLOT 0x00000000u /* from the function's first slot */
#define SONDE_OPERAND_NUMBER 0x40000000u
#define SONDE_OPERAND_TEXT 0x80000000u
#define SONDE_OPERAND_CLASS 0xc0000000u

/**
 * struct sonde_insn - one instruction
 * @op: enum sonde_opcode
 * @count: its operands, which follow those of the instruction before it
 * @rescue: as an L operand, a later instruction that takes over after a fault,
 *	also a callee's. With 0 the fault goes to the caller, and from a handler
 *	to the session. Both try/catch and "drop the clause" are built on this.
 * @origin: the tool's number for a script position; struct sonde_error gives it back
 */
struct sonde_insn {
	__u16 op;
	__u16 count;
	__u32 rescue;
	__u32 origin;
};

#define SONDE_FUNCTION_HANDLER 1 /* for probes: no calls to it, no values */
#define SONDE_FUNCTION_RESULT 2

/**
 * struct sonde_function_desc - a handler, or a function that others call
 * @insns: its instructions, which follow those of the function before it
 * @slots: its slots, likewise: the result if it has one, the parameters, then
 *	locals. All but parameters start as 0, "" or no frames.
 * @params: how many parameters
 * @flags: SONDE_FUNCTION_*
 */
struct sonde_function_desc {
	__u32 insns;
	__u32 slots;
	__u32 params;
	__u32 flags;
};

/*
 * A session has 64 locks. LOCK takes a set of them, in order, until the handler
 * ends. A handler that holds any can ask again only for ones that it holds.
 * Begin, end and error handlers run alone and own them all.
 *
 * The owner of the last lock prints into the report ring, not its CPU's ring.
 */
#define SONDE_LOCKS 64
#define SONDE_LOCK_REPORT 63

#define SONDE_ARRAY_PERCPU 1 /* accumulated; for integers and statistics */
#define SONDE_ARRAY_WRAP 2 /* when full, the oldest row goes; not PERCPU */
#define SONDE_ARRAY_DROP 4 /* when full, count a drop instead of faulting */
/*
 * For a PERCPU array that a hit reads: merge it in the background, so that the
 * hit has little to merge.
 */
#define SONDE_ARRAY_PREMERGE 8

/* What a statistic keeps, in this order, after its count. */
#define SONDE_STAT_SUM 0x01
#define SONDE_STAT_MIN 0x02
#define SONDE_STAT_MAX 0x04
#define SONDE_STAT_SQUARES 0x08 /* two words, low then high */
#define SONDE_STAT_LOG 0x10 /* one of these two at most */
#define SONDE_STAT_LINEAR 0x20

/* Bucket 64 holds 0, 64 + n holds 2^(n-1) to 2^n - 1, 64 - n their negatives. */
#define SONDE_LOG_BUCKETS 128

/**
 * struct sonde_array_desc - an array, or with no keys a scalar
 * @rows: how many entries it holds
 * @flags: SONDE_ARRAY_*
 * @lock: the lock that a handler must own to walk or clear the array, and to do
 *	anything but ARRAY_ADD to a PERCPU one. The first such access merges
 *	the CPUs' values. From then on the handler sees that view and its own
 *	changes, so deleting what it printed loses nothing that came meanwhile.
 * @walks: how many walks can be under way at once
 * @stats: SONDE_STAT_*, for a statistic
 * @buckets: of its histogram, or 0
 * @low: a linear histogram's bucket 0 holds all that is less than this,
 * @step: each further one this many values, and the last all the rest
 * @value: its values' type
 * @columns: how many of @keys are used; the rest are zero
 * @zero: padding
 * @keys: the columns' types
 */
struct sonde_array_desc {
	__u32 rows;
	__u32 flags;
	__u32 lock;
	__u32 walks;
	__u32 stats;
	__u32 buckets;
	__s64 low;
	__s64 step;
	struct sonde_type value;
	__u32 columns;
	__u32 zero;
	struct sonde_type keys[SONDE_MAX_KEYS];
};

/*
 * Fields of struct sonde_probe_desc that a kind does not mention are 0. Probes
 * that share a hook run in the order of the table.
 */
enum sonde_probe_kind {
	SONDE_PROBE_BEGIN = 1, /* before any other probe fires */
	SONDE_PROBE_END, /* in SONDE_IOC_FINISH, unless the session failed */
	SONDE_PROBE_ERROR, /* in SONDE_IOC_FINISH, if it did */
	SONDE_PROBE_TIMER, /* @value: period in ns; @extra: jitter, +/- ns */
	SONDE_PROBE_PROFILE, /* on every CPU; @value: period, 0 for the tick's */
	SONDE_PROBE_FUNCTION, /* @value: a kernel function's address */
	SONDE_PROBE_KPROBE, /* @value: any kernel instruction's address */
	SONDE_PROBE_RETURN, /* as FUNCTION; @extra: most pending returns */
	SONDE_PROBE_TRACEPOINT, /* @value: its name's index in TEXTS */
	SONDE_PROBE_SYSCALL, /* @value: number, or SONDE_SYSCALL_ANY */
	SONDE_PROBE_SYSCALL_RETURN,
	/*
	 * An instruction in @file, in @process. @value: its offset in the file;
	 * @extra: that of its USDT semaphore, or 0. REGISTER gives the process's
	 * registers, and ARG its arguments if this is a function's start.
	 */
	SONDE_PROBE_USER,
	/*
	 * The return of the function at @value, likewise. It must be one that is
	 * called, and returns once, on the same stack. @extra: most calls of the
	 * session's that can wait with their arguments; @event: a semaphore, since
	 * all probes on one instruction must agree on that.
	 */
	SONDE_PROBE_USER_RETURN,
	/* In @process, after a fork or an exec, if its program is @file. */
	SONDE_PROBE_PROCESS_BEGIN,
	SONDE_PROBE_PROCESS_END, /* likewise, before its exit or an exec */
	/*
	 * On every CPU. @event and @value: perf_event_attr's type and config;
	 * @extra: events for each hit.
	 */
	SONDE_PROBE_PERF,
	SONDE_PROBE_KINDS
};

/* Sets of probe kinds, as masks. */
#define SONDE_KIND(name) (1u << SONDE_PROBE_##name)
/* Those that run alone, while no other probe of the session can fire. */
#define SONDE_KINDS_CONTROL \
	(SONDE_KIND(BEGIN) | SONDE_KIND(END) | SONDE_KIND(ERROR))
/* Those on the kernel's own code. */
#define SONDE_KINDS_KERNEL                                                \
	(SONDE_KIND(FUNCTION) | SONDE_KIND(KPROBE) | SONDE_KIND(RETURN) | \
	 SONDE_KIND(TRACEPOINT))
/* Those that have arguments for ARG. */
#define SONDE_KINDS_WITH_ARGS                            \
	(SONDE_KINDS_KERNEL | SONDE_KIND(SYSCALL) |      \
	 SONDE_KIND(SYSCALL_RETURN) | SONDE_KIND(USER) | \
	 SONDE_KIND(USER_RETURN))

static inline int sonde_kind_in(__u32 kind, __u32 kinds)
{
	return kind < SONDE_PROBE_KINDS && (kinds >> kind & 1);
}

#define SONDE_SYSCALL_ANY (~0ull) /* 64-bit and 32-bit calls alike */

/*
 * OPTIONAL suits the matches of a wildcard. Such a probe is left out if it
 * cannot be attached, and so is a function that has no ftrace site. Otherwise
 * that function gets a kprobe, and a failure fails SONDE_IOC_START. A return
 * probe always needs an ftrace site.
 */
#define SONDE_PROBE_OPTIONAL 1
#define SONDE_PROBE_COMPAT 2 /* a system call's number is the 32-bit one */
#define SONDE_PROBE_DESCENDANTS 4 /* of @process too; see sonde_limits.family */
#define SONDE_PROBE_FREQUENCY 8 /* a perf event's @extra is hits a second */
/*
 * PROCESS_BEGIN also fires for existing processes. Those handlers run after the
 * begin handlers and in the same way, but with that task's ids and, for root,
 * its memory.
 */
#define SONDE_PROBE_EXISTING 0x10
#define SONDE_PROBE_THREADS 0x20 /* PROCESS_BEGIN: for new threads */
/*
 * A session's ORDERED timers run one at a time, in the order in which they were
 * due. One that has to wait for its turn runs in the session's worker, a kernel
 * thread, and so does any that shares its period and jitter with a THREADED one.
 * There a handler can be preempted, and has the work budget of an end handler. It
 * sees the name and ids of the task that the timer interrupted, but no registers,
 * stacks or user memory.
 */
#define SONDE_PROBE_ORDERED 0x40
#define SONDE_PROBE_THREADED 0x80 /* only with ORDERED */

/**
 * struct sonde_probe_desc - one probe: an event, and the handler that it runs
 * @kind: enum sonde_probe_kind
 * @flags: SONDE_PROBE_OPTIONAL and the like
 * @handler: index of a function
 * @cookie: what COOKIE gives. With TEXT_AT and NUMBER_AT it lets many probes
 *	share a handler and still know their names.
 * @args: how many arguments ARG can see, by the calling convention of the
 *	probed code. Return probes see those that the call began with.
 * @zero: padding
 * @value: see the kind
 * @extra: see the kind
 * @file: one more than a descriptor of the caller's, which it may close after
 *	SONDE_IOC_LOAD; 0 for any program, where the kind allows that
 * @process: a pid, or 0 for all
 * @event: see the kind
 * @unused: 0
 */
struct sonde_probe_desc {
	__u16 kind;
	__u16 flags;
	__u32 handler;
	__u32 cookie;
	__u16 args;
	__u16 zero;
	__u64 value;
	__u64 extra;
	__u32 file;
	__u32 process;
	__u32 event;
	__u32 unused;
};

#endif
