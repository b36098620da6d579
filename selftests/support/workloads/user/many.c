// SPDX-License-Identifier: GPL-2.0
/* many N: calls each of 1,500 functions N times; with 0, until it is killed. */
#include "selftests/support/workloads/workload.h"

/* clang-format off */
#define TEN(X, n) X(n##0) X(n##1) X(n##2) X(n##3) X(n##4) X(n##5) X(n##6) X(n##7) X(n##8) X(n##9)
#define FIFTY(X, n) TEN(X, n##0) TEN(X, n##1) TEN(X, n##2) TEN(X, n##3) TEN(X, n##4)
#define THREE_HUNDRED(X, n) FIFTY(X, n##0) FIFTY(X, n##1) FIFTY(X, n##2) FIFTY(X, n##3) FIFTY(X, n##4) FIFTY(X, n##5)
#define ALL(X) THREE_HUNDRED(X, 1) THREE_HUNDRED(X, 2) THREE_HUNDRED(X, 3) THREE_HUNDRED(X, 4) THREE_HUNDRED(X, 5)

#define DEFINE(n) static int step_##n(void) { return n; }
#define NAME(n) step_##n,
/* clang-format on */

ALL(DEFINE)

static int (*volatile steps[])(void) = { ALL(NAME) };

int main(int argc, char **argv)
{
	long rounds = number(argc == 2 ? argv[1] : "");

	for (long round = 0; !rounds || round < rounds; round++)
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			steps[i]();
	return 0;
}
