/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

char c; unsigned char uc; short s; unsigned short us;
int i; unsigned u; long l; unsigned long long ull;
typedef unsigned char byte_t;
typedef byte_t pair_t[2];
enum colour { RED, GREEN = 5, BLUE, DARK = -2, DARKER, MIXED = GREEN * 2 + 1 };
enum colour paint;
typedef enum { OFF, ON } switch_t;

BEGIN
{
	printf("sizes %d %d %d %d %d %d %d\n", sizeof (char), sizeof (short), sizeof (int),
	    sizeof (long), sizeof (long long), sizeof (void *), sizeof (string));
	printf("aliases %d %d %d %d %d\n", sizeof (int8_t), sizeof (uint16_t), sizeof (int32_t),
	    sizeof (uint64_t), sizeof (uintptr_t));
	printf("floating sizes %d %d %d\n", sizeof (float), sizeof (double), sizeof (long double));
	printf("types of constants %d %d %d %d %d %d\n", sizeof (1), sizeof (1L), sizeof (1ULL),
	    sizeof (4294967296), sizeof (0xffffffff), 0xffffffff > 0);
	c = 200; uc = -1; s = 40000; us = -1; i = -1; u = -1; l = -1; ull = -1;
	printf("assignment converts %d %d %d %d %d %u %d %u\n", c, uc, s, us, i, u, l, ull);
	printf("promotion %d %d %d %d %d %d\n", uc + 1, ~uc, -us, uc << 8, sizeof (c + c), sizeof c);
	printf("common type %d %d %d %d %d\n", i < 1U, l < 1U, i < 1UL, i == u, l == u);
	printf("unsigned wraps %u %u %u %u\n", u + 1, u * u, -u, ull + 2);
	printf("unsigned divides %u %u %u %d\n", i / 2U, ull / 10, ull % 10, u / l);
	printf("shifts %d %u %u %d\n", i >> 31, u >> 31, u << 4, sizeof (i << 1L));
	printf("casts %d %d %d %u %d %d\n", (char)us, (unsigned char)c, (short)u, (uint64_t)c,
	    (long)u, (long)(int)u);
	printf("choice converts %d\n", (long)(i ? i : u));
	c = 127; c++; uc++; s -= 10000; us += 2; u += 2; i /= 2U;
	printf("updates wrap %d %d %d %d %d %d %d\n", c, uc, s, us, u, i, !uc);
	printf("value of an assignment %d %d\n", uc = 257, c -= 1);
	printf("sizeof does not evaluate %d", sizeof (u++));
	printf(" %d\n", u);
	printf("limits %d %d\n", 9223372036854775807, -9223372036854775807 - 1);
	paint = BLUE;
	printf("enum %d %d %d %d %d %d %d\n", RED, GREEN, paint, DARKER, MIXED, sizeof (enum colour),
	    (switch_t)1 == ON);
	printf("typedef %d %d\n", (byte_t)-2, sizeof (pair_t));
	printf("library %d %d %d %d\n", ENOENT, SIGKILL, O_CREAT, AF_INET6);
	exit(0);
}
