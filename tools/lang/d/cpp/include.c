// SPDX-License-Identifier: GPL-2.0
/* Finds and reads the file that an #include names. */
#include <errno.h>
#include <sys/stat.h>

#include "arch/arch.h"
#include "lang/d/cpp/state.h"

#define SYSTEM_FOLDER "/usr/include"
#define LOOKUP_COST 256

struct search {
	struct cpp *cpp;
	const char *name;
	struct position at;
	bool quoted;
};

/* These come with a compiler. D has their types, NULL and offsetof() already. */
static const char *const compiler_headers[] = { "stddef.h", "stdarg.h",
						"stdbool.h", NULL };
static const char stdbool[] = "#define true 1\n#define false 0\n";

/* "NAME" or <NAME>, or macros that expand to one of those */
static struct search read_name(struct cpp *cpp, struct cpp_tokens line)
{
	struct search s = { .cpp = cpp };
	const char *text;
	size_t length;

	s.at = position_span(line.items->at, line.items[line.count].at);
	if (line.items->kind == CPP_NAME)
		line = cpp_expand(cpp, line);
	text = cpp_spell(cpp, line);
	s.quoted = *text == '"';
	length = *text ? strcspn(text + 1, s.quoted ? "\"" : ">") : 0;
	if ((!s.quoted && *text != '<') || !length ||
	    strlen(text) != length + 2)
		fail(cpp->failure, s.at,
		     "write #include \"file.h\" or #include <file.h>",
		     "expected the name of one file");
	s.name = arena_strndup(cpp->arena, text + 1, length);
	return s;
}

static _Noreturn void unreadable(const struct search *s, const char *path)
{
	fail(s->cpp->failure, s->at,
	     errno == EFBIG ? "include only what the script needs" :
			      "check the path and its permissions",
	     "cannot read %s: %s", path, strerror(errno));
}

static const struct source *
read_header(const struct search *s, const char *path, const struct stat *status)
{
	struct cpp *cpp = s->cpp;
	struct source *source = map_get(&cpp->headers, path);

	if (source)
		return source;
	/* A FIFO would block, and merely opening a device can have effects. */
	if (!S_ISREG(status->st_mode))
		fail(cpp->failure, s->at, "save the text in a file first",
		     "%s is not a regular file", path);
	/* Files in /proc and tracefs have no size, and some of them block too. */
	if (!status->st_size)
		source = source_from_text(cpp->arena, path, "", 0);
	else
		source = source_read(cpp->arena,
				     strcmp(path, "-") ? path : "./-");
	if (!source)
		unreadable(s, path);
	cpp_spend(cpp, source->size, s->at);
	map_put(cpp->arena, &cpp->headers, path, source);
	return source;
}

/* @folder is "" or ends in a slash. Returns NULL if the file is not there. */
static struct cpp_file *look_in(const struct search *s, const char *folder)
{
	struct cpp *cpp = s->cpp;
	const char *path = arena_printf(cpp->arena, "%s%s", folder, s->name);
	struct cpp_file *file;
	struct stat status;

	cpp_spend(cpp, LOOKUP_COST + strlen(path), s->at);
	if (stat(path, &status)) {
		if (errno != ENOENT && errno != ENOTDIR)
			unreadable(s, path);
		return NULL;
	}
	if (S_ISDIR(status.st_mode))
		return NULL;
	file = arena_new(cpp->arena, struct cpp_file);
	file->source = read_header(s, path, &status);
	file->identity = arena_printf(cpp->arena, "%jx:%jx",
				      (uintmax_t)status.st_dev,
				      (uintmax_t)status.st_ino);
	file->system = cpp->file->system ||
		       !strncmp(path, SYSTEM_FOLDER "/", sizeof(SYSTEM_FOLDER));
	return file;
}

static struct cpp_file *look_in_own_folder(const struct search *s)
{
	const char *path = s->cpp->file->source->name;
	const char *slash = strrchr(path, '/');

	return look_in(s, arena_strndup(s->cpp->arena, path,
					slash ? slash + 1 - path : 0));
}

static struct cpp_file *look_built_in(const struct search *s)
{
	const char *text = strcmp(s->name, "stdbool.h") ? "" : stdbool;
	struct cpp_file file = { .identity = s->name, .system = true };

	if (!word_among(s->name, compiler_headers))
		return NULL;
	file.source =
		source_from_text(s->cpp->arena, s->name, text, strlen(text));
	return arena_dup(s->cpp->arena, &file);
}

static struct cpp_file *look_everywhere(const struct search *s)
{
	const struct d_preprocessing *settings = s->cpp->settings;
	struct cpp_file *file = s->quoted ? look_in_own_folder(s) : NULL;

	for (size_t i = 0; !file && i < settings->folders.count; i++)
		file = look_in(s,
			       arena_printf(s->cpp->arena, "%s/",
					    *settings->folders.items[i] ?
						    settings->folders.items[i] :
						    "."));
	file = file ?: look_built_in(s);
	if (!file)
		file = look_in(s,
			       arena_printf(s->cpp->arena, SYSTEM_FOLDER "/%s/",
					    arch_triplet));
	return file ?: look_in(s, SYSTEM_FOLDER "/");
}

struct cpp_file *cpp_find_header(struct cpp *cpp, struct cpp_tokens line)
{
	struct search s = read_name(cpp, line);
	struct cpp_file *file = *s.name == '/' ? look_in(&s, "") :
						 look_everywhere(&s);

	if (!file)
		fail(cpp->failure, s.at,
		     s.quoted ?
			     "name its folder with -I" :
			     "name its folder with -I, or install it (libc6-dev has the C library's); the kernel's types need no header",
		     "cannot find the header %s", s.name);
	return file;
}
