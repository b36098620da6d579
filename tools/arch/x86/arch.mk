# SPDX-License-Identifier: GPL-2.0
# The names of system calls, as array initialisers, generated from the system's headers.

SYSCALL_TABLES := $(BUILD)/gen/syscalls_64.h $(BUILD)/gen/syscalls_32.h

$(BUILD)/gen/syscalls_%.h:
	$(call say,GEN)
	$(Q)$(CC) $(CPPFLAGS) -E -dM -include asm/unistd_$*.h -x c /dev/null | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' \
		> $@ && test -s $@

$(addsuffix /tools/arch/x86/syscalls.o,$(BUILD)/obj $(BUILD)/unit/tool): \
	$(SYSCALL_TABLES) $(wildcard tools/arch/x86/*.txt)
