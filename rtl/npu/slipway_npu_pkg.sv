// What the parts of the whole NPU share: its bus, its address map, and what a queue reports.
package slipway_npu_pkg;
  import slipway_pkg::*;

  localparam word_t ControlBase = 32'h0010_0000, ControlBytes = 32'h0004_0000;
  localparam word_t RegisterBase = 32'h0200_0000;
  localparam word_t TableBase = 32'h0300_0000;  // The address table. Only the channels see it.
  localparam word_t L2Base = 32'h1000_0000, LocalBase = 32'h3000_0000;
  localparam word_t ExternalBase = 32'h5000_0000;

  /* verilator lint_off UNUSEDSIGNAL */
  function automatic logic lies_outside(word_t address);
    return address[31:28] >= ExternalBase[31:28];
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // An access of up to 8 bytes. The byte at `address` is the lowest of `data`. On the chip it may
  // start anywhere; from ExternalBase up it stays within one aligned word of 8 bytes.
  typedef struct packed {
    logic        valid;
    logic        write;
    logic [7:0]  strobes;
    word_t       address;
    logic [63:0] data;
  } request_t;

  // Each request gets one, in order. It cannot be held off.
  typedef struct packed {
    logic        valid;
    logic        error;
    logic [63:0] data;
  } response_t;

  typedef logic [7:0] master_t;

  // The switch's slaves. Each tile's memory follows.
  localparam int unsigned ToNothing = 0, ToControl = 1, ToRegisters = 2, ToTable = 3, ToL2 = 4,
                          ToExternalRead = 5, ToExternalWrite = 6, ToFirstTile = 7;

  // Those of enum slipway_error that the hardware can find.
  typedef enum logic [2:0] {
    NoFault = 0, BadCommand = 1, OutOfRange = 2, Deadlock = 5, BusError = 6
  } fault_e;

  typedef struct packed {
    logic   busy;
    logic   blocked;  // Only another queue can make it go on.
    logic   starts;   // A command starts, whose tag is `tag`.
    logic   ends;
    fault_e fault;
    word_t  tag;
  } queue_status_t;

  typedef struct packed {
    word_t address;
    word_t words;
  } stream_t;

  typedef struct packed {
    logic [9:0] base;  // 0 for the bus, 1 for the tile's own memory, else an entry of the table.
    word_t      offset;
  } place_t;

  // What one word of a DMA command says of an axis. Each value has a bit to say that it is given.
  typedef struct packed {
    logic [2:0] axis;
    logic       gives_data_begin;
    logic       gives_data_end;
    logic       gives_total;
    logic [1:0] gives_stride;  // Of the source in bit 0, and of the destination in bit 1.
    word_t      data_begin;    // The first step that is not padding.
    word_t      steps;         // The end of the data, or the total.
    word_t      stride;
  } axis_field_t;

  // The parts of a run of bytes, in order.
  localparam int unsigned PadBefore = 0, RunData = 1, PadAfter = 2;

  // A DMA command, but for its axes' numbers, which come before it as fields. Axis 0 is the
  // innermost.
  typedef struct packed {
    place_t               source;
    place_t               destination;
    logic [1:0]           element_log2;
    logic                 dense;           // Both strides of axis 0 are one element.
    word_t [2:0]          part_bytes;      // Of axis 0.
    logic [2:0]           has_part;
    logic [5:0]           single;          // By axis: it has one step.
    logic [5:0]           begins_as_data;  // By axis: its first step is not padding.
    logic [63:0]          fill;
    logic                 has_fill_from;
    place_t               fill_from;
    logic [5:0]           indexed;    // A bit for the axis that has indices, if any.
    logic                 scatters;
    logic                 long_indices;
    place_t               indices;
    word_t                bound;
    word_t                multicast;  // A bit for each tile, or 0.
  } transfer_t;

  // A binary command has a bit for each axis from the outermost. This gives them from the
  // innermost.
  function automatic logic [5:0] from_innermost(logic [5:0] bits, logic [2:0] rank);
    return {bits[0], bits[1], bits[2], bits[3], bits[4], bits[5]} >> (3'd6 - rank);
  endfunction

  // Byte 0 of the result is byte `bytes` of `data`.
  function automatic logic [63:0] rotated_down(logic [63:0] data, logic [2:0] bytes);
    logic [63:0] ones = bytes[0] ? {data[7:0], data[63:8]} : data;
    logic [63:0] twos = bytes[1] ? {ones[15:0], ones[63:16]} : ones;
    return bytes[2] ? {twos[31:0], twos[63:32]} : twos;
  endfunction

endpackage
