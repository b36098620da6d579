// SPDX-License-Identifier: GPL-2.0
/* A session's state, hits and losses, as JSON and as metrics. */
#include "base/clock.h"
#include "base/json.h"
#include "output/export/json_lines.h"
#include "run/report.h"

#define PERIOD_MS 1000

const char *summary_state(const struct sonde_status *status)
{
	if (status->stop_cause >= SONDE_STOP_ERRORS)
		return "failed";
	if (status->stop_cause)
		return "ended";
	return status->state == SONDE_STATE_LOADED ? "starting" : "running";
}

const char *summary_ending(const struct sonde_status *status)
{
	static const char *const endings[] = {
		[SONDE_STOP_NONE] = "",
		[SONDE_STOP_ASKED] = "it was stopped",
		[SONDE_STOP_EXIT] = "the script exited",
		[SONDE_STOP_TIME] = "its time was up",
		[SONDE_STOP_ALL] = "emergency stop",
		[SONDE_STOP_CLOSED] = "it was abandoned",
		[SONDE_STOP_UNATTACHED] = "its probes were not attached",
		[SONDE_STOP_ERRORS] =
			"a run-time error, which 'sonde stop' prints",
		[SONDE_STOP_SKIPPED] = "too many skipped hits",
		[SONDE_STOP_OVERLOAD] = "overload",
	};
	const char *ending = status->stop_cause < ARRAY_SIZE(endings) ?
				     endings[status->stop_cause] :
				     NULL;

	return ending ?: "for a cause that this tool does not know";
}

void summary_add_members(struct text *text, struct session *session)
{
	const struct sonde_status *status = &session->status;
	struct losses losses = count_losses(session);

	json_string(text, "state", summary_state(status));
	json_string(text, "ending",
		    status->stop_cause ? summary_ending(status) : NULL);
	json_unsigned(text, "hits", status->handled);
	json_open(text, "losses", '{');
	for (size_t i = 0; i < losses.count; i++)
		if (losses.items[i].count)
			json_unsigned(text, losses.items[i].cause,
				      losses.items[i].count);
	json_close(text, '}');
}

void summary_print_losses(struct reported_losses *reported,
			  struct printer *printer, struct session *session)
{
	struct losses losses;

	if (clock_ms() < reported->due_ms)
		return;
	reported->due_ms = clock_ms() + PERIOD_MS;
	losses = count_losses(session);
	for (size_t i = 0; i < losses.count; i++) {
		if (losses.items[i].count <= reported->counts[i])
			continue;
		reported->counts[i] = losses.items[i].count;
		json_lines_begin(printer, "loss", 0);
		json_string(&printer->pending, "cause", losses.items[i].cause);
		json_unsigned(&printer->pending, "total", reported->counts[i]);
		json_end(&printer->pending);
	}
	printer_flush(printer);
}

void summary_print(struct printer *printer, struct session *session)
{
	json_lines_begin(printer, "summary", 0);
	summary_add_members(&printer->pending, session);
	json_end(&printer->pending);
	printer_flush(printer);
}

void summary_add_metrics(struct metrics *metrics, struct session *session)
{
	struct losses losses = count_losses(session);

	metrics_add_session(metrics, "sonde_running",
			    "Whether the session's probes are live.", NULL,
			    !session->status.stop_cause);
	metrics_add_session(metrics, "sonde_hits_total",
			    "Hits that were handled.", NULL,
			    session->status.handled);
	for (size_t i = 0; i < losses.count; i++)
		metrics_add_session(metrics, "sonde_losses_total",
				    "Hits, records and updates that were lost.",
				    losses.items[i].cause,
				    losses.items[i].count);
}
