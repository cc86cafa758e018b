/* Making a raw kernel, and describing it. */
#include "base/options.h"
#include "lang/caret.h"
#include "raw/raw.h"

#include <stdlib.h>
#include <string.h>

static kiln_status count_arguments(const kiln_kernel *kernel, kiln_queue *queue, size_t *count) {
    kl_raw_signature signature;
    KL_TRY(kl_raw_signature_obtain((const kl_raw *)kernel, queue, &signature));
    *count = signature.count;
    kl_cache_release(signature.cached);
    return KILN_OK;
}

static uint16_t flags_of(kl_raw_slot slot, bool is_constant) {
    if (slot.type.is_pointer)
        return KILN_PARAMETER_ARRAY | (slot.type.is_const ? 0 : KILN_PARAMETER_OUTPUT);
    if (slot.bytes != kiln_dtype_size(slot.type.dtype))
        return KILN_PARAMETER_ARRAY;
    return KILN_PARAMETER_SCALAR | (is_constant ? KILN_PARAMETER_ARRAY : 0);
}

static kiln_status describe(const kiln_kernel *kernel, kiln_queue *queue, size_t index,
                            kiln_parameter *parameter) {
    kl_raw_signature signature;
    KL_TRY(kl_raw_signature_obtain((const kl_raw *)kernel, queue, &signature));
    kl_raw_slot slot = kl_raw_signature_slot(&signature, index);
    parameter->name = slot.name;
    parameter->dtype = slot.type.dtype;
    parameter->flags = flags_of(slot, index >= signature.parameter_count);
    kl_cache_release(signature.cached);
    return KILN_OK;
}

static void destroy(kiln_kernel *kernel) {
    kl_raw *raw = (kl_raw *)kernel;
    kl_unit_free(&raw->unit);
    free(raw);
}

static const kl_kernel_kind kind = {kl_raw_execute,  kl_raw_plan, kl_raw_store_scalar,
                                    count_arguments, describe,    destroy};

static kiln_status refuse_other_options(const kiln_kernel_options *options) {
    const struct {
        bool is_set;
        const char *name;
    } others[] = {{options->flags, "flags"},
                  {options->preamble, "preamble; put that text in the source"},
                  {options->loop_prep, "loop_prep"},
                  {options->after_loop, "after_loop"},
                  {options->outputs, "outputs"},
                  {options->post, "post"},
                  {options->each, "each"},
                  {options->where, "where"},
                  {options->key, "key"},
                  {options->segment, "segment"}};
    for (size_t k = 0; k < KL_COUNT(others); k++)
        if (others[k].is_set)
            return kl_refuse("a raw kernel takes no %s", others[k].name);
    return KILN_OK;
}

static kiln_status add_constant(kl_raw *raw, const char *list, size_t offset, size_t length) {
    const char *name = kl_arena_copy(&raw->unit.arena, list + offset, length);
    if (!name)
        return kl_out_of_memory();
    const char *colon = strrchr(name, ':'), *base = colon ? colon + 1 : name;
    const kl_strings *known = &raw->unit.mentioned;
    if (!kl_strings_has(known, base)) {
        const char *nearest = kl_nearest_name(base, strlen(base), known->items, known->count);
        return kl_syntax_error("constants", list, offset, "the source has no variable %s%s%s%s",
                               name, nearest ? "; did you mean " : "", nearest ? nearest : "",
                               nearest ? "?" : "");
    }
    for (size_t k = 0; k < raw->constant_count; k++)
        if (strcmp(raw->constants[k].text, name) == 0)
            return kl_syntax_error("constants", list, offset, "%s is named twice", name);
    if (raw->constant_count == KILN_MAX_ARGS)
        return kl_refuse("the constants pass the limit of %d arguments", KILN_MAX_ARGS);
    raw->constants[raw->constant_count++] =
        (kl_part){.label = "constants", .text = name, .code = name};
    return KILN_OK;
}

static kiln_status read_constants(kl_raw *raw, const char *list) {
    static const char blanks[] = " \t\r\n", separators[] = ", \t\r\n";
    for (size_t at = strspn(list, blanks); list[at]; at += strspn(list + at, blanks)) {
        if (raw->constant_count && list[at++] != ',')
            return kl_syntax_error("constants", list, at - 1, "expected a comma");
        at += strspn(list + at, blanks);
        size_t length = strcspn(list + at, separators);
        if (!length)
            return kl_syntax_error("constants", list, at, "expected a variable's name");
        KL_TRY(add_constant(raw, list, at, length));
        at += length;
    }
    return KILN_OK;
}

static kiln_status parse(kl_raw *raw, const char *source, const kiln_kernel_options *options) {
    KL_TRY(kl_unit_init(&raw->unit, raw->entry.text, "source", source, options, &raw->entry, 1));
    KL_TRY(kl_outline_read(&raw->unit, &raw->entry, options, &raw->outline));
    if (raw->outline.is_opencl)
        KL_TRY(kl_opencl_adapt(&raw->unit));
    return options->constants ? read_constants(raw, options->constants) : KILN_OK;
}

kiln_status kiln_raw(const char *source, const char *entry, const kiln_kernel_options *options,
                     kiln_kernel **kernel) {
    if (!kernel)
        return kl_refuse("the place for the kernel is NULL");
    *kernel = NULL;
    if (!source || !entry)
        return kl_refuse("the %s is NULL", source ? "entry" : "source");
    kiln_kernel_options ours;
    KL_TRY(kl_options_read("kiln_kernel_options", options, &ours, sizeof ours));
    KL_TRY(refuse_other_options(&ours));

    kl_raw *raw = malloc(sizeof *raw);
    if (!raw)
        return kl_out_of_memory();
    *raw =
        (kl_raw){.entry = {.label = "entry", .text = entry}, .constants_lock = KL_LOCK_INITIALIZER};
    kl_kernel_init(&raw->base, &kind);
    kiln_status status = parse(raw, source, &ours);
    if (status == KILN_OK)
        *kernel = &raw->base;
    else
        destroy(&raw->base);
    return status;
}
