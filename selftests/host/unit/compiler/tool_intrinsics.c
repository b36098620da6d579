// SPDX-License-Identifier: GPL-2.0
/* Each row of the shared intrinsics fits its opcode, and can be called. */
#include "compiler/ir/passes.h"
#include "lang/library.h"
#include "tool_compile.h"

#include "kselftest_harness.h"

/* The signature that an opcode's operands ask for, with '?' for any other. */
static const char *signature_of(struct arena *arena, unsigned int op)
{
	const char *operand = ir_opcodes[op].operands;
	struct buffer text = {};

	if (*operand == 'I' || *operand == 'S')
		buffer_puts(arena, &text, *operand++ == 'I' ? "i:" : "s:");
	else
		buffer_puts(arena, &text, "v:");
	for (; *operand; operand++)
		if (*operand == 'i' || *operand == 's')
			buffer_putc(arena, &text, *operand);
		else if (!strchr("nzr", *operand)) /* the row's constant */
			buffer_putc(arena, &text, '?');
	return text.data;
}

TEST(signatures_fit_their_opcodes)
{
	struct arena arena = {};

	for (const struct intrinsic *row = intrinsics; row->name; row++) {
		char *signature = arena_strdup(&arena, row->signature);

		if (row->lower)
			continue;
		if (*signature == 'd')
			*signature = 'i';
		EXPECT_STREQ(signature_of(&arena, row->op), signature)
		TH_LOG("in the row of %s()", row->name);
	}
	arena_free(&arena);
}

TEST(no_row_is_hidden_by_another_or_by_the_library)
{
	struct failure failure = { .diag = &(struct diag){ .out = stderr } };
	struct compilation compilation;
	struct library *library;
	struct ir_unit unit;

	compilation_open(&compilation);
	unit = (struct ir_unit){ .arena = &compilation.arena,
				 .failure = &failure,
				 .limits = compilation.options.limits };
	library = library_open(&unit, &compilation.options.env);
	if (setjmp(failure.escape))
		abort();
	for (const struct intrinsic *row = intrinsics; row->name; row++) {
		struct library_callee callee = {};

		library_lookup(library, row->name, intrinsic_arity(row),
			       &callee);
		EXPECT_EQ(row, callee.intrinsic)
		TH_LOG("%s() is defined twice", row->name);
	}
	compilation_close(&compilation);
}

TEST_HARNESS_MAIN
