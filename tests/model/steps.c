/* Steps in which the host changes entities, flushes and ticks. */
#include "store/shedding.h"
#include "trial.h"

static uint32_t roll(trial *t, uint32_t bound)
{
    return rng_below(&t->random, bound);
}

static target both(trial *t)
{
    return (target){.model = &t->state, .world = t->world};
}

static uint32_t any_slot(trial *t, uint32_t archetype)
{
    return pick(&t->random, t->live.of[archetype]);
}

/* How many entities the host may add. The slots beyond are left for systems. */
static uint32_t room(const trial *t, uint32_t archetype)
{
    const bool appends = setup.quarantine || (archetype == ITEM && setup.append_only);
    const uint32_t used = appends ? t->state.tables[archetype].top : t->live.of[archetype].count;
    return used < t->size ? t->size - used : 0;
}

static uint32_t creatable_archetype(trial *t)
{
    return t->live.of[UNIT].count ? roll(t, ARCHETYPES) : UNIT;
}

void step_create(trial *t)
{
    const uint32_t archetype = creatable_archetype(t);
    cell row[COLUMNS];
    random_row(&t->random, archetype, &t->live, row);
    if (room(t, archetype))
        do_create(both(t), archetype, row);
}

void step_create_many(trial *t)
{
    static cell rows[SLOTS * COLUMNS];
    const uint32_t archetype = creatable_archetype(t), count = roll(t, room(t, archetype) + 1);
    for (size_t i = 0; i < count; i++) {
        cell *const row = &rows[i * COLUMNS];
        random_row(&t->random, archetype, &t->live, row);
        for (uint32_t c = 0; c < COLUMNS; c++) {
            if (!is_isotope(c) && columns[c].shape != TAG && row[c].present != rows[c].present)
                row[c] = rows[c].present ? random_cell(&t->random, c, &t->live) : (cell){0};
        }
    }
    if (count)
        do_create_many(both(t), archetype, count, rows);
}

void step_clone(trial *t)
{
    const uint32_t archetype = roll(t, ARCHETYPES), slot = any_slot(t, archetype);
    if (slot && room(t, archetype))
        CHECK_EQ(cadre_clone(t->world, archetypes[archetype], slot),
            model_create(&t->state, archetype, t->state.tables[archetype].at[slot].cells));
}

static bool mark_dependents(model *m, uint32_t copies[ARCHETYPES][SLOTS])
{
    bool marked = false;
    for (uint32_t c = 0; c < COLUMNS; c++) {
        const uint32_t a = columns[c].archetype;
        for (uint32_t slot = 1; columns[c].rule == CADRE_CASCADE && slot <= m->tables[a].top;
             slot++) {
            const cell *const value = model_cell(m, c, slot);
            for (uint32_t i = 0; i < value->count && !copies[a][slot]; i++) {
                if (model_alive(m, a, slot) && copies[columns[c].target][value->words[i]]) {
                    copies[a][slot] = 1;
                    marked = true;
                }
            }
        }
    }
    return marked;
}

static void point_at_copies(model *m, uint32_t c, cell *value, const uint32_t copies[SLOTS])
{
    for (uint32_t i = 0; i < value->count; i++) {
        if (copies[value->words[i]])
            value->words[i] = copies[value->words[i]];
    }
    const uint32_t rival = c == RIVAL ? copies[model_upgrade(m, UNIT, value->words[0])] : 0;
    if (rival)
        value->words[0] = m->tables[UNIT].at[rival].serial;
}

static uint32_t same_slot(void *context, cadre_entity outside)
{
    (void)context;
    return outside.slot;
}

/* Copying from a clone, with other references kept, is like copying within the world. */
static uint32_t copy_in_world(trial *t, cadre_entity original, bool alone)
{
    cadre_world *const clone = roll(t, 4) ? NULL : cadre_world_clone(t->world, NULL);
    const cadre_copy_options options = {alone, .outside = clone ? same_slot : NULL};
    uint32_t copy = 0;
    ATTEMPT(t,
        cadre_copy_entities(t->world, clone ? clone : t->world, &original, 1, &copy, &options));
    cadre_world_destroy(clone);
    return copy;
}

void step_copy(trial *t)
{
    model *const m = &t->state;
    const uint32_t archetype = roll(t, ARCHETYPES), slot = any_slot(t, archetype);
    const bool alone = roll(t, 4) == 0;
    if (!model_alive(m, archetype, slot))
        return;
    uint32_t copies[ARCHETYPES][SLOTS] = {{0}};
    copies[archetype][slot] = 1;
    while (!alone && mark_dependents(m, copies)) {
    }
    for (uint32_t a = 0; a < ARCHETYPES; a++) {
        uint32_t count = 0;
        for (uint32_t i = 1; i < SLOTS; i++)
            count += copies[a][i];
        if (count > room(t, a))
            return;
    }
    const uint32_t copy = copy_in_world(t, (cadre_entity){archetypes[archetype], slot}, alone);
    for (uint32_t a = 0; a < ARCHETYPES; a++) {
        for (uint32_t i = 1; i < SLOTS; i++)
            copies[a][i] = copies[a][i] ? model_create(m, a, m->tables[a].at[i].cells) : 0;
    }
    for (uint32_t c = 0; c < COLUMNS; c++) {
        const uint32_t *const made = copies[columns[c].archetype];
        for (uint32_t i = 1; i < SLOTS; i++) {
            if (made[i])
                point_at_copies(m, c, model_cell(m, c, made[i]), copies[columns[c].target]);
        }
    }

    CHECK_EQ(copy, copies[archetype][slot]);
}

void step_change(trial *t)
{
    for (uint32_t count = roll(t, 4) ? 1 : roll(t, 60); count > 0; count--) {
        const uint32_t archetype = roll(t, ARCHETYPES), slot = any_slot(t, archetype);
        if (slot)
            do_random_change(both(t), &t->random, archetype, slot, &t->live);
    }
}

void step_edit(trial *t)
{
    const uint32_t a = roll(t, ARCHETYPES), c = random_column(&t->random, a), slot = any_slot(t, a);
    if (slot == 0 || columns[c].shape == TAG)
        return;
    cell *const value = model_cell(&t->state, c, slot);
    void *const at = columns[c].archetype == SPARK && roll(t, 4)
                         ? typed_edit(t->world, c, slot)
                         : cadre_edit(t->world, components[c], key_of(c), slot);
    CHECK_EQ(at != NULL, value->present);
    if (!at)
        return;
    *value = random_cell(&t->random, c, &t->live);
    cadre_value_drop(type_of(c), at);
    encode(c, value, at);
}

/* Rewrites some values in place, and scribbles on the rows that are absent. */
static void edit_column(trial *t, uint32_t c)
{
    const size_t size = type_of(c)->size;
    unsigned char *values;
    ATTEMPT(t, (values = cadre_column_edit(t->world, components[c], key_of(c)))
                   ? CADRE_OK
                   : cadre_last_error(t->world)->status);
    const cadre_column whole = cadre_column_get(t->world, components[c], key_of(c));
    CHECK(whole.values == values);
    const uint32_t stride = 1 + roll(t, 40);
    for (uint32_t slot = 1; slot < whole.end; slot++) {
        const bool live = t->state.tables[columns[c].archetype].at[slot].live;
        cell *const value = model_cell(&t->state, c, slot);
        CHECK_EQ(whole.live[slot / 64] >> slot % 64 & 1, live);
        CHECK_EQ(whole.present[slot / 64] >> slot % 64 & 1, live && value->present);
        if (!live || !value->present) {
            memset(values + slot * size, 0xDB, size);
        } else if (roll(t, stride) == 0) {
            *value = random_cell(&t->random, c, &t->live);
            cadre_value_drop(type_of(c), values + slot * size);
            encode(c, value, values + slot * size);
        }
    }
}

enum {
    MOST_SET = 40
};

/* Each try takes the values, so each needs its own. */
static cadre_status try_set_column(trial *t, uint32_t c, const uint32_t *slots, const cell *cells,
    uint32_t count)
{
    native values[MOST_SET];
    const size_t size = type_of(c) ? type_of(c)->size : sizeof(bool);
    for (uint32_t i = 0; i < count; i++)
        encode(c, &cells[i], (unsigned char *)values + i * size);
    return cadre_column_set(t->world, components[c], key_of(c), slots, values, count);
}

static void set_column(trial *t, uint32_t c)
{
    const uint32_t a = columns[c].archetype;
    const uint32_t count = t->live.of[a].count ? roll(t, MOST_SET + 1) : 0;
    uint32_t slots[MOST_SET] = {0};
    cell cells[MOST_SET] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = any_slot(t, a);
        if (columns[c].shape != TAG || roll(t, 2))
            cells[i] = random_cell(&t->random, c, &t->live);
    }
    ATTEMPT(t, try_set_column(t, c, slots, cells, count));
    for (uint32_t i = 0; i < count; i++)
        *model_cell(&t->state, c, slots[i]) = cells[i];
}

void step_write_column(trial *t)
{
    const uint32_t c = random_column(&t->random, roll(t, ARCHETYPES));
    if (columns[c].shape == TAG || columns[c].sparse || roll(t, 3) == 0)
        set_column(t, c);
    else
        edit_column(t, c);

    static uint32_t slots[SLOTS];
    static native values[SLOTS];
    const uint32_t count =
        cadre_column_copy(t->world, components[c], key_of(c), slots, values, SLOTS);
    const cadre_slots live = t->live.of[columns[c].archetype];
    uint32_t found = 0;
    for (uint32_t i = 0; i < live.count; i++) {
        const cell *const wanted = model_cell(&t->state, c, live.items[i]);
        if (!wanted->present)
            continue;
        CHECK(found < count && slots[found] == live.items[i]);
        if (type_of(c) && columns[c].shape != WEAK) {
            const cell got = decode(c, (unsigned char *)values + (size_t)found * type_of(c)->size);
            CHECK(same_cell(&got, wanted));
        }
        found++;
    }
    CHECK_EQ(count, found);
}

/* Gives one entity the components of another. */
void step_mask(trial *t)
{
    const uint32_t a = roll(t, ARCHETYPES), from = any_slot(t, a), to = any_slot(t, a);
    if (from == 0)
        return;
    cadre_mask mask;
    CHECK_OK(cadre_mask_get(t->world, archetypes[a], from, &mask));
    ATTEMPT(t, cadre_mask_set(t->world, archetypes[a], to, &mask));
    for (uint32_t c = first_column[a]; c < first_column[a + 1]; c++) {
        if (is_isotope(c))
            continue;
        if (model_cell(&t->state, c, from)->present)
            model_add(&t->state, c, to);
        else
            *model_cell(&t->state, c, to) = (cell){0};
    }
}

/* Points a root, the global or a weak reference at an entity. */
void step_point(trial *t)
{
    model *const m = &t->state;
    const uint32_t choice = roll(t, 4), a = choice == 3 ? roll(t, ARCHETYPES) : UNIT;
    const uint32_t slot = any_slot(t, a), holder = any_slot(t, a), root = roll(t, ROOTS);
    const uint32_t serial = model_alive(m, a, slot) ? m->tables[a].at[slot].serial : 0;
    const cadre_weak weak = cadre_make_weak(t->world, archetypes[a], slot);
    if (choice == 0)
        t->roots[root] = m->roots[root] = slot;
    else if (choice == 1)
        *(uint32_t *)cadre_get_global(t->world, &focus_type, NULL) = m->focus = slot;
    else if (choice == 2 && holder)
        do_set(both(t), RIVAL, holder, (cell){true, .words = {serial, weak.id, weak.generation}});
    else
        m->memories[roll(t, MEMORIES)] = (memory){a, serial, weak};
}

/* A set is refused at once, and a write in place is undone by the next flush. */
void step_bad_reference(trial *t)
{
    model *const m = &t->state;
    uint32_t c = roll(t, COLUMNS);
    while (columns[c].shape != REF)
        c = roll(t, COLUMNS);
    const uint32_t slot = any_slot(t, columns[c].archetype);
    uint32_t bad = 1 + roll(t, t->size);
    while (m->tables[columns[c].target].at[bad].live && bad < SLOTS - 1)
        bad++;
    if (slot == 0 || m->tables[columns[c].target].at[bad].live)
        return;
    CHECK_EQ(cadre_set(t->world, components[c], key_of(c), slot, &bad), CADRE_ERROR_REFERENCE);
    step_flush(t); /* so that the previous value is not one that awaits its own check */
    if (!model_cell(m, c, slot)->present || m->tables[columns[c].target].at[bad].live)
        return;
    *(uint32_t *)cadre_edit(t->world, components[c], key_of(c), slot) = bad;
    CHECK_EQ(cadre_flush(t->world), CADRE_ERROR_REFERENCE);
}

void step_delete(trial *t)
{
    const uint32_t archetype = roll(t, ARCHETYPES), slot = any_slot(t, archetype);
    if (slot)
        do_delete(both(t), archetype, slot);
}

void step_delete_many(trial *t)
{
    const uint32_t a = roll(t, ARCHETYPES);
    const cadre_slots live = t->live.of[a];
    const bool all = roll(t, 4) == 0;
    if (all)
        CHECK_OK(cadre_delete_all(t->world, archetypes[a]));
    for (uint32_t i = all ? 0 : roll(t, live.count + 1); i < live.count; i++) {
        if (all || i % 5)
            do_delete((target){&t->state, all ? NULL : t->world, NULL}, a, live.items[i]);
    }
}

/* Removes one kind of thing that keeps deleted entities from being freed. */
void step_let_go(trial *t)
{
    static const uint32_t keepers[] = {WARD, BOSS, ANCHOR, KEEPER};
    const uint32_t c = keepers[roll(t, LENGTH(keepers))], a = columns[c].archetype;
    for (uint32_t i = 0; i < t->live.of[a].count; i++) {
        const uint32_t slot = t->live.of[a].items[i];
        const cell *const value = model_cell(&t->state, c, slot);
        const uint32_t kept = columns[c].rule == CADRE_RESTRICT ? value->words[0] : slot;
        if (value->present && t->state.tables[a].at[kept].deleting)
            do_set(both(t), c, slot, (cell){0});
    }
}

void step_flush(trial *t)
{
    CHECK_EQ(cadre_flush(t->world), model_flush(&t->state));
}

/* Empties a key, and lets enough flushes pass for its column to go unless a system pins it. */
void step_retire_key(trial *t)
{
    const uint32_t c = (roll(t, 2) ? GOODS : TIES) + roll(t, KEYS);
    for (uint32_t i = 0; i < t->live.of[UNIT].count; i++)
        do_set(both(t), c, t->live.of[UNIT].items[i], (cell){0});
    const cadre_status status = model_flush(&t->state);
    for (uint32_t i = 0; i < 2 * CDR_SHED_TICKS; i++)
        CHECK_EQ(cadre_flush(t->world), status);
}

void step_emit(trial *t)
{
    const ping event = {t->state.serials, any_slot(t, UNIT)};
    CHECK_OK(cadre_emit(t->world, &ping_type, &event, NULL));
    model_emit(&t->state, event);
}

void step_enable(trial *t)
{
    const uint32_t s = roll(t, SYSTEMS);
    t->state.systems[s].disabled = roll(t, 2);
    CHECK_OK(cadre_enable_system(t->world, system_name(s), !t->state.systems[s].disabled));
}

void step_tick(trial *t)
{
    const uint32_t seed = rng_next(&t->random);
    const dice thrown = {.seed = seed,
        .stride = 2 + t->size / (roll(t, 2) ? 2 : 24),
        .may_create = room(t, UNIT) && room(t, ITEM) && room(t, SPARK),
        .may_emit = t->state.event_count < MAX_EVENTS / 8};
    *(dice *)cadre_get_global(t->world, &dice_type, NULL) = thrown;
    CHECK_EQ(cadre_tick(t->world), model_tick(&t->state, &thrown));
    follow_upkeep(t);
    for (uint32_t s = 0; s < SYSTEMS; s++) {
        const digest *const got = cadre_get_global(t->world, &digest_types[s], NULL);
        const digest *const wanted = &t->state.systems[s].observed;
        if (got->hash != wanted->hash || got->length != wanted->length)
            check_failed(__FILE__, __LINE__, "system %u (job %d on %s) read other values", s,
                (int)setup.systems[s].job, columns[setup.systems[s].column].name);
    }
}
