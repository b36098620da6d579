// SPDX-License-Identifier: GPL-2.0
/* sonde status */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/duration.h"
#include "base/json.h"
#include "run/client.h"
#include "run/report.h"

#define NS_PER_MS 1000000
#define SCRIPT_WIDTH 48
#define MOST_COLUMNS 10

static const char help[] =
	"Usage: sonde status [--format FORMAT] [NAME|ID]\n"
	"List every session, named or not, or give the hits and time of one's probes.\n"
	"FORMAT is text or json.\n"
	"\n"
	"Examples:\n"
	"  sonde status\n"
	"  sonde status calls\n";

struct line {
	const char *cells[MOST_COLUMNS];
};

struct sheet {
	const char *sides; /* '<' or '>' for each column */
	VEC(struct line) lines;
};

static void print_sheet(const struct sheet *sheet)
{
	size_t last = strlen(sheet->sides) - 1;
	int widths[MOST_COLUMNS] = {};

	vec_for_each(line, &sheet->lines)
		for (size_t i = 0; i < last; i++)
			widths[i] = MAX(widths[i], (int)strlen(line->cells[i]));
	vec_for_each(line, &sheet->lines) {
		for (size_t i = 0; i < last; i++)
			printf("%*s  ",
			       sheet->sides[i] == '<' ? -widths[i] : widths[i],
			       line->cells[i]);
		puts(line->cells[last]);
	}
}

static const char *count_text(struct arena *arena, unsigned long long count)
{
	return arena_printf(arena, "%llu", count);
}

static const char *memory_text(struct arena *arena,
			       const struct sonde_status *status)
{
	return arena_printf(arena, "%.1fM", (double)status->memory / (1 << 20));
}

static struct line describe(struct arena *arena,
			    const struct sonde_session_info *about,
			    struct session *session)
{
	const struct sonde_status *status = &session->status;

	return (struct line){ {
		count_text(arena, about->id),
		about->name[0] ? arena_strdup(arena, about->name) : "-",
		visit_owner(arena, about),
		summary_state(status),
		duration_text(arena, about->age / NS_PER_MS),
		count_text(arena, about->probes),
		count_text(arena, status->handled),
		report_brief_losses(arena, session),
		memory_text(arena, status),
		arena_printf(arena, "%.*s%s", SCRIPT_WIDTH, about->label,
			     strlen(about->label) > SCRIPT_WIDTH ? "..." : ""),
	} };
}

static void print_session_json(struct visit *visit, struct session *session)
{
	const struct sonde_session_info *about = &visit->about;
	struct text text = {};

	json_begin(&text, "session");
	json_unsigned(&text, "id", about->id);
	json_string(&text, "name", about->name[0] ? about->name : NULL);
	json_string(&text, "owner", visit_owner(&visit->cli->arena, about));
	json_unsigned(&text, "uid", about->uid);
	json_string(&text, "script", about->label);
	json_seconds(&text, "age", about->age);
	json_unsigned(&text, "probes", about->probes);
	json_unsigned(&text, "memory", session->status.memory);
	summary_add_members(&text, session);
	json_print_line(&text, stdout);
}

static void add_session(struct visit *visit, struct sheet *sheet)
{
	struct arena *arena = &visit->cli->arena;
	struct session session = {};
	struct metadata metadata;

	/* It may have gone meanwhile. */
	if (!session_join(&visit->door, &visit->about, false, &session)) {
		/* They tell where one of the losses is counted. */
		visit_read_metadata(visit, &session, &metadata);
		if (visit->flags.format == OUTPUT_JSON)
			print_session_json(visit, &session);
		else
			vec_push(arena, &sheet->lines,
				 describe(arena, &visit->about, &session));
	}
	session_close(&session);
}

static int list(struct visit *visit)
{
	struct sheet sheet = { .sides = "><<<>>><><" };
	struct arena *arena = &visit->cli->arena;

	vec_push(arena, &sheet.lines,
		 (struct line){ { "ID", "NAME", "OWNER", "STATE", "AGE",
				  "PROBES", "HITS", "LOSSES", "MEMORY",
				  "SCRIPT" } });
	while (visit_next(visit))
		add_session(visit, &sheet);
	if (sheet.lines.count > 1)
		print_sheet(&sheet);
	else if (visit->flags.format == OUTPUT_TEXT)
		fputs("There are no sessions.\n", visit->cli->diag.out);
	return EXIT_SUCCESS;
}

static int costliest_first(const void *left, const void *right)
{
	const struct sonde_probe_status *const *a = left, *const *b = right;

	if ((*a)->time != (*b)->time)
		return (*a)->time > (*b)->time ? -1 : 1;
	if ((*a)->handled != (*b)->handled)
		return (*a)->handled > (*b)->handled ? -1 : 1;
	return *a < *b ? -1 : 1;
}

static const char *remark_on(const struct sonde_probe_status *probe)
{
	if (probe->state == SONDE_PROBE_LEFT_OUT)
		return " (left out)";
	if (probe->state == SONDE_PROBE_GONE)
		return " (gone)";
	return probe->silenced ? " (silenced)" : "";
}

static void print_probes(struct visit *visit,
			 const struct sonde_probe_status *probes)
{
	struct arena *arena = &visit->cli->arena;
	struct sheet sheet = { .sides = ">>><" };
	VEC(const struct sonde_probe_status *) order = {};

	for (uint32_t i = 0; i < visit->about.probes; i++)
		vec_push(arena, &order, &probes[i]);
	if (order.count)
		qsort(order.items, order.count, sizeof(void *),
		      costliest_first);
	vec_push(arena, &sheet.lines,
		 (struct line){ { "HITS", "SKIPPED", "TIME(ms)", "PROBE" } });
	vec_for_each(item, &order) {
		const struct sonde_probe_status *probe = *item;
		struct line line = { {
			count_text(arena, probe->handled),
			count_text(arena, probe->skipped),
			arena_printf(arena, "%.3f",
				     (double)probe->time / NS_PER_MS),
			arena_printf(arena, "%s%s",
				     visit->program.probes[probe - probes].name,
				     remark_on(probe)),
		} };

		vec_push(arena, &sheet.lines, line);
	}
	print_sheet(&sheet);
}

static void print_probes_json(struct visit *visit,
			      const struct sonde_probe_status *probes)
{
	for (uint32_t i = 0; i < visit->about.probes; i++) {
		struct text text = {};

		json_begin(&text, "probe");
		json_string(&text, "name", visit->program.probes[i].name);
		json_string(&text, "state",
			    probes[i].state == SONDE_PROBE_LEFT_OUT ?
				    "left out" :
			    probes[i].state == SONDE_PROBE_GONE ? "gone" :
			    probes[i].silenced			? "silenced" :
								  "ok");
		json_unsigned(&text, "hits", probes[i].handled);
		json_unsigned(&text, "skipped", probes[i].skipped);
		json_unsigned(&text, "nsecs", probes[i].time);
		json_print_line(&text, stdout);
	}
}

static void print_details(struct arena *arena,
			  const struct sonde_session_info *about,
			  struct session *session)
{
	const struct sonde_status *status = &session->status;

	printf("Session:  %llu%s%s\n", about->id, about->name[0] ? " " : "",
	       about->name);
	printf("Script:   %s\n", about->label);
	printf("Owner:    %s\n", visit_owner(arena, about));
	printf("State:    %s%s%s\n", summary_state(status),
	       status->stop_cause ? ": " : "", summary_ending(status));
	printf("Age:      %s", duration_text(arena, about->age / NS_PER_MS));
	if (about->duration && !status->stop_cause)
		printf(" of %s",
		       duration_text(arena, about->duration / NS_PER_MS));
	if (about->reader > 0)
		printf("\nTool:     pid %d", about->reader);
	printf("\nMemory:   %s\n", memory_text(arena, status));
	printf("Hits:     %llu\n", status->handled);
	printf("Losses:   %s\n\n", report_brief_losses(arena, session));
}

static int status(struct visit *visit, char **rest)
{
	struct session *session = &visit->live.session;
	const struct sonde_probe_status *probes;

	(void)rest;
	if (!visit->about.id)
		return list(visit);
	if (visit_join(visit, false, 0))
		return EXIT_FAILURE;
	probes = session_probes(session);
	if (!probes) {
		diag_error(&visit->cli->diag, NOWHERE,
			   "cannot read the session's probes");
		return EXIT_FAILURE;
	}
	if (visit->flags.format == OUTPUT_JSON) {
		print_session_json(visit, session);
		print_probes_json(visit, probes);
	} else {
		print_details(&visit->cli->arena, &visit->about, session);
		print_probes(visit, probes);
	}
	fflush(stdout);
	drops_report(&visit->live.drops, &visit->cli->diag, session);
	report_end(&visit->cli->diag, session, false);
	return EXIT_SUCCESS;
}

int command_status(struct cli *cli, int argc, char **argv)
{
	static const struct visit_usage usage = { .help = help,
						  .most = 1,
						  .last_format = OUTPUT_JSON,
						  .run = status };

	return visit_command(cli, &usage, argc, argv);
}
