/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A format that is compiled once, to print the many records of a stream
 * quickly.
 */
#ifndef SONDE_OUTPUT_TEXT_FAST_FORMAT_H
#define SONDE_OUTPUT_TEXT_FAST_FORMAT_H

#include "output/text/printer_state.h"

const struct fast_format *fast_format_compile(struct arena *arena,
					      const struct format *format);
/* Adds to the pending text. Returns false if the values do not fit. */
bool fast_format_print(struct printer *printer,
		       const struct fast_format *fast_format,
		       const char *values, size_t size);

#endif
