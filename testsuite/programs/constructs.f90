! One of each construct, on a team of four.
program constructs
  implicit none
  integer :: i, total

  total = 0
  !$omp parallel num_threads(4) private(i)
  !$omp do schedule(dynamic, 7)
  do i = 1, 100
    call add(1)
  end do
  !$omp end do
  !$omp sections
  call add(1)
  !$omp section
  call add(2)
  !$omp section
  call add(3)
  !$omp end sections
  !$omp single
  do i = 1, 5
    !$omp task
    call add(1)
    !$omp end task
  end do
  !$omp taskwait
  !$omp end single
  !$omp barrier
  !$omp critical
  call add(1)
  !$omp end critical
  !$omp end parallel
  print '(i0)', total

contains

  subroutine add(amount)
    integer, intent(in) :: amount

    !$omp atomic
    total = total + amount
  end subroutine
end program
