/* Going through the matches of a query and reading one field of each, a turn at a time. */
#ifndef CDR_INSPECTOR_SCAN_H
#define CDR_INSPECTOR_SCAN_H

#include "requests.h"

/* The archetype or family that a query is on, as a handle of the request's `home`. A recording has
 * no families, so a past tick borrows those of the present. Each turn begins with this. */
bool cdr_query_subject(cdr_request *request, const char *query, cadre_archetype *subject);

/* A family's member, or for 0 an archetype itself; null past the last. */
cadre_archetype cdr_subject_member(const cdr_request *request, cadre_archetype subject,
    uint32_t member);

/* A query's matches in one member, as bits by slot. They last until the next are asked for. */
typedef struct cdr_match_bits {
    const uint64_t *words;
    size_t count;
} cdr_match_bits;

bool cdr_match_member(cdr_request *request, const char *query, cadre_archetype archetype,
    uint32_t member, cdr_match_bits *bits);

bool cdr_count_matches(cdr_request *request, const char *query, cadre_archetype subject,
    uint64_t *count);

static inline uint32_t cdr_count_bits(uint64_t word)
{
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (uint32_t)(word * UINT64_C(0x0101010101010101) >> 56);
}

/* Stores the slots of a word's bits, and gives how many. */
uint32_t cdr_list_bits(uint64_t word, size_t index, uint32_t slots[64]);

/* Where a scan has come to. Zero is its start. It holds nothing of the world, which may tick. */
typedef struct cdr_scan {
    uint32_t member;
    size_t word;
} cdr_scan;

/* Either callback may refuse the request, and then gives false. */
typedef struct cdr_scan_visitor {
    /* Before the first matches of a member, and again in each turn. */
    bool (*enter)(cdr_request *request, void *context, cadre_archetype archetype, uint32_t member);
    bool (*visit)(cdr_request *request, void *context, const uint32_t *slots, uint32_t count);
    void *context;
} cdr_scan_visitor;

/* True at the end. Otherwise it has refused the request, or has run out of time and set `again`. */
bool cdr_scan_on(cdr_request *request, cdr_scan *scan, const char *query,
    const cdr_scan_visitor *visitor);

/* Reads one field of many entities of an archetype, within one turn. */
typedef struct cdr_gauge {
    cadre_world *world;
    cdr_field field;     /* with no `desc` if the archetype lacks it */
    cadre_column column; /* with no `present` if it has no arrays */
    /* The part and its place in any value, unless the path goes through a list. */
    bool fixed;
    const cadre_type *type;
    uint32_t count;
    size_t offset;
} cdr_gauge;

/* A field that the archetype lacks reads as absent. */
bool cdr_gauge_open(cdr_request *request, cadre_archetype archetype, const char *text,
    cdr_gauge *gauge);

/* Refuses a field that no member has; else opens it in the first that does. */
bool cdr_gauge_open_any(cdr_request *request, cadre_archetype subject, const char *text,
    cdr_gauge *gauge);

/* A part that is read. A tag reads as a bool. */
typedef struct cdr_reading {
    const cadre_type *type; /* NULL if it is absent */
    const void *data;
    uint32_t count;
} cdr_reading;

cdr_reading cdr_gauge_read_slowly(const cdr_gauge *gauge, uint32_t slot);

static inline cdr_reading cdr_gauge_read(const cdr_gauge *gauge, uint32_t slot)
{
    if (!gauge->fixed || !gauge->column.values)
        return cdr_gauge_read_slowly(gauge, slot);
    if (!(gauge->column.present[slot / 64] >> slot % 64 & 1))
        return (cdr_reading){0};
    return (cdr_reading){gauge->type,
        (const unsigned char *)gauge->column.values + (size_t)slot * gauge->field.desc->type->size +
            gauge->offset,
        gauge->count};
}

/* Whether it is one bool, integer, float or enum. */
static inline bool cdr_is_number(const cadre_type *type, uint32_t count)
{
    return count == 0 && type->kind >= CADRE_TYPE_BOOL && type->kind <= CADRE_TYPE_ENUM &&
           type->kind != CADRE_TYPE_CHAR;
}

static inline bool cdr_is_text(const cadre_type *type)
{
    return type->kind == CADRE_TYPE_STRING || type->kind == CADRE_TYPE_CHAR ||
           type->kind == CADRE_TYPE_PREFAB ||
           (type->kind == CADRE_TYPE_LIST && type->element->kind == CADRE_TYPE_CHAR);
}

/* An integer, a bool or an enum, widened by its sign. Of a reference: its slot, or its id. */
uint64_t cdr_reading_bits(const cdr_reading *reading);

double cdr_reading_widened(const cdr_reading *reading);

/* Of a number, or as cdr_reading_bits. */
static inline double cdr_reading_number(const cdr_reading *reading)
{
    if (reading->type->kind != CADRE_TYPE_FLOAT || reading->type->size != sizeof(float))
        return cdr_reading_widened(reading);
    float number;
    memcpy(&number, reading->data, sizeof number);
    return (double)number;
}

/* Of text: its first bytes, at most `most`, up to any zero. */
size_t cdr_reading_text(const cdr_reading *reading, size_t most, const char **text);

#endif
