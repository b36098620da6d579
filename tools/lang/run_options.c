// SPDX-License-Identifier: GPL-2.0
#include "lang/run_options.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/duration.h"
#include "cli/cli.h"
#include "host/process/cgroups.h"

int flag_refuse(struct flag_parser *p, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	diag_vreport(p->diag, DIAG_ERROR, NOWHERE, format, args);
	va_end(args);
	return -1;
}

uint32_t flag_number(struct flag_parser *p, int flag, const char *text,
		     const char *what, uint32_t most)
{
	char *end;
	unsigned long long value = strtoull(text, &end, 10);

	if (*text >= '0' && *text <= '9' && !*end && value && value <= most)
		return value;
	flag_refuse(p, "-%c takes %s from 1 to %u, not '%s'", flag, what, most,
		    text);
	return 0;
}

int flag_set_once(struct flag_parser *p, const char **field, const char *value,
		  const char *flag)
{
	if (*field)
		return flag_refuse(p, "only one %s may be given", flag);
	*field = value;
	return 0;
}

int flag_set_target(struct flag_parser *p, int flag, const char *text)
{
	if (p->flags->target)
		return flag_refuse(p, "only one -%c may be given", flag);
	p->flags->target =
		(pid_t)flag_number(p, flag, text, "a process id", INT_MAX);
	if (!p->flags->target)
		return -1;
	if (kill(p->flags->target, 0) && errno == ESRCH)
		return flag_refuse(p, "-%c %s: there is no such process", flag,
				   text);
	return 0;
}

int flag_set_timeout(struct flag_parser *p, uint64_t ms)
{
	if (p->flags->timeout_ms && p->flags->timeout_ms != ms)
		return flag_refuse(p, "only one %s may be given",
				   p->flags->language == LANGUAGE_D ?
					   "--for" :
					   "of -T and --for");
	p->flags->timeout_ms = ms;
	return ms ? 0 : -1;
}

int flag_set_duration(struct flag_parser *p, const char *text)
{
	uint64_t ms = duration_parse(text);

	if (!ms)
		return flag_refuse(
			p,
			"--for takes a duration, such as 500ms, 90s, 1h30m or 7d, not '%s'",
			text);
	return flag_set_timeout(p, ms);
}

int flag_set_cgroup(struct flag_parser *p, const char *path)
{
	struct flags *flags = p->flags;

	if (flag_set_once(p, &flags->cgroup, path, "--cgroup"))
		return -1;
	flags->cgroup_id = cgroup_find(p->arena, p->diag, &flags->cgroup);
	return flags->cgroup_id ? 0 : -1;
}

int flags_find_format(struct diag *diag, const char *text,
		      enum output_format last, enum output_format *format)
{
	static const char *const names[] = { "text", "json", "prometheus" };

	for (*format = OUTPUT_TEXT; *format <= last; ++*format)
		if (!strcmp(text, names[*format]))
			return 0;
	diag_error(diag, NOWHERE, "--format takes %s here, not '%s'",
		   last == OUTPUT_JSON ? "text or json" :
					 "text, json or prometheus",
		   text);
	if (!strcmp(text, names[OUTPUT_PROMETHEUS]))
		diag_hint(
			diag,
			"leave a session with 'sonde start NAME', and use 'sonde show NAME --format prometheus'");
	return -1;
}

int flag_set_format(struct flag_parser *p, const char *text)
{
	return flags_find_format(p->diag, text, OUTPUT_JSON, &p->flags->format);
}

int flag_refuse_unknown(struct flag_parser *p, const char *word)
{
	struct suggestion near = { .wanted = word + strspn(word, "-") };

	if (optopt > FLAG_WORD && optopt < FLAG_LONG && strncmp(word, "--", 2))
		flag_refuse(p, "unknown flag -%c", optopt);
	else if (optopt < 0)
		flag_refuse(p,
			    "unknown flag, with a character that is not ASCII");
	else
		flag_refuse(p, "unknown flag %s", word);
	for (const struct option *flag = p->long_flags; flag->name; flag++)
		suggest(&near, flag->name);
	if (optopt >= '0' && optopt <= '9')
		diag_hint(p->diag, "put '--' before a negative argument");
	else if (near.best && !optopt)
		diag_hint(p->diag, "did you mean --%s?", near.best);
	else
		diag_hint(p->diag, "'sonde %s --help' lists the flags",
			  p->command);
	return -1;
}
