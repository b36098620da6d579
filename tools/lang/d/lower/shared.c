// SPDX-License-Identifier: GPL-2.0
/*
 * Calls of the functions that all languages share. They take and give integers
 * and strings, and a pointer passes for an integer.
 */
#include "lang/d/compiler.h"

#define MOST_PARAMETERS 8 /* that an error about the count looks for */

static const struct ctype *type_of(char letter)
{
	if (letter == 'v')
		return &d_void;
	return letter == 's' ? &d_string : letter == 'd' ? &d_int : &d_long;
}

/* Fails if @name takes other numbers of arguments than @call has. */
static void check_other_arities(struct compiler *c, const struct expr *call,
				const char *name)
{
	struct library_callee callee;
	size_t least = SIZE_MAX, most = 0;

	for (size_t count = 0; count <= MOST_PARAMETERS; count++) {
		if (!library_lookup(c->shared, name, count, &callee))
			continue;
		least = count < least ? count : least;
		most = count;
	}
	if (least <= most)
		d_reject_arity(c, call, least, most);
}

static bool look_up(struct compiler *c, const struct expr *call,
		    struct library_callee *callee)
{
	const char *name = call->text;
	bool private = library_is_private(name);

	if (private && !call->at.source->library)
		return false;
	if (library_lookup(c->shared, name, call->list.count, callee))
		return true;
	/* In D's library, __pid() reaches the pid() that D's own pid hides. */
	if (private)
		return library_lookup(c->shared, name + 2, call->list.count,
				      callee);
	check_other_arities(c, call, name);
	return false;
}

bool d_call_shared(struct compiler *c, const struct expr *call,
		   struct value *result)
{
	struct ir_values args = { .count = call->list.count };
	struct library_callee callee;

	if (!look_up(c, call, &callee))
		return false;
	if (callee.exclusive)
		d_fail(c, call->at, NULL,
		       "only SystemTap scripts can call %s(), because %s",
		       call->text, callee.exclusive);
	args.items = arena_array(c->arena, struct ir_value, args.count);
	for (size_t i = 0; i < args.count; i++) {
		char letter = callee.signature[2 + i];

		args.items[i] =
			d_argument(c, call, i, type_of(letter), letter == 'i')
				.ir;
	}
	*result =
		d_rvalue(type_of(*callee.signature),
			 library_call(c->shared, d_builder(c), &callee, args));
	return true;
}
