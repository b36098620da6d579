// SPDX-License-Identifier: GPL-2.0
/* What the running kernel was built with, and what it shows of itself. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "arch/arch.h"
#include "base/vec.h"
#include "host/doctor/checks.h"
#include "host/kernel/kconfig.h"
#include "host/kernel/kernel.h"

/* The first few symbols are per-CPU offsets, which may truly be 0. */
#define SYMBOLS_TO_SAMPLE 64

#define OLDEST_KERNEL "6.1"
#define KPROBES_SWITCH "/sys/kernel/debug/kprobes/enabled"

/* packaging/check-kernel asks the same of a kernel that is to be built for. */
static const struct {
	const char *name;
	bool wanted;
} options[] = {
	{ arch_kconfig, true },
	{ "MODULES", true },
	{ "KPROBES", true },
	{ "KRETPROBES", true },
	{ "UPROBES", true },
	{ "TRACEPOINTS", true },
	{ "PERF_EVENTS", true },
	{ "BPF", true },
	{ "DYNAMIC_FTRACE_WITH_REGS", true },
	{ "CFI_CLANG", false },
	{ "CFI", false },
};

struct finding check_config(struct host *host)
{
	const char *release = host->system.release;
	const char *config = kconfig_find(&host->arena, "", release);
	struct buffer wrong = {};

	if (strverscmp(release, OLDEST_KERNEL) < 0)
		return found_obstacle(host,
				      "boot Linux " OLDEST_KERNEL " or later",
				      "Linux %s is too old for the module",
				      release);
	if (!config)
		return found_moot(
			host,
			"cannot tell: there is no /proc/config.gz or /boot/config-%s",
			release);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		if (!kconfig_value(&host->arena, config, options[i].name) ==
		    options[i].wanted)
			buffer_printf(&host->arena, &wrong, " CONFIG_%s=%c",
				      options[i].name,
				      options[i].wanted ? 'y' : 'n');
	if (!wrong.length)
		return found_ok(host, "Linux %s has all that the module needs",
				release);
	return found_obstacle(
		host,
		"boot your distribution's stock kernel, or build this one again with those settings",
		"the module needs%s, unlike Linux %s", wrong.data, release);
}

struct finding check_btf(struct host *host)
{
	if (!access("/sys/kernel/btf/vmlinux", R_OK))
		return found_ok(host, "the kernel describes its types");
	return found_warning(
		host, KERNEL_BTF_HINT,
		"the kernel has no BTF, so scripts get no $PARAM or @cast in it");
}

struct finding check_tracefs(struct host *host)
{
	struct kernel *kernel = kernel_new(NULL);
	bool readable = kernel_has_tracefs(kernel);
	bool closed = !readable && access("/sys/kernel/tracing/events", X_OK) &&
		      errno == EACCES;

	kernel_free(kernel);
	if (readable)
		return found_ok(host, "mounted");
	if (closed)
		return found_moot(
			host,
			"mounted, but closed to you; your scripts get no names for system calls' arguments");
	return found_warning(
		host, KERNEL_TRACEFS_HINT,
		"tracefs is not mounted, so system calls' arguments have no names");
}

struct finding check_kallsyms(struct host *host)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	bool shown = false;
	char line[1024];

	if (!file)
		return found_warning(host,
				     "boot a kernel that has CONFIG_KALLSYMS",
				     "cannot read /proc/kallsyms: %s",
				     strerror(errno));
	for (int i = 0;
	     i < SYMBOLS_TO_SAMPLE && fgets(line, sizeof(line), file); i++)
		shown |= line[strspn(line, "0")] != ' ';
	fclose(file);
	if (shown)
		return found_ok(host, "/proc/kallsyms has addresses");
	if (geteuid())
		return found_moot(host, "the kernel's addresses are for root");
	return found_warning(
		host, KERNEL_KPTR_HINT,
		"/proc/kallsyms hides addresses, so kernel functions cannot be probed or named");
}

struct finding check_kprobes(struct host *host)
{
	const char *state = host_line(host, KPROBES_SWITCH);

	if (!state)
		return found_moot(
			host, "cannot tell without reading " KPROBES_SWITCH);
	if (strcmp(state, "0"))
		return found_ok(host, "switched on");
	return found_warning(
		host, "write 1 to " KPROBES_SWITCH,
		"kprobes are switched off, so return probes, probes inside functions, process.begin, process.end and user stacks are refused");
}
