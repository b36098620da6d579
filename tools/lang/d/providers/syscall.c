// SPDX-License-Identifier: GPL-2.0
/* syscall:vmlinux:NAME:entry and :return, for 64-bit and 32-bit programs. */
#include "host/kernel/kernel.h"
#include "lang/d/compiler.h"

#define MAX_ERRNO 4095

static void add_calls(struct search *s, bool returns)
{
	struct point_query query = { .kind = POINT_SYSCALL,
				     .name = d_pattern(s, D_FUNCTION),
				     .returns = returns };
	struct site_list list = d_find_sites(s, &query);

	vec_for_each(site, &list) {
		const char *const fields[] = { "syscall", D_KERNEL,
					       site->syscall,
					       d_side_name(returns) };

		d_add_match(s, fields, &d_syscall_provider, site);
	}
}

static void search(struct search *s)
{
	if (s->named)
		s->hint =
			"write syscall::NAME:entry or :return; 'sonde dtrace -l -P syscall' has the names";
	for (int returns = 0; returns < 2; returns++)
		if (d_wants_side(s, returns) &&
		    d_matches(s, D_MODULE, D_KERNEL))
			add_calls(s, returns);
}

struct ir_value d_syscall_errno(struct compiler *c)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value error = ir_new_var(b, IR_ULONG);
	struct ir_label *done = ir_new_label(b);

	ir_move(b, error,
		ir_binary(b, IR_SUB, ir_number(0),
			  d_register_argument(c, SONDE_ARG_RESULT)));
	ir_branch(b, IR_LE, error, ir_number(MAX_ERRNO), done);
	ir_move(b, error, ir_number(0));
	ir_place(b, done);
	return error;
}

/* The result as the C library would return it: -1 for any failure. */
static struct ir_value result(struct compiler *c)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value value = d_register_argument(c, SONDE_ARG_RESULT);
	struct ir_label *done = ir_new_label(b);

	ir_branch(b, IR_EQ, d_syscall_errno(c), ir_number(0), done);
	ir_move(b, value, ir_number(-1));
	ir_place(b, done);
	return value;
}

static struct ir_value raw(struct compiler *c, const struct site *site,
			   unsigned int n)
{
	if (site_returns(site))
		return n < 2 ? result(c) : ir_number(0);
	return n < SYSCALL_MAX_ARGS ? d_register_argument(c, n) : ir_number(0);
}

static bool typed(struct compiler *c, const struct site *site, unsigned int n,
		  struct value *value)
{
	const struct syscall_args *args;
	const struct syscall_arg *arg;

	if (site_returns(site)) {
		*value = d_rvalue(&d_long, raw(c, site, n));
		return n < 2;
	}
	args = site_syscall_args(c->env->points, site);
	arg = n < args->count ? &args->args[n] : NULL;
	if (!arg ||
	    !d_site_variable(c, site,
			     (struct site_variable){ .name = arg->name },
			     &d_long, value))
		return false;
	*value = d_rvalue(arg->pointer ? &d_ulong :
			  arg->split   ? &d_long :
					 d_integer_type(arg->bits / 8,
							arg->is_signed),
			  value->ir);
	return true;
}

const struct provider d_syscall_provider = { .name = "syscall",
					     .search = search,
					     .raw = raw,
					     .typed = typed };

/* The first pointer of the call, if argument @n is known not to be one. */
static const struct syscall_arg *
better_argument(struct compiler *c, const struct site *site, unsigned int n)
{
	const struct syscall_args *args = kernel_builtin_syscall_args(
		c->env->points->kernel, site->syscall, false);

	if (n < args->count && args->args[n].pointer)
		return NULL;
	for (unsigned int i = 0; i < args->count; i++)
		if (args->args[i].pointer)
			return &args->args[i];
	return NULL;
}

void d_check_user_pointer(struct compiler *c, const struct expr *e)
{
	const struct enabling *enabling = c->checked;

	while (e->kind == EXPR_CAST)
		e = e->left;
	if (!enabling || d_argument_number(e) < 0)
		return;
	vec_for_each(probe, &enabling->probes) {
		const struct site *site = &(*probe)->sites.items->site;
		const struct syscall_arg *arg;

		if (site->desc.kind != SONDE_PROBE_SYSCALL || (*probe)->decl)
			continue;
		arg = better_argument(c, site, d_argument_number(e));
		if (arg)
			d_warn(c, e->at,
			       arena_printf(
				       c->arena,
				       "its %s is arg%u: write copyinstr(arg%u), in a clause for that call",
				       arg->name, arg->position, arg->position),
			       "%s of %s is not a pointer", e->text,
			       site->syscall);
	}
}
