// SPDX-License-Identifier: GPL-2.0
/*
 * A profile as pprof's profile.proto, compressed with gzip.
 *
 * Each function has one location, and both have its number plus one as their
 * id. The strings are those of enum text_id, the modules' names, then the
 * functions'.
 */
#include <errno.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/text.h"
#include "profile/tree.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define BATCH_BYTES (64 << 10)
#define SECOND 1000000000

/* clang-format off */
enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };
enum {
	SAMPLE_TYPE = 1, SAMPLE, MAPPING, LOCATION, FUNCTION, STRING,
	TIME = 9, DURATION, PERIOD_TYPE, PERIOD, COMMENT,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
enum { FUNCTION_ID = 1, FUNCTION_NAME };

enum text_id {
	TEXT_EMPTY, TEXT_COUNT, TEXT_CPU, TEXT_NANOSECONDS, TEXT_OFF_CPU,
	TEXT_UNIT, TEXT_TITLE, TEXTS
};
/* clang-format on */

struct writer {
	const struct profile *profile;
	FILE *out;
	z_stream zip;
	struct text top; /* not yet compressed */
	struct text message; /* a field of that */
	struct text inner; /* and a field of this */
};

static void put_number(struct text *to, unsigned int field, uint64_t value)
{
	text_varint(to, field << 3 | WIRE_NUMBER);
	text_varint(to, value);
}

static void put_bytes(struct text *to, unsigned int field, const char *data,
		      size_t size)
{
	text_varint(to, field << 3 | WIRE_BYTES);
	text_varint(to, size);
	text_add(to, data, size);
}

static void put_and_empty(struct text *to, unsigned int field,
			  struct text *message)
{
	put_bytes(to, field, message->data, message->length);
	message->length = 0;
}

static void compress_top(struct writer *w, int flush)
{
	unsigned char packed[16 << 10];

	w->zip.next_in = (const unsigned char *)w->top.data;
	w->zip.avail_in = w->top.length;
	do {
		w->zip.next_out = packed;
		w->zip.avail_out = sizeof(packed);
		deflate(&w->zip, flush);
		fwrite(packed, 1, sizeof(packed) - w->zip.avail_out, w->out);
	} while (!w->zip.avail_out);
	w->top.length = 0;
}

static void end_message(struct writer *w, unsigned int field)
{
	put_and_empty(&w->top, field, &w->message);
	if (w->top.length >= BATCH_BYTES)
		compress_top(w, Z_NO_FLUSH);
}

static void write_type(struct writer *w, unsigned int field, enum text_id name,
		       enum text_id unit)
{
	put_number(&w->message, TYPE_NAME, name);
	put_number(&w->message, TYPE_UNIT, unit);
	end_message(w, field);
}

static void write_header(struct writer *w)
{
	const struct profile *profile = w->profile;

	if (profile->unit == PROFILE_MICROSECONDS)
		write_type(w, SAMPLE_TYPE, TEXT_OFF_CPU, TEXT_UNIT);
	else
		write_type(w, SAMPLE_TYPE, TEXT_UNIT, TEXT_COUNT);
	if (profile->hz) {
		write_type(w, SAMPLE_TYPE, TEXT_CPU, TEXT_NANOSECONDS);
		write_type(w, PERIOD_TYPE, TEXT_CPU, TEXT_NANOSECONDS);
		put_number(&w->top, PERIOD, SECOND / profile->hz);
	}
	put_number(&w->top, TIME, profile->start_ns);
	put_number(&w->top, DURATION, profile->duration_ns);
	put_number(&w->top, COMMENT, TEXT_TITLE);
}

static void write_sample(struct writer *w, uint32_t node)
{
	const struct profile *profile = w->profile;
	uint64_t weight = profile->nodes[node].self;

	for (; node; node = profile->nodes[node].parent)
		text_varint(&w->inner, profile->nodes[node].function + 1);
	put_and_empty(&w->message, SAMPLE_LOCATIONS, &w->inner);
	put_number(&w->message, SAMPLE_VALUE, weight);
	if (profile->hz)
		put_number(&w->message, SAMPLE_VALUE,
			   weight * (SECOND / profile->hz));
	end_message(w, SAMPLE);
}

/* It says that it has function names, so no reader looks for the binary. */
static void write_mapping(struct writer *w, size_t module)
{
	put_number(&w->message, MAPPING_ID, module);
	put_number(&w->message, MAPPING_FILE, TEXTS + module);
	put_number(&w->message, MAPPING_HAS_FUNCTIONS, true);
	end_message(w, MAPPING);
}

static void write_function(struct writer *w, size_t number)
{
	const struct profile *profile = w->profile;

	put_number(&w->message, FUNCTION_ID, number + 1);
	put_number(&w->message, FUNCTION_NAME,
		   TEXTS + profile->modules.count + number);
	end_message(w, FUNCTION);

	put_number(&w->message, LOCATION_ID, number + 1);
	put_number(&w->message, LOCATION_MAPPING,
		   profile->functions.items[number].module);
	put_number(&w->inner, LINE_FUNCTION, number + 1);
	put_and_empty(&w->message, LOCATION_LINE, &w->inner);
	end_message(w, LOCATION);
}

static void write_string(struct writer *w, const char *string)
{
	text_puts(&w->message, string);
	end_message(w, STRING);
}

static void write_strings(struct writer *w)
{
	const struct profile *profile = w->profile;
	const char *const texts[TEXTS] = {
		[TEXT_EMPTY] = "",
		[TEXT_COUNT] = "count",
		[TEXT_CPU] = "cpu",
		[TEXT_NANOSECONDS] = "nanoseconds",
		[TEXT_OFF_CPU] = "off_cpu",
		[TEXT_UNIT] = profile_unit_name(profile),
		[TEXT_TITLE] = profile->title,
	};

	for (size_t i = 0; i < TEXTS; i++)
		write_string(w, texts[i]);
	vec_for_each(module, &profile->modules)
		write_string(w, *module);
	vec_for_each(function, &profile->functions)
		write_string(w, function->name);
}

int profile_write_pprof(const struct profile *profile, FILE *out)
{
	struct writer w = { .profile = profile, .out = out };

	if (deflateInit2(&w.zip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return -ENOMEM;
	write_header(&w);
	for (uint32_t i = 1; i < profile->node_count; i++)
		if (profile->nodes[i].self)
			write_sample(&w, i);
	for (size_t i = 1; i < profile->modules.count; i++)
		write_mapping(&w, i);
	for (size_t i = 0; i < profile->functions.count; i++)
		write_function(&w, i);
	write_strings(&w);
	compress_top(&w, Z_FINISH);
	deflateEnd(&w.zip);
	text_free(&w.top);
	text_free(&w.message);
	text_free(&w.inner);
	return 0;
}
