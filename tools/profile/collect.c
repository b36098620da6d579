// SPDX-License-Identifier: GPL-2.0
/* From the rows and records of on_cpu.stp to a profile with names. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>

#include "output/text/stack.h"
#include "profile/command.h"
#include "session/rows.h"

#define KNOWN_BITS 13

/* A cache: most frames of a stack are those of many others. */
struct known_frame {
	uint64_t frame;
	uint64_t inner; /* its callee, which shows what kind of address it is */
	uint32_t function;
	bool guessed;
};

static uint32_t name_frame(struct profiler *p, const struct sonde_stack *stack,
			   unsigned int index)
{
	struct frame frame =
		resolve_frame(&p->live.printer.resolver, stack, index);
	const char *name = frame.brief ?: frame.function;
	char label[NAME_MAX + 32];

	/* Bare addresses would split one function into hundreds. */
	if (!name && frame.module && (frame.offset || !index))
		snprintf(label, sizeof(label), "[%s+0x%" PRIx64 "]",
			 basename(frame.module), frame.address - frame.offset);
	else if (!name)
		snprintf(label, sizeof(label), "[%s]",
			 basename(frame.module ?: "unknown"));
	return profile_function(
		&p->profile,
		stack->flags & SONDE_STACK_USER ? PROFILE_USER : PROFILE_KERNEL,
		name ?: label, frame.module);
}

static struct known_frame identify_frame(struct profiler *p,
					 const struct sonde_stack *stack,
					 unsigned int index)
{
	return (struct known_frame){
		.frame = stack->frames[index],
		.inner = index ? stack->frames[index - 1] : 0,
		.function = name_frame(p, stack, index),
		.guessed = frame_is_inexact(&p->live.printer.resolver, stack,
					    index),
	};
}

static struct known_frame frame_at(struct profiler *p,
				   const struct sonde_stack *stack,
				   unsigned int index)
{
	uint64_t frame = stack->frames[index];
	uint64_t inner = index ? stack->frames[index - 1] : 0;
	uint64_t hash = (frame * 31 + inner) * 0x9e3779b97f4a7c15;
	struct known_frame *known;

	/* What lies at a bare address depends on the process, and changes. */
	if (stack->flags & SONDE_STACK_USER && !SONDE_FRAME_HAS_FILE(frame))
		return identify_frame(p, stack, index);
	if (!p->known_frames)
		p->known_frames = arena_array(
			&p->tool->arena, struct known_frame, 1 << KNOWN_BITS);
	known = &p->known_frames[hash >> (64 - KNOWN_BITS)];
	if (!known->function || known->frame != frame || known->inner != inner)
		*known = identify_frame(p, stack, index);
	return *known;
}

void profile_push(struct profiler *p, enum profile_kind kind, const char *name)
{
	vec_push(&p->tool->arena, &p->stack,
		 profile_function(&p->profile, kind, name, NULL));
}

/* What the frames of one stack have turned out to be. */
struct flaws {
	bool inexact, generated, unnamed;
};

static void push_stack(struct profiler *p, const struct sonde_stack *stack,
		       struct flaws *flaws)
{
	const char *mark = stack_mark(stack);
	bool guessing = false;
	char name[32];

	if (mark) {
		snprintf(name, sizeof(name), "[%s]", mark);
		profile_push(p, PROFILE_MARK, name);
	}
	for (unsigned int i = stack->depth; i--;) {
		struct known_frame known = frame_at(p, stack, i);

		vec_push(&p->tool->arena, &p->stack, known.function);
		/* One mark stands for a run of guesses. */
		if (known.guessed && !guessing)
			profile_push(p, PROFILE_MARK, "[inexact]");
		guessing = known.guessed;
		flaws->inexact |= known.guessed;
		if (!(stack->flags & SONDE_STACK_USER) ||
		    SONDE_FRAME_HAS_FILE(known.frame))
			continue;
		flaws->generated = true;
		flaws->unnamed |=
			!p->profile.functions.items[known.function].module;
	}
}

/* What lies beyond the scheduler is there because of the probes. */
static void end_at_scheduler(struct profiler *p)
{
	for (size_t i = p->stack.count; i--;) {
		const struct profile_function *function =
			&p->profile.functions.items[p->stack.items[i]];

		if (function->kind != PROFILE_KERNEL)
			return;
		if (!strcmp(function->name, "__schedule"))
			p->stack.count = i + 1;
	}
}

void profile_count(struct profiler *p, const char *process,
		   const struct sonde_stack *kernel,
		   const struct sonde_stack *user, uint64_t weight)
{
	unsigned int flags = kernel->flags | user->flags;
	struct flaws flaws = {};

	p->stack.count = 0;
	profile_push(p, PROFILE_PROCESS, process);
	push_stack(p, user, &flaws);
	push_stack(p, kernel, &flaws);
	if (p->flags.off_cpu)
		end_at_scheduler(p);
	profile_add(&p->profile, p->stack.items, p->stack.count, weight);
	p->profile.cut += flags & SONDE_STACK_CUT ? weight : 0;
	p->profile.broken += flags & SONDE_STACK_BROKEN ? weight : 0;
	p->profile.inexact += flaws.inexact ? weight : 0;
	p->profile.generated += flaws.generated ? weight : 0;
	p->profile.unnamed += flaws.unnamed ? weight : 0;
}

static void take_stack(void *profiler, struct row *row)
{
	const char *process = row_string(row);
	const struct sonde_stack *kernel = row_stack(row);
	const struct sonde_stack *user = row_stack(row);

	profile_count(profiler, process, kernel, user, row_number(row));
}

/* An unprivileged user's rows have an empty string for the kernel's stack. */
static void take_user_stack(void *profiler, struct row *row)
{
	static const struct sonde_stack none;
	const char *process = row_string(row);
	const struct sonde_stack *user;

	row_string(row);
	user = row_stack(row);
	profile_count(profiler, process, &none, user, row_number(row));
}

int profile_take_record(void *live, const struct sonde_record *record)
{
	struct row row = { .next = (const char *)record->words,
			   .left = record->size - sizeof(*record) };

	take_stack(((struct live *)live)->context, &row);
	return row.overrun || row.left ? -EBADMSG : 0;
}

static void take_process(void *profiler, struct row *row)
{
	struct profile *profile = &((struct profiler *)profiler)->profile;
	struct profile_process *process =
		vec_add(&profile->arena, &profile->processes);

	process->pid = row_number(row);
	process->name = profile_clean(profile, row_string(row));
	process->weight = row_number(row);
}

static void take_counter(void *value, struct row *row)
{
	*(uint64_t *)value = row_number(row);
}

int profile_read_counter(struct profiler *p, const char *name, uint64_t *value)
{
	*value = 0;
	return session_rows(&p->live.session, name, take_counter, value);
}

/* Weight that the processes' totals have, but that came with no stack. */
static void count_lost(struct profiler *p)
{
	struct profile *profile = &p->profile;
	uint64_t weighed = 0;

	vec_for_each(process, &profile->processes)
		weighed += process->weight;
	if (weighed <= profile->total)
		return;
	profile->lost = weighed - profile->total;
	p->stack.count = 0;
	profile_push(p, PROFILE_MARK, "[lost]");
	profile_add(profile, p->stack.items, 1, profile->lost);
}

int profile_collect(struct profiler *p)
{
	struct session *session = &p->live.session;
	uint64_t unlisted;
	int error = profile_read_counter(p, "unlisted", &unlisted);

	error = error ?: session_rows(session, "processes", take_process, p);
	error = error ?:
			session_rows(session, "stacks",
				     p->unprivileged ? take_user_stack :
						       take_stack,
				     p);
	if (error)
		return error;
	vec_push(&p->profile.arena, &p->profile.processes,
		 (struct profile_process){ "[too many to list]", 0, unlisted });
	count_lost(p);
	return p->flags.off_cpu ? profile_collect_waits(p) : 0;
}
