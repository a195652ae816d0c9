project('omptlog', 'c',
  version: '1.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: [
    'c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DOMPTLOG_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla',
    '-Wwrite-strings', '-Wpointer-arith', '-Wdouble-promotion', '-Wno-missing-field-initializers',
    '-Werror=switch'),
  language: 'c')
if get_option('b_sanitize') != 'none'
  add_project_arguments('-DOMPTLOG_SANITIZED', language: 'c')
endif

threads_dep = dependency('threads')
zstd_dep = dependency('libzstd', version: '>=1.4.0')
math_dep = cc.find_library('m')
glib_dep = dependency('glib-2.0', version: '>=2.58', include_type: 'system')
json_dep = dependency('json-c', include_type: 'system')

src_include = include_directories('src')

subdir('src/format')
subdir('ompt')
subdir('src/base')
subdir('src/trace')
subdir('src/analysis')
subdir('src/present')
subdir('src/export')
subdir('src/cli')
subdir('viewer')
subdir('data')
if get_option('tests')
  subdir('testsuite')
endif

viewer_state = has_viewer ? 'yes' : 'no, it needs ' + ', '.join(viewer_lacks)
otf2_state = otf2_dep.found() ? 'yes' : 'no, it needs libotf2 3.0'
summary({
  'tlogview': viewer_option.disabled() ? 'disabled' : viewer_state,
  'OTF2 export': get_option('otf2').disabled() ? 'disabled' : otf2_state,
}, section: 'Optional parts')
