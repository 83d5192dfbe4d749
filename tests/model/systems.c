/* What systems do. Each job has one body, which the world runs in chunks and the model one entity
 * after another. All that a body reads goes into its system's digest, which is a reduction.
 *
 * The model applies commands at once: no body reads what its own commands could change. */
#include "trial.h"

typedef struct run {
    const system_plan *plan;
    uint32_t index;
    target to;
    const dice *roll;
    digest *observed;
    pools alive;
    uint32_t slot, row; /* of the visited entity */
    rng random;
} run;

static void observe(run *r, uint32_t word)
{
    r->observed->hash = r->observed->hash * 31 + mix(0, word);
    r->observed->length++;
}

void merge_digests(void *total, const void *part)
{
    digest *const to = total;
    const digest *const from = part;
    for (uint32_t i = 0; i < from->length; i++)
        to->hash *= 31;
    to->hash += from->hash;
    to->length += from->length;
}

static bool acts(run *r)
{
    return (r->slot + r->roll->seed) % r->roll->stride == 0;
}

/* 0 if there is no room, or no Unit to own an Item. */
static uint32_t spawn(run *r, uint32_t archetype)
{
    if (!r->roll->may_create || (archetype == ITEM && r->alive.of[UNIT].count == 0))
        return 0;
    cell row[COLUMNS];
    random_row(&r->random, archetype, &r->alive, row);
    return do_create(r->to, archetype, row);
}

static cell random_or_spawned(run *r, uint32_t c)
{
    cell value = random_cell(&r->random, c, &r->alive);
    if (value.count && rng_below(&r->random, 3) == 0)
        value.words[0] = spawn(r, columns[c].target);
    return value;
}

static bool is_allowed(uint32_t c, const cell *value)
{
    return c != OWNER || value->words[0] != 0;
}

/* The column may be the one that the system writes, and then earlier visits show. */
static void look_up(run *r)
{
    const uint32_t c = r->plan->looked_up;
    const uint32_t slot = pick(&r->random, r->alive.of[columns[c].archetype]);
    const cell found = r->to.chunk
                           ? decode(c, cadre_view_get(r->to.chunk->args[LOOKUP], key_of(c), slot))
                           : *model_cell(r->to.model, c, slot);
    observe(r, hash_cell(c, &found));
}

static void *own_value(run *r)
{
    const uint32_t c = r->plan->column;
    void *const argument = r->to.chunk->args[SUBJECT];
    if (r->plan->maybe)
        return (void *)cadre_view_get(argument, key_of(c), r->slot);
    return (char *)argument + (size_t)r->row * type_of(c)->size;
}

static void write_row(run *r)
{
    const uint32_t c = r->plan->column;
    const cadre_chunk *const chunk = r->to.chunk;
    void *const at = chunk ? own_value(r) : NULL;
    const cell old = chunk ? decode(c, at) : *model_cell(r->to.model, c, r->slot);
    observe(r, hash_cell(c, &old));
    look_up(r);
    const cell value = old.present && acts(r) ? random_or_spawned(r, c) : (cell){0};
    if (!value.present || !is_allowed(c, &value))
        return;
    if (chunk) {
        cadre_value_drop(type_of(c), at);
        encode(c, &value, at);
    } else {
        *model_cell(r->to.model, c, r->slot) = value;
    }
}

static void command(run *r)
{
    if (!acts(r))
        return;
    const uint32_t own = r->plan->visits.archetype, other = rng_below(&r->random, ARCHETYPES);
    const uint32_t slot =
        rng_below(&r->random, 3) ? pick(&r->random, r->alive.of[other]) : spawn(r, other);
    do_random_change(r->to, &r->random, own, r->slot, &r->alive);
    if (slot == 0)
        return;
    do_random_change(r->to, &r->random, other, slot, &r->alive);
    const uint32_t c = random_column(&r->random, own);
    if (holds_refs(c) && columns[c].target == other)
        do_set(r->to, c, r->slot, (cell){true, .count = 1, .words = {slot}});
    if (rng_below(&r->random, 12) == 0)
        do_delete(r->to, other, slot);
    if (other == UNIT && r->roll->may_emit) {
        const ping event = {r->slot, slot};
        if (r->to.chunk)
            CHECK_OK(cadre_defer_emit(r->to.chunk, EMITS, &event, NULL));
        else
            model_emit(r->to.model, event);
    }
}

static void update(run *r)
{
    const uint32_t c = r->plan->column;
    const uint32_t slot = pick(&r->random, r->alive.of[columns[c].archetype]);
    if (!acts(r) || slot == 0)
        return;
    const cadre_chunk *const chunk = r->to.chunk;
    const cadre_view *const view = chunk ? chunk->args[SUBJECT] : NULL;
    const cell old = chunk ? decode(c, cadre_view_get(view, key_of(c), slot))
                           : *model_cell(r->to.model, c, slot);
    /* A provisional number means nothing, and an earlier visit may have stored one. */
    observe(r, holds_refs(c) ? old.count : hash_cell(c, &old));

    const bool removes = is_removable(c) && rng_below(&r->random, 3) == 0;
    const cell value = removes ? (cell){0} : random_or_spawned(r, c);
    native given;
    if (!is_allowed(c, &value))
        return;
    if (!chunk) {
        *model_cell(r->to.model, c, slot) = value;
    } else if (removes) {
        CHECK_OK(cadre_view_remove(chunk, view, key_of(c), slot, NULL));
    } else if (columns[c].shape == TAG) {
        CHECK_OK(cadre_view_set(chunk, view, 0, slot, NULL, NULL));
    } else if (old.present && slot % 2) {
        void *const at = cadre_view_edit(chunk, view, key_of(c), slot, NULL);
        cadre_value_drop(type_of(c), at);
        encode(c, &value, at);
    } else {
        encode(c, &value, &given);
        CHECK_OK(cadre_view_set(chunk, view, key_of(c), slot, &given, NULL));
    }
}

static void census(run *r)
{
    if (!acts(r))
        return;
    uint32_t storage[SLOTS];
    const cadre_chunk *const chunk = r->to.chunk;
    const cadre_slots holders = chunk
                                    ? cadre_view_holders(chunk->args[SUBJECT], r->slot)
                                    : model_holders(r->to.model, r->plan->column, r->slot, storage);
    for (uint32_t i = 0; i < holders.count; i++)
        observe(r, holders.items[i]);
    if (r->plan->visits.archetype != UNIT)
        return;
    if (chunk) {
        const cadre_weak *const rival = cadre_view_get(chunk->args[RIVALS], 0, r->slot);
        observe(r, rival ? cadre_view_upgrade(chunk->args[ENTITIES], *rival) : 0);
    } else {
        model *const m = r->to.model;
        observe(r, model_upgrade(m, UNIT, model_cell(m, RIVAL, r->slot)->words[0]));
    }
}

static void visit(run *r, uint32_t slot, uint32_t row)
{
    r->slot = slot;
    r->row = row;
    r->random = (rng){mix(mix(r->roll->seed, r->index), slot)};
    observe(r, slot);
    switch (r->plan->job) {
    case WRITE:
        write_row(r);
        break;
    case COMMAND:
        command(r);
        break;
    case UPDATE:
        update(r);
        break;
    case CENSUS:
        census(r);
        break;
    default:
        break;
    }
}

static void listen_to(run *r, const ping *events, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        observe(r, mix(events[i].number, events[i].who));
}

static void observe_slots(run *r, cadre_slots list)
{
    observe(r, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        observe(r, list.items[i]);
}

/* The order among freed entities is not specified, so their values are summed. */
static void watch_world(run *r, const cadre_changes *changes)
{
    const uint32_t c = r->plan->column;
    uint32_t freed = 0, sum = 0;
    for (size_t i = 0; i < changes->removed.count; i++) {
        const cell last =
            columns[c].shape == TAG
                ? zero_cell(c)
                : decode(c, (const char *)changes->removed_values + i * type_of(c)->size);
        sum += hash_cell(c, &last) * (changes->removed.items[i] + 1);
        freed += changes->removed.items[i] == 0;
    }
    observe_slots(r, changes->added);
    observe_slots(r, changes->changed);
    observe(r, changes->removed.count - freed);
    for (uint32_t i = freed; i < changes->removed.count; i++)
        observe(r, changes->removed.items[i]);
    observe(r, sum);
}

static cell tracked_value(model *m, uint32_t c, uint32_t slot)
{
    return model_alive(m, columns[c].archetype, slot) ? *model_cell(m, c, slot) : (cell){0};
}

static void watch_model(run *r)
{
    model *const m = r->to.model;
    const uint32_t c = r->plan->column;
    const table *const t = &m->tables[columns[c].archetype];
    enum {
        ADDED,
        CHANGED,
        REMOVED
    };
    uint32_t slots[3][SLOTS], counts[3] = {0}, sum = 0;
    for (uint32_t i = 0; i < m->systems[r->index].freed_count; i++)
        sum += hash_cell(c, &m->systems[r->index].freed[i]);
    for (uint32_t slot = 1; slot <= t->top; slot++) {
        const cell then = t->at[slot].seen[r->index], now = tracked_value(m, c, slot);
        if (same_cell(&then, &now))
            continue;
        const uint32_t list = !then.present ? ADDED : now.present ? CHANGED : REMOVED;
        slots[list][counts[list]++] = slot;
        if (list == REMOVED)
            sum += hash_cell(c, &then) * (slot + 1);
    }
    for (uint32_t list = ADDED; list <= REMOVED; list++)
        observe_slots(r, (cadre_slots){slots[list], counts[list]});
    observe(r, sum);
}

void run_in_world(const cadre_chunk *chunk)
{
    const system_plan *const plan = chunk->context;
    run r = {plan, (uint32_t)(plan - setup.systems), {.chunk = chunk}, chunk->args[DICE],
        .observed = chunk->args[OBSERVED]};
    for (uint32_t a = 0; plan->job <= UPDATE && a < ARCHETYPES; a++)
        r.alive.of[a] = *(const cadre_slots *)chunk->args[MATCHES + a];
    if (plan->job == LISTEN) {
        const cadre_events *const events = chunk->args[SUBJECT];
        listen_to(&r, events->items, events->count);
    } else if (plan->job == WATCH) {
        watch_world(&r, chunk->args[SUBJECT]);
    }
    for (uint32_t i = 0; i < chunk->count; i++) {
        const uint32_t row = chunk->rows ? chunk->rows[i] : i;
        visit(&r, chunk->first + row, row);
    }
}

static bool passes_own_term(run *r, uint32_t slot)
{
    model *const m = r->to.model;
    const uint32_t c = r->plan->column;
    const job kind = r->plan->job;
    if (kind != NOTICE && kind != NOTICE_ADDED)
        return kind != WRITE || r->plan->maybe || model_cell(m, c, slot)->present;
    const cell then = m->tables[columns[c].archetype].at[slot].seen[r->index];
    const cell now = tracked_value(m, c, slot);
    return now.present && (kind == NOTICE ? !same_cell(&then, &now) : !then.present);
}

static void run_in_model(model *m, const dice *roll, uint32_t index)
{
    const system_plan *const plan = &setup.systems[index];
    system_state *const state = &m->systems[index];
    if (state->disabled || (plan->conditional && ++state->asked % 3 == 0))
        return;
    uint32_t alive[ARCHETYPES][SLOTS], storage[SLOTS];
    run r = {plan, index, {.model = m}, roll, .observed = &state->observed};
    for (uint32_t a = 0; a < ARCHETYPES; a++)
        r.alive.of[a] = model_query(m, &(filters){.archetype = a}, alive[a]);
    if (plan->job == LISTEN) {
        listen_to(&r, &m->events[state->received], m->event_count - state->received);
        state->received = m->event_count;
    } else if (plan->job == WATCH) {
        watch_model(&r);
    } else {
        const cadre_slots visited = model_query(m, &plan->visits, storage);
        for (uint32_t i = 0; i < visited.count; i++) {
            if (passes_own_term(&r, visited.items[i]))
                visit(&r, visited.items[i], 0);
        }
    }
    if (plan->job == WATCH || plan->job == NOTICE || plan->job == NOTICE_ADDED) {
        table *const t = &m->tables[columns[plan->column].archetype];
        for (uint32_t slot = 1; slot <= t->top; slot++)
            t->at[slot].seen[index] = tracked_value(m, plan->column, slot);
        state->freed_count = 0;
    }
}

cadre_status model_tick(model *m, const dice *roll)
{
    model_flush(m);
    for (uint32_t s = 0; s < SYSTEMS; s++)
        run_in_model(m, roll, s);
    model_typed_systems(m);
    uint32_t seen_by_all = m->event_count;
    for (uint32_t s = 0; s < SYSTEMS; s++) {
        if (setup.systems[s].job == LISTEN && m->systems[s].received < seen_by_all)
            seen_by_all = m->systems[s].received;
    }
    while (seen_by_all > 0)
        model_drop_event(m, --seen_by_all);
    return model_flush(m);
}
