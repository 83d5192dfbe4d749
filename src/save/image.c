/* Opening an image: getting a save's bytes into memory, and parsing them. None of them is trusted,
 * since a checksum detects damage and not tampering. The parts follow docs/save-format.md. */
#include "save/image.h"

#include "base/file.h"
#include "save/checksum.h"
#include "types/saved_bytes.h"

#include <stdlib.h>

typedef struct image_parser {
    cdr_image *image;
    const unsigned char *start; /* of the save */
    const unsigned char *at, *end;
    cadre_error *error;
    uint64_t claimed; /* see cdr_save_claim_limit */
} image_parser;

static void image_locate(const image_parser *parser)
{
    cdr_error_append(parser->error, " (near byte %llu)",
        (unsigned long long)(parser->at - parser->start));
}

/* Writes and gives a CADRE_ERROR_CORRUPT that says how far the parser had come. */
#define IMAGE_CORRUPT(parser, ...)                                                           \
    (cdr_error_set((parser)->error, CADRE_ERROR_CORRUPT, __VA_ARGS__), image_locate(parser), \
        CADRE_ERROR_CORRUPT)

/* Refuses a kind, a form or flags that the save's version does not have. Version 1 is closed, but
 * later releases add to version 2. `what` is as "kind". */
static cadre_status image_refuse_unknown(const image_parser *parser, const char *what,
    uint32_t number)
{
    if (parser->image->version == 1)
        return IMAGE_CORRUPT(parser, "it has the unknown %s %u", what, number);
    return CDR_FAIL(parser->error, CADRE_ERROR_VERSION,
        "it has the unknown %s %u, and so needs a later release of cadre", what, number);
}

/* Counts slots that the save has no bitmap for, before anything is allocated for them. */
static cadre_status image_claim(image_parser *parser, uint64_t slots)
{
    const uint64_t limit = cdr_save_claim_limit(parser->image->size);
    parser->claimed += slots;
    if (parser->claimed <= limit)
        return CADRE_OK;
    return CDR_FAIL(parser->error, CADRE_ERROR_LIMIT,
        "the save claims memory for %llu slots, and one of %llu bytes may claim at most %llu",
        (unsigned long long)parser->claimed, (unsigned long long)parser->image->size,
        (unsigned long long)limit);
}

/* These take what comes next. `what` names it in an error. */
static cadre_status image_parse_bytes(image_parser *parser, uint64_t size, const char *what,
    const unsigned char **bytes)
{
    *bytes = parser->at;
    if (size > (uint64_t)(parser->end - parser->at))
        return IMAGE_CORRUPT(parser, "the save has no room for the %llu bytes of %s",
            (unsigned long long)size, what);
    parser->at += (size_t)size;
    return CADRE_OK;
}

static cadre_status image_parse_number(image_parser *parser, size_t size, const char *what,
    uint32_t *number)
{
    const unsigned char *bytes;
    CDR_TRY(image_parse_bytes(parser, size, what, &bytes));
    *number = (uint32_t)cdr_read_unsigned(bytes, size);
    return CADRE_OK;
}

/* A byte that version 1 lacks, where it leaves `number` alone. */
static cadre_status image_parse_new_byte(image_parser *parser, const char *what, uint32_t *number)
{
    return parser->image->version == 1 ? CADRE_OK : image_parse_number(parser, 1, what, number);
}

/* An array of entries of `size` bytes. `*bytes` is where its count lies. */
static cadre_status image_parse_entries(image_parser *parser, size_t size, const char *what,
    const unsigned char **bytes, uint32_t *count)
{
    const unsigned char *entries;
    *bytes = parser->at;
    CDR_TRY(image_parse_number(parser, 4, "a count", count));
    return image_parse_bytes(parser, (uint64_t)*count * size, what, &entries);
}

static cadre_status image_parse_text(image_parser *parser, const char *what, const char **text)
{
    uint32_t length;
    const unsigned char *bytes;
    CDR_TRY(image_parse_number(parser, 4, what, &length));
    CDR_TRY(image_parse_bytes(parser, length, what, &bytes));
    if (memchr(bytes, 0, length))
        return IMAGE_CORRUPT(parser, "%s holds a zero byte", what);
    char *const copy = cdr_arena_allocate(&parser->image->arena, (size_t)length + 1, 1);
    if (!copy)
        return CDR_NO_MEMORY(parser->error, "reading a save");
    memcpy(copy, bytes, length);
    *text = copy;
    return CADRE_OK;
}

/* Takes a count of entries of at least `least` bytes each, and makes a zeroed array for them. It is
 * made only if that many bytes remain, so that a false count cannot take memory out of proportion
 * to the save. `items` is the address of the array's pointer. */
static cadre_status image_parse_array(image_parser *parser, size_t least, const char *what,
    uint32_t *count, void *items, size_t item_size)
{
    CDR_TRY(image_parse_number(parser, 4, "a count", count));
    if (*count > (size_t)(parser->end - parser->at) / least)
        return IMAGE_CORRUPT(parser, "the save has no room for %u %s", *count, what);
    void *const array =
        cdr_arena_allocate(&parser->image->arena, cdr_bytes(*count, item_size), CDR_ALIGNMENT);
    memcpy(items, &array, sizeof array);
    return array ? CADRE_OK : CDR_NO_MEMORY(parser->error, "reading a save");
}

#define IMAGE_ARRAY(parser, least, what, count, items) \
    image_parse_array(parser, least, what, &(count), &(items), sizeof *(items))

/* Gives `status`, and says of a failure in what it lay. */
static cadre_status image_within(const image_parser *parser, const char *noun, const char *name,
    cadre_status status)
{
    if (status != CADRE_OK)
        cdr_error_prefix(parser->error, "%s %.200s: ", noun, name);
    return status;
}

static int image_compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Checks that no two of `count` structs, each starting with its name, have the same one. */
static cadre_status image_check_unique(image_parser *parser, const void *items, uint32_t count,
    size_t item_size, const char *what)
{
    if (count < 2)
        return CADRE_OK;
    const char **const names = CDR_ARENA_NEW(&parser->image->arena, const char *, count);
    if (!names)
        return CDR_NO_MEMORY(parser->error, "reading a save");
    for (uint32_t i = 0; i < count; i++)
        names[i] = *(const char *const *)((const char *)items + i * item_size);
    qsort((void *)names, count, sizeof *names, image_compare_names);
    for (uint32_t i = 1; i < count; i++) {
        if (strcmp(names[i - 1], names[i]) == 0)
            return IMAGE_CORRUPT(parser, "two %s are named '%.200s'", what, names[i]);
    }
    return CADRE_OK;
}

/* The type at an index, among those parsed so far. */
static cadre_status image_find_type(image_parser *parser, uint32_t index, const cdr_type **type)
{
    if (index >= parser->image->type_count)
        return IMAGE_CORRUPT(parser, "type %u is used, but only %u come before it", index,
            parser->image->type_count);
    *type = &parser->image->types[index];
    return CADRE_OK;
}

/* A type can name only earlier ones, so none contains itself. */
static cadre_status image_parse_part(image_parser *parser, const cadre_type *type,
    const cadre_type **part)
{
    uint32_t index;
    const cdr_type *found;
    CDR_TRY(image_parse_number(parser, 4, "a type's index", &index));
    CDR_TRY(image_find_type(parser, index, &found));
    if (found->depth >= CADRE_MAX_DEPTH)
        return IMAGE_CORRUPT(parser, "the type %.200s nests deeper than %d levels", type->name,
            CADRE_MAX_DEPTH);
    *part = &found->desc;
    return CADRE_OK;
}

/* Where `count` values end that are laid out after `end`; past UINT32_MAX once there is no layout.
 */
static uint64_t image_lay_out(uint64_t end, uint32_t alignment, uint32_t size, uint32_t count)
{
    if (end > UINT32_MAX || size == 0)
        return UINT64_MAX;
    return (end + alignment - 1) / alignment * alignment + (uint64_t)size * count;
}

static cadre_status image_parse_fields(image_parser *parser, cadre_type *type)
{
    cadre_field *fields;
    CDR_TRY(IMAGE_ARRAY(parser, 12, "fields", type->field_count, fields));
    type->fields = fields;
    if (type->field_count == 0)
        return IMAGE_CORRUPT(parser, "the struct %.200s has no fields", type->name);

    uint64_t saved = 0, end = 0;
    for (cadre_field *field = fields; field < fields + type->field_count; field++) {
        CDR_TRY(image_parse_text(parser, "a field's name", &field->name));
        CDR_TRY(image_parse_part(parser, type, &field->type));
        CDR_TRY(image_parse_number(parser, 4, "an array's length", &field->count));
        uint32_t flags = 0;
        CDR_TRY(image_parse_new_byte(parser, "a field's flags", &flags));
        if (flags & ~CDR_SAVE_OWNS)
            return image_within(parser, "field", field->name,
                image_refuse_unknown(parser, "flags", flags));
        field->owns = flags & CDR_SAVE_OWNS;
        const cadre_type *const part = field->type;
        saved += (uint64_t)cdr_field_length(field) * cdr_type_of(part)->saved_size;
        if (saved > UINT32_MAX)
            return IMAGE_CORRUPT(parser, "the type %.200s takes 4 GiB or more", type->name);
        field->offset = (uint32_t)image_lay_out(end, part->alignment, part->size, 0);
        end = image_lay_out(end, part->alignment, part->size, cdr_field_length(field));
        type->alignment = CDR_MAX(type->alignment, part->alignment);
    }
    end = image_lay_out(end, type->alignment, 1, 0);
    type->size = end <= UINT32_MAX ? (uint32_t)end : 0;
    return image_check_unique(parser, fields, type->field_count, sizeof *fields, "fields");
}

static cadre_status image_parse_enumerators(image_parser *parser, cadre_type *type)
{
    cadre_enumerator *enumerators;
    CDR_TRY(IMAGE_ARRAY(parser, 12, "enumerators", type->enumerator_count, enumerators));
    type->enumerators = enumerators;
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        const unsigned char *value;
        CDR_TRY(image_parse_text(parser, "an enumerator's name", &enumerators[i].name));
        CDR_TRY(image_parse_bytes(parser, 8, "an enumerator's value", &value));
        enumerators[i].value = (int64_t)cdr_read_unsigned(value, 8);
    }
    return CADRE_OK;
}

static cadre_status image_parse_type(image_parser *parser, cadre_type *type)
{
    uint32_t number;
    CDR_TRY(image_parse_text(parser, "a type's name", &type->name));
    CDR_TRY(image_parse_number(parser, 1, "a type's kind", &number));
    const cdr_type_kind *const kind = cdr_kind_find(number);
    if (!kind || (parser->image->version == 1 && number > CADRE_TYPE_OPAQUE))
        return image_within(parser, "type", type->name,
            image_refuse_unknown(parser, "kind", number));
    type->kind = (cadre_type_kind)number;
    type->size = kind->size;
    if (kind->has_size)
        CDR_TRY(image_parse_number(parser, 4, "a type's size", &type->size));
    if (!cdr_kind_allows_size(kind, type->size))
        return IMAGE_CORRUPT(parser, "the type %.200s is a number of %u bytes", type->name,
            type->size);
    type->alignment = kind->sizes != 0 ? type->size : CDR_MAX(kind->alignment, 1);
    if (kind->opaque && type->size == 0)
        *type = cdr_saved_bytes_type(type->name);
    if (kind->has_fields)
        CDR_TRY(image_parse_fields(parser, type));
    if (kind->has_enumerators)
        CDR_TRY(image_parse_enumerators(parser, type));
    if (kind->has_element)
        CDR_TRY(image_parse_part(parser, type, &type->element));
    if (kind->has_target)
        CDR_TRY(image_parse_text(parser, "a reference's target", &type->target));
    if (kind->family && cdr_members_validate(type, NULL) != CADRE_OK)
        return IMAGE_CORRUPT(parser, "the type %.200s has an impossible list of members",
            type->name);
    return CADRE_OK;
}

static cadre_status image_parse_types(image_parser *parser)
{
    uint32_t count;
    CDR_TRY(IMAGE_ARRAY(parser, 5, "types", count, parser->image->types));
    cdr_type *const types = parser->image->types;
    for (uint32_t i = 0; i < count; i++) {
        CDR_TRY(image_parse_type(parser, &types[i].desc));
        cdr_type_derive(&types[i]);
        if (!cdr_type_list_members(&types[i], &parser->image->arena))
            return CDR_NO_MEMORY(parser->error, "reading a save");
        parser->image->type_count++;
    }
    return CADRE_OK;
}

/* Checks and passes `count` saved values; skipping them is the same walk.
 * Every value takes at least a byte, so the time follows the bytes and not `count`. */
static cadre_status image_parse_run(image_parser *parser, const cdr_type *type, uint32_t count)
{
    const cadre_type *const desc = &type->desc;
    const unsigned char *bytes;
    if (type->saved_size != 0) {
        CDR_TRY(image_parse_bytes(parser, (uint64_t)count * type->saved_size, "some values",
            &bytes));
        if (type->bools && count != 0 &&
            !cdr_saved_bools(type, (unsigned char *)bytes, count, type->saved_size, false))
            return IMAGE_CORRUPT(parser, "a bool is neither 0 nor 1");
        return CADRE_OK;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t j = 0; j < desc->field_count; j++)
            CDR_TRY(image_parse_run(parser, cdr_type_of(desc->fields[j].type),
                cdr_field_length(&desc->fields[j])));
        if (desc->field_count != 0)
            continue;
        uint32_t length;
        CDR_TRY(image_parse_number(parser, 4, "a value's length", &length));
        if (desc->element)
            CDR_TRY(image_parse_run(parser, cdr_type_of(desc->element), length));
        else
            CDR_TRY(image_parse_bytes(parser, length, "a value", &bytes));
    }
    return CADRE_OK;
}

const unsigned char *cdr_image_skip(const cdr_type *type, const unsigned char *bytes,
    const unsigned char *end, uint32_t count)
{
    if (type->saved_size != 0)
        return bytes + (size_t)count * type->saved_size;
    image_parser parser = {.start = bytes, .at = bytes, .end = end};
    (void)image_parse_run(&parser, type, count); /* it did not fail when the image was opened */
    return parser.at;
}

/* Takes a length, and exactly `count` values in that many bytes. `type` is NULL for a tag. */
static cadre_status image_parse_values(image_parser *parser, const cdr_type *type, uint32_t count,
    cdr_image_values *values)
{
    const unsigned char *length;
    CDR_TRY(image_parse_bytes(parser, 8, "a length", &length));
    CDR_TRY(image_parse_bytes(parser, cdr_read_unsigned(length, 8), "some values", &values->bytes));
    values->size = (size_t)(parser->at - values->bytes);

    image_parser inner = *parser;
    inner.at = values->bytes;
    inner.end = parser->at;
    if (type)
        CDR_TRY(image_parse_run(&inner, type, count));
    if (inner.at != inner.end)
        return IMAGE_CORRUPT(&inner, "bytes are left over after %u values", count);
    return CADRE_OK;
}

/* Takes a bitmap, and checks that it lies within `live`, unless that is NULL. */
static cadre_status image_parse_bitmap(image_parser *parser, const cdr_slot_set *live,
    cdr_slot_set *rows)
{
    const size_t size = cdr_word_count(rows->end) * 8;
    CDR_TRY(image_parse_bytes(parser, size, "a set of slots", &rows->bytes));
    const unsigned char *const allowed = live ? live->bytes : rows->bytes;
    uint64_t strays = 0;
    uint32_t count = 0;
    for (size_t at = 0; at < size; at += 8) {
        const uint64_t word = cdr_read_unsigned(rows->bytes + at, 8);
        strays |= word & ~cdr_read_unsigned(allowed + at, 8);
        count += cdr_count_bits(word);
    }
    if (strays != 0)
        return IMAGE_CORRUPT(parser, "a free slot has a value");
    rows->count = count;
    return CADRE_OK;
}

/* The same for the other forms. */
static cadre_status image_parse_pages(image_parser *parser, const cdr_slot_set *live,
    cdr_slot_set *rows)
{
    rows->bytes = parser->at;
    for (uint32_t page = 0; page < cdr_save_pages(rows->end); page++) {
        uint32_t count;
        const unsigned char *offsets;
        CDR_TRY(image_parse_number(parser, 2, "a page's count", &count));
        CDR_TRY(image_parse_bytes(parser, (uint64_t)count * 2, "a page of slots", &offsets));
        uint32_t least = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t offset = (uint32_t)cdr_read_unsigned(offsets + 2 * i, 2);
            const uint32_t slot = (page << CDR_SAVE_PAGE_SHIFT) + offset;
            if (offset < least || offset >= CDR_SAVE_PAGE_SLOTS || slot >= rows->end)
                return IMAGE_CORRUPT(parser, "the slots of a page are out of order or range");
            if (live && !cdr_set_contains(live, slot))
                return IMAGE_CORRUPT(parser, "a free slot has a value");
            least = offset + 1;
        }
        rows->count += count;
    }
    return CADRE_OK;
}

static cadre_status image_parse_runs(image_parser *parser, const cdr_slot_set *live,
    cdr_slot_set *rows)
{
    uint32_t count;
    CDR_TRY(image_parse_entries(parser, 8, "some runs of slots", &rows->bytes, &count));
    uint64_t least = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t first = (uint32_t)cdr_read_unsigned(rows->bytes + 4 + 8 * i, 4);
        const uint64_t stop = first + cdr_read_unsigned(rows->bytes + 8 + 8 * i, 4);
        if (first < least || stop == first || stop > rows->end)
            return IMAGE_CORRUPT(parser, "its runs of slots are empty, or out of order or range");
        for (uint32_t word = first / 64; live && word <= (stop - 1) / 64; word++) {
            if (cdr_bits_range(word, first, (uint32_t)stop) & ~cdr_set_word(live, word))
                return IMAGE_CORRUPT(parser, "a free slot has a value");
        }
        rows->count += (uint32_t)stop - first;
        least = stop + 1;
    }
    return CADRE_OK;
}

static cadre_status image_parse_set(image_parser *parser, uint32_t form, const cdr_slot_set *live,
    cdr_slot_set *rows)
{
    if (form == CDR_SET_LIVE)
        return IMAGE_CORRUPT(parser, "its set of slots cannot have the form %u", form);
    if (form > (parser->image->version == 1 ? CDR_SET_PAGED : CDR_SET_RUNS))
        return image_refuse_unknown(parser, "form of a set", form);
    rows->form = (cdr_set_form)form;
    return form == CDR_SET_BITMAP  ? image_parse_bitmap(parser, live, rows)
           : form == CDR_SET_PAGED ? image_parse_pages(parser, live, rows)
                                   : image_parse_runs(parser, live, rows);
}

static cadre_status image_parse_column(image_parser *parser, const cdr_slot_set *live,
    const cdr_image_component *component, cdr_image_column *column)
{
    uint32_t form;
    CDR_TRY(image_parse_number(parser, 4, "a key", &column->key));
    CDR_TRY(image_parse_number(parser, 1, "the form of a set", &form));
    column->rows.end = live->end;
    if (form == CDR_SET_LIVE && component->required && !component->isotope)
        column->rows = *live;
    else
        CDR_TRY(image_parse_set(parser, form, live, &column->rows));
    if (form == CDR_SET_RUNS)
        CDR_TRY(image_claim(parser, cdr_save_column_claim(live->end, column->rows.count,
                                        component->isotope, !component->type)));
    if (component->required && column->rows.count != live->count)
        return IMAGE_CORRUPT(parser, "it has %u values for %u entities", column->rows.count,
            live->count);
    return image_parse_values(parser, component->type, column->rows.count, &column->values);
}

static cadre_status image_parse_key_names(image_parser *parser, cdr_image_component *component)
{
    CDR_TRY(IMAGE_ARRAY(parser, 8, "key names", component->key_count, component->keys));
    cdr_image_key *const keys = component->keys;
    if (component->key_count > (component->isotope ? CADRE_MAX_KEYS : 0))
        return IMAGE_CORRUPT(parser, "it cannot have %u named keys", component->key_count);
    for (uint32_t i = 0; i < component->key_count; i++) {
        CDR_TRY(image_parse_text(parser, "a key's name", &keys[i].name));
        CDR_TRY(image_parse_number(parser, 4, "a key", &keys[i].key));
        if (i != 0 && keys[i].key <= keys[i - 1].key)
            return IMAGE_CORRUPT(parser, "its named keys are out of order");
    }
    return image_check_unique(parser, keys, component->key_count, sizeof *keys, "keys");
}

static cadre_status image_parse_component(image_parser *parser, const cdr_slot_set *live,
    cdr_image_component *component)
{
    uint32_t kind, flags, type;
    CDR_TRY(image_parse_number(parser, 1, "a component's kind", &kind));
    CDR_TRY(image_parse_number(parser, 1, "a component's flags", &flags));
    CDR_TRY(image_parse_number(parser, 4, "a type's index", &type));
    const bool closed = parser->image->version == 1;
    if (kind > CDR_SAVE_LAST_COMPONENT_KIND || (closed && kind > CADRE_COMPONENT_DEFAULT_ISOTOPE))
        return image_refuse_unknown(parser, "kind", kind);
    if (flags & ~(CDR_SAVE_NEVER_NULL | (closed ? 0 : CDR_SAVE_OWNS)))
        return image_refuse_unknown(parser, "flags", flags);
    component->never_null = flags & CDR_SAVE_NEVER_NULL;
    component->owns = flags & CDR_SAVE_OWNS;
    component->kind = (cadre_component_kind)kind;
    component->isotope = kind == CADRE_COMPONENT_ISOTOPE || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
    component->required =
        cdr_kind_is_plain(component->kind) || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
    if (kind != CADRE_COMPONENT_TAG)
        CDR_TRY(image_find_type(parser, type, &component->type));
    else if (type != CDR_SAVE_NO_TYPE)
        return IMAGE_CORRUPT(parser, "a tag has a type");
    CDR_TRY(image_parse_key_names(parser, component));

    CDR_TRY(IMAGE_ARRAY(parser, 13, "columns", component->column_count, component->columns));
    cdr_image_column *const columns = component->columns;
    if (component->isotope ? component->column_count > CADRE_MAX_KEYS
                           : component->column_count != 1)
        return IMAGE_CORRUPT(parser, "it cannot have %u columns", component->column_count);
    for (uint32_t i = 0; i < component->column_count; i++) {
        CDR_TRY(image_parse_column(parser, live, component, &columns[i]));
        if (component->isotope ? i != 0 && columns[i].key <= columns[i - 1].key
                               : columns[i].key != 0)
            return IMAGE_CORRUPT(parser, "key %u is out of place", columns[i].key);
    }
    return CADRE_OK;
}

/* Every other set is checked against the live one, so that becomes a bitmap whatever its form. */
static cadre_status image_parse_live(image_parser *parser, cdr_slot_set *live)
{
    uint32_t form = CDR_SET_BITMAP;
    CDR_TRY(image_parse_number(parser, 4, "an archetype's end", &live->end));
    if (live->end == 0 || live->end - 1 > CADRE_MAX_SLOTS)
        return IMAGE_CORRUPT(parser, "an archetype cannot end at slot %u", live->end);
    CDR_TRY(image_parse_new_byte(parser, "the form of a set", &form));
    CDR_TRY(image_parse_set(parser, form, NULL, live));
    const size_t words = cdr_word_count(live->end);
    if (form != CDR_SET_BITMAP) {
        CDR_TRY(image_claim(parser, live->end));
        uint64_t *const bits = CDR_ARENA_NEW(&parser->image->arena, uint64_t, words);
        if (!bits)
            return CDR_NO_MEMORY(parser->error, "reading a save");
        cdr_set_spread(live, bits);
        live->bytes = (const unsigned char *)bits;
        live->form = CDR_SET_BITMAP;
    }
    const uint64_t last = cdr_set_word(live, words - 1);
    if (cdr_set_contains(live, 0) || (live->end % 64 != 0 && last >> (live->end % 64) != 0))
        return IMAGE_CORRUPT(parser, "slot 0, or one past the end, is live");
    return CADRE_OK;
}

static cadre_status image_parse_generations(image_parser *parser, cdr_image_table *table)
{
    uint32_t form = 4, runs;
    CDR_TRY(image_parse_number(parser, 4, "generations", &table->generation_count));
    CDR_TRY(image_parse_new_byte(parser, "generations", &form));
    table->generation_form = form;
    if (form == 1 || form == 2 || form == 4)
        return image_parse_bytes(parser, (uint64_t)table->generation_count * form, "generations",
            &table->generations);
    if (form != CDR_GENERATION_RUNS)
        return image_refuse_unknown(parser, "form of generations", form);
    CDR_TRY(image_parse_entries(parser, 8, "generations", &table->generations, &runs));
    uint64_t covered = 0;
    for (size_t i = 0; i < runs; i++)
        covered += cdr_read_unsigned(table->generations + 4 + 8 * i, 4);
    if (covered != table->generation_count)
        return IMAGE_CORRUPT(parser, "its runs of generations cover %llu slots instead of %u",
            (unsigned long long)covered, table->generation_count);
    return CADRE_OK;
}

static cadre_status image_parse_kept(image_parser *parser, cdr_image_table *table)
{
    uint32_t count;
    CDR_TRY(image_parse_number(parser, 4, "kept identities", &table->kept_count));
    CDR_TRY(image_parse_new_byte(parser, "kept identities", &table->kept_form));
    if (table->kept_form == CDR_KEPT_ARRAY)
        return image_parse_bytes(parser, (uint64_t)table->kept_count * 8, "kept identities",
            &table->kept);
    if (table->kept_form != CDR_KEPT_LISTED)
        return image_refuse_unknown(parser, "form of kept identities", table->kept_form);
    CDR_TRY(image_claim(parser, cdr_save_kept_claim(table->kept_count)));
    CDR_TRY(image_parse_entries(parser, CDR_KEPT_ENTRY_SIZE, "kept identities", &table->kept,
        &count));
    uint64_t least = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = cdr_read_unsigned(table->kept + 4 + CDR_KEPT_ENTRY_SIZE * i, 4);
        if (slot < least || slot >= table->kept_count)
            return IMAGE_CORRUPT(parser, "its kept identities are out of order or range");
        least = slot + 1;
    }
    return CADRE_OK;
}

static cadre_status image_parse_slots(image_parser *parser, cdr_image_table *table)
{
    CDR_TRY(image_parse_live(parser, &table->live));
    CDR_TRY(image_parse_number(parser, 4, "weak identities", &table->id_base));
    CDR_TRY(image_parse_number(parser, 4, "weak identities", &table->floor));
    CDR_TRY(image_parse_number(parser, 4, "weak identities", &table->top));
    CDR_TRY(image_parse_number(parser, 4, "weak identities", &table->span));
    CDR_TRY(image_parse_generations(parser, table));
    CDR_TRY(image_parse_kept(parser, table));
    if (table->generation_count > table->live.end || table->kept_count > table->live.end)
        return IMAGE_CORRUPT(parser, "there are more weak identities than slots");
    return CADRE_OK;
}

static void image_spread_generations(const cdr_image_table *table, uint32_t *generations)
{
    const unsigned char *const bytes = table->generations;
    const size_t count = table->generation_count;
    if (table->generation_form == 4)
        memcpy(generations, bytes, count * 4);
    for (size_t i = 0; table->generation_form == 2 && i < count; i++)
        generations[i] = (uint32_t)cdr_read_unsigned(bytes + 2 * i, 2);
    if (table->generation_form == 1) {
        for (size_t i = 0; i < count; i++)
            generations[i] = bytes[i];
    }
    if (table->generation_form != CDR_GENERATION_RUNS)
        return;
    for (size_t slot = 0, at = 4; slot < count; at += 8) {
        const size_t stop = slot + (size_t)cdr_read_unsigned(bytes + at, 4);
        const uint32_t generation = (uint32_t)cdr_read_unsigned(bytes + at + 4, 4);
        for (; slot < stop; slot++)
            generations[slot] = generation;
    }
}

void cdr_image_spread_identities(const cdr_image_table *table, uint32_t *generations,
    cadre_weak *kept)
{
    if (table->generation_count != 0)
        image_spread_generations(table, generations);
    if (table->kept_count == 0)
        return;
    if (table->kept_form == CDR_KEPT_ARRAY) {
        memcpy(kept, table->kept, table->kept_count * sizeof *kept);
        return;
    }
    memset(kept, 0, table->kept_count * sizeof *kept);
    const unsigned char *entry = table->kept + 4;
    for (uint64_t left = cdr_read_unsigned(table->kept, 4); left != 0; left--) {
        memcpy(&kept[cdr_read_unsigned(entry, 4)], entry + 4, sizeof *kept);
        entry += CDR_KEPT_ENTRY_SIZE;
    }
}

static cadre_status image_parse_table(image_parser *parser, cdr_image_table *table)
{
    CDR_TRY(image_parse_slots(parser, table));
    CDR_TRY(IMAGE_ARRAY(parser, 18, "components", table->component_count, table->components));
    cdr_image_component *const components = table->components;
    for (uint32_t i = 0; i < table->component_count; i++) {
        CDR_TRY(image_parse_text(parser, "a component's name", &components[i].name));
        CDR_TRY(image_within(parser, "component", components[i].name,
            image_parse_component(parser, &table->live, &components[i])));
        if (components[i].kind == CADRE_COMPONENT_TAG &&
            strcmp(components[i].name, "deleting") == 0)
            table->deleting = &components[i];
    }
    if (!table->deleting)
        return IMAGE_CORRUPT(parser, "it lacks the tag 'deleting'");
    return image_check_unique(parser, components, table->component_count, sizeof *components,
        "components");
}

static cadre_status image_parse_tables(image_parser *parser)
{
    cdr_image *const image = parser->image;
    CDR_TRY(IMAGE_ARRAY(parser, 40, "archetypes", image->table_count, image->tables));
    cdr_image_table *const tables = image->tables;
    for (uint32_t i = 0; i < image->table_count; i++) {
        CDR_TRY(image_parse_text(parser, "an archetype's name", &tables[i].name));
        CDR_TRY(image_within(parser, "archetype", tables[i].name,
            image_parse_table(parser, &tables[i])));
    }
    return image_check_unique(parser, tables, image->table_count, sizeof *tables, "archetypes");
}

static cadre_status image_parse_cell(image_parser *parser, cdr_image_cell *cell)
{
    uint32_t kind, type;
    CDR_TRY(image_parse_number(parser, 1, "a cell's kind", &kind));
    CDR_TRY(image_parse_number(parser, 4, "a type's index", &type));
    CDR_TRY(image_find_type(parser, type, &cell->type));
    CDR_TRY(image_parse_number(parser, 4, "a count", &cell->count));
    if (kind > CDR_SAVE_LAST_CELL_KIND || (parser->image->version == 1 && kind > CDR_CELL_REMOVED))
        return image_refuse_unknown(parser, "kind", kind);
    cell->kind = (cdr_cell_kind)kind;
    if (kind != CDR_CELL_EVENTS && kind != CDR_CELL_REMOVED && cell->count != 1)
        return IMAGE_CORRUPT(parser, "it has %u values instead of one", cell->count);
    return image_parse_values(parser, cell->type, cell->count, &cell->values);
}

static cadre_status image_parse_cells(image_parser *parser)
{
    cdr_image *const image = parser->image;
    CDR_TRY(IMAGE_ARRAY(parser, 21, "cells", image->cell_count, image->cells));
    cdr_image_cell *const cells = image->cells;
    for (uint32_t i = 0; i < image->cell_count; i++) {
        CDR_TRY(image_parse_text(parser, "a cell's name", &cells[i].name));
        CDR_TRY(image_within(parser, "cell", cells[i].name, image_parse_cell(parser, &cells[i])));
    }

    const char **const names = CDR_ARENA_NEW(&image->arena, const char *, image->cell_count);
    if (!names)
        return CDR_NO_MEMORY(parser->error, "reading a save");
    for (uint32_t kind = 0; kind <= CDR_SAVE_LAST_CELL_KIND; kind++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < image->cell_count; i++) {
            if (cells[i].kind == (cdr_cell_kind)kind)
                names[count++] = cells[i].name;
        }
        CDR_TRY(image_check_unique(parser, (const void *)names, count, sizeof *names,
            "cells of one kind"));
    }
    return CADRE_OK;
}

#define IMAGE_FIRST_BLOCK 4096U

static cadre_status image_refuse_short(uint64_t size, uint64_t claimed, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the save is truncated: it has %llu of %llu bytes",
        (unsigned long long)size, (unsigned long long)claimed);
}

/* `size` is how many bytes there are, which may be fewer than a header's. */
static cadre_status image_check_header(const unsigned char *bytes, size_t size, uint64_t *claimed,
    cadre_error *error)
{
    if (size != 0 && memcmp(bytes, CDR_SAVE_MAGIC, CDR_MIN(size, CDR_SAVE_MAGIC_SIZE)) != 0)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "it does not start as a cadre save does");
    if (size < CDR_SAVE_HEADER_SIZE)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the save is truncated: it ends inside its header, after %u bytes", (unsigned)size);
    if (cdr_low_bytes(cdr_checksum_of(bytes, CDR_SAVE_CHECK_AT), 4) !=
        cdr_read_unsigned(bytes + CDR_SAVE_CHECK_AT, 4))
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the checksum of the save's header is wrong");

    const uint32_t version = (uint32_t)cdr_read_unsigned(bytes + CDR_SAVE_VERSION_AT, 4);
    if (version > CADRE_SAVE_VERSION)
        return CDR_FAIL(error, CADRE_ERROR_VERSION,
            "the save has the newer format version %u, and this library reads up to version %d",
            version, CADRE_SAVE_VERSION);
    *claimed = cdr_read_unsigned(bytes + CDR_SAVE_SIZE_AT, 8);
    if (version == 0 || *claimed < CDR_SAVE_HEADER_SIZE + CDR_SAVE_TRAILER_SIZE)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT,
            "the save's header has an impossible version or size");
    return CADRE_OK;
}

static cadre_status image_refuse_long(uint64_t claimed, cadre_error *error)
{
    return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "more bytes follow the %llu of the save",
        (unsigned long long)claimed);
}

static cadre_status image_parse(cdr_image *image, const unsigned char *bytes, size_t size,
    cadre_error *error)
{
    const size_t covered = size - CDR_SAVE_TRAILER_SIZE;
    image->size = size;
    image->version = (uint32_t)cdr_read_unsigned(bytes + CDR_SAVE_VERSION_AT, 4);
    image->checksum = cdr_read_unsigned(bytes + covered, CDR_SAVE_TRAILER_SIZE);
    if (cdr_checksum_of(bytes, covered) != image->checksum)
        return CDR_FAIL(error, CADRE_ERROR_CORRUPT, "the checksum of the save is wrong");
    image_parser parser = {image, bytes, bytes + CDR_SAVE_HEADER_SIZE, bytes + covered, error, 0};
    CDR_TRY(image_parse_types(&parser));
    CDR_TRY(image_parse_tables(&parser));
    CDR_TRY(image_parse_cells(&parser));
    if (parser.at != parser.end)
        return IMAGE_CORRUPT(&parser, "bytes are left over after the last cell");
    return CADRE_OK;
}

cadre_status cdr_image_open(cdr_image *image, const cadre_allocator *allocator, const void *bytes,
    size_t size, cadre_error *error)
{
    *image = (cdr_image){.arena.allocator = allocator};
    uint64_t claimed;
    CDR_TRY(image_check_header(bytes, size, &claimed, error));
    if (size < claimed)
        return image_refuse_short(size, claimed, error);
    if (size > claimed)
        return image_refuse_long(claimed, error);
    return image_parse(image, bytes, size, error);
}

/* Fills the image's block with one save. The block grows with the bytes that have arrived, or at
 * once to `expected`, which is known and not claimed. */
static cadre_status image_receive(cdr_image *image, const cadre_reader *reader, uint64_t expected,
    cadre_error *error)
{
    unsigned char header[CDR_SAVE_HEADER_SIZE];
    size_t size = reader->read(reader->context, header, sizeof header);
    if (size > sizeof header)
        return CDR_FAIL(error, CADRE_ERROR_IO, "the reader gave more bytes than it was asked for");
    uint64_t claimed;
    CDR_TRY(image_check_header(header, size, &claimed, error));

    while (size < claimed) {
        const uint64_t doubled = CDR_MAX((uint64_t)size * 2, IMAGE_FIRST_BLOCK);
        const uint64_t wanted = CDR_MIN(expected > size ? expected : doubled, claimed);
        unsigned char *const block = wanted > SIZE_MAX / 2
                                         ? NULL
                                         : cdr_resize(image->arena.allocator, image->block,
                                               image->block_size, (size_t)wanted, CDR_ALIGNMENT);
        if (!block)
            return CDR_NO_MEMORY(error, "reading a save");
        if (!image->block)
            memcpy(block, header, sizeof header);
        image->block = block;
        image->block_size = (size_t)wanted;

        const size_t asked = image->block_size - size;
        const size_t given = reader->read(reader->context, block + size, asked);
        if (given > asked)
            return CDR_FAIL(error, CADRE_ERROR_IO,
                "the reader gave more bytes than it was asked for");
        size += given;
        if (given < asked)
            return image_refuse_short(size, claimed, error);
    }
    return CADRE_OK;
}

cadre_status cdr_image_read(cdr_image *image, const cadre_allocator *allocator,
    const cadre_reader *reader, cadre_error *error)
{
    *image = (cdr_image){.arena.allocator = allocator};
    CDR_TRY(image_receive(image, reader, 0, error));
    return image_parse(image, image->block, image->block_size, error);
}

cadre_status cdr_image_read_file(cdr_image *image, const cadre_allocator *allocator,
    const char *path, cadre_error *error)
{
    *image = (cdr_image){.arena.allocator = allocator};
    cdr_file *file;
    CDR_TRY(cdr_file_open(allocator, path, &file, error));
    const cadre_reader reader = cdr_file_reader(file);
    /* One byte more, so that a truncated file shows itself before the block doubles. */
    cadre_status status = image_receive(image, &reader, cdr_file_size(file) + 1, error);
    unsigned char extra;
    if (status == CADRE_OK && cdr_file_read(file, &extra, 1) != 0)
        status = image_refuse_long(image->block_size, error);
    const cadre_status failure = cdr_file_status(file, error);
    cdr_file_close(file);
    CDR_TRY(failure);

    if (status == CADRE_OK)
        status = image_parse(image, image->block, image->block_size, error);
    if (status != CADRE_OK)
        cdr_error_prefix(error, "cannot read '%.300s': ", path);
    return status;
}

void cdr_image_close(cdr_image *image)
{
    cdr_release(image->arena.allocator, image->block, image->block_size, CDR_ALIGNMENT);
    cdr_arena_free(&image->arena);
}
