find_package(nlohmann_json REQUIRED)
pkg_check_modules(xlsxwriter REQUIRED IMPORTED_TARGET GLOBAL xlsxwriter)

slipway_library(reports FOLDERS . charts module run sweep
                PUBLIC slipway_support slipway_spec slipway_models
                PRIVATE nlohmann_json::nlohmann_json PkgConfig::xlsxwriter)
