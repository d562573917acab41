/* A whole driver for one compute job, in the order of the programmer's guide. */
#include "driver.h"

#include <elf.h>
#include <inttypes.h>
#include <slipway/abi.h>
#include <slipway/registers.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAILBOX(member) (SLIPWAY_MAILBOX + offsetof(struct slipway_mailbox, member))
#define COMPUTE_RING(member) MAILBOX(rings[SLIPWAY_RING_COMPUTE].member)

enum { boot_cycles = 1000000, watchdog_cycles = 100000000, page_bytes = 4096 };

struct File {
  uint8_t* data;
  size_t bytes;
};

static void fail(const char* what, const char* detail) {
  fprintf(stderr, "error: %s: %s\n", what, detail);
  exit(1);
}

static void check(int result) {
  if (result != 0) fail(slipway_error_kind(), slipway_error_message());
}

static uint32_t read_register(slipway_device* device, uint32_t offset) {
  uint32_t value = 0;
  check(slipway_read_register(device, offset, &value));
  return value;
}

static struct File read_file(const char* folder, const char* name) {
  char path[4096];
  snprintf(path, sizeof path, "%s%s", folder, name);
  FILE* stream = fopen(path, "rb");
  if (stream == NULL || fseek(stream, 0, SEEK_END) != 0) fail(path, "cannot be read");
  struct File file = {NULL, (size_t)ftell(stream)};
  file.data = malloc(file.bytes + 1);
  if (file.data == NULL || fseek(stream, 0, SEEK_SET) != 0 ||
      fread(file.data, 1, file.bytes, stream) != file.bytes) {
    fail(path, "cannot be read");
  }
  fclose(stream);
  return file;
}

static const void* part_of(struct File elf, size_t offset, size_t bytes) {
  if (offset + bytes > elf.bytes) fail("firmware.elf", "is truncated");
  return elf.data + offset;
}

/* Waits for the interrupt, and acknowledges it before anything that it announces is read. */
static void await_interrupt(slipway_device* device, uint64_t cycles) {
  int interrupted = 0;
  check(slipway_wait(device, cycles, &interrupted));
  if (!interrupted) fail("the device", "raised no interrupt");
  const uint32_t causes = read_register(device, SLIPWAY_REG_INTERRUPT_STATUS);
  check(slipway_write_register(device, SLIPWAY_REG_INTERRUPT_STATUS, causes));
}

static void boot(slipway_device* device, struct File elf) {
  static const uint8_t zeros[SLIPWAY_CONTROL_MEMORY_BYTES];
  if (read_register(device, SLIPWAY_REG_IDENTITY) != SLIPWAY_REG_IDENTITY_RESET) {
    fail("the device", "is not a Slipway NPU");
  }
  check(slipway_write_register(device, SLIPWAY_REG_RESET, SLIPWAY_REG_RESET_NOW));
  check(slipway_write_memory(device, SLIPWAY_CONTROL_MEMORY, zeros, sizeof zeros));

  const Elf32_Ehdr* header = part_of(elf, 0, sizeof *header);
  const Elf32_Phdr* segments = part_of(elf, header->e_phoff, header->e_phnum * sizeof *segments);
  for (const Elf32_Phdr* segment = segments; segment < segments + header->e_phnum; ++segment) {
    if (segment->p_type != PT_LOAD) continue;
    check(slipway_write_memory(device, segment->p_paddr,
                               part_of(elf, segment->p_offset, segment->p_filesz),
                               segment->p_filesz));
  }
  check(slipway_write_register(device, SLIPWAY_REG_BOOT_ADDRESS, header->e_entry));
  check(slipway_write_register(device, SLIPWAY_REG_INTERRUPT_ENABLE,
                               SLIPWAY_REG_INTERRUPT_ENABLE_MASK));
  check(slipway_write_register(device, SLIPWAY_REG_CORE_CONTROL, SLIPWAY_REG_CORE_CONTROL_RUN));

  struct slipway_firmware_status status;
  await_interrupt(device, boot_cycles);
  check(slipway_read_memory(device, MAILBOX(firmware), &status, sizeof status));
  if (status.state != SLIPWAY_FIRMWARE_READY || status.abi_version != SLIPWAY_ABI_VERSION) {
    fail("the firmware", "is not ready, or has another ABI");
  }
}

static const Elf32_Shdr* program_section(struct File elf) {
  const Elf32_Ehdr* header = part_of(elf, 0, sizeof *header);
  const Elf32_Shdr* sections = part_of(elf, header->e_shoff, header->e_shnum * sizeof *sections);
  for (int index = 0; index < header->e_shnum && header->e_shstrndx < header->e_shnum; ++index) {
    const size_t name = (size_t)sections[header->e_shstrndx].sh_offset + sections[index].sh_name;
    if (strcmp(part_of(elf, name, sizeof SLIPWAY_PROGRAM_SECTION), SLIPWAY_PROGRAM_SECTION) == 0) {
      return &sections[index];
    }
  }
  fail("firmware.elf", "has no program");
  return NULL;
}

/* Takes the next pages of external memory, and fills them if there is data. */
static struct slipway_range place(slipway_device* device, uint32_t* next, const void* data,
                                  size_t bytes) {
  const struct slipway_range range = {*next, (uint32_t)bytes};
  *next += (range.bytes / page_bytes + 1) * page_bytes;
  if (data != NULL) check(slipway_write_memory(device, range.address, data, bytes));
  return range;
}

static struct slipway_range place_file(slipway_device* device, uint32_t* next, struct File file) {
  const struct slipway_range range = place(device, next, file.data, file.bytes);
  free(file.data);
  return range;
}

/* The first job since boot, so it has slot 0 and no fences. */
static void run_job(slipway_device* device, struct slipway_compute_job compute) {
  const struct slipway_job job = {.work.compute = compute};
  const uint32_t submitted = 1;
  check(slipway_write_memory(device, COMPUTE_RING(jobs[0]), &job, sizeof job));
  check(slipway_write_memory(device, COMPUTE_RING(submitted), &submitted, sizeof submitted));
  check(slipway_write_register(device, SLIPWAY_REG_DOORBELL, 1));
  await_interrupt(device, 100 * (uint64_t)watchdog_cycles);

  uint32_t completed = 0;
  struct slipway_completion completion;
  check(slipway_read_memory(device, COMPUTE_RING(completed), &completed, sizeof completed));
  check(slipway_read_memory(device, COMPUTE_RING(completions[0]), &completion, sizeof completion));
  if (completed != submitted) fail("the firmware", "crashed");
  if (completion.error != SLIPWAY_ERROR_NONE) {
    fprintf(stderr, "error: the job failed with code %" PRIu32 "\n", completion.error);
    exit(1);
  }
  printf("%" PRIu32 " cycles\n", read_register(device, SLIPWAY_REG_LATENCY_LOW));
}

static void save(slipway_device* device, struct slipway_range range, const char* path) {
  void* data = malloc(range.bytes + 1);
  check(slipway_read_memory(device, range.address, data, range.bytes));
  FILE* stream = fopen(path, "wb");
  if (stream == NULL || fwrite(data, 1, range.bytes, stream) != range.bytes ||
      fclose(stream) != 0) {
    fail(path, "cannot be written");
  }
  free(data);
}

void run_module(slipway_device* device, int argument_count, char** arguments) {
  if (argument_count < 4 || argument_count > 100) fail("expected", RUN_MODULE_USAGE);
  const struct File elf = read_file(arguments[0], "/build/firmware.elf");
  boot(device, elf);

  /* The address table: the constants, the workspace, the inputs, then the output. */
  uint32_t next = SLIPWAY_EXTERNAL;
  struct slipway_range table[SLIPWAY_MAX_RANGES];
  uint32_t count = 0;
  table[count++] =
      place_file(device, &next, read_file(arguments[0], "/build/const_tensor_data.bin"));
  table[count++] = place(device, &next, NULL, strtoul(arguments[1], NULL, 0));
  for (int index = 4; index < argument_count; ++index) {
    table[count++] = place_file(device, &next, read_file("", arguments[index]));
  }
  table[count++] = place(device, &next, NULL, strtoul(arguments[2], NULL, 0));

  const Elf32_Shdr* section = program_section(elf);
  const struct slipway_program* program = part_of(elf, section->sh_offset, section->sh_size);
  struct slipway_compute_job job = {.stream_count = program->stream_count,
                                    .range_count = count,
                                    .watchdog_cycles = watchdog_cycles};
  job.program = place(device, &next, program, section->sh_size).address;
  job.ranges = place(device, &next, table, count * sizeof table[0]).address;
  run_job(device, job);

  save(device, table[count - 1], arguments[3]);
  free(elf.data);
}
