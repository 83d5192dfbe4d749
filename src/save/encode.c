#include "save/encode.h"

#include "save/pieces.h"
#include "types/value.h"

void cdr_encoder_free(cdr_encoder *encoder)
{
    CDR_ARRAY_FREE(encoder->arena.allocator, &encoder->encodings);
    CDR_ARRAY_FREE(encoder->arena.allocator, &encoder->hooked);
    cdr_arena_free(&encoder->arena);
}

static void encode_lay_out_struct(cdr_encoding *encoding)
{
    const cadre_type *const desc = &encoding->type->desc;
    bool varies = false;
    encoding->verbatim = true;
    for (uint32_t i = 0; i < desc->field_count; i++) {
        const cadre_field *const field = &desc->fields[i];
        const cdr_encoding *const part = encoding->parts[i];
        const bool gaps = field->count > 1 && part->fixed != field->type->size;
        if (!part->verbatim || gaps || field->offset != encoding->fixed)
            encoding->verbatim = false;
        varies |= part->fixed == 0;
        encoding->bools |= part->bools;
        encoding->fixed += part->fixed * cdr_field_length(field);
    }
    if (varies)
        encoding->fixed = 0;
}

cadre_status cdr_encoder_add(cdr_encoder *encoder, const cdr_type *type,
    const cdr_encoding **result, cadre_error *error)
{
    for (uint32_t i = 0; i < encoder->encodings.count; i++) {
        *result = encoder->encodings.items[i];
        if ((*result)->type == type)
            return CADRE_OK;
    }
    const cadre_type *const desc = &type->desc;
    if (desc->kind == CADRE_TYPE_OPAQUE && !type->saveable)
        return CDR_FAIL(error, CADRE_ERROR_HOOK, "the type %s has no save and load hooks",
            desc->name);

    const bool list = desc->kind == CADRE_TYPE_LIST;
    const uint32_t part_count = desc->kind == CADRE_TYPE_STRUCT ? desc->field_count : list;
    cdr_encoding *const encoding = CDR_ARENA_NEW(&encoder->arena, cdr_encoding, 1);
    const cdr_encoding **const parts =
        CDR_ARENA_NEW(&encoder->arena, const cdr_encoding *, part_count);
    if (!encoding || !parts)
        return CDR_NO_MEMORY(error, "saving");
    for (uint32_t i = 0; i < part_count; i++) {
        const cadre_type *const part = list ? desc->element : desc->fields[i].type;
        CDR_TRY(cdr_encoder_add(encoder, cdr_type_of(part), &parts[i], error));
    }

    *encoding = (cdr_encoding){.type = type, .parts = parts, .index = encoder->encodings.count};
    if (desc->kind == CADRE_TYPE_STRUCT) {
        encode_lay_out_struct(encoding);
    } else if (!list && desc->kind != CADRE_TYPE_STRING && !desc->save) {
        encoding->fixed = desc->size;
        encoding->verbatim = true;
        encoding->bools = desc->kind == CADRE_TYPE_BOOL;
    }
    if (!CDR_PUSH(encoder->arena.allocator, &encoder->encodings, encoding))
        return CDR_NO_MEMORY(error, "saving");
    *result = encoding;
    return CADRE_OK;
}

static void encode_type(cdr_output *output, const cdr_encoding *encoding)
{
    const cadre_type *const desc = &encoding->type->desc;
    cdr_output_text(output, desc->name);
    cdr_output_number(output, (uint64_t)desc->kind, 1);
    switch (desc->kind) {
    case CADRE_TYPE_STRUCT:
        cdr_output_number(output, desc->field_count, 4);
        for (uint32_t i = 0; i < desc->field_count; i++) {
            cdr_output_text(output, desc->fields[i].name);
            cdr_output_number(output, encoding->parts[i]->index, 4);
            cdr_output_number(output, desc->fields[i].count, 4);
        }
        break;
    case CADRE_TYPE_INT:
    case CADRE_TYPE_UINT:
    case CADRE_TYPE_FLOAT:
    case CADRE_TYPE_OPAQUE:
        cdr_output_number(output, encoding->fixed, 4);
        break;
    case CADRE_TYPE_ENUM:
        cdr_output_number(output, encoding->fixed, 4);
        cdr_output_number(output, desc->enumerator_count, 4);
        for (uint32_t i = 0; i < desc->enumerator_count; i++) {
            cdr_output_text(output, desc->enumerators[i].name);
            cdr_output_number(output, (uint64_t)desc->enumerators[i].value, 8);
        }
        break;
    case CADRE_TYPE_REFERENCE:
    case CADRE_TYPE_WEAK:
        cdr_output_text(output, desc->target);
        break;
    case CADRE_TYPE_LIST:
        cdr_output_number(output, encoding->parts[0]->index, 4);
        break;
    case CADRE_TYPE_BOOL:
    case CADRE_TYPE_CHAR:
    case CADRE_TYPE_STRING:
        break;
    }
}

void cdr_encode_types(cdr_encoder *encoder)
{
    cdr_output_number(encoder->output, encoder->encodings.count, 4);
    for (uint32_t i = 0; i < encoder->encodings.count; i++)
        encode_type(encoder->output, encoder->encodings.items[i]);
}

static bool encode_collect(void *context, const void *bytes, size_t size)
{
    cdr_encoder *const encoder = context;
    if (size == 0)
        return true;
    if (size > UINT32_MAX - encoder->hooked.count ||
        !CDR_RESERVE(encoder->arena.allocator, &encoder->hooked,
            (uint64_t)encoder->hooked.count + size)) {
        encoder->hook_starved = true;
        return false;
    }
    memcpy(encoder->hooked.items + encoder->hooked.count, bytes, size);
    encoder->hooked.count += (uint32_t)size;
    return true;
}

/* The hook's bytes are collected, because their length goes first. */
static void encode_hooked(cdr_encoder *encoder, const cadre_type *desc, const void *value)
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

void cdr_encode_parts(cdr_encoder *encoder, const cdr_encoding *encoding, const void *value)
{
    const cadre_type *const desc = &encoding->type->desc;
    if (desc->kind == CADRE_TYPE_STRUCT) {
        for (uint32_t i = 0; i < desc->field_count; i++) {
            const cadre_field *const field = &desc->fields[i];
            cdr_encode(encoder, encoding->parts[i], (const unsigned char *)value + field->offset,
                cdr_field_length(field));
        }
    } else if (desc->kind == CADRE_TYPE_STRING) {
        const cadre_string *const string = value;
        cdr_output_number(encoder->output, string->length, 4);
        cdr_output_put(encoder->output, cadre_string_text(string), string->length);
    } else if (desc->kind == CADRE_TYPE_LIST) {
        const cadre_list list = cdr_list_head(value);
        cdr_output_number(encoder->output, list.count, 4);
        cdr_encode(encoder, encoding->parts[0], list.items, list.count);
    } else if (desc->kind == CADRE_TYPE_BOOL) {
        cdr_output_number(encoder->output, *(const unsigned char *)value != 0, 1);
    } else {
        encode_hooked(encoder, desc, value);
    }
}

/* Adds the pieces of `count` adjacent values of a fixed size. False if they are too many. */
static bool encode_cut(cdr_pieces *pieces, const cdr_encoding *encoding, uint32_t offset,
    uint32_t count)
{
    const cadre_type *const desc = &encoding->type->desc;
    if (encoding->verbatim && (count == 1 || encoding->fixed == desc->size)) {
        const cdr_piece piece = {offset, pieces->saved_size, count * encoding->fixed};
        pieces->saved_size += piece.size;
        return cdr_pieces_add(pieces, piece);
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < desc->field_count; j++) {
            const cadre_field *const field = &desc->fields[j];
            if (!encode_cut(pieces, encoding->parts[j], offset + i * desc->size + field->offset,
                    cdr_field_length(field)))
                return false;
        }
    }
    return true;
}

/* Makes each bool 0 or 1 in `count` written values, `stride` bytes apart. A loader refuses any
 * other byte, and a save must never succeed that cannot be loaded. */
static void encode_settle_bools(const cdr_encoding *encoding, unsigned char *saved, size_t count,
    size_t stride)
{
    const cadre_type *const desc = &encoding->type->desc;
    if (desc->kind == CADRE_TYPE_BOOL) {
        for (size_t i = 0; i < count; i++)
            saved[i * stride] = saved[i * stride] != 0;
        return;
    }
    for (uint32_t i = 0; i < desc->field_count; i++) {
        const cdr_encoding *const part = encoding->parts[i];
        const size_t length = cdr_field_length(&desc->fields[i]);
        for (size_t j = 0; part->bools && j < length; j++)
            encode_settle_bools(part, saved + j * part->fixed, count, stride);
        saved += length * part->fixed;
    }
}

void cdr_encode_rows(cdr_encoder *encoder, const cdr_encoding *encoding, const void *values,
    const cdr_slot_set *rows)
{
    const unsigned char *const bytes = values;
    const size_t size = encoding->type->desc.size;
    cdr_pieces pieces = {.value_size = encoding->type->desc.size};
    if (encoding->fixed == 0 || encoding->fixed > CDR_OUTPUT_BUFFER / 64 ||
        !encode_cut(&pieces, encoding, 0, 1)) {
        for (cdr_set_walk walk = cdr_set_start(rows); cdr_set_next(&walk);)
            cdr_encode(encoder, encoding, bytes + walk.first * size, walk.count);
        return;
    }
    for (size_t i = 0; i < cdr_word_count(rows->end); i++) {
        const uint64_t word = cdr_set_word(rows, i);
        if (word == UINT64_MAX && cdr_pieces_are_whole(&pieces) && !encoding->bools) {
            const size_t words = cdr_set_full_words(rows, i);
            cdr_output_put(encoder->output, bytes + i * 64 * size, words * 64 * size);
            i += words - 1;
        } else if (word != 0) {
            const size_t count = cdr_count_bits(word);
            unsigned char *const saved = cdr_output_claim(encoder->output, count * encoding->fixed);
            cdr_pieces_gather(&pieces, bytes + i * 64 * size, word, saved);
            if (encoding->bools)
                encode_settle_bools(encoding, saved, count, encoding->fixed);
        }
    }
}
