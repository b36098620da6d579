/* SPDX-License-Identifier: GPL-2.0 */
/* args: -C -D GIVEN=7 -DFLAG -D GONE -U GONE */
#pragma D option quiet

#define LIMIT (GIVEN * 2)
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SHOW(e) printf("%s = %d\n", #e, e)
#define NAMED(n) variable_##n
#define SAY(...) \
	printf(__VA_ARGS__)

BEGIN
{
	SHOW(LIMIT);
	SHOW(LARGER(GIVEN, 9) + FLAG);
	NAMED(1) = 5;
	SAY("pasted %d, on line %d\n", variable_1, __LINE__);
#if defined(GONE) || LIMIT < 14
	SAY("wrong\n");
#elif defined FLAG
	SAY("#elif taken\n");
#else
	SAY("wrong\n");
#endif
#undef LIMIT
#ifndef LIMIT
	SAY("#undef, and macro variables pass %d\n", $pid == pid);
#endif
	exit(0);
}
