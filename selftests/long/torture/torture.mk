# SPDX-License-Identifier: GPL-2.0
#
#   make torture [T='part... test...'] [CASE=glob] [DURATION=seconds] [SEED=n] [GUESTS=n]
#
# selftests/long/torture/run lists the parts.

TORTURE := $(BUILD)/torture
torture_objects = $(1:%=$(BUILD)/obj/selftests/long/torture/%.o)
COMMON_OBJS := $(call torture_objects,common probe_points leaks)
TRIAL_OBJS := $(call torture_objects,trial plan counts)
GUEST_FUZZER_OBJS := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard selftests/long/fuzz/guest*.c))
TORTURE_PROGS := $(addprefix $(TORTURE)/,soak allocations fuzzer kprobes)

.PHONY: torture

$(TORTURE)/soak: $(call torture_objects,soak) $(TRIAL_OBJS)
$(TORTURE)/allocations: $(call torture_objects,allocations) $(TRIAL_OBJS)
$(TORTURE)/kprobes: $(call torture_objects,kprobes)
$(TORTURE)/fuzzer: $(GUEST_FUZZER_OBJS)
$(TORTURE_PROGS): $(COMMON_OBJS)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^

$(TORTURE)/tool-session: selftests/long/torture/tool-session
	$(call say,COPY)
	$(Q)cp $< $@

# The suite has a little of the soak, and of the fuzzer.
suite: $(TORTURE_PROGS) $(TORTURE)/tool-session

# The fuzzers' default DURATION is not the soak's.
torture:
	$(Q)scripts/install-packages build guest formats kernel
	+$(Q)$(SUBMAKE) tool suite
	+$(Q)$(WITH_BUILD) MAKE='$(MAKE)' KERNELS='$(KERNELS)' CASE='$(CASE)' SEED='$(SEED)' \
		DURATION='$(if $(filter-out file,$(origin DURATION)),$(DURATION))' \
		selftests/long/torture/run $(T)

-include $(wildcard $(BUILD)/obj/selftests/long/torture/*.d) $(GUEST_FUZZER_OBJS:.o=.d)
