/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What generated code calls, besides the store. For handlers only.
 *
 * A helper takes the context and then its instruction's operands: integers by
 * value; results, strings and stacks by address. The size of a string or stack
 * result is in caller.dst_size. It returns 0 or a fault, and charges the budget
 * for the part of its work that depends on its operands.
 */
#ifndef SONDE_RUNTIME_HELPERS_H
#define SONDE_RUNTIME_HELPERS_H

#include "runtime/context.h"
#include "store/value.h"

/* Work for each byte that is handled singly, and for each word otherwise. */
#define SONDE_BYTE_WORK 10L
#define SONDE_WORD_WORK 5L

#define SONDE_HEX SONDE_FORMAT('x', SONDE_FORMAT_ALT, 0, 0)

/*
 * strings.c. Counts a string as cut. @full says that its source filled a whole
 * slot. Such a string is not counted if this handler has cut one before, since
 * it is probably the same.
 */
void sonde_count_cut(struct sonde_ctx *ctx, bool full);

/* A string that is being appended to. What does not fit is cut, and counted. */
struct sonde_text {
	struct sonde_ctx *ctx;
	char *bytes;
	u32 len;
	u32 limit;
};

static inline struct sonde_text sonde_text_new(struct sonde_ctx *ctx, u64 *str)
{
	return (struct sonde_text){ ctx, (char *)str, 0,
				    ctx->caller.dst_size - 1 };
}

static inline struct sonde_text sonde_text_open(struct sonde_ctx *ctx, u64 *str)
{
	struct sonde_text text = sonde_text_new(ctx, str);

	text.len = sonde_str_len(str);
	return text;
}

/* How many of @len more bytes fit. */
static inline u32 sonde_text_fit(const struct sonde_text *text, u32 len)
{
	u32 room = text->limit - text->len;

	if (likely(len <= room))
		return len;
	sonde_count_cut(text->ctx, !room || len == text->limit);
	return room;
}

static inline void sonde_text_add(struct sonde_text *text, const void *bytes,
				  u32 len)
{
	len = sonde_text_fit(text, len);
	memcpy(text->bytes + text->len, bytes, len);
	text->len += len;
}

static inline int sonde_text_close(struct sonde_ctx *ctx,
				   struct sonde_text *text)
{
	sonde_str_terminate((u64 *)text->bytes, text->len);
	return sonde_spend(&ctx->caller, text->len);
}

/* Add a frame to a stack that is being written. False once there is no room. */
static inline bool sonde_stack_push(struct sonde_ctx *ctx,
				    struct sonde_stack *stack, u64 frame)
{
	if (stack->depth == ctx->caller.dst_size) {
		stack->flags |= SONDE_STACK_CUT;
		return false;
	}
	stack->frames[stack->depth++] = frame;
	return true;
}

static inline void sonde_stack_break(struct sonde_ctx *ctx,
				     struct sonde_stack *stack)
{
	stack->flags |= SONDE_STACK_BROKEN;
	sonde_count(ctx, SONDE_COUNT_STACK_BROKEN, 1);
}

/* control.c */
int sonde_fail(struct sonde_ctx *ctx, const u64 *text);
int sonde_exit(struct sonde_ctx *ctx, s64 value);
int sonde_fault_info(struct sonde_ctx *ctx, u64 *result, u64 which);
int sonde_fault_text(struct sonde_ctx *ctx, u64 *dst);

/* arithmetic.c */
int sonde_div(struct sonde_ctx *ctx, s64 *result, s64 a, s64 b);
int sonde_mod(struct sonde_ctx *ctx, s64 *result, s64 a, s64 b);
int sonde_divu(struct sonde_ctx *ctx, u64 *result, u64 a, u64 b);
int sonde_modu(struct sonde_ctx *ctx, u64 *result, u64 a, u64 b);
int sonde_bits(struct sonde_ctx *ctx, s64 *result, s64 value);
int sonde_number_at(struct sonde_ctx *ctx, s64 *result, const s64 *numbers,
		    u64 count, u64 index);

/* output.c. Bit n of @strings or @stacks gives the type of ctx->values[n]. */
int sonde_emit(struct sonde_ctx *ctx, u64 format, u64 count, u64 strings,
	       u64 stacks);
int sonde_emit_histogram(struct sonde_ctx *ctx, struct sonde_array *array,
			 u64 format);
int sonde_emit_array(struct sonde_ctx *ctx, struct sonde_array *array,
		     u64 format);
void sonde_output_close(struct sonde_ctx *ctx);

/* trace_line.c */
int sonde_trace_int(struct sonde_ctx *ctx, u64 format, u64 value, u64 spec);
int sonde_trace_str(struct sonde_ctx *ctx, u64 format, const u64 *str,
		    u64 spec);
int sonde_trace_off(struct sonde_ctx *ctx);
int sonde_line_end(struct sonde_ctx *ctx);

/* strings.c */
int sonde_string_copy(struct sonde_ctx *ctx, u64 *dst, const u64 *src);
int sonde_string_append(struct sonde_ctx *ctx, u64 *dst, const u64 *src);
int sonde_string_length(struct sonde_ctx *ctx, u64 *result, const u64 *str);
int sonde_string_compare(struct sonde_ctx *ctx, s64 *result, const u64 *a,
			 const u64 *b);
int sonde_string_slice(struct sonde_ctx *ctx, u64 *dst, const u64 *src,
		       s64 start, s64 len);
int sonde_string_find(struct sonde_ctx *ctx, s64 *result, const u64 *str,
		      const u64 *part);
int sonde_string_at(struct sonde_ctx *ctx, u64 *result, const u64 *str,
		    u64 index);
int sonde_string_to_int(struct sonde_ctx *ctx, u64 *result, const u64 *str,
			u64 base);
int sonde_string_token(struct sonde_ctx *ctx, u64 *dst, const u64 *str,
		       const u64 *delimiters);
int sonde_string_cut(struct sonde_ctx *ctx, const u64 *str);
int sonde_text_at(struct sonde_ctx *ctx, u64 *dst, const u64 *const *texts,
		  u64 count, u64 index);
/* As strtol(), for base 0 or 2 to 36. Moves @at past the number, if any. */
u64 sonde_parse_int(const char **at, u32 base);

/* The parts of one conversion's text, in order. A negative count means none. */
struct sonde_field {
	s32 before; /* spaces */
	const char *prefix;
	s32 zeros;
	const char *bytes;
	s32 len;
	s32 after; /* spaces */
	char digits[22]; /* for @bytes to point into */
};

/* format.c. The first is false for a conversion that it does not know. */
bool sonde_field_of_int(struct sonde_field *field, u64 value, u64 spec);
void sonde_field_of_str(struct sonde_ctx *ctx, struct sonde_field *field,
			const u64 *str, u64 spec);
int sonde_format_int(struct sonde_ctx *ctx, u64 *dst, u64 value, u64 spec);
int sonde_format_str(struct sonde_ctx *ctx, u64 *dst, const u64 *src, u64 spec);
void sonde_text_add_int(struct sonde_text *text, u64 value, u64 spec);

/* task.c */
int sonde_pid(struct sonde_ctx *ctx, u64 *result);
int sonde_tid(struct sonde_ctx *ctx, u64 *result);
int sonde_execname(struct sonde_ctx *ctx, u64 *dst);
int sonde_process_name(struct sonde_ctx *ctx, u64 *dst);
int sonde_context_item(struct sonde_ctx *ctx, u64 *result, u64 item);
int sonde_register(struct sonde_ctx *ctx, u64 *result, u64 word);
int sonde_user_register(struct sonde_ctx *ctx, u64 *result, u64 word);
int sonde_clock(struct sonde_ctx *ctx, u64 *result, u64 clock);
int sonde_random(struct sonde_ctx *ctx, u64 *result);
int sonde_op_in_family(struct sonde_ctx *ctx, u64 *result, u64 pid);
int sonde_op_family_has(struct sonde_ctx *ctx, u64 *result, u64 tgid);
int sonde_in_cgroup(struct sonde_ctx *ctx, u64 *result, u64 id);
/* Where the current task left user space; NULL if it has none. */
struct pt_regs *sonde_user_regs(void);

/* Copied from a task's mm_struct, or all 0 if it has none. None of it is trusted. */
struct sonde_address_space {
	u64 pgd;
	u64 arg_start, arg_end;
};

int sonde_address_space_of(struct sonde_ctx *ctx,
			   struct sonde_address_space *space, u64 task);

/* scratch.c */
int sonde_allocate(struct sonde_ctx *ctx, u64 *result, u64 bytes);
int sonde_write(struct sonde_ctx *ctx, u64 address, u64 value, u64 size);
int sonde_write_str(struct sonde_ctx *ctx, u64 address, const u64 *str,
		    u64 most);
/* Where @size bytes at @address really are, or NULL unless all are allocated. */
void *sonde_scratch_at(struct sonde_ctx *ctx, u64 address, u64 size);

/* How many bytes are allocated from @address on. */
static inline u32 sonde_scratch_left(const struct sonde_ctx *ctx, u64 address)
{
	u64 offset = address - SONDE_SCRATCH_BASE;

	/* A real address is told apart without a look at the context. */
	if (likely(offset >= SONDE_MAX_SCRATCH) || offset >= ctx->scratch_used)
		return 0;
	return ctx->scratch_used - offset;
}

/* It divides the page size, so an aligned chunk lies within one page. */
#define SONDE_USER_CHUNK 4096

/* read.c. The first raises the fault for an address that cannot be read. */
int sonde_read_fault(struct sonde_ctx *ctx, u64 address, bool user);
int sonde_read_kernel(struct sonde_ctx *ctx, u64 *result, u64 address,
		      u64 size);
int sonde_read_user(struct sonde_ctx *ctx, u64 *result, u64 address, u64 size);
int sonde_read_kernel_str(struct sonde_ctx *ctx, u64 *dst, u64 address,
			  u64 most);
int sonde_read_user_str(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 most);
int sonde_copy_kernel(struct sonde_ctx *ctx, u64 to, u64 from, u64 bytes);
int sonde_copy_user(struct sonde_ctx *ctx, u64 to, u64 from, u64 bytes);

/* read_remote.c */
int sonde_read_task(struct sonde_ctx *ctx, u64 *result, u64 task, u64 address,
		    u64 size);
int sonde_task_args(struct sonde_ctx *ctx, u64 *dst, u64 task, u64 trim);

/* One mapping, as a handler remembers it from frame to frame. */
struct sonde_region {
	unsigned long start, end;
	u64 frame; /* for @start; 0 if it has no file */
};

/*
 * mappings/mappings.c. These convert between user addresses and frames, and
 * return their argument if no mapping is known.
 */
u64 sonde_frame_of(struct sonde_ctx *ctx, struct sonde_region *last,
		   u64 address);
u64 sonde_address_of(struct sonde_ctx *ctx, u64 frame);

/* user_stack.c */
int sonde_user_stack(struct sonde_ctx *ctx, struct sonde_stack *stack);
bool sonde_stack_push_user(struct sonde_ctx *ctx, struct sonde_stack *stack,
			   u64 frame);

/* kernel_stack.c */
int sonde_kernel_stack(struct sonde_ctx *ctx, struct sonde_stack *stack);
int sonde_kernel_symbol(struct sonde_ctx *ctx, u64 *dst, u64 address,
			u64 style);

/* stack_value.c */
int sonde_stack_assign(struct sonde_ctx *ctx, u64 *dst, const u64 *src);
int sonde_stack_equal(struct sonde_ctx *ctx, u64 *result, const u64 *a,
		      const u64 *b);
int sonde_stack_frame(struct sonde_ctx *ctx, u64 *result,
		      const struct sonde_stack *stack, u64 index);
int sonde_stack_text(struct sonde_ctx *ctx, u64 *dst,
		     const struct sonde_stack *stack);
int sonde_stack_parse(struct sonde_ctx *ctx, struct sonde_stack *stack,
		      const u64 *str, u64 user);
int sonde_user_frame(struct sonde_ctx *ctx, u64 *result, u64 address);

#endif
