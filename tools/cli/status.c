// SPDX-License-Identifier: GPL-2.0
/* sonde status: lists the sessions, or one session's probes. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/duration.h"
#include "base/json.h"
#include "cli/cli.h"
#include "run/client.h"

#define NS_PER_MS 1000000
#define SCRIPT_WIDTH 48
#define MOST_COLUMNS 10

struct line {
	const char *cells[MOST_COLUMNS];
};

struct table {
	const char *alignments; /* '<' or '>' for each column */
	VEC(struct line) lines;
};

static void print_table(const struct table *table)
{
	size_t last = strlen(table->alignments) - 1;
	int widths[MOST_COLUMNS] = {};

	vec_for_each(line, &table->lines)
		for (size_t i = 0; i < last; i++)
			widths[i] = MAX(widths[i], (int)strlen(line->cells[i]));
	vec_for_each(line, &table->lines) {
		for (size_t i = 0; i < last; i++)
			printf("%*s  ",
			       table->alignments[i] == '<' ? -widths[i] :
							     widths[i],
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
			    const struct sonde_session_info *info,
			    struct session *session)
{
	const struct sonde_status *status = &session->status;

	return (struct line){ {
		count_text(arena, info->id),
		info->name[0] ? arena_strdup(arena, info->name) : "-",
		client_session_owner(arena, info),
		summary_state(status),
		duration_text(arena, info->age / NS_PER_MS),
		count_text(arena, info->probes),
		count_text(arena, status->handled),
		losses_text(arena, session),
		memory_text(arena, status),
		arena_printf(arena, "%.*s%s", SCRIPT_WIDTH, info->label,
			     strlen(info->label) > SCRIPT_WIDTH ? "..." : ""),
	} };
}

static void print_session_json(struct client *client, struct session *session)
{
	const struct sonde_session_info *info = &client->info;
	struct text text = {};

	json_begin(&text, "session");
	json_unsigned(&text, "id", info->id);
	json_string(&text, "name", info->name[0] ? info->name : NULL);
	json_string(&text, "owner",
		    client_session_owner(&client->tool->arena, info));
	json_unsigned(&text, "uid", info->uid);
	json_string(&text, "script", info->label);
	json_seconds(&text, "age", info->age);
	json_unsigned(&text, "probes", info->probes);
	json_unsigned(&text, "memory", session->status.memory);
	summary_add_members(&text, session);
	json_print_line(&text, stdout);
}

static void add_session(struct client *client, struct table *table)
{
	struct arena *arena = &client->tool->arena;
	struct session session = {};

	/* It may have gone meanwhile. */
	if (!session_join(&client->device, &client->info, false, &session)) {
		/* The metadata says which global counts the dropped variables. */
		client_read_metadata(client, &session);
		if (client->options.format == OUTPUT_JSON)
			print_session_json(client, &session);
		else
			vec_push(arena, &table->lines,
				 describe(arena, &client->info, &session));
	}
	session_close(&session);
}

static int list(struct client *client)
{
	struct table table = { .alignments = "><<<>>><><" };
	struct arena *arena = &client->tool->arena;

	vec_push(arena, &table.lines,
		 (struct line){ { "ID", "NAME", "OWNER", "STATE", "AGE",
				  "PROBES", "HITS", "LOSSES", "MEMORY",
				  "SCRIPT" } });
	while (client_next(client))
		add_session(client, &table);
	if (table.lines.count > 1)
		print_table(&table);
	else if (client->options.format == OUTPUT_TEXT)
		fputs("There are no sessions.\n", client->tool->diag.out);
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

/* NULL if all is well with it. */
static const char *probe_state(const struct sonde_probe_status *probe)
{
	if (probe->state == SONDE_PROBE_LEFT_OUT)
		return "left out";
	if (probe->state == SONDE_PROBE_GONE)
		return "gone";
	return probe->silenced ? "silenced" : NULL;
}

static void print_probes(struct client *client,
			 const struct sonde_probe_status *probes)
{
	struct arena *arena = &client->tool->arena;
	struct table table = { .alignments = ">>><" };
	VEC(const struct sonde_probe_status *) order = {};

	for (uint32_t i = 0; i < client->info.probes; i++)
		vec_push(arena, &order, &probes[i]);
	vec_sort(&order, costliest_first);
	vec_push(arena, &table.lines,
		 (struct line){ { "HITS", "SKIPPED", "TIME(ms)", "PROBE" } });
	vec_for_each(item, &order) {
		const struct sonde_probe_status *probe = *item;
		const char *name =
			client->metadata.program.probes[probe - probes].name;
		const char *state = probe_state(probe);
		struct line line = { {
			count_text(arena, probe->handled),
			count_text(arena, probe->skipped),
			arena_printf(arena, "%.3f",
				     (double)probe->time / NS_PER_MS),
			state ? arena_printf(arena, "%s (%s)", name, state) :
				name,
		} };

		vec_push(arena, &table.lines, line);
	}
	print_table(&table);
}

static void print_probes_json(struct client *client,
			      const struct sonde_probe_status *probes)
{
	for (uint32_t i = 0; i < client->info.probes; i++) {
		struct text text = {};

		json_begin(&text, "probe");
		json_string(&text, "name",
			    client->metadata.program.probes[i].name);
		json_string(&text, "state", probe_state(&probes[i]) ?: "ok");
		json_unsigned(&text, "hits", probes[i].handled);
		json_unsigned(&text, "skipped", probes[i].skipped);
		json_unsigned(&text, "nsecs", probes[i].time);
		json_print_line(&text, stdout);
	}
}

static void print_details(struct arena *arena,
			  const struct sonde_session_info *info,
			  struct session *session)
{
	const struct sonde_status *status = &session->status;

	printf("Session:  %llu%s%s\n", info->id, info->name[0] ? " " : "",
	       info->name);
	printf("Script:   %s\n", info->label);
	printf("Owner:    %s\n", client_session_owner(arena, info));
	printf("State:    %s%s%s\n", summary_state(status),
	       status->stop_cause ? ": " : "", summary_ending(status));
	printf("Age:      %s", duration_text(arena, info->age / NS_PER_MS));
	if (info->duration && !status->stop_cause)
		printf(" of %s",
		       duration_text(arena, info->duration / NS_PER_MS));
	if (info->reader > 0)
		printf("\nTool:     pid %d", info->reader);
	printf("\nMemory:   %s\n", memory_text(arena, status));
	printf("Hits:     %llu\n", status->handled);
	printf("Losses:   %s\n\n", losses_text(arena, session));
}

static int status(struct client *client)
{
	struct session *session = &client->live.session;
	const struct sonde_probe_status *probes;

	if (!client->info.id)
		return list(client);
	if (client_join(client, false, 0))
		return EXIT_FAILURE;
	probes = session_probes(session);
	if (!probes)
		return tool_error(client->tool, NULL,
				  "cannot read the session's probes");
	if (client->options.format == OUTPUT_JSON) {
		print_session_json(client, session);
		print_probes_json(client, probes);
	} else {
		print_details(&client->tool->arena, &client->info, session);
		print_probes(client, probes);
	}
	fflush(stdout);
	report_end(&client->live);
	return EXIT_SUCCESS;
}

static const struct command_syntax syntax = {
	.name = "status",
	.usage =
		"Usage: sonde status [--format FORMAT] [NAME|ID]\n"
		"List every session, named or not, or give the hits and time of one's probes.\n",
	.examples = "Examples:\n"
		    "  sonde status\n"
		    "  sonde status calls\n",
	.options = format_options,
	.most_operands = 1,
	.complete_operand = client_complete,
};

int command_status(struct tool *tool, int argc, char **argv)
{
	struct client client = { .tool = tool };
	struct command_line line =
		options_parse(tool, &syntax, &client.options, argc, argv);

	if (line.done)
		return line.status;
	return client_run(&client, line.operands[0], status);
}
