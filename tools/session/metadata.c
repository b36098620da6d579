// SPDX-License-Identifier: GPL-2.0
/* The layout of session metadata. Each code_*() both writes and reads its part. */
#include "session/metadata.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "object/elf/symtab.h"

#define MAGIC "sonde"
#define MORE 0x80 /* in a byte of a number: it is not the last */
#define MOST_MODULES 65536
#define MOST_SOURCES 4096
#define MOST_AGGREGATIONS 65536
#define LEAST_LINEAR_BUCKETS 3

/*
 * One description of the layout serves both ways: each call takes the value to
 * write, and returns the value to go on with. After a failure, reads give 0 or "".
 */
struct codec {
	struct arena *arena;
	bool reading;
	bool failed;
	bool whole; /* as for metadata_write() */
	struct buffer out;
	const unsigned char *in;
	size_t left;
	VEC(const struct source *) sources;
};

#define CODE_FIELD(c, field, most) \
	((field) = (__typeof__(field))code_number(c, (uint64_t)(field), most))

static void require(struct codec *c, bool condition)
{
	if (!condition) {
		c->failed = true;
		c->left = 0;
	}
}

static uint64_t read_number(struct codec *c)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; c->left && shift < 64; shift += 7) {
		c->left--;
		value |= (uint64_t)(*c->in & ~MORE) << shift;
		if (!(*c->in++ & MORE))
			return value;
	}
	require(c, false);
	return 0;
}

/* Reading fails on a number above @most. */
static uint64_t code_number(struct codec *c, uint64_t value, uint64_t most)
{
	uint64_t rest = value;

	if (c->reading) {
		value = read_number(c);
		require(c, value <= most);
		return c->failed ? 0 : value;
	}
	for (; rest >= MORE; rest >>= 7)
		buffer_putc(c->arena, &c->out, (char)(rest | MORE));
	buffer_putc(c->arena, &c->out, (char)rest);
	return value;
}

/* What is read has a NUL after it. */
static const char *code_bytes(struct codec *c, const char *bytes,
			      size_t *length)
{
	*length = code_number(c, *length, SIZE_MAX);
	if (!c->reading) {
		buffer_add(c->arena, &c->out, bytes ?: "", *length);
		return bytes;
	}
	require(c, *length <= c->left);
	*length = MIN(*length, c->left);
	bytes = arena_strndup(c->arena, (const char *)c->in, *length);
	c->in += *length;
	c->left -= *length;
	return bytes;
}

/* A string, which comes back without control characters. */
static const char *code_name(struct codec *c, const char *name)
{
	size_t length = name ? strlen(name) : 0;

	name = code_bytes(c, name, &length);
	return c->reading ? symtab_clean_name(c->arena, name) : name;
}

/* When writing it is a copy of @items, so it can be assigned to either way. */
static void *room_for(struct codec *c, const void *items, size_t count,
		      size_t size)
{
	if (c->reading || !count)
		return arena_alloc(c->arena, (count + 1) * size);
	return arena_copy(c->arena, items, count * size);
}

/* A list's length. Returns room for its items. */
static void *code_list(struct codec *c, const void *items, size_t *count,
		       size_t most, size_t size)
{
	/* An item takes a byte at least, which bounds what bad input can ask. */
	*count = code_number(c, *count, MIN(most, c->left));
	return room_for(c, items, *count, size);
}

static const struct source *code_source(struct codec *c,
					const struct source *given)
{
	struct source *source = arena_new(c->arena, struct source);

	if (given)
		*source = *given;
	source->name = code_name(c, source->name);
	source->text = code_bytes(c, source->text, &source->size);
	return given ?: source;
}

/* A name that may be NULL. */
static const char *code_optional_name(struct codec *c, const char *name)
{
	name = code_name(c, name);
	return name && *name ? name : NULL;
}

/* Sources are numbered from 1. Each one's text follows the first position in it. */
static void code_position(struct codec *c, struct position *at)
{
	size_t number = 0;

	if (at->source && c->whole)
		for (number = 1; number <= c->sources.count &&
				 c->sources.items[number - 1] != at->source;)
			number++;
	CODE_FIELD(c, number, c->sources.count + 1);
	if (!number)
		return;
	require(c, number <= MOST_SOURCES);
	if (number > c->sources.count)
		vec_push(c->arena, &c->sources, code_source(c, at->source));
	at->source = c->sources.items[number - 1];
	CODE_FIELD(c, at->offset, at->source->size);
	CODE_FIELD(c, at->length, at->source->size - at->offset);
}

static void *code_table(struct codec *c, struct sonde_table *table, size_t most,
			size_t size)
{
	size_t count = table->count;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *items = code_list(c, (void *)(uintptr_t)table->address, &count,
				most, size);

	*table = (struct sonde_table){ (uintptr_t)items, count, size };
	return items;
}

static void code_probes(struct codec *c, struct program *program)
{
	struct sonde_table *table = &program->tables[SONDE_TABLE_PROBES];
	struct sonde_probe_desc *descs;
	struct program_probe *probes;

	descs = code_table(c, table, SONDE_MAX_PROBES, sizeof(*descs));
	probes = room_for(c, program->probes, table->count, sizeof(*probes));
	program->probes = probes;
	for (size_t i = 0; i < table->count; i++) {
		probes[i].name = code_name(c, probes[i].name);
		code_position(c, &probes[i].at);
		CODE_FIELD(c, descs[i].kind, UINT16_MAX);
	}
}

static bool is_histogram(bool linear, uint32_t buckets)
{
	return linear ? buckets >= LEAST_LINEAR_BUCKETS :
			buckets == SONDE_LOG_BUCKETS;
}

static void code_array(struct codec *c, struct sonde_array_desc *desc)
{
	CODE_FIELD(c, desc->rows, SONDE_MAX_ROWS);
	CODE_FIELD(c, desc->columns, SONDE_MAX_KEYS);
	CODE_FIELD(c, desc->value.kind, SONDE_STAT);
	CODE_FIELD(c, desc->stats, 2 * SONDE_STAT_LINEAR - 1);
	CODE_FIELD(c, desc->buckets, SONDE_MAX_BUCKETS);
	CODE_FIELD(c, desc->low, UINT64_MAX);
	CODE_FIELD(c, desc->step, UINT64_MAX);
	require(c,
		!desc->buckets || is_histogram(desc->stats & SONDE_STAT_LINEAR,
					       desc->buckets));
}

static void code_arrays(struct codec *c, struct program *program)
{
	struct sonde_table *table = &program->tables[SONDE_TABLE_ARRAYS];
	struct sonde_array_desc *descs;
	struct program_array *arrays;

	descs = code_table(c, table, SONDE_MAX_ARRAYS, sizeof(*descs));
	arrays = room_for(c, program->arrays, table->count, sizeof(*arrays));
	program->arrays = arrays;
	for (size_t i = 0; i < table->count; i++) {
		arrays[i].name = code_name(c, arrays[i].name);
		CODE_FIELD(c, arrays[i].sized, true);
		code_array(c, &descs[i]);
	}
}

static void code_column(struct codec *c, struct program_column *column)
{
	CODE_FIELD(c, column->kind, PIECE_USER_SYMBOL);
	CODE_FIELD(c, column->style, SYMBOL_QUALIFIED_MODULE);
	require(c, column->kind != PIECE_TEXT);
	column->name = code_optional_name(c, column->name);
}

static void code_variable(struct codec *c, const struct program *program,
			  struct program_variable *variable)
{
	const struct sonde_array_desc *arrays =
		program_table(program, SONDE_TABLE_ARRAYS);
	int table;

	variable->name = code_name(c, variable->name);
	CODE_FIELD(c, variable->plain, true);
	CODE_FIELD(c, variable->counter, true);
	CODE_FIELD(c, variable->index, UINT32_MAX);
	table = variable->plain ? SONDE_TABLE_GLOBALS : SONDE_TABLE_ARRAYS;
	require(c, variable->index < program->tables[table].count);
	if (variable->plain || c->failed)
		return;
	code_column(c, &variable->value);
	for (size_t i = 0; i < arrays[variable->index].columns; i++)
		code_column(c, &variable->keys[i]);
}

static void code_variables(struct codec *c, struct program *program)
{
	struct program_variable *variables;

	CODE_FIELD(c, program->tables[SONDE_TABLE_GLOBALS].count,
		   SONDE_MAX_GLOBALS);
	variables = code_list(c, program->variables, &program->variable_count,
			      SONDE_MAX_GLOBALS + SONDE_MAX_ARRAYS,
			      sizeof(*variables));
	program->variables = variables;
	for (size_t i = 0; i < program->variable_count; i++)
		code_variable(c, program, &variables[i]);
}

/* Widths are stored with an offset, so that PIECE_STAR is 0. */
static int code_width(struct codec *c, int width)
{
	return (int)code_number(c, width - PIECE_STAR,
				SONDE_MAX_STRING - PIECE_STAR) +
	       PIECE_STAR;
}

static unsigned int last_style(enum piece_kind kind)
{
	if (kind == PIECE_TOTAL)
		return FORMAT_MAX_SUBJECTS - 1;
	return kind == PIECE_STACK ? STACK_QUALIFIED : SYMBOL_QUALIFIED_MODULE;
}

static void code_piece(struct codec *c, struct piece *piece)
{
	CODE_FIELD(c, piece->kind, PIECE_TOTAL);
	piece->name = code_optional_name(c, piece->name);
	if (piece->kind == PIECE_TEXT) {
		piece->text = code_bytes(c, piece->text, &piece->length);
	} else if (piece->kind == PIECE_LOG_HISTOGRAM ||
		   piece->kind == PIECE_LINEAR_HISTOGRAM) {
		CODE_FIELD(c, piece->buckets, SONDE_MAX_BUCKETS);
		CODE_FIELD(c, piece->low, UINT64_MAX);
		CODE_FIELD(c, piece->step, UINT64_MAX);
		require(c, is_histogram(piece->kind != PIECE_LOG_HISTOGRAM,
					piece->buckets));
	} else {
		CODE_FIELD(c, piece->conversion, 'z');
		CODE_FIELD(c, piece->flags, 2 * PIECE_SANITIZE - 1);
		CODE_FIELD(c, piece->style, last_style(piece->kind));
		piece->width = code_width(c, piece->width);
		piece->precision = code_width(c, piece->precision);
	}
}

static void code_format(struct codec *c, const struct program *program,
			struct format *format)
{
	struct piece *pieces = code_list(c, format->pieces, &format->count,
					 SONDE_MAX_STRING, sizeof(*pieces));
	uint32_t *subjects;

	format->pieces = pieces;
	CODE_FIELD(c, format->destination, FORMAT_STATUS);
	format->global = code_optional_name(c, format->global);
	if (format->global)
		CODE_FIELD(c, format->key_count, SONDE_MAX_KEYS);
	for (size_t i = 0; i < format->count; i++)
		code_piece(c, &pieces[i]);
	if (!format_is_request(format))
		return;
	subjects = code_list(c, format->subjects, &format->subject_count,
			     FORMAT_MAX_SUBJECTS, sizeof(*subjects));
	format->subjects = subjects;
	for (size_t i = 0; i < format->subject_count; i++) {
		CODE_FIELD(c, subjects[i], UINT32_MAX);
		require(c, subjects[i] < program->aggregation_count);
	}
}

static void code_formats(struct codec *c, struct program *program)
{
	struct format *formats = code_list(c, program->formats,
					   &program->format_count,
					   SONDE_MAX_INSNS, sizeof(*formats));

	program->formats = formats;
	for (size_t i = 0; i < program->format_count; i++)
		code_format(c, program, &formats[i]);
}

static void code_bounds(struct codec *c, struct program_aggregation *a)
{
	int64_t *bounds = code_list(c, a->bounds, &a->buckets,
				    PROGRAM_MAX_BUCKETS, sizeof(*bounds));

	a->bounds = bounds;
	for (size_t i = 0; i < a->buckets; i++)
		CODE_FIELD(c, bounds[i], UINT64_MAX);
	CODE_FIELD(c, a->open_ended, true);
	require(c, a->buckets >= (a->open_ended ? 2 : 1));
}

static void code_aggregation(struct codec *c, const struct program *program,
			     struct program_aggregation *a)
{
	a->name = code_name(c, a->name);
	CODE_FIELD(c, a->function, AGGREGATING_STDDEV);
	CODE_FIELD(c, a->array, PROGRAM_NO_ARRAY);
	require(c,
		a->array == PROGRAM_NO_ARRAY ||
			a->array < program->tables[SONDE_TABLE_ARRAYS].count);
	code_format(c, program, &a->layout);
	if (a->function == AGGREGATING_HISTOGRAM)
		code_bounds(c, a);
}

static void code_aggregations(struct codec *c, struct program *program)
{
	struct program_aggregation *all =
		code_list(c, program->aggregations, &program->aggregation_count,
			  MOST_AGGREGATIONS, sizeof(*all));

	program->aggregations = all;
	for (size_t i = 0; i < program->aggregation_count; i++)
		code_aggregation(c, program, &all[i]);
	for (size_t i = 0; i < ORDER_SETTINGS; i++)
		CODE_FIELD(c, program->order[i], UINT32_MAX);
}

static void code_origins(struct codec *c, struct program *program)
{
	struct position *origins =
		code_list(c, program->origins, &program->origin_count,
			  SONDE_MAX_INSNS + 1, sizeof(*origins));

	program->origins = origins;
	for (size_t i = 0; i < program->origin_count; i++)
		code_position(c, &origins[i]);
}

static void code_modules(struct codec *c, struct kmodules *modules)
{
	modules->all.items = code_list(c, modules->all.items,
				       &modules->all.count, MOST_MODULES,
				       sizeof(struct kmodule));
	modules->all.room = modules->all.count;
	vec_for_each(module, &modules->all) {
		const char *name = code_name(c, module->name);

		if (c->reading)
			snprintf(module->name, sizeof(module->name), "%s",
				 name);
		CODE_FIELD(c, module->address, UINT64_MAX);
		CODE_FIELD(c, module->size, UINT64_MAX);
	}
}

static void code_metadata(struct codec *c, struct metadata *metadata)
{
	struct program *program = &metadata->program;

	CODE_FIELD(c, metadata->settings.values[SETTING_MAXACTION], UINT32_MAX);
	CODE_FIELD(c, metadata->settings.values[SETTING_MAXNESTING],
		   UINT32_MAX);
	code_probes(c, program);
	code_arrays(c, program);
	code_variables(c, program);
	CODE_FIELD(c, metadata->language, UINT32_MAX);
	CODE_FIELD(c, program->variable_drops,
		   program->tables[SONDE_TABLE_GLOBALS].count);
	code_aggregations(c, program);
	code_formats(c, program);
	code_origins(c, program);
	code_modules(c, &metadata->modules);
}

struct buffer metadata_write(struct arena *arena,
			     const struct metadata *metadata, bool whole)
{
	struct arena scratch = {};
	struct codec c = { .arena = &scratch, .whole = whole };
	struct metadata copy = *metadata;
	struct buffer bytes = {};

	if (!whole)
		copy.program.format_count = copy.program.origin_count = 0;
	buffer_puts(&scratch, &c.out, MAGIC);
	code_number(&c, METADATA_VERSION, METADATA_VERSION);
	code_metadata(&c, &copy);
	buffer_add(arena, &bytes, c.out.data, c.out.length);
	arena_free(&scratch);
	return bytes;
}

int metadata_read(struct arena *arena, struct metadata *metadata,
		  const void *data, size_t size)
{
	struct codec *c = &(struct codec){ .arena = arena, .reading = true };
	uint64_t version;

	*metadata = (struct metadata){};
	if (size < strlen(MAGIC) || memcmp(data, MAGIC, strlen(MAGIC)) != 0)
		return -EBADMSG;
	c->in = (const unsigned char *)data + strlen(MAGIC);
	c->left = size - strlen(MAGIC);
	version = code_number(c, 0, UINT32_MAX);
	if (!c->failed && version != METADATA_VERSION)
		return version < METADATA_VERSION ? -ESTALE : -EPROTONOSUPPORT;
	code_metadata(c, metadata);
	if (!c->failed && !c->left)
		return 0;
	*metadata = (struct metadata){};
	return -EBADMSG;
}
