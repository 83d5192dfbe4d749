/* Calling taps, and the plan as data. */
#include "world/taps.h"

#include "schedule/schedule.h"
#include "world/world.h"

/* To a callback the world is like one that was opened from a save: at rest, so that all that only
 * reads works as it does between ticks, and read-only, so that the guards refuse the rest. */
static void taps_call(cadre_world *world, const cadre_unstable_tap *tap,
    const cadre_unstable_step *step)
{
    const cdr_activity activity = world->activity, resting = world->resting;
    const uint64_t mask = world->directory.mask, resting_mask = world->resting_mask;
    world->activity = world->resting = CDR_READ_ONLY;
    world->directory.mask = world->resting_mask = 0;
    world->taps.calling = true;
    const cadre_error error = world->error;
    const bool hushed = world->hushed;
    world->hushed |= tap->hushed;
    tap->call(tap->context, world, step);
    world->hushed = hushed;
    world->error = error;
    world->taps.calling = false;
    world->activity = activity;
    world->resting = resting;
    world->directory.mask = mask;
    world->resting_mask = resting_mask;
}

static bool taps_hears(const cadre_unstable_tap *tap, cadre_unstable_moment moment)
{
    if (moment == CADRE_UNSTABLE_BEGAN || moment == CADRE_UNSTABLE_ENDED)
        return tap->hears_tick;
    return moment > CADRE_UNSTABLE_ENDED || tap->hears_steps;
}

static void taps_call_all(cadre_world *world, const cadre_unstable_step *step)
{
    cdr_taps *const taps = &world->taps;
    for (const cadre_unstable_tap *tap = taps->first; tap; tap = taps->waiting) {
        taps->waiting = tap->next;
        if (taps_hears(tap, step->moment))
            taps_call(world, tap, step);
    }
}

void cdr_taps_begin(cadre_world *world, const char *partitions, bool flush)
{
    cdr_taps *const taps = &world->taps;
    *taps = (cdr_taps){.first = taps->first,
        .awake = true,
        .step = {.flush = flush, .replaced = taps->replaced, .partitions = partitions},
        .open = true};
    for (cadre_unstable_tap *tap = taps->first; tap; tap = tap->next) {
        const bool ignores = partitions && tap->ignores && strcmp(partitions, tap->ignores) == 0;
        taps->replaced |= ignores && taps->step.replaced; /* it has yet to hear of that */
        tap->hears_tick = !tap->asleep && !ignores;
        tap->hears_steps = tap->hears_tick && tap->steps;
        taps->stepping |= tap->hears_steps;
    }
    cdr_taps_tell_step(world, CADRE_UNSTABLE_BEGAN);
}

void cdr_taps_tell_step(cadre_world *world, cadre_unstable_moment moment)
{
    world->taps.step.moment = moment;
    taps_call_all(world, &world->taps.step);
}

void cdr_taps_tell_system(cadre_world *world)
{
    cadre_unstable_step step = world->taps.step;
    const cdr_sample *const sample = &world->schedule->samples[step.position];
    step.moment = CADRE_UNSTABLE_SYSTEM;
    step.ran = sample->ran;
    step.failed = world->schedule->failures[step.position] != NULL;
    step.rows = sample->rows;
    step.nanoseconds = sample->nanoseconds;
    taps_call_all(world, &step);
}

bool cdr_taps_end(cadre_world *world, cadre_status status)
{
    cdr_taps *const taps = &world->taps;
    taps->step.status = status;
    cdr_taps_tell_step(world, CADRE_UNSTABLE_ENDED);
    taps->open = taps->stepping = false;
    return !taps->halted;
}

void cdr_taps_tell(cadre_world *world, cadre_unstable_moment moment)
{
    taps_call_all(world, &(cadre_unstable_step){.moment = moment});
}

void cdr_taps_dismiss(cadre_world *world)
{
    for (const cadre_unstable_tap *tap; (tap = world->taps.first) != NULL;) {
        world->taps.first = tap->next;
        taps_call(world, tap, &(cadre_unstable_step){.moment = CADRE_UNSTABLE_DESTROYING});
    }
}

/* The pointer that leads to `tap`, or the null one at the list's end. */
static cadre_unstable_tap **taps_link_to(cdr_taps *taps, const cadre_unstable_tap *tap)
{
    cadre_unstable_tap **link = &taps->first;
    while (*link && *link != tap)
        link = &(*link)->next;
    return link;
}

static void taps_find_awake(cdr_taps *taps)
{
    taps->awake = false;
    for (const cadre_unstable_tap *tap = taps->first; tap && !taps->muted; tap = tap->next)
        taps->awake |= !tap->asleep;
}

cadre_status cadre_unstable_tap_add(cadre_world *world, cadre_unstable_tap *tap)
{
    if (!cdr_world_at_rest(world, "an add-on's function", NULL))
        return cdr_world_refusal(world);
    cadre_unstable_tap **const link = taps_link_to(&world->taps, tap);
    if (!tap || !tap->call || *link)
        return CDR_WORLD_FAIL(world, NULL, CADRE_ERROR_ARGUMENT,
            "a tap needs a callback, and can be added only once");
    tap->next = NULL;
    tap->hears_tick = tap->hears_steps = false;
    *link = tap;
    taps_find_awake(&world->taps);
    return CADRE_OK;
}

cadre_status cadre_unstable_tap_remove(cadre_world *world, cadre_unstable_tap *tap)
{
    if (!cdr_world_readable(world, "an add-on's function", NULL))
        return cdr_world_refusal(world);
    cadre_unstable_tap **const link = taps_link_to(&world->taps, tap);
    if (!*link)
        return CADRE_OK;
    *link = tap->next;
    if (world->taps.waiting == tap)
        world->taps.waiting = tap->next;
    taps_find_awake(&world->taps);
    return CADRE_OK;
}

void cadre_unstable_taps_mute(cadre_world *world, bool muted)
{
    world->taps.muted = muted;
    taps_find_awake(&world->taps);
}

void cadre_unstable_halt(cadre_world *world)
{
    if (world && world->taps.calling)
        world->taps.halted = true;
}

bool cadre_unstable_plan_edge(const cadre_world *world, uint32_t index, cadre_unstable_edge *edge)
{
    if (!world || !edge || index >= world->schedule->plan.edges.count)
        return false;
    const cdr_edge *const own = &world->schedule->plan.edges.items[index];
    const cdr_claim_words words = cdr_claim_describe(world->store->model, &own->reason[0]);
    *edge = (cadre_unstable_edge){own->from, own->to, "", own->reason[0].use, own->reason[1].use};
    cadre_error text; /* whose message is cut between characters */
    _Static_assert(sizeof text.message <= sizeof edge->thing, "a message fits");
    cdr_error_set(&text, CADRE_ERROR_ARGUMENT, "%s%s%s%s%s", words.lead, words.name,
        *words.component ? "." : "", words.component, words.key);
    memcpy(edge->thing, text.message, strlen(text.message) + 1);
    return true;
}
