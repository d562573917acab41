# Builds within Slipway, or on its own: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
if(NOT TARGET slipway::runtime)
  cmake_minimum_required(VERSION 3.16)
  project(slipway_examples LANGUAGES C CXX)
  find_package(slipway REQUIRED)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

function(add_example name library)
  add_executable(example_${name} ${ARGN})
  target_link_libraries(example_${name} PRIVATE ${library})
  set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
endfunction()

foreach(name relu gemm attention saved_recipe onnx_model)
  add_example(${name} slipway::runtime ${name}.cpp)
endforeach()

add_example(driver slipway::transport driver/main.c driver/driver.c)

if(TARGET slipway::systemc)
  add_example(soc slipway::systemc soc/soc.cpp driver/driver.c)
  # It implements the transport's functions itself, so it takes only their declarations.
  target_include_directories(example_soc
    PRIVATE $<TARGET_PROPERTY:slipway::transport,INTERFACE_INCLUDE_DIRECTORIES>)
endif()
