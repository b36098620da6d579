# SPDX-License-Identifier: GPL-2.0
# sonde-trace. It takes from the control tool's code only what it calls.

TRACE_SRCS := $(wildcard tools/trace/*/*.c)
TRACE_OBJS := $(TRACE_SRCS:%.c=$(BUILD)/obj/%.o)
TRACE_PACKAGES := libtracecmd libtracefs libtraceevent
TRACE_LIBS := -ltracecmd -ltracefs -ltraceevent -lzstd -lz -pthread
TOOL_FLAGS += $(patsubst -I%,-isystem %, \
	$(shell pkg-config --cflags-only-I $(TRACE_PACKAGES) 2>/dev/null))

tool: $(BUILD)/sonde-trace

$(TRACE_OBJS): | $(BUILD)/obj/toolchain-works

# What EMBED() builds in.
$(BUILD)/obj/tools/trace/view/html.o: $(wildcard tools/trace/view/page/*)

$(BUILD)/obj/shared.a: $(filter $(addprefix $(BUILD)/obj/tools/,base/% arch/% object/% host/%),$(TOOL_OBJS))
	$(call say,AR)
	$(Q)rm -f $@ && $(AR) qcs $@ $^

$(BUILD)/sonde-trace: $(TRACE_OBJS) $(BUILD)/obj/shared.a
	$(call say,LD)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TRACE_LIBS)

-include $(TRACE_OBJS:.o=.d)
