// SPDX-License-Identifier: GPL-2.0
/* Splits a SystemTap script into tokens, and substitutes its arguments. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/lookalike.h"
#include "lang/stap/parse/parser.h"

struct lexer {
	struct arena *arena;
	struct failure *failure;
	const struct stap_options *options;
	const struct source *source;
	struct token_list tokens;

	const char *start; /* of the token */
	const char *next;
	const char *end;
	bool adjacent;
	size_t size; /* with the arguments so far */
	struct position argument; /* the $1 whose text is being read, if any */
};

/* SystemTap has no suffixes, and an unknown escape stands for its character. */
static const struct literal_syntax syntax;

/* Longer ones come first. */
static const char *const operators[] = {
	"<<<", ">>>", "<<=", ">>=", "%(", "%?", "%:", "%)", "->", "++", "--",
	"<<",  ">>",  "<=",  ">=",  "==", "!=", "=~", "!~", "&&", "||", "+=",
	"-=",  "*=",  "/=",  "%=",  "&=", "|=", "^=", ".=", "+",  "-",	"*",
	"/",   "%",   "&",   "|",   "^",  "~",	"!",  "<",  ">",  "=",	".",
	",",   ";",   ":",   "?",   "(",  ")",	"[",  "]",  "{",  "}",
};

static const char *const keywords[] = {
	"break",    "catch",  "continue", "delete", "else",  "for",   "foreach",
	"function", "global", "if",	  "in",	    "limit", "long",  "next",
	"private",  "probe",  "return",	  "string", "try",   "while", NULL
};

static struct position here(const struct lexer *l)
{
	if (l->argument.source)
		return l->argument;
	return (struct position){ l->source, l->start - l->source->text,
				  l->next - l->start };
}

static bool take(struct lexer *l, const char *text)
{
	if (*l->next != *text || strncmp(l->next, text, strlen(text)) != 0)
		return false;
	l->next += strlen(text);
	return true;
}

static struct token *add(struct lexer *l, enum token_kind kind,
			 const char *text)
{
	struct token *token;

	if (l->tokens.count == MAX_TOKENS && kind != TOKEN_END)
		fail(l->failure, here(l), NULL,
		     "the script has more than %d tokens", MAX_TOKENS);
	token = vec_add(l->arena, &l->tokens);
	*token = (struct token){ kind, here(l), text, 0, l->adjacent };
	l->adjacent = true;
	return token;
}

static bool skip_space(struct lexer *l)
{
	struct position at = here(l);

	if (!l->argument.source)
		at.length = strlen("/*");
	if (isspace((unsigned char)*l->next))
		l->next++;
	else if (*l->next == '#')
		l->next += strcspn(l->next, "\n");
	else
		l->next += literal_comment(l->failure, l->next, at);
	if (l->next == l->start)
		return false;
	l->adjacent = false;
	return true;
}

static bool in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static const char *take_word(struct lexer *l)
{
	for (l->next++; in_name(*l->next);)
		l->next++;
	if (l->next - l->start > MAX_WORD)
		fail(l->failure, here(l), NULL,
		     "a name or a number can have %d characters at most",
		     MAX_WORD);
	return arena_strndup(l->arena, l->start, l->next - l->start);
}

static void read_number(struct lexer *l)
{
	const char *text = take_word(l);
	uint64_t value =
		literal_number(l->failure, &syntax, text, here(l)).value;

	add(l, TOKEN_NUMBER, text)->number = (int64_t)value;
}

static void read_string(struct lexer *l)
{
	struct buffer text = { 0 };

	if (literal_quoted(l->arena, &syntax, &l->next, &text))
		add(l, TOKEN_STRING, buffer_text(&text));
	else if (memmem(l->start, l->next - l->start, "\u201d", 3))
		fail(l->failure, here(l),
		     "a curly quote (U+201D) does not close it; use a straight one, \"",
		     "this string never ends");
	else
		literal_unclosed(l->failure, here(l));
}

static void read_all(struct lexer *l);

/* @1 is the text as a string, and $1 whatever tokens it has. */
static void insert(struct lexer *l, const char *text)
{
	const char *next = l->next, *end = l->end;

	if (l->argument.source)
		fail(l->failure, here(l), NULL,
		     "an argument cannot refer to another one");
	if (l->options->args_used)
		*l->options->args_used = true;
	l->size += strlen(text);
	if (l->size > SOURCE_MAX_SIZE)
		fail(l->failure, here(l), NULL,
		     "with its arguments, the script is larger than %d MB",
		     SOURCE_MAX_SIZE >> 20);
	if (*l->start == '@') {
		add(l, TOKEN_STRING, text);
		return;
	}
	l->argument = here(l);
	l->next = text;
	l->end = text + strlen(text);
	read_all(l);
	l->argument.source = NULL;
	l->next = next;
	l->end = end;
}

static void read_name(struct lexer *l)
{
	const char *name = take_word(l);
	bool is_argument = strchr("$@", *name) && name[1] &&
			   !name[1 + strspn(name + 1, "0123456789")];
	size_t number = is_argument ? strtoul(name + 1, NULL, 10) : 0;

	if (number && number <= l->options->args.count)
		insert(l, l->options->args.items[number - 1]);
	else if (is_argument)
		add(l, TOKEN_INVALID, name);
	else
		add(l, word_among(name, keywords) ? TOKEN_KEYWORD : TOKEN_NAME,
		    name);
}

static _Noreturn void reject_character(struct lexer *l)
{
	unsigned char c = *l->next;

	reject_lookalike(l->arena, l->failure, l->next, here(l));
	l->next++;
	if (c == '\'')
		fail(l->failure, here(l), "strings take double quotes",
		     "stray single quote");
	if (isgraph(c))
		fail(l->failure, here(l), NULL, "stray '%c'", c);
	fail(l->failure, here(l),
	     "outside strings and comments, a script is ASCII text",
	     "stray byte 0x%02x", c);
}

static void read_embedded(struct lexer *l)
{
	const char *close = memmem(l->next, l->end - l->next, "%}", 2);

	add(l, TOKEN_INVALID, "%{");
	l->next = close ? close + 2 : l->end;
}

static void read_operator(struct lexer *l)
{
	for (size_t i = 0; i < ARRAY_SIZE(operators); i++) {
		if (take(l, operators[i])) {
			add(l, TOKEN_OPERATOR, operators[i]);
			return;
		}
	}
	reject_character(l);
}

static void read_token(struct lexer *l)
{
	if (isdigit((unsigned char)*l->next))
		read_number(l);
	else if (take(l, "$#") || take(l, "@#"))
		insert(l,
		       arena_printf(l->arena, "%zu", l->options->args.count));
	else if (take(l, "%{"))
		read_embedded(l);
	else if (in_name(*l->next) || *l->next == '@')
		read_name(l);
	else if (*l->next == '"')
		read_string(l);
	else
		read_operator(l);
}

static void read_all(struct lexer *l)
{
	while (l->next < l->end) {
		l->start = l->next;
		if (!skip_space(l))
			read_token(l);
	}
}

/* A NUL in a comment or a string would otherwise give a misleading error. */
static void check_encoding(struct lexer *l)
{
	const char *text = l->source->text;

	l->start = memchr(text, '\0', l->source->size);
	if (!l->start)
		return;
	if (l->start - text < 4)
		fail(l->failure, NOWHERE, "save it as UTF-8",
		     "%s is in UTF-16, or is not text", l->source->name);
	l->next = l->start + 1;
	fail(l->failure, here(l), "a script is text", "stray byte 0x00");
}

const struct token *tokenize(const struct parser *p,
			     const struct source *source)
{
	struct lexer l = {
		.arena = p->arena,
		.failure = p->failure,
		.options = p->options,
		.source = source,
		.next = source->text,
		.end = source->text + source->size,
		.size = source->size,
	};

	check_encoding(&l);
	read_all(&l);
	/* The end is shown after the last word, not on an empty line. */
	while (l.next > source->text && isspace((unsigned char)l.next[-1]))
		l.next--;
	l.start = l.next;
	add(&l, TOKEN_END, "");
	return l.tokens.items;
}
