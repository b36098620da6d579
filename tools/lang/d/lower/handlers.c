// SPDX-License-Identifier: GPL-2.0
/*
 * A handler runs all the clauses of a probe in the program's order, so that they
 * share their this-> variables. Probes with the same clauses share the handler.
 */
#include "compiler/probes/plan.h"
#include "lang/d/compiler.h"

void d_enter_function(struct compiler *c, struct ir_function *function)
{
	c->code = (struct code){ .b = { .unit = &c->unit,
					.function = function,
					.at = function->at } };
	c->code.timestamp = ir_new_var(d_builder(c), IR_ULONG);
	c->code.exited = ir_new_var(d_builder(c), IR_LONG);
}

struct code d_open_function(struct compiler *c, enum ir_role role)
{
	struct code outer = c->code;

	d_enter_function(c, ir_new_function(&c->unit, role, outer.b.at));
	return outer;
}

struct code d_begin_dry_run(struct compiler *c)
{
	struct code outer = d_open_function(c, IR_HOT);

	c->code.handler = outer.handler;
	c->code.enabling = outer.enabling;
	c->code.in_binding = outer.in_binding;
	c->code.expansion = outer.expansion;
	return outer;
}

/* All that a handler's code depends on. */
static struct buffer key_of(struct compiler *c, const struct d_probe *probe,
			    const struct probe_site *probe_site)
{
	const void *parts[] = { probe_site->provider, probe_site->binding,
				probe_site->site.program, NULL };
	struct buffer key = {};

	vec_for_each(enabling, &probe->enablings) {
		buffer_add(c->arena, &key, enabling, sizeof(void *));
		if ((*enabling)->reads_site || probe_site->binding ||
		    ((*enabling)->reads_raw &&
		     probe_site->provider->raw_by_site))
			parts[3] = probe_site;
	}
	buffer_add(c->arena, &key, parts, sizeof(parts));
	buffer_add(c->arena, &key, &probe_site->site.desc.kind,
		   sizeof(probe_site->site.desc.kind));
	buffer_add(c->arena, &key, &probe_site->site.foreign,
		   sizeof(probe_site->site.foreign));
	return key;
}

/* The tests that say whether a hit of the site is one of the probe. */
static void lower_guards(struct compiler *c, struct ir_label *end)
{
	const struct handler *handler = c->code.handler;
	const struct binding *binding = handler->probe_site->binding;

	site_test_program(d_builder(c), &handler->probe_site->site, end);
	if (!binding || !binding->predicate)
		return;
	c->code.enabling = handler->probe->enablings.items[0];
	c->code.clause_end = end;
	c->code.in_binding = true;
	d_rescue(c, binding->predicate->at, 0);
	d_branch(c, binding->predicate, false, end);
	c->code.in_binding = false;
}

static void lower_handler(struct compiler *c, struct handler *handler)
{
	enum ir_role role = ir_role_of(handler->probe_site->site.desc.kind);
	const struct d_probe *probe = handler->probe;
	struct ir_builder *b = d_builder(c);
	struct ir_label *end;

	b->at = probe->enablings.items[0]->description->at;
	d_open_function(c, role);
	c->code.handler = handler;
	handler->code = b->function;
	end = ir_new_label(b);
	lower_guards(c, end);
	vec_for_each(enabling, &probe->enablings) {
		d_lower_clause(c, *enabling);
		/* As in dtrace, exit() does not cut BEGIN or END short. */
		if (role != IR_CONTROL)
			ir_branch(b, IR_NE, c->code.exited, ir_number(0), end);
	}
	ir_place(b, end);
	ir_return(b);
	d_place_stubs(c);
}

static struct handler *handler_for(struct compiler *c, struct map *index,
				   struct d_probe *probe,
				   const struct probe_site *probe_site)
{
	struct buffer key = key_of(c, probe, probe_site);
	struct handler **handler = (struct handler **)map_slot(
		c->arena, index, key.data, key.length);

	if (!*handler) {
		*handler = arena_new(c->arena, struct handler);
		(*handler)->probe = probe;
		(*handler)->probe_site = probe_site;
	}
	vec_push(c->arena, &(*handler)->probes, probe);
	return *handler;
}

static void add_probe(struct compiler *c, const struct d_probe *probe,
		      const struct probe_site *probe_site,
		      struct handler *handler)
{
	struct ir_probe added = {
		.about = { d_full_name(c, probe),
			   probe->enablings.items[0]->description->at,
			   &probe_site->site },
		.desc = probe_site->site.desc,
		.tracepoint = probe_site->site.tracepoint,
	};

	if (!handler->code)
		lower_handler(c, handler);
	added.desc.cookie = probe->id;
	added.handler = handler->code;
	vec_push(c->arena, &c->unit.probes, added);
	/* After an overload, the module runs this kind in place of that. */
	if (added.desc.kind != SONDE_PROBE_END)
		return;
	added.desc.kind = SONDE_PROBE_ERROR;
	vec_push(c->arena, &c->unit.probes, added);
}

static bool is_attached(const struct d_probe *probe)
{
	return probe && probe->enablings.count && probe->id != ID_ERROR;
}

/*
 * Probes at one site fire in this order. The library's come last, after their
 * hidden clauses, and as it declares them, however the program orders its own.
 */
static struct probe_list attached_probes(struct compiler *c)
{
	struct probe_list list = {};

	vec_for_each(probe, &c->probes)
		if (is_attached(*probe) && !(*probe)->decl)
			vec_push(c->arena, &list, *probe);
	vec_for_each(decl, &c->probe_decls)
		vec_for_each(probe, &c->probes)
			if (is_attached(*probe) && (*probe)->decl == *decl)
				vec_push(c->arena, &list, *probe);
	return list;
}

void d_lower_handlers(struct compiler *c)
{
	struct probe_list probes = attached_probes(c);
	VEC(struct handler *) handlers = {};
	struct map index = {};
	size_t next = 0;

	vec_for_each(probe, &probes)
		vec_for_each(probe_site, &(*probe)->sites)
			vec_push(c->arena, &handlers,
				 handler_for(c, &index, *probe, probe_site));
	vec_for_each(probe, &probes)
		vec_for_each(probe_site, &(*probe)->sites)
			add_probe(c, *probe, probe_site,
				  handlers.items[next++]);
}
