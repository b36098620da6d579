/* SPDX-License-Identifier: GPL-2.0 */
/* The separate file that holds what was stripped from a binary. */
#ifndef SONDE_HOST_PROCESS_DEBUGFILE_H
#define SONDE_HOST_PROCESS_DEBUGFILE_H

#include <libelf.h>
#include <sys/types.h>

/*
 * Looks by build id, then by .gnu_debuglink near @path (which may be NULL), here
 * and under the root of @pid (which may be 0). The file must have the same id,
 * or the link's checksum. Returns a descriptor or -1.
 */
int debugfile_open(Elf *elf, const char *path, pid_t pid);
/*
 * For a file whose symbols will be read when @pid, and its root, may be gone: the
 * debug file that only that root has, if @fd is stripped. Or else -1.
 */
int debugfile_keep(int fd, pid_t pid);

#endif
