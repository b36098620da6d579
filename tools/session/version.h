/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A tool and a module of different versions. With the same SONDE_ABI they work
 * together: the module refuses whatever it does not know, so a newer tool need
 * only try. session_open() explains @home.
 */
#ifndef SONDE_SESSION_VERSION_H
#define SONDE_SESSION_VERSION_H

#include "base/diag.h"
#include "host/doctor/checks.h"
#include "uapi/sonde.h"

/* Reports a module that this tool cannot work with, and returns -EPROTO. */
int version_check(struct diag *diag, const char *home,
		  const struct sonde_info *info);
/* Follows the report of an ioctl's @error, if an older module may be why. */
void version_explain(struct diag *diag, const char *home,
		     const struct sonde_info *info, int error);

/* For 'sonde doctor'. */
check_fn check_versions;

#endif
