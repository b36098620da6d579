/* SPDX-License-Identifier: GPL-2.0 */
/* What the parsers of stap's flags and of dtrace's share. */
#ifndef SONDE_LANG_RUN_OPTIONS_H
#define SONDE_LANG_RUN_OPTIONS_H

#include <getopt.h>

#include "lang/stap/flags.h"

/* From getopt_long(): a word that is no flag, and the first without a letter. */
#define FLAG_WORD 1
#define FLAG_LONG 256

struct flag_parser {
	struct flags *flags;
	struct arena *arena;
	struct diag *diag;
	const char *command; /* whose --help lists the flags */
	const struct option *long_flags;
};

/* Reports anything but a number from 1 to @most, and returns 0. */
uint32_t flag_number(struct flag_parser *p, int flag, const char *text,
		     const char *what, uint32_t most);

/* These report a mistake and return -1. */
int flag_refuse(struct flag_parser *p, const char *format, ...)
	PRINTF_LIKE(2, 3);
/* For the '?' that getopt_long() gave within @word. */
int flag_refuse_unknown(struct flag_parser *p, const char *word);
int flag_set_once(struct flag_parser *p, const char **field, const char *value,
		  const char *flag);
int flag_set_target(struct flag_parser *p, int flag, const char *text);
int flag_set_timeout(struct flag_parser *p, uint64_t ms);
int flag_set_duration(struct flag_parser *p, const char *text);
int flag_set_cgroup(struct flag_parser *p, const char *path);
int flag_set_format(struct flag_parser *p, const char *text);

#endif
