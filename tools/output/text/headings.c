// SPDX-License-Identifier: GPL-2.0
/* Prints probe headings, flow indentation, hex dumps and dates. */
#include <inttypes.h>
#include <sys/param.h>
#include <time.h>

#include "output/text/pieces.h"

#define FLOW_STEP 2
#define DUMP_BYTES 16

static void print_column(struct text *text, uint64_t number, unsigned int width)
{
	text_integer(text, &(struct conversion){ 'd', 0, width, 0 }, number);
	text_puts(text, " ");
}

bool heading_print(struct text *text, struct printer *p, struct row *values)
{
	uint64_t cpu = row_number(values);
	uint64_t id = row_number(values);
	size_t length, start;
	const char *name = row_counted_string(values, &length);

	if (values->overrun)
		return false;
	if (!p->titled)
		text_printf(text, "%3s %6s %32s\n", "CPU", "ID",
			    "FUNCTION:NAME");
	p->titled = true;
	print_column(text, cpu, 3);
	print_column(text, id, 6);
	start = text->length;
	text_add(text, name, length);
	text_fit(text, start, &(struct conversion){ .width = 32 });
	text_puts(text, " ");
	return true;
}

bool flow_print(struct text *text, struct printer *p, struct row *values)
{
	static const char *const arrows[] = {
		[FLOW_NONE] = "| ",
		[FLOW_ENTRY] = " -> ",
		[FLOW_RETURN] = " <- ",
		[FLOW_SYSCALL_ENTRY] = " => ",
		[FLOW_SYSCALL_RETURN] = " <= ",
	};
	static const struct conversion column = { .flags = SONDE_FORMAT_LEFT,
						  .width = 41 };
	uint64_t cpu = row_number(values);
	uint64_t flow = row_number(values);
	size_t length, start;
	const char *name = row_counted_string(values, &length);

	if (values->overrun || flow >= ARRAY_SIZE(arrows))
		return false;
	if (!p->titled)
		text_printf(text, "%3s %-41s\n", "CPU", "FUNCTION");
	p->titled = true;
	if (flow == FLOW_RETURN || flow == FLOW_SYSCALL_RETURN)
		p->flow_indent -= MIN(p->flow_indent, FLOW_STEP);
	print_column(text, cpu, 3);
	start = text->length;
	text_fill(text, ' ', p->flow_indent);
	text_puts(text, arrows[flow]);
	text_add(text, name, length);
	text_fit(text, start, &column);
	text_puts(text, " ");
	if (flow == FLOW_ENTRY || flow == FLOW_SYSCALL_ENTRY)
		p->flow_indent =
			MIN(p->flow_indent + FLOW_STEP, SONDE_MAX_STRING);
	return true;
}

static void print_dump_title(struct text *text)
{
	text_printf(text, "\n%11s", "");
	for (unsigned int i = 0; i < DUMP_BYTES; i++)
		text_printf(text, "%3x", i);
	text_puts(text, "  0123456789abcdef\n");
}

bool dump_print(struct text *text, struct row *values)
{
	uint64_t offset = row_number(values);
	uint64_t count = row_number(values);
	unsigned char bytes[DUMP_BYTES];

	for (size_t i = 0; i < DUMP_BYTES; i += sizeof(uint64_t)) {
		uint64_t word = row_number(values);

		memcpy(bytes + i, &word, sizeof(word));
	}
	if (values->overrun || count > DUMP_BYTES)
		return false;
	if (!count)
		return true;
	if (!offset)
		print_dump_title(text);
	text_printf(text, "%10" PRIx64 ":", offset);
	for (size_t i = 0; i < count; i++)
		text_printf(text, " %02x", bytes[i]);
	text_fill(text, ' ', 3 * (DUMP_BYTES - count) + 2);
	for (size_t i = 0; i < count; i++)
		if (bytes[i] < ' ' || bytes[i] > '~')
			bytes[i] = '.';
	text_add(text, bytes, count);
	text_puts(text, "\n");
	return true;
}

void date_print(struct text *text, uint64_t ns, char conversion)
{
	time_t seconds = (time_t)(ns / 1000000000);
	struct tm local = {};
	char date[128];

	localtime_r(&seconds, &local);
	text_add(text, date,
		 strftime(date, sizeof(date),
			  conversion == 'T' ? "%a, %d %b %Y %T %Z" :
					      "%Y %b %e %T",
			  &local));
}
