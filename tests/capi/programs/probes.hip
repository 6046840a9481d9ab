// Its first argument names a probe, which exits with a failure unless all its checks hold.
#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXPECT(...)                                                                                \
    if (!(__VA_ARGS__))                                                                            \
    fprintf(stderr, "line %d: %s\n", __LINE__, #__VA_ARGS__), _exit(70)
#define OK(...) EXPECT((__VA_ARGS__) == hipSuccess)

static int *new_int(int value = 0) {
    int *pointer;
    OK(hipMalloc(&pointer, sizeof value));
    OK(hipMemcpy(pointer, &value, sizeof value, hipMemcpyHostToDevice));
    return pointer;
}

static int get(const int *pointer) {
    int value;
    OK(hipMemcpy(&value, pointer, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

struct Mixed {
    char small;
    double large;
    int_fast32_t fast;
};
__device__ int counter = 5;
static __constant__ int table[3];

static __global__ void add(int *to, int amount) { atomicAdd(to, amount); }
template <class F> __global__ void apply(int *to, F function) { *to = function(*to); }
namespace {
__global__ void unpack(int *to, char first, Mixed mixed) {
    *to = first + mixed.small + mixed.large + mixed.fast;
}
} // namespace
__global__ void look_up() { counter += table[threadIdx.x + 1]; }
__global__ void greet(int number) { printf("kernel %d\n", number); }
__global__ void lanes(int *to) { *to = warpSize; }
__global__ void store(int *to, int index) { to[index] = 1; }

static void kernels() {
    int *value = new_int();
    add<<<2, dim3(4, 3)>>>(value, 1);
    apply<<<1, 1>>>(value, [factor = 3] __device__(int x) { return x * factor; });
    EXPECT(get(value) == 72);
    hipLaunchKernelGGL(unpack, 1, 1, 0, 0, value, 1, Mixed{20, 300, 4000});
    EXPECT(get(value) == 4321);
    // The argument's own launch comes between this launch's configuration and its call.
    add<<<3, 1>>>((add<<<5, 1>>>(value, 10), value), 100);
    EXPECT(get(value) == 4671);

    int given[] = {1, 20, 300}, seen;
    OK(hipMemcpyToSymbol(HIP_SYMBOL(table), given, sizeof given));
    look_up<<<1, 1>>>();
    OK(hipMemcpyFromSymbol(&seen, HIP_SYMBOL(counter), sizeof seen));
    EXPECT(seen == 25);
    OK(hipDeviceReset());
    OK(hipMemcpyFromSymbol(&seen, HIP_SYMBOL(counter), sizeof seen));
    EXPECT(seen == 5);
    add<<<1, 7>>>(value = new_int(), 1);
    EXPECT(get(value) == 7);
}

static void conventions() {
    hipChannelFormatDesc format = hipCreateChannelDesc(8, 16, 0, 32, hipChannelFormatKindFloat);
    EXPECT(format.y == 16 && format.w == 32 && format.f == hipChannelFormatKindFloat);
    hipPitchedPtr box;
    OK(hipMalloc3D(&box, make_hipExtent(12, 2, 3)));
    OK(hipMemset3D(box, 1, make_hipExtent(12, 2, 3)));
    EXPECT(get((int *)((char *)box.ptr + 5 * box.pitch + 8)) == 0x01010101);
    EXPECT(hipSetDevice(-1) == hipErrorInvalidDevice);
    EXPECT(!strcmp(hipGetErrorName(hipGetLastError()), "hipErrorInvalidDevice"));
    add<<<1, 5000>>>(nullptr, 0);
    EXPECT(hipGetLastError() != hipSuccess);
    EXPECT(hipLaunchKernel((void *)conventions, 1, 1, nullptr) == hipErrorInvalidDeviceFunction);

    hiprtcProgram program;
    size_t size;
    const char *source = "extern \"C\" __global__ void seven(int *to) { *to = 7; }";
    EXPECT(!hiprtcCreateProgram(&program, source, "seven.hip", 0, nullptr, nullptr));
    EXPECT(!hiprtcCompileProgram(program, 0, nullptr) && !hiprtcGetCodeSize(program, &size));
    char *code = new char[size];
    EXPECT(!hiprtcGetCode(program, code));
    hipModule_t module;
    hipFunction_t seven;
    int *value = new_int();
    void *arguments[] = {&value};
    OK(hipModuleLoadData(&module, code));
    OK(hipModuleGetFunction(&seven, module, "seven"));
    OK(hipModuleLaunchKernel(seven, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    EXPECT(get(value) == 7);
}

static void *in_thread(void *number) {
    int *value = new_int();
    if ((long)number % 2)
        EXPECT(hipSetDevice(99) == hipErrorInvalidDevice);
    for (int i = 0; i < 50; i++)
        add<<<1, 2, 0, hipStreamPerThread>>>(value, 1);
    OK(hipLaunchHostFunc(hipStreamPerThread, [](void *flag) { *(long *)flag += 100; }, &number));
    OK(hipStreamSynchronize(hipStreamPerThread));
    EXPECT(get(value) == 100 && (long)number >= 100);
    EXPECT(hipGetLastError() == ((long)number % 2 ? hipErrorInvalidDevice : hipSuccess));
    return nullptr;
}

// The threads race to make the program's first call.
static void threads() {
    pthread_t all[8];
    for (long i = 0; i < 8; i++)
        pthread_create(&all[i], nullptr, in_thread, (void *)i);
    for (pthread_t thread : all)
        pthread_join(thread, nullptr);
    OK(hipGetLastError());
}

static int status_of_child(hipError_t expected) {
    int status, count;
    if (!fork())
        exit(hipGetDeviceCount(&count) != expected);
    wait(&status);
    return status;
}

static void process() {
    EXPECT(!dlsym(RTLD_DEFAULT, "Py_IsInitialized"));
    EXPECT(status_of_child(hipSuccess) == 0);
    signal(SIGINT, SIG_DFL);
    signal(SIGPIPE, SIG_DFL);
    add<<<1, 1>>>(new_int(), 1);
    OK(hipDeviceSynchronize());
    EXPECT(signal(SIGINT, SIG_DFL) == SIG_DFL && signal(SIGPIPE, SIG_DFL) == SIG_DFL);
    EXPECT(!strcmp(setlocale(LC_CTYPE, nullptr), "C"));
    EXPECT(status_of_child(hipErrorNotInitialized) == 0);
}

// The last kernel is still queued when main returns.
static void output() {
    printf("host 1\n");
    greet<<<1, 1>>>(2);
    OK(hipDeviceSynchronize());
    printf("host 3\n");
    greet<<<1, 1>>>(4);
}

static struct Lifetime {
    int *value = nullptr;
    Lifetime() {
        if (getenv("USE_STATIC_OBJECT"))
            add<<<1, 1>>>(value = new_int(), 1);
    }
    ~Lifetime() {
        if (!value)
            return;
        add<<<1, 1>>>(value, 10);
        printf("%d\n", get(value));
        OK(hipFree(value));
        greet<<<1, 1>>>(12);
    }
} lifetime;

// Here the object is older than the driver.
static void late_lifetime() { add<<<1, 1>>>(lifetime.value = new_int(), 1); }

static void exit_in_thread() {
    pthread_t thread;
    late_lifetime();
    pthread_create(&thread, nullptr, [](void *) -> void * { exit(0); }, nullptr);
    pause();
}

static void device() {
    hipDeviceProp_t properties;
    OK(hipGetDeviceProperties(&properties, 0));
    int *value = new_int();
    lanes<<<1, 1>>>(value);
    printf("%.*s %d\n", (int)strcspn(properties.gcnArchName, ":"), properties.gcnArchName,
           get(value));
}

static void entry_points() {
    void *found;
    OK(hipGetProcAddress("hipGetDeviceProperties", &found, HIP_VERSION, 0, nullptr));
    EXPECT(found == dlsym(RTLD_DEFAULT, "hipGetDevicePropertiesR0600"));
    int *value = new_int(1);
    hipLaunchConfig_t config = {1, 3, 0, nullptr, nullptr, 0};
    OK(hipLaunchKernelEx(&config, add, value, 2));
    EXPECT(get(value) == 7);
}

static void fault() {
    store<<<1, 1>>>(nullptr, 2);
    EXPECT(hipDeviceSynchronize() == hipErrorIllegalAddress);
}

__global__ void insist(int value) { assert(value); }

static void assertion() {
    insist<<<1, 1>>>(0);
    EXPECT(hipDeviceSynchronize() == hipErrorLaunchFailure);
    EXPECT(hipGetLastError() == hipErrorLaunchFailure);
}

static void overrun() { store<<<1, 1>>>(new_int(), 1); }

static void ignored_overrun() {
    overrun();
    (void)hipDeviceSynchronize();
    (void)hipDeviceReset();
}

static void exit_in_callback() {
    OK(hipLaunchHostFunc(nullptr, [](void *) { exit(5); }, nullptr));
    OK(hipDeviceSynchronize());
}

struct Wide {
    int before;
    long double number;
    int after;
};
__global__ void read_before(Wide wide, int *to) { *to = wide.before; }
__global__ void read_after(Wide wide, int *to) { *to = wide.after; }

static void long_double() {
    int *value = new_int();
    read_before<<<1, 1>>>({1, 2, 3}, value);
    EXPECT(get(value) == 1);
    read_after<<<1, 1>>>({1, 2, 3}, value);
    EXPECT(hipGetLastError() != hipSuccess);
}

int main(int, char **words) {
#define PROBE(name)                                                                                \
    if (!strcmp(words[1], #name))                                                                  \
        return name(), 0;
    PROBE(kernels)
    PROBE(conventions)
    PROBE(threads)
    PROBE(process) PROBE(output) PROBE(device) PROBE(entry_points) PROBE(fault) PROBE(assertion)
        PROBE(overrun) PROBE(ignored_overrun) PROBE(exit_in_callback) PROBE(long_double)
            PROBE(late_lifetime) PROBE(exit_in_thread) return strcmp(words[1], "nothing");
}
