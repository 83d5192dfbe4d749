/* How a world tells of its errors. */
#include "world/world.h"

#include <stdio.h>

static uint64_t report_mix_text(uint64_t hash, const char *text, bool numbers)
{
    bool in_word = false;
    for (; *text; text++) {
        const bool digit = *text >= '0' && *text <= '9';
        const int lower = *text | 0x20;
        in_word =
            (lower >= 'a' && lower <= 'z') || *text == '_' || *text == '#' || (digit && in_word);
        if (numbers || in_word || !digit)
            hash = cadre_impl_mix(hash, (unsigned char)*text);
    }
    return hash;
}

/* A cause is a message without its slots and counts, from one place in the program. */
static bool report_is_new(cadre_world *world, const char *site)
{
    uint64_t cause =
        report_mix_text((uint64_t)world->scratch.status, world->scratch.message, false);
    const char *const place = site ? site : strstr(world->scratch.message, " (at ");
    if (place)
        cause = report_mix_text(cause, place, true);
    for (uint32_t i = 0; i < CDR_MIN(world->logged_count, CDR_LOGGED_CAUSES); i++) {
        if (world->logged[i] == cause)
            return false;
    }
    world->logged[world->logged_count++ % CDR_LOGGED_CAUSES] = cause;
    return true;
}

void cdr_world_log(const cadre_world_desc *desc, const cadre_error *error)
{
    if (desc->log)
        desc->log(desc->log_context, error);
    else
        (void)fprintf(stderr, "cadre: %s\n", error->message);
}

cadre_status cdr_world_report(cadre_world *world, const char *site)
{
    const cadre_status status = world->scratch.status;
    const bool fresh = !world->hushed && report_is_new(world, site);
    cdr_error_set(&world->error, status, "%s", world->scratch.message);
    cdr_error_locate(&world->error, site);
    world->scratch = world->interrupted;
    if (fresh) {
        /* The callback is a hook like any other, and may not disturb the error. */
        const cadre_error error = world->error;
        const cdr_activity activity = world->activity;
        const uint64_t mask = world->directory.mask;
        world->activity = cdr_activity_is_rest(activity) ? CDR_IN_CALL : activity;
        world->directory.mask = 0;
        cdr_world_log(&world->desc, &error);
        world->activity = activity;
        world->directory.mask = mask;
        world->error = error;
    }
    return status;
}

/* Which call came first depends on timing, so a tick reports the least: by site, then by name. */
static bool report_precedes_refused(const cadre_world *world, const char *call, const char *site)
{
    if (!world->refused_call)
        return true;
    if (!site != !world->refused_site)
        return site != NULL;
    const int order = site ? strcmp(site, world->refused_site) : 0;
    return order != 0 ? order < 0 : strcmp(call, world->refused_call) < 0;
}

void cdr_world_refuse(cadre_world *world, const char *call, const char *site)
{
    if (!world)
        return;
    if (world->activity == CDR_READ_ONLY && !world->taps.calling) {
        (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_READ_ONLY,
            "%s cannot change a world that was opened from a save, which is read-only", call);
        return;
    }
    if (world->activity != CDR_IN_TICK) {
        cdr_world_interrupt(world);
        (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_BUSY,
            "%s was called from a hook, an initializer or a callback, which cannot change the "
            "world",
            call);
        return;
    }
    cdr_mutex_lock(&world->refusing);
    if (report_precedes_refused(world, call, site)) {
        world->refused_call = call;
        world->refused_site = site;
    }
    cdr_mutex_unlock(&world->refusing);
}

cadre_status cdr_world_refusal(const cadre_world *world)
{
    if (!world)
        return CADRE_ERROR_ARGUMENT;
    if (world->activity == CDR_IN_TICK)
        return CADRE_ERROR_BUSY;
    return world->error.status == CADRE_OK ? CADRE_ERROR_ARGUMENT : world->error.status;
}

void cdr_world_refuse_handle(cadre_world *world, const char *what, uint32_t id, const char *site)
{
    if (id == 0 && site && world->error.status != CADRE_OK)
        return;
    const cdr_model *const model = world->store->model;
    const uint32_t shared = cdr_shared_index(model, id);
    const uint32_t family =
        shared != CDR_NONE ? model->shared[shared].family : cdr_family_index(model, id);
    if (family != CDR_NONE) {
        (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT,
            "the %s handle is of the family '%s', but this takes a member's", what,
            model->families[family].name);
        return;
    }
    (void)CDR_WORLD_FAIL(world, site, CADRE_ERROR_ARGUMENT, "the %s handle is %s", what,
        id == 0 ? "null" : "not of this world's schema");
}

const cadre_error *cadre_last_error(const cadre_world *world)
{
    static const cadre_error no_world = {CADRE_ERROR_ARGUMENT, "the world is null"};
    static const cadre_error ticking = {CADRE_ERROR_BUSY,
        "the world is in a tick; if a system was left by longjmp, call cadre_recover"};
    if (!world)
        return &no_world;
    return world->activity == CDR_IN_TICK ? &ticking : &world->error;
}
