/* SPDX-License-Identifier: GPL-2.0 */
/*
 * POSIX extended regular expressions, over bytes.
 *
 * A pattern becomes deterministic automata in a table of numbers, which
 * library/regex.stp runs. So a test takes one step for each byte of its text,
 * whatever the pattern is. Entries refer to each other by offset, and none is 0.
 */
#ifndef SONDE_LANG_STAP_REGEX_REGEX_H
#define SONDE_LANG_STAP_REGEX_REGEX_H

#include "compiler/ir/ir.h"

/* Of a pattern, with its repetitions written out. It bounds recursion too. */
#define REGEX_MAX_TERMS 4096
#define REGEX_UNBOUNDED (-1)
#define REGEX_BYTES 256

enum term_kind {
	TERM_EMPTY,
	TERM_BYTE, /* one of @bytes */
	TERM_BEGIN,
	TERM_END,
	TERM_GROUP, /* (left) */
	TERM_SEQUENCE, /* left right */
	TERM_EITHER, /* left|right */
	TERM_REPEAT, /* left{least,most} */
};

struct term {
	enum term_kind kind;
	struct term *left;
	struct term *right;
	const bool *bytes;
	int least;
	int most; /* or REGEX_UNBOUNDED */

	int width; /* of all that it matches, or -1 if that varies */
	size_t size; /* as REGEX_MAX_TERMS counts */
	unsigned int groups; /* in it, with itself */

	/* Made when first needed. */
	struct term *rest; /* of a repetition, after one iteration */
	uint32_t automata[2]; /* forwards and backwards */
};

struct regex {
	struct ir_unit *unit;
	struct ir_table *table; /* which all patterns share */
	struct position at;
	struct term *root;
	VEC(const bool *) sets; /* of its TERM_BYTEs */

	/* Bytes that no set tells apart are a class, and share a column. */
	uint32_t classes; /* offset of the list of each byte's class */
	VEC(uint8_t) samples; /* a byte of each class */

	uint32_t search; /* the first state, for a test */
	uint32_t plan; /* see regex_plan() */
	size_t entries; /* that it has added to the table */
	size_t steps;
};

/* parse.c */
void regex_parse(struct regex *regex, const char *pattern);
struct term *regex_term(struct regex *regex, struct term term);
_Noreturn void regex_too_large(struct regex *regex);

/*
 * automaton.c
 *
 * A state is the offset of its row, shifted left by two, with these bits. The row
 * has the next state for each class. From state 0 nothing can match any more.
 */
#define REGEX_ACCEPTS_AT_EDGE 1 /* if the text goes no further */
#define REGEX_ACCEPTS 2

enum regex_mode {
	REGEX_BACKWARDS = 1,
	REGEX_ANYWHERE = 2, /* a match may start at any byte */
	REGEX_FIRST = 4, /* it is not run past a state that accepts */
};

/* Adds zeros to the table, and returns their offset. */
uint32_t regex_reserve(struct regex *regex, size_t count);
/* Returns the offset of two start states: within the text, and at its edge. */
uint32_t regex_automaton(struct regex *regex, const struct term *term,
			 unsigned int mode);

static inline int64_t *regex_entry(struct regex *regex, uint32_t offset)
{
	return &regex->table->items[offset].number;
}

/*
 * groups.c
 *
 * Returns the offset of the plan for finding groups: the classes, the number of
 * groups, automata for the match's start and end, and each group's first step.
 */
uint32_t regex_plan(struct regex *regex);

#endif
