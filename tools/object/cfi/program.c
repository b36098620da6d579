// SPDX-License-Identifier: GPL-2.0
/* Interprets DWARF's call frame instructions, and turns each row into a rule. */
#include "object/cfi/program.h"

#include <dwarf.h>
#include <sys/param.h>

#include "arch/arch.h"

#define OPERAND_BITS 0x3f
#define UNKNOWN ((struct sonde_unwind_rule){ .kind = SONDE_RULE_UNKNOWN })

static uint8_t take_byte(struct cfi_bytes *bytes)
{
	if (bytes->at < bytes->end)
		return *bytes->at++;
	bytes->bad = true;
	return 0;
}

static uint64_t take_fixed(struct cfi_bytes *bytes, unsigned int size)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < size; i++)
		value |= (uint64_t)take_byte(bytes) << 8 * i;
	return value;
}

static uint64_t take_leb(struct cfi_bytes *bytes, bool is_signed)
{
	uint64_t value = 0;

	for (unsigned int shift = 0; shift < 64;) {
		uint8_t byte = take_byte(bytes);

		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift < 64)
			value |= ~0ull << shift;
		return value;
	}
	bytes->bad = true;
	return 0;
}

uint64_t cfi_uleb(struct cfi_bytes *bytes)
{
	return take_leb(bytes, false);
}

uint64_t cfi_number(struct cfi_bytes *bytes, uint8_t encoding)
{
	switch (encoding & 0xf) {
	case DW_EH_PE_sdata4:
		return (int32_t)take_fixed(bytes, 4);
	case DW_EH_PE_udata4:
		return take_fixed(bytes, 4);
	case DW_EH_PE_absptr:
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return take_fixed(bytes, 8);
	case DW_EH_PE_sdata2:
		return (int16_t)take_fixed(bytes, 2);
	case DW_EH_PE_udata2:
		return take_fixed(bytes, 2);
	case DW_EH_PE_uleb128:
		return take_leb(bytes, false);
	case DW_EH_PE_sleb128:
		return take_leb(bytes, true);
	default:
		bytes->bad = true;
		return 0;
	}
}

static struct cfi_bytes take_block(struct cfi_bytes *bytes)
{
	uint64_t size = cfi_uleb(bytes);

	if (size > (size_t)(bytes->end - bytes->at)) {
		bytes->bad = true;
		size = 0;
	}
	bytes->at += size;
	return (struct cfi_bytes){ bytes->at - size, bytes->at, bytes->bad };
}

static bool take_if(struct cfi_bytes *bytes, uint8_t op)
{
	if (bytes->at == bytes->end || *bytes->at != op)
		return false;
	bytes->at++;
	return true;
}

static bool is_done(const struct cfi_bytes *bytes)
{
	return bytes->at == bytes->end && !bytes->bad;
}

static bool fits_32(uint64_t value)
{
	return (int64_t)value == (int32_t)value;
}

static struct sonde_unwind_rule cfa_expression(struct cfi_bytes code)
{
	uint8_t base = take_byte(&code) - DW_OP_breg0;
	uint64_t offset = take_leb(&code, true), addend = 0;
	struct sonde_unwind_rule cfa = { .kind = SONDE_RULE_OFFSET,
					 .base = base,
					 .offset = (int32_t)offset };

	if (take_if(&code, DW_OP_deref)) {
		if (take_if(&code, DW_OP_plus_uconst))
			addend = cfi_uleb(&code);
		cfa.kind = SONDE_RULE_LOAD;
		cfa.addend = (int16_t)addend;
	} else if (!is_done(&code)) {
		cfa.kind = SONDE_RULE_PLT;
		if (!arch_is_plt_expression(code.at, code.end - code.at,
					    &cfa.addend))
			return UNKNOWN;
		code.at = code.end;
	}
	if (!is_done(&code) || !fits_32(offset) || addend > INT16_MAX)
		return UNKNOWN;
	return cfa;
}

static struct cfi_location *location_of(struct cfi_state *state,
					uint64_t number)
{
	switch (number) {
	case SONDE_DWARF_AUX:
		return &state->aux;
	case SONDE_DWARF_FP:
		return &state->fp;
	case SONDE_DWARF_SP:
		return &state->sp;
	case SONDE_DWARF_RA:
		return &state->ra;
	default:
		return NULL;
	}
}

static void set_location(struct cfi_program *p, uint64_t number, int how,
			 uint64_t value)
{
	struct cfi_location *location = location_of(&p->state, number);

	if (location)
		*location = (struct cfi_location){
			fits_32(value) ? how : CFI_ELSEWHERE, (int32_t)value
		};
}

static void restore(struct cfi_program *p, uint64_t number)
{
	struct cfi_location *location = location_of(&p->state, number);
	struct cfi_state initial = p->cie->initial;

	if (location)
		*location = *location_of(&initial, number);
}

static uint64_t take_factored(struct cfi_program *p, bool is_signed)
{
	return take_leb(&p->code, is_signed) * (uint64_t)p->cie->data_factor;
}

/* A function that realigns its stack saves registers relative to its frame pointer. */
static void set_expression(struct cfi_program *p, uint64_t number)
{
	struct cfi_bytes code = take_block(&p->code);
	bool from_fp = take_if(&code, DW_OP_breg0 + SONDE_DWARF_FP);
	uint64_t offset = take_leb(&code, true);

	set_location(p, number,
		     from_fp && is_done(&code) ? CFI_AT_FP : CFI_ELSEWHERE,
		     offset);
}

/* The instructions whose first operand is the register that they describe. */
static void describe(struct cfi_program *p, uint8_t op, uint64_t number)
{
	bool is_signed = op == DW_CFA_offset_extended_sf ||
			 op == DW_CFA_val_offset_sf;
	uint64_t value;

	switch (op) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		set_location(p, number, CFI_AT_CFA,
			     take_factored(p, is_signed));
		break;
	case DW_CFA_GNU_negative_offset_extended:
		set_location(p, number, CFI_AT_CFA, -take_factored(p, false));
		break;
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		/* Go states the default: the caller's sp is the CFA. */
		value = take_factored(p, is_signed);
		set_location(p, number,
			     number == SONDE_DWARF_SP && !value ? CFI_SAME :
								  CFI_ELSEWHERE,
			     0);
		break;
	case DW_CFA_restore_extended:
		restore(p, number);
		break;
	case DW_CFA_undefined:
		set_location(p, number, CFI_UNDEFINED, 0);
		break;
	case DW_CFA_same_value:
		set_location(p, number, CFI_SAME, 0);
		break;
	case DW_CFA_register:
		value = cfi_uleb(&p->code);
		set_location(p, number,
			     value == number ? CFI_SAME : CFI_IN_REGISTER,
			     value);
		break;
	case DW_CFA_expression:
		set_expression(p, number);
		break;
	case DW_CFA_val_expression:
		take_block(&p->code);
		set_location(p, number, CFI_ELSEWHERE, 0);
		break;
	default:
		p->code.bad = true;
	}
}

static void set_cfa(struct cfi_program *p, uint64_t base, uint64_t offset)
{
	p->state.cfa = (struct sonde_unwind_rule){
		.kind = fits_32(offset) ? SONDE_RULE_OFFSET :
					  SONDE_RULE_UNKNOWN,
		.base = MIN(base, UINT8_MAX),
		.offset = (int32_t)offset,
	};
}

/* Changes the base or the offset alone, which only a plain CFA allows. */
static void adjust_cfa(struct cfi_program *p, uint64_t base, uint64_t offset)
{
	if (p->state.cfa.kind == SONDE_RULE_OFFSET)
		set_cfa(p, base, offset);
	else
		p->state.cfa = UNKNOWN;
}

static void execute(struct cfi_program *p, uint8_t op)
{
	const struct sonde_unwind_rule *cfa = &p->state.cfa;
	uint64_t base;

	switch (op) {
	case DW_CFA_nop:
		break;
	case DW_CFA_def_cfa:
		base = cfi_uleb(&p->code);
		set_cfa(p, base, cfi_uleb(&p->code));
		break;
	case DW_CFA_def_cfa_sf:
		base = cfi_uleb(&p->code);
		set_cfa(p, base, take_factored(p, true));
		break;
	case DW_CFA_def_cfa_register:
		adjust_cfa(p, cfi_uleb(&p->code), cfa->offset);
		break;
	case DW_CFA_def_cfa_offset:
		adjust_cfa(p, cfa->base, cfi_uleb(&p->code));
		break;
	case DW_CFA_def_cfa_offset_sf:
		adjust_cfa(p, cfa->base, take_factored(p, true));
		break;
	case DW_CFA_def_cfa_expression:
		p->state.cfa = cfa_expression(take_block(&p->code));
		break;
	case DW_CFA_remember_state:
		if (p->depth < CFI_REMEMBERED)
			p->remembered[p->depth++] = p->state;
		else
			p->code.bad = true;
		break;
	case DW_CFA_restore_state:
		if (p->depth)
			p->state = p->remembered[--p->depth];
		else
			p->code.bad = true;
		break;
	case DW_CFA_GNU_args_size:
		cfi_uleb(&p->code);
		break;
	default:
		describe(p, op, cfi_uleb(&p->code));
	}
}

void cfi_program_start(struct cfi_program *p, const struct cfi_cie *cie,
		       struct cfi_bytes code)
{
	p->cie = cie;
	p->code = code;
	p->state = cie->initial;
	p->depth = 0;
}

uint64_t cfi_program_step(struct cfi_program *p)
{
	while (p->code.at < p->code.end && !p->code.bad) {
		uint8_t op = *p->code.at++, operand = op & OPERAND_BITS;
		uint64_t advance = 0;

		if (op - operand == DW_CFA_advance_loc)
			advance = operand;
		else if (op - operand == DW_CFA_offset)
			set_location(p, operand, CFI_AT_CFA,
				     take_factored(p, false));
		else if (op - operand == DW_CFA_restore)
			restore(p, operand);
		else if (op >= DW_CFA_advance_loc1 && op <= DW_CFA_advance_loc4)
			advance = take_fixed(&p->code,
					     1 << (op - DW_CFA_advance_loc1));
		else
			execute(p, op);
		advance *= p->cie->code_factor;
		if (advance && !p->code.bad)
			return advance;
	}
	return UINT64_MAX;
}

static bool encode_saved(const struct cfi_location *location, __s16 *offset,
			 __u8 *flags, uint8_t from_fp)
{
	if (location->how == CFI_SAME || location->how == CFI_UNDEFINED)
		return true;
	if (location->value != (int16_t)location->value)
		return false;
	if (location->how == CFI_AT_FP)
		*flags |= from_fp;
	else if (location->how != CFI_AT_CFA || !location->value)
		return false;
	*offset = (__s16)location->value;
	return true;
}

struct sonde_unwind_rule cfi_program_rule(const struct cfi_program *p)
{
	const struct cfi_state *state = &p->state;
	struct sonde_unwind_rule rule = state->cfa;

	if (p->code.bad)
		return UNKNOWN;
	if (state->ra.how == CFI_UNDEFINED)
		return (struct sonde_unwind_rule){ .kind = SONDE_RULE_END };
	if (p->cie->signal && arch_is_signal_cfa(&rule))
		return (struct sonde_unwind_rule){ .kind = SONDE_RULE_SIGNAL };
	if (rule.kind < SONDE_RULE_OFFSET || state->sp.how != CFI_SAME ||
	    rule.base >= SONDE_UNWIND_REGISTERS)
		return UNKNOWN;
	if (state->ra.how == CFI_IN_REGISTER &&
	    (uint32_t)state->ra.value < SONDE_UNWIND_REGISTERS)
		rule.return_in = 1 + state->ra.value;
	else if (state->ra.how != CFI_AT_CFA ||
		 state->ra.value != SONDE_UNWIND_RA_OFFSET)
		return UNKNOWN;
	if (!encode_saved(&state->fp, &rule.fp, &rule.flags,
			  SONDE_RULE_FP_FROM_FP))
		return UNKNOWN;
	/* So few frames depend on aux that the rule is useful without it. */
	encode_saved(&state->aux, &rule.aux, &rule.flags,
		     SONDE_RULE_AUX_FROM_FP);
	return rule;
}
