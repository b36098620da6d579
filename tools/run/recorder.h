/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The handshake with sonde-trace, which runs a script during a recording with the
 * internal flag "--recorder RECORDING,FD,PID". PID is the script's target, or 0.
 * FD is a socket. This tool sends a byte on it when the script is loaded, starts
 * the script when a byte comes back, and sends another once the probes are live.
 */
#ifndef SONDE_RUN_RECORDER_H
#define SONDE_RUN_RECORDER_H

#include "lang/run_options.h"

/* Without the flag these do nothing. The first is false if the recorder left. */
bool recorder_await_start(const struct run_options *options);
void recorder_report_live(const struct run_options *options);

#endif
