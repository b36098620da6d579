/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

/* The operands are variables, so that the kernel does the work. */
BEGIN
{
	a = 17; b = 5; m = -17; z = 0;
	printf("arithmetic %d %d %d %d %d\n", a + b, a - b, a * b, a / b, a % b);
	printf("division truncates %d %d %d %d\n", m / b, m % b, a / -b, a % -b);
	printf("unary %d %d %d %d %d\n", -a, +m, ~a, !a, !z);
	printf("bitwise %d %d %d %d %d %d\n", a & b, a | b, a ^ b, a << b, a >> 2, m >> 2);
	printf("relational %d%d%d%d%d%d\n", m < b, m <= m, m > b, b >= a, a == a, a != a);
	printf("logical %d%d %d%d %d%d%d\n", a && b, a && z, z || b, z || z, a ^^ b, a ^^ z, z ^^ z);
	n = 0;
	printf("short circuit %d %d", z && n++, a || n++);
	printf(" %d, but not of ^^ %d", n, a ^^ n++);
	printf(" %d\n", n);
	printf("choice %d %s %d %d\n", a ? b : a / z, z ? "yes" : "no", z ? 1 : z ? 2 : 3, sizeof (a ? a : 1L));
	printf("precedence %d %d %d %d %d %d\n", a + b * 2, 1 << b - 3, a & b == 5, a | b ^ 1 & 3,
	    a - b - 2, 1 || 1 ^^ 1 && 0);
	printf("comma %d\n", (n = 7, n + 1));
	printf("assignment %d", n = z = 40);
	printf(" %d", n += 2); printf(" %d", n -= 6); printf(" %d", n *= 3);
	printf(" %d", n /= 5); printf(" %d", n %= 8); printf(" %d", n <<= 4);
	printf(" %d", n >>= 1); printf(" %d", n |= 3); printf(" %d", n &= 14);
	printf(" %d %d\n", n ^= 15, z);
	printf("steps %d", n++); printf(" %d", ++n); printf(" %d", n--);
	printf(" %d", --n); printf(" %d\n", n);
	s = "abc";
	printf("strings %d%d%d%d%d%d %d %d\n", s < "abd", s <= "ab", s > "ab", s >= "b", s == "abc",
	    s != "abc", "" < s, "\377" > s);
	printf("constants %d %d %d %d %d\n", 0x1F, 017, 'a', '\n', 0XffUL);
	printf("character escapes %d %d %d %d %d %d %d %d %d %d %d %d %d\n", '\a', '\b', '\f', '\r', '\t',
	    '\v', '\\', '\'', '\"', '\?', '\0', '\101', '\x41');
	printf("several characters %x\n", 'abcd');
	exit(0);
}
