/* Steps that replace state wholesale: rearranging, snapshots, saves and other worlds. */
#include "trial.h"

static void record_move(void *context, const uint32_t *new_slots, uint32_t count)
{
    trial *const t = context;
    CHECK(!t->moved);
    t->moved = true;
    for (uint32_t slot = 0; slot < SLOTS; slot++)
        t->new_slots[slot] = slot < count ? new_slots[slot] : 0;
}

/* Upkeep that only cuts free slots off the end moves nobody, so no listener hears of it. It shows
 * in which slots a quarantine gives out. */
void follow_upkeep(trial *t)
{
    const table *const units = &t->state.tables[UNIT];
    const bool cut = !t->moved && !setup.packed[UNIT] &&
                     cadre_column_get(t->world, components[LEVEL], 0).end <= units->top;
    for (uint32_t slot = 0; cut && slot < SLOTS; slot++)
        t->new_slots[slot] = slot <= units->top && units->at[slot].live ? slot : 0;
    if (t->moved || cut)
        model_move(&t->state, UNIT, t->new_slots);
    t->moved = false;
}

/* Ends the trial's world, and with it what belongs to one world. */
void adopt_world(trial *t, cadre_world *world)
{
    cadre_world_destroy(t->world);
    t->world = world;
    lower_key_limits(world);
    reset_observers();
    CHECK_OK(cadre_root_add(world,
        &(cadre_root_desc){&ref_types[UNIT], t->roots, ROOTS, setup.root_rule, "roots"}, NULL));
    for (uint32_t a = 0; a < ARCHETYPES; a++)
        CHECK_OK(cadre_set_move_listener(world, archetypes[a], setup.packed[a] ? NULL : record_move,
            t));
    for (uint32_t q = 0; q < QUERIES; q++) {
        t->queries[q].handle = (cadre_query){0};
        t->queries[q].revision = (revision){0};
    }
    memset(t->of_entities, 0, sizeof t->of_entities);
    memset(t->of_presence, 0, sizeof t->of_presence);
    memset(t->of_values, 0, sizeof t->of_values);
}

static cadre_order order_by(uint32_t c, bool descending)
{
    const cadre_order_kind kind = columns[c].shape == NUMBER ? CADRE_ORDER_VALUE : CADRE_ORDER_SLOT;
    const bool follows = columns[c].shape == REF && columns[c].target != columns[c].archetype;
    return (cadre_order){follows ? CADRE_ORDER_REF : kind, components[c], .key = key_of(c),
        .descending = descending};
}

static uint32_t rank_of(const cadre_order *order, const cell *value)
{
    if (order->kind == CADRE_ORDER_SLOT)
        return 0;
    if (!value->present || (order->kind == CADRE_ORDER_REF && value->words[0] == 0))
        return UINT32_MAX;
    const bool descends = order->kind == CADRE_ORDER_VALUE && order->descending;
    return descends ? UINT32_MAX - 1 - value->words[0] : value->words[0];
}

void step_sort(trial *t)
{
    const uint32_t c = rng_below(&t->random, COLUMNS), a = columns[c].archetype;
    const cadre_order order = order_by(c, rng_below(&t->random, 2));
    ATTEMPT(t, cadre_sort(t->world, archetypes[a], &order));

    const cadre_slots live = t->live.of[a];
    uint64_t ranks[SLOTS];
    uint32_t new_slots[SLOTS] = {0};
    for (uint32_t i = 0; i < live.count; i++)
        ranks[i] = (uint64_t)model_group(&t->state, a, live.items[i]) << 32 |
                   rank_of(&order, model_cell(&t->state, c, live.items[i]));
    bool moved = false;
    for (uint32_t i = 0; i < live.count; i++) {
        uint32_t slot = 1;
        for (uint32_t j = 0; j < live.count; j++)
            slot += j < i ? ranks[j] <= ranks[i] : ranks[j] < ranks[i];
        new_slots[live.items[i]] = slot;
        moved = moved || slot != live.items[i];
    }
    CHECK_EQ(t->moved, moved && !setup.packed[a]);
    CHECK(!t->moved || memcmp(t->new_slots, new_slots, sizeof new_slots) == 0);
    t->moved = false;
    if (moved || order.kind == CADRE_ORDER_SLOT)
        model_move(&t->state, a, new_slots);
}

/* The model does not predict scatter: it follows the listener's map, which must be a packing. */
void step_upkeep(trial *t)
{
    const uint32_t c = random_column(&t->random, UNIT);
    cadre_order order = order_by(c, false);
    if (order.kind == CADRE_ORDER_SLOT && is_removable(c) && !is_isotope(c))
        order = (cadre_order){CADRE_ORDER_PRESENCE, .components = &components[c], 1};
    if (c == PAL)
        order = (cadre_order){CADRE_ORDER_NEIGHBOURS, .components = &components[c], 1};
    if (rng_below(&t->random, 2) && !setup.packed[UNIT])
        CHECK_OK(cadre_upkeep_start(t->world, archetypes[UNIT], &order, 0.2));
    else
        CHECK_OK(cadre_upkeep_stop(t->world, archetypes[UNIT]));
}

void roll_back(trial *t, const model *past, uint64_t hash)
{
    uint32_t roots[ROOTS];
    memcpy(roots, t->state.roots, sizeof roots);
    t->state = *past;
    for (uint32_t i = 0; i < ROOTS; i++)
        t->state.roots[i] = past->tables[UNIT].at[roots[i]].live ? roots[i] : 0;
    CHECK(hash == 0 || cadre_hash(t->world) == hash);
}

void take_moment(trial *t, moment *m)
{
    if (m->snapshot)
        ATTEMPT(t, cadre_snapshot_take(t->world, m->snapshot));
    else
        m->snapshot = cadre_snapshot_create(t->world);
    CHECK(m->snapshot);
    m->hash = rng_below(&t->random, 2) ? cadre_hash(t->world) : 0;
    m->state = t->state;
}

void restore_moment(trial *t, const moment *m)
{
    ATTEMPT(t, cadre_snapshot_restore(t->world, m->snapshot));
    roll_back(t, &m->state, m->hash);
}

void step_take(trial *t)
{
    take_moment(t, &t->ring[rng_below(&t->random, RING)]);
}

void step_restore(trial *t)
{
    const moment *const m = &t->ring[rng_below(&t->random, RING)];
    if (m->snapshot)
        restore_moment(t, m);
}

void step_save(trial *t)
{
    free(t->save.bytes);
    CHECK_OK(cadre_save_memory(t->world, NULL, 0, &t->save.size));
    t->save.bytes = malloc(t->save.size);
    CHECK(t->save.bytes);
    CHECK_OK(cadre_save_memory(t->world, t->save.bytes, t->save.size, &t->save.size));
    t->save.hash = cadre_hash(t->world);
    t->save.state = t->state;

    /* Opened without its program, it is the same world. */
    const cadre_world_desc desc = {.allocator = test_allocator(&t->heap), .log = quiet_log};
    cadre_world *const opened = cadre_world_open_memory(t->save.bytes, t->save.size, &desc, NULL);
    cadre_desync desync;
    CHECK(opened && cadre_hash(opened) == t->save.hash);
    CHECK(cadre_compare(t->world, opened, &desync) == CADRE_OK && !desync.found);
    check_saves_as(opened, t->save.bytes, t->save.size);
    cadre_world_destroy(opened);
}

void step_load(trial *t)
{
    if (!t->save.bytes)
        return;
    ATTEMPT(t, cadre_load_memory(t->world, t->save.bytes, t->save.size, NULL));
    roll_back(t, &t->save.state, t->save.hash);
}

/* Goes on in a clone, or in a new world that a save or a snapshot fills. The ring stays. */
void step_change_worlds(trial *t)
{
    const uint32_t way = rng_below(&t->random, 3);
    cadre_world *const world = way == 0 ? cadre_world_clone(t->world, NULL) : new_world(t);
    CHECK(world);
    if (way == 1) {
        step_save(t);
        CHECK_OK(cadre_load_memory(world, t->save.bytes, t->save.size, NULL));
    } else if (way == 2) {
        cadre_snapshot *const snapshot = cadre_snapshot_create(t->world);
        CHECK(snapshot);
        CHECK_OK(cadre_snapshot_restore(world, snapshot));
        cadre_snapshot_destroy(snapshot);
    }
    cadre_desync desync;
    CHECK_OK(cadre_compare(t->world, world, &desync));
    if (desync.found)
        check_failed(__FILE__, __LINE__, "way %u: %s", way, desync.message);
    CHECK(cadre_hash(world) == cadre_hash(t->world));
    adopt_world(t, world);
}

/* To the same schema, so nothing may show: not to observers, queries, roots or upkeep either. */
void step_migrate(trial *t)
{
    const uint64_t hash = cadre_hash(t->world);
    ATTEMPT(t, cadre_migrate(t->world, t->schema, NULL));
    lower_key_limits(t->world);
    CHECK(cadre_hash(t->world) == hash);
}
