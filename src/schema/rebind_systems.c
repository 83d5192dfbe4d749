/* Finding the successors of systems and their conditions. */
#include "schema/namesakes.h"
#include "schema/rebind.h"

/* What speaks for a fresh system with a default name being a known one. Each outweighs all those
 * below it together. */
enum {
    LIKE_CANDIDATE = 1 << 5,
    LIKE_BUNDLE = 1 << 4,
    LIKE_FILE = 1 << 3,
    LIKE_NAME = 1 << 2,
    LIKE_TERMS = 1 << 1,
    LIKE_UNCHANGED = 1 << 0
};

/* The spaces of the rebind's `chains`. */
enum {
    CHAIN_ALIKE,
    CHAIN_CONDITION,
    CHAIN_PLACED
};

static uint32_t successor_first(const cdr_rebind *rebind, uint32_t chain, const char *name)
{
    return cdr_name_index_find(&rebind->chains, chain, cdr_name_of(name));
}

/* Puts a known system in front of a chain. `next` is its own link. */
static cadre_status successor_chain(cdr_rebind *rebind, uint32_t chain, const char *name,
    uint32_t index, uint32_t *next)
{
    uint32_t *const first =
        cdr_name_index_add(&rebind->chains, &rebind->scratch, chain, cdr_name_of(name), CDR_NONE);
    if (!first)
        return CDR_REBIND_NO_MEMORY(rebind);
    *next = *first;
    *first = index;
    return CADRE_OK;
}

static const cdr_system_entry *successor_known(const cdr_rebind *rebind, uint32_t index)
{
    return &rebind->model->schema->systems.items[index];
}

static bool successor_same_terms(const cadre_system_desc *a, const cadre_system_desc *b)
{
    return strcmp(a->archetype ? a->archetype : "", b->archetype ? b->archetype : "") == 0 &&
           cdr_terms_equal(a->terms, a->term_count, b->terms, b->term_count);
}

static bool successor_same_function(const cadre_system_desc *a, const cadre_system_desc *b)
{
    return a->run == b->run && a->context == b->context && strcmp(a->name, b->name) == 0;
}

/* Whether the fresh system's bundle is the world's, and the known system is not its own: that is of
 * a bundle which is not being rebound, or of none and from another file. */
static bool successor_is_foreign(const cdr_rebind *rebind, const cdr_system_entry *known,
    const cdr_system_entry *fresh)
{
    if (!fresh->bundle || !cdr_schema_has_bundle(rebind->model->schema, fresh->bundle))
        return false;
    return known->bundle ? !cdr_schema_has_bundle(rebind->fresh, known->bundle)
                         : known->origin && fresh->origin && !cdr_same_file(known, fresh);
}

/* The known systems that share a name with a fresh one. No other can be like it. */
typedef struct successor_candidates {
    uint32_t alike, named;
} successor_candidates;

static successor_candidates successor_candidates_of(const cdr_rebind *rebind,
    const cdr_system_entry *fresh)
{
    const uint32_t flag =
        cdr_model_find_cell(rebind->model, CDR_CELL_DISABLED, fresh->options.name, NULL);
    return (successor_candidates){successor_first(rebind, CHAIN_ALIKE, fresh->desc.name),
        flag == CDR_NONE ? CDR_NONE : rebind->model->cells[flag].system};
}

/* Takes the lowest that is left, or gives CDR_NONE. */
static uint32_t successor_take(const cdr_rebind *rebind, successor_candidates *left)
{
    const uint32_t index = CDR_MIN(left->alike, left->named);
    if (index == left->named)
        left->named = CDR_NONE;
    if (index == left->alike && index != CDR_NONE)
        left->alike = rebind->systems[index].next_alike;
    return index;
}

/* 0 if `fresh` cannot succeed the known system. */
static uint32_t successor_likeness(const cdr_rebind *rebind, uint32_t index,
    const cdr_system_entry *fresh)
{
    if (rebind->systems[index].system)
        return 0;
    const cdr_system_entry *const known = successor_known(rebind, index);
    const bool same_name = strcmp(known->options.name, fresh->options.name) == 0;
    if ((!same_name && strcmp(known->desc.name, fresh->desc.name) != 0) ||
        successor_is_foreign(rebind, known, fresh))
        return 0;
    /* An address alone proves little: a library may be loaded where another one was. */
    const bool unchanged = same_name && successor_same_function(&known->desc, &fresh->desc);
    return (uint32_t)(LIKE_CANDIDATE | (cdr_same_bundle(known, fresh) ? LIKE_BUNDLE : 0) |
                      (cdr_same_file(known, fresh) ? LIKE_FILE : 0) |
                      (known->stem || same_name ? LIKE_NAME : 0) |
                      (successor_same_terms(&known->desc, &fresh->desc) ? LIKE_TERMS : 0) |
                      (unchanged ? LIKE_UNCHANGED : 0));
}

static cadre_status successor_refuse_both(const cdr_rebind *rebind, const cdr_system_entry *fresh,
    const cdr_system_entry *a, const cdr_system_entry *b)
{
    cdr_error_set(rebind->error, CADRE_ERROR_SCHEMA, "system '%s' could replace either ",
        fresh->desc.name);
    cdr_system_identify(a, rebind->error);
    cdr_error_append(rebind->error, " or ");
    cdr_system_identify(b, rebind->error);
    cdr_error_append(rebind->error, "; give it the '.name' of one");
    return CADRE_ERROR_SCHEMA;
}

/* How many fresh systems that are not yet placed are that much like a known one. */
static uint32_t successor_rivals(const cdr_rebind *rebind, const bool *placed, uint32_t index,
    uint32_t likeness)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < rebind->fresh->systems.count; i++) {
        const cdr_system_entry *const fresh = &rebind->fresh->systems.items[i];
        count += !placed[i] && successor_likeness(rebind, index, fresh) == likeness;
    }
    return count;
}

/* Whether `fresh` is only one more addition of a system whose predecessor was another than `known`.
 * Being left over must not give it a namesake's place. */
static bool successor_is_surplus(const cdr_rebind *rebind, const cdr_system_entry *fresh,
    const cdr_system_entry *known)
{
    for (uint32_t i = successor_first(rebind, CHAIN_PLACED, fresh->desc.name); i != CDR_NONE;
         i = rebind->systems[i].next_placed) {
        const cdr_system_entry *const other = rebind->systems[i].system;
        if (successor_same_function(&other->desc, &fresh->desc) &&
            !cdr_same_system(successor_known(rebind, i), known) &&
            (fresh->bundle ? cdr_same_bundle(other, fresh) : !other->bundle) &&
            successor_same_terms(&other->desc, &fresh->desc))
            return true;
    }
    return false;
}

/* Gives a fresh system to the first known one with that likeness. Order decides only among the
 * additions of one system and, if their contexts differ, only if all are there again. */
static cadre_status successor_place(cdr_rebind *rebind, bool *placed, uint32_t position,
    uint32_t likeness)
{
    const cdr_system_entry *const fresh = &rebind->fresh->systems.items[position];
    const cdr_system_entry *first = NULL, *other_context = NULL;
    uint32_t chosen = 0, count = 0;
    successor_candidates left = successor_candidates_of(rebind, fresh);
    for (uint32_t i; (i = successor_take(rebind, &left)) != CDR_NONE;) {
        const cdr_system_entry *const known = successor_known(rebind, i);
        if (successor_likeness(rebind, i, fresh) != likeness)
            continue;
        count++;
        if (!first) {
            first = known;
            chosen = i;
        } else if (!cdr_same_system(first, known)) {
            return successor_refuse_both(rebind, fresh, first, known);
        } else if (first->desc.context != known->desc.context) {
            other_context = known;
        }
    }
    if (other_context && successor_rivals(rebind, placed, chosen, likeness) < count)
        return successor_refuse_both(rebind, fresh, first, other_context);
    placed[position] = true;
    if (successor_is_surplus(rebind, fresh, successor_known(rebind, chosen)))
        return CADRE_OK;
    rebind->systems[chosen].system = fresh;
    return successor_chain(rebind, CHAIN_PLACED, fresh->desc.name, chosen,
        &rebind->systems[chosen].next_placed);
}

static uint32_t successor_best(const cdr_rebind *rebind, const cdr_system_entry *fresh)
{
    uint32_t best = 0;
    successor_candidates left = successor_candidates_of(rebind, fresh);
    for (uint32_t i; (i = successor_take(rebind, &left)) != CDR_NONE;) {
        const uint32_t likeness = successor_likeness(rebind, i, fresh);
        best = CDR_MAX(best, likeness);
    }
    return best;
}

/* The surest matches go first, so that a doubtful one cannot take what is clearly another's. */
static cadre_status successor_place_defaults(cdr_rebind *rebind, bool *placed)
{
    for (uint32_t level = UINT32_MAX, next = 0; level != 0; level = next, next = 0) {
        for (uint32_t i = 0; i < rebind->fresh->systems.count; i++) {
            const uint32_t best =
                placed[i] ? 0 : successor_best(rebind, &rebind->fresh->systems.items[i]);
            if (best == level)
                CDR_TRY(successor_place(rebind, placed, i, level));
            else
                next = CDR_MAX(next, best);
        }
    }
    return CADRE_OK;
}

static cadre_status successor_place_named(cdr_rebind *rebind, bool *placed)
{
    const cdr_model *const model = rebind->model;
    for (uint32_t i = 0; i < rebind->fresh->systems.count; i++) {
        const cdr_system_entry *const fresh = &rebind->fresh->systems.items[i];
        if (fresh->stem)
            continue;
        const uint32_t flag =
            cdr_model_find_cell(model, CDR_CELL_DISABLED, fresh->options.name, rebind->error);
        if (flag == CDR_NONE)
            return CADRE_ERROR_UNKNOWN;
        rebind->systems[model->cells[flag].system].system = fresh;
        placed[i] = true;
    }
    return CADRE_OK;
}

/* One system may be added more often than the world has it. Any other that is left is new. */
static cadre_status successor_check_rest(const cdr_rebind *rebind, const bool *placed)
{
    const cdr_system_entry *const entries = rebind->fresh->systems.items;
    for (uint32_t i = 0; i < rebind->fresh->systems.count; i++) {
        bool known = placed[i];
        for (uint32_t j = 0; !known && j < rebind->fresh->systems.count; j++)
            known = placed[j] && cdr_same_system(&entries[i], &entries[j]) &&
                    strcmp(entries[i].desc.name, entries[j].desc.name) == 0;
        if (known)
            continue;
        const uint32_t flag = cdr_model_find_cell(rebind->model, CDR_CELL_DISABLED,
            entries[i].options.name, rebind->error);
        if (flag != CDR_NONE) {
            cdr_error_set(rebind->error, CADRE_ERROR_UNKNOWN, "system ");
            cdr_system_identify(&entries[i], rebind->error);
            cdr_error_append(rebind->error, " is new, and no version of ");
            cdr_system_identify(successor_known(rebind, rebind->model->cells[flag].system),
                rebind->error);
        }
        return CADRE_ERROR_UNKNOWN;
    }
    return CADRE_OK;
}

static cadre_status successor_check_terms(const cdr_rebind *rebind, const cadre_system_desc *known,
    const cadre_system_desc *fresh)
{
    if (!successor_same_terms(known, fresh))
        return CDR_FAIL(rebind->error, CADRE_ERROR_LAYOUT,
            "system '%s' declares other terms than it did", known->name);
    return CADRE_OK;
}

static cadre_status successor_check(cdr_rebind *rebind, uint32_t index)
{
    const cdr_system_entry *const known = successor_known(rebind, index);
    const cdr_system_entry *const fresh = rebind->systems[index].system;
    CDR_TRY(successor_check_terms(rebind, &known->desc, &fresh->desc));
    /* A library may list a system that the host added, under a name and with a condition of the
     * host's. */
    const bool renamed = !known->stem && strcmp(known->options.name, fresh->options.name) != 0;
    if (renamed && (!known->condition || !fresh->condition ||
                       strcmp(known->condition->name, fresh->condition->name) != 0))
        return CADRE_OK;
    if (!known->condition && fresh->condition)
        return CDR_FAIL(rebind->error, CADRE_ERROR_LAYOUT, "system '%s' had no condition",
            known->options.name);
    if (known->condition && !fresh->condition)
        return CDR_FAIL(rebind->error, CADRE_ERROR_LAYOUT,
            "system '%s' had the condition '%s', and now has none", known->options.name,
            known->condition->name);
    rebind->systems[index].condition = fresh->condition;
    return known->condition ? successor_check_terms(rebind, known->condition, fresh->condition)
                            : CADRE_OK;
}

/* A known system without a successor takes that of another addition of itself, if it can of one
 * with its context. */
static void successor_follow_system(cdr_rebind *rebind, uint32_t index)
{
    const cdr_system_entry *const known = successor_known(rebind, index);
    cdr_system_successor *const own = &rebind->systems[index];
    for (uint32_t i = successor_first(rebind, CHAIN_ALIKE, known->desc.name);
         i != CDR_NONE && (!own->system || own->keeps_context); i = rebind->systems[i].next_alike) {
        const cdr_system_entry *const other = successor_known(rebind, i);
        const cdr_system_successor *const lead = &rebind->systems[i];
        if (lead->system && !lead->follows && cdr_same_system(known, other) &&
            successor_same_terms(&known->desc, &lead->system->desc)) {
            own->system = lead->system;
            own->follows = true;
            own->keeps_context = known->desc.context != other->desc.context;
        }
    }
}

static void successor_follow_condition(cdr_rebind *rebind, uint32_t index)
{
    const cadre_system_desc *const known = successor_known(rebind, index)->condition;
    cdr_system_successor *const own = &rebind->systems[index];
    for (uint32_t i = known ? successor_first(rebind, CHAIN_CONDITION, known->name) : CDR_NONE;
         i != CDR_NONE && !own->condition; i = rebind->systems[i].next_condition) {
        const cadre_system_desc *const lead = rebind->systems[i].condition;
        if (lead && successor_same_function(known, successor_known(rebind, i)->condition) &&
            successor_same_terms(known, lead))
            own->condition = lead;
    }
}

cadre_status cdr_rebind_match_systems(cdr_rebind *rebind)
{
    const uint32_t count = rebind->model->system_count;
    cdr_system_successor *const systems = rebind->systems;
    bool *const placed = CDR_ARENA_NEW(&rebind->scratch, bool, rebind->fresh->systems.count);
    if (!placed)
        return CDR_REBIND_NO_MEMORY(rebind);
    for (uint32_t i = count; i-- > 0;)
        CDR_TRY(successor_chain(rebind, CHAIN_ALIKE, successor_known(rebind, i)->desc.name, i,
            &systems[i].next_alike));
    CDR_TRY(successor_place_named(rebind, placed));
    CDR_TRY(successor_place_defaults(rebind, placed));
    CDR_TRY(successor_check_rest(rebind, placed));
    for (uint32_t i = 0; i < count; i++) {
        if (systems[i].system)
            CDR_TRY(successor_check(rebind, i));
    }
    for (uint32_t i = count; i-- > 0;) {
        const cadre_system_desc *const condition = successor_known(rebind, i)->condition;
        if (condition && systems[i].system)
            CDR_TRY(successor_chain(rebind, CHAIN_CONDITION, condition->name, i,
                &systems[i].next_condition));
    }
    for (uint32_t i = 0; i < count; i++) {
        successor_follow_system(rebind, i);
        successor_follow_condition(rebind, i);
    }
    return CADRE_OK;
}
