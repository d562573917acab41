/* Compute jobs: the address table, the queues and the watchdog. */
#ifndef SLIPWAY_FIRMWARE_COMPUTE_H
#define SLIPWAY_FIRMWARE_COMPUTE_H

#include <slipway/abi.h>

/* Each returns an enum slipway_error. */
uint32_t start_compute(const volatile struct slipway_compute_job* job);
uint32_t check_watchdog(void);

void stop_watchdog(void);

#endif
