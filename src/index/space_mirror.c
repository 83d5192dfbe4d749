/* Reading the store's points into a space's mirror. */
#include "base/pages.h"
#include "index/space.h"

/* Numbers fit a uint32_t with room for a scan's overshoot. */
#define MIRROR_MAX_BLOCKS ((UINT32_C(1) << (32 - CDR_BLOCK_SHIFT)) - 1)

/* Long division in binary, each step of which is exact. The library has no fmod. */
double cdr_space_wrap(double coordinate, double period)
{
    double rest = coordinate < 0 ? -coordinate : coordinate, step = period;
    while (step <= rest / 2)
        step *= 2;
    while (step >= period) {
        rest -= rest >= step ? step : 0;
        step /= 2;
    }
    if (coordinate >= 0)
        return rest;
    rest = period - rest;
    return rest < period ? rest : 0;
}

bool cdr_space_fit(const cadre_space *space, cdr_space_room *room, size_t size)
{
    const cadre_allocator *const allocator = &space->store->allocator;
    if (room->bytes && size <= room->size && room->size / 4 <= size + 1024)
        return true;
    cdr_release(allocator, room->bytes, room->size, CDR_CACHE_LINE);
    room->size = size < SIZE_MAX / 2 ? size + size / 8 + 1 : size;
    room->bytes = cdr_allocate(allocator, room->size, CDR_CACHE_LINE);
    if (room->bytes)
        cdr_prefer_huge_pages(allocator, room->bytes, room->size);
    return room->bytes != NULL;
}

cadre_status cdr_space_lay_out(cadre_space *space, cadre_error *error)
{
    uint32_t blocks = 0;
    bool has_ids = false;
    for (uint32_t i = 0; i < space->model->member_count; i++) {
        cdr_space_member *const member = &space->members[i];
        member->first_block = blocks;
        member->blocks = member->table ? cdr_table_blocks(member->table) : 0;
        member->replacements = member->table ? member->table->replacements : 0;
        has_ids |= member->ids != NULL;
        if (member->blocks > MIRROR_MAX_BLOCKS - blocks)
            return CDR_FAIL(error, CADRE_ERROR_LIMIT, "its members have over %u slots together",
                (unsigned)MIRROR_MAX_BLOCKS << CDR_BLOCK_SHIFT);
        blocks += member->blocks;
    }
    const size_t bit_bytes = CDR_BLOCK_WORDS * sizeof *space->present;
    const size_t point_bytes = CDR_BLOCK_SLOTS * cdr_space_stride(space);
    const size_t id_bytes = has_ids ? CDR_BLOCK_SLOTS * sizeof *space->ids : 0;
    if (!cdr_space_fit(space, &space->mirror_room,
            cdr_bytes(blocks, bit_bytes + point_bytes + id_bytes + sizeof *space->homes)))
        return CDR_NO_MEMORY(error, "copying its points");
    space->block_count = blocks;
    space->present = space->mirror_room.bytes;
    space->points = (unsigned char *)space->present + blocks * bit_bytes;
    unsigned char *const rest = space->points + blocks * point_bytes;
    space->ids = has_ids ? (uint64_t *)(void *)rest : NULL;
    space->homes = space->model->on_family ? rest + blocks * id_bytes : NULL;
    for (uint32_t i = 0; space->homes && i < space->model->member_count; i++)
        memset(space->homes + space->members[i].first_block, (int)i, space->members[i].blocks);
    return CADRE_OK;
}

bool cdr_space_still_fits(const cadre_space *space)
{
    for (uint32_t i = 0; i < space->model->member_count; i++) {
        const cdr_space_member *const member = &space->members[i];
        if (member->table && (member->replacements != member->table->replacements ||
                                 member->blocks < cdr_table_blocks(member->table)))
            return false;
    }
    return true;
}

void cdr_space_list_block(const cadre_space *space, uint32_t block, uint64_t words[CDR_BLOCK_WORDS])
{
    const cdr_space_member *const member = cdr_space_home(space, block);
    const uint32_t own = block - member->first_block;
    uint64_t scratch[CDR_BLOCK_WORDS];
    if (own >= cdr_table_blocks(member->table)) {
        memset(words, 0, sizeof scratch);
        return;
    }
    const uint64_t *const present = cdr_column_block(member->column, own, scratch);
    cdr_table_alive_words(member->table, own, words);
    for (uint32_t i = 0; i < CDR_BLOCK_WORDS; i++)
        words[i] &= present[i];
}

/* Copies 64 points of four-byte coordinates, and says whether all were finite and within their
 * periods. Floats that are not negative compare as their bits do, so this vectorises. */
CDR_INLINE bool mirror_copy_word(const cadre_space *space, const unsigned char *restrict values,
    unsigned char *restrict points, cdr_space_form form, uint32_t axes)
{
    uint32_t masks[3], bounds[3], beyond = 0;
    for (uint32_t axis = 0; axis < axes; axis++) {
        const uint32_t period = (uint32_t)space->period.ints[axis];
        masks[axis] = period != 0 ? UINT32_MAX : form == CDR_SPACE_FLOAT ? INT32_MAX : 0;
        bounds[axis] = period != 0 ? period : UINT32_C(0x7F800000);
    }
    for (size_t row = 0; row < 64; row++) {
        for (size_t axis = 0; axis < axes; axis++) {
            uint32_t bits;
            memcpy(&bits, values + (row * axes + axis) * sizeof bits, sizeof bits);
            beyond |= (bits & masks[axis]) >= bounds[axis];
        }
    }
    memcpy(points, values, 64 * sizeof(uint32_t) * axes);
    return beyond == 0;
}

CDR_INLINE uint64_t mirror_load(const cadre_space *space, const cdr_column *column, uint32_t first,
    uint64_t bits, unsigned char *points, cdr_space_form form, uint32_t axes)
{
    const size_t stride = (size_t)cdr_form_width(form) * axes, size = space->size;
    const unsigned char *const dense = column->sparse ? NULL : cdr_column_at(column, first);
    if (cdr_form_width(form) == 4 && space->scalar_size == 4 && size == stride && dense &&
        bits == UINT64_MAX && mirror_copy_word(space, dense, points, form, axes))
        return bits;
    for (uint64_t left = bits; left != 0; left &= left - 1) {
        const uint32_t row = cdr_lowest_bit(left);
        const void *const value = dense ? dense + row * size : cdr_column_at(column, first + row);
        if (!cdr_space_read(space, value, points + row * stride, form, axes))
            bits &= ~cdr_bit(row);
    }
    return bits;
}

uint64_t cdr_space_load(const cadre_space *space, uint32_t word, uint64_t bits, void *points,
    uint64_t *ids)
{
    if (bits == 0)
        return 0;
    const cdr_space_member *const member = cdr_space_home(space, word / CDR_BLOCK_WORDS);
    const uint32_t first = word * 64 - (member->first_block << CDR_BLOCK_SHIFT);
    if (ids && member->ids)
        memcpy(ids, cdr_column_at(member->ids, first), 64 * sizeof *ids);
    else if (ids && space->ids)
        memset(ids, 0, 64 * sizeof *ids);
    return CDR_BY_SHAPE(space, mirror_load, space, member->column, first, bits, points);
}

CDR_INLINE uint64_t mirror_compare(const unsigned char *fresh, const unsigned char *known,
    uint64_t bits, cdr_space_form form, uint32_t axes)
{
    const size_t stride = (size_t)cdr_form_width(form) * axes;
    uint64_t differences = 0;
    for (; bits != 0; bits &= bits - 1) {
        const uint32_t row = cdr_lowest_bit(bits);
        differences |= (uint64_t)(memcmp(fresh + row * stride, known + row * stride, stride) != 0)
                       << row;
    }
    return differences;
}

uint64_t cdr_space_differences(const cadre_space *space, uint32_t word, uint64_t bits,
    const void *points, const uint64_t *ids)
{
    const size_t first = (size_t)word * 64;
    const uint64_t both = bits & space->present[word];
    uint64_t differences = bits ^ space->present[word];
    for (uint64_t left = space->ids ? both : 0; left != 0; left &= left - 1) {
        const uint32_t row = cdr_lowest_bit(left);
        differences |= (uint64_t)(ids[row] != space->ids[first + row]) << row;
    }
    return differences | CDR_BY_SHAPE(space, mirror_compare, points,
                             space->points + first * cdr_space_stride(space), both);
}

uint32_t cdr_space_next_stamped(const cadre_space *space, const cdr_space_member *member,
    uint32_t block)
{
    const cdr_stamps *const trees[] = {&member->column->writes, &member->table->live->presence,
        &member->table->deleting->presence, member->ids ? &member->ids->writes : NULL};
    uint32_t next = CDR_NONE;
    for (size_t i = 0; i < sizeof trees / sizeof *trees && trees[i] && next != block; i++) {
        const uint32_t found = cdr_stamps_next(trees[i], space->since, block);
        next = CDR_MIN(next, found);
    }
    return next < member->blocks ? next : CDR_NONE;
}
