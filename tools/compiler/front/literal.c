// SPDX-License-Identifier: GPL-2.0
/* What the lexers share: C's numbers, strings and comments, and word lists. */
#include "compiler/front/literal.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct literal_number literal_number(struct failure *failure,
				     const struct literal_syntax *syntax,
				     const char *text, struct position at)
{
	bool binary = syntax->binary && !strncasecmp(text, "0b", 2) &&
		      isdigit((uint8_t)text[2]);
	struct literal_number number = { .decimal = *text != '0' };
	const char *hint = NULL;
	char *end;

	errno = 0;
	number.value = strtoull(binary ? text + 2 : text, &end, binary ? 2 : 0);
	if (errno)
		fail(failure, at, "the largest is 0xffffffffffffffff",
		     "%s does not fit in 64 bits", text);
	if (*end == '.' ||
	    (*end && strchr("eE", *end) && isdigit((uint8_t)end[1])))
		fail(failure, at, "scale the values, and use integers",
		     "floating-point numbers are not supported");
	if (!binary && isdigit((uint8_t)*end))
		hint = "a number that starts with 0 is octal";
	else if (syntax->suffixes)
		hint = "only U, L and LL may follow the digits";
	for (; syntax->suffixes && *end && strchr("uUlL", *end); end++)
		++*(strchr("uU", *end) ? &number.unsigneds : &number.longs);
	if (*end || number.unsigneds > 1 || number.longs > 2)
		fail(failure, at, hint, "'%s' is not a number", text);
	return number;
}

static unsigned int read_digits(const char **next, int base, size_t most)
{
	unsigned int value = 0;

	for (; most; most--, ++*next) {
		int c = tolower((uint8_t) * *next);
		int digit = isdigit(c) ? c - '0' : c - 'a' + 10;

		if (!isxdigit(c) || digit >= base)
			break;
		value = MIN(value * base + digit, UINT16_MAX);
	}
	return value;
}

unsigned int literal_character(const struct literal_syntax *syntax,
			       const char **next)
{
	static const char names[] = "abfnrtv\\\"'?";
	static const uint8_t codes[] = "\a\b\f\n\r\t\v\\\"'?";
	const char *c = (*next)++;

	if (*c != '\\' || !c[1])
		return (uint8_t)*c;
	if (c[1] >= '0' && c[1] <= '7')
		return read_digits(next, 8, 3);
	if (c[1] == 'x' && isxdigit((uint8_t)c[2])) {
		++*next;
		return read_digits(next, 16,
				   syntax->long_hex_escapes ? SIZE_MAX : 2);
	}
	if (strchr(names, c[1]))
		return codes[strchr(names, *(*next)++) - names];
	return syntax->keeps_backslash ? '\\' : (uint8_t) * (*next)++;
}

bool literal_quoted(struct arena *arena, const struct literal_syntax *syntax,
		    const char **next, struct buffer *text)
{
	char quote = *(*next)++;

	while (**next != quote) {
		if (!**next || **next == '\n')
			return false;
		if (!strncmp(*next, "\\\n", 2))
			*next += 2;
		else
			buffer_putc(arena, text,
				    (char)literal_character(syntax, next));
	}
	++*next;
	return true;
}

void literal_unclosed(struct failure *failure, struct position at)
{
	fail(failure, at,
	     "close it on the same line; write \\n for a line break",
	     "this string never ends");
}

size_t literal_comment(struct failure *failure, const char *text,
		       struct position at)
{
	const char *end;

	if (text[0] != '/' || (text[1] != '/' && text[1] != '*'))
		return 0;
	if (text[1] == '/')
		return strcspn(text, "\n");
	end = strstr(text + 2, "*/");
	if (!end)
		fail(failure, at, "end it with */", "this comment never ends");
	return end + 2 - text;
}

int word_index(const char *word, const char *const *words)
{
	for (int i = 0; words[i]; i++)
		if (*word == *words[i] && !strcmp(word, words[i]))
			return i;
	return -1;
}
