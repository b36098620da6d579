// SPDX-License-Identifier: GPL-2.0
/* sonde stap */
#include <elfutils/version.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "lang/stap/stap.h"

static const char help[] =
	"Usage: sonde stap [FLAGS] FILE [ARGS]       '-' reads the script from stdin\n"
	"       sonde stap [FLAGS] -e SCRIPT [ARGS]\n"
	"       sonde stap -l POINT | -L POINT\n"
	"Run a SystemTap script. Flags may also follow it. Ctrl-C runs the end probes.\n"
	"\n"
	"  -c COMMAND     run COMMAND as target() once probes are live, and end with it\n"
	"  -x PID         set target() to PID\n"
	"  --cgroup PATH  have targeted() pick the processes of this cgroup\n"
	"  -T SECONDS     end after this long\n"
	"  --for DURATION the same, as 500ms, 90s, 1h30m or 7d\n"
	"  -o FILE        write the output to FILE\n"
	"  --format FORMAT\n"
	"                 text, or json for a line of JSON for each record and loss\n"
	"  -S MB[,COUNT]  as FILE.0, FILE.1 and so on, of this size; keep the last COUNT.\n"
	"                 An earlier series of that name is removed.\n"
	"  -F             return once probes are live: with -o as a daemon, whose pid is\n"
	"                 printed, or else as a named session\n"
	"  -m NAME        that session's name\n"
	"  -E SCRIPT      add this to the script\n"
	"  -I FOLDER      look there for your own functions, aliases and macros\n"
	"  -G NAME=VALUE  set a global variable\n"
	"  -D NAME=VALUE  set a limit: MAXMAPENTRIES, MAXSTRINGLEN, MAXACTION,\n"
	"                 MAXNESTING, MAXBACKTRACE (MAXTRACE), MAXSKIPPED, MAXERRORS,\n"
	"                 KRETACTIVE, BUFFER_KB, REPORT_KB, MAXMAPPINGS, MAXFILES,\n"
	"                 UNWIND_KB, SAMPLE_CPUS; STP_NO_OVERLOAD takes no value\n"
	"  -s MEGABYTES   size of each CPU's output buffer\n"
	"  -v             show the memory bill, and the counts of hits and records\n"
	"  -t             show each probe's hits and time at the end\n"
	"  --skip-badvars\n"
	"                 take 0 for a $variable that is not there\n"
	"  --suppress-handler-errors\n"
	"                 count run-time errors and skipped hits, and go on\n"
	"  --vp DIGITS    verbosity by pass; 00001 says when probes are live\n"
	"  -w, -W         hide the script's warnings; make them errors\n"
	"  -p 1, -p 4     only check the syntax; only compile\n"
	"  -l POINT       list the probe points that match\n"
	"  -L POINT       list them with their variables\n"
	"  -V, --version  print the level of the language, and sonde's version\n"
	"  --color=WHEN   never, always or auto\n"
	"  -d FILE, --ldd, --all-modules\n"
	"                 accepted; stacks have symbols without them\n"
	"\n"
	"Examples:\n"
	"  sonde stap -T 5 -e 'global n; probe syscall.* { n[execname(), name]++ }'\n"
	"  sonde stap -c 'ls /' -e 'probe syscall.openat {\n"
	"      if (pid() == target()) println(filename) }'\n"
	"  sonde stap -e 'probe kernel.function(\"vfs_read\") { print_backtrace(); exit() }'\n"
	"  sonde stap -L 'kernel.trace(\"sched:*\")'\n";

void print_version(void)
{
	puts("sonde " SONDE_VERSION);
}

bool answer_query(const struct flags *flags, const char *text)
{
	if (flags->action == ACTION_HELP)
		fputs(text, stdout);
	if (flags->action == ACTION_VERSION)
		print_version();
	return flags->action >= ACTION_HELP;
}

int command_stap(struct cli *cli, int argc, char **argv)
{
	struct flags flags;

	if (flags_parse(&flags, &cli->arena, &cli->diag, argc, argv))
		return EXIT_FAILURE;
	/* Wrapper scripts read the language's level from a line of this shape. */
	if (flags.action == ACTION_VERSION) {
		printf("Systemtap translator/driver (version %s/0.%d, sonde %s)\n",
		       STAP_VERSION, _ELFUTILS_VERSION, SONDE_VERSION);
		return EXIT_SUCCESS;
	}
	if (answer_query(&flags, help))
		return EXIT_SUCCESS;
	if (flags.action == ACTION_LIST)
		return list_points(cli, &flags);
	flags.script = read_script(cli, &flags);
	return flags.script ? run_script(cli, &flags) : EXIT_FAILURE;
}
