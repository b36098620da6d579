// SPDX-License-Identifier: GPL-2.0
/*
 * Walks over an array, in order. A walk is a list of row numbers, which are
 * always in bounds. So a program that lets others change a shared array under
 * a walk gets wrong keys, and nothing worse.
 */
#include "store/index.h"

#define ROW_WORK 50
#define COMPARE_WORK 60
#define WORD_WORK 10

#define SORT_BY(sort) ((sort)&0x300)
#define SORT_WHICH(sort) ((sort)&0xff)

/* Entries are ordered by rank, by the rest of a string or stack, then by age. */
struct order {
	struct sonde_caller *caller;
	const struct sonde_array *array;
	const struct sonde_column *column; /* NULL for the value */
	struct sonde_type type;
	enum sonde_stat_field field;
	bool descending;
};

static struct sonde_walk *walk_of(const struct sonde_array *array, u64 number)
{
	return array->walks + number * sonde_walk_bytes(array);
}

static const u64 *subject(const struct order *order, u32 row)
{
	if (!order->column)
		return sonde_view_value(order->array, row);
	return sonde_row(order->array, row)->key + order->column->word;
}

static s64 rank(const struct order *order, u32 row)
{
	const u64 *words = subject(order, row);
	s64 rank = 0;

	if (order->type.kind == SONDE_INT) {
		rank = words[0];
	} else if (order->type.kind == SONDE_STRING) {
		rank = __builtin_bswap64(words[0]) ^ BIT_ULL(63);
	} else if (order->type.kind == SONDE_STAT) {
		rank = sonde_stat_field(&order->array->stat, words,
					order->field);
		order->caller->work -= sonde_field_work(order->field);
	}
	return order->descending ? ~rank : rank;
}

static int compare_stacks(const u64 *a, const u64 *b, u32 size, u32 *seen)
{
	u32 a_words = sonde_stack_words(a), b_words = sonde_stack_words(b);
	u32 words = min3(a_words, b_words, size + 1);

	for (*seen = 1; *seen < words; ++*seen)
		if (a[*seen] != b[*seen])
			return a[*seen] < b[*seen] ? -1 : 1;
	return (a_words > b_words) - (a_words < b_words);
}

static int compare_rest(const struct order *order, u32 a_row, u32 b_row)
{
	const u64 *a = subject(order, a_row), *b = subject(order, b_row);
	u32 seen = 0;
	int sign = 0;

	if (order->type.kind == SONDE_STRING)
		sign = sonde_str_compare(a, b, sonde_type_words(order->type),
					 &seen);
	else if (order->type.kind == SONDE_STACK)
		sign = compare_stacks(a, b, order->type.size, &seen);
	order->caller->work -= (long)WORD_WORK * seen;
	return order->descending ? -sign : sign;
}

static bool comes_after(const struct order *order,
			const struct sonde_walk_entry *a,
			const struct sonde_walk_entry *b)
{
	int sign;

	order->caller->work -= COMPARE_WORK;
	if (a->rank != b->rank)
		return a->rank > b->rank;
	sign = compare_rest(order, a->row, b->row);
	return sign ? sign > 0 : a->age > b->age;
}

/* Put @entry at or below @at, in a heap with the last in order on top. */
static int sift(const struct order *order, struct sonde_walk_entry *heap,
		u32 count, u32 at, struct sonde_walk_entry entry)
{
	u32 child;

	for (; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count &&
		    comes_after(order, &heap[child + 1], &heap[child]))
			child++;
		if (!comes_after(order, &heap[child], &entry))
			break;
		heap[at] = heap[child];
	}
	heap[at] = entry;
	return sonde_spend(order->caller, 0);
}

struct cursor {
	u32 row;
	u32 left; /* bounds the steps, whatever happens to the ring */
};

/* Fill @entry with the next live row; its row is 0 at the end. */
static int step(const struct order *order, struct cursor *cursor,
		struct sonde_walk_entry *entry)
{
	const struct sonde_link *links = order->array->links;
	int err = 0;

	entry->row = 0;
	while (!err && cursor->left) {
		cursor->row = smp_load_acquire(&links[cursor->row].newer);
		cursor->left = cursor->row ? cursor->left - 1 : 0;
		err = sonde_spend(order->caller, ROW_WORK);
		if (READ_ONCE(links[cursor->row].live)) {
			entry->row = cursor->row;
			entry->age = ~cursor->left;
			entry->rank = rank(order, cursor->row);
			break;
		}
	}
	return err;
}

/* Keep the first @count in order of the heap's rows and the cursor's. */
static int sort(const struct order *order, struct cursor *cursor,
		struct sonde_walk_entry *heap, u32 count)
{
	struct sonde_walk_entry entry;
	u32 at = count / 2;
	int err = 0;

	while (!err && at--)
		err = sift(order, heap, count, at, heap[at]);
	while (!err && !(err = step(order, cursor, &entry)) && entry.row)
		if (comes_after(order, &heap[0], &entry))
			err = sift(order, heap, count, 0, entry);
	while (!err && --count) {
		entry = heap[count];
		heap[count] = heap[0];
		err = sift(order, heap, count, 0, entry);
	}
	return err;
}

int sonde_walk_start(struct sonde_caller *caller, struct sonde_array *array,
		     u64 number, u64 how, s64 limit)
{
	struct sonde_walk *walk = walk_of(array, number);
	struct cursor cursor = { .left = array->capacity };
	struct order order = {
		.caller = caller,
		.array = array,
		.field = SORT_WHICH(how),
		.descending = how & SONDE_SORT_DESCENDING,
	};
	int err = sonde_view_open(caller, array);
	u32 count = 0;

	if (err)
		return err;
	if (SORT_BY(how) == SONDE_SORT_KEY(0)) {
		order.column = &array->columns[SORT_WHICH(how)];
		order.type = order.column->type;
	} else if (SORT_BY(how)) {
		order.type = array->value;
	}
	walk->count = walk->next = walk->row = 0;
	limit = clamp_t(s64, limit, 0, array->capacity);
	while (count < limit &&
	       !(err = step(&order, &cursor, &walk->entries[count])) &&
	       walk->entries[count].row)
		count++;
	if (!err && count && SORT_BY(how))
		err = sort(&order, &cursor, walk->entries, count);
	if (!err)
		walk->count = count;
	return err;
}

int sonde_walk_next(struct sonde_caller *caller, struct sonde_array *array,
		    u64 number, u64 *more)
{
	struct sonde_walk *walk = walk_of(array, number);
	int err = sonde_view_open(caller, array);

	*more = false;
	/* Rows that were deleted since the start are passed over. */
	while (!err && !*more && walk->next < walk->count) {
		walk->row = walk->entries[walk->next++].row;
		*more = READ_ONCE(array->links[walk->row].live);
		err = sonde_spend(caller, ROW_WORK);
	}
	return err;
}

int sonde_walk_key(struct sonde_caller *caller, struct sonde_array *array,
		   u64 number, u64 which, u64 *key)
{
	const struct sonde_column *column = &array->columns[which];
	int err = sonde_view_open(caller, array);
	const struct sonde_row *row;
	long words;

	if (err)
		return err;
	row = sonde_row(array, walk_of(array, number)->row);
	words = sonde_value_copy(key, column->type.kind,
				 min(caller->dst_size, column->type.size),
				 row->key + column->word);
	return sonde_spend(caller, 3 * words);
}
