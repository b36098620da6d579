// SPDX-License-Identifier: GPL-2.0
/* Parses a regular expression into a tree of terms. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lang/stap/regex/regex.h"

#define MAX_COUNT 1024
#define ESCAPE_HINT "in a script's string, \\\\ before it makes it literal"

struct reader {
	struct regex *regex;
	const char *pattern;
	const char *next;
	unsigned int depth; /* of groups */
};

static struct term *read_choice(struct reader *r);

void regex_too_large(struct regex *regex)
{
	fail(regex->unit->failure, regex->at,
	     "split it into several, or lower its {counts}",
	     "this regular expression is too large");
}

static _Noreturn void malformed(struct reader *r, const char *where,
				const char *hint, const char *text)
{
	fail(r->regex->unit->failure, r->regex->at, hint,
	     "%s, at character %td of the regular expression", text,
	     where - r->pattern + 1);
}

static int width_of(const struct term *term)
{
	int left = term->left ? term->left->width : 0;
	int right = term->right ? term->right->width : 0;

	if (left < 0 || right < 0)
		return -1;
	if (term->kind == TERM_EITHER)
		return left == right ? left : -1;
	if (term->kind == TERM_REPEAT)
		return term->least == term->most ? left * term->least : -1;
	return left + right + (term->kind == TERM_BYTE);
}

struct term *regex_term(struct regex *regex, struct term term)
{
	term.width = width_of(&term);
	term.size = 1;
	term.groups = term.kind == TERM_GROUP;
	if (term.left) {
		term.size +=
			term.left->size * MAX(MAX(term.least, term.most), 1);
		term.groups += term.left->groups;
	}
	if (term.right) {
		term.size += term.right->size;
		term.groups += term.right->groups;
	}
	if (term.size > REGEX_MAX_TERMS)
		regex_too_large(regex);
	return arena_dup(regex->unit->arena, &term);
}

static struct term *join(struct reader *r, enum term_kind kind,
			 struct term *left, struct term *right)
{
	return regex_term(r->regex, (struct term){ .kind = kind,
						   .left = left,
						   .right = right });
}

static bool take(struct reader *r, const char *text)
{
	bool found = !strncmp(r->next, text, strlen(text));

	r->next += found ? strlen(text) : 0;
	return found;
}

/* class: "[:" NAME ":]" */
static void read_class(struct reader *r, bool *bytes)
{
	static const struct {
		const char *text;
		int (*has)(int c);
	} classes[] = {
		{ "[:alnum:]", isalnum }, { "[:alpha:]", isalpha },
		{ "[:blank:]", isblank }, { "[:cntrl:]", iscntrl },
		{ "[:digit:]", isdigit }, { "[:graph:]", isgraph },
		{ "[:lower:]", islower }, { "[:print:]", isprint },
		{ "[:punct:]", ispunct }, { "[:space:]", isspace },
		{ "[:upper:]", isupper }, { "[:xdigit:]", isxdigit },
	};

	for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
		if (!take(r, classes[i].text))
			continue;
		for (int c = 0; isascii(c); c++)
			bytes[c] |= classes[i].has(c) != 0;
		return;
	}
	malformed(
		r, r->next,
		"there are alnum alpha blank cntrl digit graph lower print punct space upper xdigit",
		"unknown [:class:]");
}

/* member: BYTE | "[." BYTE ".]" | "[=" BYTE "=]" */
static uint8_t read_member(struct reader *r)
{
	const char *at = r->next;

	if (!take(r, "[.") && !take(r, "[="))
		return *r->next++;
	if (!at[2] || at[3] != at[1] || at[4] != ']')
		malformed(r, at, NULL, "expected one character, as in [.-.]");
	r->next = at + strlen("[.-.]");
	return at[2];
}

/* range: member ["-" member] */
static void read_range(struct reader *r, bool *bytes)
{
	const char *at = r->next;
	uint8_t low = read_member(r), high = low;

	if (*r->next == '-' && r->next[1] && r->next[1] != ']') {
		r->next++;
		high = read_member(r);
	}
	if (high < low)
		malformed(r, at, "a plain '-' goes first or last",
			  "a range runs backwards");
	memset(bytes + low, true, high - low + 1);
}

/* bracket: "[" ["^"] (class | range)... "]" */
static void read_bracket(struct reader *r, bool *bytes)
{
	const char *open = r->next++;
	bool negated = take(r, "^");

	do {
		if (!*r->next)
			malformed(r, open, ESCAPE_HINT, "'[' is never closed");
		if (!strncmp(r->next, "[:", 2))
			read_class(r, bytes);
		else
			read_range(r, bytes);
	} while (!take(r, "]"));
	for (int c = 0; c < REGEX_BYTES; c++)
		bytes[c] ^= negated;
}

/* Other dialects give meanings to "\d" and so on, so those are rejected. */
static uint8_t read_escape(struct reader *r)
{
	static const char letters[] = "afnrtv", codes[] = "\a\f\n\r\t\v";
	const char *at = r->next;
	uint8_t c = at[1];

	if (!c)
		malformed(r, at, "a plain backslash is \\\\\\\\ in a string",
			  "nothing follows a backslash");
	r->next += 2;
	if (strchr(letters, c))
		return codes[strchr(letters, c) - letters];
	if (isdigit(c))
		malformed(r, at, "compare matched(1) and matched(2) afterwards",
			  "back-references are not supported");
	if (isalpha(c) || c == '<' || c == '>')
		malformed(
			r, at,
			"use [0-9], [[:space:]], [[:alnum:]_] or a similar class",
			arena_printf(r->regex->unit->arena,
				     "POSIX has no '\\%c'", c));
	return c;
}

/* byte: "." | bracket | "\" BYTE | BYTE */
static struct term *read_byte(struct reader *r)
{
	struct arena *arena = r->regex->unit->arena;
	bool *bytes = arena_array(arena, bool, REGEX_BYTES);

	if (take(r, "."))
		memset(bytes, true, REGEX_BYTES);
	else if (*r->next == '[')
		read_bracket(r, bytes);
	else if (*r->next == '\\')
		bytes[read_escape(r)] = true;
	else
		bytes[(uint8_t)*r->next++] = true;
	vec_push(arena, &r->regex->sets, bytes);
	return regex_term(r->regex,
			  (struct term){ .kind = TERM_BYTE, .bytes = bytes });
}

/* atom: "^" | "$" | "(" choice ")" | byte */
static struct term *read_atom(struct reader *r)
{
	const char *at = r->next;
	struct term *inner;

	if (strchr("*+?{", *at))
		malformed(r, at, *at == '*' ? "any text is .*" : ESCAPE_HINT,
			  "there is nothing to repeat");
	if (take(r, "^") || take(r, "$"))
		return join(r, *at == '^' ? TERM_BEGIN : TERM_END, NULL, NULL);
	if (!take(r, "("))
		return read_byte(r);
	if (*r->next == '?')
		malformed(r, at, "use a plain group", "POSIX has no '(?'");
	r->depth++;
	inner = read_choice(r);
	r->depth--;
	if (!take(r, ")"))
		malformed(r, at, ESCAPE_HINT, "'(' is never closed");
	return join(r, TERM_GROUP, inner, NULL);
}

static int read_count(struct reader *r, int otherwise)
{
	unsigned long count;

	if (!isdigit((uint8_t)*r->next))
		return otherwise;
	count = strtoul(r->next, (char **)&r->next, 10);
	if (count > MAX_COUNT)
		regex_too_large(r->regex);
	return (int)count;
}

/* bounds: "{" (COUNT | [COUNT] "," [COUNT]) "}" */
static void read_bounds(struct reader *r, struct term *repeat)
{
	const char *open = r->next - 1;

	repeat->least = read_count(r, 0);
	repeat->most = take(r, ",") ? read_count(r, REGEX_UNBOUNDED) :
				      repeat->least;
	if (r->next == open + 1 || !take(r, "}"))
		malformed(r, open, ESCAPE_HINT, "expected {N}, {N,} or {N,M}");
	if (repeat->most != REGEX_UNBOUNDED && repeat->most < repeat->least)
		malformed(r, open, NULL, "the larger count comes first");
}

/* piece: atom {"*" | "+" | "?" | bounds} */
static struct term *read_piece(struct reader *r)
{
	struct term *term = read_atom(r);

	while (*r->next && strchr("*+?{", *r->next)) {
		char sign = *r->next++;
		struct term repeat = { .kind = TERM_REPEAT,
				       .left = term,
				       .least = sign == '+',
				       .most = sign == '?' ? 1 :
							     REGEX_UNBOUNDED };

		if (sign == '{')
			read_bounds(r, &repeat);
		term = regex_term(r->regex, repeat);
	}
	return term;
}

static bool ends_branch(const struct reader *r)
{
	return !*r->next || *r->next == '|' || (*r->next == ')' && r->depth);
}

/* branch: {piece} */
static struct term *read_branch(struct reader *r)
{
	struct term *first;

	if (ends_branch(r))
		return join(r, TERM_EMPTY, NULL, NULL);
	first = read_piece(r);
	return ends_branch(r) ? first :
				join(r, TERM_SEQUENCE, first, read_branch(r));
}

/* choice: branch {"|" branch} */
static struct term *read_choice(struct reader *r)
{
	struct term *first = read_branch(r);

	return take(r, "|") ? join(r, TERM_EITHER, first, read_choice(r)) :
			      first;
}

void regex_parse(struct regex *regex, const char *pattern)
{
	struct reader r = { regex, pattern, pattern, 0 };

	if (strlen(pattern) > REGEX_MAX_TERMS)
		regex_too_large(regex);
	regex->root = read_choice(&r);
}
