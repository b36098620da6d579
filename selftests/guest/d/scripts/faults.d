/* SPDX-License-Identifier: GPL-2.0 */
#pragma D option quiet

int zero, nested;

BEGIN { printf("wrong\n"); kept = 1; trace(*(int *)8); kept = 2; }
BEGIN / *(char *)16 / { printf("wrong\n"); }
BEGIN { trace(1 / zero); }
BEGIN /2 % zero/ { printf("wrong\n"); }
BEGIN { trace(copyinstr(24)); }
BEGIN { this->p = alloca(1 << 30); }
BEGIN { trace(lltostr(1, zero)); }
BEGIN { bcopy(&`init_task, (void *)32, 4); }
BEGIN { exit(1); @never = sum(3 / zero); }
BEGIN { kept = 1; if (kept) { printf("wrong\n"); trace(stringof((char *)40)); } printf("wrong\n"); }
BEGIN { nested = 1; trace(4 / zero); }
BEGIN { printf("an assignment before a fault stays %d\n", kept); exit(0); }

/* Its own fault does not fire it again. */
ERROR /nested/ { trace(5 / zero); }
ERROR { printf("%s: clause %d, action %d, fault %d, value %d\n", probename, arg1, arg2, arg4, arg5); }
