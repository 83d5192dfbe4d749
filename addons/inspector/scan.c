#include "scan.h"

/* Words of matches between two looks at the clock. */
#define BATCH_WORDS 32

static bool match(cdr_request *request, const char *query, uint32_t member, uint64_t *words,
    const char **subject)
{
    size_t position = 0;
    if (cadre_unstable_match(request->world, request->home, query, member, words, subject,
            &position) == CADRE_OK)
        return true;
    cdr_refuse_as_world(request);
    if (request->error.status != CADRE_ERROR_MEMORY)
        request->position = (int64_t)position;
    return false;
}

bool cdr_query_subject(cdr_request *request, const char *query, cadre_archetype *subject)
{
    const char *name;
    request->home = request->world;
    if (!match(request, query, 0, NULL, &name)) {
        request->home = request->inspector->world;
        if (!request->past || !request->home || !match(request, query, 0, NULL, &name) ||
            cadre_member_at(request->home, cadre_archetype_find(request->home, name), 0).id == 0)
            return false;
        request->error.status = CADRE_OK;
        request->position = -1;
    }
    *subject = cadre_archetype_find(request->home, name);
    return true;
}

cadre_archetype cdr_subject_member(const cdr_request *request, cadre_archetype subject,
    uint32_t member)
{
    const cadre_archetype found = cadre_member_at(request->home, subject, member);
    return cadre_archetype_find(request->world,
        cadre_unstable_name(request->home, found.id == 0 && member == 0 ? subject : found));
}

bool cdr_match_member(cdr_request *request, const char *query, cadre_archetype archetype,
    uint32_t member, cdr_match_bits *bits)
{
    cadre_world *const world = request->world;
    const cadre_component any = cadre_component_find(world, archetype, "deleting");
    const size_t count = ((size_t)cadre_column_get(world, any, 0).end + 63) / 64;
    byte_buffer *const buffer = &request->inspector->matches;
    buffer_clear(buffer);
    uint64_t *const words = buffer_extend(buffer, count * sizeof *words);
    *bits = (cdr_match_bits){words, count};
    const char *subject;
    return words && match(request, query, member, words, &subject);
}

bool cdr_count_matches(cdr_request *request, const char *query, cadre_archetype subject,
    uint64_t *count)
{
    *count = 0;
    cadre_archetype archetype;
    for (uint32_t i = 0; (archetype = cdr_subject_member(request, subject, i)).id; i++) {
        cdr_match_bits bits;
        if (!cdr_match_member(request, query, archetype, i, &bits))
            return false;
        for (size_t word = 0; word < bits.count; word++)
            *count += cdr_count_bits(bits.words[word]);
    }
    return true;
}

uint32_t cdr_list_bits(uint64_t word, size_t index, uint32_t slots[64])
{
    uint32_t count = 0;
    for (uint32_t slot = (uint32_t)index * 64; word != 0; word >>= 1, slot++) {
        slots[count] = slot;
        count += word & 1;
    }
    return count;
}

bool cdr_scan_on(cdr_request *request, cdr_scan *scan, const char *query,
    const cdr_scan_visitor *visitor)
{
    cadre_archetype subject, archetype;
    if (!cdr_query_subject(request, query, &subject))
        return false;
    while ((archetype = cdr_subject_member(request, subject, scan->member)).id != 0) {
        cdr_match_bits bits;
        if (!cdr_match_member(request, query, archetype, scan->member, &bits) ||
            !visitor->enter(request, visitor->context, archetype, scan->member))
            return false;
        while (scan->word < bits.count) {
            uint32_t slots[64 * BATCH_WORDS], count = 0;
            for (int i = 0; i < BATCH_WORDS && scan->word < bits.count; i++, scan->word++)
                count += cdr_list_bits(bits.words[scan->word], scan->word, slots + count);
            if (!visitor->visit(request, visitor->context, slots, count))
                return false;
            request->again = scan->word < bits.count && cdr_request_late(request);
            if (request->again)
                return false;
        }
        *scan = (cdr_scan){.member = scan->member + 1};
    }
    return true;
}

/* ---- Reading a field ---- */

static bool holds_list(const cadre_type *type)
{
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (holds_list(type->fields[i].type))
            return true;
    }
    return type->kind == CADRE_TYPE_LIST;
}

/* Follows the path through an empty value, in which only the items of lists are missing. */
static bool place_part(cdr_request *request, cdr_gauge *gauge)
{
    const cadre_type *const whole = gauge->field.desc->type;
    unsigned char *const empty = cdr_request_allocate(request, whole->size);
    if (!empty)
        return false;
    cadre_part part;
    cadre_error error;
    const cadre_status status = cadre_value_find(whole, empty, gauge->field.path, &part, &error);
    gauge->fixed = status == CADRE_OK;
    gauge->type = part.type;
    gauge->count = part.count;
    gauge->offset = gauge->fixed ? (size_t)((unsigned char *)part.data - empty) : 0;
    cadre_unstable_release(&request->inspector->allocator, empty, whole->size);
    if (gauge->fixed || (status == CADRE_ERROR_ARGUMENT && holds_list(whole)))
        return true;
    request->error = error;
    return false;
}

static bool open_or_refuse(cdr_request *request, cadre_archetype archetype, const char *text,
    cdr_gauge *gauge)
{
    *gauge = (cdr_gauge){.world = request->world};
    if (!cdr_find_field(request, archetype, text, &gauge->field))
        return false;
    gauge->column = cadre_column_get(request->world, gauge->field.component, gauge->field.key);
    if (gauge->field.desc->type)
        return place_part(request, gauge);
    gauge->type = cadre_builtin_type("bool");
    return true;
}

bool cdr_gauge_open(cdr_request *request, cadre_archetype archetype, const char *text,
    cdr_gauge *gauge)
{
    if (open_or_refuse(request, archetype, text, gauge))
        return true;
    if (request->error.status == CADRE_ERROR_MEMORY)
        return false;
    request->error.status = CADRE_OK;
    *gauge = (cdr_gauge){0};
    return true;
}

bool cdr_gauge_open_any(cdr_request *request, cadre_archetype subject, const char *text,
    cdr_gauge *gauge)
{
    cadre_archetype archetype;
    for (uint32_t i = 0; (archetype = cdr_subject_member(request, subject, i)).id; i++) {
        if (!cdr_gauge_open(request, archetype, text, gauge))
            return false;
        if (gauge->field.desc)
            return true;
    }
    return open_or_refuse(request, cdr_subject_member(request, subject, 0), text, gauge);
}

cdr_reading cdr_gauge_read_slowly(const cdr_gauge *gauge, uint32_t slot)
{
    static const bool truth[2] = {false, true};
    const cdr_field *const field = &gauge->field;
    if (!field->desc)
        return (cdr_reading){0};
    if (!field->desc->type)
        return (cdr_reading){
            gauge->type, &truth[cadre_has(gauge->world, field->component, 0, slot)], 0};
    const unsigned char *const value = cadre_get(gauge->world, field->component, field->key, slot);
    if (value && gauge->fixed)
        return (cdr_reading){gauge->type, value + gauge->offset, gauge->count};
    cadre_part part = {0};
    if (value)
        (void)cadre_value_find(field->desc->type, value, field->path, &part, NULL);
    return (cdr_reading){part.type, part.data, part.count};
}

uint64_t cdr_reading_bits(const cdr_reading *reading)
{
    const cadre_type *const type = reading->type;
    const unsigned size = cdr_is_number(type, 0) ? type->size : sizeof(uint32_t);
    const uint64_t bits = load_little(reading->data, size);
    const uint64_t sign = cdr_is_signed(type) ? UINT64_C(1) << (8 * size - 1) : 0;
    return (bits ^ sign) - sign;
}

double cdr_reading_widened(const cdr_reading *reading)
{
    if (reading->type->kind == CADRE_TYPE_FLOAT) {
        double number;
        memcpy(&number, reading->data, sizeof number);
        return number;
    }
    const uint64_t bits = cdr_reading_bits(reading);
    return cdr_is_signed(reading->type) ? (double)(int64_t)bits : (double)bits;
}

size_t cdr_reading_text(const cdr_reading *reading, size_t most, const char **text)
{
    size_t size = (size_t)reading->type->size * (reading->count ? reading->count : 1);
    *text = reading->data;
    if (reading->type->kind == CADRE_TYPE_STRING) {
        *text = cadre_string_text(reading->data);
        size = ((const cadre_string *)reading->data)->length;
    } else if (reading->type->kind == CADRE_TYPE_LIST) {
        const cadre_list *const list = reading->data;
        *text = list->count != 0 ? list->items : "";
        size = list->count;
    }
    size = size < most ? size : most;
    const char *const zero = memchr(*text, 0, size);
    return zero ? (size_t)(zero - *text) : size;
}
