/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/* Why a kernel function is unsafe to probe: X(number, NAME, reason). */
#ifndef _UAPI_SONDE_HAZARDS_H
#define _UAPI_SONDE_HAZARDS_H

/* clang-format off */
#define SONDE_HAZARDS(X)							\
	X(1, OWN, "it is sonde's own code")					\
	X(2, NAMELESS, "it is in no function that the kernel can name")		\
	X(3, HOOKS, "the kernel's hooks use it, so the probe could fire itself") \
	X(4, PATCHING, "it runs while the kernel's code is half patched")	\
	X(5, ENTRY, "it enters or leaves the kernel, where no trap can be taken") \
	X(6, BARE_CPU, "it runs on a CPU that is not fully set up")		\
	X(7, THUNK, "it is a thunk, which any code may be in the midst of")	\
	X(8, NO_RETURN, "it does not return to its caller as functions do")	\
	X(9, HANDLERS, "handlers call it, and nested kprobes can crash the kernel")

enum sonde_hazard {
	SONDE_HAZARD_NONE,
#define SONDE_HAZARD_ENUM(number, name, reason) SONDE_HAZARD_##name = (number),
	SONDE_HAZARDS(SONDE_HAZARD_ENUM)
#undef SONDE_HAZARD_ENUM
};
/* clang-format on */

static inline const char *sonde_hazard_text(unsigned int hazard)
{
#define SONDE_HAZARD_CASE(number, name, reason) \
	case number:                            \
		return reason;
	switch (hazard) {
		SONDE_HAZARDS(SONDE_HAZARD_CASE)
	default:
		return "it is unsafe";
	}
#undef SONDE_HAZARD_CASE
}

#endif
