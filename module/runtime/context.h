/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a running handler can see: its context, its probe and its session.
 *
 * A handler runs with interrupts off, so an event in an interrupt is delayed
 * and then handled normally. A hit can still nest inside a handler in two ways.
 * An NMI gets the CPU's second context. A probe on something that the handler
 * itself calls is counted as skipped. A context for each interrupt level would
 * double the memory for frames, and would let a handler wait for a lock that
 * the task which it interrupted holds.
 *
 * Begin, end and error handlers have a third kind of context. They run in the
 * ioctl's caller, preemptible, while none of the session's probes can fire. In
 * between, the session's worker has that context; see probe/worker.h.
 */
#ifndef SONDE_RUNTIME_CONTEXT_H
#define SONDE_RUNTIME_CONTEXT_H

#include <linux/irq_work.h>
#include <linux/list.h>
#include <asm/local.h>

#include "arch/base.h"
#include "runtime/cost/meter.h"
#include "store/array.h"
#include "store/ring.h"

struct bpf_insn;
struct bpf_prog;
struct file;
struct inode;
struct pid;
struct pid_namespace;
struct pt_regs;
struct sonde_family;
struct sonde_mappings;
struct sonde_unpriv;
struct sonde_quota;
struct sonde_recording;
struct task_struct;
struct user_namespace;

/* One translated function. It takes the context and returns as helpers do. */
struct sonde_code {
	unsigned int (*enter)(const void *ctx, const struct bpf_insn *insns);
	const struct bpf_insn *insns;
	struct bpf_prog *prog;
	u32 frame_bytes;
	u32 entry_work; /* that it pays for in advance */
};

/*
 * Which registers a kind of probe puts in sonde_ctx.regs, and so where a stack
 * starts.
 */
enum sonde_regs_kind {
	SONDE_REGS_NONE,
	SONDE_REGS_INTERRUPT, /* the interrupted code's, or a saved frame */
	SONDE_REGS_ENTRY, /* at least ftrace's, at the probe's address */
	SONDE_REGS_INSN, /* all, at the probe's address */
	SONDE_REGS_RETURN, /* all, back in the caller of the probe's address */
	SONDE_REGS_SAVED, /* NULL or a system call's; see saved_frame */
	SONDE_REGS_USER, /* the process's */
	SONDE_REGS_USER_RETURN, /* the same; saved_frame.ip is the function */
};

/**
 * struct sonde_probe - one entry of the program's probe table, with its state
 * @run: its session
 * @code: its handler
 * @next: the next probe on the same hook
 * @entry: for a return probe, the entry probes that may use its hook; see
 *	probe/kinds/kretprobe.c
 * @index: in the program's table
 * @args: the most arguments that this probe or a next one reads
 * @frame: enum sonde_regs_kind
 * @state: enum sonde_probe_state
 * @error: why it was left out
 * @hazard: enum sonde_hazard; with one, it is never attached
 * @silenced: enum sonde_silence
 * @frameless: it is a kprobe where the return address is on top of the stack
 * @sole_without_args: it is the only probe on its hook, and reads no arguments
 * @uses_return_hook: it is an entry probe that is run by a return probe's hook
 * @single_steps: it is a uprobe whose instruction the kernel single-steps
 * @taskless: it is an unprivileged user's and can fire in any user's task, so
 *	it must not look at the current task
 * @hook_ns: the time that its hook adds to a hit; 0 unless it is the hook's
 *	first probe
 * @desc: as the program gave it
 * @address: of the probed code, if it is known
 * @iterator: with @iterator_bytes, the tracepoint's function that calls the
 *	hooks, to leave out of stacks; 0 if the program takes no stacks
 * @file: that @desc names, if any
 * @inode: the real one, under any overlay
 * @process: that @desc names, if any
 * @skipped: hits
 * @time: the time that it has taken, in ns, as the meter estimates
 */
struct sonde_probe {
	struct sonde_run *run;
	struct sonde_code code;
	struct sonde_probe *next;
	struct sonde_probe *entry;
	u32 index;
	u16 args;
	u8 frame;
	u8 state;
	int error;
	u32 iterator_bytes;
	u8 hazard;
	u8 silenced;
	bool frameless;
	bool sole_without_args;
	bool uses_return_hook;
	bool single_steps;
	bool taskless;
	u32 hook_ns;
	struct sonde_probe_desc desc;
	unsigned long address;
	unsigned long iterator;
	struct file *file;
	struct inode *inode;
	struct pid *process;
	atomic64_t skipped;
	atomic64_t time;
};

struct sonde_call {
	u32 function;
	u32 resume;
	u32 pauses; /* the context's, at the call */
};

/**
 * struct sonde_ctx - a handler's state, and the first argument of each helper
 * @caller: first, so that generated code can pass the context to the store
 * @probe: that fired
 * @task: current, but see SONDE_PROBE_EXISTING and SONDE_PROBE_ORDERED
 * @regs: see enum sonde_regs_kind
 * @handled: this CPU's count for each probe
 * @actions: statements left
 * @max_actions: statements at the start
 * @outer: the value that sonde_busy gets back when this context is left
 * @countdown: hits before the next one that is timed
 * @args: the probe's arguments, then its result
 * @saved_frame: see enum sonde_regs_kind
 * @run: the session
 * @cpu_ring: where output goes, unless the report lock is owned
 * @ring: the ring that is open for writing, if any
 * @time: of this hit's records, once it has one
 * @values: of the next record: integers, and pointers to the rest
 * @origin: of the instruction that faulted
 * @fault: the last that was rescued
 * @callee: with SONDE_END_CALL, the function to run
 * @resume: where a function goes on after a call; 0 to start it
 * @result: of that call
 * @frame: of the running function, unless it is the handler
 * @calls: the functions that wait for others
 * @prepaid: the work that was charged in advance for the function that was last
 *	called or returned to
 * @pauses: how often the worker has paused between two steps
 * @tokens: the string that STR_TOKEN is cutting up
 * @token_at: the offset in @tokens of the next token
 * @token_end: the length of @tokens
 * @cuts: strings that this handler has cut
 * @scratch_used: what this handler has allocated; the rest is stale
 * @scratch: limits.scratch_bytes of it
 * @line_len: of what @line holds so far
 * @line_format: the record format for @line, if the recording does not take it
 * @line: text on its way to the recording
 * @random: the state of RANDOM
 * @sampled: when the last hit was timed
 * @metered: what has been charged already of the hit that is being timed
 * @lockdep_ns: what lockdep adds to that hit
 * @filtered_ns: the cost, not charged yet, of an unprivileged user's hooks that
 *	fired for no handler
 * @uncharged: work of short handlers that ran back to back; see ceiling.h
 * @irqs_off_work: the session's work in the CPU's period number @irqs_off; see
 *	cost/ceiling.h
 * @irqs_off: the number of that period with interrupts off
 * @event: the number of the CPU's event in which the session last ran a long
 *	handler
 * @starved: the running handler got less than a full budget
 * @charged: the last handler's work has been charged to the ceiling
 * @stride: where @countdown started
 * @counts: by enum sonde_count
 * @fault_text: FAIL's string
 * @frames: the handler's, then those of the functions that it calls
 */
struct sonde_ctx {
	struct sonde_caller caller;
	struct sonde_probe *probe;
	struct task_struct *task;
	struct pt_regs *regs;
	local_t *handled;
	long actions;
	long max_actions;
	u32 outer;
	int countdown;
	u64 args[SONDE_MAX_ARGS + 1];
	struct sonde_saved_frame saved_frame;

	struct sonde_run *run;
	struct sonde_ring *cpu_ring;
	struct sonde_ring *ring;
	u64 time;
	u64 values[SONDE_MAX_VALUES];

	u32 origin;
	u32 fault;
	u32 callee;
	u32 resume;
	u32 result;
	void *frame;
	struct sonde_call *calls;
	u32 prepaid;
	u32 pauses;

	u64 *tokens;
	u32 token_at;
	u32 token_end;
	u32 cuts;
	u32 scratch_used;
	u8 *scratch;
	u32 line_len;
	u32 line_format;
	u64 *line;
	u64 random;
	u64 sampled;
	u64 metered;
	u64 lockdep_ns;
	u64 filtered_ns;
	long uncharged;
	long irqs_off_work;
	u64 irqs_off;
	u64 event;
	bool starved;
	bool charged;
	u32 stride;
	u64 counts[SONDE_COUNTS];
	u64 fault_text[sizeof_field(struct sonde_error, text) / sizeof(u64)];
	u64 frames[];
};

/*
 * The start of a session's memory for one CPU. Shards, contexts and counts
 * follow.
 */
struct sonde_cpu_block {
	struct sonde_ring ring;
	struct sonde_ctx *ctx;
	struct sonde_ctx *nested;
	local_t *handled;
	struct sonde_meter meter;
};

/* Sizes, and offsets in a CPU block, that follow from the program. */
struct sonde_layout {
	size_t frame_bytes;
	size_t token_bytes;
	size_t line_bytes;
	size_t ctx_bytes;
	size_t contexts;
	size_t handled;
	size_t cpu_block_bytes;
};

/* A cache line each, so that a busy counter does not slow a flag's readers. */
struct sonde_global {
	atomic64_t value;
} ____cacheline_aligned;

struct sonde_error_slot {
	bool ready;
	struct sonde_error error;
};

/*
 * Values of sonde_run.running. Only root's is positive, so that one comparison
 * selects the fast path in sonde_enter().
 */
#define SONDE_RUNS 1
#define SONDE_RUNS_UNPRIV (-1)

/**
 * struct sonde_run - a loaded program, and all that it works on
 * @running: 0 unless probes may fire; see SONDE_RUNS
 * @unguarded: its time does not count towards an overload
 * @unread: it has no reader, so handlers make room in their rings
 * @unpriv: the unprivileged user who owns it, or NULL if root does
 * @contexts: each CPU's first context, or NULL if it has no CPU block
 * @uses: SONDE_USES_*
 * @hit_locks: see struct sonde_load
 * @limits: as checked at the load
 * @layout: of CPU blocks and contexts
 * @code: for each function
 * @arrays: with @array_count
 * @probes: with @probe_count
 * @mappings: with SONDE_USES_USER_FRAMES
 * @family: of limits.family, or NULL
 * @recording: with SONDE_USES_RECORDING, until the session has finished
 * @quota: that its memory counts against
 * @pid_ns: the opener's
 * @user_ns: likewise
 * @control: the context of begin, end and error handlers, and of the worker
 * @hotplug: in the hotplug list that gives new CPUs their blocks
 * @cpus_estimated: CPU blocks that the memory estimate included
 * @cpu_block_error: why a CPU got no block
 * @notify: queued when a reader should look, or the session has stopped
 * @report: the ring of the report lock's owner
 * @exit_value: of the EXIT that stopped the session
 * @exit_probe: whose EXIT that was
 * @overload: why the guard stopped it
 * @skipped: the number of skipped hits, by cause
 * @skipped_limited: the skipped hits that count against MAXSKIPPED
 * @errors: the number of faults that nothing rescued
 * @kept_errors: the first of them
 * @store: session locks and CPU blocks
 */
struct sonde_run {
	int running;
	bool unguarded;
	bool unread;
	bool fast_unwind;
	const struct sonde_unpriv *unpriv;
	struct sonde_ctx *__percpu *contexts;
	u32 uses;
	u64 hit_locks;
	struct sonde_limits limits;
	struct sonde_layout layout;
	struct sonde_code *code;
	struct sonde_array *arrays;
	struct sonde_probe *probes;
	u32 array_count;
	u32 probe_count;
	struct sonde_mappings *mappings;
	struct sonde_family *family;
	struct sonde_recording *recording;
	struct sonde_quota *quota;
	struct pid_namespace *pid_ns;
	struct user_namespace *user_ns;
	struct sonde_ctx *control;
	struct hlist_node hotplug;
	u32 cpus_estimated;
	int cpu_block_error;

	struct irq_work notify ____cacheline_aligned;
	struct sonde_ring report;
	s64 exit_value;
	const struct sonde_probe *exit_probe;
	struct sonde_overload overload;
	atomic64_t skipped[SONDE_SKIP_CAUSES];
	atomic64_t skipped_limited;
	atomic64_t errors;
	struct sonde_error_slot kept_errors[SONDE_KEPT_ERRORS];
	struct sonde_store store;
};

static inline void sonde_count(struct sonde_ctx *ctx, enum sonde_count what,
			       u64 count)
{
	WRITE_ONCE(ctx->counts[what], ctx->counts[what] + count);
}

/* How many bytes in a ring are worth waking the reader for. */
static inline u32 sonde_wake_level(const struct sonde_run *run,
				   const struct sonde_ring *ring)
{
	return ring == &run->report ? 1 : ring->size / 4;
}

/* run.c. Any context. Stop is true for the one call that stopped the session. */
bool sonde_stop(struct sonde_run *run, enum sonde_stop_cause cause);
void sonde_skip(struct sonde_probe *probe, enum sonde_skip cause, u64 hits);
/*
 * The same for @probe, which may be NULL, and for the later probes on its hook.
 */
void sonde_skip_chain(struct sonde_probe *probe, enum sonde_skip cause,
		      u64 hits);
void sonde_keep_error(struct sonde_ctx *ctx, enum sonde_fault fault);

/* handler.c. Process context. Init takes layout.ctx_bytes of zeroed memory. */
void sonde_ctx_plan(struct sonde_layout *layout,
		    const struct sonde_limits *limits);
void sonde_ctx_init(struct sonde_ctx *ctx, struct sonde_run *run,
		    struct sonde_cpu_block *cpu_block);
/* Run a handler for @task, preemptibly. The caller has the session to itself. */
void sonde_run_control(struct sonde_probe *probe, struct task_struct *task);

/*
 * Continues after a handler's code has returned @end: runs its calls, and
 * cleans up.
 */
void sonde_finish(struct sonde_ctx *ctx, unsigned int end);

/* @probe is ctx->probe already. */
static __always_inline void sonde_run_code(struct sonde_ctx *ctx,
					   struct sonde_probe *probe)
{
	unsigned int end;

	local_inc(&ctx->handled[probe->index]);
	end = probe->code.enter(ctx, probe->code.insns);
	if (unlikely(end | ctx->caller.needs_cleanup))
		sonde_finish(ctx, end);
}

static __always_inline void sonde_run_handler(struct sonde_ctx *ctx,
					      struct sonde_probe *probe)
{
	ctx->probe = probe;
	sonde_run_code(ctx, probe);
}

/* Run a probe's handler, in a context that is filled in for the hit. */
static __always_inline void sonde_handle(struct sonde_ctx *ctx,
					 struct sonde_probe *probe)
{
	if (unlikely(--ctx->countdown < 0))
		sonde_handle_timed(ctx, probe);
	else
		sonde_run_handler(ctx, probe);
}

#endif
