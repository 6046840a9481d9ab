/* Storage for the history of memory. It grows with the pages that are touched. */
#include "checker.h"

static void detail_free(struct page *page) {
    if (!page->detail)
        return;
    for (int plane = 0; plane < PLANES; plane++)
        free(page->detail->planes[plane]);
    free(page->detail);
    page->detail = NULL;
}

/* Forgets all history. A large table comes as untouched zero pages, which cost nothing. */
static bool shadow_resize(struct shadow *shadow, uint64_t size) {
    for (uint64_t index = 0; index < shadow->count; index++)
        detail_free(&shadow->pages[index]);
    free(shadow->pages);
    uint64_t count = round_up(size, PAGE_BYTES) / PAGE_BYTES;
    shadow->pages = count ? calloc(count, sizeof *shadow->pages) : NULL;
    shadow->count = shadow->pages ? count : 0;
    return shadow->count == count;
}

static COLD struct record *plane_create(struct rc_checker *checker, uint32_t log_cell_bytes) {
    struct record *records = calloc(PAGE_BYTES >> log_cell_bytes, sizeof *records);
    checker->out_of_memory |= !records;
    return records;
}

static COLD struct detail *refine(struct rc_checker *checker, struct page *page,
                                  uint32_t log_cell_bytes) {
    struct detail *detail = page->detail;
    if (!detail) {
        if (!(detail = page->detail = calloc(1, sizeof *detail))) {
            checker->out_of_memory = true;
            return NULL;
        }
        memset(detail->initialised, page->whole_write ? 0xff : 0, sizeof detail->initialised);
    }
    for (int plane = 0; plane < PLANES; plane++) {
        struct record *coarse = detail->planes[plane];
        if (!coarse)
            continue;
        struct record *fine = detail->planes[plane] = plane_create(checker, log_cell_bytes);
        for (uint32_t cell = 0; fine && cell < PAGE_BYTES >> log_cell_bytes; cell++)
            fine[cell] = coarse[cell >> (detail->log_cell_bytes - log_cell_bytes)];
        free(coarse);
    }
    detail->log_cell_bytes = log_cell_bytes;
    return detail;
}

/* A page's detail, with cells no larger than asked. Null if memory ran out. */
HOT struct detail *detail_of(struct rc_checker *checker, struct page *page,
                             uint32_t log_cell_bytes) {
    if (LIKELY(page->detail && page->detail->log_cell_bytes <= log_cell_bytes))
        return page->detail;
    return refine(checker, page, log_cell_bytes);
}

static void set_uninitialised(struct shadow *shadow, uint64_t offset, uint64_t size) {
    for (uint64_t at = offset; at < offset + size; at++) {
        struct detail *detail = shadow->pages[at / PAGE_BYTES].detail;
        if (detail)
            detail->initialised[at % PAGE_BYTES / 8] &= ~(1u << at % 8);
    }
}

/* Makes whole cells as new. */
static void shadow_forget(struct shadow *shadow, uint64_t offset, uint64_t size) {
    set_uninitialised(shadow, offset, size);
    for (uint64_t at = offset; at < offset + size; at++) {
        struct detail *detail = shadow->pages[at / PAGE_BYTES].detail;
        for (int plane = 0; detail && plane < PLANES; plane++)
            if (detail->planes[plane])
                detail->planes[plane][at % PAGE_BYTES >> detail->log_cell_bytes].operation = 0;
    }
}

static bool is_initialised(const struct shadow *shadow, uint64_t offset) {
    const struct page *page = &shadow->pages[offset / PAGE_BYTES];
    if (shadow->always_initialised || !page->detail)
        return shadow->always_initialised || page->whole_write;
    return page->detail->initialised[offset % PAGE_BYTES / 8] >> offset % 8 & 1;
}
