// SPDX-License-Identifier: GPL-2.0
/* Writes tokens out as pieces of text, each on the line that it came from. */
#include "lang/d/cpp/state.h"

static void put(struct cpp *cpp, const char *text, struct position at)
{
	cpp_spend(cpp, strlen(text), at);
	buffer_puts(cpp->arena, &cpp->output.text, text);
}

static void go_to_line(struct cpp *cpp, const struct cpp_token *token)
{
	for (; cpp->output.line < token->line; cpp->output.line++)
		put(cpp, "\n", token->at);
}

static void end_piece(struct cpp *cpp)
{
	struct cpp_output *out = &cpp->output;
	struct source *piece = arena_new(cpp->arena, struct source);

	*piece = *out->file->source;
	piece->text = buffer_text(&out->text);
	piece->size = out->text.length;
	vec_push(cpp->arena, &out->pieces, piece);
	out->file = NULL;
}

/* Makes sure that the piece being written is the current file's. */
static void enter_piece(struct cpp *cpp)
{
	struct cpp_output *out = &cpp->output;

	if (out->file == cpp->file)
		return;
	if (out->file && out->brackets > 0)
		fail(cpp->failure, out->last.at,
		     "include whole clauses and declarations; share a part of one as a macro",
		     "an #include brings text into the brackets that are open here");
	if (out->file)
		end_piece(cpp);
	*out = (struct cpp_output){ .pieces = out->pieces,
				    .file = cpp->file,
				    .line = 1,
				    .last.text = "" };
}

/*
 * Would two tokens that a macro has brought together read as one? Outside
 * brackets, words may be parts of a probe description, and are meant to.
 */
static bool would_join(const struct cpp_output *out, const char *next)
{
	const char *last = out->last.text;
	char joined[4] = { 0 };

	if (out->last.kind == CPP_NAME || out->last.kind == CPP_NUMBER)
		return out->brackets > 0 && cpp_is_word_character(*next);
	if (out->last.kind != CPP_OPERATOR || strlen(last) > 2)
		return false;
	*stpcpy(joined, last) = *next;
	return cpp_is_long_operator(joined) || !strcmp(joined, "/*") ||
	       !strcmp(joined, "//");
}

static void put_space(struct cpp *cpp, const struct cpp_token *token)
{
	bool new_line = cpp->output.line < token->line ||
			!cpp->output.text.length;

	go_to_line(cpp, token);
	put(cpp, *token->space || new_line ? token->space : " ", token->at);
}

void cpp_write(struct cpp *cpp, const struct cpp_token *token)
{
	struct cpp_output *out = &cpp->output;

	enter_piece(cpp);
	if (token->space)
		put_space(cpp, token);
	else if (would_join(out, token->text))
		put(cpp, " ", token->at);
	put(cpp, token->text, token->at);
	out->last = *token;
	out->brackets += cpp_is(token, "{") + cpp_is(token, "(");
	out->brackets -= cpp_is(token, "}") + cpp_is(token, ")");
}

/* A directive that is left for D, in the place of its @first token. */
void cpp_write_line(struct cpp *cpp, const struct cpp_token *first,
		    const char *text)
{
	enter_piece(cpp);
	put_space(cpp, first);
	put(cpp, text, first->at);
}

/* The script gets a piece even if nothing at all is left of it. */
void cpp_end_file(struct cpp *cpp)
{
	if (!cpp->include_depth && !cpp->output.pieces.count)
		enter_piece(cpp);
	if (cpp->output.file != cpp->file)
		return;
	go_to_line(cpp, &cpp->file->next);
	end_piece(cpp);
}
