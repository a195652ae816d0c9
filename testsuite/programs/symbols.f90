! Constructs in a module procedure and in the main program. Comments name the directives.
module solver
  implicit none
contains
  subroutine relax(values, n)
    integer, intent(in) :: n
    real, intent(inout) :: values(n)
    integer :: i

    !$omp parallel ! module region
    !$OMP DO SCHEDULE(DYNAMIC) & ! module loop
    !$OMP& PRIVATE(i)
    do i = 1, n
      values(i) = values(i) + 1
    end do
    !$omp end do

    !$omp single ! module single
    values(1) = 0
    !$omp end single
    !$omp end parallel
  end subroutine
end module

program heat
  use solver
  implicit none
  real :: values(100)
  integer :: i, n

  n = 100 - command_argument_count()
  !$omp parallel do schedule(dynamic) ! main loop
  do i = 1, n
    values(i) = i
  end do
  call relax(values, n)
  print '(f6.1)', values(2)
end program
