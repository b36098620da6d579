// SPDX-License-Identifier: GPL-2.0
/* Reads a session's arrays in batches, and takes rows apart. */
#include "session/rows.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define BATCH_BYTES (64 << 10)
#define MOST_BATCH_BYTES (4 * SONDE_MAX_KEYS * SONDE_MAX_STRING)

static const void *take_bytes(struct row *row, size_t size)
{
	static const uint64_t nothing;
	const void *taken = row->next;

	if (size > row->left) {
		*row = (struct row){ .next = row->next, .overrun = true };
		return &nothing;
	}
	row->next += size;
	row->left -= size;
	return taken;
}

uint64_t row_number(struct row *row)
{
	return *(const uint64_t *)take_bytes(row, sizeof(uint64_t));
}

const char *row_counted_string(struct row *row, size_t *length)
{
	size_t found = strnlen(row->next, row->left);
	const char *string =
		take_bytes(row, roundup(found + 1, SONDE_STRING_UNIT));

	*length = row->overrun ? 0 : found;
	return string;
}

const char *row_string(struct row *row)
{
	size_t length;

	return row_counted_string(row, &length);
}

const struct sonde_stack *row_stack(struct row *row)
{
	const struct sonde_stack *stack = (const void *)row->next;
	size_t depth = row->left < sizeof(*stack) ? 0 : stack->depth;

	return take_bytes(row, sizeof(*stack) + depth * sizeof(*stack->frames));
}

static int read_batches(int fd, uint32_t array, char *batch, uint32_t size,
			row_fn *take, void *context)
{
	struct sonde_array_query query = { .address = (uintptr_t)batch,
					   .array = array };
	struct row row;

	do {
		query.size = size;
		if (TEMP_FAILURE_RETRY(ioctl(fd, SONDE_IOC_ARRAY, &query)) < 0)
			return -errno;
		row = (struct row){ .next = batch, .left = query.size };
		while (row.left)
			take(context, &row);
	} while (query.size && !row.overrun);
	return row.overrun ? -EBADMSG : 0;
}

int session_array(struct session *session, uint32_t array, row_fn *take,
		  void *context)
{
	struct arena arena = {};
	int error = -EMSGSIZE;

	/* -EMSGSIZE comes before any row, if the longest would not fit. */
	for (uint32_t size = BATCH_BYTES;
	     error == -EMSGSIZE && size <= MOST_BATCH_BYTES; size *= 4)
		error = read_batches(session->fd, array,
				     arena_alloc(&arena, size), size, take,
				     context);
	arena_free(&arena);
	return error;
}

int session_rows(struct session *session, const char *name, row_fn *take,
		 void *context)
{
	const struct program *program = session->program;

	for (uint32_t i = 0; i < program->tables[SONDE_TABLE_ARRAYS].count; i++)
		if (!strcmp(program->arrays[i].name, name))
			return session_array(session, i, take, context);
	return -ENOENT;
}
