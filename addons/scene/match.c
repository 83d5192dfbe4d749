/* Which entity of the new files is which of the old. */
#include "handle.h"

static uint32_t *make_numbers(scene_plan *plan, uint32_t count)
{
    const size_t size = (size_t)count * sizeof(uint32_t);
    void *const numbers = scene_zeroed(plan, size, sizeof(uint32_t));
    return numbers ? memset(numbers, 0xFF, size) : NULL;
}

/* The entity with this one's key, under the counterpart of its parent. Parents come first. */
static uint32_t counterpart(const scene_table *names, const scene_entity *entity,
    const uint32_t *counterparts)
{
    const uint32_t space =
        entity->parent == SCENE_NONE ? SCENE_SPACE_ENTITIES : counterparts[entity->parent];
    return space != SCENE_NONE && entity->key
               ? scene_table_get(names, space, entity->key, strlen(entity->key))
               : SCENE_NONE;
}

static void find_records(const cadre_scene *scene, scene_plan *last, uint32_t *records)
{
    for (uint32_t i = scene_prefab_count(last); i < scene_entity_count(last); i++) {
        scene_entity *const entity = scene_entity_at(last, i);
        cadre_unstable_entity *const state = scene_state_at(last, i);
        records[i] = i < last->root_count ? i : counterpart(&scene->memory.names, entity, records);
        if (records[i] == SCENE_NONE)
            continue;
        const cadre_unstable_entity now = scene_locate(scene, records[i]);
        /* After a migration, the old text may mean another archetype. */
        if (state->archetype == now.archetype || state->archetype == SCENE_NONE)
            *state = now;
        else
            records[i] = SCENE_NONE;
    }
}

/* An entity can change neither its archetype nor its id. */
static bool may_become(const scene_plan *last, uint32_t old, const scene_plan *next, uint32_t fresh)
{
    const cadre_unstable_entity *const state = scene_state_at(last, old);
    if (state->archetype != scene_state_at(next, fresh)->archetype)
        return false;
    cadre_component component;
    const cadre_id id = scene_given_id(next, fresh, &component);
    if (id == 0)
        return true;
    return id == (state->slot != 0
                         ? *(const cadre_id *)cadre_get(next->world, component, 0, state->slot)
                         : scene_given_id(last, old, &component));
}

typedef enum verdict {
    UNDECIDED,
    STAYS,
    GOES
} verdict;

/* What is owned goes with its owner, so it too must be made anew. Each chain of owners is walked up
 * to what is decided, and then again to pass that on. */
static void follow_owners(const scene_plan *last, uint32_t *heirs, uint32_t *twins,
    uint8_t *verdicts)
{
    for (uint32_t i = 0; i < scene_entity_count(last); i++) {
        if (scene_state_at(last, i)->slot == 0)
            verdicts[i] = STAYS;
        else if (heirs[i] == SCENE_NONE)
            verdicts[i] = GOES;
    }
    for (uint32_t i = 0; i < scene_entity_count(last); i++) {
        uint32_t top = i;
        while (top != SCENE_NONE && verdicts[top] == UNDECIDED)
            top = scene_entity_at(last, top)->owner;
        for (uint32_t at = i; at != top; at = scene_entity_at(last, at)->owner) {
            verdicts[at] = top != SCENE_NONE ? verdicts[top] : (uint8_t)STAYS;
            if (verdicts[at] == GOES)
                twins[heirs[at]] = SCENE_NONE;
        }
    }
}

bool scene_match_plans(const cadre_scene *scene, scene_plan *last, scene_plan *next,
    scene_match *match)
{
    const uint32_t count = scene_entity_count(last);
    uint32_t *const heirs = make_numbers(next, count); /* the twins, the other way round */
    uint8_t *const verdicts = scene_zeroed(next, count, 1);
    *match = (scene_match){make_numbers(next, count), make_numbers(next, scene_entity_count(next))};
    if (!heirs || !verdicts || !match->records || !match->twins)
        return false;
    if (count == 0)
        return true;
    find_records(scene, last, match->records);
    if (!scene_match_unnamed(last, next, match->twins))
        return false;
    for (uint32_t i = scene_prefab_count(next); i < scene_entity_count(next); i++) {
        const scene_entity *const entity = scene_entity_at(next, i);
        uint32_t twin = entity->name ? scene_table_get(&last->names, SCENE_SPACE_ENTITIES,
                                           entity->name, strlen(entity->name))
                                     : match->twins[i];
        if (twin == SCENE_NONE)
            twin = counterpart(&last->names, entity, match->twins);
        const bool same = twin != SCENE_NONE && match->records[twin] != SCENE_NONE &&
                          heirs[twin] == SCENE_NONE && may_become(last, twin, next, i);
        match->twins[i] = same ? twin : SCENE_NONE;
        if (same)
            heirs[twin] = i;
    }
    follow_owners(last, heirs, match->twins, verdicts);
    return true;
}
