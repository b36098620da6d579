/* SPDX-License-Identifier: GPL-2.0 */
/* SystemTap's tokens. */
#ifndef SONDE_LANG_STAP_PARSE_LEXER_H
#define SONDE_LANG_STAP_PARSE_LEXER_H

#include "base/fail.h"
#include "lang/stap/stap.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME, /* also $name and @name */
	TOKEN_KEYWORD,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_OPERATOR,
	TOKEN_INVALID, /* "%{" or a missing "$1": an error unless it is skipped */
};

struct token {
	enum token_kind kind;
	struct position at;
	const char *text; /* of a string, its value */
	int64_t number;
	bool adjacent; /* no space comes before it */
};

NAMED_VEC(token_list, struct token);

/* All the tokens up to TOKEN_END, with the script's arguments put in. */
const struct token *tokenize(struct arena *arena, struct failure *failure,
			     const struct stap_options *options,
			     const struct source *source);

#endif
