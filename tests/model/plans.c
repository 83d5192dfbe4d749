/* Choosing a random system, and declaring it. */
#include "trial.h"

static void two_in_three(const cadre_chunk *chunk)
{
    *chunk->verdict = ++*(uint32_t *)chunk->args[0] % 3 != 0;
}

const char *system_name(uint32_t index)
{
    static const char names[SYSTEMS][3] = {
        "S0", "S1", "S2", "S3", "S4", "S5", "S6", "S7", "S8", "S9"};
    return names[index];
}

static bool suits(job kind, uint32_t c)
{
    switch (kind) {
    case WRITE:
        return columns[c].shape != TAG;
    case CENSUS:
        return holds_refs(c) && !is_isotope(c);
    case NOTICE:
    case NOTICE_ADDED:
    case WATCH:
        return columns[c].tracked;
    default:
        return true;
    }
}

static system_plan random_plan(rng *random)
{
    system_plan plan = {.job = (job)(rng_below(random, JOBS + 2) % JOBS)};
    do
        plan.column = rng_below(random, COLUMNS);
    while (!suits(plan.job, plan.column));
    const column *const subject = &columns[plan.column];
    const uint32_t visited = plan.job == CENSUS ? subject->target : subject->archetype;
    plan.visits = random_filters(random, visited, 2, plan.column);
    plan.conditional = rng_below(random, 3) == 0;
    plan.maybe = plan.job == WRITE && is_removable(plan.column) && rng_below(random, 2);
    plan.looked_up = rng_below(random, 4) ? rng_below(random, COLUMNS) : plan.column;
    if (plan.looked_up == plan.column && holds_refs(plan.column))
        plan.looked_up = LEVEL; /* it could find a provisional reference */
    return plan;
}

static cadre_term column_term(cadre_term_kind kind, uint32_t c)
{
    if (c == DELETING)
        return (cadre_term){kind, .component = "deleting"};
    const char *const archetype = archetype_names[columns[c].archetype];
    return (cadre_term){kind, kind >= CADRE_TERM_LOOKUP ? archetype : NULL, columns[c].name,
        .key = columns[c].position};
}

void add_random_system(cadre_schema *schema, rng *random, uint32_t index)
{
    static const cadre_term_kind subjects[JOBS] = {CADRE_TERM_WRITE, CADRE_TERM_EMITS,
        CADRE_TERM_UPDATE, CADRE_TERM_HOLDERS, CADRE_TERM_CHANGED, CADRE_TERM_ADDED,
        CADRE_TERM_RECEIVES, CADRE_TERM_CHANGES};
    static const cadre_term counter = {CADRE_TERM_LOCAL, .type = &number_type};
    static const cadre_system_desc condition = {"sometimes", NULL, &counter, 1, two_in_three, NULL};
    static const uint32_t grains[] = {0, 1, 7, 64};

    system_plan *const plan = &setup.systems[index];
    *plan = random_plan(random);
    const uint32_t c = plan->column;
    const bool on_events = plan->job == COMMAND || plan->job == LISTEN;
    cadre_term terms[LOOKUP + 1 + ARCHETYPES + MAX_FILTERS] = {
        {CADRE_TERM_READ_GLOBAL, .type = &dice_type},
        {CADRE_TERM_REDUCE, .type = &digest_types[index], .merge = merge_digests},
        on_events ? (cadre_term){subjects[plan->job], .type = &ping_type}
                  : column_term(plan->maybe ? CADRE_TERM_MAYBE_WRITE : subjects[plan->job], c)};
    uint32_t count = SUBJECT + 1;
    for (uint32_t a = 0; plan->job <= UPDATE && a < ARCHETYPES; a++)
        terms[count++] = (cadre_term){CADRE_TERM_MATCH, .archetype = archetype_names[a]};
    if (plan->job == WRITE)
        terms[count++] = column_term(CADRE_TERM_LOOKUP, plan->looked_up);
    for (uint32_t a = 0; plan->job <= UPDATE && a < ARCHETYPES; a++) {
        if (plan->job == COMMAND || (holds_refs(c) && columns[c].target == a))
            terms[count++] = (cadre_term){CADRE_TERM_COMMANDS, .archetype = archetype_names[a]};
    }
    if (plan->job == CENSUS && plan->visits.archetype == UNIT) {
        terms[count++] = column_term(CADRE_TERM_LOOKUP, RIVAL);
        terms[count++] = (cadre_term){CADRE_TERM_ENTITIES, .archetype = "Unit"};
    }
    /* An UPDATE without keys claims them all. */
    bool keyed = !on_events && plan->job != UPDATE && is_isotope(c);
    for (uint32_t i = 0; plan->job < LISTEN && i < plan->visits.count; i++) {
        terms[count++] = column_term(plan->visits.at[i].kind, plan->visits.at[i].column);
        keyed = keyed || is_isotope(plan->visits.at[i].column);
    }
    const char *const visited = plan->job < LISTEN ? archetype_names[plan->visits.archetype] : NULL;
    cadre_schema_add_system(schema,
        &(cadre_system_desc){system_name(index), visited, terms, count, run_in_world, plan},
        &(cadre_system_options){.condition = plan->conditional ? &condition : NULL,
            .keys = keyed ? keys : NULL,
            .key_count = keyed ? KEYS : 0,
            .grain = visited ? grains[rng_below(random, LENGTH(grains))] : 0});
}
