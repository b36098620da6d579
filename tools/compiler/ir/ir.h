/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The typed intermediate representation (IR) that front ends build.
 *
 * It is the bytecode with the hard choices left open: variables are unlimited,
 * strings have no sizes, a stack is a string like any other, every global is an
 * array, and nothing is locked. ir_compile() makes those choices, so a front
 * end only has to say what a script means.
 */
#ifndef SONDE_COMPILER_IR_IR_H
#define SONDE_COMPILER_IR_IR_H

#include "base/fail.h"
#include "base/map.h"
#include "base/vec.h"
#include "compiler/ir/program.h"

/* Both are far more than the module accepts, since the passes remove a lot. */
#define IR_MAX_FUNCTION_INSNS 30000
#define IR_MAX_INSNS (1 << 21)
/*
 * The passes take a few steps for each instruction. Only recursion, deep loops
 * and globals that many handlers share take more, and this bounds the time that
 * they take.
 */
#define IR_MAX_STEPS (1 << 28)

enum ir_kind {
	IR_VOID,
	IR_INT,
	IR_STRING,
	IR_STAT
};

/* An integer is always held in 64 bits, extended as its type says. */
struct ir_type {
	enum ir_kind kind;
	uint8_t bits;
	bool is_signed;
};

#define IR_INTEGER(bits, is_signed) \
	((struct ir_type){ IR_INT, bits, is_signed })
#define IR_LONG IR_INTEGER(64, true)
#define IR_ULONG IR_INTEGER(64, false)
#define IR_TEXT ((struct ir_type){ .kind = IR_STRING })

/* How a string is represented. */
enum ir_form {
	FORM_EMPTY, /* only ever "", which suits text and stacks alike */
	FORM_TEXT,
	FORM_STACK, /* frames; the style is an enum stack_style */
	FORM_SYMBOL, /* one user frame; the style is an enum symbol_style */
};

/* The form and the size of a string, which shape.c infers. */
struct ir_shape {
	enum ir_form form;
	bool user;
	unsigned int style;
	uint32_t length; /* the longest that its text can be, without the NUL */
	uint32_t frames; /* of a stack; 0 for as many as the limits say */
};

struct ir_var {
	enum ir_kind kind;
	unsigned int id; /* within its function */
	struct ir_shape shape;

	/* Set by ir_count_uses(). Passing a parameter counts as a write. */
	unsigned int writes;
	unsigned int reads;
	struct ir_insn *writer;
	bool read_unset; /* some path reads it before any write */

	uint32_t slot;
};

/* A variable, or else the constant @number or @text. */
struct ir_value {
	struct ir_type type;
	struct ir_var *var;
	int64_t number;
	const char *text;
	const char *uncut; /* the original of @text, if that had to be cut */
};

struct ir_values {
	struct ir_value *items;
	size_t count;
};

#define IR_NO_VALUES ((struct ir_values){ 0 })
#define IR_VALUES(...)                              \
	((struct ir_values){                        \
		(struct ir_value[]){ __VA_ARGS__ }, \
		ARRAY_SIZE(((struct ir_value[]){ __VA_ARGS__ })) })

/* One key of an array, or its value. */
struct ir_column {
	enum ir_kind kind;
	struct ir_shape shape;
	const char *name; /* of a key, or NULL */
};

struct ir_histogram {
	uint32_t buckets; /* 0 if there is none */
	int64_t low;
	int64_t step; /* 0 if it is logarithmic */
};

/* An array, or with no columns a scalar. */
struct ir_global {
	struct program_array about;
	uint32_t rows;
	uint32_t flags; /* SONDE_ARRAY_*; the passes add PERCPU */
	int64_t initial; /* of an integer scalar */
	struct ir_histogram histogram;
	struct ir_column value;
	struct ir_column keys[SONDE_MAX_KEYS];
	unsigned int columns;
	uint64_t budget; /* unless 0, @rows is cut to what fits in so many bytes */
	/*
	 * No access has to be atomic with another, so it gets no lock. It also
	 * gets no per-CPU values, unless @flags asks for them.
	 */
	bool independent;
	bool counter; /* as in struct program_variable */

	/* The passes fill in the rest. */
	unsigned int id;
	bool used;
	bool written;
	bool whole; /* it is emitted or cleared, so even a scalar needs an array */
	uint32_t most_keys; /* distinct keys that the code can insert */
	uint32_t stats; /* SONDE_STAT_*; a front end may ask for some itself */
	uint32_t walks; /* loops over it that can be active at once */
	uint32_t lock;
	uint32_t index; /* in the table of arrays, or of globals */
};

struct ir_label {
	size_t index; /* of its instruction, once a pass has numbered them */
	unsigned int uses;
	uint64_t *live; /* bitmap of the variables that are live there */
};

struct ir_loop {
	struct ir_loop *outer;
	struct ir_global *walked; /* the array that it iterates over, or NULL */
	uint64_t trips; /* at most; UINT64_MAX if that is not known */
	/* Which of the array's walks it uses; set by the passes. */
	unsigned int number;
};

/* Constants that TEXT_AT or NUMBER_AT picks from. */
struct ir_table {
	struct ir_value *items;
	size_t count;
	size_t room; /* for one that grows as a VEC */
	size_t longest; /* of its texts, once a pass has needed that */
	bool placed; /* in the program's constants, from the index @first */
	uint32_t first;
};

/*
 * The IR's own opcodes, in rows like those of uapi/opcodes.h. The passes replace
 * them. A front end may also use any enum sonde_opcode but LOCK, GLOBAL_*,
 * STACK_COPY, STR_COPY and those that append to a string. MOVE takes any type.
 */
/* clang-format off */
#define IR_OPCODES(X)									\
	X(LABEL, "", NEVER, NONE, (), ())						\
	X(FORMAT, "S*", NEVER, ANY, (), ())						\
		/* as sprintf(), with @format, which bounds it too */			\
	X(DIFFER, "Iss", NEVER, ANY, (), ())						\
		/* 0 if and only if the strings are equal */				\
	X(KERNEL_SYMBOL, "Sin", NEVER, ANY, (), (KERNEL_MEMORY))			\
		/* the text that SONDE_OP_KERNEL_SYMBOL appends */			\
	X(USER_SYMBOL, "Sin", NEVER, FRAMES, (), (USER_FRAMES))				\
		/* an address's symbol, in the symbol_style @n */			\
	X(KERNEL_LINES, "Skn", NEVER, FRAMES, (), ())					\
		/* a stack's text, in the stack_style @n */				\
	X(USER_LINES, "Skn", NEVER, FRAMES, (), (USER_FRAMES))				\
	X(INVALID, "I", NEVER, ANY, (), ())						\
		/* the compile error @error, unless it proves to be dead code */

enum ir_op {
	IR_LAST_BYTECODE = SONDE_OP_END - 1,
#define IR_OPCODE_ENUM(name, ...) IR_##name,
	IR_OPCODES(IR_OPCODE_ENUM)
#undef IR_OPCODE_ENUM
	IR_OP_END
};
/* clang-format on */

/* By enum sonde_opcode or enum ir_op. */
extern const struct sonde_opcode_row ir_opcodes[IR_OP_END];

struct ir_error {
	struct position at;
	const char *text;
	const char *hint;
};

/*
 * @dst is the operand that is written, @args are the values that are read, and
 * @n is the plain number, size, column or argument index. For KERNEL_STACK and
 * USER_STACK it is the shape's @frames.
 */
struct ir_insn {
	unsigned int op;
	struct ir_var *dst;
	struct ir_values args;
	int64_t n;
	struct ir_global *global;
	struct ir_label *label;
	union {
		struct ir_function *callee;
		struct ir_loop *walk;
		struct ir_table *table;
		const struct format *format;
		const struct ir_error *error;
	};
	struct ir_label *rescue; /* where to go if it faults, or NULL */
	struct ir_loop *loop; /* the innermost one around it */
	struct position at;
};

enum ir_role {
	IR_CALLED, /* a function, not a handler */
	IR_CONTROL, /* a begin, end or error handler */
	IR_TIMER,
	IR_HOT, /* any other handler */
};

struct ir_function {
	enum ir_role role;
	struct position at;
	struct ir_var *result; /* or NULL */
	VEC(struct ir_var *) params;
	VEC(struct ir_var *) vars;
	VEC(struct ir_insn *) insns;

	/* The passes fill in the rest. */
	unsigned int id;
	bool reached;
	bool reports; /* it prints into the report ring */
	uint16_t timer_flags; /* SONDE_PROBE_ORDERED and _THREADED */
	uint64_t locks; /* that it takes */
	VEC(struct sonde_type) slots;
};

struct ir_probe {
	struct program_probe about;
	/* The passes fill in its handler and args. */
	struct sonde_probe_desc desc;
	const char *tracepoint;
	struct ir_function *handler;
};

struct ir_unit {
	struct arena *arena;
	struct failure *failure;
	struct program_limits limits;
	bool recording; /* its output goes into an ftrace recording */
	bool uses_target_filter; /* as in struct program */
	VEC(struct ir_global *) globals;
	VEC(struct ir_function *) functions;
	VEC(struct ir_probe) probes;
	struct map tables; /* see ir_named_table() */
	/* Records to expect from a loop with no known bound. */
	uint32_t loop_records;
	size_t insns; /* created so far, against IR_MAX_INSNS */
	uint64_t steps;
};

/* Appends instructions to @function, and copies the other fields into them. */
struct ir_builder {
	struct ir_unit *unit;
	struct ir_function *function;
	struct position at;
	struct ir_label *rescue;
	struct ir_loop *loop;
};

enum ir_operator {
	IR_ADD,
	IR_SUB,
	IR_MUL,
	IR_DIV,
	IR_MOD,
	IR_AND,
	IR_OR,
	IR_XOR,
	IR_SHL,
	IR_SHR,
	IR_SHR_UNSIGNED,
};

enum ir_relation {
	IR_EQ,
	IR_NE,
	IR_LT,
	IR_GE,
	IR_GT,
	IR_LE
};

/* As C spells them. Both end with a NULL, and IR_SHR_UNSIGNED has none. */
extern const char *const ir_operator_signs[];
extern const char *const ir_relation_signs[];

static inline struct ir_value ir_number(int64_t number)
{
	return (struct ir_value){ .type = IR_LONG, .number = number };
}

static inline struct ir_value ir_text(const char *text)
{
	return (struct ir_value){ .type = IR_TEXT, .text = text };
}

static inline struct ir_value ir_zero(struct ir_type type)
{
	return (struct ir_value){ .type = type,
				  .text = type.kind == IR_STRING ? "" : NULL };
}

enum ir_role ir_role_of(enum sonde_probe_kind kind);
struct ir_function *ir_new_function(struct ir_unit *unit, enum ir_role role,
				    struct position at);
struct ir_global *ir_new_global(struct ir_unit *unit);
/* Sizes an array that the script gave no size. Its flags must be set. */
void ir_size_by_default(const struct ir_unit *unit, struct ir_global *global);
/* A string literal. One that is too long is cut, and each use counts that. */
struct ir_value ir_string(const struct ir_unit *unit, const char *text);
/* It starts as 0 or "". */
struct ir_value ir_new_var(struct ir_builder *b, struct ir_type type);
/* This one starts as @from, even if that is a constant. */
struct ir_value ir_new_copy(struct ir_builder *b, struct ir_value from);
struct ir_label *ir_new_label(struct ir_builder *b);

/* Adds an instruction, for the caller to complete. */
struct ir_insn *ir_add(struct ir_builder *b, unsigned int op,
		       struct ir_values args);
/* Gives @insn a new variable to write, and returns that. */
struct ir_value ir_result(struct ir_builder *b, struct ir_insn *insn,
			  struct ir_type type);
/* ir_add() and ir_result() in one, with constants folded. */
struct ir_value ir_compute(struct ir_builder *b, struct ir_type type,
			   unsigned int op, int64_t n, struct ir_values args);
/* An integer from an instruction that takes no arguments. */
struct ir_value ir_fetch(struct ir_builder *b, unsigned int op, int64_t n);
/* An instruction on a global. The second gives its result. */
struct ir_insn *ir_access(struct ir_builder *b, unsigned int op,
			  struct ir_global *global, struct ir_values args);
struct ir_value ir_query(struct ir_builder *b, struct ir_type type,
			 unsigned int op, struct ir_global *global,
			 struct ir_values args);
/* A value that makes @error a compile error, unless it proves to be dead code. */
struct ir_value ir_defer_error(struct ir_builder *b,
			       const struct ir_error *error);
void ir_return(struct ir_builder *b);

void ir_move(struct ir_builder *b, struct ir_value to, struct ir_value from);
struct ir_value ir_copy(struct ir_builder *b, struct ir_value from);
struct ir_value ir_convert(struct ir_builder *b, struct ir_value x,
			   struct ir_type type);
/* Arithmetic and branches work in the type of their left operand. */
struct ir_value ir_binary(struct ir_builder *b, enum ir_operator op,
			  struct ir_value x, struct ir_value y);
/* Likewise for two constants of 64 bits. A division by zero gives 0. */
struct ir_value ir_evaluate(enum ir_operator op, struct ir_value x,
			    struct ir_value y);
/* @var = @var @op @x */
void ir_update(struct ir_builder *b, enum ir_operator op, struct ir_value var,
	       struct ir_value x);
void ir_branch(struct ir_builder *b, enum ir_relation relation,
	       struct ir_value x, struct ir_value y, struct ir_label *target);
enum ir_relation ir_negate(enum ir_relation relation);
/* Whether @relation holds between two constants, in the type of @x. */
bool ir_holds(enum ir_relation relation, struct ir_value x, struct ir_value y);
void ir_jump(struct ir_builder *b, struct ir_label *target);
/* Puts @label before the next instruction. */
void ir_place(struct ir_builder *b, struct ir_label *label);
/* The unit's one table of that name. It starts empty, for its first user to fill. */
struct ir_table *ir_named_table(struct ir_unit *unit, const char *name);
/* @table's entry @index; zero or "" outside it. */
struct ir_value ir_lookup(struct ir_builder *b, struct ir_table *table,
			  struct ir_value index);

struct ir_loop *ir_enter_loop(struct ir_builder *b, struct ir_global *walked,
			      uint64_t trips);
/* Ends the innermost loop with a jump to @again, and puts @end after it. */
void ir_leave_loop(struct ir_builder *b, struct ir_label *again,
		   struct ir_label *end);
/*
 * Starts going through the array of the innermost loop. The code that follows
 * gets a row, and jumps to @next for another. After the last it goes to @end.
 */
void ir_walk(struct ir_builder *b, unsigned int sort, struct ir_value limit,
	     struct ir_label *next, struct ir_label *end);
struct ir_value ir_walk_key(struct ir_builder *b, unsigned int column);

/* Every function must end in RETURN. Errors go to the unit's failure. */
struct program *ir_compile(struct ir_unit *unit);

#endif
