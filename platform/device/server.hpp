#pragma once

#include <string>

#include "platform/device/settings.hpp"

namespace slipway::platform {

/// Serves one client at a time, until SIGINT, SIGTERM or SIGHUP. Each gets a process of its own,
/// so it finds the device as after power-on, and cannot bring the server down. Prints the address
/// on standard output once it listens.
void serve(const std::string& address, const DeviceSettings& settings);

}  // namespace slipway::platform
