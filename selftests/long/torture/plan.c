// SPDX-License-Identifier: GPL-2.0
/* A trial's program, and what each of its probes should count. */
#include "trial.h"

#define KEY_VALUES 16
#define FRAMES 8

long __attribute__((noipa)) probed_function(long round)
{
	return round + 1;
}

void plan_begin(struct trial *t)
{
	static const __u32 flags[ARRAY_KINDS] = {
		[PERCPU_COUNTER] = SONDE_ARRAY_PERCPU | SONDE_ARRAY_DROP,
		[PERCPU_STATISTIC] = SONDE_ARRAY_PERCPU | SONDE_ARRAY_DROP,
		[SHARED_COUNTER] = SONDE_ARRAY_DROP,
		[SHARED_STATISTIC] = SONDE_ARRAY_DROP,
		[WRAPPING] = SONDE_ARRAY_WRAP,
	};
	struct build *b = &t->b;

	build_init(b);
	b->load.flags = t->guarded ? 0 : SONDE_LOAD_NO_OVERLOAD;
	if (t->named)
		snprintf(b->load.name, sizeof(b->load.name), "trial-%d",
			 getpid());
	b->load.hit_locks = ANY_OF(0, ~0ull);
	b->load.limits.maxskipped = ~0u;
	b->load.limits.ring_bytes = SONDE_MIN_RING << below(3);
	b->load.limits.mappings = t->shares_points ? ANY_OF(0, 16, 512, 512) :
						     256;
	for (__u32 kind = 0; kind < ARRAY_KINDS; kind++) {
		struct sonde_array_desc desc = { .rows = ANY_OF(4, 32),
						 .flags = flags[kind],
						 .lock = kind,
						 .value = INT_TYPE };

		if (kind == PERCPU_STATISTIC || kind == SHARED_STATISTIC) {
			desc.value.kind = SONDE_STAT;
			desc.stats = SONDE_STAT_SUM;
		}
		array(b, desc);
	}
	array(b, (struct sonde_array_desc){ .rows = MOST_PROBES,
					    .value = INT_TYPE,
					    .columns = 1,
					    .keys = { INT_TYPE } });
}

static void choose_process(struct trial *t, struct sonde_probe_desc *desc)
{
	desc->file = 1 + t->program;
	desc->process = t->worker;
	desc->flags |= SONDE_PROBE_DESCENDANTS;
	if (!t->shares_points || one_in(2))
		t->b.load.limits.family = t->worker;
}

/* Moves a probe to where others fire it too, or to where it may be lost. */
static void roam(struct trial *t, struct sonde_probe_desc *desc,
		 struct expectation *expected)
{
	static const char *const tracepoints[] = {
		"sched_switch", "sched_process_fork", "hrtimer_expire_entry",
		"cpuhp_enter",	"fuse_request_send",
	};
	__u64 in_module = one_in(2) ? module_function() : 0;

	switch (desc->kind) {
	case SONDE_PROBE_FUNCTION:
	case SONDE_PROBE_KPROBE:
	case SONDE_PROBE_RETURN:
		set_probe_point(&t->b, desc, &system_calls[COMMON_CALL]);
		if (in_module) {
			desc->value = in_module;
			desc->flags |= SONDE_PROBE_OPTIONAL;
			expected->own = 0;
		}
		break;
	case SONDE_PROBE_TRACEPOINT:
		desc->value = text(&t->b, ANY_IN(tracepoints)) &
			      ~SONDE_OPERAND_CLASS;
		desc->flags |= SONDE_PROBE_OPTIONAL;
		expected->own = UNKNOWN;
		break;
	case SONDE_PROBE_SYSCALL:
	case SONDE_PROBE_SYSCALL_RETURN:
		desc->value = system_calls[COMMON_CALL].number;
		break;
	case SONDE_PROBE_USER:
	case SONDE_PROBE_USER_RETURN:
		desc->process = desc->flags = 0;
		break;
	case SONDE_PROBE_PROCESS_BEGIN:
		desc->process = 0;
		desc->flags = SONDE_PROBE_EXISTING |
			      (one_in(2) ? SONDE_PROBE_THREADS : 0);
		expected->own = UNKNOWN;
		break;
	default:
		return;
	}
	expected->fired = UNKNOWN;
}

static void place(struct trial *t, struct sonde_probe_desc *desc,
		  struct expectation *expected)
{
	set_probe_point(&t->b, desc, t->call);
	expected->fired = expected->own = t->rounds;
	switch (desc->kind) {
	case SONDE_PROBE_BEGIN:
	case SONDE_PROBE_END:
	case SONDE_PROBE_ERROR:
		expected->fired = 1;
		expected->own = 0;
		break;
	case SONDE_PROBE_TIMER:
	case SONDE_PROBE_PROFILE:
	case SONDE_PROBE_PERF:
		expected->fired = expected->own = UNKNOWN;
		break;
	case SONDE_PROBE_TRACEPOINT:
		expected->fired = UNKNOWN;
		break;
	case SONDE_PROBE_USER:
	case SONDE_PROBE_USER_RETURN:
		choose_process(t, desc);
		desc->value = offset_of(probed_function);
		break;
	case SONDE_PROBE_PROCESS_BEGIN:
	case SONDE_PROBE_PROCESS_END:
		choose_process(t, desc);
		expected->own = desc->kind == SONDE_PROBE_PROCESS_END;
		expected->fired = t->forks + expected->own;
		break;
	}
	if (t->shares_points && one_in(3))
		roam(t, desc, expected);
}

/* There is room for one hit only, so each must give it back. */
static void pass_through_scratch(struct build *b, __u32 value)
{
	__u32 first = slot(b, INT_TYPE), second = slot(b, INT_TYPE);

	b->load.limits.scratch_bytes = 16;
	OP(b, ALLOCATE, first, number(b, 1));
	OP(b, ALLOCATE, second, number(b, 1));
	OP(b, WRITE, first, value, 1);
	OP(b, COPY_USER, second, first, number(b, 1));
	OP(b, READ_USER, value, second, 8);
}

/* An array's first probe chooses its key. */
static __u32 take_key(struct trial *t, enum array_kind array,
		      enum key_kind kind)
{
	struct sonde_array_desc *desc = &t->b.arrays[array];
	struct build *b = &t->b;
	__u32 key;

	if (!desc->columns) {
		t->keys[array] = kind;
		desc->columns = 1;
		desc->keys[0] = kind == KEY_NUMBER ? INT_TYPE :
				kind == KEY_NAME   ? STRING_TYPE(16) :
						     STACK_TYPE(FRAMES);
	}
	key = slot(b, desc->keys[0]);
	switch (t->keys[array]) {
	case KEY_NUMBER:
		OP(b, RANDOM, key);
		OP(b, AND, key, key, number(b, KEY_VALUES - 1));
		if (one_in(2))
			pass_through_scratch(b, key);
		break;
	case KEY_NAME:
		OP(b, EXECNAME, key);
		break;
	case KEY_KERNEL_STACK:
		OP(b, KERNEL_STACK, key);
		break;
	case KEY_UNWOUND_STACK:
		b->load.limits.unwind_bytes = 2 * PAGE;
		/* fall through */
	default:
		OP(b, USER_STACK, key);
	}
	return key;
}

/* The probe's global counts the worker's hits. */
static void count_own(struct trial *t, const struct sonde_probe_desc *desc)
{
	struct build *b = &t->b;
	__u32 value = slot(b, INT_TYPE);

	if (desc->kind == SONDE_PROBE_TRACEPOINT) {
		OP(b, CONTEXT, value, SONDE_CONTEXT_SYSCALL);
		OP(b, JNE, value, number(b, t->call->number),
		   COUNT(b, INSNS) + 4);
	}
	OP(b, PID, value);
	OP(b, JNE, value, number(b, t->worker), COUNT(b, INSNS) + 2);
	OP(b, GLOBAL_ADD, value, COUNT(b, GLOBALS)++, number(b, 1));
}

void plan_probe(struct trial *t, __u16 kind, enum array_kind array,
		enum key_kind key_kind)
{
	struct build *b = &t->b;
	__u32 index = COUNT(b, PROBES), key;
	struct expectation *expected = &t->expected[index];
	struct sonde_probe_desc *desc = probe(b, kind, 0);

	expected->array = array;
	expected->prints = !one_in(3);
	place(t, desc, expected);
	if (one_in(2))
		OP(b, LOCK, number(b, 0),
		   number(b, 1ull << ANY_OF(array, SONDE_LOCK_REPORT)));
	key = take_key(t, array, key_kind);
	OP(b, ARRAY_ADD, array, key, number(b, 1));
	count_own(t, desc);
	if (expected->prints)
		OP(b, EMIT, index, key);
	OP(b, RETURN);
}

/* A probe that plan_probe() did not make. */
static struct sonde_probe_desc *plain_probe(struct trial *t, __u16 kind,
					    __u64 value)
{
	t->expected[COUNT(&t->b, PROBES)] =
		(struct expectation){ UNKNOWN, UNKNOWN, OWN_ARRAY, false, 0 };
	return probe(&t->b, kind, value);
}

static void end_at_last_round(struct trial *t)
{
	struct build *b = &t->b;
	__u32 round;

	plain_probe(t, SONDE_PROBE_SYSCALL, t->call->number)->args = 1;
	round = slot(b, INT_TYPE);
	OP(b, ARG, round, 0);
	OP(b, JNE, round, number(b, t->last_round), COUNT(b, INSNS) + 2);
	if (t->ending == ENDS_BY_EXIT)
		OP(b, EXIT, round);
	else
		OP(b, FAIL, text(b, "as planned"));
	OP(b, RETURN);
}

/* Only arrays can be read from outside. */
static void publish_own(struct trial *t, __u16 kind)
{
	struct build *b = &t->b;
	__u32 value;

	plain_probe(t, kind, 0);
	value = slot(b, INT_TYPE);
	for (__u32 i = 0; i < COUNT(b, GLOBALS); i++) {
		OP(b, GLOBAL_GET, value, i);
		OP(b, ARRAY_SET, OWN_ARRAY, number(b, i), value);
	}
	OP(b, RETURN);
}

void plan_end(struct trial *t)
{
	if (t->ending == ENDS_BY_EXIT || t->ending == ENDS_BY_ERROR)
		end_at_last_round(t);
	publish_own(t, SONDE_PROBE_END);
	publish_own(t, SONDE_PROBE_ERROR);
}
