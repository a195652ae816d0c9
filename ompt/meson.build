# omp-tools.h lies among clang's own headers, which must come last or they would replace gcc's.
ompt_header_args = []
if get_option('ompt_include') != ''
  ompt_header_args = ['-idirafter', get_option('ompt_include')]
elif not cc.has_header('omp-tools.h')
  found = run_command('sh', '-c',
    'ls /usr/lib/llvm-*/lib/clang/*/include/omp-tools.h /usr/lib*/clang/*/include/omp-tools.h',
    check: false).stdout().split('\n')[0]
  if found == ''
    error('omp-tools.h was not found: install LLVM\'s OpenMP (libomp-dev, libomp-devel, llvm-openmp), or give its directory with -Dompt_include')
  endif
  ompt_header_args = ['-idirafter', import('fs').parent(found)]
endif

recorder_sources = files(
  'constructs/mutex.c',
  'constructs/region.c',
  'constructs/region_ring.c',
  'constructs/task.c',
  'constructs/workshare.c',
  'core/append.c',
  'core/blocks.c',
  'core/call_site.c',
  'core/cgroup.c',
  'core/cpu_load.c',
  'core/hooks.c',
  'core/identity.c',
  'core/life_cycle.c',
  'core/parameters.c',
  'core/privileges.c',
  'core/sched_stats.c',
  'core/seal.c',
  'core/silence.c',
  'core/sites.c',
  'core/source.c',
  'core/surroundings.c',
  'core/thread.c',
  'core/workspace.c',
  'guest/clock.c',
  'guest/cpu.c',
  'guest/dynamic.c',
  'guest/fingerprint.c',
  'guest/guest.c',
  'guest/imports.c',
  'guest/modules.c',
  'guest/runtimes.c',
  'guest/stack.c',
  'guest/table.c',
  'sources/api/api.c',
  'sources/api/fortran.c',
  'sources/gomp/barriers.c',
  'sources/gomp/dependences.c',
  'sources/gomp/detach.c',
  'sources/gomp/held.c',
  'sources/gomp/loops.c',
  'sources/gomp/mutexes.c',
  'sources/gomp/regions.c',
  'sources/gomp/route.c',
  'sources/gomp/scope.c',
  'sources/gomp/targets.c',
  'sources/gomp/taskloops.c',
  'sources/gomp/tasks.c',
  'sources/mpi/call.c',
  'sources/mpi/callers.c',
  'sources/mpi/communicators.c',
  'sources/mpi/completion.c',
  'sources/mpi/entries.c',
  'sources/mpi/groups.c',
  'sources/mpi/library.c',
  'sources/mpi/polls.c',
  'sources/mpi/requests.c',
  'sources/mpi/transfers.c',
  'sources/ompt/addresses.c',
  'sources/ompt/chunk_hooks.c',
  'sources/ompt/mutex_hooks.c',
  'sources/ompt/mutexes.c',
  'sources/ompt/regions.c',
  'sources/ompt/runtime.c',
  'sources/ompt/tasks.c',
  'sources/ompt/waits.c',
  'sources/ompt/worksharing.c',
  'storage/annexes.c',
  'storage/files.c',
  'storage/holes.c',
  'storage/live_file.c',
  'sources/sampling/capture.c',
  'sources/sampling/channel.c',
  'sources/sampling/sampler.c',
  'sources/sampling/sampling.c',
  'sources/sampling/signal_stack.c',
  'sources/sampling/timer_signal.c',
  'storage/naming.c',
  'storage/segments.c',
  'storage/shelf.c',
  'storage/storage.c',
)

# Loaded before the program's own libraries, a shared zstd would take the place of the program's.
if not cc.find_library('zstd', static: true, dirs: zstd_dep.get_variable('libdir'), required: false).found()
  error('libzstd.a was not found: install zstd\'s static library (see docs/install.md)')
endif
private_zstd_dep = dependency('libzstd', version: '>=1.4.0', static: true)

# nodelete: the runtime unloads its tool at a hard pause, but hooks and handlers still lead here.
# now: binding a symbol later would take the loader's locks inside a callback.
libomptlog = shared_library('omptlog', recorder_sources,
  c_args: ompt_header_args,
  link_args: ['-Wl,-z,nodelete,-z,now', '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map'],
  link_depends: 'exports.map',
  link_with: format_library,
  include_directories: src_include,
  dependencies: [threads_dep, private_zstd_dep, cc.find_library('dl', required: false)],
  gnu_symbol_visibility: 'hidden',
  version: '1.0.0',
  install: true)

shared_library('omptlog-preload', 'preload/preload.c',
  include_directories: src_include,
  link_with: libomptlog,
  dependencies: cc.find_library('dl', required: false),
  link_args: ['-Wl,-z,now', '-Wl,--version-script=' + meson.current_source_dir() / 'preload/exports.map'],
  link_depends: 'preload/exports.map',
  install_rpath: '$ORIGIN',
  install: true)

omptlog_dep = declare_dependency(link_with: libomptlog, include_directories: 'include')

install_headers('include/omptlog.h', 'include/omptlog.f90')

# A compiled module suits one compiler only; users of the others compile omptlog.f90.
gfortran = find_program('gfortran', required: false)
if gfortran.found()
  custom_target('omptlog.mod',
    input: 'include/omptlog.f90',
    output: 'omptlog.mod',
    command: [gfortran, '-fsyntax-only', '-J', '@OUTDIR@', '@INPUT@'],
    install: true,
    install_dir: get_option('includedir'))
endif
