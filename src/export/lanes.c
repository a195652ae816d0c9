#include "export/lanes.h"

#include "trace/merge.h"

bool lanes_visit(const struct export_job *job, struct process *process,
                 bool (*visit)(const struct lane *lane, void *context), void *context)
{
    process_settle_holds(process, NULL, (const gint *)job->stop);
    for (unsigned i = 0; i < process->lanes->len; i++)
        if (*job->stop || !visit(process_lane(process, i), context))
            return false;
    return true;
}
