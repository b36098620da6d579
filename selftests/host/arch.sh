#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# scripts/check-arch finds x86's words in portable code, and only there.
# shellcheck source=selftests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"

top=$PWD

# check STATUS FILE LINE...: in a tree where that is the only file.
check() {
	rm -rf tree
	mkdir -p tree/{uapi,module,tools} "tree/${2%/*}"
	printf '%s\n' "${@:3}" >"tree/$2"
	try "$top/scripts/check-arch" tree
	expect "$2 has ${*:3}" "$status" "$1"
}

test_planted_words_are_found() {
	local code

	for code in 'x = regs->di;' 'x = state.bp;' 'x = regs->ip;' \
		'x = task_pt_regs(task)->sp;' 'x = regs->r10;' 'find("rax");' \
		'x = R_ESP;' 'x = EM_X86_64;' 'x = EM_386;' 'name = "__x64_sys_read";' \
		'if (in_ia32_syscall())' '#ifdef __x86_64__' '#include <asm/unwind.h>' \
		'x = INT3_INSN_OPCODE;' 'x = rdtsc();'; do
		check 1 module/probe/a.c "$code"
	done
	check 1 uapi/a.h '#define SONDE_RBP 6'
	check 1 tools/arch/arch.h 'extern int arch_rsp;'
	check 1 tools/library/a.stp 'function f() { return register("rdi") }'
	check 1 tools/library/d/a.d 'inline int x = uregs[R_RAX];'
}

test_error_has_file_line_and_word() {
	check 1 tools/base/a.c '/*' ' * rbx' ' */' 'int x;' 'f("rdi"); /* rsi */'
	expect "errors" "$(wc -l <out)" 1
	expect_in out "^tools/base/a.c:5: error: 'rdi' "
}

test_architecture_folders_are_exempt() {
	local file

	for file in module/arch/x86/a.c tools/arch/x86/a.c uapi/arch/x86.h \
		tools/library/x86/a.stp; do
		check 0 "$file" 'x = regs->di + EM_X86_64;'
	done
}

test_comments_are_exempt() {
	check 0 tools/base/a.c '/* rax */ int x; // rbx'
	check 0 tools/library/a.stp '# rax'
}

test_strings_do_not_start_comments() {
	check 1 tools/base/a.c 'glob("%s/*"); x = EM_X86_64;'
	check 1 tools/base/a.c "f('\"'); /* \" */ x = EM_X86_64;"
	check 1 tools/library/a.stp 'printf("%#x", register("rax"))'
}

test_lookalikes_are_allowed() {
	check 0 module/probe/a.c '#include <asm/syscall.h>' \
		'uint32_t trip = walk->ip + response + IPPROTO_ESP + 0x86;'
}

run_cases
