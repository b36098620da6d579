// SPDX-License-Identifier: GPL-2.0
/*
 * Any bytes as a D program, for a made-up kernel, with -C and without. Either
 * they are refused with a reason, or they come to a program that the module's
 * verifier accepts.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "selftests/host/unit/compiler/tool_d_compile.h"
#include "selftests/host/unit/compiler/tool_kernel.h"

#include "module_checks.h"
#include "only_file.h"

static struct arena paths;
static const char *scratch, *library;
static __thread bool compiling;

int __real_stat(const char *path, struct stat *status);
int __wrap_stat(const char *path, struct stat *status);

/* #include asks this first, and finds nothing outside the scratch folder. */
int __wrap_stat(const char *path, struct stat *status)
{
	size_t length = compiling ? strlen(scratch) : 0;

	if (!compiling ||
	    (!strncmp(path, scratch, length) && !strstr(path + length, "..")))
		return __real_stat(path, status);
	errno = ENOENT;
	return -1;
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	static const char header[] = "#define TWICE(x) (2 * (x))\n"
				     "typedef struct { int a; } own_t;\n";
	const char *self = **argv;
	const char *sample = arena_printf(&paths, "%s.sample", self);

	(void)argc;
	library = arena_printf(&paths, "%s.library", self);
	scratch = arena_printf(&paths, "%s.kernel/", self);
	mkdir(scratch, 0700);
	make_up_kernel(scratch);
	put_file(scratch, "own.h", header, strlen(header));
	only_file = open(sample, O_RDONLY);
	if (only_file < 0 || access(library, R_OK))
		err(EXIT_FAILURE, "%s", only_file < 0 ? sample : library);
	return 0;
}

static void try(const uint8_t *data, size_t size, bool preprocess)
{
	struct d_compilation compilation;
	const char *said;

	d_compilation_open(&compilation, scratch);
	compilation.name = arena_printf(&compilation.arena, "%st.d", scratch);
	compilation.request.env.library = library;
	compilation.request.cpp.wanted = preprocess;
	compilation.request.env.target = getpid();
	compiling = true;
	said = d_compilation_compile(&compilation, (const char *)data, size);
	compiling = false;
	if (compilation.program) {
		assert_program_verifies(compilation.program->tables,
					compilation.program->nesting);
	} else if (!strstr(said, "error: ")) {
		warnx("the program was refused without a reason");
		abort();
	}
	d_compilation_close(&compilation);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	try(data, size, false);
	if (memchr(data, '#', size))
		try(data, size, true);
	return 0;
}
