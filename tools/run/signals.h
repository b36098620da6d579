/* SPDX-License-Identifier: GPL-2.0 */
/* Ctrl-C, SIGTERM and SIGHUP end a session in good order. */
#ifndef SONDE_RUN_SIGNALS_H
#define SONDE_RUN_SIGNALS_H

/* From here on those signals and SIGCHLD only interrupt poll(). */
void signals_catch(void);
/* The first that came, or 0. */
int signals_caught(void);

#endif
