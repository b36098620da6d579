# SPDX-License-Identifier: GPL-2.0
#
#   make test-install [T='built packages clone ready-made']

.PHONY: test-install

test-install: | $(KSELFTEST)
	$(Q)scripts/install-packages build guest deb install
	$(Q)$(WITH_BUILD) selftests/long/install/run $(T)
