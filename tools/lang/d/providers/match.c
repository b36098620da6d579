// SPDX-License-Identifier: GPL-2.0
/* Matches a probe description, and numbers probes as they are first matched. */
#include <fnmatch.h>
#include <string.h>

#include "lang/d/compiler.h"

static const struct provider *const providers[] = {
	&d_dtrace_provider, &d_profile_provider, &d_syscall_provider,
	&d_fbt_provider,    &d_sdt_provider,	 &d_pid_provider,
	&d_usdt_provider,
};

const char *d_pattern(const struct search *s, enum d_field field)
{
	const char *pattern = s->description->fields[field];

	return *pattern ? pattern : "*";
}

bool d_matches(const struct search *s, enum d_field field, const char *text)
{
	const char *pattern = d_pattern(s, field);

	return !strcmp(pattern, "*") || !fnmatch(pattern, text, 0);
}

const char *d_kernel_module(const char *name)
{
	return strcmp(name, D_KERNEL) ? name : "kernel";
}

const char *d_module_name(const char *module)
{
	return strcmp(module, "kernel") ? module : D_KERNEL;
}

void d_add_match(struct search *s, const char *const *fields,
		 const struct provider *provider, const struct site *site)
{
	struct compiler *c = s->c;
	struct d_probe probe = {}, *known;
	const char *name;

	memcpy(probe.fields, fields, sizeof(probe.fields));
	name = d_full_name(c, &probe);
	known = map_get(&s->index, name);
	if (!known) {
		known = arena_dup(c->arena, &probe);
		map_put(c->arena, &s->index, name, known);
		vec_push(c->arena, &s->found, known);
	}
	vec_push(c->arena, &known->sites,
		 (struct probe_site){ .site = *site, .provider = provider });
}

bool d_wants_side(const struct search *s, bool returns)
{
	return d_matches(s, D_NAME, d_side_name(returns));
}

struct site_list d_find_sites(struct search *s, const struct point_query *query)
{
	struct position at = s->description->at;
	struct point_error error;
	struct site_list list;

	if (!points_find(s->c->env->points, query, &list, &error)) {
		vec_for_each(warning, &list.warnings)
			d_warn(s->c, at, NULL, "%s", *warning);
	} else if (s->named && !error.absent) {
		d_fail(s->c, at, error.hint, "%s", error.text);
	} else if (s->named && error.reason == REASON_MISSPELT) {
		s->hint = arena_strdup(s->c->arena, error.hint);
	}
	return list;
}

void d_search_native(struct search *s)
{
	const char *wanted = s->description->fields[D_PROVIDER];

	for (size_t i = 0; i < ARRAY_SIZE(providers); i++) {
		const char *name = providers[i]->name;

		if (name && !d_matches(s, D_PROVIDER, name))
			continue;
		s->named = !name || !strcmp(name, wanted);
		s->known |= name && s->named;
		providers[i]->search(s);
		/* "BEGIN" or "tick-1s" need not wait for kallsyms and BTF. */
		if (s->found.count && providers[i]->exclusive &&
		    !point_is_glob(d_pattern(s, D_NAME)))
			return;
	}
}

static struct d_probe *assign_id(struct compiler *c, struct d_probe *probe)
{
	const char *name = d_full_name(c, probe);
	struct d_probe *known = map_get(&c->probe_index, name);

	if (known)
		return known;
	if (c->probes.count > SONDE_MAX_PROBES)
		d_fail(c, c->code.b.at, "narrow the descriptions",
		       "the program matches more than %d probes",
		       SONDE_MAX_PROBES);
	probe->id = c->probes.count;
	vec_push(c->arena, &c->probes, probe);
	map_put(c->arena, &c->probe_index, name, probe);
	return probe;
}

static const char *provider_hint(const struct search *s)
{
	struct suggestion near = { .wanted =
					   s->description->fields[D_PROVIDER] };
	struct compiler *c = s->c;
	struct buffer all = {};

	for (size_t i = 0; i < ARRAY_SIZE(providers); i++) {
		suggest(&near, providers[i]->name ?: "pid$target");
		if (providers[i]->name)
			buffer_printf(c->arena, &all, "%s, ",
				      providers[i]->name);
	}
	vec_for_each(decl, &c->probe_decls) {
		suggest(&near, (*decl)->provider);
		if (decl == c->probe_decls.items ||
		    strcmp(decl[-1]->provider, (*decl)->provider) != 0)
			buffer_printf(c->arena, &all, "%s, ",
				      (*decl)->provider);
	}
	if (near.best)
		return did_you_mean(c->arena, &near);
	return arena_printf(
		c->arena,
		"the providers are %spid$target, and a program's own, as NAME$target",
		all.data);
}

static bool is_provider(const struct compiler *c, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(providers); i++)
		if (providers[i]->name && !strcmp(providers[i]->name, name))
			return true;
	vec_for_each(decl, &c->probe_decls)
		if (!strcmp((*decl)->provider, name))
			return true;
	return false;
}

/* The hint for a description that names no provider. */
static const char *short_hint(const struct search *s)
{
	static const char *const names[] = { "BEGIN", "END", "ERROR" };
	const char *const *f = s->description->fields;
	struct arena *arena = s->c->arena;
	const char *rate = f[D_NAME] + strcspn(f[D_NAME], "0123456789");
	struct suggestion near = { .wanted = f[D_NAME] };

	for (int i = D_MODULE; i < D_FIELDS; i++)
		if (is_provider(s->c, f[i]))
			return arena_printf(
				arena,
				"%s is a provider, so three colons follow it: %s:module:function:name",
				f[i], f[i]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcasecmp(names[i], f[D_NAME]))
			return arena_printf(arena, "did you mean '%s'?",
					    names[i]);
		suggest(&near, names[i]);
	}
	if (*rate) {
		suggest(&near, arena_printf(arena, "profile-%s", rate));
		suggest(&near, arena_printf(arena, "tick-%s", rate));
	}
	if (near.best && strcmp(near.best, near.wanted) != 0)
		return did_you_mean(s->c->arena, &near);
	return "the parts count from the right, as in provider:module:function:name";
}

static _Noreturn void no_match(const struct search *s)
{
	const char *const *f = s->description->fields;
	const char *hint = s->hint;

	if (!s->known && *f[D_PROVIDER] && !hint)
		hint = provider_hint(s);
	if (!hint && !*f[D_PROVIDER])
		hint = short_hint(s);
	if (!hint)
		hint = arena_printf(
			s->c->arena,
			"'sonde dtrace -l -P %s' lists its probes; -Z lets a description match none",
			f[D_PROVIDER]);
	d_fail(s->c, s->description->at, hint,
	       "probe description %s:%s:%s:%s does not match any probes",
	       f[D_PROVIDER], f[D_MODULE], f[D_FUNCTION], f[D_NAME]);
}

struct probe_list d_match(struct compiler *c,
			  const struct description *description)
{
	struct search s = { .c = c, .description = description };
	struct probe_list list = {};

	d_search_native(&s);
	d_search_library(&s);
	if (!s.found.count && !c->options[D_ZDEFS])
		no_match(&s);
	vec_for_each(probe, &s.found)
		vec_push(c->arena, &list, assign_id(c, *probe));
	return list;
}
