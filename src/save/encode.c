#include "save/encode.h"

#include "save/gather.h"
#include "types/walk.h"

void cdr_encoder_free(cdr_encoder *encoder)
{
    cdr_type_list_free(&encoder->types, encoder->allocator);
    CDR_ARRAY_FREE(encoder->allocator, &encoder->hooked);
}

cadre_status cdr_encoder_add(cdr_encoder *encoder, const cdr_type *type, cadre_error *error)
{
    if (!cdr_type_gather(&encoder->types, encoder->allocator, type))
        return CDR_NO_MEMORY(error, "saving");
    /* Parts come first, so the first type that cannot be saved is the opaque one at fault. */
    for (uint32_t i = 0; !type->saveable && i < encoder->types.count; i++) {
        if (!encoder->types.items[i]->saveable)
            return CDR_FAIL(error, CADRE_ERROR_HOOK, "the type %s has no save and load hooks",
                encoder->types.items[i]->desc.name);
    }
    return CADRE_OK;
}

void cdr_encode_index(cdr_encoder *encoder, const cdr_type *type)
{
    cdr_output_number(encoder->output,
        type ? cdr_type_position(&encoder->types, type) : CDR_SAVE_NO_TYPE, 4);
}

static void encode_type(cdr_encoder *encoder, const cdr_type *type)
{
    cdr_output *const output = encoder->output;
    const cadre_type *const desc = &type->desc;
    const cdr_type_kind *const kind = cdr_kind_of(desc);
    cdr_output_text(output, desc->name);
    cdr_output_number(output, (uint64_t)desc->kind, 1);
    if (kind->has_size)
        cdr_output_number(output, type->saved_size, 4);
    if (kind->has_fields)
        cdr_output_number(output, desc->field_count, 4);
    for (uint32_t i = 0; i < desc->field_count; i++) {
        cdr_output_text(output, desc->fields[i].name);
        cdr_encode_index(encoder, cdr_type_of(desc->fields[i].type));
        cdr_output_number(output, desc->fields[i].count, 4);
        if (encoder->version != 1)
            cdr_output_number(output, cdr_saved_field_flags(&desc->fields[i]), 1);
    }
    if (kind->has_enumerators)
        cdr_output_number(output, desc->enumerator_count, 4);
    for (uint32_t i = 0; i < desc->enumerator_count; i++) {
        cdr_output_text(output, desc->enumerators[i].name);
        cdr_output_number(output, (uint64_t)desc->enumerators[i].value, 8);
    }
    if (kind->has_element)
        cdr_encode_index(encoder, cdr_type_of(desc->element));
    if (kind->has_target)
        cdr_output_text(output, desc->target);
}

void cdr_encode_types(cdr_encoder *encoder)
{
    cdr_output_number(encoder->output, encoder->types.count, 4);
    for (uint32_t i = 0; i < encoder->types.count; i++)
        encode_type(encoder, encoder->types.items[i]);
}

static bool encode_collect(void *context, const void *bytes, size_t size)
{
    cdr_encoder *const encoder = context;
    if (size == 0)
        return true;
    if (size > UINT32_MAX - encoder->hooked.count ||
        !CDR_RESERVE(encoder->allocator, &encoder->hooked,
            (uint64_t)encoder->hooked.count + size)) {
        encoder->hook_starved = true;
        return false;
    }
    memcpy(encoder->hooked.items + encoder->hooked.count, bytes, size);
    encoder->hooked.count += (uint32_t)size;
    return true;
}

/* The hook's bytes are collected, because their length goes first. */
static CDR_NOINLINE void encode_hooked(cdr_encoder *encoder, const cadre_type *desc,
    const void *value)
{
    cdr_output *const output = encoder->output;
    if (output->status != CADRE_OK)
        return;
    encoder->hooked.count = 0;
    const bool saved = desc->save(value, &(cadre_writer){encode_collect, encoder});
    if (encoder->hook_starved)
        output->status = CDR_NO_MEMORY(output->error, "saving");
    else if (!saved)
        output->status =
            CDR_FAIL(output->error, CADRE_ERROR_HOOK, "the save hook of %s failed", desc->name);
    cdr_output_number(output, encoder->hooked.count, 4);
    if (encoder->hooked.count != 0)
        cdr_output_put(output, encoder->hooked.items, encoder->hooked.count);
}

static inline bool encode_bool(void *output, const cadre_type *type, void *value, void *twin)
{
    (void)type, (void)twin;
    cdr_output_number(output, *(const unsigned char *)value != 0, 1);
    return true;
}

/* A null one is saved as zeroes, whatever member it was left with. */
static inline bool encode_family(void *output, const cadre_type *type, void *value, void *twin)
{
    (void)twin;
    static const cadre_family_weak null = {0, 0, 0};
    const bool is_null = memcmp(value, &null, sizeof null.id) == 0;
    cdr_output_put(output, is_null ? &null : value, type->size);
    return true;
}

/* A value whose padding all comes last. */
static inline bool encode_unpadded(void *output, const cadre_type *type, void *value, void *twin)
{
    (void)twin;
    cdr_output_put(output, value, cdr_type_of(type)->saved_size);
    return true;
}

/* Not inlined, so that the walk recurses here and each run is inlined instead. It never ends the
 * walk: a failure stays in the output. */
static CDR_NOINLINE bool encode_one(void *context, const cadre_type *type, void *value, void *twin);

static inline bool encode_run(void *context, cdr_part run)
{
    cdr_output *const output = ((cdr_encoder *)context)->output;
    const cdr_type *const type = cdr_type_of(run.type);
    const bool as_it_lies = !type->bools && !type->families;
    if (type->packed && as_it_lies) {
        if (run.count != 0)
            cdr_output_put(output, run.value, run.count * run.type->size);
        return true;
    }
    if (type->verbatim && as_it_lies)
        return cdr_walk_each(run, encode_unpadded, output);
    if (run.type->kind == CADRE_TYPE_BOOL)
        return cdr_walk_each(run, encode_bool, output);
    if (type->families && cdr_kind_of(run.type)->family)
        return cdr_walk_each(run, encode_family, output);
    (void)cdr_walk_each(run, encode_one, context);
    return true;
}

static CDR_NOINLINE bool encode_one(void *context, const cadre_type *type, void *value, void *twin)
{
    cdr_encoder *const encoder = context;
    if (type->save) {
        encode_hooked(encoder, type, value);
        return true;
    }
    if (type->kind == CADRE_TYPE_STRING) {
        const cadre_string *const string = value;
        cdr_output_number(encoder->output, string->length, 4);
        cdr_output_put(encoder->output, string->text ? string->text : "", string->length);
        return true;
    }
    if (type->kind == CADRE_TYPE_LIST)
        cdr_output_number(encoder->output, cdr_list_head(value).count, 4);
    (void)twin;
    (void)cdr_walk_inside(type, value, value, encode_run, context);
    return true;
}

void cdr_encode(cdr_encoder *encoder, const cdr_type *type, const void *values, size_t count)
{
    (void)encode_run(encoder, cdr_part_of(&type->desc, values, count));
}

/* Cutting one value of a fixed size into pieces. The walk ends if they are too many. */
typedef struct encode_cutting {
    cdr_pieces *pieces;
    const unsigned char *value;
} encode_cutting;

static bool encode_cut_one(void *context, const cadre_type *type, void *value, void *twin);

static bool encode_cut_run(void *context, cdr_part run)
{
    const encode_cutting *const cutting = context;
    const cdr_type *const type = cdr_type_of(run.type);
    if (!type->verbatim || (run.count > 1 && !type->packed))
        return cdr_walk_each(run, encode_cut_one, context);
    const cdr_piece piece = {(uint32_t)(run.value - cutting->value), cutting->pieces->saved_size,
        (uint32_t)run.count * type->saved_size};
    cutting->pieces->saved_size += piece.size;
    return cdr_pieces_add(cutting->pieces, piece);
}

static bool encode_cut_one(void *context, const cadre_type *type, void *value, void *twin)
{
    return cdr_walk_inside(type, value, twin, encode_cut_run, context);
}

/* Whether a null family reference is not all zero, in a part of fixed size that lies at `bytes` in
 * slot 0. Few are, so the columns without one can still be gathered as they lie. */
static bool encode_has_untidy_null(const cadre_type *type, const unsigned char *bytes,
    size_t stride, const cdr_slot_set *rows)
{
    bool untidy = false;
    for (const cadre_field *field = type->fields;
         field && field != type->fields + type->field_count; field++) {
        for (size_t i = 0; cdr_type_of(field->type)->families && i < cdr_field_length(field); i++)
            untidy |= encode_has_untidy_null(field->type,
                bytes + field->offset + i * field->type->size, stride, rows);
    }
    if (!cdr_kind_of(type)->family)
        return untidy;
    /* These are the slot and the member twice, or the id, the generation and the member. */
    const size_t last = type->size - sizeof(uint32_t);
    for (cdr_set_walk walk = cdr_set_start(rows); cdr_set_next(&walk);) {
        for (size_t slot = walk.first; slot < (size_t)walk.first + walk.count; slot++) {
            uint32_t numbers[3];
            memcpy(numbers, bytes + slot * stride, 2 * sizeof *numbers);
            memcpy(&numbers[2], bytes + slot * stride + last, sizeof *numbers);
            untidy |= (numbers[0] == 0) & ((numbers[1] | numbers[2]) != 0);
        }
    }
    return untidy;
}

void cdr_encode_rows(cdr_encoder *encoder, const cdr_type *type, const void *values,
    const cdr_slot_set *rows)
{
    const unsigned char *const bytes = values;
    const size_t size = type->desc.size;
    cdr_pieces pieces = {.value_size = type->desc.size};
    /* The 64 rows of a word are gathered straight into the output's buffer, so they must fit it. */
    if (type->saved_size == 0 || type->saved_size > CDR_OUTPUT_BUFFER / 64 ||
        (type->families && encode_has_untidy_null(&type->desc, bytes, size, rows)) ||
        !encode_cut_run(&(encode_cutting){&pieces, bytes}, cdr_part_of(&type->desc, bytes, 1))) {
        for (cdr_set_walk walk = cdr_set_start(rows); cdr_set_next(&walk);)
            cdr_encode(encoder, type, bytes + walk.first * size, walk.count);
        return;
    }
    cdr_gather_rows(encoder->output, encoder->kernels, type, &pieces, values, rows);
}
