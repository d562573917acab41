# int8 ResNet-18 over the size of L2, external bandwidth, and rows of four tiles.
name: Design space
model: zoo:resnet18-int8
target: npu-16k
set:
  l2.size: ${L2}
  external.read_bandwidth: ${BANDWIDTH}
  external.write_bandwidth: ${BANDWIDTH}
  cluster.rows: ${TILE_ROWS}
matrix:
  TILE_ROWS: [1, 2, 4]
  L2: [512KB, 1MB, 4MB]
  BANDWIDTH: [16GiB/s, 32GiB/s, 128GiB/s]
