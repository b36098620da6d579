// SPDX-License-Identifier: GPL-2.0
/*
 * Random integer expressions against C's results, through the compiler, the
 * verifier, the translator and the stepper. Each is written three times: with
 * constants, which the compiler folds, with run-time values, and with both.
 */
#include <inttypes.h>

#include "selftests/support/prng.h"
#include "selftests/support/stepper/stepper.h"
#include "tool_compile.h"

#include "kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

#define SCRIPTS 60
#define EXPRESSIONS 25 /* in one script */
#define VALUES 8
#define DEPTH 5

/* As in C, but for SystemTap's one level for all comparisons. */
enum level {
	CHOICE,
	OR,
	AND,
	BIT_OR,
	BIT_XOR,
	BIT_AND,
	COMPARE,
	SHIFT,
	SUM,
	PRODUCT,
	UNARY
};

/* Where C leaves a result undefined, it wraps, or takes a count modulo 64. */
/* clang-format off */
#define INFIXES(X)						\
	X(||, OR, a || b)					\
	X(&&, AND, a && b)					\
	X(|, BIT_OR, a | b)					\
	X(^, BIT_XOR, a ^ b)					\
	X(&, BIT_AND, a & b)					\
	X(==, COMPARE, a == b)					\
	X(!=, COMPARE, a != b)					\
	X(<, COMPARE, a < b)					\
	X(<=, COMPARE, a <= b)					\
	X(>, COMPARE, a > b)					\
	X(>=, COMPARE, a >= b)					\
	X(<<, SHIFT, (uint64_t)a << (b & 63))			\
	X(>>, SHIFT, a >> (b & 63))				\
	X(+, SUM, (uint64_t)a + b)				\
	X(-, SUM, (uint64_t)a - b)				\
	X(*, PRODUCT, (uint64_t)a * b)				\
	X(/, PRODUCT, b ? (__int128)a / b : 0)			\
	X(%, PRODUCT, b ? (__int128)a % b : 0)
/* clang-format on */

static const struct infix {
	const char *text;
	enum level level;
} infixes[] = {
#define ROW(text, level, value) { #text, level },
	INFIXES(ROW)
#undef ROW
};

enum leaves {
	CONSTANTS,
	VARIABLES,
	MIXED,
	KINDS_OF_LEAVES
};

struct result {
	int64_t value;
	bool faults;
};

struct writer {
	struct arena *arena;
	struct buffer script;
	struct prng prng;
	enum leaves leaves;
	int64_t values[VALUES];
};

#define put(w, ...) buffer_printf((w)->arena, &(w)->script, __VA_ARGS__)

static struct result apply(const struct infix *infix, struct result left,
			   struct result right)
{
	int64_t a = left.value, b = right.value;
	const int64_t values[] = {
#define VALUE(text, level, value) (int64_t)(value),
		INFIXES(VALUE)
#undef VALUE
	};
	bool skipped = (infix->level == OR && a) || (infix->level == AND && !a);
	bool by_zero = !b && strchr("/%", infix->text[0]);

	return (struct result){ values[infix - infixes],
				left.faults || by_zero ||
					(right.faults && !skipped) };
}

static struct result write_leaf(struct writer *w)
{
	uint32_t which = random_below(&w->prng, VALUES),
		 form = random_below(&w->prng, 3);
	bool constant = one_in(&w->prng, 2);
	int64_t value = w->values[which];

	if (w->leaves == MIXED ? constant : w->leaves == CONSTANTS)
		put(w,
		    form == 0 ? "%" PRId64 " " :
		    form == 1 ? "%#" PRIx64 " " :
				"%#" PRIo64 " ",
		    value);
	else if (form)
		put(w, "%c%u ", form == 1 ? 'l' : 'g', which);
	else
		put(w, "v(%" PRId64 ") ", value);
	return (struct result){ value, false };
}

static struct result write_expression(struct writer *w, enum level least,
				      int depth);

static struct result write_unary(struct writer *w, int depth)
{
	char op = ONE_OF(&w->prng, '-', '+', '!', '~');
	struct result result;

	put(w, "%c ", op);
	result = write_expression(w, UNARY, depth);
	if (op == '-')
		result.value = -(uint64_t)result.value;
	else if (op != '+')
		result.value = op == '!' ? !result.value : ~result.value;
	return result;
}

static struct result write_choice(struct writer *w, int depth)
{
	struct result test = write_expression(w, OR, depth), yes, no;

	put(w, "? ");
	yes = write_expression(w, CHOICE, depth);
	put(w, ": ");
	no = write_expression(w, CHOICE, depth);
	return test.faults ? test : test.value ? yes : no;
}

/* It gets parentheses only if it binds less tightly than @least. */
static struct result write_expression(struct writer *w, enum level least,
				      int depth)
{
	uint32_t count = ARRAY_SIZE(infixes),
		 which = random_below(&w->prng, count + 8);
	enum level level = which < count     ? infixes[which].level :
			   which < count + 2 ? CHOICE :
					       UNARY;
	struct result result;

	if (!depth-- || which >= count + 5)
		return write_leaf(w);
	put(w, "%s", level < least ? "( " : "");
	if (which < count) {
		result = write_expression(w, level, depth);
		put(w, "%s ", infixes[which].text);
		result = apply(&infixes[which], result,
			       write_expression(w, level + 1, depth));
	} else {
		result = level == CHOICE ? write_choice(w, depth) :
					   write_unary(w, depth);
	}
	put(w, "%s", level < least ? ") " : "");
	return result;
}

/* An assignment, and then perhaps an update. */
static struct result write_statements(struct writer *w)
{
	const struct infix *infix =
		&infixes[random_below(&w->prng, ARRAY_SIZE(infixes))];
	const char *name = one_in(&w->prng, 2) ? "local" : "shared";
	struct result result;

	put(w, "\ttry { %s = ", name);
	result = write_expression(w, CHOICE, 1 + random_below(&w->prng, DEPTH));
	if (infix->level > AND && infix->level != COMPARE) {
		put(w, "; %s %s= ", name, infix->text);
		result = apply(infix, result, write_expression(w, CHOICE, 1));
	} else if (infix->level <= AND) {
		put(w, "; %s%s", name, infix->level == OR ? "++" : "--");
		result.value += infix->level == OR ? 1ull : -1ull;
	}
	/* The zero keeps a constant from becoming part of the format. */
	put(w, "; println(%s ^ zero) } catch { println(zero, zero) }\n", name);
	return result;
}

/* The stepper's process has the id 41, which the compiler cannot know. */
static void write_script(struct writer *w, struct result *results)
{
	put(w, "global shared");
	for (int i = 0; i < VALUES; i++)
		put(w, ", g%d", i);
	put(w, "\nfunction v(n) { return n ^ pid() ^ 41 }\n");
	put(w, "probe begin {\n\tzero = v(0)\n");
	for (int i = 0; i < VALUES; i++) {
		w->values[i] = boundary_number(&w->prng);
		put(w, "\tl%d = g%d = v(%" PRId64 ")\n", i, i, w->values[i]);
	}
	for (int i = 0; i < EXPRESSIONS; i++) {
		struct prng start = w->prng;

		for (w->leaves = 0; w->leaves < KINDS_OF_LEAVES; w->leaves++) {
			w->prng = start;
			*results++ = write_statements(w);
		}
	}
	put(w, "}\n");
}

#define LINES (EXPRESSIONS * KINDS_OF_LEAVES)

struct output {
	struct result results[LINES];
	int count;
};

static void take_record(const struct sonde_record *record, void *data)
{
	struct output *output = data;

	if (output->count < LINES)
		output->results[output->count] = (struct result){
			record->words[0],
			record->size > sizeof(*record) + sizeof(uint64_t)
		};
	output->count++;
}

static void run(struct __test_metadata *_metadata,
		const struct program *program, struct output *output)
{
	struct sonde_load load = { .limits = {
					   .maxaction = SONDE_MAX_ACTION,
					   .maxnesting = program->nesting,
					   .maxstringlen = 1,
					   .ring_bytes = SONDE_MIN_RING,
					   .report_bytes = SONDE_MIN_RING,
				   } };
	struct hit hit = { .kind = HIT_ALONE,
			   .record = take_record,
			   .data = output };
	struct session *session;

	memcpy(load.tables, program->tables, sizeof(program->tables));
	ASSERT_EQ(0, stepper_load(&session, &load, 0))
	TH_LOG("%s", load.reason.text);
	stepper_hit(session, &hit);
	stepper_unload(session);
	ASSERT_EQ(0, hit.error.fault);
	ASSERT_EQ(LINES, output->count);
}

static void check_script(struct __test_metadata *_metadata,
			 struct compilation *compilation, uint64_t seed,
			 int *faults)
{
	struct writer w = { .arena = &compilation->arena, .prng.seed = seed };
	struct result want[LINES];
	struct output got = {};
	const char *line;

	write_script(&w, want);
	line = buffer_text(&w.script);
	compile(compilation, line);
	ASSERT_NE(NULL, compilation->program)
	TH_LOG("%s", compilation->messages);
	run(_metadata, compilation->program, &got);
	for (int i = 0; i < LINES; i++) {
		line = strstr(line + 1, "try");
		*faults += want[i].faults;
		ASSERT_TRUE(want[i].faults == got.results[i].faults &&
			    (want[i].faults ||
			     want[i].value == got.results[i].value))
		TH_LOG("seed %" PRIu64 ": %.*s gave %" PRId64 ", not %" PRId64
		       "; faults: %d, not %d",
		       seed, (int)strcspn(line, "\n"), line,
		       got.results[i].value, want[i].value,
		       got.results[i].faults, want[i].faults);
	}
}

TEST(expressions_give_what_c_gives)
{
	struct compilation compilation;
	int faults = 0;

	compilation_open(&compilation);
	for (uint64_t seed = 0; seed < SCRIPTS; seed++)
		check_script(_metadata, &compilation, seed, &faults);
	compilation_close(&compilation);
	/* A division by zero hides the rest of its expression. */
	EXPECT_LT(0, faults);
	EXPECT_GT(SCRIPTS * LINES / 4, faults);
}

TEST_HARNESS_MAIN
