#pragma once

#include <slipway/abi.h>

#include <cstddef>
#include <cstdint>

// The bus addresses of the mailbox's parts.

namespace slipway::host::mailbox {

static_assert(sizeof(slipway_job) == 64 && sizeof(slipway_completion) == 32);
static_assert(SLIPWAY_MAILBOX + sizeof(slipway_mailbox) <=
              SLIPWAY_CONTROL_MEMORY + SLIPWAY_CONTROL_MEMORY_BYTES);

inline constexpr uint32_t firmware_status = SLIPWAY_MAILBOX + offsetof(slipway_mailbox, firmware);

constexpr uint32_t ring_start(int ring) {
  return SLIPWAY_MAILBOX + offsetof(slipway_mailbox, rings) + ring * sizeof(slipway_ring);
}

constexpr uint32_t submitted(int ring) {
  return ring_start(ring) + offsetof(slipway_ring, submitted);
}

constexpr uint32_t completed(int ring) {
  return ring_start(ring) + offsetof(slipway_ring, completed);
}

constexpr uint32_t job(int ring, uint32_t number) {
  return ring_start(ring) + offsetof(slipway_ring, jobs) +
         number % SLIPWAY_RING_SLOTS * sizeof(slipway_job);
}

constexpr uint32_t completion(int ring, uint32_t number) {
  return ring_start(ring) + offsetof(slipway_ring, completions) +
         number % SLIPWAY_RING_SLOTS * sizeof(slipway_completion);
}

}  // namespace slipway::host::mailbox
