// SPDX-License-Identifier: GPL-2.0
/* The forms of call frame information that are special to x86-64. */
#include <dwarf.h>
#include <string.h>
#include <sys/ucontext.h>

#include "arch/arch.h"

const struct sonde_unwind_rule arch_entry_rule = {
	.kind = SONDE_RULE_OFFSET,
	.base = SONDE_DWARF_SP,
	.offset = 8,
};

/* + (((rip & 15) >= addend) << 3) */
bool arch_is_plt_expression(const uint8_t *code, size_t size, int16_t *addend)
{
	static const uint8_t head[] = { DW_OP_breg16, 0, DW_OP_lit15,
					DW_OP_and };
	static const uint8_t tail[] = { DW_OP_ge, DW_OP_lit3, DW_OP_shl,
					DW_OP_plus };

	if (size != sizeof(head) + 1 + sizeof(tail) ||
	    memcmp(code, head, sizeof(head)) != 0 ||
	    memcmp(code + sizeof(head) + 1, tail, sizeof(tail)) != 0)
		return false;
	*addend = (int16_t)(code[sizeof(head)] - DW_OP_lit0);
	return *addend >= 0 && *addend < 16;
}

/* It loads the interrupted rsp from the ucontext_t on top of the stack. */
bool arch_is_signal_cfa(const struct sonde_unwind_rule *cfa)
{
	return cfa->kind == SONDE_RULE_LOAD && cfa->base == SONDE_DWARF_SP &&
	       cfa->offset == offsetof(ucontext_t, uc_mcontext.gregs[REG_RSP]);
}
