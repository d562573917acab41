// Corners that random models and the conformance data seldom reach.

#include <gmock/gmock.h>

#include <cmath>

#include "models/builder.hpp"
#include "testbench/operators/on_device.hpp"

namespace slipway {
namespace {

using testing::ElementsAre;

TEST(CornerCases, QuantizingNanGivesTheLowestValueAsInOnnxRuntime) {
  GraphBuilder model;
  const ValueId x = model.input("x", ElementType::float32, {4});
  model.output(model.add(Op::quantize, {x, model.scalar(ElementType::float32, 0.5),
                                        model.scalar(ElementType::int8, 3)}),
               "y");
  const std::vector inputs = {
      Tensor::from_floats(ElementType::float32, {4}, {{NAN, INFINITY, -INFINITY, 1.25F}})};
  host::Device device({});
  EXPECT_THAT(run_on(device, model.finish(), inputs)[0].to_integers(),
              ElementsAre(-128, 127, -128, 5));
}

}  // namespace
}  // namespace slipway
