/* The thread pool, with more threads than the machine may have cores. */
#include "backend/cpu/pool.h"
#include "sandbox.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { THREADS = 8, MOST_TASKS = 1000 };

typedef struct tally {
    int64_t tasks[KL_MAX_PHASES];
    int done[KL_MAX_PHASES][MOST_TASKS];
} tally;

/* Each task builds on one of the phase before, so an early, missed or repeated task shows. */
static void count_task(const void *arguments, int phase, int64_t task) {
    tally *counts = (tally *)arguments;
    counts->done[phase][task] +=
        phase ? 1 + counts->done[phase - 1][(task * 7 + 3) % counts->tasks[phase - 1]] : 1;
}

static void *count_wrong_tasks(void *seed) {
    uint64_t random = (uintptr_t)seed;
    uintptr_t wrong = 0;
    for (int round = 0; round < 200; round++) {
        tally counts = {0};
        kl_launch launch = {.arguments = &counts, .phases = KL_MAX_PHASES};
        for (int phase = 0; phase < KL_MAX_PHASES; phase++)
            counts.tasks[phase] = launch.tasks[phase] =
                1 + test_random_below(&random, round % 2 ? MOST_TASKS : THREADS);
        kl_pool_run(count_task, &launch, 1 + (int)test_random_below(&random, THREADS));
        for (int phase = 0; phase < KL_MAX_PHASES; phase++)
            for (int task = 0; task < MOST_TASKS; task++)
                wrong += counts.done[phase][task] != (task < counts.tasks[phase] ? phase + 1 : 0);
    }
    return (void *)wrong;
}

static void every_task_runs_once_and_after_the_phase_before(void **state) {
    (void)state;
    kl_pool_retain();
    assert_null(count_wrong_tasks(NULL));
    kl_pool_release();
}

static void *open_count_and_close(void *seed) {
    kl_pool_retain();
    void *wrong = count_wrong_tasks(seed);
    kl_pool_release();
    return wrong;
}

static void callers_share_the_pool(void **state) {
    (void)state;
    pthread_t callers[4];
    for (uintptr_t k = 0; k < COUNT(callers); k++)
        assert_int_equal(pthread_create(&callers[k], NULL, open_count_and_close, (void *)k), 0);
    for (size_t k = 0; k < COUNT(callers); k++) {
        void *wrong;
        pthread_join(callers[k], &wrong);
        assert_null(wrong);
    }
}

static atomic_int arrived, met, deaf;

static void meet(const void *arguments, int phase, int64_t task) {
    (void)arguments, (void)phase, (void)task;
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    deaf += sigismember(&blocked, SIGINT) && !sigismember(&blocked, SIGSEGV);
    arrived++;
    for (int tries = 0; arrived < THREADS && tries < 30000; tries++)
        usleep(1000);
    met += arrived == THREADS;
}

static void expect_all_threads_at_once(void) {
    arrived = met = deaf = 0;
    kl_pool_run(meet, &(kl_launch){.phases = 1, .tasks = {THREADS}}, THREADS);
    assert_int_equal(met, THREADS);
    assert_int_equal(deaf, THREADS - 1);
}

static void sleeping_workers_wake_and_take_no_signals(void **state) {
    (void)state;
    kl_pool_retain();
    expect_all_threads_at_once();
    usleep(50000);
    expect_all_threads_at_once();
    kl_pool_release();
}

/* A thread that has been joined may be listed for a moment longer. */
static void expect_threads(size_t count) {
    for (int tries = 0; count_matches("/proc/self/task/*") != count && tries < 3000; tries++)
        usleep(10000);
    assert_int_equal(count_matches("/proc/self/task/*"), count);
}

static void start_and_stop(void) {
    size_t before = count_matches("/proc/self/task/*");
    kl_pool_retain();
    kl_pool_retain();
    tally counts = {.tasks = {1}};
    kl_pool_run(count_task, &(kl_launch){.arguments = &counts, .phases = 1, .tasks = {1}}, THREADS);
    expect_threads(before);
    expect_all_threads_at_once();
    kl_pool_release();
    expect_threads(before + THREADS - 1);
    kl_pool_release();
    expect_threads(before);
}

static void skip_under_thread_sanitizer(void) {
#ifdef __SANITIZE_THREAD__
    skip_because("ThreadSanitizer cannot follow threads in a forked child");
#endif
}

static void workers_start_on_need_and_end_with_the_last_queue(void **state) {
    (void)state;
    skip_under_thread_sanitizer();
    expect_success(start_child(start_and_stop));
}

static void work_and_close(void) {
    expect_all_threads_at_once();
    kl_pool_release();
}

static void a_forked_child_gets_workers_of_its_own(void **state) {
    (void)state;
    skip_under_thread_sanitizer();
    kl_pool_retain();
    expect_all_threads_at_once();
    expect_success(start_child(work_and_close));
    work_and_close();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_task_runs_once_and_after_the_phase_before),
        cmocka_unit_test(callers_share_the_pool),
        cmocka_unit_test(sleeping_workers_wake_and_take_no_signals),
        cmocka_unit_test(workers_start_on_need_and_end_with_the_last_queue),
        cmocka_unit_test(a_forked_child_gets_workers_of_its_own),
    };
    return run_suite(tests, argc, argv);
}
