/* Reductions: a part for each chunk, folded into the global in chunk order. */
#include "system/runner_state.h"
#include "types/value.h"

static void *reduction_part(const cdr_reduction *reduction, uint32_t chunk)
{
    return reduction->parts.bytes + chunk * reduction->stride;
}

cadre_status cdr_runner_reserve_parts(cdr_runner *runner, cadre_error *error)
{
    for (uint32_t i = 0; i < runner->reductions.count; i++) {
        cdr_reduction *const reduction = &runner->reductions.items[i];
        const size_t size = cdr_bytes(runner->chunk_count, reduction->stride);
        if (size > reduction->parts.capacity &&
            !cdr_buffer_grow(&reduction->parts, runner->allocator, 0, size))
            return CDR_FAIL(error, CADRE_ERROR_MEMORY, "out of memory while reducing into %s",
                reduction->global->model->name);
    }
    return CADRE_OK;
}

void cdr_runner_start_parts(const cdr_runner *runner, cdr_lane *lane, uint32_t chunk)
{
    for (uint32_t i = 0; i < runner->reductions.count; i++) {
        const cdr_reduction *const reduction = &runner->reductions.items[i];
        void *const part = reduction_part(reduction, chunk);
        memset(part, 0, reduction->global->model->type->desc.size);
        if (reduction->term->desc->start)
            reduction->term->desc->start(part);
        lane->args[reduction->position] = part;
    }
}

void cdr_runner_merge_parts(cdr_runner *runner)
{
    for (uint32_t chunk = 0; chunk < runner->chunk_count; chunk++) {
        for (uint32_t i = 0; i < runner->reductions.count; i++) {
            const cdr_reduction *const reduction = &runner->reductions.items[i];
            const cdr_cell_model *const global = reduction->global->model;
            void *const part = reduction_part(reduction, chunk);
            /* Before the merge, which may compare references. */
            if (global->links.count != 0 && !cdr_runner_settle(runner, &global->links, part))
                (void)CDR_FAILURE(&runner->failure, NULL, CADRE_ERROR_REFERENCE,
                    "a part of %s refers to an entity that was not created", global->name);
            reduction->term->desc->merge(reduction->global->values, part);
            if (global->type->owned)
                cdr_value_drop(global->type, part, 1);
        }
    }
}
