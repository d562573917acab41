# Five int8 networks on the three crossbar machines, beside PIMCOMP where it has been measured.
name: Crossbars
model: zoo:${NET}-int8
target: ${HW}
compare: pimcomp.csv
plot: [latency_ms, fps, energy_mj, crossbars_used, matrix_commands, compile_seconds]
matrix:
  NET: [vgg8, resnet18, resnet34, googlenet, yolo11n]
  HW: [pim-a, pim-b, pim-c]
