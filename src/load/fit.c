/* Working out a fit once for each pair of types, so that decoding a value decides nothing. */
#include "load/fit.h"

#include "base/names.h"
#include "schema/schema.h"

#include <stdlib.h>

static cadre_status fit_build(cdr_mapper *mapper, const cdr_type *from, const cdr_type *to,
    const char *owner, const char *field, const cdr_fit **result);

/* The type of that name among all that the world's state is made of. */
static cadre_status fit_find_type(cdr_mapper *mapper, const char *name, const cdr_type **found)
{
    const cdr_model *const model = mapper->model;
    const cadre_allocator *const allocator = mapper->arena->allocator;
    cdr_type_list held = {0};
    bool whole = true;
    for (uint32_t i = 0; whole && i < model->component_count; i++)
        whole = !model->components[i].type ||
                cdr_type_gather(&held, allocator, model->components[i].type);
    for (uint32_t i = 0; whole && i < model->cell_count; i++)
        whole = cdr_type_gather(&held, allocator, model->cells[i].type);
    *found = NULL;
    for (uint32_t i = 0; !*found && i < held.count; i++)
        *found = strcmp(held.items[i]->desc.name, name) == 0 ? held.items[i] : NULL;
    cdr_type_list_free(&held, allocator);
    return whole ? CADRE_OK : CDR_NO_MEMORY(mapper->error, "loading");
}

cadre_status cdr_fit_prepare(cdr_mapper *mapper)
{
    const cadre_load_options *const options = mapper->options;
    if (options->conversion_count != 0 && !options->conversions)
        return CDR_FAIL(mapper->error, CADRE_ERROR_ARGUMENT, "the conversions are NULL");
    mapper->formers = CDR_ARENA_NEW(mapper->arena, const cdr_type *, options->conversion_count);
    if (!mapper->formers)
        return CDR_NO_MEMORY(mapper->error, "loading");
    for (uint32_t i = 0; i < options->conversion_count; i++) {
        const cadre_conversion *const conversion = &options->conversions[i];
        if (!conversion->from || !conversion->to || !conversion->to->name || !conversion->convert)
            return CDR_FAIL(mapper->error, CADRE_ERROR_ARGUMENT,
                "conversion %u lacks one of 'from', 'to' and 'convert'", i);
        const cdr_type *to;
        CDR_TRY(fit_find_type(mapper, conversion->to->name, &to));
        if (!to)
            return CDR_FAIL(mapper->error, CADRE_ERROR_UNKNOWN,
                "conversion %u is to the type %s, which the world does not hold", i,
                conversion->to->name);
        CDR_TRY(cdr_type_check(to, conversion->to, mapper->error));
        /* Two former types may well share a name. */
        CDR_TRY(cdr_type_intern_alone(mapper->arena, conversion->from, &mapper->formers[i],
            mapper->error));
    }
    return CADRE_OK;
}

static cadre_status fit_refuse(cdr_mapper *mapper, const cdr_fit *fit)
{
    const bool namesakes = strcmp(fit->from->desc.name, fit->to->desc.name) == 0;
    return CDR_MAPPER_REFUSE(mapper,
        "was saved as %s%.100s, and cannot become %s without a conversion",
        namesakes ? "another " : "", fit->from->desc.name, fit->to->desc.name);
}

/* Plain bytes of one kind and size are copied, and a number may widen. */
static cadre_status fit_scalar(cdr_mapper *mapper, cdr_fit *fit)
{
    const cadre_type *const to = &fit->to->desc;
    if (fit->from->desc.kind == to->kind && fit->from->saved_size == to->size)
        return CADRE_OK;
    if (to->size <= fit->from->saved_size ||
        !(cdr_kind_of(&fit->from->desc)->widens_to >> to->kind & 1))
        return fit_refuse(mapper, fit);
    fit->kind = CDR_FIT_NUMBER;
    return cdr_mapper_report(mapper, CADRE_DIFFERENCE_WIDENED, "widened from %s to %s",
        fit->from->desc.name, to->name);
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

/* An enum's values follow their names. */
static cadre_status fit_enum(cdr_mapper *mapper, cdr_fit *fit)
{
    const cdr_type *const from = fit->from;
    const cadre_type *const to = &fit->to->desc;
    cdr_pairing pairing;
    CDR_TRY(cdr_pairing_create(mapper, to->enumerator_count, from->desc.enumerator_count,
        &pairing));
    cdr_fit_enumerator *const entries =
        CDR_ARENA_NEW(mapper->arena, cdr_fit_enumerator, from->desc.enumerator_count);
    if (!entries)
        return CDR_NO_MEMORY(mapper->error, "loading");
    for (uint32_t i = 0; i < pairing.wanted_count; i++)
        pairing.wanted[i].name = to->enumerators[i].name;
    for (uint32_t i = 0; i < pairing.saved_count; i++)
        pairing.saved[i].name = from->desc.enumerators[i].name;
    cdr_pairing_solve(&pairing);
    CDR_TRY(cdr_pairing_report(mapper, &pairing, "enumerator"));

    bool moved = false;
    for (uint32_t i = 0; i < pairing.saved_count; i++) {
        const cadre_enumerator *const saved = &from->desc.enumerators[i];
        const uint32_t partner = pairing.saved[i].partner;
        const int64_t value = partner != CDR_NONE ? to->enumerators[partner].value : saved->value;
        entries[i] = (cdr_fit_enumerator){cdr_low_bytes((uint64_t)saved->value, from->saved_size),
            (uint64_t)value, saved->name, partner == CDR_NONE};
        moved |= value != saved->value;
        fit->renumbered |= entries[i].lost;
    }
    fit->renumbered |= moved;
    fit->enumerators = entries;
    fit->enumerator_count = fit_merge_enumerators(entries, pairing.saved_count);
    if (fit->renumbered || from->saved_size != to->size)
        fit->kind = CDR_FIT_ENUM;

    if (moved)
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_RENUMBERED,
            "has enumerators with new values, and follows their names"));
    if (from->saved_size == to->size)
        return CADRE_OK;
    return cdr_mapper_report(mapper,
        to->size > from->saved_size ? CADRE_DIFFERENCE_WIDENED : CADRE_DIFFERENCE_RENUMBERED,
        "went from %u to %u bytes", from->saved_size, to->size);
}

static bool fit_is_namesake(const cdr_fit *fit)
{
    return strcmp(fit->from->desc.name, fit->to->desc.name) == 0 ||
           cdr_names_contain(fit->to->desc.alias, fit->from->desc.name);
}

/* Whether the archetype that is now `target` was saved as `saved`. */
static bool fit_is_same_target(const cdr_mapper *mapper, const char *saved, const char *target)
{
    const uint32_t index = cdr_model_find_archetype(mapper->model, target, NULL);
    if (index != CDR_NONE && mapper->archetypes.wanted[index].partner != CDR_NONE)
        return strcmp(saved,
                   mapper->archetypes.saved[mapper->archetypes.wanted[index].partner].name) == 0;
    /* A weak reference may name an archetype that neither side has. */
    for (uint32_t i = 0; i < mapper->archetypes.saved_count; i++) {
        if (strcmp(mapper->archetypes.saved[i].name, saved) == 0)
            return index == CDR_NONE && strcmp(saved, target) == 0;
    }
    return strcmp(saved, target) == 0;
}

static cadre_status fit_reference(cdr_mapper *mapper, const cdr_fit *fit)
{
    if (fit_is_same_target(mapper, fit->from->desc.target, fit->to->desc.target))
        return CADRE_OK;
    return CDR_MAPPER_REFUSE(mapper, "referred to the saved archetype %.100s, which is not now %s",
        fit->from->desc.target, fit->to->desc.target);
}

/* The present number of a saved member, or CDR_NONE. Most stay where they were. */
static uint32_t fit_find_member(const cdr_mapper *mapper, const cdr_fit *fit, uint32_t saved)
{
    const uint32_t count = cdr_fit_member_count(fit->to);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t member = (saved + i) % count;
        if (fit_is_same_target(mapper, cdr_fit_member_name(fit->from, saved),
                cdr_fit_member_name(fit->to, member)))
            return member;
    }
    return CDR_NONE;
}

static cadre_status fit_report_members(cdr_mapper *mapper, const cdr_fit *fit, uint32_t kept)
{
    const cadre_type *const from = &fit->from->desc, *const to = &fit->to->desc;
    bool reordered = false;
    for (uint32_t i = 0, least = 0; i < cdr_fit_member_count(fit->from); i++) {
        if (fit->members[i] == CDR_NONE) {
            CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_REMOVED,
                "can no longer refer to a %.100s%s", cdr_fit_member_name(fit->from, i),
                cdr_kind_of(to)->weak ? ", and is null where it did" : ""));
            continue;
        }
        reordered |= fit->members[i] < least;
        least = fit->members[i];
    }
    if (reordered)
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_REORDERED,
            "has its members in another order, and follows their names"));
    if (kept < cdr_fit_member_count(fit->to))
        return cdr_mapper_report(mapper, CADRE_DIFFERENCE_WIDENED,
            "may refer to more archetypes as %s than it could as %.100s", to->name, from->name);
    if (from->kind == to->kind)
        return CADRE_OK;
    return cdr_mapper_report(mapper, CADRE_DIFFERENCE_RENAMED,
        "has the type %s, which was saved as %.100s", to->name, from->name);
}

/* Two references of one strength, of which at least one is a family's. Members follow their names.
 * Whether a lost one matters is up to the values. */
static cadre_status fit_family(cdr_mapper *mapper, cdr_fit *fit)
{
    const uint32_t count = cdr_fit_member_count(fit->from);
    uint32_t *const members = CDR_ARENA_NEW(mapper->arena, uint32_t, count);
    if (!members)
        return CDR_NO_MEMORY(mapper->error, "loading");
    uint32_t kept = 0;
    bool verbatim = fit->from->desc.kind == fit->to->desc.kind;
    for (uint32_t i = 0; i < count; i++) {
        members[i] = fit_find_member(mapper, fit, i);
        kept += members[i] != CDR_NONE;
        verbatim &= members[i] == i;
    }
    if (kept == 0)
        return CDR_MAPPER_REFUSE(mapper,
            "referred to %.100s, and a %s can refer to no such archetype", fit->from->desc.target,
            fit->to->desc.name);
    fit->members = members;
    /* A damaged number must not come to name a member that was added. */
    fit->kind = verbatim && count == fit->to->member_count ? CDR_FIT_COPY : CDR_FIT_MEMBER;
    return fit_report_members(mapper, fit, kept);
}

static cadre_status fit_opaque(cdr_mapper *mapper, cdr_fit *fit)
{
    const cadre_type *const to = &fit->to->desc;
    const cdr_type *const former =
        mapper->former ? cdr_type_find(&mapper->former->schema->types, fit->from->desc.name) : NULL;
    if (former && !former->saveable) {
        /* A migration has its bytes, which mean something only to hooks like its own. */
        const bool alike = fit_is_namesake(fit) && former->desc.size == to->size &&
                           !former->desc.drop == !to->drop && !former->desc.trace == !to->trace;
        fit->traced = former;
        fit->kind = to->trace ? CDR_FIT_TRACED : CDR_FIT_COPY;
        return alike ? CADRE_OK : fit_refuse(mapper, fit);
    }
    if (!fit->to->saveable)
        return CDR_FAIL(mapper->error, CADRE_ERROR_HOOK, "%s is a %s, which has no load hook",
            mapper->path, to->name);
    if (!fit_is_namesake(fit) || fit->from->saved_size != (to->load ? 0 : to->size))
        return fit_refuse(mapper, fit);
    fit->kind = to->load ? CDR_FIT_HOOK : CDR_FIT_COPY;
    return CADRE_OK;
}

static cadre_status fit_field(cdr_mapper *mapper, const cdr_fit *fit, const cadre_field *saved,
    const cadre_field *field, cdr_fit_step *step)
{
    const size_t outer = cdr_path_enter(mapper, field->name);
    const cdr_type *const from = cdr_type_of(saved->type);
    const uint32_t length = cdr_field_length(field);
    if (length < cdr_field_length(saved))
        return CDR_MAPPER_REFUSE(mapper,
            "was saved with %u values, and cannot shrink to %u without a conversion of %s",
            cdr_field_length(saved), length, fit->to->desc.name);
    if (length > cdr_field_length(saved))
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_WIDENED, "grew from %u to %u values",
            cdr_field_length(saved), length));
    *step = (cdr_fit_step){.kind = CDR_FIELD_DECODE,
        .offset = field->offset,
        .count = cdr_field_length(saved),
        .to = cdr_type_of(field->type)};
    CDR_TRY(fit_build(mapper, from, step->to, fit->to->desc.name, field->name, &step->fit));
    cdr_path_leave(mapper, outer);

    /* Bytes that need only be copied can be joined with those of the fields beside them. */
    const bool gaps = step->count > 1 && from->saved_size != field->type->size;
    if (step->fit->kind == CDR_FIT_COPY && !gaps && !step->to->owned) {
        step->kind = CDR_FIELD_BYTES;
        step->count *= from->saved_size;
    }
    return CADRE_OK;
}

static cadre_status fit_steps(cdr_mapper *mapper, cdr_fit *fit, const cdr_pairing *pairing)
{
    const cadre_type *const to = &fit->to->desc;
    cdr_fit_step *const steps =
        CDR_ARENA_NEW(mapper->arena, cdr_fit_step, (size_t)pairing->saved_count + to->field_count);
    if (!steps)
        return CDR_NO_MEMORY(mapper->error, "loading");
    uint32_t count = 0;
    for (uint32_t i = 0; i < pairing->saved_count; i++) {
        const cadre_field *const saved = &fit->from->desc.fields[i];
        cdr_fit_step step = {.kind = CDR_FIELD_SKIP,
            .count = cdr_field_length(saved),
            .from = cdr_type_of(saved->type)};
        if (pairing->saved[i].partner != CDR_NONE)
            CDR_TRY(fit_field(mapper, fit, saved, &to->fields[pairing->saved[i].partner], &step));
        step.saved_field = i;
        cdr_fit_step *const last = count != 0 ? &steps[count - 1] : NULL;
        if (last && last->kind == CDR_FIELD_BYTES && step.kind == CDR_FIELD_BYTES &&
            last->offset + last->count == step.offset)
            last->count += step.count;
        else
            steps[count++] = step;
    }
    for (uint32_t i = 0; i < to->field_count; i++) {
        const cadre_field *const field = &to->fields[i];
        const uint32_t partner = pairing->wanted[i].partner;
        const uint32_t saved =
            partner != CDR_NONE ? cdr_field_length(&fit->from->desc.fields[partner]) : 0;
        if (saved < cdr_field_length(field))
            steps[count++] = (cdr_fit_step){.kind = CDR_FIELD_DEFAULT,
                .offset = field->offset + saved * field->type->size,
                .count = cdr_field_length(field) - saved,
                .to = cdr_type_of(field->type)};
    }
    const bool verbatim = count == 1 && steps[0].kind == CDR_FIELD_BYTES && steps[0].offset == 0;
    fit->kind = verbatim ? CDR_FIT_COPY : CDR_FIT_STRUCT;
    fit->steps = steps;
    fit->step_count = count;
    return CADRE_OK;
}

static cadre_status fit_struct(cdr_mapper *mapper, cdr_fit *fit)
{
    const cadre_type *const to = &fit->to->desc;
    cdr_pairing pairing;
    CDR_TRY(cdr_pairing_create(mapper, to->field_count, fit->from->desc.field_count, &pairing));
    for (uint32_t i = 0; i < pairing.wanted_count; i++)
        pairing.wanted[i] = (cdr_pair){.name = to->fields[i].name, .alias = to->fields[i].alias};
    for (uint32_t i = 0; i < pairing.saved_count; i++)
        pairing.saved[i].name = fit->from->desc.fields[i].name;
    cdr_pairing_solve(&pairing);

    /* Two structs with neither a name nor a field in common would load as nothing but defaults. */
    bool related = fit_is_namesake(fit);
    for (uint32_t i = 0; i < pairing.wanted_count; i++)
        related |= pairing.wanted[i].partner != CDR_NONE;
    if (!related)
        return fit_refuse(mapper, fit);

    CDR_TRY(cdr_pairing_report(mapper, &pairing, "field"));
    if (cdr_pairing_is_reordered(&pairing))
        CDR_TRY(cdr_mapper_report(mapper, CADRE_DIFFERENCE_REORDERED,
            "has its fields in another order"));
    return fit_steps(mapper, fit, &pairing);
}

static bool fit_is_at(const cdr_mapper *mapper, const char *only, const char *owner,
    const char *field)
{
    if (!only || strcmp(only, mapper->path) == 0)
        return true;
    const size_t length = owner ? strlen(owner) : 0;
    return owner && strncmp(only, owner, length) == 0 && only[length] == '.' &&
           strcmp(only + length + 1, field) == 0;
}

/* Gives the fit the first conversion that applies, if any does. */
static cadre_status fit_choose_conversion(cdr_mapper *mapper, cdr_fit *fit, const char *owner,
    const char *field)
{
    const size_t here = mapper->path_length;
    for (uint32_t i = 0; i < mapper->options->conversion_count; i++) {
        const cadre_conversion *const conversion = &mapper->options->conversions[i];
        if (strcmp(conversion->to->name, fit->to->desc.name) != 0 ||
            !fit_is_at(mapper, conversion->only, owner, field))
            continue;
        const cdr_type *const former = mapper->formers[i];
        mapper->probing = true;
        const cadre_status status = fit_build(mapper, fit->from, former, NULL, NULL, &fit->inner);
        mapper->probing = false;
        cdr_path_leave(mapper, here);
        if (status == CADRE_ERROR_INCOMPATIBLE)
            continue;
        CDR_TRY(status);
        fit->kind = CDR_FIT_CONVERT;
        fit->conversion = conversion;
        fit->former = cdr_arena_allocate(mapper->arena, former->desc.size, former->desc.alignment);
        if (!fit->former)
            return CDR_NO_MEMORY(mapper->error, "loading");
        return cdr_mapper_report(mapper, CADRE_DIFFERENCE_CONVERTED, "is converted from %s to %s",
            fit->from->desc.name, fit->to->desc.name);
    }
    return CADRE_OK;
}

static cadre_status fit_same_kind(cdr_mapper *mapper, cdr_fit *fit)
{
    const cdr_type_kind *const kind = cdr_kind_of(&fit->to->desc);
    if (kind->has_fields)
        return fit_struct(mapper, fit);
    if (kind->has_enumerators)
        return fit_enum(mapper, fit);
    if (kind->has_target)
        return fit_reference(mapper, fit);
    if (kind->opaque)
        return fit_opaque(mapper, fit);
    if (!kind->heap)
        return fit_scalar(mapper, fit);
    fit->kind = kind->has_element ? CDR_FIT_LIST : CDR_FIT_STRING;
    if (!kind->has_element)
        return CADRE_OK;
    return fit_build(mapper, cdr_type_of(fit->from->desc.element),
        cdr_type_of(fit->to->desc.element), NULL, NULL, &fit->inner);
}

/* What a drop hook releases is not made anew by copying bytes or fields, as it is by a load hook.
 */
static cadre_status fit_lend(cdr_mapper *mapper, cdr_fit *fit)
{
    if (!mapper->loans || !fit->to->desc.drop || fit->kind == CDR_FIT_HOOK)
        return CADRE_OK;
    cdr_fit *const inner = CDR_ARENA_NEW(mapper->arena, cdr_fit, 1);
    if (!inner)
        return CDR_NO_MEMORY(mapper->error, "loading");
    *inner = *fit;
    fit->kind = CDR_FIT_LENT;
    fit->inner = inner;
    return CADRE_OK;
}

/* `owner` and `field` name the struct's field that is being fitted, if it is one. */
static cadre_status fit_build(cdr_mapper *mapper, const cdr_type *from, const cdr_type *to,
    const char *owner, const char *field, const cdr_fit **result)
{
    cdr_fit *const fit = CDR_ARENA_NEW(mapper->arena, cdr_fit, 1);
    const char *const path = cdr_arena_text(mapper->arena, mapper->path);
    if (!fit || !path)
        return CDR_NO_MEMORY(mapper->error, "loading");
    *fit = (cdr_fit){.kind = CDR_FIT_COPY,
        .from = from,
        .to = to,
        .path = path,
        .loans = mapper->loans,
        .from_signed = cdr_type_is_signed(&from->desc)};
    *result = fit;
    if (!mapper->probing && !mapper->unconverted)
        CDR_TRY(fit_choose_conversion(mapper, fit, owner, field));
    if (fit->conversion)
        return CADRE_OK;
    const cdr_type_kind *const was = cdr_kind_of(&from->desc), *const is = cdr_kind_of(&to->desc);
    if ((was->family || is->family) && was->strong == is->strong && was->weak == is->weak)
        return fit_family(mapper, fit);
    if (from->desc.kind != to->desc.kind)
        return fit_scalar(mapper, fit);

    CDR_TRY(fit_same_kind(mapper, fit));
    CDR_TRY(fit_lend(mapper, fit));
    /* A list is fitted by its element, whatever it is called. */
    const bool nominal = cdr_kind_of(&to->desc)->named && !to->desc.element;
    if (!nominal || mapper->probing || strcmp(from->desc.name, to->desc.name) == 0)
        return CADRE_OK;
    return cdr_mapper_report(mapper, CADRE_DIFFERENCE_RENAMED,
        "has the type %s, which was saved as %s", to->desc.name, from->desc.name);
}

cadre_status cdr_fit_create(cdr_mapper *mapper, const cdr_type *from, const cdr_type *to,
    const cdr_fit **fit)
{
    return fit_build(mapper, from, to, NULL, NULL, fit);
}
