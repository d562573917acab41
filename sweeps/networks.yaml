# Every network of the zoo, in float32 and in int8, on the default target.
name: Networks
model: zoo:${NET}
target: npu-16k
matrix:
  NET:
    - resnet18
    - resnet18-int8
    - resnet34
    - resnet34-int8
    - resnet50
    - resnet50-int8
    - googlenet
    - googlenet-int8
    - vgg8
    - vgg8-int8
    - mobilenetv2
    - mobilenetv2-int8
    - yolo11n
    - yolo11n-int8
