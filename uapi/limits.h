/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* Defaults, and the sizes past which a program is refused. */
#ifndef _UAPI_SONDE_LIMITS_H
#define _UAPI_SONDE_LIMITS_H

#include "arch/numbers.h"

/*
 * Module parameters can change these six; SONDE_IOC_INFO has the result. Unless
 * somebody gives MAXMAPENTRIES or MAXACTION, the tool asks for more than this.
 */
#define SONDE_DEFAULT_MAXMAPENTRIES 2048
#define SONDE_DEFAULT_MAXSTRINGLEN 512
#define SONDE_DEFAULT_MAXACTION 1000
#define SONDE_DEFAULT_MAXBACKTRACE 20
#define SONDE_DEFAULT_BUFFER_KB 256
#define SONDE_DEFAULT_OVERLOAD 50 /* percent of a CPU */

#define SONDE_DEFAULT_MAXNESTING 10
#define SONDE_DEFAULT_MAXSKIPPED 100
#define SONDE_DEFAULT_MAXERRORS 0

/* Begin, end and error handlers get this many times MAXACTION. */
#define SONDE_CONTROL_ACTIONS 10

#define SONDE_MAX_ROWS (1 << 26) /* in one array */
#define SONDE_MAX_STRING (1 << 16) /* bytes, with the NUL */
#define SONDE_MAX_FRAMES 1024 /* in one stack */
#define SONDE_MAX_ACTION (1 << 30)
#define SONDE_MAX_NESTING 1024
#define SONDE_MIN_RING (1 << 12) /* bytes */
#define SONDE_MAX_RING (1 << 30)
#define SONDE_MAX_SCRATCH (1 << 20) /* bytes */

#define SONDE_MAX_INSNS (1 << 20)
#define SONDE_MAX_OPERANDS (1 << 22)
#define SONDE_MAX_FUNCTIONS (1 << 14)
#define SONDE_MAX_SLOTS (1 << 20)
#define SONDE_MAX_FUNCTION_SLOTS 2048
#define SONDE_MAX_CONSTANTS (1 << 20) /* numbers; texts likewise */
#define SONDE_MAX_CHARS (1 << 25)
#define SONDE_MAX_GLOBALS (1 << 14)
#define SONDE_MAX_ARRAYS (1 << 12)
#define SONDE_MAX_PROBES (1 << 18)
#define SONDE_MAX_METADATA (1 << 28) /* bytes */
#define SONDE_MAX_TIMERS 1024 /* probes; samplers and perf events likewise */

#define SONDE_MAX_KEYS 16 /* columns in an array's key */
#define SONDE_MAX_WALKS 16 /* over one array at once */
#define SONDE_MAX_BUCKETS 4096 /* in one histogram */
#define SONDE_MAX_VALUES 64 /* in one record, or passed to one function */
#define SONDE_MAX_ARGS 12 /* of a probe */
#define SONDE_MAX_ACTIVE (1 << 16) /* pending returns of one probe */
#define SONDE_MIN_PERIOD_NS 100000 /* of a timer */
#define SONDE_MAX_MAPPINGS (1 << 22)
#define SONDE_MAX_FILES (1 << 20)
#define SONDE_MAX_UNWIND_BYTES (1 << 30)
#define SONDE_MAX_PROBED_FILES \
	4096 /* and probes on processes' starts or ends */

#endif
