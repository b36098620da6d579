// SPDX-License-Identifier: GPL-2.0
/* Where a profile goes. A file is replaced only by one that is complete. */
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "profile/command.h"

static const struct {
	const char *ending;
	profile_writer *write;
} formats[] = {
	{ ".html", profile_write_html },
	{ ".folded", profile_write_folded },
	{ ".pb.gz", profile_write_pprof },
};

static profile_writer *writer_for(const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		size_t ending = strlen(formats[i].ending);

		if (length >= ending &&
		    !strcmp(name + length - ending, formats[i].ending))
			return formats[i].write;
	}
	return strcmp(name, "-") != 0 ? NULL : profile_write_summary;
}

int profile_add_output(struct tool *tool, struct profile_flags *flags,
		       const char *name)
{
	struct profile_output output = { .name = name,
					 .file.path = strcmp(name, "-") ? name :
									  NULL,
					 .write = writer_for(name) };

	if (!output.write)
		return tool_error(
			tool,
			"use .html for a flame graph, .folded for lines of stacks, or .pb.gz for pprof",
			"-o %s: the ending names no format", name);
	vec_push(&tool->arena, &flags->outputs, output);
	return 0;
}

static int report(struct tool *tool, const struct profile_output *output,
		  int error)
{
	return tool_error(tool, NULL, "cannot write to %s: %s", output->name,
			  strerror(-error));
}

int profile_check_outputs(struct tool *tool, struct profile_flags *flags)
{
	vec_for_each(output, &flags->outputs) {
		int error = 0;

		if (output->file.path)
			error = atomic_file_check(&tool->arena, &output->file);
		if (error)
			return report(tool, output, error);
	}
	return 0;
}

static int write_output(void *context, FILE *out)
{
	const struct profile_output *output = context;

	return output->write(output->profile, out);
}

int profile_write_outputs(struct profiler *p)
{
	const struct profile *profile = &p->profile;
	bool summary = false, failed = false;

	vec_for_each(output, &p->flags.outputs) {
		int error;

		summary |= !output->file.path;
		if (!output->file.path)
			continue;
		output->profile = profile;
		error = atomic_file_write(&p->tool->arena, &output->file,
					  write_output, output);
		if (error)
			failed = report(p->tool, output, error);
		else if (isatty(STDERR_FILENO))
			fprintf(stderr, "Wrote %llu %s to %s\n",
				(unsigned long long)profile->total,
				profile_unit_name(profile), output->name);
	}
	/* The files are safe, so "| head" may end us like any filter. */
	signal(SIGPIPE, SIG_DFL);
	/* What could not be saved may have been hard to catch. */
	if (summary || failed)
		profile_write_summary(profile, stdout);
	return failed ? -1 : 0;
}
