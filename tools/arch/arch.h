/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Everything that the tool knows about the processor architecture.
 *
 * Each architecture implements this header in a folder beside it, and the
 * Makefile builds one of them. "Compat" is the kernel's word for the 32-bit
 * programs that a 64-bit kernel can run. Every list ends with a NULL name.
 */
#ifndef SONDE_ARCH_ARCH_H
#define SONDE_ARCH_ARCH_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "uapi/unwind.h"

struct arch_constant {
	const char *name;
	int64_t value;
};

/* Names */

extern const char arch_name[]; /* as uname -m prints it */
extern const char arch_family[]; /* its folder, here and in the library */
extern const char arch_triplet[]; /* Debian's folder of libraries and headers */
extern const char arch_kconfig[]; /* its kernel option, without CONFIG_ */
extern const char *const arch_macros[]; /* that a C preprocessor predefines */

/* Registers */

struct arch_register {
	uint8_t word; /* in struct pt_regs: the operand of SONDE_OP_REGISTER */
	uint8_t bits; /* 0 if there is no register */
	uint8_t shift; /* of its lowest bit, within the word */
};

extern const unsigned int arch_register_count; /* words that scripts may read */
extern const unsigned int arch_register_ip, arch_register_sp; /* their words */

/* By a name that register("NAME") takes. The shift is always 0. */
bool arch_find_register(const char *name, struct arch_register *found);
/* Lists those names, as the hint after an unknown one. */
extern const char arch_register_hint[];
/* The indexes of D's uregs[], such as R_PC. */
extern const struct arch_constant arch_uregs[];

/*
 * The calling convention
 *
 * Arguments are numbered by 64-bit word, as SONDE_OP_ARG numbers them: first the
 * integer registers, and then the words of the stack.
 */

/* The argument word that is in a DWARF register, or ARCH_NO_WORD. */
int arch_argument_in(unsigned int dwarf_register);
/* How many bytes above the stack pointer a word is, on entry to a function. */
unsigned int arch_stack_argument(unsigned int word);
/* Likewise for argument @n, from 0, of a compat function. */
unsigned int arch_compat_argument(unsigned int n);
/* Tells a script's author how to read such an argument. */
extern const char arch_compat_argument_hint[];
/* How much higher the stack pointer is after a return than it was on entry. */
unsigned int arch_return_pop(bool compat);

enum arch_scalar {
	ARCH_INTEGER = 1, /* or a pointer */
	ARCH_FLOAT = 2, /* of up to 8 bytes */
	ARCH_LONG_DOUBLE = 4,
	ARCH_WIDE_FLOAT = 8, /* any other of over 8 bytes */
};

/* No convention passes a larger value in registers. */
#define ARCH_TYPE_BYTES 64

/* A C type, reduced to what decides how it is passed. */
struct arch_type {
	uint64_t size;
	uint64_t align;
	bool composite; /* a struct, union or class */
	bool misaligned; /* it is packed, and some member is not aligned */
	bool by_reference; /* a C++ object that cannot be copied bit by bit */
	uint8_t scalars; /* each enum arch_scalar that it contains */
	uint8_t bytes[ARCH_TYPE_BYTES]; /* the same, for each of its bytes */
};

#define ARCH_NO_WORD (-1)

struct arch_location {
	enum {
		ARCH_UNKNOWN, /* and so are the locations of later parameters */
		ARCH_IN_REGISTERS,
		ARCH_IN_FLOAT_REGISTERS,
		ARCH_ON_STACK,
	} kind;
	bool indirect; /* what is there is the value's address */
	/*
	 * In registers: the word that has each half of the value, or ARCH_NO_WORD;
	 * a result's register is word 0. On the stack: words[0] is the first.
	 */
	int words[2];
};

/* The registers and stack words that a call has used so far. Starts zeroed. */
struct arch_call {
	unsigned int integers;
	unsigned int floats;
	uint64_t stack;
};

/* Locate the result first, if there is one, and then each parameter in order. */
struct arch_location arch_locate_result(struct arch_call *call,
					const struct arch_type *type);
struct arch_location arch_locate_param(struct arch_call *call,
				       const struct arch_type *type);

/* Instructions */

/* The bytes at an address, as many as the longest instruction has. */
struct arch_insn {
	uint8_t bytes[16]; /* zeros past the end of a file */
};

/* Whether it is the no-op that <sys/sdt.h> puts at a static probe. */
bool arch_is_usdt_nop(struct arch_insn insn);
/* Why a uprobe on this instruction could harm the process, or NULL. */
const char *arch_uprobe_hazard(struct arch_insn insn);
/* The same for a return probe, by a function's name without leading '_'. */
const char *arch_uretprobe_hazard(const char *name);

/*
 * An operand in the assembler's syntax, as a USDT note has it: the sum
 * @symbol + @offset + @base + @index * @scale, or with @memory what it points to.
 */
struct arch_operand {
	bool memory;
	const char *symbol; /* or NULL */
	int64_t offset;
	struct arch_register base;
	struct arch_register index;
	unsigned int scale;
};

/* The length of the first of several operands, which may itself hold spaces. */
size_t arch_operand_length(const char *text);
/* Returns NULL, or why a probe cannot read the operand. */
const char *arch_parse_operand(struct arena *arena, const char *text,
			       struct arch_operand *operand);

/* ELF files */

extern const uint16_t arch_elf_machine, arch_elf_compat_machine; /* EM_* */
/* The flags of a native library in /etc/ld.so.cache. */
extern const uint32_t arch_ld_cache_flags;

/* What a dynamic relocation stores in its slot of the GOT. */
enum arch_relocation {
	ARCH_RELOC_OTHER,
	ARCH_RELOC_SYMBOL, /* its symbol's address */
	ARCH_RELOC_IFUNC, /* the result of the resolver at its addend */
};

enum arch_relocation arch_relocation_kind(uint32_t type);

struct arch_plt_section {
	const char *name;
	unsigned int header; /* bytes before its first stub */
	struct sonde_unwind_rule rule; /* for its stubs, which may lack CFI */
};

/* The sections that may hold PLT stubs. @split: the file has a .plt.sec. */
const struct arch_plt_section *arch_plt_sections(bool split);
/* The size of a stub, in a section with this sh_entsize. */
size_t arch_plt_stub_size(uint64_t entry_size);
/* The slot of the GOT that the stub at @address jumps through, or 0. */
uint64_t arch_plt_slot(const uint8_t *stub, size_t size, uint64_t address);

/* Call frame information. uapi/arch/ has the DWARF numbers of registers. */

/* The unwind rule at the first instruction of a function that was called. */
extern const struct sonde_unwind_rule arch_entry_rule;

/*
 * Whether @code, which follows "register + offset" in the DWARF expression for
 * a CFA, is what linkers write for a PLT. Gives the @addend of SONDE_RULE_PLT.
 */
bool arch_is_plt_expression(const uint8_t *code, size_t size, int16_t *addend);
/* Whether a signal frame with this CFA is the kernel's: SONDE_RULE_SIGNAL. */
bool arch_is_signal_cfa(const struct sonde_unwind_rule *cfa);

/*
 * System calls. host/kernel/syscalls.c adds what all architectures share, and
 * its syscall_styles.c includes the architecture's syscall_constants.h.
 */

/* NULL if the system's headers have no such call. */
const char *arch_syscall_name(unsigned int number, bool compat);
/* Lines in the formats of host/kernel/syscalls.txt and syscall_variables.txt. */
const char *arch_syscall_prototypes(void);
const char *arch_syscall_variables(void);
/*
 * Where a compat call has its arguments, or NULL if simply in order. Each has a
 * digit, which is its register, and a '+' if the next has its upper half.
 */
const char *arch_compat_syscall_layout(const char *name);
/* The calls that compat programs can make through socketcall(), from 1 up. */
extern const char *const arch_socketcalls[];

#endif
