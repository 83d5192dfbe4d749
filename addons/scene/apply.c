/* Loading, reloading and unloading, which are one thing: going from the last plan to the next,
 * where either may be empty. All that can fail comes before the one commit. Of that only the names
 * of keys reach the world, and a failure takes them back. */
#include "handle.h"

typedef struct applying {
    cadre_scene *scene;
    scene_errors *errors;
    scene_plan *last, *next;
    scene_match match;
    cadre_world *prefabs;     /* a blank world that has the next plan's */
    scene_memory memory;      /* what the scene will remember */
    byte_buffer prefab_names; /* of the next plan, but for the abstract ones */
    bool creates;
} applying;

static cadre_unstable_batch batch_of(const scene_plan *plan, uint32_t first_row, uint32_t end_row)
{
    return (cadre_unstable_batch){SCENE_ITEMS(cadre_unstable_entity, plan->states),
        first_row != end_row ? scene_row_at(plan, first_row) : NULL,
        SCENE_COUNT(cadre_unstable_entity, plan->states), end_row - first_row, .prefabs = NULL};
}

static bool commit(const applying *job, cadre_world *world, cadre_unstable_batch *batch)
{
    cadre_error error;
    return cadre_unstable_commit(world, batch, &error) == CADRE_OK ||
           scene_pass_on(job->errors, batch->culprit ? (scene_node *)batch->culprit->origin : NULL,
               &error);
}

static void set_prefab_fates(const scene_plan *plan, uint32_t first, uint32_t end,
    cadre_unstable_fate fate)
{
    for (uint32_t i = first; i < end; i++) {
        const scene_prefab *const prefab = scene_prefab_at(plan, i);
        for (uint32_t j = 0; !prefab->abstract && j <= prefab->part_count; j++)
            scene_state_at(plan, j == 0 ? i : prefab->first_part + j - 1)->fate = fate;
    }
}

static bool capture(const applying *job, cadre_world *blank, uint32_t index)
{
    const scene_prefab *const prefab = scene_prefab_at(job->next, index);
    const cadre_unstable_entity *const root = scene_state_at(job->next, index);
    scene_node *const node = scene_entity_at(job->next, index)->node;
    if (cadre_prefab_make(blank, job->next->archetypes[root->archetype].handle, root->slot,
            prefab->name) != CADRE_OK)
        return scene_pass_on(job->errors, node, cadre_last_error(blank));
    const cadre_prefab name = cadre_prefab_named(prefab->name);
    return cadre_prefab_describe(blank, &name).count == prefab->part_count + 1 ||
           scene_fail(job->errors, node, CADRE_ERROR_REFERENCE,
               "not all parts of the prefab '%s' are tied to its root, by owning or cascading",
               prefab->name);
}

/* Makes prefabs from `*first` on, from entities in a blank world, which also takes over those made
 * before. That is all of them, unless an archetype's `max_slots` leaves room only for fewer. */
static bool make_some_prefabs(applying *job, cadre_world *blank, uint32_t *first)
{
    scene_plan *const plan = job->next;
    const uint32_t count = scene_prefab_count(plan);
    cadre_unstable_batch batch = batch_of(plan, 0, 0);
    uint32_t end = count;
    for (cadre_error error;; end = *first + (end - *first) / 2) {
        set_prefab_fates(plan, *first, end, CADRE_UNSTABLE_CREATED);
        if (cadre_unstable_place(blank, &batch, &error) == CADRE_OK)
            break;
        if (error.status != CADRE_ERROR_LIMIT || end - *first == 1)
            return scene_pass_on(job->errors, scene_entity_at(plan, *first)->node, &error);
        set_prefab_fates(plan, *first, end, CADRE_UNSTABLE_IGNORED);
    }
    const uint32_t first_row = scene_entity_at(plan, *first)->first_row;
    const uint32_t end_row =
        end < count ? scene_entity_at(plan, end)->first_row : plan->prefab_rows;
    batch = batch_of(plan, first_row, end_row);
    batch.prefabs = job->prefabs;
    if (!scene_write_references(plan, first_row, end_row) || !commit(job, blank, &batch))
        return false;
    set_prefab_fates(plan, *first, end, CADRE_UNSTABLE_IGNORED);
    for (; *first < end; ++*first) {
        if (!scene_prefab_at(plan, *first)->abstract)
            capture(job, blank, *first);
    }
    return !scene_failed(job->errors);
}

static bool make_prefabs(applying *job)
{
    for (uint32_t first = 0; first < scene_prefab_count(job->next);) {
        cadre_error error;
        cadre_world *const blank = cadre_unstable_blank(job->scene->world, &error);
        if (!blank)
            return scene_pass_on(job->errors, NULL, &error);
        const bool made = make_some_prefabs(job, blank, &first);
        cadre_world_destroy(job->prefabs);
        job->prefabs = blank;
        if (!made)
            return false;
    }
    return true;
}

static bool is_gone(const scene_plan *plan, uint32_t entity)
{
    return entity != SCENE_NONE && scene_state_at(plan, entity)->fate == CADRE_UNSTABLE_IGNORED;
}

/* A new entity that belongs to one which the game has deleted, or cannot do without it, would have
 * gone with it. So it is not made. Returns whether it found any. A chain that refers forwards takes
 * one pass `backwards`, and otherwise one for each link. */
static bool spare_the_bereft(const scene_plan *plan, bool backwards)
{
    const uint32_t patches = SCENE_COUNT(scene_patch, plan->patches);
    bool found = false;
    for (uint32_t i = plan->root_count; i < scene_entity_count(plan); i++) {
        cadre_unstable_entity *const state = scene_state_at(plan, i);
        if (state->fate == CADRE_UNSTABLE_CREATED &&
            is_gone(plan, scene_entity_at(plan, i)->parent)) {
            state->fate = CADRE_UNSTABLE_IGNORED;
            found = true;
        }
    }
    for (uint32_t i = 0; i < patches; i++) {
        const scene_patch *const patch =
            &SCENE_ITEMS(scene_patch, plan->patches)[backwards ? patches - 1 - i : i];
        const cadre_unstable_row *const row = scene_row_at(plan, patch->row);
        if (row->entity == CADRE_UNSTABLE_GLOBAL || !is_gone(plan, patch->target) ||
            scene_state_at(plan, row->entity)->fate != CADRE_UNSTABLE_CREATED)
            continue;
        if (patch->cascades || scene_is_never_null(scene_row_component(plan, row)->desc)) {
            scene_state_at(plan, row->entity)->fate = CADRE_UNSTABLE_IGNORED;
            found = true;
        }
    }
    return found;
}

/* Entities to delete follow the plan's own among its states. */
static bool settle_fates(applying *job)
{
    scene_plan *const plan = job->next;
    const uint32_t records = scene_record_count(&job->scene->memory);
    bool *const claimed = scene_zeroed(plan, records, 1), any_gone = false;
    for (uint32_t i = 0; claimed && i < scene_entity_count(plan); i++) {
        const uint32_t twin = job->match.twins[i];
        if (twin != SCENE_NONE) {
            *scene_state_at(plan, i) = *scene_state_at(job->last, twin);
            claimed[job->match.records[twin]] = true;
            any_gone |= is_gone(plan, i);
        } else if (scene_entity_at(plan, i)->prefab == SCENE_NONE) {
            scene_state_at(plan, i)->fate = CADRE_UNSTABLE_CREATED;
            job->creates = true;
        }
    }
    for (bool backwards = false; any_gone && job->creates; backwards = !backwards)
        any_gone = spare_the_bereft(plan, backwards);
    for (uint32_t i = 0; claimed && i < records; i++) {
        cadre_unstable_entity cut =
            claimed[i] ? (cadre_unstable_entity){0} : scene_locate(job->scene, i);
        cut.fate = CADRE_UNSTABLE_DELETED;
        if (cut.slot != 0 && !buffer_put(&plan->states, &cut, sizeof cut))
            return scene_starve(job->errors);
    }
    return claimed != NULL;
}

static bool remember_entities(applying *job)
{
    const scene_plan *const plan = job->next;
    scene_memory *const memory = &job->memory;
    scene_record *const records =
        buffer_extend(&memory->records, (size_t)scene_entity_count(plan) * sizeof *records);
    for (uint32_t i = 0; records && i < scene_entity_count(plan); i++) {
        const scene_entity *const entity = scene_entity_at(plan, i);
        const cadre_unstable_entity *const state = scene_state_at(plan, i);
        records[i] = (scene_record){
            entity->prefab == SCENE_NONE ? state->weak : (cadre_weak){0, 0}, state->archetype};
    }
    return records != NULL;
}

static bool remember(applying *job)
{
    scene_plan *const plan = job->next;
    scene_memory *const memory = &job->memory;
    memory->migrations = cadre_unstable_migrations(plan->world);
    memory->archetypes = scene_arena_take(&plan->name_arena,
        plan->archetype_count * sizeof *memory->archetypes, sizeof(void *));
    bool whole = memory->archetypes && remember_entities(job);
    for (uint32_t i = 0; whole && i < plan->archetype_count; i++) {
        const char *const name = plan->archetypes[i].name;
        memory->archetypes[i] = scene_arena_text(&plan->name_arena, name, strlen(name));
        whole = memory->archetypes[i] != NULL;
    }
    for (uint32_t i = 0; whole && i < scene_prefab_count(plan); i++) {
        if (!scene_prefab_at(plan, i)->abstract)
            whole = buffer_put(&job->prefab_names, &scene_entity_at(plan, i)->key, sizeof(char *));
    }
    const uint32_t patches = SCENE_COUNT(scene_patch, plan->patches);
    memory->gave_globals_references =
        patches != 0 &&
        scene_row_at(plan, SCENE_ITEMS(scene_patch, plan->patches)[patches - 1].row)->entity ==
            CADRE_UNSTABLE_GLOBAL;
    return whole || scene_starve(job->errors);
}

static bool change_world(applying *job, bool unloading)
{
    cadre_scene *const scene = job->scene;
    scene_plan *const plan = job->next;
    cadre_error error;
    if (!scene_name_keys(plan) || !make_prefabs(job) ||
        !scene_match_plans(scene, job->last, plan, &job->match) || !settle_fates(job))
        return false;
    cadre_unstable_batch batch = batch_of(plan, 0, 0);
    if (cadre_unstable_place(scene->world, &batch, &error) != CADRE_OK)
        return scene_pass_on(job->errors, NULL, &error);
    if (!scene_write_references(job->last, 0, scene_row_count(job->last)))
        return scene_starve(job->errors);
    if (!scene_write_references(plan, plan->prefab_rows, scene_row_count(plan)) || !remember(job))
        return false;

    byte_buffer orphans = {.allocator = plan->allocator};
    scene_merge merge = {job->last, plan, unloading, {.allocator = plan->allocator}};
    if (!scene_join(scene) || !scene_reserve_version(scene) ||
        !scene_list_orphans(scene, &job->prefab_names, &orphans))
        scene_starve(job->errors);
    scene_merge_plans(&merge, job->match.twins);
    scene_check_unique_in_world(plan);
    batch = batch_of(plan, plan->prefab_rows, scene_row_count(plan));
    batch.prefabs = job->prefabs;
    batch.removed = SCENE_ITEMS(uint32_t, orphans);
    batch.removed_count = SCENE_COUNT(uint32_t, orphans);
    const bool committed = !scene_failed(job->errors) && commit(job, scene->world, &batch);
    scene_merge_end(&merge, committed);
    buffer_free(&orphans);
    return committed;
}

/* Takes over the files, and the next plan's names. */
static void replace_memory(applying *job, scene_files *files)
{
    cadre_scene *const scene = job->scene;
    const scene_memory empty = scene_memory_make(scene);
    scene_exchange_prefabs(scene, &job->prefab_names);
    job->memory.files = *files;
    job->memory.arena = job->next->name_arena;
    job->memory.names = job->next->names;
    scene_add_version(scene, job->memory);
    job->memory = empty;
    *files = empty.files;
    job->next->name_arena = empty.arena;
    job->next->names = empty.names;
}

/* No files make a plan with nothing in it. */
static void read_plan(scene_plan *plan, scene_documents *documents, scene_files *files)
{
    if (scene_file_count(files) == 0 || scene_documents_read(documents, files, plan->errors))
        scene_plan_read(plan, documents);
}

bool scene_apply(cadre_scene *scene, scene_files *files, scene_errors *errors)
{
    const cadre_allocator *const allocator = &scene->allocator;
    const bool unloading = scene_file_count(files) == 0;
    scene_errors ignored = scene_errors_make(allocator);
    ignored.quiet = true;
    scene_documents fresh = {{.allocator = allocator}, {.allocator = allocator}, 0}, old = fresh;
    scene_plan last = scene_plan_make(scene->world, allocator, &scene->memory.files, &ignored);
    scene_plan next = scene_plan_make(scene->world, allocator, files, errors);
    applying job = {scene, errors, &last, &next, .memory = scene_memory_make(scene),
        .prefab_names = {.allocator = allocator}};
    next.former = &scene->memory.names;
    read_plan(&next, &fresh, files);
    if (scene_is_adrift(scene))
        scene_fail(errors, NULL, CADRE_ERROR_INCOMPATIBLE,
            "the world's state is from a save, a delta or a snapshot that may not have this "
            "scene's "
            "entities; call cadre_scene_adopt if it has them, and otherwise destroy the scene");
    if (!scene_failed(errors) && scene_file_count(&scene->memory.files) != 0 &&
        (!unloading || scene->memory.gave_globals_references))
        read_plan(&last, &old, &scene->memory.files);
    if (ignored.starved)
        scene_starve(errors);
    else if (ignored.stopped)
        scene_fail(errors, NULL, CADRE_ERROR_LIMIT,
            "under the present schema, the files that were loaded are past the limits");
    const bool applied = !scene_failed(errors) && change_world(&job, unloading);
    if (applied)
        replace_memory(&job, files);
    else
        scene_forget_keys(&next);
    cadre_world_destroy(job.prefabs);
    scene_memory_free(&job.memory);
    buffer_free(&job.prefab_names);
    scene_plan_free(&next);
    scene_plan_free(&last);
    scene_documents_free(&fresh);
    scene_documents_free(&old);
    return applied;
}
