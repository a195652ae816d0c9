cli_sources = files(
  'arguments.c',
  'cli.c',
  'dump.c',
  'export.c',
  'info/info.c',
  'info/json.c',
  'info/overview.c',
  'info/text.c',
  'resolve.c',
  'summary.c',
  'table.c',
  'wording.c',
)

cli_needs = [export_dep, analysis_dep, json_dep]
cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: cli_needs),
  dependencies: cli_needs)

omptlog = executable('omptlog', 'main.c', dependencies: cli_dep, install: true)
