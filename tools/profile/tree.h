/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A profile: weighted stacks of named functions, merged into one tree. Every
 * format is written from this, so they agree.
 *
 * Its tables have fixed bounds. What finds no room keeps its weight, under a
 * mark that says so.
 */
#ifndef SONDE_PROFILE_TREE_H
#define SONDE_PROFILE_TREE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "base/map.h"
#include "base/vec.h"

#define PROFILE_MAX_NODES (1 << 19)
#define PROFILE_MAX_FUNCTIONS (1 << 16)

enum profile_unit {
	PROFILE_SAMPLES,
	PROFILE_MICROSECONDS,
	PROFILE_HITS,
};

/* flamegraph.js has these too. */
enum profile_kind {
	PROFILE_PROCESS,
	PROFILE_USER,
	PROFILE_KERNEL,
	PROFILE_MARK, /* no function: it says what is missing here */
};

/* Both names are valid UTF-8 with nothing in it that a terminal would obey. */
struct profile_function {
	const char *name;
	uint32_t module; /* 0 for none */
	enum profile_kind kind;
};

/* Node 0 is the root, and has no function. A parent precedes its children. */
struct profile_node {
	uint64_t self; /* the weight of the stack that ends here */
	uint32_t parent;
	uint32_t function;
	uint32_t chain;
	uint32_t depth;
};

struct profile_process {
	const char *name;
	uint64_t pid;
	uint64_t weight;
};

struct profile {
	/* For the caller to fill in. */
	const char *title; /* from profile_clean() */
	enum profile_unit unit;
	uint32_t hz; /* of samples */
	uint64_t start_ns; /* since 1970 */
	uint64_t duration_ns;
	VEC(struct profile_process) processes;
	/* The parts of the total whose stacks are not whole. */
	uint64_t cut;
	uint64_t broken;
	uint64_t lost;
	uint64_t inexact; /* some callers were guessed */
	/* The parts with code that is in no file; and with such code unnamed. */
	uint64_t generated;
	uint64_t unnamed;

	uint64_t total;
	uint64_t crowded; /* the part of it that found no room in the tree */
	uint32_t longest; /* stack */
	string_vec modules;
	VEC(struct profile_function) functions;
	struct profile_node *nodes;
	uint32_t node_count;

	struct arena arena;
	struct map module_numbers;
	struct map function_numbers;
	struct buffer scratch;
	uint32_t *buckets;
};

void profile_init(struct profile *profile);
void profile_free(struct profile *profile);

/* A copy of any bytes, with those that are not plain text written as \xNN. */
const char *profile_clean(struct profile *profile, const char *text);
/* The function's number. Its names may be any bytes, and @module NULL. */
uint32_t profile_function(struct profile *profile, enum profile_kind kind,
			  const char *name, const char *module);
/* Adds a stack of at least one function, outermost first. */
void profile_add(struct profile *profile, const uint32_t *functions,
		 size_t count, uint64_t weight);

/* Writes the stack that ends at @node, innermost first. Returns its length. */
uint32_t profile_stack(const struct profile *profile, uint32_t node,
		       uint32_t *functions);
/* As in "12 samples". */
const char *profile_unit_name(const struct profile *profile);

/* The formats. Each returns 0 or a negative errno, and leaves @out unflushed. */
typedef int profile_writer(const struct profile *profile, FILE *out);
profile_writer profile_write_summary;
profile_writer profile_write_folded;
profile_writer profile_write_pprof;
profile_writer profile_write_html;

#endif
