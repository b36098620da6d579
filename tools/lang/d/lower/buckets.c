// SPDX-License-Identifier: GPL-2.0
/*
 * Histograms. A bucket's number is one more key of the aggregation, so a bucket
 * that stays empty takes no room, and any scale or weight needs only arithmetic.
 */
#include <inttypes.h>
#include <string.h>

#include "lang/d/lower/action.h"

#define MOST_BUCKETS 65535
#define ZERO_BUCKET 64 /* among the powers of two */

enum {
	LOW,
	HIGH,
	STEP
};
enum {
	FACTOR,
	LEAST_POWER,
	MOST_POWER,
	STEPS
};

void d_read_buckets(struct compiler *c, const struct expr *call,
		    struct buckets *buckets)
{
	size_t count = 0;

	buckets->scale = !strcmp(call->text, "quantize")  ? BUCKETS_POWERS :
			 !strcmp(call->text, "lquantize") ? BUCKETS_LINEAR :
							    BUCKETS_LOG_LINEAR;
	if (buckets->scale != BUCKETS_POWERS)
		count = buckets->scale == BUCKETS_LINEAR ? STEP + 1 : STEPS + 1;
	for (size_t i = 1; i <= count; i++) {
		int64_t n = 1;

		if (i < call->list.count)
			n = d_constant(c, call->list.items[i],
				       d_argument_name(c, call, i));
		if (n < INT32_MIN || n > INT32_MAX)
			d_fail(c, call->list.items[i]->at,
			       "divide the value, and the bounds with it",
			       "%s must fit 32 bits",
			       d_argument_name(c, call, i));
		buckets->parameters[i - 1] = n;
	}
}

static void add_bound(struct compiler *c, const struct expr *call,
		      struct buckets *buckets, int64_t bound)
{
	if (buckets->bounds.count > MOST_BUCKETS + 1)
		d_fail(c, call->at, "take larger steps, or a smaller range",
		       "this makes more than %d buckets", MOST_BUCKETS);
	vec_push(c->arena, &buckets->bounds, ir_number(bound));
}

static void make_powers(struct compiler *c, const struct expr *call,
			struct buckets *buckets)
{
	for (int i = -ZERO_BUCKET; i < ZERO_BUCKET; i++)
		add_bound(c, call, buckets,
			  i < 0 ? (int64_t) - (1ull << (-i - 1)) :
			  i	? 1ll << (i - 1) :
				  0);
}

static void make_linear(struct compiler *c, const struct expr *call,
			struct buckets *buckets)
{
	const int64_t *p = buckets->parameters;

	if (p[LOW] >= p[HIGH])
		d_fail(c, call->at, "write lquantize(value, from, to, step)",
		       "the lower bound must be less than the upper one");
	if (p[STEP] < 1 || p[STEP] > p[HIGH] - p[LOW])
		d_fail(c, call->list.items[3]->at, NULL,
		       "the step is from 1 to %" PRId64, p[HIGH] - p[LOW]);
	add_bound(c, call, buckets, p[LOW] - 1);
	for (int64_t bound = p[LOW]; bound <= p[HIGH]; bound += p[STEP])
		add_bound(c, call, buckets, bound);
}

static void check_log_linear(struct compiler *c, const struct expr *call,
			     const int64_t *p)
{
	const char *hint = "write llquantize(value, factor, from, to, steps)";
	int64_t top = 1;

	if (p[FACTOR] < 2)
		d_fail(c, call->list.items[1]->at, hint,
		       "the factor is 2 at least");
	if (p[LEAST_POWER] < 0 || p[LEAST_POWER] > p[MOST_POWER])
		d_fail(c, call->at, hint,
		       "the lower exponent is from 0 to the upper one");
	if (p[STEPS] < 1 || (p[STEPS] % p[FACTOR] && p[FACTOR] % p[STEPS]))
		d_fail(c, call->at, hint,
		       "the steps must divide the factor, or be a multiple of it");
	for (int64_t power = 0; power <= p[MOST_POWER]; power++) {
		if (__builtin_mul_overflow(top, p[FACTOR], &top))
			d_fail(c, call->at, "lower the upper exponent",
			       "the last bucket does not fit 64 bits");
		if (top > p[STEPS] && top % p[STEPS])
			d_fail(c, call->at, hint,
			       "%" PRId64 " steps do not divide %" PRId64,
			       p[STEPS], top);
	}
}

/* Each power of the factor is split at multiples of (its top / the steps). */
static void make_log_linear(struct compiler *c, const struct expr *call,
			    struct buckets *buckets)
{
	const int64_t *p = buckets->parameters;
	int64_t bound = 1;

	check_log_linear(c, call, p);
	for (int64_t power = 0; power < p[LEAST_POWER]; power++)
		bound *= p[FACTOR];
	add_bound(c, call, buckets, 0);
	for (int64_t power = p[LEAST_POWER]; power <= p[MOST_POWER]; power++) {
		int64_t top = bound * p[FACTOR];
		int64_t step = top > p[STEPS] ? top / p[STEPS] : 1;

		for (; bound < top; bound = (bound / step + 1) * step)
			add_bound(c, call, buckets, bound);
	}
	add_bound(c, call, buckets, bound);
}

void d_make_buckets(struct compiler *c, const struct expr *call,
		    struct buckets *buckets)
{
	d_read_buckets(c, call, buckets);
	if (buckets->scale == BUCKETS_POWERS)
		make_powers(c, call, buckets);
	else if (buckets->scale == BUCKETS_LINEAR)
		make_linear(c, call, buckets);
	else
		make_log_linear(c, call, buckets);
}

static void find_step(struct ir_builder *b, const struct buckets *buckets,
		      struct ir_value bucket, struct ir_value x)
{
	const struct ir_table *bounds = &buckets->bounds;
	struct ir_value low = ir_number(buckets->parameters[LOW]);
	struct ir_label *done = ir_new_label(b);

	ir_move(b, bucket, ir_number(0));
	ir_branch(b, IR_LT, x, low, done);
	ir_move(b, bucket, ir_number((int64_t)bounds->count - 1));
	ir_branch(b, IR_GE, x, bounds->items[bounds->count - 1], done);
	ir_move(b, bucket, ir_binary(b, IR_SUB, x, low));
	ir_update(b, IR_DIV, bucket, ir_number(buckets->parameters[STEP]));
	ir_update(b, IR_ADD, bucket, ir_number(1));
	ir_place(b, done);
}

/* A binary search, unrolled. */
static void find_bound(struct ir_builder *b, struct ir_table *bounds,
		       struct ir_value bucket, struct ir_value x)
{
	ir_move(b, bucket, ir_number(0));
	for (size_t left = bounds->count; left > 1; left -= left / 2) {
		struct ir_value middle = ir_binary(
			b, IR_ADD, bucket, ir_number((int64_t)left / 2));
		struct ir_label *below = ir_new_label(b);

		ir_branch(b, IR_LT, x, ir_lookup(b, bounds, middle), below);
		ir_move(b, bucket, middle);
		ir_place(b, below);
	}
}

struct ir_value d_bucket_of(struct compiler *c, struct buckets *buckets,
			    struct ir_value x)
{
	struct ir_builder *b = d_builder(c);
	struct ir_value bucket = ir_new_var(b, IR_LONG);

	if (buckets->scale == BUCKETS_POWERS) {
		ir_move(b, bucket,
			ir_compute(b, IR_LONG, SONDE_OP_BITS, 0, IR_VALUES(x)));
		ir_update(b, IR_ADD, bucket, ir_number(ZERO_BUCKET));
	} else if (buckets->scale == BUCKETS_LINEAR) {
		find_step(b, buckets, bucket, x);
	} else {
		find_bound(b, &buckets->bounds, bucket, x);
	}
	return bucket;
}
