find_package(fmt REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)

slipway_library(support PUBLIC fmt::fmt PRIVATE OpenSSL::Crypto)
