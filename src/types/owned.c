/* The owned string and the owned list. A text or an item that is added may lie in the block that
 * grows to take it, so it is found again by its offset. */
#include "types/value.h"

/* Lies just before the items, so that a value can be grown and freed without a world. */
typedef struct owned_header {
    cadre_allocator allocator;
    size_t bytes, alignment;
} owned_header;

static size_t owned_lead(size_t alignment)
{
    return cdr_round_up(sizeof(owned_header), alignment);
}

void cdr_owned_release(void *items)
{
    if (!items)
        return;
    const owned_header header = ((const owned_header *)items)[-1];
    cdr_release(&header.allocator, (unsigned char *)items - owned_lead(header.alignment),
        header.bytes, header.alignment);
}

/* The items at their new size, or NULL. */
static void *owned_resize(void *items, size_t bytes, size_t alignment,
    const cadre_allocator *allocator)
{
    owned_header header = {.alignment = CDR_MAX(alignment, CDR_ALIGNMENT)};
    if (items)
        header = ((const owned_header *)items)[-1];
    else if (allocator)
        header.allocator = *allocator;
    const size_t lead = owned_lead(header.alignment);
    if (bytes > SIZE_MAX - lead)
        return NULL;
    unsigned char *const block = cdr_resize(&header.allocator,
        items ? (unsigned char *)items - lead : NULL, header.bytes, lead + bytes, header.alignment);
    if (!block)
        return NULL;
    header.bytes = lead + bytes;
    memcpy(block + lead - sizeof header, &header, sizeof header);
    return block + lead;
}

static uint32_t owned_grown(uint32_t capacity, uint32_t needed)
{
    const uint32_t doubled = capacity < UINT32_MAX / 2 ? capacity * 2 : needed;
    return CDR_MAX(doubled, needed);
}

/* How far into the first `bytes` of `items` a pointer lies, or SIZE_MAX. */
static size_t owned_offset(const void *items, size_t bytes, const void *pointer)
{
    const uintptr_t offset = (uintptr_t)pointer - (uintptr_t)items;
    return items && offset < bytes ? (size_t)offset : SIZE_MAX;
}

cadre_status cadre_string_reserve(cadre_string *string, uint32_t length,
    const cadre_allocator *allocator)
{
    if (!string || !cdr_allocator_is_whole(allocator))
        return CADRE_ERROR_ARGUMENT;
    if (string->text && length <= string->capacity)
        return CADRE_OK;
    if (length == UINT32_MAX)
        return CADRE_ERROR_LIMIT;
    char *const text = owned_resize(string->text, (size_t)length + 1, 1, allocator);
    if (!text)
        return CADRE_ERROR_MEMORY;
    text[string->length] = '\0';
    string->text = text;
    string->capacity = length;
    return CADRE_OK;
}

/* Keeps the first `kept` bytes, and puts `text` after them. */
static cadre_status owned_splice(cadre_string *string, uint32_t kept, const char *text)
{
    const size_t added = strlen(text);
    if (added >= UINT32_MAX - kept)
        return CADRE_ERROR_LIMIT;
    const uint32_t length = kept + (uint32_t)added;
    if (length > string->capacity) {
        const size_t inside = owned_offset(string->text, (size_t)string->length + 1, text);
        const cadre_status status =
            cadre_string_reserve(string, owned_grown(string->capacity, length), NULL);
        if (status != CADRE_OK)
            return status;
        text = inside == SIZE_MAX ? text : string->text + inside;
    }
    if (string->text) {
        memmove(string->text + kept, text, added);
        string->text[length] = '\0';
        string->length = length;
    }
    return CADRE_OK;
}

cadre_status cadre_string_set(cadre_string *string, const char *text)
{
    return string && text ? owned_splice(string, 0, text) : CADRE_ERROR_ARGUMENT;
}

cadre_status cadre_string_append(cadre_string *string, const char *text)
{
    return string && text ? owned_splice(string, string->length, text) : CADRE_ERROR_ARGUMENT;
}

const char *cadre_string_text(const cadre_string *string)
{
    return string && string->text ? string->text : "";
}

void cadre_string_drop(cadre_string *string)
{
    if (!string)
        return;
    cdr_owned_release(string->text);
    *string = (cadre_string){0};
}

static bool owned_is_list(const cadre_type *type)
{
    return type && type->kind == CADRE_TYPE_LIST && type->element;
}

cadre_status cadre_list_reserve(const cadre_type *type, void *list, uint32_t capacity,
    const cadre_allocator *allocator)
{
    if (!owned_is_list(type) || !list || !cdr_allocator_is_whole(allocator))
        return CADRE_ERROR_ARGUMENT;
    cadre_list head = cdr_list_head(list);
    if (capacity <= head.capacity)
        return CADRE_OK;
    head.items = owned_resize(head.items, cdr_bytes(capacity, type->element->size),
        type->element->alignment, allocator);
    if (!head.items)
        return CADRE_ERROR_MEMORY;
    head.capacity = capacity;
    memcpy(list, &head, sizeof head);
    return CADRE_OK;
}

static cadre_status owned_push(const cadre_type *type, void *list, const void *item)
{
    const size_t size = type->element->size;
    cadre_list head = cdr_list_head(list);
    if (head.count == UINT32_MAX)
        return CADRE_ERROR_LIMIT;
    if (head.count == head.capacity) {
        const size_t inside = owned_offset(head.items, head.count * size, item);
        const uint32_t capacity = owned_grown(head.capacity, CDR_MAX(head.count + 1, 4));
        const cadre_status status = cadre_list_reserve(type, list, capacity, NULL);
        if (status != CADRE_OK)
            return status;
        head = cdr_list_head(list);
        item = inside == SIZE_MAX ? item : (unsigned char *)head.items + inside;
    }
    memcpy((unsigned char *)head.items + head.count * size, item, size);
    head.count++;
    memcpy(list, &head, sizeof head);
    return CADRE_OK;
}

cadre_status cadre_list_push(const cadre_type *type, void *list, const void *item)
{
    if (!owned_is_list(type) || !item)
        return CADRE_ERROR_ARGUMENT;
    const cadre_status status = list ? owned_push(type, list, item) : CADRE_ERROR_ARGUMENT;
    if (status != CADRE_OK)
        cadre_value_discard(type->element, item, 1);
    return status;
}

cadre_status cadre_list_erase(const cadre_type *type, void *list, uint32_t index)
{
    if (!owned_is_list(type) || !list || index >= cdr_list_head(list).count)
        return CADRE_ERROR_ARGUMENT;
    cadre_list head = cdr_list_head(list);
    const size_t size = type->element->size;
    unsigned char *const item = (unsigned char *)head.items + index * size;
    cadre_value_drop(type->element, item);
    head.count--;
    memmove(item, item + size, (head.count - index) * size);
    memcpy(list, &head, sizeof head);
    return CADRE_OK;
}
