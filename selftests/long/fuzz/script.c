// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as a script, for a made-up kernel. Either they are refused with a
 * reason, or they come to a program that the module's verifier accepts.
 */
#include <err.h>
#include <fcntl.h>
#include <unistd.h>

#include "selftests/host/unit/compiler/tool_compile.h"
#include "selftests/host/unit/compiler/tool_kernel.h"

#include "module_checks.h"
#include "only_file.h"

static struct arena paths;
static const char *kernel_root, *library;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const char *self = **argv;
	const char *sample = arena_printf(&paths, "%s.sample", self);

	(void)argc;
	library = arena_printf(&paths, "%s.library", self);
	kernel_root = arena_printf(&paths, "%s.kernel", self);
	mkdir(kernel_root, 0700);
	make_up_kernel(kernel_root);
	only_file = open(sample, O_RDONLY);
	if (only_file < 0 || access(library, R_OK))
		err(EXIT_FAILURE, "%s", only_file < 0 ? sample : library);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *args[] = { "7", "text", "x[1] + ", "" };
	struct compilation compilation;
	const char *said;

	compilation_open_at(&compilation, kernel_root);
	compilation.options.env.library = library;
	compilation.options.args.items = args;
	compilation.options.args.count = ARRAY_SIZE(args);
	said = compile_bytes(&compilation, (const char *)data, size);
	if (compilation.program) {
		assert_program_verifies(compilation.program->tables,
					compilation.program->nesting);
	} else if (!strstr(said, ": error: ")) {
		warnx("the script was refused without a reason");
		abort();
	}
	compilation_close(&compilation);
	return 0;
}
