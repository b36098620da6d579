# SPDX-License-Identifier: GPL-2.0
#
#   make test [KERNELS=6.1] [T=name [CASE=glob]]
#   make test-kernels	the same, and on Debian's newest kernel and one like Ubuntu's
#   make unit [T=name]	host unit tests alone, with their full output
#   make shell [KERNEL=6.12]
#   make demo [KERNEL=6.12]
#   make bench [KERNEL=6.12] [T=workload]
#   make fuzz [T=name] [DURATION=seconds]
#   make test-examples [KERNELS=6.1] [CASE=glob]
#
# docs/testing.md says more.

KSELFTEST := $(CACHE)/kselftest
KERNEL ?= $(firstword $(KERNELS))
SHARE_OUT ?= 1
SUITE := $(abspath $(BUILD))/kselftest
SUBJECTS := $(patsubst selftests/%/,%,$(wildcard selftests/guest/*/))
WORKLOADS := support/workloads/kernel support/workloads/user
WITH_BUILD := BUILD=$(abspath $(BUILD))
GUEST := $(WITH_BUILD) selftests/support/qemu/run --kernel $(KERNEL)
# These goals install packages first, so they build in a make of their own.
SUBMAKE = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

include selftests/host/unit/unit.mk selftests/guest/setup/setup.mk
include $(foreach name,bench fuzz torture install oracle examples, \
	selftests/long/$(name)/$(name).mk)

.PHONY: test test-kernels unit suite shell demo product

# Kernel code for tests to probe. It borrows the module's compile probes.
.PHONY: subjects
subjects: module
	$(call kbuild,$(MODULE_DIR)/subjects,$(wildcard selftests/support/modules/*))

$(KSELFTEST):
	$(Q)scripts/fetch-kselftest

# Lays the guest's tests out as the kernel's `make kselftest-install` would.
collection = $(MAKE) -C selftests/$* -f $(CURDIR)/selftests/support/collection.mk \
	TOP=$(CURDIR) COLLECTION=$* KSELFTEST=$(KSELFTEST) WARNINGS='$(WARNINGS)' \
	OUTPUT=$(abspath $(BUILD))/selftests/$* \
	INSTALL_PATH=$(SUITE)/$(if $(filter $(WORKLOADS),$*),workloads,$*)
COLLECTIONS := $(addprefix collection-,$(SUBJECTS) $(WORKLOADS))

.PHONY: empty-suite $(COLLECTIONS)

empty-suite:
	$(Q)rm -rf $(SUITE)/guest $(SUITE)/workloads

$(COLLECTIONS): collection-%: empty-suite | $(KSELFTEST)
	$(Q)mkdir -p $(BUILD)/selftests/$*
	+$(Q)$(collection) -s install
	+$(Q)$(collection) -s emit_tests >$(BUILD)/selftests/$*.list

suite: $(COLLECTIONS)
	$(Q)cp -R $(KSELFTEST)/kselftest $(KSELFTEST)/run_kselftest.sh \
		tools/examples docs/tutorial.md docs/one-liners.md $(SUITE)
	$(Q)install -D -m 644 -t $(SUITE)/support selftests/support/lib.sh \
		selftests/support/events.bash
	$(Q)promtool=$$(scripts/fetch-promtool) && ln -sf "$$promtool" $(SUITE)/workloads
	$(Q)cat $(SUBJECTS:%=$(BUILD)/selftests/%.list) \
		>$(SUITE)/kselftest-list.txt

# Writes profiles for host/formats.sh.
$(BUILD)/render: $(BUILD)/obj/selftests/host/render.o \
		$(filter-out %/cli/main.o,$(TOOL_OBJS))
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

-include $(BUILD)/obj/selftests/host/render.d

# Writes trace.dat files for host/trace_*.sh.
$(BUILD)/tracegen: $(BUILD)/obj/selftests/host/tracegen.o
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^

chosen_units := $(if $(T),$(filter $(T:%=$(UNIT)/%) \
	$(if $(filter unit,$(T)),%),$(UNIT_PROGS)),$(UNIT_PROGS))

# The kernels that have a configuration here are built from source.
own_kernels := $(filter $(basename $(notdir $(wildcard selftests/support/qemu/*.config))),$(KERNELS))

test:
	$(Q)scripts/install-packages build guest formats $(if $(own_kernels),kernel)
	$(Q)$(foreach name,$(own_kernels),scripts/build-kernel $(name) &&) true
	+$(Q)$(SUBMAKE) tool modules suite $(BUILD)/render $(BUILD)/tracegen \
		$(chosen_units)
	$(Q)$(WITH_BUILD) KERNELS='$(KERNELS)' CASE='$(CASE)' \
		SHARE_OUT='$(if $(T),,$(SHARE_OUT))' selftests/run $(T)

test-kernels:
	+$(Q)$(MAKE) test SHARE_OUT= \
		KERNELS='$(KERNELS)$(if $(filter file,$(origin KERNELS)), newest ubuntu)'

unit: $(chosen_units)
	$(if $^,,$(error no unit test is named '$(T)'))
	$(Q)set -e; for test in $^; do $$test; done

product:
	$(Q)scripts/install-packages build guest
	+$(Q)$(SUBMAKE) tool module-$(KERNEL)

shell: product
	$(Q)$(GUEST) --load --interactive

demo: product
	$(Q)$(GUEST) --share $(BUILD) scripts/demo
	$(Q)echo "The flame graph is in $(BUILD)/flamegraph.html"
