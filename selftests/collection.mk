# SPDX-License-Identifier: GPL-2.0
# Builds and installs the kselftest collection in the current folder. Each *.c
# and *.sh is a test, except in workloads/, which holds the programs to trace.

TOP := ../..
COLLECTION := $(notdir $(CURDIR))
CFLAGS := -std=gnu11 -O2 -g -pthread $(WARNINGS) -I$(TOP) -isystem $(KSELFTEST)
LOCAL_HDRS := $(wildcard *.h $(TOP)/uapi/*.h)
programs := $(basename $(wildcard *.c))

ifeq ($(COLLECTION),workloads)
TEST_GEN_FILES := $(programs)
# Every call in the source must be a frame on the stack.
CFLAGS += -fno-omit-frame-pointer -fno-optimize-sibling-calls -fno-ipa-icf \
	-fno-shrink-wrap -mno-red-zone
else
TEST_GEN_PROGS := $(programs)
TEST_PROGS := $(wildcard *.sh)
TEST_FILES := $(wildcard *.stp *.out)
endif

include $(KSELFTEST)/lib.mk
