/* SPDX-License-Identifier: GPL-2.0 */
/* A compiled script: the tables to load, and how to read its output. */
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

/* An array that the tool sorts, cuts and prints. */
struct program_aggregation {
	const char *name; /* with its '@' */
	enum aggregating function;
	uint32_t array; /* its index; PROGRAM_NO_ARRAY if only dead code used it */
	/*
	 * The FORMAT_TABLE to print it with at the end, if the script has not. Its
	 * pieces also say how each key is stored. Keys that print alike are merged.
	 */
	struct format layout;
	/* Each bucket's least value (greatest, if a negative power of two). */
	const int64_t *bounds; /* ascending */
	size_t buckets;
	bool open_ended; /* the first bucket has no lower end, the last no upper */
};

struct program_probe {
	const char *name; /* as pp() gives it */
	struct position at; /* the probe point in the script */
	const void *front_end_data; /* or NULL */
};

/* All of it lives in the arena that it was compiled in. */
struct program {
	struct sonde_table tables[SONDE_TABLE_END]; /* for struct sonde_load */
	const struct program_array *arrays; /* as in SONDE_TABLE_ARRAYS */
	const struct program_probe *probes; /* as in SONDE_TABLE_PROBES */
	const struct program_variable *variables; /* in order of declaration */
	size_t variable_count;
	const struct format *formats; /* by sonde_record.format */
	size_t format_count;
	const struct position *origins; /* by sonde_insn.origin; 0 is nowhere */
	size_t origin_count;
	/* The most that one handler can put in the report ring. */
	uint64_t report_bytes; /* not rounded, and may be more than a ring holds */
	const struct program_size *sizes; /* descending; it has the first now */
	size_t size_count;
	uint64_t hit_locks; /* for struct sonde_load */
	uint32_t record_bytes; /* the largest record */
	/* The deepest chain of calls, or with recursion the limit. At least 1. */
	uint32_t nesting; /* for sonde_limits.maxnesting */
	uint32_t uses; /* the SONDE_USES_* of all its instructions */
	uint32_t scratch_bytes; /* for sonde_limits */
	const struct program_aggregation *aggregations; /* by first appearance */
	size_t aggregation_count;
	uint32_t order[ORDER_SETTINGS]; /* until a FORMAT_ORDER */
	/* The global that counts the values for which a variable had no room. */
	uint32_t variable_drops; /* its index plus 1, or 0 if there is none */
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
