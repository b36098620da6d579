/* SPDX-License-Identifier: GPL-2.0 */
/* D's probes and providers: from descriptions to sites, and their arguments. */
#ifndef SONDE_LANG_D_PROVIDERS_PROBE_H
#define SONDE_LANG_D_PROVIDERS_PROBE_H

#include "compiler/probes/variable.h"
#include "lang/d/lower/value.h"

#define D_KERNEL "vmlinux" /* D's module name for the kernel itself */

enum {
	ID_BEGIN = 1,
	ID_END,
	ID_ERROR
};

/* One of the sites of a probe. A system call has one for each ABI. */
struct probe_site {
	struct site site;
	const struct provider *provider;
	const struct binding *binding; /* if the library defines the probe */
};

struct d_probe {
	uint32_t id; /* also the cookie of its sites */
	const char *fields[D_FIELDS];
	VEC(struct probe_site) sites;
	const struct probe_decl *decl; /* or NULL */
	VEC(const struct enabling *) enablings;
};

NAMED_VEC(probe_list, struct d_probe *);

/* DTrace's term for a clause together with one of its descriptions. */
struct enabling {
	const struct clause *clause;
	const struct description *description;
	struct probe_list probes;
	int64_t epid_offset; /* added to a probe's id, gives the enabled probe ID */
	bool reads_site; /* its code differs from site to site */
	bool reads_raw; /* it reads argN; see provider.raw_by_site */
};

/* The code that a group of sites shares, and their probes. */
struct handler {
	const struct d_probe *probe; /* these two stand for the whole group */
	const struct probe_site *probe_site;
	struct probe_list probes;
	struct ir_function *code;
};

/* The search for what one description matches. */
struct search {
	struct compiler *c;
	const struct description *description;
	bool named; /* it names the current provider, so errors are reported */
	bool known; /* it names a provider that exists */
	VEC(struct d_probe *) found; /* not yet numbered */
	struct map index;
	const char *hint; /* for when nothing is found */
};

struct provider {
	const char *name; /* NULL if its name ends in a pid */
	void (*search)(struct search *s);
	/* Emits argN, an untyped number. */
	struct ir_value (*raw)(struct compiler *c, const struct site *site,
			       unsigned int n);
	/* Emits args[N], or returns false past the last. May be NULL. */
	bool (*typed)(struct compiler *c, const struct site *site,
		      unsigned int n, struct value *value);
	bool raw_by_site; /* the code for argN differs from site to site */
	bool exclusive; /* no other provider uses its probes' names */
};

extern const struct provider d_dtrace_provider, d_profile_provider,
	d_syscall_provider, d_fbt_provider, d_sdt_provider, d_pid_provider,
	d_usdt_provider;

/* match.c */
/* A blank pattern matches all. */
bool d_matches(const struct search *s, enum d_field field, const char *text);
/* The pattern, with a blank one as "*". */
const char *d_pattern(const struct search *s, enum d_field field);
/* Adds @site to the probe with these @fields. */
void d_add_match(struct search *s, const char *const *fields,
		 const struct provider *provider, const struct site *site);
/* From D's "vmlinux" to the resolver's "kernel", and back. */
const char *d_kernel_module(const char *name);
const char *d_module_name(const char *module);
/* Runs @query. Finding nothing is no error, since another provider may match. */
struct site_list d_find_sites(struct search *s,
			      const struct point_query *query);
/* Whether the description's name matches "return", or else "entry". */
bool d_wants_side(const struct search *s, bool returns);

static inline const char *d_side_name(bool returns)
{
	return returns ? "return" : "entry";
}

/* Searches the built-in providers, and not those that the library defines. */
void d_search_native(struct search *s);
/* Numbers the probes of @description. Without -Z, there is at least one. */
struct probe_list d_match(struct compiler *c,
			  const struct description *description);

/* library.c */
void d_search_library(struct search *s);

/* lower/arguments.c. A fact is a constant that describes the current probe. */
enum fact {
	/* The first four are as enum d_field. */
	FACT_TITLE = D_FIELDS, /* "function:name" */
	FACT_FULL_NAME,
	FACT_FLOW,
	FACT_FLOW_TITLE, /* the title under flowindent */
	FACTS
};

const char *d_full_name(struct compiler *c, const struct d_probe *probe);
struct ir_value d_probe_id(struct compiler *c);
struct ir_value d_fact_of(struct compiler *c, enum fact fact,
			  struct ir_value id);
struct ir_value d_fact(struct compiler *c, enum fact fact);
/* argN, and args[N]. */
struct value d_raw_argument(struct compiler *c, unsigned int n);
struct value d_typed_argument(struct compiler *c, const struct expr *e);
/* The types of all the args[] of @probe. */
void d_describe_arguments(struct compiler *c, const struct d_probe *probe,
			  struct d_listed *listed);
/* For providers. SONDE_OP_ARG n. */
struct ir_value d_register_argument(struct compiler *c, unsigned int n);
/* False if there is no such variable, or if it has no type, nor @otherwise. */
bool d_site_variable(struct compiler *c, const struct site *site,
		     struct site_variable wanted, const struct ctype *otherwise,
		     struct value *value);

/* syscall.c */
/* In a return: the error that the call gives, or 0. */
struct ir_value d_syscall_errno(struct compiler *c);
/* Warns if @e is an argN that is no pointer in one of the clause's calls. */
void d_check_user_pointer(struct compiler *c, const struct expr *e);

/* kernel.c. The pid provider uses these too. */
struct ir_value d_function_argument(struct compiler *c, const struct site *site,
				    unsigned int n);
bool d_function_typed(struct compiler *c, const struct site *site,
		      unsigned int n, struct value *value);

#endif
