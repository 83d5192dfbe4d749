/* Values that have no parts. The usual numbers are read here, for speed. The library reads the
 * rest, and so decides what fits. Neither depends on the locale. */
#include "plan.h"

#include <float.h>

bool scene_read_bool(scene_plan *plan, scene_node *node, bool *value)
{
    *value = scene_is(node, "true") || scene_is(node, "True") || scene_is(node, "TRUE");
    return *value || scene_is(node, "false") || scene_is(node, "False") ||
           scene_is(node, "FALSE") || scene_wanted(plan, node, "true or false");
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Takes at most 19 digits in all, which cannot overflow. */
static const char *take_digits(const char *at, uint64_t *number, unsigned *digits)
{
    for (; is_digit(*at) && *digits < 19; at++, ++*digits)
        *number = *number * 10 + (uint64_t)(*at - '0');
    return at;
}

static bool read_usual_integer(const cadre_type *type, const char *text, void *value)
{
    const bool negative = *text == '-', is_signed = type->kind == CADRE_TYPE_INT;
    uint64_t number = 0;
    unsigned digits = 0;
    const char *const end = take_digits(text + negative, &number, &digits);
    if (*end != '\0' || digits == 0 || (negative && !is_signed) ||
        number > UINT64_MAX >> (64 - 8 * type->size + is_signed))
        return false;
    store_little(value, negative ? 0 - number : number, type->size);
    return true;
}

/* An integer below 2^53 and a power of ten up to 10^22 are exact, so their quotient is the nearest
 * double. Rounding that to a float errs only from exactly halfway between two floats. */
static bool read_usual_float(const cadre_type *type, const char *text, void *value)
{
    static const double tens[] = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11,
        1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19};
    const bool negative = *text == '-';
    uint64_t number = 0, bits;
    unsigned digits = 0;
    const char *end = take_digits(text + negative, &number, &digits);
    const unsigned whole = digits;
    if (*end == '.')
        end = take_digits(end + 1, &number, &digits);
    if (FLT_EVAL_METHOD != 0 || *end != '\0' || digits == 0 || number >> 53 != 0)
        return false;
    const double size = (double)(int64_t)number / tens[digits - whole];
    const double wide = negative ? -size : size;
    const float narrow = (float)wide;
    memcpy(&bits, &wide, sizeof bits);
    if (type->size == sizeof wide)
        memcpy(value, &wide, sizeof wide);
    else if ((bits & 0x1FFFFFFF) != 0x10000000)
        memcpy(value, &narrow, sizeof narrow);
    else
        return false;
    return true;
}

/* The library's spelling of infinities and NaN in YAML and in Python's JSON; else the node's own
 * text. */
static const char *respell_float(const scene_node *node)
{
    static const char *const pairs[][2] = {{".inf", "inf"}, {".Inf", "inf"}, {".INF", "inf"},
        {"+.inf", "inf"}, {"+.Inf", "inf"}, {"+.INF", "inf"}, {"-.inf", "-inf"}, {"-.Inf", "-inf"},
        {"-.INF", "-inf"}, {".nan", "nan"}, {".NaN", "nan"}, {".NAN", "nan"}, {"Infinity", "inf"},
        {"-Infinity", "-inf"}, {"NaN", "nan"}};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (scene_is(node, pairs[i][0]))
            return pairs[i][1];
    }
    return node->text;
}

/* Without `wanted`, a text of the wrong form gets the library's message too. */
static bool parse_by_library(scene_plan *plan, const cadre_type *type, scene_node *node,
    const char *text, void *value, const char *wanted)
{
    cadre_error error;
    const cadre_status status = cadre_value_parse(type, value, NULL, text, plan->allocator, &error);
    if (status == CADRE_OK || status == CADRE_ERROR_MEMORY)
        return status == CADRE_OK || scene_starve(plan->errors);
    if (status == CADRE_ERROR_SYNTAX && wanted)
        return scene_wanted(plan, node, wanted);
    const char *const column = strstr(error.message, "column "); /* in `text`, not in the file */
    const char *const cause = column ? strstr(column, ": ") : NULL;
    return scene_refuse(plan, node, status, "%s", cause ? cause + 2 : error.message);
}

static bool is_word(const scene_node *node)
{
    return node->kind == SCENE_SCALAR && !(node->flags & SCENE_HAS_NUL);
}

void scene_read_number(scene_plan *plan, const cadre_type *type, scene_node *node, void *value)
{
    const bool real = type->kind == CADRE_TYPE_FLOAT;
    const char *const wanted = real ? "a number" : "an integer";
    if (!is_word(node))
        scene_wanted(plan, node, wanted);
    else if (!(real ? read_usual_float : read_usual_integer)(type, node->text, value))
        parse_by_library(plan, type, node, real ? respell_float(node) : node->text, value, wanted);
}

void scene_read_enum(scene_plan *plan, const cadre_type *type, scene_node *node, void *value)
{
    if (!is_word(node) || node->count == 0) {
        scene_refuse(plan, node, CADRE_ERROR_SYNTAX, "expected an enumerator of %s, but found %s",
            type->name, scene_show(node).text);
        return;
    }
    for (uint32_t i = 0; i < type->enumerator_count; i++) {
        if (scene_is(node, type->enumerators[i].name)) {
            store_little(value, (uint64_t)type->enumerators[i].value, type->size);
            return;
        }
    }
    if (is_digit(node->text[node->text[0] == '-' || node->text[0] == '+'])) {
        parse_by_library(plan, type, node, node->text, value, "an enumerator or an integer");
        return;
    }
    scene_nearest nearest = scene_nearest_to(plan->errors, node);
    for (uint32_t i = 0;
         i < type->enumerator_count && scene_offer(&nearest, type->enumerators[i].name);)
        i++;
    scene_refuse(plan, node, CADRE_ERROR_UNKNOWN, "%s has no enumerator %s%s", type->name,
        scene_show(node).text, scene_suggest(&nearest).text);
}

/* The digits of `{$bytes: ...}`, or NULL. Only an opaque value may have `$refs` too. */
static scene_node *read_hex(scene_plan *plan, scene_node *node, bool opaque)
{
    scene_node *const hex = scene_member(node, "$bytes");
    if (!hex || node->count != 1U + (opaque && scene_member(node, "$refs")))
        scene_wanted(plan, node, opaque ? "{$bytes: HEX}, perhaps with '$refs'" : "text");
    else if (hex->kind != SCENE_SCALAR || hex->count % 2 != 0 ||
             strspn(hex->text, "0123456789ABCDEFabcdef") != hex->count)
        scene_wanted(plan, hex, "pairs of hexadecimal digits");
    else if (scene_spend(plan, hex, hex->count))
        return hex;
    return NULL;
}

static unsigned hex_value(char digit)
{
    return (unsigned)(is_digit(digit) ? digit - '0' : (digit | 0x20) - 'a' + 10);
}

static void check_prefab_value(scene_plan *plan, scene_node *node, const cadre_prefab *value)
{
    const size_t length = strlen(value->name);
    const uint32_t own = scene_table_get(&plan->names, SCENE_SPACE_PREFABS, value->name, length);
    if (own != SCENE_NONE && scene_prefab_at(plan, own)->abstract)
        scene_refuse(plan, node, CADRE_ERROR_ARGUMENT,
            "the prefab %s is abstract, so it cannot be spawned", scene_show(node).text);
    if (length == 0 || own != SCENE_NONE ||
        scene_table_get(&plan->names, SCENE_SPACE_EXTERNAL, value->name, length) != SCENE_NONE)
        return;
    const bool cut = plan->former && scene_table_get(plan->former, SCENE_SPACE_PREFABS, value->name,
                                         length) != SCENE_NONE;
    if (!cut && cadre_prefab_describe(plan->world, value).count != 0)
        return;
    scene_nearest nearest = scene_nearest_to(plan->errors, node);
    for (uint32_t i = 0;
         i < scene_prefab_count(plan) && scene_offer(&nearest, scene_prefab_at(plan, i)->name);)
        i++;
    cadre_prefab made[2]; /* the best so far stays while the next is offered */
    for (uint32_t i = 0, spare = 0; !cut; i++, spare ^= nearest.best == made[spare].name) {
        made[spare] = cadre_prefab_at(plan->world, i);
        if (made[spare].name[0] == '\0' || !scene_offer(&nearest, made[spare].name))
            break;
    }
    scene_refuse(plan, node, CADRE_ERROR_UNKNOWN, "there is no prefab %s, nor is it 'external'%s",
        scene_show(node).text, scene_suggest(&nearest).text);
}

/* Where the text's bytes go, or NULL. */
static char *make_room_for_text(scene_plan *plan, const cadre_type *type, uint32_t length,
    scene_node *node, void *value, uint32_t size)
{
    const uint32_t room = type->kind == CADRE_TYPE_PREFAB ? CADRE_MAX_NAME
                          : length != 0                   ? length
                                                          : 1;
    if (type->kind == CADRE_TYPE_STRING) {
        cadre_string *const string = value;
        if (cadre_string_reserve(string, size, plan->allocator) == CADRE_OK) {
            string->text[string->length = size] = '\0';
            return string->text;
        }
    } else if (type->kind == CADRE_TYPE_LIST) {
        cadre_list *const list = value;
        if (cadre_list_reserve(type, list, size, plan->allocator) == CADRE_OK) {
            list->count = size;
            return list->items;
        }
    } else if (size <= room) {
        return value;
    } else {
        scene_refuse(plan, node, CADRE_ERROR_LIMIT,
            "this text does not fit: expected at most %u byte%s, but found %u", room,
            room == 1 ? "" : "s", size);
        return NULL;
    }
    scene_starve(plan->errors);
    return NULL;
}

void scene_read_text(scene_plan *plan, const cadre_type *type, uint32_t length, scene_node *node,
    void *value)
{
    const bool is_prefab = type->kind == CADRE_TYPE_PREFAB;
    const scene_node *const hex = node->kind != SCENE_SCALAR ? read_hex(plan, node, false) : NULL;
    if ((node->kind != SCENE_SCALAR && !hex) || (is_prefab && scene_is_null(node)))
        return;
    const uint32_t size = hex ? hex->count / 2 : node->count;
    char *const bytes = size != 0 && scene_spend(plan, node, 0)
                            ? make_room_for_text(plan, type, length, node, value, size)
                            : NULL;
    for (size_t i = 0; bytes && hex && i < size; i++)
        bytes[i] = (char)(hex_value(hex->text[2 * i]) << 4 | hex_value(hex->text[2 * i + 1]));
    if (bytes && !hex)
        memcpy(bytes, node->text, size);
    if (bytes && !hex && is_prefab)
        check_prefab_value(plan, node, value);
}

typedef struct tracing {
    scene_plan *plan;
    const cadre_type *type;
    scene_layer names;
    scene_rules rules;
    uint32_t count;
} tracing;

static void patch_traced(void *context, const char *archetype, uint32_t *slot)
{
    tracing *const job = context;
    (void)slot;
    if (job->count++ >= scene_item_count(job->names.node))
        return;
    scene_layer layer = job->names;
    layer.node = scene_item_at(layer.node, job->count - 1);
    scene_patch *const patch = scene_add_patch(job->plan, job->type, NULL, layer, job->rules);
    if (patch)
        patch->member = (uint16_t)scene_position(job->type->target, archetype);
}

void scene_read_opaque(scene_plan *plan, const cadre_type *type, scene_layer layer, void *value,
    scene_rules rules)
{
    scene_node *const hex = read_hex(plan, layer.node, true);
    if (!hex || (plan->opened && type->save)) /* a save has no hook to judge the bytes */
        return;
    buffer_clear(&plan->text);
    buffer_put(&plan->text, "<", 1);
    buffer_put(&plan->text, type->name, strlen(type->name));
    buffer_put(&plan->text, ":", 1);
    buffer_put(&plan->text, hex->text, hex->count);
    buffer_put_text(&plan->text, ">");
    if (plan->text.failed) {
        scene_starve(plan->errors);
        return;
    }
    if (!parse_by_library(plan, type, hex, (const char *)plan->text.data, value, NULL))
        return;
    const scene_finish finish = {type, value, NULL, SCENE_COUNT(scene_patch, plan->patches),
        scene_row_count(plan) - 1, layer.node};
    rules.bare = false;
    tracing job = {
        plan, type, {scene_member(layer.node, "$refs"), layer.scope, layer.local}, rules, 0};
    cadre_unstable_trace(type, value, patch_traced, &job);
    if (job.count != scene_item_count(job.names.node))
        scene_refuse(plan, layer.node, CADRE_ERROR_REFERENCE,
            "these bytes hold %u references, but '$refs' names %u", job.count,
            scene_item_count(job.names.node));
    else if (job.count != 0 && !buffer_put(&plan->finishes, &finish, sizeof finish))
        scene_starve(plan->errors);
}
