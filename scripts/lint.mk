# SPDX-License-Identifier: GPL-2.0
#
#   make lint	all the checks; each is also a goal, such as lint-tidy
#   make format	rewrites the C files in the project's style

SOURCE_DIRS := .ci uapi module tools scripts selftests packaging debian dkms.conf
C_FILES = $(shell find $(SOURCE_DIRS) -name '*.[ch]')
JS_FILES = $(shell find $(SOURCE_DIRS) -name '*.js')
SHELL_FILES = $(shell grep -rlE '^(.!/bin/.*sh$$|. shellcheck shell=)' $(SOURCE_DIRS))
LINTS := $(addprefix lint-,format shell script layers loops arch spdx tidy warnings sparse)
LINT := $(BUILD)/lint

.PHONY: lint format $(LINTS)

lint:
	$(Q)scripts/install-packages build guest lint
	+$(Q)$(SUBMAKE) --keep-going --output-sync $(LINTS)

format:
	$(Q)clang-format -i $(C_FILES)

lint-format:
	$(Q)clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	$(Q)shellcheck $(SHELL_FILES)

# The scripts of a page share their names, so each page is checked alone.
TSC := tsc --allowJs --checkJs --noEmit --strict --target es2021 \
	--lib es2021,dom,dom.iterable
TIMELINE_JS := tools/trace/view/page/% %/timeline.js

lint-script:
	$(Q)$(TSC) $(filter-out $(TIMELINE_JS),$(JS_FILES))
	$(Q)$(TSC) $(filter $(TIMELINE_JS),$(JS_FILES))

lint-layers:
	$(Q)scripts/check-layers

lint-arch:
	$(Q)scripts/check-arch

lint-spdx:
	$(Q)! grep -L SPDX-License-Identifier: $(C_FILES) $(SHELL_FILES) $(JS_FILES) | \
		sed 's/$$/: error: no SPDX line/' | grep .

# A build folder of its own, where nothing was ever made without -Werror.
lint-warnings: | $(KSELFTEST)
	+$(Q)$(MAKE) -s BUILD=$(LINT) SONDE_WERROR=1 tool suite bench-programs fuzz-objects \
		$(LINT)/render $(LINT)/tracegen $(LINT)/activity \
		$(UNIT_PROGS:$(UNIT)/%=$(LINT)/unit/%)

lint-sparse:
	+$(Q)$(MAKE) -s BUILD=$(LINT) SONDE_WERROR=1 C=2 \
		CHECK=$(CURDIR)/scripts/run-sparse modules

# The kernels' objects are those that lint-sparse has built.
lint-loops: lint-sparse
	$(Q)set -e; for kernel in $(KERNELS); do \
		scripts/check-loops $(LINT)/$$(scripts/fetch-kernel $$kernel)/module; done

# clang-tidy takes what compiles on the host. A stamp stands for a clean file.
TIDY_MODULE := $(UNIT_MODULE_SRCS) $(filter selftests/host/unit/module/%,$(UNIT_SRCS)) \
	$(FUZZ_MODULE_SRCS) selftests/long/bench/keys.c
TIDY_OTHER := $(TOOL_SRCS) $(TRACE_SRCS) $(filter-out $(TIDY_MODULE) $(BENCH_BPF_SRCS) \
	selftests/support/modules/%,$(filter selftests/%.c,$(C_FILES)))
stamps = $(1:%=$(LINT)/tidy/%.ok)

$(call stamps,$(TIDY_MODULE)): TIDY_FLAGS = $(SHIM_FLAGS) $(HARNESS_FLAGS)
$(call stamps,$(TIDY_OTHER)): TIDY_FLAGS = $(TOOL_FLAGS) $(HARNESS_FLAGS)
$(call stamps,$(BENCH_BPF_SRCS)): TIDY_FLAGS = $(BPF_FLAGS)

$(LINT)/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES)) | $(KSELFTEST) $(SYSCALL_TABLES) $(LIBRARY_INDEX)
	$(Q)mkdir -p $(@D)
	$(Q)clang-tidy --quiet $< -- $(TIDY_FLAGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=25000
	$(Q)touch $@

lint-tidy: $(call stamps,$(TIDY_MODULE) $(TIDY_OTHER) $(BENCH_BPF_SRCS))
