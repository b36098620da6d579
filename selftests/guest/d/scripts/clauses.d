/* SPDX-License-Identifier: GPL-2.0 */
/* exit: 3 */

BEGIN {}

dtrace:::BEGIN { printf("a full description"); }

dtr*:::B?G[H-J]N { printf("globs"); }

/* A clause that records nothing has no line. */
BEGIN { n = 6; }

BEGIN /n / 2 == 3/ { printf("a division in a predicate"); }

BEGIN /n != 6/ { printf("wrong"); }

BEGIN { printf("trace"); trace((char)1); trace((short)-2); trace(3); trace(4L); trace("text"); }

BEGIN { exit(3); printf("the clause goes on after exit"); }

END { @[probename, 7] = sum(n); }

END, ERROR { printf("one of a list"); }

END
