/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of the architecture's interface that also compiles on the host.
 * Any context. arch_base.h, in the architecture's folder, defines:
 *
 * struct sonde_saved_frame: the registers from which a kernel stack can be unwound, if
 *	the hook gives none. It has a member ip.
 * sonde_save_frame(): fills one in. It is valid until the caller returns.
 * sonde_fold(a, b): the two halves of the 128-bit product, XORed; for hashing
 */
#ifndef SONDE_ARCH_BASE_H
#define SONDE_ARCH_BASE_H

#include "arch_base.h"

/* What is known of the code at which a walk starts. */
enum sonde_code_state {
	SONDE_CODE_FRAMED, /* it makes a call there */
	SONDE_CODE_FRAMELESS, /* its return address is on top of the stack */
	SONDE_CODE_ANYWHERE,
};

#endif
