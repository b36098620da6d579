// SPDX-License-Identifier: GPL-2.0
/*
 * Packed records of an odd size, so that in a table of eight each member lies at
 * every offset in a word. For each row this calls visit(), and prints the row as
 * it is, and then as it is once every other member has come from a second table.
 * Last it prints bit-fields that end where a mapping does, and calls at_edge().
 */
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "selftests/support/workloads/workload.h"

#define PACKED __attribute__((packed))
#define ROWS 8

struct pair {
	int32_t low;
	int64_t high;
};

struct PACKED record {
	uint8_t first;
	int64_t s64;
	int16_t s16;
	uint32_t u32;
	unsigned int u3 : 3;
	int s31 : 31;
	int64_t s63 : 63; /* in nine bytes */
	unsigned int u17 : 17;
	uint64_t u46 : 46;
	struct pair pair;
	union PACKED {
		int32_t pieces[2];
		uint64_t whole;
	};
	uint16_t last;
};

_Static_assert(sizeof(struct record) % 2, "rows must start at every offset");

struct table {
	struct record rows[ROWS];
};

struct PACKED edge {
	uint64_t u4 : 4;
	int64_t s19 : 19;
};

static __attribute__((noipa)) void visit(struct table *table,
					 struct table *other, int i)
{
	asm volatile("" : : "r"(table), "r"(other), "r"(i));
}

static __attribute__((noipa)) void at_edge(struct edge *edge)
{
	asm volatile("" : : "r"(edge));
}

static void print(const struct record *r)
{
	const long long members[] = { r->first,	    r->s64,	  r->s16,
				      r->u32,	    r->u3,	  r->s31,
				      r->s63,	    r->u17,	  r->u46,
				      r->pair.low,  r->pair.high, r->pieces[0],
				      r->pieces[1], r->last };

	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		printf("%lld ", members[i]);
	putchar('\n');
}

static void print_mixed(struct record r, const struct record *other)
{
	r.s64 = other->s64;
	r.u32 = other->u32;
	r.s31 = other->s31;
	r.u17 = other->u17;
	r.pair = other->pair;
	r.pieces[1] = other->pieces[1];
	r.s63 -= 5;
	print(&r);
}

static struct edge *map_edge(void)
{
	size_t page = getpagesize();
	char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED)
		err(1, "mmap");
	must(munmap(pages + page, page), "munmap");
	return (struct edge *)(pages + page) - 1;
}

int main(void)
{
	static struct table tables[2];
	struct edge *edge;

	for (size_t i = 0; i < sizeof(tables); i++)
		((uint8_t *)tables)[i] = random();
	for (int i = 0; i < ROWS; i++) {
		visit(&tables[0], &tables[1], i);
		print(&tables[0].rows[i]);
		print_mixed(tables[0].rows[i], &tables[1].rows[i]);
	}
	edge = map_edge();
	*edge = (struct edge){ 9, -123456 };
	at_edge(edge);
	printf("%d %d\n", (int)edge->u4, (int)edge->s19);
	return 0;
}
