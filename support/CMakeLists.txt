find_package(fmt REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(yaml-cpp REQUIRED)

slipway_library(support PUBLIC fmt::fmt PRIVATE OpenSSL::Crypto yaml-cpp)
