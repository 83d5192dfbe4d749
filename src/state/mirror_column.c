#include "state/mirror_column.h"

#include "store/table.h"
#include "types/value.h"

static bool pair_differs(const cdr_column_pair *pair, uint32_t block)
{
    return cdr_stamps_at(pair->stamps[0], block) > pair->since ||
           (pair->stamps[1] && cdr_stamps_at(pair->stamps[1], block) > pair->since);
}

bool cdr_pair_next(const cdr_column_pair *pair, cdr_block_run *run)
{
    if (!pair->stamps[0]) {
        *run = (cdr_block_run){run->end, pair->blocks};
        return run->first < run->end;
    }
    run->first = cdr_stamps_next(pair->stamps[0], pair->since, run->end);
    if (pair->stamps[1]) {
        const uint32_t other = cdr_stamps_next(pair->stamps[1], pair->since, run->end);
        run->first = CDR_MIN(run->first, other);
    }
    if (run->first >= pair->blocks)
        return false;
    run->end = run->first + 1;
    while (run->end < pair->blocks && pair_differs(pair, run->end))
        run->end++;
    return true;
}

static const uint64_t *pair_source_rows(const cdr_column_pair *pair, uint32_t block,
    uint64_t scratch[CDR_BLOCK_WORDS])
{
    if (pair->from && block < cdr_table_blocks(pair->source))
        return cdr_column_block(pair->from, block, scratch);
    return memset(scratch, 0, CDR_BLOCK_WORDS * sizeof *scratch);
}

static bool pair_owns(const cdr_column_pair *pair)
{
    return pair->type && pair->type->owned;
}

static cadre_status pair_stage_block(const cdr_column_pair *pair, uint32_t block,
    cdr_staging *staging, cadre_error *error)
{
    uint64_t scratch[CDR_BLOCK_WORDS];
    const uint64_t *const words = pair_source_rows(pair, block, scratch);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        for (uint64_t rows = words[i]; rows != 0; rows &= rows - 1) {
            const uint32_t slot = block * CDR_BLOCK_SLOTS + i * 64 + cdr_lowest_bit(rows);
            void *copy;
            CDR_TRY(cdr_staging_add(staging, pair->type, cdr_column_at(pair->from, slot), &copy,
                error));
        }
    }
    return CADRE_OK;
}

cadre_status cdr_pair_prepare(const cdr_column_pair *pair, cdr_staging *staging, cadre_error *error)
{
    cdr_block_run run = {0};
    if (!pair->from || !(pair->to->sparse || pair_owns(pair)) || !cdr_pair_next(pair, &run))
        return CADRE_OK;
    if (pair->to->sparse && !cdr_sparse_reserve_like(pair->to->sparse, pair->from->sparse))
        return CDR_NO_MEMORY(error, "copying sparse values");
    for (bool more = pair_owns(pair); more; more = cdr_pair_next(pair, &run)) {
        for (uint32_t block = run.first; block < run.end; block++)
            CDR_TRY(pair_stage_block(pair, block, staging, error));
    }
    return CADRE_OK;
}

/* Drops a block's old values, and gives back the sparse rows that the source lacks. */
static void pair_vacate_block(const cdr_column_pair *pair, uint32_t block)
{
    uint64_t scratch[2][CDR_BLOCK_WORDS];
    const uint64_t *const old = cdr_column_block(pair->to, block, scratch[0]);
    const uint64_t *const wanted = pair_source_rows(pair, block, scratch[1]);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        for (uint64_t rows = pair_owns(pair) ? old[i] : old[i] & ~wanted[i]; rows != 0;
             rows &= rows - 1) {
            const uint32_t slot = block * CDR_BLOCK_SLOTS + i * 64 + cdr_lowest_bit(rows);
            if (pair_owns(pair)) {
                void *const value = cdr_column_at(pair->to, slot);
                cdr_value_drop(pair->type, value, 1);
                memset(value, 0, pair->to->shape.size); /* a later hook may look at it */
            }
            if (pair->to->sparse && !(wanted[i] & cdr_bit(slot)))
                cdr_column_erase(pair->to, slot);
        }
    }
}

static void pair_fill_rows(const cdr_column_pair *pair, uint32_t block, const uint64_t *words,
    cdr_staging *staging)
{
    cdr_column *const to = pair->to;
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
        for (uint64_t rows = words[i]; rows != 0; rows &= rows - 1) {
            const uint32_t slot = block * CDR_BLOCK_SLOTS + i * 64 + cdr_lowest_bit(rows);
            void *place = cdr_column_at(to, slot);
            if (!place)
                place = cdr_column_insert(to, slot);
            if (pair_owns(pair))
                cdr_staging_take(staging, place);
            else
                cdr_move(place, cdr_column_at(pair->from, slot), to->shape.size);
        }
    }
}

static void pair_copy_bytes(const cdr_column_pair *pair, uint32_t first_block, uint32_t end_block)
{
    const uint32_t first = first_block << CDR_BLOCK_SHIFT;
    const uint32_t end = CDR_MIN(end_block << CDR_BLOCK_SHIFT, pair->source->end);
    if (first < end && pair->to->shape.size > 0)
        memcpy(cdr_column_at(pair->to, first), cdr_column_at(pair->from, first),
            (size_t)(end - first) * pair->to->shape.size);
}

static void pair_fill_run(const cdr_column_pair *pair, cdr_block_run run, cdr_staging *staging)
{
    cdr_column *const to = pair->to;
    const bool by_row = to->sparse || pair_owns(pair);
    uint32_t pending = run.first; /* blocks with rows, whose bytes go in one copy */
    for (uint32_t block = run.first; (by_row || !to->shape.required) && block < run.end; block++) {
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const words = pair_source_rows(pair, block, scratch);
        uint64_t any = 0;
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
            any |= words[i];
        if (!to->sparse && !to->shape.required) {
            uint64_t *const own = to->head.present + (size_t)block * CDR_BLOCK_WORDS;
            if (memcmp(own, words, sizeof scratch) != 0) {
                memcpy(own, words, sizeof scratch);
                cdr_column_stamp_presence(to, block << CDR_BLOCK_SHIFT);
            }
        }
        if (by_row && any != 0)
            pair_fill_rows(pair, block, words, staging);
        if (by_row || any == 0) {
            pair_copy_bytes(pair, pending, block);
            pending = block + 1;
        }
    }
    pair_copy_bytes(pair, pending, run.end);
    cdr_stamps_mark_range(&to->writes, run.first, run.end, cdr_clock_now(to->shape.clock));
}

void cdr_pair_commit(const cdr_column_pair *pair, cdr_staging *staging)
{
    const bool vacates = pair->to->sparse || pair_owns(pair);
    for (cdr_block_run run = {0}; vacates && cdr_pair_next(pair, &run);) {
        for (uint32_t block = run.first; block < run.end; block++)
            pair_vacate_block(pair, block);
    }
    for (cdr_block_run run = {0}; cdr_pair_next(pair, &run);)
        pair_fill_run(pair, run, staging);
}
