# The cases of pim.yaml in their two other modes: pipelined samples, and 16 bits.
name: Crossbar modes
target: ${HW}
plot: [latency_ms, fps]
matrix:
  NET: [vgg8, resnet18, resnet34, googlenet, yolo11n]
  HW: [pim-a, pim-b, pim-c]
  MODE: [throughput, int16]
rules:
  - {when: {MODE: throughput}, model: "zoo:${NET}-int8", objective: throughput}
  - {when: {MODE: int16}, model: "zoo:${NET}", precision: int16}
