// SPDX-License-Identifier: GPL-2.0
/*
 * Functions where a return probe would harm the process. It replaces the return
 * address, and expects that to be returned to exactly once, on the same stack.
 */
#include <string.h>

#include "compiler/probes/find/search.h"

#define NOT_CALLED "it is not called, so it has no return address"
#define RETURNS_TWICE "it returns twice"
#define SWITCHES_STACKS "it switches stacks"
#define UNWINDS "it unwinds the stack"
#define READS_RETURN_ADDRESS "it looks at its return address"

static const struct {
	const char *pattern; /* without leading underscores */
	const char *why;
} hazards[] = {
	{ "restore_rt", NOT_CALLED },
	{ "start_context", NOT_CALLED },
	{ "dl_start_user", NOT_CALLED },
	{ "dl_runtime_*", NOT_CALLED },
	{ "setjmp", RETURNS_TWICE },
	{ "sigsetjmp", RETURNS_TWICE },
	{ "getcontext", RETURNS_TWICE },
	{ "vfork", RETURNS_TWICE },
	{ "clone", RETURNS_TWICE },
	{ "clone3", RETURNS_TWICE },
	{ "setcontext", SWITCHES_STACKS },
	{ "swapcontext", SWITCHES_STACKS },
	{ "morestack*", SWITCHES_STACKS },
	{ "*_fcontext", SWITCHES_STACKS },
	{ "Unwind_*", UNWINDS },
	{ "uw_init_context*", UNWINDS },
	{ "unw_*", UNWINDS },
	{ "cxa_*throw*", UNWINDS },
	{ "pthread_exit", UNWINDS },
	{ "pthread_unwind*", UNWINDS },
	{ "backtrace", UNWINDS },
	{ "dlopen", READS_RETURN_ADDRESS },
	{ "dlmopen", READS_RETURN_ADDRESS },
	{ "dlsym", READS_RETURN_ADDRESS },
	{ "dlvsym", READS_RETURN_ADDRESS },
	{ "dl_iterate_phdr", READS_RETURN_ADDRESS },
	{ "mcount", READS_RETURN_ADDRESS },
	{ "fentry__", READS_RETURN_ADDRESS },
};

const char *user_name_hazard(const char *name)
{
	name += strspn(name, "_");
	for (size_t i = 0; i < ARRAY_SIZE(hazards); i++)
		if (point_matches(hazards[i].pattern, name))
			return hazards[i].why;
	return arch_uretprobe_hazard(name);
}

const char *user_return_hazard(struct binary *binary,
			       const struct binary_symbol *symbol,
			       size_t aliases)
{
	if (symbol->address == binary->entry)
		return "it is the entry point, so it has no return address";
	for (size_t i = 0; i < aliases; i++) {
		const char *why = user_name_hazard(symbol[i].name);

		if (why)
			return why;
	}
	return binary_is_called(binary, symbol->address) ? NULL : NOT_CALLED;
}

const char *user_return_risk(struct binary *binary)
{
	static const char *const throwers[] = { "__cxa_throw",
						"__gxx_personality_v0",
						"rust_eh_personality" };

	for (size_t i = 0; i < ARRAY_SIZE(throwers); i++)
		if (binary_imports(binary, throwers[i]) ||
		    binary_find(binary, throwers[i]))
			return "throws an exception through";
	if (binary_imports(binary, "_Unwind_RaiseException"))
		return "throws an exception through";
	if (binary_imports(binary, "swapcontext") ||
	    binary_imports(binary, "setcontext"))
		return "switches stacks inside";
	return NULL;
}
