/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Priority boosting, so that a write to tracefs cannot hang.
 *
 * To resize a buffer, or to end a function tracer, the kernel waits for a
 * worker on every CPU. If real-time tasks are not throttled, a busy-polling one
 * can keep that worker from ever running, and the caller cannot be killed.
 *
 * So during such a call a thread looks for per-CPU kernel threads that starve,
 * and gives each a small share of its CPU until it sleeps. The module does the
 * same for its own hooks, but a recording does not need the module.
 */
#ifndef SONDE_TRACE_RECORD_BOOST_H
#define SONDE_TRACE_RECORD_BOOST_H

/* These do not nest, and they preserve errno. Do not fork between them. */
void boost_begin(void);
void boost_end(void);

#endif
