// SPDX-License-Identifier: GPL-2.0
/* The verifier, the translator and the helpers, as verifier.h tries them. */
#include "verifier.h"

#define PROGRAM_BYTES 768

int LLVMFuzzerInitialize(__attribute__((unused)) int *argc,
			 __attribute__((unused)) char ***argv)
{
	return atexit(stepper_print_figures);
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/*
 * Only a choice that is in the input can be mutated. So an input is filled up to
 * the length of a whole program, and now and then its end is drawn afresh.
 */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most,
			       unsigned int seed)
{
	struct prng d = { .seed = seed };

	if (one_in(&d, 8))
		size = random_below(&d, size % UINT16_MAX + 1);
	else
		size = LLVMFuzzerMutate(data, size, most);
	while (size < PROGRAM_BYTES && size < most)
		data[size++] = random_byte(&d);
	/* Mutations alone would seldom reach the few bytes that corrupt. */
	if (one_in(&d, 2))
		for (size_t i = 0; i < TRIAL_HEAD && i < size; i++)
			data[i] = random_byte(&d);
	return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t split = size < TRIAL_HEAD ? size : TRIAL_HEAD;
	struct prng head = { data, split, 0 };
	struct prng body = { data + split, size - split, 0 };

	run_trial(&head, &body);
	return 0;
}
