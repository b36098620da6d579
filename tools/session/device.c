// SPDX-License-Identifier: GPL-2.0
#include "session/device.h"

#include <errno.h>
#include <fcntl.h>
#include <libkmod.h>
#include <limits.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define DEVICE "/dev/sonde"
#define NOWHERE ((struct position){})
#define DEVICE_WAIT_MS 2000

static int insert(struct kmod_ctx *kmod, const char *path)
{
	struct kmod_module *module = NULL;
	struct kmod_list *found = NULL;
	int error;

	if (!access(path, F_OK)) {
		error = kmod_module_new_from_path(kmod, path, &module);
		/* This way, too, takes its options from modprobe.d. */
		if (!error)
			error = kmod_module_insert_module(
				module, 0, kmod_module_get_options(module));
	} else if (kmod_module_new_from_lookup(kmod, "sonde", &found) ||
		   !found) {
		return -ENOPKG;
	} else {
		module = kmod_module_get_module(found);
		error = kmod_module_probe_insert_module(module, 0, NULL, NULL,
							NULL, NULL);
	}
	kmod_module_unref(module);
	kmod_module_unref_list(found);
	/* Another session may have been quicker. */
	return error == -EEXIST ? 0 : error;
}

static const char *load_hint(int error)
{
	switch (error) {
	case EPERM:
		return geteuid() ?
			       "run sonde as root" :
			       "lockdown, kernel.modules_disabled or a container forbids it; see 'dmesg'";
	case EKEYREJECTED:
	case ENOKEY:
		return "this kernel takes only signed modules: sign sonde.ko with a key that 'mokutil --import' enrolled";
	case ENOEXEC:
		return "it was built for another kernel; build it again";
	default:
		return "'dmesg' has the kernel's reason";
	}
}

static int load_module(struct diag *diag, const char *home)
{
	struct kmod_ctx *kmod = kmod_new(NULL, NULL);
	struct utsname system;
	char path[PATH_MAX];
	int error = -ENOMEM;

	uname(&system);
	snprintf(path, sizeof(path), "%s/%s/sonde.ko", home, system.release);
	if (kmod) {
		kmod_set_log_priority(kmod, 0);
		error = insert(kmod, path);
		kmod_unref(kmod);
	}
	if (error == -ENOPKG) {
		diag_error(
			diag, NOWHERE,
			"there is no sonde module for Linux %s, neither installed nor at %s",
			system.release, path);
		diag_hint(
			diag,
			"install linux-headers-%s, and run 'make' in sonde's source",
			system.release);
	} else if (error) {
		diag_error(diag, NOWHERE, "cannot load the sonde module: %s",
			   strerror(error < 0 ? -error : EINVAL));
		diag_hint(diag, "%s", load_hint(-error));
	}
	return error;
}

static void explain_open(struct diag *diag, int error)
{
	if (error == EBUSY) {
		diag_error(diag, NOWHERE, "too many sessions are running");
		diag_hint(diag, "end one, or raise the module's max_sessions");
		return;
	}
	diag_error(diag, NOWHERE, "cannot open " DEVICE ": %s",
		   strerror(error));
	if (error == EACCES || error == EPERM)
		diag_hint(
			diag, "%s",
			geteuid() ?
				"run sonde as root" :
				"it takes CAP_SYS_ADMIN, and a kernel that is not locked down");
	else if (error == ENOENT)
		diag_hint(
			diag,
			"the module is loaded; in a container, pass the device in");
}

static bool is_missing(int fd)
{
	return fd < 0 && (errno == ENOENT || errno == ENODEV || errno == ENXIO);
}

int device_open(struct diag *diag, const char *home)
{
	int fd = open(DEVICE, O_RDWR | O_CLOEXEC);

	if (is_missing(fd)) {
		if (access("/sys/module/sonde/initstate", F_OK) &&
		    load_module(diag, home))
			return -1;
		/* Someone else may be half way through loading it. */
		for (int ms = 0; ms < DEVICE_WAIT_MS; ms += 10) {
			if (ms)
				usleep(10000);
			fd = open(DEVICE, O_RDWR | O_CLOEXEC);
			if (!is_missing(fd))
				break;
		}
	}
	if (fd < 0)
		explain_open(diag, errno);
	return fd;
}
