// SPDX-License-Identifier: GPL-2.0
/* From a ready script's command line to the one that its language takes. */
#include "cli/ready.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/duration.h"
#include "host/process/procfs.h"
#include "lang/d/flags.h"
#include "lang/run_options.h"

#define SHORT_FLAGS "-:p:c:d:o:D:s:x:vh"

enum {
	FLAG_CGROUP = FLAG_LONG,
	FLAG_FORMAT,
	FLAG_SOURCE,
	FLAG_LIST
};

static const struct option long_flags[] = {
	{ "help", no_argument, NULL, 'h' },
	{ "for", required_argument, NULL, 'd' },
	{ "cgroup", required_argument, NULL, FLAG_CGROUP },
	{ "format", required_argument, NULL, FLAG_FORMAT },
	{ "source", no_argument, NULL, FLAG_SOURCE },
	{ "list", no_argument, NULL, FLAG_LIST },
	{}
};

struct request {
	struct cli *cli;
	struct ready ready;
	const char *word; /* that names it */
	bool named, is_d;

	struct flag_parser p;
	struct flags flags; /* checked as they come, to be told in our words */
	bool uses_target_filter;
	bool wants_help, wants_source;
	const char *function;
	VEC(char *) line;
};

/* The word after run, or the second after start, unless a strange flag is first. */
static char *find_word(int argc, char **argv, bool named, bool *list)
{
	int flag, words = 0;

	optind = 0;
	while ((flag = getopt_long(argc, argv, SHORT_FLAGS, long_flags,
				   NULL)) != -1 &&
	       flag != '?') {
		*list |= flag == FLAG_LIST && !named;
		if (flag == FLAG_WORD && words++ == named)
			return optarg;
	}
	return NULL;
}

/* A bare name is never a file's: whoever can write to this folder is not asked. */
static bool find_script(struct request *r)
{
	const char *ending = strchrnul(r->word, '.');

	r->is_d = !strcmp(ending, ".d");
	if (*ending && ((!r->is_d && strcmp(ending, ".stp") != 0) ||
			!access(r->word, F_OK)))
		return false;
	return ready_find(r->cli,
			  arena_strndup(&r->cli->arena, r->word,
					ending - r->word),
			  &r->ready);
}

static int refuse_name(struct cli *cli, const char *word)
{
	struct ready_list all = ready_all(cli);
	struct suggestion near = { .wanted = word };

	vec_for_each(ready, &all)
		suggest(&near, ready->name);
	diag_error(&cli->diag, NOWHERE, "there is no ready script or file '%s'",
		   word);
	if (near.best)
		diag_hint(&cli->diag, "did you mean '%s'?", near.best);
	else
		diag_hint(&cli->diag,
			  "'sonde run --list' names the ready ones");
	return EXIT_FAILURE;
}

static void pass(struct request *r, const char *word)
{
	vec_push(r->p.arena, &r->line, arena_strdup(r->p.arena, word));
}

static int pass_pair(struct request *r, const char *flag, const char *value)
{
	pass(r, flag);
	pass(r, value);
	return 0;
}

static int take_target(struct request *r, const char *flag, const char *value)
{
	if (!r->ready.takes_target)
		return flag_refuse(
			&r->p,
			"%s watches the whole host, and takes no -p, -c or --cgroup",
			r->ready.name);
	if (r->uses_target_filter)
		return flag_refuse(&r->p,
				   "give only one of -p, -c and --cgroup");
	r->uses_target_filter = true;
	return pass_pair(r, flag, value);
}

static int take_duration(struct request *r, const char *text)
{
	r->ready.duration = text;
	if (r->flags.timeout_ms)
		return flag_refuse(&r->p, "only one -d may be given");
	r->flags.timeout_ms = duration_parse(text);
	return r->flags.timeout_ms ?
		       0 :
		       flag_refuse(
			       &r->p,
			       "-d takes a duration, such as 500ms, 90s, 1h30m or 7d, not '%s'",
			       text);
}

static int take_setting(struct request *r, int flag, const char *value)
{
	if (r->is_d == (flag == 'x'))
		return pass_pair(r, arena_printf(r->p.arena, "-%c", flag),
				 value);
	flag_refuse(&r->p, "-%c is for the version in %s", flag,
		    r->is_d ? "SystemTap's language" : "D");
	diag_hint(r->p.diag,
		  r->is_d ? "set D's options with -x" :
			    "a process comes after -p, and a limit after -D");
	return -1;
}

static int take_word(struct request *r, const char *word)
{
	if (r->named && !r->flags.name)
		r->flags.name = word;
	else if (word == r->word)
		return 0;
	else if (r->ready.needs_function && !r->function)
		r->function = word;
	else
		return flag_refuse(&r->p,
				   "unexpected '%s'; see 'sonde %s --help'",
				   word, r->p.command);
	return 0;
}

static int take_flag(struct request *r, int flag, const char *word)
{
	switch (flag) {
	case FLAG_WORD:
		return take_word(r, optarg);
	case 'p':
		return take_target(r, r->is_d ? "-p" : "-x", optarg) ?:
			       flag_set_target(&r->p, flag, optarg);
	case 'c':
		return take_target(r, "-c", optarg);
	case FLAG_CGROUP:
		return take_target(r, "--cgroup", optarg);
	case 'd':
		return take_duration(r, optarg);
	case 'o':
		return pass_pair(r, "-o", optarg);
	case FLAG_FORMAT:
		return pass_pair(r, "--format", optarg);
	case 'D':
	case 's':
	case 'x':
		return take_setting(r, flag, optarg);
	case 'v':
		pass(r, "-v");
		return 0;
	case 'h':
	case FLAG_SOURCE:
		*(flag == 'h' ? &r->wants_help : &r->wants_source) = true;
		return 0;
	case ':':
		return flag_refuse(&r->p, "%s needs a value", word);
	case FLAG_LIST:
		return flag_refuse(&r->p, "--list takes no script");
	default:
		return flag_refuse_unknown(&r->p, word);
	}
}

static int parse(struct request *r, int argc, char **argv)
{
	int flag, error = 0;

	optind = 0;
	for (int word = 1;
	     !error && (flag = getopt_long(argc, argv, SHORT_FLAGS, long_flags,
					   NULL)) != -1;
	     word = optind)
		error = take_flag(r, flag, argv[word]);
	while (!error && optind < argc)
		error = take_word(r, argv[optind++]);
	return error;
}

static int check_whole(struct request *r)
{
	const char *name = r->ready.name;

	if (r->ready.needs_target && !r->uses_target_filter)
		flag_refuse(&r->p,
			    "%s needs -p PID, -c COMMAND or --cgroup PATH",
			    name);
	else if (r->ready.needs_function && !r->function)
		flag_refuse(&r->p, "%s needs a function", name);
	else
		return 0;
	diag_hint(r->p.diag, "'sonde %s --help' has examples", r->p.command);
	return -1;
}

/* D knows a file by its last part, and not by a link such as /proc/PID/exe. */
static const char *module_in_d(struct arena *arena, pid_t target,
			       const char *path)
{
	pid_t root = *path == '/' && !procfs_owner(path) ? target : 0;
	int fd = strchr(path, '/') ? procfs_open(root, path, 0) : -1;

	if (fd >= 0) {
		path = procfs_name(arena, fd) ?: path;
		close(fd);
	}
	return basename(path);
}

/* All but the name of a probe. Only a target's functions can be probed in D. */
static const char *describe_in_d(const struct request *r)
{
	const char *function = r->function, *colon = strchr(function, ':');
	struct arena *arena = r->p.arena;

	if (!colon)
		return arena_printf(arena, "fbt::%s", function);
	return arena_printf(
		arena, "pid*:%s%s",
		module_in_d(arena, r->flags.target,
			    arena_strndup(arena, function, colon - function)),
		colon);
}

static const char *path_of(const struct request *r)
{
	return arena_printf(r->p.arena, "%s.%s", r->ready.stem,
			    r->is_d ? "d" : "stp");
}

static void finish_line(struct request *r)
{
	struct arena *arena = r->p.arena;

	if (r->ready.duration)
		pass_pair(r, "--for", r->ready.duration);
	pass(r, "--");
	if (r->named)
		pass(r, r->flags.name);
	pass(r, path_of(r));
	if (r->function)
		pass(r, r->is_d ? describe_in_d(r) :
				  spell_out_point(arena, r->function));
	vec_push(arena, &r->line, NULL);
}

/* Returns 0 or -1. */
static int parse_line(struct request *r, struct flags *flags)
{
	int argc = (int)r->line.count - 1;
	char **argv = r->line.items;
	struct cli *cli = r->cli;

	if (r->is_d) {
		struct dtrace_line line =
			dtrace_scan(&cli->arena, argc, argv, r->named);

		return dtrace_parse(flags, &cli->arena, &cli->diag, &line) ?
			       -1 :
			       0;
	}
	if ((r->named ? flags_parse_named : flags_parse)(
		    flags, &cli->arena, &cli->diag, argc, argv))
		return -1;
	flags->script = read_marked_script(cli, flags, argc, argv);
	return flags->script ? 0 : -1;
}

static int launch(struct request *r)
{
	struct flags flags;

	finish_line(r);
	if (parse_line(r, &flags))
		return EXIT_FAILURE;
	if (r->is_d && r->function && strchr(r->function, ':') &&
	    !flags.target && !flags.command) {
		flag_refuse(&r->p, "in D, a program's function needs -p or -c");
		diag_hint(r->p.diag, "'sonde run %s' does without",
			  r->ready.name);
		return EXIT_FAILURE;
	}
	if (r->named)
		return start_script(r->cli, &flags);
	flags.ends_with_target = true;
	/* Most say nothing until their end. */
	if (isatty(STDERR_FILENO) && !flags.command)
		flags.greeting = arena_printf(
			r->p.arena, "Tracing%s%s; Ctrl-C ends it.\n",
			flags.timeout_ms ? " for " : "",
			flags.timeout_ms ?
				duration_text(r->p.arena, flags.timeout_ms) :
				"");
	return run_script(r->cli, &flags);
}

static int print_source(struct request *r)
{
	const struct source *source = read_source(r->cli, path_of(r), 'e');

	if (source)
		fputs(source->text, stdout);
	return source ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(struct request *r, int argc, char **argv)
{
	pass(r, argv[0]);
	/* As in D, a loss is told and ends nothing. */
	if (!r->is_d)
		pass_pair(r, "-DMAXSKIPPED=0xffffffff",
			  "-DMAXERRORS=0xfffffffe");
	if (parse(r, argc, argv))
		return EXIT_FAILURE;
	if (r->wants_help) {
		ready_print_help(&r->ready);
		return EXIT_SUCCESS;
	}
	if (r->wants_source)
		return print_source(r);
	return check_whole(r) ? EXIT_FAILURE : launch(r);
}

static int list(struct request *r, int argc, char **argv)
{
	int flag;

	optind = 0;
	while ((flag = getopt_long(argc, argv, SHORT_FLAGS, long_flags,
				   NULL)) != -1) {
		if (flag == FLAG_FORMAT && flag_set_format(&r->p, optarg))
			return EXIT_FAILURE;
		if (flag == FLAG_FORMAT || flag == FLAG_LIST)
			continue;
		flag_refuse(&r->p, "--list takes nothing but --format");
		return EXIT_FAILURE;
	}
	ready_print_list(r->cli, r->flags.format);
	return EXIT_SUCCESS;
}

int ready_command(struct cli *cli, int argc, char **argv, bool named)
{
	struct request r = { .cli = cli, .named = named };
	bool wants_list = false;

	r.word = find_word(argc, argv, named, &wants_list);
	r.p = (struct flag_parser){
		&r.flags, &cli->arena, &cli->diag,
		arena_printf(&cli->arena, "run %s", r.word ?: ""), long_flags
	};
	if (wants_list)
		return list(&r, argc, argv);
	if (r.word && find_script(&r))
		return run(&r, argc, argv);
	/* In start's line, it may be an argument of a script that a flag gives. */
	if (r.word && (named ? argc == 3 : r.word == argv[1]) &&
	    !strpbrk(r.word, "./{-") && access(r.word, F_OK))
		return refuse_name(cli, r.word);
	return -1;
}
