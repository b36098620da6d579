// SPDX-License-Identifier: GPL-2.0
/* A growing output buffer. */
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void text_grow(struct text *text, size_t more)
{
	text->room = 2 * (text->length + more) + 4096;
	text->data = realloc(text->data, text->room);
	if (!text->data)
		abort();
}

void text_free(struct text *text)
{
	free(text->data);
	*text = (struct text){};
}

void text_printf(struct text *text, const char *format, ...)
{
	va_list args;
	size_t length;

	va_start(args, format);
	length = vsnprintf(NULL, 0, format, args);
	va_end(args);
	va_start(args, format);
	/* There is always room for a NUL. */
	vsnprintf(text_extend(text, length), length + 1, format, args);
	va_end(args);
}

void text_unsigned(struct text *text, uint64_t value)
{
	char digits[20], *end = digits + sizeof(digits), *first = end;

	do
		*--first = (char)('0' + value % 10);
	while (value /= 10);
	text_add(text, first, end - first);
}

void text_signed(struct text *text, int64_t value)
{
	text_fill(text, '-', value < 0);
	text_unsigned(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_varint(struct text *text, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*text_extend(text, 1) = (char)(value | 0x80);
	*text_extend(text, 1) = (char)value;
}

int text_write(struct text *text, int fd)
{
	size_t length = text->length;

	text->length = 0;
	for (size_t done = 0; done < length;) {
		ssize_t wrote = write(fd, text->data + done, length - done);

		if (wrote >= 0)
			done += wrote;
		else if (errno == EAGAIN)
			poll(&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1,
			     -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}
