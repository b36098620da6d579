// SPDX-License-Identifier: GPL-2.0
/* Plans and emits the strings that show data: $$parms, $$return and $var$. */
#include <string.h>

#include "lang/stap/lower/lower.h"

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

static const struct ir_error *plan_field(struct compiler *c,
					 const struct expr_context *ctx,
					 const struct node *node,
					 struct shown_field *field, long *room,
					 bool *absent)
{
	struct access_plan *plan = arena_new(c->arena, struct access_plan);
	struct pretty_text *show = &field->show;
	const struct ir_error *problem;

	*show = (struct pretty_text){ .level = node->pretty, .left = *room };
	problem = plan_path(c, ctx, node,
			    (struct target_path){ .pretty = show }, plan,
			    absent);
	*room = show->left - (long)strlen(field->label);
	/* The arguments of marks and system calls have no C types. */
	if (!problem && !show->count)
		vec_push(c->arena, show,
			 (struct pretty_piece){
				 .plan = plan,
				 .conversion = node->pretty ? 'd' : 'x' });
	return problem;
}

static void plan_group(struct compiler *c, const struct expr_context *ctx,
		       const struct node *node, struct shown *shown, long room)
{
	bool result = !strcmp(node->text, "$return"), absent;
	const struct target_name *names;
	size_t count = target_list(c->env->points, ctx->site, &names);

	for (size_t i = 0; i < count && room > 0; i++) {
		struct node one = *node;
		struct shown_field *field;

		one.text = names[i].name + 1;
		if (*names[i].name != '$' ||
		    result != !strcmp(one.text, "return"))
			continue;
		field = vec_add(c->arena, shown);
		field->label = arena_printf(
			c->arena, "%s%s=", shown->count > 1 ? " " : "",
			one.text);
		if (plan_field(c, ctx, &one, field, &room, &absent))
			vec_push(c->arena, &field->show,
				 (struct pretty_piece){ .text = "?" });
	}
}

const struct ir_error *plan_shown(struct compiler *c,
				  const struct expr_context *ctx,
				  const struct node *node, struct shown *shown,
				  bool *absent)
{
	long room = c->options->limits.maxstringlen;
	struct ir_error problem = { node->at,
				    "only a .return probe has $$return", NULL };

	*shown = (struct shown){ 0 };
	if (!is_group(node)) {
		vec_push(c->arena, shown, (struct shown_field){ .label = "" });
		return plan_field(c, ctx, node, shown->items, &room, absent);
	}
	*absent = !strcmp(node->text, "$return") && !site_returns(ctx->site);
	if (*absent)
		return arena_dup(c->arena, &problem);
	plan_group(c, ctx, node, shown, room);
	return NULL;
}

/* BTF does not say which kernel pointers are to user memory, so try both. */
static struct ir_value read_text(struct lowering *l, struct ir_value address,
				 const struct pretty_piece *piece)
{
	struct ir_label *outer = l->b.rescue, *end = ir_new_label(&l->b);
	struct ir_value text = ir_new_var(&l->b, IR_TEXT);
	uint32_t most = l->c->options->limits.maxstringlen;

	most = piece->most < most ? piece->most : most;
	for (int user = piece->user; user < 2; user++) {
		struct ir_label *fault = l->b.rescue = ir_new_label(&l->b);

		ir_move(&l->b, text,
			ir_compute(&l->b, IR_TEXT,
				   user ? SONDE_OP_READ_USER_STR :
					  SONDE_OP_READ_KERNEL_STR,
				   0, IR_VALUES(address, ir_number(most))));
		l->b.rescue = outer;
		ir_jump(&l->b, end);
		ir_place(&l->b, fault);
	}
	ir_move(&l->b, text, ir_string(l->c->unit, "<unknown>"));
	ir_place(&l->b, end);
	return text;
}

struct line {
	struct arena *arena;
	VEC(struct piece) pieces;
	VEC(struct ir_value) args;
};

static void add_text(struct line *line, const char *text)
{
	if (*text)
		vec_push(line->arena, &line->pieces,
			 (struct piece){ .text = text,
					 .length = strlen(text) });
}

static void add_value(struct line *line, char conversion, struct ir_value value)
{
	const char *quote = conversion == 's' ? "\"" :
			    conversion == 'c' ? "'" :
						"";
	struct piece piece = { .kind = PIECE_INT, .conversion = conversion };

	if (conversion == 's')
		piece = (struct piece){ .kind = PIECE_STRING };
	if (conversion == 'x' || conversion == 'c')
		piece.flags = SONDE_FORMAT_ALT;
	add_text(line, quote);
	vec_push(line->arena, &line->pieces, piece);
	vec_push(line->arena, &line->args, value);
	add_text(line, quote);
}

/* Data that cannot be read shows as ERROR, and does not end the session. */
static struct ir_value lower_field(struct lowering *l, const struct node *node,
				   struct ir_value pointer,
				   const struct pretty_text *show)
{
	struct ir_label *outer = l->b.rescue, *end = ir_new_label(&l->b);
	struct ir_value *indexes = lower_indexes(l, node);
	struct ir_label *fault = l->b.rescue = ir_new_label(&l->b);
	struct format *format = arena_new(l->c->arena, struct format);
	struct ir_value text = ir_new_var(&l->b, IR_TEXT);
	struct line line = { .arena = l->c->arena };
	struct ir_insn *insn;

	vec_for_each(piece, show) {
		struct ir_value value;

		if (piece->text) {
			add_text(&line, piece->text);
			continue;
		}
		value = plan_lower(&l->b, pointer, piece->plan, indexes);
		if (piece->conversion == 's')
			value = read_text(l, value, piece);
		add_value(&line, piece->conversion, value);
	}
	l->b.rescue = outer;
	format->pieces = line.pieces.items;
	format->count = line.pieces.count;
	insn = ir_add(&l->b, IR_FORMAT,
		      (struct ir_values){ line.args.items, line.args.count });
	insn->format = format;
	ir_move(&l->b, text, ir_result(&l->b, insn, IR_TEXT));
	ir_jump(&l->b, end);
	ir_place(&l->b, fault);
	ir_move(&l->b, text, ir_string(l->c->unit, "ERROR"));
	ir_place(&l->b, end);
	return text;
}

struct ir_value lower_shown(struct lowering *l, const struct expr_context *ctx,
			    const struct node *node)
{
	struct ir_value pointer = ir_number(0), *parts;
	const struct ir_error *problem;
	struct shown shown;
	size_t count = 0;
	bool absent;

	problem = plan_shown(l->c, ctx, node, &shown, &absent);
	if (problem)
		return lower_missing(l, node, problem, absent);
	if (!shown.count)
		return ir_text("");
	if (node->kind == NODE_CAST)
		pointer = ir_copy(&l->b, lower_value(l, node->left));
	parts = arena_array(l->c->arena, struct ir_value, 2 * shown.count);
	vec_for_each(field, &shown) {
		parts[count++] = ir_string(l->c->unit, field->label);
		parts[count++] = lower_field(l, node, pointer, &field->show);
	}
	return concatenate(l, (struct ir_values){ parts, count });
}
