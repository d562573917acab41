add_subdirectory(firmware)
