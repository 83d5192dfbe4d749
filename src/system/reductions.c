#include "system/reductions.h"

#include "types/numbers.h"
#include "types/value.h"

static void *reduction_part(const cdr_reduction *reduction, uint32_t chunk)
{
    return reduction->parts.bytes + chunk * reduction->stride;
}

/* The functions of a reduction take no chunk, so the typed layer finds one just after the part's
 * value, through which to report an exception. */
static void reduction_entrust(const cdr_reduction *reduction, void *part, const cdr_lane *lane)
{
    const cadre_chunk *const chunk = &lane->chunk;
    memcpy((unsigned char *)part + reduction->global->model->type->desc.size, &chunk, sizeof chunk);
}

cadre_status cdr_reductions_reserve(const cdr_reductions *reductions, uint32_t chunks,
    const cadre_allocator *allocator, cadre_error *error)
{
    for (uint32_t i = 0; i < reductions->count; i++) {
        cdr_reduction *const reduction = &reductions->items[i];
        const size_t size = cdr_bytes(chunks + reduction->term->afresh, reduction->stride);
        if (size > reduction->parts.capacity &&
            !cdr_buffer_grow(&reduction->parts, allocator, 0, size))
            return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while reducing into %s",
                reduction->global->model->name);
    }
    return CADRE_OK;
}

static void *reduction_start(const cdr_reduction *reduction, uint32_t chunk, const cdr_lane *lane)
{
    const cdr_type *const type = reduction->global->model->type;
    void *const part = reduction_part(reduction, chunk);
    if (reduction->term->combine != 0) {
        cdr_numbers_start(type, reduction->term->combine, CDR_FROM_INFINITY, part, 1);
        return part;
    }
    memset(part, 0, type->desc.size);
    reduction_entrust(reduction, part, lane);
    if (reduction->term->start)
        reduction->term->start(part);
    return part;
}

void cdr_reductions_start(const cdr_reductions *reductions, uint32_t chunk, cdr_lane *lane)
{
    for (uint32_t i = 0; i < reductions->count; i++)
        lane->args[reductions->items[i].position] =
            reduction_start(&reductions->items[i], chunk, lane);
}

/* Takes over what a reduction's function threw. */
static void reduction_hear(cdr_lane *lane, cdr_failure *failure)
{
    if (CDR_UNLIKELY(lane->failure.status != CADRE_OK) && failure->status == CADRE_OK)
        *failure = lane->failure;
    lane->failure.status = CADRE_OK;
}

/* Replaces the global by a new part, made in the place after the last chunk's. */
static void reduction_restart(const cdr_reduction *reduction, uint32_t chunks, cdr_lane *lane,
    cdr_failure *failure)
{
    cdr_cell *const global = reduction->global;
    const cdr_type *const type = global->model->type;
    const void *const part = reduction_start(reduction, chunks, lane);
    reduction_hear(lane, failure);
    if (type->owned)
        cdr_value_drop(type, global->values, 1);
    memcpy(global->values, part, type->desc.size);
    cdr_cell_touch(global);
}

void cdr_reductions_merge(const cdr_reductions *reductions, uint32_t chunks,
    const cdr_provisional *provisional, cdr_lane *lane, cdr_failure *failure)
{
    for (uint32_t i = 0; i < reductions->count; i++) {
        if (reductions->items[i].term->afresh)
            reduction_restart(&reductions->items[i], chunks, lane, failure);
    }
    for (uint32_t chunk = 0; chunk < chunks; chunk++) {
        for (uint32_t i = 0; i < reductions->count; i++) {
            const cdr_reduction *const reduction = &reductions->items[i];
            const cdr_cell_model *const global = reduction->global->model;
            void *const part = reduction_part(reduction, chunk);
            if (reduction->term->combine != 0) {
                cdr_numbers_combine(global->type, reduction->term->combine,
                    reduction->global->values, part, 1);
                continue;
            }
            /* Before the merge, which may compare references. */
            if (global->links.count != 0 &&
                !cdr_provisional_settle(provisional, &global->links, part))
                (void)CDR_FAILURE(failure, NULL, CADRE_ERROR_REFERENCE,
                    "a part of %s refers to an entity that was not created", global->name);
            reduction_entrust(reduction, part, lane);
            reduction->term->merge(reduction->global->values, part);
            reduction_hear(lane, failure);
            if (global->type->owned)
                cdr_value_drop(global->type, part, 1);
        }
    }
}
