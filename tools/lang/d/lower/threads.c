// SPDX-License-Identifier: GPL-2.0
/*
 * Thread-local variables, and the probes that the compiler adds for them.
 *
 * A thread is identified by the address of its task. Ids are not unique: all idle
 * threads have 0, so have those outside the tool's namespace, and an exec can
 * change one. Its rows are deleted when the task is freed, which is after its
 * last hit and before the address is reused. An unprivileged user may see
 * neither, so there the key is the ids, and the exit system calls delete the
 * rows.
 */
#include "host/kernel/syscalls.h"
#include "lang/d/compiler.h"

struct ir_value d_thread_key(struct compiler *c)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value process;

	if (c->code.thread.var)
		return c->code.thread;
	if (!c->env->unprivileged)
		return ir_fetch(b, SONDE_OP_TASK, 0);
	process = ir_binary(b, IR_SHL, ir_fetch(b, SONDE_OP_PID, 0),
			    ir_number(32));
	return ir_binary(b, IR_OR, process, ir_fetch(b, SONDE_OP_TID, 0));
}

struct value d_hidden_variable(struct compiler *c, enum hidden_variable which)
{
	static const char *const names[] = { "self", "vtimestamp", "errno" };
	struct variable **own = &c->hidden_variables[which];

	if (!*own) {
		*own = arena_new(c->arena, struct variable);
		**own = (struct variable){ .name = names[which],
					   .scope = SCOPE_THREAD,
					   .type = &d_long };
		vec_push(c->arena, &c->variables, *own);
	}
	return d_variable(c, *own, IR_NO_VALUES);
}

/*
 * While a thread runs, its row holds the time less its virtual time, and while it
 * does not, the virtual time negated. The sign must tell which: probes still fire
 * in a thread after sched_switch has stopped its clock.
 */
static struct ir_value now(struct compiler *c)
{
	return ir_fetch(d_builder(c), SONDE_OP_CLOCK, SONDE_CLOCK_MONOTONIC);
}

/* vtimestamp starts at its first read, at 1, since scripts take 0 as unset. */
#define CLOCK_AT_START ir_number(-1)

struct value d_virtual_time(struct compiler *c)
{
	struct value own = d_hidden_variable(c, HIDDEN_VTIMESTAMP);
	struct ir_builder *b = d_builder(c);
	struct ir_label *known = ir_new_label(b), *stopped = ir_new_label(b);
	struct ir_value row = d_get(c, own);

	ir_branch(b, IR_NE, row, ir_number(0), known);
	ir_move(b, row, ir_binary(b, IR_ADD, now(c), CLOCK_AT_START));
	d_set(c, own, row);
	ir_place(b, known);
	ir_branch(b, IR_LT, row, ir_number(0), stopped);
	ir_update(b, IR_SUB, row, now(c));
	ir_place(b, stopped);
	return d_rvalue(&d_ulong, ir_binary(b, IR_SUB, ir_number(0), row));
}

struct value d_last_errno(struct compiler *c)
{
	const struct handler *handler = c->code.handler;

	if (!handler || c->checked)
		return d_temporary(c, &d_int);
	if (handler->probe_site->site.desc.kind == SONDE_PROBE_SYSCALL_RETURN)
		return d_rvalue(&d_int, d_syscall_errno(c));
	return d_rvalue(&d_int, d_get(c, d_hidden_variable(c, HIDDEN_ERRNO)));
}

static void open_handler(struct compiler *c)
{
	c->code.b.at = NOWHERE;
	d_open_function(c, IR_HOT);
}

static void attach(struct compiler *c, const char *purpose,
		   const char *tracepoint, struct sonde_probe_desc desc)
{
	struct ir_probe *probe = vec_add(c->arena, &c->unit.probes);

	probe->about.name = arena_printf(c->arena, "(for %s)", purpose);
	probe->desc = desc;
	probe->tracepoint = tracepoint;
	probe->handler = d_builder(c)->function;
}

static const struct sonde_probe_desc on_tracepoint = {
	.kind = SONDE_PROBE_TRACEPOINT
};

static void stop_clock(struct compiler *c)
{
	struct value own = d_hidden_variable(c, HIDDEN_VTIMESTAMP);
	struct ir_builder *b = d_builder(c);
	struct ir_label *done = ir_new_label(b);
	struct ir_value row = d_get(c, own);

	ir_branch(b, IR_LE, row, ir_number(0), done);
	d_set(c, own, ir_binary(b, IR_SUB, row, now(c)));
	ir_place(b, done);
}

static void resume_clock(struct compiler *c)
{
	struct value own = d_hidden_variable(c, HIDDEN_VTIMESTAMP);
	struct ir_builder *b = d_builder(c);
	struct ir_label *stopped = ir_new_label(b), *done = ir_new_label(b);
	struct ir_value row = d_get(c, own);

	ir_branch(b, IR_EQ, row, ir_number(0), done);
	ir_branch(b, IR_LT, row, ir_number(0), stopped);
	/* The first read came after sched_switch, too late to stop the clock. */
	ir_move(b, row, CLOCK_AT_START);
	ir_place(b, stopped);
	d_set(c, own, ir_binary(b, IR_ADD, row, now(c)));
	ir_place(b, done);
}

/* sched_switch(preempt, prev, next) */
static void add_clock_probe(struct compiler *c)
{
	open_handler(c);
	c->code.thread = ir_fetch(d_builder(c), SONDE_OP_ARG, 1);
	stop_clock(c);
	c->code.thread = ir_fetch(d_builder(c), SONDE_OP_ARG, 2);
	resume_clock(c);
	ir_return(d_builder(c));
	attach(c, "vtimestamp", "sched_switch", on_tracepoint);
}

static void add_errno_probe(struct compiler *c)
{
	struct sonde_probe_desc desc = { .kind = SONDE_PROBE_SYSCALL_RETURN,
					 .value = SONDE_SYSCALL_ANY };

	open_handler(c);
	d_set(c, d_hidden_variable(c, HIDDEN_ERRNO), d_syscall_errno(c));
	ir_return(d_builder(c));
	attach(c, "errno", NULL, desc);
}

/* Deletes the rows of @global whose first key is the thread's. */
static void delete_thread_rows(struct compiler *c, struct ir_global *global)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *next = ir_new_label(b), *done = ir_new_label(b);
	struct ir_value keys[SONDE_MAX_KEYS];

	ir_enter_loop(b, global, UINT64_MAX);
	ir_walk(b, 0, ir_number(INT64_MAX), next, done);
	for (unsigned int i = 0; i < global->columns; i++) {
		keys[i] = ir_walk_key(b, i);
		if (!i)
			ir_branch(b, IR_NE, keys[0], c->code.thread, next);
	}
	ir_access(b, SONDE_OP_ARRAY_DELETE, global,
		  (struct ir_values){ keys, global->columns });
	ir_leave_loop(b, next, done);
}

/* With @searched, the self-> variables that have more keys; otherwise the rest. */
static void delete_variables(struct compiler *c, bool searched)
{
	vec_for_each(variable, &c->variables) {
		struct ir_global *both[] = { (*variable)->numbers,
					     (*variable)->texts };

		for (size_t i = 0; i < ARRAY_SIZE(both); i++) {
			if ((*variable)->scope != SCOPE_THREAD || !both[i] ||
			    (both[i]->columns > 1) != searched)
				continue;
			if (searched)
				delete_thread_rows(c, both[i]);
			else
				ir_access(d_builder(c), SONDE_OP_ARRAY_DELETE,
					  both[i], IR_VALUES(c->code.thread));
		}
	}
}

static void attach_to_exits(struct compiler *c, const char *purpose)
{
	static const char *const calls[] = { "exit", "exit_group" };
	struct sonde_probe_desc desc = { .kind = SONDE_PROBE_SYSCALL };

	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		for (int compat = false; compat <= true; compat++) {
			desc.flags = compat ? SONDE_PROBE_COMPAT : 0;
			desc.value = syscall_number(calls[i], compat);
			attach(c, purpose, NULL, desc);
		}
	}
}

/* Whether a probe can still fire in a thread that is on its way out. */
static bool has_kernel_probes(struct compiler *c)
{
	vec_for_each(probe, &c->unit.probes)
		if (sonde_kind_in(probe->desc.kind,
				  SONDE_KINDS_KERNEL | SONDE_KIND(PROFILE)) &&
		    probe->about.front_end_data)
			return true;
	return false;
}

static void add_exit_probes(struct compiler *c)
{
	const char *purpose = "thread-local variables";
	struct ir_builder *b = d_builder(c);
	struct ir_value serial = ir_number(0);
	struct ir_label *done;

	open_handler(c);
	done = ir_new_label(b);
	c->code.thread = c->env->unprivileged ? d_thread_key(c) :
						ir_fetch(b, SONDE_OP_ARG, 0);
	if (c->hidden_variables[HIDDEN_THREAD_SERIAL])
		serial = d_get(c, d_hidden_variable(c, HIDDEN_THREAD_SERIAL));
	/* First, since a search takes a lock, and the wait may end the hit. */
	delete_variables(c, false);
	ir_branch(b, IR_EQ, serial, ir_number(0), done);
	delete_variables(c, true);
	ir_place(b, done);
	ir_return(b);
	if (c->env->unprivileged) {
		attach_to_exits(c, purpose);
		return;
	}
	attach(c, purpose, "sched_process_free", on_tracepoint);
	/* That comes a grace period later, so do not wait for it needlessly. */
	if (!has_kernel_probes(c))
		attach(c, purpose, "sched_process_exit", on_tracepoint);
}

void d_add_thread_probes(struct compiler *c)
{
	bool any = false;

	if (c->hidden_variables[HIDDEN_VTIMESTAMP])
		add_clock_probe(c);
	if (c->hidden_variables[HIDDEN_ERRNO])
		add_errno_probe(c);
	vec_for_each(variable, &c->variables)
		any |= (*variable)->scope == SCOPE_THREAD &&
		       ((*variable)->numbers || (*variable)->texts);
	if (any)
		add_exit_probes(c);
}
