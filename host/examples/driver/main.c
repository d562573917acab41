/* Runs driver.c on a running device, or on a private one of the given target. */
#include <stdio.h>
#include <string.h>

#include "driver.h"

int main(int argc, char** argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: %s ADDRESS|TARGET " RUN_MODULE_USAGE "\n", argv[0]);
    return 2;
  }
  const int is_address = strchr(argv[1], ':') != NULL;
  slipway_device* device = NULL;
  if (slipway_open(&device, is_address ? argv[1] : NULL, is_address ? NULL : argv[1]) != 0) {
    fprintf(stderr, "error: %s\n", slipway_error_message());
    return 1;
  }
  run_module(device, argc - 2, argv + 2);
  slipway_close(device);
  return 0;
}
