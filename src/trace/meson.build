trace_sources = files(
  'arguments.c',
  'attributes.c',
  'builds.c',
  'clocks.c',
  'communication.c',
  'cursor.c',
  'dropped.c',
  'feed.c',
  'files.c',
  'intervals.c',
  'lanes.c',
  'liveness.c',
  'load.c',
  'merge.c',
  'parallel.c',
  'recover.c',
  'resolve.c',
  'runs.c',
  'sites.c',
  'source.c',
  'store.c',
  'surroundings.c',
  'text.c',
  'totals.c',
  'trace.c',
  'whole_file.c',
  'writer.c',
)

subdir('classic')
subdir('samples')
subdir('symbols')

trace_needs = [base_dep, format_dep, math_dep, dependency('libdw'), dependency('libelf')] + symbols_needs
trace_dep = declare_dependency(
  link_with: static_library('trace', trace_sources, classic_sources, samples_sources,
    symbols_sources, dependencies: trace_needs),
  dependencies: trace_needs)
