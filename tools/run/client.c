// SPDX-License-Identifier: GPL-2.0
/* Looks up sessions by name or id, and rebuilds their programs from the metadata. */
#include "run/client.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

#define RETRY_US 20000

bool client_next(struct client *client)
{
	return client->device.fd &&
	       session_next(&client->device, &client->info);
}

const char *client_session_owner(struct arena *arena,
				 const struct sonde_session_info *info)
{
	const struct passwd *user = getpwuid(info->uid);

	return user ? arena_strdup(arena, user->pw_name) :
		      arena_printf(arena, "%u", info->uid);
}

static bool is_own_name(const struct sonde_session_info *info)
{
	return info->name[0] && info->uid == geteuid();
}

const char *client_session_name(struct arena *arena,
				const struct sonde_session_info *info)
{
	return is_own_name(info) ? arena_strdup(arena, info->name) :
				   arena_printf(arena, "%llu", info->id);
}

/* Another user's name never counts, or they could pass their data off as ours. */
static int find(struct client *client, const char *word)
{
	struct arena *arena = &client->tool->arena;
	struct sonde_session_info *info = &client->info, namesake = {};
	struct suggestion near = { .wanted = word };
	struct diag *diag = &client->tool->diag;

	for (info->id = 0; client_next(client);) {
		if (!strcmp(word, arena_printf(arena, "%llu", info->id)))
			return 0;
		if (is_own_name(info) && !strcmp(word, info->name))
			return 0;
		if (is_own_name(info))
			suggest(&near, arena_strdup(arena, info->name));
		else if (*word && !strcmp(word, info->name))
			namesake = *info;
	}
	tool_error(client->tool, NULL, "%s no session '%s'",
		   namesake.id ? "you have" : "there is", word);
	if (namesake.id)
		diag_hint(diag, "user %s has one of that name; its id is %llu",
			  client_session_owner(arena, &namesake), namesake.id);
	else
		diag_hint(diag, "%s",
			  did_you_mean(arena, &near) ?:
				  "'sonde status' lists the sessions");
	return -1;
}

int client_read_metadata(struct client *client, struct session *session)
{
	struct metadata *metadata = &client->metadata;
	size_t size = client->info.metadata_bytes;
	const void *data;
	int error = session_metadata(session, size, &data);

	error = error ?: metadata_read(&session->arena, metadata, data, size);
	if (error)
		return error;
	if (metadata->program.tables[SONDE_TABLE_PROBES].count !=
	    client->info.probes)
		return -EBADMSG;
	session->program = &metadata->program;
	return 0;
}

static int take_metadata(struct client *client)
{
	struct metadata *metadata = &client->metadata;
	int error = client_read_metadata(client, &client->live.session);

	if (error)
		return error;
	client->options.language = language_by_id(metadata->language);
	client->options.settings = metadata->settings;
	client->live.printer.resolver.modules = metadata->modules;
	return client->options.language ? 0 : -EPROTONOSUPPORT;
}

static int report_join_error(struct client *client, int error)
{
	struct tool *tool = client->tool;
	const char *word = client_session_name(&tool->arena, &client->info);

	switch (error) {
	case EBUSY:
		return tool_error(
			tool, "let it go on or end it, and try again",
			"another tool (pid %d) is attached to '%s', and has its output",
			client->info.reader, word);
	case EPROTONOSUPPORT:
		return tool_error(tool,
				  "upgrade this tool, which is " SONDE_VERSION,
				  "'%s' was started by a newer sonde", word);
	case ESTALE:
		tool_error(
			tool, NULL,
			"'%s' was started by an older sonde, whose session metadata this one cannot read",
			word);
		diag_hint(
			&tool->diag,
			"collect its output with that sonde, or end it with 'sonde stop --discard %s'",
			word);
		return -1;
	case EBADMSG:
		tool_error(
			tool, NULL,
			"'%s' was not started by sonde, so its data has no names",
			word);
		diag_hint(&tool->diag, "'sonde stop --discard %s' ends it",
			  word);
		return -1;
	case ENOENT:
		return tool_error(tool, NULL, "'%s' has just gone", word);
	default:
		return tool_error(tool, NULL, "cannot open '%s': %s", word,
				  strerror(error));
	}
}

int client_join(struct client *client, bool read, unsigned int wait_ms)
{
	uint64_t deadline = clock_ms() + wait_ms;
	struct live *live = &client->live;
	int error;

	*live = (struct live){ .diag = &client->tool->diag,
			       .options = &client->options,
			       .kernel = kernel_new(NULL),
			       .joined = true };
	while ((error = session_join(&client->device, &client->info, read,
				     &live->session)) == -EBUSY &&
	       clock_ms() < deadline)
		usleep(RETRY_US);
	error = error ?: take_metadata(client);
	return error ? report_join_error(client, -error) : 0;
}

static int open_device(struct client *client)
{
	if (access("/sys/module/sonde", F_OK) && access("/dev/sonde", F_OK))
		return 0;
	return session_open(&client->device, &client->tool->diag,
			    client->tool->home);
}

int client_run(struct client *client, const char *session,
	       int (*run)(struct client *client))
{
	int status = EXIT_FAILURE;

	if (!open_device(client) && (!session || !find(client, session)))
		status = run(client);
	if (client->live.kernel) {
		live_close(&client->live);
		kernel_free(client->live.kernel);
	}
	session_close(&client->device);
	return status;
}

int client_lacks_session(struct tool *tool, const char *command)
{
	diag_error(&tool->diag, NOWHERE, "'sonde %s' takes a session's name",
		   command);
	diag_hint(&tool->diag, "see 'sonde %s --help'", command);
	return EXIT_FAILURE;
}

enum completion client_complete(struct tool *tool, size_t index,
				const char *word)
{
	struct client client = { .tool = tool };

	if (!index && !open_device(&client))
		while (client_next(&client))
			completion_offer(word,
					 client_session_name(&tool->arena,
							     &client.info));
	session_close(&client.device);
	return COMPLETE_NOTHING;
}
