/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of D programs, each with what the compiler must say of it. */
#ifndef SONDE_UNIT_TOOL_D_ROWS_H
#define SONDE_UNIT_TOOL_D_ROWS_H

#include <ftw.h>

#include "tool_d_compile.h"
#include "tool_kernel.h"

#include "kselftest_harness.h"

struct row {
	const char *program;
	const char *message; /* the first line, from its line number on */
	const char *hint; /* or NULL */
};

/* The statements start in column 9. */
#define IN(statements) "BEGIN { " statements " }"

FIXTURE(d)
{
	char root[32];
	struct arena arena;
};

FIXTURE_SETUP(d)
{
	strcpy(self->root, "/tmp/sonde-d-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->root));
	make_up_kernel(self->root);
}

static int remove_entry(const char *path, const struct stat *status, int type,
			struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

FIXTURE_TEARDOWN(d)
{
	nftw(self->root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
	arena_free(&self->arena);
}

static const char *outcome(struct arena *arena, const char *message,
			   const char *hint, bool compiled)
{
	return arena_printf(arena, "%.*s | %.*s | %s",
			    (int)strcspn(message, "\n"), message,
			    (int)strcspn(hint, "\n"), hint,
			    compiled ? "compiled" : "refused");
}

static const char *outcome_of(FIXTURE_DATA(d) * self, const char *program)
{
	struct d_compilation compilation;
	const char *said, *hint;

	d_compilation_open(&compilation, self->root);
	said = d_compilation_compile(&compilation, program, strlen(program));
	hint = strstr(said, "\nhint: ");
	if (!strncmp(said, "t.d:", 4))
		said += 4;
	said = outcome(&self->arena, said, hint ? hint + 7 : "",
		       compilation.program);
	d_compilation_close(&compilation);
	return said;
}

static void expect_rows(struct __test_metadata *_metadata,
			FIXTURE_DATA(d) * self, const struct row *rows,
			size_t count)
{
	for (const struct row *r = rows; r < rows + count; r++) {
		bool compiles = !*r->message || strstr(r->message, "warning: ");

		EXPECT_STREQ(outcome(&self->arena, r->message, r->hint ?: "",
				     compiles),
			     outcome_of(self, r->program))
		TH_LOG("in: %s", r->program);
	}
}

#define EXPECT_ROWS(rows) expect_rows(_metadata, self, rows, ARRAY_SIZE(rows))

#endif
