/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs programs on the host: through the module's verifier and translator, and
 * then one eBPF instruction at a time, with the module's helpers.
 *
 * In the kernel nothing checks the translator's output, so everything is checked
 * here, and the first breach aborts with its reason:
 *
 *	code.c		it is eBPF that the kernel's compiler and interpreter take
 *	step.c		it reads only registers that are set, and pays for its steps
 *	access.c	it, and its helpers, touch only their instruction's operands
 *	rows.c		helpers fault and give results only as uapi/opcodes.h says
 *	audit.c		a hit leaves locks, rings and arrays in order
 */
#ifndef STEPPER_H
#define STEPPER_H

#include <stdbool.h>

#include "uapi/sonde.h"

struct bpf_insn;
struct session;

enum hit_kind {
	HIT_PLAIN,
	HIT_CONTENDED, /* an NMI's, on top of a handler that holds locks */
	HIT_ALONE, /* as begin and end handlers run */
	HIT_KINDS
};

/**
 * struct hit - one run of a probe's handler
 * @probe: in: its index
 * @kind: in
 * @cpu: in: any number
 * @args: in: as ARG gives them. The first also says which locks are contended.
 * @record: in: called with @data for each record that was printed, unless NULL
 * @data: in
 * @error: out: the fault that nothing rescued, if any
 */
struct hit {
	unsigned int probe;
	enum hit_kind kind;
	unsigned int cpu;
	__u64 args[SONDE_MAX_ARGS + 1];
	void (*record)(const struct sonde_record *record, void *data);
	void *data;
	struct sonde_error error;
};

/* Of all sessions so far. */
struct stepper_figures {
	unsigned long loads, accepted, hits;
	unsigned long out_of_work; /* hits */
	unsigned long runs[SONDE_OP_END];
	unsigned long faults[SONDE_OP_END]; /* of helpers, that can be rescued */
	double steps_per_work; /* the most, in one hit */
	double effort_per_work; /* the most, in one call of a helper */
	unsigned int costliest; /* that helper's opcode */
};

extern struct stepper_figures stepper_figures;
/* For the stepper's own test: may change each instruction before it is checked. */
extern void (*stepper_tamper)(struct bpf_insn *insn);
/* Likewise: the rows that helpers are held to. */
extern struct sonde_opcode_row stepper_rows[SONDE_OP_END];

/*
 * As SONDE_IOC_LOAD, with @budget for SONDE_WORK, or the module's own if it is
 * 0. Returns 0 or an errno: EDQUOT for what would take more than 4 MB.
 */
int stepper_load(struct session **session, struct sonde_load *load,
		 long budget);
void stepper_hit(struct session *session, struct hit *hit);
void stepper_unload(struct session *session);

/*
 * Verify and translate a program of any size, and throw the code away. Returns
 * 0 or an errno, and says what that took in basic blocks and in bytes.
 */
int stepper_weigh(struct sonde_load *load, __u64 *effort, __u64 *bytes);

/* NULL for a number that is no opcode. */
const char *stepper_opcode_name(unsigned int op);
void stepper_print_figures(void);

#endif
