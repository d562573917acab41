# 1 column of 4 tiles, sized after AMD XDNA (AIE2)
base: aie-whole-array
name: aie-single-col
clusters: 1  # a part of the published array
