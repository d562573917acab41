# The same recipes on the timing model and on the RTL, in lockstep. Needs a build with Verilator.
name: Co-simulation
model: "${MODEL}"
target: "${HW}"
rtl: matrix,dma
lockstep: true
matrix:
  MODEL:
    - zoo:resnet18-int8
    - zoo:mobilenetv2-int8
    - zoo:vgg8-int8
    - "gemm:M=256,K=256,N=256,dtype=int16"
  HW: [npu-1k, npu-16k]
rules:
  - {when: {}, min: {model_cycle_ratio: 0.97}, max: {model_cycle_ratio: 1.03}}
