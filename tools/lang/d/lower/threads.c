// SPDX-License-Identifier: GPL-2.0
/*
 * What is kept for each thread, and the probes that the compiler adds for it.
 *
 * A thread goes by the address of its task. Ids will not do: all idle threads
 * have 0, so have those outside the tool's namespace, and an exec can change
 * one. Its rows go when the task is freed, which is after its last hit and
 * before the address can come again. A member may see neither, and makes do with
 * ids and the system calls that end a thread.
 */
#include "host/kernel/syscalls.h"
#include "lang/d/compiler.h"

static struct ir_value ask(struct compiler *c, unsigned int op, int64_t n)
{
	return ir_compute(d_builder(c), IR_LONG, op, n, IR_NO_VALUES);
}

struct ir_value d_thread_key(struct compiler *c)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value process;

	if (c->code.thread.var)
		return c->code.thread;
	if (!c->env->unprivileged)
		return ask(c, SONDE_OP_TASK, 0);
	process = ir_binary(b, IR_SHL, ask(c, SONDE_OP_PID, 0), ir_number(32));
	return ir_binary(b, IR_OR, process, ask(c, SONDE_OP_TID, 0));
}

struct value d_own_variable(struct compiler *c, enum own_variable which)
{
	static const char *const names[] = { "self", "vtimestamp", "errno" };
	struct variable **own = &c->own_variables[which];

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
	return ask(c, SONDE_OP_CLOCK, SONDE_CLOCK_MONOTONIC);
}

/* It starts when a thread first asks, and not at 0, which scripts test for. */
#define CLOCK_AT_START ir_number(-1)

struct value d_virtual_time(struct compiler *c)
{
	struct value own = d_own_variable(c, OWN_CLOCK);
	struct ir_builder *b = d_builder(c);
	struct ir_label *known = ir_new_label(b), *stopped = ir_new_label(b);
	struct ir_value row = d_get(c, own);

	ir_branch(b, IR_NE, row, ir_number(0), known);
	ir_move(b, row, ir_binary(b, IR_ADD, now(c), CLOCK_AT_START));
	d_set(c, own, row);
	ir_place(b, known);
	ir_branch(b, IR_LT, row, ir_number(0), stopped);
	ir_move(b, row, ir_binary(b, IR_SUB, row, now(c)));
	ir_place(b, stopped);
	return d_held(&d_ulong, ir_binary(b, IR_SUB, ir_number(0), row));
}

struct value d_last_errno(struct compiler *c)
{
	const struct handler *handler = c->code.handler;

	if (!handler || c->checked)
		return d_held(&d_int, ir_new_var(d_builder(c), IR_LONG));
	if (handler->probe_site->site.desc.kind == SONDE_PROBE_SYSCALL_RETURN)
		return d_held(&d_int, d_syscall_errno(c));
	return d_held(&d_int, d_get(c, d_own_variable(c, OWN_ERRNO)));
}

static void open_handler(struct compiler *c)
{
	c->code.b.at = (struct position){};
	d_open_function(c, IR_HOT);
}

static void attach(struct compiler *c, const char *purpose,
		   const char *tracepoint, struct sonde_probe_desc desc)
{
	vec_push(c->arena, &c->unit.probes,
		 (struct ir_probe){
			 .about.name =
				 arena_printf(c->arena, "(for %s)", purpose),
			 .desc = desc,
			 .tracepoint = tracepoint,
			 .handler = d_builder(c)->function,
		 });
}

static void close_handler(struct compiler *c, const char *purpose,
			  const char *tracepoint, struct sonde_probe_desc desc)
{
	ir_add(d_builder(c), SONDE_OP_RETURN, IR_NO_VALUES);
	attach(c, purpose, tracepoint, desc);
}

static const struct sonde_probe_desc on_tracepoint = {
	.kind = SONDE_PROBE_TRACEPOINT
};

static void stop_clock(struct compiler *c)
{
	struct value own = d_own_variable(c, OWN_CLOCK);
	struct ir_builder *b = d_builder(c);
	struct ir_label *done = ir_new_label(b);
	struct ir_value row = d_get(c, own);

	ir_branch(b, IR_LE, row, ir_number(0), done);
	d_set(c, own, ir_binary(b, IR_SUB, row, now(c)));
	ir_place(b, done);
}

static void resume_clock(struct compiler *c)
{
	struct value own = d_own_variable(c, OWN_CLOCK);
	struct ir_builder *b = d_builder(c);
	struct ir_label *stopped = ir_new_label(b), *done = ir_new_label(b);
	struct ir_value row = d_get(c, own);

	ir_branch(b, IR_EQ, row, ir_number(0), done);
	ir_branch(b, IR_LT, row, ir_number(0), stopped);
	/* It first asked on its way off the CPU, too late to be stopped. */
	ir_move(b, row, CLOCK_AT_START);
	ir_place(b, stopped);
	d_set(c, own, ir_binary(b, IR_ADD, row, now(c)));
	ir_place(b, done);
}

/* sched_switch(preempt, prev, next) */
static void keep_clocks(struct compiler *c)
{
	open_handler(c);
	c->code.thread = ask(c, SONDE_OP_ARG, 1);
	stop_clock(c);
	c->code.thread = ask(c, SONDE_OP_ARG, 2);
	resume_clock(c);
	close_handler(c, "vtimestamp", "sched_switch", on_tracepoint);
}

static void keep_errnos(struct compiler *c)
{
	open_handler(c);
	d_set(c, d_own_variable(c, OWN_ERRNO), d_syscall_errno(c));
	close_handler(
		c, "errno", NULL,
		(struct sonde_probe_desc){ .kind = SONDE_PROBE_SYSCALL_RETURN,
					   .value = SONDE_SYSCALL_ANY });
}

/* Deletes the rows of @global whose first key is the thread's. */
static void sweep(struct compiler *c, struct ir_global *global)
{
	struct ir_builder *b = d_builder(c);
	struct ir_label *next = ir_new_label(b), *done = ir_new_label(b);
	struct ir_value keys[SONDE_MAX_KEYS];
	struct ir_loop *walk = ir_enter_loop(b, global, UINT64_MAX);
	struct ir_insn *insn = ir_access(b, SONDE_OP_WALK_START, global,
					 IR_VALUES(ir_number(INT64_MAX)));

	insn->walk = walk;
	ir_place(b, next);
	insn = ir_access(b, SONDE_OP_WALK_NEXT, global, IR_NO_VALUES);
	insn->walk = walk;
	ir_branch(b, IR_EQ, ir_result(b, insn, IR_LONG), ir_number(0), done);
	for (unsigned int i = 0; i < global->columns; i++) {
		insn = ir_access(b, SONDE_OP_WALK_KEY, global, IR_NO_VALUES);
		insn->walk = walk;
		insn->n = i;
		keys[i] = ir_result(b, insn,
				    global->keys[i].kind == IR_INT ? IR_LONG :
								     IR_TEXT);
		if (!i)
			ir_branch(b, IR_NE, keys[0], c->code.thread, next);
	}
	ir_access(b, SONDE_OP_ARRAY_DELETE, global,
		  (struct ir_values){ keys, global->columns });
	ir_jump(b, next);
	ir_leave_loop(b);
	ir_place(b, done);
}

/* With @searched, those that have further keys; otherwise the rest. */
static void forget(struct compiler *c, bool searched)
{
	vec_for_each(variable, &c->variables) {
		struct ir_global *both[] = { (*variable)->numbers,
					     (*variable)->texts };

		for (size_t i = 0; i < ARRAY_SIZE(both); i++) {
			if ((*variable)->scope != SCOPE_THREAD || !both[i] ||
			    (both[i]->columns > 1) != searched)
				continue;
			if (searched)
				sweep(c, both[i]);
			else
				ir_access(d_builder(c), SONDE_OP_ARRAY_DELETE,
					  both[i], IR_VALUES(c->code.thread));
		}
	}
}

static void attach_to_exits(struct compiler *c, const char *purpose)
{
	static const char *const calls[] = { "exit", "exit_group" };

	ir_add(d_builder(c), SONDE_OP_RETURN, IR_NO_VALUES);
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		for (int compat = false; compat <= true; compat++)
			attach(c, purpose, NULL,
			       (struct sonde_probe_desc){
				       .kind = SONDE_PROBE_SYSCALL,
				       .flags = compat ? SONDE_PROBE_COMPAT : 0,
				       .value = syscall_number(calls[i],
							       compat) });
}

/* Whether a probe can still fire in a thread that is on its way out. */
static bool watches_the_kernel(struct compiler *c)
{
	vec_for_each(probe, &c->unit.probes)
		if (sonde_kind_in(probe->desc.kind,
				  SONDE_KINDS_KERNEL | SONDE_KIND(PROFILE)) &&
		    probe->about.site)
			return true;
	return false;
}

static void forget_threads(struct compiler *c)
{
	const char *purpose = "thread-local variables";
	struct ir_builder *b = d_builder(c);
	struct ir_label *done = ir_new_label(b);
	struct ir_value serial = ir_number(0);

	open_handler(c);
	c->code.thread = c->env->unprivileged ? d_thread_key(c) :
						ask(c, SONDE_OP_ARG, 0);
	if (c->own_variables[OWN_SERIAL])
		serial = d_get(c, d_own_variable(c, OWN_SERIAL));
	/* First, since a search takes a lock, and the wait may end the hit. */
	forget(c, false);
	ir_branch(b, IR_EQ, serial, ir_number(0), done);
	forget(c, true);
	ir_place(b, done);
	if (c->env->unprivileged) {
		attach_to_exits(c, purpose);
		return;
	}
	close_handler(c, purpose, "sched_process_free", on_tracepoint);
	/* That comes a grace period later, so do not wait for it needlessly. */
	if (!watches_the_kernel(c))
		attach(c, purpose, "sched_process_exit", on_tracepoint);
}

void d_add_thread_probes(struct compiler *c)
{
	bool any = false;

	if (c->own_variables[OWN_CLOCK])
		keep_clocks(c);
	if (c->own_variables[OWN_ERRNO])
		keep_errnos(c);
	vec_for_each(variable, &c->variables)
		any |= (*variable)->scope == SCOPE_THREAD &&
		       ((*variable)->numbers || (*variable)->texts);
	if (any)
		forget_threads(c);
}
