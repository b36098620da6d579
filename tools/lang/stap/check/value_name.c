// SPDX-License-Identifier: GPL-2.0
/* Names a value after its expression, for JSON and labels. */
#include <string.h>

#include "lang/stap/parse/ast.h"

static const char *own_name(const struct node *node)
{
	static const char *const fields[] = { "count", "sum", "min",
					      "max",   "avg", "variance" };

	switch (node->kind) {
	case NODE_VARIABLE:
	case NODE_CALL:
		return node->text;
	case NODE_TARGET:
	case NODE_CAST:
		for (size_t i = node->list.count; i--;)
			if (node->list.items[i]->kind == NODE_MEMBER)
				return node->list.items[i]->text;
		return node->kind == NODE_TARGET ?
			       node->text + strspn(node->text, "$") :
			       NULL;
	case NODE_STAT:
		return fields[node->op];
	case NODE_ENTRY:
	case NODE_HISTOGRAM:
		return own_name(node->left);
	default:
		return NULL;
	}
}

const char *value_name(const struct node *node)
{
	const char *name = own_name(node);

	/* The library's private names would mean nothing to a reader. */
	return name && in_library(node->at) && *name == '_' ? NULL : name;
}
