# SPDX-License-Identifier: GPL-2.0

KSELFTEST := $(CACHE)/kselftest
KERNEL ?= $(firstword $(KERNELS))
GUEST := BUILD=$(abspath $(BUILD)) selftests/qemu/run

include selftests/unit/unit.mk

$(KSELFTEST):
	$(Q)scripts/fetch-kselftest

.PHONY: unit shell
unit: $(if $(T),$(T:%=$(UNIT)/%),$(UNIT_PROGS))
	$(Q)set -e; for test in $^; do $$test; done

shell:
	$(Q)scripts/install-packages build guest
	$(Q)$(MAKE) tool module-$(KERNEL)
	$(Q)$(GUEST) --kernel $(KERNEL) --load --interactive
