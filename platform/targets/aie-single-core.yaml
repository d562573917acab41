# 1 tile and its memory tile, sized after AMD XDNA (AIE2)
base: aie-whole-array
name: aie-single-core
clusters: 1  # a part of the published array
cluster:
  rows: 1    # likewise
