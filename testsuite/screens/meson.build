executable('write-scenes',
  'causes.c', 'circumstances.c', 'delays.c', 'ranks.c', 'script.c',
  'series.c', 'slips.c', 'surroundings.c', 'write.c',
  '../unit/analysis/report/scenes.c', '../unit/construct.c', '../unit/construct_mpi.c',
  dependencies: present_dep)

# For testsuite/bench/mpi.py.
executable('mpi-job', '../bench/mpi_job.c', '../unit/construct.c', '../unit/construct_mpi.c',
  dependencies: trace_dep)

# For testsuite/bench/long_runs.py.
executable('thin', '../bench/thin.c', '../unit/thinning.c', dependencies: trace_dep)
