/* The blocks that a kernel's malloc cuts from its program's heap, which is one variable. */
#include "checker.h"

#define HEAP_CELL_BYTES 16

static struct heap_cell *cell_at(const struct allocation *heap, uint64_t address) {
    return &heap->cells[(address - heap->object.start) / HEAP_CELL_BYTES];
}

/* The block that a pointer lies in or next to. Its kind is RC_OBJECT_NONE if there is none. */
static struct rc_object heap_block_at(const struct allocation *heap, uint64_t pointer) {
    uint64_t offset = pointer - heap->object.start;
    if (offset > heap->object.size)
        return (struct rc_object){.kind = RC_OBJECT_NONE};
    const struct heap_cell *cell = cell_at(heap, pointer);
    if (!cell->start)
        cell += offset % HEAP_CELL_BYTES || !offset ? 1 : -1;
    return (struct rc_object){.start = heap->object.start + cell->start,
                              .size = cell->size,
                              .kind = cell->start ? RC_OBJECT_HEAP : RC_OBJECT_NONE,
                              .freed = cell->freed};
}

static void set_cells(struct allocation *heap, uint64_t start, uint64_t size, bool freed) {
    for (uint64_t at = start; at < start + size; at += HEAP_CELL_BYTES)
        *cell_at(heap, at) = (struct heap_cell){start - heap->object.start, size, freed};
}

static void allocated(struct rc_context *context, char *pointer, rc_u64 size) {
    struct block *block = (struct block *)context;
    uint64_t start = (uint64_t)pointer;
    struct allocation *heap = allocation_at(block->checker, start);
    if (!heap)
        return;
    if (!heap->cells) {
        heap->cells = calloc(heap->object.size / HEAP_CELL_BYTES + 2, sizeof *heap->cells);
        heap->shadow.always_initialised = !heap->cells;
    }
    if (!heap->cells) {
        block->checker->out_of_memory = true;
        return;
    }
    /* The block may have been longer when it was last lent. */
    struct heap_cell *cell = cell_at(heap, start);
    while (cell->start == start - heap->object.start)
        *cell++ = (struct heap_cell){0};
    set_cells(heap, start, size, false);
    shadow_forget(&heap->shadow, start - heap->object.start, round_up(size, HEAP_CELL_BYTES));
}

static rc_u32 release_to_heap(struct rc_context *context, rc_u32 thread, char *pointer,
                              rc_u32 site) {
    struct block *block = (struct block *)context;
    uint64_t address = (uint64_t)pointer;
    struct allocation *heap = allocation_at(block->checker, address);
    struct rc_object found = {.kind = RC_OBJECT_NONE};
    if (heap && heap->cells)
        found = heap_block_at(heap, address);
    if (found.kind && found.start == address && !found.freed) {
        set_cells(heap, address, found.size, true);
        return true;
    }
    report_threads(RC_FOUND_BAD_FREE, block, thread, site, thread, site, found.start == address);
    return false;
}
