# SPDX-License-Identifier: GPL-2.0

BENCH := $(BUILD)/bench
BENCH_BPF_SRCS := $(wildcard selftests/long/bench/*/libbpf.bpf.c)
BPF_FLAGS = -target bpf -O2 -g $(WARNINGS) -Wno-unused-parameter \
	-I/usr/include/$(shell $(CC) -print-multiarch)

.PHONY: bench bench-growth bench-report bench-view bench-keys bench-guest \
	bench-clock bench-peers bench-programs

$(BENCH)/%.bpf.o: selftests/long/bench/%/libbpf.bpf.c $(wildcard selftests/long/bench/*.h)
	$(call say,CLANG)
	$(Q)clang $(BPF_FLAGS) -c -o $@ $<

$(BENCH)/bpf_run: LDLIBS := -lbpf
$(BENCH)/%: selftests/long/bench/%.c selftests/support/workloads/workload.h
	$(call say,CC)
	$(Q)$(CC) $(BASE_FLAGS) -O2 -pthread -o $@ $< $(LDLIBS)

bench-programs: $(BENCH)/loop $(BENCH)/bpf_run $(BENCH)/keys \
	$(BENCH_BPF_SRCS:selftests/long/bench/%/libbpf.bpf.c=$(BENCH)/%.bpf.o)

# These run on the host.
bench-growth:
	$(Q)scripts/install-packages build bench
	+$(Q)$(SUBMAKE) tool
	$(Q)selftests/long/bench/growth $(BUILD)/sonde

bench-report:
	$(Q)scripts/install-packages build bench
	+$(Q)$(SUBMAKE) tool $(BUILD)/tracegen
	$(Q)selftests/long/bench/report $(BUILD)

bench-view:
	$(Q)scripts/install-packages build bench formats
	+$(Q)$(SUBMAKE) tool $(BUILD)/tracegen
	$(Q)selftests/long/bench/view $(BUILD)

$(BENCH)/keys: selftests/long/bench/keys.c selftests/support/shim/shim.c $(wildcard module/store/*.[ch])
	$(call say,CC)
	$(Q)$(CC) $(SHIM_FLAGS) -O2 -o $@ $(filter %.c,$^)

bench-keys: $(BENCH)/keys
	$(Q)$<

ON_HOST := growth report view keys
BY_CLOCK := wall start
BENCH_RUN = $(GUEST) --load --parameter overload_percent=100 --timeout 1200

bench: $(addprefix bench-,$(filter $(ON_HOST),$(or $(T),$(ON_HOST)))) \
	$(if $(filter-out $(ON_HOST) $(BY_CLOCK),$(or $(T),all)),bench-guest) \
	$(if $(filter $(BY_CLOCK),$(or $(T),$(BY_CLOCK))),bench-clock)

bench-peers: product
	$(Q)scripts/install-packages bench oracle
	+$(Q)$(SUBMAKE) bench-programs
	$(Q)selftests/long/bench/compile-systemtap $(BENCH)

bench-guest: bench-peers
	$(Q)$(BENCH_RUN) --icount selftests/long/bench/run $(filter-out $(ON_HOST) $(BY_CLOCK),$(T))

bench-clock: bench-peers
	$(Q)$(BENCH_RUN) selftests/long/bench/run $(filter $(BY_CLOCK),$(or $(T),$(BY_CLOCK)))
