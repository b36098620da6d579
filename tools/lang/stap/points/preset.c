// SPDX-License-Identifier: GPL-2.0
/* Works out the presets of a system call from the styles of its arguments. */
#include "lang/stap/points/preset.h"

#include <string.h>

#include "host/kernel/kernel.h"
#include "host/kernel/syscall_styles.h"

/*
 * A layout has the style of each argument, for __syscall_argstr(). This flag says
 * that the arguments are in socketcall()'s block of memory.
 */
#define LAYOUT_IN_BLOCK (1LL << (SYSCALL_MAX_ARGS * SYSCALL_STYLE_BITS))

/* The formats of return_str(). */
enum {
	DECIMAL = 1,
	HEXADECIMAL,
	OCTAL
};

/* Presets that any argument of a certain style brings, whatever its name. */
static const struct derived {
	const char *style;
	const char *name;
	const char *function; /* is called with the argument; NULL to format it */
	enum preset_kind kind;
	int offset;
} derived[] = {
	{ "argv", "args", NULL, PRESET_STRING, 0 },
	{ "argv32", "args", NULL, PRESET_STRING, 0 },
	{ "signal", "sig_name", NULL, PRESET_STRING, 0 },
	{ "fd_pair", "pipe0", "user_int32", PRESET_NUMBER, 0 },
	{ "fd_pair", "pipe1", "user_int32", PRESET_NUMBER, 4 },
	{ "utimbuf", "actime", "user_long", PRESET_NUMBER, 0 },
	{ "utimbuf", "modtime", "__utimbuf_modtime", PRESET_NUMBER, 0 },
	{ "sockaddr", "uaddr_af", "__sockaddr_af", PRESET_STRING, 0 },
	{ "sockaddr", "uaddr_ip", "__sockaddr_ip", PRESET_STRING, 0 },
	{ "sockaddr", "uaddr_ip_port", "__sockaddr_ip_port", PRESET_STRING, 0 },
	{ "sockaddr", "uaddr_ipv6_flowinfo", "__sockaddr_ipv6_flowinfo",
	  PRESET_STRING, 0 },
	{ "sockaddr", "uaddr_ipv6_scope_id", "__sockaddr_ipv6_scope_id",
	  PRESET_STRING, 0 },
};

static bool has_style(const struct syscall_arg *arg, const char *style)
{
	return !strcmp(syscall_style_rows[arg->style].name, style);
}

static int64_t layout_of(const struct syscall_arg *arg)
{
	return (int64_t)arg->style << arg->position * SYSCALL_STYLE_BITS;
}

static enum preset_kind preset_formatted(struct preset *p, int64_t layout)
{
	p->function = "__syscall_argstr";
	p->has_argument = true;
	p->argument = layout | (p->site->subcall ? LAYOUT_IN_BLOCK : 0);
	return PRESET_STRING;
}

/* With the built-in prototypes, syscall.* need not read hundreds of files. */
static const struct syscall_args *builtin_args(struct points *points,
					       const struct site *site)
{
	const struct syscall_args *args = kernel_builtin_syscall_args(
		points->kernel, site->syscall, site_is_compat(site));

	return args->known ? args : site_syscall_args(points, site);
}

static enum preset_kind preset_argstr(struct preset *p,
				      const struct syscall_args *args)
{
	struct syscall_arg unknown = { 0 };
	int64_t layout = 0;

	for (unsigned int i = 0; i < args->count; i++)
		layout |= layout_of(&args->args[i]);
	for (; !args->known && unknown.position < SYSCALL_MAX_ARGS;
	     unknown.position++) {
		unknown.style = syscall_style("hex");
		layout |= layout_of(&unknown);
	}
	return preset_formatted(p, layout);
}

static enum preset_kind preset_retstr(struct preset *p)
{
	static const char *const addresses[] = {
		"brk",	  "map_shadow_stack", "mmap",  "mmap2",
		"mremap", "old_mmap",	      "shmat", "signal",
	};

	p->function = "return_str";
	p->has_argument = true;
	p->argument = strcmp(p->site->syscall, "umask") ? DECIMAL : OCTAL;
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		if (!strcmp(p->site->syscall, addresses[i]))
			p->argument = HEXADECIMAL;
	plan_add(&p->plan, PLAN_ARG, SONDE_ARG_RESULT, 0);
	return PRESET_STRING;
}

static enum preset_kind read_through(struct preset *p,
				     const struct syscall_arg *arg,
				     const char *function)
{
	plan_syscall_argument(&p->plan, p->site, arg);
	p->function = function;
	return PRESET_STRING;
}

static enum preset_kind preset_text(struct preset *p,
				    const struct syscall_arg *arg)
{
	if (has_style(arg, "string"))
		return read_through(p, arg, "user_string_quoted");
	return preset_formatted(p, layout_of(arg));
}

/* A style can correct a type: descriptors are unsigned, but people write -1. */
static enum preset_kind preset_number(struct preset *p,
				      const struct syscall_arg *arg)
{
	struct syscall_arg typed = *arg;

	if (has_style(arg, "int")) {
		typed.bits = 32;
		typed.is_signed = true;
	}
	typed.split |= has_style(arg, "halves");
	plan_syscall_argument(&p->plan, p->site, &typed);
	return PRESET_NUMBER;
}

/* What follows the @length bytes of @stem in @name, or NULL. */
static const char *after(const char *name, const char *stem, size_t length)
{
	return strncmp(name, stem, length) ? NULL : name + length;
}

/* The length of one of an argument's names, without any "_uaddr". */
static size_t stem_length(const char *spelling)
{
	const char *suffix = strstr(spelling, "_uaddr");

	return suffix ? (size_t)(suffix - spelling) : strlen(spelling);
}

/* Matches the name against @spelling, one of @arg's names, with each suffix. */
static enum preset_kind preset_spelling(struct preset *p,
					const struct syscall_arg *arg,
					const char *spelling)
{
	const char *suffix = after(p->name, spelling, stem_length(spelling));
	bool string = has_style(arg, "string");

	if (!suffix)
		return PRESET_NONE;
	if (!strcmp(suffix, "_str") || !strcmp(suffix, "_uaddr_str"))
		return preset_text(p, arg);
	if (string &&
	    (!strcmp(suffix, "_unquoted") || !strcmp(suffix, "_str_unquoted")))
		return read_through(p, arg, "user_string_nofault");
	if (arg->pointer && !strcmp(suffix, "_uaddr"))
		return preset_number(p, arg);
	if (strcmp(p->name, spelling) != 0)
		return PRESET_NONE;
	if (string || (has_style(arg, "buffer") && spelling != arg->name))
		return preset_text(p, arg);
	return preset_number(p, arg);
}

static enum preset_kind preset_derived(struct preset *p,
				       const struct syscall_arg *arg)
{
	for (size_t i = 0; i < ARRAY_SIZE(derived); i++) {
		const struct derived *it = &derived[i];

		if (strcmp(it->name, p->name) != 0 ||
		    !has_style(arg, it->style))
			continue;
		if (!it->function)
			return preset_text(p, arg);
		read_through(p, arg, it->function);
		if (it->offset)
			plan_add(&p->plan, PLAN_ADD, it->offset, 0);
		return it->kind;
	}
	return PRESET_NONE;
}

/* syscall.pipe covers pipe2() too, so pipe() needs its flags as well, as 0. */
static enum preset_kind preset_omitted(struct preset *p,
				       const struct syscall_args *args)
{
	for (const char *const *stem = args->omitted; *stem; stem++) {
		const char *suffix = after(p->name, *stem, strlen(*stem));

		if (suffix && !*suffix)
			return PRESET_NUMBER;
		if (suffix && !strcmp(suffix, "_str")) {
			p->text = "0";
			return PRESET_TEXT;
		}
	}
	return PRESET_NONE;
}

static enum preset_kind preset_among(struct preset *p,
				     const struct syscall_args *args)
{
	enum preset_kind kind = preset_omitted(p, args);

	for (unsigned int i = 0; i < args->count && !kind; i++) {
		const struct syscall_arg *arg = &args->args[i];

		kind = preset_derived(p, arg);
		for (int j = 0; !kind && arg->aliases[j]; j++)
			kind = preset_spelling(p, arg, arg->aliases[j]);
		kind = kind ?: preset_spelling(p, arg, arg->name);
	}
	return kind;
}

/* For syscall_any, which knows only the call's number and its registers. */
static enum preset_kind preset_any(struct preset *p)
{
	unsigned int number = target_arg_number(p->name);

	if (number && number <= SYSCALL_MAX_ARGS) {
		plan_add(&p->plan, PLAN_ARG, number - 1, 0);
		return PRESET_NUMBER;
	}
	if (!strcmp(p->name, "name"))
		p->function = "syscall_name";
	else if (strcmp(p->name, "syscall_nr") != 0 &&
		 strcmp(p->name, "sysno") != 0)
		return PRESET_NONE;
	plan_add(&p->plan, PLAN_CONTEXT, SONDE_CONTEXT_SYSCALL, 0);
	return p->function ? PRESET_STRING : PRESET_NUMBER;
}

static enum preset_kind find_preset(struct preset *p, struct points *points)
{
	bool returns = p->site->desc.kind == SONDE_PROBE_SYSCALL_RETURN;
	enum preset_kind kind;

	if (returns && !strcmp(p->name, "retval")) {
		plan_add(&p->plan, PLAN_ARG, SONDE_ARG_RESULT, 0);
		return PRESET_NUMBER;
	}
	if (!p->site->syscall)
		return preset_any(p);
	if (!strcmp(p->name, "name")) {
		p->text = p->site->syscall;
		return PRESET_TEXT;
	}
	if (returns && !strcmp(p->name, "retstr"))
		return preset_retstr(p);
	if (!strcmp(p->name, "argstr"))
		return preset_argstr(p, builtin_args(points, p->site));
	kind = preset_among(p, builtin_args(points, p->site));
	if (kind)
		return kind;
	if (site_misses_tracefs(points, p->site))
		return PRESET_NONE;
	return preset_among(p, site_syscall_args(points, p->site));
}

struct preset target_preset(struct points *points, const struct site *site,
			    const char *name)
{
	struct preset preset = { .site = site, .name = name };

	if (site_is_syscall(site))
		preset.kind = find_preset(&preset, points);
	return preset;
}

/* Adds @name if it is a preset of @site, and not yet there. */
static void list_if_preset(struct points *points, const struct site *site,
			   struct target_names *list, const char *name)
{
	enum preset_kind kind;

	vec_for_each(other, list)
		if (!strcmp(other->name, name))
			return;
	kind = target_preset(points, site, name).kind;
	if (kind)
		vec_push(&points->arena, list,
			 (struct target_name){ name, kind == PRESET_NUMBER ?
							     "long" :
							     "string" });
}

static void list_spelling(struct points *points, const struct site *site,
			  struct target_names *list,
			  const struct syscall_arg *arg, const char *spelling)
{
	static const char *const suffixes[] = { "_uaddr", "_unquoted", "_str" };
	bool decoded = has_style(arg, "string") ?
			       !strcmp(spelling, "name") :
			       arg->style > syscall_style("string");

	list_if_preset(points, site, list, spelling);
	for (size_t i = 0; i < ARRAY_SIZE(suffixes) - !decoded; i++)
		list_if_preset(points, site, list,
			       arena_printf(&points->arena, "%.*s%s",
					    (int)stem_length(spelling),
					    spelling, suffixes[i]));
}

void list_presets(struct points *points, const struct site *site,
		  struct target_names *list)
{
	static const char *const common[] = {
		"name", "syscall_nr", "retval", "retstr", "argstr", "arg1",
		"arg2", "arg3",	      "arg4",	"arg5",	  "arg6",
	};
	const struct syscall_args *args;

	if (!site_is_syscall(site))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		list_if_preset(points, site, list, common[i]);
	if (!site->syscall)
		return;
	args = builtin_args(points, site);
	for (unsigned int i = 0; i < args->count; i++) {
		const struct syscall_arg *arg = &args->args[i];

		for (int j = 0; arg->aliases[j]; j++)
			list_spelling(points, site, list, arg, arg->aliases[j]);
		list_spelling(points, site, list, arg, arg->name);
	}
	for (const char *const *stem = args->omitted; *stem; stem++)
		list_if_preset(points, site, list, *stem);
	for (size_t i = 0; i < ARRAY_SIZE(derived); i++)
		list_if_preset(points, site, list, derived[i].name);
}
