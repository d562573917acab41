// Included before Verilator's headers, so that all it prints goes through the plug-in.
#pragma once

int slipway_rtl_print(const char* format, ...) __attribute__((format(printf, 1, 2)));
#define VL_PRINTF slipway_rtl_print
