/* SPDX-License-Identifier: GPL-2.0 */
/* Choices that are read from a fuzzer's input, or that follow from a seed. */
#ifndef SONDE_TEST_PRNG_H
#define SONDE_TEST_PRNG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* When the bytes run out, @seed takes over. */
struct prng {
	const uint8_t *bytes;
	size_t left;
	uint64_t seed;
};

static inline uint8_t random_byte(struct prng *d)
{
	if (d->left) {
		d->left--;
		return *d->bytes++;
	}
	d->seed = d->seed * 6364136223846793005 + 1442695040888963407;
	return (d->seed ^ d->seed >> 29) * 0xbf58476d1ce4e5b9 >> 56;
}

/* Less than @limit, which is from 1 to 65536. */
static inline uint32_t random_below(struct prng *d, uint32_t limit)
{
	uint32_t value = random_byte(d);

	if (limit > 256)
		value = value << 8 | random_byte(d);
	return value % limit;
}

/* False for a byte of 0, so that inputs shrink towards the common case. */
static inline bool one_in(struct prng *d, uint32_t limit)
{
	return random_below(d, limit) == limit - 1;
}

#define ONE_OF(d, ...)                                         \
	({                                                     \
		const uint64_t values_[] = { __VA_ARGS__ };    \
		values_[random_below(d, sizeof(values_) / 8)]; \
	})

/* Mostly small, or beside a power of two, and of either sign. */
static inline int64_t boundary_number(struct prng *d)
{
	uint64_t value = 0;

	switch (random_below(d, 4)) {
	case 0:
		value = random_below(d, 4);
		break;
	case 1:
		value = random_below(d, 130);
		break;
	case 2:
		value = 1ull << ONE_OF(d, 7, 8, 15, 16, 31, 32, 62, 63);
		value += random_below(d, 3) - 1ull;
		break;
	default:
		for (int i = 0; i < 8; i++)
			value = value << 8 | random_byte(d);
	}
	return one_in(d, 4) ? -value : value;
}

#endif
