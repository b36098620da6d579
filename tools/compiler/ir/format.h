/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Formats: how the values of a record become text. Session metadata stores
 * these numbers and outlives an upgrade, so add to each enum only at its end.
 */
#ifndef SONDE_COMPILER_IR_FORMAT_H
#define SONDE_COMPILER_IR_FORMAT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/vec.h"

/*
 * A format is a list of pieces. Each takes the record's next value, unless its
 * comment says otherwise.
 */
enum piece_kind {
	PIECE_TEXT, /* @text; takes nothing */
	PIECE_INT, /* @conversion is one of d u o x X c, or b: see below */
	PIECE_STRING,
	PIECE_STACK, /* @style is an enum stack_style */
	PIECE_USER_SYMBOL, /* a user frame; @style is an enum symbol_style */
	PIECE_LOG_HISTOGRAM, /* the whole record: @buckets words */
	PIECE_LINEAR_HISTOGRAM, /* likewise, with @low and @step */
	PIECE_KERNEL_SYMBOL, /* an address; @style is an enum symbol_style */
	PIECE_ESCAPED, /* a string, with C's escapes for what is not printable */
	PIECE_DATE, /* ns since 1970; @conversion is Y, or T for RFC 822 */
	PIECE_HEADING, /* a CPU, a probe's id, and its "function:name" */
	PIECE_FLOW, /* a CPU, an enum flow, and the text to show */
	PIECE_BYTES, /* a line of a dump: offset, count up to 16, two words */
	PIECE_TOTAL, /* in a FORMAT_TABLE: the value of subjects[@style] */
};

/* How a hit moves the indentation of a trace of calls. */
enum flow {
	FLOW_NONE,
	FLOW_ENTRY,
	FLOW_RETURN,
	FLOW_SYSCALL_ENTRY,
	FLOW_SYSCALL_RETURN,
};

enum stack_style {
	STACK_HEX, /* "0x1 0x2", as STACK_TEXT writes it */
	STACK_FULL, /* a line each: " 0x1 : name+0x1/0x20 [module]\n" */
	STACK_SYMBOLS, /* "name+0x1 [module]", with "\n" between frames */
	STACK_BRIEF, /* a line each: "name+0x1\n" */
	STACK_QUALIFIED, /* a line each, indented by @width: "module`name+0x1\n" */
};

enum symbol_style {
	SYMBOL_NAME, /* name */
	SYMBOL_FULL, /* name+0x1/0x20 [module] */
	SYMBOL_MODULE, /* module */
	SYMBOL_QUALIFIED, /* module`name */
	SYMBOL_QUALIFIED_OFFSET, /* module`name+0x1, but never "+0x0" */
	SYMBOL_QUALIFIED_MODULE, /* module: a file's last name, or "vmlinux" */
};

/* Flags in addition to SONDE_FORMAT_*, which the module does not know. */
#define PIECE_BARE_ZERO 0x4000 /* as in C, ALT gives 0 no prefix */
#define PIECE_32_BITS 0x8000 /* u o x X take only the low bits */
#define PIECE_16_BITS 0x10000
#define PIECE_8_BITS 0x20000
#define PIECE_NARROW (PIECE_32_BITS | PIECE_16_BITS | PIECE_8_BITS)
#define PIECE_SANITIZE 0x40000 /* a string's control codes are escaped */
#define PIECE_TOOL_FLAGS (PIECE_BARE_ZERO | PIECE_NARROW | PIECE_SANITIZE)

/* A width or precision that is an integer of the record, before the value. */
#define PIECE_STAR (-1)

/*
 * Literal text, or one conversion. The conversion 'b' writes the value's low
 * @width bytes (1, 2, 4, else 8) in binary. 'c' with SONDE_FORMAT_ALT writes
 * what is not printable as a C escape. A PIECE_TEXT that has a @name is a value
 * that turned out to be constant.
 */
struct piece {
	enum piece_kind kind;
	const char *text; /* of a PIECE_TEXT: @length bytes */
	size_t length;
	char conversion; /* as in SONDE_FORMAT() */
	/* SONDE_FORMAT_*. Strings, stacks and symbols obey LEFT and PRECISION. */
	uint32_t flags;
	int width; /* or PIECE_STAR; a negative value for that means LEFT */
	int precision; /* if its flag is set; or PIECE_STAR, after the width's */
	unsigned int style; /* see the kind */
	uint32_t buckets; /* these three are as in struct sonde_array_desc */
	int64_t low;
	int64_t step;
	const char *name; /* of the value, for JSON and metrics; or NULL */
};

/* A PIECE_TEXT. @text must last as long as it does. */
static inline struct piece piece_text(const char *text)
{
	return (struct piece){ .text = text, .length = strlen(text) };
}

/* How many values give its width and precision. */
static inline unsigned int piece_stars(const struct piece *piece)
{
	return (piece->width == PIECE_STAR) + (piece->precision == PIECE_STAR);
}

NAMED_VEC(piece_list, struct piece);

enum format_destination {
	FORMAT_OUTPUT,
	FORMAT_WARNING, /* to stderr, as "WARNING: text" and one newline */
	FORMAT_COMMAND, /* to a shell */
	FORMAT_NEXT_FILE, /* nowhere, but the output goes on in a new file */
	FORMAT_STDERR, /* to stderr, as it is */
	/*
	 * The rest are requests to the tool, most of them about the
	 * aggregations in @subjects. Their records hold only what is said here.
	 *
	 * An aggregation's content is what its array holds, plus what the tool
	 * has kept of it. The tool sees the array in a snapshot, which is valid
	 * only for later requests of the same hit. The program empties the
	 * array for each TRUNCATE and ZERO, and takes no snapshot of an array
	 * that it knows to be empty.
	 */
	FORMAT_SNAPSHOT, /* starts a snapshot, in place of any earlier one */
	FORMAT_ROW, /* a row of it, as SONDE_IOC_ARRAY gives them */
	/*
	 * Print a line for each key of any of the aggregations. A PIECE_TOTAL takes
	 * an aggregation's value, and other conversions take the next key.
	 */
	FORMAT_TABLE,
	FORMAT_TRUNCATE, /* n: keep the n largest rows, or the -n smallest */
	FORMAT_ZERO, /* keep every key, with nothing counted */
	FORMAT_NORMALIZE, /* n: from now on, show values divided by n */
	FORMAT_ORDER, /* an enum order_setting, and its value */
	FORMAT_STATUS, /* n: the tool's exit status, unless a later one comes */
};

/* How the rows of aggregations are sorted. All start as 0. */
enum order_setting {
	ORDER_BY_KEY, /* and not by value */
	ORDER_REVERSED,
	ORDER_KEY_POSITION, /* the key that is compared first */
	ORDER_SUBJECT_POSITION, /* likewise among a table's aggregations */
	ORDER_SETTINGS
};

#define FORMAT_MAX_SUBJECTS 256

struct format {
	enum format_destination destination;
	const struct piece *pieces;
	size_t count;
	const uint32_t *subjects; /* its aggregations, by index in the program */
	size_t subject_count;
	/* Unless NULL, the record is a row of this global, and starts with keys. */
	const char *global;
	size_t key_count;
};

/* Whether its records ask the tool to do something, and are not just text. */
static inline bool format_is_request(const struct format *format)
{
	switch (format->destination) {
	case FORMAT_OUTPUT:
	case FORMAT_WARNING:
	case FORMAT_COMMAND:
	case FORMAT_NEXT_FILE:
	case FORMAT_STDERR:
		return false;
	default:
		return true;
	}
}

static inline bool symbol_is_qualified(enum symbol_style style)
{
	return style == SYMBOL_QUALIFIED || style == SYMBOL_QUALIFIED_OFFSET ||
	       style == SYMBOL_QUALIFIED_MODULE;
}

#endif
