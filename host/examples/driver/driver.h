#ifndef EXAMPLE_DRIVER_H
#define EXAMPLE_DRIVER_H

#include <slipway/transport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The module's job.yaml gives the two sizes, and the order of the inputs. */
#define RUN_MODULE_USAGE "MODULE_FOLDER WORKSPACE_BYTES OUTPUT_BYTES OUTPUT.bin INPUT.bin..."

/* Boots the device, and runs a compiled module of one output. Ends the process on any failure. */
void run_module(slipway_device* device, int argument_count, char** arguments);

#ifdef __cplusplus
}
#endif

#endif
