/* SPDX-License-Identifier: GPL-2.0 */
/* Opening the device of the module. */
#ifndef SONDE_SESSION_DEVICE_H
#define SONDE_SESSION_DEVICE_H

#include "base/diag.h"

/*
 * Opens /dev/sonde, and first loads the module if need be: the one in
 * @home/RELEASE, or else the installed one. Reports a failure and returns -1.
 */
int device_open(struct diag *diag, const char *home);

#endif
