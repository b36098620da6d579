// SPDX-License-Identifier: GPL-2.0
/*
 * Random regular expressions against regexec(), through the compiler, the
 * library and the stepper, and the patterns that are refused.
 */
#include <regex.h>

#include "selftests/support/prng.h"
#include "selftests/support/stepper/stepper.h"
#include "tool_compile.h"

#include "kselftest_harness.h"

#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 240

#define PATTERNS 400
#define TEXTS 12 /* for each */
#define MAX_GROUPS 256

struct writer {
	struct arena *arena;
	struct prng prng;
	struct buffer pattern;
	/*
	 * Where groups could share a match out in several ways, glibc's choice is
	 * not always that of POSIX. A plain pattern has no '|', anchors only at
	 * its ends, and repeats no group.
	 */
	bool plain;
};

#define PICK(w, ...)                                                  \
	({                                                            \
		const char *const texts_[] = { __VA_ARGS__ };         \
		texts_[random_below(&(w)->prng, ARRAY_SIZE(texts_))]; \
	})

static void put(struct writer *w, const char *text)
{
	buffer_puts(w->arena, &w->pattern, text);
}

static void write_choice(struct writer *w, int depth);

static void write_piece(struct writer *w, int depth)
{
	bool group = depth && one_in(&w->prng, 3);

	if (group) {
		put(w, "(");
		write_choice(w, depth - 1);
		put(w, ")");
	} else {
		put(w, PICK(w, "a", "a", "b", "b", "c", ".", "[ab]", "[^a]",
			    "[]a-]", "[b-c]", "[[:digit:]c]", "[[.-.]]", "1"));
	}
	if (!(group && w->plain) && one_in(&w->prng, 2))
		put(w, PICK(w, "*", "*", "+", "?", "{2}", "{0,2}", "{2,}",
			    "{1,3}", "{0}"));
}

/* glibc loses track of anchors in repeated groups, so they stay outside. */
static void write_choice(struct writer *w, int depth)
{
	bool outermost = depth == 2;

	for (;;) {
		put(w, outermost && one_in(&w->prng, 5) ? "^" : "");
		for (int i = random_below(&w->prng, 3); i >= 0; i--)
			write_piece(w, depth);
		put(w, outermost && one_in(&w->prng, 5) ? "$" : "");
		if (w->plain || !one_in(&w->prng, 3))
			return;
		put(w, "|");
	}
}

static const char *random_text(struct writer *w)
{
	struct buffer text = { 0 };

	for (int i = random_below(&w->prng, 9); i; i--)
		buffer_puts(w->arena, &text,
			    PICK(w, "a", "a", "a", "b", "b", "c", "1", "-"));
	return buffer_text(&text);
}

struct output {
	struct arena *arena;
	struct buffer text;
};

static void take_record(const struct sonde_record *record, void *data)
{
	struct output *output = data;

	buffer_puts(output->arena, &output->text, (const char *)record->words);
}

/* What the script prints, or else why it does not. */
static const char *run(struct compilation *compilation, const char *script)
{
	struct output output = { .arena = &compilation->arena };
	struct hit hit = { .kind = HIT_ALONE,
			   .record = take_record,
			   .data = &output };
	struct sonde_load load = { .limits = {
					   .maxaction = SONDE_MAX_ACTION,
					   .maxnesting =
						   SONDE_DEFAULT_MAXNESTING,
					   .maxstringlen = 1,
					   .ring_bytes = SONDE_MIN_RING,
					   .report_bytes = 4 * SONDE_MIN_RING,
				   } };
	struct session *session;

	compile(compilation, script);
	if (!compilation->program)
		return compilation->messages;
	memcpy(load.tables, compilation->program->tables, sizeof(load.tables));
	if (stepper_load(&session, &load, 0))
		return arena_strdup(&compilation->arena, load.reason.text);
	stepper_hit(session, &hit);
	stepper_unload(session);
	return hit.error.fault ? "a fault" : buffer_text(&output.text);
}

/* A script that prints "TEXT:GROUP,GROUP,;" or "TEXT;" for each of @texts. */
static const char *script_for(struct arena *arena, const char *pattern,
			      const char *texts, bool groups)
{
	return arena_printf(
		arena,
		"probe begin { for (s = \"%s\"; (n = strpos(s, \";\")) >= 0; s = substr(s, n + 1, 500)) {"
		" line = substr(s, 0, n); if (line =~ \"%s\") { line .= \":\";"
		" for (i = 0; i < %s; i++) line .= matched(i) . \",\" } print(line . \";\") } }",
		texts, pattern, groups ? "ngroups()" : "1");
}

static bool add_expected(struct writer *w, struct buffer *out,
			 const regex_t *regex, const char *text)
{
	size_t count = w->plain ? regex->re_nsub + 1 : 1;
	regmatch_t spans[MAX_GROUPS];
	bool found = !regexec(regex, text, count, spans, 0);

	buffer_printf(w->arena, out, "%s%s", text, found ? ":" : "");
	for (regmatch_t *at = spans; found && at < spans + count; at++)
		buffer_printf(w->arena, out, "%.*s,", at->rm_eo - at->rm_so,
			      at->rm_so < 0 ? "" : text + at->rm_so);
	buffer_putc(w->arena, out, ';');
	return found;
}

FIXTURE(regex)
{
	struct compilation compilation;
};

FIXTURE_SETUP(regex)
{
	compilation_open(&self->compilation);
}

FIXTURE_TEARDOWN(regex)
{
	compilation_close(&self->compilation);
}

TEST_F(regex, matches_are_those_of_regexec)
{
	struct arena *arena = &self->compilation.arena;
	int found = 0, refused = 0;

	for (uint64_t seed = 0; seed < PATTERNS; seed++) {
		struct writer w = { arena,
				    { .seed = seed },
				    .plain = seed % 2 };
		struct buffer texts = { 0 }, want = { 0 };
		const char *got;
		regex_t regex;

		write_choice(&w, 2);
		ASSERT_EQ(0, regcomp(&regex, w.pattern.data, REG_EXTENDED));
		for (int i = 0; i < TEXTS; i++) {
			const char *text = random_text(&w);

			buffer_printf(arena, &texts, "%s;", text);
			found += add_expected(&w, &want, &regex, text);
		}
		regfree(&regex);
		got = run(&self->compilation, script_for(arena, w.pattern.data,
							 texts.data, w.plain));
		if (strstr(got, "is too large")) {
			refused++;
			continue;
		}
		EXPECT_STREQ(want.data, got)
		TH_LOG("the pattern is %s", w.pattern.data);
	}
	EXPECT_GT(PATTERNS / 50, refused);
	EXPECT_LT(PATTERNS * TEXTS / 4, found);
	EXPECT_GT(PATTERNS * TEXTS * 3 / 4, found);
}

TEST_F(regex, groups_follow_posix)
{
	static const char *const cases[][3] = {
		{ "(a|ab)(c|bcd)(d*)", "abcd", "abcd,ab,c,d," },
		{ "(a|ab)(bc|c)", "abc", "abc,ab,c," },
		{ "(a*)(a{2})(a*)", "aaaaa", "aaaaa,aaa,aa,," },
		{ "(a|b|ab)*", "abab", "abab,ab," },
		{ "((a)|(b))+", "xab", "ab,b,,b," },
		{ "((a)|(b))+", "xba", "ba,a,a,," },
		{ "(a+|b){2,3}c", "aabaaac", "aabaaac,aaa," },
		{ "(a+){3}", "aaaaa", "aaaaa,a," },
		{ "(a?){3}b", "aab", "aab,," },
		{ "(..)*(.*)", "abcde", "abcde,cd,e," },
		{ "(^a|b)+", "aba", "ab,b," },
		{ "(a$|.)(a$)?", "aa", "aa,a,a," },
		{ "(a|b$){0,2}(.*)", "abb", "abb,a,bb," },
		{ "x(a)|x(a)|(x)", "xa", "xa,a,,," },
		{ "(|a)(b|)()", "ab", "ab,a,b,," },
		{ "$^", "", "," },
		{ "a)\\\\.\\\\t", "a).\t", "a).\t," },
		{ "[^a]+",
		  "a\xc3\xa9"
		  "a",
		  "\xc3\xa9," },
	};
	struct arena *arena = &self->compilation.arena;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *const *c = cases[i];
		const char *text = arena_printf(arena, "%s;", c[1]);

		EXPECT_STREQ(arena_printf(arena, "%s:%s;", c[1], c[2]),
			     run(&self->compilation,
				 script_for(arena, c[0], text, true)))
		TH_LOG("the pattern is %s", c[0]);
	}
}

TEST_F(regex, a_long_list_of_words_fits)
{
	struct arena *arena = &self->compilation.arena;
	struct buffer words = { 0 };

	for (unsigned int i = 1; i <= 150; i++)
		buffer_printf(arena, &words, "%s%08x", i > 1 ? "|" : "",
			      i * 0x9e3779b1);
	EXPECT_STREQ("x9e3779b1y:9e3779b1,;9e3779b2;",
		     run(&self->compilation,
			 script_for(arena, words.data, "x9e3779b1y;9e3779b2;",
				    true)));
}

TEST_F(regex, bad_patterns_are_refused_at_their_place)
{
	static const char *const cases[][2] = {
		{ "a(b", "'(' is never closed, at character 2" },
		{ "[]", "'[' is never closed, at character 1" },
		{ "*.c", "there is nothing to repeat, at character 1" },
		{ "a|+", "there is nothing to repeat, at character 3" },
		{ "a{", "expected {N}, {N,} or {N,M}, at character 2" },
		{ "a{}", "expected {N}" },
		{ "a{2,1}", "the larger count comes first" },
		{ "[b-a]", "a range runs backwards, at character 2" },
		{ "[[:word:]]", "unknown [:class:]" },
		{ "[[.ab.]]", "expected one character" },
		{ "[[.", "expected one character" },
		{ "a\\\\", "nothing follows a backslash" },
		{ "(a)\\\\1", "back-references are not supported" },
		{ "\\\\d", "POSIX has no '\\d'" },
		{ "(?:a)", "POSIX has no '(?'" },
		{ "a{99999999999}", "this regular expression is too large" },
		{ "(a{999}){999}", "this regular expression is too large" },
		{ "a.{40}b", "this regular expression is too large" },
	};
	struct arena *arena = &self->compilation.arena;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *got = compile(
			&self->compilation,
			arena_printf(arena,
				     "probe begin { print(pp() =~ \"%s\") }",
				     cases[i][0]));

		EXPECT_EQ(got, strstr(got, arena_printf(arena,
							"t.stp:1:29: error: %s",
							cases[i][1])))
		TH_LOG("%s gave: %s", cases[i][0], got);
	}
}

TEST_F(regex, recursion_cannot_share_a_match)
{
	const char *got = compile(
		&self->compilation,
		"function f(n) { return n ? f(n - 1) : execname() =~ \"g\" }"
		"probe begin { if (f(2)) print(matched(0)) }");

	EXPECT_NE(NULL, strstr(got, "cannot be recursive"));
}

TEST_HARNESS_MAIN
