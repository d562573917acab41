#include "host/driver/boot.hpp"

#include <slipway/registers.h>

#include "host/driver/diagnosis.hpp"
#include "host/driver/mailbox.hpp"
#include "support/text.hpp"

namespace slipway::host {

void identify(Connection& device) {
  const uint32_t identity = device.read_register(SLIPWAY_REG_IDENTITY);
  const uint32_t version = device.read_register(SLIPWAY_REG_VERSION);
  if (identity != SLIPWAY_REG_IDENTITY_RESET) {
    throw Failure("device-unknown", "IDENTITY: expected {:#010x}, saw {:#010x}",
                  SLIPWAY_REG_IDENTITY_RESET, identity);
  }
  if (((version ^ SLIPWAY_REG_VERSION_RESET) & SLIPWAY_REG_VERSION_MAJOR) != 0) {
    throw Failure("device-unknown", "VERSION: expected the major version of {:#010x}, saw {:#010x}",
                  SLIPWAY_REG_VERSION_RESET, version);
  }
}

void boot(Connection& device, const spec::BootImage& firmware) {
  constexpr int64_t boot_cycles = 10'000'000;
  device.write_register(SLIPWAY_REG_RESET, SLIPWAY_REG_RESET_NOW);
  for (const spec::BootImage::Segment& segment : firmware.segments) {
    device.write_memory(segment.address, segment.bytes);
  }
  device.write_memory(SLIPWAY_MAILBOX, Bytes(sizeof(slipway_mailbox)));
  device.write_register(SLIPWAY_REG_BOOT_ADDRESS, firmware.entry);
  device.write_register(SLIPWAY_REG_INTERRUPT_ENABLE, SLIPWAY_REG_INTERRUPT_ENABLE_MASK);
  device.write_register(SLIPWAY_REG_CORE_CONTROL, SLIPWAY_REG_CORE_CONTROL_RUN);

  const bool interrupted = device.wait_for_interrupt(boot_cycles);
  check_firmware(device, acknowledge_interrupt(device));
  const auto status = device.read_object<slipway_firmware_status>(mailbox::firmware_status);
  if (status.state != SLIPWAY_FIRMWARE_READY) {
    throw Failure("firmware-hang",
                  "expected the firmware to be ready within {} cycles, saw state {} and pc {:#x}",
                  with_commas(boot_cycles), status.state,
                  device.read_register(SLIPWAY_REG_CORE_PC));
  }
  if (!interrupted) {
    throw Failure("lost-interrupt", "the firmware is ready, but no interrupt said so");
  }
  if (status.abi_version != SLIPWAY_ABI_VERSION) {
    throw Failure("bad-firmware", "expected firmware of ABI version {}, saw {}",
                  SLIPWAY_ABI_VERSION, status.abi_version);
  }
}

}  // namespace slipway::host
