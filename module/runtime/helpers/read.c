// SPDX-License-Identifier: GPL-2.0
/*
 * Reads kernel memory, user memory or scratch at an address that a script
 * computed.
 */
#include <linux/nospec.h>

#include "arch/safe_read.h"
#include "runtime/helpers.h"

/*
 * Chunk sizes divide the page size, so a string that ends just before an
 * unmapped page is still read.
 */
#define CHUNK 64
#define COPY_CHUNK 256 /* for COPY_KERNEL and COPY_USER */
#define CHUNK_WORK 300
#define FAULT_WORK 2000

int sonde_read_fault(struct sonde_ctx *ctx, u64 address, bool user)
{
	int fault = user ? SONDE_FAULT_USER_READ : SONDE_FAULT_KERNEL_READ;

	return sonde_spend(&ctx->caller, FAULT_WORK) ?:
		       sonde_fault(&ctx->caller, fault, address);
}

static int fetch_scratch(struct sonde_ctx *ctx, void *to, u64 address,
			 size_t size, bool user)
{
	const void *from = sonde_scratch_at(ctx, address, size);

	if (!from)
		return sonde_read_fault(
			ctx, address + sonde_scratch_left(ctx, address), user);
	memmove(to, from, array_index_nospec(size, ctx->scratch_used + 1));
	return 0;
}

static int fetch(struct sonde_ctx *ctx, void *to, u64 address, size_t size,
		 bool user)
{
	if (sonde_scratch_left(ctx, address))
		return fetch_scratch(ctx, to, address, size, user);
	if (user ? sonde_safe_read_user(to, address, size) :
		   sonde_safe_read_kernel(to, address, size))
		return 0;
	return sonde_read_fault(ctx, address, user);
}

static int read_int(struct sonde_ctx *ctx, u64 *result, u64 address, u64 size,
		    bool user)
{
	__le64 value = 0;
	int err = fetch(ctx, &value, address, min(size, 8ull), user);

	*result = err ? 0 : le64_to_cpu(value);
	return err;
}

int sonde_read_kernel(struct sonde_ctx *ctx, u64 *result, u64 address, u64 size)
{
	return read_int(ctx, result, address, size, false);
}

int sonde_read_user(struct sonde_ctx *ctx, u64 *result, u64 address, u64 size)
{
	return read_int(ctx, result, address, size, true);
}

/*
 * A string has filled its slot. Counts it as cut unless the byte at @next ends
 * it.
 */
static noinline void check_end(struct sonde_ctx *ctx, u64 next, bool user)
{
	char byte = 0;

	ctx->caller.work -= CHUNK_WORK;
	if (fetch(ctx, &byte, next, 1, user) || byte)
		sonde_count_cut(ctx, false);
}

static noinline int read_str(struct sonde_ctx *ctx, u64 *dst, u64 address,
			     u64 most, bool user)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	u32 allocated = sonde_scratch_left(ctx, address);
	char chunk[CHUNK];

	if (allocated)
		most = min_t(u64, most, allocated);
	text.limit = min_t(u64, text.limit, most);
	while (text.len < text.limit) {
		u32 size = min_t(u32, CHUNK - address % CHUNK,
				 text.limit - text.len);
		int err = fetch(ctx, chunk, address, size, user);
		u32 len;

		if (err) {
			sonde_value_clear(dst, SONDE_STRING);
			return err;
		}
		ctx->caller.work -= CHUNK_WORK;
		len = strnlen(chunk, size);
		sonde_text_add(&text, chunk, len);
		if (len < size)
			return sonde_text_close(ctx, &text);
		address += size;
	}
	if (most > text.limit)
		check_end(ctx, address, user);
	return sonde_text_close(ctx, &text);
}

int sonde_read_kernel_str(struct sonde_ctx *ctx, u64 *dst, u64 address,
			  u64 most)
{
	return read_str(ctx, dst, address, most, false);
}

/* Nearly every string is a process's own, and ends in the page where it starts. */
int sonde_read_user_str(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 most)
{
	u32 limit = min_t(u64, ctx->caller.dst_size - 1, most);
	u32 size = min_t(u32, limit,
			 SONDE_USER_CHUNK - address % SONDE_USER_CHUNK);
	long len = sonde_safe_read_user_string((char *)dst, address, size);

	ctx->caller.work -= CHUNK_WORK;
	if (unlikely(len < 0 || (len == size && size < most)))
		return read_str(ctx, dst, address, most, true);
	sonde_str_terminate(dst, len);
	return sonde_spend(&ctx->caller, 2 * len);
}

static int copy_in(struct sonde_ctx *ctx, void *to, u64 from, u32 bytes,
		   bool user)
{
	while (bytes) {
		u32 size = min_t(u32, COPY_CHUNK - from % COPY_CHUNK, bytes);
		int err = sonde_spend(&ctx->caller, CHUNK_WORK + size) ?:
				  fetch(ctx, to, from, size, user);

		if (err)
			return err;
		to += size;
		from += size;
		bytes -= size;
	}
	return 0;
}

static int copy(struct sonde_ctx *ctx, u64 address, u64 from, u64 bytes,
		bool user)
{
	void *to = sonde_scratch_at(ctx, address, bytes);

	if (!bytes)
		return 0;
	if (!to)
		return sonde_fault(&ctx->caller, SONDE_FAULT_WRITE, address);
	bytes = array_index_nospec(bytes, ctx->scratch_used + 1);
	if (!sonde_scratch_left(ctx, from))
		return copy_in(ctx, to, from, bytes, user);
	return sonde_spend(&ctx->caller, bytes) ?:
		       fetch_scratch(ctx, to, from, bytes, user);
}

int sonde_copy_kernel(struct sonde_ctx *ctx, u64 to, u64 from, u64 bytes)
{
	return copy(ctx, to, from, bytes, false);
}

int sonde_copy_user(struct sonde_ctx *ctx, u64 to, u64 from, u64 bytes)
{
	return copy(ctx, to, from, bytes, true);
}
