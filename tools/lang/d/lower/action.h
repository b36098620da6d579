/* SPDX-License-Identifier: GPL-2.0 */
/* Actions, aggregations, and the output of a clause. */
#ifndef SONDE_LANG_D_LOWER_ACTION_H
#define SONDE_LANG_D_LOWER_ACTION_H

#include "lang/d/compiler.h"

struct buckets {
	enum {
		BUCKETS_POWERS,
		BUCKETS_LINEAR,
		BUCKETS_LOG_LINEAR
	} scale;
	int64_t parameters[4];
	struct ir_table bounds; /* as in struct program_aggregation */
};

struct aggregation {
	const char *name;
	uint32_t number;
	const char *function_name;
	enum aggregating function;
	VEC(const struct ctype *) keys;
	struct buckets buckets;
	struct ir_global *storage;
};

/* Something that a clause will do when it has run without a fault. */
struct output {
	void (*lower)(struct compiler *c, const struct output *output);
	struct position at;
	enum format_destination destination;
	struct piece_list pieces;
	VEC(struct ir_value) values;
	VEC(uint32_t) subjects;
	struct value object;
};

/* output.c */
struct output *d_queue(struct compiler *c,
		       void (*lower)(struct compiler *c,
				     const struct output *output));
/* An output that is one record. */
struct output *d_queue_record(struct compiler *c,
			      enum format_destination destination);
void d_emit_record(struct compiler *c, const struct output *output);
/* Adds to a record. A stack's value must come from d_record_value(). */
void d_append(struct compiler *c, struct output *output, struct piece piece,
	      struct ir_values values);
void d_append_text(struct compiler *c, struct output *output, const char *text);
/* Likewise, to the clause's printed output. */
void d_print(struct compiler *c, struct piece piece, struct ir_values values);
/* Prints the CPU and probe heading, even if the clause prints nothing else. */
void d_add_heading(struct compiler *c);
/* What a clause without a body does. */
void d_default_action(struct compiler *c);
/* Emits what is queued. The second also ends the hit's line. */
void d_flush(struct compiler *c);
void d_end_output(struct compiler *c);

/* actions.c. False if @e is not a call of an action. */
bool d_lower_action(struct compiler *c, const struct expr *e);
void d_reject_action_as_value(struct compiler *c, const struct expr *call);
bool d_is_action(const char *name);
void d_suggest_actions(struct suggestion *near);

/* format.c */
/* Literal text and conversions. A total has the kind PIECE_TOTAL. */
struct piece_list d_parse_format(struct compiler *c, const struct expr *format);
/*
 * Makes the conversion @piece suit a value of @type, which stands at @from.
 * Pieces that must go before it are added to @before.
 */
struct piece d_fit_piece(struct compiler *c, struct piece piece,
			 const struct ctype *type, const struct expr *from,
			 struct piece_list *before);
/* The default format of @type for trace(), or with @key for a table's key. */
void d_default_pieces(struct compiler *c, const struct ctype *type, bool key,
		      struct piece_list *list);
/* What to call the value of @e in JSON and labels, or NULL. */
const char *d_value_name(const struct expr *e);
/* @value, as a record carries it. */
struct ir_value d_record_value(struct compiler *c, struct value value);
void d_printf(struct compiler *c, const struct expr *call,
	      enum format_destination destination);

/* dump.c */
void d_dump_bytes(struct compiler *c, struct value object,
		  struct ir_value count);
void d_dump_typed(struct compiler *c, struct value value);

/* aggregate.c. False if @e is not an assignment to an aggregation. */
bool d_lower_aggregation(struct compiler *c, const struct expr *e);
bool d_is_aggregating(const char *name);
/* NULL if none of that name has been assigned to. */
struct aggregation *d_find_aggregation(struct compiler *c, const char *name);
void d_size_aggregations(struct compiler *c);
void d_describe_aggregations(struct compiler *c);

/* buckets.c. @call is of quantize(), lquantize() or llquantize(). */
void d_read_buckets(struct compiler *c, const struct expr *call,
		    struct buckets *buckets);
void d_make_buckets(struct compiler *c, const struct expr *call,
		    struct buckets *buckets);
struct ir_value d_bucket_of(struct compiler *c, struct buckets *buckets,
			    struct ir_value x);

/* tables.c: the actions on aggregations */
void d_printa(struct compiler *c, const struct expr *call);
void d_clear(struct compiler *c, const struct expr *call);
void d_trunc_or_normalize(struct compiler *c, const struct expr *call);
/* The layout for when none is given. */
struct piece_list d_default_layout(struct compiler *c, const uint32_t *subjects,
				   size_t count);

#endif
