/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The instruction set. An opcode has one row, from which both the compiler and
 * the module take all that they need to know about it, apart from its code:
 *
 *	X(number, NAME, operands, faults, result, (effects), (uses))
 *
 * Numbers never change. The last four columns are named by the enums below,
 * without their prefixes. A comment describes the row above it.
 *
 * Each letter is one operand. I, S, A, K and V are destinations.
 *
 *   I i  integer: a slot, or for 'i' also a number constant
 *   S s  string: a slot, or for 's' also a text constant
 *   A    string slot that is appended to
 *   K k  stack slot
 *   L    index in INSNS of an instruction of the same function
 *   g    index of a global
 *   a    index of an array
 *   x    that array's keys, an operand for each column
 *   V v  a value of that array's type
 *   w    number of one of that array's walks (iterators)
 *   C    a column's number, then a slot of that column's type (two operands)
 *   f    index of a function, a slot for its result if it has one, then an
 *        operand for each parameter
 *   r    index of an argument of the probe, or SONDE_ARG_RESULT
 *   z    a size in bytes: 1, 2, 4 or 8
 *   N T  the first index and the length of a run of number (N) or text (T)
 *        constants (two operands)
 *   n    a plain number
 *   *    any number of integers, strings and stacks
 *
 * Integers are 64 bits wide and wrap. A string or stack that is written is cut
 * to its slot's size, and that slot may not be another operand too. A key must
 * fit its column. An instruction that faults leaves some valid value in its
 * destination.
 */
#ifndef _UAPI_SONDE_OPCODES_H
#define _UAPI_SONDE_OPCODES_H

/* clang-format off */

/*
 * When it raises a fault that a rescue can catch. Any instruction can raise the
 * others, such as SONDE_FAULT_WORK.
 */
enum sonde_faults {
	SONDE_FAULTS_NEVER,
	SONDE_FAULTS_MAYBE,
	SONDE_FAULTS_IF_ZERO, /* if its last operand is 0 */
	SONDE_FAULTS_IF_EMPTY, /* see enum sonde_stat_field */
	SONDE_FAULTS_IF_BAD_FORMAT, /* SONDE_FORMAT() has an unknown conversion */
};

/* What bounds its result. The compiler sizes strings and arrays by this. */
enum sonde_result {
	SONDE_RESULT_NONE, /* it writes no operand */
	SONDE_RESULT_ANY, /* nothing but its slot */
	SONDE_RESULT_COPY, /* the value that it reads */
	SONDE_RESULT_CALLEE, /* what the function returns */
	SONDE_RESULT_STORED, /* a value of the global or array */
	SONDE_RESULT_KEY, /* a key in that column of the array */
	SONDE_RESULT_TABLE, /* a constant of the run; 0 or "" outside it */
	SONDE_RESULT_COMM, /* at most SONDE_COMM_LENGTH bytes */
	SONDE_RESULT_PREFIX, /* a string in memory, cut to the last operand */
	SONDE_RESULT_SLICE, /* no longer than its string or its last operand */
	SONDE_RESULT_FRAMES, /* a new stack, as deep as its slot allows */
};

#define SONDE_COMM_LENGTH 15 /* of a task's name, without the NUL */

/* What it does besides writing its result. */
enum sonde_effect {
	SONDE_EFFECT_ = 0, /* for an empty list */
	SONDE_EFFECT_LEAVES = 1 << 0, /* never falls through */
	SONDE_EFFECT_CONTROL = 1 << 1, /* calls, locks, fails or ends the session */
	SONDE_EFFECT_STATE = 1 << 2, /* changes state that lasts for the hit */
	SONDE_EFFECT_PRINTS = 1 << 3,
	/* On its global or array: */
	SONDE_EFFECT_READS = 1 << 4,
	SONDE_EFFECT_ADDS = 1 << 5, /* so that each CPU can keep its own sum */
	SONDE_EFFECT_STORES = 1 << 6, /* sets or deletes */
	SONDE_EFFECT_INSERTS = 1 << 7, /* may add a row */
	SONDE_EFFECT_WHOLE = 1 << 8, /* has no key, and needs the array's lock */
	SONDE_EFFECT_SCANS = 1 << 9, /* reads all rows at once */
};

/* What must be prepared or permitted for it. */
enum sonde_uses {
	SONDE_USES_ = 0, /* for an empty list */
	SONDE_USES_TOKENS = 1 << 0, /* the buffer of STR_TOKEN */
	SONDE_USES_REGISTERS = 1 << 1, /* all of them, saved at the probe */
	SONDE_USES_KERNEL_STACK = 1 << 2,
	SONDE_USES_USER_FRAMES = 1 << 3, /* the list of processes' mappings */
	SONDE_USES_KERNEL_MEMORY = 1 << 4, /* or its addresses */
	SONDE_USES_HIT_ADDRESS = 1 << 5,
	SONDE_USES_RECORDING = 1 << 6,
	SONDE_USES_UNWIND_TABLES = 1 << 7,
	SONDE_USES_FAMILY = 1 << 8, /* the set of the target's descendants */
	SONDE_USES_TASK = 1 << 9, /* which task was running */
	/* Its registers, stack or memory, which are gone by the time a worker runs. */
	SONDE_USES_INTERRUPTED = 1 << 10,
};

#define SONDE_OPCODES(X)								\
	/* Control flow. A function's last instruction must not fall through. */	\
	X(1, JUMP, "L", NEVER, NONE, (LEAVES), ())					\
	X(2, JEQ, "iiL", NEVER, NONE, (), ())						\
	X(3, JNE, "iiL", NEVER, NONE, (), ())						\
	X(4, JLT, "iiL", NEVER, NONE, (), ())						\
	X(5, JLE, "iiL", NEVER, NONE, (), ())						\
	X(6, JLTU, "iiL", NEVER, NONE, (), ())						\
	X(7, JLEU, "iiL", NEVER, NONE, (), ())						\
	X(8, CALL, "f", MAYBE, CALLEE, (CONTROL), ())					\
	X(9, RETURN, "", NEVER, NONE, (LEAVES), ())					\
	X(10, HALT, "", NEVER, NONE, (LEAVES), ())					\
		/* leave the handler, from any depth of calls */			\
	X(11, CHARGE, "n", NEVER, NONE, (STATE), ())					\
		/* count n statements against MAXACTION */				\
	X(12, FAIL, "s", MAYBE, NONE, (LEAVES, CONTROL), ())				\
		/* raise SONDE_FAULT_SCRIPT */						\
	X(13, EXIT, "i", NEVER, NONE, (CONTROL), ())					\
		/* end the session; this handler goes on */				\
	X(14, LOCK, "ii", NEVER, NONE, (CONTROL), ())					\
		/* masks of the locks to take shared, and exclusively */		\
	X(15, FAULT_INFO, "In", NEVER, ANY, (), ())					\
		/* enum sonde_fault_info, of the fault that was rescued */		\
	X(16, FAULT_TEXT, "S", NEVER, ANY, (), ())					\
		/* FAIL's string, or "" */						\
											\
	/* Arithmetic. Shift counts are taken modulo 64. */				\
	X(20, MOVE, "Ii", NEVER, COPY, (), ())						\
	X(21, ADD, "Iii", NEVER, ANY, (), ())						\
	X(22, SUB, "Iii", NEVER, ANY, (), ())						\
	X(23, MUL, "Iii", NEVER, ANY, (), ())						\
	X(24, DIV, "Iii", IF_ZERO, ANY, (), ())						\
	X(25, MOD, "Iii", IF_ZERO, ANY, (), ())						\
	X(26, DIVU, "Iii", IF_ZERO, ANY, (), ())					\
	X(27, MODU, "Iii", IF_ZERO, ANY, (), ())					\
	X(28, AND, "Iii", NEVER, ANY, (), ())						\
	X(29, OR, "Iii", NEVER, ANY, (), ())						\
	X(30, XOR, "Iii", NEVER, ANY, (), ())						\
	X(31, SHL, "Iii", NEVER, ANY, (), ())						\
	X(32, SHR, "Iii", NEVER, ANY, (), ())						\
	X(33, SAR, "Iii", NEVER, ANY, (), ())						\
	X(34, NUMBER_AT, "INi", NEVER, TABLE, (), ())					\
	X(35, BITS, "Ii", NEVER, ANY, (), ())						\
		/* the bits in its magnitude, negated if it is negative */		\
											\
	/* Globals. Each access is atomic. */						\
	X(40, GLOBAL_GET, "Ig", NEVER, STORED, (READS), ())				\
	X(41, GLOBAL_SET, "gi", NEVER, NONE, (STORES), ())				\
	X(42, GLOBAL_ADD, "Igi", NEVER, STORED, (ADDS), ())				\
		/* gives the value before */						\
											\
	/* Arrays. Each access is atomic; sonde_array_desc has the rules. */		\
	X(50, ARRAY_ADD, "axi", MAYBE, NONE, (ADDS, INSERTS), ())			\
		/* add to an integer, or sample a statistic */				\
	X(51, ARRAY_GET, "axV", NEVER, STORED, (READS), ())				\
		/* 0, "" or no frames if the key is absent */				\
	X(52, ARRAY_SET, "axv", MAYBE, NONE, (STORES, INSERTS), ())			\
	X(53, ARRAY_HAS, "axI", NEVER, ANY, (READS), ())				\
	X(54, ARRAY_DELETE, "ax", NEVER, NONE, (STORES), ())				\
	X(55, ARRAY_CLEAR, "a", NEVER, NONE, (STORES, WHOLE), ())			\
	X(56, STAT_GET, "axIn", IF_EMPTY, ANY, (READS), ())				\
		/* enum sonde_stat_field */						\
	X(57, STAT_BUCKET, "axIi", MAYBE, ANY, (READS), ())				\
	X(58, STAT_EMIT, "axn", NEVER, NONE, (READS, PRINTS), ())			\
		/* a record of the buckets; n is its format */				\
	X(59, WALK_START, "awni", NEVER, NONE, (READS, WHOLE, SCANS, STATE), ())	\
		/* start to iterate, in the order SONDE_SORT_*, over at most i rows */	\
	X(60, WALK_NEXT, "awI", NEVER, ANY, (READS, WHOLE, STATE), ())			\
		/* step to the first or next row; 0 at the end */			\
	X(61, WALK_KEY, "awC", NEVER, KEY, (READS, WHOLE), ())				\
	X(62, ARRAY_EMIT, "an", NEVER, NONE, (READS, WHOLE, SCANS, PRINTS), ())		\
		/* a record for each row; n is their format */				\
											\
	/* Output: one record, whose format n only the tool understands. */		\
	X(70, EMIT, "n*", NEVER, NONE, (PRINTS), ())					\
	/* Output to the session's ftrace recording; see below. */			\
	X(71, TRACE_INT, "nii", IF_BAD_FORMAT, NONE, (PRINTS), (RECORDING))		\
		/* the record's format; the rest as for FORMAT_INT */			\
	X(72, TRACE_STR, "nsi", NEVER, NONE, (PRINTS), (RECORDING))			\
	X(73, TRACE_OFF, "", MAYBE, NONE, (PRINTS), (RECORDING))			\
		/* end the line, and freeze the recording */				\
											\
	/* Strings. */									\
	X(80, STR_COPY, "Ss", NEVER, COPY, (), ())					\
	X(81, STR_APPEND, "As", NEVER, ANY, (), ())					\
	X(82, STR_LENGTH, "Is", NEVER, ANY, (), ())					\
	X(83, STR_COMPARE, "Iss", NEVER, ANY, (), ())					\
		/* -1, 0 or 1 */							\
	X(84, STR_SLICE, "Ssii", NEVER, SLICE, (), ())					\
		/* start, length; "" if either is negative */				\
	X(85, STR_FIND, "Iss", NEVER, ANY, (), ())					\
		/* offset of the second in the first, or -1 */				\
	X(86, STR_AT, "Isi", NEVER, ANY, (), ())					\
		/* an unsigned byte; 0 outside the string */				\
	X(87, STR_TO_INT, "Isi", MAYBE, ANY, (), ())					\
		/* as strtol(), with base 0 or 2 to 36 */				\
	X(88, STR_TOKEN, "Sss", NEVER, ANY, (STATE), (TOKENS))				\
		/* as strtok(), with "" for NULL */					\
	X(89, FORMAT_INT, "Aii", IF_BAD_FORMAT, ANY, (), ())				\
		/* value, SONDE_FORMAT() */						\
	X(90, FORMAT_STR, "Asi", NEVER, ANY, (), ())					\
	X(91, TEXT_AT, "STi", NEVER, TABLE, (), ())					\
	X(92, STR_CUT, "s", NEVER, NONE, (STATE), ())					\
		/* count a string that the program itself has cut */			\
											\
	/* The hit and its task. */							\
	X(100, ARG, "Ir", NEVER, ANY, (), ())						\
		/* a whole register, which the program must narrow */			\
	X(101, COOKIE, "I", NEVER, ANY, (), ())						\
	X(102, TASK, "I", NEVER, ANY, (), (TASK, KERNEL_MEMORY))			\
		/* address of the current task_struct */				\
	X(103, PID, "I", NEVER, ANY, (), (TASK))					\
		/* ids are those in the namespaces of whoever opened the device */	\
	X(104, TID, "I", NEVER, ANY, (), (TASK))					\
	X(105, EXECNAME, "S", NEVER, COMM, (), (TASK))					\
	X(106, CONTEXT, "In", NEVER, ANY, (), ())					\
		/* enum sonde_context_item, whose rows say what each uses */		\
	X(107, REGISTER, "In", MAYBE, ANY, (), (REGISTERS, INTERRUPTED))		\
		/* word n of the probe's struct pt_regs */				\
	X(108, USER_REGISTER, "In", MAYBE, ANY, (), (INTERRUPTED))			\
	X(109, CLOCK, "In", NEVER, ANY, (), ())						\
		/* enum sonde_clock */							\
	X(110, RANDOM, "I", NEVER, ANY, (), ())						\
	X(111, IN_FAMILY, "Ii", NEVER, ANY, (), (TASK, FAMILY))				\
		/* the process is this pid, or a descendant */				\
	X(112, IN_CGROUP, "Ii", NEVER, ANY, (), (TASK))					\
		/* likewise, for a version 2 cgroup's id */				\
	X(113, PROCESS_NAME, "S", NEVER, COMM, (), (TASK))				\
		/* the EXECNAME of its first thread */					\
	X(114, FAMILY_HAS, "Ii", NEVER, ANY, (), (FAMILY))				\
		/* a task's tgid is in sonde_limits.family */				\
											\
	/* Memory. Integers are zero-extended. */					\
	X(120, READ_KERNEL, "Iiz", MAYBE, ANY, (), (KERNEL_MEMORY))			\
	X(121, READ_USER, "Iiz", MAYBE, ANY, (), (INTERRUPTED))				\
	X(122, READ_KERNEL_STR, "Sii", MAYBE, PREFIX, (), (KERNEL_MEMORY))		\
		/* address, most bytes (unsigned) */					\
	X(123, READ_USER_STR, "Sii", MAYBE, PREFIX, (), (INTERRUPTED))			\
	X(124, ALLOCATE, "Ii", MAYBE, ANY, (STATE), ())					\
		/* so many bytes of scratch; see below */				\
	X(125, WRITE, "iiz", MAYBE, NONE, (STATE), ())					\
		/* address in scratch, value */						\
	X(126, WRITE_STR, "isi", MAYBE, NONE, (STATE), ())				\
		/* ... and most bytes, with the NUL */					\
	X(127, COPY_KERNEL, "iii", MAYBE, NONE, (STATE), (KERNEL_MEMORY))		\
		/* address in scratch, source, bytes */					\
	X(128, COPY_USER, "iii", MAYBE, NONE, (STATE), (INTERRUPTED))			\
	X(129, READ_TASK, "Iiiz", MAYBE, ANY, (), (KERNEL_MEMORY))			\
		/* a task_struct, and an address in its process */			\
											\
	/* Stacks. */									\
	X(130, KERNEL_STACK, "K", NEVER, FRAMES, (), (KERNEL_STACK, INTERRUPTED))	\
	X(131, USER_STACK, "K", NEVER, FRAMES, (), (USER_FRAMES, UNWIND_TABLES, INTERRUPTED))	\
	X(132, STACK_COPY, "Kk", NEVER, COPY, (), ())					\
	X(133, STACK_EQUAL, "Ikk", NEVER, ANY, (), ())					\
	X(134, STACK_FRAME, "Iki", NEVER, ANY, (), ())					\
		/* 0 outside the stack */						\
	X(135, STACK_TEXT, "Sk", NEVER, ANY, (), ())					\
		/* "0x1 0x2", whole frames only */					\
	X(136, STACK_PARSE, "Ksn", NEVER, ANY, (), ())					\
		/* the reverse; n is 1 for a user stack, which uses USER_FRAMES */	\
	X(137, USER_FRAME, "Ii", NEVER, ANY, (), (USER_FRAMES))				\
		/* the frame for an address of this process */				\
	X(138, KERNEL_SYMBOL, "Ain", NEVER, ANY, (), (KERNEL_MEMORY))			\
		/* enum sonde_symbol_style */						\
											\
	/* The last row has the highest number, since SONDE_OP_END follows it. */	\
	X(139, TASK_ARGS, "Sin", MAYBE, ANY, (), (KERNEL_MEMORY))			\
		/* a task_struct; see below */

/* What CONTEXT gives: X(NAME, (uses)). New items go at the end. */
#define SONDE_CONTEXT_ROWS(X)								\
	X(CPU, ())									\
	X(PPID, (TASK))									\
	X(UID, (TASK))									\
	X(EUID, (TASK))									\
	X(GID, (TASK))									\
	X(EGID, (TASK))									\
	X(PARENT, (TASK, KERNEL_MEMORY)) /* address of the parent's task_struct */	\
	X(USER_MODE, (INTERRUPTED)) /* the hit came from user space */			\
	X(ADDRESS, (INTERRUPTED, HIT_ADDRESS)) /* of the probed or interrupted code, or 0 */	\
	X(USER_ADDRESS, (INTERRUPTED)) /* where the task left user space, or 0 */	\
	X(SYSCALL, (INTERRUPTED)) /* number of the call in progress, or -1 */		\
	X(COMPAT, (INTERRUPTED)) /* that call, or else the task, is 32-bit */		\
	X(PROGRAM_INODE, (INTERRUPTED)) /* of the file that the process runs, or 0 */	\
	X(PROGRAM_SIZE, (INTERRUPTED))							\
	X(CUTS, ()) /* strings that this handler has cut so far */

enum sonde_opcode {
#define SONDE_OPCODE_ENUM(number, name, ...) SONDE_OP_##name = (number),
	SONDE_OPCODES(SONDE_OPCODE_ENUM)
#undef SONDE_OPCODE_ENUM
	SONDE_OP_END
};

enum sonde_context_item {
#define SONDE_CONTEXT_ENUM(name, uses) SONDE_CONTEXT_##name,
	SONDE_CONTEXT_ROWS(SONDE_CONTEXT_ENUM)
#undef SONDE_CONTEXT_ENUM
	SONDE_CONTEXT_ITEMS
};

/* A list's flags. A fifth does not compile, and nor does a missing column. */
#define SONDE_FLAGS(prefix, a, b, c, d, fifth, ...) \
	(prefix##a | prefix##b | prefix##c | prefix##d fifth)
#define SONDE_EFFECTS(...) SONDE_FLAGS(SONDE_EFFECT_, __VA_ARGS__, , , , , )
#define SONDE_USES(...) SONDE_FLAGS(SONDE_USES_, __VA_ARGS__, , , , , )

/* For SONDE_OPCODES(), to fill an array of the struct below. */
#define SONDE_OPCODE_ROW(number, name, operands, faults, result, effects, uses)	\
	[number] = { #name, operands, SONDE_FAULTS_##faults,			\
		     SONDE_RESULT_##result, SONDE_EFFECTS effects,		\
		     SONDE_USES uses },
/* clang-format on */

struct sonde_opcode_row {
	const char *name; /* NULL for a number that is no opcode */
	const char *operands;
	enum sonde_faults faults;
	enum sonde_result result;
	unsigned int effects;
	unsigned int uses;
};

/* What an instruction uses beyond its row, because of its valid operand @n. */
static inline unsigned int sonde_operand_uses(unsigned int op, unsigned int n)
{
#define SONDE_CONTEXT_USES(name, uses) SONDE_USES uses,
	static const unsigned int items[] = { SONDE_CONTEXT_ROWS(
		SONDE_CONTEXT_USES) };
#undef SONDE_CONTEXT_USES

	if (op == SONDE_OP_CONTEXT)
		return items[n];
	return op == SONDE_OP_STACK_PARSE && n ? SONDE_USES_USER_FRAMES : 0;
}

/*
 * Scratch is the only memory that a program can write. ALLOCATE gives zeroed
 * bytes at a multiple of 8, followed by a zero byte at least, until the handler
 * ends. Their addresses start at SONDE_SCRATCH_BASE, and all that
 * reads kernel or user memory reads them too.
 *
 * The padding is allocated too, and counts against sonde_limits.scratch_bytes.
 * Only the end of the last allocation is guarded, and a string ends there. A
 * copy may overlap. WRITE_STR and the copies do nothing for 0 bytes.
 */

/*
 * TRACE_INT and TRACE_STR add to a line, which becomes an event of the recording
 * at a newline, when it is full, or when the handler ends. A line that the
 * recording does not take, as when it is frozen, becomes a record of one string
 * instead, in the format that the last of them named.
 */
#define SONDE_LINE_BYTES 2048 /* with the NUL */

/*
 * A string that is read, joined, formatted or looked up, and does not fit its
 * slot, adds to SONDE_COUNT_STRING_CUT. One that a handler has cut already is not
 * counted again as more is joined to it.
 */

/*
 * TASK_ARGS gives the command line of any task: its arguments, joined by spaces.
 * If n is 1, spaces at the end are dropped. It is "" for a task with no address
 * space, and if a page of the arguments is not in memory. Like READ_TASK, it raises
 * SONDE_FAULT_KERNEL_READ if the task_struct or its mm_struct cannot be read.
 */

/* ARG: the value being returned, in a return probe. */
#define SONDE_ARG_RESULT 12

enum sonde_fault_info {
	SONDE_FAULT_INFO_CODE, /* enum sonde_fault */
	SONDE_FAULT_INFO_VALUE,
	SONDE_FAULT_INFO_ORIGIN,
};

/* Of an empty statistic, all but COUNT and SUM raise SONDE_FAULT_EMPTY. */
enum sonde_stat_field {
	SONDE_FIELD_COUNT,
	SONDE_FIELD_SUM,
	SONDE_FIELD_MIN,
	SONDE_FIELD_MAX,
	SONDE_FIELD_AVG, /* needs SONDE_STAT_SUM */
	SONDE_FIELD_VARIANCE, /* of the sample; needs SUM and SQUARES */
};

static inline int sonde_field_needs_samples(unsigned int field)
{
	return field != SONDE_FIELD_COUNT && field != SONDE_FIELD_SUM;
}

/* Unsorted rows, and rows that compare equal, come oldest first. */
#define SONDE_SORT_NONE 0
#define SONDE_SORT_KEY(column) (0x100 | (column))
#define SONDE_SORT_VALUE(field) (0x200 | (field)) /* 0 unless a statistic */
#define SONDE_SORT_DESCENDING 0x400

/*
 * One printf conversion, as an integer so that a script can compute it.
 * FORMAT_INT takes 'd', 'u', 'o', 'x', 'X' and 'c', with the meaning that C
 * gives them and their flags. FORMAT_STR looks only at LEFT and PRECISION.
 */
#define SONDE_FORMAT(conversion, flags, width, precision)       \
	((__u64)(conversion) | (flags) | (__u64)(width) << 16 | \
	 (__u64)(precision) << 32)
#define SONDE_FORMAT_LEFT 0x100
#define SONDE_FORMAT_ZERO 0x200
#define SONDE_FORMAT_PLUS 0x400
#define SONDE_FORMAT_SPACE 0x800
#define SONDE_FORMAT_ALT 0x1000 /* but zero gets its prefix too */
#define SONDE_FORMAT_PRECISION 0x2000 /* one was given */

enum sonde_clock {
	SONDE_CLOCK_MONOTONIC, /* ns; the clock of records */
	SONDE_CLOCK_REAL, /* ns since 1970 */
	SONDE_CLOCK_CYCLES,
	SONDE_CLOCK_JIFFIES,
};

/* An address without a symbol is written in hex, and its module as "". */
enum sonde_symbol_style {
	SONDE_SYMBOL_NAME, /* name */
	SONDE_SYMBOL_FULL, /* name+0x1/0x20 [module], or [kernel] */
	SONDE_SYMBOL_MODULE, /* module, or kernel */
};

#endif
