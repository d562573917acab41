slipway_test(host LIBRARIES slipway_host slipway_firmware)
add_dependencies(host_test slipway-device)
