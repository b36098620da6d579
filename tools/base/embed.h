/* SPDX-License-Identifier: GPL-2.0 */
/* Files that are built into the tool. The Makefile lists them too. */
#ifndef SONDE_BASE_EMBED_H
#define SONDE_BASE_EMBED_H

/* Defines the string @name as the text of the file at @path. */
#define EMBED(name, path)                                             \
	asm(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" \
	    ".byte 0\n"                                               \
	    ".popsection");                                           \
	extern const char name[] __attribute__((visibility("hidden")))

#endif
