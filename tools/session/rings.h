/* SPDX-License-Identifier: GPL-2.0 */
/* Reading a session's rings as one stream, in order of time. */
#ifndef SONDE_SESSION_RINGS_H
#define SONDE_SESSION_RINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vec.h"
#include "uapi/record.h"

struct ring {
	struct sonde_ring_header *header;
	const char *data;
	uint64_t size;
	/* Private copies, so that the shared cache lines move once a batch. */
	uint64_t head;
	uint64_t tail;
	const struct sonde_record *next;
	uint64_t next_size; /* as it was checked */
};

/* The report ring comes first. */
struct rings {
	VEC(struct ring) all;
	VEC(struct ring *) heap;
	bool held; /* records stay in their rings until rings_release() */
};

/* A result other than 0 ends the reading, and is passed on. */
typedef int record_fn(void *context, const struct sonde_record *record);

void rings_add(struct arena *arena, struct rings *rings,
	       struct sonde_ring_header *header, const void *data,
	       uint64_t size);

/* Takes the records older than @horizon. -EBADMSG if one is malformed. */
int rings_read(struct rings *rings, uint64_t horizon, record_fn *take,
	       void *context);
/* Gives the module the room of all that was taken. */
void rings_release(struct rings *rings);

#endif
