#include "analysis/losses/figures.h"

#include <math.h>

enum small_losses report_small_losses(const struct report *report)
{
    /* Losses of this much are worth a word even when no site has enough for a finding. */
    const double notable_share = 0.1;
    const double scattered_ns = 50e6;
    const double lost = 1 - report_share(report, CLASS_WORK) - report_share(report, CLASS_TRACER);

    if (lost < notable_share)
        return LOSSES_SLIGHT;
    return lost * (double)report->covered_ns >= scattered_ns ? LOSSES_SCATTERED : LOSSES_TOO_BRIEF;
}

static double ratio(int64_t part, int64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 1;
}

struct efficiency report_efficiency(const struct report *report)
{
    int64_t group_ns[POP_GROUP_COUNT] = {0};

    if (report_is_empty(report))
        return (struct efficiency){(double)NAN, (double)NAN, (double)NAN,
                                   (double)NAN, (double)NAN, (double)NAN};
    for (int i = 0; i < CLASS_COUNT; i++)
        group_ns[CLASSES[i].group] += report->time_ns[i];

    const int64_t all_ns = report->threads * report->covered_ns;
    const int64_t unwaited_ns = all_ns - group_ns[POP_RANK_BALANCE];
    const int64_t openmp_ns = unwaited_ns - group_ns[POP_COMMUNICATION];
    const int64_t parallel_ns = openmp_ns - group_ns[POP_SERIAL];
    const int64_t balanced_ns = parallel_ns - group_ns[POP_BALANCE];

    return (struct efficiency){
        .overall = ratio(group_ns[POP_WORK], all_ns),
        .rank_balance = report->measured[CLASS_MPI_WAIT] ? ratio(unwaited_ns, all_ns) : (double)NAN,
        .communication = report->measured[CLASS_MPI] ? ratio(openmp_ns, unwaited_ns) : (double)NAN,
        .serial = ratio(parallel_ns, openmp_ns),
        .load_balance = ratio(balanced_ns, parallel_ns),
        .scheduling = ratio(group_ns[POP_WORK], balanced_ns)};
}

const struct thread_profile *most_preempted_thread(const struct report *report)
{
    const struct thread_profile *worst = NULL;

    for (size_t i = 0; i < report->per_thread->len; i++)
        if (report_thread(report, i)->preempted_ns > (worst ? worst->preempted_ns : 0))
            worst = report_thread(report, i);
    return worst;
}
