/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet
#pragma D option strsize=8

struct named { string name; int after; };
struct named named;

BEGIN
{
	printf("the size counts the NUL %d %d\n", sizeof (string), sizeof (struct named));
	s = "0123456789";
	printf("a constant is cut %s %d\n", s, strlen(s));
	printf("so is a result %s %s\n", strjoin("abcde", "fghij"), lltostr(1234567));
	printf("and the kernel's string %s\n", stringof(`linux_banner));
	named.after = 5; named.name = s; keyed["0123456a"] = 1; keyed["0123456b"]++;
	printf("members %s %d, keys %d\n", named.name, named.after, keyed[s]);
	exit(0);
}
