/* Mappings for device memory. */
#include "internal.h"

#include <sys/mman.h>

#define HUGE_PAGE (2 * MIB)
#define GUARD_BYTES HUGE_PAGE
#define FILE_PIECE_BYTES (64 * KIB)

/* Mappings are asked for far from Python's heap and far from each other, and an address is not
 * asked for again until the region is used up. So a wild index or a stale pointer nearly always
 * faults. Where Linux will not grant the address, there are still the guards. */
#define REGION_START (16ull << 40)
#define REGION_BYTES (48ull << 40)
#define SPACING ((1ull << 30) + 37 * HUGE_PAGE)
static _Atomic uint64_t region_used;

uint64_t rc_memory_map(uint64_t size) {
    uint64_t span = size + 2 * GUARD_BYTES + HUGE_PAGE;
    uint64_t wish = REGION_START + (region_used += round_up(span, SPACING)) % REGION_BYTES -
                    round_up(span, SPACING);
    char *whole = mmap((void *)wish, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (whole == MAP_FAILED)
        return 0;
    char *guarded = (char *)round_up((uint64_t)whole, HUGE_PAGE), *start = guarded + GUARD_BYTES;
    char *end = start + size + GUARD_BYTES;
    if (guarded > whole)
        munmap(whole, guarded - whole);
    munmap(end, whole + span - end);
    if (mprotect(start, size, PROT_READ | PROT_WRITE)) {
        munmap(guarded, end - guarded);
        return 0;
    }
    if (size >= HUGE_PAGE)
        madvise(start, size, MADV_HUGEPAGE);
    return (uint64_t)start;
}

void rc_memory_unmap(uint64_t address, uint64_t size) {
    munmap((char *)address - GUARD_BYTES, size + 2 * GUARD_BYTES);
}

bool rc_memory_discard(uint64_t address, uint64_t size) {
    return madvise((void *)address, size, MADV_DONTNEED) == 0;
}

/* The contents are lost. */
static bool resize_mapping(struct mapping *mapping, uint64_t size) {
    if (mapping->start)
        rc_memory_unmap((uint64_t)mapping->start, mapping->size);
    size = round_up(size, getpagesize());
    mapping->start = size ? (char *)rc_memory_map(size) : NULL;
    mapping->size = mapping->start ? size : 0;
    return mapping->start;
}

/* Kernels may be writing to a mapping while it moves to a file. It is read-only meanwhile, and the
 * fault handler holds each writer until the move is over, so that no write is lost. */
static _Atomic uint32_t remaps_begun, remaps_ended;

/* Returns whether a remap may have caused a fault, so that the access should be tried again. */
static bool wait_out_remap(uint32_t *seen_remaps) {
    uint32_t begun = remaps_begun;
    bool retry = begun != remaps_ended || (seen_remaps && *seen_remaps != begun);
    while (remaps_begun != remaps_ended)
        nap(SPIN_NANOSECONDS);
    if (seen_remaps)
        *seen_remaps = begun;
    return retry;
}

/* Zeros become holes, so that pages which were never touched still cost no memory. */
static bool fill_file(int file, const char *data, uint64_t size) {
    if (ftruncate(file, size))
        return false;
    for (uint64_t at = 0; at < size; at += FILE_PIECE_BYTES) {
        int64_t length = smaller(size - at, FILE_PIECE_BYTES);
        bool is_zero = !data[at] && !memcmp(data + at, data + at + 1, length - 1);
        if (!is_zero && pwrite(file, data + at, length, at) != length)
            return false;
    }
    return true;
}

bool rc_memory_back_with(uint64_t address, uint64_t size, int file, bool keep_contents) {
    char *start = (char *)address;
    int access = PROT_READ | PROT_WRITE;
    arm_fault_handlers();
    remaps_begun++;
    bool moved =
        !keep_contents || (mprotect(start, size, PROT_READ) == 0 && fill_file(file, start, size));
    moved = moved && mmap(start, size, access, MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED;
    if (!moved)
        mprotect(start, size, access);
    remaps_ended++;
    return moved;
}
