// SPDX-License-Identifier: GPL-2.0
/* Finds the ready scripts, and reads the comment that describes each. */
#include "run/ready.h"

#include <glob.h>
#include <string.h>

#include "run/launch.h"

/* The first comment after the licence, without its '#' characters. */
static char *head_comment(struct arena *arena, const char *text,
			  const char *name)
{
	const char *line = strstr(text, arena_printf(arena, "\n# %s: ", name));
	struct buffer comment = {};

	while (line && *++line == '#') {
		line += 1 + (line[1] == ' ');
		buffer_printf(arena, &comment, "%.*s\n",
			      (int)strcspn(line, "\n"), line);
		line = strchr(line, '\n');
	}
	return comment.data;
}

static void read_usage(struct arena *arena, struct ready *ready)
{
	const char *line =
		arena_strndup(arena, ready->usage, strcspn(ready->usage, "\n"));
	const char *duration = strstr(line, "[-d ");

	ready->takes_target = strstr(line, "TARGET");
	ready->needs_target = strstr(line, " TARGET");
	ready->needs_function = strstr(line, "FUNCTION");
	if (!duration || strstr(duration, "DURATION"))
		return;
	duration += strlen("[-d ");
	ready->duration =
		arena_strndup(arena, duration, strcspn(duration, "]"));
}

bool ready_find(struct tool *tool, const char *name, struct ready *ready)
{
	struct arena *arena = &tool->arena;
	const char *path = arena_printf(arena, "%s/%s.stp",
					data_folder(tool, "ready"), name);
	char *head, *usage, *examples;

	if (strchr(name, '/'))
		return false;
	head = head_comment(arena, shebang_peek(arena, path), name);
	usage = head ? strstr(head, "\n\nUsage: ") : NULL;
	examples = usage ? strstr(usage, "\n\nExamples:") : NULL;
	if (!examples)
		return false;
	*usage = *examples = '\0';
	*ready = (struct ready){ .name = name,
				 .path = path,
				 .summary = head + strlen(name) + strlen(": "),
				 .usage = usage + 2,
				 .examples = examples + 2 };
	read_usage(arena, ready);
	return true;
}

ready_vec ready_all(struct tool *tool)
{
	struct arena *arena = &tool->arena;
	ready_vec all = {};
	glob_t found = {};

	glob(arena_printf(arena, "%s/*.stp", data_folder(tool, "ready")), 0,
	     NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *file = basename(found.gl_pathv[i]);
		struct ready ready;

		if (ready_find(tool,
			       arena_strndup(arena, file, strcspn(file, ".")),
			       &ready))
			vec_push(arena, &all, ready);
	}
	globfree(&found);
	return all;
}
