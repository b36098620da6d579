// SPDX-License-Identifier: GPL-2.0
/* The functions that cannot be written in the script language. */
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/codes.h"
#include "host/kernel/syscall_styles.h"
#include "host/kernel/syscalls.h"
#include "lang/stap/lower/lower.h"

enum ir_kind signature_kind(char letter)
{
	if (letter == 'v')
		return IR_VOID;
	return letter == 'i' ? IR_INT : IR_STRING;
}

enum setting {
	TARGET,
	HZ,
	CPUS,
	STRING_LENGTH
};

static struct ir_value setting(struct lowering *l, const struct builtin *self,
			       struct ir_values args __attribute__((unused)))
{
	const struct stap_options *options = l->c->options;
	const int64_t values[] = {
		[TARGET] = options->env.target,
		[HZ] = options->env.hz,
		[CPUS] = options->env.cpus,
		[STRING_LENGTH] = options->limits.maxstringlen,
	};

	return ir_number(values[self->n]);
}

static struct ir_value target_filter(struct lowering *l,
				     const struct builtin *self,
				     struct ir_values args
				     __attribute__((unused)))
{
	l->c->unit->uses_target_filter = true;
	return ir_number(l->c->env->target_filter[self->n]);
}

enum own {
	OWN_PID,
	OWN_UID,
	OWN_PID_NAMESPACE,
	OWN_ZONE_OFFSET,
	OWN_ZONE_NAME
};

/* What is true of the tool as the session starts. */
static struct ir_value own(struct lowering *l, const struct builtin *self,
			   struct ir_values args __attribute__((unused)))
{
	struct tm local = { .tm_zone = "UTC" };
	time_t now = time(NULL);
	struct stat namespace;

	switch (self->n) {
	case OWN_PID:
		return ir_number(getpid());
	case OWN_UID:
		return ir_number(getuid());
	case OWN_PID_NAMESPACE:
		if (stat("/proc/self/ns/pid", &namespace))
			fail(&l->c->failure, l->b.at, "mount /proc",
			     "cannot tell which PID namespace this is");
		return ir_number((int64_t) namespace.st_ino);
	default:
		localtime_r(&now, &local);
		if (self->n == OWN_ZONE_OFFSET)
			return ir_number(-local.tm_gmtoff);
		return script_text(l->c,
				   arena_strdup(l->c->arena, local.tm_zone));
	}
}

static struct ir_value site(struct lowering *l, const struct builtin *self,
			    struct ir_values args __attribute__((unused)))
{
	return lower_site_fact(l, self->n, "");
}

/* A string for the tool; @self->n says what it is to do with that. */
static struct ir_value message(struct lowering *l, const struct builtin *self,
			       struct ir_values args)
{
	static const struct piece piece = { .kind = PIECE_STRING };
	struct format format = { self->n, &piece, .count = args.count };

	ir_add(&l->b, self->op, args)->format =
		arena_copy(l->c->arena, &format, sizeof(format));
	return (struct ir_value){ 0 };
}

static struct ir_value refuse(struct lowering *l, const char *text,
			      const char *hint)
{
	return invalid(l, &(struct ir_error){ l->b.at, text, hint });
}

/* In a function that is called, the probe is not known. */
static bool may_be(const struct lowering *l, unsigned int kinds)
{
	return !l->handler || kinds & 1U << l->handler->site->desc.kind;
}

static struct ir_value returned(struct lowering *l, const struct builtin *self,
				struct ir_values args)
{
	if (!may_be(l, 1U << SONDE_PROBE_RETURN |
			       1U << SONDE_PROBE_USER_RETURN |
			       1U << SONDE_PROBE_SYSCALL_RETURN))
		return refuse(l, "nothing is being returned in this probe",
			      "add .return to the probe point");
	return ir_compute(&l->b, IR_LONG, self->op, self->n, args);
}

/* The operand of ARG is fixed, so a computed index needs a test for each. */
static struct ir_value any_argument(struct ir_builder *b, struct ir_value index)
{
	struct ir_value result = ir_new_var(b, IR_LONG);
	struct ir_label *end = ir_new_label(b);

	for (int i = 0; i < SYSCALL_MAX_ARGS; i++) {
		ir_move(b, result,
			ir_compute(b, IR_LONG, SONDE_OP_ARG, i, IR_NO_VALUES));
		ir_branch(b, IR_EQ, index, ir_number(i + 1), end);
	}
	ir_add(b, SONDE_OP_FAIL,
	       IR_VALUES(ir_text("a computed argument number must be 1 to 6")));
	ir_place(b, end);
	return result;
}

/* A call that comes by socketcall() has its arguments in user memory. */
static struct ir_value socket_argument(struct ir_builder *b,
				       struct ir_value index)
{
	struct ir_value at =
		ir_compute(b, IR_LONG, SONDE_OP_ARG, 1, IR_NO_VALUES);

	index = ir_binary(b, IR_SUB, index, ir_number(1));
	at = ir_binary(b, IR_ADD, at,
		       ir_binary(b, IR_MUL, index, ir_number(4)));
	return ir_compute(b, IR_LONG, SONDE_OP_READ_USER, 4, IR_VALUES(at));
}

/* @self->n is whether the register is meant in any case. */
static struct ir_value argument(struct lowering *l, const struct builtin *self,
				struct ir_values args)
{
	struct ir_value index = args.items[0];

	if (!may_be(l, SONDE_KINDS_WITH_ARGS))
		return refuse(
			l, "this probe has no arguments",
			"probes on functions, tracepoints and system calls do");
	if (l->handler && l->handler->site->foreign)
		return refuse(
			l,
			"32-bit and Go functions have calling conventions of their own",
			"use register(\"NAME\"), and user_int() for the stack");
	if (l->handler && l->handler->site->subcall && !self->n)
		return socket_argument(&l->b, index);
	if (index.var)
		return any_argument(&l->b, index);
	if (index.number < 1 || index.number > SONDE_MAX_ARGS)
		return refuse(l, "there is no such argument",
			      "arguments count from 1 to 12");
	return ir_compute(&l->b, IR_LONG, self->op, index.number - 1,
			  IR_NO_VALUES);
}

/* In the order of x86-64's struct pt_regs, without their 'r' or 'e'. */
static const char *const registers[] = {
	"15", "14",	 "13", "12", "bp",    "bx", "11",
	"10", "9",	 "8",  "ax", "cx",    "dx", "si",
	"di", "orig_ax", "ip", "cs", "flags", "sp", "ss",
};

static int find_register(const char *name, uint8_t *bits)
{
	*bits = *name == 'e' && strcmp(name, "eflags") != 0 ? 32 : 64;
	if (!strcmp(name, "orig_rax"))
		name = "orig_ax";
	else if (*name == 'r' || *name == 'e' || *name == 'x')
		name++;
	for (int i = 0; i < (int)ARRAY_SIZE(registers); i++)
		if (!strcmp(name, registers[i]))
			return i;
	return -1;
}

/* @self->n is whether a 32-bit register is signed. */
static struct ir_value named_register(struct lowering *l,
				      const struct builtin *self,
				      struct ir_values args)
{
	const char *name = args.items[0].text;
	struct ir_value value;
	uint8_t bits;
	int word;

	if (!name)
		return refuse(l, "a register's name must be in quotes", NULL);
	word = find_register(name, &bits);
	if (word < 0)
		return refuse(
			l, "unknown register",
			"there are rax to rdx, rsi, rdi, rbp, rsp, rip, r8 to r15, and eax and its like");
	value = ir_compute(&l->b, IR_LONG, self->op, word, IR_NO_VALUES);
	value = ir_convert(&l->b, value, IR_INTEGER(bits, self->n));
	return ir_convert(&l->b, value, IR_LONG);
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

static struct ir_value name_of(struct lowering *l, const struct builtin *self,
			       struct ir_values args)
{
	static const struct {
		const char *(*name)(unsigned int number);
		unsigned int count;
	} lists[] = {
		[ERROR_NAMES] = { error_name, ERRNO_COUNT },
		[SIGNAL_NAMES] = { signal_name, SIGNAL_COUNT },
		[CALL_NAMES] = { call_name, 2 * SONDE_MAX_SYSCALLS },
	};
	struct compiler *c = l->c;
	struct ir_table *table = map_get(&c->tables, self->name);

	if (!table) {
		table = arena_new(c->arena, struct ir_table);
		table->count = lists[self->n].count;
		table->items =
			arena_array(c->arena, struct ir_value, table->count);
		for (unsigned int i = 0; i < table->count; i++)
			table->items[i] =
				script_text(c, lists[self->n].name(i) ?: "");
		map_put(c->arena, &c->tables, self->name, table);
	}
	return ir_lookup(&l->b, table, args.items[0]);
}

static struct ir_value style(struct lowering *l,
			     const struct builtin *self __attribute__((unused)),
			     struct ir_values args)
{
	int number = syscall_style(args.items[0].text ?: "");

	return number < 0 ? refuse(l, "unknown style", NULL) :
			    ir_number(number);
}

enum style_column {
	STYLE_NAME,
	STYLE_VALUE,
	STYLE_MASK
};

static struct ir_value style_row(struct lowering *l, const struct builtin *self,
				 struct ir_values args)
{
	struct compiler *c = l->c;
	struct ir_table *table = map_get(&c->tables, self->name);

	if (table)
		return ir_lookup(&l->b, table, args.items[0]);
	table = arena_new(c->arena, struct ir_table);
	table->count = syscall_style_row_count;
	table->items = arena_array(c->arena, struct ir_value, table->count);
	for (unsigned int i = 0; i < table->count; i++) {
		const struct syscall_style_row *row = &syscall_style_rows[i];
		uint32_t number = self->n == STYLE_MASK ? row->mask :
							  row->value;

		table->items[i] = self->n == STYLE_NAME ?
					  script_text(c, row->name) :
					  ir_number(number);
	}
	map_put(c->arena, &c->tables, self->name, table);
	return ir_lookup(&l->b, table, args.items[0]);
}

/* clang-format off */
#define OP(name, signature, op, n) { name, signature, SONDE_OP_##op, n, NULL }
#define CONTEXT(name, item) OP(name, "i:", CONTEXT, SONDE_CONTEXT_##item)
#define CLOCK(name, clock) OP(name, "i:", CLOCK, SONDE_CLOCK_##clock)

/* scripts/make-reference reads the "##" comments: "(PARAMETERS) Sentence." */
const struct builtin builtins[] = {
	OP("__halt", "v:", HALT, 0),
	OP("__exit", "v:i", EXIT, 0),
	/* ## (message) Fails, which ends the session unless it is caught. */
	OP("error", "v:s", FAIL, 0),
	OP("__fault", "i:", FAULT_INFO, SONDE_FAULT_INFO_CODE),
	OP("__fault_value", "i:", FAULT_INFO, SONDE_FAULT_INFO_VALUE),
	OP("__fault_text", "s:", FAULT_TEXT, 0),
	/* ## (message) Prints a warning on stderr. */
	{ "warn", "v:s", SONDE_OP_EMIT, FORMAT_WARNING, message },
	{ "__system", "v:s", SONDE_OP_EMIT, FORMAT_COMMAND, message },
	{ "__switch_file", "v:", SONDE_OP_EMIT, FORMAT_NEXT_FILE, message },
	/* ## Freezes the recording of `sonde trace` that the script runs beside. */
	OP("tracing_off", "v:", TRACE_OFF, 0),

	/* ## The current process's id. */
	OP("pid", "i:", PID, 0),
	/* ## The current thread's id. */
	OP("tid", "i:", TID, 0),
	/* ## The current thread's name. */
	OP("execname", "s:", EXECNAME, 0),
	/* ## The name of the current process's main thread. */
	OP("process_name", "s:", PROCESS_NAME, 0),
	/* ## The current thread's task_struct. */
	OP("task_current", "i:", TASK, 0),
	/* ## (pid) Whether the current process is that one, or below it. */
	OP("in_family", "i:i", IN_FAMILY, 0),
	/* ## (id) Whether it is in that version 2 cgroup, or below it. */
	OP("in_cgroup", "i:i", IN_CGROUP, 0),
	/* ## The number of the current CPU. */
	CONTEXT("cpu", CPU),
	/* ## The id of the current process's parent. */
	CONTEXT("ppid", PPID),
	/* ## The current real user id. */
	CONTEXT("uid", UID),
	/* ## The current effective user id. */
	CONTEXT("euid", EUID),
	/* ## The current real group id. */
	CONTEXT("gid", GID),
	/* ## The current effective group id. */
	CONTEXT("egid", EGID),
	/* ## Whether the hit came from user space. */
	CONTEXT("user_mode", USER_MODE),
	/* ## The address of the probed or interrupted code, or 0. */
	CONTEXT("addr", ADDRESS),
	/* ## The address at which the task left user space, or 0. */
	CONTEXT("uaddr", USER_ADDRESS),
	CONTEXT("__parent", PARENT),
	CONTEXT("__compat", COMPAT),
	CONTEXT("__cuts", CUTS),
	OP("__count_cut", "v:s", STR_CUT, 0),
	/* ## The process of -c or -x, or 0. */
	{ "target", "i:", 0, TARGET, setting },
	{ "__filter_process", "i:", 0, FILTER_PROCESS, target_filter },
	{ "__filter_family", "i:", 0, FILTER_FAMILY, target_filter },
	OP("__family_has", "i:i", FAMILY_HAS, 0),
	{ "__filter_cgroup", "i:", 0, FILTER_CGROUP, target_filter },
	{ "__filter_tool", "i:", 0, FILTER_TOOL, target_filter },
	/* ## The kernel's ticks in a second. */
	{ "HZ", "i:", 0, HZ, setting },
	/* ## How many CPUs were online at the start. */
	{ "num_online_cpus", "i:", 0, CPUS, setting },
	{ "__maxstringlen", "i:", 0, STRING_LENGTH, setting },
	/* ## The id of the sonde process that started the session. */
	{ "stp_pid", "i:", 0, OWN_PID, own },
	{ "__own_uid", "i:", 0, OWN_UID, own },
	{ "__pid_namespace", "i:", 0, OWN_PID_NAMESPACE, own },
	/* ## The seconds by which sonde's time zone is behind UTC. */
	{ "tz_gmtoff", "i:", 0, OWN_ZONE_OFFSET, own },
	/* ## The short name of that time zone. */
	{ "tz_name", "s:", 0, OWN_ZONE_NAME, own },

	/* ## The probe point, with aliases and wildcards resolved. */
	{ "pp", "s:", 0, SITE_PP, site },
	/* ## The probe point, by the name that the script used. */
	{ "pn", "s:", 0, SITE_PN, site },
	/* ## The function that the probe point names, or "". */
	{ "ppfunc", "s:", 0, SITE_FUNCTION, site },
	/* ## The kernel module that the probe is in. */
	{ "probemod", "s:", 0, SITE_MODULE, site },
	/* ## Whether this is a return probe. */
	{ "is_return", "i:", 0, SITE_RETURNS, site },
	{ "__in_named_function", "i:", 0, SITE_NAMED, site },
	{ "__arg", "i:i", SONDE_OP_ARG, 0, argument },
	{ "__register_arg", "i:i", SONDE_OP_ARG, true, argument },
	/* ## What the function or system call returns. */
	{ "returnval", "i:", SONDE_OP_ARG, SONDE_ARG_RESULT, returned },
	/* ## (name) A register's value, sign-extended. */
	{ "register", "i:s", SONDE_OP_REGISTER, true, named_register },
	/* ## (name) A register's value, zero-extended. */
	{ "u_register", "i:s", SONDE_OP_REGISTER, false, named_register },

	/* ## The nanoseconds since 1970. */
	CLOCK("gettimeofday_ns", REAL),
	/* ## The monotonic clock, in nanoseconds. */
	CLOCK("ktime_get_ns", MONOTONIC),
	/* ## The CPU's cycle counter. */
	CLOCK("get_cycles", CYCLES),
	/* ## The kernel's count of ticks. */
	CLOCK("jiffies", JIFFIES),
	OP("__random", "i:", RANDOM, 0),

	/* ## (text) The bytes in the text. */
	OP("strlen", "i:s", STR_LENGTH, 0),
	/* ## (text, start, length) A part of the text. */
	OP("substr", "s:sii", STR_SLICE, 0),
	/* ## (text, part) Where the part first occurs, or -1. */
	OP("strpos", "i:ss", STR_FIND, 0),
	/* ## (text, base) The number that the text starts with. */
	OP("strtol", "i:si", STR_TO_INT, 0),
	/* ## (text, delimiters) The first token, or for "" the next. */
	OP("tokenize", "s:ss", STR_TOKEN, 0),
	OP("__byte", "i:si", STR_AT, 0),
	{ "__regex_at", "i:i", 0, 0, lower_regex_entry },
	{ "__last_text", "s:", 0, LAST_TEXT, lower_last_match },
	{ "__last_plan", "i:", 0, LAST_PLAN, lower_last_match },
	{ "__error_name", "s:i", 0, ERROR_NAMES, name_of },
	{ "__signal_name", "s:i", 0, SIGNAL_NAMES, name_of },
	{ "__call_name", "s:i", 0, CALL_NAMES, name_of },
	{ "__style", "i:s", 0, 0, style },
	{ "__style_name", "s:i", 0, STYLE_NAME, style_row },
	{ "__style_value", "i:i", 0, STYLE_VALUE, style_row },
	{ "__style_mask", "i:i", 0, STYLE_MASK, style_row },

	OP("__kernel8", "i:i", READ_KERNEL, 1),
	OP("__kernel16", "i:i", READ_KERNEL, 2),
	OP("__kernel32", "i:i", READ_KERNEL, 4),
	/* ## (at) The 64 bits at a kernel address. */
	OP("kernel_long", "i:i", READ_KERNEL, 8),
	/* ## (at, most) At most so many bytes of a kernel string. */
	OP("kernel_string_n", "s:ii", READ_KERNEL_STR, 0),
	/* ## (at) An unsigned user byte. Fails if unreadable. */
	OP("user_uint8_error", "i:i", READ_USER, 1),
	/* ## (at) The same for 16 bits. */
	OP("user_uint16_error", "i:i", READ_USER, 2),
	/* ## (at) The same for 32 bits. */
	OP("user_uint32_error", "i:i", READ_USER, 4),
	/* ## (at) The same for 64 bits. */
	OP("user_uint64_error", "i:i", READ_USER, 8),
	/* ## (at, most) At most so many bytes of a user string. */
	OP("user_string_n", "s:ii", READ_USER_STR, 0),

	/* ## The current kernel stack. */
	OP("backtrace", "s:", KERNEL_STACK, 0),
	/* ## The current user stack. */
	OP("ubacktrace", "s:", USER_STACK, 0),
	OP("__frame", "i:si", STACK_FRAME, 0),
	{ "__kernel_lines", "s:s", IR_KERNEL_LINES, STACK_FULL, NULL },
	/* ## (stack) A kernel stack, a symbol on each line. */
	{ "sprint_syms", "s:s", IR_KERNEL_LINES, STACK_SYMBOLS, NULL },
	{ "__user_lines", "s:s", IR_USER_LINES, STACK_FULL, NULL },
	{ "__brief_user_lines", "s:s", IR_USER_LINES, STACK_BRIEF, NULL },
	/* ## (stack) A user stack, a symbol on each line. */
	{ "sprint_usyms", "s:s", IR_USER_LINES, STACK_SYMBOLS, NULL },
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
