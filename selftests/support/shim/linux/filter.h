/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SHIM_FILTER_H
#define SHIM_FILTER_H

#include <linux/bpf.h>

#include "shim.h"

#define SHIM_INSN(code_, dst, src, off_, imm_) \
	((struct bpf_insn){ (code_), (dst), (src), (off_), (s32)(imm_) })

#define BPF_ALU64_REG(op, dst, src) \
	SHIM_INSN(BPF_ALU64 | (op) | BPF_X, dst, src, 0, 0)
#define BPF_ALU64_IMM(op, dst, imm) SHIM_INSN(BPF_ALU64 | (op), dst, 0, 0, imm)
#define BPF_MOV64_REG(dst, src) BPF_ALU64_REG(BPF_MOV, dst, src)
#define BPF_MOV64_IMM(dst, imm) BPF_ALU64_IMM(BPF_MOV, dst, imm)
#define BPF_MOV32_IMM(dst, imm) SHIM_INSN(BPF_ALU | BPF_MOV, dst, 0, 0, imm)
#define BPF_LD_IMM64(dst, imm)             \
	SHIM_INSN(BPF_DW, dst, 0, 0, imm), \
		SHIM_INSN(0, 0, 0, 0, (u64)(imm) >> 32)
#define BPF_LDX_MEM(size, dst, src, off) \
	SHIM_INSN(BPF_LDX | (size) | BPF_MEM, dst, src, off, 0)
#define BPF_STX_MEM(size, dst, src, off) \
	SHIM_INSN(BPF_STX | (size) | BPF_MEM, dst, src, off, 0)
#define BPF_ST_MEM(size, dst, off, imm) \
	SHIM_INSN(BPF_ST | (size) | BPF_MEM, dst, 0, off, imm)
#define BPF_ATOMIC_OP(size, op, dst, src, off) \
	SHIM_INSN(BPF_STX | (size) | BPF_ATOMIC, dst, src, off, op)
#define BPF_JMP_REG(op, dst, src, off) \
	SHIM_INSN(BPF_JMP | (op) | BPF_X, dst, src, off, 0)
#define BPF_JMP_IMM(op, dst, imm, off) \
	SHIM_INSN(BPF_JMP | (op), dst, 0, off, imm)
#define BPF_JMP32_IMM(op, dst, imm, off) \
	SHIM_INSN(BPF_JMP32 | (op), dst, 0, off, imm)
#define BPF_JMP_A(off) SHIM_INSN(BPF_JMP | BPF_JA, 0, 0, off, 0)
#define BPF_EXIT_INSN() SHIM_INSN(BPF_JMP | BPF_EXIT, 0, 0, 0, 0)

/* As in the kernel, a call holds the distance from one fixed function. */
#define SHIM_CALL_BASE ((uintptr_t)get_random_u64)
#define BPF_EMIT_CALL(function)                \
	SHIM_INSN(BPF_JMP | BPF_CALL, 0, 0, 0, \
		  (uintptr_t)(function)-SHIM_CALL_BASE)

#endif
