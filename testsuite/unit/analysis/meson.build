unit_tests += {'comparison': [files('comparison.c'), analysis_dep]}
unit_tests += {'matching': [files('matching.c'), analysis_dep]}
unit_tests += {'summary': [files('summary.c'), present_dep]}
unit_tests += {'verdict': [files('verdict.c'), analysis_dep]}
unit_tests += {'report': [
  files(
    'report/ceiling.c',
    '../construct_mpi.c',
    'report/delays.c',
    'report/grid.c',
    'report/estimated_samples.c',
    'report/estimates.c',
    'report/gains.c',
    'report/hot.c',
    'report/locks.c',
    'report/main.c',
    'report/pairs.c',
    'report/phases.c',
    'report/random.c',
    'report/ranks.c',
    'report/sampled_advice.c',
    'report/scenes.c',
    'report/scheduler.c',
    'report/stacks.c',
    'report/tasks.c',
    'report/windows.c',
    '../thinning.c',
  ),
  present_dep]}
