// SPDX-License-Identifier: GPL-2.0
/* The integer operations that are not one eBPF instruction. */
#include <linux/nospec.h>

#include "runtime/helpers.h"

/* The CPU traps on the most negative number over -1; here it wraps. */
int sonde_div(struct sonde_ctx *ctx, s64 *result, s64 a, s64 b)
{
	if (!b)
		return sonde_fault(&ctx->caller, SONDE_FAULT_DIVISION, 0);
	*result = b == -1 ? (s64)(0 - (u64)a) : a / b;
	return 0;
}

int sonde_mod(struct sonde_ctx *ctx, s64 *result, s64 a, s64 b)
{
	if (!b)
		return sonde_fault(&ctx->caller, SONDE_FAULT_DIVISION, 0);
	*result = b == -1 ? 0 : a % b;
	return 0;
}

int sonde_divu(struct sonde_ctx *ctx, u64 *result, u64 a, u64 b)
{
	if (!b)
		return sonde_fault(&ctx->caller, SONDE_FAULT_DIVISION, 0);
	*result = a / b;
	return 0;
}

int sonde_modu(struct sonde_ctx *ctx, u64 *result, u64 a, u64 b)
{
	if (!b)
		return sonde_fault(&ctx->caller, SONDE_FAULT_DIVISION, 0);
	*result = a % b;
	return 0;
}

int sonde_bits(struct sonde_ctx *ctx, s64 *result, s64 value)
{
	*result = sonde_signed_bits(value);
	return 0;
}

int sonde_number_at(struct sonde_ctx *ctx, s64 *result, const s64 *numbers,
		    u64 count, u64 index)
{
	*result = index < count ? numbers[array_index_nospec(index, count)] : 0;
	return 0;
}
