// SPDX-License-Identifier: GPL-2.0
/* Expands D's macro variables: $1, $target and the rest. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/d/parse/lexer.h"

static const char *argument(struct parse_context *ctx, struct position at,
			    const char *digits, bool string)
{
	unsigned long n = strtoul(digits, NULL, 10);

	if (n < ctx->request->args.count) {
		ctx->args_used[n] = true;
		return ctx->request->args.items[n];
	}
	if (!ctx->request->options->values[D_DEFAULTARGS])
		fail(ctx->failure, at,
		     "give it after the program; with '#pragma D option defaultargs' a missing one is 0 or \"\"",
		     "there is no argument %s", digits);
	return string ? "" : "0";
}

const char *d_expand_macro(struct parse_context *ctx, struct position at)
{
	const struct {
		const char *name;
		unsigned int value;
	} macros[] = {
		{ "egid", getegid() }, { "euid", geteuid() },
		{ "gid", getgid() },   { "pgid", getpgrp() },
		{ "pid", getpid() },   { "ppid", getppid() },
		{ "projid", 0 },       { "sid", getsid(0) },
		{ "taskid", 0 },       { "target", ctx->request->env.target },
		{ "uid", getuid() },
	};
	const char *text = arena_strndup(
		ctx->arena, at.source->text + at.offset, at.length);
	struct suggestion near = { .wanted = text + strspn(text, "$") };
	const char *hint = "a variable has no '$'; arguments are $1, $2, ...";

	if (isdigit((unsigned char)*near.wanted))
		return argument(ctx, at, near.wanted, text[1] == '$');
	if (!strcmp(near.wanted, "target") && !ctx->request->env.target)
		fail(ctx->failure, at, "give -c COMMAND or -p PID",
		     "there is no target process");
	for (size_t i = 0; i < ARRAY_SIZE(macros); i++) {
		if (!strcmp(macros[i].name, near.wanted))
			return arena_printf(ctx->arena, "%u", macros[i].value);
		suggest(&near, macros[i].name);
	}
	if (ctx->is_declared(ctx->data, near.wanted, true))
		hint = arena_printf(ctx->arena, "write %s, without the '$'",
				    near.wanted);
	else if (near.best)
		hint = arena_printf(ctx->arena, "did you mean '$%s'?",
				    near.best);
	fail(ctx->failure, at, hint, "there is no macro variable $%s",
	     near.wanted);
}

void d_check_args_used(struct parse_context *ctx)
{
	size_t last = ctx->request->args.count - 1;

	if (ctx->request->args.count > 1 && !ctx->args_used[last] &&
	    !ctx->request->options->values[D_ARGREF])
		fail(ctx->failure, NOWHERE,
		     "leave it out, or allow it with -x argref",
		     "the program does not use its argument '%s', which is $%zu",
		     ctx->request->args.items[last], last);
}
