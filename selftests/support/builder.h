/* SPDX-License-Identifier: GPL-2.0 */
/* Writes small programs by hand, for tests that go round the compiler. */
#ifndef BUILDER_H
#define BUILDER_H

#include <stdint.h>
#include <string.h>

#include "uapi/sonde.h"

#ifndef ROOM
#define ROOM 256
#endif

struct build {
	struct sonde_load load;
	struct sonde_insn insns[ROOM];
	__u32 operands[4 * ROOM];
	struct sonde_function_desc functions[ROOM];
	struct sonde_type slots[ROOM];
	__s64 numbers[ROOM];
	__u32 texts[ROOM];
	char chars[16 * ROOM];
	__s64 globals[ROOM];
	struct sonde_array_desc arrays[16];
	struct sonde_probe_desc probes[16];
};

#define COUNT(b, table) ((b)->load.tables[SONDE_TABLE_##table].count)
#define INT_TYPE ((struct sonde_type){ SONDE_INT, 0 })
#define STRING_TYPE(size) ((struct sonde_type){ SONDE_STRING, size })
#define STACK_TYPE(size) ((struct sonde_type){ SONDE_STACK, size })

static inline void build_init(struct build *b)
{
	*b = (struct build){ .load.limits = {
				     .maxaction = SONDE_DEFAULT_MAXACTION,
				     .maxnesting = SONDE_DEFAULT_MAXNESTING,
				     .maxstringlen = SONDE_DEFAULT_MAXSTRINGLEN,
				     .maxskipped = SONDE_DEFAULT_MAXSKIPPED,
				     .ring_bytes = SONDE_MIN_RING,
				     .report_bytes = SONDE_MIN_RING,
			     } };
#define TABLE(id, member)                                      \
	b->load.tables[SONDE_TABLE_##id] =                     \
		(struct sonde_table){ (uintptr_t)b->member, 0, \
				      sizeof(b->member[0]) }
	TABLE(INSNS, insns);
	TABLE(OPERANDS, operands);
	TABLE(FUNCTIONS, functions);
	TABLE(SLOTS, slots);
	TABLE(NUMBERS, numbers);
	TABLE(TEXTS, texts);
	TABLE(CHARS, chars);
	TABLE(GLOBALS, globals);
	TABLE(ARRAYS, arrays);
	TABLE(PROBES, probes);
#undef TABLE
}

static inline __u32 number(struct build *b, __s64 value)
{
	b->numbers[COUNT(b, NUMBERS)] = value;
	return SONDE_OPERAND_NUMBER | COUNT(b, NUMBERS)++;
}

static inline __u32 text(struct build *b, const char *string)
{
	b->texts[COUNT(b, TEXTS)] = COUNT(b, CHARS);
	memcpy(b->chars + COUNT(b, CHARS), string, strlen(string) + 1);
	COUNT(b, CHARS) += strlen(string) + 1;
	return SONDE_OPERAND_TEXT | COUNT(b, TEXTS)++;
}

static inline __u32 array(struct build *b, struct sonde_array_desc desc)
{
	b->arrays[COUNT(b, ARRAYS)] = desc;
	return COUNT(b, ARRAYS)++;
}

/* Slots and instructions go to the function that was started last. */
static inline __u32 function(struct build *b, __u32 flags, __u32 params)
{
	b->functions[COUNT(b, FUNCTIONS)] =
		(struct sonde_function_desc){ .flags = flags,
					      .params = params };
	return COUNT(b, FUNCTIONS)++;
}

/* A probe, and the start of its handler. */
static inline struct sonde_probe_desc *probe(struct build *b, __u16 kind,
					     __u64 value)
{
	struct sonde_probe_desc *desc = &b->probes[COUNT(b, PROBES)++];

	desc->kind = kind;
	desc->value = value;
	desc->handler = function(b, SONDE_FUNCTION_HANDLER, 0);
	return desc;
}

static inline __u32 slot(struct build *b, struct sonde_type type)
{
	b->slots[COUNT(b, SLOTS)++] = type;
	return b->functions[COUNT(b, FUNCTIONS) - 1].slots++;
}

/* An instruction's origin is its index. */
static inline struct sonde_insn *insn(struct build *b, __u16 op,
				      const __u32 *operands, __u16 count)
{
	struct sonde_insn *insn = &b->insns[COUNT(b, INSNS)];

	*insn = (struct sonde_insn){ op, count, 0, COUNT(b, INSNS)++ };
	memcpy(b->operands + COUNT(b, OPERANDS), operands,
	       count * sizeof(__u32));
	COUNT(b, OPERANDS) += count;
	b->functions[COUNT(b, FUNCTIONS) - 1].insns++;
	return insn;
}

#define OP(b, name, ...)                                                  \
	({                                                                \
		const __u32 all_[] = { 0, __VA_ARGS__ };                  \
		insn(b, SONDE_OP_##name, all_ + 1, sizeof(all_) / 4 - 1); \
	})

#endif
