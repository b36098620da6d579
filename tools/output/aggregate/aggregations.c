// SPDX-License-Identifier: GPL-2.0
/*
 * An aggregation is its array plus what is kept here. Any record may have been
 * dropped, so a snapshot never outlives its hit, and is added to what is kept
 * only by an order that has emptied the array.
 */
#include "output/aggregate/aggregations.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "output/aggregate/table.h"

struct subject {
	struct tally_shape shape;
	struct tally kept;
	struct tally snapshot;
	bool waiting; /* no order has used the snapshot yet */
	bool listed; /* in aggregations.seen */
	bool shown;
	int64_t divisor;
};

struct aggregations {
	struct arena arena;
	struct subject *subjects;
	size_t count;
	bool sound; /* each layout describes its array */
	uint32_t order[ORDER_SETTINGS];
	uint64_t time; /* of the hit that took the snapshots */
	VEC(struct subject *) seen; /* in that hit */
	struct text values;
};

/* Returns NULL if the program makes no sense. */
static struct aggregations *aggregations_of(struct printer *p)
{
	const struct program *program = p->program;
	struct aggregations *all = p->aggregations;
	struct arena arena = {};

	if (all || !program)
		return all && all->sound ? all : NULL;
	p->aggregations = all = arena_new(&arena, struct aggregations);
	all->count = program->aggregation_count;
	all->subjects = arena_array(&arena, struct subject, all->count + 1);
	all->arena = arena;
	all->sound = true;
	memcpy(all->order, program->order, sizeof(all->order));
	for (size_t i = 0; i < all->count; i++) {
		all->subjects[i].divisor = 1;
		all->sound &= tally_shape_init(&all->subjects[i].shape, program,
					       &program->aggregations[i]);
	}
	return all->sound ? all : NULL;
}

static void drop_snapshot(struct subject *subject)
{
	tally_free(&subject->snapshot);
	subject->waiting = false;
}

static void start_snapshot(struct aggregations *all, struct subject *subject)
{
	drop_snapshot(subject);
	subject->waiting = true;
	if (!subject->listed)
		vec_push(&all->arena, &all->seen, subject);
	subject->listed = true;
}

static bool take_row(struct aggregations *all, struct subject *subject,
		     struct row row)
{
	/* The record that started it was dropped. */
	if (!subject->waiting)
		start_snapshot(all, subject);
	/* A ring is shared, so it could change between the check and the use. */
	all->values.length = 0;
	text_add(&all->values, row.next, row.left);
	row.next = all->values.data;
	return tally_read(&subject->snapshot, &subject->shape, &row) &&
	       !row.left;
}

static struct column column_of(struct printer *p, const struct subject *subject,
			       const struct tally *array)
{
	struct column column = { .shape = &subject->shape,
				 .divisor = subject->divisor };

	tally_merge(&column.tally, column.shape, &p->resolver, &subject->kept);
	tally_merge(&column.tally, column.shape, &p->resolver, array);
	return column;
}

/* The array is empty now, and @rows are all that there is. */
static void keep(struct subject *subject, struct tally rows)
{
	drop_snapshot(subject);
	tally_free(&subject->kept);
	subject->kept = rows;
}

/* The sort options change how rows are shown, not which of them are largest. */
static struct tally truncated(struct printer *p, const struct subject *subject,
			      int64_t n)
{
	const uint32_t order[ORDER_SETTINGS] = { [ORDER_REVERSED] = n > 0 };
	struct column column = column_of(p, subject, &subject->snapshot);
	struct arena arena = {};
	struct lines lines = lines_sorted(&arena, &column, 1, order);

	column.tally.rows.count = MIN(lines.count, magnitude(n));
	for (size_t i = 0; i < column.tally.rows.count; i++)
		column.tally.rows.items[i] = lines.items[i]->row;
	arena_free(&arena);
	return column.tally;
}

static struct tally zeroed(struct printer *p, const struct subject *subject)
{
	struct column column = column_of(p, subject, &subject->snapshot);

	vec_for_each(row, &column.tally.rows)
		(*row)->total = (struct total){};
	return column.tally;
}

static void normalize(struct printer *p, struct subject *subject, int64_t n)
{
	if (n > 0) {
		subject->divisor = n;
		return;
	}
	printer_flush(p);
	fprintf(p->diag->out,
		"WARNING: normalize() needs a factor above 0, not %" PRId64
		"; %s is still divided by %" PRId64 "\n",
		n, subject->shape.aggregation->name, subject->divisor);
}

static bool obey_for(struct printer *p, struct subject *subject,
		     enum format_destination order, struct row values)
{
	int64_t n;

	if (order == FORMAT_ROW)
		return take_row(p->aggregations, subject, values);
	if (order == FORMAT_SNAPSHOT) {
		start_snapshot(p->aggregations, subject);
		return true;
	}
	if (order == FORMAT_ZERO) {
		keep(subject, zeroed(p, subject));
		return true;
	}
	n = (int64_t)row_number(&values);
	if (values.overrun)
		return false;
	if (order == FORMAT_NORMALIZE)
		normalize(p, subject, n);
	else
		keep(subject, n ? truncated(p, subject, n) : (struct tally){});
	return true;
}

static int show_table(struct printer *p, const struct format *table)
{
	struct aggregations *all = p->aggregations;
	size_t count = table->subject_count;
	struct arena arena = {};
	struct column *columns = arena_array(&arena, struct column, count);
	int error;

	for (size_t i = 0; i < count; i++) {
		struct subject *subject = &all->subjects[table->subjects[i]];

		columns[i] = column_of(p, subject, &subject->snapshot);
		subject->waiting = false;
		subject->shown = true;
	}
	error = table_print(p, table, columns, count, all->order);
	for (size_t i = 0; i < count; i++)
		tally_free(&columns[i].tally);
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

int aggregations_obey(struct printer *p, const struct format *order,
		      struct row values, uint64_t time)
{
	struct aggregations *all = aggregations_of(p);

	if (!all)
		return -EBADMSG;
	all->time = time;
	if (order->destination == FORMAT_ORDER)
		return set_order(all, values);
	if (!order->subject_count)
		return -EBADMSG;
	if (order->destination == FORMAT_TABLE)
		return show_table(p, order);
	for (size_t i = 0; i < order->subject_count; i++)
		if (!obey_for(p, &all->subjects[order->subjects[i]],
			      order->destination, values))
			return -EBADMSG;
	return 0;
}

void aggregations_advance(struct printer *p, uint64_t time)
{
	struct aggregations *all = p->aggregations;

	if (!all || all->time == time)
		return;
	vec_for_each(subject, &all->seen) {
		drop_snapshot(*subject);
		(*subject)->listed = false;
	}
	all->seen.count = 0;
}

bool aggregations_are_waiting(const struct aggregations *all)
{
	vec_for_each(subject, &all->seen)
		if ((*subject)->waiting)
			return true;
	return false;
}

struct reading {
	const struct tally_shape *shape;
	struct tally rows;
};

static void read_row(void *context, struct row *row)
{
	struct reading *reading = context;

	if (!tally_read(&reading->rows, reading->shape, row))
		*row = (struct row){ .next = row->next, .overrun = true };
}

static int print_as_it_is(struct printer *p, struct session *session,
			  const struct subject *subject)
{
	const struct program_aggregation *aggregation =
		subject->shape.aggregation;
	struct reading reading = { .shape = &subject->shape };
	struct column column = {};
	int error = 0;

	if (aggregation->array != PROGRAM_NO_ARRAY)
		error = session_array(session, aggregation->array, read_row,
				      &reading);
	if (!error) {
		column = column_of(p, subject, &reading.rows);
		error = table_print(p, &aggregation->layout, &column, 1,
				    p->aggregations->order);
	}
	tally_free(&column.tally);
	tally_free(&reading.rows);
	return error;
}

int aggregations_print(struct printer *p, struct session *session, bool all)
{
	const struct aggregations *store = aggregations_of(p);
	int error = 0;

	if (!store)
		return p->program ? -EBADMSG : 0;
	for (size_t i = 0; i < store->count && !error; i++)
		if (all || !store->subjects[i].shown)
			error = print_as_it_is(p, session, &store->subjects[i]);
	return error;
}

int aggregation_print(struct printer *p, struct session *session, size_t index)
{
	const struct aggregations *store = aggregations_of(p);

	return store ? print_as_it_is(p, session, &store->subjects[index]) :
		       -EBADMSG;
}

void aggregations_free(struct aggregations *all)
{
	struct arena arena;

	if (!all)
		return;
	for (size_t i = 0; i < all->count; i++)
		keep(&all->subjects[i], (struct tally){});
	text_free(&all->values);
	/* It lies in its own arena. */
	arena = all->arena;
	arena_free(&arena);
}
