/* SPDX-License-Identifier: GPL-2.0 */
/*
 * To resize a buffer, or to end a function tracer, the kernel waits for a worker
 * on every CPU. Where real-time tasks are not throttled, a poller can keep that
 * from running for good, and the caller cannot be killed.
 *
 * So during such a call a thread looks for per-CPU kernel threads that starve,
 * and gives each a small share of its CPU until it sleeps. The module does the
 * same for its own hooks, but a recording does not need the module.
 */
#ifndef SONDE_TRACE_RECORD_BOOST_H
#define SONDE_TRACE_RECORD_BOOST_H

/* They do not nest, and they keep errno. Do not fork between them. */
void boost_begin(void);
void boost_end(void);

#endif
