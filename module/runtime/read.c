// SPDX-License-Identifier: GPL-2.0
/* The only code that follows an address that a script has computed. */
#include "arch/x86/arch.h"
#include "runtime/helpers.h"

/* It divides a page, so a string that ends before a hole is read whole. */
#define CHUNK 64
#define CHUNK_WORK 300
#define FAULT_WORK 2000

static int fetch(struct sonde_ctx *ctx, void *to, u64 address, size_t size,
		 bool user)
{
	int fault = user ? SONDE_FAULT_USER_READ : SONDE_FAULT_KERNEL_READ;

	if (user ? sonde_peek_user(to, address, size) :
		   sonde_peek_kernel(to, address, size))
		return 0;
	return sonde_spend(&ctx->caller, FAULT_WORK) ?:
		       sonde_fault(&ctx->caller, fault, address);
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

static int read_str(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 most,
		    bool user)
{
	struct sonde_text text = sonde_text_new(ctx, dst);
	char chunk[CHUNK];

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
			break;
		address += size;
	}
	return sonde_text_close(ctx, &text);
}

int sonde_read_kernel_str(struct sonde_ctx *ctx, u64 *dst, u64 address,
			  u64 most)
{
	return read_str(ctx, dst, address, most, false);
}

int sonde_read_user_str(struct sonde_ctx *ctx, u64 *dst, u64 address, u64 most)
{
	return read_str(ctx, dst, address, most, true);
}
