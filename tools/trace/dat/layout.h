/* SPDX-License-Identifier: GPL-2.0 */
/* Where a trace.dat keeps its data, checked before any library believes it. */
#ifndef SONDE_TRACE_DAT_LAYOUT_H
#define SONDE_TRACE_DAT_LAYOUT_H

#include "base/text.h"
#include "trace/dat/timebase.h"

#define DAMAGE_HINT "copy it again, or record it again"

/* Unpacked, in bytes. */
#define LAYOUT_MAX_CHUNK (64 << 20)

/* A number to change, so that the file claims no more than it has. */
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
	bool has_statistics; /* some have statistics */
	bool renumbered; /* their numbers were lost, and are inferred */
	struct timebase timebase;
	uint64_t pages; /* of all buffers, as far as they are there */
	bool compressed; /* they are in compressed chunks */
	VEC(struct repair) repairs;

	/* A latency tracer's text, which stands in the place of pages. */
	uint64_t text_at; /* or 0 */
	uint64_t text_size;
	bool text_is_compressed;
};

/* Says what is wrong and how to cure it, and returns -1. Else close @fd. */
int layout_open(struct tool *tool, const char *path, struct layout *layout);
/* Swaps @fd for a nameless copy with the repairs. Returns 0, or -1 and errno. */
int layout_repair(struct layout *layout);
/* Returns false if the text is damaged. */
bool layout_text(const struct layout *layout, struct text *text);

#endif
