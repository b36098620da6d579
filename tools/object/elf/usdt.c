// SPDX-License-Identifier: GPL-2.0
#include "object/elf/usdt.h"

#include <ctype.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "object/elf/elffile.h"

#define NT_STAPSDT 3
#define NOT_UNDERSTOOD "its form is not known"

/* Operands are parted by spaces, but there may be some inside parentheses. */
static void split_operands(struct arena *arena, struct usdt_mark *mark,
			   const char *text)
{
	while (*(text += strspn(text, " "))) {
		size_t length = strcspn(text, " (");

		if (text[length] == '(')
			length += strcspn(text + length, ")");
		length += strcspn(text + length, " ");
		vec_push(arena, &mark->operands,
			 arena_strndup(arena, text, length));
		text += length;
	}
}

static const char *take_text(const char **at, const char *end)
{
	const char *text = *at, *nul = memchr(text, '\0', end - text);

	if (!nul || !binary_name_is_clean(text))
		return NULL;
	*at = nul + 1;
	return text;
}

/*
 * A note has three addresses and three strings. The second address is where
 * .stapsdt.base was at link time; if that has moved, so has all the rest.
 */
static void read_note(const struct binary *binary, const char *at, size_t size,
		      uint64_t base, struct usdt_marks *list)
{
	size_t width = binary->is_64bit ? 8 : 4;
	const char *end = at + size, *operands;
	uint64_t words[3] = {}, moved;
	struct usdt_mark mark = {};

	if (size < ARRAY_SIZE(words) * width)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++, at += width)
		memcpy(&words[i], at, width);
	mark.provider = take_text(&at, end);
	mark.name = take_text(&at, end);
	operands = take_text(&at, end);
	if (!operands)
		return;
	moved = base && words[1] ? base - words[1] : 0;
	mark.address = words[0] + moved;
	mark.semaphore = words[2] ? words[2] + moved : 0;
	split_operands(binary->arena, &mark, operands);
	vec_push(binary->arena, &list->marks, mark);
}

void usdt_read(const struct binary *binary, struct usdt_marks *list)
{
	GElf_Shdr notes, base;
	Elf_Data *data = elffile_data(
		elffile_section(binary->elf, ".note.stapsdt", &notes));
	size_t next = 0, name, content;
	GElf_Nhdr note;

	if (!elffile_section(binary->elf, ".stapsdt.base", &base))
		base.sh_addr = 0;
	while (data &&
	       (next = gelf_getnote(data, next, &note, &name, &content))) {
		const char *bytes = data->d_buf;

		if (note.n_type == NT_STAPSDT &&
		    note.n_namesz == sizeof("stapsdt") &&
		    !memcmp(bytes + name, "stapsdt", sizeof("stapsdt")))
			read_note(binary, bytes + content, note.n_descsz,
				  base.sh_addr, list);
	}
}

uint64_t usdt_semaphore_at(const struct binary *binary, uint64_t address)
{
	struct usdt_marks list = {};

	if (binary_byte(binary, binary_offset(binary, address, PF_X)) ==
	    USDT_NOP)
		usdt_read(binary, &list);
	vec_for_each(mark, &list.marks)
		if (mark->address == address && mark->semaphore)
			return binary_offset(binary, mark->semaphore, PF_W);
	return 0;
}

/* In the order of struct pt_regs; of 64, 32, 16 and 8 bits, and the high 8. */
static const char *const registers[][5] = {
	{ "r15", "r15d", "r15w", "r15b" },
	{ "r14", "r14d", "r14w", "r14b" },
	{ "r13", "r13d", "r13w", "r13b" },
	{ "r12", "r12d", "r12w", "r12b" },
	{ "rbp", "ebp", "bp", "bpl" },
	{ "rbx", "ebx", "bx", "bl", "bh" },
	{ "r11", "r11d", "r11w", "r11b" },
	{ "r10", "r10d", "r10w", "r10b" },
	{ "r9", "r9d", "r9w", "r9b" },
	{ "r8", "r8d", "r8w", "r8b" },
	{ "rax", "eax", "ax", "al", "ah" },
	{ "rcx", "ecx", "cx", "cl", "ch" },
	{ "rdx", "edx", "dx", "dl", "dh" },
	{ "rsi", "esi", "si", "sil" },
	{ "rdi", "edi", "di", "dil" },
	[19] = { "rsp", "esp", "sp", "spl" },
};

static bool take(const char **at, const char *text)
{
	*at += strspn(*at, " ");
	if (strncmp(*at, text, strlen(text)) != 0)
		return false;
	*at += strlen(text);
	return true;
}

static bool take_register(const char **at, struct usdt_register *found)
{
	static const uint8_t bits[] = { 64, 32, 16, 8, 8 };

	for (size_t word = 0; word < ARRAY_SIZE(registers); word++) {
		for (size_t i = 0; i < ARRAY_SIZE(bits); i++) {
			const char *name = registers[word][i], *next = *at;

			if (!name || !take(&next, "%") || !take(&next, name) ||
			    isalnum((unsigned char)*next))
				continue;
			*found = (struct usdt_register){ word, bits[i],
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
		     struct usdt_operand *operand)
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
			 struct usdt_operand *operand)
{
	operand->memory = true;
	if (**at != '(' && !take_sum(arena, at, operand))
		return false;
	if (!take(at, "("))
		return true;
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

/* size: ["-"] DIGITS ["f"] "@", which the oldest headers leave out */
static const char *take_size(const char **at, struct usdt_operand *operand)
{
	char *end;
	long size = strtol(*at, &end, 10);

	operand->size = 8;
	end += *end == 'f';
	if (*end != '@')
		return NULL;
	if (size < -8 || size > 8 || __builtin_popcountl(labs(size)) != 1)
		return "it is not 1, 2, 4 or 8 bytes long";
	operand->size = labs(size);
	operand->is_signed = size < 0;
	*at = end + 1;
	return NULL;
}

/* operand: [size] (REGISTER | "$" sum | address) */
const char *usdt_parse(struct arena *arena, const char *text,
		       struct usdt_operand *operand)
{
	const char *problem;
	bool good;

	*operand = (struct usdt_operand){};
	problem = take_size(&text, operand);
	if (problem)
		return problem;
	if (take(&text, "%fs:") || take(&text, "%gs:"))
		return "it is a thread-local variable";
	if (take(&text, "%xmm") || take(&text, "%st"))
		return "it is in a floating-point register";
	if (take(&text, "$"))
		good = take_sum(arena, &text, operand);
	else
		good = take_register(&text, &operand->base) ||
		       take_address(arena, &text, operand);
	return good && !*text ? NULL : NOT_UNDERSTOOD;
}

const char *usdt_dashed(struct arena *arena, const char *name)
{
	struct buffer dashed = {};

	while (*name) {
		bool pair = name[0] == '_' && name[1] == '_';

		buffer_add(arena, &dashed, pair ? "-" : name, 1);
		name += 1 + pair;
	}
	return buffer_text(&dashed);
}
