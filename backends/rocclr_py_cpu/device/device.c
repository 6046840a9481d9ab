/* The software GPU, as one translation unit: that builds fastest, and inlines across the files.
 *
 * Python writes packets into a queue's ring (producer.c). The scheduler gives each queue that has
 * work an owner among the pool's workers, which reads the packets in order (consumer.c) and calls
 * in the other workers when a dispatch is worth sharing. */
#define _GNU_SOURCE
#include "internal.h"

#include "blit.c"
#include "consumer.c"
#include "cooperative.c"
#include "fault.c"
#include "hostcall.c"
#include "library.c"
#include "memory.c"
#include "pool.c"
#include "producer.c"
#include "scheduler.c"
#include "signal.c"
#include "worker.c"
