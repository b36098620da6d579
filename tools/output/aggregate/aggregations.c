// SPDX-License-Identifier: GPL-2.0
/*
 * Carries out a program's requests about its aggregations, such as printa().
 *
 * An aggregation's value is its array in the module plus the rows that are kept
 * here. The tool sees the array through snapshots, which arrive as records. Any
 * record may have been dropped, so a snapshot never outlives its hit, and is
 * added to the kept rows only by a request that has emptied the array.
 */
#include "output/aggregate/aggregations.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "output/aggregate/table.h"

struct aggregation_state {
	struct row_shape shape;
	struct rowset kept;
	struct rowset snapshot;
	bool waiting; /* no request has used the snapshot yet */
	bool listed; /* in aggregations.seen */
	bool shown;
	int64_t divisor;
};

struct aggregations {
	struct aggregation_state *states;
	size_t count;
	bool valid; /* each layout describes its array */
	uint32_t order[ORDER_SETTINGS];
	uint64_t time; /* of the hit that took the snapshots */
	VEC(struct aggregation_state *) seen; /* with a snapshot in that hit */
	struct text values;
};

/* Creates the state at its first use. NULL if the program is inconsistent. */
static struct aggregations *aggregations_of(struct printer *p)
{
	const struct program *program = p->program;
	struct aggregations *all = p->aggregations;

	if (all || !program)
		return all && all->valid ? all : NULL;
	p->aggregations = all = arena_new(&p->arena, struct aggregations);
	all->count = program->aggregation_count;
	all->states = arena_array(&p->arena, struct aggregation_state,
				  all->count + 1);
	all->valid = true;
	memcpy(all->order, program->order, sizeof(all->order));
	for (size_t i = 0; i < all->count; i++) {
		all->states[i].divisor = 1;
		all->valid &= row_shape_init(&all->states[i].shape, program,
					     &program->aggregations[i]);
	}
	return all->valid ? all : NULL;
}

static void drop_snapshot(struct aggregation_state *state)
{
	rowset_free(&state->snapshot);
	state->waiting = false;
}

static void start_snapshot(struct printer *p, struct aggregation_state *state)
{
	drop_snapshot(state);
	state->waiting = true;
	if (!state->listed)
		vec_push(&p->arena, &p->aggregations->seen, state);
	state->listed = true;
}

static bool take_row(struct printer *p, struct aggregation_state *state,
		     struct row row)
{
	struct text *copy = &p->aggregations->values;

	/* The record that started it was dropped. */
	if (!state->waiting)
		start_snapshot(p, state);
	/* A shared ring could change between the check and the use. */
	copy->length = 0;
	text_add(copy, row.next, row.left);
	row.next = copy->data;
	return rowset_read(&state->snapshot, &state->shape, &row) && !row.left;
}

static struct table_column column_of(struct printer *p,
				     const struct aggregation_state *state,
				     const struct rowset *array)
{
	struct table_column column = { .shape = &state->shape,
				       .divisor = state->divisor };

	rowset_merge(&column.rowset, column.shape, &p->resolver, &state->kept);
	rowset_merge(&column.rowset, column.shape, &p->resolver, array);
	return column;
}

/* The program has emptied the array, so @rows are now the whole aggregation. */
static void keep(struct aggregation_state *state, struct rowset rows)
{
	drop_snapshot(state);
	rowset_free(&state->kept);
	state->kept = rows;
}

/* The sort options change how rows are shown, not which of them are largest. */
static struct rowset truncated(struct printer *p,
			       const struct aggregation_state *state, int64_t n)
{
	const uint32_t order[ORDER_SETTINGS] = { [ORDER_REVERSED] = n > 0 };
	struct table_column column = column_of(p, state, &state->snapshot);
	struct arena arena = {};
	struct table_lines lines = lines_sorted(&arena, &column, 1, order);

	column.rowset.rows.count = MIN(lines.count, magnitude(n));
	for (size_t i = 0; i < column.rowset.rows.count; i++)
		column.rowset.rows.items[i] = lines.items[i]->row;
	arena_free(&arena);
	return column.rowset;
}

static struct rowset zeroed(struct printer *p,
			    const struct aggregation_state *state)
{
	struct table_column column = column_of(p, state, &state->snapshot);

	vec_for_each(row, &column.rowset.rows)
		(*row)->stat = (struct statistic){};
	return column.rowset;
}

static void normalize(struct printer *p, struct aggregation_state *state,
		      int64_t n)
{
	if (n > 0) {
		state->divisor = n;
		return;
	}
	printer_flush(p);
	fprintf(p->diag->out,
		"WARNING: normalize() needs a factor above 0, not %" PRId64
		"; %s is still divided by %" PRId64 "\n",
		n, state->shape.aggregation->name, state->divisor);
}

static bool apply_request(struct printer *p, struct aggregation_state *state,
			  enum format_destination request, struct row values)
{
	int64_t n = 0;

	if (request == FORMAT_ROW)
		return take_row(p, state, values);
	if (request != FORMAT_SNAPSHOT && request != FORMAT_ZERO)
		n = (int64_t)row_number(&values);
	if (values.overrun)
		return false;
	if (request == FORMAT_SNAPSHOT)
		start_snapshot(p, state);
	else if (request == FORMAT_ZERO)
		keep(state, zeroed(p, state));
	else if (request == FORMAT_NORMALIZE)
		normalize(p, state, n);
	else
		keep(state, n ? truncated(p, state, n) : (struct rowset){});
	return true;
}

static int show_table(struct printer *p, const struct format *table)
{
	struct aggregations *all = p->aggregations;
	size_t count = table->subject_count;
	struct arena arena = {};
	struct table_column *columns =
		arena_array(&arena, struct table_column, count);
	int error;

	for (size_t i = 0; i < count; i++) {
		struct aggregation_state *state =
			&all->states[table->subjects[i]];

		columns[i] = column_of(p, state, &state->snapshot);
		state->waiting = false;
		state->shown = true;
	}
	error = table_print(p, table, columns, count, all->order);
	for (size_t i = 0; i < count; i++)
		rowset_free(&columns[i].rowset);
	arena_free(&arena);
	return error;
}

static int set_order(struct aggregations *all, struct row values)
{
	uint64_t setting = row_number(&values);
	uint64_t value = row_number(&values);

	if (values.overrun || setting >= ORDER_SETTINGS)
		return -EBADMSG;
	all->order[setting] = MIN(value, UINT32_MAX);
	return 0;
}

int aggregations_request(struct printer *p, const struct format *request,
			 struct row values)
{
	struct aggregations *all = aggregations_of(p);

	if (!all)
		return -EBADMSG;
	all->time = p->time;
	if (request->destination == FORMAT_ORDER)
		return set_order(all, values);
	if (!request->subject_count)
		return -EBADMSG;
	if (request->destination == FORMAT_TABLE)
		return show_table(p, request);
	for (size_t i = 0; i < request->subject_count; i++)
		if (!apply_request(p, &all->states[request->subjects[i]],
				   request->destination, values))
			return -EBADMSG;
	return 0;
}

void aggregations_advance(struct printer *p, uint64_t time)
{
	struct aggregations *all = p->aggregations;

	if (!all || all->time == time)
		return;
	vec_for_each(state, &all->seen) {
		drop_snapshot(*state);
		(*state)->listed = false;
	}
	all->seen.count = 0;
}

bool aggregations_are_waiting(const struct aggregations *all)
{
	vec_for_each(state, &all->seen)
		if ((*state)->waiting)
			return true;
	return false;
}

struct array_reader {
	const struct row_shape *shape;
	struct rowset rows;
};

static void read_row(void *context, struct row *row)
{
	struct array_reader *reader = context;

	if (!rowset_read(&reader->rows, reader->shape, row))
		*row = (struct row){ .next = row->next, .overrun = true };
}

static int print_current(struct printer *p, struct session *session,
			 const struct aggregation_state *state)
{
	const struct program_aggregation *aggregation =
		state->shape.aggregation;
	struct array_reader reader = { .shape = &state->shape };
	struct table_column column = {};
	int error = 0;

	if (aggregation->array != PROGRAM_NO_ARRAY)
		error = session_array(session, aggregation->array, read_row,
				      &reader);
	if (!error) {
		column = column_of(p, state, &reader.rows);
		error = table_print(p, &aggregation->layout, &column, 1,
				    p->aggregations->order);
	}
	rowset_free(&column.rowset);
	rowset_free(&reader.rows);
	return error;
}

int aggregations_print(struct printer *p, struct session *session, bool all)
{
	const struct aggregations *store = aggregations_of(p);
	int error = 0;

	if (!store)
		return p->program ? -EBADMSG : 0;
	for (size_t i = 0; i < store->count && !error; i++)
		if (all || !store->states[i].shown)
			error = print_current(p, session, &store->states[i]);
	return error;
}

int aggregation_print(struct printer *p, struct session *session, size_t index)
{
	const struct aggregations *store = aggregations_of(p);

	return store ? print_current(p, session, &store->states[index]) :
		       -EBADMSG;
}

void aggregations_free(struct aggregations *all)
{
	if (!all)
		return;
	for (size_t i = 0; i < all->count; i++)
		keep(&all->states[i], (struct rowset){});
	text_free(&all->values);
}
