/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a session supplied with unwind tables.
 *
 * The pool's size is fixed when the program is loaded, so the tables of the
 * files that are known by then are made first, and the pool is cut to fit them
 * with room to spare. The module asks for the rest as they turn up. A table is
 * never taken back, so files that no stack has needed yet get only a share.
 */
#ifndef SONDE_SESSION_UNWIND_LOADER_H
#define SONDE_SESSION_UNWIND_LOADER_H

#include "base/map.h"
#include "host/process/child.h"
#include "session/session.h"
#include "session/settings.h"

struct planned_table {
	int fd; /* -1 for the vDSO */
	pid_t pid;
	struct cfi_table table;
};

/* A zeroed one is valid, and loads nothing. */
struct unwind_loader {
	struct arena arena;
	struct session *session;
	pid_t target; /* 0 for the whole host */
	const char *cgroup; /* with no target, its files come first; or NULL */
	struct arena plan_arena;
	VEC(struct planned_table) plan;
	struct map files;
	/* Kept open for containers, which may end before the report. */
	VEC(int) debug_files;
	bool size_given; /* the pool's size is the user's choice */
	uint64_t planned, pool, used; /* in bytes */
	uint64_t prefetch_limit; /* for the tables that no stack has needed yet */
	unsigned int tables; /* in the pool */
	unsigned int unloaded; /* files that were needed and found no room */
	uint64_t unloaded_bytes;
};

/*
 * Before the load. The target is @child if it has been forked, or else @pid, or
 * with 0 the whole host. Sets @loader->pool.
 */
void unwind_loader_plan(struct unwind_loader *loader,
			const struct program *program,
			const struct settings *settings,
			const struct child *child, pid_t pid);
/* The part of the pool that is only taken if memory is plentiful, and a cap on it. */
uint64_t unwind_loader_optional(const struct unwind_loader *loader);
void unwind_loader_limit(struct unwind_loader *loader, uint64_t optional);
/* After a load that was too large without that: whether a smaller pool is worth a try. */
bool unwind_loader_shrink(struct unwind_loader *loader,
			  const struct sonde_estimate *estimate);
/* Between the load and the start. */
void unwind_loader_start(struct unwind_loader *loader, struct session *session);
/* Answers the module's requests, but returns soon even if there are more. */
void unwind_loader_serve(struct unwind_loader *loader);
/* Answers them until the session stops. */
void unwind_loader_follow(struct unwind_loader *loader);
/* Once the session has stopped: counts the last files that found no room. */
void unwind_loader_finish(struct unwind_loader *loader);
void unwind_loader_free(struct unwind_loader *loader);

/* Loads the file's table now, if it has none, before @fd is gone for good. */
void unwind_loader_offer(struct unwind_loader *loader, uint32_t number, int fd);
/* If another process loads the tables: reads only what the symbolizer needs. */
void unwind_loader_inspect(struct unwind_loader *loader, uint32_t number,
			   int fd);
/* A process that has mapped the file, or 0. */
pid_t unwind_loader_mapper(struct unwind_loader *loader, uint32_t number);
/* A new descriptor for the debug file that was kept for the file, or -1. */
int unwind_loader_debug_file(struct unwind_loader *loader, uint32_t number);
/* Whether @frame is where a signal handler returns to. */
bool unwind_loader_is_signal_return(struct unwind_loader *loader,
				    uint64_t frame);
/* Whether the table of its file is known, and has no rule for @frame. */
bool unwind_loader_lacks_cfi(struct unwind_loader *loader, uint64_t frame);

#endif
