// SPDX-License-Identifier: GPL-2.0
/*
 * Emits the code that saves @entry() values, and fetches them at the return.
 *
 * A call is identified by its thread, its site and the stack pointer that it will
 * return with. A depth for each thread would be cheaper, but one missed return
 * would then give every outer call the values of another.
 */
#include <sys/param.h>

#include "arch/arch.h"
#include "host/kernel/syscalls.h"
#include "lang/stap/lower/lower.h"
#include "object/binary.h"

/* Twice the calls that can be pending, to allow for those that never return. */
static uint32_t rows_for(const struct match *match)
{
	uint64_t pending = 0;

	vec_for_each(site, &match->list)
		pending = site->desc.kind == SONDE_PROBE_RETURN ?
				  pending + site->desc.extra :
				  MAX(pending, site->desc.extra);
	return 2 * MIN(pending, SONDE_MAX_ACTIVE);
}

/*
 * A thread is in one system call at a time, and all but its last return. A
 * function can be left by longjmp(), so there the oldest row is evicted.
 */
static struct ir_global *storage_of(struct lowering *l, struct saved *saved)
{
	bool call = site_is_syscall(l->handler->site);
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
		array->rows = rows_for(l->handler->match);
	array->value.kind = ir_type_of(&saved->type).kind;
	array->columns = call ? 1 : 3;
	for (unsigned int i = 0; i < array->columns; i++)
		array->keys[i].kind = IR_INT;
	return array;
}

/* Fills in the keys that identify this call, and returns how many. */
static size_t call_key(struct lowering *l, struct ir_value keys[4])
{
	const struct binary *binary = l->handler->site->binary;

	keys[0] = ir_fetch(&l->b, SONDE_OP_TID, 0);
	if (site_is_syscall(l->handler->site))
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

void lower_entry_save(struct lowering *l)
{
	const struct handler *handler = l->handler;
	const struct match *match = handler->match;
	struct ir_value args[4];
	size_t keys;

	if (may_not_return(&match->list.items[handler->cookies.items[0] -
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
		struct ir_value has = ir_query(&l->b, IR_LONG,
					       SONDE_OP_ARRAY_HAS, array, call);

		all = ir_binary(&l->b, IR_AND, has, all);
		saved->value = ir_query(&l->b, ir_type_of(&saved->type),
					SONDE_OP_ARRAY_GET, array, call);
		ir_access(&l->b, SONDE_OP_ARRAY_DELETE, array, call);
	}
	found = ir_new_label(&l->b);
	ir_branch(&l->b, IR_NE, all, ir_number(0), found);
	/* A system call may be older than the session, or be a new child's. */
	if (!site_is_syscall(l->handler->site))
		ir_access(&l->b, SONDE_OP_ARRAY_ADD, lost_returns(l->c),
			  IR_VALUES(ir_number(1)));
	ir_jump(&l->b, l->frame->done);
	ir_place(&l->b, found);
}

struct ir_value lower_entry(struct lowering *l, const struct node *node)
{
	const struct saved *saved = find_saved(&l->handler->saved, node);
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
