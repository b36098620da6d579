/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * Every instruction, once: X(number, NAME, operands). Numbers never change.
 *
 * Each letter stands for one operand. Capitals are written.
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
 *   w    number of one of that array's walks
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
#define SONDE_OPCODES(X)							\
	/* Flow. A function's last instruction does not fall through. */	\
	X(1, JUMP, "L")								\
	X(2, JEQ, "iiL")							\
	X(3, JNE, "iiL")							\
	X(4, JLT, "iiL")							\
	X(5, JLE, "iiL")							\
	X(6, JLTU, "iiL")							\
	X(7, JLEU, "iiL")							\
	X(8, CALL, "f")								\
	X(9, RETURN, "")							\
	X(10, HALT, "")		/* leave the handler, from any depth */		\
	X(11, CHARGE, "n")	/* count n statements against MAXACTION */	\
	X(12, FAIL, "s")	/* raise SONDE_FAULT_SCRIPT */			\
	X(13, EXIT, "i")	/* end the session; this handler goes on */	\
	X(14, LOCK, "ii")	/* masks of locks to share and to own */	\
	X(15, FAULT_INFO, "In")	/* enum sonde_fault_info, when rescued */	\
	X(16, FAULT_TEXT, "S")	/* FAIL's string, or "" */			\
										\
	/* Arithmetic. Shift counts are taken modulo 64. */			\
	X(20, MOVE, "Ii")							\
	X(21, ADD, "Iii")							\
	X(22, SUB, "Iii")							\
	X(23, MUL, "Iii")							\
	X(24, DIV, "Iii")							\
	X(25, MOD, "Iii")							\
	X(26, DIVU, "Iii")							\
	X(27, MODU, "Iii")							\
	X(28, AND, "Iii")							\
	X(29, OR, "Iii")							\
	X(30, XOR, "Iii")							\
	X(31, SHL, "Iii")							\
	X(32, SHR, "Iii")							\
	X(33, SAR, "Iii")							\
	X(34, NUMBER_AT, "INi")	/* 0 outside the run */				\
	X(35, BITS, "Ii")	/* of its magnitude; below 0 if it is */	\
										\
	/* Globals. Each access is atomic. */					\
	X(40, GLOBAL_GET, "Ig")							\
	X(41, GLOBAL_SET, "gi")							\
	X(42, GLOBAL_ADD, "Igi") /* gives the value before */			\
										\
	/* Arrays. Each access is atomic; sonde_array_desc has the rules. */	\
	X(50, ARRAY_ADD, "axi")	/* add to an integer, or sample a statistic */	\
	X(51, ARRAY_GET, "axV")	/* 0, "" or no frames if absent */		\
	X(52, ARRAY_SET, "axv")							\
	X(53, ARRAY_HAS, "axI")							\
	X(54, ARRAY_DELETE, "ax")						\
	X(55, ARRAY_CLEAR, "a")							\
	X(56, STAT_GET, "axIn")	/* enum sonde_stat_field */			\
	X(57, STAT_BUCKET, "axIi")						\
	X(58, STAT_EMIT, "axn")	/* a record of the buckets; n is its format */	\
	X(59, WALK_START, "awni") /* SONDE_SORT_*; at most i rows */		\
	X(60, WALK_NEXT, "awI")	/* step to the first or next row; 0 at the end */ \
	X(61, WALK_KEY, "awC")							\
	X(62, ARRAY_EMIT, "an")	/* a record for each row; n is their format */	\
										\
	/* Output: one record, whose format n means something to the tool. */	\
	X(70, EMIT, "n*")							\
	/* Output to the session's recording; see below. */			\
	X(71, TRACE_INT, "nii")	/* format; then as FORMAT_INT */		\
	X(72, TRACE_STR, "nsi")							\
	X(73, TRACE_OFF, "")	/* end the line, and freeze the recording */	\
										\
	/* Strings. */								\
	X(80, STR_COPY, "Ss")							\
	X(81, STR_APPEND, "As")							\
	X(82, STR_LENGTH, "Is")							\
	X(83, STR_COMPARE, "Iss") /* -1, 0 or 1 */				\
	X(84, STR_SLICE, "Ssii") /* start, length; "" if either is negative */	\
	X(85, STR_FIND, "Iss")	/* offset of the second in the first, or -1 */	\
	X(86, STR_AT, "Isi")	/* unsigned byte; 0 outside the string */	\
	X(87, STR_TO_INT, "Isi") /* as strtol(), with base 0 or 2 to 36 */	\
	X(88, STR_TOKEN, "Sss")	/* as strtok(), with "" for NULL */		\
	X(89, FORMAT_INT, "Aii") /* value, SONDE_FORMAT() */			\
	X(90, FORMAT_STR, "Asi")						\
	X(91, TEXT_AT, "STi")	/* "" outside the run */			\
	X(92, STR_CUT, "s")	/* count it as cut: the program did that */	\
										\
	/* The hit. */								\
	X(100, ARG, "Ir")	/* a whole register: narrow it yourself */	\
	X(101, COOKIE, "I")							\
	X(102, TASK, "I")	/* address of the current task_struct */	\
	X(103, PID, "I")	/* ids are those of the opener's namespaces */	\
	X(104, TID, "I")							\
	X(105, EXECNAME, "S")							\
	X(106, CONTEXT, "In")	/* enum sonde_context_item */			\
	X(107, REGISTER, "In")	/* word n of the probe's struct pt_regs */	\
	X(108, USER_REGISTER, "In")						\
	X(109, CLOCK, "In")	/* enum sonde_clock */				\
	X(110, RANDOM, "I")							\
	X(111, IN_FAMILY, "Ii")	/* the process is this pid, or below it */	\
	X(112, IN_CGROUP, "Ii")	/* likewise, for a version 2 cgroup's id */	\
	X(113, PROCESS_NAME, "S") /* the EXECNAME of its first thread */	\
	X(114, FAMILY_HAS, "Ii") /* a task's tgid is in sonde_limits.family */	\
										\
	/* Memory. Integers are zero-extended. */				\
	X(120, READ_KERNEL, "Iiz")						\
	X(121, READ_USER, "Iiz")						\
	X(122, READ_KERNEL_STR, "Sii") /* address, most bytes (unsigned) */	\
	X(123, READ_USER_STR, "Sii")						\
	X(124, ALLOCATE, "Ii")	/* so many bytes of scratch; see below */	\
	X(125, WRITE, "iiz")	/* address in scratch, value */			\
	X(126, WRITE_STR, "isi") /* ... and most bytes, with the NUL */		\
	X(127, COPY_KERNEL, "iii") /* to scratch, from, bytes */		\
	X(128, COPY_USER, "iii")						\
	X(129, READ_TASK, "Iiiz") /* task_struct, address in its process */	\
										\
	/* Stacks. */								\
	X(130, KERNEL_STACK, "K")						\
	X(131, USER_STACK, "K")							\
	X(132, STACK_COPY, "Kk")						\
	X(133, STACK_EQUAL, "Ikk")						\
	X(134, STACK_FRAME, "Iki") /* 0 outside the stack */			\
	X(135, STACK_TEXT, "Sk") /* "0x1 0x2", whole frames only */		\
	X(136, STACK_PARSE, "Ksn") /* the reverse; n is 1 for a user stack */	\
	X(137, USER_FRAME, "Ii") /* the frame for an address of this process */	\
	X(138, KERNEL_SYMBOL, "Ain") /* enum sonde_symbol_style */		\
										\
	/* The last has the highest number, since SONDE_OP_END follows it. */	\
	X(139, TASK_ARGS, "Si")	/* task_struct; see below */

enum sonde_opcode {
#define SONDE_OPCODE_ENUM(number, name, operands) SONDE_OP_##name = (number),
	SONDE_OPCODES(SONDE_OPCODE_ENUM)
#undef SONDE_OPCODE_ENUM
	SONDE_OP_END
};
/* clang-format on */

/*
 * Scratch is the only memory that a program can write. ALLOCATE gives zeroed
 * bytes at a multiple of 8, followed by a zero byte at least, until the handler
 * ends. Their addresses start here, where no real memory can be, and all that
 * reads kernel or user memory reads them too.
 *
 * The padding is allocated too, and counts against sonde_limits.scratch_bytes.
 * Only the end of the last allocation is guarded, and a string ends there. A
 * copy may overlap. WRITE_STR and the copies do nothing for 0 bytes.
 */
#define SONDE_SCRATCH_BASE 0x5c00000000000000ull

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
 * TASK_ARGS gives the command line of any task: its arguments, joined by spaces,
 * without empty ones at the end. It is "" for a kernel thread, and if a page of
 * them is not in memory. Like READ_TASK, it raises SONDE_FAULT_KERNEL_READ if the
 * task_struct or its mm_struct cannot be read.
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

enum sonde_context_item {
	SONDE_CONTEXT_CPU,
	SONDE_CONTEXT_PPID,
	SONDE_CONTEXT_UID,
	SONDE_CONTEXT_EUID,
	SONDE_CONTEXT_GID,
	SONDE_CONTEXT_EGID,
	SONDE_CONTEXT_PARENT, /* address of the parent's task_struct */
	SONDE_CONTEXT_USER_MODE, /* the hit came from user space */
	SONDE_CONTEXT_ADDRESS, /* of the probed or interrupted code, or 0 */
	SONDE_CONTEXT_USER_ADDRESS, /* where the task left user space, or 0 */
	SONDE_CONTEXT_SYSCALL, /* number of the call in progress, or -1 */
	SONDE_CONTEXT_COMPAT, /* that call, or else the task, is 32-bit */
	SONDE_CONTEXT_PROGRAM_INODE, /* of the file that the process runs, or 0 */
	SONDE_CONTEXT_PROGRAM_SIZE,
	SONDE_CONTEXT_CUTS, /* strings that this handler has cut so far */
	SONDE_CONTEXT_ITEMS
};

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
