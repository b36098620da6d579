// SPDX-License-Identifier: GPL-2.0
/*
 * Checks of the user, the container and the device. The module enforces access;
 * these only explain why it would be denied.
 */
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/major.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "host/doctor/checks.h"

#define INITIAL_USER_NAMESPACE 0xeffffffdu /* the kernel's PROC_USER_INIT_INO */
#define NO_GROUP ((gid_t)-1)

static bool in_user_namespace(void)
{
	struct stat status;

	return !stat("/proc/self/ns/user", &status) &&
	       status.st_ino != INITIAL_USER_NAMESPACE;
}

static bool has_capability(int which)
{
	struct __user_cap_header_struct header = {
		.version = _LINUX_CAPABILITY_VERSION_3
	};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {};

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(which)].effective & CAP_TO_MASK(which));
}

/* The group that may trace, or that could once the module were loaded. */
static gid_t tracing_group(struct host *host)
{
	const char *text =
		host->is_loaded ?
			host_line(host, MODULE_SYSFS "/parameters/group") :
			host_setting(host, host->file.options, "group");

	return text && *text >= '0' && *text <= '9' ? strtoul(text, NULL, 10) :
						      NO_GROUP;
}

static const char *group_name(struct host *host, gid_t gid)
{
	const struct group *group = getgrgid(gid);

	return group ? host_printf(host, "%s", group->gr_name) :
		       host_printf(host, "%u", gid);
}

/* Whether /etc/group lists the user, who may have joined since logging in. */
static bool is_listed(const char *user, gid_t gid)
{
	const struct group *group = getgrgid(gid);

	for (size_t i = 0; group && group->gr_mem[i]; i++)
		if (!strcmp(group->gr_mem[i], user))
			return true;
	return false;
}

struct finding check_container(struct host *host)
{
	if (!in_container())
		return found_ok(host, "none");
	return found_ok(host, "yes; pids are as 'ps' shows them here");
}

static struct finding check_outside_group(struct host *host, gid_t gid)
{
	const struct passwd *entry = getpwuid(geteuid());
	const char *user = entry ? host_printf(host, "%s", entry->pw_name) :
				   "USER";
	const char *group;

	if (gid == NO_GROUP)
		return found_failure(
			host,
			"run sonde as root\nor have root name a group that may trace its own processes; see sonde(8)",
			"only root may trace on this host");
	group = group_name(host, gid);
	if (is_listed(user, gid))
		return found_failure(
			host, "log in again",
			"you joined the group '%s' after this login began",
			group);
	return found_failure(
		host,
		host_printf(
			host,
			"run sonde as root\nor have root run 'usermod -aG %s %s', and log in again",
			group, user),
		"only root and the group '%s' may trace, and you are not in it",
		group);
}

struct finding check_user(struct host *host)
{
	bool is_root = has_capability(CAP_SYS_ADMIN);
	gid_t gid = tracing_group(host);
	const char *who;

	if (in_user_namespace())
		return found_failure(
			host,
			"run sonde outside it, on the host or in a container that shares the host's users",
			"this is a user namespace, and the module does not treat its root as root");
	if (is_root)
		who = "root";
	else if (gid != NO_GROUP && (getegid() == gid || group_member(gid)))
		who = host_printf(host, "a member of the group '%s'",
				  group_name(host, gid));
	else if (!geteuid())
		return found_failure(
			host,
			"grant it to this container or service, as with '--cap-add SYS_ADMIN'",
			"root lacks CAP_SYS_ADMIN here");
	else
		return check_outside_group(host, gid);

	if (!is_root && in_container())
		return found_failure(host, "run sonde on the host, or as root",
				     "%s may not trace from inside a container",
				     who);
	if (!is_root && (getuid() != geteuid() || getgid() != getegid()))
		return found_failure(
			host, "run sonde from an ordinary login",
			"%s may not trace while real and effective ids differ",
			who);
	if (!host->is_loaded && !has_capability(CAP_SYS_MODULE))
		return found_failure(
			host,
			"have the host's root run 'modprobe sonde'; its name in /etc/modules-load.d/sonde.conf does that at each boot",
			"the module is not loaded, and loading it needs %s",
			geteuid() ? "root" : "CAP_SYS_MODULE");
	return found_ok(host, "%s may trace %s", who,
			is_root ? "everything" : "its own processes");
}

static struct finding check_udev_rule(struct host *host, gid_t gid,
				      const struct stat *node)
{
	const mode_t both = S_IRGRP | S_IWGRP;
	const char *group = group_name(host, gid);

	if ((node->st_gid == gid && (node->st_mode & both) == both) ||
	    (geteuid() && !eaccess(DEVICE, R_OK | W_OK)))
		return found_ok(host, DEVICE " is open to the group '%s'",
				group);
	return found(
		host, geteuid() ? VERDICT_FAILURE : VERDICT_WARNING,
		host_printf(
			host,
			"as root, put this in /etc/udev/rules.d/60-sonde.rules: SUBSYSTEM==\"misc\", KERNEL==\"sonde\", GROUP=\"%s\", MODE=\"0660\"\n"
			"then run 'udevadm trigger --name-match=sonde'",
			group),
		"the module allows the group '%s', but no udev rule gives it access to " DEVICE,
		group);
}

/* The rules of a cgroup or a security module show only in an open(). */
static bool is_blocked_by_policy(struct host *host)
{
	int fd;

	if (check_user(host).verdict != VERDICT_OK ||
	    (geteuid() && eaccess(DEVICE, R_OK | W_OK) && errno == EACCES))
		return false;
	fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		return errno == EACCES || errno == EPERM;
	close(fd);
	return false;
}

struct finding check_device(struct host *host)
{
	const char *numbers = host_line(host, "/sys/class/misc/sonde/dev");
	gid_t gid = tracing_group(host);
	unsigned long minor;
	struct stat node;
	const char *hint;

	if (!host->is_loaded || !numbers)
		return found_skipped(host, DEVICE
				     " appears when the module is loaded");
	minor = strtoul(strchrnul(numbers, ':') + 1, NULL, 10);
	hint = in_container() ?
		       "pass it in, as with '--device " DEVICE
		       "', and again whenever the module is reloaded" :
		       host_printf(host,
				   "as root, run 'rm -f " DEVICE
				   "; mknod -m 600 " DEVICE " c %d %lu'",
				   MISC_MAJOR, minor);
	if (stat(DEVICE, &node))
		return found_failure(
			host, hint,
			"the module is loaded, but there is no " DEVICE);
	if (!S_ISCHR(node.st_mode) ||
	    node.st_rdev != makedev(MISC_MAJOR, minor))
		return found_failure(host, hint,
				     DEVICE " is not the module's device");
	if (is_blocked_by_policy(host))
		return found_failure(
			host,
			"allow it in the container's or the service's list of devices, and in its AppArmor or SELinux policy",
			"a security policy, or a mount with nodev, blocks " DEVICE);
	if (gid != NO_GROUP && !in_user_namespace())
		return check_udev_rule(host, gid, &node);
	return found_ok(host, DEVICE ", for root");
}
