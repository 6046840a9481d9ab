// NVRTC has only memcpy and memset.
#pragma once

inline int memcmp(const void *a, const void *b, size_t size) {
    for (size_t at = 0; at < size; ++at)
        if (int difference = ((const unsigned char *)a)[at] - ((const unsigned char *)b)[at])
            return difference;
    return 0;
}

inline void *memmove(void *to, const void *from, size_t size) {
    for (size_t step = 0; step < size; ++step) {
        size_t at = to < from ? step : size - 1 - step;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

inline size_t strlen(const char *text) {
    size_t length = 0;
    while (text[length])
        ++length;
    return length;
}
