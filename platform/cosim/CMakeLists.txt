slipway_library(cosim PUBLIC slipway_datapath PRIVATE ${CMAKE_DL_LIBS})
