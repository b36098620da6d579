// SPDX-License-Identifier: GPL-2.0
/* The names, ranges and defaults of the limits, and what the module is told. */
#include "session/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "base/vec.h"
#include "host/kernel/cpus.h"

#define KB 1024ull
#define LEAST_REPORT (64 * KB)
#define MOST_REPORT (16 * KB * KB)
#define PARAMETER(name) "/sys/module/sonde/parameters/" name

static const struct {
	const char *name;
	uint32_t least, most, default_value;
	const char *parameter;
} known[SETTINGS] = {
#define ROW(name, ...) [SETTING_##name] = { #name, __VA_ARGS__ }
	ROW(MAXMAPENTRIES, 1, SONDE_MAX_ROWS, 0, PARAMETER("maxmapentries")),
	ROW(MAXSTRINGLEN, 16, SONDE_MAX_STRING, SONDE_DEFAULT_MAXSTRINGLEN,
	    PARAMETER("maxstringlen")),
	ROW(MAXACTION, 1, SONDE_MAX_ACTION, 0, PARAMETER("maxaction")),
	ROW(MAXNESTING, 1, SONDE_MAX_NESTING, SONDE_DEFAULT_MAXNESTING, NULL),
	ROW(MAXBACKTRACE, 1, SONDE_MAX_FRAMES, SONDE_DEFAULT_MAXBACKTRACE,
	    PARAMETER("maxbacktrace")),
	ROW(MAXTRACE, 1, SONDE_MAX_FRAMES, 0, NULL),
	ROW(MAXSKIPPED, 0, UINT32_MAX, SONDE_DEFAULT_MAXSKIPPED, NULL),
	ROW(MAXERRORS, 0, UINT32_MAX - 1, SONDE_DEFAULT_MAXERRORS, NULL),
	ROW(KRETACTIVE, 1, SONDE_MAX_ACTIVE, 0, NULL),
	ROW(BUFFER_KB, SONDE_MIN_RING / KB, SONDE_MAX_RING / KB,
	    SONDE_DEFAULT_BUFFER_KB, PARAMETER("buffer_kb")),
	ROW(REPORT_KB, SONDE_MIN_RING / KB, SONDE_MAX_RING / KB, 0, NULL),
	ROW(MAXMAPPINGS, 1, SONDE_MAX_MAPPINGS, 0, NULL),
	ROW(MAXFILES, 1, SONDE_MAX_FILES, 0, NULL),
	ROW(UNWIND_KB, 0, SONDE_MAX_UNWIND_BYTES / KB, 0, NULL),
	ROW(STP_NO_OVERLOAD, 1, 1, 0, NULL),
	ROW(SAMPLE_CPUS, 0, 0, 0, NULL),
#undef ROW
};

void settings_init(struct settings *settings)
{
	*settings = (struct settings){};
	for (int i = 0; i < SETTINGS; i++)
		settings->values[i] = known[i].default_value;
}

const char *settings_name(struct arena *arena, size_t index)
{
	if (index == SETTINGS)
		return NULL;
	return arena_printf(arena, "%s%s", known[index].name,
			    index == SETTING_STP_NO_OVERLOAD ? "" : "=");
}

static int unknown_setting(struct diag *diag, const char *text, size_t length)
{
	struct arena arena = {};
	struct suggestion near = { .wanted = arena_strndup(&arena, text,
							   length) };
	struct buffer all = {};
	const char *hint;

	buffer_puts(&arena, &all, "the limits are");
	for (int i = 0; i < SETTINGS; i++) {
		suggest(&near, known[i].name);
		buffer_printf(&arena, &all, " %s", known[i].name);
	}
	hint = did_you_mean(&arena, &near) ?: all.data;
	if (!strncmp(text, "STP_OVERLOAD", strlen("STP_OVERLOAD")))
		hint = "set the guard's share in " PARAMETER(
			"overload_percent") ", or do without it with -DSTP_NO_OVERLOAD";
	diag_fail(diag, hint, "-D %s: there is no such limit", near.wanted);
	arena_free(&arena);
	return -1;
}

int settings_define(struct settings *settings, struct diag *diag,
		    const char *definition)
{
	size_t length = strcspn(definition, "=");
	const char *text = definition + length + (definition[length] == '=');
	unsigned long long value;
	char *end;
	int i = 0;

	while (i < SETTINGS &&
	       (strlen(known[i].name) != length ||
		strncmp(known[i].name, definition, length) != 0))
		i++;
	if (i == SETTINGS)
		return unknown_setting(diag, definition, length);
	if (i == SETTING_SAMPLE_CPUS) {
		settings->sample_cpus = text;
		if (cpus_is_list(text))
			return 0;
		return diag_fail(diag, NULL,
				 "-D SAMPLE_CPUS=%s: it takes " CPUS_LIST,
				 text);
	}
	if (i == SETTING_STP_NO_OVERLOAD && !definition[length])
		text = "1";
	value = strtoull(text, &end, 0);
	if (*text < '0' || *text > '9' || *end || value < known[i].least ||
	    value > known[i].most)
		return diag_fail(diag, NULL,
				 "-D %s: %s takes a number from %u to %u",
				 definition, known[i].name, known[i].least,
				 known[i].most);
	settings_set(settings, i, value);
	return 0;
}

void settings_set(struct settings *settings, enum setting setting,
		  uint64_t value)
{
	settings->values[setting] = MAX(value, known[setting].least);
	settings->given[setting] = true;
}

void settings_read_defaults(struct settings *settings)
{
	for (int i = 0; i < SETTINGS; i++)
		if (known[i].parameter && !settings->given[i])
			file_read_number(known[i].parameter,
					 &settings->values[i]);
}

bool settings_take_defaults(struct settings *settings,
			    const struct sonde_info *info)
{
	const uint32_t defaults[SETTINGS] = {
		[SETTING_MAXMAPENTRIES] =
			info->unset & SONDE_UNSET_MAXMAPENTRIES ?
				0 :
				info->maxmapentries,
		[SETTING_MAXSTRINGLEN] = info->maxstringlen,
		[SETTING_MAXACTION] = info->unset & SONDE_UNSET_MAXACTION ?
					      0 :
					      info->maxaction,
		[SETTING_MAXBACKTRACE] = info->maxbacktrace,
		[SETTING_BUFFER_KB] = info->buffer_kb,
	};
	struct program_limits before = settings_for_compiler(settings), after;

	for (int i = 0; i < SETTINGS; i++)
		if (defaults[i] && !settings->given[i])
			settings->values[i] = defaults[i];
	after = settings_for_compiler(settings);
	return memcmp(&before, &after, sizeof(before)) != 0;
}

struct program_limits settings_for_compiler(const struct settings *settings)
{
	const uint32_t *values = settings->values;
	bool trace = settings->given[SETTING_MAXTRACE] &&
		     !settings->given[SETTING_MAXBACKTRACE];

	return (struct program_limits){
		.maxmapentries = values[SETTING_MAXMAPENTRIES],
		.maxstringlen = values[SETTING_MAXSTRINGLEN],
		.maxaction = values[SETTING_MAXACTION],
		.maxbacktrace =
			values[trace ? SETTING_MAXTRACE : SETTING_MAXBACKTRACE],
		.maxnesting = values[SETTING_MAXNESTING],
		.kernel_frames = settings->kernel_frames,
	};
}

uint32_t settings_actions(const struct settings *settings)
{
	return settings->values[SETTING_MAXACTION] ?: PROGRAM_DEFAULT_ACTIONS;
}

static uint32_t ring_size(uint64_t bytes)
{
	uint32_t size = SONDE_MIN_RING;

	while (size < bytes && size < SONDE_MAX_RING)
		size *= 2;
	return size;
}

struct sonde_limits settings_for_module(const struct settings *settings,
					const struct program *program)
{
	const uint32_t *values = settings->values;
	uint64_t ring = values[SETTING_BUFFER_KB] * KB;
	uint64_t report = MIN(program->report_bytes, MOST_REPORT);

	/* A record never wraps, so the ring's end may go unused. */
	report = MIN(report + program->record_bytes, MOST_REPORT);
	report = MAX(report, LEAST_REPORT);
	if (settings->given[SETTING_REPORT_KB])
		report = values[SETTING_REPORT_KB] * KB;
	if (!settings->given[SETTING_BUFFER_KB])
		ring = MAX(ring, 2ull * program->record_bytes);
	return (struct sonde_limits){
		.maxaction = settings_actions(settings),
		.maxnesting = program->nesting,
		.maxstringlen = values[SETTING_MAXSTRINGLEN],
		.maxskipped = values[SETTING_MAXSKIPPED],
		.maxerrors = values[SETTING_MAXERRORS],
		.ring_bytes = ring_size(ring),
		.report_bytes = ring_size(report),
		.mappings = values[SETTING_MAXMAPPINGS],
		.files = values[SETTING_MAXFILES],
		.scratch_bytes = program->scratch_bytes,
	};
}
