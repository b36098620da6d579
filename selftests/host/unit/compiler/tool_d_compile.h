/* SPDX-License-Identifier: GPL-2.0 */
/* Compiling a D program on the host, for a made-up kernel. */
#ifndef SONDE_UNIT_TOOL_D_COMPILE_H
#define SONDE_UNIT_TOOL_D_COMPILE_H

#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "host/kernel/kernel.h"
#include "lang/d/dtrace.h"

struct d_compilation {
	struct arena arena;
	struct kernel *kernel;
	struct d_options options;
	struct d_input input;
	struct d_request request;
	const char *name; /* of the script */
	const struct program *program;
};

/* The kernel's files are looked for under @root. */
static inline void d_compilation_open(struct d_compilation *compilation,
				      const char *root)
{
	static const char *args[] = { "t.d", "7", "a b" };

	*compilation = (struct d_compilation){ .kernel = kernel_new(root),
					       .input.last = D_NAME,
					       .name = *args };
	d_options_init(&compilation->options);
	compilation->options.values[D_ARGREF] = true;
	compilation->request = (struct d_request){
		.inputs = { &compilation->input, .count = 1 },
		.options = &compilation->options,
		.env.library = "tools/library",
		.env.hz = 250,
		.env.points = points_new(compilation->kernel, 0),
		.args = { args, .count = ARRAY_SIZE(args) },
	};
}

static inline void d_compilation_close(struct d_compilation *compilation)
{
	points_free(compilation->request.env.points);
	kernel_free(compilation->kernel);
	arena_free(&compilation->arena);
}

/* Returns the messages, and leaves the program, or NULL, in @compilation. */
static inline const char *
d_compilation_compile(struct d_compilation *compilation, const char *script,
		      size_t length)
{
	char *text = NULL;
	size_t size = 0;
	struct diag diag = { .out = open_memstream(&text, &size) };
	const char *said;

	compilation->input.source = source_from_text(
		&compilation->arena, compilation->name, script, length);
	compilation->program =
		d_compile(&compilation->arena, &diag, &compilation->request);
	fclose(diag.out);
	said = arena_strdup(&compilation->arena, text);
	free(text);
	return said;
}

#endif
