viewer_option = get_option('viewer')
viewer_needs = []
viewer_libraries = {
  'GLib 2.60': dependency('glib-2.0', version: '>=2.60', required: viewer_option, include_type: 'system'),
  'SDL 2.0.22': dependency('sdl2', version: '>=2.0.22', required: viewer_option,
    method: 'pkg-config', include_type: 'system'),
  'SDL2_ttf 2.0.18': dependency('SDL2_ttf', version: '>=2.0.18', required: viewer_option,
    method: 'pkg-config', include_type: 'system'),
  'fontconfig': dependency('fontconfig', required: viewer_option, include_type: 'system'),
  'libpng': dependency('libpng', required: viewer_option, include_type: 'system'),
}

viewer_lacks = []
foreach name, need : viewer_libraries
  viewer_lacks += need.found() ? [] : name
  viewer_needs += need
endforeach
has_viewer = viewer_lacks == []
if not has_viewer
  subdir_done()
endif

viewer_sources = files(
  'app/actions.c',
  'app/app.c',
  'app/arrange.c',
  'app/background_job.c',
  'app/damage.c',
  'app/events.c',
  'app/frame.c',
  'app/hover.c',
  'app/opening.c',
  'app/pane.c',
  'app/pointer.c',
  'app/reports.c',
  'app/saving.c',
  'app/selection.c',
  'app/snapshot.c',
  'app/state.c',
  'app/window.c',
  'index/critical_path.c',
  'index/delays.c',
  'index/dependences.c',
  'index/dropped.c',
  'index/index.c',
  'index/links.c',
  'index/pick.c',
  'index/piece.c',
  'index/search.c',
  'index/serial_code.c',
  'index/site_hues.c',
  'index/site_times.c',
  'index/trace_totals.c',
  'index/walk.c',
  'paint/canvas.c',
  'paint/charts.c',
  'paint/chooser.c',
  'paint/controls.c',
  'paint/files.c',
  'paint/flame.c',
  'paint/font.c',
  'paint/dropped.c',
  'paint/lane.c',
  'paint/margins.c',
  'paint/overlays.c',
  'paint/painter.c',
  'paint/pane.c',
  'paint/path.c',
  'paint/plots.c',
  'paint/rows.c',
  'paint/shapes.c',
  'paint/sheets.c',
  'paint/svg.c',
  'picture/boxes.c',
  'picture/charts.c',
  'picture/color_rule.c',
  'picture/columns.c',
  'picture/image.c',
  'picture/ink.c',
  'picture/lines.c',
  'picture/render_pool.c',
  'picture/shares.c',
  'picture/theme.c',
  'view/axis.c',
  'view/chooser.c',
  'view/commands.c',
  'view/deadlock.c',
  'view/details.c',
  'view/document.c',
  'view/endings.c',
  'view/headings.c',
  'view/layout.c',
  'view/legend.c',
  'view/page_sheets.c',
  'view/pane.c',
  'view/pane_diff.c',
  'view/pane_runs.c',
  'view/pane_samples.c',
  'view/pane_sites.c',
  'view/pane_table.c',
  'view/preferences.c',
  'view/rows.c',
  'view/ruler.c',
  'view/scene.c',
  'view/sheet.c',
  'view/study.c',
  'view/trace_details.c',
)

viewer_needs += present_dep
viewer_dep = declare_dependency(
  link_with: static_library('viewer', viewer_sources, dependencies: viewer_needs),
  include_directories: '.',
  dependencies: viewer_needs)

tlogview = executable('tlogview', 'main.c', dependencies: viewer_dep, install: true)
