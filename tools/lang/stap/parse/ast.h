/* SPDX-License-Identifier: GPL-2.0 */
/* SystemTap's syntax tree. It never changes, so handlers can share it. */
#ifndef SONDE_LANG_STAP_PARSE_AST_H
#define SONDE_LANG_STAP_PARSE_AST_H

#include "lang/library.h"
#include "lang/stap/bounds.h"
#include "lang/stap/stap.h"

/* Each comment names the fields of struct node that the kind uses. */
enum node_kind {
	NODE_NUMBER, /* number */
	NODE_STRING, /* text */
	NODE_VARIABLE, /* text[list]; a scalar or a whole array has no list */
	NODE_TARGET, /* $text or @var(text, module), then the accesses in list */
	NODE_CAST, /* @cast(left, text, module), then the accesses in list */
	NODE_ENTRY, /* @entry(left) */
	NODE_MEMBER, /* ->text; any other access is an index */
	NODE_DEFINED, /* @defined(left) */
	NODE_NOT, /* !left */
	NODE_BINARY, /* left op right, with an enum ir_operator */
	NODE_COMPARE, /* left op right, with an enum ir_relation */
	NODE_MATCH, /* left =~ right, or !~ if op is IR_NE */
	NODE_CONCAT, /* left . right */
	NODE_AND, /* left && right */
	NODE_OR, /* left || right */
	NODE_CHOICE, /* cond ? left : right */
	NODE_ASSIGN, /* left = right */
	NODE_UPDATE, /* left op= right; with postfix, it gives the old value */
	NODE_APPEND, /* left .= right */
	NODE_SAMPLE, /* left <<< right */
	NODE_IN, /* whether the element or the slice left exists */
	NODE_ANY, /* the key '*' of a slice */
	NODE_CALL, /* text(list) */
	NODE_STAT, /* @count(left) and so on; op is an enum sonde_stat_field */
	NODE_HISTOGRAM, /* @hist_log(left), or linear with the numbers in list */
	NODE_BUCKET, /* left[right], of a histogram */

	NODE_BLOCK, /* { list } */
	NODE_EVALUATE, /* left */
	NODE_IF, /* if (cond) body else other */
	NODE_LOOP, /* for (left; cond; right) body */
	NODE_FOREACH, /* foreach (right = [list] in left limit cond) body */
	NODE_TRY, /* try body catch (left) other */
	NODE_DELETE, /* delete left */
	NODE_RETURN, /* return left */
	NODE_NEXT,
	NODE_BREAK,
	NODE_CONTINUE,
};

/* The op of a NODE_TARGET that is a @var(). */
#define TARGET_BY_VAR 1

/* A NODE_CAST without a text is "left->...", with the type that left has. */
struct node {
	enum node_kind kind;
	struct position at;
	unsigned int op; /* also a foreach's SONDE_SORT_* */
	int64_t number;
	const char *text;
	const char *module;
	bool postfix;
	bool sliced; /* a key in its list is NODE_ANY */
	bool address; /* &$x->y */
	unsigned int pretty; /* how many "$" follow it, to print it as text */
	bool assigns; /* it contains an assignment */
	unsigned int height;
	size_t size; /* in nodes, where long text counts as several */

	struct node *cond;
	struct node *left;
	struct node *right;
	struct node *body;
	struct node *other;
	VEC(struct node *) list;
};

struct probe_point {
	struct position at;
	VEC(struct point_part) parts;
	VEC(struct position) positions; /* of the parts */
	bool optional; /* '?' or '!' */
	bool sufficient; /* '!' */
	struct node *condition;
};

NAMED_VEC(point_list, struct probe_point);

/* A probe or an alias. A probe has no names; its handler is the prologue. */
struct probe {
	struct position at;
	struct point_list names;
	struct point_list points;
	struct node *prologue;
	struct node *epilogue;
};

struct parameter {
	const char *name;
	struct position at;
	enum ir_kind kind; /* IR_VOID if it is not stated */
};

struct function_decl {
	struct parameter result; /* with the function's own name */
	VEC(struct parameter) params;
	struct node *body;
	int64_t priority; /* among its overloads, or 0 if it is not stated */
	bool returns_value;
	bool calls_next; /* its 'next' may run the next overload */
	bool private;
};

struct global_decl {
	const char *name;
	struct position at;
	uint32_t rows; /* or 0 */
	bool wraps;
	bool private;
	struct node *initial;
};

struct script {
	VEC(struct global_decl) globals;
	VEC(struct function_decl) functions;
	VEC(struct probe) probes;
	VEC(struct probe) aliases;
};

/* Adds what @source declares to @script. */
void parse_script(struct arena *arena, struct failure *failure,
		  const struct stap_options *options,
		  const struct source *source, struct script *script);
struct point_list parse_point_text(struct arena *arena, struct failure *failure,
				   const struct stap_options *options);

/*
 * library.c. Which files of the library define a name. The index is made with the
 * tool, so a script's start reads only the files that the script uses.
 */
struct library_entry {
	/* "name(" is a function, "name." an alias's first part, "@name" a macro. */
	const char *key; /* any other is a global */
	const char *file;
};

/* In order of their keys, up to a NULL one. */
extern const struct library_entry library_index[];
/* The first of the entries for @key, and their @count. */
const struct library_entry *library_find(const char *key, size_t *count);

NAMED_VEC(source_list, const struct source *);

/* tapsets.c. The files of the -I folders whose names end in @suffix. */
struct source_list read_tapsets(struct arena *arena, struct failure *failure,
				const struct stap_options *options,
				const char *suffix);

typedef bool node_visitor(const struct node *node, void *context);

/* Calls @visit on @node, which may be NULL, and if that is true on its parts. */
void node_walk(const struct node *node, node_visitor *visit, void *context);
void probe_walk(const struct probe *probe, node_visitor *visit, void *context);

/* value_name.c. What to call the value of @node in JSON and labels, or NULL. */
const char *value_name(const struct node *node);

static inline bool in_library(struct position at)
{
	return at.source && at.source->library;
}

/* Whether a NODE_TARGET or NODE_CAST gives a string. */
static inline bool is_text(const struct node *node)
{
	return node->pretty ||
	       (node->kind == NODE_TARGET && *node->text == '$');
}

static inline bool is_assignment(const struct node *node)
{
	return node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ||
	       node->kind == NODE_APPEND || node->kind == NODE_SAMPLE;
}

#endif
