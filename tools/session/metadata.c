// SPDX-License-Identifier: GPL-2.0
/* The layout of session metadata. Each code_*() both writes and reads its part. */
#include "session/metadata.h"

#include <errno.h>
#include <string.h>

#include "session/codec.h"

#define MAGIC "sonde"
#define MOST_MODULES 65536
#define MOST_SOURCES 4096
#define MOST_AGGREGATIONS 65536
#define LEAST_LINEAR_BUCKETS 3

struct coder {
	struct codec codec;
	struct codec *c;
	bool whole;
	VEC(const struct source *) sources;
};

static const struct source *code_source(struct codec *c,
					const struct source *given)
{
	struct source *source = arena_new(c->arena, struct source);

	if (given)
		*source = *given;
	source->name = codec_name(c, source->name);
	source->text = codec_bytes(c, source->text, &source->size);
	return given ?: source;
}

/* A name that may be NULL. */
static const char *code_optional_name(struct codec *c, const char *name)
{
	name = codec_name(c, name);
	return name && *name ? name : NULL;
}

/* Sources are numbered from 1. Each one's text follows the first position in it. */
static void code_position(struct coder *coder, struct position *at)
{
	struct codec *c = coder->c;
	size_t number = 0;

	if (at->source && coder->whole)
		for (number = 1;
		     number <= coder->sources.count &&
		     coder->sources.items[number - 1] != at->source;)
			number++;
	CODEC_FIELD(c, number, coder->sources.count + 1);
	if (!number)
		return;
	codec_require(c, number <= MOST_SOURCES);
	if (number > coder->sources.count)
		vec_push(c->arena, &coder->sources, code_source(c, at->source));
	at->source = coder->sources.items[number - 1];
	CODEC_FIELD(c, at->offset, at->source->size);
	CODEC_FIELD(c, at->length, at->source->size - at->offset);
}

static void code_table(struct codec *c, struct sonde_table *table, void **items,
		       size_t most, size_t size)
{
	size_t count = table->count;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	*items = codec_list(c, (void *)(uintptr_t)table->address, &count, most,
			    size);
	*table = (struct sonde_table){ (uintptr_t)*items, count, size };
}

/* Room for the tool's own data about each entry of a table. */
static void *parallel_array(struct codec *c, const void *items, size_t count,
			    size_t size)
{
	return c->reading || !count ?
		       arena_alloc(c->arena, (count + 1) * size) :
		       arena_copy(c->arena, items, count * size);
}

static void code_probes(struct coder *coder, struct program *program)
{
	struct sonde_table *table = &program->tables[SONDE_TABLE_PROBES];
	struct codec *c = coder->c;
	struct sonde_probe_desc *descs;
	struct program_probe *probes;

	code_table(c, table, (void **)&descs, SONDE_MAX_PROBES, sizeof(*descs));
	probes = parallel_array(c, program->probes, table->count,
				sizeof(*probes));
	program->probes = probes;
	for (size_t i = 0; i < table->count; i++) {
		probes[i].name = codec_name(c, probes[i].name);
		code_position(coder, &probes[i].at);
		CODEC_FIELD(c, descs[i].kind, UINT16_MAX);
	}
}

static bool is_histogram(bool linear, uint32_t buckets)
{
	return linear ? buckets >= LEAST_LINEAR_BUCKETS :
			buckets == SONDE_LOG_BUCKETS;
}

static void code_array(struct codec *c, struct sonde_array_desc *desc)
{
	CODEC_FIELD(c, desc->rows, SONDE_MAX_ROWS);
	CODEC_FIELD(c, desc->columns, SONDE_MAX_KEYS);
	CODEC_FIELD(c, desc->value.kind, SONDE_STAT);
	CODEC_FIELD(c, desc->stats, 2 * SONDE_STAT_LINEAR - 1);
	CODEC_FIELD(c, desc->buckets, SONDE_MAX_BUCKETS);
	CODEC_FIELD(c, desc->low, UINT64_MAX);
	CODEC_FIELD(c, desc->step, UINT64_MAX);
	codec_require(c, !desc->buckets ||
				 is_histogram(desc->stats & SONDE_STAT_LINEAR,
					      desc->buckets));
}

static void code_arrays(struct coder *coder, struct program *program)
{
	struct sonde_table *table = &program->tables[SONDE_TABLE_ARRAYS];
	struct codec *c = coder->c;
	struct sonde_array_desc *descs;
	struct program_array *arrays;

	code_table(c, table, (void **)&descs, SONDE_MAX_ARRAYS, sizeof(*descs));
	arrays = parallel_array(c, program->arrays, table->count,
				sizeof(*arrays));
	program->arrays = arrays;
	for (size_t i = 0; i < table->count; i++) {
		arrays[i].name = codec_name(c, arrays[i].name);
		CODEC_FIELD(c, arrays[i].sized, true);
		code_array(c, &descs[i]);
	}
}

static void code_column(struct codec *c, struct program_column *column)
{
	CODEC_FIELD(c, column->kind, PIECE_USER_SYMBOL);
	CODEC_FIELD(c, column->style, SYMBOL_QUALIFIED_MODULE);
	codec_require(c, column->kind != PIECE_TEXT);
	column->name = code_optional_name(c, column->name);
}

static void code_variable(struct codec *c, const struct program *program,
			  struct program_variable *variable)
{
	const struct sonde_array_desc *arrays =
		program_table(program, SONDE_TABLE_ARRAYS);
	int table;

	variable->name = codec_name(c, variable->name);
	CODEC_FIELD(c, variable->plain, true);
	CODEC_FIELD(c, variable->counter, true);
	CODEC_FIELD(c, variable->index, UINT32_MAX);
	table = variable->plain ? SONDE_TABLE_GLOBALS : SONDE_TABLE_ARRAYS;
	codec_require(c, variable->index < program->tables[table].count);
	if (variable->plain || c->failed)
		return;
	code_column(c, &variable->value);
	for (size_t i = 0; i < arrays[variable->index].columns; i++)
		code_column(c, &variable->keys[i]);
}

static void code_variables(struct codec *c, struct program *program)
{
	struct program_variable *variables;

	CODEC_FIELD(c, program->tables[SONDE_TABLE_GLOBALS].count,
		    SONDE_MAX_GLOBALS);
	variables = codec_list(c, program->variables, &program->variable_count,
			       SONDE_MAX_GLOBALS + SONDE_MAX_ARRAYS,
			       sizeof(*variables));
	program->variables = variables;
	for (size_t i = 0; i < program->variable_count; i++)
		code_variable(c, program, &variables[i]);
}

/* Widths are stored with an offset, so that PIECE_STAR is 0. */
static int code_width(struct codec *c, int width)
{
	return (int)codec_number(c, width - PIECE_STAR,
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
	CODEC_FIELD(c, piece->kind, PIECE_TOTAL);
	piece->name = code_optional_name(c, piece->name);
	if (piece->kind == PIECE_TEXT) {
		piece->text = codec_bytes(c, piece->text, &piece->length);
	} else if (piece->kind == PIECE_LOG_HISTOGRAM ||
		   piece->kind == PIECE_LINEAR_HISTOGRAM) {
		CODEC_FIELD(c, piece->buckets, SONDE_MAX_BUCKETS);
		CODEC_FIELD(c, piece->low, UINT64_MAX);
		CODEC_FIELD(c, piece->step, UINT64_MAX);
		codec_require(c,
			      is_histogram(piece->kind != PIECE_LOG_HISTOGRAM,
					   piece->buckets));
	} else {
		CODEC_FIELD(c, piece->conversion, 'z');
		CODEC_FIELD(c, piece->flags, 2 * PIECE_SANITIZE - 1);
		CODEC_FIELD(c, piece->style, last_style(piece->kind));
		piece->width = code_width(c, piece->width);
		piece->precision = code_width(c, piece->precision);
	}
}

static void code_format(struct codec *c, const struct program *program,
			struct format *format)
{
	struct piece *pieces = codec_list(c, format->pieces, &format->count,
					  SONDE_MAX_STRING, sizeof(*pieces));
	uint32_t *subjects;

	format->pieces = pieces;
	CODEC_FIELD(c, format->destination, FORMAT_STATUS);
	format->global = code_optional_name(c, format->global);
	if (format->global)
		CODEC_FIELD(c, format->key_count, SONDE_MAX_KEYS);
	for (size_t i = 0; i < format->count; i++)
		code_piece(c, &pieces[i]);
	if (!format_is_request(format))
		return;
	subjects = codec_list(c, format->subjects, &format->subject_count,
			      FORMAT_MAX_SUBJECTS, sizeof(*subjects));
	format->subjects = subjects;
	for (size_t i = 0; i < format->subject_count; i++) {
		CODEC_FIELD(c, subjects[i], UINT32_MAX);
		codec_require(c, subjects[i] < program->aggregation_count);
	}
}

static void code_formats(struct codec *c, struct program *program)
{
	struct format *formats = codec_list(c, program->formats,
					    &program->format_count,
					    SONDE_MAX_INSNS, sizeof(*formats));

	program->formats = formats;
	for (size_t i = 0; i < program->format_count; i++)
		code_format(c, program, &formats[i]);
}

static void code_bounds(struct codec *c, struct program_aggregation *a)
{
	int64_t *bounds = codec_list(c, a->bounds, &a->buckets,
				     PROGRAM_MAX_BUCKETS, sizeof(*bounds));

	a->bounds = bounds;
	for (size_t i = 0; i < a->buckets; i++)
		CODEC_FIELD(c, bounds[i], UINT64_MAX);
	CODEC_FIELD(c, a->open_ended, true);
	codec_require(c, a->buckets >= (a->open_ended ? 2 : 1));
}

static void code_aggregation(struct codec *c, const struct program *program,
			     struct program_aggregation *a)
{
	a->name = codec_name(c, a->name);
	CODEC_FIELD(c, a->function, AGGREGATING_STDDEV);
	CODEC_FIELD(c, a->array, PROGRAM_NO_ARRAY);
	codec_require(
		c,
		a->array == PROGRAM_NO_ARRAY ||
			a->array < program->tables[SONDE_TABLE_ARRAYS].count);
	code_format(c, program, &a->layout);
	if (a->function == AGGREGATING_HISTOGRAM)
		code_bounds(c, a);
}

static void code_aggregations(struct codec *c, struct program *program)
{
	struct program_aggregation *all = codec_list(
		c, program->aggregations, &program->aggregation_count,
		MOST_AGGREGATIONS, sizeof(*all));

	program->aggregations = all;
	for (size_t i = 0; i < program->aggregation_count; i++)
		code_aggregation(c, program, &all[i]);
	for (size_t i = 0; i < ORDER_SETTINGS; i++)
		CODEC_FIELD(c, program->order[i], UINT32_MAX);
}

static void code_origins(struct coder *coder, struct program *program)
{
	struct position *origins =
		codec_list(coder->c, program->origins, &program->origin_count,
			   SONDE_MAX_INSNS + 1, sizeof(*origins));

	program->origins = origins;
	for (size_t i = 0; i < program->origin_count; i++)
		code_position(coder, &origins[i]);
}

static void code_modules(struct codec *c, struct kmodules *modules)
{
	modules->all.items = codec_list(c, modules->all.items,
					&modules->all.count, MOST_MODULES,
					sizeof(struct kmodule));
	modules->all.room = modules->all.count;
	vec_for_each(module, &modules->all) {
		const char *name = codec_name(c, module->name);

		if (c->reading)
			snprintf(module->name, sizeof(module->name), "%s",
				 name);
		CODEC_FIELD(c, module->address, UINT64_MAX);
		CODEC_FIELD(c, module->size, UINT64_MAX);
	}
}

static void code_metadata(struct coder *coder, struct metadata *metadata)
{
	struct program *program = &metadata->program;
	struct codec *c = coder->c = &coder->codec;

	CODEC_FIELD(c, metadata->settings.values[SETTING_MAXACTION],
		    UINT32_MAX);
	CODEC_FIELD(c, metadata->settings.values[SETTING_MAXNESTING],
		    UINT32_MAX);
	code_probes(coder, program);
	code_arrays(coder, program);
	code_variables(c, program);
	CODEC_FIELD(c, metadata->language, UINT32_MAX);
	CODEC_FIELD(c, program->variable_drops,
		    program->tables[SONDE_TABLE_GLOBALS].count);
	code_aggregations(c, program);
	code_formats(c, program);
	code_origins(coder, program);
	code_modules(c, &metadata->modules);
}

struct buffer metadata_write(struct arena *arena,
			     const struct metadata *metadata, bool whole)
{
	struct arena scratch = {};
	struct coder coder = { .codec.arena = &scratch, .whole = whole };
	struct metadata copy = *metadata;
	struct buffer bytes = {};

	if (!whole)
		copy.program.format_count = copy.program.origin_count = 0;
	buffer_puts(&scratch, &coder.codec.out, MAGIC);
	codec_number(&coder.codec, METADATA_VERSION, METADATA_VERSION);
	code_metadata(&coder, &copy);
	buffer_add(arena, &bytes, coder.codec.out.data, coder.codec.out.length);
	arena_free(&scratch);
	return bytes;
}

int metadata_read(struct arena *arena, struct metadata *metadata,
		  const void *data, size_t size)
{
	struct coder coder = { .codec = { .arena = arena, .reading = true } };
	struct codec *c = &coder.codec;
	uint64_t version;

	*metadata = (struct metadata){};
	if (size < strlen(MAGIC) || memcmp(data, MAGIC, strlen(MAGIC)) != 0)
		return -EBADMSG;
	c->in = (const unsigned char *)data + strlen(MAGIC);
	c->left = size - strlen(MAGIC);
	version = codec_number(c, 0, UINT32_MAX);
	if (!c->failed && version != METADATA_VERSION)
		return version < METADATA_VERSION ? -ESTALE : -EPROTONOSUPPORT;
	code_metadata(&coder, metadata);
	if (!c->failed && !c->left)
		return 0;
	*metadata = (struct metadata){};
	return -EBADMSG;
}
