present_sources = files(
  'diff/json.c',
  'diff/page.c',
  'diff/warnings.c',
  'info/json.c',
  'info/overview.c',
  'info/ranks.c',
  'info/text.c',
  'json_values.c',
  'missing_lines.c',
  'page.c',
  'page_json.c',
  'report/advice.c',
  'report/ceiling.c',
  'report/host_evidence.c',
  'report/hot_lines.c',
  'report/json.c',
  'report/mpi_evidence.c',
  'report/notes.c',
  'report/overview.c',
  'report/remedies.c',
  'report/site.c',
  'report/tables.c',
  'run_paths.c',
  'scale/growth_evidence.c',
  'scale/json.c',
  'scale/overview.c',
  'source_lines.c',
  'summary/json.c',
  'summary/text.c',
  'table.c',
  'terminal.c',
  'words.c',
)

subdir('html')

present_needs = [analysis_dep, json_dep]
present_dep = declare_dependency(
  link_with: static_library('present', present_sources, html_sources, dependencies: present_needs),
  dependencies: present_needs)
