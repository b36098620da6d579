// SPDX-License-Identifier: GPL-2.0
/* Parses x86 operands in AT&T syntax, such as "-8(%rbp,%rax,4)". */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "arch/arch.h"
#include "arch/x86/registers.h"

/* The names of a register's low 64, 32, 16 and 8 bits, and of bits 8 to 15. */
static const char *const registers[][5] = {
	[R15] = { "r15", "r15d", "r15w", "r15b" },
	[R14] = { "r14", "r14d", "r14w", "r14b" },
	[R13] = { "r13", "r13d", "r13w", "r13b" },
	[R12] = { "r12", "r12d", "r12w", "r12b" },
	[RBP] = { "rbp", "ebp", "bp", "bpl" },
	[RBX] = { "rbx", "ebx", "bx", "bl", "bh" },
	[R11] = { "r11", "r11d", "r11w", "r11b" },
	[R10] = { "r10", "r10d", "r10w", "r10b" },
	[R9] = { "r9", "r9d", "r9w", "r9b" },
	[R8] = { "r8", "r8d", "r8w", "r8b" },
	[RAX] = { "rax", "eax", "ax", "al", "ah" },
	[RCX] = { "rcx", "ecx", "cx", "cl", "ch" },
	[RDX] = { "rdx", "edx", "dx", "dl", "dh" },
	[RSI] = { "rsi", "esi", "si", "sil" },
	[RDI] = { "rdi", "edi", "di", "dil" },
	[RSP] = { "rsp", "esp", "sp", "spl" },
};

size_t arch_operand_length(const char *text)
{
	size_t length = strcspn(text, " (");

	if (text[length] == '(')
		length += strcspn(text + length, ")");
	return length + strcspn(text + length, " ");
}

static bool take(const char **at, const char *text)
{
	*at += strspn(*at, " ");
	if (strncmp(*at, text, strlen(text)) != 0)
		return false;
	*at += strlen(text);
	return true;
}

static bool take_register(const char **at, struct arch_register *found)
{
	static const uint8_t bits[] = { 64, 32, 16, 8, 8 };

	for (size_t word = 0; word < ARRAY_SIZE(registers); word++) {
		for (size_t i = 0; i < ARRAY_SIZE(bits); i++) {
			const char *name = registers[word][i], *next = *at;

			if (!name || !take(&next, "%") || !take(&next, name) ||
			    isalnum((unsigned char)*next))
				continue;
			*found = (struct arch_register){ word, bits[i],
							 i == 4 ? 8 : 0 };
			*at = next;
			return true;
		}
	}
	return false;
}

static size_t symbol_length(const char *text)
{
	size_t length = 0;

	while (isalnum((unsigned char)text[length]) || text[length] == '_' ||
	       text[length] == '.')
		length++;
	return length;
}

/* sum: ["+" | "-"] (NUMBER | SYMBOL) {("+" | "-") (NUMBER | SYMBOL)} */
static bool take_sum(struct arena *arena, const char **at,
		     struct arch_operand *operand)
{
	uint64_t sum = 0;

	do {
		bool minus = !take(at, "+") && take(at, "-");
		size_t length = symbol_length(*at);
		char *end;

		if (isdigit((unsigned char)**at)) {
			uint64_t number = strtoull(*at, &end, 0);

			sum += minus ? -number : number;
			length = end - *at;
		} else if (length && !minus && !operand->symbol) {
			operand->symbol = arena_strndup(arena, *at, length);
		} else {
			return false;
		}
		*at += length;
	} while (**at == '+' || **at == '-');
	operand->offset = (int64_t)sum;
	return true;
}

/* address: [sum] ["(" [REGISTER] ["," REGISTER ["," SCALE]] ")"] */
static bool take_address(struct arena *arena, const char **at,
			 struct arch_operand *operand)
{
	operand->memory = true;
	if (**at != '(' && !take_sum(arena, at, operand))
		return false;
	if (!take(at, "("))
		return true;
	/* %rip only makes a symbol's address relative, so it is left out. */
	if (take(at, "%rip"))
		return operand->symbol && take(at, ")");
	if (!take_register(at, &operand->base) && **at != ',')
		return false;
	if (!take(at, ","))
		return take(at, ")");
	if (!take_register(at, &operand->index))
		return false;
	operand->scale = 1;
	if (take(at, ",")) {
		*at += strspn(*at, " ");
		if (!**at || !strchr("1248", **at))
			return false;
		operand->scale = *(*at)++ - '0';
	}
	return take(at, ")");
}

/* operand: REGISTER | "$" sum | address */
const char *arch_parse_operand(struct arena *arena, const char *text,
			       struct arch_operand *operand)
{
	bool good;

	*operand = (struct arch_operand){};
	if (take(&text, "%fs:") || take(&text, "%gs:"))
		return "it is a thread-local variable";
	if (take(&text, "%xmm") || take(&text, "%st"))
		return "it is in a floating-point register";
	if (take(&text, "$"))
		good = take_sum(arena, &text, operand);
	else
		good = take_register(&text, &operand->base) ||
		       take_address(arena, &text, operand);
	return good && !*text ? NULL : "its form is not known";
}
