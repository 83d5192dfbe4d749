/* What the world says against what the model does. Questions that fill a cache are steps of their
 * own, so that any number of changes may lie between two of them. */
#include "trial.h"

static void compare_slots(cadre_slots got, cadre_slots wanted)
{
    CHECK(got.items);
    CHECK_EQ(got.count, wanted.count);
    for (uint32_t i = 0; i < wanted.count; i++)
        CHECK_EQ(got.items[i], wanted.items[i]);
}

static void compare_cell(trial *t, uint32_t c, uint32_t slot)
{
    cell wanted = *model_cell(&t->state, c, slot), got = {0};
    if (columns[c].shape == TAG) {
        got.present = cadre_has(t->world, components[c], 0, slot);
    } else {
        const void *const value = columns[c].archetype == SPARK && slot % 4
                                      ? typed_get(t->world, c, slot)
                                      : cadre_get(t->world, components[c], key_of(c), slot);
        got = decode(c, value);
        if (value && wanted.present && columns[c].shape == WEAK) {
            got.words[0] = cadre_upgrade(t->world, archetypes[UNIT], *(const cadre_weak *)value);
            wanted = (cell){true, .words = {model_upgrade(&t->state, UNIT, wanted.words[0])}};
        }
    }
    if (!same_cell(&got, &wanted))
        check_failed(__FILE__, __LINE__, "%s[%u] of slot %u: present %d, %u; wanted %d, %u",
            columns[c].name, key_of(c), slot, got.present, got.words[0], wanted.present,
            wanted.words[0]);
}

static void compare_keys(trial *t, uint32_t c, uint32_t slot)
{
    uint32_t got[KEYS], wanted[KEYS], count = 0;
    for (uint32_t k = 0; k < KEYS; k++) {
        if (model_cell(&t->state, c + k, slot)->present)
            wanted[count++] = keys[k];
    }
    compare_slots((cadre_slots){got, cadre_keys(t->world, components[c], slot, got, KEYS)},
        (cadre_slots){wanted, count});
}

static void compare_archetype(trial *t, uint32_t a)
{
    const table *const entities = &t->state.tables[a];
    uint32_t alive = 0, deleting = 0;
    for (uint32_t slot = 1; slot <= entities->top; slot++) {
        CHECK_EQ(cadre_alive(t->world, archetypes[a], slot), model_alive(&t->state, a, slot));
        alive += model_alive(&t->state, a, slot);
        deleting += entities->at[slot].deleting;
        if (!entities->at[slot].live)
            continue;
        for (uint32_t c = first_column[a]; c < first_column[a + 1]; c++)
            compare_cell(t, c, slot);
        if (a == UNIT)
            compare_keys(t, slot % 2 ? GOODS : TIES, slot);
    }
    CHECK_EQ(cadre_count(t->world, archetypes[a]), alive);
    CHECK_EQ(cadre_archetype_describe(t->world, archetypes[a]).deleting, deleting);
}

void compare_state(trial *t)
{
    const model *const m = &t->state;
    for (uint32_t a = 0; a < ARCHETYPES; a++)
        compare_archetype(t, a);
    CHECK_EQ(*(const uint32_t *)cadre_get_global(t->world, &focus_type, NULL), m->focus);
    for (uint32_t i = 0; i < ROOTS; i++)
        CHECK_EQ(t->roots[i], m->roots[i]);
    for (uint32_t i = 0; i < MEMORIES; i++) {
        const memory *const kept = &m->memories[i];
        CHECK_EQ(cadre_upgrade(t->world, archetypes[kept->archetype], kept->weak),
            model_upgrade(m, kept->archetype, kept->serial));
    }
    CHECK_VALID(t->world);
}

void starve(trial *t)
{
    const uint32_t call = 1 + rng_below(&t->random, rng_below(&t->random, 2) ? 8 : 200);
    t->heap.failures = 0;
    t->heap.fail_at = rng_below(&t->random, 3) == 0 ? t->heap.calls + call : 0;
}

bool must_retry(trial *t, cadre_status status)
{
    const bool failed = t->heap.failures > 0 && status == CADRE_ERROR_MEMORY;
    t->heap.fail_at = t->heap.failures = 0;
    if (failed)
        compare_state(t);
    else
        CHECK_OK(status);
    return failed;
}

static void compare_revision(revision *last, uint64_t number, uint32_t covered)
{
    CHECK(number > last->number || (number && number == last->number && covered == last->covered));
    *last = (revision){number, covered};
}

static uint32_t hash_slots(cadre_slots list)
{
    uint32_t hash = 0;
    for (uint32_t i = 0; i < list.count; i++)
        hash = mix(hash, list.items[i]);
    return hash;
}

static cadre_slots expand_runs(cadre_runs runs, uint32_t slots[SLOTS])
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < runs.count; i++) {
        const cadre_run run = runs.runs[i];
        CHECK(run.before == count && run.count > 0 && run.first + run.count <= SLOTS);
        CHECK(count == 0 || run.first > slots[count - 1] + 1);
        for (uint32_t j = 0; j < run.count; j++)
            slots[count++] = run.first + j;
    }
    return (cadre_slots){slots, count};
}

void step_query(trial *t)
{
    cadre_world *const world = t->world;
    const uint32_t q = rng_below(&t->random, QUERIES);
    const filters *const asked = &t->queries[q].filters;
    const cadre_archetype archetype = archetypes[asked->archetype];
    cadre_filter list[MAX_FILTERS];
    for (uint32_t i = 0; i < asked->count; i++) {
        const uint32_t c = asked->at[i].column;
        list[i] = (cadre_filter){asked->at[i].kind,
            c == DELETING ? cadre_component_find(world, archetype, "deleting") : components[c],
            key_of(c)};
    }
    const cadre_query_desc desc = {archetype, list, asked->count};
    if (t->queries[q].handle.id == 0)
        t->queries[q].handle = cadre_query_prepare(world, &desc);
    const cadre_query handle = t->queries[q].handle;

    uint32_t got[SLOTS], storage[SLOTS];
    const cadre_slots wanted = model_query(&t->state, asked, storage);
    switch (rng_below(&t->random, 10)) {
    case 0:
        CHECK_EQ(cadre_query_count(world, handle), wanted.count);
        break;
    case 1:
        compare_slots((cadre_slots){got, cadre_query_copy(world, handle, got, SLOTS)}, wanted);
        break;
    case 2:
        compare_slots((cadre_slots){got, cadre_query_scan(world, &desc, got, SLOTS)}, wanted);
        break;
    case 3:
    case 4:
        compare_slots(expand_runs(cadre_query_runs(world, handle), got), wanted);
        break;
    case 5:
        compare_revision(&t->queries[q].revision, cadre_query_revision(world, handle),
            hash_slots(wanted));
        break;
    default:
        compare_slots(cadre_query_list(world, handle), wanted);
    }
    if (rng_below(&t->random, 30) == 0) {
        CHECK_OK(cadre_query_release(world, handle));
        t->queries[q].handle = (cadre_query){0};
        t->queries[q].revision = (revision){0};
    }
}

void step_holders(trial *t)
{
    uint32_t c = rng_below(&t->random, COLUMNS), storage[SLOTS];
    while (!holds_refs(c))
        c = rng_below(&t->random, COLUMNS);
    for (uint32_t i = 0; i < 16 && t->live.of[columns[c].target].count; i++) {
        const uint32_t slot = pick(&t->random, t->live.of[columns[c].target]);
        compare_slots(cadre_get_holders(t->world, components[c], NULL, slot),
            model_holders(&t->state, c, slot, storage));
    }
}

void step_hierarchy(trial *t)
{
    model *const m = &t->state;
    const uint32_t c = rng_below(&t->random, 2) ? PARENT : BOSS;
    uint32_t storage[SLOTS], parents[SLOTS], stack[SLOTS], wanted[SLOTS], depth = 1, count = 0;
    const cadre_slots alive = model_query(m, &(filters){.archetype = UNIT}, storage);
    for (uint32_t i = 0; i < alive.count; i++) {
        const uint32_t parent = model_cell(m, c, alive.items[i])->words[0];
        parents[i] = model_alive(m, UNIT, parent) ? parent : 0;
    }
    for (stack[0] = 0; depth > 0;) {
        const uint32_t slot = stack[--depth];
        if (slot)
            wanted[count++] = slot;
        for (uint32_t i = alive.count; i-- > 0;) {
            if (parents[i] == slot)
                stack[depth++] = alive.items[i];
        }
    }
    const cadre_slots got = cadre_parents_first(t->world, components[c], NULL);
    if (count == alive.count)
        compare_slots(got, (cadre_slots){wanted, count});
    else
        CHECK(!got.items && cadre_last_error(t->world)->status == CADRE_ERROR_CYCLE);
}

void step_revisions(trial *t)
{
    const uint32_t a = rng_below(&t->random, ARCHETYPES);
    const cadre_slots live = t->live.of[a];
    uint32_t entities = 0;
    for (uint32_t i = 0; i < live.count; i++)
        entities = mix(entities, 2 * live.items[i] + model_alive(&t->state, a, live.items[i]));
    compare_revision(&t->of_entities[a], cadre_archetype_revision(t->world, archetypes[a]),
        entities);
    for (uint32_t c = first_column[a]; c < first_column[a + 1]; c++) {
        uint32_t presence = 0, values = 0;
        for (uint32_t i = 0; i < live.count; i++) {
            const cell *const value = model_cell(&t->state, c, live.items[i]);
            if (value->present) {
                presence = mix(presence, live.items[i]);
                values = mix(values, hash_cell(c, value));
            }
        }
        compare_revision(&t->of_presence[c],
            cadre_presence_revision(t->world, components[c], key_of(c)), presence);
        compare_revision(&t->of_values[c], cadre_value_revision(t->world, components[c], key_of(c)),
            mix(presence, values));
    }
}
