/* SPDX-License-Identifier: GPL-2.0 */
/* From a program's tables to native code. Process context. */
#ifndef SONDE_PROGRAM_H
#define SONDE_PROGRAM_H

#include <linux/errno.h>

#include "runtime/context.h"

#define SONDE_NO_TABLE (~0u)

struct sonde_text_entry {
	u32 size; /* with the NUL */
	u32 word; /* where it is among the padded texts */
	u32 end; /* of the characters that it and the earlier texts take */
};

struct sonde_function {
	u32 first_insn;
	u32 first_slot;
	u32 first_operand;
	u32 frame_bytes;
	u32 entry_work; /* charged when it is entered */
	u32 deepest; /* bytes of its frame and its callees' */
	u32 deeper; /* the same with one more call allowed */
	bool only_sets_elements; /* unless it faults, it has no other effect */
};

struct sonde_call_edge {
	u32 caller, callee;
};

/**
 * struct sonde_program - a program while it is being loaded
 * @tables: the module's own copies, by name too
 * @counts: of their entries
 * @limits: the session's
 * @reason: where a failure is explained
 * @inline_pids: the session's pids are those in struct task_struct
 * @info: for each function
 * @text_info: for each text
 * @slot_offsets: of each slot, in its frame
 * @calls: every CALL, with @call_count
 * @text_words: of all texts, padded
 * @uses: SONDE_USES_*
 */
struct sonde_program {
	union {
		void *tables[SONDE_TABLE_END];
		struct {
			const struct sonde_insn *insns;
			const u32 *operands;
			const struct sonde_function_desc *functions;
			const struct sonde_type *slots;
			const s64 *numbers;
			const u32 *texts;
			const char *chars;
			const s64 *globals;
			const struct sonde_array_desc *arrays;
			const struct sonde_probe_desc *probes;
		};
	};
	u32 counts[SONDE_TABLE_END];
	struct sonde_limits limits;
	struct sonde_reason *reason;
	bool inline_pids;

	struct sonde_function *info;
	struct sonde_text_entry *text_info;
	u32 *slot_offsets;
	struct sonde_call_edge *calls;
	u32 call_count;
	size_t text_words;
	u32 uses;
};

#define sonde_entries(program, table) ((program)->counts[SONDE_TABLE_##table])

/* What generated code points into. To size the code, only @arrays is needed. */
struct sonde_targets {
	struct sonde_array *arrays;
	struct sonde_global *globals;
	const s64 *numbers;
	const u64 **texts;
};

/* reason.c. Record why an entry of a table is rejected, and return @err. */
__printf(5, 6) int sonde_refuse(struct sonde_reason *reason, int err, u32 table,
				u32 index, const char *format, ...);
/*
 * Check everything but where the probes attach, and fill in the rest of
 * @program. A program that passes can touch only its own frames and tables, and
 * ends within its budget.
 */
int sonde_verify(struct sonde_program *program);
/* Free what that added, whether it passed or not. */
void sonde_program_release(struct sonde_program *program);

/* layout.c, for verified tables. @bytes is what the frames of a hit need. */
int sonde_lay_out_frames(struct sonde_program *program, size_t *bytes);
size_t sonde_constants_bytes(const struct sonde_program *program);
/* Fill zeroed @memory with the globals, numbers and texts. */
void sonde_constants_init(const struct sonde_program *program, void *memory,
			  struct sonde_targets *targets);

/*
 * translate.c. Returns how many eBPF instructions a function takes, or an
 * error, and writes them to @out unless it is NULL.
 */
struct sonde_translator *sonde_translator_create(struct sonde_program *program);
void sonde_translator_destroy(struct sonde_translator *t);
int sonde_translate(struct sonde_translator *t, u32 function,
		    const struct sonde_targets *targets, struct bpf_insn *out);

/* native.c */
int sonde_native_cost(struct sonde_program *program, struct sonde_array *arrays,
		      u64 *bytes);
int sonde_native_create(struct sonde_program *program,
			const struct sonde_targets *targets,
			struct sonde_code *code, bool *jited);
void sonde_native_destroy(struct sonde_code *code, u32 count);

#endif
