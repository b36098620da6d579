// SPDX-License-Identifier: GPL-2.0
/* Checks of the running kernel: its configuration, BTF, tracefs and symbols. */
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

/* packaging/check-kernel requires the same before the module is built. */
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
		return found_load_failure(
			host, "boot Linux " OLDEST_KERNEL " or later",
			"Linux %s is too old for the module", release);
	if (!config)
		return found_skipped(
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
		return found_ok(
			host, "Linux %s has every option that the module needs",
			release);
	return found_load_failure(
		host,
		"boot your distribution's stock kernel, or build this one again with those settings",
		"the module needs%s, but Linux %s was built otherwise",
		wrong.data, release);
}

struct finding check_btf(struct host *host)
{
	if (!access("/sys/kernel/btf/vmlinux", R_OK))
		return found_ok(host, "the kernel has BTF type information");
	return found_warning(
		host, KERNEL_BTF_HINT,
		"the kernel has no BTF, so scripts cannot use $PARAM or @cast on kernel data");
}

struct finding check_tracefs(struct host *host)
{
	struct kernel *kernel = kernel_new(NULL);
	bool readable = kernel_has_tracefs(kernel);
	bool denied = !readable && access("/sys/kernel/tracing/events", X_OK) &&
		      errno == EACCES;

	kernel_free(kernel);
	if (readable)
		return found_ok(host, "mounted");
	if (denied)
		return found_skipped(
			host,
			"mounted, but you may not read it; the arguments of system calls come from a built-in table");
	return found_warning(
		host, KERNEL_TRACEFS_HINT,
		"tracefs is not mounted, so the arguments of system calls come from a built-in table, which may lack new calls");
}

struct finding check_kallsyms(struct host *host)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	bool has_addresses = false;
	char line[1024];

	if (!file)
		return found_warning(host,
				     "boot a kernel that has CONFIG_KALLSYMS",
				     "cannot read /proc/kallsyms: %s",
				     strerror(errno));
	for (int i = 0;
	     i < SYMBOLS_TO_SAMPLE && fgets(line, sizeof(line), file); i++)
		has_addresses |= line[strspn(line, "0")] != ' ';
	fclose(file);
	if (has_addresses)
		return found_ok(host, "/proc/kallsyms has addresses");
	if (geteuid())
		return found_skipped(
			host, "only root can see the kernel's addresses");
	return found_warning(
		host, KERNEL_KPTR_HINT,
		"/proc/kallsyms hides addresses, so kernel functions cannot be probed or named");
}

struct finding check_kprobes(struct host *host)
{
	const char *state = host_line(host, KPROBES_SWITCH);

	if (!state)
		return found_skipped(
			host, "cannot tell without reading " KPROBES_SWITCH);
	if (strcmp(state, "0"))
		return found_ok(host, "switched on");
	return found_warning(
		host, "write 1 to " KPROBES_SWITCH,
		"kprobes are switched off, so return probes, probes inside functions, process.begin, process.end and user stacks are refused");
}
