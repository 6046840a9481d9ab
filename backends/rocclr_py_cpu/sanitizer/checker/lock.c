/* The checker's lock. It favours whoever had it last, since handing it over is slow, so a long
 * kernel gives it up on purpose (launch.c), and workers stand back for the host. */
#include "checker.h"

#define NAP_NANOSECONDS 20000

static void lock(struct rc_checker *checker) {
    checker->waiting++;
    pthread_mutex_lock(&checker->lock);
    checker->waiting--;
    checker->acquisitions++;
}

static void unlock(struct rc_checker *checker) { pthread_mutex_unlock(&checker->lock); }

static void lock_for_host(struct rc_checker *checker) {
    checker->hosts_waiting++;
    lock(checker);
    checker->hosts_waiting--;
}

static void lock_for_worker(struct rc_checker *checker) {
    while (checker->hosts_waiting)
        nap(NAP_NANOSECONDS);
    lock(checker);
}

static void let_another_run(struct rc_checker *checker) {
    uint32_t acquisitions = checker->acquisitions;
    unlock(checker);
    while (checker->waiting && checker->acquisitions == acquisitions)
        nap(NAP_NANOSECONDS);
    lock_for_worker(checker);
}
