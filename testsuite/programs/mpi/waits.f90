! As waits.c. The preprocessor chooses the bindings: MPIF_H, USE_MPI or MPI_F08.
program waits
#if defined(USE_MPI)
  use mpi
#elif defined(MPI_F08)
  use mpi_f08
#endif
  use iso_c_binding, only: c_int
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  interface
    integer(c_int) function usleep(us) bind(c)
      import
      integer(c_int), value :: us
    end function
  end interface
  integer, parameter :: steps = 6, light_us = 10000, heavy_us = 70000
  character(16) :: scene
  double precision :: arrivals(steps), all(2 * steps), part(1), total(1)
  integer :: rank, level, step, us, error
  integer(8) :: ticks, rate

  call get_command_argument(1, scene)
  call MPI_Init_thread(MPI_THREAD_FUNNELED, level, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Barrier(MPI_COMM_WORLD, error)
  part = 0
  do step = 1, steps
    us = light_us
    if (scene == 'balanced' .or. rank == merge(mod(step, 2), 1, scene == 'alternating')) us = heavy_us
    !$omp parallel ! uneven
    if (usleep(us) /= 0) stop 1
    !$omp end parallel
    !$omp parallel ! even
    if (usleep(light_us) /= 0) stop 1
    !$omp end parallel
    call system_clock(ticks, rate)
    arrivals(step) = dble(ticks) / dble(rate)
    if (scene /= 'sender') then
      call MPI_Allreduce(part, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error) ! collective
    else if (rank == 0) then
      call MPI_Recv(part, 1, MPI_DOUBLE_PRECISION, 1, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error) ! sender
    else
      call MPI_Ssend(part, 1, MPI_DOUBLE_PRECISION, 0, step, MPI_COMM_WORLD, error)
    end if
  end do
  call MPI_Gather(arrivals, steps, MPI_DOUBLE_PRECISION, all, steps, MPI_DOUBLE_PRECISION, 0, &
                  MPI_COMM_WORLD, error)
  if (rank == 0) print *, sum(abs(all(1:steps) - all(steps + 1:)))
  call MPI_Finalize(error)
end program
