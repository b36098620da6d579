// SPDX-License-Identifier: GPL-2.0
/* The lines that start with '#'. */
#include <string.h>

#include "lang/d/parse/lexer.h"

static const char *next_word(char **rest)
{
	return strtok_r(NULL, " \t", rest) ?: "";
}

static bool is_among(const char *word, const char *const *words)
{
	while (*words && strcmp(*words, word) != 0)
		words++;
	return *words;
}

static void set_option(struct reading *r, struct position at, char **rest)
{
	const char *option = next_word(rest);
	struct d_option_error mistake;

	if (!*option || *next_word(rest))
		fail(r->failure, at,
		     "write '#pragma D option NAME' or '#pragma D option NAME=VALUE', without spaces round the '='",
		     "this pragma takes one option");
	mistake = d_options_set(r->arena, r->request->options, option, false);
	if (mistake.text)
		fail(r->failure, at, mistake.hint, "%s", mistake.text);
}

/* As in C, a pragma for some other compiler is no mistake. */
static void obey_pragma(struct reading *r, struct position at, char **rest)
{
	/* These only tell of the stability of interfaces. */
	static const char *const harmless[] = { "attributes", "binding",
						"depends_on", "ident", NULL };
	const char *word = next_word(rest);

	if (!strcmp(word, "d") || !strcmp(word, "option"))
		fail(r->failure, at, "write '#pragma D option NAME'",
		     "this pragma lacks its capital D");
	if (strcmp(word, "D") != 0)
		return;
	word = next_word(rest);
	if (!strcmp(word, "option"))
		set_option(r, at, rest);
	else if (!strcmp(word, "error"))
		fail(r->failure, at, NULL, "#error: %s", *rest ?: "");
	else if (!is_among(word, harmless))
		fail(r->failure, at,
		     "options are set by '#pragma D option NAME'",
		     "there is no pragma '%s'", word);
}

void d_obey_directive(struct reading *r, struct position at)
{
	static const char *const of_cpp[] = { "define", "undef", "include",
					      "if",	"ifdef", "ifndef",
					      "elif",	"else",	 "endif",
					      "error",	NULL };
	char *rest,
		*line = arena_strndup(r->arena, at.source->text + at.offset + 1,
				      at.length - 1);
	const char *word;

	if ((rest = strstr(line, "/*")) || (rest = strstr(line, "//")))
		*rest = '\0';
	/* The text of these two is for people. */
	if (!strstr(line, "ident \"") && !strstr(line, "error "))
		d_refuse_lookalikes(r,
				    (struct position){ at.source, at.offset + 1,
						       strlen(line) });
	word = strtok_r(line, " \t<\"(", &rest) ?: "";
	if (!strcmp(word, "pragma"))
		obey_pragma(r, at, &rest);
	else if (is_among(word, of_cpp))
		fail(r->failure, at, "give -C", "#%s needs the preprocessor",
		     word);
	else if (*word == '!')
		fail(r->failure, at, "take out what comes before it",
		     "'#!' must start the file");
	else if (*word && strcmp(word, "ident") != 0)
		fail(r->failure, at, "comments are /* like this */",
		     "there is no directive #%s", word);
}
