// SPDX-License-Identifier: GPL-2.0
/*
 * What each instruction may touch. Indices are checked against their tables
 * once more, since the verifier is under test.
 */
#include <sanitizer/asan_interface.h>

#include "program/emit.h"
#include "program/ops.h"
#include "session.h"
#include "store/value.h"

/* For code that goes into the poisoned frames. */
#define UNWATCHED __attribute__((no_sanitize_address, __noinline__))

#define MEMBER(name, loads, stores)                                            \
	{                                                                      \
		CTX(name), sizeof_field(struct sonde_ctx, name), loads, stores \
	}

static const struct {
	size_t offset, bytes;
	bool loads, stores;
} members[] = {
	MEMBER(caller.work, true, true),  MEMBER(caller.dst_size, false, true),
	MEMBER(caller.key, false, true),  MEMBER(actions, true, true),
	MEMBER(max_actions, true, false), MEMBER(origin, false, true),
	MEMBER(fault, false, true),	  MEMBER(callee, false, true),
	MEMBER(resume, true, true),	  MEMBER(result, true, false),
	MEMBER(frame, true, false),	  MEMBER(values, false, true),
	MEMBER(args, true, false),	  MEMBER(probe, true, false),
	MEMBER(task, true, false),
};

static struct grant slot_grant(const struct sonde_program *program,
			       u32 function, u32 slot, u32 base, u32 role)
{
	const struct sonde_function *info = &program->info[function];
	struct grant grant = { true, role & SONDE_READ, role & SONDE_WRITE };

	REQUIRE(slot < program->functions[function].slots,
		"function %u has no slot %u", function, slot);
	grant.type = program->slots[info->first_slot + slot];
	grant.bytes = sonde_type_words(grant.type) * sizeof(u64);
	grant.at = program->slot_offsets[info->first_slot + slot];
	REQUIRE(grant.at + grant.bytes <= info->frame_bytes,
		"slot %u lies outside the frame of function %u", slot,
		function);
	grant.at += base;
	return grant;
}

static void add(struct source *source, struct grant grant)
{
	source->grants[source->grant_count++] = grant;
}

static void grant_operand(struct session *s, const struct sonde_decoded *d,
			  struct source *source,
			  const struct sonde_operand *operand)
{
	const struct sonde_program *program = &s->program;
	u32 index = operand->index;

	source->arguments += operand->role != SONDE_KEY;
	if (operand->role == SONDE_GLOBAL) {
		REQUIRE(index < sonde_entries(program, GLOBALS),
			"there is no global %u", index);
		add(source,
		    (struct grant){ .read = true,
				    .write = true,
				    .at = (uintptr_t)&s->targets.globals[index],
				    .bytes = sizeof(u64) });
	} else if ((operand->role & SONDE_UPDATE) && !operand->constant) {
		add(source,
		    slot_grant(program, d->function, index, 0, operand->role));
	} else if (operand->type.kind == SONDE_STRING) {
		REQUIRE(index < sonde_entries(program, TEXTS),
			"there is no text %u", index);
		add(source,
		    (struct grant){ .read = true,
				    .at = (uintptr_t)s->targets.texts[index],
				    .bytes = sonde_type_words(operand->type) *
					     sizeof(u64) });
	}
}

static void grant_callee(const struct sonde_program *program, u32 callee,
			 u32 base, struct source *source)
{
	const struct sonde_function_desc *desc = &program->functions[callee];
	u32 results = !!(desc->flags & SONDE_FUNCTION_RESULT);

	for (u32 i = 0; i < results + desc->params; i++) {
		struct grant grant =
			slot_grant(program, callee, i, base,
				   i < results ? SONDE_READ : SONDE_WRITE);

		grant.callees = true;
		add(source, grant);
	}
}

/* The prologue may write all slots but the parameters. */
static void grant_locals(const struct sonde_program *program, u32 number,
			 struct source *source)
{
	const struct sonde_function_desc *desc = &program->functions[number];
	u32 results = !!(desc->flags & SONDE_FUNCTION_RESULT);

	source->grants = calloc(desc->slots + 1, sizeof(struct grant));
	for (u32 i = 0; i < desc->slots; i++)
		if (i - results >= desc->params)
			add(source,
			    slot_grant(program, number, i, 0, SONDE_WRITE));
}

/* The stubs follow it. A function that has none makes no calls either. */
static u32 body_end(const struct sonde_translator *t, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (t->infos[i].faults)
			return t->infos[i].stub;
	return t->len;
}

void find_sources(struct session *s, struct sonde_translator *t, u32 number)
{
	struct function *function = s->functions[number];
	u32 count = s->program.functions[number].insns;
	struct source *source = calloc(count + 1, sizeof(*source));
	struct sonde_decoded d;
	u32 end = body_end(t, count);

	function->sources = source;
	function->source_count = count + 1;
	grant_locals(&s->program, number, source);
	sonde_decode_start(&d, &s->program, number);
	while (sonde_decode_next(&d) > 0) {
		*++source = (struct source){
			.op = d.insn->op,
			.start = sonde_insn_info_of(t, d.index)->start,
			.helper = sonde_ops[d.insn->op].helper,
			.arguments = 1,
			.grants = calloc(2 * d.count + 1, sizeof(struct grant)),
		};
		for (u32 i = 0; i < d.count; i++)
			grant_operand(s, &d, source, &d.operands[i]);
		if (d.array)
			source->helper = sonde_array_helper(
				source->op,
				&s->run.arrays[d.array - s->program.arrays]);
		if (source->op == SONDE_OP_CALL)
			grant_callee(&s->program, d.operands[0].index,
				     function->frame_bytes, source);
	}
	function->origins = calloc(function->len, sizeof(*function->origins));
	while (end--) {
		source -= end < source->start;
		function->origins[end] = source;
	}
}

void free_sources(struct function *function)
{
	for (u32 i = 0; i < function->source_count; i++)
		free(function->sources[i].grants);
	free(function->sources);
	free(function->origins);
}

static u64 *place(const struct session *s, const struct grant *grant)
{
	size_t at = s->frames[s->depth] + grant->at;

	if (!grant->in_frame)
		return (u64 *)grant->at;
	REQUIRE(at + grant->bytes <= s->run.layout.frame_bytes,
		"a slot at depth %u lies past the last frame", s->depth);
	return (void *)s->ctx->frames + at;
}

static bool inside(uintptr_t address, size_t bytes, const void *start,
		   size_t size)
{
	return size >= bytes && address - (uintptr_t)start <= size - bytes;
}

#define IN_MEMBER(member) inside(address, bytes, &(member), sizeof(member))

static bool may_touch(const struct session *s, const struct source *source,
		      uintptr_t address, size_t bytes, bool write)
{
	const struct sonde_ctx *ctx = s->ctx;

	for (u32 i = 0; source && i < source->grant_count; i++) {
		const struct grant *grant = &source->grants[i];

		if ((write ? grant->write : grant->read) &&
		    inside(address, bytes, place(s, grant), grant->bytes))
			return true;
	}
	for (u32 i = 0; i < ARRAY_SIZE(members); i++)
		if (inside(address, bytes, (void *)ctx + members[i].offset,
			   members[i].bytes))
			return write ? members[i].stores : members[i].loads;
	return !write &&
	       (IN_MEMBER(ctx->task->pid) || IN_MEMBER(ctx->task->tgid) ||
		IN_MEMBER(ctx->task->comm) ||
		IN_MEMBER(ctx->probe->desc.cookie));
}

static void check_access(const struct session *s, const struct source *source,
			 uintptr_t address, size_t bytes, bool write)
{
	REQUIRE(!(address % bytes) &&
			may_touch(s, source, address, bytes, write),
		"%s %s %zu bytes that are not its own, %ld from the context",
		source && source->op ? stepper_opcode_name(source->op) :
				       "the code around a body",
		write ? "stores" : "loads", bytes,
		(long)(address - (uintptr_t)s->ctx));
}

UNWATCHED u64 load_checked(const struct session *s, const struct source *source,
			   uintptr_t address, size_t bytes)
{
	check_access(s, source, address, bytes, false);
	return bytes == sizeof(u64) ? *(u64 *)address : *(u32 *)address;
}

UNWATCHED void store_checked(const struct session *s,
			     const struct source *source, uintptr_t address,
			     size_t bytes, u64 value)
{
	check_access(s, source, address, bytes, true);
	if (bytes == sizeof(u64))
		*(u64 *)address = value;
	else
		*(u32 *)address = value;
}

void expose_operands(const struct session *s, const struct source *source,
		     bool exposed)
{
	for (u32 i = 0; i < source->grant_count; i++) {
		const struct grant *grant = &source->grants[i];

		if (grant->in_frame)
			(exposed ? __asan_unpoison_memory_region :
				   __asan_poison_memory_region)(place(s, grant),
								grant->bytes);
	}
}

UNWATCHED bool value_is_valid(const u64 *value, struct sonde_type type)
{
	const char *text = (const char *)value;
	u32 len = 0;

	if (type.kind == SONDE_STACK)
		return ((const struct sonde_stack *)value)->depth <= type.size;
	if (type.kind != SONDE_STRING)
		return *value != JUNK;
	while (len < type.size && text[len])
		len++;
	if (len == type.size || *value == JUNK)
		return false;
	while (++len % SONDE_STRING_UNIT)
		if (text[len])
			return false;
	return true;
}

/* As if the last frame there had left the worst behind. */
UNWATCHED void spoil_locals(const struct session *s,
			    const struct function *function)
{
	const struct source *prologue = function->sources;

	for (u32 i = 0; i < prologue->grant_count; i++) {
		volatile u64 *slot = place(s, &prologue->grants[i]);

		slot[0] = JUNK;
		if (prologue->grants[i].type.kind != SONDE_INT)
			slot[1] = JUNK;
	}
}

void check_inputs(const struct session *s, const struct source *source)
{
	for (u32 i = 0; i < source->grant_count; i++) {
		const struct grant *grant = &source->grants[i];

		REQUIRE(!grant->in_frame || !grant->read || grant->callees ||
				value_is_valid(place(s, grant), grant->type),
			"%s reads a slot that holds no valid value",
			stepper_opcode_name(source->op));
	}
}

/* Each is valid, unless it was never written. A result must have been. */
UNWATCHED void check_locals(const struct session *s,
			    const struct function *function, bool returns)
{
	const struct source *prologue = function->sources;

	for (u32 i = 0; i < prologue->grant_count; i++) {
		const u64 *slot = place(s, &prologue->grants[i]);
		bool result = !i && returns && function->has_result;

		REQUIRE((*slot == JUNK && !result) ||
				value_is_valid(slot, prologue->grants[i].type),
			"a function leaves a slot with no valid value");
	}
}
