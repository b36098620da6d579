# SPDX-License-Identifier: GPL-2.0
#
#   make torture [T='part... test...'] [CASE=glob] [DURATION=seconds] [SEED=n]
#
# selftests/torture/run lists the parts.

.PHONY: torture

torture:
	$(Q)scripts/install-packages build guest debug-kernel
	+$(Q)$(SUBMAKE) tool suite
	+$(Q)$(WITH_BUILD) MAKE='$(SUBMAKE)' CASE='$(CASE)' DURATION='$(DURATION)' \
		SEED='$(SEED)' selftests/torture/run $(T)
