/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

struct inner { short a[2]; };
struct outer { int n; char name[4]; struct inner in; unsigned bit:2; };
struct outer o;

BEGIN
{
	printf("trace "); trace(-1); trace(" "); trace(1UL << 63); trace("\n");
	o.n = 255; o.name[0] = 'a'; o.in.a[1] = 2; o.bit = 3;
	print(o.n); printf("\n");
	print(o); printf("\n");
	this->p = (char *)alloca(32);
	bcopy(`linux_banner, this->p, 13);
	this->p[16] = 0xff; this->p[17] = '~';
	printf("tracemem");
	tracemem(this->p, 18);
	printf("with a count");
	tracemem(`linux_banner, 32, o.bit);
	exit(0);
}
