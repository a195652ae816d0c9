analysis_sources = files(
  'compare/matching.c',
  'compare/verdict.c',
  'places.c',
  'statistics.c',
  'summary/call_tree.c',
  'summary/summary.c',
)

analysis_dep = declare_dependency(
  link_with: static_library('analysis', analysis_sources, dependencies: trace_dep),
  dependencies: trace_dep)
