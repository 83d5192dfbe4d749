#include "arrange/gather.h"

#include "arrange/sort.h"

#define GATHER_AHEAD 16U

typedef struct gather_job {
    const cdr_column *from;
    cdr_column *to;
    const cdr_permutation *permutation;
} gather_job;

/* Inlined, so that each usual `size` has a loop of its own. */
CDR_INLINE void gather_rows(const gather_job *job, uint32_t first, uint32_t end, size_t size)
{
    const uint32_t *const old_slots = job->permutation->old_slots;
    const unsigned char *const from = job->from->head.values;
    unsigned char *const to = job->to->head.values;
    for (uint32_t slot = first; slot < end; slot++) {
        if (size > 16 && slot + GATHER_AHEAD < end)
            CDR_PREFETCH(from + old_slots[slot + GATHER_AHEAD] * size);
        memcpy(to + slot * size, from + old_slots[slot] * size, size);
    }
}

static void gather_required(const gather_job *job, uint32_t first, uint32_t end)
{
    switch (job->from->shape.size) {
    case 1:
        gather_rows(job, first, end, 1);
        break;
    case 2:
        gather_rows(job, first, end, 2);
        break;
    case 4:
        gather_rows(job, first, end, 4);
        break;
    case 8:
        gather_rows(job, first, end, 8);
        break;
    case 12:
        gather_rows(job, first, end, 12);
        break;
    case 16:
        gather_rows(job, first, end, 16);
        break;
    default:
        gather_rows(job, first, end, job->from->shape.size);
    }
}

/* Touches only the values that are present. `first` is a multiple of 64. */
static void gather_optional(const gather_job *job, uint32_t first, uint32_t end)
{
    const uint32_t *const old_slots = job->permutation->old_slots;
    const uint64_t *const present = job->from->head.present;
    const size_t size = job->from->shape.size;
    for (uint32_t base = first; base < end; base += 64) {
        const uint32_t count = CDR_MIN(end - base, 64U);
        uint64_t word = 0;
        for (uint32_t i = 0; i < count; i++)
            word |= (uint64_t)cdr_bits_test(present, old_slots[base + i]) << i;
        job->to->head.present[base / 64] = word;
        for (; size != 0 && word != 0; word &= word - 1) {
            const uint32_t slot = base + cdr_lowest_bit(word);
            cdr_move(cdr_column_at(job->to, slot), cdr_column_at(job->from, old_slots[slot]), size);
        }
    }
}

static void gather_piece(void *context, uint32_t piece)
{
    const gather_job *const job = context;
    const uint32_t first = piece * CDR_SORT_GRAIN;
    const uint32_t end = cdr_grain_end(first, job->permutation->new_end);
    if (job->from->shape.required)
        gather_required(job, first, end);
    else
        gather_optional(job, first, end);
}

/* Takes time for the values present alone, and inserts them in order, so that the new pool is
 * sorted too. */
static bool gather_sparse(const gather_job *job, cdr_workers *workers)
{
    const cdr_column *const from = job->from;
    uint32_t count = 0;
    for (uint32_t old = 0; (old = cdr_column_next(from, old + 1)) != CDR_NONE;)
        count++;
    cdr_sorter sorter;
    if (!cdr_sorter_init(&sorter, from->shape.allocator, workers, count))
        return false;
    for (uint32_t i = 0, old = 0; i < count; i++) {
        old = cdr_column_next(from, old + 1);
        sorter.items[i] = cdr_sort_item(job->permutation->new_slots[old], old);
    }
    cdr_sorter_run(&sorter, 0, count);

    uint32_t done = 0;
    for (; done < count; done++) {
        void *const value = cdr_column_insert(job->to, (uint32_t)(sorter.items[done] >> 32));
        if (!value)
            break;
        cdr_move(value, cdr_column_at(from, (uint32_t)sorter.items[done]), from->shape.size);
    }
    cdr_sorter_free(&sorter);
    return done == count;
}

cdr_column *cdr_column_gather(const cdr_column *column, const cdr_permutation *permutation,
    uint32_t capacity, cdr_workers *workers)
{
    gather_job job = {column, cdr_column_create(&column->shape, capacity), permutation};
    if (!job.to || (!column->shape.required && cdr_column_next(column, 1) == CDR_NONE))
        return job.to;
    if (!column->sparse) {
        cdr_workers_for(workers, cdr_grain_count(permutation->new_end), gather_piece, &job);
    } else if (!gather_sparse(&job, workers)) {
        cdr_column_destroy(job.to);
        return NULL;
    }
    return job.to;
}
