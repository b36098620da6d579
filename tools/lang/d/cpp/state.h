/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the preprocessor share. */
#ifndef SONDE_LANG_D_CPP_STATE_H
#define SONDE_LANG_D_CPP_STATE_H

#include <string.h>

#include "base/map.h"
#include "lang/d/cpp/cpp.h"
#include "lang/d/parse/lexer.h"

/* The deepest nesting of includes, macros or expressions, which all recurse. */
#define CPP_MAX_DEPTH 200

enum cpp_kind {
	CPP_END,
	CPP_NAME,
	CPP_NUMBER,
	CPP_QUOTED,
	CPP_OPERATOR, /* or any other byte */
	CPP_PLACEMARKER /* an empty argument or macro, which keeps its space */
};

struct cpp_token {
	const char *text;
	/* The white space before it on its line, or NULL if there is none. */
	const char *space;
	struct position at;
	unsigned int line;
	uint16_t parameter; /* in a macro's body: which one it names, from 1 */
	uint8_t kind;
	bool starts_line : 1;
	bool no_expand : 1; /* seen inside its own expansion */
};

NAMED_VEC(cpp_tokens, struct cpp_token);

struct cpp_macro {
	const char *name;
	struct cpp_tokens body;
	size_t parameter_count;
	bool takes_arguments;
	bool variadic;
	bool expanding;
};

struct cpp_condition {
	struct position at;
	bool skipping;
	bool branch_taken; /* no later branch can be taken */
	bool had_else;
};

/* A source file while it is being read. */
struct cpp_file {
	const struct source *source;
	const char *identity; /* the same by every path; "" for the script */
	bool system; /* only its macros are kept */
	size_t offset;
	unsigned int line;
	struct cpp_token next;
	VEC(struct cpp_condition) conditions;
};

struct cpp_output {
	struct cpp_pieces pieces;
	const struct cpp_file *file; /* of the piece being written */
	struct buffer text;
	unsigned int line;
	struct cpp_token last;
	int brackets; /* that are open */
};

struct cpp {
	struct arena *arena;
	struct failure *failure;
	const struct d_preprocessing *settings;
	struct map macros;
	const struct cpp_macro *file_macro;
	const struct cpp_macro *line_macro;
	struct map headers; /* sources, by path */
	struct map once; /* by identity */
	struct cpp_file *file;
	unsigned int include_depth;
	unsigned int macro_depth;
	size_t spent;
	struct cpp_output output;
};

/* Expands a list of tokens, or a file as far as its next directive. */
struct cpp_reader {
	struct cpp *cpp;
	struct cpp_file *file;
	struct cpp_context *context;
	const char *space; /* left by a macro that expanded to nothing */
};

static inline bool cpp_is(const struct cpp_token *token, const char *text)
{
	return !strcmp(token->text, text);
}

static inline bool cpp_at_directive(const struct cpp_file *file)
{
	return file->next.starts_line && cpp_is(&file->next, "#");
}

/* token.c */
void cpp_spend(struct cpp *cpp, size_t bytes, struct position at);
void cpp_push(struct cpp *cpp, struct cpp_tokens *list, struct cpp_token token);
void cpp_start(struct cpp *cpp, struct cpp_file *file);
struct cpp_token cpp_take(struct cpp *cpp, struct cpp_file *file);
/* The rest of the line. An END follows its last item, and is not counted. */
struct cpp_tokens cpp_take_line(struct cpp *cpp, struct cpp_file *file,
				struct position start);
const char *cpp_spell(struct cpp *cpp, struct cpp_tokens tokens);
void cpp_expect_end(struct cpp *cpp, const struct cpp_token *token);
void cpp_warn(struct cpp *cpp, struct position at, const char *text);
bool cpp_is_word_character(char c);
bool cpp_is_long_operator(const char *text);

/* define.c. Each takes what follows the directive's name. */
const char *cpp_macro_name(struct cpp *cpp, const struct cpp_token *token);
void cpp_define(struct cpp *cpp, struct cpp_tokens line);
void cpp_undefine(struct cpp *cpp, struct cpp_tokens line);
void cpp_predefine(struct cpp *cpp);

/* expand.c */
struct cpp_reader cpp_read_list(struct cpp *cpp, struct cpp_tokens list);
struct cpp_token cpp_next_raw(struct cpp_reader *reader);
struct cpp_token cpp_next(struct cpp_reader *reader);
struct cpp_tokens cpp_expand(struct cpp *cpp, struct cpp_tokens list);

/* if.c */
bool cpp_evaluate(struct cpp *cpp, struct cpp_tokens line);

/* include.c */
struct cpp_file *cpp_find_header(struct cpp *cpp, struct cpp_tokens line);

/* output.c */
void cpp_write(struct cpp *cpp, const struct cpp_token *token);
void cpp_write_line(struct cpp *cpp, const struct cpp_token *first,
		    const char *text);
void cpp_end_file(struct cpp *cpp);

#endif
