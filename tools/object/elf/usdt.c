// SPDX-License-Identifier: GPL-2.0
/* Reads the notes in which <sys/sdt.h> describes a program's static probes. */
#include "object/elf/usdt.h"

#include <stdlib.h>
#include <string.h>

#include "object/elf/elffile.h"

#define NT_STAPSDT 3

static void split_operands(struct arena *arena, struct usdt_mark *mark,
			   const char *text)
{
	while (*(text += strspn(text, " "))) {
		size_t length = arch_operand_length(text);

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
 * .stapsdt.base was at link time; if prelinking has moved that, the other two
 * have moved as far.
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
	Elf_Data *data =
		elffile_section_data(binary->elf, ".note.stapsdt", &notes);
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

	if (arch_is_usdt_nop(
		    binary_insn(binary, binary_offset(binary, address, PF_X))))
		usdt_read(binary, &list);
	vec_for_each(mark, &list.marks)
		if (mark->address == address && mark->semaphore)
			return binary_offset(binary, mark->semaphore, PF_W);
	return 0;
}

/* operand: [["-"] DIGITS ["f"] "@"] VALUE. The oldest headers give no size. */
const char *usdt_parse(struct arena *arena, const char *text,
		       struct usdt_operand *operand)
{
	char *end;
	long size = strtol(text, &end, 10);

	*operand = (struct usdt_operand){ .size = 8 };
	end += *end == 'f';
	if (*end == '@') {
		if (size < -8 || size > 8 ||
		    __builtin_popcountl(labs(size)) != 1)
			return "it is not 1, 2, 4 or 8 bytes long";
		operand->size = labs(size);
		operand->is_signed = size < 0;
		text = end + 1;
	}
	return arch_parse_operand(arena, text, &operand->value);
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
