// SPDX-License-Identifier: GPL-2.0
#include "base/json.h"

#include <inttypes.h>

#include "base/printable.h"

static void add_code(struct text *text, uint32_t code)
{
	if (code == '\n' || code == '\t')
		text_puts(text, code == '\n' ? "\\n" : "\\t");
	else if (code == '"' || code == '\\')
		text_printf(text, "\\%c", code);
	else
		text_printf(text, "\\u%04x", code);
}

static void quote(struct text *text, const char *bytes, size_t length)
{
	const char *end = bytes + length;

	text_puts(text, "\"");
	while (bytes < end) {
		uint32_t code;
		size_t step = plain_decode(bytes, end - bytes, &code);

		if (!step)
			text_printf(text, "\\\\x%02x", (unsigned char)*bytes);
		else if (plain_is_command(code) || code == '"' || code == '\\')
			add_code(text, code);
		else
			text_add(text, bytes, step);
		bytes += step ?: 1;
	}
	text_puts(text, "\"");
}

void json_member(struct text *text, const char *name)
{
	if (text->length && !strchr("{[\n", text->data[text->length - 1]))
		text_puts(text, ",");
	if (!name)
		return;
	quote(text, name, strlen(name));
	text_puts(text, ":");
}

void json_open(struct text *text, const char *name, char bracket)
{
	json_member(text, name);
	text_fill(text, bracket, 1);
}

void json_close(struct text *text, char bracket)
{
	text_fill(text, bracket, 1);
}

void json_begin(struct text *text, const char *type)
{
	text_puts(text, "{");
	json_string(text, "type", type);
}

void json_end(struct text *text)
{
	text_puts(text, "}\n");
}

void json_put(struct text *text, FILE *out)
{
	json_end(text);
	fwrite(text->data, 1, text->length, out);
	text_free(text);
}

void json_signed(struct text *text, const char *name, int64_t number)
{
	json_member(text, name);
	text_integer(text, &(struct conversion){ .letter = 'd' }, number);
}

void json_unsigned(struct text *text, const char *name, uint64_t number)
{
	json_member(text, name);
	text_integer(text, &(struct conversion){ .letter = 'u' }, number);
}

void json_seconds(struct text *text, const char *name, uint64_t ns)
{
	json_member(text, name);
	text_printf(text, "%" PRIu64 ".%06" PRIu64, ns / 1000000000,
		    ns / 1000 % 1000000);
}

void json_bytes(struct text *text, const char *name, const char *bytes,
		size_t length)
{
	json_member(text, name);
	quote(text, bytes, length);
}

void json_string(struct text *text, const char *name, const char *string)
{
	json_member(text, name);
	if (string)
		quote(text, string, strlen(string));
	else
		text_puts(text, "null");
}
