#include "common/threads.h"

#include "order.h"
#include "scan.h"

#include <math.h>

enum {
    KEPT_ORDERS = 2,
    TEXT_BYTES = 64,
    SMALL_COUNT = 4096 /* so many are sorted within a turn */
};

#define TOP_BIT (UINT64_C(1) << 63)

/* One making of an order. */
typedef struct draft {
    enum {
        UNBEGUN,
        GATHERING,
        SORTING
    } phase;
    cdr_scan scan;
    /* The sorting thread's while it runs. It allocates nothing. */
    byte_buffer items, spare, texts;
    bool descending;
    worker_thread sorter;
    atomic_bool sorted, cancelled;
    uint64_t revision, edits; /* the inspector's, at the start */
} draft;

typedef struct kept_order {
    byte_buffer key; /* all that it is an order of */
    uint64_t used;
    uint32_t waiters;
    draft next;
    uint64_t begun; /* drafts so far */
    /* The latest that was finished. */
    uint64_t number; /* among the drafts, from 1; 0 for none */
    byte_buffer items;
    uint64_t revision, edits;
} kept_order;

struct cdr_orders {
    kept_order kept[KEPT_ORDERS];
    uint64_t uses;
};

/* The job of a request that waits. It keeps its order from being replaced. */
typedef struct waiter {
    kept_order *order;
    uint64_t least; /* the number of the first draft that will do */
} waiter;

/* ---- Sorting ---- */

static inline bool precedes(const draft *made, const cdr_ranked *a, const cdr_ranked *b)
{
    if (a->missing != b->missing)
        return b->missing;
    if (a->key != b->key || a->rest == b->rest)
        return a->key < b->key;
    const char *const texts = (const char *)made->texts.data;
    const int order = strcmp(texts + a->rest, texts + b->rest);
    return made->descending ? order > 0 : order < 0;
}

static void merge(const draft *made, const cdr_ranked *left, const cdr_ranked *middle,
    const cdr_ranked *end, cdr_ranked *to)
{
    const cdr_ranked *right = middle;
    while (left < middle && right < end)
        *to++ = precedes(made, right, left) ? *right++ : *left++;
    memcpy(to, left, (size_t)(middle - left) * sizeof *to);
    memcpy(to + (middle - left), right, (size_t)(end - right) * sizeof *to);
}

/* Not qsort: this is stable, takes a context, allocates nothing and can be cancelled. */
static void sort(void *argument)
{
    draft *const made = argument;
    const size_t count = made->items.size / sizeof(cdr_ranked);
    for (size_t run = 1; run < count && !atomic_load(&made->cancelled); run *= 2) {
        const byte_buffer source = made->items;
        const cdr_ranked *const from = (const void *)source.data;
        cdr_ranked *const to = (void *)made->spare.data;
        for (size_t at = 0; at < count; at += 2 * run) {
            const size_t left = count - at;
            merge(made, from + at, from + at + (left < run ? left : run),
                from + at + (left < 2 * run ? left : 2 * run), to + at);
        }
        made->items = made->spare;
        made->spare = source;
    }
    atomic_store(&made->sorted, true);
}

/* ---- Gathering ---- */

typedef struct gathering {
    draft *made;
    const char *field;
    cadre_archetype archetype;
    uint16_t member;
    cdr_gauge gauge;
} gathering;

static bool can_sort(const cadre_type *type, uint32_t count)
{
    return type->kind == CADRE_TYPE_CHAR || cdr_is_number(type, count) ||
           (count == 0 && (cdr_is_text(type) || cdr_is_strong(type) || cdr_is_weak(type)));
}

static void rank_text(draft *made, const cdr_reading *reading, cdr_ranked *item)
{
    const char *text;
    const size_t length = cdr_reading_text(reading, TEXT_BYTES, &text);
    for (size_t i = 0; i < sizeof item->key; i++)
        item->key = item->key << 8 | (i < length ? (unsigned char)text[i] : 0);
    if (length <= sizeof item->key || made->texts.size > UINT32_MAX)
        return;
    item->rest = (uint32_t)made->texts.size;
    buffer_put(&made->texts, text + sizeof item->key, length - sizeof item->key);
    buffer_put_text(&made->texts, "");
}

static void rank(draft *made, const cdr_reading *reading, cdr_ranked *item)
{
    item->missing = !reading->type || !can_sort(reading->type, reading->count);
    if (item->missing)
        return;
    if (reading->type->kind == CADRE_TYPE_FLOAT) {
        const double number = cdr_reading_number(reading) + 0.0; /* -0 ties with 0 */
        item->missing = isnan(number);
        if (item->missing)
            return;
        memcpy(&item->key, &number, sizeof number);
        item->key = item->key & TOP_BIT ? ~item->key : item->key | TOP_BIT;
    } else if (cdr_is_text(reading->type)) {
        rank_text(made, reading, item);
    } else {
        item->key = cdr_reading_bits(reading) ^ (cdr_is_signed(reading->type) ? TOP_BIT : 0);
    }
    if (made->descending)
        item->key = ~item->key;
}

static bool enter(cdr_request *request, void *context, cadre_archetype archetype, uint32_t member)
{
    gathering *const all = context;
    all->archetype = archetype;
    all->member = (uint16_t)member;
    return cdr_gauge_open(request, archetype, all->field, &all->gauge);
}

static bool gather(cdr_request *request, void *context, const uint32_t *slots, uint32_t count)
{
    const gathering *const all = context;
    cdr_ranked *const items = buffer_extend(&all->made->items, count * sizeof *items);
    for (uint32_t i = 0; items && i < count; i++) {
        items[i] = (cdr_ranked){.weak = cadre_identity(request->world, all->archetype, slots[i]),
            .member = all->member};
        const cdr_reading reading = cdr_gauge_read(&all->gauge, slots[i]);
        rank(all->made, &reading, &items[i]);
    }
    return items && !all->made->texts.failed;
}

static void discard(draft *made)
{
    atomic_store(&made->cancelled, true);
    worker_join(&made->sorter);
    buffer_free(&made->items);
    buffer_free(&made->spare);
    buffer_free(&made->texts);
    made->phase = UNBEGUN;
}

static bool begin(cdr_request *request, kept_order *order, uint64_t count, bool descending)
{
    const cadre_inspector *const inspector = request->inspector;
    const byte_buffer empty = {.allocator = &inspector->allocator};
    order->next = (draft){.phase = GATHERING,
        .items = empty,
        .spare = empty,
        .texts = empty,
        .descending = descending,
        .revision = inspector->revision,
        .edits = inspector->edits};
    order->begun++;
    buffer_put_text(&order->next.texts, "");
    /* With some to spare, since the world may grow meanwhile. */
    return count < SIZE_MAX / 64 &&
           buffer_reserve(&order->next.items, (size_t)(count + count / 16) * sizeof(cdr_ranked));
}

/* Does a turn's work on the draft. False if it failed. */
static bool advance(cdr_request *request, kept_order *order, const char *query, const char *field)
{
    draft *const made = &order->next;
    /* Where the poll is waiting anyway, there is no tick to hold up. */
    const cadre_inspector *const inspector = request->inspector;
    const bool leisure = inspector->paused && inspector->steps == 0 && !inspector->options.no_wait;
    if (made->phase == GATHERING) {
        gathering all = {.made = made, .field = field};
        if (!cdr_scan_on(request, &made->scan, query, &(cdr_scan_visitor){enter, gather, &all}))
            return request->again;
        if (!buffer_extend(&made->spare, made->items.size))
            return false;
        made->phase = SORTING;
        if (leisure || made->items.size <= SMALL_COUNT * sizeof(cdr_ranked) ||
            !worker_start(&made->sorter, sort, made))
            sort(made);
    }
    if (!leisure && !atomic_load(&made->sorted))
        return true;
    worker_join(&made->sorter);
    const byte_buffer former = order->items;
    order->items = made->items;
    made->items = former;
    order->number = order->begun;
    order->revision = made->revision;
    order->edits = made->edits;
    discard(made);
    return true;
}

/* ---- Keeping ---- */

static void forget(kept_order *order)
{
    discard(&order->next);
    buffer_free(&order->items);
    buffer_free(&order->key);
    order->number = 0;
}

void cdr_orders_free(cadre_inspector *inspector)
{
    for (size_t i = 0; inspector->orders && i < KEPT_ORDERS; i++)
        forget(&inspector->orders->kept[i]);
    cadre_unstable_release(&inspector->allocator, inspector->orders, sizeof *inspector->orders);
    inspector->orders = NULL;
}

/* The order that is kept under `key`, or a place for it; NULL while others wait for all places. It
 * takes the key. */
static kept_order *find_place(cdr_orders *orders, byte_buffer *key)
{
    kept_order *place = NULL;
    for (kept_order *order = orders->kept; order < orders->kept + KEPT_ORDERS; order++) {
        if (order->key.size == key->size && memcmp(order->key.data, key->data, key->size) == 0) {
            buffer_free(key);
            return order;
        }
        if (order->waiters == 0 && (!place || order->used < place->used))
            place = order;
    }
    if (place) {
        forget(place);
        place->key = *key;
    } else {
        buffer_free(key);
    }
    return place;
}

static void end_waiting(cadre_inspector *inspector, void *job)
{
    ((waiter *)job)->order->waiters--;
    cadre_unstable_release(&inspector->allocator, job, sizeof(waiter));
}

static bool start_waiting(cdr_request *request, const char *query, const char *field,
    bool descending)
{
    cadre_inspector *const inspector = request->inspector;
    if (!inspector->orders)
        inspector->orders = cdr_request_allocate(request, sizeof *inspector->orders);
    byte_buffer key = {.allocator = &inspector->allocator};
    buffer_put_varint(&key, request->epoch);
    buffer_put_varint(&key, request->past ? request->tick + 1 : 0);
    buffer_put_varint(&key, descending);
    buffer_put_text(&key, query);
    buffer_put_text(&key, field);
    if (!inspector->orders || key.failed) {
        buffer_free(&key);
        return false;
    }
    kept_order *const order = find_place(inspector->orders, &key);
    request->again = !order;
    waiter *const job = order ? cdr_request_allocate(request, sizeof *job) : NULL;
    if (!job)
        return false;
    order->used = ++inspector->orders->uses;
    order->waiters++;
    job->order = order;
    request->job = job;
    request->end_job = end_waiting;
    return true;
}

bool cdr_rank(cdr_request *request, const char *query, const char *field, bool descending,
    bool fresh, cdr_ranking *ranking)
{
    const cadre_inspector *const inspector = request->inspector;
    cadre_archetype subject;
    cdr_gauge gauge;
    uint64_t count;
    if (!cdr_query_subject(request, query, &subject) ||
        !cdr_gauge_open_any(request, subject, field, &gauge) ||
        !cdr_count_matches(request, query, subject, &count))
        return false;
    if (gauge.type && !can_sort(gauge.type, gauge.count)) {
        cdr_refuse(request, CADRE_ERROR_ARGUMENT,
            "cannot sort by %.200s as a whole; name a number or a text in it", field);
        return false;
    }
    const bool first_turn = !request->job;
    if (first_turn && !start_waiting(request, query, field, descending))
        return false;
    waiter *const job = request->job;
    kept_order *const order = job->order;
    /* A small order is always made anew, and whoever edits expects to see the result. */
    if (first_turn && !request->past &&
        (fresh || count <= SMALL_COUNT || order->edits != inspector->edits))
        job->least = order->begun + 1;

    const bool wanted = order->number == 0 || order->number < job->least;
    if (wanted || (!request->past && order->revision != inspector->revision)) {
        const bool begun = order->next.phase != UNBEGUN || begin(request, order, count, descending);
        if (!begun || !advance(request, order, query, field)) {
            discard(&order->next);
            return false;
        }
    }
    request->again = order->number == 0 || order->number < job->least;
    *ranking =
        (cdr_ranking){(const void *)order->items.data, order->items.size / sizeof(cdr_ranked),
            !request->past && order->revision != inspector->revision};
    return !request->again;
}
