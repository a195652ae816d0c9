#include "scenes.h"

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_phase_tests();
    add_lock_tests();
    add_task_tests();
    add_scheduler_tests();
    add_delay_tests();
    add_window_tests();
    add_estimate_tests();
    add_estimated_sample_tests();
    add_hot_tests();
    add_grid_tests();
    add_sampled_advice_tests();
    add_ceiling_tests();
    add_gain_tests();
    add_rank_tests();
    add_random_tests();
    return g_test_run();
}
