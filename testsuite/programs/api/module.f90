program uses_module
  use omptlog
  use iso_fortran_env, only: int64
  implicit none
  character(len=20) :: padded = 'total'
  type(omptlog_region) :: kernel, plain

  kernel = omptlog_define('kernel', 'GPU 0')
  plain = omptlog_define('plain')
  call omptlog_experiment('from Fortran')
  call omptlog_parameter('n', 3)
  call omptlog_parameter('x', 0.5)
  call omptlog_parameter('y', 0.25d0)
  call omptlog_name_thread('boss')
  call omptlog_begin(padded)
  !$omp parallel num_threads(2)
  call omptlog_enter(kernel, 1)
  call omptlog_leave(kernel)
  !$omp end parallel
  call omptlog_enter(kernel, 2_int64)
  call omptlog_leave(kernel)
  call omptlog_enter(plain)
  call omptlog_leave(plain)
  call omptlog_pause()
  call omptlog_mark('unseen')
  call omptlog_resume()
  call omptlog_mark('done')
  call omptlog_end('total')
end program
