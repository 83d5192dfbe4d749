/* Watches: a tap reads each watched place after every step, and pauses the program when one has
 * changed. They need no history, and the tap is there only while a watch is. */
#include "past.h"

#define WATCHES_MOST 32

typedef struct watch {
    json_t *name; /* as `status` lists it */
    uint64_t number;
    cadre_place place;
    byte_buffer texts;
    cadre_unstable_reading seen;
    json_t *value; /* that was seen; NULL if it was absent */
} watch;

struct cdr_watches {
    cadre_unstable_tap tap;
    cadre_world *world; /* that has the tap; else NULL */
    watch items[WATCHES_MOST];
    uint32_t count;
    uint64_t made;
    cadre_unstable_reading fresh;
    json_t *hit;
};

static void watch_free(watch *item)
{
    json_decref(item->name);
    json_decref(item->value);
    buffer_free(&item->texts);
    buffer_free(&item->seen.mark);
}

/* Makes the fresh reading the one that was seen. */
static void watch_accept(cdr_watches *watches, watch *item, cadre_world *world)
{
    const cadre_unstable_reading spare = item->seen;
    item->seen = watches->fresh;
    watches->fresh = spare;
    json_decref(item->value);
    item->value = item->seen.present ? cdr_present_json(world, &item->seen.value) : NULL;
}

/* A place that a migration took away is absent. Without memory, the next step sees the change. */
static bool watch_read(cdr_watches *watches, const watch *item, cadre_world *world)
{
    return cadre_unstable_read_place(world, &item->place, &watches->fresh, &(cadre_error){0}) !=
           CADRE_ERROR_MEMORY;
}

static void watch_look(cadre_inspector *inspector, watch *item, cadre_world *world,
    const cadre_unstable_step *step)
{
    cdr_watches *const watches = inspector->watches;
    const bool of_life = !item->place.global && !item->place.component;
    if (!watch_read(watches, item, world) ||
        (of_life ? watches->fresh.alive == item->seen.alive
                 : readings_agree(&watches->fresh, &item->seen)))
        return;
    json_t *const before = json_incref(item->value);
    watch_accept(watches, item, world);
    /* What a hook saves may hold slots, but a move is no change. */
    if (step->moment != CADRE_UNSTABLE_PACKED && step->moment != CADRE_UNSTABLE_SORTED) {
        const bool system = step->moment == CADRE_UNSTABLE_SYSTEM;
        const cadre_step_kind other =
            step->moment == CADRE_UNSTABLE_BEGAN ? CADRE_STEP_HOST : CADRE_STEP_DELETION;
        if (!watches->hit)
            watches->hit = cdr_json_with(json_copy(item->name), "change",
                cdr_change(cdr_deed(inspector->tick + 1, system ? CADRE_STEP_SYSTEM : other,
                               system ? cadre_system_describe(world, step->position).name : NULL),
                    before, item->value));
        inspector->paused = true;
        inspector->steps = 0;
        cadre_unstable_halt(world);
    }
    json_decref(before);
}

static void watches_hear(void *context, cadre_world *world, const cadre_unstable_step *step)
{
    cadre_inspector *const inspector = context;
    cdr_watches *const watches = inspector->watches;
    if (step->moment == CADRE_UNSTABLE_DESTROYING)
        watches->world = NULL;
    for (uint32_t i = 0; step->moment < CADRE_UNSTABLE_ENDED && i < watches->count; i++)
        watch_look(inspector, &watches->items[i], world, step);
}

static void watches_detach(cdr_watches *watches)
{
    if (watches->world)
        (void)cadre_unstable_tap_remove(watches->world, &watches->tap);
    watches->world = NULL;
}

static cdr_watches *watches_of(cadre_inspector *inspector)
{
    if (inspector->watches)
        return inspector->watches;
    inspector->watches = cadre_unstable_resize(&inspector->allocator, NULL, 0, sizeof(cdr_watches));
    if (inspector->watches)
        *inspector->watches = (cdr_watches){.tap = {.call = watches_hear,
                                                .context = inspector,
                                                .steps = true,
                                                .ignores = inspector->options.unseen_partitions,
                                                .hushed = true},
            .fresh.mark.allocator = &inspector->allocator};
    return inspector->watches;
}

static json_t *watch_name(const cdr_asked_place *asked, uint64_t number)
{
    const cadre_place *const place = &asked->place;
    json_t *const name =
        json_pack("{sIss}", "watch", (json_int_t)number, "field", asked->field ? asked->field : "");
    return place->global
               ? cdr_json_with(name, "global", cdr_json_name(place->global))
               : cdr_json_with(name, "entity", cdr_entity_name(place->archetype, place->entity));
}

json_t *cdr_answer_watch(cdr_request *request)
{
    cadre_inspector *const inspector = request->inspector;
    cdr_watches *const watches = watches_of(inspector);
    cdr_asked_place asked;
    cadre_entity entity;
    cadre_error error;
    if (!watches || !cdr_take_timeless_place(request, &asked) ||
        (!asked.place.global && !cdr_take_entity(request, "entity", &entity)))
        return NULL;
    if (watches->count == WATCHES_MOST)
        return cdr_refuse(request, CADRE_ERROR_LIMIT, "there can be at most %d watches",
            WATCHES_MOST);
    if (cadre_unstable_read_place(request->world, &asked.place, &watches->fresh, &error) !=
        CADRE_OK)
        return cdr_refuse(request, error.status, "%s", error.message);
    if (!watches->world && cadre_unstable_tap_add(request->world, &watches->tap) != CADRE_OK)
        return cdr_refuse_as_world(request);
    watches->world = request->world;

    watch *const item = &watches->items[watches->count];
    *item = (watch){.name = watch_name(&asked, watches->made + 1),
        .number = watches->made + 1,
        .texts.allocator = &inspector->allocator,
        .seen.mark.allocator = &inspector->allocator};
    if (!item->name || !cadre_unstable_copy_place(&item->place, &asked.place, &item->texts)) {
        watch_free(item);
        return NULL;
    }
    watch_accept(watches, item, request->world);
    inspector->watching = true;
    watches->count++;
    watches->made++;
    return cdr_json_with(cdr_answer_status(request), "watch",
        json_integer((json_int_t)item->number));
}

json_t *cdr_answer_unwatch(cdr_request *request)
{
    cdr_watches *const watches = request->inspector->watches;
    uint64_t number = 0;
    if (!cdr_take_count(request, "watch", INT64_MAX, &number))
        return NULL;
    for (uint32_t i = 0; watches && i < watches->count; i++) {
        watch *const item = &watches->items[i];
        if (item->number != number)
            continue;
        watch_free(item);
        memmove(item, item + 1, (--watches->count - i) * sizeof *item);
        request->inspector->watching = watches->count != 0;
        if (watches->count == 0)
            watches_detach(watches);
        return cdr_answer_status(request);
    }
    return cdr_refuse(request, CADRE_ERROR_UNKNOWN, "there is no watch %llu",
        (unsigned long long)number);
}

void cdr_watches_go_on(cadre_inspector *inspector, bool replaced)
{
    cdr_watches *const watches = inspector->watches;
    if (!watches)
        return;
    json_decref(watches->hit);
    watches->hit = NULL;
    for (uint32_t i = 0; replaced && i < watches->count; i++) {
        if (watch_read(watches, &watches->items[i], inspector->world))
            watch_accept(watches, &watches->items[i], inspector->world);
    }
}

bool cdr_watches_status(const cadre_inspector *inspector, json_t *status)
{
    const cdr_watches *const watches = inspector->watches;
    json_t *list = json_array();
    for (uint32_t i = 0; watches && i < watches->count; i++)
        list = cdr_json_push(list, json_deep_copy(watches->items[i].name));
    return json_object_set_new(status, "watches", list) == 0 &&
           json_object_set_new(status, "hit",
               watches && watches->hit ? json_deep_copy(watches->hit) : json_null()) == 0;
}

void cdr_watches_free(cadre_inspector *inspector)
{
    cdr_watches *const watches = inspector->watches;
    if (!watches)
        return;
    watches_detach(watches);
    for (uint32_t i = 0; i < watches->count; i++)
        watch_free(&watches->items[i]);
    buffer_free(&watches->fresh.mark);
    json_decref(watches->hit);
    cadre_unstable_release(&inspector->allocator, watches, sizeof *watches);
    inspector->watches = NULL;
}
