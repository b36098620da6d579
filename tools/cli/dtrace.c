// SPDX-License-Identifier: GPL-2.0
/* sonde dtrace */
#include <stdlib.h>

#include "cli/cli.h"
#include "lang/d/flags.h"

static const char help[] =
	"Usage: sonde dtrace [FLAGS] -s FILE [ARGS]     '-' reads the program from stdin\n"
	"       sonde dtrace [FLAGS] -n CLAUSES [ARGS]\n"
	"       sonde dtrace -l [-v] [-n PROBE]\n"
	"Run a D program. ARGS are its $1, $2 and so on. Ctrl-C runs END, and prints the\n"
	"aggregations. The first five flags may repeat, and make one program.\n"
	"\n"
	"  -s FILE        read the program from FILE\n"
	"  -n CLAUSES     [[[PROVIDER:]MODULE:]FUNCTION:]NAME [/PREDICATE/] [{ ACTIONS }]\n"
	"  -f CLAUSES     the same, where a probe ends with its function\n"
	"  -m CLAUSES     ... with its module\n"
	"  -P CLAUSES     ... with its provider\n"
	"  -c COMMAND     run COMMAND as $target once probes are live, and end with it\n"
	"  -p PID         set $target to PID, and end with it\n"
	"  --cgroup PATH  have targeted() pick the processes of this cgroup\n"
	"  --for DURATION end after 500ms, 90s, 1h30m or 7d\n"
	"  -o FILE        add the output to FILE\n"
	"  --format FORMAT\n"
	"                 text, or json for a line of JSON for each record and loss\n"
	"  -q             print only what the program prints\n"
	"  -F             indent the output by calls and returns\n"
	"  -Z             allow descriptions that match no probe\n"
	"  -w             allow system()\n"
	"  -b SIZE        size of each CPU's output buffer, as 512k or 4m\n"
	"  -x OPTION      set NAME or NAME=VALUE, as '#pragma D option' does: aggsize,\n"
	"                 aggsortkey, aggsortkeypos, aggsortpos, aggsortrev, argref,\n"
	"                 bufsize, defaultargs, destructive, dynvarsize, flowindent,\n"
	"                 kretactive, maxfiles, maxmapentries, maxmappings,\n"
	"                 nooverload, quiet, reportsize, samplecpus, scratchsize,\n"
	"                 stackframes, stackindent, strsize, unwindsize, ustackframes,\n"
	"                 zdefs\n"
	"  -C             run the C preprocessor, which is built in\n"
	"  -D MACRO       for -C: define NAME or NAME=VALUE\n"
	"  -U MACRO       for -C: undefine it\n"
	"  -I FOLDER      for -C: look there for #include files\n"
	"  -e             only compile\n"
	"  -l             list the probes that match, or all\n"
	"  -v             with -l, add their arguments' types; otherwise, show the\n"
	"                 memory bill, and the counts of hits and records\n"
	"  -V             print the version\n"
	"\n"
	"Examples:\n"
	"  sonde dtrace -n 'syscall:::entry { @[execname] = count() }' --for 5s\n"
	"  sonde dtrace -c 'ls /' -qn 'syscall::openat:entry /pid == $target/ {\n"
	"      printf(\"%s\\n\", copyinstr(arg1)) }'\n"
	"  sonde dtrace -s reads.d -p 1234\n"
	"  sonde dtrace -lv -n 'fbt::vfs_read:entry'\n";

int run_dtrace(struct cli *cli, const struct dtrace_line *line)
{
	struct flags flags;
	int status = dtrace_parse(&flags, &cli->arena, &cli->diag, line);

	/* Wrapper scripts read the language's level from a line of this shape. */
	if (!status && flags.action == ACTION_VERSION) {
		puts("dtrace: Sun D 2.0 (sonde " SONDE_VERSION ")");
		return 0;
	}
	if (status || answer_query(&flags, help))
		return status;
	return flags.name ? start_script(cli, &flags) : run_script(cli, &flags);
}

int command_dtrace(struct cli *cli, int argc, char **argv)
{
	struct dtrace_line line = dtrace_scan(&cli->arena, argc, argv, false);

	/* Only "#!/usr/bin/env dtrace" gives a script without a flag. */
	if (line.has_input_flags)
		line.script = NULL;
	return run_dtrace(cli, &line);
}
