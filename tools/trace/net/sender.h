/* SPDX-License-Identifier: GPL-2.0 */
/* record -N */
#ifndef SONDE_TRACE_NET_SENDER_H
#define SONDE_TRACE_NET_SENDER_H

#include "trace/record/recording.h"

/* Runs an open recording into its listener. Reports a failure and returns -1. */
int sender_record(struct recording *recording);

#endif
