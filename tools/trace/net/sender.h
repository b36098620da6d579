/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's side of 'record -N'. */
#ifndef SONDE_TRACE_NET_SENDER_H
#define SONDE_TRACE_NET_SENDER_H

#include "trace/record/recording.h"

/*
 * Runs an open recording, and sends it to its listener. Reports an error and
 * returns -1.
 */
int sender_record(struct recording *recording);

#endif
