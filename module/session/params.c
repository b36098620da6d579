// SPDX-License-Identifier: GPL-2.0
/* The module's parameters: sessions' defaults, and the limits on all sessions. */
#define pr_fmt(format) KBUILD_MODNAME ": " format

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sizes.h>

#include "runtime/quota.h"
#include "session/session.h"

#define PARAMETER(name, value, text)    \
	static uint name = (value);     \
	module_param(name, uint, 0444); \
	MODULE_PARM_DESC(name, text)

PARAMETER(maxmapentries, 0,
	  "Default for the entries in an array (0: as many as memory allows)");
PARAMETER(maxstringlen, SONDE_DEFAULT_MAXSTRINGLEN,
	  "Default for the bytes in a string");
PARAMETER(maxaction, 0,
	  "Default for the statements in one hit (0: the tool's default)");
PARAMETER(maxbacktrace, SONDE_DEFAULT_MAXBACKTRACE,
	  "Default for the frames in a stack");
PARAMETER(buffer_kb, SONDE_DEFAULT_BUFFER_KB,
	  "Default for each CPU's output ring, in KiB; a power of two");
PARAMETER(max_sessions, 16, "Most sessions at once");
PARAMETER(max_memory_mb, 0,
	  "Most memory for all sessions together, in MiB (default: RAM / 20)");
PARAMETER(
	member_memory_mb, 32,
	"Most memory for one unprivileged user, over all their sessions, in MiB");

static bool fast_unwind = true;
module_param(fast_unwind, bool, 0644);
MODULE_PARM_DESC(
	fast_unwind,
	"Whether new sessions cache the rules for unwinding kernel stacks");

#define NO_GROUP "none"

static int set_group(const char *text, const struct kernel_param *parameter)
{
	kgid_t group = INVALID_GID;
	gid_t number;

	if (!kstrtou32(text, 10, &number))
		group = make_kgid(&init_user_ns, number);
	if (!gid_valid(group) && !sysfs_streq(text, NO_GROUP)) {
		pr_err("group must be " NO_GROUP
		       " or a number, as 'getent group NAME' shows it\n");
		return -EINVAL;
	}
	sonde_group = group;
	return 0;
}

static int get_group(char *text, const struct kernel_param *parameter)
{
	if (!gid_valid(sonde_group))
		return sysfs_emit(text, NO_GROUP "\n");
	return sysfs_emit(text, "%u\n", from_kgid(&init_user_ns, sonde_group));
}

module_param_call(group, set_group, get_group, NULL, 0444);
MODULE_PARM_DESC(
	group,
	"The gid whose members may trace their own processes (default: none)");

static int set_overload(const char *text, const struct kernel_param *parameter)
{
	int err = param_set_uint_minmax(text, parameter, 1, 100);

	if (err)
		pr_err("overload_percent must be from 1 to 100\n");
	return err;
}

module_param_call(overload_percent, set_overload, param_get_uint,
		  &sonde_overload_percent, 0644);
MODULE_PARM_DESC(
	overload_percent,
	"Most of a CPU that tracing may take for a second; 100 is no limit");

static int __init check_parameters(void)
{
#define RANGE(name, least, most)         \
	{                                \
#name, name, least, most \
	}
	const struct {
		const char *name;
		uint value, least, most;
	} ranges[] = {
		RANGE(maxmapentries, 0, SONDE_MAX_ROWS),
		RANGE(maxstringlen, SONDE_STRING_UNIT, SONDE_MAX_STRING),
		RANGE(maxaction, 0, SONDE_MAX_ACTION),
		RANGE(maxbacktrace, 1, SONDE_MAX_FRAMES),
		RANGE(buffer_kb, SONDE_MIN_RING / SZ_1K,
		      SONDE_MAX_RING / SZ_1K),
		RANGE(max_sessions, 1, 4096),
		RANGE(member_memory_mb, 1, SZ_1M),
	};
#undef RANGE
	uint i;

	for (i = 0; i < ARRAY_SIZE(ranges); i++) {
		if (ranges[i].value >= ranges[i].least &&
		    ranges[i].value <= ranges[i].most)
			continue;
		pr_err("%s is %u, and must be from %u to %u\n", ranges[i].name,
		       ranges[i].value, ranges[i].least, ranges[i].most);
		return -EINVAL;
	}
	if (!is_power_of_2(buffer_kb)) {
		pr_err("buffer_kb is %u, and must be a power of two\n",
		       buffer_kb);
		return -EINVAL;
	}
	return 0;
}

int __init sonde_params_init(void)
{
	int err = check_parameters();

	if (err)
		return err;
	if (!max_memory_mb)
		max_memory_mb =
			DIV_ROUND_UP(totalram_pages() * PAGE_SIZE / 20, SZ_1M);
	sonde_quotas_init((u64)max_memory_mb * SZ_1M,
			  (u64)member_memory_mb * SZ_1M, max_sessions);
	return 0;
}

void sonde_get_info(struct sonde_info *info)
{
	*info = (struct sonde_info){
		.version = SONDE_VERSION,
		.abi = SONDE_ABI,
		.maxmapentries = maxmapentries ?: SONDE_DEFAULT_MAXMAPENTRIES,
		.maxstringlen = maxstringlen,
		.maxaction = maxaction ?: SONDE_DEFAULT_MAXACTION,
		.maxbacktrace = maxbacktrace,
		.buffer_kb = buffer_kb,
		.hz = HZ,
		.overload_percent = READ_ONCE(sonde_overload_percent),
		.unset = (maxmapentries ? 0 : SONDE_UNSET_MAXMAPENTRIES) |
			 (maxaction ? 0 : SONDE_UNSET_MAXACTION),
	};
}

u32 sonde_max_sessions(void)
{
	return max_sessions;
}

bool sonde_fast_unwind(void)
{
	return READ_ONCE(fast_unwind);
}
