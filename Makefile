# SPDX-License-Identifier: GPL-2.0
#
#   make [KVER=release]	the tool, and the module for one kernel
#   make tool		the tool alone
#   make module		the module alone; KDIR=dir names the kernel's headers
#   make modules		the module for each of KERNELS
#   make reference	docs/reference.md, from the comments in the library
#   make clean
#
# scripts/install.mk has install, uninstall, deb and deb-module.
# selftests/tests.mk has test, unit, shell, demo and bench, and scripts/lint.mk
# has lint and format. Everything that is made goes under BUILD. V=1 shows the
# commands, and SONDE_WERROR=1 makes warnings errors.

BUILD ?= build
# One spelling, or the compiler's lists of headers would name other targets.
override BUILD := $(patsubst $(CURDIR)/%,%,$(abspath $(BUILD)))
KERNELS ?= 6.1 6.12
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/sonde

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:

ifeq ($(V),1)
Q :=
say = @mkdir -p $(@D)
else
Q := @
say = @mkdir -p $(@D); printf '  %-7s %s\n' $(1) $@
endif

.PHONY: all tool module modules clean
all: tool

# The tool

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra $(if $(filter 1,$(SONDE_WERROR)),-Werror)
BASE_FLAGS := -std=gnu11 -D_GNU_SOURCE -I. $(WARNINGS)
# The one folder of tools/arch that is built.
TOOL_ARCH ?= $(patsubst x86_64,x86,$(shell uname -m))
ifeq ($(wildcard tools/arch/$(TOOL_ARCH)/arch.mk),)
$(error sonde does not support the architecture $(TOOL_ARCH))
endif
TOOL_FLAGS := $(BASE_FLAGS) -Itools -I$(BUILD)/gen -iquote tools/arch/$(TOOL_ARCH)
TOOL_LIBS := -lkmod -lbpf -ldw -lelf -lz -liberty
TOOL_SRCS := $(sort $(shell find tools -name '*.c' ! -path 'tools/trace/*' \
	! -path 'tools/arch/*') $(wildcard tools/arch/$(TOOL_ARCH)/*.c))
TOOL_OBJS := $(TOOL_SRCS:%.c=$(BUILD)/obj/%.o)

tool: $(BUILD)/sonde $(BUILD)/library $(BUILD)/ready

$(TOOL_OBJS): | $(BUILD)/obj/toolchain-works

$(BUILD)/obj/toolchain-works:
	$(Q)scripts/check-toolchain $(CC) $(CPPFLAGS) $(CFLAGS)
	$(Q)mkdir -p $(@D) && touch $@

$(BUILD)/obj/%.o: %.c
	$(call say,CC)
	$(Q)$(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/sonde: $(TOOL_OBJS)
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(BUILD)/library $(BUILD)/ready:
	$(Q)mkdir -p $(@D) && ln -sfnr tools/$(@F) $@

# What EMBED() builds in.
$(addsuffix /tools/profile/html.o,$(BUILD)/obj $(BUILD)/unit/tool): \
	$(wildcard tools/profile/flamegraph.*)
$(addsuffix /tools/profile/script.o,$(BUILD)/obj $(BUILD)/unit/tool): \
	$(wildcard tools/profile/*.stp)
$(addsuffix /tools/host/kernel/syscalls.o,$(BUILD)/obj $(BUILD)/unit/tool): \
	$(wildcard tools/host/kernel/*.txt)

include tools/arch/$(TOOL_ARCH)/arch.mk tools/lang/stap/library.mk tools/trace/trace.mk
-include $(TOOL_OBJS:.o=.d)

# The module

kernel := $(or $(KVER),$(shell uname -r))
KDIR ?= $(firstword $(wildcard /lib/modules/$(kernel)/build \
			       $(CACHE)/kernels/$(kernel)/build))
RELEASE := $(if $(KDIR),$(shell cut -s -d'"' -f2 \
	$(KDIR)/include/generated/utsrelease.h 2>/dev/null))
MODULE_DIR := $(abspath $(BUILD))/$(RELEASE)

ifneq ($(KVER)$(KDIR),)
all: module
else
all:
	@echo "Only the tool was built: Linux $(kernel) has no headers here."
	@echo "Install linux-headers-$(kernel), or pass KVER=release or KDIR=dir."
endif

# kbuild FOLDER SOURCES. Before 6.13 it writes beside the sources, so it gets a
# tree of links. A module's own BTF would take pahole and vmlinux.
define kbuild
	$(Q)mkdir -p $(1)
	$(Q)find $(1) -xtype l -delete
	$(Q)cp -Rsf $(abspath $(2)) $(1)
	+$(Q)$(MAKE) -C $(KDIR) M=$(1) CONFIG_DEBUG_INFO_BTF_MODULES= modules
endef

module:
ifeq ($(RELEASE),)
	$(error no headers for Linux $(kernel)$(if $(KDIR), in $(KDIR)); \
		install linux-headers-$(kernel), or pass KDIR=dir)
endif
	$(call kbuild,$(MODULE_DIR),Kbuild module uapi)

modules: $(KERNELS:%=module-%)

module-%: FORCE
	$(Q)release=$$(scripts/fetch-kernel $*) && $(MAKE) subjects KVER=$$release

clean:
	rm -rf $(BUILD)

.PHONY: FORCE

include scripts/install.mk selftests/tests.mk scripts/lint.mk
