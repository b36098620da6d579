// SPDX-License-Identifier: GPL-2.0
/*
 * @entry(). A return handler that needs more than the call's arguments gets a
 * second handler at the entry, which saves each value in an array.
 *
 * A call is identified by its thread, its site and the stack pointer that it will
 * return with. A depth for each thread would be cheaper, but one missed return
 * would then give every outer call the values of another.
 */
#include <string.h>
#include <sys/param.h>

#include "arch/arch.h"
#include "host/kernel/syscalls.h"
#include "lang/stap/lower/lower.h"
#include "object/binary.h"

static bool is_syscall(const struct site *site)
{
	return site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
}

static struct sonde_probe_desc entry_desc(struct sonde_probe_desc desc)
{
	if (desc.kind == SONDE_PROBE_RETURN)
		desc.kind = SONDE_PROBE_FUNCTION;
	else if (desc.kind == SONDE_PROBE_USER_RETURN)
		desc.kind = SONDE_PROBE_USER;
	else
		desc.kind = SONDE_PROBE_SYSCALL;
	/* The semaphore, if there is one. */
	desc.extra = desc.event;
	desc.event = 0;
	return desc;
}

struct sonde_probe_desc probe_desc(const struct handler *handler,
				   const struct site *site)
{
	return handler->saves_entry ? entry_desc(site->desc) : site->desc;
}

bool loses_arguments(const struct site *site)
{
	return is_syscall(site) &&
	       (!site->syscall || strstr(site->syscall, "execve") ||
		strstr(site->syscall, "sigreturn"));
}

/* Whether a return probe can evaluate @node from the saved arguments alone. */
static bool is_known_at_return(struct compiler *c,
			       const struct expr_context *ctx,
			       const struct node *node)
{
	struct access_plan plan;
	bool absent;

	if (loses_arguments(ctx->site))
		return false;
	if (node->kind == NODE_CALL) {
		const struct function *callee = find_callee(c, node).function;

		return callee && in_library(callee->decl->result.at) &&
		       !strcmp(strrchr(node->text, '_') ?: "", "_arg") &&
		       node->list.count == 1 &&
		       node->list.items[0]->kind == NODE_NUMBER;
	}
	if (node->kind != NODE_TARGET || is_text(node) ||
	    plan_access(c, ctx, node, &plan, &absent))
		return false;
	for (uint32_t i = 0; i < plan.count; i++) {
		const struct plan_step *step = &plan.steps[i];

		if (step->op == PLAN_READ || step->op == PLAN_READ_USER ||
		    step->op == PLAN_INDEX ||
		    (step->op == PLAN_ARG && step->n == SONDE_ARG_RESULT))
			return false;
	}
	return true;
}

struct search {
	struct compiler *c;
	struct match *match;
	struct handler *handler;
};

static struct saved *saved_in(const struct saved_list *list,
			      const struct node *node)
{
	vec_for_each(saved, list)
		if ((*saved)->node == node)
			return *saved;
	return NULL;
}

struct saved *find_saved(const struct handler *handler, const struct node *node)
{
	return saved_in(&handler->saved, node);
}

static bool record_entry(const struct node *node, void *context)
{
	struct search *s = context;
	struct expr_context ctx = { s->handler->site, s->match, NULL };
	struct saved *saved;

	if (node->kind != NODE_ENTRY)
		return node->kind != NODE_DEFINED;
	if (is_known_at_return(s->c, &ctx, node->left) ||
	    find_saved(s->handler, node))
		return false;
	saved = saved_in(&s->match->saved, node);
	if (!saved) {
		saved = arena_new(s->c->arena, struct saved);
		saved->node = node;
		vec_push(s->c->arena, &s->match->saved, saved);
	}
	vec_push(s->c->arena, &s->handler->saved, saved);
	return false;
}

struct handler *entry_handler(struct compiler *c, struct match *match,
			      struct handler *handler)
{
	struct search search = { c, match, handler };
	struct handler *entry;
	struct site *site;

	if (!match->has_entries || !site_returns(handler->site))
		return NULL;
	walk_live(c, &(struct expr_context){ handler->site, match, NULL },
		  record_entry, &search);
	if (!handler->saved.count)
		return NULL;
	site = arena_copy(c->arena, handler->site, sizeof(*site));
	site->desc = entry_desc(site->desc);
	entry = arena_copy(c->arena, handler, sizeof(*entry));
	entry->site = site;
	entry->saves_entry = true;
	return entry;
}

/* Twice the calls that can be pending, to allow for those that never return. */
static uint32_t rows_for(const struct match *match)
{
	uint64_t pending = 0;

	for (size_t i = 0; i < match->list.count; i++) {
		const struct sonde_probe_desc *desc =
			&match->list.sites[i].desc;

		pending = desc->kind == SONDE_PROBE_RETURN ?
				  pending + desc->extra :
				  MAX(pending, desc->extra);
	}
	return 2 * MIN(pending, SONDE_MAX_ACTIVE);
}

/*
 * A thread is in one system call at a time, and all but its last return. A
 * function can be left by longjmp(), so there the oldest row is evicted.
 */
static struct ir_global *storage_of(struct lowering *l, struct saved *saved)
{
	const struct match *match = l->handler->match;
	bool call = is_syscall(match->list.sites);
	struct ir_global *array = saved->storage;

	if (array)
		return array;
	array = saved->storage = ir_new_global(l->c->unit);
	array->about = (struct program_array){ .name = "@entry",
					       .at = saved->node->at,
					       .sized = !call };
	array->flags = call ? SONDE_ARRAY_DROP : SONDE_ARRAY_WRAP;
	if (call)
		ir_size_by_default(l->c->unit, array);
	else
		array->rows = rows_for(match);
	array->value.kind = ir_type_of(&saved->type).kind;
	array->columns = call ? 1 : 3;
	for (unsigned int i = 0; i < array->columns; i++)
		array->keys[i].kind = IR_INT;
	return array;
}

/* Fills in the keys that identify this call, and returns how many. */
static size_t call_key(struct lowering *l, struct ir_value keys[4])
{
	const struct site *site = l->handler->match->list.sites;
	const struct binary *binary = l->handler->site->binary;

	keys[0] = ir_fetch(&l->b, SONDE_OP_TID, 0);
	if (is_syscall(site))
		return 1;
	keys[1] = ir_fetch(&l->b, SONDE_OP_COOKIE, 0);
	keys[2] = ir_fetch(&l->b, SONDE_OP_REGISTER, arch_register_sp);
	if (l->handler->saves_entry)
		keys[2] = ir_binary(&l->b, IR_ADD, keys[2],
				    ir_number(arch_return_pop(
					    binary && !binary->is_64bit)));
	return 3;
}

/* Jumps to @skip in a system call that sys_exit will not see under its number. */
static void skip_noreturn_calls(struct lowering *l, struct ir_label *skip)
{
	static const char *const names[] = { "exit", "exit_group",
					     "rt_sigreturn", "sigreturn" };
	struct ir_value number =
		ir_fetch(&l->b, SONDE_OP_CONTEXT, SONDE_CONTEXT_SYSCALL);
	struct ir_value compat =
		ir_fetch(&l->b, SONDE_OP_CONTEXT, SONDE_CONTEXT_COMPAT);

	compat =
		ir_binary(&l->b, IR_MUL, compat, ir_number(SONDE_MAX_SYSCALLS));
	number = ir_binary(&l->b, IR_ADD, number, compat);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(names); i++) {
		int noreturn = syscall_number(names[i / 2], i % 2);

		if (noreturn >= 0)
			ir_branch(&l->b, IR_EQ, number,
				  ir_number(noreturn +
					    i % 2 * SONDE_MAX_SYSCALLS),
				  skip);
	}
}

bool may_not_return(const struct site *site)
{
	return is_syscall(site) &&
	       (!site->syscall || !strncmp(site->syscall, "exit", 4) ||
		strstr(site->syscall, "sigreturn"));
}

void lower_entry_save(struct lowering *l)
{
	const struct handler *handler = l->handler;
	const struct match *match = handler->match;
	struct ir_value args[4];
	size_t keys;

	if (may_not_return(&match->list.sites[handler->cookies.items[0] -
					      match->first]))
		skip_noreturn_calls(l, l->frame->done);
	keys = call_key(l, args);
	vec_for_each(saved, &handler->saved) {
		set_position(l, (*saved)->node->at);
		lower_presets(l, (*saved)->node->left);
		args[keys] = lower_value(l, (*saved)->node->left);
		ir_access(&l->b, SONDE_OP_ARRAY_SET, storage_of(l, *saved),
			  (struct ir_values){ args, keys + 1 });
	}
}

static struct ir_global *lost_returns(struct compiler *c)
{
	if (!c->lost_returns) {
		c->lost_returns = ir_new_global(c->unit);
		c->lost_returns->about.name = "@entry";
		c->lost_returns->rows = 1;
		c->lost_returns->value.kind = IR_INT;
	}
	return c->lost_returns;
}

void lower_entry_restore(struct lowering *l)
{
	struct ir_value keys[4], all = ir_number(1);
	struct ir_label *found;
	struct ir_values call;

	if (!l->handler->saved.count)
		return;
	call = (struct ir_values){ keys, call_key(l, keys) };
	vec_for_each(item, &l->handler->saved) {
		struct saved *saved = *item;
		struct ir_global *array = storage_of(l, saved);
		struct ir_insn *has =
			ir_access(&l->b, SONDE_OP_ARRAY_HAS, array, call);

		all = ir_binary(&l->b, IR_AND, ir_result(&l->b, has, IR_LONG),
				all);
		saved->value = ir_query(&l->b, ir_type_of(&saved->type),
					SONDE_OP_ARRAY_GET, array, call);
		ir_access(&l->b, SONDE_OP_ARRAY_DELETE, array, call);
	}
	found = ir_new_label(&l->b);
	ir_branch(&l->b, IR_NE, all, ir_number(0), found);
	/* A system call may be older than the session, or be a new child's. */
	if (!is_syscall(l->handler->site))
		ir_access(&l->b, SONDE_OP_ARRAY_ADD, lost_returns(l->c),
			  IR_VALUES(ir_number(1)));
	ir_jump(&l->b, l->frame->done);
	ir_place(&l->b, found);
}

struct ir_value lower_entry(struct lowering *l, const struct node *node)
{
	const struct saved *saved = find_saved(l->handler, node);
	struct ir_error error = { node->at, "only a .return probe has @entry()",
				  "write the expression by itself" };
	struct ir_value value;

	if (saved && !l->handler->saves_entry)
		return saved->value;
	value = lower_value(l, node->left);
	if (l->handler->saves_entry || site_returns(l->handler->site))
		return value;
	return value.type.kind == IR_STRING ? defer_string_error(l, &error) :
					      ir_defer_error(&l->b, &error);
}

void warn_late_read(struct lowering *l, const struct node *node,
		    const struct access_plan *plan)
{
	const struct handler *handler = l->handler;
	bool reads = false;

	if (!handler || !site_returns(handler->site) || in_library(node->at) ||
	    node->kind != NODE_TARGET || plan->steps->op != PLAN_ARG ||
	    plan->steps->n == SONDE_ARG_RESULT)
		return;
	for (uint32_t i = 0; i < plan->count; i++)
		reads |= plan->steps[i].op == PLAN_READ ||
			 plan->steps[i].op == PLAN_READ_USER;
	if (reads && is_first_warning(l->c, node->at) &&
	    warn_at(l->c, node->at,
		    "this memory is read at the return; SystemTap reads it on entry"))
		diag_hint(
			l->c->failure.diag,
			"write @entry(...) around it for that, or @entry($pointer)->member for this");
}

#define LOST_TEXT                                                            \
	" returns were skipped, since their @entry() values were not kept; " \
	"try a larger .maxactive(N)"

void report_lost_returns(struct compiler *c)
{
	static const struct piece pieces[] = {
		{ .kind = PIECE_INT, .conversion = 'd' },
		{ .text = LOST_TEXT, .length = sizeof(LOST_TEXT) - 1 },
	};
	static const struct format format = { FORMAT_WARNING, pieces,
					      .count = 2 };
	struct ir_builder b = { .unit = c->unit };
	struct ir_label *end;
	struct ir_value lost;

	if (!c->lost_returns)
		return;
	b.function = ir_new_function(b.unit, IR_CONTROL, b.at);
	end = ir_new_label(&b);
	lost = ir_query(&b, IR_LONG, SONDE_OP_ARRAY_GET, c->lost_returns,
			IR_NO_VALUES);
	ir_branch(&b, IR_EQ, lost, ir_number(0), end);
	ir_add(&b, SONDE_OP_EMIT, IR_VALUES(lost))->format = &format;
	ir_place(&b, end);
	ir_return(&b);
	vec_push(c->arena, &c->unit->probes,
		 (struct ir_probe){ .about.name = "end",
				    .desc.kind = SONDE_PROBE_END,
				    .handler = b.function });
}
