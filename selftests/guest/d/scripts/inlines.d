/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

inline int ANSWER = 6 * 7;
inline char CUT = 0x141;
inline string GREETING = "hello";
int n;
inline int twice_n = n * 2;
inline int square[int x] = x * x;
inline string pick[int which, string other] = which ? GREETING : other;
inline int fourth[int x] = square[square[x]];
int sized[ANSWER];

struct raw { int low; int high; };
typedef struct summary { int total; string size; long unset; } summary_t;
struct raw raw;

translator summary_t < struct raw *r > {
	total = r->low + r->high;
	size = r->high > 9 ? "large" : "small";
};

translator summary_t < int number > {
	total = -number;
	size = lltostr(number);
};

inline summary_t current = xlate < summary_t > (n);

BEGIN
{
	printf("constants %d %c %s %d\n", ANSWER, CUT, GREETING, sizeof (sized));
	n = 4; printf("worked out at each use %d", twice_n);
	n = 5; printf(" %d\n", twice_n);
	x = 100;
	printf("parameters %d %d %s %s %d\n", square[n + 1], fourth[3], pick[1, "b"], pick[0, "b"], x);
	this->r = (struct raw *)alloca(sizeof (struct raw));
	this->r->low = 3; this->r->high = 10;
	printf("xlate %d %s\n", xlate < summary_t > (this->r).total, xlate < summary_t * > (this->r)->size);
	printf("chosen by type %d %s\n", xlate < summary_t > (8).total, current.size);
	whole = xlate < summary_t > (this->r);
	printf("as a whole %d %s %d\n", whole.total, whole.size, whole.unset);
}

BEGIN
{
	if (n == 5)
		printf("if taken\n");
	if (n == 4) {
		printf("wrong\n");
	} else if (n == 5) {
		n = 4;
		if (n == 5)
			printf("wrong\n");
		else
			printf("nested else\n");
	} else {
		printf("wrong\n");
	}
	if (n) if (!n) printf("wrong\n"); else printf("else takes the nearest if\n");
	exit(0)
}
