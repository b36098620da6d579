/* SPDX-License-Identifier: GPL-2.0 */
/* Lengths of time, as people write them: "1h30m". */
#ifndef SONDE_BASE_DURATION_H
#define SONDE_BASE_DURATION_H

#include <stdint.h>

#include "base/arena.h"

/*
 * Returns milliseconds, or 0 if @text is malformed or over 100 years. A number
 * without a unit is seconds.
 */
uint64_t duration_parse(const char *text);
/* Formats a duration with its two largest units. */
const char *duration_text(struct arena *arena, uint64_t ms);

#endif
