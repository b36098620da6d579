/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints of the module subject. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM subject

#if !defined(SUBJECT_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define SUBJECT_TRACE_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(subject_event,
	TP_PROTO(long context),
	TP_ARGS(context),
	TP_STRUCT__entry(__field(long, context)),
	TP_fast_assign(__entry->context = context;),
	TP_printk("%ld", __entry->context));
/* clang-format on */

#endif

#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE subject_trace
#include <trace/define_trace.h>
