// SPDX-License-Identifier: GPL-2.0
/* Reads a global from the module, and prints or exports it. */
#include "output/aggregate/variables.h"

#include <stdlib.h>

#include "output/aggregate/entry.h"
#include "output/text/histogram.h"
#include "output/text/stack.h"
#include "session/rows.h"

struct kept_row {
	struct row values;
	int64_t sort_value;
	size_t order;
};

struct table {
	struct arena arena;
	const struct program_variable *variable;
	const struct sonde_array_desc *desc;
	VEC(struct kept_row) rows;
};

/* Returns the value if it is a number. */
static int64_t skip_column(struct program_column column, struct row *row)
{
	if (column.kind == PIECE_STRING)
		row_string(row);
	else if (column.kind == PIECE_STACK)
		row_stack(row);
	else
		return (int64_t)row_number(row);
	return 0;
}

static void keep_row(void *context, struct row *row)
{
	struct table *t = context;
	const char *start = row->next;
	struct kept_row kept = { .order = t->rows.count };
	struct statistic value;

	for (uint32_t i = 0; i < t->desc->columns; i++)
		skip_column(t->variable->keys[i], row);
	if (t->desc->value.kind == SONDE_STAT) {
		statistic_read(&value, t->desc, row);
		kept.sort_value = (int64_t)value.count;
	} else {
		kept.sort_value = skip_column(t->variable->value, row);
	}
	if (row->overrun)
		return;
	kept.values.left = row->next - start;
	kept.values.next = arena_copy(&t->arena, start, kept.values.left);
	vec_push(&t->arena, &t->rows, kept);
}

static int largest_first(const void *left, const void *right)
{
	const struct kept_row *a = left, *b = right;

	if (a->sort_value != b->sort_value)
		return a->sort_value > b->sort_value ? -1 : 1;
	return a->order < b->order ? -1 : 1;
}

static void print_number(struct text *text, const char *label, int64_t number)
{
	text_puts(text, label);
	text_signed(text, number);
}

/* A process chooses its own name, so strings are escaped for the terminal. */
static void print_quoted(struct text *text, const char *string)
{
	text_puts(text, "\"");
	text_escaped(text, string, strlen(string));
	text_puts(text, "\"");
}

static void print_column(struct printer *p, struct program_column column,
			 struct row *row)
{
	struct frame frame;

	if (column.kind == PIECE_STRING) {
		print_quoted(&p->pending, row_string(row));
	} else if (column.kind == PIECE_STACK) {
		text_puts(&p->pending, "\n");
		stack_print(&p->pending, &p->resolver, row_stack(row),
			    STACK_FULL);
	} else if (column.kind == PIECE_USER_SYMBOL) {
		frame = resolve_user_frame(&p->resolver, row_number(row),
					   false);
		text_puts(&p->pending, "\"");
		symbol_print(&p->pending, &frame, column.style);
		text_puts(&p->pending, "\"");
	} else {
		print_number(&p->pending, "", (int64_t)row_number(row));
	}
}

static struct piece chart_of(const struct sonde_array_desc *desc)
{
	return (struct piece){ .kind = desc->stats & SONDE_STAT_LINEAR ?
					       PIECE_LINEAR_HISTOGRAM :
					       PIECE_LOG_HISTOGRAM,
			       .buckets = desc->buckets,
			       .low = desc->low,
			       .step = desc->step };
}

/* A statistic has only the figures that its script uses. */
static void print_statistic(struct text *text,
			    const struct sonde_array_desc *desc,
			    struct row *row)
{
	struct statistic s = {};
	const __u64 *counts = statistic_read(&s, desc, row);
	struct piece chart = chart_of(desc);
	uint32_t kept = (int64_t)s.count > 0 ? desc->stats : 0;

	print_number(text, " @count=", s.count);
	if (kept & SONDE_STAT_MIN)
		print_number(text, " @min=", s.min);
	if (kept & SONDE_STAT_MAX)
		print_number(text, " @max=", s.max);
	if (kept & SONDE_STAT_SUM) {
		print_number(text, " @sum=", s.sum);
		print_number(text, " @avg=", (int64_t)s.sum / (int64_t)s.count);
	}
	text_puts(text, "\n");
	if (kept && desc->buckets)
		histogram_print(text, &chart, counts);
}

static void print_row(struct printer *p, const struct table *t, struct row row)
{
	const struct sonde_array_desc *desc = t->desc;
	struct text *text = &p->pending;

	text_puts(text, t->variable->name);
	for (uint32_t i = 0; i < desc->columns; i++) {
		text_puts(text, i ? "," : "[");
		print_column(p, t->variable->keys[i], &row);
	}
	text_fill(text, ']', desc->columns != 0);
	if (desc->value.kind == SONDE_STAT) {
		print_statistic(text, desc, &row);
	} else {
		text_puts(text, "=");
		print_column(p, t->variable->value, &row);
		text_fill(text, '\n', text->data[text->length - 1] != '\n');
	}
	if (text->length >= PRINTER_BATCH_BYTES)
		printer_flush(p);
}

static struct piece piece_of(struct program_column column)
{
	return (struct piece){ .kind = column.kind,
			       .conversion = 'd',
			       .style = column.style,
			       .name = column.name };
}

static struct entry entry_of(const struct program_variable *variable)
{
	return (struct entry){ .name = variable->name,
			       .kind = variable->counter ? ENTRY_COUNTER :
							   ENTRY_GAUGE };
}

static void take_value(struct table *t, struct entry *entry, struct row row)
{
	const __u64 *counts;

	entry->raw = row;
	for (size_t i = 0; i < entry->key_count; i++)
		skip_column(t->variable->keys[i], &row);
	if (entry->kind != ENTRY_STATISTIC) {
		entry->value = skip_column(t->variable->value, &row);
		return;
	}
	counts = statistic_read(&entry->stat, t->desc, &row);
	statistic_set_buckets(&t->arena, &entry->stat, counts,
			      row.overrun ? 0 : t->desc->buckets);
}

static void export_rows(struct printer *p, struct table *t)
{
	struct entry entry = entry_of(t->variable);
	struct piece chart = chart_of(t->desc);

	for (; entry.key_count < t->desc->columns; entry.key_count++)
		entry.pieces[entry.key_count] =
			piece_of(t->variable->keys[entry.key_count]);
	entry.pieces[entry.key_count] = piece_of(t->variable->value);
	entry_name_keys(&t->arena, &entry);
	if (t->desc->value.kind == SONDE_STAT) {
		entry.kind = ENTRY_STATISTIC;
		entry.stats = t->desc->stats;
		entry.bounds = bounds_of_piece(&t->arena, &chart);
	} else if (t->variable->value.kind != PIECE_INT) {
		entry.kind = ENTRY_TEXT;
	}
	vec_for_each(row, &t->rows) {
		take_value(t, &entry, row->values);
		p->export_entry(p, &entry);
	}
}

static int print_plain(struct printer *p, struct session *session,
		       const struct program_variable *variable)
{
	struct entry entry = entry_of(variable);
	int error = session_global(session, variable->index, &entry.value);

	if (error)
		return error;
	if (p->export_entry) {
		p->export_entry(p, &entry);
		return 0;
	}
	text_puts(&p->pending, variable->name);
	print_number(&p->pending, "=", entry.value);
	text_puts(&p->pending, "\n");
	return 0;
}

int variable_print(struct printer *printer, struct session *session,
		   const struct program_variable *variable)
{
	const struct sonde_array_desc *descs =
		program_table(session->program, SONDE_TABLE_ARRAYS);
	struct table t = { .variable = variable };
	int error;

	if (variable->plain)
		return print_plain(printer, session, variable);
	t.desc = &descs[variable->index];
	error = session_array(session, variable->index, keep_row, &t);
	/*
	 * A scalar that was never set has no row. An empty row reads as 0 or
	 * "".
	 */
	if (!t.rows.count && !t.desc->columns)
		vec_push(&t.arena, &t.rows,
			 (struct kept_row){ .values.next = "" });
	if (!error && t.rows.count) {
		qsort(t.rows.items, t.rows.count, sizeof(*t.rows.items),
		      largest_first);
		if (printer->export_entry)
			export_rows(printer, &t);
		else
			vec_for_each(row, &t.rows)
				print_row(printer, &t, row->values);
	}
	arena_free(&t.arena);
	return error;
}
