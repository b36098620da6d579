// SPDX-License-Identifier: GPL-2.0
/* Finds the ftrace instances of "sonde trace", and turns tracing off in them. */
#include "host/kernel/recordings.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <mntent.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

/* The pattern ends with an optional "-" and digits. */
bool is_recording_name(const char *name)
{
	return !fnmatch(RECORDING_NAME "?(-+([0-9]))", name, FNM_EXTMATCH);
}

static const char *find_tracefs(struct arena *arena)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	const char *path = NULL;

	if (!mounts)
		return NULL;
	while (!path && (mount = getmntent(mounts))) {
		const char *instances =
			arena_printf(arena, "%s/instances", mount->mnt_dir);

		if (!strcmp(mount->mnt_type, "tracefs") &&
		    !access(instances, F_OK))
			path = arena_strdup(arena, mount->mnt_dir);
	}
	endmntent(mounts);
	return path;
}

/* Returns 1 if it was on. */
static int turn_off(struct arena *arena, struct diag *diag, const char *folder)
{
	const char *path = arena_printf(arena, "%s/tracing_on", folder);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	uint32_t on = 0;

	file_read_number(path, &on);
	/* It may have gone meanwhile. */
	if ((fd < 0 || write(fd, "0", 1) < 0) && errno != ENOENT &&
	    errno != ENODEV)
		diag_error(diag, NOWHERE, "cannot write %s: %s", path,
			   strerror(errno));
	if (fd >= 0)
		close(fd);
	return (int)on;
}

int recordings_stop(struct arena *arena, struct diag *diag)
{
	const char *top = find_tracefs(arena);
	unsigned int errors = diag->errors;
	string_vec names;
	int count = 0;

	if (!top)
		return 0;
	if (!access(RECORDINGS_TOP_OWNER, F_OK))
		count += turn_off(arena, diag, top);
	names = file_list(arena, arena_printf(arena, "%s/instances/", top));
	vec_for_each(name, &names)
		if (is_recording_name(*name))
			count += turn_off(arena, diag,
					  arena_printf(arena, "%s/instances/%s",
						       top, *name));
	return diag->errors == errors ? count : -1;
}
