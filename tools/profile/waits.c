// SPDX-License-Identifier: GPL-2.0
/*
 * The waits that had not ended when an --off-cpu profile did. Those that began
 * during it are in the arrays of off_cpu.stp. A thread that slept all
 * the way through never met a probe, so only /proc knows where it waits.
 */
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "host/kernel/kernel.h"
#include "host/process/threads.h"
#include "profile/command.h"
#include "session/rows.h"

struct wait {
	pid_t tid;
	uint64_t pid;
	uint64_t since; /* in microseconds; 0 if it is not waiting */
	const char *process;
	const struct sonde_stack *kernel;
	const struct sonde_stack *user;
	bool seen;
};

struct waits {
	struct profiler *p;
	struct arena arena;
	struct map by_tid;
	VEC(struct wait *) all;
};

static bool is_asleep(const struct profiler *p, pid_t tid, pid_t *pid)
{
	struct thread_state state;

	if (!thread_state(tid, &state))
		return false;
	*pid = state.pid;
	return state.blocked && (!state.is_kthread || p->flags.run.target);
}

static struct thread_list list_threads(const struct profiler *p,
				       struct arena *arena)
{
	struct thread_list list = {};

	if (p->flags.run.target)
		threads_of_process(arena, &list, p->flags.run.target);
	else if (p->flags.run.cgroup)
		threads_of_cgroup(arena, &list, p->flags.run.cgroup);
	else if (!p->flags.command)
		threads_of_host(arena, &list);
	return list;
}

/* Whether the function calls the scheduler for a thread that could go on. */
static bool preempts(const char *function)
{
	static const char *const parts[] = {
		"preempt_schedule", "__cond_resched",	  "exit_to_user_mode",
		"irqentry_exit",    "xfer_to_guest_mode", "do_sched_yield",
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (strstr(function, parts[i]))
			return true;
	return false;
}

static void add_preempts(struct profiler *p, struct buffer *text)
{
	const struct ksym_table *core =
		kallsyms_table(kernel_symbols(p->live.kernel), KALLSYMS_CORE);
	struct arena *arena = &p->tool->arena;

	buffer_puts(arena, text, "function preempts:long(address:long) {\n");
	vec_for_each(symbol, core) {
		size_t length;

		if (preempts(symbol->name) &&
		    ksym_form(symbol->name, &length) != KSYM_LABEL)
			buffer_printf(arena, text,
				      "if (address > %#" PRIx64
				      " && address <= %#" PRIx64 ") return 1\n",
				      symbol->address,
				      symbol->address + symbol->size);
	}
	buffer_puts(arena, text, "return 0 }\n");
}

void profile_prepare_waits(struct profiler *p, struct buffer *text)
{
	struct arena arena = {};

	add_preempts(p, text);
	p->threads = list_threads(p, &arena).tids.count;
	arena_free(&arena);
}

/* Any sooner, one that fell asleep while the script was loading would be missed. */
void profile_find_sleepers(struct profiler *p)
{
	struct arena arena = {};
	struct thread_list list = list_threads(p, &arena);
	pid_t pid;

	vec_for_each(tid, &list.tids)
		if (is_asleep(p, *tid, &pid))
			vec_push(&p->tool->arena, &p->sleepers, *tid);
	arena_free(&arena);
}

static struct wait *wait_of(struct waits *w, uint64_t tid)
{
	void **slot = map_slot(&w->arena, &w->by_tid, &tid, sizeof(tid));

	if (!*slot) {
		*slot = arena_dup(&w->arena,
				  &(struct wait){ .tid = (pid_t)tid });
		vec_push(&w->arena, &w->all, *slot);
	}
	return *slot;
}

static void take_since(void *w, struct row *row)
{
	struct wait *wait = wait_of(w, row_number(row));

	wait->since = row_number(row);
}

static void take_seen(void *w, struct row *row)
{
	struct wait *wait = wait_of(w, row_number(row));

	wait->seen = row_number(row);
}

static void take_owner(void *w, struct row *row)
{
	struct wait *wait = wait_of(w, row_number(row));

	wait->pid = row_number(row);
}

static void take_name(void *context, struct row *row)
{
	struct waits *w = context;
	struct wait *wait = wait_of(w, row_number(row));

	wait->process = arena_strdup(&w->arena, row_string(row));
}

static void take_stack(void *context, struct row *row)
{
	struct waits *w = context;
	struct wait *wait = wait_of(w, row_number(row));
	const struct sonde_stack *stack = row_stack(row);

	*(stack->flags & SONDE_STACK_USER ? &wait->user : &wait->kernel) =
		arena_copy(&w->arena, stack,
			   sizeof(*stack) +
				   stack->depth * sizeof(*stack->frames));
}

static int read_arrays(struct waits *w)
{
	static const struct {
		const char *name;
		row_fn *take;
	} arrays[] = {
		{ "since", take_since },     { "seen", take_seen },
		{ "owner", take_owner },     { "owner_name", take_name },
		{ "kernel_at", take_stack }, { "user_at", take_stack },
	};
	int error = 0;

	for (size_t i = 0; !error && i < ARRAY_SIZE(arrays); i++)
		error = session_rows(&w->p->live.session, arrays[i].name,
				     arrays[i].take, w);
	return error;
}

static void add_sleeper(struct waits *w, pid_t tid)
{
	struct wait *wait = wait_of(w, tid);
	pid_t pid;

	if (wait->seen || wait->process || !is_asleep(w->p, tid, &pid))
		return;
	wait->pid = pid;
	wait->process = thread_name(&w->arena, pid);
	wait->since = w->p->began_ns / 1000;
}

/* Takes the last of the lines, which read "[<0>] NAME+0x1/0x2 [MODULE]". */
static bool push_last_line(struct profiler *p, char *text)
{
	char *line = strrchr(text, '<'), *name, *module;

	if (!line)
		return false;
	*line++ = '\0';
	strsep(&line, " ");
	name = strsep(&line, "+\n");
	module = line ? strstr(line, " [") : NULL;
	if (module)
		module += strlen(" [");
	vec_push(&p->tool->arena, &p->stack,
		 profile_function(&p->profile, PROFILE_KERNEL, name ?: "",
				  module ? strsep(&module, " ]") : "kernel"));
	return true;
}

static void count_from_proc(struct profiler *p, const struct wait *wait,
			    uint64_t weight)
{
	struct profile *profile = &p->profile;
	struct arena arena = {};
	char *text = file_read(&arena, arena_printf(&arena, "/proc/%d/stack",
						    wait->tid));

	p->stack.count = 0;
	profile_push(p, PROFILE_PROCESS, wait->process);
	profile_push(p, PROFILE_MARK, "[never woke]");
	while (text && push_last_line(p, text))
		;
	profile_add(profile, p->stack.items, p->stack.count, weight);
	arena_free(&arena);
}

static void credit_process(struct profile *profile, const struct wait *wait,
			   uint64_t weight)
{
	vec_for_each(process, &profile->processes) {
		if (process->pid == wait->pid) {
			process->weight += weight;
			return;
		}
	}
	vec_push(
		&profile->arena, &profile->processes,
		(struct profile_process){ profile_clean(profile, wait->process),
					  wait->pid, weight });
}

static void count_wait(struct profiler *p, const struct wait *wait)
{
	uint64_t end = p->ended_ns / 1000;

	if (!wait->since || wait->since >= end || !wait->process)
		return;
	if (wait->kernel && wait->user)
		profile_count(p, wait->process, wait->kernel, wait->user,
			      end - wait->since);
	else
		count_from_proc(p, wait, end - wait->since);
	credit_process(&p->profile, wait, end - wait->since);
}

int profile_collect_waits(struct profiler *p)
{
	struct waits w = { .p = p };
	uint64_t untimed = 0;
	int error = read_arrays(&w) ?:
			    profile_read_counter(p, "untimed", &untimed);

	if (!error) {
		vec_for_each(tid, &p->sleepers)
			add_sleeper(&w, *tid);
		vec_for_each(wait, &w.all)
			count_wait(p, *wait);
	}
	if (untimed)
		fprintf(p->tool->diag.out,
			"WARNING: %" PRIu64
			" waits were not timed: there were too many threads; raise -D MAXMAPENTRIES=N above their number\n",
			untimed);
	arena_free(&w.arena);
	return error;
}
