// SPDX-License-Identifier: GPL-2.0
/* The options that record, start and stream share. They are trace-cmd's. */
#include <string.h>

#include "trace/cmd/commands.h"
#include "trace/dat/format.h"

static int add_event(const struct option_use *use)
{
	struct request *request = use->target;

	vec_add(&use->tool->arena, &request->events)->pattern = use->value;
	return 0;
}

/* A filter belongs to the -e before it. */
static int add_filter(const struct option_use *use)
{
	struct request *request = use->target;
	const char *filter = use->value;
	struct event_choice *last;

	if (!request->events.count)
		return tool_error(use->tool,
				  "as in: -e irq_handler_entry -f 'irq>9'",
				  "-f must follow the -e that it filters");
	if (!filter[strspn(filter, " \t\n")])
		return tool_error(use->tool, NULL, "-f needs a value");
	last = &request->events.items[request->events.count - 1];
	if (last->filter)
		filter = arena_printf(&use->tool->arena, "(%s) && (%s)",
				      last->filter, filter);
	last->filter = filter;
	return 0;
}

static int add_pids(const struct option_use *use)
{
	char *list = arena_strdup(&use->tool->arena, use->value);
	struct request *request = use->target;
	long long pid;

	while (list) {
		if (option_read_number(use, strsep(&list, ","), NULL, 1,
				       INT_MAX, &pid))
			return OPTION_INVALID;
		vec_push(&use->tool->arena, &request->pids, (pid_t)pid);
	}
	return 0;
}

static const struct option_spec start_options[] = {
	{ 'e', NULL, "EVENT",
	  "SYSTEM, EVENT, SYSTEM:EVENT, a glob of them, or all; may repeat",
	  .take = add_event },
	{ 'f', NULL, "FILTER",
	  "filter the events of the last -e, as in 'irq >= 10'",
	  .take = add_filter },
	{ 'p', NULL, "TRACER",
	  "function, function_graph, or another of 'sonde trace list -t'",
	  STORE_TEXT(struct request, tracer) },
	{ 'l', NULL, "FUNCTION",
	  "trace only these functions, by glob or regex; may repeat",
	  STORE_LIST(struct request, functions) },
	{ 'n', NULL, "FUNCTION", "never trace these functions",
	  STORE_LIST(struct request, excluded) },
	{ 'g', NULL, "FUNCTION",
	  "graph only these functions, and what they call",
	  STORE_LIST(struct request, graphs) },
	{ 0, "max-graph-depth", "N", "graph only N calls deep",
	  STORE_NUMBER(struct request, max_graph_depth, 0, INT_MAX) },
	{ 'F', NULL, NULL, "trace only COMMAND, and not the whole host",
	  STORE_TRUE(struct request, only_command) },
	{ 'P', NULL, "PID[,PID]", "trace only these tasks", .take = add_pids,
	  .complete = COMPLETE_PID },
	{ 'c', NULL, NULL, "with -F or -P: their threads and new children too",
	  STORE_TRUE(struct request, children) },
	{ 'T', NULL, NULL, "add the kernel's stack to each event",
	  STORE_TRUE(struct request, stacks) },
	{ 'b', NULL, "KB", "the size of each CPU's buffer",
	  STORE_NUMBER(struct request, buffer_kb, 1, INT_MAX) },
	{ 'M', NULL, "MASK", "trace only these CPUs, in hex",
	  STORE_TEXT(struct request, cpumask) },
	{ 'C', NULL, "CLOCK", "one of 'sonde trace list -C'",
	  STORE_TEXT(struct request, clock) },
	{ 0, "script", "FILE",
	  "run a script, whose output joins the trace, and whose tracing_off() freezes it",
	  STORE_TEXT(struct request, script), .complete = COMPLETE_FILE },
	{ 0, "script-arg", "WORD", "an argument for the script; may repeat",
	  STORE_LIST(struct request, script_args) },
	{}
};

static const struct option_spec stream_options[] = {
	{ .include = start_options },
	{ 's', NULL, "US", "read the buffers this often, and not as they fill",
	  STORE_NUMBER(struct request, sleep_us, 0, INT_MAX) },
	{}
};

static const struct option_spec record_options[] = {
	{ .include = stream_options },
	{ 'm', NULL, "KB", "keep only about the last KB of each CPU",
	  STORE_NUMBER(struct request, max_kb, 1, INT_MAX) },
	{ 'o', NULL, "FILE", "where to write (" DAT_DEFAULT_FILE ")",
	  STORE_TEXT(struct request, output), .complete = COMPLETE_FILE },
	{ 'N', NULL, "HOST:PORT",
	  "send it to 'sonde trace listen' instead, over UDP",
	  STORE_TEXT(struct request, listener) },
	{ 't', NULL, NULL, "with -N: over TCP",
	  STORE_TRUE(struct request, tcp) },
	{}
};

static const struct command_syntax record_syntax = {
	.name = "trace record",
	.usage = "Usage: sonde trace record [FLAGS] [COMMAND...]\n"
		 "Record to a file, until COMMAND ends or Ctrl-C.\n",
	.examples =
		"Examples:\n"
		"  sonde trace record -e sched sleep 5\n"
		"  sonde trace record -e irq_handler_entry -f 'irq >= 10' -T\n"
		"  sonde trace record -p function_graph -g vfs_read -F cat /etc/hostname\n",
	.options = record_options,
	.runs_command = true,
	.is_subset = true,
};

static const struct command_syntax start_syntax = {
	.name = "trace start",
	.usage =
		"Usage: sonde trace start [FLAGS] [COMMAND...]\n"
		"Trace into the kernel's buffer, which keeps the latest events, until\n"
		"'sonde trace stop' or 'reset'. Return at once, or when COMMAND ends.\n",
	.examples =
		"Examples:\n"
		"  sonde trace start -e sched -b 8192\n"
		"  sonde trace stop; sonde trace extract; sonde trace reset\n",
	.options = start_options,
	.runs_command = true,
	.is_subset = true,
};

static const struct command_syntax stream_syntax = {
	.name = "trace stream",
	.usage = "Usage: sonde trace stream [FLAGS] [COMMAND...]\n"
		 "Print events as they happen, until COMMAND ends or Ctrl-C.\n",
	.examples = "Examples:\n"
		    "  sonde trace stream -e sched_process_exec\n"
		    "  sonde trace stream -e syscalls -F ls\n",
	.options = stream_options,
	.runs_command = true,
	.is_subset = true,
};

/* Describes options that would be ignored or would record nothing; or NULL. */
static const char *find_conflict(const struct request *request)
{
	bool no_tracer = request_has_tracer(request, "nop");

	if ((request->functions.count || request->excluded.count) && no_tracer)
		return "-l and -n need a tracer, such as -p function";
	if ((request->graphs.count || request->max_graph_depth) &&
	    !request_has_tracer(request, "function_graph"))
		return "-g and --max-graph-depth need -p function_graph";
	if (request->script_args.count && !request->script)
		return "--script-arg needs --script";
	if (!request->events.count && !request->tracer && !request->script)
		return "there is nothing to trace: give -e EVENT or -p TRACER";
	if (request->stacks && !request->events.count && !request->script)
		return "-T adds stacks to events, so it needs -e";
	if (request->only_command && !request->command)
		return "-F needs a command";
	if (request->children && !request->only_command && !request->pids.count)
		return "-c needs -F or -P";
	if (request->tcp && !request->listener)
		return "-t needs -N";
	if (request->listener && request->output)
		return "-o cannot go with -N, since the listener names the file";
	if (request->listener && request->max_kb)
		return "-m cannot go with -N, since the listener keeps everything";
	return NULL;
}

struct command_line request_parse(struct tool *tool, enum request_mode mode,
				  int argc, char **argv,
				  struct request *request)
{
	static const struct command_syntax *const syntaxes[] = {
		[MODE_RECORD] = &record_syntax,
		[MODE_START] = &start_syntax,
		[MODE_STREAM] = &stream_syntax,
	};
	struct command_line line;
	const char *conflict;

	*request = (struct request){ .mode = mode };
	line = options_parse(tool, syntaxes[mode], request, argc, argv);
	request->command = line.count ? line.operands : NULL;
	conflict = line.done ? NULL : find_conflict(request);
	if (!conflict)
		return line;
	tool_error(tool,
		   arena_printf(&tool->arena,
				"'sonde trace %s --help' has examples",
				argv[0]),
		   "%s", conflict);
	return (struct command_line){ .done = true, .status = -1 };
}
