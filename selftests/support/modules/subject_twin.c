// SPDX-License-Identifier: GPL-2.0
#define TWIN
#include "subject.c"
