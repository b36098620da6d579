// SPDX-License-Identifier: GPL-2.0
/* Reads the "#!" line of a script. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lang/language.h"

#define BLANKS " \t\r"
#define PEEK_BYTES 4096

typedef VEC(char *) word_vec;

const char *shebang_peek(struct arena *arena, const char *path)
{
	char *text = arena_alloc(arena, PEEK_BYTES + 1);
	struct stat file;
	ssize_t size;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return "";
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return "";
	size = read(fd, text, PEEK_BYTES);
	close(fd);
	return size > 0 ? text : "";
}

/* Without its "#!". NULL if there is none. */
static char *shebang_line(struct arena *arena, const char *text)
{
	if (strncmp(text, "#!", 2) != 0)
		return NULL;
	return arena_strndup(arena, text + 2, strcspn(text + 2, "\n"));
}

static void add_words(struct arena *arena, word_vec *words, char *line)
{
	while (line) {
		char *word = strsep(&line, BLANKS);

		if (*word)
			vec_push(arena, words, word);
	}
}

char **shebang_flags(struct arena *arena, const char *text,
		     const char *interpreter)
{
	word_vec words = {};

	add_words(arena, &words, shebang_line(arena, text));
	vec_push(arena, &words, NULL);
	for (char **word = words.items; *word; word++)
		if (!strcmp(basename(*word), interpreter))
			return word + 1;
	return NULL;
}

void shebang_split(struct arena *arena, int *argc, char ***argv)
{
	word_vec words = {};
	char **given = *argv, *line;

	if (*argc < 3 || !strpbrk(given[1], BLANKS))
		return;
	line = shebang_line(arena, shebang_peek(arena, given[2]));
	if (!line || !strstr(line, given[1]))
		return;
	vec_push(arena, &words, given[0]);
	add_words(arena, &words, arena_strdup(arena, given[1]));
	for (int i = 2; i <= *argc; i++)
		vec_push(arena, &words, given[i]);
	*argc = (int)words.count - 1;
	*argv = words.items;
}
