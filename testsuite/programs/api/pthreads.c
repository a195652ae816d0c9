/* No OpenMP at all. */
#include <omptlog.h>
#include <pthread.h>

static void *work(void *name)
{
    omptlog_name_thread(name);
    for (int i = 0; i < 5; i++) {
        omptlog_begin("step");
        omptlog_end("step");
    }
    return NULL;
}

int main(void)
{
    static char names[2][16] = {"reader", "書き手"};
    pthread_t threads[2];

    omptlog_begin("main");
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, work, names[i]);
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    omptlog_end("main");
    return 0;
}
