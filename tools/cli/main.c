// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/startup.h"
#include "cli/cli.h"
#include "cli/ready.h"
#include "lang/shebang.h"

static int command_trace(struct cli *cli, int argc, char **argv)
{
	const char *path = startup_sibling(&cli->arena, cli->home,
					   "sonde-trace", "../libexec/sonde");

	(void)argc;
	execv(path, argv);
	diag_error(&cli->diag, NOWHERE, "cannot run %s: %s", path,
		   strerror(errno));
	diag_hint(&cli->diag, "install sonde again");
	return EXIT_FAILURE;
}

static const struct command {
	const char *name;
	int (*run)(struct cli *cli, int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "stap", command_stap, "run a SystemTap script, with stap's flags" },
	{ "dtrace", command_dtrace, "run a D program, with dtrace's flags" },
	{ "run", command_run,
	  "run a ready script, such as triage, or a script file" },
	{ "profile", command_profile,
	  "show where time goes, as a summary or a flame graph" },
	{ "trace", command_trace,
	  "record the kernel's events, and see them on a timeline" },
	{ "list", command_list, "list probe points and their variables" },
	{ "start", command_start,
	  "start a named session, which runs on without the tool" },
	{ "status", command_status, "list the sessions, or one's probes" },
	{ "show", command_show, "print a session's globals as they are now" },
	{ "attach", command_attach, "stream a named session's output" },
	{ "stop", command_stop,
	  "end a session and print the rest, or stop all" },
	{ "doctor", command_doctor, "check this host, and say how to mend it" },
};

static void usage(FILE *out)
{
	fputs("Usage: sonde COMMAND [ARGUMENTS]\n"
	      "Trace and profile a running Linux host.\n\n",
	      out);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i].name,
			commands[i].summary);
	fputs("\nExamples:\n"
	      "  sonde run triage\n"
	      "  sonde run --list\n"
	      "  sonde stap -T 5 -e 'global n; probe syscall.* { n[execname()]++ }'\n"
	      "  sonde dtrace -n 'syscall:::entry { @[execname] = count() }'\n"
	      "  sonde profile -d 10 -o host.html\n"
	      "  sonde run top.stp -x 1234\n"
	      "  sonde start web top.stp --for 1h; sonde show web\n"
	      "  sonde list 'tcp_send*'\n"
	      "\n'sonde COMMAND --help' tells more; 'sonde --version' gives the version.\n",
	      out);
}

static int dispatch(struct cli *cli, int argc, char **argv)
{
	struct suggestion near = { .wanted = argv[1] };

	if (!strcmp(program_invocation_short_name, "stap"))
		return command_stap(cli, argc, argv);
	if (!strcmp(program_invocation_short_name, "dtrace"))
		return command_dtrace(cli, argc, argv);
	if (argc < 2) {
		usage(stderr);
		return EXIT_FAILURE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
	    !strcmp(argv[1], "help")) {
		usage(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
		print_version();
		return EXIT_SUCCESS;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[1], commands[i].name))
			return commands[i].run(cli, argc - 1, argv + 1);
		suggest(&near, commands[i].name);
	}
	diag_error(&cli->diag, NOWHERE, "unknown command '%s'", argv[1]);
	if (ready_exists(cli, argv[1]))
		diag_hint(&cli->diag, "did you mean 'sonde run %s'?", argv[1]);
	else if (near.best)
		diag_hint(&cli->diag, "did you mean 'sonde %s'?", near.best);
	else if (argv[1][0] == '-' || strchr(argv[1], '.'))
		diag_hint(
			&cli->diag,
			"scripts and their flags come after 'sonde stap' or 'sonde dtrace'");
	else
		diag_hint(&cli->diag, "'sonde --help' lists the commands");
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct cli cli = {};
	int status = EXIT_FAILURE;

	cli.home = startup_begin(&cli.arena, &cli.diag);
	shebang_split(&cli.arena, &argc, &argv);
	if (cli.home)
		status = dispatch(&cli, argc, argv);
	return startup_end(&cli.arena, &cli.diag, status);
}
