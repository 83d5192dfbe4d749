/* The model's reaping, step by step as docs/references.md gives it. */
#include "model.h"

typedef struct verdict {
    bool stays[ARCHETYPES][SLOTS];
    bool dangling;
} verdict;

static bool has_finalizer(const entity *e)
{
    return e->cells[WARD].present || e->cells[ANCHOR].present;
}

static bool spread_cascades(model *m)
{
    bool spread = false;
    for (uint32_t c = 0; c < COLUMNS; c++) {
        table *const holders = &m->tables[columns[c].archetype];
        for (uint32_t slot = 1; columns[c].rule == CADRE_CASCADE && slot <= holders->top; slot++) {
            entity *const e = &holders->at[slot];
            for (uint32_t i = 0; i < e->cells[c].count && !e->deleting; i++) {
                if (m->tables[columns[c].target].at[e->cells[c].words[i]].deleting)
                    spread = e->deleting = true;
            }
        }
    }
    return spread;
}

/* Keeps a deleting entity, and returns whether that is news. */
static bool hold(const model *m, verdict *v, uint32_t archetype, uint32_t slot, bool is_error)
{
    const entity *const e = &m->tables[archetype].at[slot];
    if (!e->deleting)
        return false;
    v->dangling = v->dangling || (is_error && !has_finalizer(e));
    const bool news = !v->stays[archetype][slot];
    v->stays[archetype][slot] = true;
    return news;
}

static bool hold_from_entities(const model *m, verdict *v)
{
    bool news = false;
    for (uint32_t c = 0; c < COLUMNS; c++) {
        if (columns[c].rule != CADRE_RESTRICT && columns[c].rule != CADRE_CASCADE)
            continue;
        const uint32_t archetype = columns[c].archetype;
        for (uint32_t slot = 1; slot <= m->tables[archetype].top; slot++) {
            const entity *const e = &m->tables[archetype].at[slot];
            if (e->deleting && !v->stays[archetype][slot])
                continue;
            for (uint32_t i = 0; i < e->cells[c].count; i++)
                news = hold(m, v, columns[c].target, e->cells[c].words[i], !e->deleting) || news;
        }
    }
    return news;
}

static void judge(const model *m, verdict *v)
{
    memset(v, 0, sizeof *v);
    for (uint32_t a = 0; a < ARCHETYPES; a++) {
        for (uint32_t slot = 1; slot <= m->tables[a].top; slot++)
            v->stays[a][slot] = has_finalizer(&m->tables[a].at[slot]);
    }
    if (setup.focus_rule == CADRE_RESTRICT)
        hold(m, v, UNIT, m->focus, true);
    for (uint32_t i = 0; setup.root_rule == CADRE_RESTRICT && i < ROOTS; i++)
        hold(m, v, UNIT, m->roots[i], true);
    for (uint32_t i = 0; setup.event_rule == CADRE_RESTRICT && i < m->event_count; i++)
        hold(m, v, UNIT, m->events[i].who, false);
    while (hold_from_entities(m, v)) {
    }
}

static bool free_the_rest(model *m, const verdict *v, const uint32_t rounds[ARCHETYPES])
{
    bool freed = false;
    for (uint32_t a = 0; a < ARCHETYPES; a++) {
        for (uint32_t slot = 1; slot <= m->tables[a].top; slot++) {
            entity *const e = &m->tables[a].at[slot];
            if (!e->deleting || v->stays[a][slot])
                continue;
            for (uint32_t s = 0; s < SYSTEMS; s++) {
                if (e->seen[s].present)
                    m->systems[s].freed[m->systems[s].freed_count++] = e->seen[s];
            }
            *e = (entity){.freed_in = rounds[a]};
            m->tables[a].rounds = rounds[a];
            freed = true;
        }
    }
    return freed;
}

static bool clear(const model *m, uint32_t archetype, uint32_t *ref)
{
    if (*ref == 0 || m->tables[archetype].at[*ref].live)
        return false;
    *ref = 0;
    return true;
}

/* What a tracker saw keeps nothing alive, whatever its rule. */
static void clear_seen(const model *m, uint32_t c, cell *seen)
{
    for (uint32_t i = 0; i < seen->count; i++)
        seen->stale = clear(m, columns[c].target, &seen->words[i]) || seen->stale;
}

static void clear_references(model *m)
{
    for (uint32_t s = 0; s < SYSTEMS; s++) {
        const uint32_t c = setup.systems[s].column;
        for (uint32_t slot = 1; slot <= m->tables[columns[c].archetype].top; slot++)
            clear_seen(m, c, &m->tables[columns[c].archetype].at[slot].seen[s]);
        for (uint32_t i = 0; i < m->systems[s].freed_count; i++)
            clear_seen(m, c, &m->systems[s].freed[i]);
    }
    for (uint32_t c = 0; c < COLUMNS; c++) {
        table *const holders = &m->tables[columns[c].archetype];
        for (uint32_t slot = 1; columns[c].rule == CADRE_CLEAR && slot <= holders->top; slot++) {
            cell *const value = &holders->at[slot].cells[c];
            for (uint32_t i = 0; i < value->count; i++) {
                const bool cleared = clear(m, columns[c].target, &value->words[i]);
                if (cleared && columns[c].shape == REF && is_removable(c))
                    *value = (cell){0};
            }
        }
    }
    clear(m, UNIT, &m->focus);
    for (uint32_t i = 0; i < ROOTS; i++)
        clear(m, UNIT, &m->roots[i]);
    for (uint32_t i = 0; i < m->event_count; i++)
        clear(m, UNIT, &m->events[i].who);
}

cadre_status model_flush(model *m)
{
    while (spread_cascades(m)) {
    }
    for (uint32_t i = m->event_count; setup.event_rule == CADRE_CASCADE && i-- > 0;) {
        if (m->tables[UNIT].at[m->events[i].who].deleting)
            model_drop_event(m, i);
    }
    /* Clearing an `anchor` takes a finalizer away, so more may be freed. */
    verdict v;
    uint32_t rounds[ARCHETYPES];
    for (uint32_t a = 0; a < ARCHETYPES; a++)
        rounds[a] = m->tables[a].rounds + 1;
    for (judge(m, &v); free_the_rest(m, &v, rounds); judge(m, &v))
        clear_references(m);
    for (uint32_t a = 0; a < ARCHETYPES; a++) {
        if (setup.packed[a])
            model_pack(m, a);
    }
    return v.dangling ? CADRE_ERROR_DANGLING : CADRE_OK;
}
