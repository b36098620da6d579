// SPDX-License-Identifier: GPL-2.0
/* Lays out a program's frames and constants in memory. */
#include <linux/sched.h>

#include "program/program.h"
#include "store/value.h"

#define MAX_FRAME_BYTES (1 << 30)
/* Chains of calls are followed for this many steps in all, or to this length. */
#define EXACT_STEPS (1 << 20)
#define EXACT_FRAMES 32

/* Integers first, where an instruction's offset reaches them. */
static void lay_out_frame(struct sonde_program *program, u32 function)
{
	struct sonde_function *info = &program->info[function];
	u32 end = info->first_slot + program->functions[function].slots;
	u32 pass, slot;

	for (pass = 0; pass < 2; pass++) {
		for (slot = info->first_slot; slot < end; slot++) {
			struct sonde_type type = program->slots[slot];

			if ((type.kind != SONDE_INT) != pass)
				continue;
			program->slot_offsets[slot] = info->frame_bytes;
			info->frame_bytes +=
				sonde_type_words(type) * sizeof(u64);
		}
	}
	info->deepest = info->deeper = info->frame_bytes;
}

/* Allow one more level of calls. False if that changes nothing. */
static bool deepen(struct sonde_program *program, size_t *most)
{
	bool grew = false;
	u32 i;

	for (i = 0; i < program->call_count; i++) {
		const struct sonde_call_edge *call = &program->calls[i];
		struct sonde_function *caller = &program->info[call->caller];

		caller->deeper =
			max(caller->deeper,
			    caller->frame_bytes +
				    program->info[call->callee].deepest);
	}
	for (i = 0; i < sonde_entries(program, FUNCTIONS); i++) {
		struct sonde_function *info = &program->info[i];

		grew |= info->deeper != info->deepest;
		info->deepest = info->deeper;
		*most = max_t(size_t, *most, info->deepest);
	}
	return grew;
}

static u32 deepest_callee(const struct sonde_program *program)
{
	u32 most = 0, i;

	for (i = 0; i < program->call_count; i++)
		most = max(most,
			   program->info[program->calls[i].callee].deepest);
	return most;
}

/*
 * The bytes of the deepest chain of calls. Each level looks at every call, so
 * where there are very many of both, a chain is cut into equal pieces and each
 * taken at its worst.
 */
static size_t deepest_chain(struct sonde_program *program)
{
	/* The call that is one too many has written its arguments already. */
	u32 frames = program->limits.maxnesting + 2;
	u32 steps = program->call_count + sonde_entries(program, FUNCTIONS) + 1;
	u32 pieces = DIV_ROUND_UP(frames, max_t(u32, EXACT_STEPS / steps,
						EXACT_FRAMES));
	size_t bytes = 0;

	for (frames = DIV_ROUND_UP(frames, pieces); frames > 1; frames--) {
		if (!deepen(program, &bytes) || bytes > MAX_FRAME_BYTES)
			return bytes;
		cond_resched();
	}
	return bytes + (size_t)(pieces - 1) * deepest_callee(program);
}

int sonde_lay_out_frames(struct sonde_program *program, size_t *bytes)
{
	u32 i;

	for (i = 0; i < sonde_entries(program, FUNCTIONS); i++)
		lay_out_frame(program, i);
	*bytes = deepest_chain(program);
	if (*bytes > MAX_FRAME_BYTES)
		return sonde_refuse(
			program->reason, -E2BIG, SONDE_NO_TABLE, 0,
			"its local variables take over %u bytes; lower MAXNESTING or MAXSTRINGLEN",
			MAX_FRAME_BYTES);
	return 0;
}

size_t sonde_constants_bytes(const struct sonde_program *program)
{
	return sonde_entries(program, GLOBALS) * sizeof(struct sonde_global) +
	       sonde_entries(program, NUMBERS) * sizeof(s64) +
	       sonde_entries(program, TEXTS) * sizeof(u64 *) +
	       program->text_words * sizeof(u64);
}

void sonde_constants_init(const struct sonde_program *program, void *memory,
			  struct sonde_targets *targets)
{
	struct sonde_global *globals = memory;
	s64 *numbers = (s64 *)(globals + sonde_entries(program, GLOBALS));
	const u64 **texts =
		(const u64 **)(numbers + sonde_entries(program, NUMBERS));
	u64 *words = (u64 *)(texts + sonde_entries(program, TEXTS));
	u32 i;

	for (i = 0; i < sonde_entries(program, GLOBALS); i++)
		atomic64_set(&globals[i].value, program->globals[i]);
	for (i = 0; i < sonde_entries(program, NUMBERS); i++)
		numbers[i] = program->numbers[i];
	for (i = 0; i < sonde_entries(program, TEXTS); i++) {
		const struct sonde_text_entry *text = &program->text_info[i];

		texts[i] = words + text->word;
		if (!i || text->end != text[-1].end)
			memcpy(words + text->word,
			       program->chars + program->texts[i], text->size);
	}
	targets->globals = globals;
	targets->numbers = numbers;
	targets->texts = texts;
}
