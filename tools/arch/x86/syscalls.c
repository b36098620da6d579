// SPDX-License-Identifier: GPL-2.0
/* The system calls of x86-64, and those of the i386 programs that it runs. */
#include <string.h>

#include "arch/arch.h"
#include "base/embed.h"
#include "uapi/limits.h"

EMBED(prototypes, "tools/arch/x86/syscalls.txt");
EMBED(variables, "tools/arch/x86/syscall_variables.txt");

static const char *const names_64[SONDE_MAX_SYSCALLS] = {
#include "syscalls_64.h"
};

static const char *const names_32[SONDE_MAX_SYSCALLS] = {
#include "syscalls_32.h"
};

/*
 * These 32-bit calls take one pointer to all their arguments. They get the
 * kernel's names, so that probes on mmap and select do not match them.
 */
#define OLD_SELECT 82
#define OLD_MMAP 90

const char *const arch_socketcalls[] = {
	"socket",      "bind",	      "connect",    "listen",	  "accept",
	"getsockname", "getpeername", "socketpair", "send",	  "recv",
	"sendto",      "recvfrom",    "shutdown",   "setsockopt", "getsockopt",
	"sendmsg",     "recvmsg",     "accept4",    "recvmmsg",	  "sendmmsg",
	NULL,
};

const char *arch_syscall_name(unsigned int number, bool compat)
{
	if (number >= SONDE_MAX_SYSCALLS)
		return NULL;
	if (compat && (number == OLD_SELECT || number == OLD_MMAP))
		return number == OLD_MMAP ? "old_mmap" : "old_select";
	return compat ? names_32[number] : names_64[number];
}

const char *arch_syscall_prototypes(void)
{
	return prototypes;
}

const char *arch_syscall_variables(void)
{
	return variables;
}

const char *arch_compat_syscall_layout(const char *name)
{
	static const char *const layouts[][2] = {
		{ "clone", "01243" },	       { "fadvise64", "01+34" },
		{ "fadvise64_64", "01+3+5" },  { "fallocate", "012+4+" },
		{ "fanotify_mark", "012+45" }, { "ftruncate64", "01+" },
		{ "pread64", "0123+" },	       { "pwrite64", "0123+" },
		{ "readahead", "01+3" },       { "sync_file_range", "01+3+5" },
		{ "truncate64", "01+" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
		if (!strcmp(layouts[i][0], name))
			return layouts[i][1];
	return NULL;
}
