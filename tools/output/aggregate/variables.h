/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Prints the current value of a script's global, in the form that is used at
 * exit.
 */
#ifndef SONDE_OUTPUT_AGGREGATE_VARIABLES_H
#define SONDE_OUTPUT_AGGREGATE_VARIABLES_H

#include "output/text/printer_state.h"
#include "session/session.h"

/* Rows go from the largest value down. Returns 0 or a negative errno. */
int variable_print(struct printer *printer, struct session *session,
		   const struct program_variable *variable);

#endif
