// SPDX-License-Identifier: GPL-2.0
/*
 * Doubles for the helpers that need a kernel. They keep the rules of
 * runtime/helpers.h, fault where the real ones can, and fill what they are given.
 */
#include "arch/safe_read.h"
#include "runtime/cost/ceiling.h"
#include "runtime/helpers.h"
#include "runtime/recording.h"

#define FRAME_WORK 100
#define PAGE_BYTES 4096

#define GIVES(name, value)                           \
	int name(struct sonde_ctx *ctx, u64 *result) \
	{                                            \
		*result = (value);                   \
		return 0;                            \
	}
#define ANSWERS(name, question, value)                             \
	int name(struct sonde_ctx *ctx, u64 *result, u64 question) \
	{                                                          \
		*result = (value);                                 \
		return 0;                                          \
	}

GIVES(sonde_pid, current->tgid)
GIVES(sonde_tid, current->pid)
GIVES(sonde_random, get_random_u64())
ANSWERS(sonde_context_item, item, item)
ANSWERS(sonde_clock, clock, clock << 40)
ANSWERS(sonde_op_in_family, pid, pid == current->tgid)
ANSWERS(sonde_op_family_has, tgid, tgid == current->tgid)
ANSWERS(sonde_in_cgroup, id, id == 1)

/* Nothing is timed here. */
void sonde_handle_timed(struct sonde_ctx *ctx, struct sonde_probe *probe)
{
	ctx->countdown = 1;
	sonde_run_handler(ctx, probe);
}

void sonde_meter_since(struct sonde_ctx *ctx, struct sonde_probe *probe,
		       u64 start)
{
}

/* Nor does any other session run. */
bool sonde_hit_is_nmi(const struct sonde_ctx *ctx)
{
	return false;
}

long sonde_ceiling_left(struct sonde_ctx *ctx)
{
	return SONDE_WORK;
}

void sonde_ceiling_charge(struct sonde_ctx *ctx, long work)
{
}

int sonde_register(struct sonde_ctx *ctx, u64 *result, u64 word)
{
	static const u64 registers[SONDE_REGISTERS] = { 1, 2, 3 };

	if (ctx == ctx->run->control)
		return sonde_fault(&ctx->caller, SONDE_FAULT_NO_REGISTERS, 0);
	*result = registers[word];
	return 0;
}

int sonde_user_register(struct sonde_ctx *ctx, u64 *result, u64 word)
{
	return sonde_register(ctx, result, word);
}

int sonde_execname(struct sonde_ctx *ctx, u64 *dst)
{
	struct sonde_text text = sonde_text_new(ctx, dst);

	sonde_text_add(&text, current->comm, TASK_COMM_LEN - 1);
	return sonde_text_close(ctx, &text);
}

int sonde_process_name(struct sonde_ctx *ctx, u64 *dst)
{
	return sonde_execname(ctx, dst);
}

/*
 * Every second page is missing, as is all that is not canonical. In the rest, a
 * byte is the last digit of its address.
 */
bool sonde_safe_read_kernel(void *to, unsigned long address, size_t size)
{
	char *bytes = to;

	if ((address + BIT(47)) >> 48 ||
	    (address | (address + size - 1)) & PAGE_BYTES)
		return false;
	while (size--)
		*bytes++ = (char)('0' + address++ % 10);
	return true;
}

bool sonde_safe_read_user(void *to, unsigned long address, size_t size)
{
	return sonde_safe_read_kernel(to, address, size);
}

long sonde_safe_read_user_string(char *to, unsigned long address, size_t size)
{
	if (address % PAGE_BYTES + size > PAGE_BYTES)
		abort();
	return sonde_safe_read_user(to, address, size) ? (long)size : -EFAULT;
}

/* There a NUL stands for each 0 or 1, so some arguments are empty. */
bool sonde_safe_read_remote(void *to, unsigned long pgd, unsigned long address,
			    size_t size)
{
	if (address % PAGE_BYTES + size > PAGE_BYTES)
		abort();
	if (!pgd || !sonde_safe_read_user(to, address, size))
		return false;
	for (char *byte = to; size--; byte++)
		if (*byte <= '1')
			*byte = '\0';
	return true;
}

/* A task's address is its arguments' start times 65536, plus their size. */
int sonde_address_space_of(struct sonde_ctx *ctx,
			   struct sonde_address_space *space, u64 task)
{
	*space = (struct sonde_address_space){ task, task >> 16,
					       (task >> 16) + (u16)task };
	if ((s64)task < 0)
		return sonde_fault(&ctx->caller, SONDE_FAULT_KERNEL_READ, task);
	return 0;
}

static int take_stack(struct sonde_ctx *ctx, struct sonde_stack *stack,
		      u16 flags)
{
	u64 frames = ctx->args[1] % (2 * SONDE_MAX_FRAMES);

	*stack = (struct sonde_stack){ .flags = flags };
	while (frames && sonde_stack_push(ctx, stack, -frames))
		frames--;
	return sonde_spend(&ctx->caller, FRAME_WORK * stack->depth);
}

int sonde_kernel_stack(struct sonde_ctx *ctx, struct sonde_stack *stack)
{
	return take_stack(ctx, stack, 0);
}

int sonde_user_stack(struct sonde_ctx *ctx, struct sonde_stack *stack)
{
	return take_stack(ctx, stack, SONDE_STACK_USER);
}

bool sonde_stack_push_user(struct sonde_ctx *ctx, struct sonde_stack *stack,
			   u64 frame)
{
	return sonde_stack_push(ctx, stack, frame);
}

u64 sonde_frame_of(struct sonde_ctx *ctx, struct sonde_region *last,
		   u64 address)
{
	return address;
}

u64 sonde_address_of(struct sonde_ctx *ctx, u64 frame)
{
	return frame;
}

int sonde_kernel_symbol(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 style)
{
	struct sonde_text text = sonde_text_open(ctx, dst);

	sonde_text_add_int(&text, address, SONDE_HEX);
	return sonde_text_close(ctx, &text);
}

/* It takes some lines, so that both ways out are used. */
bool sonde_recording_write(struct sonde_recording *recording, const char *text,
			   u32 len)
{
	if (!len || len >= SONDE_LINE_BYTES || memchr(text, '\0', len) ||
	    memchr(text, '\n', len - 1))
		abort();
	return len % 2;
}

bool sonde_recording_freeze(struct sonde_recording *recording)
{
	return get_random_u64() % 4;
}
