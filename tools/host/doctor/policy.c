// SPDX-License-Identifier: GPL-2.0
/* Checks of the policies that restrict modules, such as lockdown. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "host/doctor/checks.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"
#define SECURE_BOOT                             \
	"/sys/firmware/efi/efivars/SecureBoot-" \
	"8be4df61-93ca-11d2-aa0d-00e098032b8c"
#define NEW_KEY \
	"openssl req -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=sonde/ -keyout KEY.priv -outform DER -out KEY.der"
#define ENROL_KEY \
	"run 'mokutil --import %s', reboot, and confirm the key at the console"
#define DKMS_KEY "/var/lib/dkms/mok.pub"

static const char *boot_setting(struct host *host, const char *name)
{
	return host_setting(host, host_line(host, "/proc/cmdline"), name);
}

struct finding check_loading(struct host *host)
{
	const char *blacklist = boot_setting(host, "module_blacklist") ?: "";
	uint32_t disabled = 0;

	file_read_number("/proc/sys/kernel/modules_disabled", &disabled);
	if (disabled)
		return found_load_failure(
			host,
			"only a reboot undoes that; first name sonde in /etc/modules-load.d/sonde.conf, so that it is loaded earlier",
			"kernel.modules_disabled is set, so no module can be loaded");
	if (strstr(host_printf(host, ",%s,", blacklist), ",sonde,"))
		return found_load_failure(
			host, "take it off that list, and reboot",
			"module_blacklist on the kernel's command line names sonde");
	return found_ok(host, "the kernel allows modules to be loaded");
}

/* An EFI variable is four bytes of attributes, and then its value. */
static bool has_secure_boot(void)
{
	int fd = open(SECURE_BOOT, O_RDONLY | O_CLOEXEC);
	char variable[5];
	bool on = fd >= 0 && read(fd, variable, sizeof(variable)) > 4 &&
		  variable[4];

	if (fd >= 0)
		close(fd);
	return on;
}

struct finding check_secure_boot(struct host *host)
{
	if (has_secure_boot())
		return found_ok(host, "on");
	if (access("/sys/firmware/efi", F_OK))
		return found_ok(host, "off: this host did not boot by EFI");
	if (access(SECURE_BOOT, R_OK))
		return found_skipped(
			host,
			"cannot tell: the EFI variable SecureBoot cannot be read");
	return found_ok(host, "off");
}

/* "none", "integrity" or "confidentiality"; NULL if it cannot be determined. */
static const char *lockdown_level(struct host *host)
{
	char *levels = host_line(host, LOCKDOWN);

	strsep(&levels, "[");
	return strsep(&levels, "]") ?: boot_setting(host, "lockdown");
}

struct finding check_lockdown(struct host *host)
{
	const char *level = lockdown_level(host);

	if (!level && access("/sys/kernel/security/lsm", F_OK))
		return found_skipped(host,
				     "cannot tell: securityfs is not mounted");
	if (!level || !strcmp(level, "none"))
		return found_ok(host, "none");
	if (!strcmp(level, "integrity"))
		return found_ok(
			host, "integrity, which only requires a signed module");
	return found_warning(
		host, "to trace the kernel too, boot with lockdown=integrity",
		"lockdown (%s) leaves only system calls and user programs to trace",
		level);
}

struct requirement {
	const char *by; /* what requires a signature, or NULL */
	const char *workaround;
};

static struct requirement signature_requirement(struct host *host)
{
	const char *enforced =
		host_line(host, "/sys/module/module/parameters/sig_enforce");
	const char *level = lockdown_level(host);
	struct requirement requirement = { NULL, "boot without lockdown" };

	if (enforced && *enforced == 'Y') {
		requirement.by = "module.sig_enforce";
		requirement.workaround =
			"boot without module.sig_enforce=1, on a kernel without CONFIG_MODULE_SIG_FORCE";
	} else if (level && strcmp(level, "none") != 0) {
		requirement.by = host_printf(host, "lockdown (%s)", level);
	} else if (host->load_log && strstr(host->load_log, "Lockdown: ")) {
		requirement.by = "lockdown";
	}
	/* Distributions' kernels enable both of those under Secure Boot. */
	if (requirement.by && has_secure_boot()) {
		requirement.by = "Secure Boot";
		requirement.workaround = "turn Secure Boot off in the firmware";
	}
	return requirement;
}

static struct finding check_signer(struct host *host,
				   struct requirement requirement)
{
	const char *signer = host->file.signer;
	const char *key = strstr(signer, "DKMS") ? DKMS_KEY : "KEY.der";
	const char *keys = file_read(&host->arena, "/proc/keys");
	bool known = keys && strstr(keys, signer);
	bool rejected = host->load_error == EKEYREJECTED ||
			(host->load_log && strstr(host->load_log, "Lockdown"));

	if (known && !rejected)
		return found_ok(host, "by '%s', whose key the kernel has",
				signer);
	if (known)
		return found_failure(
			host,
			"install the module again, in case it was changed after signing\n"
			"or sign it with a key that is trusted for modules, not only for booting",
			"the kernel has the key of '%s', but rejects the module's signature",
			signer);
	/* Only root can see the kernel's own keys. */
	if (!rejected && (!keys || !strstr(keys, ".builtin_trusted_keys")))
		return found_skipped(
			host,
			"by '%s'; only root can tell if the kernel trusts that key",
			signer);
	return found_load_failure(
		host,
		host_printf(host, ENROL_KEY "\nor %s", key,
			    requirement.workaround),
		"%s requires a trusted signature, and the module's key, '%s', is not enrolled",
		requirement.by, signer);
}

/* The headers' sign-file can sign only an uncompressed module. */
static const char *sign_hint(struct host *host)
{
	const char *path = host->file.path, *release = host->system.release;
	const char *program = host_printf(
		host, "/lib/modules/%s/build/scripts/sign-file", release);

	if (!access(program, X_OK) && !strcmp(strrchr(path, '.'), ".ko"))
		return host_printf(host,
				   "sign it: %s sha256 KEY.priv KEY.der %s",
				   program, path);
	return host_printf(
		host,
		"install a signed one, from 'make deb-module KVER=%s SIGN_KEY=KEY.priv SIGN_CERT=KEY.der'",
		release);
}

struct finding check_signature(struct host *host)
{
	struct requirement requirement = signature_requirement(host);
	const struct module_file *file = &host->file;

	if (!requirement.by && check_lockdown(host).verdict == VERDICT_SKIPPED)
		return found_skipped(host,
				     "none is required, unless by lockdown");
	if (!requirement.by)
		return found_ok(host, "none is required");
	if (!file->release)
		return found_skipped(host, "%s requires one", requirement.by);
	if (file->signer)
		return check_signer(host, requirement);
	return found_load_failure(
		host,
		host_printf(host,
			    "%s\nif you have no key, make one: " NEW_KEY
			    "\nif the key is new, " ENROL_KEY "\nor %s",
			    sign_hint(host), "KEY.der", requirement.workaround),
		"%s requires a signed module, and this one is unsigned",
		requirement.by);
}
