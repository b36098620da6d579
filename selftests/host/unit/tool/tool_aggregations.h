/* SPDX-License-Identifier: GPL-2.0 */
/* A D program with an aggregation of each kind, and each order for it. */
#ifndef SONDE_UNIT_TOOL_AGGREGATIONS_H
#define SONDE_UNIT_TOOL_AGGREGATIONS_H

#include "tool_printing.h"

#define SUBJECTS(...) LIST(uint32_t, subjects, subject_count, __VA_ARGS__)
#define BOUNDS(...) LIST(int64_t, bounds, buckets, __VA_ARGS__)

#define NAME { .kind = PIECE_STRING }, TEXT(" ")
#define NUMBER(letter) { PIECE_INT, .conversion = (letter) }, TEXT(" ")
#define TOTAL(n)                                             \
	{                                                    \
		PIECE_TOTAL, .conversion = 'd', .style = (n) \
	}
#define LAYOUT(...)                                          \
	{                                                    \
		FORMAT_TABLE, PIECES(__VA_ARGS__, TEXT(";")) \
	}

enum {
	COUNT,
	LEAST,
	MOST,
	MEAN,
	SPREAD,
	PAIRS,
	FUNCTIONS,
	STACKS,
	POWERS,
	STEPS,
	UNUSED,
	AGGREGATIONS
};

#define INTEGERS(keys)            \
	{                         \
		.columns = (keys) \
	}
#define STATISTIC(kept)                                                 \
	{                                                               \
		.columns = 1, .value.kind = SONDE_STAT, .stats = (kept) \
	}

static const struct sonde_array_desc arrays[] = {
	[COUNT] = INTEGERS(1),
	[LEAST] = STATISTIC(SONDE_STAT_MIN),
	[MOST] = STATISTIC(SONDE_STAT_MAX),
	[MEAN] = STATISTIC(SONDE_STAT_SUM),
	[SPREAD] = STATISTIC(SONDE_STAT_SUM | SONDE_STAT_SQUARES),
	[PAIRS] = INTEGERS(2),
	[FUNCTIONS] = INTEGERS(1),
	[STACKS] = INTEGERS(1),
	[POWERS] = INTEGERS(2),
	[STEPS] = INTEGERS(1),
};

#define AGGREGATION(id, how, ...) \
	[id] = { "@" #id, AGGREGATING_##how, id, .layout = __VA_ARGS__ }

static const struct program_aggregation aggregations[] = {
	AGGREGATION(COUNT, COUNT, LAYOUT(NAME, TOTAL(0))),
	AGGREGATION(LEAST, MIN, LAYOUT(NAME, TOTAL(0))),
	AGGREGATION(MOST, MAX, LAYOUT(NAME, TOTAL(0))),
	AGGREGATION(MEAN, AVG, LAYOUT(NAME, TOTAL(0))),
	AGGREGATION(SPREAD, STDDEV, LAYOUT(NAME, TOTAL(0))),
	AGGREGATION(PAIRS, SUM, LAYOUT(NUMBER('d'), NUMBER('x'), TOTAL(0))),
	AGGREGATION(FUNCTIONS, COUNT,
		    LAYOUT({ PIECE_KERNEL_SYMBOL, .style = SYMBOL_QUALIFIED },
			   TEXT(" "), TOTAL(0))),
	AGGREGATION(STACKS, COUNT,
		    LAYOUT({ PIECE_STACK, .width = 2, .style = STACK_QUALIFIED },
			   TOTAL(0))),
	AGGREGATION(POWERS, HISTOGRAM, LAYOUT(NAME, TOTAL(0)),
		    BOUNDS(-4, -2, -1, 0, 1, 2, 4, 8)),
	AGGREGATION(STEPS, HISTOGRAM, LAYOUT(TOTAL(0)),
		    BOUNDS(INT64_MIN, -10, 0, 10, 20), .open_ended = true),
	[UNUSED] = { "@unused", AGGREGATING_COUNT, PROGRAM_NO_ARRAY,
		     .layout = LAYOUT(NAME, TOTAL(0)) },
};

/* The numbers of the formats. */
#define ORDER(what, id) (6 * (id) + FORMAT_##what - FORMAT_SNAPSHOT)
enum {
	SORT = ORDER(SNAPSHOT, AGGREGATIONS),
	SIDE_BY_SIDE,
	FIRST_KEY,
	ADDRESSES,
	TOO_MANY_KEYS,
	WRONG_KEY,
	NO_SUCH_TOTAL,
	UNLIKE,
	NO_SUBJECT,
	FORMATS
};

static const struct format others[] = {
	{ .destination = FORMAT_ORDER },
	{ FORMAT_TABLE, SUBJECTS(COUNT, MOST),
	  PIECES(NAME, TOTAL(0),
		 { PIECE_TOTAL, .conversion = 'x', .width = 3, .style = 1 },
		 TEXT(";")) },
	{ FORMAT_TABLE, SUBJECTS(PAIRS),
	  PIECES({ PIECE_KERNEL_SYMBOL, .style = SYMBOL_QUALIFIED_OFFSET },
		 TEXT(";")) },
	{ FORMAT_TABLE, SUBJECTS(FUNCTIONS),
	  PIECES({ PIECE_KERNEL_SYMBOL, .style = SYMBOL_QUALIFIED_OFFSET },
		 TEXT(";")) },
	{ FORMAT_TABLE, SUBJECTS(COUNT), PIECES(NAME, NAME) },
	{ FORMAT_TABLE, SUBJECTS(COUNT), PIECES(NUMBER('d')) },
	{ FORMAT_TABLE, SUBJECTS(COUNT), PIECES(TOTAL(1)) },
	{ FORMAT_TABLE, SUBJECTS(COUNT, FUNCTIONS), PIECES(TOTAL(0)) },
	{ .destination = FORMAT_TABLE },
};

static struct format *all_formats(struct arena *arena)
{
	struct format *formats = arena_array(arena, struct format, FORMATS);

	for (uint32_t i = 0; i < SORT; i++) {
		struct format *format = &formats[i];
		uint32_t id = i / 6;

		if (i == ORDER(TABLE, id))
			*format = aggregations[id].layout;
		format->destination = FORMAT_SNAPSHOT + i % 6;
		format->subjects = arena_copy(arena, &id, sizeof(id));
		format->subject_count = 1;
	}
	memcpy(formats + SORT, others, sizeof(others));
	return formats;
}

static struct program every_kind(struct arena *arena)
{
	return (struct program){
		.tables[SONDE_TABLE_ARRAYS] = { (uintptr_t)arrays,
						ARRAY_SIZE(arrays),
						sizeof(*arrays) },
		.tables[SONDE_TABLE_GLOBALS].count = 2,
		.arrays = arena_array(arena, struct program_array,
				      ARRAY_SIZE(arrays)),
		.formats = all_formats(arena),
		.format_count = FORMATS,
		.aggregations = aggregations,
		.aggregation_count = AGGREGATIONS,
		.variable_drops = 2,
	};
}

#endif
