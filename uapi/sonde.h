/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * /dev/sonde
 *
 * Opening it takes CAP_SYS_ADMIN and gives a session. When the file is closed
 * and its rings are unmapped, all that the session set up is taken down, unless
 * it has a name and has been started. Its life is:
 *
 *   LOAD    verify and translate a program, and take all the memory it needs
 *   START   attach the probes, run the begin handlers, let the others fire
 *           (read the rings and STATUS whenever poll() returns or times out)
 *   STOP    detach, and wait for running handlers; then empty the rings
 *   FINISH  run the end or error handlers; then empty the rings again
 *
 * SIGINT, SIGTERM, SIGHUP or a fatal signal ends a START that is still
 * attaching, with EINTR, even if it is blocked. A stop from another file ends it
 * likewise, also in its begin handlers.
 *
 * A session also stops by itself: on EXIT, when its time is up, past MAXERRORS
 * or MAXSKIPPED, or as the costliest one on a CPU that tracing has overloaded.
 *
 * An unprivileged user in the module's group can open it too, for a session
 * that is restricted as docs/access.md says. Each ioctl and mmap fails with
 * EPERM unless its caller is root, or the user who owns the session.
 *
 * JOIN gives more files for a session. One file at a time is its reader, at first
 * the one that loaded it. Only the reader can map the rings, START, FINISH and
 * take an ERROR; for the others those fail with EACCES.
 *
 * A named session lasts until FORGET. While it has no reader, new records push
 * the oldest out of a full ring, and a stop is followed by FINISH at once. Its
 * end and error handlers always run in a kernel thread.
 *
 * poll() gives EPOLLIN when a ring is a quarter full or the report ring holds
 * anything, EPOLLPRI when SONDE_IOC_UNWIND_REQUEST has a request, and EPOLLHUP
 * once the session has stopped. Less output wakes nobody, so poll with a
 * timeout.
 *
 * Structures grow at their ends. The size in an ioctl's number, or in struct
 * sonde_table, may be the caller's own. Fields that only the module knows count
 * as 0. Fields that only the caller knows must be 0, or the call fails with
 * E2BIG. Fields named "zero" must be 0. An ioctl in the wrong state fails with
 * EBADFD. One that fails with EFAULT has had no effect, unless its argument was
 * unmapped while it ran.
 */
#ifndef _UAPI_SONDE_H
#define _UAPI_SONDE_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "hazards.h"
#include "program.h"
#include "record.h"
#include "unwind.h"

#define SONDE_VERSION "0.2.0"
/*
 * Any tool and module that agree on this work together. An addition leaves it
 * alone, since a module refuses what it does not know; any other change raises it.
 */
#define SONDE_ABI 1

/* No parameter has set these, so the tool may choose other defaults. */
#define SONDE_UNSET_MAXMAPENTRIES 1
#define SONDE_UNSET_MAXACTION 2

/* What the module has, and the defaults that its parameters set. */
struct sonde_info {
	char version[16];
	__u32 abi; /* its SONDE_ABI; these two fields never move */
	__u32 maxmapentries;
	__u32 maxstringlen;
	__u32 maxaction;
	__u32 maxbacktrace;
	__u32 buffer_kb;
	__u32 hz; /* the kernel's ticks in a second */
	__u32 overload_percent;
	__u32 unprivileged; /* 1 if this is an unprivileged user's session */
	__u32 unset; /* SONDE_UNSET_* */
};

/**
 * struct sonde_limits - a session's settings
 * @maxaction: statements in one hit, as counted by CHARGE
 * @maxnesting: calls in progress in one hit
 * @maxstringlen: size of the string that STR_TOKEN remembers
 * @maxskipped: the session ends when more hits than this are skipped for
 *	REENTRY, LOCK or NO_MEMORY
 * @maxerrors: the session ends after more faults than this that nothing rescued
 * @ring_bytes: size of each CPU's ring; a power of two
 * @report_bytes: size of the report ring; a power of two
 * @mappings: for user frames: executable mappings that can be known at once,
 *	or 0 to leave ample room above those that the host has now
 * @files: likewise, the files behind them
 * @unwind_bytes: for user stacks: size of the pool for unwind tables. With 0,
 *	frame pointers are followed and no table is ever requested.
 * @scratch_bytes: what one handler can ALLOCATE; a multiple of 8
 * @family: 0, or a process whose forks are tracked. Its descendants are then
 *	recognized even after their parents exit. Those of any other process are
 *	found only through the chain of parents.
 * @zero: padding
 */
struct sonde_limits {
	__u32 maxaction;
	__u32 maxnesting;
	__u32 maxstringlen;
	__u32 maxskipped;
	__u32 maxerrors;
	__u32 ring_bytes;
	__u32 report_bytes;
	__u32 mappings;
	__u32 files;
	__u32 unwind_bytes;
	__u32 scratch_bytes;
	__u32 family;
	__u32 zero[4];
};

/* In bytes. It comes to shared + per_cpu * sonde_estimate.cpus. */
struct sonde_cost {
	__u64 shared;
	__u64 per_cpu;
};

enum sonde_estimate_item {
	SONDE_ESTIMATE_ARRAYS,
	SONDE_ESTIMATE_RINGS,
	SONDE_ESTIMATE_CODE, /* with its constants, globals and frames */
	SONDE_ESTIMATE_PROBES,
	SONDE_ESTIMATE_MAPPINGS,
	SONDE_ESTIMATE_UNWIND,
	SONDE_ESTIMATE_METADATA,
	SONDE_ESTIMATE_ITEMS = 8
};

struct sonde_estimate {
	struct sonde_cost items[SONDE_ESTIMATE_ITEMS];
	__u64 total;
	__u64 allowed; /* what the quotas leave for this session */
	__u64 available; /* what the host can spare */
	__u32 cpus;
	__u32 zero;
};

/* Why LOAD or START failed, in words. */
struct sonde_reason {
	__u32 table; /* enum sonde_table_id; ~0 if no entry is at fault */
	__u32 index;
	char text[248];
};

struct sonde_table {
	__u64 address;
	__u32 count;
	__u32 entry_size;
};

struct sonde_buffer {
	__u64 address;
	__u32 size;
	__u32 zero;
};

/* Both end with a NUL. A name starts with a letter. */
#define SONDE_NAME_BYTES 64
#define SONDE_LABEL_BYTES 256
#define SONDE_NAME_CHARS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.:@"

#define SONDE_LOAD_NO_OVERLOAD 1 /* its time is neither limited nor counted */

/*
 * A recording is an instance of ftrace, or its top level. TRACE_OFF stops an
 * instance by the trigger "traceoff", which the caller must put on this event.
 */
#define SONDE_TOP_LEVEL "/"
#define SONDE_FREEZE_SYSTEM "initcall"
#define SONDE_FREEZE_EVENT "initcall_level"

/**
 * struct sonde_sampling - the CPUs that PROFILE probes interrupt
 * @cgroup: the id of the session's target, if that is a cgroup, or 0
 * @process: the pid of its target, which includes its descendants, or 0
 * @zero: padding
 * @cpus: a list such as "0-3,7". With "" it is all CPUs, but for the isolated
 *	ones (isolcpus=, nohz_full=) on which no thread of the target may run.
 *
 * It holds for PERF probes too, except software events that are counted by a
 * period and are no clock.
 */
struct sonde_sampling {
	__u64 cgroup;
	__u32 process;
	__u32 zero;
	char cpus[128];
};

/**
 * struct sonde_load - SONDE_IOC_LOAD
 * @tables: in: by enum sonde_table_id
 * @limits: in
 * @array_costs: in: 0, or where to put a struct sonde_cost for each array
 * @flags: in: SONDE_LOAD_*
 * @jited: out: all of the code is native, none interpreted by the kernel
 * @estimate: out: the memory estimate; also on EDQUOT (above max_memory_mb) and
 *	ENOMEM
 * @reason: out: on failure. EINVAL is a bad program, E2BIG too large a one, and
 *	EPERM one that is unsafe, or forbidden by lockdown or to an unprivileged
 *	user. EBUSY is one session too many, and EEXIST a name that the owner
 *	has in use.
 * @name: in: "", or the session's name
 * @label: in: what the script is called in the kernel's log and in LIST. Bytes
 *	that are not printable ASCII are replaced.
 * @metadata: in: anything, for SONDE_IOC_METADATA to return
 * @duration: in: ns from START until the session stops by itself, or 0
 * @id: out: see struct sonde_session_info
 * @recording: in: "", or for the TRACE instructions an instance's name or
 *	SONDE_TOP_LEVEL. The instance cannot be removed until the session has
 *	finished or is gone. ENOENT: there is none of that name.
 * @hit_locks: in: the locks that handlers other than ORDERED timers take. While
 *	the worker holds one of them, it is preempted as seldom as can be.
 * @optional: in: about how many bytes of the estimate the caller can do
 *	without. Those get only a part of the free quota. Past that, the call
 *	fails with EDQUOT, and @estimate.allowed is the total that would pass.
 * @sampling: in
 *
 * After a failure the session is as new.
 */
struct sonde_load {
	struct sonde_table tables[16];
	struct sonde_limits limits;
	__u64 array_costs;
	__u32 flags;
	__u32 jited;
	struct sonde_estimate estimate;
	struct sonde_reason reason;
	char name[SONDE_NAME_BYTES];
	char label[SONDE_LABEL_BYTES];
	struct sonde_buffer metadata;
	__u64 duration;
	__u64 id;
	char recording[SONDE_NAME_BYTES];
	__u64 hit_locks;
	__u64 optional;
	struct sonde_sampling sampling;
};

enum sonde_state {
	SONDE_STATE_NEW,
	SONDE_STATE_LOADED,
	SONDE_STATE_RUNNING,
	SONDE_STATE_STOPPED,
	SONDE_STATE_FINISHED,
};

enum sonde_stop_cause {
	SONDE_STOP_NONE,
	SONDE_STOP_ASKED,
	SONDE_STOP_EXIT,
	SONDE_STOP_TIME,
	SONDE_STOP_ALL, /* SONDE_IOC_STOP_ALL */
	SONDE_STOP_CLOSED, /* by its reader, or by FORGET */
	SONDE_STOP_UNATTACHED, /* START failed */
	SONDE_STOP_ERRORS = 16, /* from here on, the session failed */
	SONDE_STOP_SKIPPED,
	SONDE_STOP_OVERLOAD,
};

#define SONDE_NO_PROBE (~0u)
#define SONDE_FILTERED_HITS (~1u)

/**
 * struct sonde_overload - the second that ended a session
 * @probe: the one that cost most, or SONDE_NO_PROBE for tracking processes'
 *	mappings, or SONDE_FILTERED_HITS for an unprivileged user's hooks that
 *	fired for no handler
 * @cpu: that was overloaded
 * @percent: of it that the session took
 * @all_percent: that all guarded sessions took
 */
struct sonde_overload {
	__u32 probe;
	__u32 cpu;
	__u32 percent;
	__u32 all_percent;
};

/* Why a hit's handler did not run, or not to its end. */
enum sonde_skip {
	SONDE_SKIP_REENTRY, /* it fired inside a handler */
	SONDE_SKIP_LOCK, /* a lock stayed taken for too long */
	SONDE_SKIP_IDLE, /* on a CPU that was deep in idle, or offline */
	SONDE_SKIP_NO_MEMORY, /* on a hotplugged CPU with no memory */
	SONDE_SKIP_RETURN, /* too many returns were pending */
	SONDE_SKIP_KPROBE, /* by the kernel: a kprobe inside a kprobe */
	SONDE_SKIP_WORK, /* earlier handlers, of any session, spent the CPU's budget */
	SONDE_SKIP_UNPRIVILEGED, /* as REENTRY, in an unprivileged handler */
	SONDE_SKIP_CAUSES = 12
};

/* What running handlers counted. */
enum sonde_count {
	SONDE_COUNT_PRINTED, /* records */
	SONDE_COUNT_RING_FULL, /* records dropped by a CPU's ring */
	SONDE_COUNT_REPORT_FULL, /* ... by the report ring */
	SONDE_COUNT_RING_BUSY, /* ... in an NMI that interrupted a printer */
	SONDE_COUNT_ARRAY_FULL, /* updates dropped by SONDE_ARRAY_DROP */
	SONDE_COUNT_TIMER_LATE, /* periods that passed while a timer waited */
	SONDE_COUNT_STACK_BROKEN, /* stacks with SONDE_STACK_BROKEN */
	SONDE_COUNT_MAPPING_LOST, /* mappings that found no room */
	SONDE_COUNT_NO_TABLE, /* of the broken stacks, those that lacked one */
	SONDE_COUNT_STACK_CUT, /* user stacks with SONDE_STACK_CUT */
	SONDE_COUNT_THROTTLED, /* times that the kernel paused a perf event */
	SONDE_COUNT_OVERWRITTEN, /* of the printed records, with no reader */
	SONDE_COUNT_RECORDED, /* lines that a recording took */
	SONDE_COUNT_STRING_CUT, /* strings that were longer than their slot */
	SONDE_COUNTS = 16
};

/* Why the kernel may have left out hits, which nobody can count. */
enum sonde_silence {
	SONDE_SILENCE_NONE,
	SONDE_SILENCE_KPROBES, /* they were switched off in debugfs */
	SONDE_SILENCE_FTRACE, /* it shut itself down */
	SONDE_SILENCE_LIVE_PATCH, /* one replaced the function that a kprobe is in */
	SONDE_SILENCE_COUNTER, /* a CPU that was added later got no perf counter */
	SONDE_SILENCES
};

/**
 * struct sonde_status - SONDE_IOC_STATUS
 * @state: enum sonde_state
 * @stop_cause: enum sonde_stop_cause
 * @exit_value: the first EXIT's operand
 * @horizon: every record with an earlier time is in its ring by now
 * @rings: how many there are, the report ring included
 * @probes_gone: probes whose kernel module was unloaded
 * @handled: hits. Those that fired are these and the skipped ones.
 * @errors: faults that nothing rescued
 * @memory: bytes taken, including those for CPUs that came online later
 * @skipped: by enum sonde_skip
 * @counts: by enum sonde_count
 * @overload: with SONDE_STOP_OVERLOAD
 * @silenced: a bit for each enum sonde_silence that has occurred
 * @zero: padding
 */
struct sonde_status {
	__u32 state;
	__u32 stop_cause;
	__s64 exit_value;
	__u64 horizon;
	__u32 rings;
	__u32 probes_gone;
	__u64 handled;
	__u64 errors;
	__u64 memory;
	__u64 skipped[SONDE_SKIP_CAUSES];
	__u64 counts[SONDE_COUNTS];
	struct sonde_overload overload;
	__u32 silenced;
	__u32 zero;
};

enum sonde_fault {
	SONDE_FAULT_NONE,
	SONDE_FAULT_SCRIPT, /* FAIL */
	SONDE_FAULT_DIVISION, /* by zero */
	SONDE_FAULT_KERNEL_READ, /* value: the address */
	SONDE_FAULT_USER_READ, /* value: the address */
	SONDE_FAULT_ARRAY_FULL, /* value: the array's index */
	SONDE_FAULT_EMPTY, /* value: the array's index */
	SONDE_FAULT_RANGE, /* value: the bucket, base or other bad operand */
	SONDE_FAULT_NO_REGISTERS, /* this probe has none */
	SONDE_FAULT_NESTING, /* MAXNESTING */
	SONDE_FAULT_NO_SCRATCH, /* value: the bytes that were asked for */
	SONDE_FAULT_WRITE, /* outside what was allocated; value: the address */
	SONDE_FAULT_NO_TRIGGER, /* for TRACE_OFF */
	/* From here on, nothing can rescue them. */
	SONDE_FAULT_ACTIONS = 64, /* MAXACTION */
	SONDE_FAULT_WORK, /* too much of it; value: enum sonde_budget */
	SONDE_FAULT_LOCKING, /* the program broke the rules of LOCK */
};

enum sonde_budget {
	SONDE_BUDGET_HIT,
	SONDE_BUDGET_NMI,
	SONDE_BUDGET_THREAD, /* begin, end and error handlers, and the worker */
};

/*
 * SONDE_IOC_ERROR: take the oldest fault that nothing rescued, or fail with
 * ENOENT. These bypass the rings, so a full one cannot hide them. The first
 * SONDE_KEPT_ERRORS are kept, and the rest only counted. Each new reader starts
 * again at the first.
 */
#define SONDE_KEPT_ERRORS 32

struct sonde_error {
	__u32 fault; /* enum sonde_fault */
	__u32 origin; /* of the instruction */
	__u32 probe;
	__u32 zero;
	__u64 value;
	char text[256]; /* FAIL's string */
};

enum sonde_probe_state {
	SONDE_PROBE_DETACHED,
	SONDE_PROBE_ATTACHED, /* now, or until the session stopped */
	SONDE_PROBE_LEFT_OUT,
	SONDE_PROBE_GONE, /* with its kernel module */
};

struct sonde_probe_status {
	__u64 handled;
	__u64 skipped;
	__u32 state; /* enum sonde_probe_state */
	__u32 error; /* the errno that left it out; ENOENT: no ftrace site */
	__u64 time; /* an estimate, in ns, with its hook's */
	__u32 hazard; /* enum sonde_hazard, if that left it out */
	__u32 silenced; /* enum sonde_silence */
};

/* SONDE_IOC_PROBES: fill @count struct sonde_probe_status, from probe @first. */
struct sonde_probe_query {
	__u64 address;
	__u32 first;
	__u32 count;
	__u32 entry_size;
	__u32 zero;
};

/**
 * struct sonde_array_query - SONDE_IOC_ARRAY: read rows, and change nothing
 * @address: in: where to put them
 * @size: in: room there; out: bytes used, 0 at the end
 * @array: in: index
 * @cursor: 0 at first, then as it came back
 * @zero: padding
 *
 * A row is its keys and then its value, written as in a record; a statistic is
 * its count, then what SONDE_STAT_* selects. EMSGSIZE: no room for one row.
 */
struct sonde_array_query {
	__u64 address;
	__u32 size;
	__u32 array;
	__u32 cursor;
	__u32 zero;
};

/*
 * SONDE_IOC_FILE: open the file of a user frame, read-only and close-on-exec.
 * It is the very file that was mapped, though it be deleted, replaced or in
 * another mount namespace. ESTALE: it has since been written to.
 *
 * The session holds a file while it is mapped. If it has been in a frame, the
 * session holds it beyond that, until this call opens it without SONDE_FILE_KEEP.
 * From then on the call fails with ENOENT. A named session always keeps it.
 *
 * SONDE_IOC_FILE_NUMBER is the reverse: the number that frames in @fd will have, so
 * that its table can be given before any process maps it. ENOSPC: no room.
 *
 * After either call, the number stands for that file for good.
 */
#define SONDE_FILE_KEEP 1

struct sonde_file_query {
	__u32 file;
	__s32 fd;
	__u32 flags;
	__u32 zero;
};

/*
 * SONDE_IOC_UNWIND_REQUEST: take the next file that has no unwind table, or
 * fail with ENOENT. A file is reported when it is first mapped, and again, with
 * priority and with @needed set, when a stack first needs its table.
 */
struct sonde_unwind_request {
	__u32 file;
	__u32 needed;
	__u32 pid; /* that mapped it; 0 if that was before SONDE_IOC_START */
	__u32 zero;
};

/**
 * struct sonde_session_info - SONDE_IOC_LIST: the next loaded session that is the
 *	caller's to see, or ENOENT
 * @id: in: 0, or the last one's; out: this one's. They are never reused.
 * @age: ns since it was loaded
 * @uid: of its owner
 * @reader: pid of the process that became its reader; 0 if it has none, and -1
 *	if that is in another pid namespace
 * @probes: entries in that table
 * @metadata_bytes: the size of what SONDE_IOC_METADATA returns
 * @duration: as in struct sonde_load, and so are the rest
 * @limits: likewise
 * @name: likewise
 * @label: likewise
 */
struct sonde_session_info {
	__u64 id;
	__u64 age;
	__u32 uid;
	__s32 reader;
	__u32 probes;
	__u32 metadata_bytes;
	__u64 duration;
	struct sonde_limits limits;
	char name[SONDE_NAME_BYTES];
	char label[SONDE_LABEL_BYTES];
};

/*
 * SONDE_IOC_JOIN returns a close-on-exec descriptor for a session that LIST
 * would give, or fails with ENOENT. With READ it is the reader, unless there is
 * one (EBUSY).
 *
 * SONDE_IOC_STOP_ALL stops every such session, and returns how many were still
 * to stop. No handler starts after that. It then waits for their probes to be
 * detached, which needs nothing of their readers.
 *
 * These two and LIST are for a file whose own session is still new.
 *
 * SONDE_IOC_FORGET stops a named session, and lets it go with its last file. Its
 * end handlers are cut short, or never run.
 *
 * SONDE_IOC_METADATA and SONDE_IOC_GLOBALS, which gives an __s64 for each, fail with
 * EMSGSIZE unless the buffer has just the right size.
 */
#define SONDE_JOIN_READ 1

struct sonde_join {
	__u64 id;
	__u32 flags;
	__u32 zero;
};

#define SONDE_IOC_TYPE 0xb9
#define SONDE_IOC_INFO _IOR(SONDE_IOC_TYPE, 1, struct sonde_info)
#define SONDE_IOC_LOAD _IOWR(SONDE_IOC_TYPE, 2, struct sonde_load)
#define SONDE_IOC_START _IOR(SONDE_IOC_TYPE, 3, struct sonde_reason)
#define SONDE_IOC_STOP _IO(SONDE_IOC_TYPE, 4)
#define SONDE_IOC_FINISH _IO(SONDE_IOC_TYPE, 5)
#define SONDE_IOC_STATUS _IOR(SONDE_IOC_TYPE, 6, struct sonde_status)
#define SONDE_IOC_ERROR _IOR(SONDE_IOC_TYPE, 7, struct sonde_error)
#define SONDE_IOC_PROBES _IOW(SONDE_IOC_TYPE, 8, struct sonde_probe_query)
#define SONDE_IOC_ARRAY _IOWR(SONDE_IOC_TYPE, 9, struct sonde_array_query)
#define SONDE_IOC_FILE _IOWR(SONDE_IOC_TYPE, 10, struct sonde_file_query)
#define SONDE_IOC_FILE_NUMBER _IOWR(SONDE_IOC_TYPE, 11, struct sonde_file_query)
#define SONDE_IOC_UNWIND_REQUEST \
	_IOR(SONDE_IOC_TYPE, 12, struct sonde_unwind_request)
#define SONDE_IOC_UNWIND _IOW(SONDE_IOC_TYPE, 13, struct sonde_unwind_table)
#define SONDE_IOC_LIST _IOWR(SONDE_IOC_TYPE, 14, struct sonde_session_info)
#define SONDE_IOC_JOIN _IOW(SONDE_IOC_TYPE, 15, struct sonde_join)
#define SONDE_IOC_STOP_ALL _IO(SONDE_IOC_TYPE, 16)
#define SONDE_IOC_FORGET _IO(SONDE_IOC_TYPE, 17)
#define SONDE_IOC_METADATA _IOW(SONDE_IOC_TYPE, 18, struct sonde_buffer)
#define SONDE_IOC_GLOBALS _IOW(SONDE_IOC_TYPE, 19, struct sonde_buffer)

#endif
