/* The archetypes and cells of a save. */
#include "save/parse.h"

/* Takes a bitmap, and checks that it lies within `live`, unless that is NULL. */
static cadre_status parse_bitmap(cdr_parser *parser, const cdr_slot_set *live, cdr_slot_set *rows)
{
    const size_t size = cdr_word_count(rows->end) * 8;
    CDR_TRY(cdr_parse_bytes(parser, size, "a set of slots", &rows->bytes));
    const unsigned char *const allowed = live ? live->bytes : rows->bytes;
    uint64_t strays = 0;
    uint32_t count = 0;
    for (size_t at = 0; at < size; at += 8) {
        const uint64_t word = cdr_read_unsigned(rows->bytes + at, 8);
        strays |= word & ~cdr_read_unsigned(allowed + at, 8);
        count += cdr_count_bits(word);
    }
    if (strays != 0)
        return CDR_PARSE_FAIL(parser, "a free slot has a value");
    rows->count = count;
    return CADRE_OK;
}

static cadre_status parse_pages(cdr_parser *parser, const cdr_slot_set *live, cdr_slot_set *rows)
{
    rows->bytes = parser->at;
    rows->paged = true;
    for (uint32_t page = 0; page < cdr_save_pages(rows->end); page++) {
        uint32_t count;
        const unsigned char *offsets;
        CDR_TRY(cdr_parse_number(parser, 2, "a page's count", &count));
        CDR_TRY(cdr_parse_bytes(parser, (uint64_t)count * 2, "a page of slots", &offsets));
        uint32_t least = 0;
        for (size_t i = 0; i < count; i++) {
            const uint32_t offset = (uint32_t)cdr_read_unsigned(offsets + 2 * i, 2);
            if (offset < least || offset >= CDR_SAVE_PAGE_SLOTS)
                return CDR_PARSE_FAIL(parser, "the slots of a page are out of order or range");
            if (!cdr_set_contains(live, (page << CDR_SAVE_PAGE_SHIFT) + offset))
                return CDR_PARSE_FAIL(parser, "a free slot has a value");
            least = offset + 1;
        }
        rows->count += count;
    }
    return CADRE_OK;
}

static cadre_status parse_column(cdr_parser *parser, const cdr_slot_set *live,
    const cdr_image_component *component, cdr_image_column *column)
{
    uint32_t form;
    CDR_TRY(cdr_parse_number(parser, 4, "a key", &column->key));
    CDR_TRY(cdr_parse_number(parser, 1, "the form of a set", &form));
    column->rows.end = live->end;
    if (form == CDR_SET_LIVE && component->required && !component->isotope)
        column->rows = *live;
    else if (form == CDR_SET_BITMAP)
        CDR_TRY(parse_bitmap(parser, live, &column->rows));
    else if (form == CDR_SET_PAGED)
        CDR_TRY(parse_pages(parser, live, &column->rows));
    else
        return CDR_PARSE_FAIL(parser, "its set of slots cannot have the form %u", form);
    if (component->required && column->rows.count != live->count)
        return CDR_PARSE_FAIL(parser, "it has %u values for %u entities", column->rows.count,
            live->count);
    return cdr_parse_values(parser, component->type, column->rows.count, &column->values);
}

static cadre_status parse_key_names(cdr_parser *parser, cdr_image_component *component)
{
    cadre_status status;
    cdr_image_key *const keys =
        cdr_parse_array(parser, 8, sizeof *keys, "key names", &component->key_count, &status);
    if (!keys)
        return status;
    component->keys = keys;
    if (component->key_count > (component->isotope ? CADRE_MAX_KEYS : 0))
        return CDR_PARSE_FAIL(parser, "it cannot have %u named keys", component->key_count);
    for (uint32_t i = 0; i < component->key_count; i++) {
        CDR_TRY(cdr_parse_text(parser, "a key's name", &keys[i].name));
        CDR_TRY(cdr_parse_number(parser, 4, "a key", &keys[i].key));
        if (i != 0 && keys[i].key <= keys[i - 1].key)
            return CDR_PARSE_FAIL(parser, "its named keys are out of order");
    }
    return cdr_parse_check_unique(parser, keys, component->key_count, sizeof *keys, "keys");
}

static cadre_status parse_component(cdr_parser *parser, const cdr_slot_set *live,
    cdr_image_component *component)
{
    uint32_t kind, flags, type;
    CDR_TRY(cdr_parse_number(parser, 1, "a component's kind", &kind));
    CDR_TRY(cdr_parse_number(parser, 1, "a component's flags", &flags));
    CDR_TRY(cdr_parse_number(parser, 4, "a type's index", &type));
    if (kind > CADRE_COMPONENT_DEFAULT_ISOTOPE || flags > CDR_SAVE_NEVER_NULL)
        return CDR_PARSE_FAIL(parser, "it has the unknown kind %u or flags %u", kind, flags);
    component->never_null = flags == CDR_SAVE_NEVER_NULL;
    component->kind = (cadre_component_kind)kind;
    component->isotope = kind == CADRE_COMPONENT_ISOTOPE || kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
    component->required = kind == CADRE_COMPONENT_REQUIRED || kind == CADRE_COMPONENT_COMPUTED ||
                          kind == CADRE_COMPONENT_DEFAULT_ISOTOPE;
    if (kind != CADRE_COMPONENT_TAG)
        CDR_TRY(cdr_parse_find_type(parser, type, &component->type));
    else if (type != CDR_SAVE_NO_TYPE)
        return CDR_PARSE_FAIL(parser, "a tag has a type");
    CDR_TRY(parse_key_names(parser, component));

    cadre_status status;
    cdr_image_column *const columns =
        cdr_parse_array(parser, 13, sizeof *columns, "columns", &component->column_count, &status);
    if (!columns)
        return status;
    component->columns = columns;
    if (component->isotope ? component->column_count > CADRE_MAX_KEYS
                           : component->column_count != 1)
        return CDR_PARSE_FAIL(parser, "it cannot have %u columns", component->column_count);
    for (uint32_t i = 0; i < component->column_count; i++) {
        CDR_TRY(parse_column(parser, live, component, &columns[i]));
        if (component->isotope ? i != 0 && columns[i].key <= columns[i - 1].key
                               : columns[i].key != 0)
            return CDR_PARSE_FAIL(parser, "key %u is out of place", columns[i].key);
    }
    return CADRE_OK;
}

static cadre_status parse_slots(cdr_parser *parser, cdr_image_table *table)
{
    cdr_slot_set *const live = &table->live;
    CDR_TRY(cdr_parse_number(parser, 4, "an archetype's end", &live->end));
    if (live->end == 0 || live->end - 1 > CADRE_MAX_SLOTS)
        return CDR_PARSE_FAIL(parser, "an archetype cannot end at slot %u", live->end);
    CDR_TRY(parse_bitmap(parser, NULL, live));
    const uint64_t last = cdr_read_unsigned(parser->at - 8, 8);
    if (cdr_set_contains(live, 0) || (live->end % 64 != 0 && last >> (live->end % 64) != 0))
        return CDR_PARSE_FAIL(parser, "slot 0, or one past the end, is live");

    CDR_TRY(cdr_parse_number(parser, 4, "weak identities", &table->id_base));
    CDR_TRY(cdr_parse_number(parser, 4, "weak identities", &table->floor));
    CDR_TRY(cdr_parse_number(parser, 4, "weak identities", &table->top));
    CDR_TRY(cdr_parse_number(parser, 4, "weak identities", &table->span));
    CDR_TRY(cdr_parse_number(parser, 4, "generations", &table->generation_count));
    CDR_TRY(cdr_parse_bytes(parser, (uint64_t)table->generation_count * 4, "generations",
        &table->generations));
    CDR_TRY(cdr_parse_number(parser, 4, "kept identities", &table->kept_count));
    CDR_TRY(cdr_parse_bytes(parser, (uint64_t)table->kept_count * 8, "kept identities",
        &table->kept));
    if (table->generation_count > live->end || table->kept_count > live->end)
        return CDR_PARSE_FAIL(parser, "there are more weak identities than slots");
    return CADRE_OK;
}

static cadre_status parse_table(cdr_parser *parser, cdr_image_table *table)
{
    CDR_TRY(parse_slots(parser, table));
    cadre_status status;
    cdr_image_component *const components = cdr_parse_array(parser, 18, sizeof *components,
        "components", &table->component_count, &status);
    if (!components)
        return status;
    table->components = components;
    for (uint32_t i = 0; i < table->component_count; i++) {
        CDR_TRY(cdr_parse_text(parser, "a component's name", &components[i].name));
        status = parse_component(parser, &table->live, &components[i]);
        if (status != CADRE_OK) {
            cdr_error_prefix(parser->error, "component %.200s: ", components[i].name);
            return status;
        }
        if (components[i].kind == CADRE_COMPONENT_TAG &&
            strcmp(components[i].name, "deleting") == 0)
            table->deleting = &components[i];
    }
    if (!table->deleting)
        return CDR_PARSE_FAIL(parser, "it lacks the tag 'deleting'");
    return cdr_parse_check_unique(parser, components, table->component_count, sizeof *components,
        "components");
}

static cadre_status parse_tables(cdr_parser *parser)
{
    cdr_image *const image = parser->image;
    cadre_status status;
    cdr_image_table *const tables =
        cdr_parse_array(parser, 44, sizeof *tables, "archetypes", &image->table_count, &status);
    if (!tables)
        return status;
    image->tables = tables;
    for (uint32_t i = 0; i < image->table_count; i++) {
        CDR_TRY(cdr_parse_text(parser, "an archetype's name", &tables[i].name));
        status = parse_table(parser, &tables[i]);
        if (status != CADRE_OK) {
            cdr_error_prefix(parser->error, "archetype %.200s: ", tables[i].name);
            return status;
        }
    }
    return cdr_parse_check_unique(parser, tables, image->table_count, sizeof *tables, "archetypes");
}

static cadre_status parse_cell(cdr_parser *parser, cdr_image_cell *cell)
{
    uint32_t kind, type;
    CDR_TRY(cdr_parse_number(parser, 1, "a cell's kind", &kind));
    CDR_TRY(cdr_parse_number(parser, 4, "a type's index", &type));
    CDR_TRY(cdr_parse_find_type(parser, type, &cell->type));
    CDR_TRY(cdr_parse_number(parser, 4, "a count", &cell->count));
    if (kind > CDR_CELL_REMOVED)
        return CDR_PARSE_FAIL(parser, "it is of unknown kind %u", kind);
    cell->kind = (cdr_cell_kind)kind;
    if (kind != CDR_CELL_EVENTS && kind != CDR_CELL_REMOVED && cell->count != 1)
        return CDR_PARSE_FAIL(parser, "it has %u values instead of one", cell->count);
    return cdr_parse_values(parser, cell->type, cell->count, &cell->values);
}

static cadre_status parse_cells(cdr_parser *parser)
{
    cdr_image *const image = parser->image;
    cadre_status status;
    cdr_image_cell *const cells =
        cdr_parse_array(parser, 21, sizeof *cells, "cells", &image->cell_count, &status);
    if (!cells)
        return status;
    image->cells = cells;
    for (uint32_t i = 0; i < image->cell_count; i++) {
        CDR_TRY(cdr_parse_text(parser, "a cell's name", &cells[i].name));
        status = parse_cell(parser, &cells[i]);
        if (status != CADRE_OK) {
            cdr_error_prefix(parser->error, "cell %.200s: ", cells[i].name);
            return status;
        }
    }

    const char **const names = CDR_ARENA_NEW(&image->arena, const char *, image->cell_count);
    if (!names)
        return CDR_NO_MEMORY(parser->error, "reading a save");
    for (uint32_t kind = 0; kind <= CDR_CELL_REMOVED; kind++) {
        uint32_t count = 0;
        for (uint32_t i = 0; i < image->cell_count; i++) {
            if (cells[i].kind == (cdr_cell_kind)kind)
                names[count++] = cells[i].name;
        }
        CDR_TRY(cdr_parse_check_unique(parser, (const void *)names, count, sizeof *names,
            "cells of one kind"));
    }
    return CADRE_OK;
}

cadre_status cdr_parse_state(cdr_parser *parser)
{
    CDR_TRY(parse_tables(parser));
    CDR_TRY(parse_cells(parser));
    if (parser->at != parser->end)
        return CDR_PARSE_FAIL(parser, "bytes are left over after the last cell");
    return CADRE_OK;
}
