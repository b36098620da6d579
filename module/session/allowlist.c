// SPDX-License-Identifier: GPL-2.0
/*
 * What an unprivileged user's program may do. Anything that is not listed here
 * needs root, so a new opcode, context item or kind of probe is denied by
 * default.
 */
#include "program/decode.h"
#include "runtime/memory.h"
#include "session/session.h"

/* The kernel checks each one whenever any process maps its file. */
#define MOST_USER_PROBES 1024
/* Begin, end and error handlers can run in a worker, outside any cgroup. */
#define MOST_CONTROL_PROBES 64

/* What an instruction can expose, and what a probe's handler may look at. */
enum scope {
	KERNEL,
	TASK, /* the current one */
	SESSION, /* only the session's own data */
};

#define OP(name) [SONDE_OP_##name]
#define ITEM(name) [SONDE_CONTEXT_##name]
#define KIND(name) [SONDE_PROBE_##name]

/* clang-format off */
static const u8 opcodes[SONDE_OP_END] = {
	OP(JUMP) = SESSION,		OP(JEQ) = SESSION,
	OP(JNE) = SESSION,		OP(JLT) = SESSION,
	OP(JLE) = SESSION,		OP(JLTU) = SESSION,
	OP(JLEU) = SESSION,		OP(CALL) = SESSION,
	OP(RETURN) = SESSION,		OP(HALT) = SESSION,
	OP(CHARGE) = SESSION,		OP(FAIL) = SESSION,
	OP(EXIT) = SESSION,		OP(LOCK) = SESSION,
	OP(FAULT_INFO) = SESSION,	OP(FAULT_TEXT) = SESSION,

	OP(MOVE) = SESSION,		OP(ADD) = SESSION,
	OP(SUB) = SESSION,		OP(MUL) = SESSION,
	OP(DIV) = SESSION,		OP(MOD) = SESSION,
	OP(DIVU) = SESSION,		OP(MODU) = SESSION,
	OP(AND) = SESSION,		OP(OR) = SESSION,
	OP(XOR) = SESSION,		OP(SHL) = SESSION,
	OP(SHR) = SESSION,		OP(SAR) = SESSION,
	OP(NUMBER_AT) = SESSION,	OP(BITS) = SESSION,

	OP(GLOBAL_GET) = SESSION,	OP(GLOBAL_SET) = SESSION,
	OP(GLOBAL_ADD) = SESSION,	OP(ARRAY_ADD) = SESSION,
	OP(ARRAY_GET) = SESSION,	OP(ARRAY_SET) = SESSION,
	OP(ARRAY_HAS) = SESSION,	OP(ARRAY_DELETE) = SESSION,
	OP(ARRAY_CLEAR) = SESSION,	OP(STAT_GET) = SESSION,
	OP(STAT_BUCKET) = SESSION,	OP(STAT_EMIT) = SESSION,
	OP(WALK_START) = SESSION,	OP(WALK_NEXT) = SESSION,
	OP(WALK_KEY) = SESSION,		OP(EMIT) = SESSION,
	OP(ARRAY_EMIT) = SESSION,

	OP(STR_COPY) = SESSION,		OP(STR_APPEND) = SESSION,
	OP(STR_LENGTH) = SESSION,	OP(STR_COMPARE) = SESSION,
	OP(STR_SLICE) = SESSION,	OP(STR_FIND) = SESSION,
	OP(STR_AT) = SESSION,		OP(STR_TO_INT) = SESSION,
	OP(STR_TOKEN) = SESSION,	OP(FORMAT_INT) = SESSION,
	OP(FORMAT_STR) = SESSION,	OP(TEXT_AT) = SESSION,
	OP(STR_CUT) = SESSION,

	OP(COOKIE) = SESSION,		OP(CLOCK) = SESSION,
	OP(RANDOM) = SESSION,		OP(ALLOCATE) = SESSION,
	OP(WRITE) = SESSION,		OP(WRITE_STR) = SESSION,

	OP(ARG) = TASK,			OP(PID) = TASK,
	OP(TID) = TASK,			OP(EXECNAME) = TASK,
	OP(PROCESS_NAME) = TASK,	OP(IN_FAMILY) = TASK,
	OP(IN_CGROUP) = TASK,		OP(READ_USER) = TASK,
	OP(READ_USER_STR) = TASK,	OP(USER_STACK) = TASK,
	OP(COPY_USER) = TASK,
	/* A sample that finds its task in the kernel is given no registers. */
	OP(REGISTER) = TASK,		OP(USER_REGISTER) = TASK,

	/* Reports need these. In a taskless probe they see no mappings. */
	OP(STACK_COPY) = SESSION,	OP(STACK_EQUAL) = SESSION,
	OP(STACK_FRAME) = SESSION,	OP(STACK_TEXT) = SESSION,
	OP(STACK_PARSE) = SESSION,	OP(USER_FRAME) = SESSION,
};

static const u8 items[SONDE_CONTEXT_ITEMS] = {
	ITEM(CPU) = SESSION,		ITEM(PPID) = TASK,
	ITEM(UID) = TASK,		ITEM(EUID) = TASK,
	ITEM(GID) = TASK,		ITEM(EGID) = TASK,
	ITEM(USER_MODE) = TASK,		ITEM(ADDRESS) = TASK,
	ITEM(USER_ADDRESS) = TASK,	ITEM(SYSCALL) = TASK,
	ITEM(COMPAT) = TASK,		ITEM(PROGRAM_INODE) = TASK,
	ITEM(PROGRAM_SIZE) = TASK,	ITEM(CUTS) = SESSION,
};

/*
 * Perf events are left out: they count all users' events, and use up hardware
 * counters.
 */
static const u8 kinds[SONDE_PROBE_KINDS] = {
	KIND(BEGIN) = SESSION,		KIND(END) = SESSION,
	KIND(ERROR) = SESSION,		KIND(TIMER) = SESSION,
	KIND(PROFILE) = TASK,
	KIND(SYSCALL) = TASK,		KIND(SYSCALL_RETURN) = TASK,
	KIND(USER) = TASK,		KIND(USER_RETURN) = TASK,
	KIND(PROCESS_BEGIN) = TASK,	KIND(PROCESS_END) = TASK,
};
/* clang-format on */

/* The functions that taskless probes can call, in the order found. */
struct search {
	struct sonde_decoded decoded;
	DECLARE_BITMAP(found, SONDE_MAX_FUNCTIONS);
	u32 queue[SONDE_MAX_FUNCTIONS];
	u32 count;
};

static void enqueue(struct search *search, u32 function)
{
	if (!__test_and_set_bit(function, search->found))
		search->queue[search->count++] = function;
}

static int check_probes(const struct sonde_unpriv *unpriv,
			struct sonde_program *program, struct search *search)
{
	u32 user_probes = 0, control_probes = 0, i;

	for (i = 0; i < sonde_entries(program, PROBES); i++) {
		const struct sonde_probe_desc *desc = &program->probes[i];

		if (desc->kind >= SONDE_PROBE_KINDS ||
		    kinds[desc->kind] == KERNEL)
			return sonde_refuse(
				program->reason, -EPERM, SONDE_TABLE_PROBES, i,
				"only root can probe the kernel or use perf events; use syscall, process or timer probes, or run it as root");
		/* The message must not reveal whether the process exists. */
		if (desc->process &&
		    !sonde_unpriv_owns_process(unpriv, desc->process, NULL))
			return sonde_refuse(
				program->reason, -EPERM, SONDE_TABLE_PROBES, i,
				"%u is not a dumpable process with your user and group ids; run it as root",
				desc->process);
		if (desc->file && ++user_probes > MOST_USER_PROBES)
			return sonde_refuse(
				program->reason, -EPERM, SONDE_TABLE_PROBES, i,
				"only root can have more than %u probes in programs; narrow the wildcards",
				MOST_USER_PROBES);
		if (sonde_kind_in(desc->kind, SONDE_KINDS_CONTROL) &&
		    ++control_probes > MOST_CONTROL_PROBES)
			return sonde_refuse(
				program->reason, -EPERM, SONDE_TABLE_PROBES, i,
				"only root can have more than %u begin, end and error probes; join some of them",
				MOST_CONTROL_PROBES);
		if (kinds[desc->kind] == SESSION)
			enqueue(search, desc->handler);
		cond_resched();
	}
	return 0;
}

static enum scope scope_of(const struct sonde_decoded *d)
{
	return d->insn->op == SONDE_OP_CONTEXT ? items[d->operands[1].index] :
						 opcodes[d->insn->op];
}

static int check_function(struct sonde_program *program, struct search *search,
			  u32 function)
{
	bool taskless = test_bit(function, search->found);
	struct sonde_decoded *d = &search->decoded;
	int more;

	cond_resched();
	sonde_decode_start(d, program, function);
	while ((more = sonde_decode_next(d)) > 0) {
		if (scope_of(d) == KERNEL)
			return sonde_refuse(
				program->reason, -EPERM, SONDE_TABLE_INSNS,
				d->index,
				"only root can use the kernel's memory, addresses, symbols or stacks; leave this out, or run it as root");
		if (taskless && scope_of(d) == TASK)
			return sonde_refuse(
				program->reason, -EPERM, SONDE_TABLE_INSNS,
				d->index,
				"begin, end, error and timer probes may run in anybody's process, so only root can ask about it there; use timer.profile, or keep the value from another probe");
		if (taskless && d->insn->op == SONDE_OP_CALL)
			enqueue(search, d->operands[0].index);
	}
	return more;
}

int sonde_check_allowlist(const struct sonde_unpriv *unpriv,
			  struct sonde_program *program)
{
	struct search *search = sonde_alloc(sizeof(*search));
	int err;
	u32 i;

	if (!search)
		return -ENOMEM;
	err = check_probes(unpriv, program, search);
	for (i = 0; !err && i < search->count; i++)
		err = check_function(program, search, search->queue[i]);
	for (i = 0; !err && i < sonde_entries(program, FUNCTIONS); i++)
		if (!test_bit(i, search->found))
			err = check_function(program, search, i);
	sonde_free(search);
	return err;
}

void sonde_mark_taskless_probes(struct sonde_run *run)
{
	u32 i;

	for (i = 0; i < run->probe_count; i++)
		run->probes[i].taskless = kinds[run->probes[i].desc.kind] !=
					  TASK;
}
