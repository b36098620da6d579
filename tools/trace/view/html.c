// SPDX-License-Identifier: GPL-2.0
/*
 * A timeline as one web page. page/data.js describes the data. It goes out in
 * blocks, so memory does not grow with the file, and the page need only unpack
 * the texts that it shows.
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
struct words {
	struct map numbers;
	VEC(const char *) list;
};

struct page {
	struct text events, texts, spans, packed;
	struct words names, flags;
	uint64_t event_time, span_time; /* of the latest, since the start */
	uint64_t span_count;
	bool failed;
};

static uint32_t word_number(struct arena *arena, struct words *words,
			    const char *word)
{
	void **slot = map_slot(arena, &words->numbers, word, strlen(word));
	uint32_t number = words->list.count;

	if (!*slot) {
		*slot = arena_copy(arena, &number, sizeof(number));
		vec_push(arena, &words->list, arena_strdup(arena, word));
	}
	return *(uint32_t *)*slot;
}

/* Seven bits to a byte, the lowest first. */
static void add_number(struct text *text, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*text_extend(text, 1) = (char)(value | 0x80);
	*text_extend(text, 1) = (char)value;
}

static void add_time(struct view *v, struct text *text, uint64_t *latest)
{
	add_number(text, v->now - v->start - *latest);
	*latest = v->now - v->start;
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

static void write_block(struct view *v, const char *class, struct text *block)
{
	struct page *page = v->writer;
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
	fprintf(v->out, "<script type=\"text/plain\" class=\"%s\">", class);
	write_base64(v->out, packed, size);
	fputs("</script>\n", v->out);
	block->length = 0;
}

static void write_blocks(struct view *v)
{
	struct page *page = v->writer;

	write_block(v, "events", &page->events);
	write_block(v, "texts", &page->texts);
	write_block(v, "spans", &page->spans);
}

static void begin(struct view *v)
{
	v->writer = arena_new(&v->tool->arena, struct page);
	fputs(page_html, v->out);
}

static void add_event(struct view *v, const struct view_event *event)
{
	struct arena *arena = &v->tool->arena;
	struct page *page = v->writer;
	struct text *block = &page->events;

	add_time(v, block, &page->event_time);
	add_number(block, event->cpu);
	add_number(block, event->task->number);
	add_number(block, event->subject->number);
	add_number(block, word_number(arena, &page->names, event->name));
	add_number(block, word_number(arena, &page->flags, event->flags));
	text_printable(&page->texts, event->text, strlen(event->text), "\n");
	text_fill(&page->texts, '\0', 1);
	if ((v->events + 1) % BLOCK_EVENTS == 0)
		write_blocks(v);
}

static void add_span(struct view *v, const struct view_span *span)
{
	struct page *page = v->writer;
	struct text *block = &page->spans;

	add_time(v, block, &page->span_time);
	add_number(block, v->now - span->to);
	add_number(block, span->to - span->from);
	add_number(block, span->kind);
	add_number(block, span->cpu);
	add_number(block,
		   span->kind == SPAN_LOST ? span->lost : span->task->number);
	page->span_count++;
}

static void write_words(FILE *out, const char *key, const struct words *words)
{
	fprintf(out, ",\n\"%s\":[", key);
	for (size_t i = 0; i < words->list.count; i++) {
		fputs(i ? "," : "", out);
		json_write_visible(out, words->list.items[i]);
	}
	fputc(']', out);
}

static void write_summary(struct view *v)
{
	struct page *page = v->writer;
	const struct timebase *base = reader_timebase(v->reader);
	FILE *out = v->out;

	fputs("<script id=\"summary\" type=\"application/json\">\n{\"title\":",
	      out);
	json_write_visible(out, basename(v->path));
	fprintf(out,
		",\"start\":\"%" PRIu64 "\",\"events\":%" PRIu64
		",\"spans\":%" PRIu64 ",\"switches\":%" PRIu64
		",\"cpus\":%zu,\"block\":%d",
		v->start, v->events, page->span_count, v->switches,
		MAX(v->cpus.count, (size_t)reader_cpus(v->reader)),
		BLOCK_EVENTS);
	if (!base->hz)
		fprintf(out, ",\"unit\":\"%s\"", timebase_unit(base));
	write_words(out, "names", &page->names);
	write_words(out, "flags", &page->flags);
	fputs(",\n\"tasks\":[", out);
	vec_for_each(task, &v->tasks) {
		fprintf(out, "%s[%d,", (*task)->number ? "," : "",
			(*task)->pid);
		json_write_visible(out, (*task)->name);
		fputc(']', out);
	}
	fputs("]}\n</script>\n", out);
}

static int end(struct view *v)
{
	const char *const scripts[] = { page_data,    page_model,   page_paint,
					page_list,    page_filters, page_tip,
					page_controls };
	struct page *page = v->writer;

	write_blocks(v);
	write_summary(v);
	for (size_t i = 0; i < ARRAY_SIZE(scripts); i++)
		fprintf(v->out, "<script>\n%s</script>\n", scripts[i]);
	text_free(&page->events);
	text_free(&page->texts);
	text_free(&page->spans);
	text_free(&page->packed);
	if (page->failed)
		return trace_fail(v->tool, NULL, "out of memory");
	if (v->now - v->start >= LONGEST_NS)
		return trace_fail(
			v->tool, "cut it with 'sonde trace split'",
			"%s covers more than the 104 days that a page can show",
			v->path);
	return 0;
}

const struct view_format view_html = { ".html",	  false,    begin,
				       add_event, add_span, end };
