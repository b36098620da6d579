/* SPDX-License-Identifier: GPL-2.0 */
/* The separate file that holds what was stripped from a binary. */
#ifndef SONDE_HOST_PROCESS_DEBUGFILE_H
#define SONDE_HOST_PROCESS_DEBUGFILE_H

#include <libelf.h>
#include <sys/types.h>

#define DEBUG_ROOT "/usr/lib/debug"

/*
 * Opens the debug file of @elf, unless @elf still has the wanted @section itself.
 * Searches by build id, then by .gnu_debuglink near @path (which may be NULL),
 * under our root and then that of @pid (which may be 0). The file must have the
 * same id, or the link's checksum. Returns a descriptor or -1.
 */
int debugfile_open(Elf *elf, const char *section, const char *path, pid_t pid);
/*
 * If @fd is stripped and @pid has a root of its own, opens the debug file there
 * now, since that root may be gone when symbols are needed. Otherwise gives -1.
 */
int debugfile_keep(int fd, pid_t pid);

#endif
