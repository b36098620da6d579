/* SPDX-License-Identifier: GPL-2.0 */
/* What the stepper's files share. */
#ifndef STEPPER_SESSION_H
#define STEPPER_SESSION_H

#include <linux/filter.h>

#include "program/program.h"
#include "stepper.h"

#define CPUS 2
/* In slots and registers that nothing has written. It is no valid value. */
#define JUNK 0xa5c3e1f7d9b5c3e1

/* An operand's memory: @at bytes into the frame, or else an address. */
struct grant {
	bool in_frame;
	bool read, write;
	bool callees; /* its parameter or result */
	struct sonde_type type;
	uintptr_t at;
	size_t bytes;
};

/* A bytecode instruction, or with an @op of 0 the code before the first. */
struct source {
	u16 op;
	u32 start; /* of its eBPF */
	const void *helper;
	u32 arguments; /* of @helper, with the context */
	u32 grant_count;
	struct grant *grants;
};

/**
 * struct function - a translated function
 * @sources: its prologue's, then each instruction's
 * @source_count: how many
 * @origins: for each of @insns its source, or NULL past the body
 * @frame_bytes: of its slots
 * @has_result: in the first of them
 * @len: of @insns
 * @insns: the code, which is all that the module passes to step_function()
 */
struct function {
	struct source *sources;
	u32 source_count;
	const struct source **origins;
	u32 frame_bytes;
	bool has_result;
	u32 len;
	struct bpf_insn insns[];
};

/**
 * struct session - the host's counterpart of struct sonde_loaded
 * @run: first, so that a context leads here
 * @program: kept, to check accesses against
 * @targets: of its code
 * @array_memory: each array's
 * @cpu_blocks: each CPU's
 * @functions: by number
 * @ctx: of the hit in progress, as are the rest
 * @frames: where in @ctx the frames of the calls in progress start
 * @depth: calls in progress
 * @steps: eBPF instructions
 * @allowed: the work that the hit may do at most
 * @records: that have been read from the rings, by all hits
 * @hits: so far
 */
struct session {
	struct sonde_run run;
	struct sonde_program program;
	struct sonde_targets targets;
	void **array_memory;
	void *cpu_blocks[CPUS];
	struct function **functions;

	struct sonde_ctx *ctx;
	size_t frames[SONDE_MAX_NESTING + 2];
	u32 depth;
	long steps;
	long allowed;
	u64 records;
	u64 hits;
};

/* Abort, and say why, unless @test holds. */
#define REQUIRE(test, ...) ((test) ? (void)0 : breach(__VA_ARGS__))
__attribute__((noreturn)) __printf(1, 2) void breach(const char *format, ...);

static inline size_t access_bytes(const struct bpf_insn *insn)
{
	return BPF_SIZE(insn->code) == BPF_DW ? sizeof(u64) : sizeof(u32);
}

static inline void *helper_of(const struct bpf_insn *insn)
{
	return (void *)(SHIM_CALL_BASE + insn->imm);
}

/* code.c */
void check_code(const struct function *function);
/* How many arguments a helper takes. It must be one that @source may call. */
u32 helper_arguments(const struct source *source, const void *helper);

/* step.c */
unsigned int step_function(const void *ctx, const struct bpf_insn *insns);
void check_steps(const struct session *s);

/* access.c. Frames are poisoned, but for a helper's operands during its call. */
void find_sources(struct session *s, struct sonde_translator *t, u32 number);
void free_sources(struct function *function);
u64 load_checked(const struct session *s, const struct source *source,
		 uintptr_t address, size_t bytes);
void store_checked(const struct session *s, const struct source *source,
		   uintptr_t address, size_t bytes, u64 value);
void expose_operands(const struct session *s, const struct source *source,
		     bool exposed);
void spoil_locals(const struct session *s, const struct function *function);
void check_inputs(const struct session *s, const struct source *source);
void check_locals(const struct session *s, const struct function *function,
		  bool returns);
bool value_is_valid(const u64 *value, struct sonde_type type);

/* rows.c */
struct helper_call {
	u16 op;
	u32 count; /* of @args */
	const u64 *args;
	u32 rows; /* in all arrays, before the call */
};

void before_helper(const struct session *s, struct helper_call *call);
/* @end is what the helper returned. Its operands must still be exposed. */
void check_row(const struct session *s, const struct helper_call *call,
	       int end);

/* audit.c */
void poison_gaps(const struct session *s, u32 number, size_t bytes);
void hold_locks(struct session *s, u64 which, bool held);
void audit_hit(struct session *s, struct hit *hit);
void audit_arrays(const struct session *s);

#endif
