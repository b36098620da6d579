// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a file's unwind table from .eh_frame and .debug_frame. A CIE (common
 * information entry) holds what several FDEs (frame description entries) share,
 * and each FDE describes one range of code.
 */
#include "object/cfi/cfi.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>
#include <sys/param.h>

#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"
#include "object/cfi/program.h"
#include "object/elf/elffile.h"

#define MAX_ROWS (1 << 24)
#define MAX_SPANS (1 << 22)
#define MAX_CIES (1 << 16)
#define MAX_RULES (1 << 16)
#define MAX_SEGMENTS 64
#define RECENT_BITS 10
/*
 * A shorter gap between FDEs keeps the rule before it. Most gaps are padding,
 * which would cost two rows each; one is where clone() returns, for which glibc
 * has no CFI.
 */
#define MIN_GAP 16
#define ENTRY_BYTES 64

/* The rules that every table has, at these indexes. */
enum {
	CHOICE_NONE,
	CHOICE_UNKNOWN
};

/* A range of code, by file offset. It has an FDE's @code, or else one @rule. */
struct span {
	uint32_t start, end;
	const struct cfi_cie *cie; /* NULL unless it has an FDE */
	union {
		struct cfi_bytes code;
		struct sonde_unwind_rule rule;
	};
};

struct section {
	Elf_Data *data;
	uint64_t address;
	bool eh;
	struct map cies;
	Dwarf_Off last_offset;
	const struct cfi_cie *last_cie;
};

struct builder {
	struct arena arena;
	Elf *elf;
	VEC(GElf_Phdr) segments;
	VEC(struct span) spans;
	VEC(struct sonde_unwind_rule) rules;
	struct map choices; /* the index of each rule */
	uint16_t recent[1 << RECENT_BITS]; /* a cache of @choices */
	struct text starts, chosen; /* the columns of the table */
	uint16_t last_choice;
	size_t rows;
};

static uint16_t add_rule(struct builder *b,
			 const struct sonde_unwind_rule *rule)
{
	uint16_t next = b->rules.count;
	void **slot;

	if (b->rules.count == MAX_RULES)
		return CHOICE_UNKNOWN;
	slot = map_slot(&b->arena, &b->choices, rule, sizeof(*rule));
	if (!*slot) {
		*slot = arena_dup(&b->arena, &next);
		vec_push(&b->arena, &b->rules, *rule);
	}
	return *(uint16_t *)*slot;
}

static uint16_t choose(struct builder *b, struct sonde_unwind_rule rule)
{
	const uint64_t mix = 0x9e3779b97f4a7c15;
	uint64_t words[2];
	uint16_t *recent;

	memcpy(words, &rule, sizeof(words));
	recent = &b->recent[(words[0] * mix + words[1]) * mix >>
			    (64 - RECENT_BITS)];
	if (memcmp(&b->rules.items[*recent], &rule, sizeof(rule)) != 0)
		*recent = add_rule(b, &rule);
	return *recent;
}

static void add_row(struct builder *b, uint32_t start, uint16_t choice)
{
	if (choice == b->last_choice)
		return;
	text_add(&b->starts, &start, sizeof(start));
	text_add(&b->chosen, &choice, sizeof(choice));
	b->last_choice = choice;
	b->rows++;
}

/* Sets the span's offsets, if the addresses are those of code in the file. */
static bool locate(const struct builder *b, struct span *span, uint64_t address,
		   uint64_t size)
{
	vec_for_each(at, &b->segments) {
		uint64_t skip = address - at->p_vaddr;

		if (skip >= at->p_filesz)
			continue;
		span->start = at->p_offset + skip;
		span->end = span->start + MIN(size, at->p_filesz - skip);
		return size;
	}
	return false;
}

static bool read_augmentation(struct cfi_cie *cie, const Dwarf_CIE *entry)
{
	struct cfi_bytes data = { .at = entry->augmentation_data };
	const char *letter = entry->augmentation;

	cie->sized = *letter == 'z';
	if (!cie->sized)
		return !*letter;
	if (!data.at || data.at > entry->initial_instructions)
		return false;
	data.end = entry->initial_instructions;
	while (*++letter && !data.bad) {
		if (*letter == 'S')
			cie->signal = true;
		else if (data.at == data.end || !strchr("RLP", *letter))
			return false;
		else if (*letter == 'R')
			cie->encoding = *data.at++;
		else if (*letter == 'P')
			cfi_number(&data, *data.at++);
		else
			data.at++;
	}
	return !data.bad;
}

static void read_cie(struct builder *b, struct section *section,
		     Dwarf_Off offset, const Dwarf_CIE *entry)
{
	struct cfi_cie cie = { .code_factor = entry->code_alignment_factor,
			       .data_factor = entry->data_alignment_factor };
	struct cfi_bytes code = { .at = entry->initial_instructions,
				  .end = entry->initial_instructions_end };
	struct cfi_program program;

	if (entry->return_address_register != SONDE_DWARF_RA ||
	    section->cies.count >= MAX_CIES || !read_augmentation(&cie, entry))
		return;
	cfi_program_start(&program, &cie, code);
	if (cfi_program_step(&program) != UINT64_MAX || program.code.bad)
		return;
	cie.initial = program.state;
	*map_slot(&b->arena, &section->cies, &offset, sizeof(offset)) =
		arena_dup(&b->arena, &cie);
}

static const struct cfi_cie *find_cie(struct builder *b,
				      struct section *section, Dwarf_Off offset)
{
	if (!section->last_cie || section->last_offset != offset) {
		section->last_offset = offset;
		section->last_cie = *map_slot(&b->arena, &section->cies,
					      &offset, sizeof(offset));
	}
	return section->last_cie;
}

static uint64_t take_address(const struct section *section,
			     struct cfi_bytes *bytes, uint8_t encoding)
{
	uint64_t here = section->address +
			(bytes->at - (const uint8_t *)section->data->d_buf);
	uint64_t value = cfi_number(bytes, encoding);

	if ((encoding & 0xf0) == DW_EH_PE_pcrel)
		return here + value;
	bytes->bad |= encoding & 0xf0;
	return value;
}

static void read_fde(struct builder *b, struct section *section,
		     const Dwarf_FDE *entry)
{
	struct span span = { .cie = find_cie(b, section, entry->CIE_pointer),
			     .code = { .at = entry->start,
				       .end = entry->end } };
	uint64_t address, size, skip;

	if (!span.cie)
		return;
	address = take_address(section, &span.code, span.cie->encoding);
	size = cfi_number(&span.code, span.cie->encoding);
	skip = span.cie->sized ? cfi_uleb(&span.code) : 0;
	/* Linkers give the address 0 to code that they discarded. */
	if (span.code.bad || skip > (size_t)(span.code.end - span.code.at) ||
	    !address || !locate(b, &span, address, size))
		return;
	span.code.at += skip;
	vec_push(&b->arena, &b->spans, span);
}

static void read_entries(struct builder *b, struct section section)
{
	const unsigned char *ident = (void *)elf_getident(b->elf, NULL);
	Dwarf_Off offset = 0, next = 0;
	Dwarf_CFI_Entry entry;

	for (; section.data && b->spans.count < MAX_SPANS; offset = next) {
		int result = dwarf_next_cfi(ident, section.data, section.eh,
					    offset, &next, &entry);

		/* After a bad entry, libdw may still know where the next is. */
		if (result > 0 || next <= offset || next > section.data->d_size)
			break;
		if (!result && dwarf_cfi_cie_p(&entry))
			read_cie(b, &section, offset, &entry.cie);
		else if (!result)
			read_fde(b, &section, &entry.fde);
	}
}

/* Finds .eh_frame as the runtime does: a file need not have section headers. */
static struct section eh_frame_by_segment(Elf *elf)
{
	struct section index = {}, frames = { .eh = true };
	struct cfi_bytes bytes = {};
	const uint8_t *head;
	GElf_Phdr segment;

	if (!elffile_segment(elf, PT_GNU_EH_FRAME, &segment))
		return frames;
	index.address = segment.p_vaddr;
	index.data = elffile_loaded(elf, index.address, 12);
	if (!index.data || index.data->d_size < 4)
		return frames;
	/* A version, the encodings of three fields, and the first of these. */
	head = index.data->d_buf;
	bytes.at = head + 4;
	bytes.end = head + index.data->d_size;
	frames.address = take_address(&index, &bytes, head[1]);
	if (!bytes.bad)
		frames.data = elffile_loaded(elf, frames.address, SIZE_MAX);
	return frames;
}

static void read_sections(struct builder *b)
{
	struct section eh = { .eh = true }, debug = {};
	GElf_Shdr header = {};

	eh.data = elffile_section_data(b->elf, ".eh_frame", &header);
	eh.address = header.sh_addr;
	read_entries(b, eh.data ? eh : eh_frame_by_segment(b->elf));
	/* Go has only this, beside an .eh_frame for any C that it links. */
	debug.data = elffile_section_data(b->elf, ".debug_frame", &header);
	read_entries(b, debug);
}

/* Adds a span with one rule, cut short where it would overlap another. */
static void add_fallback(struct builder *b, uint64_t address, uint64_t size,
			 struct sonde_unwind_rule rule)
{
	struct span span = { .rule = rule };

	if (!locate(b, &span, address, size))
		return;
	vec_for_each(other, &b->spans)
		if (other->end > span.start)
			span.end = MIN(span.end, other->start);
	if (span.end > span.start)
		vec_push(&b->arena, &b->spans, span);
}

/* Adds rules for PLT stubs, since only GNU's linkers write CFI for them. */
static void describe_stubs(struct builder *b)
{
	GElf_Shdr section;

	for (__auto_type plt = elffile_plt_sections(b->elf); plt->name; plt++)
		if (elffile_section(b->elf, plt->name, &section) &&
		    section.sh_size > plt->header)
			add_fallback(b, section.sh_addr + plt->header,
				     section.sh_size - plt->header, plt->rule);
}

/* The entry point is the outermost frame, but ld.so's CFI does not say so. */
static void describe_entry(struct builder *b)
{
	const struct sonde_unwind_rule end = { .kind = SONDE_RULE_END };
	struct span entry;
	GElf_Phdr loader;
	GElf_Ehdr file;
	GElf_Shdr text;

	if (!gelf_getehdr(b->elf, &file) || !file.e_entry ||
	    !locate(b, &entry, file.e_entry, 1))
		return;
	/* Older linkers give a library the start of its code as an entry. */
	if (file.e_type == ET_DYN &&
	    !elffile_segment(b->elf, PT_INTERP, &loader) &&
	    elffile_section(b->elf, ".text", &text) &&
	    text.sh_addr == file.e_entry)
		return;
	vec_for_each(span, &b->spans) {
		if (span->start == entry.start) {
			span->cie = NULL;
			span->rule = end;
		}
	}
	add_fallback(b, file.e_entry, ENTRY_BYTES, end);
}

static int by_start(const void *left, const void *right)
{
	const struct span *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return (a->end < b->end) - (a->end > b->end);
}

static void add_span(struct builder *b, const struct span *span)
{
	struct cfi_program program;

	if (!span->cie) {
		add_row(b, span->start, choose(b, span->rule));
		return;
	}
	cfi_program_start(&program, span->cie, span->code);
	for (uint32_t at = span->start; at < span->end;) {
		uint64_t size = cfi_program_step(&program);

		if (b->rows >= MAX_ROWS) {
			add_row(b, at, CHOICE_UNKNOWN);
			return;
		}
		add_row(b, at, choose(b, cfi_program_rule(&program)));
		at += MIN(size, span->end - at);
	}
}

static void add_spans(struct builder *b)
{
	uint32_t end = 0;

	choose(b, (struct sonde_unwind_rule){ .kind = SONDE_RULE_UNKNOWN });
	vec_sort(&b->spans, by_start);
	vec_for_each(span, &b->spans) {
		if (span->start < end)
			continue;
		if (span->start - end >= MIN_GAP)
			add_row(b, end, CHOICE_NONE);
		add_span(b, span);
		end = span->end;
	}
	add_row(b, end, CHOICE_NONE);
}

static void read_segments(struct builder *b)
{
	GElf_Phdr at;

	for (int i = 0; gelf_getphdr(b->elf, i, &at); i++)
		if (at.p_type == PT_LOAD && (at.p_flags & PF_X) &&
		    at.p_offset <= UINT32_MAX &&
		    at.p_filesz <= UINT32_MAX - at.p_offset &&
		    b->segments.count < MAX_SEGMENTS)
			vec_push(&b->arena, &b->segments, at);
}

struct cfi_table cfi_read(struct arena *arena, Elf *elf)
{
	struct builder b = { .elf = elf, .last_choice = CHOICE_NONE };
	struct cfi_table table = {};

	if (!elffile_is_native(elf))
		return table;
	read_segments(&b);
	read_sections(&b);
	describe_stubs(&b);
	describe_entry(&b);
	add_rule(&b, &(struct sonde_unwind_rule){ .kind = SONDE_RULE_NONE });
	if (b.spans.count)
		add_spans(&b);
	if (b.rows) {
		table.starts =
			arena_copy(arena, b.starts.data, b.starts.length);
		table.choices =
			arena_copy(arena, b.chosen.data, b.chosen.length);
		table.rules = arena_copy(arena, b.rules.items,
					 b.rules.count * sizeof(*table.rules));
		table.row_count = b.rows;
		table.rule_count = b.rules.count;
	}
	text_free(&b.starts);
	text_free(&b.chosen);
	arena_free(&b.arena);
	return table;
}

const struct sonde_unwind_rule *cfi_find(const struct cfi_table *table,
					 uint64_t offset)
{
	static const struct sonde_unwind_rule none;
	size_t low = 0, high = table->row_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (table->starts[middle] <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &table->rules[table->choices[low - 1]] : &none;
}
