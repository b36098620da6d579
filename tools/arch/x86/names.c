// SPDX-License-Identifier: GPL-2.0
/* What x86-64 is called by the kernel, compilers, ELF and the dynamic loader. */
#include <elf.h>

#include "arch/arch.h"

const char arch_name[] = "x86_64";
const char arch_family[] = "x86";
const char arch_triplet[] = "x86_64-linux-gnu";
const char arch_kconfig[] = "X86_64";

const char *const arch_macros[] = {
	"__amd64",
	"__amd64__",
	"__x86_64",
	"__x86_64__",
	"__WCHAR_MAX__=0x7fffffff",
	"__WCHAR_MIN__=(-0x7fffffff - 1)",
	NULL,
};

const uint16_t arch_elf_machine = EM_X86_64;
const uint16_t arch_elf_compat_machine = EM_386;

/* glibc's FLAG_X8664_LIB64 | FLAG_ELF_LIBC6 */
const uint32_t arch_ld_cache_flags = 0x303;
