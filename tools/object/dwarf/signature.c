// SPDX-License-Identifier: GPL-2.0
/*
 * Where a function's parameters are at its first instruction.
 *
 * DWARF's own locations hold only after the prologue in unoptimized code, so
 * the calling convention decides. DWARF's locations are used only for functions
 * that need not follow it.
 */
#include <dwarf.h>
#include <string.h>
#include <sys/param.h>

#include "object/dwarf/info.h"

#define MAX_DEPTH 32
/* Bounds the walk of a type: unions of unions have exponentially many parts. */
#define MAX_PARTS (1 << 16)

struct layout {
	struct arch_type type;
	bool unknown; /* DWARF does not say enough */
	unsigned int parts; /* visited so far */
};

static void classify(struct layout *layout, Dwarf_Die *type, uint64_t offset,
		     unsigned int depth);

static void mark(struct layout *layout, uint64_t offset, uint64_t size,
		 enum arch_scalar kind)
{
	layout->type.scalars |= kind;
	for (uint64_t i = offset; i < ARCH_TYPE_BYTES && i - offset < size; i++)
		layout->type.bytes[i] |= kind;
}

static void classify_scalar(struct layout *layout, Dwarf_Die *type,
			    uint64_t offset, uint64_t size)
{
	uint64_t encoding = die_number(type, DW_AT_encoding, 0);
	bool complex = encoding == DW_ATE_complex_float;
	bool real = complex || encoding == DW_ATE_float ||
		    encoding == DW_ATE_decimal_float;
	uint64_t align = MAX(complex ? size / 2 : size, 1);

	layout->type.align = MAX(layout->type.align, align);
	layout->type.misaligned |= offset % align != 0;
	if (!real)
		mark(layout, offset, size, ARCH_INTEGER);
	else if (align <= 8)
		mark(layout, offset, size, ARCH_FLOAT);
	else if (strstr(dwarf_diename(type) ?: "", "long"))
		mark(layout, offset, size, ARCH_LONG_DOUBLE);
	else
		mark(layout, offset, size, ARCH_WIDE_FLOAT);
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

/* A user-provided destructor, or such a constructor that copies or moves. */
static bool is_special_member(Dwarf_Die *method, Dwarf_Die *class)
{
	const char *name = dwarf_diename(method) ?: "";
	const char *own = dwarf_diename(class) ?: "";
	Dwarf_Die param;

	if (dwarf_tag(method) != DW_TAG_subprogram ||
	    dwarf_hasattr(method, DW_AT_artificial) ||
	    die_number(method, DW_AT_defaulted, 0) == DW_DEFAULTED_in_class)
		return false;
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

static void classify_members(struct layout *layout, Dwarf_Die *type,
			     uint64_t offset, unsigned int depth)
{
	uint64_t passing = die_number(type, DW_AT_calling_convention, 0), bit;
	Dwarf_Die child, inner;

	layout->type.by_reference |= passing == DW_CC_pass_by_reference;
	die_for_each_child(&child, type) {
		uint64_t bits = die_number(&child, DW_AT_bit_size, 0);

		layout->parts++;
		if (die_number(&child, DW_AT_virtuality, 0)) {
			layout->type.by_reference = true;
		} else if (!passing && is_special_member(&child, type)) {
			/* gcc omits how a class is passed, so infer it. */
			if (dwarf_hasattr(&child, DW_AT_deleted))
				layout->unknown = true;
			else
				layout->type.by_reference = true;
		}
		if (!die_member_offset(&child, &bit))
			continue;
		layout->type.align =
			MAX(layout->type.align,
			    die_number(&child, DW_AT_alignment, 0));
		if (bits)
			mark(layout, offset + bit / 8, (bit % 8 + bits + 7) / 8,
			     ARCH_INTEGER);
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
	for (uint64_t at = 0;
	     at < size && (!at || offset + at < ARCH_TYPE_BYTES); at += step)
		classify(layout, &element, offset + at, depth + 1);
}

/* gcc lists no members for a transparent union of pointers, as accept() takes. */
static bool is_transparent(Dwarf_Die *type, uint64_t size)
{
	return dwarf_tag(type) == DW_TAG_union_type && size > 1 &&
	       !dwarf_haschildren(type);
}

static void classify(struct layout *layout, Dwarf_Die *type, uint64_t offset,
		     unsigned int depth)
{
	Dwarf_Word size;
	Dwarf_Die peeled;

	if (depth > MAX_DEPTH || ++layout->parts > MAX_PARTS ||
	    dwarf_peel_type(type, &peeled)) {
		layout->unknown = true;
		return;
	}
	layout->type.align = MAX(layout->type.align,
				 die_number(&peeled, DW_AT_alignment, 0));
	if (dwarf_tag(&peeled) == DW_TAG_array_type)
		classify_array(layout, &peeled, offset, depth);
	else if (dwarf_aggregate_size(&peeled, &size))
		layout->unknown = true;
	else if (die_is_composite(&peeled) && !is_transparent(&peeled, size))
		classify_members(layout, &peeled, offset, depth);
	else
		classify_scalar(layout, &peeled, offset, size);
}

/* Returns false if DWARF does not say enough about how @die is passed. */
static bool describe_type(Dwarf_Die *die, struct arch_type *type)
{
	struct layout layout = {};
	Dwarf_Die peeled;

	classify(&layout, die, 0, 0);
	*type = layout.type;
	type->composite = !dwarf_peel_type(die, &peeled) &&
			  die_is_composite(&peeled);
	return type->by_reference ||
	       (!layout.unknown && !dwarf_aggregate_size(die, &type->size));
}

struct reading {
	struct arena *arena;
	struct debug_function *signature;
	Dwarf_Addr entry;
	bool standard; /* the function follows the calling convention */
	struct arch_call call;
	bool unknown; /* a value's location is unknown, so later ones' are too */
};

static void locate_by_convention(struct reading *r, struct debug_value *value,
				 bool is_result)
{
	struct arch_location at = { .kind = ARCH_UNKNOWN };
	struct arch_type type;

	if (!r->unknown && describe_type(&value->type, &type))
		at = is_result ? arch_locate_result(&r->call, &type) :
				 arch_locate_param(&r->call, &type);
	r->unknown = at.kind == ARCH_UNKNOWN;
	memcpy(value->words, at.words, sizeof(value->words));
	if (r->unknown && is_result)
		value->why = "DWARF does not say how it is returned";
	else if (r->unknown)
		value->why =
			"DWARF does not say how it, an earlier parameter or the result is passed";
	else if (at.kind == ARCH_IN_FLOAT_REGISTERS)
		value->why = "it is in a floating-point register";
	else if (at.indirect)
		value->location = VALUE_INDIRECT;
	else
		value->location = at.kind == ARCH_ON_STACK ? VALUE_STACK :
							     VALUE_REGISTERS;
}

static int argument_in(const Dwarf_Op *op)
{
	if (op->atom < DW_OP_reg0 || op->atom > DW_OP_reg31)
		return ARCH_NO_WORD;
	return arch_argument_in(op->atom - DW_OP_reg0);
}

static void locate_by_dwarf(Dwarf_Die *param, Dwarf_Addr entry,
			    struct debug_value *value)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *ops;
	size_t count;

	/* Only DW_FORM_sdata is ever negative, and this extends its sign. */
	if (!dwarf_formudata(dwarf_attr(param, DW_AT_const_value, &attribute),
			     (Dwarf_Word *)&value->constant)) {
		value->location = VALUE_CONSTANT;
	} else if (dwarf_getlocation_addr(dwarf_attr(param, DW_AT_location,
						     &attribute),
					  entry, &ops, &count, 1) == 1 &&
		   count == 1 && argument_in(ops) != ARCH_NO_WORD) {
		value->location = VALUE_REGISTERS;
		value->words[0] = argument_in(ops);
		value->words[1] = ARCH_NO_WORD;
	} else {
		value->why =
			"the compiler changed how this function is called, and DWARF does not put it in an argument register";
	}
}

/*
 * gcc renames a function whose signature it changes (.isra, .constprop). clang
 * may silently change that of any optimized static function.
 */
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

static void read_param(struct reading *r, Dwarf_Die *param)
{
	struct debug_value value = { .name = dwarf_diename(param) ?: "" };

	if (!die_type(param, &value.type)) {
		r->unknown = true;
		return;
	}
	if (!binary_name_is_clean(value.name))
		value.name = "";
	if (r->standard)
		locate_by_convention(r, &value, false);
	else
		locate_by_dwarf(param, r->entry, &value);
	vec_push(r->arena, &r->signature->params, value);
}

void debuginfo_signature(struct debuginfo *info, Dwarf_Die *function,
			 uint64_t address, bool clone,
			 struct debug_function *signature)
{
	struct reading r = { .arena = info->arena,
			     .signature = signature,
			     .entry = address,
			     .standard = !clone && follows_abi(function) };
	struct debug_value *result = &signature->result;
	Dwarf_Die child, packed;

	*signature = (struct debug_function){ .result.name = "return" };
	signature->has_result = die_type(function, &result->type);
	if (signature->has_result && r.standard)
		locate_by_convention(&r, result, true);
	else
		result->why =
			"the compiler changed how this function is called, and may have dropped its result";
	die_for_each_child(&child, function) {
		if (dwarf_tag(&child) == DW_TAG_formal_parameter)
			read_param(&r, &child);
		if (dwarf_tag(&child) != DW_TAG_GNU_formal_parameter_pack)
			continue;
		die_for_each_child(&packed, &child)
			read_param(&r, &packed);
	}
}
