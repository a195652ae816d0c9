// The scope guard ends its region however the scope is left.
#include <omptlog.h>
#include <stdexcept>

static void fail()
{
    static const omptlog_region region = omptlog_define("thrown through", "CPU");
    omptlog::scope timed(region, 7);
    throw std::runtime_error("expected");
}

int main()
{
    omptlog::scope timed("main");
    try {
        fail();
    } catch (const std::runtime_error &) {
        omptlog_mark("caught");
    }
}
