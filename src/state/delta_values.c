#include "state/delta_values.h"

#include "types/value.h"

/* Cutting a value into pieces takes a step for each of its parts, and a save may declare billions.
 */
#define FORM_MOST_CUT (256U << 10)

static bool form_is_raw(const cdr_type *type)
{
    return type->packed && !type->bools && !type->families;
}

/* Joins the part to the last one if it can. */
static bool form_add_part(cdr_form_part *parts, uint32_t *count, cdr_form_part part)
{
    cdr_form_part *const last = &parts[CDR_MAX(*count, 1U) - 1];
    if (*count != 0 && !last->family && !part.family &&
        last->offset + last->length == part.offset &&
        last->saved_offset + last->length == part.saved_offset)
        last->length += part.length;
    else if (*count < CDR_FORM_PARTS)
        parts[(*count)++] = part;
    else
        return false;
    return true;
}

/* Adds `count` adjacent values at `offset`. False if the parts are too many. */
static bool form_cut(cdr_form *form, const cadre_type *desc, uint32_t offset, uint32_t count,
    uint32_t *saved)
{
    const bool family = cdr_kind_of(desc)->family, bools = desc->kind == CADRE_TYPE_BOOL;
    if (form_is_raw(cdr_type_of(desc)) || bools || (family && count == 1)) {
        const cdr_form_part piece = {offset, *saved, count * desc->size, false};
        cdr_form_part mark = piece;
        mark.family = family;
        *saved += piece.length;
        return form_add_part(form->pieces, &form->piece_count, piece) &&
               (!(bools || family) || form_add_part(form->marks, &form->mark_count, mark));
    }
    bool fits = family || desc->field_count != 0;
    for (uint32_t i = 0; fits && i < count; i++, offset += desc->size) {
        if (family)
            fits = form_cut(form, desc, offset, 1, saved);
        for (uint32_t j = 0; fits && j < desc->field_count; j++)
            fits = form_cut(form, desc->fields[j].type, offset + desc->fields[j].offset,
                cdr_field_length(&desc->fields[j]), saved);
    }
    return fits;
}

static void form_plan_reshapes(cdr_form *form)
{
    cdr_reshape pack = {.rows = 1, .from_size = form->size, .to_size = form->saved_size};
    while (2 * pack.rows * form->size <= CDR_RESHAPE_BYTES)
        pack.rows *= 2;
    memset(pack.order, CDR_RESHAPE_ZERO, sizeof pack.order);
    memset(pack.most, UINT8_MAX, sizeof pack.most);
    form->pack = form->unpack = pack;
    form->unpack.from_size = pack.to_size;
    form->unpack.to_size = pack.from_size;
    for (uint32_t row = 0; row < pack.rows; row++) {
        const uint32_t first = row * form->size, first_saved = row * form->saved_size;
        for (uint32_t i = 0; i < form->piece_count; i++) {
            const cdr_form_part piece = form->pieces[i];
            for (uint32_t j = 0; j < piece.length; j++) {
                const uint32_t at = first + piece.offset + j;
                const uint32_t saved_at = first_saved + piece.saved_offset + j;
                form->pack.order[saved_at] = (unsigned char)at;
                form->unpack.order[at] = (unsigned char)saved_at;
            }
        }
        for (uint32_t i = 0; i < form->mark_count; i++)
            memset(form->pack.most + first_saved + form->marks[i].saved_offset, 1,
                form->marks[i].length);
    }
}

cdr_form cdr_form_of(const cdr_type *type, const cdr_delta_kernels *kernels)
{
    cdr_form form = {.type = type, .whole = true, .kernels = kernels};
    if (!type)
        return form;
    uint32_t saved = 0;
    form.size = type->desc.size;
    form.saved_size = type->saved_size;
    form.whole = form.saved_size != 0 && form.saved_size <= CDR_DELTA_WHOLE_VALUE;
    form.flat = form.saved_size != 0 && !type->owned && !type->hooked &&
                (form_is_raw(type) || form.size <= FORM_MOST_CUT) &&
                form_cut(&form, &type->desc, 0, 1, &saved);
    form.plain = form.flat && form_is_raw(type);
    if (form.flat && !form.plain && !type->families && form.size <= CDR_RESHAPE_BYTES &&
        form.saved_size <= form.size)
        form_plan_reshapes(&form);
    return form;
}

void cdr_form_mask(const cdr_form *form, unsigned char mask[CDR_MASK_BYTES])
{
    memset(mask, 0, CDR_MASK_BYTES);
    for (uint32_t row = 0; row < 8 && (row + 1) * form->size <= CDR_MASK_BYTES; row++) {
        for (uint32_t i = 0; i < form->piece_count; i++)
            memset(mask + (size_t)row * form->size + form->pieces[i].offset, 0xFF,
                form->pieces[i].length);
    }
}

static bool form_is_null(const unsigned char *reference)
{
    uint32_t first;
    memcpy(&first, reference, sizeof first);
    return first == 0;
}

uint64_t cdr_form_null_members(const cdr_form *form, const void *values, uint64_t rows)
{
    uint64_t nulls = 0;
    for (uint32_t i = 0; i < form->mark_count; i++) {
        const unsigned char *const first = (const unsigned char *)values + form->marks[i].offset;
        for (uint64_t rest = form->marks[i].family ? rows : 0; rest != 0; rest &= rest - 1) {
            const size_t row = cdr_lowest_bit(rest);
            nulls |= (uint64_t)form_is_null(first + row * form->size) << row;
        }
    }
    return nulls;
}

/* Gives saved bools or a family reference the one form that each value has. */
static inline void form_tidy(unsigned char *bytes, size_t length, bool family)
{
    for (size_t i = 0; !family && i < length; i++)
        bytes[i] = bytes[i] != 0;
    if (family && form_is_null(bytes))
        memset(bytes, 0, length);
}

/* Whether a mark's bools are each 0 or 1, in `count` saved rows. */
static bool form_bools_are_tidy(const cdr_form *form, cdr_form_part mark,
    const unsigned char *saved, size_t count)
{
    const size_t stride = form->saved_size;
    unsigned bits = 0;
    for (size_t i = 0; i < mark.length; i++) {
        const unsigned char *at = saved + mark.saved_offset + i;
        size_t row = 0;
        for (; count - row >= 4; row += 4)
            bits |= at[row * stride] | at[(row + 1) * stride] | at[(row + 2) * stride] |
                    at[(row + 3) * stride];
        for (; row < count; row++)
            bits |= at[row * stride];
    }
    return bits <= 1;
}

/* Copies the pieces of the chosen ones of 64 flat rows, and gives their end. */
static unsigned char *form_pack(const cdr_form *form, const unsigned char *values, uint64_t rows,
    unsigned char *saved)
{
    const size_t stride = form->saved_size;
    for (uint32_t i = 0; i < form->piece_count; i++) {
        const cdr_form_part piece = form->pieces[i];
        cdr_rows_gather(saved + piece.saved_offset, stride, values + piece.offset, form->size,
            piece.length, rows);
    }
    return saved + cdr_count_bits(rows) * stride;
}

static void form_tidy_marks(const cdr_form *form, unsigned char *saved, size_t count)
{
    for (uint32_t i = 0; saved && i < form->mark_count; i++) {
        const cdr_form_part mark = form->marks[i];
        if (!mark.family && form_bools_are_tidy(form, mark, saved, count))
            continue;
        for (size_t row = 0; row < count; row++)
            form_tidy(saved + row * form->saved_size + mark.saved_offset, mark.length, mark.family);
    }
}

static uint64_t form_first_rows(size_t count)
{
    return UINT64_MAX >> (64 - CDR_MIN(count, 64));
}

typedef struct form_writing {
    cdr_sink *sink;
    const cadre_type *failed; /* whose hook did, or is missing */
} form_writing;

static bool form_collect(void *sink, const void *bytes, size_t size)
{
    cdr_sink_put(sink, bytes, size);
    return true;
}

static bool form_write_hooked(form_writing *writing, const cadre_type *type, const void *value)
{
    cdr_sink *const sink = writing->sink;
    (void)cdr_sink_claim(sink, sizeof(uint32_t));
    const size_t first = sink->buffer.size;
    if (!type->save || !type->save(value, &(cadre_writer){form_collect, sink}) ||
        (uint64_t)(sink->buffer.size - first) >> 32 != 0) {
        writing->failed = type;
        return false;
    }
    const uint32_t length = (uint32_t)(sink->buffer.size - first);
    if (!sink->failed)
        memcpy(sink->buffer.data + first - sizeof length, &length, sizeof length);
    return true;
}

static bool form_write_run(void *context, cdr_part run);

static bool form_write_one(void *context, const cadre_type *type, void *value, void *twin)
{
    cdr_sink *const sink = ((form_writing *)context)->sink;
    const cdr_type_kind *const kind = cdr_kind_of(type);
    if (cdr_type_is_hooked(type))
        return form_write_hooked(context, type, value);
    if (kind->heap) {
        const cadre_list head = cdr_list_head(value);
        cdr_sink_put(sink, &head.count, sizeof head.count);
        if (type->kind == CADRE_TYPE_STRING)
            cdr_sink_put(sink, head.items, head.count);
    } else if (!kind->has_fields) {
        unsigned char *const place = cdr_sink_claim(sink, type->size);
        if (place)
            form_tidy(memcpy(place, value, type->size), type->size, kind->family);
    }
    return cdr_walk_inside(type, value, twin, form_write_run, context);
}

static bool form_write_run(void *context, cdr_part run)
{
    if (!form_is_raw(cdr_type_of(run.type)))
        return cdr_walk_each(run, form_write_one, context);
    cdr_sink_put(((form_writing *)context)->sink, run.value, run.count * run.type->size);
    return true;
}

cadre_status cdr_form_write(const cdr_form *form, const void *values, size_t count, cdr_sink *sink,
    cadre_error *error)
{
    if (form->flat) {
        unsigned char *const start = cdr_sink_claim(sink, cdr_bytes(count, form->saved_size));
        unsigned char *saved = start;
        for (size_t i = 0; saved && i < count; i += 64)
            saved = form_pack(form, (const unsigned char *)values + i * form->size,
                form_first_rows(count - i), saved);
        form_tidy_marks(form, start, count);
        return CADRE_OK;
    }
    form_writing writing = {sink, NULL};
    if (form_write_run(&writing, cdr_part_of(&form->type->desc, values, count)))
        return CADRE_OK;
    if (writing.failed->save)
        return CDR_FAIL(error, CADRE_ERROR_HOOK, "the save hook of %s failed",
            writing.failed->name);
    return CDR_FAIL(error, CADRE_ERROR_HOOK, "the type %s has no save and load hooks",
        writing.failed->name);
}

cadre_status cdr_form_write_rows(const cdr_form *form, const cdr_column *column, uint32_t block,
    const uint64_t *words, cdr_sink *sink, cadre_error *error)
{
    if (!form->flat || column->sparse) {
        uint32_t slots[CDR_BLOCK_SLOTS + 1];
        for (uint32_t i = 0, count = cdr_block_list(words, block, slots); i < count; i++)
            CDR_TRY(cdr_form_write(form, cdr_column_at(column, slots[i]), 1, sink, error));
        return CADRE_OK;
    }
    const size_t count = cdr_block_count(words);
    const uint32_t first = block << CDR_BLOCK_SHIFT;
    unsigned char *saved = cdr_sink_claim(sink, count * form->saved_size);
    if (saved && form->plain && count == CDR_BLOCK_SLOTS) {
        memcpy(saved, cdr_column_at(column, first), count * form->size);
        return CADRE_OK;
    }
    const bool roomy = saved && sink->buffer.capacity - sink->buffer.size >= CDR_ROWS_SLACK;
    for (uint32_t i = 0, slot = first; saved && i < CDR_BLOCK_WORDS; i++, slot += 64) {
        if (words[i] == 0)
            continue;
        const unsigned char *const values = cdr_column_at(column, slot);
        const size_t taken = cdr_count_bits(words[i]);
        if (!roomy || slot + 64 + CDR_ROWS_SLACK > column->rows ||
            !(form->plain
                    ? cdr_rows_squeeze(form->kernels, saved, values, form->size, words[i])
                    : cdr_rows_reshape(form->kernels, &form->pack, saved, values, words[i]))) {
            (void)form_pack(form, values, words[i], saved);
            form_tidy_marks(form, saved, taken);
        }
        saved += taken * form->saved_size;
    }
    return CADRE_OK;
}

cadre_status cdr_form_view(const cdr_form *form, const void *values, size_t count,
    cdr_sink *scratch, cdr_span *view, cadre_error *error)
{
    *view = (cdr_span){values, count * form->saved_size};
    if (count == 0 || form->plain ||
        (count == 1 && form->flat && form->type->verbatim && form->mark_count == 0))
        return CADRE_OK;
    cdr_sink_clear(scratch);
    CDR_TRY(cdr_form_write(form, values, count, scratch, error));
    *view = (cdr_span){scratch->buffer.data, scratch->buffer.size};
    return scratch->failed ? CDR_NO_MEMORY(error, "comparing values") : CADRE_OK;
}

/* Each value takes a byte, so the work is bounded by the source. */
static void form_skim(const cadre_type *desc, cdr_input *source, uint64_t count)
{
    const cdr_type *const type = cdr_type_of(desc);
    source->failed |= count > (size_t)(source->end - source->at) || (count && !type->saveable);
    if (type->saved_size != 0 && !type->bools) {
        (void)cdr_input_take(source, count * type->saved_size);
        return;
    }
    for (; count != 0 && !source->failed; count--) {
        if (desc->kind == CADRE_TYPE_BOOL) {
            const uint64_t value = cdr_input_fixed(source, 1);
            source->failed |= value > 1;
        } else if (desc->kind == CADRE_TYPE_LIST) {
            form_skim(desc->element, source, cdr_input_fixed(source, 4));
        } else if (desc->kind != CADRE_TYPE_STRUCT) {
            (void)cdr_input_take(source, cdr_input_fixed(source, 4));
        }
        for (uint32_t i = 0; desc->kind == CADRE_TYPE_STRUCT && i < desc->field_count; i++)
            form_skim(desc->fields[i].type, source, cdr_field_length(&desc->fields[i]));
    }
}

bool cdr_form_fits(const cdr_form *form, cdr_span bytes, size_t count)
{
    if (form->flat) {
        bool fits = bytes.size == (uint64_t)count * form->saved_size;
        for (uint32_t i = 0; fits && count != 0 && i < form->mark_count; i++)
            fits = form->marks[i].family ||
                   form_bools_are_tidy(form, form->marks[i], bytes.bytes, count);
        return fits;
    }
    cdr_input source = cdr_input_of(bytes);
    form_skim(&form->type->desc, &source, count);
    return cdr_input_is_spent(&source);
}

typedef struct form_reading {
    cdr_input source;
    const cadre_allocator *allocator;
    cadre_error *error;
} form_reading;

static cadre_status form_read_run(form_reading *reading, cdr_part run);

static size_t form_give(void *context, void *bytes, size_t size)
{
    cdr_input *const rest = context;
    size = CDR_MIN(size, (size_t)(rest->end - rest->at));
    if (size != 0)
        memcpy(bytes, rest->at, size);
    rest->at += size;
    return size;
}

static cadre_status form_read_hooked(form_reading *reading, const cadre_type *type, void *value,
    uint32_t length)
{
    cdr_input rest = cdr_input_of((cdr_span){cdr_input_take(&reading->source, length), length});
    const bool loaded = type->load(value, &(cadre_reader){form_give, &rest});
    if (loaded && cdr_input_is_spent(&rest))
        return CADRE_OK;
    cdr_value_drop(cdr_type_of(type), value, loaded);
    return CDR_FAIL(reading->error, CADRE_ERROR_HOOK, "the load hook of %s %s", type->name,
        loaded ? "left bytes unread" : "refused a value");
}

static cadre_status form_read_block(form_reading *reading, const cadre_type *type, void *value,
    uint32_t count)
{
    if (type->kind == CADRE_TYPE_STRING) {
        cadre_string *const string = value;
        if (cadre_string_reserve(string, count, reading->allocator) != CADRE_OK)
            return CDR_NO_MEMORY(reading->error, "making a string");
        string->length = (uint32_t)form_give(&reading->source, string->text, count);
        string->text[count] = '\0';
        return CADRE_OK;
    }
    cadre_list list = {0};
    if (cadre_list_reserve(type, &list, count, reading->allocator) != CADRE_OK)
        return CDR_NO_MEMORY(reading->error, "making a list");
    memset(list.items, 0, (size_t)count * type->element->size);
    list.count = count;
    const cadre_status status = form_read_run(reading, cdr_part_items(type, &list, &list));
    if (status == CADRE_OK)
        memcpy(value, &list, sizeof list);
    else
        cdr_owned_release(list.items);
    return status;
}

static cadre_status form_read_one(form_reading *reading, const cadre_type *type, void *value)
{
    if (type->kind != CADRE_TYPE_STRUCT) {
        const uint32_t count = (uint32_t)cdr_input_fixed(&reading->source, 4);
        if (type->load)
            return form_read_hooked(reading, type, value, count);
        return count != 0 ? form_read_block(reading, type, value, count) : CADRE_OK;
    }
    for (uint32_t i = 0; i < type->field_count; i++) {
        const cadre_status status =
            form_read_run(reading, cdr_part_field(&type->fields[i], value, value));
        if (status == CADRE_OK)
            continue;
        while (i-- > 0)
            cdr_part_drop(cdr_part_field(&type->fields[i], value, value));
        return status;
    }
    return CADRE_OK;
}

/* After a failure each level drops what it had made, so no hook sees a value that never was. */
static cadre_status form_read_run(form_reading *reading, cdr_part run)
{
    const cdr_type *const type = cdr_type_of(run.type);
    if (type->packed) {
        (void)form_give(&reading->source, run.value, run.count * run.type->size);
        return CADRE_OK;
    }
    for (size_t i = 0; i < run.count; i++) {
        const cadre_status status =
            form_read_one(reading, run.type, run.value + i * run.type->size);
        if (status != CADRE_OK) {
            cdr_value_drop(type, run.value, i);
            return status;
        }
    }
    return CADRE_OK;
}

cadre_status cdr_form_read(const cdr_form *form, cdr_span bytes, void *values, size_t count,
    const cadre_allocator *allocator, cadre_error *error)
{
    if (!form->flat || form->type->packed)
        return form_read_run(&(form_reading){cdr_input_of(bytes), allocator, error},
            cdr_part_of(&form->type->desc, values, count));
    for (size_t row = 0; row < count; row += 64) {
        if (count - row >= 64 + CDR_ROWS_SLACK &&
            cdr_rows_reshape(form->kernels, &form->unpack,
                (unsigned char *)values + row * form->size, bytes.bytes + row * form->saved_size,
                UINT64_MAX))
            continue;
        for (uint32_t i = 0; i < form->piece_count; i++) {
            const cdr_form_part piece = form->pieces[i];
            cdr_rows_scatter((unsigned char *)values + row * form->size + piece.offset, form->size,
                bytes.bytes + row * form->saved_size + piece.saved_offset, form->saved_size,
                piece.length, form_first_rows(count - row));
        }
    }
    return CADRE_OK;
}
