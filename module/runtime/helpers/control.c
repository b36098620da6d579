// SPDX-License-Identifier: GPL-2.0
/* Raising a fault, looking at one that was caught, and ending the session. */
#include "runtime/helpers.h"

int sonde_fail(struct sonde_ctx *ctx, const u64 *text)
{
	sonde_str_copy(ctx->fault_text, sizeof(ctx->fault_text), text);
	return sonde_fault(&ctx->caller, SONDE_FAULT_SCRIPT, 0);
}

int sonde_exit(struct sonde_ctx *ctx, s64 value)
{
	if (sonde_stop(ctx->run, SONDE_STOP_EXIT)) {
		WRITE_ONCE(ctx->run->exit_value, value);
		WRITE_ONCE(ctx->run->exit_probe, ctx->probe);
	}
	ctx->caller.exiting = true;
	ctx->caller.needs_cleanup = true;
	return 0;
}

int sonde_fault_info(struct sonde_ctx *ctx, u64 *result, u64 which)
{
	if (which == SONDE_FAULT_INFO_CODE)
		*result = ctx->fault;
	else if (which == SONDE_FAULT_INFO_VALUE)
		*result = ctx->caller.fault_value;
	else
		*result = ctx->origin;
	return 0;
}

int sonde_fault_text(struct sonde_ctx *ctx, u64 *dst)
{
	if (ctx->fault == SONDE_FAULT_SCRIPT)
		return sonde_string_copy(ctx, dst, ctx->fault_text);
	sonde_value_clear(dst, SONDE_STRING);
	return 0;
}
