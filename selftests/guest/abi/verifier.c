// SPDX-License-Identifier: GPL-2.0
/* The verifier rejects each program that is wrong in exactly one way. */
/* guest: timeout=300 */
#define ROOM 30100
#include "device.h"

#define LONGEST_FUNCTION 30000 /* in eBPF instructions */

enum {
	COUNTER,
	STATISTIC,
	NAMES
};
enum {
	INTEGER,
	STRING,
	STACK,
	LONG_STRING
};
enum {
	CALLEE,
	HANDLER
};

/* A valid program, up to where a case adds to its handler. */
static void prepare(struct build *b)
{
	build_init(b);
	array(b, (struct sonde_array_desc){ .rows = 4,
					    .walks = 1,
					    .value = INT_TYPE,
					    .columns = 1,
					    .keys = { STRING_TYPE(16) } });
	array(b, (struct sonde_array_desc){ .rows = 1,
					    .flags = SONDE_ARRAY_PERCPU,
					    .value = { SONDE_STAT },
					    .stats = SONDE_STAT_SUM });
	array(b,
	      (struct sonde_array_desc){ .rows = 1, .value = STRING_TYPE(8) });
	number(b, 1);
	text(b, "text");
	function(b, SONDE_FUNCTION_RESULT, 1);
	slot(b, INT_TYPE);
	slot(b, STRING_TYPE(16));
	OP(b, RETURN);
	probe(b, SONDE_PROBE_BEGIN, 0);
	slot(b, INT_TYPE);
	slot(b, STRING_TYPE(16));
	slot(b, STACK_TYPE(4));
	slot(b, STRING_TYPE(17));
}

static void expect(struct __test_metadata *_metadata, int fd, struct build *b,
		   int error, const char *reason)
{
	OP(b, RETURN);
	EXPECT_EQ(error, call(fd, SONDE_IOC_LOAD, &b->load))
	TH_LOG("expected: %s", reason);
	EXPECT_NE(NULL, strstr(b->load.reason.text, reason))
	TH_LOG("expected '%s' in '%s'", reason, b->load.reason.text);
	prepare(b);
}

#define FAILS(error, reason, change) \
	((void)(change), expect(_metadata, self->fd, b, error, reason))
#define REFUSED(reason, change) FAILS(EINVAL, reason, change)

/* A rejected load leaves no state, so the valid program still loads. */
#define CASES(name)                                                       \
	static void name(struct __test_metadata *_metadata,               \
			 FIXTURE_DATA(session) * self, struct build * b); \
	TEST_F(session, refuses_##name)                                   \
	{                                                                 \
		prepare(&self->b);                                        \
		name(_metadata, self, &self->b);                          \
		FAILS_NOT();                                              \
	}                                                                 \
	static void name(struct __test_metadata *_metadata,               \
			 FIXTURE_DATA(session) * self, struct build * b)
#define FAILS_NOT() expect(_metadata, self->fd, &self->b, 0, "")

#define TIMES(count, what)                           \
	({                                           \
		for (int n_ = 0; n_ < (count); n_++) \
			(void)(what);                \
	})

CASES(bad_limits)
{
	struct sonde_limits *limits = &b->load.limits;

	REFUSED("MAXACTION", limits->maxaction = 0);
	REFUSED("MAXACTION", limits->maxaction = SONDE_MAX_ACTION + 1);
	REFUSED("MAXSTRINGLEN", limits->maxstringlen = 0);
	REFUSED("MAXNESTING", limits->maxnesting = SONDE_MAX_NESTING + 1);
	REFUSED("MAXSTRINGLEN", limits->maxstringlen = SONDE_MAX_STRING + 1);
	REFUSED("CPU's ring", limits->ring_bytes = SONDE_MIN_RING / 2);
	REFUSED("CPU's ring", limits->ring_bytes = 1u << 31);
	REFUSED("report ring", limits->report_bytes = SONDE_MIN_RING / 2);
	REFUSED("report ring", limits->report_bytes = 1u << 31);
	REFUSED("power of two", limits->ring_bytes = 3 * SONDE_MIN_RING);
	REFUSED("power of two", limits->report_bytes = 3 * SONDE_MIN_RING);
	REFUSED("unwind", limits->unwind_bytes = SONDE_MAX_UNWIND_BYTES + 1);
	REFUSED("scratch", limits->scratch_bytes = SONDE_MAX_SCRATCH + 8);
	REFUSED("multiple of 8", limits->scratch_bytes = 12);
	REFUSED("MAXMAPPINGS", limits->mappings = SONDE_MAX_MAPPINGS + 1);
	REFUSED("MAXFILES", limits->files = SONDE_MAX_FILES + 1);
	REFUSED("unknown limit", limits->zero[1] = 1);
	REFUSED("unknown flag", b->load.flags = 1u << 31);
}

CASES(bad_tables)
{
	struct sonde_table *tables = b->load.tables;

	FAILS(E2BIG, "the limit is", COUNT(b, PROBES) = SONDE_MAX_PROBES + 1);
	FAILS(E2BIG, "newer kind", tables[15].count = 1);
	FAILS(EFAULT, "", tables[SONDE_TABLE_NUMBERS].address = 8);
	FAILS(E2BIG, "newer feature",
	      (tables[SONDE_TABLE_NUMBERS].entry_size = 16, b->numbers[1] = 1));
	REFUSED("entry size", tables[SONDE_TABLE_SLOTS].entry_size = 0);
	REFUSED("not NUL", COUNT(b, CHARS)--);
	REFUSED("starts past", b->texts[0] = COUNT(b, CHARS));
	REFUSED("neither repeats", b->texts[COUNT(b, TEXTS)++] = 1);
	REFUSED("neither repeats",
		(text(b, "a"), b->texts[0] = b->texts[1], b->texts[1] = 0));
	REFUSED("unknown type", b->slots[0].kind = SONDE_STAT);
	REFUSED("has no size", b->slots[0].size = 8);
	REFUSED("string's size", b->slots[1].size = 0);
	REFUSED("string's size", b->slots[1].size = SONDE_MAX_STRING + 1);
	REFUSED("stack's size", b->slots[4].size = 0);
	REFUSED("stack's size", b->slots[4].size = SONDE_MAX_FRAMES + 1);
}

static void linear(struct sonde_array_desc *array, __u32 buckets, __s64 step)
{
	array->stats = SONDE_STAT_LINEAR;
	array->buckets = buckets;
	array->step = step;
}

CASES(bad_arrays)
{
	struct sonde_array_desc *counter = &b->arrays[COUNTER];
	struct sonde_array_desc *statistic = &b->arrays[STATISTIC];

	REFUSED("its rows", counter->rows = 0);
	REFUSED("its rows", counter->rows = SONDE_MAX_ROWS + 1);
	REFUSED("unknown flag", counter->flags = 1u << 31);
	REFUSED("unknown flag", counter->zero = 1);
	REFUSED("no such lock", counter->lock = SONDE_LOCKS);
	REFUSED("too many walks", counter->walks = SONDE_MAX_WALKS + 1);
	REFUSED("too many columns", counter->columns = SONDE_MAX_KEYS + 1);
	REFUSED("unknown type", counter->columns = 2);
	REFUSED("unused column", counter->columns = 0);
	REFUSED("unused column", counter->keys[SONDE_MAX_KEYS - 1].size = 1);
	REFUSED("unknown type", counter->value.kind = SONDE_STAT + 1);
	REFUSED("has no size", statistic->value.size = 8);
	REFUSED("only a statistic", counter->stats = SONDE_STAT_SUM);
	REFUSED("cannot wrap", statistic->flags |= SONDE_ARRAY_WRAP);
	REFUSED("holds numbers", b->arrays[NAMES].flags = SONDE_ARRAY_PERCPU);
	REFUSED("unknown set", statistic->stats = 0x40);
	REFUSED("unknown set", (linear(statistic, SONDE_LOG_BUCKETS, 1),
				statistic->stats |= SONDE_STAT_LOG));
	REFUSED("needs a step", linear(statistic, 2, 0));
	REFUSED("needs a step", linear(statistic, 2, -1));
	REFUSED("needs a step", linear(statistic, 1, 1));
	REFUSED("needs a step", linear(statistic, SONDE_MAX_BUCKETS + 1, 1));
	REFUSED("do not suit", statistic->buckets = 1);
	REFUSED("do not suit", statistic->low = 1);
	REFUSED("do not suit", statistic->step = 1);
	REFUSED("do not suit", statistic->stats = SONDE_STAT_LOG);
	FAILS(EDQUOT, "max_memory_mb", counter->rows = SONDE_MAX_ROWS);
}

CASES(bad_functions)
{
	struct sonde_function_desc *callee = &b->functions[CALLEE];

	REFUSED("unknown flag", callee->flags = 3);
	REFUSED("no instructions",
		(OP(b, RETURN), TIMES(2, function(b, 0, 0))));
	REFUSED("too many variables",
		TIMES(SONDE_MAX_FUNCTION_SLOTS - LONG_STRING,
		      slot(b, INT_TYPE)));
	REFUSED("too many parameters",
		(OP(b, RETURN), function(b, 0, SONDE_MAX_VALUES + 1),
		 TIMES(SONDE_MAX_VALUES + 1, slot(b, INT_TYPE))));
	REFUSED("too many parameters", callee->params = 2);
	REFUSED("no parameters", b->functions[HANDLER].params = 1);
	REFUSED("ends past", callee->insns = 100);
	REFUSED("do not add up", b->functions[HANDLER].slots++);
	REFUSED("do not add up",
		(OP(b, RETURN), b->functions[HANDLER].insns--));
	REFUSED("do not add up", b->insns[0].count = 1);
	REFUSED("runs off", (b->insns[0].op = SONDE_OP_CHARGE,
			     b->insns[0].count = COUNT(b, OPERANDS) = 1));
}

static void add_longest_text(struct build *b)
{
	static char string[SONDE_MAX_STRING + 1];

	text(b, memset(string, 'x', SONDE_MAX_STRING));
}

/* A megabyte in each frame, and two frames more than MAXNESTING. */
static void recurse_deeply(struct build *b)
{
	__u32 self;

	OP(b, RETURN);
	self = function(b, 0, 0);
	TIMES(16, slot(b, STRING_TYPE(SONDE_MAX_STRING)));
	OP(b, CALL, self);
	b->load.limits.maxnesting = SONDE_MAX_NESTING - 1;
}

CASES(what_is_too_large)
{
	FAILS(E2BIG, "a text may have", add_longest_text(b));
	FAILS(E2BIG, "lower MAXNESTING", recurse_deeply(b));
	/* In instructions, in their eBPF, and in their work. */
	FAILS(E2BIG, "too long", TIMES(LONGEST_FUNCTION, OP(b, RETURN)));
	FAILS(E2BIG, "too long", TIMES(LONGEST_FUNCTION / 2, OP(b, RETURN)));
	FAILS(E2BIG, "too long",
	      TIMES(2500,
		    OP(b, KERNEL_SYMBOL, STRING, SONDE_OPERAND_NUMBER, 0)));
}

CASES(bad_choices)
{
	REFUSED("no choice", OP(b, CHARGE, INT32_MAX));
	REFUSED("no choice", OP(b, EMIT, SONDE_RECORD_PADDING));
	REFUSED("no choice",
		OP(b, FAULT_INFO, INTEGER, SONDE_FAULT_INFO_ORIGIN + 1));
	REFUSED("no choice", OP(b, CONTEXT, INTEGER, SONDE_CONTEXT_ITEMS));
	REFUSED("no choice", OP(b, REGISTER, INTEGER, 21));
	REFUSED("no choice", OP(b, USER_REGISTER, INTEGER, 21));
	REFUSED("no choice", OP(b, CLOCK, INTEGER, SONDE_CLOCK_JIFFIES + 1));
	REFUSED("no choice", OP(b, STACK_PARSE, STACK, STRING, 2));
	REFUSED("no choice",
		OP(b, KERNEL_SYMBOL, STRING, INTEGER, SONDE_SYMBOL_MODULE + 1));
}

CASES(bad_operands)
{
	const __u32 one = SONDE_OPERAND_NUMBER, many[SONDE_MAX_VALUES + 2] = {};

	REFUSED("unknown opcode", insn(b, 0, many, 0));
	REFUSED("unknown opcode", insn(b, SONDE_OP_END, many, 0));
	REFUSED("too few", OP(b, MOVE, INTEGER));
	REFUSED("too few", OP(b, JUMP));
	REFUSED("too many", OP(b, MOVE, INTEGER, one, one));
	REFUSED("no slot or constant", OP(b, MOVE, 4, one));
	REFUSED("no slot or constant", OP(b, MOVE, INTEGER, one + 1));
	REFUSED("no slot or constant", OP(b, FAIL, SONDE_OPERAND_TEXT + 1));
	REFUSED("no slot or constant",
		OP(b, MOVE, INTEGER, SONDE_OPERAND_CLASS));
	REFUSED("wrong type", OP(b, MOVE, INTEGER, STRING));
	REFUSED("wrong type", OP(b, STR_COPY, STRING, STACK));
	REFUSED("is a constant", OP(b, MOVE, one, one));
	REFUSED("both read and written", OP(b, STR_APPEND, STRING, STRING));
	REFUSED("both read and written", OP(b, STACK_COPY, STACK, STACK));
	REFUSED("no instruction in this function", OP(b, JUMP, 0));
	REFUSED("no instruction in this function", OP(b, JUMP, 3));
	REFUSED("rescue", OP(b, MOVE, INTEGER, one)->rescue = 1);
	REFUSED("rescue", OP(b, MOVE, INTEGER, one)->rescue = 3);
	REFUSED("no global", OP(b, GLOBAL_GET, INTEGER, 0));
	REFUSED("no function", OP(b, CALL, 2));
	REFUSED("cannot be called", OP(b, CALL, HANDLER));
	REFUSED("wrong type", OP(b, CALL, CALLEE, INTEGER, INTEGER));
	REFUSED("wrong type", OP(b, CALL, CALLEE, STRING, LONG_STRING));
	REFUSED("is a constant", OP(b, CALL, CALLEE, one, STRING));
	REFUSED("no slot or constant", OP(b, EMIT, 0, INTEGER, 4));
	REFUSED("no argument", OP(b, ARG, INTEGER, SONDE_ARG_RESULT + 1));
	REFUSED("no size", OP(b, READ_USER, INTEGER, one, 3));
	REFUSED("no size", OP(b, READ_KERNEL, INTEGER, one, 16));
	REFUSED("no size", OP(b, READ_KERNEL, INTEGER, one, 0));
	REFUSED("no constant", OP(b, NUMBER_AT, INTEGER, 1, 1, one));
	REFUSED("no constant", OP(b, TEXT_AT, STRING, 1, 1, one));
	REFUSED("no run", OP(b, NUMBER_AT, INTEGER, 0, 0, one));
	REFUSED("no run", OP(b, TEXT_AT, STRING, 0, 2, one));
	REFUSED("values", insn(b, SONDE_OP_EMIT, many, SONDE_MAX_VALUES + 2));
}

CASES(bad_uses_of_arrays)
{
	REFUSED("no array", OP(b, ARRAY_CLEAR, 3));
	REFUSED("wrong type", OP(b, ARRAY_DELETE, COUNTER, INTEGER));
	REFUSED("does not fit", OP(b, ARRAY_DELETE, COUNTER, LONG_STRING));
	REFUSED("wrong type", OP(b, ARRAY_GET, STATISTIC, INTEGER));
	REFUSED("wrong type", OP(b, ARRAY_SET, NAMES, INTEGER));
	REFUSED("wrong type", OP(b, WALK_KEY, COUNTER, 0, 0, INTEGER));
	REFUSED("both read and written",
		(b->arrays[COUNTER].value = STRING_TYPE(16),
		 OP(b, ARRAY_GET, COUNTER, STRING, STRING)));
	REFUSED("holds no numbers", OP(b, ARRAY_ADD, NAMES, INTEGER));
	REFUSED("does not keep",
		OP(b, STAT_GET, STATISTIC, INTEGER, SONDE_FIELD_MIN));
	REFUSED("does not keep",
		OP(b, STAT_GET, STATISTIC, INTEGER, SONDE_FIELD_VARIANCE + 1));
	REFUSED("does not keep",
		OP(b, STAT_GET, NAMES, INTEGER, SONDE_FIELD_COUNT));
	REFUSED("no histogram",
		OP(b, STAT_BUCKET, STATISTIC, INTEGER, INTEGER));
	REFUSED("no histogram", OP(b, STAT_EMIT, STATISTIC, 0));
	REFUSED("no walk", OP(b, WALK_NEXT, COUNTER, 1, INTEGER));
	REFUSED("no column", OP(b, WALK_KEY, COUNTER, 0, 1, STRING));
	REFUSED("nothing to sort",
		OP(b, WALK_START, COUNTER, 0, SONDE_SORT_KEY(1), INTEGER));
	REFUSED("nothing to sort",
		OP(b, WALK_START, COUNTER, 0, SONDE_SORT_VALUE(SONDE_FIELD_SUM),
		   INTEGER));
}

static void make(struct build *b, __u16 kind, __u64 value, __u64 extra)
{
	b->probes[0].kind = kind;
	b->probes[0].value = value;
	b->probes[0].extra = extra;
}

CASES(bad_probes)
{
	const __u64 kernel = 0xffffffff81000000;

	REFUSED("not a handler", b->probes[0].handler = CALLEE);
	REFUSED("not a handler", b->probes[0].handler = 2);
	REFUSED("unknown kind", b->probes[0].kind = SONDE_PROBE_KINDS);
	REFUSED("unknown flag", b->probes[0].flags = SONDE_PROBE_COMPAT);
	REFUSED("fewer arguments", b->probes[0].args = 1);
	REFUSED("no value", make(b, SONDE_PROBE_END, 1, 0));
	REFUSED("period",
		make(b, SONDE_PROBE_TIMER, SONDE_MIN_PERIOD_NS - 1, 0));
	REFUSED("jitter", make(b, SONDE_PROBE_TIMER, 1000000, 1000001));
	REFUSED("period", make(b, SONDE_PROBE_PROFILE, 1, 0));
	REFUSED("not in the kernel", make(b, SONDE_PROBE_FUNCTION, 4096, 0));
	REFUSED("only an address", make(b, SONDE_PROBE_KPROBE, kernel, 1));
	REFUSED("maxactive", make(b, SONDE_PROBE_RETURN, kernel, 0));
	REFUSED("index of a name", make(b, SONDE_PROBE_TRACEPOINT, 1, 0));
	REFUSED("no such system call",
		make(b, SONDE_PROBE_SYSCALL, SONDE_MAX_SYSCALLS, 0));
}

TEST_HARNESS_MAIN
