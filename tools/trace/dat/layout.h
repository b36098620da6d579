/* SPDX-License-Identifier: GPL-2.0 */
/* Where a trace.dat keeps its data, as checked before any library reads it. */
#ifndef SONDE_TRACE_DAT_LAYOUT_H
#define SONDE_TRACE_DAT_LAYOUT_H

#include "base/text.h"
#include "trace/dat/timebase.h"

#define DAMAGE_HINT "copy it again, or record it again"

/* The largest uncompressed size of a chunk, in bytes. */
#define LAYOUT_MAX_CHUNK (64 << 20)

/* A number to overwrite, so that a truncated file claims only what it has. */
struct repair {
	uint64_t at;
	uint64_t value;
	size_t size;
};

struct layout_cpu {
	uint64_t recorded; /* the top level's events, by its statistics */
	bool cut; /* a truncation may have taken its later events */
};

struct layout {
	int fd;
	uint64_t size;
	struct dat_header header; /* without its tables and options */
	int cpus;
	struct layout_cpu *per_cpu; /* DAT_MAX_CPUS of them */
	bool has_statistics; /* for some CPUs */
	bool renumbered; /* the CPUs' numbers were lost, and are inferred */
	struct timebase timebase;
	uint64_t pages; /* that are present, in all buffers */
	bool compressed; /* the pages are in compressed chunks */
	VEC(struct repair) repairs;

	/* A latency tracer's file has text instead of pages. */
	uint64_t text_at; /* or 0 */
	uint64_t text_size;
	bool text_is_compressed;
};

/* Opens and checks a file. Returns 0 with @fd open, or -1 after an error. */
int layout_open(struct tool *tool, const char *path, struct layout *layout);
/* Replaces @fd with a repaired copy. Returns 0, or -1 with errno set. */
int layout_repair(struct arena *arena, struct layout *layout);
/* Returns false if the text is damaged. */
bool layout_text(const struct layout *layout, struct text *text);

#endif
