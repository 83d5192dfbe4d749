#include "save/slots.h"

/* How many entries of an array are looked at without a branch. */
#define SLOTS_STRIDE 256U

cdr_survey cdr_survey_set(const cdr_column *column, uint32_t end)
{
    cdr_survey survey = {0, 0};
    uint64_t carry = 0;
    for (uint32_t slot = cdr_column_next(column, 0); slot != CDR_NONE;) {
        const uint32_t block = slot >> CDR_BLOCK_SHIFT;
        uint64_t scratch[CDR_BLOCK_WORDS];
        const uint64_t *const words = cdr_column_block(column, block, scratch);
        for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++) {
            survey.count += cdr_count_bits(words[i]);
            survey.parts += cdr_count_bits(words[i] & ~(words[i] << 1 | carry));
            carry = words[i] >> 63;
        }
        const uint32_t next = (block + 1) << CDR_BLOCK_SHIFT;
        slot = next < end ? cdr_column_next(column, next) : CDR_NONE;
        carry &= slot == next;
    }
    return survey;
}

static uint32_t slots_row_from(const cdr_column *column, uint32_t slot, uint32_t end)
{
    return slot < end ? cdr_column_next(column, slot) : CDR_NONE;
}

static void slots_write_bitmap(cdr_output *output, const cdr_column *column, uint32_t end)
{
    const size_t words = cdr_word_count(end);
    if (!column->sparse)
        cdr_output_put(output, column->head.present, words * 8);
    for (size_t word = 0; column->sparse && word < words; word += CDR_BLOCK_WORDS) {
        uint64_t block[CDR_BLOCK_WORDS];
        cdr_output_put(output, cdr_column_block(column, (uint32_t)(word / CDR_BLOCK_WORDS), block),
            CDR_MIN(words - word, CDR_BLOCK_WORDS) * 8);
    }
}

static void slots_write_pages(cdr_output *output, const cdr_column *column, uint32_t end)
{
    uint32_t slot = cdr_column_next(column, 0);
    for (uint32_t page = 0; page < cdr_save_pages(end); page++) {
        const uint32_t stop = (page + 1) << CDR_SAVE_PAGE_SHIFT;
        uint32_t count = 0;
        for (uint32_t ahead = slot; ahead < stop; ahead = slots_row_from(column, ahead + 1, end))
            count++;
        cdr_output_number(output, count, 2);
        for (; slot < stop; slot = slots_row_from(column, slot + 1, end))
            cdr_output_number(output, slot % CDR_SAVE_PAGE_SLOTS, 2);
    }
}

static void slots_write_runs(cdr_output *output, const cdr_column *column, uint32_t end,
    uint32_t runs)
{
    cdr_output_number(output, runs, 4);
    for (uint32_t first = cdr_column_next(column, 0); first != CDR_NONE;) {
        uint32_t stop =
            column->sparse ? first + 1 : cdr_bits_find(column->head.present, first, end, false);
        while (column->sparse && cdr_column_has(column, stop))
            stop++;
        cdr_output_number(output, (uint64_t)(stop - first) << 32 | first, 8);
        first = slots_row_from(column, stop, end);
    }
}

void cdr_write_set(cdr_output *output, const cdr_column *column, uint32_t end, cdr_set_form form,
    cdr_survey survey)
{
    if (cdr_output_measures(output))
        output->flushed += cdr_set_bytes(form, end, survey.count, survey.parts);
    else if (form == CDR_SET_BITMAP)
        slots_write_bitmap(output, column, end);
    else if (form == CDR_SET_PAGED)
        slots_write_pages(output, column, end);
    else if (form == CDR_SET_RUNS)
        slots_write_runs(output, column, end, survey.parts);
}

/* The fewest bytes that hold any generation of the table. */
static uint32_t slots_generation_width(const cdr_identities *identities)
{
    return identities->top <= UINT8_MAX ? 1 : identities->top <= UINT16_MAX ? 2 : 4;
}

/* How far the arrays reach depends on the table's past, so their trailing zeroes are left out. */
cdr_survey cdr_survey_generations(const cdr_identities *identities, uint32_t end)
{
    const uint32_t *const generations = identities->generations;
    uint32_t count = CDR_MIN(identities->generation_count, end);
    while (count != 0 && generations[count - 1] == 0)
        count--;
    const uint64_t plain = (uint64_t)count * slots_generation_width(identities);
    uint64_t runs = 1;
    for (size_t first = 1; first < count && 4 + 8 * runs < plain; first += SLOTS_STRIDE) {
        const size_t stop = CDR_MIN(first + SLOTS_STRIDE, count);
        uint32_t changes = 0;
        for (size_t slot = first; slot < stop; slot++)
            changes += generations[slot] != generations[slot - 1];
        runs += changes;
    }
    return (cdr_survey){count, 4 + 8 * runs < plain ? (uint32_t)runs : CDR_NONE};
}

static void slots_write_generation_runs(cdr_output *output, const uint32_t *generations,
    uint32_t count)
{
    for (uint32_t first = 0, stop; first < count; first = stop) {
        stop = first + 1;
        while (count - stop >= SLOTS_STRIDE &&
               memcmp(generations + stop - 1, generations + stop, SLOTS_STRIDE * 4) == 0)
            stop += SLOTS_STRIDE;
        while (stop < count && generations[stop] == generations[first])
            stop++;
        cdr_output_number(output, (uint64_t)generations[first] << 32 | (stop - first), 8);
    }
}

CDR_INLINE void slots_write_narrowed(cdr_output *output, const uint32_t *generations,
    uint32_t count, size_t width)
{
    for (size_t first = 0; first < count; first += CDR_OUTPUT_BUFFER / 4) {
        const size_t length = CDR_MIN(count - first, CDR_OUTPUT_BUFFER / 4);
        unsigned char *const to = cdr_output_claim(output, length * width);
        for (size_t i = 0; i < length; i++) {
            const uint16_t low = (uint16_t)generations[first + i];
            if (width == 1)
                to[i] = (unsigned char)low;
            else
                memcpy(to + 2 * i, &low, 2);
        }
    }
}

void cdr_write_generations(cdr_output *output, const cdr_identities *identities, uint32_t version,
    cdr_survey survey)
{
    const uint32_t form = version == 1               ? 4
                          : survey.parts != CDR_NONE ? CDR_GENERATION_RUNS
                                                     : slots_generation_width(identities);
    cdr_output_number(output, survey.count, 4);
    if (version != 1)
        cdr_output_number(output, form, 1);
    if (form == CDR_GENERATION_RUNS)
        cdr_output_number(output, survey.parts, 4);
    if (cdr_output_measures(output))
        output->flushed += form == CDR_GENERATION_RUNS ? (uint64_t)survey.parts * 8
                                                       : (uint64_t)survey.count * form;
    else if (form == CDR_GENERATION_RUNS)
        slots_write_generation_runs(output, identities->generations, survey.count);
    else if (form == 1)
        slots_write_narrowed(output, identities->generations, survey.count, 1);
    else if (form == 2)
        slots_write_narrowed(output, identities->generations, survey.count, 2);
    else if (survey.count != 0)
        cdr_output_put(output, identities->generations, survey.count * sizeof(uint32_t));
}

/* A list would be smaller up to two thirds full. But after a sort the array is full, and the survey
 * should learn that from a small part of it. */
cdr_survey cdr_survey_kept(const cdr_identities *identities, uint32_t end)
{
    const cadre_weak *const kept = identities->kept;
    uint32_t count = CDR_MIN(identities->kept_count, end);
    while (count != 0 && kept[count - 1].id == 0)
        count--;
    uint32_t entries = 0;
    for (size_t first = 0; first < count && entries < count / 4; first += SLOTS_STRIDE) {
        const size_t stop = CDR_MIN(first + SLOTS_STRIDE, count);
        for (size_t slot = first; slot < stop; slot++)
            entries += kept[slot].id != 0;
    }
    return (cdr_survey){count, entries < count / 4 ? entries : CDR_NONE};
}

void cdr_write_kept(cdr_output *output, const cdr_identities *identities, uint32_t version,
    cdr_survey survey)
{
    const bool listed = survey.parts != CDR_NONE;
    cdr_output_number(output, survey.count, 4);
    if (version != 1)
        cdr_output_number(output, listed ? CDR_KEPT_LISTED : CDR_KEPT_ARRAY, 1);
    if (!listed) {
        if (survey.count != 0)
            cdr_output_put(output, identities->kept, survey.count * sizeof(cadre_weak));
        return;
    }
    cdr_output_number(output, survey.parts, 4);
    if (cdr_output_measures(output)) {
        output->flushed += (uint64_t)survey.parts * CDR_KEPT_ENTRY_SIZE;
        return;
    }
    for (uint32_t slot = 0; slot < survey.count; slot++) {
        if (identities->kept[slot].id == 0)
            continue;
        cdr_output_number(output, slot, 4);
        cdr_output_put(output, &identities->kept[slot], sizeof(cadre_weak));
    }
}
