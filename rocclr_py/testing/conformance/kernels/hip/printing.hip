#include <hip/hip_runtime.h>

extern "C" __global__ void print_lanes() {
    int t = threadIdx.x;
    printf("%s %d %.1f\n", "lane", (int)t, 0.5f);
}

extern "C" __global__ void print_formats(int k, float x) {
    if (threadIdx.x != 2)
        return;
    printf("plain 100%%\n");
    printf("[%5d|%-5d|%05d|%+d|%u|%x|%#X|%o|%c]\n", k, k, k, -k, k, -k, -k, -k, 'a' - k);
    printf("[%lld|%llu|%ld|%hd]\n", k * (1ll << 40), ~0ull, -1l, short(k));
    printf("[%f|%8.3f|%e|%g|%s|%6s]\n", x, x, x, x, k < 0 ? "below" : "above", "end");
}
