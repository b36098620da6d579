// SPDX-License-Identifier: GPL-2.0
/* Any process can choose its name and write markers, so all text is hostile. */
#include "base/printable.h"
#include "trace/view/view.h"

/* How many bytes at @string can stay as they are. None of @but can. */
static size_t plain_run(const char *string, const char *but)
{
	size_t most = strcspn(string, but), length = 0, step = 1;

	while (length < most && step) {
		char c = string[length];

		step = c >= ' ' && c <= '~' ? 1 : plain_length(string + length);
		length += step;
	}
	return length;
}

void view_add_plain(struct text *text, const char *string)
{
	for (;; string++) {
		size_t length = plain_run(string, "");

		text_add(text, string, length);
		string += length;
		if (!*string)
			return;
		if (*string == '\n')
			text_puts(text, "\n");
		else
			text_printf(text, "\\x%02x", (unsigned char)*string);
	}
}

void view_quote(FILE *out, const char *string)
{
	/* Without a '<', nothing can end a script element. */
	static const char special[] = "\"\\<\n";

	fputc('"', out);
	for (;; string++) {
		size_t length = plain_run(string, special);

		fwrite(string, 1, length, out);
		string += length;
		if (!*string)
			break;
		fprintf(out, strchr(special, *string) ? "\\u%04x" : "\\\\x%02x",
			(unsigned char)*string);
	}
	fputc('"', out);
}
