// SPDX-License-Identifier: GPL-2.0
/* From a script to a session that is ready to start. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/cli.h"
#include "host/kernel/kernel.h"
#include "run/daemon.h"
#include "run/live.h"

const struct source *read_source(struct cli *cli, const char *path, char flag)
{
	const struct source *script = source_read(&cli->arena, path);

	if (script)
		return script;
	if (errno == EFBIG)
		diag_error(&cli->diag, NOWHERE, "%s is larger than %d MB", path,
			   SOURCE_MAX_SIZE >> 20);
	else
		diag_error(&cli->diag, NOWHERE, "cannot read %s: %s", path,
			   strerror(errno));
	if (strchr(path, '{'))
		diag_hint(&cli->diag, "a script on the command line needs -%c",
			  flag);
	return NULL;
}

const struct source *read_script(struct cli *cli, const struct flags *flags)
{
	if (!flags->text)
		return read_source(cli, flags->file, 'e');
	return source_from_text(&cli->arena, "<input>", flags->text,
				strlen(flags->text));
}

/* It is beside the tool where that was built, and in PREFIX/share otherwise. */
const char *find_data_folder(struct cli *cli, const char *name)
{
	const char *beside =
		arena_printf(&cli->arena, "%s/%s", cli->home, name);
	const char *slash = strrchr(cli->home, '/');
	struct stat status;

	if (!stat(beside, &status) && S_ISDIR(status.st_mode))
		return beside;
	return arena_printf(&cli->arena, "%.*s/share/sonde/%s",
			    (int)(slash - cli->home), cli->home, name);
}

const char *command_program(struct cli *cli, const struct flags *flags)
{
	char **argv = flags->command ?
			      child_split(&cli->arena, flags->command) :
			      NULL;

	return argv ? argv[0] : NULL;
}

static int fork_command(struct cli *cli, struct child *child, const char *line)
{
	char **argv = child_split(&cli->arena, line);
	int error;

	if (!argv) {
		diag_error(&cli->diag, NOWHERE, "-c takes a command");
		return -1;
	}
	error = child_fork(child, &cli->arena, argv);
	if (error)
		diag_error(&cli->diag, NOWHERE, "cannot run '%s': %s", argv[0],
			   strerror(-error));
	return error;
}

void set_target_filter(int64_t target_filter[TARGET_FILTERS],
		       const struct flags *flags, pid_t target)
{
	target_filter[FILTER_PROCESS] = target;
	target_filter[FILTER_FAMILY] = flags->command != NULL;
	target_filter[FILTER_CGROUP] = (int64_t)flags->cgroup_id;
	/* Once this tool has gone, its pid can be anybody's. */
	target_filter[FILTER_TOOL] = flags->name ? 0 : getpid();
}

static int watch_target(struct live *live, pid_t pid)
{
	int fd = process_watch(pid);

	if (fd >= 0) {
		live->target_fd = fd;
		return 0;
	}
	diag_error(live->diag, NOWHERE, "-p %d: %s", pid,
		   fd == -EINVAL || fd == -ENOENT ?
			   "that is a thread; give its process's id" :
			   strerror(-fd));
	return -1;
}

int launch_open(struct cli *cli, struct live *live,
		const struct program *program)
{
	const struct flags *flags = live->flags;

	if (flags->cgroup && !program->uses_target_filter) {
		diag_error(
			&cli->diag, NOWHERE,
			"--cgroup would change nothing, since the script does not ask for it");
		diag_hint(&cli->diag, "have its probes test targeted()");
		return -1;
	}
	/* A recorder decides by itself when to end. */
	if (flags->target && flags->ends_with_target && !flags->recording &&
	    watch_target(live, flags->target))
		return -1;
	return session_open(&live->session, &cli->diag, cli->home);
}

/* What the kernel's log and 'sonde status' call the script. */
static const char *label_of(struct arena *arena, const struct flags *flags)
{
	struct buffer label = {};
	char path[PATH_MAX];

	if (flags->text) {
		buffer_printf(arena, &label, "-%c '",
			      flags->language == LANGUAGE_D ?
				      flags->d.inputs.items->flag :
				      'e');
		for (const char *c = flags->text;
		     *c && label.length < SONDE_LABEL_BYTES; c++)
			if (!isspace((unsigned char)*c))
				buffer_putc(arena, &label, *c);
			else if (c[1] && !isspace((unsigned char)c[1]))
				buffer_putc(arena, &label, ' ');
		buffer_putc(arena, &label, '\'');
	} else if (!strcmp(flags->file, "-")) {
		buffer_puts(arena, &label, "(stdin)");
	} else {
		buffer_puts(arena, &label,
			    realpath(flags->file, path) ?: flags->file);
	}
	vec_for_each(argument, &flags->args)
		buffer_printf(arena, &label, " %s", *argument);
	return buffer_text(&label);
}

int launch_script(struct cli *cli, struct flags *flags,
		  int (*run)(struct live *live), void *context)
{
	struct live live = { .diag = &cli->diag,
			     .flags = flags,
			     .label = label_of(&cli->arena, flags),
			     .greeting = flags->greeting,
			     .context = context,
			     .kernel = kernel_new(NULL) };
	int status;

	if (flags->last_pass < LAST_PASS)
		kallsyms_fake_hidden_addresses(kernel_symbols(live.kernel));
	settings_read_defaults(&flags->settings);
	if (flags->last_pass > 1 && flags->command &&
	    fork_command(cli, &live.child, flags->command))
		status = EXIT_FAILURE;
	else if (flags->language == LANGUAGE_D)
		status = dtrace_launch(cli, flags, &live, run);
	else
		status = stap_launch(cli, flags, &live, run);
	live_close(&live);
	kernel_free(live.kernel);
	return status;
}

int run_script(struct cli *cli, struct flags *flags)
{
	int status = -1;

	if (flags->detach && !flags->output) {
		flags->name =
			flags->module_name ?:
				arena_printf(&cli->arena, "stap_%d", getpid());
		return start_script(cli, flags);
	}
	if (flags->detach)
		status = daemon_fork(&cli->diag, &flags->ready);
	return status < 0 ? launch_script(cli, flags, live_run, NULL) : status;
}
