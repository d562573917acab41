#pragma once

#include "compiler/kernels/builder.hpp"
#include "compiler/kernels/kernel.hpp"

namespace slipway::compiler {

struct WindowLoops {
  int batch;
  int y;
  int x;
  int tap_y;
  int tap_x;
};

/// The batch, row and column axes of the windows over an NCHW image. The caller adds the channels.
inline Operand window_operand(const View& image, const Window& window, const WindowLoops& loops,
                              const View& fill) {
  const auto sliding = [&](size_t side, int position, int tap) {
    return Axis{image.strides[2 + side],
                {{position, window.strides[side]}, {tap, window.dilations[side]}},
                -window.pad_before[side],
                image.shape[2 + side]};
  };
  return {image.buffer,
          image.type,
          image.offset,
          {{image.strides[0], {{loops.batch}}},
           sliding(0, loops.y, loops.tap_y),
           sliding(1, loops.x, loops.tap_x)},
          fill};
}

}  // namespace slipway::compiler
