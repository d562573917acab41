slipway_test(slurm LIBRARIES slipway_sweeps)
add_dependencies(slurm_test slipway)
