# Builds pooling.so against an installed Slipway:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
#   slipway-conformance build/pooling.so
#   slipway run zoo:resnet18-int8 --rtl build/pooling.so --lockstep
cmake_minimum_required(VERSION 3.25)
project(pooling CXX)

if(NOT COMMAND slipway_add_rtl_plugin)
  find_package(slipway REQUIRED)
endif()

slipway_add_rtl_plugin(pooling KIND vector TOP pooling SOURCES pooling.sv PARAMETERS Lanes=64)
