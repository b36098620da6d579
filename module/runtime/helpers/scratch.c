// SPDX-License-Identifier: GPL-2.0
/*
 * Scratch: memory in the context, which a program knows by made-up addresses.
 *
 * It is allocated from the bottom up, and zeroed then. So scratch_used alone
 * says what may be touched, and resetting it frees everything.
 */
#include <linux/nospec.h>

#include "runtime/helpers.h"

int sonde_allocate(struct sonde_ctx *ctx, u64 *result, u64 bytes)
{
	u32 used = ctx->scratch_used;
	u32 left = ctx->run->limits.scratch_bytes - used;
	int err;

	*result = 0;
	if (bytes >= left)
		return sonde_fault(&ctx->caller, SONDE_FAULT_NO_SCRATCH, bytes);
	bytes = round_up(array_index_nospec(bytes, left) + 1, sizeof(u64));
	err = sonde_spend(&ctx->caller, bytes);
	if (err)
		return err;
	memset(ctx->scratch + used, 0, bytes);
	ctx->scratch_used = used + bytes;
	ctx->caller.needs_cleanup = true;
	*result = SONDE_SCRATCH_BASE + used;
	return 0;
}

void *sonde_scratch_at(struct sonde_ctx *ctx, u64 address, u64 size)
{
	u64 offset = address - SONDE_SCRATCH_BASE, used = ctx->scratch_used;

	if (size > used || offset > used - size)
		return NULL;
	size = array_index_nospec(size, used + 1);
	return ctx->scratch + array_index_nospec(offset, used - size + 1);
}

int sonde_write(struct sonde_ctx *ctx, u64 address, u64 value, u64 size)
{
	void *to = sonde_scratch_at(ctx, address, size);
	__le64 bytes = cpu_to_le64(value);

	if (!to)
		return sonde_fault(&ctx->caller, SONDE_FAULT_WRITE, address);
	memcpy(to, &bytes, min(size, 8ull));
	return 0;
}

int sonde_write_str(struct sonde_ctx *ctx, u64 address, const u64 *str,
		    u64 most)
{
	u32 len = sonde_str_len(str);
	int err = sonde_spend(&ctx->caller, len);
	char *to;

	if (err || !most)
		return err;
	len = min_t(u64, len, most - 1);
	to = sonde_scratch_at(ctx, address, len + 1);
	if (!to)
		return sonde_fault(&ctx->caller, SONDE_FAULT_WRITE, address);
	memcpy(to, str, len);
	to[len] = '\0';
	return 0;
}
