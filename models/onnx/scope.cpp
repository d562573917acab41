#include "models/onnx/scope.hpp"

#include "models/reference/reference.hpp"
#include "support/error.hpp"

namespace slipway::onnx_file {

Scope::Scope(const Document& document, const std::vector<ResolvedInput>& inputs,
             WeightSource weights)
    : builder_(document.name), weights_(std::move(weights)) {
  for (const ResolvedInput& input : inputs) {
    const ValueId id = builder_.input(input.name, input.type, input.shape);
    const bool empty = element_count(input.shape) == 0;
    values_[input.name] = empty ? builder_.constant(Tensor(input.type, input.shape)) : id;
    if (input.given) given_[id] = *input.given;
  }
  for (const StoredTensor& tensor : document.initializers) {
    initializers_[tensor.name] = &tensor;
    builder_.reserve_name(tensor.name);
  }
  for (const Node& node : document.nodes) {
    for (const std::string& name : node.outputs) builder_.reserve_name(name);
  }
}

ValueId Scope::read(const Node& reader, size_t position) {
  const std::string& name = reader.inputs[position];
  if (!values_.contains(name)) {
    define(name,
           builder_.constant(load_weights(*initializers_.at(name), weights_, reader, position)));
  }
  return values_[name];
}

void Scope::define(const std::string& name, ValueId id) {
  builder_.name(id, name);
  values_[name] = id;
}

Tensor Scope::contents(ValueId id) {
  if (builder_.value(id).constant) return *builder_.value(id).constant;
  Graph part = builder_.graph();
  part.outputs = {id};
  part.fixed_inputs.clear();
  remove_unused(part);
  const auto consumers = consumers_of(part);
  const std::vector<ValueId> all_inputs = std::exchange(part.inputs, {});
  std::vector<Tensor> tensors;
  for (size_t index = 0; index < all_inputs.size(); ++index) {
    const ValueId input = all_inputs[index];
    if (consumers[input].empty() && input != part.outputs[0]) continue;
    const auto given = given_.find(builder_.graph().inputs[index]);
    if (given == given_.end()) {
      throw Refusal("unknown-shape",
                    "its shape depends on the values of input \"{0}\"; give them with --input "
                    "{0}=FILE.npy",
                    part.value(input).name);
    }
    builder_.fix_input(given->first, given->second);
    part.inputs.push_back(input);
    tensors.push_back(given->second);
  }
  return run_reference(part, tensors)[0];
}

}  // namespace slipway::onnx_file
