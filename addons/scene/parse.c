/* From libyaml's events to nodes. The items of what is still open wait on a stack, and move to the
 * arena together when it closes. Limits are checked at each event, before libyaml reads far on. */
#include "document.h"
#include "hints.h"

#include <yaml.h>

/* A mapping of more keys than this is searched for repeats with a table. */
#define FEW_KEYS 16

/* A node with its size and depth once aliases are expanded. */
typedef struct measured {
    scene_node node;
    uint64_t weight;
    uint32_t height;
} measured;

typedef struct open_node {
    measured is;
    size_t first; /* on the stack */
    const char *anchor;
} open_node;

typedef struct parsing {
    scene_documents *documents;
    scene_errors *errors;
    uint16_t file;
    byte_buffer stack, anchored;
    scene_table anchors, keys;
    open_node open[SCENE_MAX_NESTING + 1]; /* the first stands for the stream */
    uint32_t depth;
} parsing;

/* Nodes are filled where they lie: copying one that was just built stalls the processor. */
static void place_at(const parsing *job, scene_node *node, yaml_mark_t mark, uint8_t kind)
{
    node->line = (uint32_t)mark.line + 1;
    node->column = (uint32_t)mark.column + 1;
    node->file = job->file;
    node->kind = kind;
}

/* For a message. */
static scene_node node_at(const parsing *job, yaml_mark_t mark)
{
    scene_node node = {.text = ""};
    place_at(job, &node, mark, SCENE_SCALAR);
    return node;
}

static scene_node *stacked(const parsing *job, size_t index)
{
    return (scene_node *)(void *)job->stack.data + index;
}

static size_t stack_height(const parsing *job)
{
    return job->stack.size / sizeof(scene_node);
}

/* Room on the stack for one more item of what is open, or NULL. */
static inline scene_node *push(parsing *job, uint64_t weight, uint32_t height)
{
    measured *const holder = &job->open[job->depth].is;
    holder->weight += weight;
    holder->height = height < holder->height ? holder->height : height + 1;
    scene_node *const place = buffer_extend(&job->stack, sizeof *place);
    if (!place)
        scene_starve(job->errors);
    return place;
}

static bool set_anchor(parsing *job, const char *anchor, const measured *item)
{
    scene_entry *const entry = scene_table_put(&job->anchors, 0, anchor, strlen(anchor));
    if (!entry || !buffer_put(&job->anchored, item, sizeof *item))
        return scene_starve(job->errors);
    entry->value = (uint32_t)(job->anchored.size / sizeof *item - 1);
    return true;
}

/* Copies an event's anchor, which may be NULL. */
static bool keep_anchor(parsing *job, const yaml_char_t *anchor, const char **copy)
{
    const char *const text = (const char *)anchor;
    *copy = text ? scene_arena_text(&job->documents->arena, text, strlen(text)) : NULL;
    return !text || *copy || scene_starve(job->errors);
}

/* The schema gives the types, so a tag can say nothing true that is new. */
static void check_tag(parsing *job, scene_node node, const yaml_char_t *tag)
{
    static const char *const harmless[] = {"!", YAML_STR_TAG, YAML_INT_TAG, YAML_FLOAT_TAG,
        YAML_BOOL_TAG, YAML_NULL_TAG, YAML_SEQ_TAG, YAML_MAP_TAG};
    for (size_t i = 0; i < sizeof harmless / sizeof *harmless; i++) {
        if (strcmp((const char *)tag, harmless[i]) == 0)
            return;
    }
    scene_fail(job->errors, &node, CADRE_ERROR_SYNTAX,
        "scenes have no tag '%.80s'; text that begins with '!' needs quotes", (const char *)tag);
}

static bool on_scalar(parsing *job, const yaml_event_t *event)
{
    const char *const text = (const char *)event->data.scalar.value;
    const yaml_char_t *const tag = event->data.scalar.tag;
    const size_t length = event->data.scalar.length;
    const uint64_t weight = 1 + length / 16;
    scene_node *const node = push(job, weight, 0);
    char *const copy = scene_arena_take(&job->documents->arena, length + 1, 1);
    if (!node || !copy)
        return scene_starve(job->errors);
    place_at(job, node, event->start_mark, SCENE_SCALAR);
    node->flags = 0;
    node->text = memcpy(copy, text, length);
    node->count = (uint32_t)length;
    copy[length] = '\0';
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        node->flags = memchr(text, '\0', length) ? SCENE_HAS_NUL : 0;
    else if (!tag || strcmp((const char *)tag, YAML_STR_TAG) != 0)
        node->flags = SCENE_PLAIN;
    if (tag)
        check_tag(job, *node, tag);
    const char *anchor;
    return keep_anchor(job, event->data.scalar.anchor, &anchor) &&
           (!anchor || set_anchor(job, anchor, &(measured){*node, weight, 0}));
}

static bool refuse_depth(const parsing *job, scene_node where)
{
    return scene_fail(job->errors, &where, CADRE_ERROR_LIMIT,
        "this is nested more than %u levels deep", SCENE_MAX_NESTING);
}

static bool refuse_alias(const parsing *job, scene_node name)
{
    for (uint32_t i = 1; i <= job->depth; i++) {
        if (job->open[i].anchor && scene_is(&name, job->open[i].anchor))
            return scene_fail(job->errors, &name, CADRE_ERROR_CYCLE,
                "the alias %s lies inside its own anchor", scene_show(&name).text);
    }
    scene_nearest nearest = scene_nearest_to(job->errors, &name);
    for (uint32_t i = 0; i < job->anchors.count; i++) {
        if (!scene_offer(&nearest, job->anchors.entries[i].text))
            break;
    }
    return scene_fail(job->errors, &name, CADRE_ERROR_UNKNOWN, "no anchor %s comes before this%s",
        scene_show(&name).text, scene_suggest(&nearest).text);
}

static bool on_alias(parsing *job, const yaml_event_t *event)
{
    scene_node name = node_at(job, event->start_mark);
    name.text = (const char *)event->data.alias.anchor;
    name.count = (uint32_t)strlen(name.text);
    const uint32_t index = scene_table_get(&job->anchors, 0, name.text, name.count);
    if (index == SCENE_NONE)
        return refuse_alias(job, name);
    const measured item = ((const measured *)(const void *)job->anchored.data)[index];
    job->documents->aliased += item.weight;
    if (job->documents->aliased > SCENE_MAX_ALIASED)
        return scene_fail(job->errors, &name, CADRE_ERROR_LIMIT,
            "aliases expand to more than %u values", (unsigned)SCENE_MAX_ALIASED);
    if (job->depth + item.height > SCENE_MAX_NESTING)
        return refuse_depth(job, name);
    scene_node *const node = push(job, item.weight, item.height);
    if (node) {
        *node = item.node;
        place_at(job, node, event->start_mark, item.node.kind);
    }
    return node != NULL;
}

static bool on_start(parsing *job, yaml_mark_t mark, uint8_t kind, const yaml_char_t *anchor,
    const yaml_char_t *tag)
{
    if (job->depth == SCENE_MAX_NESTING)
        return refuse_depth(job, node_at(job, mark));
    if (tag)
        check_tag(job, node_at(job, mark), tag);
    open_node *const opened = &job->open[++job->depth];
    place_at(job, &opened->is.node, mark, kind);
    opened->is.weight = opened->is.height = 1;
    opened->first = stack_height(job);
    return keep_anchor(job, anchor, &opened->anchor);
}

static bool is_merge(const scene_node *key)
{
    return key->count == 2 && key->flags & SCENE_PLAIN && scene_is(key, "<<");
}

/* Stacks the pairs that a merge key brings. They follow the mapping's own, which so win. */
static bool stack_merged(parsing *job, scene_node value)
{
    for (uint32_t i = 0; i < (value.kind == SCENE_LIST ? value.count : 1); i++) {
        scene_node *const source = scene_item_at(&value, i);
        if (source->kind != SCENE_MAPPING)
            scene_expected(job->errors, source, "a mapping to merge, such as '*anchor'");
        else if (!buffer_put(&job->stack, source->items, 2 * sizeof value * source->count))
            return scene_starve(job->errors);
    }
    return true;
}

/* The equal key among those that the mapping has so far; or NULL. `indexed` keys are in a table. */
static const scene_node *find_twin(parsing *job, const scene_node *mapping, const scene_node *key,
    bool indexed)
{
    if (indexed) {
        scene_entry *const entry = scene_table_put(&job->keys, 0, key->text, key->count);
        if (entry->value != SCENE_NONE)
            return scene_key_at(mapping, entry->value);
        entry->value = mapping->count;
        return NULL;
    }
    for (uint32_t i = 0; i < mapping->count; i++) {
        const scene_node *const other = scene_key_at(mapping, i);
        if (other->count == key->count && other->text[0] == key->text[0] &&
            memcmp(other->text, key->text, key->count) == 0)
            return other;
    }
    return NULL;
}

static bool close_mapping(parsing *job, scene_node *mapping, size_t first)
{
    const size_t own = stack_height(job);
    for (size_t i = first; i < own; i += 2) {
        if (is_merge(stacked(job, i)) && !stack_merged(job, *stacked(job, i + 1)))
            return false;
    }
    const size_t end = stack_height(job);
    const bool indexed = (end - first) / 2 > FEW_KEYS;
    mapping->items = scene_arena_take(&job->documents->arena, (end - first) * sizeof *mapping,
        _Alignof(scene_node));
    if (!mapping->items || (indexed && !scene_table_reserve(&job->keys, (end - first) / 2)))
        return scene_starve(job->errors);
    for (size_t i = first; i < end; i += 2) {
        scene_node *const key = stacked(job, i);
        if (key->kind != SCENE_SCALAR) {
            scene_expected(job->errors, key, "a name as the key");
            continue;
        }
        if (is_merge(key))
            continue;
        const scene_node *const twin = find_twin(job, mapping, key, indexed);
        if (!twin)
            memcpy(scene_key_at(mapping, mapping->count++), key, 2 * sizeof *key);
        else if (i < own)
            scene_fail(job->errors, key, CADRE_ERROR_DUPLICATE,
                "the key %s is given twice; the first is on line %u", scene_show(key).text,
                twin->line);
    }
    if (indexed)
        scene_table_free(&job->keys);
    return true;
}

static bool close_list(parsing *job, scene_node *list, size_t first)
{
    list->count = (uint32_t)(stack_height(job) - first);
    const size_t size = list->count * sizeof *list;
    list->items = scene_arena_take(&job->documents->arena, size, _Alignof(scene_node));
    if (list->items && size != 0)
        memcpy(list->items, stacked(job, first), size);
    return list->items || scene_starve(job->errors);
}

static bool on_end(parsing *job)
{
    const open_node *const closed = &job->open[job->depth--];
    scene_node made = {.kind = closed->is.node.kind};
    if (!(made.kind == SCENE_LIST ? close_list(job, &made, closed->first)
                                  : close_mapping(job, &made, closed->first)))
        return false;
    job->stack.size = closed->first * sizeof(scene_node);
    scene_node *const node = push(job, closed->is.weight, closed->is.height);
    if (!node)
        return false;
    *node = closed->is.node;
    node->items = made.items;
    node->count = made.count;
    return !closed->anchor || set_anchor(job, closed->anchor,
                                  &(measured){*node, closed->is.weight, closed->is.height});
}

static bool on_event(parsing *job, const yaml_event_t *event)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return on_scalar(job, event);
    case YAML_ALIAS_EVENT:
        return on_alias(job, event);
    case YAML_SEQUENCE_START_EVENT:
        return on_start(job, event->start_mark, SCENE_LIST, event->data.sequence_start.anchor,
            event->data.sequence_start.tag);
    case YAML_MAPPING_START_EVENT:
        return on_start(job, event->start_mark, SCENE_MAPPING, event->data.mapping_start.anchor,
            event->data.mapping_start.tag);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return on_end(job);
    default:
        return true;
    }
}

/* For bad bytes libyaml gives only an offset. */
static yaml_mark_t mark_of_bad_bytes(const yaml_parser_t *parser, const byte_buffer *bytes)
{
    const size_t unit = parser->encoding == YAML_UTF8_ENCODING ? 1 : 2;
    const size_t low = parser->encoding == YAML_UTF16BE_ENCODING;
    yaml_mark_t mark = {0};
    for (size_t i = 0; i + unit <= parser->problem_offset && i + unit <= bytes->size; i += unit) {
        const unsigned char byte = bytes->data[i + low];
        mark.line += byte == '\n';
        mark.column = byte == '\n' ? 0 : mark.column + (unit == 2 || (byte & 0xC0) != 0x80);
    }
    return mark;
}

static bool refuse_syntax(const parsing *job, const yaml_parser_t *parser, const byte_buffer *bytes)
{
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        return scene_starve(job->errors);
    const bool unreadable = parser->error == YAML_READER_ERROR;
    scene_node where =
        node_at(job, unreadable ? mark_of_bad_bytes(parser, bytes) : parser->problem_mark);
    const char *const hint = scene_syntax_hint(parser, bytes);
    if (parser->context)
        return scene_fail(job->errors, &where, CADRE_ERROR_SYNTAX, "%s, %s from line %u%s",
            parser->problem, parser->context, (unsigned)parser->context_mark.line + 1, hint);
    return scene_fail(job->errors, &where, CADRE_ERROR_SYNTAX, "%s%s", parser->problem, hint);
}

static bool parse_stream(parsing *job, yaml_parser_t *parser, const byte_buffer *bytes)
{
    for (bool ended = false; !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(parser, &event))
            return refuse_syntax(job, parser, bytes);
        ended = event.type == YAML_STREAM_END_EVENT;
        const bool good = on_event(job, &event);
        yaml_event_delete(&event);
        if (!good || job->errors->stopped)
            return false;
    }
    return true;
}

/* A stray `---` makes a blank document, which does not count. */
static bool take_root(const parsing *job, scene_node *root)
{
    bool found = false;
    for (size_t i = 0; i < stack_height(job); i++) {
        if (scene_is_blank(stacked(job, i)))
            continue;
        if (found)
            return scene_fail(job->errors, stacked(job, i), CADRE_ERROR_SYNTAX,
                "a scene is one document, but this is a second");
        *root = *stacked(job, i);
        found = true;
    }
    scene_node start = node_at(job, (yaml_mark_t){0});
    return found || scene_fail(job->errors, &start, CADRE_ERROR_SYNTAX,
                        "the file is empty; a scene with nothing in it is '{}'");
}

bool scene_parse(scene_documents *documents, const scene_files *files, uint32_t file,
    scene_node *root, scene_errors *errors)
{
    const cadre_allocator *const allocator = documents->arena.allocator;
    const byte_buffer *const bytes = &scene_file_at(files, file)->bytes;
    parsing job = {documents, errors, (uint16_t)file, .stack = {.allocator = allocator},
        .anchored = {.allocator = allocator}, .anchors = {.allocator = allocator},
        .keys = {.allocator = allocator}};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return scene_starve(errors);
    yaml_parser_set_input_string(&parser, bytes->data ? bytes->data : (const unsigned char *)"",
        bytes->size);
    const bool good = parse_stream(&job, &parser, bytes) && take_root(&job, root);
    yaml_parser_delete(&parser);
    buffer_free(&job.stack);
    buffer_free(&job.anchored);
    scene_table_free(&job.anchors);
    scene_table_free(&job.keys);
    return good;
}
