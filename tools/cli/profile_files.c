// SPDX-License-Identifier: GPL-2.0
/* Where a profile goes. A file is replaced only by one that is complete. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/profile.h"

static const struct {
	const char *ending;
	profile_writer *write;
} formats[] = {
	{ ".html", profile_write_html },
	{ ".folded", profile_write_folded },
	{ ".pb.gz", profile_write_pprof },
};

static profile_writer *writer_for(const char *name)
{
	size_t length = strlen(name);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		size_t ending = strlen(formats[i].ending);

		if (length >= ending &&
		    !strcmp(name + length - ending, formats[i].ending))
			return formats[i].write;
	}
	return strcmp(name, "-") != 0 ? NULL : profile_write_summary;
}

int profile_add_output(struct cli *cli, struct profile_flags *flags,
		       const char *name)
{
	struct profile_output output = { name, strcmp(name, "-") ? name : NULL,
					 writer_for(name), false };

	if (output.write) {
		vec_push(&cli->arena, &flags->outputs, output);
		return 0;
	}
	diag_error(&cli->diag, NOWHERE, "-o %s: the ending names no format",
		   name);
	diag_hint(
		&cli->diag,
		"use .html for a flame graph, .folded for lines of stacks, or .pb.gz for pprof");
	return -1;
}

/* Beside @path, so that it can be renamed. Returns it or a negative errno. */
static int open_draft(struct arena *arena, const char *path, char **draft)
{
	int fd;

	*draft = arena_printf(arena, "%s/.sonde-XXXXXX",
			      dirname(arena_strdup(arena, path)));
	fd = mkostemp(*draft, O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static int check_output(struct arena *arena, struct profile_output *output)
{
	char real[PATH_MAX], *draft;
	struct stat about;
	int fd;

	if (!stat(output->path, &about)) {
		if (S_ISDIR(about.st_mode))
			return -EISDIR;
		if (access(output->path, W_OK))
			return -errno;
		output->in_place = !S_ISREG(about.st_mode);
		if (output->in_place)
			return 0;
		if (realpath(output->path, real))
			output->path = arena_strdup(arena, real);
	} else if (errno != ENOENT) {
		return -errno;
	}
	fd = open_draft(arena, output->path, &draft);
	if (fd < 0)
		return fd;
	close(fd);
	unlink(draft);
	return 0;
}

static int report(struct cli *cli, const struct profile_output *output,
		  int error)
{
	diag_error(&cli->diag, NOWHERE, "cannot write to %s: %s", output->name,
		   strerror(-error));
	return -1;
}

int profile_check_outputs(struct cli *cli, struct profile_flags *flags)
{
	vec_for_each(output, &flags->outputs) {
		int error = output->path ? check_output(&cli->arena, output) :
					   0;

		if (error)
			return report(cli, output, error);
	}
	return 0;
}

static int write_and_close(const struct profile *profile,
			   const struct profile_output *output, int fd)
{
	FILE *out = fdopen(fd, "w");
	int error;

	if (!out) {
		close(fd);
		return -ENOMEM;
	}
	error = output->write(profile, out);
	if (!error && (fflush(out) || ferror(out)))
		error = errno ? -errno : -EIO;
	if (fclose(out) && !error)
		error = -errno;
	return error;
}

/* Those of the earlier file, or of a new one. */
static int set_permissions(int fd, const char *path)
{
	mode_t mask = umask(0);
	struct stat about;

	umask(mask);
	if (stat(path, &about))
		return fchmod(fd, DEFFILEMODE & ~mask);
	return fchmod(fd, about.st_mode & ACCESSPERMS) ?:
		       fchown(fd, about.st_uid, about.st_gid);
}

static int write_file(struct arena *arena, const struct profile *profile,
		      const struct profile_output *output)
{
	char *draft;
	int fd, error;

	if (output->in_place) {
		fd = open(output->path, O_WRONLY | O_CLOEXEC);
		return fd < 0 ? -errno : write_and_close(profile, output, fd);
	}
	fd = open_draft(arena, output->path, &draft);
	if (fd < 0)
		return fd;
	/* Some file systems have none, and the profile matters more. */
	set_permissions(fd, output->path);
	error = write_and_close(profile, output, fd);
	if (!error && rename(draft, output->path))
		error = -errno;
	if (error)
		unlink(draft);
	return error;
}

int profile_write_outputs(struct profiler *p)
{
	const struct profile *profile = &p->profile;
	bool summary = false, failed = false;

	vec_for_each(output, &p->flags.outputs) {
		int error;

		summary |= !output->path;
		if (!output->path)
			continue;
		error = write_file(&p->cli->arena, profile, output);
		if (error)
			failed = report(p->cli, output, error);
		else if (isatty(STDERR_FILENO))
			fprintf(stderr, "Wrote %llu %s to %s\n",
				(unsigned long long)profile->total,
				profile_unit_name(profile), output->name);
	}
	/* The files are safe, so "| head" may end us like any filter. */
	signal(SIGPIPE, SIG_DFL);
	/* What could not be saved may have been hard to catch. */
	if (summary || failed)
		profile_write_summary(profile, stdout);
	return failed ? -1 : 0;
}
