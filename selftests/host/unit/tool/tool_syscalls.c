// SPDX-License-Identifier: GPL-2.0
/* The tables that describe system calls agree with each other. */
#include <string.h>

#include "arch/arch.h"
#include "base/file.h"
#include "host/kernel/syscall_styles.h"
#include "host/kernel/syscalls.h"
#include "uapi/limits.h"

#include "kselftest_harness.h"

static struct arena arena;

TEST(every_argument_of_every_call_has_a_style)
{
	unsigned int described = 0;

	for (unsigned int n = 0; n < 2 * SONDE_MAX_SYSCALLS; n++) {
		bool compat = n % 2;
		const char *name = syscall_name(n / 2, compat);
		const char *event = name ? syscall_event(&arena, name, compat) :
					   NULL;
		char *format = event ? syscall_builtin_format(&arena, event) :
				       NULL;
		struct syscall_args args;

		if (!format)
			continue;
		described++;
		syscall_parse_args(&arena, format, name, compat, &args);
		for (unsigned int i = 0; i < args.count; i++)
			if (args.args[i].style >= syscall_style_row_count)
				EXPECT_STREQ("", name);
	}
	EXPECT_LT(750u, described);
}

static size_t count_of(const char *text, char wanted)
{
	size_t count = 0;

	while (*text)
		count += *text++ == wanted;
	return count;
}

/* A format has one ';' more than the call has arguments. */
TEST(every_line_of_variables_fits_a_prototype)
{
	char *text = file_read(&arena,
			       "tools/host/kernel/syscall_variables.txt"),
	     *line;

	ASSERT_NE(NULL, text);
	text = arena_printf(&arena, "%s%s", text, arch_syscall_variables());
	while ((line = strsep(&text, "\n"))) {
		size_t words = count_of(line, ' ');
		const char *call, *format;

		if (!*line || *line == '#')
			continue;
		call = strsep(&line, " ");
		format = syscall_builtin_format(&arena, call);
		if (words > count_of(format ?: "", ';'))
			EXPECT_STREQ("", call);
	}
}

TEST_HARNESS_MAIN
