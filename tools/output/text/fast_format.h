/* SPDX-License-Identifier: GPL-2.0 */
/* A format, prepared for the many records of a stream. */
#ifndef SONDE_OUTPUT_TEXT_FAST_FORMAT_H
#define SONDE_OUTPUT_TEXT_FAST_FORMAT_H

#include "output/text/printer_state.h"

const struct steps *steps_make(struct arena *arena,
			       const struct format *format);
/* Adds to the pending text. Returns false if the values do not fit. */
bool steps_print(struct printer *printer, const struct steps *steps,
		 const char *values, size_t size);

#endif
