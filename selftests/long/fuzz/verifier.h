/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One trial of the central property: whatever the verifier accepts runs, once
 * translated, within its frame and its budget. The stepper aborts otherwise.
 */
#ifndef FUZZ_VERIFIER_H
#define FUZZ_VERIFIER_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "selftests/support/random_program.h"
#include "selftests/support/stepper/stepper.h"

#define TRIAL_HITS 6
#define TRIAL_CORRUPTIONS 3
/* The bytes of a fuzzer's input for the corruptions and the hits. */
#define TRIAL_HEAD 48

static inline void hit_at_random(struct session *session, struct build *b,
				 struct prng *d)
{
	struct hit hit = { .probe = random_below(d, COUNT(b, PROBES)) };

	hit.kind = ONE_OF(d, HIT_PLAIN, HIT_PLAIN, HIT_PLAIN, HIT_PLAIN,
			  HIT_CONTENDED, HIT_ALONE);
	hit.cpu = random_below(d, 2);
	hit.args[0] = random_below(d, 16);
	hit.args[1] = boundary_number(d);
	for (int i = 2; i <= SONDE_ARG_RESULT; i++)
		hit.args[i] = hit.args[i - 1] * 3 + hit.args[0];
	stepper_hit(session, &hit);
}

/* With a generator for each part, so that a change to one leaves the other alone. */
static inline void run_trial(struct prng *head, struct prng *body)
{
	static struct build b;
	__u32 corruptions =
		one_in(head, 2) ? 1 + random_below(head, TRIAL_CORRUPTIONS) : 0;
	long budget = one_in(head, 16) ? 200000 : 30000;
	struct session *session;
	int err;

	generate_program(&b, body);
	for (__u32 i = 0; i < corruptions; i++)
		corrupt_program(&b, head);
	err = stepper_load(&session, &b.load, budget);
	if (err == EINVAL && (!corruptions || !b.load.reason.text[0])) {
		fprintf(stderr, "a %s program is refused: '%s'\n",
			corruptions ? "corrupt" : "valid", b.load.reason.text);
		abort();
	}
	if (err)
		return;
	for (int i = 0; i < TRIAL_HITS && COUNT(&b, PROBES); i++)
		hit_at_random(session, &b, head);
	stepper_unload(session);
}

#endif
