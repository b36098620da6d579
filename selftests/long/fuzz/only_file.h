/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps a fuzzer out of this machine's files. The linker diverts the tool's
 * searches for programs, libraries, debug files and perf maps to one file.
 */
#ifndef SONDE_FUZZ_ONLY_FILE_H
#define SONDE_FUZZ_ONLY_FILE_H

/* What a script calls it. Other programs and libraries do not exist. */
#define ONLY_FILE "sample"

extern int only_file;

#endif
