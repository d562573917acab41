#include "compute.h"

#include "hardware.h"

static volatile struct slipway_range ranges[SLIPWAY_MAX_RANGES];
static volatile struct slipway_stream streams[SLIPWAY_MAX_STREAMS];

static struct {
  uint32_t period_cycles;
  uint32_t progress; /* When it last looked. */
} watchdog;

/* Sleeps until a mover is done. Other events stay pending for the next interrupt. */
static uint32_t await_mover(uint32_t mover) {
  REGISTER(EVENT_ENABLE) = mover_event(mover);
  while (!(REGISTER(EVENT_STATUS) & mover_event(mover))) __asm__ volatile("wfi");
  REGISTER(EVENT_STATUS) = mover_event(mover);
  REGISTER(EVENT_ENABLE) = SLIPWAY_REG_EVENT_ENABLE_MASK;
  return mover_error(mover);
}

static void fill_address_table(uint32_t count) {
  for (const volatile struct slipway_range* range = ranges; range != ranges + count; ++range) {
    REGISTER(TABLE_ADDRESS) = range->address;
    REGISTER(TABLE_BYTES) = range->bytes;
  }
}

static void start_queues(uint32_t first_stream, uint32_t count) {
  REGISTER(STREAM_ADDRESS) = first_stream;
#pragma GCC unroll 8
  for (const volatile struct slipway_stream* stream = streams; stream != streams + count;
       ++stream) {
    const uint32_t words = stream->words;
    const uint32_t queue = stream->queue;
    REGISTER(STREAM_WORDS) = words;
    REGISTER(STREAM_START) = queue;
  }
}

uint32_t start_compute(const volatile struct slipway_compute_job* job) {
  const uint32_t range_count = job->range_count;
  const uint32_t stream_count = job->stream_count;
  if (range_count > SLIPWAY_MAX_RANGES || stream_count > SLIPWAY_MAX_STREAMS) {
    return SLIPWAY_ERROR_BAD_JOB;
  }
  const uint32_t table = job->program + sizeof(struct slipway_program);
  const uint32_t table_bytes = stream_count * sizeof(struct slipway_stream);

  /* Both tables travel at once, so the job pays external memory's latency only once. */
  REGISTER(JOB_BEGIN) = 1;
  start_mover(range_mover, job->ranges, (uintptr_t)ranges, range_count * sizeof ranges[0]);
  start_mover(stream_mover, table, (uintptr_t)streams, table_bytes);
  watchdog.period_cycles = job->watchdog_cycles;
  watchdog.progress = REGISTER(PROGRESS);
  REGISTER(TIMER) = watchdog.period_cycles;

  if (await_mover(range_mover)) return SLIPWAY_ERROR_DMA;
  fill_address_table(range_count);
  if (await_mover(stream_mover)) return SLIPWAY_ERROR_DMA;
  start_queues(table + table_bytes, stream_count);
  REGISTER(JOB_SEAL) = 1;
  return SLIPWAY_ERROR_NONE;
}

uint32_t check_watchdog(void) {
  const uint32_t progress = REGISTER(PROGRESS);
  if (progress == watchdog.progress) return SLIPWAY_ERROR_WATCHDOG;
  watchdog.progress = progress;
  REGISTER(TIMER) = watchdog.period_cycles;
  return SLIPWAY_ERROR_NONE;
}

void stop_watchdog(void) {
  REGISTER(TIMER) = 0;
  REGISTER(EVENT_STATUS) = SLIPWAY_REG_EVENT_STATUS_TIMER;
}
