/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

BEGIN
{
	n = 42; m = -42; z = 0;
	printf("integers %d %i %u %o %x %X %c %%\n", m, n, n, n, 255, 255, 'q');
	printf("width [%5d] [%-5d] [%05d] [%-05d] [%1d]\n", m, m, m, m, m);
	printf("sign [%+d] [%+d] [% d] [% d] [%+ d] [%+05d]\n", n, m, n, m, n, n);
	printf("precision [%.4d] [%6.4d] [%06.4d] [%.0d] [%.4x]\n", m, n, n, z, n);
	printf("alternate [%#x] [%#X] [%#o] [%#x] [%#o] [%#06x]\n", n, n, n, z, z, n);
	printf("stars [%*d] [%*d] [%.*d] [%*.*s] [%.*s]\n", 4, n, -4, n, 3, n, 4, 2, "abc", -1, "abc");
	printf("grouping in the C locale %'d\n", 1234567);
	printf("size from the type %x %x %x %x %u\n", (char)-1, (short)-1, -1, -1L, m);
	printf("size prefixes %hd %ld %lld %llx %lu\n", (short)-1, -2L, -3LL, 255ULL, 5UL);
	printf("%%d of unsigned %d\n", (uint64_t)-1);
	printf("strings [%s] [%5s] [%-5s] [%.2s] [%5.1s] [%.0s]\n", "abc", "abc", "abc", "abc", "abc", "abc");
	printf("characters [%3c] [%-3c]\n", 'a', 'b');
	printf("escaped %S\n", "a\tb\n\001\\\"");
	printf("pointers %p %#p [%?p] [%0?x]\n", (void *)0xbeef, (void *)0xbeef, (void *)1, 2);
	printf("no symbol %a\n", 0x1234);
	printf("date %Y\n", 1000000000L * 1000000000);
	printf("escapes [\101\x42\\\"]\n");
	printf("no newline, ");
	printf("many %d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d%d\n", 1, 2, 3, 4, 5, 6, 7, 8, 9, z, 1, 2, 3, 4, 5, 6, 7, 8, 9, z);
	exit(0);
}
