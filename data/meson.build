datadir = get_option('datadir')
with_viewer = is_variable('tlogview')
programs = ['omptlog'] + (with_viewer ? ['tlogview'] : [])

pages = programs
foreach command : ['diff', 'dump', 'export', 'info', 'report', 'resolve', 'run', 'scale', 'summary']
  pages += 'omptlog-' + command
endforeach
foreach page : pages
  install_man(configure_file(input: 'man' / page + '.1', output: page + '.1',
    configuration: {'VERSION': meson.project_version()}))
endforeach

foreach program : programs
  install_data('completion.bash', rename: program,
    install_dir: datadir / 'bash-completion/completions')
endforeach

if with_viewer
  install_data('tlogview.desktop', install_dir: datadir / 'applications')
  install_data('omptlog-mime.xml', rename: 'omptlog.xml', install_dir: datadir / 'mime/packages')
endif

# As in the source tree, so that the links between them hold.
install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: datadir / 'doc/omptlog')
install_data('packaging/omptlog.module', install_dir: datadir / 'doc/omptlog')
install_subdir('../docs', exclude_files: 'images/regenerate', install_dir: datadir / 'doc/omptlog')
install_subdir('../examples', exclude_files: 'demo', install_dir: datadir / 'doc/omptlog')

# Outside /usr, a linked program must be told where the library is.
import('pkgconfig').generate(
  name: 'omptlog',
  description: 'Named regions and marks for omptlog traces',
  libraries: ['-L${libdir}', '-lomptlog'] + (get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']))
