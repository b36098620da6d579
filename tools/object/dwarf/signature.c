// SPDX-License-Identifier: GPL-2.0
/*
 * Where a function's parameters are at its first instruction.
 *
 * DWARF's own locations hold only after the prologue in unoptimized code, so
 * the System V ABI decides. They are used for functions that need not follow it.
 */
#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#include "object/dwarf/info.h"

#define INTEGER_REGISTERS 6
#define FLOAT_REGISTERS 8
#define MAX_DEPTH 32
/* Unions of unions have exponentially many. */
#define MAX_PARTS (1 << 16)

#define IN_FLOAT_REGISTER "it is in a floating-point register"

/* In rising order: of two in the same eight bytes, the later wins. */
enum word_class {
	CLASS_NONE,
	CLASS_FLOAT,
	CLASS_INTEGER
};

struct layout {
	uint64_t size;
	uint64_t align;
	enum word_class words[2];
	bool memory;
	bool x87;
	bool by_reference; /* a C++ object that cannot be copied bit by bit */
	bool unknown;
	unsigned int parts; /* looked at so far */
};

static void classify(struct layout *layout, Dwarf_Die *type, uint64_t offset,
		     unsigned int depth);

static void mark(struct layout *layout, uint64_t offset, uint64_t size,
		 enum word_class class)
{
	for (uint64_t i = offset / 8; i < 2 && i * 8 < offset + size; i++)
		layout->words[i] = MAX(layout->words[i], class);
}

static void classify_scalar(struct layout *layout, Dwarf_Die *type,
			    uint64_t offset, uint64_t size)
{
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);
	bool complex = encoding == DW_ATE_complex_float;
	bool real = complex || encoding == DW_ATE_float ||
		    encoding == DW_ATE_decimal_float;
	uint64_t align = MAX(complex ? size / 2 : size, 1);

	layout->align = MAX(layout->align, align);
	layout->memory |= offset % align != 0;
	if (real && align > 8 && strstr(dwarf_diename(type) ?: "", "long"))
		layout->x87 = true;
	else if (real && align > 8)
		layout->unknown = true;
	mark(layout, offset, size, real ? CLASS_FLOAT : CLASS_INTEGER);
}

static bool refers_to(Dwarf_Die *param, Dwarf_Die *class)
{
	Dwarf_Die type;

	return die_type(param, &type) && !dwarf_peel_type(&type, &type) &&
	       (dwarf_tag(&type) == DW_TAG_reference_type ||
		dwarf_tag(&type) == DW_TAG_rvalue_reference_type) &&
	       die_type(&type, &type) && !dwarf_peel_type(&type, &type) &&
	       !strcmp(dwarf_diename(&type) ?: "", dwarf_diename(class) ?: "");
}

/* A destructor, or a constructor that copies or moves. */
static bool is_special(Dwarf_Die *method, Dwarf_Die *class)
{
	const char *name = dwarf_diename(method) ?: "";
	const char *own = dwarf_diename(class) ?: "";
	Dwarf_Die param;

	if (*name == '~')
		return true;
	if (strlen(name) != strcspn(own, "<") ||
	    strncmp(name, own, strlen(name)) != 0)
		return false;
	die_for_each_child(&param, method)
		if (dwarf_tag(&param) == DW_TAG_formal_parameter &&
		    !dwarf_hasattr(&param, DW_AT_artificial))
			return refers_to(&param, class);
	return false;
}

/* gcc does not say how a class is passed, so its methods have to. */
static void classify_method(struct layout *layout, Dwarf_Die *method,
			    Dwarf_Die *class)
{
	if (dwarf_hasattr(method, DW_AT_artificial) ||
	    die_number(method, DW_AT_defaulted, 0) == DW_DEFAULTED_in_class ||
	    !is_special(method, class))
		return;
	if (dwarf_hasattr(method, DW_AT_deleted))
		layout->unknown = true;
	else
		layout->by_reference = true;
}

static void classify_members(struct layout *layout, Dwarf_Die *type,
			     uint64_t offset, unsigned int depth)
{
	uint64_t passing = die_number(type, DW_AT_calling_convention, 0), bit;
	Dwarf_Die child, inner;

	layout->by_reference |= passing == DW_CC_pass_by_reference;
	die_for_each_child(&child, type) {
		uint64_t bits = die_number(&child, DW_AT_bit_size, 0);

		layout->parts++;
		if (die_number(&child, DW_AT_virtuality, 0))
			layout->by_reference = true;
		else if (dwarf_tag(&child) == DW_TAG_subprogram && !passing)
			classify_method(layout, &child, type);
		if (!die_member_offset(&child, &bit))
			continue;
		layout->align = MAX(layout->align,
				    die_number(&child, DW_AT_alignment, 0));
		if (bits)
			mark(layout, offset + bit / 8, (bit % 8 + bits + 7) / 8,
			     CLASS_INTEGER);
		else if (die_type(&child, &inner))
			classify(layout, &inner, offset + bit / 8, depth + 1);
	}
}

static void classify_array(struct layout *layout, Dwarf_Die *type,
			   uint64_t offset, unsigned int depth)
{
	Dwarf_Word size, step;
	Dwarf_Die element;

	layout->unknown |= dwarf_hasattr(type, DW_AT_GNU_vector);
	if (dwarf_aggregate_size(type, &size) || !die_type(type, &element) ||
	    dwarf_aggregate_size(&element, &step) || !step)
		return;
	for (uint64_t at = 0; at < MIN(size, 16); at += step)
		classify(layout, &element, offset + at, depth + 1);
}

/* gcc gives a transparent union of pointers, as accept() takes, no members. */
static bool is_transparent(Dwarf_Die *type, uint64_t size)
{
	return dwarf_tag(type) == DW_TAG_union_type && size > 1 &&
	       !dwarf_haschildren(type);
}

static void classify(struct layout *layout, Dwarf_Die *type, uint64_t offset,
		     unsigned int depth)
{
	Dwarf_Word size;
	Dwarf_Die bare;

	if (depth > MAX_DEPTH || ++layout->parts > MAX_PARTS ||
	    dwarf_peel_type(type, &bare)) {
		layout->unknown = true;
		return;
	}
	layout->align =
		MAX(layout->align, die_number(&bare, DW_AT_alignment, 0));
	if (dwarf_tag(&bare) == DW_TAG_array_type)
		classify_array(layout, &bare, offset, depth);
	else if (dwarf_aggregate_size(&bare, &size))
		layout->unknown = true;
	else if (die_is_composite(&bare) && !is_transparent(&bare, size))
		classify_members(layout, &bare, offset, depth);
	else
		classify_scalar(layout, &bare, offset, size);
}

static struct layout layout_of(Dwarf_Die *type)
{
	struct layout layout = { .align = 8 };

	classify(&layout, type, 0, 0);
	if (layout.by_reference)
		return (struct layout){ .size = 8,
					.align = 8,
					.words = { CLASS_INTEGER },
					.by_reference = true };
	layout.unknown |= dwarf_aggregate_size(type, &layout.size) != 0;
	layout.memory |= layout.size > 16;
	return layout;
}

/* What the parameters so far have taken. */
struct passing {
	int integers;
	int floats;
	uint64_t stack; /* in words */
	bool lost;
};

static void lose(struct debug_value *value, const char *why)
{
	value->place = VALUE_LOST;
	value->why = why;
}

static int count_words(const struct layout *layout, enum word_class class)
{
	return (layout->words[0] == class) + (layout->words[1] == class);
}

static void take_registers(struct passing *p, const struct layout *layout,
			   struct debug_value *value)
{
	value->place = VALUE_REGISTERS;
	for (int i = 0; i < 2; i++)
		value->words[i] = layout->words[i] == CLASS_INTEGER ?
					  p->integers++ :
					  VALUE_HIDDEN;
	p->floats += count_words(layout, CLASS_FLOAT);
	if (!count_words(layout, CLASS_INTEGER) &&
	    count_words(layout, CLASS_FLOAT))
		lose(value, IN_FLOAT_REGISTER);
}

static void place_param(struct passing *p, struct debug_value *value)
{
	struct layout layout = layout_of(&value->type);

	p->lost |= layout.unknown;
	if (p->lost) {
		lose(value,
		     "DWARF does not tell how it, an earlier parameter or the result is passed");
		return;
	}
	if (layout.memory || layout.x87 ||
	    p->integers + count_words(&layout, CLASS_INTEGER) >
		    INTEGER_REGISTERS ||
	    p->floats + count_words(&layout, CLASS_FLOAT) > FLOAT_REGISTERS) {
		p->stack = roundup(p->stack, layout.align / 8);
		value->place = VALUE_STACK;
		value->words[0] = INTEGER_REGISTERS + (int)p->stack;
		p->stack += howmany(layout.size, 8);
	} else {
		take_registers(p, &layout, value);
	}
	if (layout.by_reference)
		value->place = VALUE_POINTED_AT;
}

/* The caller makes room for a large result, and passes its address first. */
static void place_result(struct passing *p, struct debug_value *value)
{
	struct layout layout = layout_of(&value->type);
	Dwarf_Die bare;

	dwarf_peel_type(&value->type, &bare);
	p->lost = layout.unknown ||
		  (layout.x87 && !layout.memory && die_is_composite(&bare));
	if (p->lost) {
		lose(value, "DWARF does not tell how it is returned");
	} else if (layout.x87 && !die_is_composite(&bare)) {
		lose(value, IN_FLOAT_REGISTER);
	} else if (layout.memory || layout.by_reference) {
		value->place = VALUE_POINTED_AT;
		p->integers++;
	} else {
		take_registers(&(struct passing){}, &layout, value);
	}
}

static int argument_in(const Dwarf_Op *op)
{
	/* rdi, rsi, rdx, rcx, r8 and r9 */
	static const uint8_t numbers[INTEGER_REGISTERS] = { 5, 4, 1, 2, 8, 9 };

	for (int i = 0; i < INTEGER_REGISTERS; i++)
		if (op->atom == DW_OP_reg0 + numbers[i])
			return i;
	return VALUE_HIDDEN;
}

static bool read_constant(Dwarf_Die *param, int64_t *constant)
{
	Dwarf_Attribute attribute;

	/* Only DW_FORM_sdata is ever negative, and this extends its sign. */
	return !dwarf_formudata(dwarf_attr(param, DW_AT_const_value,
					   &attribute),
				(Dwarf_Word *)constant);
}

static void locate_param(Dwarf_Die *param, Dwarf_Addr entry,
			 struct debug_value *value)
{
	Dwarf_Attribute location;
	Dwarf_Op *ops;
	size_t count;

	lose(value,
	     "the compiler changed how this function is called, and DWARF does not put it in an argument register");
	if (read_constant(param, &value->constant)) {
		value->place = VALUE_CONSTANT;
	} else if (dwarf_getlocation_addr(dwarf_attr(param, DW_AT_location,
						     &location),
					  entry, &ops, &count, 1) == 1 &&
		   count == 1 && argument_in(ops) != VALUE_HIDDEN) {
		value->place = VALUE_REGISTERS;
		value->words[0] = argument_in(ops);
		value->words[1] = VALUE_HIDDEN;
	}
}

/* gcc renames what it changes. clang freely changes an optimized static one. */
static bool follows_abi(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	const char *producer;
	Dwarf_Die unit;

	if (!dwarf_diecu(function, &unit, NULL, NULL) ||
	    die_number(function, DW_AT_calling_convention, DW_CC_normal) !=
		    DW_CC_normal)
		return false;
	producer =
		dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute)) ?:
			"";
	if (!strncmp(producer, "GNU C", 5) ||
	    !strncmp(producer, "GNU GIMPLE", 10))
		return true;
	if (!strstr(producer, "clang version"))
		return false;
	return dwarf_hasattr_integrate(function, DW_AT_external) ||
	       !(dwarf_hasattr(function, DW_AT_call_all_calls) ||
		 dwarf_hasattr(function, DW_AT_GNU_all_call_sites));
}

struct reading {
	struct debuginfo *info;
	struct debug_function *signature;
	struct passing passing;
	Dwarf_Addr entry;
	bool standard;
};

static void read_param(struct reading *r, Dwarf_Die *param)
{
	struct debug_value value = { .name = dwarf_diename(param) ?: "" };

	if (!die_type(param, &value.type)) {
		r->passing.lost = true;
		return;
	}
	if (!binary_name_is_clean(value.name))
		value.name = "";
	if (r->standard)
		place_param(&r->passing, &value);
	else
		locate_param(param, r->entry, &value);
	vec_push(r->info->arena, &r->signature->params, value);
}

void debuginfo_signature(struct debuginfo *info, Dwarf_Die *function,
			 uint64_t address, bool clone,
			 struct debug_function *signature)
{
	struct reading r = { .info = info,
			     .signature = signature,
			     .entry = address,
			     .standard = !clone && follows_abi(function) };
	struct debug_value *result = &signature->result;
	Dwarf_Die child, packed;

	*signature = (struct debug_function){ .result.name = "return" };
	signature->has_result = die_type(function, &result->type);
	if (signature->has_result && r.standard)
		place_result(&r.passing, result);
	else
		lose(result,
		     "the compiler changed how this function is called, and may have dropped its result");
	die_for_each_child(&child, function) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			read_param(&r, &child);
		if (dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack)
			continue;
		die_for_each_child(&packed, &child)
			read_param(&r, &packed);
	}
}
