! Named regions for omptlog; omptlog.h describes the calls. Trailing blanks in names are dropped.
! The module holds interfaces only, so a program needs nothing but -lomptlog to link.
module omptlog
  use, intrinsic :: iso_c_binding, only: c_ptr, c_int32_t, c_int64_t, c_float, c_double
  implicit none
  private
  public :: omptlog_begin, omptlog_end, omptlog_mark, omptlog_name_thread
  public :: omptlog_define, omptlog_enter, omptlog_leave
  public :: omptlog_experiment, omptlog_parameter, omptlog_pause, omptlog_resume

  type, bind(c), public :: omptlog_region
    type(c_ptr) :: handle
  end type

  abstract interface
    subroutine takes_name(name)
      character(len=*), intent(in) :: name
    end subroutine
  end interface

  procedure(takes_name) :: omptlog_begin, omptlog_end, omptlog_mark, omptlog_name_thread
  procedure(takes_name) :: omptlog_experiment

  interface
    function omptlog_define(name, device) result(region)
      import
      character(len=*), intent(in) :: name
      character(len=*), intent(in), optional :: device
      type(omptlog_region) :: region
    end function

    subroutine omptlog_leave(region)
      import
      type(omptlog_region), intent(in) :: region
    end subroutine

    subroutine omptlog_pause() bind(c)
    end subroutine

    subroutine omptlog_resume() bind(c)
    end subroutine
  end interface

  interface omptlog_enter
    subroutine omptlog_enter(region, data)
      import
      type(omptlog_region), intent(in) :: region
      integer(c_int64_t), intent(in), optional :: data
    end subroutine

    subroutine omptlog_enter_int32(region, data)
      import
      type(omptlog_region), intent(in) :: region
      integer(c_int32_t), intent(in) :: data
    end subroutine
  end interface

  interface omptlog_parameter
    subroutine omptlog_parameter(name, value)
      import
      character(len=*), intent(in) :: name
      real(c_double), intent(in) :: value
    end subroutine

    subroutine omptlog_parameter_float(name, value)
      import
      character(len=*), intent(in) :: name
      real(c_float), intent(in) :: value
    end subroutine

    subroutine omptlog_parameter_int32(name, value)
      import
      character(len=*), intent(in) :: name
      integer(c_int32_t), intent(in) :: value
    end subroutine

    subroutine omptlog_parameter_int64(name, value)
      import
      character(len=*), intent(in) :: name
      integer(c_int64_t), intent(in) :: value
    end subroutine
  end interface
end module omptlog
