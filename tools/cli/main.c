// SPDX-License-Identifier: GPL-2.0
/* The entry point of sonde, and its list of subcommands. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/startup.h"
#include "cli/cli.h"
#include "profile/command.h"

static int command_trace(struct tool *tool, int argc, char **argv)
{
	const char *path = startup_sibling(&tool->arena, tool->home,
					   "sonde-trace", "../libexec/sonde");

	(void)argc;
	execv(path, argv);
	return tool_perror(tool, "install sonde again", "cannot run %s", path);
}

static void report_unknown(struct tool *tool, const char *name,
			   const char *nearest)
{
	struct diag *diag = &tool->diag;
	struct ready ready;

	diag_error(diag, NOWHERE, "unknown command '%s'", name);
	if (ready_find(tool, name, &ready))
		diag_hint(diag, "did you mean 'sonde run %s'?", name);
	else if (nearest)
		diag_hint(diag, "did you mean 'sonde %s'?", nearest);
	else if (name[0] == '-' || strchr(name, '.'))
		diag_hint(
			diag,
			"scripts and their flags come after 'sonde stap' or 'sonde dtrace'");
	else
		diag_hint(diag, "'sonde --help' lists the commands");
}

static const struct subcommand commands[] = {
	{ "stap", command_language,
	  "run a SystemTap script, with stap's flags" },
	{ "dtrace", command_language, "run a D program, with dtrace's flags" },
	{ "run", command_run,
	  "run a ready script, such as triage, or a script file" },
	{ "profile", command_profile,
	  "show where time goes, as a summary or a flame graph" },
	{ "trace", command_trace,
	  "record the kernel's events, and see them on a timeline" },
	{ "list", command_list, "list probe points and their variables" },
	{ "start", command_start,
	  "start a named session, which runs on without the tool" },
	{ "status", command_status,
	  "list the sessions, or one session's probes" },
	{ "show", command_show, "print a session's globals as they are now" },
	{ "attach", command_attach, "stream a named session's output" },
	{ "stop", command_stop,
	  "end a session and print the rest, or stop all" },
	{ "doctor", command_doctor, "check this host, and say how to fix it" },
	{}
};

static const struct subcommand_set sonde = {
	.usage = "Usage: sonde COMMAND [ARGUMENTS]\n"
		 "Trace and profile a running Linux host.\n",
	.examples =
		"Examples:\n"
		"  sonde run triage\n"
		"  sonde run --list\n"
		"  sonde stap -T 5 -e 'global n; probe syscall.* { n[execname()]++ }'\n"
		"  sonde dtrace -n 'syscall:::entry { @[execname] = count() }'\n"
		"  sonde profile -d 10 -o host.html\n"
		"  sonde run top.stp -x 1234\n"
		"  sonde start web top.stp --for 1h; sonde show web\n"
		"  sonde list 'tcp_send*'\n"
		"\n'sonde COMMAND --help' says more; 'sonde --version' gives the version.\n",
	.commands = commands,
	.version = VERSION_LINE,
	.report_unknown = report_unknown,
};

static int dispatch(struct tool *tool, int argc, char **argv)
{
	/* Through a link named stap or dtrace, sonde stands in for that tool. */
	for (const struct language *const *l = languages; *l; l++)
		if (!strcmp(program_invocation_short_name, (*l)->syntax->name))
			return command_language(tool, argc, argv);
	return subcommand_run(tool, &sonde, argc, argv);
}

int main(int argc, char **argv)
{
	struct tool tool = {};
	int status = EXIT_FAILURE;

	tool.home = startup_begin(&tool.arena, &tool.diag);
	shebang_split(&tool.arena, &argc, &argv);
	if (tool.home)
		status = dispatch(&tool, argc, argv);
	return startup_end(&tool.arena, &tool.diag, status);
}
