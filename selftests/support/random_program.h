/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Turns any bytes into a program: a valid one, by the operand letters of
 * uapi/opcodes.h, which the same bytes may then corrupt. It needs only uapi/.
 */
#ifndef SONDE_TEST_RANDOM_PROGRAM_H
#define SONDE_TEST_RANDOM_PROGRAM_H

#include <stdbool.h>

#include "selftests/support/builder.h"
#include "selftests/support/prng.h"

#define GEN_FUNCTIONS 4
#define GEN_PARAMS 4
#define GEN_INSNS 32 /* in one function */
#define GEN_ARRAYS 4
#define GEN_GLOBALS 3
#define GEN_TEXT 40 /* the longest */

/**
 * struct generator - a program in the making
 * @b: its tables
 * @prng: makes every choice
 * @functions: how many it will have. Calls may go to later ones.
 * @signatures: of each, with the types of its result and parameters
 * @first: the present function's first instruction
 * @insns: how many that function will have
 * @array: of the present instruction
 * @written: its string or stack slot that no other operand may be, or -1
 * @operands: its operands so far, with @count
 */
struct generator {
	struct build *b;
	struct prng *prng;
	__u32 functions;
	struct signature {
		__u32 flags, params;
		struct sonde_type types[GEN_PARAMS + 1];
	} signatures[GEN_FUNCTIONS];
	__u32 first, insns;
	const struct sonde_array_desc *array;
	__u32 written;
	__u32 count;
	__u32 operands[SONDE_MAX_VALUES + 2];
};

/* Mostly small, and near the size of a unit. The largest need far addresses. */
static inline struct sonde_type gen_type(struct prng *d, __u32 kind)
{
	if (kind == SONDE_STRING)
		return STRING_TYPE(one_in(d, 24) ? ONE_OF(d, 32752, 40000,
							  SONDE_MAX_STRING) :
						   ONE_OF(d, 16, 17, 32, 1, 2,
							  8, 15, 33, 64, 512));
	if (kind == SONDE_STACK)
		return STACK_TYPE(one_in(d, 24) ? SONDE_MAX_FRAMES :
						  ONE_OF(d, 1, 2, 3, 20));
	return INT_TYPE;
}

static inline struct sonde_type gen_any_type(struct prng *d)
{
	return gen_type(d, ONE_OF(d, SONDE_INT, SONDE_INT, SONDE_STRING,
				  SONDE_STRING, SONDE_STACK));
}

static inline __u32 gen_text(struct generator *g, __u32 size)
{
	char string[GEN_TEXT + 1] = {};
	__u32 len =
		random_below(g->prng, size <= GEN_TEXT ? size : GEN_TEXT + 1);
	const char *letters = "0x1f 7,-aZ\t+\x80\xff";
	__u32 at = random_below(g->prng, 16), step = random_below(g->prng, 4);
	struct build *b = g->b;
	__u32 old = b->texts[at % COUNT(b, TEXTS)];

	if (!step && strlen(b->chars + old) < size) {
		b->texts[COUNT(b, TEXTS)] = old;
		return SONDE_OPERAND_TEXT | COUNT(b, TEXTS)++;
	}
	for (__u32 i = 0; i < len; i++, at += step)
		string[i] = letters[at % strlen(letters)];
	return text(b, string);
}

/* An old slot of at most @type's size, or else a new one. */
static inline __u32 gen_slot(struct generator *g, struct sonde_type type,
			     __u32 but)
{
	struct build *b = g->b;
	__u32 count = b->functions[COUNT(b, FUNCTIONS) - 1].slots;
	const struct sonde_type *slots = b->slots + COUNT(b, SLOTS) - count;
	__u32 from = random_below(g->prng, 256);
	struct sonde_type fresh;

	for (__u32 i = 0; from < 224 && i < count; i++) {
		__u32 at = (from + i) % count;

		if (slots[at].kind == type.kind &&
		    slots[at].size <= type.size && at != but)
			return at;
	}
	fresh = gen_type(g->prng, type.kind);
	return slot(b, fresh.size > type.size ? type : fresh);
}

static inline void gen_put(struct generator *g, __u32 operand)
{
	g->operands[g->count++] = operand;
}

/* Only a key must fit: any other value is cut. */
static inline struct sonde_type of_any_size(__u32 kind)
{
	return (struct sonde_type){ kind, ~0u };
}

static inline void gen_read(struct generator *g, struct sonde_type type)
{
	if (type.kind == SONDE_STACK || !one_in(g->prng, 3))
		gen_put(g, gen_slot(g, type, g->written));
	else if (type.kind == SONDE_STRING)
		gen_put(g, gen_text(g, type.size));
	else
		gen_put(g, number(g->b, boundary_number(g->prng)));
}

static inline void gen_write(struct generator *g, __u32 kind)
{
	__u32 index = gen_slot(g, of_any_size(kind), -1);

	/* An array's keys come before its value. */
	for (__u32 i = 0; kind != SONDE_INT && i < g->count; i++)
		if (g->array && i && g->operands[i] == index)
			index = slot(g->b, gen_type(g->prng, kind));
	if (kind != SONDE_INT)
		g->written = index;
	gen_put(g, index);
}

/* What the letters do not say. Any other opcode takes any array. */
static inline bool gen_suits(__u32 op, const struct sonde_array_desc *array,
			     const char *letters)
{
	bool statistic = array->value.kind == SONDE_STAT;

	if ((strpbrk(letters, "Vv") && statistic) ||
	    (strchr(letters, 'w') && !array->walks) ||
	    (strchr(letters, 'C') && !array->columns))
		return false;
	if (op == SONDE_OP_STAT_BUCKET || op == SONDE_OP_STAT_EMIT)
		return array->buckets;
	if (op == SONDE_OP_ARRAY_ADD)
		return statistic || array->value.kind == SONDE_INT;
	return op != SONDE_OP_STAT_GET || statistic;
}

static inline __u32 gen_field(struct generator *g)
{
	static const __u32 needs[] = { 0,
				       SONDE_STAT_SUM,
				       SONDE_STAT_MIN,
				       SONDE_STAT_MAX,
				       SONDE_STAT_SUM,
				       SONDE_STAT_SUM | SONDE_STAT_SQUARES };
	__u32 field = random_below(g->prng, SONDE_FIELD_VARIANCE + 1);

	return needs[field] & ~g->array->stats ? SONDE_FIELD_COUNT : field;
}

static inline __u32 gen_sort(struct generator *g)
{
	__u32 column = random_below(g->prng, g->array->columns + 2), sort = 0;

	if (column < g->array->columns)
		sort = SONDE_SORT_KEY(column);
	else if (column == g->array->columns)
		sort = SONDE_SORT_VALUE(gen_field(g));
	return sort | ONE_OF(g->prng, 0, SONDE_SORT_DESCENDING);
}

/* An opcode that is not named here has at least two choices. */
static inline __u32 gen_choice(struct generator *g, __u32 op)
{
	switch (op) {
	case SONDE_OP_STAT_GET:
		return gen_field(g);
	case SONDE_OP_WALK_START:
		return gen_sort(g);
	case SONDE_OP_CONTEXT:
		return random_below(g->prng, SONDE_CONTEXT_ITEMS);
	case SONDE_OP_FAULT_INFO:
	case SONDE_OP_KERNEL_SYMBOL:
		return random_below(g->prng, 3);
	default:
		return random_below(g->prng, 2);
	}
}

static inline __u32 gen_format(struct generator *g)
{
	struct prng *d = g->prng;
	__u64 conversion = ONE_OF(d, 'd', 'u', 'o', 'x', 'X', 'c', 's');
	__u64 flags = random_below(d, 64) << 8;
	__u64 width = ONE_OF(d, 0, 1, 15, 16, 30, 600, 0xffff);
	__u64 precision = ONE_OF(d, 0, 1, 16, 30, 0xffff);

	return number(g->b, SONDE_FORMAT(conversion, flags, width, precision));
}

/* An address near scratch's start, or a size that could fit there. */
static inline __u32 gen_memory_operand(struct generator *g, __u32 op)
{
	__u32 addresses = op >= SONDE_OP_COPY_KERNEL ? 2 :
						       op != SONDE_OP_ALLOCATE;
	__u32 position = g->count - (op <= SONDE_OP_ALLOCATE);
	__u64 small = one_in(g->prng, 8) ? random_below(g->prng, 5000) :
					   random_below(g->prng, 24);

	return number(g->b,
		      small + (position < addresses ? SONDE_SCRATCH_BASE : 0));
}

static inline bool gen_array_operand(struct generator *g, __u32 op,
				     const char *letters)
{
	__u32 count = COUNT(g->b, ARRAYS), from = random_below(g->prng, count);

	for (__u32 i = 0; i < count; i++) {
		g->array = &g->b->arrays[(from + i) % count];
		if (gen_suits(op, g->array, letters)) {
			gen_put(g, g->array - g->b->arrays);
			return true;
		}
	}
	return false;
}

static inline bool gen_call(struct generator *g)
{
	__u32 callee = random_below(g->prng, g->functions);
	const struct signature *signature = &g->signatures[callee];
	const struct sonde_type *type = signature->types;

	if (signature->flags == SONDE_FUNCTION_HANDLER)
		return false;
	gen_put(g, callee);
	if (signature->flags == SONDE_FUNCTION_RESULT)
		gen_write(g, type++->kind);
	for (__u32 i = 0; i < signature->params; i++)
		gen_read(g, of_any_size(type++->kind));
	return true;
}

static inline void gen_run(struct generator *g, __u32 entries)
{
	__u32 first = random_below(g->prng, entries);

	gen_put(g, first);
	gen_put(g, 1 + random_below(g->prng, entries - first));
}

static inline void gen_values(struct generator *g)
{
	__u32 count = one_in(g->prng, 16) ? SONDE_MAX_VALUES :
					    random_below(g->prng, 4);

	while (count--)
		gen_read(g, of_any_size(gen_any_type(g->prng).kind));
}

static inline bool gen_of_array(struct generator *g, char letter)
{
	const struct sonde_array_desc *array = g->array;
	__u32 column;

	if (!array)
		return false;
	switch (letter) {
	case 'x':
		for (column = 0; column < array->columns; column++)
			gen_read(g, array->keys[column]);
		return true;
	case 'V':
		gen_write(g, array->value.kind);
		return true;
	case 'v':
		gen_read(g, of_any_size(array->value.kind));
		return true;
	case 'w':
		gen_put(g, random_below(g->prng, array->walks));
		return true;
	case 'C':
		column = random_below(g->prng, array->columns);
		gen_put(g, column);
		gen_write(g, array->keys[column].kind);
		return true;
	default:
		return false;
	}
}

/* False if the program has nothing that would do, or the letter is new. */
static inline bool gen_operand(struct generator *g, __u32 op, const char *at)
{
	static const __u32 kinds[128] = {
		['I'] = SONDE_INT,   ['S'] = SONDE_STRING,
		['K'] = SONDE_STACK, ['A'] = SONDE_STRING,
		['i'] = SONDE_INT,   ['s'] = SONDE_STRING,
		['k'] = SONDE_STACK,
	};
	bool formats = op == SONDE_OP_FORMAT_INT || op == SONDE_OP_FORMAT_STR ||
		       op == SONDE_OP_TRACE_INT || op == SONDE_OP_TRACE_STR;
	bool memory = op >= SONDE_OP_READ_KERNEL && op <= SONDE_OP_COPY_USER;
	struct prng *d = g->prng;
	__u32 kind = kinds[(int)*at];

	if (formats && !at[1] && !one_in(d, 8))
		gen_put(g, gen_format(g));
	else if (memory && *at == 'i' && !one_in(d, 3))
		gen_put(g, gen_memory_operand(g, op));
	else if (kind && *at < 'a')
		gen_write(g, kind);
	else if (kind)
		gen_read(g, of_any_size(kind));
	else if (*at == 'L')
		gen_put(g, g->first + random_below(d, g->insns));
	else if (*at == 'g')
		gen_put(g, random_below(d, GEN_GLOBALS));
	else if (*at == 'r')
		gen_put(g, random_below(d, SONDE_ARG_RESULT + 1));
	else if (*at == 'z')
		gen_put(g, 1 << random_below(d, 4));
	else if (*at == 'n')
		gen_put(g, gen_choice(g, op));
	else if (*at == 'N')
		gen_run(g, COUNT(g->b, NUMBERS));
	else if (*at == 'T')
		gen_run(g, COUNT(g->b, TEXTS));
	else if (*at == '*')
		gen_values(g);
	else if (*at == 'f')
		return gen_call(g);
	else if (*at == 'a')
		return gen_array_operand(g, op, at);
	else
		return gen_of_array(g, *at);
	return true;
}

/* For the longest instruction, and for what later functions cannot do without. */
static inline bool gen_has_room(const struct build *b)
{
	const __u32 spare =
		SONDE_MAX_VALUES + 2 + GEN_FUNCTIONS * (GEN_PARAMS + 1);

	return COUNT(b, SLOTS) + spare < ROOM &&
	       COUNT(b, NUMBERS) + spare < ROOM &&
	       COUNT(b, TEXTS) + spare < ROOM &&
	       COUNT(b, OPERANDS) + spare < 4 * ROOM &&
	       COUNT(b, CHARS) + SONDE_MAX_VALUES * (GEN_TEXT + 1) < 16 * ROOM;
}

static inline __u32 gen_opcode(struct prng *d, bool last)
{
	static const __u8 all[] = {
#define NUMBER(number, name, operands, ...) number,
		SONDE_OPCODES(NUMBER)
#undef NUMBER
	};

	if (last)
		return ONE_OF(d, SONDE_OP_RETURN, SONDE_OP_RETURN,
			      SONDE_OP_RETURN, SONDE_OP_RETURN, SONDE_OP_JUMP,
			      SONDE_OP_HALT, SONDE_OP_FAIL);
	/* These make the state that the others work on. */
	if (one_in(d, 4))
		return ONE_OF(d, SONDE_OP_CALL, SONDE_OP_CALL, SONDE_OP_ARG,
			      SONDE_OP_RANDOM, SONDE_OP_ARRAY_ADD,
			      SONDE_OP_ARRAY_SET, SONDE_OP_FORMAT_INT,
			      SONDE_OP_KERNEL_STACK, SONDE_OP_WALK_START,
			      SONDE_OP_ALLOCATE);
	return all[random_below(d, sizeof(all))];
}

static inline void gen_insn(struct generator *g, __u32 left)
{
	static const char *const signatures[SONDE_OP_END] = {
#define SIGNATURE(number, name, operands, ...) [number] = operands,
		SONDE_OPCODES(SIGNATURE)
#undef SIGNATURE
	};
	__u32 op = gen_opcode(g->prng, !left), next = COUNT(g->b, INSNS) + 1;
	bool made = gen_has_room(g->b);
	struct sonde_insn *it;

	g->array = NULL;
	g->written = -1;
	g->count = 0;
	for (const char *at = signatures[op]; made && *at; at++)
		made = gen_operand(g, op, at);
	if (made)
		it = insn(g->b, op, g->operands, g->count);
	else
		it = left ? OP(g->b, CHARGE, 1) : OP(g->b, RETURN);
	/* Mostly the next one, so that a fault does not cut the run short. */
	if (left && !one_in(g->prng, 4))
		it->rescue =
			next +
			(one_in(g->prng, 4) ? random_below(g->prng, left) : 0);
}

static inline void gen_function(struct generator *g,
				const struct signature *signature)
{
	struct build *b = g->b;
	bool result = signature->flags == SONDE_FUNCTION_RESULT;
	bool handler = signature->flags == SONDE_FUNCTION_HANDLER;

	g->first = COUNT(b, INSNS);
	g->insns = 2 + random_below(g->prng, GEN_INSNS - 1);
	if (handler)
		probe(b, SONDE_PROBE_BEGIN, 0)->cookie =
			random_below(g->prng, 4);
	else
		function(b, signature->flags, signature->params);
	for (__u32 i = 0; i < result + signature->params; i++)
		slot(b, signature->types[i]);
	if (handler && !one_in(g->prng, 4))
		OP(b, LOCK, number(b, 0),
		   number(b, ONE_OF(g->prng, 3, 3,
				    3 | 1ull << SONDE_LOCK_REPORT)));
	while (COUNT(b, INSNS) < g->first + g->insns)
		gen_insn(g, g->first + g->insns - COUNT(b, INSNS) - 1);
}

static inline void gen_statistic(struct prng *d, struct sonde_array_desc *array)
{
	array->value = (struct sonde_type){ SONDE_STAT, 0 };
	array->stats = random_below(d, SONDE_STAT_LOG);
	array->stats |= ONE_OF(d, 0, SONDE_STAT_LOG, SONDE_STAT_LINEAR);
	if (array->stats & SONDE_STAT_LOG)
		array->buckets = SONDE_LOG_BUCKETS;
	if (array->stats & SONDE_STAT_LINEAR) {
		array->buckets = ONE_OF(d, 2, 3, 10, 600, SONDE_MAX_BUCKETS);
		array->low = boundary_number(d);
		array->step = ONE_OF(d, 1, 2, 1000, INT64_MAX);
	}
}

static inline struct sonde_array_desc gen_array(struct prng *d)
{
	struct sonde_array_desc array = {};

	array.rows = ONE_OF(d, 1, 2, 3, 4, 8, 15, 63, 64, 130);
	array.lock = random_below(d, 2);
	array.walks = ONE_OF(d, 1, 1, 2, 0);
	array.columns = one_in(d, 24) ? SONDE_MAX_KEYS : random_below(d, 5);
	array.value = gen_any_type(d);
	if (one_in(d, 3))
		gen_statistic(d, &array);
	array.flags = ONE_OF(d, 0, SONDE_ARRAY_WRAP);
	if (!array.value.size && one_in(d, 2))
		array.flags = SONDE_ARRAY_PERCPU;
	array.flags |= ONE_OF(d, 0, SONDE_ARRAY_DROP,
			      SONDE_ARRAY_DROP | SONDE_ARRAY_PREMERGE);
	for (__u32 i = 0; i < array.columns; i++)
		array.keys[i] = one_in(d, 2) ? INT_TYPE : gen_any_type(d);
	return array;
}

static inline void gen_signatures(struct generator *g)
{
	__u32 first_handler;

	g->functions = 1 + random_below(g->prng, GEN_FUNCTIONS);
	first_handler = random_below(g->prng, g->functions);
	for (__u32 i = 0; i < g->functions; i++) {
		struct signature *signature = &g->signatures[i];

		signature->flags = SONDE_FUNCTION_HANDLER;
		if (i == first_handler || one_in(g->prng, 4))
			continue;
		signature->flags = ONE_OF(g->prng, 0, SONDE_FUNCTION_RESULT);
		signature->params = random_below(g->prng, GEN_PARAMS + 1);
		for (__u32 j = 0; j <= signature->params; j++)
			signature->types[j] = gen_any_type(g->prng);
	}
}

/* A program that the verifier takes, with one or more begin probes. */
static inline void generate_program(struct build *b, struct prng *d)
{
	struct generator g = { .b = b, .prng = d };
	struct sonde_limits *limits = &b->load.limits;

	build_init(b);
	limits->maxaction = ONE_OF(d, SONDE_MAX_ACTION, 1000, 1);
	limits->maxnesting = ONE_OF(d, 3, 0, 1, 2, 10, 70);
	limits->maxstringlen = gen_type(d, SONDE_STRING).size;
	limits->report_bytes <<= random_below(d, 6);
	limits->scratch_bytes = ONE_OF(d, 8192, 8192, 0, 8, 24, 1 << 16);
	number(b, 1);
	text(b, "");
	COUNT(b, GLOBALS) = GEN_GLOBALS;
	for (__u32 count = 1 + random_below(d, GEN_ARRAYS); count; count--)
		array(b, gen_array(d));
	gen_signatures(&g);
	for (__u32 i = 0; i < g.functions; i++)
		gen_function(&g, &g.signatures[i]);
}

static inline __u32 corrupt_word(struct prng *d, __u32 word)
{
	switch (random_below(d, 6)) {
	case 0:
		return word + 1;
	case 1:
		return word - 1;
	case 2:
		return word ^ 1u << random_below(d, 32);
	case 3:
		return word + (ONE_OF(d, 1, 0xffff) << 16);
	case 4:
		return (word & SONDE_OPERAND_CLASS) | random_below(d, 256);
	default:
		return boundary_number(d);
	}
}

/* Change a word of a table or of the limits, or a table's length by one. */
static inline void corrupt_program(struct build *b, struct prng *d)
{
	__u32 id = one_in(d, 2) ? SONDE_TABLE_OPERANDS :
				  random_below(d, SONDE_TABLE_END + 1);
	struct sonde_table *table = &b->load.tables[id];
	__u32 *words = (__u32 *)(uintptr_t)table->address;
	__u32 count = table->count * table->entry_size / sizeof(*words);

	if (id == SONDE_TABLE_END) {
		words = &b->load.limits.maxaction;
		count = sizeof(b->load.limits) / sizeof(*words);
	} else if (!count || one_in(d, 16)) {
		table->count += table->count && one_in(d, 2) ? -1 : 1;
		return;
	}
	words += random_below(d, count);
	*words = corrupt_word(d, *words);
}

#endif
