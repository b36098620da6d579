/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a session's records into the script's output. */
#ifndef SONDE_OUTPUT_PRINTER_H
#define SONDE_OUTPUT_PRINTER_H

#include "output/text/printer_state.h"
#include "uapi/record.h"

/* A record_fn. Fails with -EBADMSG if the record does not fit its format. */
int printer_record(void *printer, const struct sonde_record *record);
void printer_free(struct printer *printer);

/*
 * Whether a snapshot of an aggregation still waits for the request that uses
 * it. A later reader of the rings would then need the snapshot's records too.
 * The two arrive together, so if this is true after a read that emptied the
 * rings, the request was dropped.
 */
bool printer_is_mid_table(const struct printer *printer);

/* Loads kernel symbols now, so the first stack does not stall the reader. */
void printer_prepare(struct printer *printer);

#endif
