/* SPDX-License-Identifier: GPL-2.0 */
/* Compiling a script on the host, and looking at what comes out. */
#ifndef SONDE_UNIT_TOOL_COMPILE_H
#define SONDE_UNIT_TOOL_COMPILE_H

#include <stdlib.h>
#include <string.h>

#include "base/vec.h"
#include "host/kernel/kernel.h"
#include "lang/stap/stap.h"

struct compilation {
	struct arena arena;
	struct kernel *kernel;
	struct stap_options options;
	const struct program *program;
	const char *messages;
};

/* The kernel's files are looked for under @root. */
static inline void compilation_open_at(struct compilation *compilation,
				       const char *root)
{
	*compilation = (struct compilation){ .kernel = kernel_new(root) };
	compilation->options = (struct stap_options){
		.env.library = "tools/library",
		.env.points = points_new(compilation->kernel, 0),
		.limits = { .maxmapentries = SONDE_DEFAULT_MAXMAPENTRIES,
			    .maxstringlen = SONDE_DEFAULT_MAXSTRINGLEN,
			    .maxaction = SONDE_DEFAULT_MAXACTION,
			    .maxbacktrace = SONDE_DEFAULT_MAXBACKTRACE,
			    .maxnesting = SONDE_DEFAULT_MAXNESTING },
		.env.target = 1234,
		.env.hz = 250,
		.env.cpus = 2,
	};
}

/* No kernel is found there, so the host's makes no difference. */
static inline void compilation_open(struct compilation *compilation)
{
	compilation_open_at(compilation, "selftests/host/unit");
}

static inline void compilation_close(struct compilation *compilation)
{
	points_free(compilation->options.env.points);
	kernel_free(compilation->kernel);
	arena_free(&compilation->arena);
}

/* Returns the messages, and leaves the program, or NULL, in @compilation. */
static inline const char *compile_bytes(struct compilation *compilation,
					const char *script, size_t length)
{
	char *text = NULL;
	size_t size = 0;
	struct diag diag = { .out = open_memstream(&text, &size) };

	compilation->options.script =
		source_from_text(&compilation->arena, "t.stp", script, length);
	compilation->program =
		stap_compile(&compilation->arena, &diag, &compilation->options);
	fclose(diag.out);
	compilation->messages = arena_strdup(&compilation->arena, text);
	free(text);
	return compilation->messages;
}

static inline const char *compile(struct compilation *compilation,
				  const char *script)
{
	return compile_bytes(compilation, script, strlen(script));
}

static inline const char *opcode_name(unsigned int op)
{
	static const char *const names[SONDE_OP_END] = {
#define NAME(number, name, operands, ...) [number] = #name,
		SONDE_OPCODES(NAME)
#undef NAME
	};

	return names[op];
}

/* The opcodes of a probe's handler, or else why there is no program. */
static inline const char *handler_of(struct compilation *compilation,
				     unsigned int probe)
{
	const struct program *program = compilation->program;
	const struct sonde_function_desc *functions;
	const struct sonde_probe_desc *probes;
	const struct sonde_insn *insns;
	struct buffer text = { 0 };

	if (!program)
		return compilation->messages;
	functions = program_table(program, SONDE_TABLE_FUNCTIONS);
	probes = program_table(program, SONDE_TABLE_PROBES);
	insns = program_table(program, SONDE_TABLE_INSNS);
	for (uint32_t i = 0; i < probes[probe].handler; i++)
		insns += functions++->insns;
	for (uint32_t i = 0; i < functions->insns; i++)
		buffer_printf(&compilation->arena, &text, "%s%s", i ? " " : "",
			      opcode_name(insns[i].op));
	return buffer_text(&text);
}

#endif
