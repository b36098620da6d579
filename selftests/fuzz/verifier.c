// SPDX-License-Identifier: GPL-2.0
/* The verifier, the translator and the helpers, as verifier.h tries them. */
#include "verifier.h"

int LLVMFuzzerInitialize(__attribute__((unused)) int *argc,
			 __attribute__((unused)) char ***argv)
{
	return atexit(stepper_print_figures);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t split = size < TRIAL_HEAD ? size : TRIAL_HEAD;
	struct dice head = { data, split, size };
	struct dice body = { data + split, size - split, size };

	/* Any change to a short input gives a whole new program. */
	for (size_t i = 0; size == split && i < size; i++)
		body.seed = body.seed * 257 + data[i];
	run_trial(&head, &body);
	return 0;
}
