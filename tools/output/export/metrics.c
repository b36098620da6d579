// SPDX-License-Identifier: GPL-2.0
/* Writes globals and aggregations as Prometheus metrics. */
#include "output/export/metrics.h"

#include <ctype.h>
#include <inttypes.h>

#include "base/printable.h"
#include "output/aggregate/entry.h"
#include "output/text/pieces.h"
#include "output/text/stack.h"

/*
 * Histograms of different hosts add up only if they have the same buckets, so
 * none is left out for being empty. Powers of two go from 0 up to this.
 */
#define GREATEST_POWER (1ll << 40)

struct family {
	const char *name;
	struct text lines;
};

static const char *sanitized(struct arena *arena, const char *name)
{
	char *copy = arena_strdup(arena, name);

	for (char *c = copy; *c; c++)
		if (!isalnum((unsigned char)*c))
			*c = '_';
	return copy;
}

static struct family *new_family(struct metrics *m, const char *name,
				 const char *type, const char *help)
{
	struct family *family = arena_new(&m->arena, struct family);

	family->name = name;
	text_printf(&family->lines, "# HELP %s %s\n# TYPE %s %s\n", name, help,
		    name, type);
	vec_push(&m->arena, &m->families, family);
	return family;
}

static bool ends_in(const char *name, const char *suffix)
{
	size_t length = strlen(name);

	return length >= strlen(suffix) &&
	       !strcmp(name + length - strlen(suffix), suffix);
}

/* Reserves an unused family name, and the names that its samples may have. */
static const char *claim_name(struct metrics *m, const char *stem,
			      const char *suffix)
{
	static const char *const endings[] = { "", "_count", "_sum",
					       "_bucket" };
	struct arena *arena = &m->arena;
	const char *all[ARRAY_SIZE(endings)];
	bool taken = true;

	for (int number = 1; taken; number++) {
		const char *mark =
			number > 1 ? arena_printf(arena, "_%d", number) : "";

		taken = false;
		for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
			all[i] = arena_printf(arena, "%s%s%s%s", stem, mark,
					      suffix, endings[i]);
			taken |= map_get(&m->names, all[i]) != NULL;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(all); i++)
		map_put(arena, &m->names, all[i], m);
	return *all;
}

static struct family *family_of(struct metrics *m, const struct entry *entry,
				const char *suffix, const char *type)
{
	struct arena *arena = &m->arena;
	const char *key = arena_printf(arena, "%s %s", entry->name, suffix);
	struct family *family = map_get(&m->by_global, key);
	const char *bare = entry_short_name(entry);
	char *stem;

	if (family)
		return family;
	bare = sanitized(arena, strcmp(bare, "@") ? bare : "aggregation");
	stem = arena_printf(arena, "sonde_%s_%s", sanitized(arena, m->session),
			    bare);
	if (ends_in(stem, suffix))
		stem[strlen(stem) - strlen(suffix)] = '\0';
	family = new_family(m, claim_name(m, stem, suffix), type,
			    arena_printf(arena, "From the script's global %s.",
					 bare));
	map_put(arena, &m->by_global, key, family);
	return family;
}

static void add_label(struct text *labels, const char *name, const char *value,
		      size_t length)
{
	struct text plain = {};

	text_printable(&plain, value, length, "\n\t");
	text_printf(labels, "%s%s=\"", labels->length ? "," : "", name);
	for (const char *c = plain.data; c < plain.data + plain.length; c++) {
		text_fill(labels, '\\', *c == '"' || *c == '\\' || *c == '\n');
		text_add(labels, *c == '\n' ? "n" : c, 1);
	}
	text_puts(labels, "\"");
	text_free(&plain);
}

/* Outermost first, as in a folded profile. */
static void fold_stack(struct text *text, struct resolver *resolver,
		       const struct sonde_stack *stack)
{
	if (stack_mark(stack))
		text_printf(text, "[%s]", stack_mark(stack));
	for (unsigned int i = stack->depth; i--;) {
		struct frame frame = resolve_frame(resolver, stack, i);

		text_fill(text, ';', text->length > 0);
		symbol_print(text, &frame, SYMBOL_QUALIFIED_OFFSET);
	}
}

/* Prometheus reserves some label names, and make_series_unique() uses "twin". */
static const char *label_name(struct arena *arena, struct map *taken,
			      const char *wanted)
{
	static const char *const kept[] = { "le", "quantile", "twin" };
	const char *name = sanitized(arena, wanted + strspn(wanted, "_"));

	if (!isalpha((unsigned char)*name))
		name = arena_printf(arena, "key%s", name);
	for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
		if (!strcmp(name, kept[i]))
			name = arena_printf(arena, "key_%s", name);
	return unique_name(arena, taken, name);
}

/* Moves @raw past the values that it uses. */
static void add_labels(struct text *labels, struct resolver *resolver,
		       const struct entry *entry, struct row *raw)
{
	struct arena arena = {};
	struct text value = {};
	struct map taken = {};

	text_grow(&value, 0);
	for (size_t i = 0; i < entry->key_count + (entry->kind == ENTRY_TEXT);
	     i++) {
		const struct piece *piece = &entry->pieces[i];
		const char *name = i < entry->key_count ? entry->key_names[i] :
							  "value";

		value.length = 0;
		if (piece->kind == PIECE_STACK)
			fold_stack(&value, resolver, row_stack(raw));
		else
			piece_unformatted(&value, resolver, piece, raw);
		add_label(labels, label_name(&arena, &taken, name), value.data,
			  value.length);
	}
	text_free(&value);
	arena_free(&arena);
}

/*
 * A collector rejects a file that has one series twice. So different keys that
 * print alike get an extra label. Returns false for a row that was read twice.
 */
static bool make_series_unique(struct metrics *m, const struct entry *entry,
			       struct text *labels, size_t key_bytes)
{
	const char *raw = entry->raw.next ?: "";
	size_t length = labels->length;

	for (int twin = 2;; twin++) {
		const char *series =
			arena_printf(&m->arena, "%s %.*s", entry->name,
				     (int)labels->length, labels->data);
		struct row *first = map_get(&m->series, series);

		if (!first) {
			first = arena_new(&m->arena, struct row);
			first->next = arena_copy(&m->arena, raw, key_bytes);
			first->left = key_bytes;
			map_put(&m->arena, &m->series, series, first);
			return true;
		}
		if (first->left == key_bytes &&
		    !memcmp(first->next, raw, key_bytes))
			return false;
		labels->length = length;
		text_printf(labels, "%stwin=\"%d\"", length ? "," : "", twin);
	}
}

/* The caller adds the value, and the newline. */
static struct text *start_sample(struct family *family, const char *suffix,
				 const struct text *labels)
{
	text_printf(&family->lines,
		    labels->length ? "%s%s{%.*s} " : "%s%s%.*s ", family->name,
		    suffix, (int)labels->length, labels->data);
	return &family->lines;
}

static void add_sample(struct family *family, const char *suffix,
		       const struct text *labels, int64_t value)
{
	text_printf(start_sample(family, suffix, labels), "%" PRId64 "\n",
		    value);
}

static void add_buckets(struct family *family, const struct entry *entry,
			struct text *labels)
{
	const struct bucket_bounds *bounds = &entry->bounds;
	const struct statistic *stat = &entry->stat;
	size_t length = labels->length, next = 0;
	uint64_t count = 0;

	for (size_t i = 0; i < bounds->count; i++) {
		int64_t max = bounds->max[i];
		bool last = i == bounds->count - 1;

		if (next < stat->buckets.count &&
		    stat->buckets.items[next].number == i)
			count += stat->buckets.items[next++].count;
		if (!last && bounds->powers_of_two &&
		    (max < 0 || max >= GREATEST_POWER))
			continue;
		text_fill(labels, ',', length > 0);
		if (last)
			text_puts(labels, "le=\"+Inf\"");
		else
			text_printf(labels, "le=\"%" PRId64 "\"", max);
		add_sample(family, "_bucket", labels, (int64_t)count);
		labels->length = length;
	}
}

static void add_statistic(struct metrics *m, const struct entry *entry,
			  struct text *labels)
{
	struct family *family = family_of(
		m, entry, "", entry->bounds.count ? "histogram" : "summary");
	const struct statistic *stat = &entry->stat;

	add_buckets(family, entry, labels);
	/* A collector would take a missing sum for 0. */
	if (entry->stats & SONDE_STAT_SUM)
		add_sample(family, "_sum", labels, (int64_t)stat->sum);
	else
		text_puts(start_sample(family, "_sum", labels), "NaN\n");
	add_sample(family, "_count", labels, (int64_t)stat->count);
	if (stat->count && entry->stats & SONDE_STAT_MIN)
		add_sample(family_of(m, entry, "_min", "gauge"), "", labels,
			   stat->min);
	if (stat->count && entry->stats & SONDE_STAT_MAX)
		add_sample(family_of(m, entry, "_max", "gauge"), "", labels,
			   stat->max);
}

static void add_value(struct metrics *m, const struct entry *entry,
		      struct text *labels)
{
	if (entry->kind == ENTRY_COUNTER)
		add_sample(family_of(m, entry, "_total", "counter"), "", labels,
			   entry->value);
	else if (entry->kind == ENTRY_GAUGE)
		add_sample(family_of(m, entry, "", "gauge"), "", labels,
			   entry->value);
	else if (entry->kind == ENTRY_TEXT)
		add_sample(family_of(m, entry, "_info", "gauge"), "", labels,
			   1);
	else
		add_statistic(m, entry, labels);
}

static void add_entry(struct printer *p, const struct entry *entry)
{
	struct row rest = entry->raw;
	struct text labels = {};

	text_grow(&labels, 0);
	add_labels(&labels, &p->resolver, entry, &rest);
	if (make_series_unique(p->context, entry, &labels,
			       entry->raw.left - rest.left))
		add_value(p->context, entry, &labels);
	text_free(&labels);
}

void metrics_start(struct metrics *m, struct printer *printer)
{
	printer->export_entry = add_entry;
	printer->context = m;
}

void metrics_add_session(struct metrics *m, const char *name, const char *help,
			 const char *cause, uint64_t value)
{
	struct family *family = map_get(&m->by_global, name);
	struct text labels = {};

	if (!family) {
		family = new_family(
			m, claim_name(m, name, ""),
			ends_in(name, "_total") ? "counter" : "gauge", help);
		map_put(&m->arena, &m->by_global, name, family);
	}
	add_label(&labels, "session", m->session, strlen(m->session));
	if (cause)
		add_label(&labels, "cause", cause, strlen(cause));
	add_sample(family, "", &labels, (int64_t)value);
	text_free(&labels);
}

void metrics_finish(struct metrics *m, struct text *out)
{
	vec_for_each(item, &m->families) {
		struct text *lines = &(*item)->lines;

		text_add(out, lines->data, lines->length);
		text_free(lines);
	}
	arena_free(&m->arena);
}
