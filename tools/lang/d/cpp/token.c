// SPDX-License-Identifier: GPL-2.0
/*
 * The preprocessor's tokens. They are C's, with '$' as a letter. What is wrong
 * with the text between directives is left for D's lexer to report.
 */
#include <ctype.h>

#include "lang/d/cpp/state.h"

#define BUDGET_MB 64
#define TOKEN_OVERHEAD 16

/* All time and memory are charged here, so that no input can exhaust them. */
void cpp_spend(struct cpp *cpp, size_t bytes, struct position at)
{
	cpp->spent += bytes;
	if (cpp->spent > (size_t)BUDGET_MB << 20)
		fail(cpp->failure, at,
		     "look for macros or includes that multiply each other",
		     "preprocessing takes more than %d MB", BUDGET_MB);
}

void cpp_push(struct cpp *cpp, struct cpp_tokens *list, struct cpp_token token)
{
	/* A list has room for up to twice its items. */
	cpp_spend(cpp, 2 * sizeof(token) + strlen(token.text), token.at);
	vec_push(cpp->arena, list, token);
}

bool cpp_is_word_character(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

bool cpp_is_long_operator(const char *text)
{
	size_t length = d_long_operator_length(text);

	return length ? !text[length] : !strcmp(text, "##");
}

static const char *past_splices(const char *c)
{
	while (c[0] == '\\' && c[1] == '\n')
		c += 2;
	return c;
}

/* The character after @c. It stays at a NUL. */
static const char *after(const char *c)
{
	return *c ? past_splices(c + 1) : c;
}

static const char *here(const struct cpp_file *file)
{
	return file->source->text + file->offset;
}

static struct position ahead(const struct cpp_file *file, size_t length)
{
	return (struct position){ file->source, file->offset, length };
}

static void move_to(struct cpp_file *file, const char *end)
{
	for (; here(file) < end; file->offset++)
		file->line += *here(file) == '\n';
}

static const char *comment_end(struct cpp *cpp, const struct cpp_file *file)
{
	const char *c = after(here(file));

	if (*c == '/') {
		while (*c && *c != '\n')
			c = after(c);
		return c;
	}
	for (c = after(c); *c; c = after(c))
		if (*c == '*' && *after(c) == '/')
			return after(after(c));
	fail(cpp->failure, ahead(file, 2), "end it with */",
	     "this comment never ends");
}

/* Blanks as wide as the last line of a gap, so that columns are kept. */
static const char *blanks(struct cpp *cpp, const char *start, const char *end)
{
	const char *newline = memrchr(start, '\n', end - start);
	char *text;

	start = newline ? newline + 1 : start;
	if (end - start == 1 && *start == ' ')
		return " ";
	text = arena_strndup(cpp->arena, start, end - start);
	for (char *c = text; *c; c++)
		*c = *c == '\t' ? '\t' : ' ';
	return text;
}

static void skip_gap(struct cpp *cpp, struct cpp_file *file,
		     struct cpp_token *token)
{
	const char *start = here(file);
	bool apart = token->starts_line;

	move_to(file, past_splices(start));
	for (;; apart = true) {
		const char *c = here(file);

		token->starts_line |= *c == '\n';
		if (isspace((unsigned char)*c))
			move_to(file, after(c));
		else if (*c == '/' && (*after(c) == '*' || *after(c) == '/'))
			move_to(file, comment_end(cpp, file));
		else
			break;
	}
	token->space = apart ? blanks(cpp, start, here(file)) : NULL;
}

/* These three return the last character of the token that starts at @c. */
static const char *last_of_word(const char *c, bool number)
{
	for (;; c = after(c)) {
		char next = *after(c);
		bool sign = (next == '+' || next == '-') && strchr("eEpP", *c);

		if (!cpp_is_word_character(next) &&
		    !(number && (next == '.' || sign)))
			return c;
	}
}

/* A quote that is not closed takes the rest of its line. */
static const char *last_of_quoted(const char *c)
{
	char quote = *c;
	bool escaped = false;

	while (*after(c) && *after(c) != '\n') {
		c = after(c);
		if (*c == quote && !escaped)
			break;
		escaped = *c == '\\' && !escaped;
	}
	return c;
}

static const char *last_of_operator(const char *c)
{
	char text[] = { *c, *after(c), *after(after(c)), 0 };

	if (text[2] && cpp_is_long_operator(text))
		return after(after(c));
	text[2] = 0;
	return cpp_is_long_operator(text) ? after(c) : c;
}

/* Returns the end of the token that starts at @c, and sets its @kind. */
static const char *token_end(const char *c, uint8_t *kind)
{
	bool number = isdigit((unsigned char)(*c == '.' ? *after(c) : *c));

	if (number || cpp_is_word_character(*c)) {
		*kind = number ? CPP_NUMBER : CPP_NAME;
		return last_of_word(c, number) + 1;
	}
	if (*c == '"' || *c == '\'') {
		*kind = CPP_QUOTED;
		return last_of_quoted(c) + 1;
	}
	*kind = *c ? CPP_OPERATOR : CPP_END;
	return *c ? last_of_operator(c) + 1 : c;
}

static void scan(struct cpp *cpp, struct cpp_file *file, bool first)
{
	struct cpp_token token = { .starts_line = first };
	size_t start = file->offset;
	const char *end;
	char *text;

	skip_gap(cpp, file, &token);
	end = token_end(here(file), &token.kind);
	if (token.kind == CPP_END && file->offset < file->source->size)
		fail(cpp->failure, ahead(file, 1), "save the file as UTF-8",
		     "the byte 0x00 has no meaning here");
	token.at = ahead(file, end - here(file));
	token.line = file->line;
	token.text = text = arena_alloc(cpp->arena, token.at.length + 1);
	for (const char *c = here(file); c < end; c = after(c))
		*text++ = *c;
	move_to(file, end);
	cpp_spend(cpp, TOKEN_OVERHEAD + file->offset - start, token.at);
	file->next = token;
}

/* Reads the first token, from the file's offset on. */
void cpp_start(struct cpp *cpp, struct cpp_file *file)
{
	file->line = 1;
	scan(cpp, file, true);
}

struct cpp_token cpp_take(struct cpp *cpp, struct cpp_file *file)
{
	struct cpp_token token = file->next;

	if (token.kind != CPP_END)
		scan(cpp, file, false);
	return token;
}

struct cpp_tokens cpp_take_line(struct cpp *cpp, struct cpp_file *file,
				struct position start)
{
	struct cpp_token end = { .text = "", .at = start };
	struct cpp_tokens line = { 0 };

	while (file->next.kind != CPP_END && !file->next.starts_line) {
		end.at = file->next.at;
		cpp_push(cpp, &line, cpp_take(cpp, file));
	}
	cpp_push(cpp, &line, end);
	line.count--;
	return line;
}

/* With one space for each gap. */
const char *cpp_spell(struct cpp *cpp, struct cpp_tokens tokens)
{
	struct buffer text = { 0 };

	vec_for_each(token, &tokens) {
		if (token != tokens.items && token->space)
			buffer_putc(cpp->arena, &text, ' ');
		cpp_spend(cpp, strlen(token->text) + 1, token->at);
		buffer_puts(cpp->arena, &text, token->text);
	}
	return buffer_text(&text);
}

void cpp_expect_end(struct cpp *cpp, const struct cpp_token *token)
{
	if (token->kind != CPP_END)
		fail(cpp->failure, token->at, "remove it, or make it a comment",
		     "'%s' follows the end of the directive", token->text);
}

void cpp_warn(struct cpp *cpp, struct position at, const char *text)
{
	/* Finding its line takes a pass over the file. */
	cpp_spend(cpp, at.offset, at);
	diag_warning(cpp->failure->diag, at, "%s", text);
}
