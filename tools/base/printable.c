// SPDX-License-Identifier: GPL-2.0
/* Decodes UTF-8, and escapes what is not printable. */
#include "base/printable.h"

size_t utf8_decode(const char *string, size_t left, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)string;
	size_t length = __builtin_clz(~((uint32_t)*bytes << 24));

	*code = *bytes & 0x7f >> length;
	if (length < 2 || length > 4 || length > left)
		return length ? 0 : 1;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

bool is_control_code(uint32_t code)
{
	return code < ' ' || (code >= 0x7f && code < 0xa0) ||
	       (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

static size_t length_within(const char *string, size_t left)
{
	uint32_t code;
	size_t length = utf8_decode(string, left, &code);

	return is_control_code(code) ? 0 : length;
}

size_t printable_length(const char *string)
{
	/* The NUL ends any character. */
	return length_within(string, SIZE_MAX);
}

void text_printable(struct text *text, const char *string, size_t length,
		    const char *allowed)
{
	const char *at = string, *end = string + length;

	while (at < end) {
		size_t step = 1;

		if ((*at < ' ' || *at > '~') && !(*at && strchr(allowed, *at)))
			step = length_within(at, end - at);
		at += step;
		if (step)
			continue;
		text_add(text, string, at - string);
		text_printf(text, "\\x%02x", (unsigned char)*at);
		string = ++at;
	}
	text_add(text, string, at - string);
}
