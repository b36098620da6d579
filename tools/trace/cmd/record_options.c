// SPDX-License-Identifier: GPL-2.0
#include "trace/record/request.h"

#include <getopt.h>
#include <limits.h>
#include <string.h>

enum {
	MAX_GRAPH_DEPTH = 256,
	SCRIPT,
	SCRIPT_ARG,
};

#define SHARED_LETTERS "+e:f:p:l:g:n:P:FcTb:M:C:"
#define SHARED_HELP                                                                          \
	"  -e EVENT       SYSTEM, EVENT, SYSTEM:EVENT, a glob of them, or all; may repeat\n" \
	"  -f FILTER      keep those of the last -e that pass, as in 'irq >= 10'\n"          \
	"  -p TRACER      function, function_graph, or another of 'sonde trace list -t'\n"   \
	"  -l FUNCTION    trace only these functions, by glob or regex; may repeat\n"        \
	"  -n FUNCTION    never trace these\n"                                               \
	"  -g FUNCTION    graph only these, and what they call\n"                            \
	"  --max-graph-depth N\n"                                                            \
	"                 graph only N calls deep\n"                                         \
	"  -F             trace only COMMAND, and not the whole host\n"                      \
	"  -P PID[,PID]   trace only these tasks\n"                                          \
	"  -c             with -F or -P: their threads and new children too\n"               \
	"  -T             add the kernel's stack to each event\n"                            \
	"  -b KB          the size of each CPU's buffer\n"                                   \
	"  -M MASK        trace only these CPUs, in hex\n"                                   \
	"  -C CLOCK       one of 'sonde trace list -C'\n"                                    \
	"  --script FILE  run a script, whose output joins the trace, and whose\n"           \
	"                 tracing_off() freezes it\n"                                        \
	"  --script-arg WORD\n"                                                              \
	"                 an argument for the script; may repeat\n"
#define SLEEP_HELP \
	"  -s US          read the buffers this often, and not as they fill\n"

static const char record_help[] =
	"Usage: sonde trace record [FLAGS] [COMMAND...]\n"
	"Record to a file, until COMMAND ends or Ctrl-C.\n"
	"\n" SHARED_HELP SLEEP_HELP
	"  -m KB          keep only about the last KB of each CPU\n"
	"  -o FILE        where to write (" USUAL_FILE ")\n"
	"  -N HOST:PORT   send it to 'sonde trace listen' instead, over UDP\n"
	"  -t             with -N: over TCP\n"
	"\n"
	"Examples:\n"
	"  sonde trace record -e sched sleep 5\n"
	"  sonde trace record -e irq_handler_entry -f 'irq >= 10' -T\n"
	"  sonde trace record -p function_graph -g vfs_read -F cat /etc/hostname\n";

static const char start_help[] =
	"Usage: sonde trace start [FLAGS] [COMMAND...]\n"
	"Trace into the kernel's buffer, which keeps the latest events, until\n"
	"'sonde trace stop' or 'reset'. Return at once, or when COMMAND ends.\n"
	"\n" SHARED_HELP "\n"
	"Examples:\n"
	"  sonde trace start -e sched -b 8192\n"
	"  sonde trace stop; sonde trace extract; sonde trace reset\n";

static const char stream_help[] =
	"Usage: sonde trace stream [FLAGS] [COMMAND...]\n"
	"Print events as they happen, until COMMAND ends or Ctrl-C.\n"
	"\n" SHARED_HELP SLEEP_HELP "\n"
	"Examples:\n"
	"  sonde trace stream -e sched_process_exec\n"
	"  sonde trace stream -e syscalls -F ls\n";

static const struct option words[] = {
	{ "max-graph-depth", required_argument, NULL, MAX_GRAPH_DEPTH },
	{ "script", required_argument, NULL, SCRIPT },
	{ "script-arg", required_argument, NULL, SCRIPT_ARG },
	{},
};

static const struct usage usages[] = {
	[USE_RECORD] = { record_help, SHARED_LETTERS "s:m:o:N:t", words },
	[USE_START] = { start_help, SHARED_LETTERS, words },
	[USE_STREAM] = { stream_help, SHARED_LETTERS "s:", words },
};

static int set_once(struct tool *tool, const char **field, const char *flag)
{
	if (*field)
		return trace_fail(tool, NULL, "%s can be given only once",
				  flag);
	if (!*optarg)
		return trace_fail(tool, NULL, "%s needs a value", flag);
	*field = optarg;
	return 0;
}

static int add_filter(struct tool *tool, struct request *request)
{
	struct event_choice *last;

	if (!request->events.count)
		return trace_fail(tool,
				  "as in: -e irq_handler_entry -f 'irq>9'",
				  "-f must follow the -e that it filters");
	if (!optarg[strspn(optarg, " \t\n")])
		return trace_fail(tool, NULL, "-f needs a value");
	last = &request->events.items[request->events.count - 1];
	last->filter = last->filter ? arena_printf(&tool->arena, "(%s) && (%s)",
						   last->filter, optarg) :
				      optarg;
	return 0;
}

static void add_pids(struct tool *tool, struct request *request)
{
	char *list = arena_strdup(&tool->arena, optarg);

	while ((optarg = strsep(&list, ",")))
		vec_push(&tool->arena, &request->pids,
			 (pid_t)flag_number(tool, "-P", 1, INT_MAX));
}

static int take_flag(struct tool *tool, struct request *request, int flag)
{
	struct arena *arena = &tool->arena;

	switch (flag) {
	case 'e':
		vec_add(arena, &request->events)->pattern = optarg;
		break;
	case 'f':
		return add_filter(tool, request);
	case 'p':
		return set_once(tool, &request->tracer, "-p");
	case 'l':
		vec_push(arena, &request->functions, optarg);
		break;
	case 'g':
		vec_push(arena, &request->graphs, optarg);
		break;
	case 'n':
		vec_push(arena, &request->excluded, optarg);
		break;
	case MAX_GRAPH_DEPTH:
		request->max_graph_depth =
			flag_number(tool, "--max-graph-depth", 0, INT_MAX);
		break;
	case 'P':
		add_pids(tool, request);
		break;
	case 'F':
		request->only_command = true;
		break;
	case 'c':
		request->children = true;
		break;
	case 'T':
		request->stacks = true;
		break;
	case 'b':
		request->buffer_kb = flag_number(tool, "-b", 1, INT_MAX);
		break;
	case 'm':
		request->most_kb = flag_number(tool, "-m", 1, INT_MAX);
		break;
	case 's':
		request->sleep_us = flag_number(tool, "-s", 0, INT_MAX);
		break;
	case 'M':
		return set_once(tool, &request->cpumask, "-M");
	case 'C':
		return set_once(tool, &request->clock, "-C");
	case 'o':
		return set_once(tool, &request->output, "-o");
	case 'N':
		return set_once(tool, &request->listener, "-N");
	case 't':
		request->tcp = true;
		break;
	case SCRIPT:
		return set_once(tool, &request->script, "--script");
	default:
		vec_push(arena, &request->script_args, optarg);
	}
	return 0;
}

/* What would otherwise be ignored, or record nothing. */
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
	if (request->listener && request->most_kb)
		return "-m cannot go with -N, since the listener keeps everything";
	return NULL;
}

int request_parse(struct tool *tool, enum request_use use, int argc,
		  char **argv, struct request *request)
{
	const char *conflict;
	int flag;

	*request = (struct request){ .use = use };
	while ((flag = next_flag(tool, &usages[use], argc, argv)) != FLAG_END)
		if (take_flag(tool, request, flag))
			return -1;
	if (optind < argc)
		request->command = argv + optind;
	conflict = find_conflict(request);
	if (!conflict)
		return 0;
	return trace_fail(tool,
			  arena_printf(&tool->arena,
				       "'sonde trace %s --help' has examples",
				       argv[0]),
			  "%s", conflict);
}
