/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a source to the tokens that the parser sees. As in SystemTap, macros
 * come before conditionals, so a @define counts in a skipped branch too.
 */
#ifndef SONDE_LANG_STAP_PARSE_PREPROCESS_H
#define SONDE_LANG_STAP_PARSE_PREPROCESS_H

#include "lang/stap/parse/parser.h"

/* Each takes the parser's tokens up to TOKEN_END, and gives it new ones. */
void expand_macros(struct parser *p);
void choose_branches(struct parser *p);

/* Takes the condition that follows a "%(", and returns whether it holds. */
bool parse_condition(struct parser *p);

#endif
