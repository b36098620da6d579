// SPDX-License-Identifier: GPL-2.0
/*
 * Text for a recording. ftrace ends each event's text with a newline, so a
 * line's parts are gathered in the context, and go as one.
 */
#include "runtime/helpers.h"
#include "runtime/recording.h"

/* The recording may take a kernel stack with each. */
#define LINE_WORK 10000

int sonde_line_end(struct sonde_ctx *ctx)
{
	u32 len = ctx->line_len;

	if (!len)
		return 0;
	ctx->line_len = 0;
	ctx->caller.work -= LINE_WORK;
	if (sonde_recording_write(ctx->run->recording, (char *)ctx->line,
				  len)) {
		sonde_count(ctx, SONDE_COUNT_RECORDED, 1);
		return sonde_spend(&ctx->caller, len);
	}
	sonde_str_terminate(ctx->line, len);
	ctx->values[0] = (u64)ctx->line;
	return sonde_emit(ctx, ctx->line_format, 1, 1, 0);
}

/* @count bytes, of which each is @step after the last. */
static int add(struct sonde_ctx *ctx, const char *bytes, s32 count, u32 step)
{
	char *line = (char *)ctx->line;
	int err = 0;

	for (; !err && count > 0; count--, bytes += step) {
		ctx->caller.work -= 2 * SONDE_BYTE_WORK;
		line[ctx->line_len++] = *bytes;
		if (*bytes == '\n' || ctx->line_len == SONDE_LINE_BYTES - 1)
			err = sonde_line_end(ctx);
	}
	return err;
}

static int add_field(struct sonde_ctx *ctx, u32 format,
		     const struct sonde_field *field)
{
	ctx->line_format = format;
	ctx->caller.needs_cleanup = true;
	return add(ctx, " ", field->before, 0)				 ?:
		       add(ctx, field->prefix, strlen(field->prefix), 1) ?:
		       add(ctx, "0", field->zeros, 0)			 ?:
		       add(ctx, field->bytes, field->len, 1)		 ?:
		       add(ctx, " ", field->after, 0)			 ?:
		       sonde_spend(&ctx->caller, 0);
}

int sonde_trace_int(struct sonde_ctx *ctx, u64 format, u64 value, u64 spec)
{
	struct sonde_field field;

	if (!sonde_field_of_int(&field, value, spec))
		return sonde_fault(&ctx->caller, SONDE_FAULT_RANGE, spec);
	return add_field(ctx, format, &field);
}

int sonde_trace_str(struct sonde_ctx *ctx, u64 format, const u64 *str, u64 spec)
{
	struct sonde_field field;

	sonde_field_of_str(ctx, &field, str, spec);
	return add_field(ctx, format, &field);
}

int sonde_trace_off(struct sonde_ctx *ctx)
{
	int err = sonde_line_end(ctx);

	if (sonde_recording_freeze(ctx->run->recording))
		return err;
	return err ?: sonde_fault(&ctx->caller, SONDE_FAULT_NO_TRIGGER, 0);
}
