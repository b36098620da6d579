// SPDX-License-Identifier: GPL-2.0
/*
 * Variables, once all their uses are known: those that are never set, those
 * that are never read, and the globals' storage and first values.
 */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lang/stap/compiler.h"

static const char *likely_name(struct compiler *c, const struct scope *scope,
			       const struct site *site, const char *name)
{
	struct suggestion near = { .wanted = name };
	struct target_names presets = { 0 };

	vec_for_each(other, &scope->variables)
		if ((*other)->written || (*other)->parameter)
			suggest(&near, (*other)->name);
	vec_for_each(decl, &c->user.script.globals)
		suggest(&near, decl->name);
	if (site)
		presets = target_list(c->env->points, site);
	vec_for_each(preset, &presets)
		suggest(&near, preset->name);
	return did_you_mean(c->arena, &near);
}

static void report_unset(struct compiler *c, const struct scope *scope,
			 const struct site *site, struct variable *local)
{
	const char *text, *hint;

	if (!is_first_warning(c, local->at))
		return;
	text = arena_printf(c->arena, "'%s' is never given a value",
			    local->name);
	if (!kind_of(&local->type))
		fail(&c->failure, local->at,
		     likely_name(c, scope, site, local->name), "%s", text);
	if (!warn_at(c, local->at, text))
		return;
	hint = likely_name(c, scope, site, local->name);
	if (hint)
		diag_hint(c->failure.diag, "%s", hint);
}

void check_unset(struct compiler *c, const struct scope *scope,
		 const struct site *site)
{
	vec_for_each(local, &scope->variables)
		if (!(*local)->written && !(*local)->parameter)
			report_unset(c, scope, site, *local);
}

static const char *conversion(struct type *type)
{
	return kind_of(type) == IR_STRING ? "\\\"%s\\\"" : "%d";
}

/* Writes the statement that shows @global, as SystemTap does. */
static void write_display(struct arena *arena, struct buffer *out,
			  struct variable *global)
{
	struct buffer label = { 0 }, keys = { 0 };
	const char *name = global->name, *element = name;

	buffer_puts(arena, &label, name);
	for (unsigned int i = 0; i < global->columns; i++) {
		buffer_printf(arena, &label, "%c%s", i ? ',' : '[',
			      conversion(&global->keys[i]));
		buffer_printf(arena, &keys, ", __key%u", i);
	}
	if (global->columns) {
		const char *list = buffer_text(&keys) + strlen(", ");

		buffer_putc(arena, &label, ']');
		element = arena_printf(arena, "%s[%s]", name, list);
		buffer_printf(arena, out, "foreach ([%s] in %s-) ", list, name);
	} else if (global->sampled_at.source) {
		buffer_printf(
			arena, out,
			"if (!@count(%s)) printf(\"%s @count=0x%%d\\n\", @count(%s)) else ",
			name, name, name);
	}
	if (global->sampled_at.source)
		buffer_printf(
			arena, out,
			"printf(\"%s @count=%%d @min=%%d @max=%%d @sum=%%d @avg=%%d\\n\"%s, "
			"@count(%s), @min(%s), @max(%s), @sum(%s), @avg(%s))",
			label.data, buffer_text(&keys), element, element,
			element, element, element);
	else
		buffer_printf(arena, out, "printf(\"%s=%s\\n\"%s, %s)",
			      label.data, conversion(&global->type),
			      buffer_text(&keys), element);
}

/* Each gets an end probe of its own, so that the ring holds one at a time. */
static void add_display(struct compiler *c, struct variable *global)
{
	struct script *script = arena_new(c->arena, struct script);
	struct buffer text = { 0 };
	struct handler *handler;

	buffer_printf(c->arena, &text, "probe end(%lld) { ", LLONG_MAX);
	write_display(c->arena, &text, global);
	buffer_puts(c->arena, &text, " }");
	parse_script(c->arena, &c->failure, c->options,
		     source_from_text(c->arena, "<display at exit>", text.data,
				      text.length),
		     script);
	match_probe(c, script->probes.items);
	group_sites(c, c->matches.items[c->matches.count - 1]);
	handler = c->handlers.items[c->handlers.count - 1];
	handler->displayed = global;
	check_handler(c, handler);
}

void add_displays(struct compiler *c)
{
	vec_for_each(global, &c->globals)
		if ((*global)->written && !(*global)->read &&
		    !in_library((*global)->at))
			add_display(c, *global);
}

static int64_t setting_number(struct compiler *c, const char *setting,
			      const char *text)
{
	char *rest;
	int64_t number;

	errno = 0;
	number = *text == '-' ? strtoll(text, &rest, 0) :
				(int64_t)strtoull(text, &rest, 0);
	if (errno || *rest || rest == text)
		fail(&c->failure, NOWHERE, NULL,
		     "-G %s: this global is a number, and '%s' is not one",
		     setting, text);
	return number;
}

static void apply_setting(struct compiler *c, const char *setting)
{
	const char *equals = strchrnul(setting, '=');
	struct suggestion near = { .wanted = arena_strndup(c->arena, setting,
							   equals - setting) };
	struct variable *global = map_get(&c->user.globals, near.wanted);

	if (!*equals)
		fail(&c->failure, NOWHERE, "write -G NAME=VALUE",
		     "-G %s: there is no value", setting);
	if (!global) {
		vec_for_each(decl, &c->user.script.globals)
			suggest(&near, decl->name);
		fail(&c->failure, NOWHERE, did_you_mean(c->arena, &near),
		     "-G %s: the script has no global '%s'", setting,
		     near.wanted);
	}
	if (global->columns || global->sampled_at.source)
		fail(&c->failure, NOWHERE, NULL,
		     "-G %s: an array or a statistic cannot be set", setting);
	/* A global that is only printed takes its type from the value. */
	if (!kind_of(&global->type))
		set_type(&global->type,
			 equals[1] && !equals[1 + strspn(equals + 1,
							 "-0123456789")] ?
				 IR_INT :
				 IR_STRING);
	if (kind_of(&global->type) == IR_STRING)
		global->initial = ir_text(equals + 1);
	else
		global->initial =
			ir_number(setting_number(c, setting, equals + 1));
}

void apply_settings(struct compiler *c)
{
	vec_for_each(setting, &c->options->globals)
		apply_setting(c, *setting);
}

static void store_global(struct compiler *c, struct variable *global)
{
	struct ir_global *storage = ir_new_global(c->unit);
	const struct global_decl *decl = global->decl;

	storage->about = (struct program_array){ .name = decl->name,
						 .at = decl->at,
						 .sized = decl->rows != 0 };
	storage->rows = decl->rows;
	if (decl->wraps && global->columns)
		storage->flags = SONDE_ARRAY_WRAP;
	if (!decl->rows)
		ir_size_by_default(c->unit, storage);
	storage->initial = global->initial.number;
	storage->histogram = global->histogram;
	storage->value.kind = global->sampled_at.source ?
				      IR_STAT :
				      ir_type_of(&global->type).kind;
	storage->columns = global->columns;
	storage->counter = true; /* until something else is done to it */
	for (unsigned int i = 0; i < global->columns; i++) {
		storage->keys[i].kind = ir_type_of(&global->keys[i]).kind;
		if (global->key_names)
			storage->keys[i].name = global->key_names[i];
	}
	global->storage = storage;
}

/* The module can give first values to integers alone. */
static void initialize_strings(struct compiler *c)
{
	struct ir_builder b = { .unit = c->unit };

	vec_for_each(global, &c->globals) {
		const char *text = (*global)->initial.text;

		if (!text || !*text)
			continue;
		if (!b.function)
			b.function = ir_new_function(b.unit, IR_CONTROL, b.at);
		ir_access(&b, SONDE_OP_ARRAY_SET, (*global)->storage,
			  IR_VALUES(ir_string(c->unit, text)));
	}
	if (!b.function)
		return;
	ir_return(&b);
	vec_push(c->arena, &c->unit->probes,
		 (struct ir_probe){ .about.name = "begin",
				    .desc.kind = SONDE_PROBE_BEGIN,
				    .handler = b.function });
}

void store_globals(struct compiler *c)
{
	vec_for_each(global, &c->globals)
		store_global(c, *global);
	initialize_strings(c);
}
