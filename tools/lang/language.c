// SPDX-License-Identifier: GPL-2.0
/* The list of languages, and how a file shows which one it is in. */
#include "lang/language.h"

#include <stdlib.h>
#include <string.h>

extern const struct language d_language, stap_language;

/*
 * Until a command line's language is known, a flag that both have is read as the
 * first one's. D's -e and -l take no value, so they cannot swallow a script.
 */
const struct language *const languages[] = { &d_language, &stap_language,
					     NULL };
const struct language *const default_language = &stap_language;

const struct language *language_by_id(uint32_t id)
{
	const struct language *const *language = languages;

	while (*language && (*language)->id != id)
		language++;
	return *language;
}

const struct language *language_of_file(struct arena *arena, const char *path,
					const char *text)
{
	const struct language *by_suffix = NULL;

	for (const struct language *const *l = languages; *l; l++) {
		if (shebang_flags(arena, text, (*l)->syntax->name))
			return *l;
		if (!strcmp(strrchr(path, '.') ?: "", (*l)->suffix))
			by_suffix = *l;
	}
	return by_suffix;
}

int language_take_shebang(struct tool *tool, struct run_options *options,
			  const char *text)
{
	struct command_syntax syntax = *options->language->syntax;
	char **flags = shebang_flags(&tool->arena, text, syntax.name);
	struct command_line line;
	int count = 0;

	if (!flags)
		return 0;
	while (flags[count])
		count++;
	syntax.most_operands = 0;
	options->in_shebang = true;
	/* The interpreter's name, which comes before them, serves as argv[0]. */
	line = options_parse(tool, &syntax, options, count + 1, flags - 1);
	options->in_shebang = false;
	return line.done ? line.status ?: EXIT_FAILURE : 0;
}
