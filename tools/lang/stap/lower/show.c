// SPDX-License-Identifier: GPL-2.0
/* Emits the strings that show data: $$parms, $$return and $var$. */
#include "lang/stap/lower/lower.h"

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

static void add_text(struct line *line, const char *text)
{
	if (*text)
		vec_push(line->arena, &line->pieces, piece_text(text));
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
	struct ir_value text = ir_new_var(&l->b, IR_TEXT);
	struct line line = { .arena = l->c->arena };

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
	ir_move(&l->b, text, format_line(l, &line));
	ir_jump(&l->b, end);
	ir_place(&l->b, fault);
	ir_move(&l->b, text, ir_string(l->c->unit, "ERROR"));
	ir_place(&l->b, end);
	return text;
}

struct ir_value lower_shown(struct lowering *l, const struct node *node,
			    const struct planned_access *shown,
			    struct ir_value pointer)
{
	struct ir_value *parts = arena_array(l->c->arena, struct ir_value,
					     2 * shown->fields.count);
	size_t count = 0;

	vec_for_each(field, &shown->fields) {
		parts[count++] = ir_string(l->c->unit, field->label);
		parts[count++] = lower_field(l, node, pointer, &field->show);
	}
	return count ? concatenate(l, (struct ir_values){ parts, count }) :
		       ir_text("");
}
