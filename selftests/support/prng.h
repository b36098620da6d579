/* SPDX-License-Identifier: GPL-2.0 */
/* Choices that are read from a fuzzer's input, or that follow from a seed. */
#ifndef FUZZ_DICE_H
#define FUZZ_DICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* When the bytes run out, @seed takes over. */
struct dice {
	const uint8_t *bytes;
	size_t left;
	uint64_t seed;
};

static inline uint8_t roll_byte(struct dice *d)
{
	if (d->left) {
		d->left--;
		return *d->bytes++;
	}
	d->seed = d->seed * 6364136223846793005 + 1442695040888963407;
	return (d->seed ^ d->seed >> 29) * 0xbf58476d1ce4e5b9 >> 56;
}

/* Less than @sides, which is from 1 to 65536. */
static inline uint32_t roll(struct dice *d, uint32_t sides)
{
	uint32_t value = roll_byte(d);

	if (sides > 256)
		value = value << 8 | roll_byte(d);
	return value % sides;
}

/* False for a byte of 0, so that inputs shrink towards the common case. */
static inline bool one_in(struct dice *d, uint32_t sides)
{
	return roll(d, sides) == sides - 1;
}

#define ONE_OF(d, ...)                                     \
	({                                                 \
		const uint64_t faces_[] = { __VA_ARGS__ }; \
		faces_[roll(d, sizeof(faces_) / 8)];       \
	})

/* Mostly small, or beside a power of two, and of either sign. */
static inline int64_t edgy_number(struct dice *d)
{
	uint64_t value = 0;

	switch (roll(d, 4)) {
	case 0:
		value = roll(d, 4);
		break;
	case 1:
		value = roll(d, 130);
		break;
	case 2:
		value = 1ull << ONE_OF(d, 7, 8, 15, 16, 31, 32, 62, 63);
		value += roll(d, 3) - 1ull;
		break;
	default:
		for (int i = 0; i < 8; i++)
			value = value << 8 | roll_byte(d);
	}
	return one_in(d, 4) ? -value : value;
}

#endif
