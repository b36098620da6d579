// SPDX-License-Identifier: GPL-2.0
/* The providers that the library builds on other providers' probes. */
#include "lang/d/compiler.h"

/*
 * A probe needs all its bindings, or the fallback of each that this kernel lacks.
 * With one missing it would lose events, so then it gets no sites at all.
 */
static void bind(struct compiler *c, struct d_probe *probe)
{
	const struct binding *last =
		probe->decl->bindings.items + probe->decl->bindings.count - 1;
	bool found = false;

	vec_for_each(binding, &probe->decl->bindings) {
		struct search s = { .c = c,
				    .description = &binding->description };

		if (!binding->fallback || !found) {
			d_search_native(&s);
			found = s.found.count;
		}
		vec_for_each(native, &s.found) {
			vec_for_each(probe_site, &(*native)->sites) {
				probe_site->binding = binding;
				vec_push(c->arena, &probe->sites, *probe_site);
			}
		}
		if (!found && !binding->optional &&
		    (binding == last || !binding[1].fallback)) {
			probe->sites.count = 0;
			return;
		}
	}
}

static void add_declared(struct search *s, const struct probe_decl *decl)
{
	struct compiler *c = s->c;
	struct d_probe probe = { .fields = { decl->provider, D_KERNEL, "",
					     decl->name },
				 .decl = decl };
	struct d_probe *known =
		map_get(&c->probe_index, d_full_name(c, &probe));

	if (!known) {
		known = arena_dup(c->arena, &probe);
		bind(c, known);
	}
	if (known->sites.count)
		vec_push(c->arena, &s->found, known);
	else
		s->hint =
			"this kernel lacks a function or a tracepoint that the probe needs";
}

void d_search_library(struct search *s)
{
	struct suggestion near = { .wanted = d_pattern(s, D_NAME) };
	bool named = false;

	vec_for_each(item, &s->c->probe_decls) {
		const struct probe_decl *decl = *item;

		if (!d_matches(s, D_PROVIDER, decl->provider))
			continue;
		named |= *s->description->fields[D_PROVIDER];
		suggest(&near, decl->name);
		if (d_matches(s, D_MODULE, D_KERNEL) &&
		    d_matches(s, D_FUNCTION, "") &&
		    d_matches(s, D_NAME, decl->name))
			add_declared(s, decl);
	}
	s->known |= named;
	if (named && !s->hint)
		s->hint = did_you_mean(s->c->arena, &near);
}
