// SPDX-License-Identifier: GPL-2.0
/* Reads the memory of any process, such as its command line. */
#include "arch/safe_read.h"
#include "runtime/helpers.h"

#define PAGE_WALK_WORK 2000

/* From the memory of any process. The caller pays for the bytes. */
static bool fetch_remote(struct sonde_ctx *ctx, void *to,
			 const struct sonde_address_space *space, u64 address,
			 u32 bytes)
{
	while (bytes) {
		u32 size = min_t(u32, bytes,
				 SONDE_USER_CHUNK - address % SONDE_USER_CHUNK);

		ctx->caller.work -= PAGE_WALK_WORK;
		if (!sonde_safe_read_remote(to, space->pgd, address, size))
			return false;
		to += size;
		address += size;
		bytes -= size;
	}
	return true;
}

int sonde_read_task(struct sonde_ctx *ctx, u64 *result, u64 task, u64 address,
		    u64 size)
{
	struct sonde_address_space space;
	__le64 value = 0;
	int err = sonde_address_space_of(ctx, &space, task);

	*result = 0;
	if (err)
		return err;
	if (!fetch_remote(ctx, &value, &space, address, min(size, 8ull)))
		return sonde_read_fault(ctx, address, true);
	*result = le64_to_cpu(value);
	return sonde_spend(&ctx->caller, 0);
}

int sonde_task_args(struct sonde_ctx *ctx, u64 *dst, u64 task, u64 trim)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	struct sonde_address_space space;
	int err = sonde_address_space_of(ctx, &space, task);
	u32 len, i;

	sonde_value_clear(dst, SONDE_STRING);
	if (err || space.arg_end <= space.arg_start)
		return err;
	/* The byte past the limit may be the last argument's NUL. */
	len = min_t(u64, space.arg_end - space.arg_start, text.limit + 1);
	err = sonde_spend(&ctx->caller, SONDE_BYTE_WORK * len);
	if (err)
		return err;
	if (!fetch_remote(ctx, text.bytes, &space, space.arg_start, len))
		return sonde_text_close(ctx, &text);

	if (space.arg_start + len == space.arg_end && !text.bytes[len - 1])
		len--;
	if (len > text.limit)
		sonde_count_cut(ctx, false);
	text.len = min(len, text.limit);
	for (i = 0; i < text.len; i++)
		if (!text.bytes[i])
			text.bytes[i] = ' ';
	/* A process that has shortened its title leaves a run of padding. */
	while (trim && text.len && text.bytes[text.len - 1] == ' ')
		text.len--;
	return sonde_text_close(ctx, &text);
}
