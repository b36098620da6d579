/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A compiled script: the tables to load, and what is needed to read the output.
 */
#ifndef SONDE_COMPILER_IR_PROGRAM_H
#define SONDE_COMPILER_IR_PROGRAM_H

#include "base/source.h"
#include "compiler/ir/format.h"
#include "uapi/sonde.h"

/* More than any report needs, yet an endless loop is soon stopped. */
#define PROGRAM_DEFAULT_ACTIONS 1000000

/* The limits that shape the code. */
struct program_limits {
	uint32_t maxmapentries; /* 0 for as many as memory allows */
	uint32_t maxstringlen;
	uint32_t maxaction; /* 0 for PROGRAM_DEFAULT_ACTIONS */
	uint32_t maxbacktrace;
	uint32_t maxnesting;
	uint32_t kernel_frames; /* in place of maxbacktrace, unless it is 0 */
};

/* The parts of the target filter, which selects the processes to trace. */
enum target_filter {
	FILTER_PROCESS, /* a pid, or 0 */
	FILTER_FAMILY, /* whether its descendants count */
	FILTER_CGROUP, /* an id, or 0 */
	FILTER_TOOL, /* the tool's pid if it stays attached, or 0 */
	TARGET_FILTERS
};

/* How an array without a declared size grows with the memory available. */
struct program_growth {
	uint32_t step; /* rows for each of program_size.entries; 0 if it is fixed */
	uint32_t least, most;
};

struct program_array {
	const char *name;
	struct position at; /* its declaration */
	bool sized; /* by its declaration, not by the default limit */
	struct program_growth growth;
};

/* One size that a program can be loaded at. */
struct program_size {
	uint32_t entries; /* for each array that grows, within its bounds */
	struct sonde_cost growth; /* roughly what they take above their minimum */
	uint64_t report_bytes; /* as in struct program */
};

/* How a key or a value is stored, and so how it is shown. */
struct program_column {
	enum piece_kind kind; /* INT, STRING, STACK or USER_SYMBOL */
	unsigned int style; /* of a symbol */
	const char *name; /* of a key, or NULL */
};

/* One of the script's own globals. */
struct program_variable {
	const char *name;
	bool plain; /* it is in SONDE_TABLE_GLOBALS, not SONDE_TABLE_ARRAYS */
	bool counter; /* the script only adds to it */
	uint32_t index;
	struct program_column value; /* unless it is a statistic */
	struct program_column keys[SONDE_MAX_KEYS];
};

/* The array holds an integer for COUNT, SUM and HISTOGRAM, else a statistic. */
enum aggregating {
	AGGREGATING_COUNT,
	AGGREGATING_SUM,
	AGGREGATING_HISTOGRAM, /* one more column holds the bucket's number */
	AGGREGATING_MIN,
	AGGREGATING_MAX,
	AGGREGATING_AVG,
	AGGREGATING_STDDEV,
};

#define PROGRAM_NO_ARRAY UINT32_MAX
#define PROGRAM_MAX_BUCKETS (1 << 17)

/**
 * struct program_aggregation - an array that the tool sorts, cuts and prints
 * @name: with its '@'
 * @function: what it computes
 * @array: its index, or PROGRAM_NO_ARRAY if no code that is left uses it
 * @layout: the FORMAT_TABLE to print it with at the end, if the script has not.
 *	Its pieces also say how each key is stored. Keys that print alike are merged.
 * @bounds: of a histogram: the least value of each bucket, or for a negative
 *	power of two the greatest, in ascending order
 * @buckets: how many
 * @open_ended: the first bucket is all below the second, and the last has no end
 */
struct program_aggregation {
	const char *name;
	enum aggregating function;
	uint32_t array;
	struct format layout;
	const int64_t *bounds;
	size_t buckets;
	bool open_ended;
};

struct program_probe {
	const char *name; /* as pp() gives it */
	struct position at; /* the probe point in the script */
	const void *site; /* what the front end made it from, or NULL */
};

/**
 * struct program - all of it lives in the arena that it was compiled in
 * @tables: ready for struct sonde_load
 * @arrays: one for each entry of SONDE_TABLE_ARRAYS
 * @probes: one for each entry of SONDE_TABLE_PROBES
 * @variables: in the order of their declarations
 * @variable_count: how many
 * @formats: by sonde_record.format
 * @format_count: how many
 * @origins: by sonde_insn.origin. Origin 0 is nowhere.
 * @origin_count: how many
 * @report_bytes: the most that one handler can put in the report ring. It is
 *	not rounded up, and may be more than a ring can hold.
 * @sizes: from the largest, which it has now, to the smallest
 * @size_count: how many
 * @hit_locks: for struct sonde_load
 * @record_bytes: the largest record
 * @nesting: for sonde_limits.maxnesting: the deepest chain of calls, or
 *	the limit where there is recursion. At least 1.
 * @uses: the SONDE_USES_* of all its instructions
 * @scratch_bytes: for sonde_limits
 * @aggregations: in the order of their first appearance
 * @aggregation_count: how many
 * @order: by enum order_setting, until a FORMAT_ORDER
 * @variable_drops: one more than the index of the global that counts the values
 *	for which a variable had no room, or 0
 * @uses_target_filter: it reads the target filter
 */
struct program {
	struct sonde_table tables[SONDE_TABLE_END];
	const struct program_array *arrays;
	const struct program_probe *probes;
	const struct program_variable *variables;
	size_t variable_count;
	const struct format *formats;
	size_t format_count;
	const struct position *origins;
	size_t origin_count;
	uint64_t report_bytes;
	const struct program_size *sizes;
	size_t size_count;
	uint64_t hit_locks;
	uint32_t record_bytes;
	uint32_t nesting;
	uint32_t uses;
	uint32_t scratch_bytes;
	const struct program_aggregation *aggregations;
	size_t aggregation_count;
	uint32_t order[ORDER_SETTINGS];
	uint32_t variable_drops;
	bool uses_target_filter;
};

static inline const void *program_table(const struct program *program,
					enum sonde_table_id table)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (const void *)(uintptr_t)program->tables[table].address;
}

/* A copy of @program at one of its sizes. */
const struct program *program_resize(struct arena *arena,
				     const struct program *program,
				     const struct program_size *size);

#endif
