// What the parts of the DMA engine share.
package slipway_dma_pkg;
  import slipway_pkg::*;

  typedef logic [12:0] length_t;  // Up to the 4 KiB of a burst.

  // A piece of a run that one AXI burst can carry.
  typedef struct packed {
    word_t      address;
    length_t    bytes;
    length_t    data_begin;  // The bytes outside [data_begin, data_end) are padding.
    length_t    data_end;
    logic [2:0] fill_phase;  // How far into its run it starts, modulo 8.
    logic       last;        // Of its command.
  } burst_t;

  // `value - origin`, held within [0, limit].
  function automatic length_t clamped(word_t value, word_t origin, length_t limit);
    if (value <= origin) return '0;
    return value - origin < 32'(limit) ? length_t'(value - origin) : limit;
  endfunction

endpackage
