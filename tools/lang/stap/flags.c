// SPDX-License-Identifier: GPL-2.0
#include "lang/stap/flags.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/duration.h"
#include "cli/cli.h"
#include "lang/run_options.h"
#include "run/recorder.h"

/* Words come back in place, as option 1. The second row is refused. */
#define SHORT_FLAGS                                 \
	"-:e:c:x:T:D:G:o:s:vd:l:L:p:wWhVE:I:S:Fm:t" \
	"aBbgikPRru"

enum {
	FLAG_VP = FLAG_LONG,
	FLAG_FOR,
	FLAG_FORMAT,
	FLAG_CGROUP,
	FLAG_BESIDE,
	FLAG_BADVARS,
	FLAG_SUPPRESS,
	FLAG_COLOUR,
	FLAG_NEEDLESS,
	FLAG_LACKING,
};

#define LACKING(name)                                       \
	{                                                   \
		name, optional_argument, NULL, FLAG_LACKING \
	}

static const struct option long_flags[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "version", no_argument, NULL, 'V' },
	{ "for", required_argument, NULL, FLAG_FOR },
	{ "format", required_argument, NULL, FLAG_FORMAT },
	{ "cgroup", required_argument, NULL, FLAG_CGROUP },
	{ "beside", required_argument, NULL, FLAG_BESIDE },
	{ "skip-badvars", no_argument, NULL, FLAG_BADVARS },
	{ "suppress-handler-errors", no_argument, NULL, FLAG_SUPPRESS },
	{ "vp", required_argument, NULL, FLAG_VP },
	{ "color", optional_argument, NULL, FLAG_COLOUR },
	{ "colour", optional_argument, NULL, FLAG_COLOUR },
	/* Symbols are always found, for every file and module. */
	{ "ldd", no_argument, NULL, FLAG_NEEDLESS },
	{ "all-modules", no_argument, NULL, FLAG_NEEDLESS },
	LACKING("bpf"),
	LACKING("check-version"),
	LACKING("clean-cache"),
	LACKING("compatible"),
	LACKING("disable-cache"),
	LACKING("download-debuginfo"),
	LACKING("dump-functions"),
	LACKING("dump-probe-aliases"),
	LACKING("dump-probe-types"),
	LACKING("dyninst"),
	LACKING("example"),
	LACKING("interactive"),
	LACKING("list-servers"),
	LACKING("modinfo"),
	LACKING("monitor"),
	LACKING("no-global-var-display"),
	LACKING("poison-cache"),
	LACKING("privilege"),
	LACKING("prologue-searching"),
	LACKING("remote"),
	LACKING("remote-prefix"),
	LACKING("rlimit-as"),
	LACKING("rlimit-cpu"),
	LACKING("rlimit-fsize"),
	LACKING("rlimit-nproc"),
	LACKING("rlimit-stack"),
	LACKING("runtime"),
	LACKING("save-uprobes"),
	LACKING("sign-module"),
	LACKING("suppress-time-limits"),
	LACKING("sysenv"),
	LACKING("sysroot"),
	LACKING("target-namespaces"),
	LACKING("trust-servers"),
	LACKING("unprivileged"),
	LACKING("use-server"),
	LACKING("use-server-on-error"),
	{}
};

static int set_buffer(struct flag_parser *p, const char *text)
{
	uint32_t size =
		flag_number(p, 's', text, "megabytes", SONDE_MAX_RING >> 20);

	if (!size)
		return -1;
	return settings_define(&p->flags->settings, p->diag,
			       arena_printf(p->arena, "BUFFER_KB=%u",
					    size << 10));
}

static int set_series(struct flag_parser *p, const char *text)
{
	char *count = arena_strdup(p->arena, text);
	const char *size = strsep(&count, ",");

	p->flags->file_mb = flag_number(p, 'S', size, "megabytes", INT_MAX);
	if (!p->flags->file_mb || !count)
		return p->flags->file_mb ? 0 : -1;
	p->flags->file_count =
		flag_number(p, 'S', count, "a number of files", INT_MAX);
	return p->flags->file_count ? 0 : -1;
}

static int add_folder(struct flag_parser *p, const char *path)
{
	DIR *folder = opendir(path);

	if (!folder)
		return flag_refuse(p, "-I %s: %s", path, strerror(errno));
	closedir(folder);
	vec_push(p->arena, &p->flags->folders, path);
	return 0;
}

/* A digit for each of stap's passes. The fifth is the run. */
static int set_verbosity(struct flag_parser *p, const char *digits)
{
	size_t count = strlen(digits);

	if (!count || count > LAST_PASS || digits[strspn(digits, "0123456789")])
		return flag_refuse(p, "--vp takes one to five digits, not '%s'",
				   digits);
	for (size_t i = 0; i < count; i++) {
		p->flags->progress |= digits[i] > '0';
		p->flags->verbose |= digits[i] >
				     (i == LAST_PASS - 1 ? '1' : '0');
	}
	return 0;
}

static int set_colour(struct flag_parser *p, const char *when)
{
	if (!when || !strcmp(when, "always"))
		p->diag->colour = true;
	else if (!strcmp(when, "never"))
		p->diag->colour = false;
	else if (strcmp(when, "auto") != 0)
		return flag_refuse(
			p, "--color takes never, always or auto, not '%s'",
			when);
	return 0;
}

/*
 * Anything without a slash may be the name of a kernel module. To sonde's other
 * commands, -d is the duration.
 */
static int check_symbol_file(struct flag_parser *p, const char *path)
{
	if (!access(path, F_OK))
		return 0;
	if (strchr(path, '/'))
		return flag_refuse(p, "-d %s: %s", path, strerror(errno));
	if ((!duration_parse(path) && path[strspn(path, "0123456789.")]) ||
	    !access(arena_printf(p->arena, "/sys/module/%s", path), F_OK))
		return 0;
	flag_refuse(p,
		    "stap's -d names a file with symbols, and there is no '%s'",
		    path);
	diag_hint(p->diag, "to end after that long, use --for %s", path);
	return -1;
}

/* To sonde's other commands, -p is the process. */
static int set_last_pass(struct flag_parser *p, const char *text)
{
	p->flags->last_pass = flag_number(p, 'p', text, "a pass", LAST_PASS);
	if (p->flags->last_pass)
		return 0;
	diag_hint(p->diag, "a process id comes after -x");
	return -1;
}

static int refuse_lacking(struct flag_parser *p, const char *flag)
{
	flag_refuse(p, "stap's flag %s is not supported", flag);
	if (!strcmp(flag, "-g"))
		diag_hint(
			p->diag,
			"there is no guru mode: a script can never change the host");
	else if (!strcmp(flag, "--suppress-time-limits"))
		diag_hint(p->diag, "-D MAXACTION=N lets handlers run longer");
	else
		diag_hint(p->diag, "'sonde stap --help' lists the flags");
	return -1;
}

static int take_flag(struct flag_parser *p, int flag, const char *value)
{
	struct flags *flags = p->flags;

	switch (flag) {
	case FLAG_WORD:
		vec_push(p->arena, &flags->args, value);
		return 0;
	case 'l':
	case 'L':
		flags->action = ACTION_LIST;
		flags->variables = flag == 'L';
		/* fall through */
	case 'e':
		return flag_set_once(p, &flags->text, value,
				     "of -e, -l and -L");
	case 'c':
		return flag_set_once(p, &flags->command, value, "-c");
	case 'o':
		return flag_set_once(p, &flags->output, value, "-o");
	case 'x':
		return flag_set_target(p, flag, value);
	case 'T':
		return flag_set_timeout(p, 1000ull * flag_number(p, flag, value,
								 "seconds",
								 INT_MAX));
	case FLAG_FOR:
		return flag_set_duration(p, value);
	case FLAG_FORMAT:
		return flag_set_format(p, value);
	case FLAG_CGROUP:
		return flag_set_cgroup(p, value);
	case FLAG_BESIDE:
		return beside_parse(p, value);
	case 'p':
		return set_last_pass(p, value);
	case 'D':
		return settings_define(&flags->settings, p->diag, value);
	case 'G':
		vec_push(p->arena, &flags->globals, value);
		return strchr(value, '=') ?
			       0 :
			       flag_refuse(p, "-G takes NAME=VALUE, not '%s'",
					   value);
	case 'E':
		vec_push(p->arena, &flags->extras, value);
		return 0;
	case 'I':
		return add_folder(p, value);
	case 'S':
		return set_series(p, value);
	case 'm':
		return flag_set_once(p, &flags->module_name, value, "-m") ?:
			       flags_check_name(p->diag, value);
	case 'F':
		flags->detach = true;
		return 0;
	case 't':
		flags->timing = true;
		return 0;
	case FLAG_BADVARS:
		flags->skip_badvars = true;
		return 0;
	case FLAG_SUPPRESS:
		flags->suppress_errors = true;
		return 0;
	case 's':
		return set_buffer(p, value);
	case 'd':
		return check_symbol_file(p, value);
	case 'v':
		flags->verbose = flags->progress = true;
		return 0;
	case 'w':
		p->diag->no_warnings = true;
		return 0;
	case 'W':
		flags->strict = true;
		return 0;
	case 'h':
	case 'V':
		flags->action = flag == 'h' ? ACTION_HELP : ACTION_VERSION;
		return 0;
	case FLAG_VP:
		return set_verbosity(p, value);
	case FLAG_COLOUR:
		return set_colour(p, value);
	case FLAG_NEEDLESS:
		return 0;
	default:
		return refuse_lacking(p, arena_printf(p->arena, "-%c", flag));
	}
}

int flags_check_name(struct diag *diag, const char *name)
{
	if (isalpha((unsigned char)*name) && strlen(name) < SONDE_NAME_BYTES &&
	    !name[strspn(name, SONDE_NAME_CHARS)])
		return 0;
	diag_error(diag, NOWHERE, "'%s' cannot be a session's name", name);
	diag_hint(
		diag,
		"a name starts with a letter, and has up to %d letters, digits and _-.:@",
		SONDE_NAME_BYTES - 1);
	return -1;
}

static int find_name(struct flag_parser *p)
{
	struct flags *flags = p->flags;
	const char *name = flags->args.count ? *flags->args.items : NULL;

	if (!name || (!flags->text && flags->args.count == 1)) {
		flag_refuse(p, "'sonde start' takes a name, and then a script");
		diag_hint(p->diag, "as in 'sonde start web top.stp'");
		return -1;
	}
	if (flags_check_name(p->diag, name))
		return -1;
	flags->name = name;
	flags->args.items++;
	flags->args.count--;
	return 0;
}

/* Without -e, the first word is the script and the rest are its arguments. */
static int find_script(struct flag_parser *p)
{
	struct flags *flags = p->flags;

	if (flags->command && flags->target)
		return flag_refuse(
			p, "-c and -x both set target(); give one of them");
	if (flags->file_mb && !flags->output)
		return flag_refuse(p,
				   "-S splits the file of -o; give that too");
	if (flags->module_name && (!flags->detach || flags->output))
		return flag_refuse(
			p,
			"-m names the session that -F leaves without -o; a script is no module here");
	if (flags->name && flags->detach)
		return flag_refuse(p, "'sonde start' detaches without -F");
	if (flags->text)
		return 0;
	if (!flags->args.count) {
		flag_refuse(p, "no script was given");
		diag_hint(
			p->diag,
			"name a file, '-' for stdin, or -e 'SCRIPT'; see --help");
		return -1;
	}
	flags->file = *flags->args.items++;
	flags->args.count--;
	return 0;
}

static int parse(struct flags *flags, struct arena *arena, struct diag *diag,
		 int argc, char **argv, bool named)
{
	struct flag_parser p = { flags, arena, diag, "stap", long_flags };
	int flag, index = 0;

	*flags = (struct flags){ .last_pass = LAST_PASS };
	settings_init(&flags->settings);
	optind = 0;
	for (int word = 1; (flag = getopt_long(argc, argv, SHORT_FLAGS,
					       long_flags, &index)) != -1;
	     word = optind) {
		if (flag == '?')
			return flag_refuse_unknown(&p, argv[word]);
		if (flag == ':')
			return flag_refuse(&p, "%s needs a value", argv[word]);
		if (flag == FLAG_LACKING)
			return refuse_lacking(
				&p, arena_printf(arena, "--%s",
						 long_flags[index].name));
		if (take_flag(&p, flag, optarg))
			return -1;
		if (flags->action >= ACTION_HELP)
			return 0;
	}
	while (optind < argc)
		vec_push(arena, &flags->args, argv[optind++]);
	return named && find_name(&p) ? -1 : find_script(&p);
}

int flags_parse(struct flags *flags, struct arena *arena, struct diag *diag,
		int argc, char **argv)
{
	return parse(flags, arena, diag, argc, argv, false);
}

int flags_parse_named(struct flags *flags, struct arena *arena,
		      struct diag *diag, int argc, char **argv)
{
	return parse(flags, arena, diag, argc, argv, true);
}
