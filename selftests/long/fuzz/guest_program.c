// SPDX-License-Identifier: GPL-2.0
/* Random programs that the verifier must accept, from the table of opcodes. */
#include <asm/ptrace.h>

#include "guest.h"

/* A function has this many slots of each kind, the kinds taking turns. */
#define KINDS 3
#define SLOTS_A_KIND 3
#define GLOBALS 3
#define WALKS 2
#define CHOICES 3

/* Any opcode suits one of these two arrays. */
enum {
	FULL_STATISTIC,
	COUNTER
};

static const struct opcode {
	__u16 number;
	const char *operands;
} opcodes[] = {
#define OPCODE(number, name, operands, ...) { number, operands },
	SONDE_OPCODES(OPCODE)
#undef OPCODE
};

struct writer {
	struct build *b;
	__u32 string_size, frames; /* the most for a slot, and a column's */
	__u32 first_slots[ROOM];
	__u32 function, first, end; /* and its instructions */
	__u32 addresses, sizes; /* the first of CHOICES constants for scratch */
	bool avoids_task; /* unprivileged, and may run in an unrelated task */

	const struct opcode *opcode;
	__u32 written; /* the slot of each kind that no operand reads */
	__u32 operands[SONDE_MAX_VALUES], count;
};

static struct sonde_type any_type(const struct writer *w, __u32 kind, bool full)
{
	__u32 size = kind == SONDE_STRING ? w->string_size :
		     kind == SONDE_STACK  ? w->frames :
					    0;

	return (struct sonde_type){ kind,
				    !size || full ? size : 1 + below(size) };
}

static __u32 any_kind(void)
{
	return ANY_OF(SONDE_INT, SONDE_INT, SONDE_STRING, SONDE_STACK);
}

static void add_array(struct writer *w)
{
	__u32 index = COUNT(w->b, ARRAYS);
	struct sonde_array_desc desc = {
		.rows = ANY_OF(1, 2, 7, 64, 300),
		.flags = ANY_OF(0, SONDE_ARRAY_PERCPU, SONDE_ARRAY_WRAP) |
			 ANY_OF(0, SONDE_ARRAY_DROP) |
			 ANY_OF(0, SONDE_ARRAY_PREMERGE),
		.lock = below(SONDE_LOCKS),
		.walks = WALKS,
		.columns = below(4) + (index <= COUNTER),
		.value = any_type(w, index == COUNTER ? SONDE_INT : any_kind(),
				  false),
	};

	for (__u32 i = 0; i < desc.columns; i++)
		desc.keys[i] = any_type(w, any_kind(), true);
	if (index == FULL_STATISTIC) {
		desc.value = (struct sonde_type){ SONDE_STAT, 0 };
		desc.stats = SONDE_STAT_SUM | SONDE_STAT_MIN | SONDE_STAT_MAX |
			     SONDE_STAT_SQUARES |
			     ANY_OF(SONDE_STAT_LOG, SONDE_STAT_LINEAR);
		desc.buckets = SONDE_LOG_BUCKETS;
	} else if (desc.value.kind != SONDE_INT) {
		desc.flags &= ~SONDE_ARRAY_PERCPU;
	}
	if (desc.stats & SONDE_STAT_LINEAR) {
		desc.buckets = 2 + below(40);
		desc.low = odd_number();
		desc.step = (odd_number() & INT64_MAX) ?: 1;
	}
	array(w->b, desc);
}

static void add_constants(struct build *b)
{
	static const char *const texts[] = {
		"",
		"a",
		" ,",
		"-0x7f, 12 z",
		"0x1 0xffffffff81000000",
		"exactly sixteen!",
		"a text that is longer than most slots are",
	};

	for (int i = 0; i < 24; i++)
		number(b, odd_number());
	number(b, system_calls[0].function);
	number(b, (intptr_t)texts[3]);
	number(b, SONDE_FORMAT(ANY_OF('d', 'u', 'o', 'x', 'X', 'c'),
			       below(64) << 8, below(80), below(80)));
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		text(b, texts[i]);
	COUNT(b, GLOBALS) = GLOBALS;
}

/* Returns the first of them. */
static __u32 add_choices(struct build *b, __u64 base)
{
	__u32 first = number(b, base + below(8));

	for (int i = 1; i < CHOICES; i++)
		number(b, base + below(ANY_OF(16, 600)));
	return first;
}

static __u32 kind_of_slot(const struct writer *w, __u32 function, __u32 index)
{
	return w->b->slots[w->first_slots[function] + index].kind;
}

static void put(struct writer *w, __u32 operand)
{
	w->operands[w->count++] = operand;
}

static void put_slot(struct writer *w, __u32 kind, bool written)
{
	__u32 which = w->written + (written ? 0 : 1 + below(SLOTS_A_KIND - 1));
	__u32 index = which % SLOTS_A_KIND * KINDS;

	while (kind_of_slot(w, w->function, index) != kind)
		index++;
	put(w, index);
}

static void put_value(struct writer *w, __u32 kind)
{
	if (kind == SONDE_INT && one_in(2))
		put(w, SONDE_OPERAND_NUMBER | below(COUNT(w->b, NUMBERS)));
	else if (kind == SONDE_STRING && one_in(2))
		put(w, SONDE_OPERAND_TEXT | below(COUNT(w->b, TEXTS)));
	else
		put_slot(w, kind, false);
}

static bool suits(const struct opcode *opcode,
		  const struct sonde_array_desc *array)
{
	__u32 kind = array->value.kind;

	switch (opcode->number) {
	case SONDE_OP_ARRAY_ADD:
		return kind == SONDE_INT || kind == SONDE_STAT;
	case SONDE_OP_STAT_GET:
	case SONDE_OP_STAT_BUCKET:
	case SONDE_OP_STAT_EMIT:
		return kind == SONDE_STAT;
	case SONDE_OP_WALK_KEY:
		return array->columns;
	default:
		return kind != SONDE_STAT || !strpbrk(opcode->operands, "Vv");
	}
}

static __u32 any_sort(const struct sonde_array_desc *array)
{
	__u32 field = array->stats ? below(SONDE_FIELD_VARIANCE + 1) : 0;
	__u32 sort = one_in(2) ? SONDE_SORT_VALUE(field) : SONDE_SORT_NONE;

	if (array->columns && one_in(2))
		sort = SONDE_SORT_KEY(below(array->columns));
	return sort | ANY_OF(0, SONDE_SORT_DESCENDING);
}

static __u32 any_choice(const struct writer *w)
{
	switch (w->opcode->number) {
	case SONDE_OP_FAULT_INFO:
		return below(SONDE_FAULT_INFO_ORIGIN + 1);
	case SONDE_OP_STAT_GET:
		return below(SONDE_FIELD_VARIANCE + 1);
	case SONDE_OP_CONTEXT:
		return below(SONDE_CONTEXT_ITEMS);
	case SONDE_OP_REGISTER:
	case SONDE_OP_USER_REGISTER:
		return below(sizeof(struct pt_regs) / 8);
	case SONDE_OP_CLOCK:
		return below(SONDE_CLOCK_JIFFIES + 1);
	case SONDE_OP_KERNEL_SYMBOL:
		return below(SONDE_SYMBOL_MODULE + 1);
	default:
		return below(2);
	}
}

/* The first function is never a handler. */
static void put_call(struct writer *w)
{
	__u32 callee = below(w->function + 1), at = 0;
	const struct sonde_function_desc *desc;

	if (w->b->functions[callee].flags == SONDE_FUNCTION_HANDLER)
		callee = 0;
	desc = &w->b->functions[callee];
	put(w, callee);
	if (desc->flags == SONDE_FUNCTION_RESULT)
		put_slot(w, kind_of_slot(w, callee, at++), true);
	for (__u32 i = 0; i < desc->params; i++)
		put_value(w, kind_of_slot(w, callee, at++));
}

static void put_run(struct writer *w, __u32 entries)
{
	__u32 first = below(entries);

	put(w, first);
	put(w, 1 + below(entries - first));
}

/* A jump back goes to the CHARGE that starts the function. */
static __u32 any_label(const struct writer *w, bool backwards)
{
	__u32 next = COUNT(w->b, INSNS) + 1, left = w->end - next;

	return backwards ? w->first : next + below(left < 4 ? left : 4);
}

static void put_letter(struct writer *w, char letter)
{
	switch (letter) {
	case 'I':
		return put_slot(w, SONDE_INT, true);
	case 'S':
	case 'A':
		return put_slot(w, SONDE_STRING, true);
	case 'K':
		return put_slot(w, SONDE_STACK, true);
	case 'i':
		return put_value(w, SONDE_INT);
	case 's':
		return put_value(w, SONDE_STRING);
	case 'k':
		return put_value(w, SONDE_STACK);
	case 'L':
		return put(w, any_label(w, one_in(12)));
	case 'g':
		return put(w, below(GLOBALS));
	case 'f':
		return put_call(w);
	case 'r':
		return put(w, below(SONDE_ARG_RESULT + 1));
	case 'z':
		return put(w, 1 << below(4));
	case 'N':
		return put_run(w, COUNT(w->b, NUMBERS));
	case 'T':
		return put_run(w, COUNT(w->b, TEXTS));
	case 'n':
		return put(w, any_choice(w));
	case '*':
		for (int i = below(5); i; i--)
			put_value(w, any_kind());
		return;
	default:
		die("the operand '%c' is new: add it to %s", letter, __FILE__);
	}
}

/* The letters that follow an 'a'. */
static void put_of_array(struct writer *w, const struct sonde_array_desc *array,
			 char letter)
{
	__u32 column;

	switch (letter) {
	case 'x':
		for (column = 0; column < array->columns; column++)
			put_slot(w, array->keys[column].kind, false);
		return;
	case 'V':
		return put_slot(w, array->value.kind, true);
	case 'v':
		return put_value(w, array->value.kind);
	case 'w':
		return put(w, below(WALKS));
	case 'C':
		column = below(array->columns);
		put(w, column);
		return put_slot(w, array->keys[column].kind, true);
	default:
		if (letter == 'n' && w->opcode->number == SONDE_OP_WALK_START)
			return put(w, any_sort(array));
		return put_letter(w, letter);
	}
}

/* Chance alone would hardly ever name allocated scratch, or a size that fits. */
static void point_at_scratch(struct writer *w)
{
	__u16 op = w->opcode->number;

	if (op < SONDE_OP_READ_KERNEL || op > SONDE_OP_COPY_USER || one_in(3))
		return;
	if (op == SONDE_OP_ALLOCATE) {
		w->operands[1] = w->sizes + below(CHOICES);
		return;
	}
	w->operands[op < SONDE_OP_ALLOCATE] = w->addresses + below(CHOICES);
	if (op < SONDE_OP_COPY_KERNEL)
		return;
	if (one_in(2))
		w->operands[1] = w->addresses + below(CHOICES);
	w->operands[2] = w->sizes + below(CHOICES);
}

static void put_operands(struct writer *w)
{
	const char *letter = w->opcode->operands;
	__u32 index;

	if (*letter != 'a') {
		while (*letter)
			put_letter(w, *letter++);
		return;
	}
	do
		index = below(COUNT(w->b, ARRAYS));
	while (!suits(w->opcode, &w->b->arrays[index]));
	put(w, index);
	while (*++letter)
		put_of_array(w, &w->b->arrays[index], *letter);
}

/* What ends a hit would keep the rest of it from ever running. */
static bool ends_hit(__u16 op)
{
	return op == SONDE_OP_RETURN || op == SONDE_OP_HALT ||
	       op == SONDE_OP_EXIT || op == SONDE_OP_LOCK;
}

/* A value that is printed or stored gets more use than one that is dropped. */
static bool keeps_values(__u16 op)
{
	return op == SONDE_OP_EMIT || op == SONDE_OP_ARRAY_ADD ||
	       op == SONDE_OP_ARRAY_SET || op == SONDE_OP_WALK_START ||
	       op == SONDE_OP_ALLOCATE;
}

static const struct opcode *any_opcode(void)
{
	bool keeps = one_in(5);

	for (;;) {
		const struct opcode *opcode = &ANY_IN(opcodes);

		if (keeps ? keeps_values(opcode->number) :
			    !ends_hit(opcode->number) || one_in(2))
			return opcode;
	}
}

bool is_privileged_insn(__u16 op, const __u32 *operands)
{
	return op == SONDE_OP_TASK || op == SONDE_OP_FAMILY_HAS ||
	       op == SONDE_OP_READ_KERNEL || op == SONDE_OP_READ_KERNEL_STR ||
	       op == SONDE_OP_KERNEL_STACK || op == SONDE_OP_KERNEL_SYMBOL ||
	       op == SONDE_OP_COPY_KERNEL || op == SONDE_OP_READ_TASK ||
	       op == SONDE_OP_TASK_ARGS ||
	       (op >= SONDE_OP_TRACE_INT && op <= SONDE_OP_TRACE_OFF) ||
	       (op == SONDE_OP_CONTEXT && operands[1] == SONDE_CONTEXT_PARENT);
}

static bool is_permitted(const struct writer *w)
{
	__u16 op = w->opcode->number;

	if (w->avoids_task && op >= SONDE_OP_ARG && op <= SONDE_OP_USER_STACK)
		return false;
	return !getuid() || !is_privileged_insn(op, w->operands);
}

static void add_insn(struct writer *w)
{
	__u32 rescue = one_in(16) ? 0 : any_label(w, false);

	do {
		w->opcode = any_opcode();
		w->count = 0;
		w->written = below(SLOTS_A_KIND);
		put_operands(w);
		point_at_scratch(w);
	} while (!is_permitted(w));
	insn(w->b, w->opcode->number, w->operands, w->count)->rescue = rescue;
}

/* Of the function that was started last. */
static void add_body(struct writer *w)
{
	__u32 first_kind = below(KINDS), length = 4 + below(28);
	struct build *b = w->b;

	w->function = COUNT(b, FUNCTIONS) - 1;
	w->first_slots[w->function] = COUNT(b, SLOTS);
	w->first = COUNT(b, INSNS);
	w->end = w->first + length;
	for (__u32 i = 0; i < KINDS * SLOTS_A_KIND; i++)
		slot(b, any_type(w, SONDE_INT + (first_kind + i) % KINDS,
				 one_in(2)));
	OP(b, CHARGE, 1);
	if (b->functions[w->function].flags == SONDE_FUNCTION_HANDLER &&
	    !one_in(8))
		OP(b, LOCK, number(b, 0), number(b, ANY_OF(-1, INT64_MAX)));
	while (COUNT(b, INSNS) + 1 < w->end)
		add_insn(w);
	OP(b, RETURN);
}

static void add_probe(struct writer *w, __u16 kind)
{
	struct sonde_probe_desc *desc;

	while (getuid() && is_privileged_kind(kind))
		kind = 1 + below(SONDE_PROBE_KINDS - 1);
	w->avoids_task = getuid() && runs_in_unrelated_task(kind);
	desc = probe(w->b, kind, 0);
	set_probe_point(w->b, desc, &system_calls[below(2)]);
	desc->flags = ANY_OF(0, SONDE_PROBE_OPTIONAL);
	desc->cookie = odd_number();
	if (kind == SONDE_PROBE_USER || kind == SONDE_PROBE_USER_RETURN) {
		desc->file = 1 + code_fd;
		desc->value = PAGE - 1 - below(4);
		desc->process = one_in(2) ? getpid() : 0;
	}
	add_body(w);
}

void generate(struct build *b, __u16 kind)
{
	struct writer w = { .b = b, .avoids_task = getuid() };

	w.string_size = ANY_OF(1, 16, 17, 100, 512);
	w.frames = ANY_OF(1, 4, 30);
	build_init(b);
	b->load.hit_locks = ANY_OF(0, 1, ~0ull);
	b->load.sampling.process = ANY_OF(0, 0, 1, ~0u);
	b->load.sampling.cgroup = ANY_OF(0, 0, 1);
	strcpy(b->load.sampling.cpus, one_in(4) ? "0" : "");
	b->load.limits.maxaction = ANY_OF(10, 50);
	b->load.limits.maxnesting = below(6);
	b->load.limits.maxstringlen = w.string_size;
	b->load.limits.maxerrors = ANY_OF(0, 8, 40, 40);
	b->load.limits.mappings = ANY_OF(0, 1, 8, 200, 200);
	b->load.limits.unwind_bytes = ANY_OF(0, 100, PAGE);
	b->load.limits.scratch_bytes = ANY_OF(0, 16, PAGE, PAGE);
	if (!getuid())
		strcpy(b->load.recording, SONDE_TOP_LEVEL);
	add_constants(b);
	w.addresses = add_choices(b, SONDE_SCRATCH_BASE);
	w.sizes = add_choices(b, 0);
	for (int i = 2 + below(4); i; i--)
		add_array(&w);
	for (int i = 1 + below(2); i; i--) {
		function(b, ANY_OF(0, SONDE_FUNCTION_RESULT), below(5));
		add_body(&w);
	}
	add_probe(&w, kind);
	for (int i = below(4); i; i--)
		add_probe(&w, 1 + below(SONDE_PROBE_KINDS - 1));
}
