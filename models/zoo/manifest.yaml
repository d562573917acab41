# The built-in models. Only an architecture comes from its source: the code in this folder builds
# each graph, with seeded weights. A hash is that of `slipway models NAME --export FILE`, and a
# test keeps it current.
format: 1
models:
  resnet18:
    description: ResNet-18, 1x3x224x224
    source: He et al., arXiv 1512.03385
    sha256:
      float32: d5e6976d88f24d92e7f7a816ff055efac0cc4e32ae68793a02ee1c2802aa0630
      int8: ac2dc73798da551997931565454be89b3acd05ecfe7a36a3f8af014c9ffe369c
  resnet34:
    description: ResNet-34, 1x3x224x224
    source: He et al., arXiv 1512.03385
    sha256:
      float32: 6758abc9457c97c5b507157fe7a998d34b98b68315cac2407b513f46cd995f17
      int8: 62ddf8a1791bce62bf858b3155f66d4fed5fc8a0eb5730253d8eecce01f70045
  resnet50:
    description: ResNet-50, 1x3x224x224
    source: He et al., arXiv 1512.03385, with torchvision's place for the stride
    sha256:
      float32: 973d94d5f147aa2e423c66e23bead652d108c206c7dc8d73e361e58e14688581
      int8: b5a9997f89cd5d51488acd5b8b845273755346cfd34196a1f07b0ab2f043432d
  googlenet:
    description: GoogLeNet with LRN and Softmax, 1x3x224x224
    source: Szegedy et al., arXiv 1409.4842, without the auxiliary classifiers
    sha256:
      float32: cafa742caaecfcca72207278c1c9ca7849cb9ed7c8261725f04bd85aebf9d3b7
      int8: 255a670c63317a188a6e8c73f84dfcffe9f8b2412dd5f1ce453cb2ae43bf4bd0
  vgg8:
    description: VGG-8, 1x1x28x28
    source: A small network in the style of Simonyan and Zisserman, arXiv 1409.1556
    sha256:
      float32: 1b2c103b05a81a4e6b44b1010bf54e8aa9ce4163461160842b3d273208219c4e
      int8: 2287ff18a2e11e55490d543c0d8895cb91e6ccc1990d3f610db2881b05cea4c2
  mobilenetv2:
    description: MobileNetV2, 1x3x224x224
    source: Sandler et al., arXiv 1801.04381
    sha256:
      float32: d2d6ca1f57dacef65718f9750b8de1fc55c741620ed987f4b12e413f6461bdc3
      int8: 9bb6dd2f3eef947ce15f10d0df934fd090883fb32767bbf9a93dfafa4110a865
  yolo11n:
    description: YOLO11n with its detection head, 1x3x640x640
    source: The layer sizes of Ultralytics' YOLO11n, github.com/ultralytics/ultralytics
    sha256:
      float32: 3474d4bb33d63db4bc7e3674c3e1455c3b78d3af1dd73de807ed0a795e88c5bc
      int8: 5eebb0c035dd9bd578287fc7ed1f25a738b71f01d7fbaf9e8e6e1d921107fe36
