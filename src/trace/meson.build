trace_sources = files(
  'parallel.c',
  'text.c',
)

subdir('classic')
subdir('symbols')

trace_needs = [format_dep, glib_dep, math_dep, dependency('libdw'), dependency('libelf')] + symbols_needs
trace_dep = declare_dependency(
  link_with: static_library('trace', trace_sources, classic_sources, symbols_sources,
    dependencies: trace_needs),
  dependencies: trace_needs)
