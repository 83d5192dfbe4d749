/* Values from text. What has no parts is read by the row of its kind. The text may name fields in
 * any order, so it leads the way and not a walk.
 *
 * Each function fills zeroed memory, and leaves a valid value there even when it fails. So a
 * failure is undone by one drop of the whole. */
#include "types/path.h"
#include "types/value.h"

typedef struct parse_job {
    cdr_scanner scanner;
    CDR_ARRAY(bool) named; /* for each field of each struct that is open, whether the text had it */
    uint32_t depth;
} parse_job;

#define PARSE_NO_MEMORY(job) CDR_NO_MEMORY((job)->scanner.error, "parsing a value")

static cadre_status parse_value(parse_job *job, const cadre_type *type, void *value);
static cadre_status parse_part(parse_job *job, cadre_part part);

/* Takes the comma after a field or an item, which only the last may lack. */
static cadre_status parse_comma(cdr_scanner *scanner, char closing)
{
    if (cdr_scan_mark(scanner, ',') || cdr_scan_peek(scanner) == closing)
        return CADRE_OK;
    return CDR_SCAN_EXPECTED(scanner, closing == '}' ? "',' or '}'" : "',' or ']'");
}

static cadre_status parse_fields(parse_job *job, const cadre_type *type, void *value)
{
    cdr_scanner *const scanner = &job->scanner;
    if (!cdr_scan_mark(scanner, '{'))
        return CDR_SCAN_EXPECTED(scanner, "'{'");
    const uint32_t first = job->named.count;
    for (uint32_t i = 0; i < type->field_count; i++) {
        if (!CDR_PUSH(scanner->allocator, &job->named, false))
            return PARSE_NO_MEMORY(job);
    }
    while (!cdr_scan_mark(scanner, '}')) {
        const cadre_field *field;
        CDR_TRY(cdr_scan_field(scanner, type, &field));
        bool *const named = &job->named.items[first + (size_t)(field - type->fields)];
        if (*named)
            return CDR_SCAN_FAIL(scanner, CADRE_ERROR_SYNTAX, "the field '%s' of %s is given twice",
                field->name, type->name);
        *named = true;
        if (!cdr_scan_mark(scanner, ':'))
            return CDR_SCAN_EXPECTED(scanner, "':'");
        CDR_TRY(parse_part(job,
            (cadre_part){field->type, cdr_part_field(field, value, value).value, field->count}));
        CDR_TRY(parse_comma(scanner, '}'));
    }
    job->named.count = first;
    return CADRE_OK;
}

static cadre_status parse_array(parse_job *job, cadre_part array)
{
    cdr_scanner *const scanner = &job->scanner;
    size_t count = 0;
    if (array.type->kind == CADRE_TYPE_CHAR)
        return cdr_scan_quoted(scanner, array.data, array.count, &count);
    if (!cdr_scan_mark(scanner, '['))
        return CDR_SCAN_EXPECTED(scanner, "'['");
    for (; !cdr_scan_mark(scanner, ']'); count++) {
        if (count == array.count && *scanner->at != '\0')
            return CDR_SCAN_FAIL(scanner, CADRE_ERROR_LIMIT, "too many items: expected at most %u",
                array.count);
        if (count == array.count)
            return CDR_SCAN_EXPECTED(scanner, "']'");
        CDR_TRY(parse_value(job, array.type,
            (unsigned char *)array.data + count * array.type->size));
        CDR_TRY(parse_comma(scanner, ']'));
    }
    return CADRE_OK;
}

/* Adds zeroed items to a list, and gives the first; NULL without memory. `added` is not 0. */
static void *parse_extend(const parse_job *job, const cadre_type *type, void *list, size_t added)
{
    cadre_list head = cdr_list_head(list);
    if (added > UINT32_MAX - head.count)
        return NULL;
    const uint32_t count = head.count + (uint32_t)added;
    const uint32_t roomy = count + CDR_MIN(head.count, UINT32_MAX - count);
    if (count > head.capacity &&
        cadre_list_reserve(type, &head, roomy, job->scanner.allocator) != CADRE_OK)
        return NULL;
    void *const first = (unsigned char *)head.items + (size_t)head.count * type->element->size;
    head.count = count;
    memcpy(list, &head, sizeof head);
    return memset(first, 0, added * type->element->size);
}

static cadre_status parse_list(parse_job *job, const cadre_type *type, void *list)
{
    cdr_scanner *const scanner = &job->scanner;
    if (type->element->kind == CADRE_TYPE_CHAR) {
        cdr_scanner ahead = *scanner;
        size_t length;
        CDR_TRY(cdr_scan_quoted(&ahead, NULL, UINT32_MAX, &length));
        char *const chars = length != 0 ? parse_extend(job, type, list, length) : NULL;
        if (length != 0 && !chars)
            return PARSE_NO_MEMORY(job);
        return cdr_scan_quoted(scanner, chars, length, &length);
    }
    if (!cdr_scan_mark(scanner, '['))
        return CDR_SCAN_EXPECTED(scanner, "'['");
    while (!cdr_scan_mark(scanner, ']')) {
        void *const item = parse_extend(job, type, list, 1);
        if (!item)
            return PARSE_NO_MEMORY(job);
        CDR_TRY(parse_value(job, type->element, item));
        CDR_TRY(parse_comma(scanner, ']'));
    }
    return CADRE_OK;
}

static cdr_part parse_run_of(cadre_part part)
{
    return cdr_part_of(part.type, part.data, CDR_MAX(part.count, 1));
}

static size_t parse_size_of(cadre_part part)
{
    return parse_run_of(part).count * part.type->size;
}

/* Zeroed room for another such part; its data are NULL without memory. */
static cadre_part parse_make_room(const parse_job *job, cadre_part like)
{
    like.data =
        cdr_allocate_zeroed(job->scanner.allocator, parse_size_of(like), like.type->alignment);
    return like;
}

static void parse_free_room(const parse_job *job, cadre_part room)
{
    cdr_release(job->scanner.allocator, room.data, parse_size_of(room), room.type->alignment);
}

static bool parse_drop_run(void *context, cdr_part run)
{
    (void)context;
    cdr_part_drop(run);
    return true;
}

/* A field of a struct with hooks may be a handle, and naming one in a text does not acquire it. So
 * the fields make only a draft, which the drop hook never sees, and the copy hook makes the value.
 */
static cadre_status parse_hooked_struct(parse_job *job, const cadre_type *type, void *value)
{
    const cadre_part draft = parse_make_room(job, (cadre_part){type, NULL, 0});
    if (!draft.data)
        return PARSE_NO_MEMORY(job);
    cadre_status status = parse_fields(job, type, draft.data);
    if (status == CADRE_OK)
        status = cdr_value_copy_loose(type, value, draft.data, job->scanner.allocator,
            job->scanner.error);
    (void)cdr_walk_inside(type, draft.data, draft.data, parse_drop_run, NULL);
    parse_free_room(job, draft);
    return status;
}

static cadre_status parse_value(parse_job *job, const cadre_type *type, void *value)
{
    const cdr_type_kind *const kind = cdr_kind_of(type);
    if (kind->parse)
        return kind->parse(&job->scanner, type, value);
    /* No valid type is this deep, but one that holds a list of itself can be described. */
    if (job->depth == CADRE_MAX_DEPTH)
        return CDR_SCAN_FAIL(&job->scanner, CADRE_ERROR_LIMIT,
            "the value is nested more than %d levels deep", CADRE_MAX_DEPTH);
    job->depth++;
    if (kind->has_element)
        CDR_TRY(parse_list(job, type, value));
    else if (type->drop || type->copy)
        CDR_TRY(parse_hooked_struct(job, type, value));
    else
        CDR_TRY(parse_fields(job, type, value));
    job->depth--;
    return CADRE_OK;
}

static cadre_status parse_part(parse_job *job, cadre_part part)
{
    return part.count != 0 ? parse_array(job, part) : parse_value(job, part.type, part.data);
}

static void parse_swap(cadre_part a, cadre_part b)
{
    unsigned char *const left = a.data, *const right = b.data;
    for (size_t i = 0, size = parse_size_of(a); i < size; i++) {
        const unsigned char byte = left[i];
        left[i] = right[i];
        right[i] = byte;
    }
}

/* For the same reason, a struct with hooks is made anew when a part of it changes: it borrows the
 * fresh part for as long as its copy hook runs. */
static cadre_status parse_remake(parse_job *job, cadre_part hooked, cadre_part part,
    cadre_part fresh)
{
    const cadre_part remade = parse_make_room(job, hooked);
    if (!remade.data)
        return PARSE_NO_MEMORY(job);
    parse_swap(part, fresh);
    const cadre_status status = cdr_value_copy_loose(hooked.type, remade.data, hooked.data,
        job->scanner.allocator, job->scanner.error);
    parse_swap(part, fresh);
    if (status == CADRE_OK) {
        parse_swap(hooked, remade);
        cdr_part_drop(parse_run_of(remade));
    }
    parse_free_room(job, remade);
    return status;
}

cadre_status cadre_value_parse(const cadre_type *type, void *value, const char *path,
    const char *text, const cadre_allocator *allocator, cadre_error *error)
{
    if (!text || !cdr_allocator_is_whole(allocator))
        return CDR_FAIL(error, CADRE_ERROR_ARGUMENT, "%s",
            text ? CDR_HALF_ALLOCATOR : "the text is null");
    cadre_part part, hooked;
    CDR_TRY(cdr_path_find(type, value, path, &part, &hooked, error));
    parse_job job = {.scanner = {text, text, text, allocator, error}};
    const cadre_part fresh = parse_make_room(&job, part);
    if (!fresh.data)
        return PARSE_NO_MEMORY(&job);

    cadre_status status = parse_part(&job, fresh);
    if (status == CADRE_OK && cdr_scan_peek(&job.scanner) != '\0')
        status = CDR_SCAN_EXPECTED(&job.scanner, "the end");
    if (status == CADRE_OK && hooked.type)
        status = parse_remake(&job, hooked, part, fresh);
    else if (status == CADRE_OK)
        parse_swap(part, fresh);

    cdr_part_drop(parse_run_of(fresh));
    parse_free_room(&job, fresh);
    CDR_ARRAY_FREE(allocator, &job.named);
    return status;
}
