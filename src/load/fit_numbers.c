/* Which numbers may widen, and what becomes of an enum's values. */
#include "load/fit.h"

#include <stdlib.h>

/* Whether every value of `from` is exactly one of `to`. */
static bool fit_widens(const cdr_image_type *from, const cadre_type *to)
{
    if (to->size <= from->fixed)
        return false;
    switch (from->kind) {
    case CADRE_TYPE_UINT:
        return to->kind == CADRE_TYPE_UINT || to->kind == CADRE_TYPE_INT ||
               to->kind == CADRE_TYPE_FLOAT;
    case CADRE_TYPE_INT:
        return to->kind == CADRE_TYPE_INT || to->kind == CADRE_TYPE_FLOAT;
    case CADRE_TYPE_FLOAT:
        return to->kind == CADRE_TYPE_FLOAT;
    default:
        return false;
    }
}

cadre_status cdr_fit_scalar(cdr_mapper *mapper, cdr_fit *fit)
{
    const cadre_type *const to = &fit->to->desc;
    if (fit->from->kind == to->kind && fit->from->fixed == to->size)
        return CADRE_OK;
    if (!fit_widens(fit->from, to))
        return cdr_fit_refuse(mapper, fit);
    fit->kind = CDR_FIT_NUMBER;
    return cdr_mapper_report(mapper, CADRE_DIFFERENCE_WIDENED, "widened from %s to %s",
        fit->from->name, to->name);
}

/* Among equal values, those that the schema still has come first. */
static int fit_compare_enumerators(const void *left, const void *right)
{
    const cdr_fit_enumerator *const a = left, *const b = right;
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    return a->lost != b->lost ? a->lost - b->lost : strcmp(a->name, b->name);
}

/* Leaves one entry for each saved value, which is lost if its names now disagree. */
static uint32_t fit_merge_enumerators(cdr_fit_enumerator *entries, uint32_t count)
{
    qsort(entries, count, sizeof *entries, fit_compare_enumerators);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept == 0 || entries[kept - 1].from != entries[i].from)
            entries[kept++] = entries[i];
        else if (!entries[i].lost && entries[i].to != entries[kept - 1].to)
            entries[kept - 1].lost = true;
    }
    return kept;
}

cadre_status cdr_fit_enum(cdr_mapper *mapper, cdr_fit *fit)
{
    const cdr_image_type *const from = fit->from;
    const cadre_type *const to = &fit->to->desc;
    cdr_pairing pairing;
    CDR_TRY(cdr_pairing_create(mapper, to->enumerator_count, from->enumerator_count, &pairing));
    cdr_fit_enumerator *const entries =
        CDR_ARENA_NEW(mapper->arena, cdr_fit_enumerator, from->enumerator_count);
    if (!entries)
        return CDR_NO_MEMORY(mapper->error, "loading");
    for (uint32_t i = 0; i < pairing.wanted_count; i++)
        pairing.wanted[i].name = to->enumerators[i].name;
    for (uint32_t i = 0; i < pairing.saved_count; i++)
        pairing.saved[i].name = from->enumerators[i].name;
    cdr_pairing_solve(&pairing);
    CDR_TRY(cdr_pairing_report(mapper, &pairing, "enumerator"));

    bool moved = false;
    for (uint32_t i = 0; i < pairing.saved_count; i++) {
        const cadre_enumerator *const saved = &from->enumerators[i];
        const uint32_t partner = pairing.saved[i].partner;
        const int64_t value = partner != CDR_NONE ? to->enumerators[partner].value : saved->value;
        entries[i] = (cdr_fit_enumerator){cdr_low_bytes((uint64_t)saved->value, from->fixed),
            (uint64_t)value, saved->name, partner == CDR_NONE};
        moved |= value != saved->value;
        fit->renumbered |= entries[i].lost;
    }
    fit->renumbered |= moved;
    fit->enumerators = entries;
    fit->enumerator_count = fit_merge_enumerators(entries, pairing.saved_count);
    if (fit->renumbered || from->fixed != to->size)
        fit->kind = CDR_FIT_ENUM;

    if (moved)
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_RENUMBERED,
            "has enumerators with new values, and follows their names"));
    if (from->fixed == to->size)
        return CADRE_OK;
    return cdr_mapper_report(mapper,
        to->size > from->fixed ? CADRE_DIFFERENCE_WIDENED : CADRE_DIFFERENCE_RENUMBERED,
        "went from %u to %u bytes", from->fixed, to->size);
}
