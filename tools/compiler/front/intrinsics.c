// SPDX-License-Identifier: GPL-2.0
/* The intrinsics that every language has. */
#include "compiler/front/intrinsics.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/codes.h"
#include "host/kernel/syscall_styles.h"
#include "host/kernel/syscalls.h"

size_t intrinsic_arity(const struct intrinsic *intrinsic)
{
	return strlen(intrinsic->signature) - strlen("v:");
}

const struct intrinsic *intrinsic_find(const struct intrinsic *table,
				       const char *name, size_t arity)
{
	for (const struct intrinsic *row = table; row->name; row++)
		if (!strcmp(row->name, name) && intrinsic_arity(row) == arity)
			return row;
	return NULL;
}

enum ir_kind signature_kind(char letter)
{
	if (letter == 'v')
		return IR_VOID;
	return letter == 's' ? IR_STRING : IR_INT;
}

struct ir_value intrinsic_lower(const struct intrinsic_call *call)
{
	const struct intrinsic *self = call->self;
	struct ir_type type = IR_LONG;

	if (self->lower)
		return self->lower(call);
	type.kind = signature_kind(*self->signature);
	return ir_compute(call->b, type, self->op, self->n, call->args);
}

struct ir_value intrinsic_reject(const struct intrinsic_call *call,
				 const char *text, const char *hint)
{
	return ir_defer_error(call->b,
			      &(struct ir_error){ call->b->at, text, hint });
}

enum setting {
	TARGET,
	HZ,
	CPUS,
	STRING_LENGTH
};

static struct ir_value setting(const struct intrinsic_call *call)
{
	const int64_t values[] = {
		[TARGET] = call->env->target,
		[HZ] = call->env->hz,
		[CPUS] = call->env->cpus,
		[STRING_LENGTH] = call->b->unit->limits.maxstringlen,
	};

	return ir_number(values[call->self->n]);
}

static struct ir_value filter(const struct intrinsic_call *call)
{
	call->b->unit->uses_target_filter = true;
	return ir_number(call->env->target_filter[call->self->n]);
}

enum tool_fact {
	TOOL_PID,
	TOOL_UID,
	TOOL_PID_NAMESPACE,
	TOOL_ZONE_OFFSET,
	TOOL_ZONE_NAME
};

/* A constant that describes the tool's own process as the session starts. */
static struct ir_value tool_fact(const struct intrinsic_call *call)
{
	const struct ir_unit *unit = call->b->unit;
	struct tm local = { .tm_zone = "UTC" };
	time_t now = time(NULL);
	struct stat namespace;

	switch (call->self->n) {
	case TOOL_PID:
		return ir_number(getpid());
	case TOOL_UID:
		return ir_number(getuid());
	case TOOL_PID_NAMESPACE:
		if (stat("/proc/self/ns/pid", &namespace))
			fail(unit->failure, call->b->at, "mount /proc",
			     "cannot tell which PID namespace this is");
		return ir_number((int64_t) namespace.st_ino);
	default:
		localtime_r(&now, &local);
		if (call->self->n == TOOL_ZONE_OFFSET)
			return ir_number(-local.tm_gmtoff);
		return ir_string(unit,
				 arena_strdup(unit->arena, local.tm_zone));
	}
}

/* @n is whether a 32-bit register is signed. */
static struct ir_value named_register(const struct intrinsic_call *call)
{
	const char *name = call->args.items[0].text;
	struct arch_register found;
	struct ir_value value;

	if (!name)
		return intrinsic_reject(
			call, "a register's name must be in quotes", NULL);
	if (!arch_find_register(name, &found))
		return intrinsic_reject(call, "unknown register",
					arch_register_hint);
	value = ir_fetch(call->b, call->self->op, found.word);
	value = ir_convert(call->b, value,
			   IR_INTEGER(found.bits, call->self->n));
	return ir_convert(call->b, value, IR_LONG);
}

/* Looks the argument up in a table of constants that all calls share. */
static struct ir_value
look_up(const struct intrinsic_call *call, size_t count,
	struct ir_value (*entry)(const struct intrinsic_call *call, size_t i))
{
	struct ir_unit *unit = call->b->unit;
	struct ir_table *table = ir_named_table(unit, call->self->name);

	while (table->count < count)
		vec_push(unit->arena, table, entry(call, table->count));
	return ir_lookup(call->b, table, call->args.items[0]);
}

/* The 32-bit calls follow the 64-bit ones. */
static const char *call_name(unsigned int number)
{
	return syscall_name(number % SONDE_MAX_SYSCALLS,
			    number >= SONDE_MAX_SYSCALLS);
}

enum names {
	ERROR_NAMES,
	SIGNAL_NAMES,
	CALL_NAMES
};

static const struct {
	const char *(*name)(unsigned int number);
	unsigned int count;
} names[] = {
	[ERROR_NAMES] = { error_name, ERRNO_COUNT },
	[SIGNAL_NAMES] = { signal_name, SIGNAL_COUNT },
	[CALL_NAMES] = { call_name, 2 * SONDE_MAX_SYSCALLS },
};

static struct ir_value name_entry(const struct intrinsic_call *call, size_t i)
{
	return ir_string(call->b->unit, names[call->self->n].name(i) ?: "");
}

static struct ir_value name_lookup(const struct intrinsic_call *call)
{
	return look_up(call, names[call->self->n].count, name_entry);
}

/*
 * Looks a number up in a constant list such as "A B E=4 F", whose names are
 * numbered as those of a C enum are. A number without a name gives "".
 */
static struct ir_value enum_name(const struct intrinsic_call *call)
{
	struct ir_unit *unit = call->b->unit;
	const struct ir_value *list = &call->args.items[1];
	struct ir_table *table = arena_new(unit->arena, struct ir_table);
	char *name, *rest;

	if (!list->text)
		return intrinsic_reject(call, "the names must be in quotes",
					NULL);
	rest = arena_strdup(unit->arena, list->uncut ?: list->text);
	while ((name = strsep(&rest, " "))) {
		char *number = name;

		strsep(&number, "=");
		while (number && table->count < strtoul(number, NULL, 10))
			vec_push(unit->arena, table, ir_text(""));
		vec_push(unit->arena, table, ir_string(unit, name));
	}
	return ir_lookup(call->b, table, call->args.items[0]);
}

static struct ir_value style(const struct intrinsic_call *call)
{
	int number = syscall_style(call->args.items[0].text ?: "");

	return number < 0 ? intrinsic_reject(call, "unknown style", NULL) :
			    ir_number(number);
}

enum style_column {
	STYLE_NAME,
	STYLE_VALUE,
	STYLE_MASK
};

static struct ir_value style_entry(const struct intrinsic_call *call, size_t i)
{
	const struct syscall_style_row *row = &syscall_style_rows[i];

	if (call->self->n == STYLE_NAME)
		return ir_string(call->b->unit, row->name);
	return ir_number(call->self->n == STYLE_MASK ? row->mask : row->value);
}

static struct ir_value style_row(const struct intrinsic_call *call)
{
	return look_up(call, syscall_style_row_count, style_entry);
}

/* scripts/make-reference reads the "##" comments: "(PARAMETERS) Sentence." */
/* clang-format off */
const struct intrinsic intrinsics[] = {
	/* ## (message) Fails, which ends the session unless it is caught. */
	{ "error", "v:s", SONDE_OP_FAIL, 0, NULL },
	{ "__fault", "i:", SONDE_OP_FAULT_INFO, SONDE_FAULT_INFO_CODE, NULL },
	{ "__fault_value", "i:", SONDE_OP_FAULT_INFO, SONDE_FAULT_INFO_VALUE, NULL },
	{ "__fault_text", "s:", SONDE_OP_FAULT_TEXT, 0, NULL },

	/* ## The current process's id. */
	{ "pid", "d:", SONDE_OP_PID, 0, NULL },
	/* ## The current thread's id. */
	{ "tid", "d:", SONDE_OP_TID, 0, NULL },
	/* ## The current thread's name. */
	{ "execname", "s:", SONDE_OP_EXECNAME, 0, NULL },
	/* ## The name of the current process's main thread. */
	{ "process_name", "s:", SONDE_OP_PROCESS_NAME, 0, NULL },
	/* ## The current thread's task_struct. */
	{ "task_current", "i:", SONDE_OP_TASK, 0, NULL },
	/* ## (pid) Whether the current process is that one, or below it. */
	{ "in_family", "d:i", SONDE_OP_IN_FAMILY, 0, NULL },
	/* ## (id) Whether it is in that version 2 cgroup, or below it. */
	{ "in_cgroup", "d:i", SONDE_OP_IN_CGROUP, 0, NULL },
	/* ## The number of the current CPU. */
	{ "cpu", "d:", SONDE_OP_CONTEXT, SONDE_CONTEXT_CPU, NULL },
	/* ## The id of the current process's parent. */
	{ "ppid", "d:", SONDE_OP_CONTEXT, SONDE_CONTEXT_PPID, NULL },
	/* ## The current real user id. */
	{ "uid", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_UID, NULL },
	/* ## The current effective user id. */
	{ "euid", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_EUID, NULL },
	/* ## The current real group id. */
	{ "gid", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_GID, NULL },
	/* ## The current effective group id. */
	{ "egid", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_EGID, NULL },
	/* ## Whether the hit came from user space. */
	{ "user_mode", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_USER_MODE, NULL },
	/* ## The address of the probed or interrupted code, or 0. */
	{ "addr", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_ADDRESS, NULL },
	/* ## The address at which the task left user space, or 0. */
	{ "uaddr", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_USER_ADDRESS, NULL },
	/* ## (name) A register's value, sign-extended. */
	{ "register", "i:s", SONDE_OP_REGISTER, true, named_register },
	/* ## (name) A register's value, zero-extended. */
	{ "u_register", "i:s", SONDE_OP_REGISTER, false, named_register },
	{ "__parent", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_PARENT, NULL },
	{ "__compat", "d:", SONDE_OP_CONTEXT, SONDE_CONTEXT_COMPAT, NULL },
	{ "__cuts", "i:", SONDE_OP_CONTEXT, SONDE_CONTEXT_CUTS, NULL },
	{ "__count_cut", "v:s", SONDE_OP_STR_CUT, 0, NULL },
	/* ## The process of -c or -x, or 0. */
	{ "target", "i:", 0, TARGET, setting },
	{ "__filter_process", "i:", 0, FILTER_PROCESS, filter },
	{ "__filter_family", "i:", 0, FILTER_FAMILY, filter },
	{ "__family_has", "d:i", SONDE_OP_FAMILY_HAS, 0, NULL },
	{ "__filter_cgroup", "i:", 0, FILTER_CGROUP, filter },
	{ "__filter_tool", "i:", 0, FILTER_TOOL, filter },
	/* ## The kernel's ticks in a second. */
	{ "HZ", "i:", 0, HZ, setting },
	/* ## How many CPUs were online at the start. */
	{ "num_online_cpus", "i:", 0, CPUS, setting },
	{ "__maxstringlen", "i:", 0, STRING_LENGTH, setting },
	/* ## The id of the sonde process that started the session. */
	{ "stp_pid", "i:", 0, TOOL_PID, tool_fact },
	{ "__own_uid", "i:", 0, TOOL_UID, tool_fact },
	{ "__pid_namespace", "i:", 0, TOOL_PID_NAMESPACE, tool_fact },
	/* ## The seconds by which sonde's time zone is behind UTC. */
	{ "tz_gmtoff", "i:", 0, TOOL_ZONE_OFFSET, tool_fact },
	/* ## The short name of that time zone. */
	{ "tz_name", "s:", 0, TOOL_ZONE_NAME, tool_fact },

	/* ## The nanoseconds since 1970. */
	{ "gettimeofday_ns", "i:", SONDE_OP_CLOCK, SONDE_CLOCK_REAL, NULL },
	/* ## The monotonic clock, in nanoseconds. */
	{ "ktime_get_ns", "i:", SONDE_OP_CLOCK, SONDE_CLOCK_MONOTONIC, NULL },
	/* ## The CPU's cycle counter. */
	{ "get_cycles", "i:", SONDE_OP_CLOCK, SONDE_CLOCK_CYCLES, NULL },
	/* ## The kernel's count of ticks. */
	{ "jiffies", "i:", SONDE_OP_CLOCK, SONDE_CLOCK_JIFFIES, NULL },
	{ "__random", "i:", SONDE_OP_RANDOM, 0, NULL },

	/* ## (text) The bytes in the text. */
	{ "strlen", "i:s", SONDE_OP_STR_LENGTH, 0, NULL },
	/* ## (text, start, length) A part of the text. */
	{ "substr", "s:sii", SONDE_OP_STR_SLICE, 0, NULL },
	/* ## (text, part) Where the part first occurs, or -1. */
	{ "strpos", "i:ss", SONDE_OP_STR_FIND, 0, NULL },
	/* ## (text, base) The number that the text starts with. */
	{ "strtol", "i:si", SONDE_OP_STR_TO_INT, 0, NULL },
	/* ## (text, delimiters) The first token, or for "" the next. */
	{ "tokenize", "s:ss", SONDE_OP_STR_TOKEN, 0, NULL },
	{ "__byte", "i:si", SONDE_OP_STR_AT, 0, NULL },
	{ "__error_name", "s:i", 0, ERROR_NAMES, name_lookup },
	{ "__signal_name", "s:i", 0, SIGNAL_NAMES, name_lookup },
	{ "__call_name", "s:i", 0, CALL_NAMES, name_lookup },
	{ "__enum_name", "s:is", 0, 0, enum_name },
	{ "__style", "i:s", 0, 0, style },
	{ "__style_name", "s:i", 0, STYLE_NAME, style_row },
	{ "__style_value", "i:i", 0, STYLE_VALUE, style_row },
	{ "__style_mask", "i:i", 0, STYLE_MASK, style_row },

	{ "__kernel8", "i:i", SONDE_OP_READ_KERNEL, 1, NULL },
	{ "__kernel16", "i:i", SONDE_OP_READ_KERNEL, 2, NULL },
	{ "__kernel32", "i:i", SONDE_OP_READ_KERNEL, 4, NULL },
	/* ## (at) The 64 bits at a kernel address. */
	{ "kernel_long", "i:i", SONDE_OP_READ_KERNEL, 8, NULL },
	/* ## (at, most) At most so many bytes of a kernel string. */
	{ "kernel_string_n", "s:ii", SONDE_OP_READ_KERNEL_STR, 0, NULL },
	/* ## (at) An unsigned user byte. Fails if unreadable. */
	{ "user_uint8_error", "i:i", SONDE_OP_READ_USER, 1, NULL },
	/* ## (at) The same for 16 bits. */
	{ "user_uint16_error", "i:i", SONDE_OP_READ_USER, 2, NULL },
	/* ## (at) The same for 32 bits. */
	{ "user_uint32_error", "i:i", SONDE_OP_READ_USER, 4, NULL },
	/* ## (at) The same for 64 bits. */
	{ "user_uint64_error", "i:i", SONDE_OP_READ_USER, 8, NULL },
	/* ## (at, most) At most so many bytes of a user string. */
	{ "user_string_n", "s:ii", SONDE_OP_READ_USER_STR, 0, NULL },
	/* Of any task: its command line, and 32 bits of its memory. */
	{ "__task_args", "s:i", SONDE_OP_TASK_ARGS, 0, NULL },
	{ "__task_args_trimmed", "s:i", SONDE_OP_TASK_ARGS, 1, NULL },
	{ "__task_user32", "i:ii", SONDE_OP_READ_TASK, 4, NULL },

	/* ## (address) The kernel symbol at an address. */
	{ "symname", "s:i", IR_KERNEL_SYMBOL, SONDE_SYMBOL_NAME, NULL },
	/* ## (address) The same, with its offset, size and module. */
	{ "symdata", "s:i", IR_KERNEL_SYMBOL, SONDE_SYMBOL_FULL, NULL },
	{ "__module_at", "s:i", IR_KERNEL_SYMBOL, SONDE_SYMBOL_MODULE, NULL },
	/* ## (address) The user symbol at an address. */
	{ "usymname", "s:i", IR_USER_SYMBOL, SYMBOL_NAME, NULL },
	/* ## (address) The same, with its offset, size and file. */
	{ "usymdata", "s:i", IR_USER_SYMBOL, SYMBOL_FULL, NULL },
	/* ## (address) The file that is mapped at a user address. */
	{ "umodname", "s:i", IR_USER_SYMBOL, SYMBOL_MODULE, NULL },
	{ 0 }
};
/* clang-format on */
