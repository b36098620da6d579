// SPDX-License-Identifier: GPL-2.0
/* The values that a clause gets from its probe: its names, argN and args[]. */
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "lang/d/compiler.h"

const char *d_full_name(struct compiler *c, const struct d_probe *probe)
{
	const char *const *f = probe->fields;

	return arena_printf(c->arena, "%s:%s:%s:%s", f[D_PROVIDER], f[D_MODULE],
			    f[D_FUNCTION], f[D_NAME]);
}

int d_argument_number(const struct expr *e)
{
	if (e->kind != EXPR_NAME || e->scope || fnmatch("arg[0-9]", e->text, 0))
		return -1;
	return e->text[3] - '0';
}

static enum flow flow_of(const struct d_probe *probe)
{
	int syscall = probe->sites.items->provider == &d_syscall_provider;

	if (!strcmp(probe->fields[D_NAME], "entry"))
		return syscall ? FLOW_SYSCALL_ENTRY : FLOW_ENTRY;
	if (!strcmp(probe->fields[D_NAME], "return"))
		return syscall ? FLOW_SYSCALL_RETURN : FLOW_RETURN;
	return FLOW_NONE;
}

static struct ir_value fact_of(struct compiler *c, const struct d_probe *probe,
			       enum fact fact)
{
	if (fact == FACT_FLOW)
		return ir_number(probe ? flow_of(probe) : FLOW_NONE);
	if (!probe)
		return ir_text("");
	if (fact < FACT_TITLE)
		return d_literal(c, probe->fields[fact]).ir;
	if (fact == FACT_FULL_NAME)
		return ir_text(d_full_name(c, probe));
	if (fact == FACT_FLOW_TITLE && flow_of(probe))
		return ir_text(probe->fields[D_FUNCTION]);
	return ir_text(arena_printf(c->arena, "%s:%s",
				    probe->fields[D_FUNCTION],
				    probe->fields[D_NAME]));
}

/* The checking pass gets no constant, since it must not fold what may vary. */
struct ir_value d_probe_id(struct compiler *c)
{
	const struct handler *handler = c->code.handler;

	if (!handler || c->checked)
		return d_temporary(c, &d_long).ir;
	/* A probe's sites are adjacent, so this means that there is one probe. */
	if (handler->probes.items[handler->probes.count - 1] == handler->probe)
		return ir_number(handler->probe->id);
	return ir_fetch(d_builder(c), SONDE_OP_COOKIE, 0);
}

struct ir_value d_fact_of(struct compiler *c, enum fact fact,
			  struct ir_value id)
{
	struct ir_table *table = &c->facts[fact];

	while (table->count < c->probes.count)
		vec_push(c->arena, table,
			 fact_of(c, c->probes.items[table->count], fact));
	return ir_lookup(d_builder(c), table, id);
}

struct ir_value d_fact(struct compiler *c, enum fact fact)
{
	const struct handler *handler = c->code.handler;
	struct ir_value first;

	if (!handler || c->checked)
		return d_temporary(c, fact == FACT_FLOW ? &d_long : &d_string)
			.ir;
	first = fact_of(c, handler->probe, fact);
	vec_for_each(probe, &handler->probes)
		if (ir_holds(IR_NE, first, fact_of(c, *probe, fact)))
			return d_fact_of(c, fact, d_probe_id(c));
	return first;
}

struct ir_value d_register_argument(struct compiler *c, unsigned int n)
{
	return ir_fetch(d_builder(c), SONDE_OP_ARG, n);
}

bool d_site_variable(struct compiler *c, const struct site *site,
		     struct site_variable wanted, const struct ctype *otherwise,
		     struct value *value)
{
	struct site_object object;
	struct point_error error;

	if (site_find_variable(c->env->points, site, wanted, &object, &error) ||
	    (!object.type && !otherwise))
		return false;
	/* A listing needs only the type, even of what cannot be loaded. */
	if (object.type && !c->lists_types && object_load(&object, &error))
		d_fail(c, c->code.b.at, "argN is its register, as it is", "%s",
		       error.text);
	*value = d_rvalue(object.type ?: otherwise,
			  plan_lower(d_builder(c), ir_number(0), &object.plan,
				     NULL));
	return true;
}

/* Argument @n of a probe that the library defines, before any translation. */
static bool bound_argument(struct compiler *c,
			   const struct probe_site *probe_site, unsigned int n,
			   struct value *value)
{
	struct expansion outer = c->code.expansion;

	if (n >= probe_site->binding->args.count)
		return false;
	c->code.expansion = (struct expansion){};
	c->code.in_binding = true;
	*value = d_value(c, probe_site->binding->args.items[n]);
	c->code.in_binding = false;
	c->code.expansion = outer;
	return true;
}

static bool is_bound(struct compiler *c, const struct probe_site *probe_site)
{
	return probe_site->binding && !c->code.in_binding;
}

struct value d_raw_argument(struct compiler *c, unsigned int n)
{
	const struct probe_site *probe_site =
		c->code.handler ? c->code.handler->probe_site : NULL;
	struct value value = d_number(&d_long, 0);

	if (!probe_site)
		return d_temporary(c, &d_long);
	if (is_bound(c, probe_site)) {
		bound_argument(c, probe_site, n, &value);
		if (value.type->kind == CTYPE_STRING)
			value = d_string_pointer(c, value);
		value = d_convert(c, value, &d_long);
	} else {
		value.ir = probe_site->provider->raw(c, &probe_site->site, n);
	}
	/* Hide a constant: dividing by this probe's 0 is no compile error. */
	if (!value.ir.var)
		value.ir = ir_new_copy(d_builder(c), value.ir);
	/* The checking pass sees one site; others may have other providers. */
	if (c->checked)
		c->checked->reads_raw = true;
	return d_rvalue(&d_long, value.ir);
}

static bool typed(struct compiler *c, unsigned int n, struct value *value)
{
	const struct handler *handler = c->code.handler;
	const struct probe_site *probe_site = handler->probe_site;
	const struct field *declared;
	const struct ctype *type;

	if (!is_bound(c, probe_site))
		return probe_site->provider->typed &&
		       probe_site->provider->typed(c, &probe_site->site, n,
						   value);
	if (!bound_argument(c, probe_site, n, value))
		return false;
	declared = &handler->probe->decl->args.items[n];
	type = d_resolve(c, declared->type);
	if (type->target && type->target->kind == CTYPE_RECORD &&
	    !d_same_type(value->type, type) &&
	    d_find_translator(c, declared->at, *value, type))
		*value = d_translate(c, declared->at, *value, type);
	else
		*value = d_coerce(c, probe_site->binding->args.items[n], *value,
				  type, "the probe's argument");
	return true;
}

/* NULL if @probe has no such argument. */
static const struct ctype *type_at(struct compiler *c,
				   const struct d_probe *probe, unsigned int n)
{
	struct handler handler = { .probe = probe,
				   .probe_site = probe->sites.items };
	struct code outer = d_begin_dry_run(c);
	struct value value = {};

	if (probe->decl && n < probe->decl->args.count) {
		value.type = d_resolve(c, probe->decl->args.items[n].type);
	} else if (!probe->decl) {
		c->code.handler = &handler;
		if (!typed(c, n, &value))
			value.type = NULL;
	}
	c->code = outer;
	return value.type;
}

static _Noreturn void no_argument(struct compiler *c, const struct expr *e,
				  const struct d_probe *probe, int64_t n)
{
	d_fail(c, e->at,
	       "arg0 to arg9 need no types; 'sonde dtrace -lv' shows a probe's",
	       "%s has no args[%" PRId64 "]", d_full_name(c, probe), n);
}

static void check_all_alike(struct compiler *c, const struct expr *e, int64_t n)
{
	const struct probe_list *probes = &c->code.handler->probes;
	const struct ctype *first = NULL;

	vec_for_each(probe, probes) {
		const struct ctype *type = type_at(c, *probe, n);

		if (!type)
			no_argument(c, e, *probe, n);
		first = first ?: type;
		if (!d_same_type(first, type))
			d_fail(c, e->at,
			       "describe the probes one by one, or cast argN",
			       "args[%" PRId64 "] is %s in %s, but %s in %s", n,
			       first->name, d_full_name(c, probes->items[0]),
			       type->name, d_full_name(c, *probe));
	}
}

struct value d_typed_argument(struct compiler *c, const struct expr *e)
{
	int64_t n = d_constant(c, e->list.items[0], "the index of args");
	struct value value;

	if (e->list.count > 1)
		d_fail(c, e->at, NULL, "args takes one index");
	if (!c->code.handler)
		d_fail(c, e->at, "use arg0 to arg9",
		       "args[] has types only in a clause that matches a probe");
	if (n < 0 || n >= SONDE_MAX_ARGS)
		no_argument(c, e, c->code.handler->probe, n);
	if (c->checked && !c->code.in_binding)
		check_all_alike(c, e, n);
	if (c->checked)
		c->checked->reads_site = true;
	if (!typed(c, n, &value))
		no_argument(c, e, c->code.handler->probe, n);
	return value;
}

void d_describe_arguments(struct compiler *c, const struct d_probe *probe,
			  struct d_listed *listed)
{
	const char **names =
		arena_array(c->arena, const char *, SONDE_MAX_ARGS);
	const struct ctype *type;

	listed->types = names;
	while (listed->type_count < SONDE_MAX_ARGS &&
	       (type = type_at(c, probe, listed->type_count)))
		names[listed->type_count++] = type->name;
}
