// SPDX-License-Identifier: GPL-2.0
/* Inspects and loads the module with libkmod, and has the checks' helpers. */
#include "host/doctor/checks.h"

#include <errno.h>
#include <fcntl.h>
#include <libkmod.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/vec.h"

#define LOG_RECORD_BYTES 8192

struct finding found(struct host *host, enum verdict verdict, const char *hint,
		     const char *format, ...)
{
	struct finding finding = { .verdict = verdict, .hint = hint };
	va_list args;

	va_start(args, format);
	finding.text = arena_vprintf(&host->arena, format, args);
	va_end(args);
	return finding;
}

char *host_line(struct host *host, const char *path)
{
	char *text = file_read(&host->arena, path);

	return strsep(&text, "\n");
}

const char *host_setting(struct host *host, const char *words, const char *name)
{
	char *rest = arena_strdup(&host->arena, words ?: "");
	const char *last = NULL;

	while (rest) {
		char *value = strsep(&rest, " \t");

		if (!strcmp(strsep(&value, "="), name))
			last = value;
	}
	return last;
}

static void read_modinfo(struct arena *arena, struct module_file *file)
{
	struct kmod_list *all = NULL, *each;
	struct buffer parameters = {};

	kmod_module_get_info(file->handle, &all);
	kmod_list_foreach(each, all) {
		const char *key = kmod_module_info_get_key(each);
		char *value =
			arena_strdup(arena, kmod_module_info_get_value(each));

		if (!strcmp(key, "version"))
			file->build.version = value;
		else if (!strcmp(key, "srcversion"))
			file->build.checksum = value;
		else if (!strcmp(key, "vermagic"))
			file->release = strsep(&value, " ");
		else if (!strcmp(key, "signer"))
			file->signer = value;
		else if (!strcmp(key, "parm"))
			buffer_printf(arena, &parameters, " %s ",
				      strsep(&value, ":"));
	}
	kmod_module_info_free_list(all);
	file->parameters = buffer_text(&parameters);
}

static void find_file(struct host *host, const char *home)
{
	const char *path = arena_printf(&host->arena, "%s/%s/sonde.ko", home,
					host->system.release);
	struct module_file *file = &host->file;
	struct kmod_list *list = NULL;

	file->beside_tool = !access(path, F_OK);
	if (file->beside_tool)
		kmod_module_new_from_path(host->kmod, path, &file->handle);
	else if (!kmod_module_new_from_lookup(host->kmod, "sonde", &list) &&
		 list)
		file->handle = kmod_module_get_module(list);
	kmod_module_unref_list(list);
	if (!file->handle)
		return;
	file->options = kmod_module_get_options(file->handle);
	if (!file->beside_tool)
		file->install_command =
			kmod_module_get_install_commands(file->handle);
	/* depmod's index may have outlived the file. */
	path = kmod_module_get_path(file->handle);
	if (path && !access(path, F_OK)) {
		file->path = path;
		read_modinfo(&host->arena, file);
	}
}

void host_inspect(struct host *host, const char *home)
{
	*host = (struct host){ .kmod = kmod_new(NULL, NULL) };
	uname(&host->system);
	if (host->kmod) {
		kmod_set_log_priority(host->kmod, 0);
		find_file(host, home);
	}
	host->is_loaded = !access(MODULE_SYSFS "/initstate", F_OK);
	host->loaded.version = host_line(host, MODULE_SYSFS "/version");
	host->loaded.checksum = host_line(host, MODULE_SYSFS "/srcversion");
	file_read_number(MODULE_SYSFS "/refcnt", &host->users);
}

void host_free(struct host *host)
{
	kmod_module_unref(host->file.handle);
	kmod_unref(host->kmod);
	arena_free(&host->arena);
}

static bool known_to_differ(const char *one, const char *other)
{
	return one && other && strcmp(one, other) != 0;
}

bool host_is_stale(const struct host *host)
{
	return known_to_differ(host->file.build.version,
			       host->loaded.version) ||
	       known_to_differ(host->file.build.checksum,
			       host->loaded.checksum);
}

static int open_log(void)
{
	return open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* A record is "FIELDS;TEXT\n" and more. EPIPE says that some were missed. */
static const char *drain_log(struct host *host, int fd)
{
	char record[LOG_RECORD_BYTES];
	struct buffer lines = {};
	ssize_t got;

	if (fd < 0)
		return "";
	while ((got = read(fd, record, sizeof(record) - 1)) > 0 ||
	       (got < 0 && errno == EPIPE)) {
		char *text = record;

		record[got > 0 ? got : 0] = '\0';
		strsep(&text, ";");
		text = strsep(&text, "\n");
		if (text && (strstr(text, "sonde") ||
			     strstr(text, "module loading is restricted")))
			buffer_printf(&host->arena, &lines, "%s\n", text);
	}
	close(fd);
	return buffer_text(&lines);
}

const char *host_log(struct host *host)
{
	return drain_log(host, open_log());
}

int host_load(struct host *host)
{
	const struct module_file *file = &host->file;
	int log = open_log(), error;

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	if (!file->path)
		error = -ENOENT;
	else if (file->beside_tool)
		error = kmod_module_insert_module(file->handle, 0,
						  file->options);
	else
		error = kmod_module_probe_insert_module(file->handle, 0, NULL,
							NULL, NULL, NULL);
	/* Another session may have loaded it first. */
	if (error == -EEXIST)
		error = 0;
	/* An "install" command can do anything; its status is not an errno. */
	if (file->install_command && access(MODULE_SYSFS, F_OK))
		error = -ECANCELED;
	host->load_error = error > 0 ? ECANCELED : -error;
	host->load_log = drain_log(host, log);
	return host->load_error;
}
