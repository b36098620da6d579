# SPDX-License-Identifier: GPL-2.0
# Builds and installs the kselftest collection in the current folder. Each *.c and *.sh
# is a test, except in support/workloads/, which holds the programs to trace.
# tests.mk passes TOP, the top of the source tree, and COLLECTION, the folder's path
# in selftests/.

CFLAGS := -std=gnu11 -O2 -g -pthread $(WARNINGS) -I$(TOP) -isystem $(KSELFTEST)
LOCAL_HDRS := $(wildcard *.h ../*.h $(TOP)/uapi/*.h $(TOP)/uapi/*/*.h $(TOP)/selftests/support/*.h)
programs := $(basename $(wildcard *.c))

ifeq ($(dir $(COLLECTION)),support/workloads/)
TEST_GEN_FILES := $(programs) $(if $(filter %/user,$(COLLECTION)), \
	probed-O0 probed-clang resident-stripped shapes,abi32)
# Every call in the source must be a frame on the stack.
CFLAGS += -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-ipa-icf \
	-fno-shrink-wrap -mno-red-zone
BARE := -static -nostdlib -fno-pie -no-pie -fno-stack-protector -e start
$(OUTPUT)/abi: CFLAGS += $(BARE)
$(OUTPUT)/frames: CFLAGS += -fomit-frame-pointer -fPIE -pie -Wl,-z,lazy,--build-id
$(OUTPUT)/frames_plugin: CFLAGS += -fomit-frame-pointer -fPIC -shared
else
TEST_GEN_PROGS := $(programs)
TEST_PROGS := $(wildcard *.sh)
TEST_FILES := $(wildcard scripts *.bash)
endif

include $(KSELFTEST)/lib.mk

# Each compiler and level of optimization leaves parameters, and marks' operands, elsewhere.
$(OUTPUT)/probed-O0: probed.c $(LOCAL_HDRS)
	$(CC) $(CFLAGS) -O0 -gdwarf-4 -fno-pie -no-pie -o $@ $<
$(OUTPUT)/probed-clang: probed.c $(LOCAL_HDRS)
	clang -O2 -g -pthread $(WARNINGS) -I$(TOP) -o $@ $<
$(OUTPUT)/resident-stripped: $(OUTPUT)/resident
	objcopy --strip-all --add-gnu-debuglink=$< $< $@
$(OUTPUT)/abi32: abi.c
	$(CC) -m32 -O2 $(WARNINGS) $(BARE) \
		-idirafter /usr/include/$(shell $(CC) -print-multiarch) -o $@ $<
$(OUTPUT)/shapes: shapes.cc
	$(CXX) -O2 -g $(WARNINGS) -o $@ $<
