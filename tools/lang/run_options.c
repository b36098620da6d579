// SPDX-License-Identifier: GPL-2.0
/* The options that the languages and the subcommands share. */
#include "lang/run_options.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/duration.h"
#include "host/process/cgroups.h"

void run_options_init(struct run_options *options,
		      const struct language *language)
{
	*options = (struct run_options){ .language = language };
	settings_init(&options->settings);
}

int take_target(const struct option_use *use)
{
	struct run_options *options = use->target;
	long long pid;

	if (option_read_number(use, use->value, "a process id", 1, INT_MAX,
			       &pid))
		return OPTION_FAILED;
	options->target = (pid_t)pid;
	if (!kill(options->target, 0) || errno != ESRCH)
		return 0;
	tool_error(use->tool, NULL, "%s %s: there is no such process",
		   use->flag, use->value);
	return OPTION_FAILED;
}

int take_cgroup(const struct option_use *use)
{
	struct run_options *options = use->target;

	options->cgroup = use->value;
	options->cgroup_id = cgroup_find(&use->tool->arena, &use->tool->diag,
					 &options->cgroup);
	return options->cgroup_id ? 0 : OPTION_FAILED;
}

int run_options_set_timeout(const struct option_use *use, uint64_t ms)
{
	struct run_options *options = use->target;

	if (options->timeout_ms && options->timeout_ms != ms)
		return tool_error(use->tool, NULL,
				  "only one duration may be given");
	options->timeout_ms = ms;
	return 0;
}

int take_duration(const struct option_use *use)
{
	uint64_t ms = duration_parse(use->value);

	if (ms)
		return run_options_set_timeout(use, ms);
	return tool_error(
		use->tool, NULL,
		"%s takes a duration, such as 500ms, 90s, 1h30m or 7d, not '%s'",
		use->flag, use->value);
}

int take_limit(const struct option_use *use)
{
	struct run_options *options = use->target;

	return settings_define(&options->settings, &use->tool->diag,
			       use->value);
}

int take_verbose(const struct option_use *use)
{
	struct run_options *options = use->target;

	options->verbose = options->progress = true;
	return 0;
}

static int take_buffer_size(const struct option_use *use)
{
	struct run_options *options = use->target;
	long long mb;

	if (option_read_number(use, use->value, "megabytes", 1,
			       SONDE_MAX_RING >> 20, &mb))
		return OPTION_INVALID;
	settings_set(&options->settings, SETTING_BUFFER_KB, mb << 10);
	return 0;
}

static int take_format(const struct option_use *use)
{
	int error = option_choice(use);

	if (!strcmp(use->value, "prometheus"))
		diag_hint(
			&use->tool->diag,
			"start a named session with 'sonde start NAME', and use 'sonde show NAME --format prometheus'");
	return error;
}

/* The next number of a list with commas, or -1. */
static int next_number(char **list)
{
	const char *word = strsep(list, ",") ?: "";
	char *end;
	long number = strtol(word, &end, 10);

	return end == word || *end || number < 0 || number > INT_MAX ?
		       -1 :
		       (int)number;
}

/*
 * sonde-trace runs a script during a recording with "RECORDING,FD,PID". PID is the
 * script's target, or 0. This tool sends a byte on the socket FD when the script is
 * loaded, starts it when a byte comes back, and sends another once it is live.
 */
static int take_recorder(const struct option_use *use)
{
	struct run_options *options = use->target;
	char *list = arena_strdup(&use->tool->arena, use->value);
	const char *name = strsep(&list, ",");
	int fd = next_number(&list), target = next_number(&list);

	if (!*name || strlen(name) >= SONDE_NAME_BYTES || target < 0 || list ||
	    fcntl(fd, F_SETFD, FD_CLOEXEC))
		return tool_error(
			use->tool, NULL,
			"--recorder is internal; use 'sonde trace record --script FILE'");
	options->recording = name;
	options->recorder_fd = fd;
	if (!options->target && !options->command)
		options->target = target;
	return 0;
}

static const char *const formats[] = { "text", "json", NULL };

/* clang-format off */
const struct option_spec format_options[] = {
	{ 0, "format", "FORMAT", "text, or json for one JSON object a line",
	  .take = take_format, .choices = formats,
	  OPTION_FIELD(struct run_options, format) },
	{}
};

const struct option_spec session_options[] = {
	{ 0, "cgroup", "PATH", "have targeted() pick the processes of this cgroup",
	  .take = take_cgroup, .once = true, OPTION_FIELD(struct run_options, cgroup),
	  .complete = COMPLETE_FOLDER },
	{ 0, "for", "DURATION", "end after 500ms, 90s, 1h30m or 7d",
	  .take = take_duration },
	{ .include = format_options },
	{ 0, "recorder", "RECORDING,FD,PID", .take = take_recorder },
	{}
};

const struct option_spec limit_options[] = {
	{ 'D', NULL, "NAME=VALUE", "set a limit (STP_NO_OVERLOAD takes no value):",
	  .take = take_limit, .names = settings_name },
	{ 's', NULL, "MEGABYTES", "size of each CPU's output buffer",
	  .take = take_buffer_size },
	{}
};
/* clang-format on */

int check_session_name(struct tool *tool, const char *name)
{
	if (isalpha((unsigned char)*name) && strlen(name) < SONDE_NAME_BYTES &&
	    !name[strspn(name, SONDE_NAME_CHARS)])
		return 0;
	tool_error(tool, NULL, "'%s' cannot be a session's name", name);
	diag_hint(
		&tool->diag,
		"a name starts with a letter, and has up to %d letters, digits and _-.:@",
		SONDE_NAME_BYTES - 1);
	return OPTION_INVALID;
}

const struct source *read_script_file(struct tool *tool, const char *path,
				      char flag)
{
	const struct source *script = source_read(&tool->arena, path);

	if (script)
		return script;
	if (errno == EFBIG)
		tool_error(tool, NULL, "%s is larger than %d MB", path,
			   SOURCE_MAX_SIZE >> 20);
	else
		tool_perror(tool, NULL, "cannot read %s", path);
	if (strchr(path, '{'))
		diag_hint(&tool->diag, "a script on the command line needs -%c",
			  flag);
	return NULL;
}

const struct source *read_script(struct tool *tool, struct run_options *options)
{
	if (!options->script && options->text)
		options->script = source_from_text(&tool->arena, "<input>",
						   options->text,
						   strlen(options->text));
	if (!options->script)
		options->script = read_script_file(tool, options->file, 'e');
	return options->script;
}
