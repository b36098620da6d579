// SPDX-License-Identifier: GPL-2.0
#include "lang/d/flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "lang/run_options.h"
#include "lang/shebang.h"
#include "run/recorder.h"

/* Words come back in place. */
#define SHORT_FLAGS "-:n:s:P:m:f:c:p:x:b:o:D:U:I:lqeFZCVwv"
#define LACKING_FLAGS "3::6::aABdGhHiLOSuWX"
/* Those of stap that take a value, which must not pass for a script. */
#define STAP_FLAGS "T:G:d:E:S:L:"
/* For -e and -l. */
#define COMPILE_ONLY (LAST_PASS - 1)

enum {
	FLAG_HELP = FLAG_LONG,
	FLAG_FOR,
	FLAG_FORMAT,
	FLAG_CGROUP,
	FLAG_BESIDE,
};

static const struct option long_flags[] = {
	{ "help", no_argument, NULL, FLAG_HELP },
	{ "version", no_argument, NULL, 'V' },
	{ "for", required_argument, NULL, FLAG_FOR },
	{ "format", required_argument, NULL, FLAG_FORMAT },
	{ "cgroup", required_argument, NULL, FLAG_CGROUP },
	{ "beside", required_argument, NULL, FLAG_BESIDE },
	{}
};

static char **own_flags(struct arena *arena, const char *path)
{
	return shebang_flags(arena, shebang_peek(arena, path), "dtrace");
}

static bool is_d_file(struct arena *arena, const char *path)
{
	if (!strcmp(strrchr(path, '.') ?: "", ".d"))
		return !shebang_flags(arena, shebang_peek(arena, path), "stap");
	return own_flags(arena, path);
}

/* To stap, -s gives megabytes and -m a name. */
static bool gives_d(struct arena *arena, int flag, const char *value)
{
	if (flag == 's')
		return !strcmp(value, "-") || is_d_file(arena, value) ||
		       (value[strspn(value, "0123456789")] &&
			!access(value, F_OK));
	if (flag == 'm')
		return strchr(value, '{');
	return flag == 'n' || flag == 'f' || flag == 'P';
}

struct dtrace_line dtrace_scan(struct arena *arena, int argc, char **argv,
			       bool named)
{
	struct dtrace_line line = { .argc = argc,
				    .argv = argv,
				    .named = named };
	const char *first = NULL;
	int flag, words = 0;

	optind = 0;
	while ((flag = getopt_long(argc, argv, SHORT_FLAGS STAP_FLAGS,
				   long_flags, NULL)) != -1) {
		if (flag == FLAG_WORD && words++ == named &&
		    !line.has_input_flags)
			first = optarg;
		line.has_input_flags |= flag < FLAG_LONG &&
					strchr("snfmP", flag);
		line.is_d |= gives_d(arena, flag, optarg);
	}
	for (int i = optind; i < argc; i++)
		if (words++ == named && !line.has_input_flags)
			first = argv[i];
	if (first && is_d_file(arena, first)) {
		line.script = first;
		line.is_d = true;
	}
	return line;
}

static int refuse_lacking(struct flag_parser *p, int flag, const char *value)
{
	flag_refuse(p, "dtrace's flag -%c%s is not supported", flag,
		    value ?: "");
	if (flag == 'h' || flag == 'G')
		diag_hint(
			p->diag,
			"to build USDT probes into a program, use the dtrace of systemtap-sdt-dev; for help, use --help");
	else if (flag == 'i')
		diag_hint(p->diag, "give the probe's name with -n");
	else if (flag == 'a' || flag == 'A')
		diag_hint(p->diag,
			  "'sonde start' leaves a session that needs no tool");
	else if (flag == 'L')
		diag_hint(p->diag,
			  "give each of the library's files with -s, first");
	else
		diag_hint(p->diag, "'sonde dtrace --help' lists the flags");
	return EXIT_USAGE;
}

static int set_option(struct flag_parser *p, const char *text)
{
	struct d_option_mistake mistake =
		d_options_set(p->arena, &p->flags->d.options, text, true);

	if (!mistake.text)
		return 0;
	flag_refuse(p, "%s", mistake.text);
	if (mistake.hint)
		diag_hint(p->diag, "%s", mistake.hint);
	return EXIT_FAILURE;
}

static int set_process(struct flag_parser *p, int flag, const char *value)
{
	if (p->flags->command || p->flags->target) {
		flag_refuse(p, "only one -c or -p may be given");
		diag_hint(
			p->diag,
			"a session has one $target; pass other pids as arguments, for $1 and so on");
		return EXIT_USAGE;
	}
	if (flag == 'p')
		return flag_set_target(p, flag, value) ? EXIT_FAILURE : 0;
	p->flags->command = value;
	return 0;
}

static void add_input(struct flag_parser *p, int flag, const char *value)
{
	vec_push(p->arena, &p->flags->d.inputs,
		 (struct dtrace_input){ (char)flag, value });
}

static void take_word(struct flag_parser *p, const struct dtrace_line *line,
		      const char *word)
{
	if (line->named && !p->flags->name)
		p->flags->name = word;
	else if (word == line->script)
		add_input(p, 's', word);
	else
		vec_push(p->arena, &p->flags->args, word);
}

static int take_flag(struct flag_parser *p, int flag, const char *value)
{
	struct flags *flags = p->flags;

	switch (flag) {
	case 's':
	case 'n':
	case 'f':
	case 'm':
	case 'P':
		add_input(p, flag, value);
		return 0;
	case 'c':
	case 'p':
		return set_process(p, flag, value);
	case 'x':
		return set_option(p, value);
	case 'b':
		return set_option(p,
				  arena_printf(p->arena, "bufsize=%s", value));
	case 'q':
		return set_option(p, "quiet");
	case 'F':
		return set_option(p, "flowindent");
	case 'Z':
		return set_option(p, "zdefs");
	case 'w':
		return set_option(p, "destructive");
	case 'o':
		return flag_set_once(p, &flags->output, value, "-o") ?
			       EXIT_USAGE :
			       0;
	case FLAG_FOR:
		return flag_set_duration(p, value) ? EXIT_USAGE : 0;
	case FLAG_FORMAT:
		return flag_set_format(p, value) ? EXIT_USAGE : 0;
	case FLAG_CGROUP:
		return flag_set_cgroup(p, value) ? EXIT_FAILURE : 0;
	case FLAG_BESIDE:
		return beside_parse(p, value) ? EXIT_USAGE : 0;
	case 'l':
		flags->action = ACTION_LIST;
		/* fall through */
	case 'e':
		flags->last_pass = COMPILE_ONLY;
		return 0;
	case 'v':
		flags->verbose = true;
		return 0;
	case 'C':
		flags->d.preprocess = true;
		return 0;
	case 'D':
	case 'U':
		vec_push(p->arena, &flags->d.macros,
			 arena_printf(p->arena, "%c%s", flag, value));
		return 0;
	case 'I':
		vec_push(p->arena, &flags->folders, value);
		return 0;
	case FLAG_HELP:
	case 'V':
		flags->action = flag == 'V' ? ACTION_VERSION : ACTION_HELP;
		return 0;
	default:
		return refuse_lacking(p, flag, value);
	}
}

/* A last -s reads stdin, but on a #! line it stands for the script itself. */
static int take_line(struct flag_parser *p, const struct dtrace_line *line,
		     bool own)
{
	int flag, status = 0;

	optind = 0;
	for (int word = 1; !status && p->flags->action < ACTION_HELP &&
			   (flag = getopt_long(line->argc, line->argv,
					       SHORT_FLAGS LACKING_FLAGS,
					       long_flags, NULL)) != -1;
	     word = optind) {
		if (flag == FLAG_WORD) {
			take_word(p, line, optarg);
		} else if (flag == '?') {
			flag_refuse_unknown(p, line->argv[word]);
			status = EXIT_USAGE;
		} else if (flag != ':') {
			status = take_flag(p, flag, optarg);
		} else if (optopt != 's') {
			flag_refuse(p, "%s needs a value", line->argv[word]);
			status = EXIT_USAGE;
		} else if (!own) {
			add_input(p, 's', "-");
		}
	}
	while (optind < line->argc)
		take_word(p, line, line->argv[optind++]);
	return status;
}

static int take_own_flags(struct flag_parser *p, const char *script)
{
	char **words = script ? own_flags(p->arena, script) : NULL;
	struct dtrace_line line = {};

	if (!words)
		return 0;
	/* The interpreter's name comes before them. */
	line.argv = words - 1;
	while (line.argv[line.argc])
		line.argc++;
	return take_line(p, &line, true);
}

static int check_whole(struct flag_parser *p, bool named)
{
	struct flags *flags = p->flags;
	const struct dtrace_input *first;

	if (named && !flags->name) {
		flag_refuse(p, "'sonde start' takes a name, and then a script");
		diag_hint(p->diag, "as in 'sonde start web top.d'");
		return EXIT_USAGE;
	}
	if (named && flags_check_name(p->diag, flags->name))
		return EXIT_USAGE;
	if (!flags->d.inputs.count && flags->action == ACTION_LIST)
		add_input(p, 'n', ":::");
	if (!flags->d.inputs.count) {
		flag_refuse(p, "no probes were given");
		diag_hint(p->diag,
			  "give -n 'PROBE { ACTIONS }' or -s FILE; see --help");
		return EXIT_USAGE;
	}
	if (!flags->d.preprocess &&
	    (flags->d.macros.count || flags->folders.count))
		diag_warning(p->diag, NOWHERE,
			     "-D, -U and -I do nothing without -C");
	first = flags->d.inputs.items;
	*(first->flag == 's' ? &flags->file : &flags->text) = first->value;
	return 0;
}

int dtrace_parse(struct flags *flags, struct arena *arena, struct diag *diag,
		 const struct dtrace_line *line)
{
	struct flag_parser p = { flags, arena, diag, "dtrace", long_flags };
	int status;

	*flags = (struct flags){ .language = LANGUAGE_D,
				 .last_pass = LAST_PASS,
				 .ends_with_target = true };
	settings_init(&flags->settings);
	d_options_init(&flags->d.options);
	status = take_own_flags(&p, line->script) ?: take_line(&p, line, false);
	if (status || flags->action >= ACTION_HELP)
		return status;
	return check_whole(&p, line->named);
}
