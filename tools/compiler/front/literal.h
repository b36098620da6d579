/* SPDX-License-Identifier: GPL-2.0 */
/* What the lexers share: C's numbers, strings and comments, and word lists. */
#ifndef SONDE_COMPILER_FRONT_LITERAL_H
#define SONDE_COMPILER_FRONT_LITERAL_H

#include "base/fail.h"
#include "base/vec.h"

struct literal_syntax {
	bool suffixes; /* U, L and LL may follow a number */
	bool binary; /* 0b101 */
	bool long_hex_escapes; /* \x takes all the digits, and not just two */
	bool keeps_backslash; /* of an unknown escape */
};

struct literal_number {
	uint64_t value;
	bool decimal;
	unsigned int unsigneds; /* in its suffix */
	unsigned int longs;
};

/* All of @text must be the number, which has no sign. Errors are shown at @at. */
struct literal_number literal_number(struct failure *failure,
				     const struct literal_syntax *syntax,
				     const char *text, struct position at);

/*
 * Reads one character of a string, which may be an escape, and moves *@next past
 * it. The value of a numeric escape may be more than a byte holds.
 */
unsigned int literal_character(const struct literal_syntax *syntax,
			       const char **next);

/*
 * Adds to @text what is between the quote at *@next and its match, and moves
 * past that. Returns false, and stops at the line's end, if there is no match.
 */
bool literal_quoted(struct arena *arena, const struct literal_syntax *syntax,
		    const char **next, struct buffer *text);
/* The error for that. */
_Noreturn void literal_unclosed(struct failure *failure, struct position at);

/* The length of the C or C++ comment that @text starts with, or 0. */
size_t literal_comment(struct failure *failure, const char *text,
		       struct position at);

/* The index of @word in @words, which end with a NULL; or -1. */
int word_index(const char *word, const char *const *words);

static inline bool word_among(const char *word, const char *const *words)
{
	return word_index(word, words) >= 0;
}

#endif
