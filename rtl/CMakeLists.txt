option(SLIPWAY_RTL "Build the RTL blocks, if Verilator is installed" ON)

add_subdirectory(conformance)
include(plugin/rtl_plugin.cmake)

install(TARGETS slipway-conformance DESTINATION bin)

if(NOT SLIPWAY_RTL OR NOT SLIPWAY_VERILATOR)
  message(STATUS "The RTL blocks are not built: they need Verilator and SLIPWAY_RTL")
  return()
endif()

# The blocks that the presets need. The device looks for them by these names.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/slipway)
set(blocks matrix-32x32)
slipway_add_rtl_plugin(matrix-32x32 KIND matrix TOP slipway_matrix
                       SOURCES matrix/slipway_matrix_pkg.sv matrix/slipway_matrix.sv
                       PARAMETERS Rows=32 Columns=32)
foreach(bytes 4 64 512)
  slipway_add_rtl_plugin(dma-${bytes} KIND dma TOP slipway_dma
                         SOURCES dma/slipway_dma_pkg.sv dma/slipway_dma.sv
                         PARAMETERS BeatBytes=${bytes})
  list(APPEND blocks dma-${bytes})
endforeach()
add_custom_target(slipway-rtl DEPENDS ${blocks})
install(TARGETS ${blocks} DESTINATION lib/slipway)
