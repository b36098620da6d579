// SPDX-License-Identifier: GPL-2.0
#include "run/client.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "lang/run_options.h"

#define RETRY_US 20000

enum {
	FLAG_FORMAT = FLAG_LONG,
	FLAG_SWITCH
};

static const struct option *long_flags(struct arena *arena,
				       const struct visit_usage *usage)
{
	VEC(struct option) all = {};

	vec_push(arena, &all,
		 (struct option){ "help", no_argument, NULL, 'h' });
	vec_push(arena, &all,
		 (struct option){ "format", required_argument, NULL,
				  FLAG_FORMAT });
	for (int i = 0; usage->switches && usage->switches[i]; i++)
		vec_push(arena, &all,
			 (struct option){ usage->switches[i] + strlen("--"),
					  no_argument, NULL, FLAG_SWITCH + i });
	vec_add(arena, &all);
	return all.items;
}

static int check_words(struct visit *visit, const struct visit_usage *usage,
		       const char *command, int count)
{
	bool instead = visit->switches & usage->instead;
	struct diag *diag = &visit->cli->diag;

	if (instead && count)
		diag_error(diag, NOWHERE, "give a session or %s, not both",
			   usage->switches[ffs((int)usage->instead) - 1]);
	else if (!instead && count < usage->least)
		diag_error(diag, NOWHERE, "'sonde %s' takes a session's name",
			   command);
	else if (count > usage->most)
		diag_error(diag, NOWHERE, "'sonde %s' takes only one session",
			   command);
	else
		return -1;
	diag_hint(diag, "see 'sonde %s --help'", command);
	return EXIT_FAILURE;
}

/* Leaves the words in @argv, and a NULL. Returns -1, or else the exit status. */
static int parse(struct visit *visit, const struct visit_usage *usage, int argc,
		 char **argv)
{
	struct cli *cli = visit->cli;
	struct flag_parser p = { &visit->flags, &cli->arena, &cli->diag,
				 argv[0], long_flags(&cli->arena, usage) };
	const char *letters = usage->takes_file ? "-:ho:" : "-:h";
	int flag, error = 0, count = 0;

	optind = 0;
	for (int word = 1;
	     !error && (flag = getopt_long(argc, argv, letters, p.long_flags,
					   NULL)) != -1;
	     word = optind) {
		if (flag == 'h') {
			fputs(usage->help, stdout);
			return EXIT_SUCCESS;
		}
		if (flag == FLAG_WORD)
			argv[count++] = optarg;
		else if (flag == 'o')
			error = flag_set_once(&p, &p.flags->output, optarg,
					      "-o");
		else if (flag == FLAG_FORMAT)
			error = flags_find_format(p.diag, optarg,
						  usage->last_format,
						  &p.flags->format);
		else if (flag >= FLAG_SWITCH)
			visit->switches |= 1u << (flag - FLAG_SWITCH);
		else if (flag == ':')
			error = flag_refuse(&p, "%s needs a value", argv[word]);
		else
			error = flag_refuse_unknown(&p, argv[word]);
	}
	while (optind < argc)
		argv[count++] = argv[optind++];
	argv[count] = NULL;
	return error ? EXIT_FAILURE :
		       check_words(visit, usage, p.command, count);
}

bool visit_next(struct visit *visit)
{
	return visit->door.fd && session_next(&visit->door, &visit->about);
}

const char *visit_owner(struct arena *arena,
			const struct sonde_session_info *about)
{
	const struct passwd *user = getpwuid(about->uid);

	return user ? arena_strdup(arena, user->pw_name) :
		      arena_printf(arena, "%u", about->uid);
}

static bool is_own_name(const struct sonde_session_info *about)
{
	return about->name[0] && about->uid == geteuid();
}

const char *visit_word(struct arena *arena,
		       const struct sonde_session_info *about)
{
	return is_own_name(about) ? arena_strdup(arena, about->name) :
				    arena_printf(arena, "%llu", about->id);
}

/* Another user's name never counts, or they could pass their data off as ours. */
static int find(struct visit *visit, const char *word)
{
	struct arena *arena = &visit->cli->arena;
	struct sonde_session_info *about = &visit->about, namesake = {};
	struct suggestion near = { .wanted = word };
	struct diag *diag = &visit->cli->diag;

	for (about->id = 0; visit_next(visit);) {
		if (!strcmp(word, arena_printf(arena, "%llu", about->id)))
			return 0;
		if (is_own_name(about) && !strcmp(word, about->name))
			return 0;
		if (is_own_name(about))
			suggest(&near, arena_strdup(arena, about->name));
		else if (*word && !strcmp(word, about->name))
			namesake = *about;
	}
	diag_error(diag, NOWHERE, "%s no session '%s'",
		   namesake.id ? "you have" : "there is", word);
	if (namesake.id)
		diag_hint(diag, "user %s has one of that name; its id is %llu",
			  visit_owner(arena, &namesake), namesake.id);
	else if (near.best)
		diag_hint(diag, "did you mean '%s'?", near.best);
	else
		diag_hint(diag, "'sonde status' lists the sessions");
	return -1;
}

int visit_read_metadata(const struct visit *visit, struct session *session,
			struct metadata *metadata)
{
	size_t size = visit->about.metadata_bytes;
	const void *data;
	int error = session_metadata(session, size, &data);

	error = error ?: metadata_read(&session->arena, metadata, data, size);
	if (error)
		return error;
	if (metadata->program.tables[SONDE_TABLE_PROBES].count !=
	    visit->about.probes)
		return -EBADMSG;
	session->program = &metadata->program;
	return 0;
}

static int take_metadata(struct visit *visit)
{
	struct session *session = &visit->live.session;
	struct metadata metadata;
	int error = visit_read_metadata(visit, session, &metadata);

	if (error)
		return error;
	visit->program = metadata.program;
	visit->flags.settings = metadata.settings;
	visit->live.printer.resolver.modules = metadata.modules;
	session->program = &visit->program;
	return 0;
}

static void explain(struct visit *visit, int error)
{
	const char *word = visit_word(&visit->cli->arena, &visit->about);
	struct diag *diag = &visit->cli->diag;

	if (error == EBUSY) {
		diag_error(
			diag, NOWHERE,
			"another tool (pid %d) is attached to '%s', and has its output",
			visit->about.reader, word);
		diag_hint(diag, "let it go on or end it, and try again");
	} else if (error == EPROTONOSUPPORT) {
		diag_error(diag, NOWHERE, "'%s' was started by a newer sonde",
			   word);
		diag_hint(diag, "upgrade this tool, which is " SONDE_VERSION);
	} else if (error == ESTALE) {
		diag_error(
			diag, NOWHERE,
			"'%s' was started by an older sonde, whose session metadata this one cannot read",
			word);
		diag_hint(
			diag,
			"collect its output with that sonde, or end it with 'sonde stop --discard %s'",
			word);
	} else if (error == EBADMSG) {
		diag_error(
			diag, NOWHERE,
			"'%s' was not started by sonde, so its data has no names",
			word);
		diag_hint(diag, "'sonde stop --discard %s' ends it", word);
	} else if (error == ENOENT) {
		diag_error(diag, NOWHERE, "'%s' has just gone", word);
	} else {
		diag_error(diag, NOWHERE, "cannot open '%s': %s", word,
			   strerror(error));
	}
}

int visit_join(struct visit *visit, bool read, unsigned int patience_ms)
{
	uint64_t deadline = clock_ms() + patience_ms;
	struct live *live = &visit->live;
	int error;

	*live = (struct live){ .diag = &visit->cli->diag,
			       .flags = &visit->flags,
			       .kernel = kernel_new(NULL),
			       .joined = true };
	while ((error = session_join(&visit->door, &visit->about, read,
				     &live->session)) == -EBUSY &&
	       clock_ms() < deadline)
		usleep(RETRY_US);
	error = error ?: take_metadata(visit);
	if (error)
		explain(visit, -error);
	return error ? -1 : 0;
}

int visit_command(struct cli *cli, const struct visit_usage *usage, int argc,
		  char **argv)
{
	bool loaded = !access("/sys/module/sonde", F_OK) ||
		      !access("/dev/sonde", F_OK);
	struct visit visit = { .cli = cli };
	int status = parse(&visit, usage, argc, argv);

	if (status >= 0)
		return status;
	if ((loaded && session_open(&visit.door, &cli->diag, cli->home)) ||
	    (*argv && find(&visit, *argv)))
		status = EXIT_FAILURE;
	else
		status = usage->run(&visit, argv + !!*argv);
	if (visit.live.kernel) {
		live_close(&visit.live);
		kernel_free(visit.live.kernel);
	}
	session_close(&visit.door);
	return status;
}
