# SPDX-License-Identifier: GPL-2.0
#
#   make fuzz-guest [DURATION=seconds] [SEED=n [EPISODE=n]] [KERNEL=debug]
#
# selftests/long/torture/torture.mk builds the program.

FUZZ_GOALS += guest

.PHONY: fuzz-guest

fuzz-guest: KERNEL = debug
fuzz-guest:
	$(Q)scripts/install-packages build guest $(if $(filter debug,$(KERNEL)),kernel)
	$(Q)$(if $(filter debug,$(KERNEL)),scripts/build-kernel debug)
	+$(Q)$(SUBMAKE) -s module-$(KERNEL) $(TORTURE)/fuzzer
	$(Q)$(WITH_BUILD) selftests/support/qemu/run --kernel $(KERNEL) --load \
		--parameter group=3000 \
		--timeout $$(($(DURATION) + 300)) \
		$(TORTURE)/fuzzer $(or $(SEED),$$(date +%s)) $(DURATION) $(EPISODE)
