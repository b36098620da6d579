/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands of sonde-trace. Each has a table of options in its own file. */
#ifndef SONDE_TRACE_CMD_COMMANDS_H
#define SONDE_TRACE_CMD_COMMANDS_H

#include "base/options.h"
#include "trace/record/request.h"

/* Each returns 0 for success, and anything else after reporting an error. */
command_fn trace_list, trace_record, trace_start, trace_stop, trace_restart,
	trace_show, trace_extract, trace_clear, trace_reset, trace_stat,
	trace_snapshot, trace_stream, trace_split, trace_restore, trace_report,
	trace_listen, trace_latency, trace_view;

/* For a row that names a file. As in trace-cmd, the last use counts. */
#define STORE_PATH(type, member)                        \
	.take = option_text, .complete = COMPLETE_FILE, \
	OPTION_FIELD(type, member)

/* Parses and checks the command line of record, start or stream. */
struct command_line request_parse(struct tool *tool, enum request_mode mode,
				  int argc, char **argv,
				  struct request *request);

#endif
