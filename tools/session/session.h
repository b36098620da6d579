/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One open /dev/sonde; uapi/sonde.h gives the order of the calls. Calls return 0
 * or a negative errno, and leave the explaining to the caller.
 */
#ifndef SONDE_SESSION_SESSION_H
#define SONDE_SESSION_SESSION_H

#include "base/diag.h"
#include "compiler/ir/program.h"
#include "object/cfi/cfi.h"
#include "session/rings.h"

struct session {
	struct arena arena;
	int fd;
	const char *home;
	struct sonde_info info;
	const struct program *program;
	struct sonde_load load; /* with the memory estimate, and why it failed */
	struct sonde_cost *array_costs;
	struct sonde_status status; /* as of the last session_read() */
	bool stopped;
	struct rings rings;
};

/*
 * Opens /dev/sonde, and first loads the module if need be: the one in
 * @home/RELEASE, or else the installed one. Unlike the rest, it reports a failure.
 */
int session_open(struct session *session, struct diag *diag, const char *home);
/* Also for a zeroed session, or one that failed to open. */
void session_close(struct session *session);

/* @request has every input except the tables. */
int session_load(struct session *session, const struct program *program,
		 const struct sonde_load *request);
int session_start(struct session *session);
int session_stop(struct session *session);
int session_finish(struct session *session);
int session_forget(struct session *session);

/* These three take a session that is open, and not loaded. */
/* Moves @info on from the one that it holds, or from 0. False at the end. */
bool session_next(struct session *device, struct sonde_session_info *info);
/* Opens @session on the one that @info describes, as its reader or not. */
int session_join(struct session *device, const struct sonde_session_info *info,
		 bool read, struct session *session);
/* Returns how many were still running, or a negative errno. */
int session_stop_all(struct session *device);

/* The bytes are in the session's arena. */
int session_metadata(struct session *session, size_t size,
		     const void **metadata);
int session_global(struct session *session, uint32_t index, int64_t *value);
/* How many values found no room in a variable so far; 0 if that is unknown. */
uint64_t session_variable_drops(struct session *session);
int session_status(struct session *session);
/* Updates the status, and hands over the records that are due. */
int session_read(struct session *session, record_fn *take, void *context);
/* The next run-time error that the script did not catch, if there is one. */
bool session_fault(struct session *session, struct sonde_error *fault);
/* One for each probe of the program, or NULL. */
const struct sonde_probe_status *session_probes(struct session *session);
/* Opens the file that user frames call @file. Without @keep, the module drops it. */
int session_file(struct session *session, uint32_t file, bool keep);
/* The reverse: the number that frames in @fd will have. */
int session_file_number(struct session *session, int fd);
/* The next file that lacks an unwind table, if there is one. */
bool session_unwind_request(struct session *session,
			    struct sonde_unwind_request *request);
int session_load_unwind_table(struct session *session, uint32_t file,
			      const struct cfi_table *table);

/* Its errors are only counted, and end nothing. */
static inline bool session_suppresses_errors(const struct session *session)
{
	return session->load.limits.maxerrors == UINT32_MAX;
}

#endif
