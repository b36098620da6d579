// SPDX-License-Identifier: GPL-2.0
/* Writes JSON. All escaping of JSON strings is here. */
#include "base/json.h"

#include <inttypes.h>

#include "base/printable.h"

/* Whom a string is for, which decides how its special characters are written. */
enum audience {
	FOR_PROGRAM,
	FOR_VIEWER,
};

static void add_escape(struct text *text, uint32_t code)
{
	if (code == '\n' || code == '\t')
		text_puts(text, code == '\n' ? "\\n" : "\\t");
	else if (code == '"' || code == '\\')
		text_printf(text, "\\%c", code);
	else
		text_printf(text, "\\u%04x", code);
}

/* Adds one character, and returns how many bytes it took. */
static size_t add_character(struct text *text, const char *bytes, size_t left,
			    enum audience audience)
{
	uint32_t code;
	size_t length = utf8_decode(bytes, left, &code);
	bool control = is_control_code(code);

	if (!length || (audience == FOR_VIEWER && control && code != '\n')) {
		text_printf(text, "\\\\x%02x", (unsigned char)*bytes);
		return 1;
	}
	if (control || code == '"' || code == '\\' ||
	    (audience == FOR_VIEWER && code == '<'))
		add_escape(text, code);
	else
		text_add(text, bytes, length);
	return length;
}

static bool is_ordinary(char c)
{
	return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<';
}

static void quote(struct text *text, const char *bytes, size_t length,
		  enum audience audience)
{
	const char *end = bytes + length;

	text_puts(text, "\"");
	while (bytes < end) {
		const char *start = bytes;

		while (bytes < end && is_ordinary(*bytes))
			bytes++;
		text_add(text, start, bytes - start);
		if (bytes < end)
			bytes += add_character(text, bytes, end - bytes,
					       audience);
	}
	text_puts(text, "\"");
}

void json_write_visible(FILE *out, const char *string)
{
	/* Reused, since a timeline has millions of strings. */
	static struct text text;

	text.length = 0;
	quote(&text, string, strlen(string), FOR_VIEWER);
	fwrite(text.data, 1, text.length, out);
}

void json_member(struct text *text, const char *name)
{
	if (text->length && !strchr("{[\n", text->data[text->length - 1]))
		text_puts(text, ",");
	if (!name)
		return;
	quote(text, name, strlen(name), FOR_PROGRAM);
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

void json_print_line(struct text *text, FILE *out)
{
	json_end(text);
	fwrite(text->data, 1, text->length, out);
	text_free(text);
}

void json_signed(struct text *text, const char *name, int64_t number)
{
	json_member(text, name);
	text_signed(text, number);
}

void json_unsigned(struct text *text, const char *name, uint64_t number)
{
	json_member(text, name);
	text_unsigned(text, number);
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
	quote(text, bytes, length, FOR_PROGRAM);
}

void json_string(struct text *text, const char *name, const char *string)
{
	json_member(text, name);
	if (string)
		quote(text, string, strlen(string), FOR_PROGRAM);
	else
		text_puts(text, "null");
}

void json_write_strings(FILE *out, const char *name, const string_vec *list)
{
	fprintf(out, ",\n\"%s\":[", name);
	for (size_t i = 0; i < list->count; i++) {
		fputs(i ? "," : "", out);
		json_write_visible(out, list->items[i]);
	}
	fputc(']', out);
}
