#include "platform/npu/register_file.hpp"

namespace slipway::platform {

using Access = spec::Register::Access;

RegisterFile::RegisterFile() : slots_(spec::registers().back().offset / sizeof(uint32_t) + 1) {
  reset();
}

void RegisterFile::on_read(uint32_t offset, std::function<uint32_t()> source) {
  slot_at(offset).source = std::move(source);
}

void RegisterFile::on_write(uint32_t offset, std::function<void(uint32_t)> action) {
  slot_at(offset).action = std::move(action);
}

std::optional<uint32_t> RegisterFile::read(uint32_t offset) const {
  if (spec::register_at(offset) == nullptr) return std::nullopt;
  const Slot& slot = slots_[offset / sizeof(uint32_t)];
  return slot.source ? slot.source() : slot.value;
}

bool RegisterFile::write(uint32_t offset, uint32_t value) {
  const spec::Register* known = spec::register_at(offset);
  if (known == nullptr) return false;
  Slot& slot = slot_at(offset);
  value &= known->mask;
  if (known->access == Access::read_write) slot.value = value;
  if (known->access == Access::write_one_to_clear) slot.value &= ~value;
  if (slot.action) slot.action(value);
  return true;
}

void RegisterFile::reset() {
  for (const spec::Register& known : spec::registers()) {
    slot_at(known.offset).value = known.reset.value_or(0);
  }
}

}  // namespace slipway::platform
