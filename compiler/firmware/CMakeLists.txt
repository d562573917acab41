find_program(RISCV_GCC NAMES riscv64-unknown-elf-gcc riscv32-unknown-elf-gcc REQUIRED)

# slipway_cross_compile(OUTPUT.elf SOURCES...): a program for the control core.
function(slipway_cross_compile output)
  set(runtime ${PROJECT_SOURCE_DIR}/compiler/firmware/runtime)
  set(include ${PROJECT_SOURCE_DIR}/platform/spec/include)
  file(GLOB headers ${runtime}/*.h ${include}/slipway/*.h)
  # With the checkout's path mapped away, every build gives the same bytes.
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${RISCV_GCC} -march=rv32imc -misa-spec=2.2 -mabi=ilp32 -ffreestanding -nostdlib
            -std=c11 -O2 -g -Wall -Wextra -Werror -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=.
            -I${include} -I${runtime} -T ${runtime}/firmware.ld
            -Wl,--no-warn-rwx-segments,--nmagic,--discard-all ${ARGN} -lgcc -o ${output}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    DEPENDS ${ARGN} ${headers} ${runtime}/firmware.ld)
endfunction()

set(elf ${PROJECT_BINARY_DIR}/share/slipway/firmware/runtime.elf)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/slipway/firmware)
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.S runtime/*.c)
slipway_cross_compile(${elf} ${runtime_sources})
add_custom_command(
  OUTPUT runtime_elf.inc
  COMMAND ${CMAKE_COMMAND} -D INPUT=${elf} -D OUTPUT=runtime_elf.inc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS ${elf} embed.cmake)

slipway_library(firmware PUBLIC slipway_spec)
target_sources(slipway_firmware PRIVATE runtime_elf.inc)
target_include_directories(slipway_firmware PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
