/* Turns a kernel's crash into its device's fault, and stops kernels that must not go on. */
#include "internal.h"

#include <errno.h>

/* Ignored by default, and seldom used. */
#define INTERRUPT_SIGNAL SIGURG
#define HANDLER_LAYERS 4

static const int handled_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, INTERRUPT_SIGNAL};
#define HANDLED_SIGNALS (sizeof handled_signals / sizeof *handled_signals)

static pthread_key_t current_worker;
/* Where a fault lands while one of the program's threads is in `try_copy`. */
static pthread_key_t copy_recovery;

/* Others, such as Python's faulthandler, may put a handler over ours and chain to ours. We then go
 * over theirs with another layer. Each layer is a function of its own, which knows what lies under
 * it, so the chain stays a line and never becomes a loop. */
static struct sigaction underneath[HANDLER_LAYERS][NSIG];
static int next_layer[NSIG];
static _Atomic bool arming;

/* What pthread_atfork calls. On Arm, only a static part of the C library has that function. */
int __register_atfork(void (*before)(void), void (*parent)(void), void (*child)(void), void *);

static void reset_after_fork(void) { arming = false; }

__attribute__((constructor)) static void set_up_fault_handling(void) {
    pthread_key_create(&current_worker, NULL);
    pthread_key_create(&copy_recovery, NULL);
    __register_atfork(NULL, NULL, reset_after_fork, NULL);
}

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void pass_on(const struct sigaction *action, int number, siginfo_t *info, void *machine) {
    if (is_function(action)) {
        if (action->sa_flags & SA_SIGINFO)
            action->sa_sigaction(number, info, machine);
        else
            action->sa_handler(number);
    } else if (number != INTERRUPT_SIGNAL) {
        sigaction(number, action, NULL);
        raise(number);
    }
}

static _Noreturn void leave_kernel(struct worker *worker, sigjmp_buf *recovery,
                                   enum rc_fault_kind kind) {
    worker->recovery = NULL;
    worker->caught = kind;
    siglongjmp(*recovery, 1);
}

static enum rc_fault_kind classify(struct worker *worker, int number, uint64_t address) {
    /* A kernel that is built for a debugger traps after it has reported a fault. */
    if (number == SIGILL && worker->context.status)
        return (enum rc_fault_kind)worker->context.status;
    if (number != SIGSEGV && number != SIGBUS)
        return RC_FAULT_INSTRUCTION;
    bool is_past_shared = address - (uint64_t)(worker->shared.start + worker->shared.size) < MIB;
    if (is_past_shared && worker->queue->running->program->dynamic_alignment)
        return RC_FAULT_SHARED;
    /* Only the guard can fault in the lower half of the stack's mapping. */
    bool in_guard = address - (uint64_t)worker->stack.start < worker->stack.size / 2;
    return in_guard ? RC_FAULT_STACK : RC_FAULT_ADDRESS;
}

static void handle(int layer, int number, siginfo_t *info, void *machine) {
    struct worker *worker = pthread_getspecific(current_worker);
    sigjmp_buf *recovery = worker ? worker->recovery : NULL;
    if (worker && number == INTERRUPT_SIGNAL) {
        if (recovery && !worker->stops_itself && worker->device && is_stopping(worker->device))
            leave_kernel(worker, recovery, RC_FAULT_ABORTED);
        return;
    }
    int saved_errno = errno;
    bool retry = number == SIGSEGV && info->si_code == SEGV_ACCERR &&
                 wait_out_remap(worker ? &worker->seen_remaps : NULL);
    errno = saved_errno;
    if (retry)
        return;
    bool sent_by_kill = info->si_code <= 0;
    if (recovery && !sent_by_kill) {
        worker->caught_address = (uint64_t)info->si_addr;
        leave_kernel(worker, recovery, classify(worker, number, worker->caught_address));
    }
    if (!sent_by_kill && (recovery = pthread_getspecific(copy_recovery)))
        siglongjmp(*recovery, 1);
    pass_on(&underneath[layer][number], number, info, machine);
}

static void layer_0(int number, siginfo_t *info, void *machine) {
    handle(0, number, info, machine);
}
static void layer_1(int number, siginfo_t *info, void *machine) {
    handle(1, number, info, machine);
}
static void layer_2(int number, siginfo_t *info, void *machine) {
    handle(2, number, info, machine);
}
static void layer_3(int number, siginfo_t *info, void *machine) {
    handle(3, number, info, machine);
}
static void (*const layers[HANDLER_LAYERS])(int, siginfo_t *, void *) = {layer_0, layer_1, layer_2,
                                                                         layer_3};

/* Returns the layer that now handles the signal, or -1 if the handler is not ours. */
static int installed_layer(int number, struct sigaction *current) {
    sigaction(number, NULL, current);
    for (int layer = 0; layer < HANDLER_LAYERS; layer++)
        if (current->sa_sigaction == layers[layer])
            return layer;
    return -1;
}

static void arm_signal(int number) {
    struct sigaction current;
    int layer = installed_layer(number, &current);
    if (layer < 0) {
        layer = is_function(&current) ? smaller(next_layer[number], HANDLER_LAYERS - 1) : 0;
        underneath[layer][number] = current;
        /* The signal stays unblocked, so leaving by a jump need not restore a mask. */
        struct sigaction ours = {.sa_sigaction = layers[layer],
                                 .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
        sigaction(number, &ours, NULL);
    }
    next_layer[number] = layer + 1;
}

/* Costs one system call while nothing has changed. */
static void arm_fault_handlers(void) {
    struct sigaction current;
    int layer = installed_layer(SIGSEGV, &current);
    if (layer >= 0 && layer + 1 == __atomic_load_n(&next_layer[SIGSEGV], __ATOMIC_RELAXED))
        return;
    while (SWAP(arming, true))
        relax();
    for (int index = HANDLED_SIGNALS; index--;) /* SIGSEGV, which vouches for the rest, is last */
        arm_signal(handled_signals[index]);
    arming = false;
}

static void adopt_thread(struct worker *worker) {
    sigset_t handled;
    sigemptyset(&handled);
    for (unsigned index = 0; index < HANDLED_SIGNALS; index++)
        sigaddset(&handled, handled_signals[index]);
    pthread_setspecific(current_worker, worker);
    pthread_sigmask(SIG_UNBLOCK, &handled, NULL);
}

static void interrupt(struct worker *worker) {
    while (SWAP(arming, true))
        relax();
    arm_signal(INTERRUPT_SIGNAL);
    arming = false;
    pthread_kill(worker->thread, INTERRUPT_SIGNAL);
}

/* Ends a call from a kernel into the device, and does not return if the device is stopping. */
static void resume_kernel(struct worker *worker, sigjmp_buf *recovery) {
    if (is_stopping(worker->device))
        leave_kernel(worker, recovery, RC_FAULT_ABORTED);
    worker->recovery = recovery;
}

/* Copies as much of a string as is readable and fits, and ends it. Returns its length, or
 * UINT64_MAX if not one byte is readable. */
static uint64_t copy_untrusted_string(struct worker *worker, char *to, const char *from,
                                      uint64_t room) {
    sigjmp_buf recovery;
    volatile uint64_t length = 0;
    bool faulted = false;
    if (sigsetjmp(recovery, false)) {
        faulted = true;
    } else {
        worker->recovery = &recovery;
        while (length + 1 < room && (to[length] = ((const volatile char *)from)[length]))
            length++;
    }
    worker->recovery = NULL;
    to[length] = 0;
    return faulted && !length ? UINT64_MAX : length;
}

/* Copies on a thread that is no worker, and says whether it did so without a fault. */
static bool try_copy(char *to, const char *from, uint64_t size) {
    sigjmp_buf recovery;
    volatile bool copied = false;
    /* A fault ends the process if its signal is blocked. */
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, SIGSEGV) || sigismember(&blocked, SIGBUS))
        return false;
    arm_fault_handlers();
    if (!sigsetjmp(recovery, false)) {
        pthread_setspecific(copy_recovery, &recovery);
        memcpy(to, from, size);
        copied = true;
    }
    pthread_setspecific(copy_recovery, NULL);
    return copied;
}

static bool claim_fault(struct rc_device *device) {
    return !__atomic_exchange_n(&device->stopping, true, __ATOMIC_SEQ_CST);
}

/* The first fault is the cause. Strings are copied, since the module may be unloaded. */
static void record_fault(struct worker *worker, struct rc_queue *queue, enum rc_fault_kind kind) {
    struct rc_device *device = queue->device;
    const struct rc_dispatch *dispatch = queue->running;
    const struct rc_fault *fault = &worker->context.fault;
    if (!claim_fault(device))
        return;
    device->address = worker->caught_address;
    device->block = worker->context.current_block;
    device->dynamic_shared_bytes = dispatch->shared_bytes;
    memcpy(device->grid, dispatch->grid, sizeof device->grid);
    memcpy(device->block_shape, dispatch->program->block, sizeof device->block_shape);
    copy_untrusted_string(worker, device->program, dispatch->program->name, sizeof device->program);
    if (kind == RC_FAULT_TRAP || kind == RC_FAULT_ASSERT) {
        device->thread = fault->thread;
        device->line = fault->line;
        if (fault->file)
            copy_untrusted_string(worker, device->file, fault->file, sizeof device->file);
        if (fault->expression)
            copy_untrusted_string(worker, device->expression, fault->expression,
                                  sizeof device->expression);
    }
    __atomic_store_n(&device->fault, kind, __ATOMIC_RELEASE);
}

/* The monitor then interrupts the device's running kernels. */
void rc_device_abort(struct rc_device *device) {
    if (claim_fault(device))
        __atomic_store_n(&device->fault, RC_FAULT_ABORTED, __ATOMIC_RELEASE);
}
