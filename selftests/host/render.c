// SPDX-License-Identifier: GPL-2.0
/*
 * render {summary|folded|pprof|html}
 *
 * Writes a profile of the samples on stdin, so that the formats can be tested
 * without a kernel. Each stack ends with a NUL, and holds its weight, process
 * and functions with tabs between them. A kernel function has "k:" before it.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "profile/tree.h"

#define MAX_DEPTH 2048

static void add_stack(struct profile *profile, char *line)
{
	uint64_t weight = strtoull(strsep(&line, "\t"), NULL, 10);
	uint32_t stack[MAX_DEPTH];
	size_t count = 0;

	stack[count++] = profile_function(profile, PROFILE_PROCESS,
					  strsep(&line, "\t") ?: "", NULL);
	while (line && count < MAX_DEPTH) {
		const char *name = strsep(&line, "\t");

		stack[count++] =
			strncmp(name, "k:", 2) != 0 ?
				profile_function(profile, PROFILE_USER, name,
						 "/bin/program") :
				profile_function(profile, PROFILE_KERNEL,
						 name + 2, "kernel");
	}
	profile_add(profile, stack, count, weight);
}

static profile_writer *find_writer(const char *format)
{
	if (!strcmp(format, "summary"))
		return profile_write_summary;
	if (!strcmp(format, "folded"))
		return profile_write_folded;
	if (!strcmp(format, "pprof"))
		return profile_write_pprof;
	if (!strcmp(format, "html"))
		return profile_write_html;
	errx(2, "usage: render {summary|folded|pprof|html}");
}

int main(int argc, char **argv)
{
	profile_writer *write = find_writer(argc == 2 ? argv[1] : "");
	struct profile profile;
	char *line = NULL;
	size_t room = 0;
	int error;

	profile_init(&profile);
	profile.title = profile_clean(&profile, "</title><b>a title");
	profile.hz = 100;
	while (getdelim(&line, &room, '\0', stdin) > 0)
		add_stack(&profile, line);
	error = write(&profile, stdout);
	profile_free(&profile);
	free(line);
	return error || fflush(stdout);
}
