cli_sources = files(
  'arguments.c',
  'cli.c',
  'diff.c',
  'dump.c',
  'export.c',
  'html_output.c',
  'info.c',
  'report.c',
  'resolve.c',
  'run/after_exit.c',
  'run/backup.c',
  'run/child.c',
  'run/injection.c',
  'run/launch_facts.c',
  'run/linkage.c',
  'run/output.c',
  'run/plan.c',
  'run/relay.c',
  'run/rounds.c',
  'run/run.c',
  'run/same_input.c',
  'run/sampling/address_space.c',
  'run/sampling/code_file.c',
  'run/sampling/collector.c',
  'run/sampling/sample_file.c',
  'run/sampling/sampled_process.c',
  'run/sampling/sleepers.c',
  'run/sampling/unwind.c',
  'run/silence.c',
  'run/witness.c',
  'scale.c',
  'site_option.c',
  'summary.c',
)

# `omptlog run` finds the recorder by a relative path, so that an installation can be moved.
way_up = []
way_down = []
bindir_parts = (get_option('prefix') / get_option('bindir')).strip('/').split('/')
libdir_parts = (get_option('prefix') / get_option('libdir')).strip('/').split('/')
foreach i : range(bindir_parts.length() + libdir_parts.length())
  if way_up + way_down != [] or bindir_parts.get(i, '') != libdir_parts.get(i, '')
    way_up += i < bindir_parts.length() ? '..' : []
    way_down += libdir_parts.get(i, [])
  endif
endforeach
libdir_from_bindir = '/'.join(way_up + way_down)

cli_needs = [export_dep, present_dep]
cli_dep = declare_dependency(
  link_with: static_library('cli', cli_sources, dependencies: cli_needs,
    c_args: '-DLIBDIR_FROM_BINDIR="@0@"'.format(libdir_from_bindir)),
  dependencies: cli_needs)

omptlog = executable('omptlog', 'main.c', dependencies: cli_dep, install: true)
