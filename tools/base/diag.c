// SPDX-License-Identifier: GPL-2.0
/* Prints diagnostics with a caret, and finds near misses for "did you mean". */
#include "base/diag.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

/* Of a long line, this many bytes are shown on either side of the caret. */
#define QUOTE_CONTEXT 120
#define LONGEST_NAME 96

static bool starts_character(char c)
{
	return (c & 0xc0) != 0x80;
}

static void quote(struct diag *diag, struct position at)
{
	const char *text = at.source->text, *here = text + at.offset;
	const char *start = here, *end = here, *p;

	while (start > text && start[-1] != '\n' &&
	       (here - start < QUOTE_CONTEXT || !starts_character(*start)))
		start--;
	while (*end && *end != '\n' &&
	       (end - here < QUOTE_CONTEXT || !starts_character(*end)))
		end++;
	for (p = start; p < end; p++)
		fputc(*p != '\t' && iscntrl((unsigned char)*p) ? '?' : *p,
		      diag->out);
	fputc('\n', diag->out);
	for (p = start; p < here; p++)
		if (starts_character(*p))
			fputc(*p == '\t' ? '\t' : ' ', diag->out);
	fputs(diag->colour ? "\033[1;32m^" : "^", diag->out);
	for (p = here + 1; p < end && p < here + at.length; p++)
		if (starts_character(*p))
			fputc('~', diag->out);
	fputs(diag->colour ? "\033[m\n" : "\n", diag->out);
}

void diag_vreport(struct diag *diag, enum diag_level level, struct position at,
		  const char *format, va_list args)
{
	static const char *const names[] = { "error", "warning", "note" };
	static const int colours[] = { 31, 35, 36 };

	diag->errors += level == DIAG_ERROR;
	diag->warnings += level == DIAG_WARNING;
	if (level == DIAG_WARNING && diag->no_warnings)
		return;
	if (at.source)
		fprintf(diag->out, "%s:%u:%u: ", at.source->name,
			position_line(at), position_column(at));
	else
		fputs("sonde: ", diag->out);
	if (diag->colour)
		fprintf(diag->out, "\033[1;%dm%s:\033[m ", colours[level],
			names[level]);
	else
		fprintf(diag->out, "%s: ", names[level]);
	vfprintf(diag->out, format, args);
	fputc('\n', diag->out);
	if (at.source)
		quote(diag, at);
}

void diag_report(struct diag *diag, enum diag_level level, struct position at,
		 const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_vreport(diag, level, at, format, args);
	va_end(args);
}

int diag_fail(struct diag *diag, const char *hint, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_vreport(diag, DIAG_ERROR, NOWHERE, format, args);
	va_end(args);
	if (hint && *hint)
		diag_hint(diag, "%s", hint);
	return -1;
}

void diag_hint(struct diag *diag, const char *format, ...)
{
	va_list args;

	fputs("hint: ", diag->out);
	va_start(args, format);
	vfprintf(diag->out, format, args);
	va_end(args);
	fputc('\n', diag->out);
}

/* Edit distance that ignores case. A swap of two neighbours is one edit. */
static unsigned int distance(const char *a, size_t m, const char *b, size_t n)
{
	unsigned int rows[3][LONGEST_NAME + 1] = { 0 };

	for (size_t j = 0; j <= n; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= m; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i + 2) % 3];

		row[0] = i;
		for (size_t j = 1; j <= n; j++) {
			bool differ = strncasecmp(a + i - 1, b + j - 1, 1);

			row[j] = MIN(above[j], row[j - 1]) + 1;
			row[j] = MIN(row[j], above[j - 1] + differ);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] &&
			    a[i - 2] == b[j - 1])
				row[j] = MIN(row[j],
					     rows[(i + 1) % 3][j - 2] + 1);
		}
	}
	return rows[m % 3][n];
}

void suggest(struct suggestion *suggestion, const char *name)
{
	size_t m = strlen(suggestion->wanted), n = strlen(name);
	size_t allowed = MAX(m, n) > 2 ? MIN((MAX(m, n) + 1) / 3, 3) : 0;
	unsigned int edits;

	if (MAX(m, n) > LONGEST_NAME || MAX(m, n) - MIN(m, n) > allowed)
		return;
	edits = distance(suggestion->wanted, m, name, n);
	if (edits > allowed || !strcmp(name, suggestion->wanted))
		return;
	if (!suggestion->best || edits < suggestion->distance) {
		suggestion->best = name;
		suggestion->distance = edits;
	}
}

const char *did_you_mean(struct arena *arena, const struct suggestion *near)
{
	return near->best ?
		       arena_printf(arena, "did you mean '%s'?", near->best) :
		       NULL;
}
