// SPDX-License-Identifier: GPL-2.0
/* Reads a global from the module, and prints or exports it. */
#include <inttypes.h>

#include "output/aggregate/aggregations.h"
#include "output/aggregate/entry.h"
#include "output/text/pieces.h"
#include "output/text/stack.h"

struct kept_row {
	struct row values;
	int64_t sort_value;
	size_t order;
};

struct table {
	struct arena arena;
	struct entry entry; /* the types, and the row that was read last */
	const __u64 *counts; /* of that row's buckets */
	const struct sonde_array_desc *desc;
	VEC(struct kept_row) rows;
};

/* Moves past a row. Returns its value if that is a number, or else its count. */
static int64_t read_row(struct table *t, struct row *row)
{
	struct entry *entry = &t->entry;
	const struct piece *value = &entry->pieces[entry->key_count];

	for (size_t i = 0; i < entry->key_count; i++)
		piece_skip(&entry->pieces[i], row);
	if (entry->kind == ENTRY_STATISTIC) {
		t->counts = statistic_read(&entry->stat, t->desc, row);
		return (int64_t)entry->stat.count;
	}
	if (piece_holds(value) == HOLDS_WORD)
		return (int64_t)row_number(row);
	piece_skip(value, row);
	return 0;
}

static void keep_row(void *context, struct row *row)
{
	struct table *t = context;
	const char *start = row->next;
	struct kept_row kept = { .sort_value = read_row(t, row),
				 .order = t->rows.count };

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
static void print_column(struct printer *p, const struct piece *column,
			 struct row *row)
{
	bool quoted = column->kind != PIECE_INT && column->kind != PIECE_STACK;
	struct text *text = &p->pending;
	struct frame frame;
	const char *string;

	text_fill(text, '"', quoted);
	if (column->kind == PIECE_STRING) {
		string = row_string(row);
		text_escaped(text, string, strlen(string));
	} else if (column->kind == PIECE_STACK) {
		text_puts(text, "\n");
		stack_print(text, &p->resolver, row_stack(row), STACK_FULL);
	} else if (column->kind == PIECE_USER_SYMBOL) {
		frame = resolve_user_frame(&p->resolver, row_number(row),
					   false);
		symbol_print(text, &frame, column->style);
	} else {
		text_signed(text, (int64_t)row_number(row));
	}
	text_fill(text, '"', quoted);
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

	text_puts(text, t->entry.name);
	for (uint32_t i = 0; i < desc->columns; i++) {
		text_puts(text, i ? "," : "[");
		print_column(p, &t->entry.pieces[i], &row);
	}
	text_fill(text, ']', desc->columns != 0);
	if (desc->value.kind == SONDE_STAT) {
		print_statistic(text, desc, &row);
	} else {
		text_puts(text, "=");
		print_column(p, &t->entry.pieces[desc->columns], &row);
		text_fill(text, '\n', text->data[text->length - 1] != '\n');
	}
	printer_flush_if_full(p);
}

static struct piece piece_of(struct program_column column)
{
	return (struct piece){ .kind = column.kind,
			       .conversion = 'd',
			       .style = column.style,
			       .name = column.name };
}

static void describe_rows(struct table *t,
			  const struct program_variable *variable)
{
	struct entry *entry = &t->entry;
	struct piece chart = chart_of(t->desc);

	entry->key_count = t->desc->columns;
	for (size_t i = 0; i < entry->key_count; i++)
		entry->pieces[i] = piece_of(variable->keys[i]);
	entry->pieces[entry->key_count] = piece_of(variable->value);
	entry_name_keys(&t->arena, entry);
	if (t->desc->value.kind == SONDE_STAT) {
		entry->kind = ENTRY_STATISTIC;
		entry->stats = t->desc->stats;
		entry->bounds = bounds_of_piece(&t->arena, &chart);
	} else if (variable->value.kind != PIECE_INT) {
		entry->kind = ENTRY_TEXT;
	}
}

static void export_row(struct printer *p, struct table *t, struct row row)
{
	t->entry.raw = row;
	t->entry.value = read_row(t, &row);
	if (t->entry.kind == ENTRY_STATISTIC)
		statistic_set_buckets(&t->arena, &t->entry.stat, t->counts,
				      row.overrun ? 0 : t->desc->buckets);
	p->export_entry(p, &t->entry);
}

static int print_plain(struct printer *p, struct session *session,
		       uint32_t index, struct entry *entry)
{
	int error = session_global(session, index, &entry->value);

	if (!error && p->export_entry)
		p->export_entry(p, entry);
	else if (!error)
		text_printf(&p->pending, "%s=%" PRId64 "\n", entry->name,
			    entry->value);
	return error;
}

int variable_print(struct printer *p, struct session *session,
		   const struct program_variable *variable)
{
	const struct sonde_array_desc *descs =
		program_table(session->program, SONDE_TABLE_ARRAYS);
	struct table t = { .entry.name = variable->name };
	int error;

	t.entry.kind = variable->counter ? ENTRY_COUNTER : ENTRY_GAUGE;
	if (variable->plain)
		return print_plain(p, session, variable->index, &t.entry);
	t.desc = &descs[variable->index];
	describe_rows(&t, variable);
	error = session_array(session, variable->index, keep_row, &t);
	/* A scalar that was never set has no row. An empty one reads as 0 or "". */
	if (!t.rows.count && !t.desc->columns)
		vec_push(&t.arena, &t.rows,
			 (struct kept_row){ .values.next = "" });
	if (!error && t.rows.count) {
		vec_sort(&t.rows, largest_first);
		vec_for_each(row, &t.rows) {
			if (p->export_entry)
				export_row(p, &t, row->values);
			else
				print_row(p, &t, row->values);
		}
	}
	arena_free(&t.arena);
	return error;
}
