// SPDX-License-Identifier: GPL-2.0
/* sonde trace show and snapshot: print the buffer as the kernel formats it. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "trace/cmd/commands.h"
#include "trace/record/ftrace.h"
#include "trace/record/recording.h"
#include "trace/view/listing.h"

#define ALL_CPUS (-1)

struct selection {
	char action; /* a flag's letter, or 0 */
	int cpu;
	bool path;
};

static int set_action(const struct option_use *use)
{
	struct selection *selection = use->target;

	if (selection->action && selection->action != use->spec->letter)
		return tool_error(use->tool, NULL, "give -%c or %s, not both",
				  selection->action, use->flag);
	selection->action = use->spec->letter;
	return 0;
}

static const struct option_spec show_options[] = {
	{ 'p', NULL, NULL, "consume the events instead, and wait for more",
	  .take = set_action },
	{ 's', NULL, NULL, "print the snapshot", .take = set_action },
	{ 'c', NULL, "CPU", "only this CPU's buffer",
	  STORE_NUMBER(struct selection, cpu, 0, INT_MAX) },
	{ 'f', NULL, NULL, "print the file's path first",
	  STORE_TRUE(struct selection, path) },
	{}
};

static const struct command_syntax show_syntax = {
	.name = "trace show",
	.usage =
		"Usage: sonde trace show [-p | -s] [-c CPU] [-f]\n"
		"Print the buffer of 'sonde trace start', and leave it as it is.\n",
	.examples = "Example:\n"
		    "  sonde trace stop; sonde trace show | less\n",
	.options = show_options,
	.is_subset = true,
};

static const struct option_spec snapshot_options[] = {
	{ 's', NULL, NULL,
	  "move the buffer's events there, in place of the last snapshot",
	  .take = set_action },
	{ 'r', NULL, NULL, "empty it", .take = set_action },
	{ 'f', NULL, NULL, "free its memory", .take = set_action },
	{ 'c', NULL, "CPU", "only this CPU's buffer",
	  STORE_NUMBER(struct selection, cpu, 0, INT_MAX) },
	{}
};

static const struct command_syntax snapshot_syntax = {
	.name = "trace snapshot",
	.usage =
		"Usage: sonde trace snapshot [-s | -r | -f] [-c CPU]\n"
		"Print the snapshot: a second buffer, which keeps its events while tracing goes on.\n",
	.examples =
		"Example:\n"
		"  sonde trace snapshot -s; sonde trace snapshot; sonde trace extract -s\n",
	.options = snapshot_options,
	.is_subset = true,
};

/* Finds the recording. Returns its file's name, or NULL after an error. */
static const char *find_file(struct tool *tool, struct recording *recording,
			     const char *file, int cpu)
{
	if (recording_find(tool, recording))
		return NULL;
	if (cpu >= recording->cpus)
		tool_error(tool, NULL, "there is no CPU %d: the last is %d",
			   cpu, recording->cpus - 1);
	else if (!tracefs_file_exists(recording->instance, file))
		tool_error(tool, "that needs CONFIG_TRACER_SNAPSHOT",
			   "this kernel has no snapshots");
	else if (!strcmp(file, "snapshot") &&
		 recording_has_latency_tracer(recording))
		tool_error(tool, "'sonde trace show' prints its worst case",
			   "a latency tracer uses the snapshot itself");
	else if (cpu == ALL_CPUS)
		return file;
	else
		return arena_printf(&tool->arena, "per_cpu/cpu%d/%s", cpu,
				    file);
	return NULL;
}

static int print_file(struct recording *recording, const char *file, bool named)
{
	struct tool *tool = recording->tool;
	const char *path = ftrace_path(tool, recording->instance, file);
	bool waits = strstr(file, "trace_pipe");
	FILE *in = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;
	ssize_t size;
	int result = 0;

	if (named)
		puts(path);
	/* The caller reports a failure to write. */
	while (in && !ferror(stdout) &&
	       (size = getline(&line, &room, in)) > 0) {
		print_escaped(line, size);
		if (waits)
			fflush(stdout);
	}
	if (!in || ferror(in))
		result = tool_perror(tool, NULL, "cannot read %s", path);
	if (in)
		fclose(in);
	free(line);
	return result;
}

int trace_show(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct selection selection = { .cpu = ALL_CPUS };
	struct command_line line =
		options_parse(tool, &show_syntax, &selection, argc, argv);
	const char *file = "trace";

	if (line.done)
		return line.status;
	if (selection.action)
		file = selection.action == 'p' ? "trace_pipe" : "snapshot";
	file = find_file(tool, &recording, file, selection.cpu);
	return file ? print_file(&recording, file, selection.path) : -1;
}

static int command_snapshot(struct recording *recording, const char *file,
			    const struct selection *selection)
{
	struct tool *tool = recording->tool;
	const char *command = selection->action == 'f' ? "0" :
			      selection->action == 's' ? "1" :
							 "2";
	int error = ftrace_append(recording->instance, file, command);

	if (error == -EINVAL && selection->cpu != ALL_CPUS)
		return tool_error(tool, "leave out -c",
				  "this kernel cannot do -%c for one CPU",
				  selection->action);
	if (error)
		return tool_error(tool, NULL, "cannot change the snapshot: %s",
				  strerror(-error));
	return 0;
}

int trace_snapshot(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct selection selection = { .cpu = ALL_CPUS };
	struct command_line line =
		options_parse(tool, &snapshot_syntax, &selection, argc, argv);
	const char *file;

	if (line.done)
		return line.status;
	file = find_file(tool, &recording, "snapshot", selection.cpu);
	if (!file)
		return -1;
	if (!selection.action)
		return print_file(&recording, file, false);
	return command_snapshot(&recording, file, &selection);
}
