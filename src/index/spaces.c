/* A space's life, and the choice between patching and rebuilding it. */
#include "index/space.h"

#include <math.h>

struct cdr_spaces {
    cdr_store *store;
    uint32_t count;
    cadre_space *items;
};

/* For a power of two, where multiplying gives what dividing would. */
static double spaces_exact_inverse(double cell)
{
    uint64_t bits;
    memcpy(&bits, &cell, sizeof bits);
    return bits << 12 == 0 && cell > 1e-300 && cell < 1e300 ? 1 / cell : 0;
}

static void spaces_set_period(cadre_space *space, uint32_t axis, double period)
{
    switch (space->form) {
    case CDR_SPACE_FLOAT:
        space->period.floats[axis] = (float)period;
        space->half.floats[axis] = period != 0 ? space->period.floats[axis] / 2 : INFINITY;
        break;
    case CDR_SPACE_DOUBLE:
        space->period.doubles[axis] = period;
        space->half.doubles[axis] = period != 0 ? period / 2 : (double)INFINITY;
        break;
    case CDR_SPACE_INT32:
        space->period.ints[axis] = (int32_t)period;
        space->half.ints[axis] = period != 0 ? (int32_t)period / 2 : INT32_MAX;
        break;
    case CDR_SPACE_INT64:
        space->period.longs[axis] = (int64_t)period;
        space->half.longs[axis] = period != 0 ? (int64_t)period / 2 : INT64_MAX;
        break;
    }
    space->periods[axis] = cdr_coordinate(&space->period, axis, space->form);
}

static bool spaces_fill(cadre_space *space, cdr_store *store, const cdr_space_model *model)
{
    const cadre_space_options *const options = &model->entry->options;
    *space = (cadre_space){model->form, model->axes, model->size, model->scalar_size, options->cell,
        spaces_exact_inverse(options->cell), .model = model, .store = store};
    for (uint32_t axis = 0; axis < model->axes; axis++)
        spaces_set_period(space, axis, options->period[axis]);
    space->scanner = cdr_space_choose_scanner(space);
    space->members = CDR_NEW(&store->allocator, cdr_space_member, model->member_count);
    for (uint32_t i = 0; space->members && i < model->member_count; i++) {
        if (model->components[i] == CDR_NONE)
            continue;
        cdr_component *const component = &store->components[model->components[i]];
        const uint32_t ids = component->table->model->id_component;
        component->watched = true;
        space->members[i] = (cdr_space_member){component->table, component->column,
            .ids = ids != CDR_NONE ? store->components[ids].column : NULL};
    }
    return space->members != NULL;
}

cadre_status cdr_spaces_create(cdr_store *store, cdr_spaces **result, cadre_error *error)
{
    const cdr_model *const model = store->model;
    cdr_spaces *const spaces = *result = CDR_NEW(&store->allocator, cdr_spaces, 1);
    if (spaces)
        *spaces =
            (cdr_spaces){store, 0, CDR_NEW(&store->allocator, cadre_space, model->space_count)};
    if (!spaces || !spaces->items)
        return CDR_NO_MEMORY(error, "making spaces");
    for (; spaces->count < model->space_count; spaces->count++) {
        if (!spaces_fill(&spaces->items[spaces->count], store, &model->spaces[spaces->count]))
            return CDR_NO_MEMORY(error, "making spaces");
    }
    return CADRE_OK;
}

void cdr_spaces_destroy(cdr_spaces *spaces)
{
    if (!spaces)
        return;
    const cadre_allocator *const allocator = &spaces->store->allocator;
    for (cadre_space *space = spaces->items; spaces->count-- > 0; space++) {
        const cdr_space_room rooms[] = {
            space->mirror_room, space->entry_room, space->directory_room, space->work_room};
        for (size_t i = 0; i < sizeof rooms / sizeof *rooms; i++)
            cdr_release(allocator, rooms[i].bytes, rooms[i].size, CDR_CACHE_LINE);
        CDR_ARRAY_FREE(allocator, &space->strays);
        CDR_DELETE(allocator, space->members, space->model->member_count);
    }
    CDR_DELETE(allocator, spaces->items, spaces->store->model->space_count);
    CDR_DELETE(allocator, spaces, 1);
}

cadre_space *cdr_spaces_at(cdr_spaces *spaces, uint32_t index)
{
    return &spaces->items[index];
}

void cdr_spaces_lend(cdr_spaces *spaces, cdr_crew crew)
{
    for (uint32_t i = 0; i < spaces->count; i++)
        spaces->items[i].crew = crew;
}

static bool spaces_is_stamped(const cadre_space *space)
{
    for (uint32_t i = 0; i < space->model->member_count; i++) {
        const cdr_space_member *const member = &space->members[i];
        if (member->table && (member->column->writes.latest > space->since ||
                                 member->table->live->presence.latest > space->since ||
                                 member->table->deleting->presence.latest > space->since ||
                                 (member->ids && member->ids->writes.latest > space->since)))
            return true;
    }
    return false;
}

cadre_status cdr_space_refresh(cadre_space *space, cadre_error *error)
{
    const bool fits = space->since != 0 && cdr_space_still_fits(space);
    if (fits && !spaces_is_stamped(space))
        return CADRE_OK;
    space->version++;
    const cadre_status status =
        fits && cdr_space_patch(space) ? CADRE_OK : cdr_space_rebuild(space, error);
    if (status == CADRE_OK) {
        space->since = cdr_clock_observe(&space->store->clock);
        return CADRE_OK;
    }
    space->since = space->count = 0;
    cdr_error_prefix(error, "the space on %s.%s: ", space->model->entry->archetype,
        space->model->entry->component);
    return status;
}

/* Whether the mirror has what the store does, in each block whose stamps say so. */
static bool spaces_mirror_is_sound(const cadre_space *space)
{
    for (uint32_t block = 0; block < space->block_count; block++) {
        const cdr_space_member *const member = cdr_space_home(space, block);
        const uint32_t own = block - member->first_block;
        uint64_t words[CDR_BLOCK_WORDS], ids[64];
        cdr_point points[64];
        if (cdr_space_next_stamped(space, member, own) == own)
            continue;
        cdr_space_list_block(space, block, words);
        for (uint32_t i = 0, word = block * CDR_BLOCK_WORDS; i < CDR_BLOCK_WORDS; i++, word++) {
            const uint64_t bits = cdr_space_load(space, word, words[i], points, ids);
            if (cdr_space_differences(space, word, bits, points, ids) != 0)
                return false;
        }
    }
    return true;
}

/* Whether the key is the next of the mirror's, and the entry that would follow it is `place`. */
static bool spaces_key_follows(const cadre_space *space, cdr_space_key *previous, uint32_t number,
    uint32_t place)
{
    if (!cdr_bits_test(space->present, number))
        return false;
    const cdr_space_key key = cdr_space_key_of(space, number), before = *previous;
    uint32_t found = cdr_space_place(space, &key);
    while (found < place && space->entries.numbers[found] == 0)
        found++;
    while (place < found && space->entries.numbers[place] == 0)
        place++;
    *previous = key;
    return found == place && (before.number == 0 || cdr_space_key_precedes(&before, &key));
}

/* Whether the entries and the strays, merged as a search would, are the mirror in order. */
static bool spaces_order_is_sound(const cadre_space *space)
{
    const size_t stride = cdr_space_stride(space), width = cdr_form_width(space->form);
    cdr_space_key previous = {0};
    uint32_t count = 0, strays = 0;
    for (uint32_t i = 0; i <= space->entry_count; i++) {
        for (; strays < space->strays.count && space->strays.items[strays].place <= i; strays++) {
            const cdr_stray *const stray = &space->strays.items[strays];
            if (!spaces_key_follows(space, &previous, stray->key.number, i) ||
                memcmp(&stray->point, space->points + stray->key.number * stride, stride) != 0)
                return false;
        }
        const uint32_t number = i < space->entry_count ? space->entries.numbers[i] : 0;
        if (number != 0 && !spaces_key_follows(space, &previous, number, i))
            return false;
        for (uint32_t axis = 0; number != 0 && axis < space->axes; axis++) {
            if (memcmp((const unsigned char *)space->entries.axes[axis] + i * width,
                    space->points + number * stride + axis * width, width) != 0)
                return false;
        }
        count += number != 0;
    }
    uint32_t mirrored = 0;
    for (uint32_t word = 0; word < space->block_count * CDR_BLOCK_WORDS; word++)
        mirrored += cdr_count_bits(space->present[word]);
    return count + strays == space->count && mirrored == space->count;
}

cadre_status cdr_spaces_validate(cdr_spaces *spaces, cadre_error *error)
{
    for (uint32_t i = 0; spaces && i < spaces->count; i++) {
        const cadre_space *const space = &spaces->items[i];
        if (space->since != 0 && cdr_space_still_fits(space) &&
            !(spaces_mirror_is_sound(space) && spaces_order_is_sound(space)))
            return CDR_FAIL(error, CADRE_ERROR_INVALID, "the space on %s.%s is out of date",
                space->model->entry->archetype, space->model->entry->component);
    }
    return CADRE_OK;
}
