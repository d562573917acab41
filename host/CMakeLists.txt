slipway_library(transport FOLDERS transport PUBLIC slipway_spec PRIVATE ${CMAKE_DL_LIBS})
slipway_library(host FOLDERS driver runtime selftest PUBLIC slipway_transport PRIVATE slipway_firmware)
