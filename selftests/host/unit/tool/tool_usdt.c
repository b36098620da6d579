// SPDX-License-Identifier: GPL-2.0
/* The operands of USDT marks, as compilers write them. */
#include "object/elf/usdt.h"

#include "kselftest_harness.h"

static void show_register(struct arena *arena, struct buffer *text,
			  const struct arch_register *reg)
{
	if (reg->bits)
		buffer_printf(arena, text, " r%u:%u%s", reg->word, reg->bits,
			      reg->shift ? "h" : "");
}

static const char *parsed(struct arena *arena, const char *text)
{
	struct usdt_operand operand;
	const char *problem = usdt_parse(arena, text, &operand);
	struct buffer shown = {};

	if (problem)
		return problem;
	buffer_printf(arena, &shown, "%c%u %s%s%+lld",
		      operand.is_signed ? 's' : 'u', operand.size,
		      operand.value.memory ? "*" : "",
		      operand.value.symbol ?: "",
		      (long long)operand.value.offset);
	show_register(arena, &shown, &operand.value.base);
	show_register(arena, &shown, &operand.value.index);
	if (operand.value.scale)
		buffer_printf(arena, &shown, " x%u", operand.value.scale);
	return shown.data;
}

TEST(every_form_is_read)
{
	static const char *const cases[][2] = {
		{ "8@%rdi", "u8 +0 r14:64" },
		{ "-4@%r8d", "s4 +0 r9:32" },
		{ "2@%r15w", "u2 +0 r0:16" },
		{ "-1@%sil", "s1 +0 r13:8" },
		{ "1@%ah", "u1 +0 r10:8h" },
		{ "8@%rsp", "u8 +0 r19:64" },
		{ "%rax", "u8 +0 r10:64" },
		{ "8f@%rax", "u8 +0 r10:64" },
		{ "-4@$-5", "s4 -5" },
		{ "8@$0x10", "u8 +16" },
		{ "8@$18446744073709551615", "u8 -1" },
		{ "8@$table+8", "u8 table+8" },
		{ "-4@-20(%rbp)", "s4 *-20 r4:64" },
		{ "8@(%rax)", "u8 *+0 r10:64" },
		{ "4@8(%esp)", "u4 *+8 r19:32" },
		{ "-4@(%rax,%rdx,4)", "s4 *+0 r10:64 r12:64 x4" },
		{ "1@-96(%rbp, %rax, 8)", "u1 *-96 r4:64 r10:64 x8" },
		{ "1@3(%rdi,%rsi)", "u1 *+3 r14:64 r13:64 x1" },
		{ "4@table(,%rdi,4)", "u4 *table+0 r14:64 x4" },
		{ "-4@count.0(%rip)", "s4 *count.0+0" },
		{ "-2@2+pair(%rip)", "s2 *pair+2" },
		{ "-2@pair-2(%rip)", "s2 *pair-2" },
		{ "4@table", "u4 *table+0" },
	};
	struct arena arena = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_STREQ(cases[i][1], parsed(&arena, cases[i][0]));
	arena_free(&arena);
}

TEST(the_rest_is_refused)
{
	static const char *const cases[][2] = {
		{ "8f@%xmm0", "floating-point" },
		{ "-4@%fs:count@tpoff", "thread-local" },
		{ "16@(%rax)", "bytes long" },
		{ "0@%rax", "bytes long" },
		{ "", "not known" },
		{ "8@", "not known" },
		{ "8@$", "not known" },
		{ "8@%r16", "not known" },
		{ "8@%raxx", "not known" },
		{ "8@(%rax", "not known" },
		{ "8@()", "not known" },
		{ "8@(%rax,%rbx,", "not known" },
		{ "8@(%rax,%rbx,3)", "not known" },
		{ "8@8(%rip)", "not known" },
		{ "8@a+b(%rip)", "not known" },
		{ "8@-a(%rip)", "not known" },
		{ "8@a@GOTPCREL(%rip)", "not known" },
	};
	struct arena arena = {};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *said = parsed(&arena, cases[i][0]);

		EXPECT_STREQ(cases[i][1],
			     strstr(said, cases[i][1]) ? cases[i][1] : said);
	}
	arena_free(&arena);
}

TEST_HARNESS_MAIN
