// SPDX-License-Identifier: GPL-2.0
/* Checks and stores the options of -x and "#pragma D option". */
#include "lang/d/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/diag.h"
#include "host/kernel/cpus.h"
#include "uapi/sonde.h"

#define KB UINT64_C(1024)
#define MB (KB * KB)
#define TB (MB * MB)
/* For an option that is checked and dropped: it cannot change a result here. */
#define NO_EFFECT D_OPTIONS

enum syntax {
	SWITCH,
	COUNT,
	SIZE,
	RATE,
	WORD,
	CPUS,
};

/* clang-format off */
static const struct known_option {
	const char *name;
	enum d_option index;
	enum syntax syntax;
	uint64_t least, most, default_value;
	const char *words; /* those that a WORD may be, between '|' */
} known[] = {
	{ "aggsize", D_AGGSIZE, SIZE, 1, TB, 8 * MB, NULL },
	{ "aggsortkey", D_AGGSORTKEY, SWITCH, 0, 1, 0, NULL },
	{ "aggsortkeypos", D_AGGSORTKEYPOS, COUNT, 0, INT32_MAX, 0, NULL },
	{ "aggsortpos", D_AGGSORTPOS, COUNT, 0, INT32_MAX, 0, NULL },
	{ "aggsortrev", D_AGGSORTREV, SWITCH, 0, 1, 0, NULL },
	{ "argref", D_ARGREF, SWITCH, 0, 1, 0, NULL },
	{ "bufsize", D_BUFSIZE, SIZE, 1, SONDE_MAX_RING, 0, NULL },
	{ "defaultargs", D_DEFAULTARGS, SWITCH, 0, 1, 0, NULL },
	{ "destructive", D_DESTRUCTIVE, SWITCH, 0, 1, 0, NULL },
	{ "dynvarsize", D_DYNVARSIZE, SIZE, 1, TB, 2 * MB, NULL },
	{ "flowindent", D_FLOWINDENT, SWITCH, 0, 1, 0, NULL },
	{ "kretactive", D_KRETACTIVE, COUNT, 1, SONDE_MAX_ACTIVE, 0, NULL },
	{ "maxfiles", D_MAXFILES, COUNT, 1, SONDE_MAX_FILES, 0, NULL },
	{ "maxmapentries", D_MAXMAPENTRIES, COUNT, 1, SONDE_MAX_ROWS, 0, NULL },
	{ "maxmappings", D_MAXMAPPINGS, COUNT, 1, SONDE_MAX_MAPPINGS, 0, NULL },
	{ "nooverload", D_NOOVERLOAD, SWITCH, 0, 1, 0, NULL },
	{ "quiet", D_QUIET, SWITCH, 0, 1, 0, NULL },
	{ "reportsize", D_REPORTSIZE, SIZE, 1, SONDE_MAX_RING, 0, NULL },
	{ "samplecpus", D_SAMPLECPUS, CPUS, 0, 0, 0, NULL },
	{ "scratchsize", D_SCRATCHSIZE, SIZE, 1, SONDE_MAX_SCRATCH, 32 * KB, NULL },
	{ "stackframes", D_STACKFRAMES, COUNT, 1, SONDE_MAX_FRAMES, 20, NULL },
	{ "stackindent", D_STACKINDENT, COUNT, 0, 1024, 14, NULL },
	{ "strsize", D_STRSIZE, SIZE, 1, SONDE_MAX_STRING, 256, NULL },
	{ "unwindsize", D_UNWINDSIZE, SIZE, 0, SONDE_MAX_UNWIND_BYTES, 0, NULL },
	{ "ustackframes", D_USTACKFRAMES, COUNT, 1, SONDE_MAX_FRAMES, 100, NULL },
	{ "zdefs", D_ZDEFS, SWITCH, 0, 1, 0, NULL },
/* These come last, so that d_option_name() ends before them. */
#define IGNORED(name, syntax) { name, NO_EFFECT, syntax, 0, INT64_MAX, 0, NULL }
#define ONE_OF(name, words) { name, NO_EFFECT, WORD, 0, 0, 0, words }
	IGNORED("aggrate", RATE),
	IGNORED("bpflogsize", SIZE),
	IGNORED("cleanrate", RATE),
	IGNORED("iregs", COUNT),
	IGNORED("jstackframes", COUNT),
	IGNORED("jstackstrsize", SIZE),
	IGNORED("nspec", COUNT),
	IGNORED("pcapsize", SIZE),
	IGNORED("pgmax", COUNT),
	IGNORED("preallocate", SIZE),
	IGNORED("quietresize", SWITCH),
	IGNORED("specsize", SIZE),
	IGNORED("statusrate", RATE),
	IGNORED("switchrate", RATE),
	IGNORED("temporal", SWITCH),
	IGNORED("tregs", COUNT),
	ONE_OF("bufpolicy", "switch"),
	ONE_OF("bufresize", "auto|manual"),
	ONE_OF("encoding", "ascii"),
	ONE_OF("evaltime", "exec|preinit|postinit|main"),
};
/* clang-format on */

#define NO_LINKING "sonde only runs programs; it builds no objects or headers"
#define INTERNAL "it is about the internals of another compiler; leave it out"
#define FROM_BTF "the kernel's types come from its BTF; leave it out"
#define NO_STABILITY "sonde keeps no stability attributes; leave it out"

/* A row of the form name=value rejects only that value. */
static const struct unsupported_option {
	const char *name;
	const char *instead;
} unsupported[] = {
	{ "agghist", "printa() shows the values, and quantize() draws bars" },
	{ "aggpack", "without it, each key gets a histogram of its own" },
	{ "aggpercpu", "make cpu a key of the aggregation" },
	{ "aggzoom", "without it, bars are shares of the total" },
	{ "amin", NO_STABILITY },
	{ "bufpolicy=fill", "call exit() once you have enough" },
	{ "bufpolicy=ring",
	  "'sonde start NAME FILE.d' keeps the newest output until 'sonde stop NAME'" },
	{ "core", INTERNAL },
	{ "cpp", "pass -C" },
	{ "cpphdrs", "the preprocessor of -C is built in; leave it out" },
	{ "cpppath", "the preprocessor of -C is built in; leave it out" },
	{ "cpu", "use a predicate, such as /cpu == 0/" },
	{ "ctfpath", FROM_BTF },
	{ "ctypes", FROM_BTF },
	{ "debug", INTERNAL },
	{ "define", "pass -C -D NAME=VALUE" },
	{ "disasm", INTERNAL },
	{ "droptags", "each line about drops names their kind; leave it out" },
	{ "dtypes", FROM_BTF },
	{ "empty", "give the program a clause, such as BEGIN {}" },
	{ "encoding=utf8", "histograms are drawn in ASCII; leave it out" },
	{ "errtags", "errors have a place and no tag; leave it out" },
	{ "grabanon", "'sonde attach NAME' reads a session that runs already" },
	{ "incdir", "pass -C -I FOLDER" },
	{ "kdefs", NO_LINKING },
	{ "knodefs", NO_LINKING },
	{ "late", NO_LINKING },
	{ "lazyload", NO_LINKING },
	{ "ldpath", NO_LINKING },
	{ "libdir", "give each of the library's files with -s, first" },
	{ "linkmode", NO_LINKING },
	{ "linktype", NO_LINKING },
	{ "lockmem", "the module's parameter max_memory_mb is the limit" },
	{ "maxframes", "set stackframes or ustackframes" },
	{ "modpath", FROM_BTF },
	{ "nolibs", "the library is always read; leave it out" },
	{ "noresolve", "print an address with printf(\"%x\")" },
	{ "oformat", "lay the output out with printf() and printa()" },
	{ "pspec", "name a probe in full, as provider:module:function:name" },
	{ "rawbytes", "tracemem() prints bytes" },
	{ "setenv", "set the variable in the tool's own environment" },
	{ "stdc", "the preprocessor of -C is built in; leave it out" },
	{ "strip", NO_LINKING },
	{ "syslibdir", "give each of the library's files with -s, first" },
	{ "tree", INTERNAL },
	{ "udefs", NO_LINKING },
	{ "undef", "pass -C -U NAME" },
	{ "unodefs", NO_LINKING },
	{ "unsetenv", "unset the variable in the tool's own environment" },
	{ "verbose", INTERNAL },
	{ "version", NO_STABILITY },
};

void d_options_init(struct d_options *options)
{
	*options = (struct d_options){};
	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		if (known[i].index != NO_EFFECT)
			options->values[known[i].index] =
				known[i].default_value;
}

const char *d_option_name(struct arena *arena, size_t index)
{
	(void)arena;
	return known[index].index == NO_EFFECT ? NULL : known[index].name;
}

static bool is_one_of(const char *text, const char *words)
{
	while (*words) {
		size_t length = strcspn(words, "|");

		if (strlen(text) == length && !strncasecmp(text, words, length))
			return true;
		words += length + (words[length] == '|');
	}
	return false;
}

static bool parse_switch(const char *text, uint64_t *value)
{
	*value = !text || is_one_of(text, "1|true|yes|on|set|enable|enabled");
	return *value ||
	       is_one_of(text, "0|false|no|off|unset|disable|disabled");
}

/* Returns what follows the number, or NULL if there is none. */
static const char *parse_number(const char *text, uint64_t *value)
{
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, 0);
	return errno ? NULL : end;
}

static bool scale(const char *suffix, uint64_t *value)
{
	static const char suffixes[] = "kmgt";
	const char *found = strchr(suffixes, tolower((unsigned char)*suffix));

	if (!*suffix)
		return true;
	return found && !suffix[1] &&
	       !__builtin_mul_overflow(*value, KB << 10 * (found - suffixes),
				       value);
}

static bool parse(const struct known_option *option, const char *text,
		  uint64_t *value)
{
	const char *rest = parse_number(text, value);

	switch (option->syntax) {
	case SWITCH:
		return parse_switch(text, value);
	case COUNT:
		return rest && !*rest;
	case SIZE:
		return rest && scale(rest, value);
	case RATE:
		return rest &&
		       (!*rest ||
			is_one_of(
				rest,
				"hz|ns|nsec|us|usec|ms|msec|s|sec|m|min|h|hour|d|day"));
	case CPUS:
		*value = 0;
		return text && cpus_is_list(text);
	default:
		*value = 0;
		return text && is_one_of(text, option->words);
	}
}

static const char *size_text(struct arena *arena, uint64_t bytes)
{
	const char *suffix = " kmgt";

	for (; bytes && bytes % KB == 0 && suffix[1]; suffix++)
		bytes /= KB;
	return arena_printf(arena, "%" PRIu64 "%.*s", bytes, *suffix != ' ',
			    suffix);
}

static const char *describe_values(struct arena *arena,
				   const struct known_option *option)
{
	switch (option->syntax) {
	case SWITCH:
		return "true, false or no value";
	case COUNT:
		if (option->index == NO_EFFECT)
			return "a number";
		return arena_printf(arena,
				    "a number from %" PRIu64 " to %" PRIu64,
				    option->least, option->most);
	case SIZE:
		if (option->index == NO_EFFECT)
			return "a size, such as 512k or 4m";
		return arena_printf(arena, "a size from %" PRIu64 " to %s",
				    option->least,
				    size_text(arena, option->most));
	case RATE:
		return "a rate or a time, such as 10hz or 100ms";
	case CPUS:
		return CPUS_LIST;
	default:
		return option->words;
	}
}

static struct d_option_error bad_value(struct arena *arena,
				       const struct known_option *option,
				       const char *value)
{
	const char *text = arena_printf(arena, "option %s takes %s",
					option->name,
					describe_values(arena, option));

	if (value)
		return (struct d_option_error){
			arena_printf(arena, "%s, not '%s'", text, value), NULL
		};
	return (struct d_option_error){
		text, arena_printf(arena, "write %s=VALUE", option->name)
	};
}

static struct d_option_error unknown(struct arena *arena, const char *name)
{
	struct suggestion near = { .wanted = name };

	for (size_t i = 0; i < ARRAY_SIZE(known); i++)
		suggest(&near, known[i].name);
	return (struct d_option_error){
		arena_printf(arena, "there is no option '%s'", name),
		did_you_mean(arena, &near) ?:
			"'sonde dtrace --help' lists the options"
	};
}

static void store(struct d_options *options, enum d_option index,
		  uint64_t value, bool pin)
{
	if (index == NO_EFFECT || (options->pinned[index] && !pin))
		return;
	options->values[index] = index == D_SCRATCHSIZE ? roundup(value, 8) :
							  value;
	options->given[index] = true;
	options->pinned[index] = pin;
}

struct d_option_error d_options_set(struct arena *arena,
				    struct d_options *options, const char *text,
				    bool pin)
{
	size_t length = strcspn(text, "=");
	const char *name = arena_strndup(arena, text, length);
	const char *given = text[length] ? text + length + 1 : NULL;
	uint64_t value;

	for (const struct unsupported_option *row = unsupported;
	     row < unsupported + ARRAY_SIZE(unsupported); row++)
		if (!strcmp(row->name, name) || !strcmp(row->name, text))
			return (struct d_option_error){
				arena_printf(arena,
					     "option %s is not supported",
					     row->name),
				row->instead
			};
	for (const struct known_option *option = known;
	     option < known + ARRAY_SIZE(known); option++) {
		if (strcmp(option->name, name) != 0)
			continue;
		if (!parse(option, given, &value) || value < option->least ||
		    value > option->most)
			return bad_value(arena, option, given);
		if (option->syntax == CPUS &&
		    (pin || !options->pinned[option->index]))
			options->sample_cpus = arena_printf(arena, "%s", given);
		store(options, option->index, value, pin);
		return (struct d_option_error){};
	}
	return unknown(arena, name);
}
