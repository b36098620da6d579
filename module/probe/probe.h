/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's probes, the hooks that run them, and the interface to a kind of
 * probe. Process context.
 */
#ifndef SONDE_PROBE_PROBE_H
#define SONDE_PROBE_PROBE_H

#include <linux/mutex.h>

#include "probe/cpus.h"
#include "probe/worker.h"
#include "program/program.h"

/*
 * One hook in the kernel, with the chain of probes that it runs, in order. A
 * kind keeps its own data for a hook in a structure that starts with this one.
 */
struct sonde_hook {
	struct sonde_probe *probe;
	bool attached;
};

/**
 * struct sonde_group - a session's hooks of one kind
 * @kind: their operations
 * @hooks: @count of them, each of @kind->hook_bytes
 * @count: the number of hooks
 * @shared: @kind->shared_bytes() of zeroed memory, for data that the hooks
 *	share
 * @set: the session's probes
 * @attached: @kind->attach() was called, and @kind->detach() not yet
 * @leaked: the kernel still uses @shared, so it is never freed
 */
struct sonde_group {
	const struct sonde_probe_kind_ops *kind;
	void *hooks;
	u32 count;
	void *shared;
	struct sonde_probes *set;
	bool attached;
	bool leaked;
};

#define SONDE_TAKES_PROCESS 1 /* and a file */
#define SONDE_TAKES_EVENT 2

/**
 * struct sonde_probe_kind_ops - a kind of probe
 * @hook_bytes: size of its structure for a hook; 0 if it attaches nothing
 * @frame: which registers its hits have
 * @max_args: the most arguments that its probes can have
 * @flags: the flags that its probes can have
 * @takes: SONDE_TAKES_*; the other fields that its probes can have
 * @after_begin: it generates its own events, so it is attached after the begin
 *	handlers
 * @on_kprobes: it needs ftrace to stay enabled; see kernel/ftrace_enabled.c
 * @most: the most probes of this kind in a session, or 0 for SONDE_MAX_PROBES
 * @hook_cost: for the meter
 * @problem: returns what is wrong with a probe's value or extra, or NULL
 * @cost: add what the kernel will allocate for a hook
 * @pool_bytes: what a probe needs of a pool that all of the kind share
 * @shared_bytes: size of the data that so many hooks share
 * @attach: attach every hook, by sonde_attach_each() or sonde_record_attach()
 * @detach: undo that, even half done, and wait for running handlers
 * @collect: count as skipped the hits that the kernel has missed since the last
 *	call
 * @forget: stop using a hook whose kernel module is being unloaded
 */
struct sonde_probe_kind_ops {
	size_t hook_bytes;
	enum sonde_regs_kind frame;
	u16 max_args;
	u16 flags;
	u8 takes;
	bool after_begin;
	bool on_kprobes;
	u32 most;
	struct sonde_hook_cost hook_cost;
	const char *(*problem)(const struct sonde_program *program,
			       const struct sonde_probe_desc *desc);
	void (*cost)(const struct sonde_probe_desc *desc,
		     struct sonde_cost *cost);
	size_t (*pool_bytes)(const struct sonde_probe_desc *desc);
	size_t (*shared_bytes)(u32 hooks);
	int (*attach)(struct sonde_group *group);
	void (*detach)(struct sonde_group *group);
	void (*collect)(struct sonde_hook *hook, bool count);
	void (*forget)(struct sonde_group *group, struct sonde_hook *hook);
};

/**
 * struct sonde_probes - all of a session's probes
 * @run: the session
 * @texts: the program's, for names
 * @reason: where a failure to attach is explained
 * @groups: by enum sonde_probe_kind
 * @mm_kprobes: the kprobes that update run->mappings
 * @sampled: the CPUs that its samplers interrupt
 * @worker: runs the timers' reports
 * @link: in the list of sets that have anything attached
 * @attaching: held while they are attached, so that the unloading of a module
 *	waits
 * @gone: the number of probes whose module was unloaded
 * @silenced: a bit for each enum sonde_silence that has occurred
 * @kprobes_off: how often kprobes had been switched off when it started
 * @holds_ftrace: it has called sonde_hold_ftrace_enabled()
 */
struct sonde_probes {
	struct sonde_run *run;
	const u64 **texts;
	struct sonde_reason *reason;
	struct sonde_group groups[SONDE_PROBE_KINDS];
	struct sonde_kprobe_set *mm_kprobes;
	struct sonde_sampled sampled;
	struct sonde_worker worker;
	struct list_head link;
	struct mutex attaching;
	atomic_t gone;
	atomic_t silenced;
	int kprobes_off;
	bool holds_ftrace;
};

static inline void *sonde_hook_at(const struct sonde_group *group, u32 index)
{
	return group->hooks + index * group->kind->hook_bytes;
}

#define sonde_for_each_hook(hook, group)                          \
	for (hook = (group)->hooks;                               \
	     (void *)hook < sonde_hook_at(group, (group)->count); \
	     hook = (void *)hook + (group)->kind->hook_bytes)

/*
 * hook.c, for the kinds. Records the result of attaching a hook. Returns 0 if
 * attaching may go on, which after a failure it may if all of the hook's probes
 * are optional.
 */
int sonde_record_attach(struct sonde_group *group, struct sonde_hook *hook,
			int err);
/*
 * Whether a stop or a terminating signal is pending. Others, such as SIGTSTP,
 * must not fail a start.
 */
bool sonde_interrupted(const struct sonde_group *group);
/* Calls @attach for each hook and records the result, unless interrupted. */
int sonde_attach_each(struct sonde_group *group,
		      int (*attach)(struct sonde_group *group, void *hook));
void sonde_mark_gone(struct sonde_probes *set, struct sonde_hook *hook);
void sonde_mark_silenced(struct sonde_probes *set, struct sonde_hook *hook,
			 enum sonde_silence cause);

/* Common @problem checks. The first two are for the address of kernel code. */
const char *sonde_only_address_problem(const struct sonde_program *program,
				       const struct sonde_probe_desc *desc);
const char *sonde_address_problem(const struct sonde_program *program,
				  const struct sonde_probe_desc *desc);
const char *sonde_no_value_problem(const struct sonde_program *program,
				   const struct sonde_probe_desc *desc);
const char *sonde_maxactive_problem(const struct sonde_probe_desc *desc);

#define sonde_for_each_group(group, set)                                       \
	for (group = (set)->groups; group < (set)->groups + SONDE_PROBE_KINDS; \
	     group++)                                                          \
		if (group->count)

int sonde_probes_init(void);
void sonde_probes_exit(void);

/* Check the table of a verified program, and say what its probes will cost. */
int sonde_probes_plan(const struct sonde_program *program,
		      struct sonde_cost *cost);
/* Builds run->probes. Destroying @set is safe even if this failed or never ran. */
int sonde_probes_create(struct sonde_probes *set, struct sonde_run *run,
			const struct sonde_program *program, const u64 **texts);
void sonde_probes_destroy(struct sonde_probes *set);

/* Attach the kinds that are @after_begin, or the others. Detach is for all. */
int sonde_probes_attach(struct sonde_probes *set, bool after_begin,
			struct sonde_reason *reason);
void sonde_probes_detach(struct sonde_probes *set);
/*
 * Adds the kernel's own counts of missed hits to the session's, or without
 * @count discards them.
 */
void sonde_probes_collect(struct sonde_probes *set, bool count);
/* Run the begin, end or error handlers, up to the first that stops the session. */
void sonde_probes_run(struct sonde_probes *set, enum sonde_probe_kind kind);

/* kinds/process.c. After the begin handlers: runs those with SONDE_PROBE_EXISTING. */
void sonde_begin_existing(struct sonde_probes *set);

#endif
