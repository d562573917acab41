#pragma once

#include <cstdint>

#include "host/driver/job.hpp"
#include "host/transport/connection.hpp"

// Finds out from a device what went wrong, before a reset wipes the evidence.

namespace slipway::host {

/// Clears the causes of the interrupt, and returns them.
uint32_t acknowledge_interrupt(Connection& device);

/// Throws Failure("firmware-crash") if `causes` report one.
void check_firmware(Connection& device, uint32_t causes);

/// Explains the error in a job's completion.
Failure explain_error(Connection& device, const JobRequest& request, uint32_t error);

}  // namespace slipway::host
