# SPDX-License-Identifier: GPL-2.0

sonde-arch := frame_pointer.o insn.o kernel_stack.o orc.o safe_read.o user_stack.o
