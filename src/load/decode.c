/* Running a fit over saved bytes. It follows the fit's steps and not a type, since the two sides
 * differ.
 *
 * Each static function here fills one zeroed value. When it fails the value owns nothing, and no
 * drop hook has seen a value that was never made. */
#include "load/decode.h"

#include "base/sorted.h"
#include "load/loans.h"
#include "save/pieces.h"
#include "types/link.h"
#include "types/value.h"

static uint64_t decode_take(cdr_decoder *decoder, uint32_t size)
{
    const uint64_t bits = cdr_read_unsigned(decoder->at, size);
    decoder->at += size;
    return bits;
}

static void decode_number(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    const cdr_type *const from = fit->from;
    const cadre_type *const to = &fit->to->desc;
    const uint64_t bits = decode_take(decoder, from->saved_size);
    /* Only types of at most four bytes widen, so this holds any integer. */
    const int64_t integer =
        fit->from_signed ? cdr_extend_sign(bits, from->saved_size) : (int64_t)bits;
    if (from->desc.kind == CADRE_TYPE_FLOAT) {
        float narrow;
        memcpy(&narrow, &bits, sizeof narrow);
        memcpy(value, &(double){narrow}, sizeof(double));
    } else if (to->kind != CADRE_TYPE_FLOAT) {
        memcpy(value, &integer, to->size);
    } else if (to->size == sizeof(float)) {
        memcpy(value, &(float){(float)integer}, sizeof(float));
    } else {
        memcpy(value, &(double){(double)integer}, sizeof(double));
    }
}

static uint64_t decode_enumerator_at(const void *enumerators, uint32_t index)
{
    return ((const cdr_fit_enumerator *)enumerators)[index].from;
}

static const cdr_fit_enumerator *decode_find_enumerator(const cdr_fit *fit, uint64_t bits)
{
    const uint32_t at =
        cdr_search(fit->enumerators, fit->enumerator_count, bits, decode_enumerator_at);
    return at < fit->enumerator_count && fit->enumerators[at].from == bits ? &fit->enumerators[at]
                                                                           : NULL;
}

/* A value without a name, such as a set of flags, stands while no name has changed its meaning.
 * Zero, which every unset field has, stands while it has no name. */
static bool decode_keeps_unnamed(const cdr_fit *fit, int64_t number)
{
    const cadre_type *const to = &fit->to->desc;
    if (cdr_value_integer(to, &number) != number)
        return false;
    if (!fit->renumbered)
        return true;
    for (uint32_t i = 0; i < to->enumerator_count; i++) {
        if (to->enumerators[i].value == 0)
            return false;
    }
    return number == 0;
}

static cadre_status decode_enum(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    const cdr_type *const from = fit->from;
    const cadre_type *const to = &fit->to->desc;
    const uint64_t bits = decode_take(decoder, from->saved_size);
    const cdr_fit_enumerator *const entry = decode_find_enumerator(fit, bits);
    const int64_t number =
        fit->from_signed ? cdr_extend_sign(bits, from->saved_size) : (int64_t)bits;
    if (entry && entry->lost)
        return CDR_FAIL(decoder->error, CADRE_ERROR_INCOMPATIBLE,
            "%s holds the enumerator %.100s, which %s has no one value for", fit->path, entry->name,
            to->name);
    if (!entry && !decode_keeps_unnamed(fit, number))
        return CDR_FAIL(decoder->error, CADRE_ERROR_INCOMPATIBLE,
            "%s holds %lld, which has no name to follow into the changed %s", fit->path,
            (long long)number, to->name);
    memcpy(value, &(uint64_t){entry ? entry->to : (uint64_t)number}, to->size);
    return CADRE_OK;
}

/* A weak reference to a lost member is null, as if its entity had been deleted. */
static cadre_status decode_member(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    const cdr_type_kind *const kind = cdr_kind_of(&fit->to->desc);
    cadre_family_weak read = cdr_reference_read(cdr_kind_of(&fit->from->desc), decoder->at);
    decoder->at += fit->from->saved_size;
    const uint32_t saved = read.member;
    const bool known = saved < cdr_fit_member_count(fit->from);
    read.member = known ? fit->members[saved] : CDR_NONE;
    if (read.member != CDR_NONE)
        cdr_reference_write(kind, value, read);
    if (read.member != CDR_NONE || read.id == 0 || kind->weak)
        return CADRE_OK;
    if (!known)
        return CDR_FAIL(decoder->error, CADRE_ERROR_CORRUPT,
            "in the save, %s has the member number %u, which is not one of its family's", fit->path,
            saved);
    return CDR_FAIL(decoder->error, CADRE_ERROR_INCOMPATIBLE,
        "%s refers to %.100s %u, which a %s cannot", fit->path,
        cdr_fit_member_name(fit->from, saved), read.id, fit->to->desc.name);
}

static cadre_status decode_string(cdr_decoder *decoder, cadre_string *string)
{
    const uint32_t length = (uint32_t)decode_take(decoder, 4);
    if (length == 0)
        return CADRE_OK;
    if (cadre_string_reserve(string, length, decoder->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(decoder->error, "loading a string");
    memcpy(string->text, decoder->at, length);
    string->text[length] = '\0';
    string->length = length;
    decoder->at += length;
    return CADRE_OK;
}

static cadre_status decode_list(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    const uint32_t count = (uint32_t)decode_take(decoder, 4);
    if (count == 0)
        return CADRE_OK;
    cadre_list list = {0};
    if (cadre_list_reserve(&fit->to->desc, &list, count, decoder->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(decoder->error, "loading a list");
    const cadre_status status = cdr_decode(decoder, fit->inner, list.items, count, NULL);
    if (status != CADRE_OK) {
        cdr_value_drop(fit->to, &list, 1);
        return status;
    }
    list.count = count;
    memcpy(value, &list, sizeof list);
    return CADRE_OK;
}

static size_t decode_read(void *context, void *bytes, size_t size)
{
    cdr_image_values *const rest = context;
    const size_t given = CDR_MIN(size, rest->size);
    if (given != 0)
        memcpy(bytes, rest->bytes, given);
    rest->bytes += given;
    rest->size -= given;
    return given;
}

static cadre_status decode_hooked(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    const cadre_type *const to = &fit->to->desc;
    const size_t size = (size_t)decode_take(decoder, 4);
    cdr_image_values rest = {decoder->at, size};
    decoder->at += size;
    if (!to->load(value, &(cadre_reader){decode_read, &rest}))
        return CDR_FAIL(decoder->error, CADRE_ERROR_HOOK, "the load hook of %s refused %s",
            to->name, fit->path);
    if (rest.size == 0)
        return CADRE_OK;
    cdr_value_drop(fit->to, value, 1);
    return CDR_FAIL(decoder->error, CADRE_ERROR_HOOK,
        "the load hook of %s left %u of the %u bytes of %s unread", to->name, (unsigned)rest.size,
        (unsigned)size, fit->path);
}

static cadre_status decode_traced(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    memcpy(value, decoder->at, fit->from->saved_size);
    decoder->at += fit->from->saved_size;
    if (cdr_traces_agree(fit->traced, fit->to, value))
        return CADRE_OK;
    memset(value, 0, fit->from->saved_size);
    return CDR_FAIL(decoder->error, CADRE_ERROR_INCOMPATIBLE,
        "%s hides references to a family whose members have moved; add new members at the end",
        fit->path);
}

static cadre_status decode_converted(cdr_decoder *decoder, const cdr_fit *fit, void *value)
{
    const uint32_t settled = fit->loans ? fit->loans->count : 0;
    CDR_TRY(cdr_decode(decoder, fit->inner, fit->former, 1, NULL));
    const bool converted = fit->conversion->convert(fit->conversion->context, value, fit->former);
    cdr_loans_recall(fit->loans, settled); /* the originals will be dropped in their place */
    cdr_value_drop(fit->inner->to, fit->former, 1);
    if (converted)
        return CADRE_OK;
    return CDR_FAIL(decoder->error, CADRE_ERROR_HOOK, "the conversion of %s to %s refused a value",
        fit->path, fit->to->desc.name);
}

static cadre_status decode_defaults(cdr_decoder *decoder, const cdr_fit_step *step,
    unsigned char *values, const unsigned char *defaults)
{
    const size_t size = step->to->desc.size;
    for (size_t i = 0; i < step->count; i++) {
        const cadre_status status = cdr_value_copy(step->to, values + i * size, defaults + i * size,
            decoder->allocator, decoder->error);
        if (status != CADRE_OK) {
            cdr_value_drop(step->to, values, i);
            return status;
        }
    }
    return CADRE_OK;
}

static cadre_status decode_struct(cdr_decoder *decoder, const cdr_fit *fit, unsigned char *value,
    const unsigned char *defaults)
{
    for (uint32_t i = 0; i < fit->step_count; i++) {
        const cdr_fit_step *const step = &fit->steps[i];
        unsigned char *const field = value + step->offset;
        const unsigned char *const fallback = defaults ? defaults + step->offset : NULL;
        cadre_status status = CADRE_OK;
        if (step->kind == CDR_FIELD_BYTES) {
            cdr_move(field, decoder->at, step->count);
            decoder->at += step->count;
        } else if (step->kind == CDR_FIELD_DECODE) {
            status = cdr_decode_each(decoder, step->fit, field, step->count, fallback,
                step->to->desc.size);
        } else if (step->kind == CDR_FIELD_SKIP) {
            decoder->at = cdr_image_skip(step->from, decoder->at, decoder->end, step->count);
        } else if (fallback) {
            status = decode_defaults(decoder, step, field, fallback);
        }
        if (status == CADRE_OK)
            continue;
        cdr_loans_recall(fit->loans, 0);
        for (const cdr_fit_step *done = fit->steps; done != step; done++) {
            if (done->kind == CDR_FIELD_DECODE || (done->kind == CDR_FIELD_DEFAULT && defaults))
                cdr_value_drop(done->to, value + done->offset, done->count);
        }
        return status;
    }
    return CADRE_OK;
}

static cadre_status decode_lent(cdr_decoder *decoder, const cdr_fit *fit, void *value,
    const void *defaults)
{
    CDR_TRY(cdr_decode(decoder, fit->inner, value, 1, defaults));
    if (CDR_PUSH(decoder->allocator, fit->loans, ((cdr_loan_place){fit->to, value})))
        return CADRE_OK;
    cdr_loans_recall(fit->loans, 0);
    cdr_value_disown(fit->to, value);
    return CDR_NO_MEMORY(decoder->error, "moving values that have hooks");
}

static cadre_status decode_value(cdr_decoder *decoder, const cdr_fit *fit, void *value,
    const void *defaults)
{
    switch (fit->kind) {
    case CDR_FIT_COPY:
        cdr_move(value, decoder->at, fit->from->saved_size);
        decoder->at += fit->from->saved_size;
        break;
    case CDR_FIT_NUMBER:
        decode_number(decoder, fit, value);
        break;
    case CDR_FIT_ENUM:
        return decode_enum(decoder, fit, value);
    case CDR_FIT_MEMBER:
        return decode_member(decoder, fit, value);
    case CDR_FIT_STRUCT:
        return decode_struct(decoder, fit, value, defaults);
    case CDR_FIT_STRING:
        return decode_string(decoder, value);
    case CDR_FIT_LIST:
        return decode_list(decoder, fit, value);
    case CDR_FIT_HOOK:
        return decode_hooked(decoder, fit, value);
    case CDR_FIT_TRACED:
        return decode_traced(decoder, fit, value);
    case CDR_FIT_CONVERT:
        return decode_converted(decoder, fit, value);
    case CDR_FIT_LENT:
        return decode_lent(decoder, fit, value, defaults);
    }
    return CADRE_OK;
}

cadre_status cdr_decode_each(cdr_decoder *decoder, const cdr_fit *fit, void *values, size_t count,
    const void *defaults, size_t default_stride)
{
    const size_t size = fit->to->desc.size;
    memset(values, 0, count * size);
    for (size_t i = 0; i < count; i++) {
        const cadre_status status = decode_value(decoder, fit, (unsigned char *)values + i * size,
            defaults ? (const unsigned char *)defaults + i * default_stride : NULL);
        if (status != CADRE_OK) {
            cdr_loans_recall(fit->loans, 0);
            cdr_value_drop(fit->to, values, i);
            return status;
        }
    }
    return CADRE_OK;
}

/* Adds the pieces of one value of a fixed size. False if it is more than a few copies. */
static bool decode_cut(cdr_pieces *pieces, const cdr_fit *fit, cdr_piece at, bool zero_defaults)
{
    if (fit->kind == CDR_FIT_COPY)
        return cdr_pieces_add(pieces, (cdr_piece){at.in_value, at.in_save, fit->from->saved_size});
    if (fit->kind != CDR_FIT_STRUCT)
        return false;
    for (const cdr_fit_step *step = fit->steps; step < fit->steps + fit->step_count; step++) {
        cdr_piece field = {at.in_value + step->offset, at.in_save, step->count};
        if (step->kind == CDR_FIELD_DEFAULT && !zero_defaults)
            return false;
        if (step->kind == CDR_FIELD_SKIP)
            at.in_save += step->count * step->from->saved_size;
        if (step->kind == CDR_FIELD_BYTES) {
            if (!cdr_pieces_add(pieces, field))
                return false;
            at.in_save += step->count;
        }
        for (uint32_t i = 0; step->kind == CDR_FIELD_DECODE && i < step->count; i++) {
            if (!decode_cut(pieces, step->fit, field, zero_defaults))
                return false;
            field.in_value += step->to->desc.size;
            at.in_save = field.in_save += step->fit->from->saved_size;
        }
    }
    return true;
}

cadre_status cdr_decode_rows(cdr_decoder *decoder, const cdr_fit *fit, void *values,
    const cdr_slot_set *rows, const void *defaults, uint32_t *stop)
{
    cdr_pieces pieces = {.value_size = fit->to->desc.size, .saved_size = fit->from->saved_size};
    if (cdr_set_is_bitmap(rows) && pieces.saved_size != 0 &&
        decode_cut(&pieces, fit, (cdr_piece){0}, !defaults)) {
        cdr_pieces_scatter(&pieces, values, rows, decoder->at);
        *stop = rows->end;
        return CADRE_OK;
    }
    for (cdr_set_walk walk = cdr_set_start(rows); cdr_set_next(&walk);) {
        void *const first = (unsigned char *)values + (size_t)walk.first * pieces.value_size;
        CDR_TRY(cdr_decode(decoder, fit, first, walk.count, defaults));
        *stop = walk.first + walk.count;
    }
    return CADRE_OK;
}
