// SPDX-License-Identifier: GPL-2.0
/* Writes records and rows as JSON, one object to a line. */
#include "output/export/json_lines.h"

#include "base/clock.h"
#include "base/json.h"
#include "output/aggregate/entry.h"
#include "output/text/pieces.h"
#include "output/text/stack.h"

void json_lines_begin(struct printer *p, const char *type, uint64_t time)
{
	/* Read the offset each time, since the wall clock can be set. */
	uint64_t age = time ? clock_ns(CLOCK_MONOTONIC) - time : 0;

	json_begin(&p->pending, type);
	json_seconds(&p->pending, "time", clock_ns(CLOCK_REALTIME) - age);
}

static void add_frame(struct text *text, const struct frame *frame,
		      bool inexact)
{
	json_open(text, NULL, '{');
	json_string(text, "function", frame->function);
	if (frame->function)
		json_unsigned(text, "offset", frame->offset);
	json_string(text, "module", frame->module);
	json_member(text, "address");
	text_printf(text, "\"%#llx\"", (unsigned long long)frame->address);
	if (inexact) {
		json_member(text, "inexact");
		text_puts(text, "true");
	}
	json_close(text, '}');
}

static void add_stack(struct printer *p, const char *name,
		      const struct sonde_stack *stack)
{
	struct text *text = &p->pending;

	json_open(text, name, '[');
	for (unsigned int i = 0; i < stack->depth; i++) {
		struct frame frame = resolve_frame(&p->resolver, stack, i);

		add_frame(text, &frame,
			  frame_is_inexact(&p->resolver, stack, i));
	}
	if (stack_mark(stack)) {
		json_open(text, NULL, '{');
		json_string(text, "mark", stack_mark(stack));
		json_close(text, '}');
	}
	json_close(text, ']');
}

/* Hex values are strings, since a reader that uses doubles would round them. */
static void add_word(struct text *text, const char *name,
		     const struct piece *piece, uint64_t word)
{
	struct conversion how = { 'u', piece->flags & PIECE_NARROW, 0, 0 };

	if (piece->kind == PIECE_DATE) {
		json_seconds(text, name, word);
	} else if (piece->conversion == 'c') {
		json_bytes(text, name, &(char){ (char)word }, 1);
	} else if (piece->conversion == 'x' || piece->conversion == 'X') {
		how.letter = 'x';
		json_member(text, name);
		text_puts(text, "\"0x");
		text_integer(text, &how, word);
		text_puts(text, "\"");
	} else if (piece->conversion == 'u' || piece->conversion == 'o') {
		json_member(text, name);
		text_integer(text, &how, word);
	} else {
		json_signed(text, name, (int64_t)word);
	}
}

/* Adds the value itself, without the format's width and precision. */
static void add_value(struct printer *p, const char *name,
		      const struct piece *piece, struct row *values)
{
	struct text *text = &p->pending, unformatted = {};

	for (unsigned int i = 0; i < piece_stars(piece); i++)
		row_number(values);
	if (piece->kind == PIECE_STACK) {
		add_stack(p, name, row_stack(values));
	} else if (piece->kind == PIECE_INT || piece->kind == PIECE_DATE) {
		add_word(text, name, piece, row_number(values));
	} else {
		text_grow(&unformatted, 0);
		piece_unformatted(&unformatted, &p->resolver, piece, values);
		json_bytes(text, name, unformatted.data, unformatted.length);
		text_free(&unformatted);
	}
}

static void add_buckets(struct text *text, const struct bucket_bounds *bounds,
			const struct statistic *stat)
{
	json_open(text, "buckets", '[');
	vec_for_each(bucket, &stat->buckets) {
		size_t i = bucket->number;

		if (!bucket->count)
			continue;
		json_open(text, NULL, '{');
		if (i)
			json_signed(
				text, "min",
				(int64_t)((uint64_t)bounds->max[i - 1] + 1));
		if (i < bounds->count - 1)
			json_signed(text, "max", bounds->max[i]);
		json_signed(text, "count", bucket->count);
		json_close(text, '}');
	}
	json_close(text, ']');
}

static void add_statistic(struct text *text, const struct entry *entry)
{
	const struct statistic *stat = &entry->stat;

	json_signed(text, "count", (int64_t)stat->count);
	if (stat->count && entry->stats & SONDE_STAT_MIN)
		json_signed(text, "min", stat->min);
	if (stat->count && entry->stats & SONDE_STAT_MAX)
		json_signed(text, "max", stat->max);
	if (entry->stats & SONDE_STAT_SUM)
		json_signed(text, "sum", (int64_t)stat->sum);
	if (entry->bounds.count)
		add_buckets(text, &entry->bounds, stat);
}

static void add_entry(struct printer *p, const struct entry *entry)
{
	struct text *text = &p->pending;
	struct row raw = entry->raw;

	json_lines_begin(p, "row", p->time);
	json_string(text, "name", entry_short_name(entry));
	json_open(text, "keys", '{');
	for (size_t i = 0; i < entry->key_count; i++)
		add_value(p, entry->key_names[i], &entry->pieces[i], &raw);
	json_close(text, '}');
	if (entry->kind == ENTRY_TEXT)
		add_value(p, "value", &entry->pieces[entry->key_count], &raw);
	else if (entry->kind == ENTRY_STATISTIC)
		add_statistic(text, entry);
	else
		json_signed(text, "value", entry->value);
	if (entry->divisor > 1)
		json_signed(text, "divisor", entry->divisor);
	json_end(text);
	printer_flush_if_full(p);
}

/* Returns a JSON name for each piece, or NULL for a piece that has no value. */
static const char **field_names(struct printer *p, const struct format *format)
{
	struct map keys = {}, fields = {};
	const char **names;
	size_t number = 0;
	void **known = map_slot(&p->arena, &p->field_names, &format,
				sizeof(const void *));

	if (*known)
		return *known;
	*known = names =
		arena_array(&p->arena, const char *, format->count + 1);
	for (size_t i = 0; i < format->count; i++) {
		const struct piece *piece = &format->pieces[i];
		bool is_constant = piece->kind == PIECE_TEXT && piece->name;
		bool key = number < format->key_count;

		if (is_constant || piece_holds(piece) != HOLDS_OTHER)
			names[i] = piece_name(&p->arena, key ? &keys : &fields,
					      piece, key ? "key" : "value",
					      ++number);
	}
	return names;
}

static void add_heading(struct printer *p, const struct piece *piece,
			struct row *values)
{
	uint64_t cpu = row_number(values);
	uint64_t id = row_number(values);
	size_t length;
	const char *probe = row_counted_string(values, &length);

	json_unsigned(&p->pending, "cpu", cpu);
	if (piece->kind == PIECE_HEADING)
		json_unsigned(&p->pending, "id", id);
	json_bytes(&p->pending, "probe", probe, length);
}

/* The caller has opened an object. Of a global's row, it takes only the keys. */
static void add_fields(struct printer *p, const struct format *format,
		       struct row values)
{
	const char **names = field_names(p, format);
	size_t inside = format->global ? format->key_count : format->count;
	struct text *text = &p->pending;
	size_t taken = 0;

	for (size_t i = 0; i < format->count; i++) {
		const struct piece *piece = &format->pieces[i];

		if (names[i] && taken++ == inside)
			json_close(text, '}');
		if (names[i] && piece->kind == PIECE_TEXT)
			json_bytes(text, names[i], piece->text, piece->length);
		else if (names[i])
			add_value(p, names[i], piece, &values);
		for (int word = 0; piece->kind == PIECE_BYTES && word < 4;
		     word++)
			row_number(&values);
	}
	if (taken <= inside)
		json_close(text, '}');
}

static bool is_heading(const struct piece *piece)
{
	return piece->kind == PIECE_HEADING || piece->kind == PIECE_FLOW;
}

static bool add_histogram(struct printer *p, const struct piece *piece,
			  struct row values)
{
	struct arena arena = {};
	struct statistic stat = {};
	struct bucket_bounds bounds;

	if (values.left < piece->buckets * sizeof(__u64))
		return false;
	bounds = bounds_of_piece(&arena, piece);
	statistic_set_buckets(&arena, &stat, (const void *)values.next,
			      piece->buckets);
	json_lines_begin(p, "histogram", p->time);
	json_string(&p->pending, "name", piece->name);
	add_buckets(&p->pending, &bounds, &stat);
	json_end(&p->pending);
	arena_free(&arena);
	return true;
}

static bool is_blank(const struct format *format)
{
	for (size_t i = 0; i < format->count; i++) {
		const struct piece *piece = &format->pieces[i];

		if (piece->kind != PIECE_TEXT || piece->name)
			return false;
		for (size_t at = 0; at < piece->length; at++)
			if (piece->text[at] != '\n')
				return false;
	}
	return true;
}

/* Formats the record into @p->line, without any heading. */
static bool format_text(struct printer *p, const struct format *format,
			struct row values)
{
	text_grow(&p->line, 0);
	p->line.length = 0;
	for (size_t i = 0; i < format->count; i++) {
		if (!piece_print(&p->line, p, &format->pieces[i], &values))
			return false;
		if (is_heading(&format->pieces[i]))
			p->line.length = 0;
	}
	return true;
}

bool json_lines_record(struct printer *p, const struct format *format,
		       struct row values)
{
	struct text *text = &p->pending;

	if (is_blank(format))
		return true;
	if (format->pieces->kind == PIECE_LOG_HISTOGRAM ||
	    format->pieces->kind == PIECE_LINEAR_HISTOGRAM)
		return add_histogram(p, format->pieces, values);
	if (!format_text(p, format, values))
		return false;
	json_lines_begin(p, format->global ? "row" : "print", p->time);
	if (is_heading(format->pieces))
		add_heading(p, format->pieces, &values);
	if (format->global)
		json_string(text, "name", format->global);
	else
		json_bytes(text, "text", p->line.data, p->line.length);
	json_open(text, format->global ? "keys" : "fields", '{');
	add_fields(p, format, values);
	json_end(text);
	return true;
}

void json_lines_start(struct printer *p)
{
	p->json = true;
	p->export_entry = add_entry;
}
