/* SPDX-License-Identifier: GPL-2.0 */
/* Records in, a script's output out. */
#ifndef SONDE_OUTPUT_PRINTER_H
#define SONDE_OUTPUT_PRINTER_H

#include "output/text/printer_state.h"
#include "uapi/record.h"

/* A record_fn. Fails with -EBADMSG if the record does not fit its format. */
int printer_record(void *printer, const struct sonde_record *record);
void printer_free(struct printer *printer);

/*
 * A snapshot waits for its orders, so a later reader would need its records.
 * They come together: after a read that took all, the orders have been dropped.
 */
bool printer_is_mid_table(const struct printer *printer);

/* Reads now what would hold up the first stack while the rings fill. */
void printer_prepare(struct printer *printer);

#endif
