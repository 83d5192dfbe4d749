#include "load/pairing.h"

#include "base/names.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

size_t cdr_path_enter(cdr_mapper *mapper, const char *name)
{
    const size_t before = mapper->path_length;
    char *const end = mapper->path + before;
    (void)snprintf(end, CDR_PATH_SIZE - before, "%s%s", before != 0 ? "." : "", name);
    cdr_make_printable(end);
    mapper->path_length += strlen(end);
    return before;
}

void cdr_path_leave(cdr_mapper *mapper, size_t length)
{
    mapper->path[length] = '\0';
    mapper->path_length = length;
}

cadre_status cdr_mapper_report(cdr_mapper *mapper, cadre_difference_kind kind, const char *format,
    ...)
{
    if (mapper->probing)
        return kind == CADRE_DIFFERENCE_REORDERED ? CADRE_OK : CADRE_ERROR_INCOMPATIBLE;
    if (mapper->silent || !mapper->options->report)
        return CADRE_OK;

    char message[2 * CDR_PATH_SIZE];
    const size_t start = mapper->path_length + 1;
    memcpy(message, mapper->path, mapper->path_length);
    message[start - 1] = ' ';
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + start, sizeof message - start, format, arguments);
    va_end(arguments);
    cdr_make_printable(message);

    const cadre_difference difference = {kind, mapper->path, message};
    if (mapper->options->report(mapper->options->report_context, &difference))
        return CADRE_OK;
    return CDR_FAIL(mapper->error, CADRE_ERROR_INCOMPATIBLE,
        "the report callback refused a difference: %s", message);
}

cadre_status cdr_pairing_create(cdr_mapper *mapper, uint32_t wanted_count, uint32_t saved_count,
    cdr_pairing *pairing)
{
    *pairing = (cdr_pairing){.wanted = CDR_ARENA_NEW(mapper->arena, cdr_pair, wanted_count),
        .saved = CDR_ARENA_NEW(mapper->arena, cdr_pair, saved_count),
        .wanted_count = wanted_count,
        .saved_count = saved_count};
    if (!pairing->wanted || !pairing->saved ||
        !cdr_name_index_reserve(&pairing->saved_names, mapper->arena, saved_count))
        return CDR_NO_MEMORY(mapper->error, "loading");
    return CADRE_OK;
}

static void pairing_join(cdr_pairing *pairing, uint32_t wanted, uint32_t saved)
{
    pairing->wanted[wanted].partner = saved;
    pairing->saved[saved].partner = wanted;
}

uint32_t cdr_pairing_find(const cdr_pairing *pairing, cdr_name name)
{
    return cdr_name_index_find(&pairing->saved_names, 0, name);
}

/* Gives `wanted` a partner by alias. Returns the namesake that lost that partner, or CDR_NONE. */
static uint32_t pairing_use_alias(cdr_pairing *pairing, uint32_t wanted)
{
    const char *rest = pairing->wanted[wanted].alias;
    for (cdr_name former; cdr_names_next(&rest, &former);) {
        const uint32_t saved = cdr_pairing_find(pairing, former);
        if (saved == CDR_NONE)
            continue;
        const uint32_t rival = pairing->saved[saved].partner;
        if (rival != CDR_NONE) {
            if (!cdr_name_is(former, pairing->wanted[rival].name))
                continue;
            pairing->wanted[rival].partner = CDR_NONE;
            pairing->wanted[rival].displaced = true;
        }
        pairing_join(pairing, wanted, saved);
        return rival;
    }
    return CDR_NONE;
}

void cdr_pairing_solve(cdr_pairing *pairing)
{
    for (uint32_t i = 0; i < pairing->saved_count; i++) {
        pairing->saved[i].partner = CDR_NONE;
        if (pairing->saved[i].name) /* room has been made */
            (void)cdr_name_index_add(&pairing->saved_names, NULL, 0,
                cdr_name_of(pairing->saved[i].name), i);
    }
    for (uint32_t i = 0; i < pairing->wanted_count; i++) {
        const char *const name = pairing->wanted[i].name;
        const uint32_t saved = name ? cdr_pairing_find(pairing, cdr_name_of(name)) : CDR_NONE;
        pairing->wanted[i].partner = CDR_NONE;
        if (saved != CDR_NONE && pairing->saved[saved].partner == CDR_NONE)
            pairing_join(pairing, i, saved);
    }
    for (uint32_t i = 0; i < pairing->wanted_count; i++) {
        if (!pairing->wanted[i].name || pairing->wanted[i].partner != CDR_NONE)
            continue;
        for (uint32_t next = i; next != CDR_NONE;)
            next = pairing_use_alias(pairing, next);
    }
}

cadre_status cdr_pairing_report(cdr_mapper *mapper, const cdr_pairing *pairing, const char *noun)
{
    for (uint32_t i = 0; i < pairing->wanted_count; i++) {
        const cdr_pair *const wanted = &pairing->wanted[i];
        if (!wanted->name)
            continue;
        const size_t outer = cdr_path_enter(mapper, wanted->name);
        if (wanted->partner == CDR_NONE)
            CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_ADDED, "is a new %s", noun));
        else if (strcmp(wanted->name, pairing->saved[wanted->partner].name) != 0)
            CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_RENAMED, "was saved as the %s %s",
                noun, pairing->saved[wanted->partner].name));
        cdr_path_leave(mapper, outer);
    }
    for (uint32_t i = 0; i < pairing->saved_count; i++) {
        const cdr_pair *const saved = &pairing->saved[i];
        if (!saved->name || saved->partner != CDR_NONE)
            continue;
        const size_t outer = cdr_path_enter(mapper, saved->name);
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_REMOVED,
            "is a saved %s that the schema lacks", noun));
        cdr_path_leave(mapper, outer);
    }
    return CADRE_OK;
}

bool cdr_pairing_is_reordered(const cdr_pairing *pairing)
{
    uint32_t least = 0;
    for (uint32_t i = 0; i < pairing->wanted_count; i++) {
        const uint32_t partner = pairing->wanted[i].partner;
        if (partner < least)
            return true;
        if (partner != CDR_NONE)
            least = partner;
    }
    return false;
}
