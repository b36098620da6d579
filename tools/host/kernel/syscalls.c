// SPDX-License-Identifier: GPL-2.0
/* Names system calls, and works out the types and styles of their arguments. */
#include "host/kernel/syscalls.h"

#include <string.h>

#include "arch/arch.h"
#include "base/embed.h"
#include "base/vec.h"
#include "host/kernel/syscall_styles.h"
#include "uapi/limits.h"

EMBED(prototypes, "tools/host/kernel/syscalls.txt");
EMBED(variables, "tools/host/kernel/syscall_variables.txt");

/*
 * The kernel may be newer than the headers. These have the same numbers in
 * every table. uprobe and uretprobe are left out: only probes make those calls.
 */
#define FIRST_RECENT 451
static const char *const recent[] = {
	"cachestat",	     "fchmodat2",	 "map_shadow_stack",
	"futex_wake",	     "futex_wait",	 "futex_requeue",
	"statmount",	     "listmount",	 "lsm_get_self_attr",
	"lsm_set_self_attr", "lsm_list_modules", "mseal",
	"setxattrat",	     "getxattrat",	 "listxattrat",
	"removexattrat",     "open_tree_attr",	 "file_getattr",
	"file_setattr",	     "listns",		 "rseq_slice_yield",
	"fchroot",
};

#define COPY_FIELD "field:__data_loc "

const char *syscall_name(unsigned int number, bool compat)
{
	if (number - FIRST_RECENT < ARRAY_SIZE(recent))
		return recent[number - FIRST_RECENT];
	return arch_syscall_name(number, compat);
}

int syscall_number(const char *name, bool compat)
{
	for (int number = 0; number < SONDE_MAX_SYSCALLS; number++) {
		const char *known = syscall_name(number, compat);

		if (known && !strcmp(known, name))
			return number;
	}
	return -1;
}

/* The line of a table that starts with @name and @after, or NULL. */
static const char *find_line(struct arena *arena, const char *common,
			     const char *of_arch, const char *name, char after)
{
	const char *start = arena_printf(arena, "\n%s%c", name, after);

	return strstr(common, start) ?: strstr(of_arch, start);
}

/* The kernel's own name for a call, if that is not the one in its table. */
static const char *kernel_name(const char *name)
{
	static const char *const renamed[][2] = {
		{ "stat", "newstat" },
		{ "fstat", "newfstat" },
		{ "lstat", "newlstat" },
		{ "uname", "newuname" },
		{ "sendfile", "sendfile64" },
		{ "umount2", "umount" },
		{ "mmap2", "mmap" },
		{ "_newselect", "select" },
		{ "fstatat64", "newfstatat" },
		{ "ugetrlimit", "getrlimit" },
		{ "fadvise64_64", "fadvise64" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++)
		if (!strcmp(renamed[i][0], name))
			return renamed[i][1];
	return NULL;
}

/* 32-bit calls have no trace events, but most are a 64-bit call plus a suffix. */
const char *syscall_event(struct arena *arena, const char *name, bool compat)
{
	static const char *const suffixes[] = { "_time64", "64", "32" };
	const char *event = kernel_name(name);
	size_t length = strlen(name);

	if (event)
		return event;
	event = arena_printf(arena, "compat_%s", name);
	if (compat && strstr(arch_syscall_prototypes(),
			     arena_printf(arena, "\n%s(", event)))
		return event;
	if (!compat || syscall_number(name, false) >= 0 ||
	    !strcmp(name, "send") || !strcmp(name, "recv"))
		return name;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		size_t stem = length - strlen(suffixes[i]);

		if (stem >= length || strcmp(name + stem, suffixes[i]) != 0)
			continue;
		name = arena_strndup(arena, name, stem);
		return kernel_name(name) ?: name;
	}
	return NULL;
}

/* @words has a '|' before, between and after them. */
static bool is_among(const char *word, const char *words)
{
	size_t length = strlen(word);

	for (const char *at = words; (at = strchr(at, '|')); at++)
		if (!strncmp(at + 1, word, length) && at[length + 1] == '|')
			return true;
	return false;
}

/* The format file calls every argument an unsigned word, so use its C type. */
static void classify(struct syscall_arg *arg, bool compat)
{
	const char *type = arg->type;

	if (!strncmp(type, "const ", strlen("const ")))
		type += strlen("const ");
	arg->pointer = strchr(type, '*');

	arg->bits = 32;
	arg->is_signed = true;
	if (is_among(type, "|int|__s32|pid_t|clockid_t|timer_t|mqd_t|key_t|"
			   "key_serial_t|rwf_t|"))
		return;
	arg->is_signed = is_among(type, "|long|off_t|loff_t|");
	if (is_among(type, "|umode_t|unsigned short|"))
		arg->bits = 16;
	else if (!strcmp(type, "unsigned char"))
		arg->bits = 8;
	else if (!compat &&
		 !is_among(type, "|unsigned|unsigned int|u32|__u32|uid_t|"
				 "gid_t|qid_t|enum landlock_rule_type|"))
		arg->bits = 64;
}

static void apply_compat_layout(struct syscall_args *args, const char *name)
{
	const char *layout = arch_compat_syscall_layout(name);

	for (unsigned int i = 0; layout && *layout && i < args->count; i++) {
		args->args[i].position = *layout++ - '0';
		args->args[i].split = *layout == '+';
		layout += args->args[i].split;
	}
}

static bool is_string(const struct syscall_arg *arg)
{
	if (!strcmp(arg->type, "const char *"))
		return !is_among(arg->name, "|buf|u_msg_ptr|");
	return !strcmp(arg->type, "char *") &&
	       is_among(arg->name, "|filename|dev_name|dir_name|type|");
}

static const char *style_of_type(const struct syscall_arg *arg)
{
	if (arg->pointer)
		return is_string(arg) ? "string" : "hex";
	if (!strcmp(arg->type, "umode_t"))
		return "octal";
	if (!strcmp(arg->name, "fd") || is_among(arg->type, "|uid_t|gid_t|"))
		return "int";
	if (arg->bits == 64)
		return arg->is_signed ? "long" : "ulong";
	return arg->is_signed ? "int" : "uint";
}

/* A narrow argument gets a style's 32-bit form, except for a 64-bit time. */
static int fit_style(struct arena *arena, const struct syscall_arg *arg,
		     const char *style, const char *call)
{
	bool wide_time = strstr(call, "64") || !strcmp(call, "epoll_pwait2");
	int narrow = -1;

	if (arg->split)
		style = "halves";
	else if (arg->bits == 64 && !strcmp(style, "halves"))
		style = "long";
	else if (arg->bits < 64 && !(wide_time && !strcmp(style, "timespec")))
		narrow = syscall_style(arena_printf(arena, "%s32", style));
	return narrow >= 0 ? narrow : syscall_style(style);
}

/* Takes the names from a word of syscall_variables.txt, and returns its style. */
static const char *parse_word(char *word, const char **aliases)
{
	char *names = strsep(&word, ":");

	for (int i = 0; i < SYSCALL_MAX_ALIASES && names; i++)
		if (*names && *names != '.')
			aliases[i] = strsep(&names, "/");
	return word;
}

static void add_variables(struct arena *arena, struct syscall_args *args,
			  const char *call, bool compat)
{
	const char *event = syscall_event(arena, call, compat), *line = NULL;
	char *words = NULL;

	if (event)
		line = find_line(arena, variables, arch_syscall_variables(),
				 event, ' ');
	if (line) {
		line = strchr(line, ' ') + 1;
		words = arena_strndup(arena, line, strcspn(line, "\n"));
	}
	for (unsigned int i = 0; i < args->count; i++) {
		struct syscall_arg *arg = &args->args[i];
		const char *style = NULL;

		if (words)
			style = parse_word(strsep(&words, " "), arg->aliases);
		arg->style = fit_style(arena, arg, style ?: style_of_type(arg),
				       call);
	}
	if (words)
		parse_word(words, args->omitted);
}

char *syscall_builtin_format(struct arena *arena, const char *event)
{
	const char *at = find_line(arena, prototypes, arch_syscall_prototypes(),
				   event, '(');
	struct buffer format = {};

	if (!at)
		return NULL;
	buffer_puts(arena, &format, "__syscall_nr;");
	for (at = strchr(at, '(') + 1; *at != ')'; at += strspn(at, ", ")) {
		int length = (int)strcspn(at, ",)");

		buffer_printf(arena, &format, "field:%.*s;", length, at);
		at += length;
	}
	return format.data;
}

/*
 * An argument is "field:const char * filename;", after __syscall_nr. They may be
 * followed by fields for the kernel's copies of what they point to.
 */
void syscall_parse_args(struct arena *arena, char *format, const char *name,
			bool compat, struct syscall_args *args)
{
	char *at = strstr(format, "__syscall_nr;");

	*args = (struct syscall_args){ .known = true };
	while (at && args->count < SYSCALL_MAX_ARGS) {
		char *field = strstr(at, "field:"), *space;

		at = field ? strchr(field, ';') : NULL;
		if (!at || !strncmp(field, COPY_FIELD, strlen(COPY_FIELD)))
			break;
		*at++ = '\0';
		space = strrchr(field, ' ');
		if (!space)
			break;
		*space = '\0';
		args->args[args->count] = (struct syscall_arg){
			.name = space + 1,
			.type = field + strlen("field:"),
			.position = args->count,
		};
		classify(&args->args[args->count++], compat);
	}
	if (compat)
		apply_compat_layout(args, name);
	add_variables(arena, args, name, compat);
}
