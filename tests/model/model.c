#include "model.h"

variant setup;

uint32_t model_create(model *m, uint32_t archetype, const cell row[COLUMNS])
{
    table *const t = &m->tables[archetype];
    uint32_t slot = archetype == ITEM && setup.append_only ? t->top + 1 : 1;
    const uint32_t wait = setup.packed[archetype] ? 0 : setup.quarantine;
    while (slot <= t->top && (t->at[slot].live || t->rounds - t->at[slot].freed_in < wait))
        slot++;
    CHECK(slot < SLOTS);
    if (slot > t->top)
        t->top = slot;

    entity made = {.live = true, .serial = ++m->serials};
    for (uint32_t c = first_column[archetype]; c < first_column[archetype + 1]; c++) {
        made.cells[c] = row[c].present || is_removable(c) ? row[c] : zero_cell(c);
        if (!row[c].present && columns[c].kind == CADRE_COMPONENT_DEFAULT_ISOTOPE)
            made.cells[c].words[0] = DEFAULT_STAT;
    }
    if (archetype == UNIT && !row[HEALTH].present)
        made.cells[HEALTH].words[0] = 10 * row[LEVEL].words[0] + row[ARMOR].words[0];
    t->at[slot] = made;
    return slot;
}

cell *model_cell(model *m, uint32_t c, uint32_t slot)
{
    return &m->tables[columns[c].archetype].at[slot].cells[c];
}

void model_add(model *m, uint32_t c, uint32_t slot)
{
    cell *const value = model_cell(m, c, slot);
    if (value->present)
        return;
    *value = zero_cell(c);
    if (c == ARMOR)
        value->words[0] = model_cell(m, LEVEL, slot)->words[0] + 1;
}

void model_emit(model *m, ping event)
{
    CHECK(m->event_count < MAX_EVENTS);
    m->events[m->event_count++] = event;
}

void model_drop_event(model *m, uint32_t index)
{
    memmove(&m->events[index], &m->events[index + 1], (--m->event_count - index) * sizeof(ping));
    for (uint32_t s = 0; s < SYSTEMS; s++)
        m->systems[s].received -= m->systems[s].received > index;
}

static void rewrite(cell *value, const uint32_t new_slots[SLOTS])
{
    for (uint32_t i = 0; i < value->count; i++)
        value->words[i] = new_slots[value->words[i]];
}

void model_move(model *m, uint32_t archetype, const uint32_t new_slots[SLOTS])
{
    static table old;
    table *const t = &m->tables[archetype];
    old = *t;
    memset(t, 0, sizeof *t);
    for (uint32_t slot = 1; slot <= old.top; slot++) {
        CHECK_EQ(new_slots[slot] != 0, old.at[slot].live);
        if (old.at[slot].live) {
            t->at[new_slots[slot]] = old.at[slot];
            t->top++;
        }
    }
    for (uint32_t slot = 1; slot <= t->top; slot++)
        CHECK(t->at[slot].live);

    for (uint32_t c = 0; c < COLUMNS; c++) {
        if (!holds_refs(c) || columns[c].target != archetype)
            continue;
        for (uint32_t slot = 1; slot <= m->tables[columns[c].archetype].top; slot++)
            rewrite(model_cell(m, c, slot), new_slots);
    }
    for (uint32_t s = 0; s < SYSTEMS; s++) {
        const uint32_t c = setup.systems[s].column;
        if (!holds_refs(c) || columns[c].target != archetype)
            continue;
        for (uint32_t slot = 1; slot <= m->tables[columns[c].archetype].top; slot++)
            rewrite(&m->tables[columns[c].archetype].at[slot].seen[s], new_slots);
        for (uint32_t i = 0; i < m->systems[s].freed_count; i++)
            rewrite(&m->systems[s].freed[i], new_slots);
    }
    if (archetype != UNIT)
        return;
    m->focus = new_slots[m->focus];
    for (uint32_t i = 0; i < ROOTS; i++)
        m->roots[i] = new_slots[m->roots[i]];
    for (uint32_t i = 0; i < m->event_count; i++)
        m->events[i].who = new_slots[m->events[i].who];
}

const uint32_t grouped[ARCHETYPES][2] = {{ARMOR, ASLEEP}, {SHINY, KEEPER}, {LIT, FUEL}};

uint32_t model_group(const model *m, uint32_t archetype, uint32_t slot)
{
    const cell *const cells = m->tables[archetype].at[slot].cells;
    const bool first = cells[grouped[archetype][0]].present;
    const bool second = cells[grouped[archetype][1]].present;
    if (setup.group_count[archetype] < 2)
        return setup.group_count[archetype] == 1 && !first;
    return first ? second : 3U - second;
}

void model_pack(model *m, uint32_t archetype)
{
    uint32_t storage[SLOTS], new_slots[SLOTS] = {0}, first = 1;
    const cadre_slots live = model_live(m, archetype, storage);
    for (uint32_t group = 0; group < 4; group++) {
        bool member[SLOTS + 1] = {0};
        uint32_t end = first, vacant = first;
        for (uint32_t i = 0; i < live.count; i++)
            end += member[live.items[i]] = model_group(m, archetype, live.items[i]) == group;
        for (uint32_t slot = 1; slot < SLOTS; slot++) {
            while (member[vacant])
                vacant++;
            if (member[slot])
                new_slots[slot] = slot >= first && slot < end ? slot : vacant++;
        }
        first = end;
    }
    model_move(m, archetype, new_slots);
}

bool model_alive(const model *m, uint32_t archetype, uint32_t slot)
{
    const entity *const e = &m->tables[archetype].at[slot];
    return e->live && !e->deleting;
}

uint32_t model_upgrade(const model *m, uint32_t archetype, uint32_t serial)
{
    for (uint32_t slot = 1; serial && slot <= m->tables[archetype].top; slot++) {
        if (m->tables[archetype].at[slot].serial == serial && model_alive(m, archetype, slot))
            return slot;
    }
    return 0;
}

bool refers_to(const cell *value, uint32_t target)
{
    for (uint32_t i = 0; i < value->count; i++) {
        if (value->words[i] == target)
            return true;
    }
    return false;
}

cadre_slots model_live(const model *m, uint32_t archetype, uint32_t slots[SLOTS])
{
    uint32_t count = 0;
    for (uint32_t slot = 1; slot <= m->tables[archetype].top; slot++) {
        if (m->tables[archetype].at[slot].live)
            slots[count++] = slot;
    }
    return (cadre_slots){slots, count};
}

static bool matches(const entity *e, const filters *query)
{
    bool names_deleting = false, asks_any = false, has_any = false;
    for (uint32_t i = 0; i < query->count; i++) {
        const uint32_t c = query->at[i].column;
        const cadre_term_kind kind = query->at[i].kind;
        const bool has = c == DELETING ? e->deleting : e->cells[c].present;
        if (kind == CADRE_TERM_ANY) {
            asks_any = true;
            has_any = has_any || has;
        } else if (has != (kind == CADRE_TERM_WITH)) {
            return false;
        }
        names_deleting = names_deleting || c == DELETING;
    }
    return e->live && asks_any == has_any && (names_deleting || !e->deleting);
}

cadre_slots model_query(const model *m, const filters *query, uint32_t slots[SLOTS])
{
    const table *const t = &m->tables[query->archetype];
    uint32_t count = 0;
    for (uint32_t slot = 1; slot <= t->top; slot++) {
        if (matches(&t->at[slot], query))
            slots[count++] = slot;
    }
    return (cadre_slots){slots, count};
}

cadre_slots model_holders(const model *m, uint32_t c, uint32_t target, uint32_t slots[SLOTS])
{
    const table *const t = &m->tables[columns[c].archetype];
    const uint32_t first = c - columns[c].position, end = first + (is_isotope(c) ? KEYS : 1);
    uint32_t count = 0;
    for (uint32_t slot = 1; slot <= t->top; slot++) {
        bool holds = false;
        for (uint32_t keyed = first; keyed < end; keyed++)
            holds = holds || refers_to(&t->at[slot].cells[keyed], target);
        if (holds && !t->at[slot].deleting)
            slots[count++] = slot;
    }
    return (cadre_slots){slots, count};
}

filters random_filters(rng *random, uint32_t archetype, uint32_t most, uint32_t avoid)
{
    static const cadre_term_kind kinds[] = {CADRE_TERM_WITH, CADRE_TERM_WITHOUT, CADRE_TERM_ANY};
    filters made = {.archetype = archetype};
    bool taken[COLUMNS + 1] = {0};
    taken[avoid] = true;
    for (uint32_t tries = rng_below(random, most + 1); tries > 0; tries--) {
        const uint32_t c = rng_below(random, 8) ? random_column(random, archetype) : DELETING;
        if (taken[c])
            continue;
        taken[c] = true;
        const bool always = c != DELETING && !is_removable(c);
        made.at[made.count].column = c;
        made.at[made.count++].kind = always ? CADRE_TERM_WITH : kinds[rng_below(random, 3)];
    }
    return made;
}
