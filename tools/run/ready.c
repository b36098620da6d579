// SPDX-License-Identifier: GPL-2.0
/* Which ready scripts there are, and what they say of themselves. */
#include <glob.h>
#include <string.h>

#include "base/json.h"
#include "cli/ready.h"
#include "lang/shebang.h"

static const char target_help[] =
	"  -p PID         TARGET is this process; end with it\n"
	"  -c COMMAND     TARGET is this command and its descendants; end with it\n"
	"  --cgroup PATH  TARGET is this cgroup, and those below it\n";

static const char common_help[] =
	"  -d DURATION    end after 500ms, 90s, 1h30m or 7d, or else at Ctrl-C\n"
	"  --format FORMAT\n"
	"                 text or json\n"
	"  -o FILE        write the output to FILE\n"
	"  -D NAME=VALUE  set a limit, as for 'sonde stap'\n"
	"  -s MEGABYTES   size of each CPU's output buffer\n"
	"  -x OPTION      set an option, as for 'sonde dtrace'; for the version in D\n"
	"  -v             show the memory bill, and the counts of hits and records\n"
	"  --source       print the script, to read or to change\n";

/* The first comment after the licence, without its marks. */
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

bool ready_find(struct cli *cli, const char *name, struct ready *ready)
{
	struct arena *arena = &cli->arena;
	const char *stem = arena_printf(arena, "%s/%s",
					find_data_folder(cli, "ready"), name);
	char *head, *usage, *examples;

	if (strchr(name, '/'))
		return false;
	head = head_comment(
		arena, shebang_peek(arena, arena_printf(arena, "%s.stp", stem)),
		name);
	usage = head ? strstr(head, "\n\nUsage: ") : NULL;
	examples = usage ? strstr(usage, "\n\nExamples:") : NULL;
	if (!examples)
		return false;
	*usage = *examples = '\0';
	*ready = (struct ready){ .name = name,
				 .stem = stem,
				 .summary = head + strlen(name) + strlen(": "),
				 .usage = usage + 2,
				 .examples = examples + 2 };
	read_usage(arena, ready);
	return true;
}

bool ready_exists(struct cli *cli, const char *name)
{
	struct ready ready;

	return ready_find(cli, name, &ready);
}

struct ready_list ready_all(struct cli *cli)
{
	struct arena *arena = &cli->arena;
	struct ready_list all = {};
	glob_t found = {};

	glob(arena_printf(arena, "%s/*.stp", find_data_folder(cli, "ready")), 0,
	     NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *file = basename(found.gl_pathv[i]);
		struct ready ready;

		if (ready_find(cli,
			       arena_strndup(arena, file, strcspn(file, ".")),
			       &ready))
			vec_push(arena, &all, ready);
	}
	globfree(&found);
	return all;
}

void ready_print_list(struct cli *cli, enum output_format format)
{
	struct ready_list all = ready_all(cli);

	vec_for_each(ready, &all) {
		struct text text = {};

		if (format == OUTPUT_TEXT) {
			printf("%-12s %s\n", ready->name, ready->summary);
			continue;
		}
		json_begin(&text, "script");
		json_string(&text, "name", ready->name);
		json_string(&text, "summary", ready->summary);
		json_print_line(&text, stdout);
	}
}

void ready_print_help(const struct ready *ready)
{
	printf("%s\n\n%s%s\n%s\n'sonde run %s.d' runs the same in D.\n",
	       ready->usage, ready->takes_target ? target_help : "",
	       common_help, ready->examples, ready->name);
}
