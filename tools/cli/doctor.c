// SPDX-License-Identifier: GPL-2.0
/* sonde doctor: checks the host, and says how to fix what is wrong. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "session/version.h"

#define EXIT_USAGE 2
#define VERDICT_WIDTH 5
#define NAME_WIDTH 12

static const struct command_syntax syntax = {
	.name = "doctor",
	.usage =
		"Usage: sonde doctor\n"
		"Check what sonde needs of this host and of you, and say how to fix what is\n"
		"wrong. It changes nothing, and anyone may run it.\n"
		"\n"
		"Each check gets a line:\n"
		"  ok     all is well\n"
		"  n/a    it does not matter here, or cannot be checked\n"
		"  warn   sessions run, but something is lacking, or will be at the next load\n"
		"  FAIL   no session can run\n"
		"The exit status is 1 if any check failed, and otherwise 0.\n",
	.examples = "Examples:\n"
		    "  sudo sonde doctor\n"
		    "  sonde doctor >/dev/null && echo 'I can trace here'\n",
	.usage_status = EXIT_USAGE,
};

/* Causes come before their effects. */
static const struct {
	const char *name;
	check_fn *run;
} checks[] = {
	{ "kernel", check_config },	  { "BTF", check_btf },
	{ "tracefs", check_tracefs },	  { "kallsyms", check_kallsyms },
	{ "kprobes", check_kprobes },	  { "headers", check_headers },
	{ "compiler", check_compiler },	  { "DKMS", check_dkms },
	{ "module", check_file },	  { "options", check_options },
	{ "loading", check_loading },	  { "Secure Boot", check_secure_boot },
	{ "lockdown", check_lockdown },	  { "signature", check_signature },
	{ "loaded", check_loaded },	  { "versions", check_versions },
	{ "container", check_container }, { "user", check_user },
	{ "device", check_device },
};

static const struct {
	const char *word, *colour;
} verdicts[] = {
	[VERDICT_OK] = { "ok", "\033[32m" },
	[VERDICT_SKIPPED] = { "n/a", "" },
	[VERDICT_WARNING] = { "warn", "\033[1;33m" },
	[VERDICT_FAILURE] = { "FAIL", "\033[1;31m" },
};

static void print_finding(struct tool *tool, const char *name,
			  const struct finding *finding)
{
	bool colour = tool->diag.colour && isatty(STDOUT_FILENO);
	char *hint = finding->hint ? arena_strdup(&tool->arena, finding->hint) :
				     NULL;

	printf("%s%-*s%s %-*s %s\n",
	       colour ? verdicts[finding->verdict].colour : "", VERDICT_WIDTH,
	       verdicts[finding->verdict].word, colour ? "\033[0m" : "",
	       NAME_WIDTH, name, finding->text);
	for (const char *label = "fix:"; hint; label = "")
		printf("%*s %s\n", VERDICT_WIDTH + 1 + NAME_WIDTH, label,
		       strsep(&hint, "\n"));
}

static int run_checks(struct tool *tool)
{
	unsigned int counts[ARRAY_SIZE(verdicts)] = {}, failed, warned;
	struct host host;

	host_inspect(&host, tool->home);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		struct finding finding = checks[i].run(&host);

		print_finding(tool, checks[i].name, &finding);
		counts[finding.verdict]++;
	}
	host_free(&host);
	failed = counts[VERDICT_FAILURE];
	warned = counts[VERDICT_WARNING];
	if (failed)
		printf("\nYou cannot trace yet: %u check%s failed.%s\n", failed,
		       failed == 1 ? "" : "s",
		       failed == 1 ? "" : " Start with the first.");
	else if (warned)
		printf("\nYou can trace, with %u warning%s.\n", warned,
		       warned == 1 ? "" : "s");
	else
		puts("\nYou can trace.");
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_doctor(struct tool *tool, int argc, char **argv)
{
	struct command_line line =
		options_parse(tool, &syntax, NULL, argc, argv);

	return line.done ? line.status : run_checks(tool);
}
