/* SPDX-License-Identifier: GPL-2.0 */
/* Compiling a D program on the host, for a made-up kernel. */
#ifndef SONDE_UNIT_TOOL_D_COMPILE_H
#define SONDE_UNIT_TOOL_D_COMPILE_H

#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "host/kernel/kernel.h"
#include "lang/d/dtrace.h"

struct d_bench {
	struct arena arena;
	struct kernel *kernel;
	struct d_options options;
	struct d_input input;
	struct d_request request;
	const char *name; /* of the script */
	const struct program *program;
};

/* The kernel's files are looked for under @root. */
static inline void d_bench_open(struct d_bench *bench, const char *root)
{
	static const char *const args[] = { "t.d", "7", "a b" };

	*bench = (struct d_bench){ .kernel = kernel_new(root),
				   .input.last = D_NAME,
				   .name = *args };
	d_options_init(&bench->options);
	bench->options.values[D_ARGREF] = true;
	bench->request = (struct d_request){
		.inputs = &bench->input,
		.input_count = 1,
		.options = &bench->options,
		.env.library = "tools/library",
		.env.hz = 250,
		.env.points = points_new(bench->kernel, 0),
		.args = args,
		.arg_count = ARRAY_SIZE(args),
	};
}

static inline void d_bench_close(struct d_bench *bench)
{
	points_free(bench->request.env.points);
	kernel_free(bench->kernel);
	arena_free(&bench->arena);
}

/* Returns the messages, and leaves the program, or NULL, in @bench. */
static inline const char *d_bench_compile(struct d_bench *bench,
					  const char *script, size_t length)
{
	char *text = NULL;
	size_t size = 0;
	struct diag diag = { .out = open_memstream(&text, &size) };
	const char *said;

	bench->input.source =
		source_from_text(&bench->arena, bench->name, script, length);
	bench->program = d_compile(&bench->arena, &diag, &bench->request);
	fclose(diag.out);
	said = arena_strdup(&bench->arena, text);
	free(text);
	return said;
}

#endif
