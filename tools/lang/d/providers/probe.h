/* SPDX-License-Identifier: GPL-2.0 */
/* D's probes, the places behind them, and the clauses on them. */
#ifndef SONDE_LANG_D_PROVIDERS_PROBE_H
#define SONDE_LANG_D_PROVIDERS_PROBE_H

#include "lang/d/lower/value.h"

#define D_KERNEL "vmlinux" /* the module that the kernel proper goes by */

enum {
	ID_BEGIN = 1,
	ID_END,
	ID_ERROR
};

/* One probe of the module's. A system call has one for each ABI. */
struct probe_site {
	struct site site;
	const struct provider *provider;
	const struct binding *binding; /* if the library defines the probe */
};

struct d_probe {
	uint32_t id; /* also the cookie of its places */
	const char *fields[D_FIELDS];
	VEC(struct probe_site) sites;
	const struct probe_decl *decl; /* or NULL */
	VEC(const struct enabling *) enablings;
};

struct probe_list {
	struct d_probe **items;
	size_t count;
	size_t room;
};

/* A clause, for one of its descriptions. */
struct enabling {
	const struct clause *clause;
	const struct description *description;
	struct probe_list probes;
	int64_t epid_offset; /* from a probe's id */
	bool reads_site; /* its code differs from place to place */
	bool reads_raw; /* it does where the provider has raw_by_site */
};

/* Places that can run the same code, and their probes. */
struct handler {
	const struct d_probe *probe; /* these two are any one of them */
	const struct probe_site *probe_site;
	struct probe_list probes;
	struct ir_function *code;
};

/* The search for what one description matches. */
struct search {
	struct compiler *c;
	const struct description *description;
	bool named; /* the provider in hand is what it asks for, by name */
	bool known; /* some provider was */
	VEC(struct d_probe *) found; /* not yet numbered */
	struct map index;
	const char *hint; /* for when nothing is found */
};

struct provider {
	const char *name; /* NULL if it has many */
	void (*search)(struct search *s);
	/* argN. */
	struct ir_value (*raw)(struct compiler *c, const struct site *site,
			       unsigned int n);
	/* args[N]; false past the last. NULL if it has no types. */
	bool (*typed)(struct compiler *c, const struct site *site,
		      unsigned int n, struct value *value);
	bool raw_by_site; /* the code for argN differs from site to site */
	bool exclusive; /* no other provider has probes of its probes' names */
};

extern const struct provider d_dtrace_provider, d_profile_provider,
	d_syscall_provider, d_fbt_provider, d_sdt_provider, d_pid_provider,
	d_usdt_provider;

/* match.c */
/* A blank pattern matches all. */
bool d_matches(const struct search *s, enum d_field field, const char *text);
/* The pattern, with a blank one as "*". */
const char *d_pattern(const struct search *s, enum d_field field);
/* Adds @place to the probe with these @fields. */
struct d_probe *d_offer(struct search *s, const char *const *fields,
			struct probe_site probe_site);
/* Between "vmlinux" and tools/points' "kernel". */
const char *d_kernel_module(const char *name);
const char *d_module_name(const char *module);
/* Resolves a point. A refusal is a mistake, but what is absent is no more than that. */
struct site_list d_resolve_point(struct search *s,
				 const struct point_part *parts, size_t count);
/* Among the providers that are not the library's. */
void d_search_native(struct search *s);
/* Numbers the probes of @description. Without -Z, there is at least one. */
struct probe_list d_match(struct compiler *c,
			  const struct description *description);

/* provider_library.c */
void d_search_library(struct search *s);

/* arguments.c */
enum fact {
	/* The first four are as enum d_field. */
	FACT_TITLE = D_FIELDS, /* "function:name" */
	FACT_FULL_NAME,
	FACT_FLOW,
	FACT_FLOW_TITLE,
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
/* For providers: ARG n, and the variable @name of @site with its type. */
struct ir_value d_register_argument(struct compiler *c, unsigned int n);
bool d_site_variable(struct compiler *c, const struct site *site,
		     const char *name, struct value *value);

/* provider_syscall.c */
/* In a return: the error that the call gives, or 0. */
struct ir_value d_syscall_errno(struct compiler *c);
/* Warns if @e is an argN that is no pointer in one of the clause's calls. */
void d_check_user_pointer(struct compiler *c, const struct expr *e);

/* provider_kernel.c. These serve the functions of processes too. */
struct ir_value d_function_argument(struct compiler *c, const struct site *site,
				    unsigned int n);
bool d_function_typed(struct compiler *c, const struct site *site,
		      unsigned int n, struct value *value);

#endif
