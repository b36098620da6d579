/* SPDX-License-Identifier: GPL-2.0 */
/* A statistic's histogram as text. */
#ifndef SONDE_OUTPUT_TEXT_HISTOGRAM_H
#define SONDE_OUTPUT_TEXT_HISTOGRAM_H

#include <linux/types.h>

#include "output/text/conversion.h"
#include "compiler/ir/format.h"

/* Draws the buckets of a histogram piece as SystemTap does. */
void histogram_print(struct text *text, const struct piece *piece,
		     const __u64 *counts);

#endif
