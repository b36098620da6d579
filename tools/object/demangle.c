// SPDX-License-Identifier: GPL-2.0
/* Demangles C++ and Rust symbols with libiberty, with a bound on the result. */
#include "object/demangle.h"

#include <setjmp.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#define MAX_SYMBOL_LENGTH 4096
#define MAX_NAME_LENGTH 8192

typedef int demangler_fn(const char *, int, demangle_callbackref, void *);

struct result {
	char text[MAX_NAME_LENGTH];
	size_t length;
	jmp_buf too_long;
};

/*
 * Back references let a short symbol expand to a name of exponential length.
 * The callback demanglers keep all their state on the stack, so jumping out of
 * them leaks nothing.
 */
static void append(const char *text, size_t length, void *context)
{
	struct result *result = context;

	if (length > sizeof(result->text) - result->length)
		longjmp(result->too_long, 1);
	if (length)
		memcpy(result->text + result->length, text, length);
	result->length += length;
}

static bool attempt(demangler_fn *demangler, const char *symbol, int options,
		    struct result *result)
{
	result->length = 0;
	if (setjmp(result->too_long))
		return false;
	return demangler(symbol, options, append, result) && result->length;
}

const char *demangle(struct arena *arena, const char *name, bool parameters)
{
	int options = DMGL_ANSI | (parameters ? DMGL_PARAMS : 0);
	size_t length = strcspn(name, "@");
	char symbol[MAX_SYMBOL_LENGTH];
	struct result result;

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R') ||
	    length >= sizeof(symbol))
		return name;
	memcpy(symbol, name, length);
	symbol[length] = '\0';
	/* Rust's older symbols are valid C++ too, so Rust comes first. */
	if (!attempt(rust_demangle_callback, symbol, options, &result) &&
	    !attempt(cplus_demangle_v3_callback, symbol, options, &result))
		return name;
	return arena_printf(arena, "%.*s%s", (int)result.length, result.text,
			    name + length);
}
