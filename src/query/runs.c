#include "query/runs.h"

static void runs_append(cdr_run_array *runs, uint32_t first, uint32_t count)
{
    uint32_t before = 0;
    if (runs->count) {
        cdr_run *const last = &runs->items[runs->count - 1];
        if (last->first + last->count == first) {
            last->count += count;
            return;
        }
        before = last->before + last->count;
    }
    runs->items[runs->count++] = (cdr_run){first, count, before};
}

static void runs_append_word(cdr_run_array *runs, uint32_t base, uint64_t word)
{
    uint64_t firsts = word & ~(word << 1);
    uint64_t lasts = word & ~(word >> 1);
    for (; firsts; firsts &= firsts - 1, lasts &= lasts - 1) {
        const uint32_t first = cdr_lowest_bit(firsts);
        runs_append(runs, base + first, cdr_lowest_bit(lasts) - first + 1);
    }
}

bool cdr_runs_update(cdr_run_array *runs, const cdr_result *result,
    const cadre_allocator *allocator)
{
    if (!CDR_RESERVE(allocator, runs, (uint64_t)result->pieces + 1))
        return false;
    runs->count = 0;
    cdr_result_cursor cursor = {0};
    while (cdr_result_next(result, &cursor)) {
        const uint32_t base = cursor.block << CDR_BLOCK_SHIFT;
        if (cursor.count == CDR_BLOCK_SLOTS) {
            runs_append(runs, base, CDR_BLOCK_SLOTS);
            continue;
        }
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
            runs_append_word(runs, base + i * 64, cursor.words[i]);
    }
    return true;
}
