// SPDX-License-Identifier: GPL-2.0
/* What the kernel has been told to refuse. */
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
#define DKMS_KEY "/var/lib/dkms/mok.pub"

static const char *boot_setting(struct host *host, const char *name)
{
	return host_setting(host, host_line(host, "/proc/cmdline"), name);
}

struct finding check_loading(struct host *host)
{
	const char *banned = boot_setting(host, "module_blacklist") ?: "";
	uint32_t disabled = 0;

	file_read_number("/proc/sys/kernel/modules_disabled", &disabled);
	if (disabled)
		return found_obstacle(
			host,
			"only a reboot undoes that; first name sonde in /etc/modules-load.d/sonde.conf, so that it is loaded earlier",
			"kernel.modules_disabled is set, so no module can be loaded");
	if (strstr(words(host, ",%s,", banned), ",sonde,"))
		return found_obstacle(
			host, "take it off that list, and reboot",
			"module_blacklist on the kernel's command line names sonde");
	return found_ok(host, "the kernel takes modules");
}

/* An EFI variable is four bytes of attributes, and then its value. */
static bool has_secure_boot(void)
{
	int fd = open(SECURE_BOOT, O_RDONLY | O_CLOEXEC);
	unsigned char variable[5] = {};

	if (fd < 0)
		return false;
	if (read(fd, variable, sizeof(variable)) < 0)
		variable[4] = 0;
	close(fd);
	return variable[4];
}

struct finding check_secure_boot(struct host *host)
{
	if (has_secure_boot())
		return found_ok(host, "on");
	if (access("/sys/firmware/efi", F_OK))
		return found_ok(host, "off: this host did not boot by EFI");
	if (access(SECURE_BOOT, R_OK))
		return found_moot(host, "cannot tell: no EFI variable says");
	return found_ok(host, "off");
}

/* "none", "integrity" or "confidentiality"; NULL if there is no telling. */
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
		return found_moot(host,
				  "cannot tell: securityfs is not mounted");
	if (!level || !strcmp(level, "none"))
		return found_ok(host, "none");
	if (!strcmp(level, "integrity"))
		return found_ok(
			host, "integrity, which only asks for a signed module");
	return found_warning(
		host, "to trace the kernel too, boot with lockdown=integrity",
		"lockdown (%s) leaves only system calls and user programs to trace",
		level);
}

struct demand {
	const char *by; /* what asks for a signature, or NULL */
	const char *way_round;
};

static struct demand signature_demand(struct host *host)
{
	const char *enforced =
		host_line(host, "/sys/module/module/parameters/sig_enforce");
	const char *level = lockdown_level(host);
	struct demand demand = {};

	if (level && strcmp(level, "none") != 0)
		demand = (struct demand){ words(host, "lockdown (%s)", level),
					  "boot without lockdown" };
	else if (host->load_log && strstr(host->load_log, "Lockdown: "))
		demand = (struct demand){ "lockdown", "boot without lockdown" };
	if (enforced && *enforced == 'Y')
		demand = (struct demand){
			"module.sig_enforce",
			"boot without module.sig_enforce=1, on a kernel without CONFIG_MODULE_SIG_FORCE"
		};
	/* Distributions' kernels turn both on for it; others turn on neither. */
	if (demand.by && has_secure_boot())
		demand = (struct demand){
			"Secure Boot", "turn Secure Boot off in the firmware"
		};
	return demand;
}

static const char *enrol(struct host *host, const char *key)
{
	return words(
		host,
		"run 'mokutil --import %s', reboot, and confirm the key at the console",
		key);
}

static struct finding check_signer(struct host *host, struct demand demand)
{
	const char *signer = host->file.signer;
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
	/* Only root is shown the kernel's own keys. */
	if (!rejected && (!keys || !strstr(keys, ".builtin_trusted_keys")))
		return found_moot(
			host,
			"by '%s'; only root can tell if the kernel trusts that key",
			signer);
	return found_obstacle(
		host,
		words(host, "%s\nor %s",
		      enrol(host,
			    strstr(signer, "DKMS") ? DKMS_KEY : "KEY.der"),
		      demand.way_round),
		"%s demands a trusted signature, and the module's key, '%s', is not enrolled",
		demand.by, signer);
}

/* A signature goes inside any compression, by a program from the headers. */
static const char *sign(struct host *host)
{
	const char *path = host->file.path, *release = host->system.release;
	const char *program =
		words(host, "/lib/modules/%s/build/scripts/sign-file", release);

	if (!access(program, X_OK) && !strcmp(strrchr(path, '.'), ".ko"))
		return words(host, "sign it: %s sha256 KEY.priv KEY.der %s",
			     program, path);
	return words(
		host,
		"install a signed one, from 'make deb-module KVER=%s SIGN_KEY=KEY.priv SIGN_CERT=KEY.der'",
		release);
}

struct finding check_signature(struct host *host)
{
	struct demand demand = signature_demand(host);
	const struct module_file *file = &host->file;

	if (!demand.by && check_lockdown(host).verdict == VERDICT_MOOT)
		return found_moot(host, "none is demanded, unless by lockdown");
	if (!demand.by)
		return found_ok(host, "none is demanded");
	if (!file->release)
		return found_moot(host, "%s demands one", demand.by);
	if (file->signer)
		return check_signer(host, demand);
	return found_obstacle(
		host,
		words(host,
		      "%s\nif you have no key, make one: " NEW_KEY
		      "\nif the key is new, %s\nor %s",
		      sign(host), enrol(host, "KEY.der"), demand.way_round),
		"%s demands a signed module, and this one is unsigned",
		demand.by);
}
