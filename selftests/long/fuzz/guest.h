/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the fuzzer that runs in a guest. */
#ifndef GUEST_H
#define GUEST_H

#include "selftests/long/torture/common.h"

#define IOCTLS (_IOC_NR(SONDE_IOC_GLOBALS) + 1)

/* What all episodes have done, in memory that they share. */
struct figures {
	__u64 episodes, cut_short, mutants, mutants_loaded, started, balanced;
	__u64 calls[IOCTLS], successes[IOCTLS], maps, polls;
	__u64 unprivileged, named, joined;
	__u64 hits, faults, records;
	__u64 opcodes[SONDE_OP_END], kinds[SONDE_PROBE_KINDS];
};

extern struct figures *figures;

/* A page of code, in which any offset starts a function. */
extern int code_fd;

/* guest_program.c: a valid program, with a probe of this kind among others. */
void generate(struct build *b, __u16 kind);
/* Whether an instruction is one that only root may load. */
bool is_privileged_insn(__u16 op, const __u32 *operands);

/* guest_mutate.c */
__u64 odd_number(void);
void mutate_bytes(void *bytes, size_t size);
void mutate_program(struct build *b);

/* guest_calls.c */
struct target {
	int fd;
	const struct build *b;
	bool alone; /* no other thread has it, so its state can be known */
	bool closing; /* its descriptor may come to be /dev/null's */
	bool observer; /* it is not the reader */
	bool scribbled; /* on its rings */
};

/* An ioctl, whose result must be one that uapi/sonde.h allows. */
int checked_call(struct target *target, unsigned long request, void *argument);
/* Any ioctl, mmap or poll, right or wrong. */
void random_call(struct target *target);

#endif
