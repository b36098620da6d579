/* SPDX-License-Identifier: GPL-2.0 */
/* A script's output as JSON. docs/formats.md has the objects. */
#ifndef SONDE_OUTPUT_EXPORT_JSON_LINES_H
#define SONDE_OUTPUT_EXPORT_JSON_LINES_H

#include "output/text/printer_state.h"

/* From now on, records and rows come out as JSON. */
void json_lines_start(struct printer *printer);
/* Starts an object with a record's @time, or the present time if that is 0. */
void json_lines_begin(struct printer *printer, const char *type, uint64_t time);

/* For the printer. Returns false if the values do not fit the format. */
bool json_lines_record(struct printer *printer, const struct format *format,
		       struct row values);

#endif
