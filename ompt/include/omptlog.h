/*
 * Named regions for omptlog. Link with -lomptlog.
 *
 * Every call is inert, at the cost of a branch, unless recording is on: under `omptlog run`, or
 * with OMPC_LOG set. Any thread may call, with or without OpenMP, but no signal handler. Names are
 * copied, and cut at 1024 bytes. A mistake is reported once on stderr and is never fatal.
 */
#ifndef OMPTLOG_H
#define OMPTLOG_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Regions nest, and end on the thread where they began. */
void omptlog_begin(const char *name);
void omptlog_end(const char *name);
void omptlog_mark(const char *name);
void omptlog_name_thread(const char *name);

/* For hot code: look the name up once. A handle serves all threads, and is never freed. */
typedef const struct omptlog_definition *omptlog_region;

/* `device` says where the work runs, such as "GPU 0", and may be NULL. */
omptlog_region omptlog_define(const char *name, const char *device);
/* `data` says what is worked on, such as the number of a block, or is OMPTLOG_NO_DATA. */
#define OMPTLOG_NO_DATA INT64_MIN
void omptlog_enter(omptlog_region region, int64_t data);
void omptlog_leave(omptlog_region region);

/* Label the run. OMPTLOG_NAME, or `omptlog run --name`, overrides the name. */
void omptlog_experiment(const char *name);
void omptlog_parameter(const char *name, double value);

/* For all threads. Pauses do not nest. */
void omptlog_pause(void);
void omptlog_resume(void);

#ifdef __cplusplus
}

namespace omptlog
{

/* A region that lasts until the end of the scope, however that is left. */
class scope
{
  public:
    explicit scope(const char *name, const char *device = nullptr)
        : scope(omptlog_define(name, device), OMPTLOG_NO_DATA)
    {
    }
    explicit scope(omptlog_region region, int64_t data = OMPTLOG_NO_DATA) : region_(region)
    {
        omptlog_enter(region_, data);
    }
    ~scope()
    {
        omptlog_leave(region_);
    }
    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

  private:
    omptlog_region region_;
};

} // namespace omptlog
#endif

#endif
