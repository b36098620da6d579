// SPDX-License-Identifier: GPL-2.0
/*
 * The verifier. Slots have one type for life and always hold a valid value, so
 * it needs no analysis of flow: each table is checked once, entry by entry,
 * after the tables that it refers to.
 */
#include <linux/log2.h>
#include <linux/sched.h>

#include "program/decode.h"
#include "program/ops.h"
#include "runtime/memory.h"
#include "store/value.h"

#define ARRAY_FLAGS                                                 \
	(SONDE_ARRAY_PERCPU | SONDE_ARRAY_WRAP | SONDE_ARRAY_DROP | \
	 SONDE_ARRAY_PREMERGE)
#define HISTOGRAMS (SONDE_STAT_LOG | SONDE_STAT_LINEAR)
#define STATS                                               \
	(SONDE_STAT_SUM | SONDE_STAT_MIN | SONDE_STAT_MAX | \
	 SONDE_STAT_SQUARES | HISTOGRAMS)

static int bad(struct sonde_program *program, u32 table, u32 index,
	       const char *problem)
{
	return sonde_refuse(program->reason, -EINVAL, table, index, "%s",
			    problem);
}

static int check_limits(struct sonde_program *program)
{
	const struct sonde_limits *limits = &program->limits;
	const struct {
		const char *name;
		u32 value, least, most;
	} ranges[] = {
		{ "MAXACTION", limits->maxaction, 1, SONDE_MAX_ACTION },
		{ "MAXNESTING", limits->maxnesting, 0, SONDE_MAX_NESTING },
		{ "MAXSTRINGLEN", limits->maxstringlen, 1, SONDE_MAX_STRING },
		{ "a CPU's ring", limits->ring_bytes, SONDE_MIN_RING,
		  SONDE_MAX_RING },
		{ "the report ring", limits->report_bytes, SONDE_MIN_RING,
		  SONDE_MAX_RING },
		{ "MAXMAPPINGS", limits->mappings, 0, SONDE_MAX_MAPPINGS },
		{ "MAXFILES", limits->files, 0, SONDE_MAX_FILES },
		{ "the pool of unwind tables", limits->unwind_bytes, 0,
		  SONDE_MAX_UNWIND_BYTES },
		{ "the scratch memory", limits->scratch_bytes, 0,
		  SONDE_MAX_SCRATCH },
	};
	u32 i;

	for (i = 0; i < ARRAY_SIZE(ranges); i++)
		if (ranges[i].value < ranges[i].least ||
		    ranges[i].value > ranges[i].most)
			return sonde_refuse(
				program->reason, -EINVAL, SONDE_NO_TABLE, 0,
				"%s is %u, and must be from %u to %u",
				ranges[i].name, ranges[i].value,
				ranges[i].least, ranges[i].most);
	if (!is_power_of_2(limits->ring_bytes) ||
	    !is_power_of_2(limits->report_bytes))
		return bad(program, SONDE_NO_TABLE, 0,
			   "a ring's size must be a power of two");
	if (limits->scratch_bytes % sizeof(u64))
		return bad(
			program, SONDE_NO_TABLE, 0,
			"the size of the scratch memory must be a multiple of 8");
	if (memchr_inv(limits->zero, 0, sizeof(limits->zero)))
		return bad(program, SONDE_NO_TABLE, 0, "unknown limit");
	return 0;
}

/* Of the texts before @count, the first that ends after @start. */
static u32 find_text(const struct sonde_program *program, u32 count, u32 start)
{
	u32 low = 0;

	while (low < count) {
		u32 middle = (low + count) / 2;

		if (program->text_info[middle].end > start)
			count = middle;
		else
			low = middle + 1;
	}
	return low;
}

/*
 * No character is in two different texts, and a text that is repeated is kept
 * once. So a small table cannot ask for much time or memory.
 */
static int check_texts(struct sonde_program *program)
{
	u32 chars = sonde_entries(program, CHARS), end = 0, i;

	if (chars && program->chars[chars - 1])
		return bad(program, SONDE_TABLE_CHARS, chars - 1,
			   "the last character is not NUL");
	for (i = 0; i < sonde_entries(program, TEXTS); i++) {
		struct sonde_text_entry *text = &program->text_info[i];
		u32 start = program->texts[i];

		if (start >= chars)
			return bad(program, SONDE_TABLE_TEXTS, i,
				   "it starts past the last character");
		if (start < end) {
			u32 first = find_text(program, i, start);

			if (program->texts[first] != start)
				return bad(
					program, SONDE_TABLE_TEXTS, i,
					"it neither repeats nor follows the earlier texts");
			*text = program->text_info[first];
			text->end = end;
			continue;
		}
		text->size =
			strnlen(program->chars + start, SONDE_MAX_STRING) + 1;
		if (text->size > SONDE_MAX_STRING)
			return sonde_refuse(program->reason, -E2BIG,
					    SONDE_TABLE_TEXTS, i,
					    "a text may have %u bytes",
					    SONDE_MAX_STRING);
		text->end = end = start + text->size;
		text->word = program->text_words;
		program->text_words += sonde_type_words(
			(struct sonde_type){ SONDE_STRING, text->size });
	}
	return 0;
}

static const char *type_problem(struct sonde_type type)
{
	switch (type.kind) {
	case SONDE_INT:
		return type.size ? "an integer has no size" : NULL;
	case SONDE_STRING:
		return type.size && type.size <= SONDE_MAX_STRING ?
			       NULL :
			       "a string's size is 0 or above the ceiling of MAXSTRINGLEN";
	case SONDE_STACK:
		return type.size && type.size <= SONDE_MAX_FRAMES ?
			       NULL :
			       "a stack's size is 0 or above the ceiling of MAXBACKTRACE";
	default:
		return "unknown type";
	}
}

static int check_slots(struct sonde_program *program)
{
	u32 i;

	for (i = 0; i < sonde_entries(program, SLOTS); i++)
		if (type_problem(program->slots[i]))
			return bad(program, SONDE_TABLE_SLOTS, i,
				   type_problem(program->slots[i]));
	return 0;
}

static const char *stat_problem(const struct sonde_array_desc *array)
{
	u32 histogram = array->stats & HISTOGRAMS;

	if (array->value.kind != SONDE_STAT && array->stats)
		return "only a statistic keeps statistics";
	if ((array->stats & ~STATS) || histogram == HISTOGRAMS)
		return "unknown set of statistics";
	if (histogram == SONDE_STAT_LINEAR)
		return array->step > 0 && array->buckets >= 2 &&
				       array->buckets <= SONDE_MAX_BUCKETS ?
			       NULL :
			       "a linear histogram needs a step, and 2 to " __stringify(
				       SONDE_MAX_BUCKETS) " buckets";
	if (array->low || array->step ||
	    array->buckets != (histogram ? SONDE_LOG_BUCKETS : 0))
		return "its buckets do not suit its histogram";
	return NULL;
}

static const char *array_problem(const struct sonde_array_desc *array)
{
	struct sonde_type value = array->value;
	const char *problem = NULL;
	u32 i;

	if (!array->rows || array->rows > SONDE_MAX_ROWS)
		return "its rows are 0 or above the ceiling of MAXMAPENTRIES";
	if ((array->flags & ~ARRAY_FLAGS) || array->zero)
		return "unknown flag";
	if (array->lock >= SONDE_LOCKS)
		return "there is no such lock";
	if (array->walks > SONDE_MAX_WALKS)
		return "too many walks at once";
	if (array->columns > SONDE_MAX_KEYS)
		return "too many columns";
	if (value.kind == SONDE_STAT)
		value.kind = SONDE_INT;
	if ((array->flags & SONDE_ARRAY_PERCPU) &&
	    ((array->flags & SONDE_ARRAY_WRAP) || value.kind != SONDE_INT))
		return "a per-CPU array holds numbers, and cannot wrap";
	for (i = 0; i < SONDE_MAX_KEYS && !problem; i++) {
		if (i < array->columns)
			problem = type_problem(array->keys[i]);
		else if (array->keys[i].kind || array->keys[i].size)
			problem = "an unused column has a type";
	}
	return problem ?: type_problem(value) ?: stat_problem(array);
}

static int check_arrays(struct sonde_program *program)
{
	u32 i;

	for (i = 0; i < sonde_entries(program, ARRAYS); i++)
		if (array_problem(&program->arrays[i]))
			return bad(program, SONDE_TABLE_ARRAYS, i,
				   array_problem(&program->arrays[i]));
	return 0;
}

static const char *function_problem(const struct sonde_function_desc *function)
{
	bool result = function->flags == SONDE_FUNCTION_RESULT;

	if (function->flags && !result &&
	    function->flags != SONDE_FUNCTION_HANDLER)
		return "unknown flag";
	if (!function->insns)
		return "it has no instructions";
	if (function->slots > SONDE_MAX_FUNCTION_SLOTS)
		return "it has too many variables; split it into functions";
	if (function->params > SONDE_MAX_VALUES ||
	    function->params + result > function->slots)
		return "it has too many parameters";
	if (function->params && function->flags == SONDE_FUNCTION_HANDLER)
		return "a handler has no parameters";
	return NULL;
}

/* The functions must partition the instructions, slots and operands exactly. */
static int check_functions(struct sonde_program *program)
{
	u64 insn = 0, slot = 0, operand = 0;
	u32 i;

	for (i = 0; i < sonde_entries(program, FUNCTIONS); i++) {
		const struct sonde_function_desc *desc = &program->functions[i];
		u64 end = insn + desc->insns;

		if (function_problem(desc))
			return bad(program, SONDE_TABLE_FUNCTIONS, i,
				   function_problem(desc));
		if (end > sonde_entries(program, INSNS))
			return bad(program, SONDE_TABLE_FUNCTIONS, i,
				   "it ends past the last instruction");
		program->info[i].first_insn = insn;
		program->info[i].first_slot = slot;
		program->info[i].first_operand = operand;
		slot += desc->slots;
		for (; insn < end; insn++) {
			operand += program->insns[insn].count;
			program->call_count += program->insns[insn].op ==
					       SONDE_OP_CALL;
		}
	}
	if (insn != sonde_entries(program, INSNS) ||
	    slot != sonde_entries(program, SLOTS) ||
	    operand != sonde_entries(program, OPERANDS))
		return bad(
			program, SONDE_NO_TABLE, 0,
			"the functions' instructions, slots or operands do not add up");
	return 0;
}

static int check_body(struct sonde_decoded *d, struct sonde_call_edge **call)
{
	bool leaves = false;
	int err;

	while ((err = sonde_decode_next(d)) > 0) {
		const struct sonde_op *op = &sonde_ops[d->insn->op];
		u32 last = d->count ? d->operands[d->count - 1].index : 0;

		err = op->check ? op->check(d) : 0;
		if (err)
			return err;
		d->program->uses |= d->row->uses |
				    sonde_operand_uses(d->insn->op, last);
		leaves = d->row->effects & SONDE_EFFECT_LEAVES;
		if (d->insn->op == SONDE_OP_CALL)
			*(*call)++ = (struct sonde_call_edge){
				d->function, d->operands[0].index
			};
	}
	if (!err && !leaves)
		return bad(d->program, SONDE_TABLE_FUNCTIONS, d->function,
			   "it runs off its end");
	return err;
}

static int check_code(struct sonde_program *program)
{
	struct sonde_decoded *d = sonde_alloc(sizeof(*d));
	struct sonde_call_edge *call;
	int err = 0;
	u32 i;

	call = sonde_alloc(program->call_count * sizeof(*call));
	program->calls = call;
	if (!d || !call)
		err = -ENOMEM;
	for (i = 0; !err && i < sonde_entries(program, FUNCTIONS); i++) {
		sonde_decode_start(d, program, i);
		err = check_body(d, &call);
		cond_resched();
	}
	sonde_free(d);
	return err;
}

static int check_handlers(struct sonde_program *program)
{
	u32 i;

	for (i = 0; i < sonde_entries(program, PROBES); i++) {
		u32 handler = program->probes[i].handler;

		if (handler >= sonde_entries(program, FUNCTIONS) ||
		    program->functions[handler].flags != SONDE_FUNCTION_HANDLER)
			return bad(program, SONDE_TABLE_PROBES, i,
				   "its function is not a handler");
	}
	return 0;
}

int sonde_verify(struct sonde_program *program)
{
	static int (*const checks[])(struct sonde_program *) = {
		check_limits,	 check_texts, check_slots,    check_arrays,
		check_functions, check_code,  check_handlers,
	};
	int err = 0;
	u32 i;

	program->info = sonde_alloc(sonde_entries(program, FUNCTIONS) *
				    sizeof(*program->info));
	program->text_info = sonde_alloc(sonde_entries(program, TEXTS) *
					 sizeof(*program->text_info));
	program->slot_offsets = sonde_alloc(sonde_entries(program, SLOTS) *
					    sizeof(*program->slot_offsets));
	if (!program->info || !program->text_info || !program->slot_offsets)
		return -ENOMEM;
	for (i = 0; !err && i < ARRAY_SIZE(checks); i++)
		err = checks[i](program);
	return err;
}

void sonde_program_release(struct sonde_program *program)
{
	sonde_free(program->calls);
	sonde_free(program->slot_offsets);
	sonde_free(program->text_info);
	sonde_free(program->info);
}
