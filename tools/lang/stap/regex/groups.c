// SPDX-License-Identifier: GPL-2.0
/*
 * Plans how to find a match's groups, when a script asks for them.
 *
 * By POSIX, each part of a pattern takes as much as it can, from left to right.
 * So the span of a term determines those of its parts, and a group is found by
 * narrowing the whole match, a step for each term on the way down to it. That
 * takes no memory but the two ends, and a test pays nothing for it.
 */
#include "lang/stap/regex/regex.h"

/* The first three split the span at the last position where both sides match. */
enum action {
	KEEP_HEAD,
	KEEP_TAIL,
	KEEP_LAST, /* with an empty tail go on; else keep it and take @other */
	TEST, /* go on if the head matches the whole span; else take @other */
};

/* In place of a step. */
#define ABSENT (-1)
#define FOUND 0

/* In the order of its entries in the table. */
struct step {
	int64_t action;
	int64_t head; /* an automaton; for a split without @tail, a width */
	int64_t tail; /* one that runs backwards */
	int64_t next;
	int64_t other;
};

static uint32_t automaton(struct regex *regex, struct term *term,
			  unsigned int direction)
{
	if (!term->automata[direction])
		term->automata[direction] =
			regex_automaton(regex, term, direction);
	return term->automata[direction];
}

static uint32_t add_entries(struct regex *regex, const int64_t *entries,
			    size_t count)
{
	uint32_t offset = regex_reserve(regex, count);

	for (uint32_t i = 0; i < count; i++)
		*regex_entry(regex, offset + i) = entries[i];
	return offset;
}

static int64_t add_step(struct regex *regex, struct step step)
{
	const int64_t fields[] = { step.action, step.head, step.tail, step.next,
				   step.other };

	return add_entries(regex, fields, ARRAY_SIZE(fields));
}

static struct step split(struct regex *regex, enum action action,
			 struct term *head, struct term *tail, int64_t next)
{
	struct step step = { action, head->width, 0, next, ABSENT };

	if (head->width < 0) {
		step.head = automaton(regex, head, 0);
		step.tail = automaton(regex, tail, REGEX_BACKWARDS);
	}
	return step;
}

static int64_t test(struct regex *regex, struct term *term, int64_t next,
		    int64_t other)
{
	return add_step(regex, (struct step){ TEST, automaton(regex, term, 0),
					      0, next, other });
}

static struct term *rest_of(struct regex *regex, struct term *repeat)
{
	struct term rest = { .kind = TERM_REPEAT,
			     .left = repeat->left,
			     .least = repeat->least - (repeat->least > 0),
			     .most = repeat->most - (repeat->most > 0) };

	if (rest.least == repeat->least && rest.most == repeat->most)
		return repeat;
	if (!repeat->rest)
		repeat->rest = regex_term(regex, rest);
	return repeat->rest;
}

/* Narrows to the last iteration, and goes on with the step @inner. */
static int64_t last_iteration(struct regex *regex, struct term *repeat,
			      int64_t inner)
{
	struct term *rest = rest_of(regex, repeat);
	struct step step;

	if (!repeat->most || repeat->most == 1)
		return inner;
	if (repeat->least > 1)
		return add_step(regex,
				split(regex, KEEP_TAIL, repeat->left, rest,
				      last_iteration(regex, rest, inner)));
	step = split(regex, KEEP_LAST, repeat->left, rest, inner);
	step.other = rest == repeat ? (int64_t)regex->table->count :
				      last_iteration(regex, rest, inner);
	return add_step(regex, step);
}

/* The first step from the span of @term to that of its @group, counted from 0. */
static int64_t steps_to(struct regex *regex, struct term *term,
			unsigned int group)
{
	struct term *left = term->left;
	bool is_left = group < left->groups;
	int64_t next;

	if (term->kind == TERM_GROUP)
		return group ? steps_to(regex, left, group - 1) : FOUND;
	next = is_left ? steps_to(regex, left, group) :
			 steps_to(regex, term->right, group - left->groups);
	if (term->kind == TERM_REPEAT)
		return last_iteration(regex, term, next);
	if (term->kind == TERM_EITHER)
		return is_left ? test(regex, left, next, ABSENT) :
				 test(regex, left, ABSENT, next);
	return add_step(regex, split(regex, is_left ? KEEP_HEAD : KEEP_TAIL,
				     left, term->right, next));
}

uint32_t regex_plan(struct regex *regex)
{
	struct term *root = regex->root;
	uint32_t end = automaton(regex, root, 0);
	uint32_t start =
		regex_automaton(regex, root, REGEX_BACKWARDS | REGEX_ANYWHERE);
	const int64_t head[] = { regex->classes, root->groups + 1, start, end,
				 FOUND };
	uint32_t plan = add_entries(regex, head, ARRAY_SIZE(head));
	uint32_t firsts = regex_reserve(regex, root->groups);

	for (unsigned int i = 0; i < root->groups; i++) {
		int64_t first = steps_to(regex, root, i);

		*regex_entry(regex, firsts + i) = first;
	}
	return plan;
}
