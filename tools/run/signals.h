/* SPDX-License-Identifier: GPL-2.0 */
/* Ctrl-C and its kin end a session in good order. */
#ifndef SONDE_RUN_SIGNALS_H
#define SONDE_RUN_SIGNALS_H

/* From here on they, and the end of a child, only interrupt poll(). */
void signals_catch(void);
/* The first that came, or 0. */
int signals_caught(void);

#endif
