/* Equal bytes settle nearly every tick. Where they differ, both sides' steps are applied to copies
 * of the recorded state, since systems that were moved or split may still come to the same end. */
#include "record/divergence.h"

#include "record/error.h"

#include <cadre/cadre.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    RECORDED,
    NOW
};

static size_t deed_count(const rec_deeds *deeds)
{
    return deeds->items.size / sizeof(rec_deed);
}

static rec_deed *deed_at(const rec_deeds *deeds, size_t index)
{
    return (rec_deed *)(void *)deeds->items.data + index;
}

cadre_status rec_deeds_add(rec_deeds *deeds, rec_deed deed, cadre_error *error)
{
    deed.size = deeds->bytes.size - deed.offset;
    if (deeds->bytes.failed || (deed.size != 0 && !buffer_put(&deeds->items, &deed, sizeof deed)))
        return REC_NO_MEMORY(error, "running again");
    return CADRE_OK;
}

void rec_deeds_clear(rec_deeds *deeds)
{
    buffer_clear(&deeds->items);
    buffer_clear(&deeds->bytes);
}

void rec_deeds_free(rec_deeds *deeds)
{
    buffer_free(&deeds->items);
    buffer_free(&deeds->bytes);
}

cadre_status rec_translate(cadre_world *from, cadre_world *into, const void *bytes, size_t size,
    byte_buffer *to, cadre_error *error)
{
    cadre_unstable_buffer room = {to->allocator, to->data, to->size, to->capacity};
    const cadre_status status =
        cadre_unstable_step_translate(from, into, bytes, size, &room, error);
    *to = (byte_buffer){room.allocator, room.data, room.size, room.capacity, to->failed};
    return status;
}

/* ---- Comparing bytes ---- */

static bool deeds_agree(const rec_deeds *a, size_t i, const rec_deeds *b, size_t j)
{
    const rec_deed *const one = deed_at(a, i), *const other = deed_at(b, j);
    return one->size == other->size &&
           memcmp(a->bytes.data + one->offset, b->bytes.data + other->offset, one->size) == 0;
}

static bool sides_agree(const rec_deeds *a, const rec_deeds *b)
{
    size_t same = 0;
    while (same < deed_count(a) && same < deed_count(b) && deeds_agree(a, same, b, same))
        same++;
    return same == deed_count(a) && same == deed_count(b);
}

static cadre_status trial_reduce(rec_trial *trial, int side)
{
    const rec_deeds *const own = side == NOW ? &trial->now : &trial->recorded;
    rec_deeds *const common = &trial->common[side];
    cadre_world *const recorded = trial->follower.world;
    rec_deeds_clear(common);
    for (size_t i = 0; i < deed_count(own); i++) {
        rec_deed deed = *deed_at(own, i);
        const unsigned char *bytes = own->bytes.data + deed.offset;
        if (side == RECORDED) { /* there and back leaves what both have */
            buffer_clear(&trial->scratch);
            REC_TRY(rec_translate(recorded, trial->world, bytes, deed.size, &trial->scratch,
                trial->error));
            bytes = trial->scratch.data;
            deed.size = trial->scratch.size;
        }
        deed.offset = common->bytes.size;
        REC_TRY(rec_translate(trial->world, recorded, bytes, deed.size, &common->bytes,
            trial->error));
        REC_TRY(rec_deeds_add(common, deed, trial->error));
    }
    return CADRE_OK;
}

/* ---- Telling a difference ---- */

/* Ends a text of that full length in "..." if it was cut, and not inside a character. */
static void mark_cut(char *text, size_t size, size_t length)
{
    if (length < size)
        return;
    size_t end = size - sizeof "...";
    while (end > 0 && ((unsigned char)text[end] & 0xC0) == 0x80)
        end--;
    memcpy(text + end, "...", sizeof "...");
}

#define SET_TEXT(array, ...) \
    mark_cut(array, sizeof(array), (size_t)snprintf(array, sizeof(array), __VA_ARGS__))

/* `type` is NULL for what is only present or absent. */
static void tell_value(cadre_divergence *divergence, int side, const cadre_type *type,
    const void *value, const char *path)
{
    char *const text = side == NOW ? divergence->now : divergence->recorded;
    const size_t size = sizeof divergence->now;
    mark_cut(text, size,
        type && value ? cadre_value_print(type, value, path, text, size, NULL)
                      : (size_t)snprintf(text, size, "%s", value ? "present" : "absent"));
}

static void tell_entity(cadre_divergence *divergence, cadre_world *const worlds[2],
    const cadre_desync *desync)
{
    const cadre_archetype archetype = cadre_archetype_find(worlds[0], desync->archetype);
    const cadre_component component = desync->name
                                          ? cadre_component_find(worlds[0], archetype, desync->name)
                                          : (cadre_component){0};
    const cadre_component_desc *const desc = cadre_component_describe(worlds[0], component);
    for (int side = NOW; side >= RECORDED; side--) {
        const cadre_weak entity = cadre_identity(worlds[side], archetype, desync->slot);
        if (entity.id != 0)
            divergence->entity = entity;
        if (desc)
            tell_value(divergence, side, desc->type,
                cadre_get(worlds[side], component, desync->key, desync->slot), desync->field);
        else
            tell_value(divergence, side, NULL, entity.id != 0 ? &entity : NULL, NULL);
    }
}

/* The first value that differs in a cell of that name, of which there may be several kinds. */
static void tell_cell(cadre_divergence *divergence, cadre_world *const worlds[2],
    const cadre_desync *desync)
{
    for (uint32_t i = 0; i < cadre_cell_count(worlds[0]); i++) {
        const cadre_cell_info cells[2] = {
            cadre_cell_describe(worlds[0], i), cadre_cell_describe(worlds[1], i)};
        if (strcmp(cells[0].name, desync->name) != 0)
            continue;
        const cadre_type *const type = cells[0].type;
        for (uint32_t at = 0; at < cells[0].count || at < cells[1].count; at++) {
            const unsigned char *values[2] = {NULL, NULL};
            for (int side = RECORDED; side <= NOW; side++) {
                if (at < cells[side].count)
                    values[side] =
                        (const unsigned char *)cells[side].values + (size_t)at * type->size;
            }
            if (values[0] && values[1] && cadre_unstable_equal(type, values[0], values[1]))
                continue;
            for (int side = RECORDED; side <= NOW; side++)
                tell_value(divergence, side, type, values[side], desync->field);
            if (cells[0].kind == CADRE_CELL_EVENTS)
                SET_TEXT(divergence->field, "[%u]%s%s", (unsigned)at,
                    desync->field[0] && desync->field[0] != '[' ? "." : "", desync->field);
            return;
        }
    }
}

/* Fills in what differs, and a message that says only that. */
static void tell_difference(cadre_divergence *divergence, cadre_world *const worlds[2],
    const cadre_desync *desync)
{
    *divergence = (cadre_divergence){.found = true, .slot = desync->slot, .key = desync->key};
    SET_TEXT(divergence->archetype, "%s", desync->archetype ? desync->archetype : "");
    SET_TEXT(divergence->name, "%s", desync->name ? desync->name : "");
    SET_TEXT(divergence->field, "%s", desync->field);
    char owner[CADRE_MAX_NAME + 16] = "", key[16] = "";
    if (desync->archetype) {
        tell_entity(divergence, worlds, desync);
        SET_TEXT(owner, "%s %u%s", desync->archetype, (unsigned)desync->slot,
            desync->name ? ": " : "");
    } else {
        tell_cell(divergence, worlds, desync);
    }
    if (desync->key != 0)
        SET_TEXT(key, "[%u]", (unsigned)desync->key);
    const char *const field = divergence->field;
    /* What these cannot show, such as an identity, the comparison has put in words. */
    if (strcmp(divergence->recorded, divergence->now) == 0)
        SET_TEXT(divergence->message, "%s; the first world is the recorded one", desync->message);
    else
        SET_TEXT(divergence->message, "%s%s%s%s%s is %s, but was recorded as %s", owner,
            divergence->name, key, *field && *field != '[' ? "." : "", field, divergence->now,
            divergence->recorded);
}

/* ---- Comparing states ---- */

/* A copy of the recorded state for each side. */
typedef struct trial_twins {
    cadre_world *worlds[2];
    /* A step did not apply. That may be so once the sides differ, or lack a system's state. */
    bool unfit;
} trial_twins;

static void twins_free(trial_twins *twins)
{
    cadre_world_destroy(twins->worlds[0]);
    cadre_world_destroy(twins->worlds[1]);
    *twins = (trial_twins){0};
}

static cadre_status twins_make(rec_trial *trial, trial_twins *twins)
{
    twins_free(twins);
    cadre_world *const start =
        cadre_unstable_recording_step(&trial->follower, trial->tick, trial->start);
    if (!start)
        return (*trial->error = trial->follower.error).status;
    for (int side = RECORDED; side <= NOW; side++) {
        twins->worlds[side] = cadre_world_clone(start, NULL);
        if (!twins->worlds[side])
            return rec_error_from(trial->error, start, cadre_last_error(start)->status);
    }
    return CADRE_OK;
}

static cadre_status twins_apply(rec_trial *trial, trial_twins *twins, int side,
    const rec_deeds *deeds, const rec_deed *deed)
{
    cadre_world *const world = twins->worlds[side];
    const cadre_status status =
        deed ? cadre_unstable_step_apply(world, deeds->bytes.data + deed->offset, deed->size)
             : CADRE_OK;
    twins->unfit |= status != CADRE_OK;
    return status == CADRE_ERROR_MEMORY ? rec_error_from(trial->error, world, status) : CADRE_OK;
}

/* A difference replaces what the divergence held. */
static cadre_status twins_compare(rec_trial *trial, const trial_twins *twins)
{
    cadre_desync desync = {0};
    if (!twins->unfit)
        REC_TRY(rec_error_from(trial->error, twins->worlds[0],
            cadre_compare(twins->worlds[0], twins->worlds[1], &desync)));
    if (desync.found)
        tell_difference(trial->divergence, twins->worlds, &desync);
    return CADRE_OK;
}

/* Events are results too, so the states are compared both before they expire and at the end. */
static cadre_status trial_compare_ends(rec_trial *trial, trial_twins *twins)
{
    REC_TRY(twins_make(trial, twins));
    for (int closing = 0; closing < 2 && !trial->divergence->found; closing++) {
        for (int side = RECORDED; side <= NOW; side++) {
            const rec_deeds *const deeds = &trial->common[side];
            for (size_t i = 0; i < deed_count(deeds); i++) {
                if (deed_at(deeds, i)->closing == (closing != 0))
                    REC_TRY(twins_apply(trial, twins, side, deeds, deed_at(deeds, i)));
            }
        }
        REC_TRY(twins_compare(trial, twins));
    }
    if (twins->unfit && !trial->divergence->found)
        *trial->divergence =
            (cadre_divergence){.found = true, .message = "it changes other things"};
    return CADRE_OK;
}

/* ---- Finding who did it ---- */

/* The step that first differs, and what stands for it on the other side, which may be nothing. */
typedef struct trial_culprit {
    int side;
    size_t index;
    const rec_deed *deeds[2];
} trial_culprit;

static void trial_pair(const rec_deeds *a, const rec_deeds *b)
{
    for (size_t i = 0; i < deed_count(a); i++) {
        for (size_t j = 0; j < deed_count(b) && !deed_at(a, i)->paired; j++) {
            if (!deed_at(b, j)->paired && deeds_agree(a, i, b, j))
                deed_at(a, i)->paired = deed_at(b, j)->paired = true;
        }
    }
}

/* SIZE_MAX if all are paired. */
static size_t first_unpaired(const rec_deeds *deeds)
{
    for (size_t i = 0; i < deed_count(deeds); i++) {
        if (!deed_at(deeds, i)->paired)
            return i;
    }
    return SIZE_MAX;
}

/* The step among `deeds` of whoever took `deed`, or NULL. */
static const rec_deed *namesake(const rec_deeds *deeds, const rec_deed *deed)
{
    for (size_t i = 0; i < deed_count(deeds); i++) {
        const rec_deed *const other = deed_at(deeds, i);
        if (other->kind == deed->kind && other->closing == deed->closing &&
            (!deed->system || strcmp(other->system, deed->system) == 0))
            return other;
    }
    return NULL;
}

static bool trial_is_new(const rec_trial *trial, const rec_deed *deed)
{
    const cadre_unstable_recorded_schedule *const schedule = &trial->follower.schedule.view;
    for (uint32_t i = 0; deed->system && i < schedule->system_count; i++) {
        if (strcmp(schedule->systems[i].name, deed->system) == 0)
            return false;
    }
    return deed->system != NULL;
}

static bool trial_is_gone(const rec_trial *trial, const rec_deed *deed)
{
    return deed->system && !cadre_system_find(trial->world, deed->system, NULL);
}

static trial_culprit trial_find_culprit(const rec_trial *trial)
{
    const rec_deeds *const then = &trial->common[RECORDED], *const now = &trial->common[NOW];
    trial_pair(then, now);
    const size_t i = first_unpaired(then);
    size_t j = first_unpaired(now);
    if (i == SIZE_MAX && j == SIZE_MAX) { /* only the order differs */
        for (j = 0; deeds_agree(then, j, now, j);)
            j++;
        return (trial_culprit){NOW, j, {deed_at(now, j), deed_at(now, j)}};
    }
    if (i == j && trial_is_gone(trial, deed_at(then, i)) && trial_is_new(trial, deed_at(now, j)))
        return (trial_culprit){NOW, j, {deed_at(then, i), deed_at(now, j)}}; /* renamed */
    /* At a tie, a step that is missing explains why the next one differs. */
    if (i < j || (i == j && !namesake(now, deed_at(then, i))))
        return (trial_culprit){RECORDED, i, {deed_at(then, i), namesake(now, deed_at(then, i))}};
    return (trial_culprit){NOW, j, {namesake(then, deed_at(now, j)), deed_at(now, j)}};
}

/* What the culprit itself did differently says more than where that had led by the end. */
static cadre_status trial_compare_step(rec_trial *trial, trial_twins *twins,
    const trial_culprit *culprit)
{
    const rec_deeds *const earlier = &trial->common[culprit->side];
    REC_TRY(twins_make(trial, twins));
    for (int side = RECORDED; side <= NOW; side++) {
        for (size_t i = 0; i < culprit->index; i++)
            REC_TRY(twins_apply(trial, twins, side, earlier, deed_at(earlier, i)));
        REC_TRY(twins_apply(trial, twins, side, &trial->common[side], culprit->deeds[side]));
    }
    return twins_compare(trial, twins);
}

static void trial_blame(const rec_trial *trial, const trial_culprit *culprit)
{
    const rec_deed *const deed = deed_at(&trial->common[culprit->side], culprit->index);
    cadre_divergence *const divergence = trial->divergence;
    divergence->tick = trial->tick;
    divergence->located = true;
    divergence->by = deed->kind;
    SET_TEXT(divergence->system, "%s", deed->system ? deed->system : "");
    const char *const remark = trial_is_new(trial, deed)    ? ", which is new"
                               : trial_is_gone(trial, deed) ? ", which is gone"
                               : culprit->deeds[RECORDED] == culprit->deeds[NOW]
                                   ? ", which runs earlier now"
                                   : "";
    char what[sizeof divergence->message];
    memcpy(what, divergence->message, sizeof what);
    SET_TEXT(divergence->message, "%stick %" PRIu64 ", %s%s%s: %.1600s",
        trial->flush ? "a flush before " : "", trial->tick, step_author(deed->kind),
        divergence->system, remark, what);
}

static cadre_status trial_inquire(rec_trial *trial, trial_twins *twins)
{
    REC_TRY(trial_compare_ends(trial, twins));
    if (!trial->divergence->found)
        return CADRE_OK;
    const trial_culprit culprit = trial_find_culprit(trial);
    if (culprit.deeds[RECORDED] != culprit.deeds[NOW])
        REC_TRY(trial_compare_step(trial, twins, &culprit));
    trial_blame(trial, &culprit);
    return CADRE_OK;
}

cadre_status rec_trial_judge(rec_trial *trial)
{
    if (trial->same_schema && sides_agree(&trial->recorded, &trial->now))
        return CADRE_OK;
    REC_TRY(trial_reduce(trial, RECORDED));
    REC_TRY(trial_reduce(trial, NOW));
    if (sides_agree(&trial->common[RECORDED], &trial->common[NOW]))
        return CADRE_OK;
    trial_twins twins = {0};
    const cadre_status status = trial_inquire(trial, &twins);
    twins_free(&twins);
    return status;
}
