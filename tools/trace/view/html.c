// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a timeline as one web page. page/data.js describes the data. It is
 * written in compressed blocks, so memory does not grow with the file, and the
 * page needs to unpack only the texts that it shows.
 */
#include <inttypes.h>
#include <sys/param.h>
#include <zlib.h>

#include "base/embed.h"
#include "base/json.h"
#include "base/printable.h"
#include "trace/view/timeline.h"

#define BLOCK_EVENTS 8192
/* Twice as fast as zlib's usual level, for a page that is a little larger. */
#define DEFLATE_LEVEL 3
/* JavaScript's numbers are exact up to here, which is 104 days. */
#define LONGEST_NS (1ull << 53)

EMBED(page_html, "tools/trace/view/page/page.html");
EMBED(page_data, "tools/trace/view/page/data.js");
EMBED(page_model, "tools/trace/view/page/model.js");
EMBED(page_paint, "tools/trace/view/page/paint.js");
EMBED(page_list, "tools/trace/view/page/list.js");
EMBED(page_filters, "tools/trace/view/page/filters.js");
EMBED(page_tip, "tools/trace/view/page/tip.js");
EMBED(page_controls, "tools/trace/view/page/controls.js");

/* Strings that many events share, numbered as they first appear. */
struct string_table {
	struct map numbers;
	string_vec list;
};

struct page {
	struct text events, texts, spans, packed;
	struct string_table names, flags;
	uint64_t event_time, span_time; /* of the latest, since the start */
	uint64_t span_count;
	bool failed;
};

static uint32_t intern(struct arena *arena, struct string_table *table,
		       const char *string)
{
	void **slot = map_slot(arena, &table->numbers, string, strlen(string));
	uint32_t number = table->list.count;

	if (!*slot) {
		*slot = arena_dup(arena, &number);
		vec_push(arena, &table->list, arena_strdup(arena, string));
	}
	return *(uint32_t *)*slot;
}

static void add_time(struct timeline *t, struct text *text, uint64_t *latest)
{
	text_varint(text, t->now - t->start - *latest);
	*latest = t->now - t->start;
}

static void write_base64(FILE *out, const unsigned char *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		size_t count = MIN(size - at, 3);
		uint32_t bits = 0;

		for (size_t i = 0; i < count; i++)
			bits |= data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i < 4; i++)
			fputc_unlocked(
				i > count ? '=' :
					    digits[bits >> (18 - 6 * i) & 0x3f],
				out);
	}
}

static void write_block(struct timeline *t, const char *class,
			struct text *block)
{
	struct page *page = t->writer;
	uLongf size = compressBound(block->length);
	Bytef *packed;

	if (!block->length)
		return;
	page->packed.length = 0;
	packed = (Bytef *)text_extend(&page->packed, size);
	if (compress2(packed, &size, (Bytef *)block->data, block->length,
		      DEFLATE_LEVEL) != Z_OK) {
		page->failed = true;
		size = 0;
	}
	fprintf(t->out, "<script type=\"text/plain\" class=\"%s\">", class);
	write_base64(t->out, packed, size);
	fputs("</script>\n", t->out);
	block->length = 0;
}

static void write_blocks(struct timeline *t)
{
	struct page *page = t->writer;

	write_block(t, "events", &page->events);
	write_block(t, "texts", &page->texts);
	write_block(t, "spans", &page->spans);
}

static void begin(struct timeline *t)
{
	t->writer = arena_new(&t->tool->arena, struct page);
	fputs(page_html, t->out);
}

static void add_event(struct timeline *t, const struct timeline_event *event)
{
	struct arena *arena = &t->tool->arena;
	struct page *page = t->writer;
	struct text *block = &page->events;

	add_time(t, block, &page->event_time);
	text_varint(block, event->cpu);
	text_varint(block, event->task->number);
	text_varint(block, event->subject->number);
	text_varint(block, intern(arena, &page->names, event->name));
	text_varint(block, intern(arena, &page->flags, event->flags));
	text_printable(&page->texts, event->text, strlen(event->text), "\n");
	text_fill(&page->texts, '\0', 1);
	if ((t->events + 1) % BLOCK_EVENTS == 0)
		write_blocks(t);
}

static void add_span(struct timeline *t, const struct timeline_span *span)
{
	struct page *page = t->writer;
	struct text *block = &page->spans;

	add_time(t, block, &page->span_time);
	text_varint(block, t->now - span->to);
	text_varint(block, span->to - span->from);
	text_varint(block, span->kind);
	text_varint(block, span->cpu);
	text_varint(block,
		    span->kind == SPAN_LOST ? span->lost : span->task->number);
	page->span_count++;
}

static void write_summary(struct timeline *t)
{
	struct page *page = t->writer;
	const struct timebase *base = &t->reader->layout.timebase;
	FILE *out = t->out;

	fputs("<script id=\"summary\" type=\"application/json\">\n{\"title\":",
	      out);
	json_write_visible(out, basename(t->reader->path));
	fprintf(out,
		",\"start\":\"%" PRIu64 "\",\"events\":%" PRIu64
		",\"spans\":%" PRIu64 ",\"switches\":%" PRIu64
		",\"cpus\":%zu,\"block\":%d",
		t->start, t->events, page->span_count, t->switches,
		MAX(t->cpus.count, (size_t)t->reader->cpus), BLOCK_EVENTS);
	if (!base->hz)
		fprintf(out, ",\"unit\":\"%s\"", timebase_unit(base));
	json_write_strings(out, "names", &page->names.list);
	json_write_strings(out, "flags", &page->flags.list);
	fputs(",\n\"tasks\":[", out);
	vec_for_each(task, &t->tasks) {
		fprintf(out, "%s[%d,", (*task)->number ? "," : "",
			(*task)->pid);
		json_write_visible(out, (*task)->name);
		fputc(']', out);
	}
	fputs("]}\n</script>\n", out);
}

static int end(struct timeline *t)
{
	const char *const scripts[] = { page_data,    page_model,   page_paint,
					page_list,    page_filters, page_tip,
					page_controls };
	struct page *page = t->writer;

	write_blocks(t);
	write_summary(t);
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		fprintf(t->out, "<script>\n%s</script>\n", scripts[i]);
	text_free(&page->events);
	text_free(&page->texts);
	text_free(&page->spans);
	text_free(&page->packed);
	if (page->failed)
		return tool_error(t->tool, NULL, "out of memory");
	if (t->now - t->start >= LONGEST_NS)
		return tool_error(
			t->tool, "cut it with 'sonde trace split'",
			"%s covers more than the 104 days that a page can show",
			t->reader->path);
	return 0;
}

const struct timeline_format timeline_html = { false, begin, add_event,
					       add_span, end };
