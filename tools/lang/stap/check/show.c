// SPDX-License-Identifier: GPL-2.0
/* Plans the strings that show data: $$parms, $$return and $var$. */
#include <string.h>

#include "lang/stap/compiler.h"

static bool is_group(const struct node *node)
{
	return node->kind == NODE_TARGET &&
	       (!strcmp(node->text, "$parms") || !strcmp(node->text, "$vars") ||
		!strcmp(node->text, "$return"));
}

bool is_shown(const struct node *node)
{
	return node->pretty || is_group(node);
}

/* Takes what the field's text needs off @room, which is in characters. */
static struct planned_access plan_field(struct compiler *c,
					const struct expr_context *ctx,
					const struct node *node,
					struct shown_field *field, long *room)
{
	struct pretty_text *show = &field->show;
	struct planned_access whole;

	*show = (struct pretty_text){ .level = node->pretty, .left = *room };
	whole = plan_object(c, ctx, node, show);
	*room = show->left - (long)strlen(field->label);
	/* The arguments of marks and system calls have no C types. */
	if (!whole.error && !show->count)
		vec_push(c->arena, show,
			 (struct pretty_piece){
				 .plan = arena_dup(c->arena, &whole.plan),
				 .conversion = node->pretty ? 'd' : 'x' });
	return (struct planned_access){ .error = whole.error,
					.absent = whole.absent };
}

static struct planned_access plan_group(struct compiler *c,
					const struct expr_context *ctx,
					const struct node *node, long room)
{
	struct ir_error error = { node->at, "only a .return probe has $$return",
				  NULL };
	bool result = !strcmp(node->text, "$return");
	struct planned_access all = { 0 };
	struct target_names names;

	if (result && !site_returns(ctx->site))
		return (struct planned_access){
			.error = arena_dup(c->arena, &error), .absent = true
		};
	names = target_list(c->env->points, ctx->site);
	vec_for_each(name, &names) {
		struct node one = *node;
		struct shown_field *field;

		one.text = name->name + 1;
		if (room <= 0 || *name->name != '$' ||
		    result != !strcmp(one.text, "return"))
			continue;
		field = vec_add(c->arena, &all.fields);
		field->label = arena_printf(
			c->arena, "%s%s=", all.fields.count > 1 ? " " : "",
			one.text);
		if (plan_field(c, ctx, &one, field, &room).error)
			vec_add(c->arena, &field->show)->text = "?";
	}
	return all;
}

struct planned_access plan_shown(struct compiler *c,
				 const struct expr_context *ctx,
				 const struct node *node)
{
	long room = c->options->limits.maxstringlen;
	struct shown_field field = { .label = "" };
	struct planned_access one;

	if (is_group(node))
		return plan_group(c, ctx, node, room);
	one = plan_field(c, ctx, node, &field, &room);
	vec_push(c->arena, &one.fields, field);
	return one;
}
