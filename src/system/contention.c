#include "system/contention.h"

#include "system/bind.h"
#include "system/contests.h"
#include "system/originals.h"
#include "system/sends.h"

struct cdr_contention {
    cdr_original *originals;
    cdr_sender **senders;
    cdr_contest **contests;
    uint32_t original_count, sender_count, contest_count;
};

static bool contention_is_written(const cdr_writes *writes, const cdr_component *component)
{
    for (uint32_t i = 0; i < writes->columns.count; i++) {
        if (writes->columns.items[i].component == component)
            return true;
    }
    return false;
}

/* Makes the part, with room for all that the system's terms can need. */
static cadre_status contention_make(cdr_bound *bound, cdr_arena *arena, cadre_error *error)
{
    if (bound->contention)
        return CADRE_OK;
    const uint32_t terms = bound->commands.system->desc->term_count;
    cdr_contention *const made = bound->contention = CDR_ARENA_NEW(arena, cdr_contention, 1);
    if (made) {
        made->originals = CDR_ARENA_NEW(arena, cdr_original, bound->writes.columns.count);
        made->senders = CDR_ARENA_NEW(arena, cdr_sender *, terms);
        made->contests = CDR_ARENA_NEW(arena, cdr_contest *, terms);
    }
    return made && made->originals && made->senders && made->contests
               ? CADRE_OK
               : CDR_NO_MEMORY(error, "binding a system");
}

/* Turns a view from its column to a copy, if the system writes that in place. */
static cadre_status contention_bind_view(cdr_bound *bound, cdr_view *view, cdr_arena *arena,
    cadre_error *error)
{
    if (!contention_is_written(&bound->writes, view->component))
        return CADRE_OK;
    CDR_TRY(contention_make(bound, arena, error));
    cdr_contention *const contention = bound->contention;
    cdr_original *original = contention->originals;
    while (original->component && original->component != view->component)
        original++;
    if (!original->component) {
        contention->original_count++;
        CDR_TRY(cdr_original_init(original, view->component, error));
    }
    view->column = original->copy;
    view->base.column = &original->copy->head;
    return CADRE_OK;
}

cadre_status cdr_contention_bind(cdr_bound *bound, const cdr_lanes *lanes, cdr_arena *arena,
    cadre_error *error)
{
    const cdr_system_model *const system = bound->commands.system;
    for (uint32_t i = 0; i < bound->at_start.count; i++) {
        const cadre_status status =
            contention_bind_view(bound, bound->at_start.items[i], arena, error);
        if (status == CADRE_ERROR_SCHEMA)
            cdr_error_prefix(error, "system '%s': ", system->name);
        CDR_TRY(status);
    }
    for (uint32_t i = 0; i < system->desc->term_count; i++) {
        const cdr_binding binding = system->terms[i].kind->binding;
        if (binding != CDR_BIND_SENDS && binding != CDR_BIND_CLAIMS)
            continue;
        CDR_TRY(contention_make(bound, arena, error));
        cdr_contention *const own = bound->contention;
        if (binding == CDR_BIND_SENDS) {
            own->senders[own->sender_count] = cdr_sender_create(system, i, lanes, arena);
            if (!own->senders[own->sender_count])
                return CDR_NO_MEMORY(error, "binding a system");
            own->sender_count++;
        } else {
            own->contests[own->contest_count] = cdr_contest_create(system, i, lanes, arena);
            if (!own->contests[own->contest_count])
                return CDR_NO_MEMORY(error, "binding a system");
            own->contest_count++;
        }
    }
    return CADRE_OK;
}

cadre_status cdr_contention_prepare(const cdr_contention *contention, uint32_t chunks,
    cadre_error *error)
{
    for (uint32_t i = 0; i < contention->sender_count; i++)
        cdr_sender_prepare(contention->senders[i], chunks);
    for (uint32_t i = 0; i < contention->original_count; i++)
        CDR_TRY(cdr_original_refresh(&contention->originals[i], error));
    return CADRE_OK;
}

void cdr_contention_start(const cdr_contention *contention, uint32_t chunk, uint32_t lane)
{
    for (uint32_t i = 0; i < contention->sender_count; i++)
        cdr_sender_start(contention->senders[i], chunk, lane);
}

void cdr_contention_finish(const cdr_contention *contention, cdr_failure *failure)
{
    for (uint32_t i = 0; i < contention->sender_count; i++)
        cdr_sender_finish(contention->senders[i], failure);
    for (uint32_t i = 0; i < contention->contest_count; i++)
        cdr_contest_finish(contention->contests[i], failure);
}

void cdr_contention_withdraw(const cdr_contention *contention)
{
    for (uint32_t i = 0; i < contention->contest_count; i++)
        cdr_contest_withdraw(contention->contests[i]);
}

const cdr_component *cdr_contention_unsound(const cdr_contention *contention)
{
    for (uint32_t i = 0; i < contention->original_count; i++) {
        if (!cdr_original_is_sound(&contention->originals[i]))
            return contention->originals[i].component;
    }
    return NULL;
}

void cdr_contention_release(const cdr_contention *contention, bool for_good)
{
    for (uint32_t i = 0; for_good && i < contention->original_count; i++)
        cdr_original_free(&contention->originals[i]);
    for (uint32_t i = 0; i < contention->sender_count; i++)
        cdr_sender_release(contention->senders[i], for_good);
    for (uint32_t i = 0; i < contention->contest_count; i++)
        cdr_contest_release(contention->contests[i], for_good);
}
