// SPDX-License-Identifier: GPL-2.0
/*
 * A clause that faults prints nothing. So its actions only work out their
 * values, and queue the rest for the clause's end. That also lets all that it
 * prints, with the heading, travel as one record.
 */
#include "lang/d/lower/action.h"

void d_emit_record(struct compiler *c, const struct output *output)
{
	struct format format = { .destination = output->destination,
				 .pieces = output->pieces.items,
				 .count = output->pieces.count,
				 .subjects = output->subjects.items,
				 .subject_count = output->subjects.count };

	ir_add(d_builder(c), SONDE_OP_EMIT,
	       (struct ir_values){ output->values.items, output->values.count })
		->format = arena_dup(c->arena, &format);
}

struct output *d_queue(struct compiler *c,
		       void (*lower)(struct compiler *c,
				     const struct output *output))
{
	struct output *output = arena_new(c->arena, struct output);

	d_add_heading(c);
	output->lower = lower;
	output->at = c->code.b.at;
	vec_push(c->arena, &c->code.queue, output);
	return output;
}

struct output *d_queue_record(struct compiler *c,
			      enum format_destination destination)
{
	struct output *output = d_queue(c, d_emit_record);

	output->destination = destination;
	return output;
}

void d_append(struct compiler *c, struct output *output, struct piece piece,
	      struct ir_values values)
{
	vec_push(c->arena, &output->pieces, piece);
	vec_for_each(value, &values)
		vec_push(c->arena, &output->values, *value);
}

void d_append_text(struct compiler *c, struct output *output, const char *text)
{
	vec_push(c->arena, &output->pieces, piece_text(text));
}

void d_print(struct compiler *c, struct piece piece, struct ir_values values)
{
	struct output *last = NULL;

	d_add_heading(c);
	if (c->code.queue.count)
		last = c->code.queue.items[c->code.queue.count - 1];
	if (!last || last->lower != d_emit_record ||
	    last->destination != FORMAT_OUTPUT ||
	    last->values.count + values.count > SONDE_MAX_VALUES)
		last = d_queue_record(c, FORMAT_OUTPUT);
	d_append(c, last, piece, values);
	if (piece.kind != PIECE_TEXT)
		c->code.mid_line = piece.kind != PIECE_STACK &&
				   piece.kind != PIECE_BYTES;
	else if (piece.length)
		c->code.mid_line = piece.text[piece.length - 1] != '\n';
}

/* A recording shows each line's CPU and time by itself, and needs no gaps. */
static bool is_in_trace(const struct compiler *c)
{
	return c->unit.recording && !c->options[D_FLOWINDENT];
}

void d_default_action(struct compiler *c)
{
	d_add_heading(c);
	if (is_in_trace(c) && !c->options[D_QUIET])
		d_print(c, (struct piece){ .kind = PIECE_STRING },
			IR_VALUES(d_fact(c, FACT_TITLE)));
}

void d_add_heading(struct compiler *c)
{
	bool flows = c->options[D_FLOWINDENT];
	struct ir_value cpu, middle;

	if (c->code.has_heading)
		return;
	c->code.has_heading = true;
	if ((c->options[D_QUIET] && !flows) || is_in_trace(c))
		return;
	cpu = ir_fetch(d_builder(c), SONDE_OP_CONTEXT, SONDE_CONTEXT_CPU);
	middle = flows ? d_fact(c, FACT_FLOW) : d_probe_id(c);
	d_print(c, (struct piece){ .kind = flows ? PIECE_FLOW : PIECE_HEADING },
		IR_VALUES(cpu, middle,
			  d_fact(c, flows ? FACT_FLOW_TITLE : FACT_TITLE)));
}

void d_flush(struct compiler *c)
{
	struct position at = c->code.b.at;

	vec_for_each(output, &c->code.queue) {
		c->code.b.at = (*output)->at;
		(*output)->lower(c, *output);
	}
	c->code.queue.count = 0;
	c->code.b.at = at;
}

void d_end_output(struct compiler *c)
{
	if (c->code.has_heading && !c->options[D_QUIET] &&
	    (c->code.mid_line || !is_in_trace(c)))
		d_print(c, piece_text("\n"), IR_NO_VALUES);
	d_flush(c);
	c->code.has_heading = false;
	c->code.mid_line = false;
}
