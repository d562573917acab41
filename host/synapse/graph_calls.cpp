// Graphs, sections, tensors and nodes.

#include <algorithm>

#include "host/synapse/library.hpp"
#include "host/synapse/translate.hpp"

namespace slipway::host::synapse {
namespace {

/// A call that reads or changes a description.
synStatus describe_call(const char* name, const std::function<void(Library&)>& action) {
  return call(name, [&](Library& library) {
    const std::lock_guard lock(library.graph_mutex);
    action(library);
    return synSuccess;
  });
}

std::string text_or_empty(const char* text) { return text != nullptr ? text : ""; }

Shape shape_from(const uint32_t* sizes, uint32_t dimensions, const std::string& name) {
  if (dimensions < 1 || dimensions > SYN_MAX_TENSOR_DIM ||
      std::count(sizes, sizes + dimensions, 0) > 0) {
    throw BadCall(synInvalidTensorDimensions, "tensor \"{}\" needs 1 to {} sizes, each above 0",
                  name, SYN_MAX_TENSOR_DIM);
  }
  Shape shape(sizes, sizes + dimensions);
  std::ranges::reverse(shape);
  check_size(shape, fmt::format("tensor \"{}\"", name));
  return shape;
}

void check_belongs(const TensorDescription& tensor, synGraphHandle graph) {
  if (tensor.graph != nullptr && tensor.graph != graph) {
    throw BadCall(synInvalidArgument, "tensor \"{}\" belongs to another graph", tensor.name);
  }
}

/// Lists it in the graph, unless it is there.
void enlist(GraphDescription& description, synGraphHandle graph, const TensorPointer& tensor) {
  if (!tensor || std::exchange(tensor->is_listed, true)) return;
  tensor->graph = graph;
  description.tensors.push_back(tensor);
}

void assign_to_section(Library& library, const TensorPointer& tensor, synSectionHandle handle) {
  const std::shared_ptr<SectionDescription> section = library.sections.get(handle);
  check_belongs(*tensor, section->graph);
  if (tensor->constant) {
    throw BadCall(synInvalidTensorProperties, "constant \"{}\" cannot be in a section",
                  tensor->name);
  }
  GraphDescription& graph = *library.graphs.get(section->graph);
  for (const TensorPointer& other : graph.tensors) {
    if (section->is_persistent && other != tensor && other->is_persistent() &&
        other->name == tensor->name && !tensor->name.empty()) {
      throw BadCall(synNameIsAlreadyUsed, "the graph has a persistent tensor \"{}\"", tensor->name);
    }
  }
  tensor->section = section;
  enlist(graph, section->graph, tensor);
}

void collect_operands(const Library& library, synGraphHandle graph, const synTensor* handles,
                      uint32_t count, const char* const* layouts,
                      std::vector<TensorPointer>& tensors, std::vector<std::string>& layout_texts) {
  for (uint32_t index = 0; index < count; ++index) {
    synTensor handle = required(handles, "a list of tensors")[index];
    tensors.push_back(handle != nullptr ? library.tensors.get(handle) : nullptr);
    if (tensors.back()) check_belongs(*tensors.back(), graph);
    layout_texts.push_back(layouts != nullptr ? text_or_empty(layouts[index]) : "");
  }
}

}  // namespace
}  // namespace slipway::host::synapse

using namespace slipway;
using namespace slipway::host::synapse;

synStatus synGraphCreate(synGraphHandle* graph, synDeviceType type) {
  return describe_call(__func__, [&](Library& library) {
    required(graph, "the result");
    check_device_type(type);
    *graph = library.graphs.add(std::make_shared<GraphDescription>());
  });
}

synStatus synGraphDestroy(synGraphHandle graph) {
  return describe_call(__func__, [&](Library& library) {
    library.graphs.take(graph);
    library.sections.remove_if(
        [&](const SectionDescription& section) { return section.graph == graph; });
    library.tensors.remove_if(
        [&](const TensorDescription& tensor) { return tensor.graph == graph; });
  });
}

synStatus synSectionCreate(synSectionHandle* section, uint64_t /*ignored*/, synGraphHandle graph) {
  return describe_call(__func__, [&](Library& library) {
    required(section, "the result");
    library.graphs.get(graph);
    *section =
        library.sections.add(std::make_shared<SectionDescription>(SectionDescription{graph}));
  });
}

synStatus synSectionSetPersistent(synSectionHandle section, bool is_persistent) {
  return describe_call(__func__, [&](Library& library) {
    library.sections.get(section)->is_persistent = is_persistent;
  });
}

synStatus synSectionDestroy(synSectionHandle section) {
  return describe_call(__func__, [&](Library& library) { library.sections.take(section); });
}

synStatus synTensorCreate(synTensor* tensor, const synTensorDescriptor* descriptor,
                          synSectionHandle section, uint64_t /*offset*/) {
  return describe_call(__func__, [&](Library& library) {
    required(tensor, "the result");
    const auto created = std::make_shared<TensorDescription>();
    created->name = text_or_empty(required(descriptor, "the descriptor")->m_name);
    created->type = element_type_of(descriptor->m_dataType);
    created->shape = shape_from(descriptor->m_sizes, descriptor->m_dims, created->name);
    created->strides.assign(descriptor->m_strides, descriptor->m_strides + descriptor->m_dims);
    check_strides(*created);
    if (section != nullptr) assign_to_section(library, created, section);
    *tensor = library.tensors.add(created);
  });
}

synStatus synTensorHandleCreate(synTensor* tensor, synGraphHandle graph, synTensorType type,
                                const char* name) {
  return describe_call(__func__, [&](Library& library) {
    required(tensor, "the result");
    library.graphs.get(graph);
    if (type != DATA_TENSOR) throw BadCall(synUnsupported, "only DATA_TENSOR is supported");
    *tensor = library.tensors.add(
        std::make_shared<TensorDescription>(TensorDescription{text_or_empty(name), graph}));
  });
}

synStatus synTensorSetGeometry(synTensor tensor, const synTensorGeometry* geometry,
                               synGeometryType which) {
  return describe_call(__func__, [&](Library& library) {
    TensorDescription& found = *library.tensors.get(tensor);
    required(geometry, "the geometry");
    if (which != synGeometryMinSizes && which != synGeometryMaxSizes) {
      throw BadCall(synInvalidArgument, "{} is not a geometry type", static_cast<int>(which));
    }
    const Shape shape = shape_from(geometry->sizes, geometry->dims, found.name);
    const bool is_minimum = which == synGeometryMinSizes;
    if (!found.shape.empty() && found.shape != shape && (is_minimum || found.has_minimum_sizes)) {
      throw BadCall(synUnsupported, "tensor \"{}\" has two sizes, but shapes are static",
                    found.name);
    }
    found.has_minimum_sizes |= is_minimum;
    found.shape = shape;
  });
}

synStatus synTensorSetDeviceLayout(synTensor tensor, const synTensorDeviceLayout* layout) {
  return describe_call(__func__, [&](Library& library) {
    TensorDescription& found = *library.tensors.get(tensor);
    TensorDescription changed = found;
    changed.type = element_type_of(required(layout, "the layout")->deviceDataType);
    changed.strides.assign(std::begin(layout->strides), std::end(layout->strides));
    if (changed.is_complete()) check_strides(changed);
    found = changed;
  });
}

synStatus synTensorSetDeviceDataType(synTensor tensor, synDataType type) {
  return describe_call(__func__, [&](Library& library) {
    library.tensors.get(tensor)->type = element_type_of(type);
  });
}

synStatus synTensorAssignToSection(synTensor tensor, synSectionHandle section,
                                   uint64_t /*offset*/) {
  return describe_call(__func__, [&](Library& library) {
    assign_to_section(library, library.tensors.get(tensor), section);
  });
}

synStatus synTensorSetHostPtr(synTensor tensor, void* data, uint64_t bytes, synDataType type,
                              bool copy) {
  return describe_call(__func__, [&](Library& library) {
    TensorDescription& found = *library.tensors.get(tensor);
    if (found.section) {
      throw BadCall(synInvalidTensorProperties, "tensor \"{}\" is in a section", found.name);
    }
    TensorDescription::Constant constant{
        element_type_of(type), {static_cast<const uint8_t*>(required(data, "the data")), bytes}};
    if (copy) {
      constant.copy = std::make_shared<Bytes>(constant.bytes.begin(), constant.bytes.end());
      constant.bytes = *constant.copy;
    }
    if (!found.type) found.type = constant.type;
    found.constant = std::move(constant);
  });
}

synStatus synTensorDestroy(synTensor tensor) {
  return describe_call(__func__, [&](Library& library) { library.tensors.take(tensor); });
}

synStatus synNodeCreate(synGraphHandle graph, const synTensor* inputs, const synTensor* outputs,
                        uint32_t input_count, uint32_t output_count, const void* params,
                        unsigned params_bytes, const char* guid, const char* name,
                        const char** input_layouts, const char** output_layouts) {
  synNodeId id = 0;
  return synNodeCreateWithId(graph, inputs, outputs, input_count, output_count, params,
                             params_bytes, guid, name, &id, input_layouts, output_layouts);
}

synStatus synNodeCreateWithId(synGraphHandle graph, const synTensor* inputs,
                              const synTensor* outputs, uint32_t input_count, uint32_t output_count,
                              const void* params, unsigned params_bytes, const char* guid,
                              const char* name, synNodeId* id, const char** input_layouts,
                              const char** output_layouts) {
  return describe_call("synNodeCreate", [&](Library& library) {
    GraphDescription& found = *library.graphs.get(graph);
    required(id, "the result");
    NodeDescription node{.guid = required(guid, "the GUID"), .name = text_or_empty(name)};
    if (node.name.empty()) node.name = fmt::format("{}_{}", node.guid, found.nodes.size());
    const auto* bytes = static_cast<const uint8_t*>(params);
    if (bytes != nullptr) node.params.assign(bytes, bytes + params_bytes);
    collect_operands(library, graph, inputs, input_count, input_layouts, node.inputs,
                     node.input_layouts);
    collect_operands(library, graph, outputs, output_count, output_layouts, node.outputs,
                     node.output_layouts);
    check_node(node);

    for (const TensorPointer& tensor : node.inputs) enlist(found, graph, tensor);
    for (const TensorPointer& tensor : node.outputs) enlist(found, graph, tensor);
    *id = found.nodes.size();
    found.nodes.push_back(std::move(node));
  });
}
