/* SPDX-License-Identifier: GPL-2.0 */
/*
 * "--beside RECORDING,FD,PID" is how sonde-trace runs a script, and is not for
 * users. PID is the script's target, or 0. FD is a socket, on which this tool
 * sends a byte when the script is loaded, and starts it when one comes back. It
 * sends another once the probes are live.
 */
#ifndef SONDE_RUN_RECORDER_H
#define SONDE_RUN_RECORDER_H

#include "lang/run_options.h"

/* Reports a mistake and returns -1. */
int beside_parse(struct flag_parser *p, const char *text);
/* Without the flag these do nothing. The first is false if the recorder left. */
bool beside_await_turn(const struct flags *flags);
void beside_tell_live(const struct flags *flags);

#endif
