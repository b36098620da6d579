/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How large a script may be. Each limit is far above real use, and bounds the
 * time, the memory or the stack of some stage. base/source.h has the size of
 * the text, compiler/ir/ir.h those of the code, and uapi/ has the module's.
 */
#ifndef SONDE_LANG_STAP_BOUNDS_H
#define SONDE_LANG_STAP_BOUNDS_H

#include "uapi/sonde.h"

#define MAX_TOKENS (1 << 20)
#define MAX_MACRO_WORK (4 << 20) /* tokens that are read or copied for macros */
#define MAX_MACRO_PARAMS 64
#define MAX_CONSTANTS 1024 /* each @const() may search all kernel types */
/* In what @choose_defined() tests, which it has to copy. */
#define MAX_CHOICE_NODES 256
#define MAX_WORD 1024 /* bytes in a name or a number */
#define MAX_STRING (SONDE_MAX_STRING - 1)
/* Every pass recurses over the tree, so this bounds their stacks too. */
#define MAX_DEPTH 500
#define MAX_CALL_DEPTH SONDE_MAX_NESTING
#define MAX_OVERLOADS 64
#define MAX_LOCALS SONDE_MAX_FUNCTION_SLOTS

#define MAX_PARTS 32 /* of one probe point */
#define MAX_BRACE_POINTS 4096 /* from the braces of one point */
#define MAX_BRACE_PARTS (1 << 19) /* copied for all the script's braces */
#define MAX_ALIASES 4096
#define MAX_ALIAS_DEPTH 32
#define MAX_POINTS (1 << 15) /* looked for, with those of aliases */
/* In all handlers: a probe's body counts again for each of its points. */
#define MAX_NODES (1 << 22)
#define NODE_CHARACTERS 16 /* of a name or a string, count as one more */

/* No more are shown. Each searches all names for a suggestion. */
#define MAX_WARNINGS 100

#endif
