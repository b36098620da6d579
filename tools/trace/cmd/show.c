// SPDX-License-Identifier: GPL-2.0
/* sonde trace show and snapshot: the buffer, in the kernel's words */
#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "trace/record/ftrace.h"
#include "trace/record/recording.h"
#include "trace/view/listing.h"

#define ALL_CPUS (-1)

static const struct usage show_usage = {
	.help = "Usage: sonde trace show [-p | -s] [-c CPU] [-f]\n"
		"Print the buffer of 'sonde trace start', and leave it as it is.\n\n"
		"  -p        take the events out instead, and wait for more\n"
		"  -s        print the snapshot\n"
		"  -c CPU    only this CPU's\n"
		"  -f        print the file's path first\n\n"
		"Example:\n"
		"  sonde trace stop; sonde trace show | less\n",
	.letters = "psc:f",
};

static const struct usage snapshot_usage = {
	.help = "Usage: sonde trace snapshot [-s | -r | -f] [-c CPU]\n"
		"Print the snapshot: a second buffer, which keeps a moment while tracing goes on.\n\n"
		"  -s        move the buffer's events there, in place of the last snapshot\n"
		"  -r        empty it\n"
		"  -f        free its memory\n"
		"  -c CPU    only this CPU's\n\n"
		"Example:\n"
		"  sonde trace snapshot -s; sonde trace snapshot; sonde trace extract -s\n",
	.letters = "srfc:",
};

struct choice {
	int action; /* a flag's letter, or 0 */
	int cpu;
	bool path;
};

/* Only one of the flags in @actions may be given. */
static int parse(struct tool *tool, const struct usage *usage,
		 const char *actions, int argc, char **argv,
		 struct choice *choice)
{
	int flag;

	*choice = (struct choice){ .cpu = ALL_CPUS };
	while ((flag = next_flag(tool, usage, argc, argv)) != FLAG_END) {
		if (flag == 'c')
			choice->cpu = (int)flag_number(tool, "-c", 0, INT_MAX);
		else if (!strchr(actions, flag))
			choice->path = true;
		else if (choice->action && choice->action != flag)
			return trace_fail(tool, NULL,
					  "give -%c or -%c, not both",
					  choice->action, flag);
		else
			choice->action = flag;
	}
	return no_more_words(tool, argc, argv);
}

/* Finds the recording, and gives the name of its file, or NULL. */
static const char *find_file(struct tool *tool, struct recording *recording,
			     const char *file, int cpu)
{
	if (recording_find(tool, recording))
		return NULL;
	if (cpu >= recording->cpus)
		trace_fail(tool, NULL, "there is no CPU %d: the last is %d",
			   cpu, recording->cpus - 1);
	else if (!tracefs_file_exists(recording->instance, file))
		trace_fail(tool, "that takes CONFIG_TRACER_SNAPSHOT",
			   "this kernel has no snapshots");
	else if (!strcmp(file, "snapshot") && recording_keeps_worst(recording))
		trace_fail(tool, "'sonde trace show' prints its worst case",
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
	bool waits = strstr(file, "trace_pipe"), failed;
	FILE *in = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;
	ssize_t size;

	if (named)
		puts(path);
	/* The caller reports a failure to write. */
	while (in && !ferror(stdout) &&
	       (size = getline(&line, &room, in)) > 0) {
		print_harmless(line, size);
		if (waits)
			fflush(stdout);
	}
	failed = !in || ferror(in);
	if (failed)
		trace_fail(tool, NULL, "cannot read %s: %s", path,
			   strerror(errno));
	if (in)
		fclose(in);
	free(line);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int trace_show(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct choice choice;
	const char *file = "trace";

	if (parse(tool, &show_usage, "ps", argc, argv, &choice))
		return EXIT_FAILURE;
	if (choice.action)
		file = choice.action == 'p' ? "trace_pipe" : "snapshot";
	file = find_file(tool, &recording, file, choice.cpu);
	return file ? print_file(&recording, file, choice.path) : EXIT_FAILURE;
}

static int command_snapshot(struct recording *recording, const char *file,
			    const struct choice *choice)
{
	struct tool *tool = recording->tool;
	const char *command = choice->action == 'f' ? "0" :
			      choice->action == 's' ? "1" :
						      "2";
	int error = ftrace_append(recording->instance, file, command);

	if (error == -EINVAL && choice->cpu != ALL_CPUS)
		return trace_fail(tool, "leave out -c",
				  "this kernel cannot do -%c for one CPU",
				  choice->action);
	if (error)
		return trace_fail(tool, NULL, "cannot change the snapshot: %s",
				  strerror(-error));
	return 0;
}

int trace_snapshot(struct tool *tool, int argc, char **argv)
{
	struct recording recording;
	struct choice choice;
	const char *file;

	if (parse(tool, &snapshot_usage, "srf", argc, argv, &choice))
		return EXIT_FAILURE;
	file = find_file(tool, &recording, "snapshot", choice.cpu);
	if (!file)
		return EXIT_FAILURE;
	if (!choice.action)
		return print_file(&recording, file, false);
	return command_snapshot(&recording, file, &choice) ? EXIT_FAILURE :
							     EXIT_SUCCESS;
}
