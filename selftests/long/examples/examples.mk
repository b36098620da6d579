# SPDX-License-Identifier: GPL-2.0
#
#   make test-examples [KERNELS=6.1] [CASE=glob]
#
# Runs SystemTap's example scripts as selftests/long/examples/table.bash says.

.PHONY: test-examples

# Unoptimized, so that each function and parameter of the source can be probed.
$(BUILD)/activity: $(wildcard selftests/long/examples/activity*.[ch]) selftests/support/workloads/workload.h
	$(call say,CC)
	$(Q)$(CC) $(BASE_FLAGS) -O0 -g -o $@ $(filter %.c,$^)

test-examples:
	$(Q)scripts/install-packages build guest examples
	+$(Q)$(SUBMAKE) tool modules suite $(BUILD)/activity
	$(Q)$(WITH_BUILD) KERNELS='$(KERNELS)' CASE='$(CASE)' selftests/long/examples/run
