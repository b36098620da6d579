// SPDX-License-Identifier: GPL-2.0
#include "run/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The next number of the list, or -1. */
static int take_number(char **list)
{
	const char *word = strsep(list, ",") ?: "";
	char *end;
	long number = strtol(word, &end, 10);

	return end == word || *end || number < 0 || number > INT_MAX ?
		       -1 :
		       (int)number;
}

int beside_parse(struct flag_parser *p, const char *text)
{
	char *list = arena_strdup(p->arena, text);
	const char *name = strsep(&list, ",");
	int fd = take_number(&list), target = take_number(&list);

	if (!*name || strlen(name) >= SONDE_NAME_BYTES || target < 0 || list ||
	    fcntl(fd, F_SETFD, FD_CLOEXEC))
		return flag_refuse(
			p,
			"--beside is internal; use 'sonde trace record --script FILE'");
	p->flags->recording = name;
	p->flags->recorder = fd;
	if (!p->flags->target && !p->flags->command)
		p->flags->target = target;
	return 0;
}

static void tell(const struct flags *flags)
{
	TEMP_FAILURE_RETRY(send(flags->recorder, "", 1, MSG_NOSIGNAL));
}

bool beside_await_turn(const struct flags *flags)
{
	char sign;

	if (!flags->recording)
		return true;
	tell(flags);
	return TEMP_FAILURE_RETRY(read(flags->recorder, &sign, 1)) == 1;
}

void beside_tell_live(const struct flags *flags)
{
	if (!flags->recording)
		return;
	tell(flags);
	close(flags->recorder);
}
