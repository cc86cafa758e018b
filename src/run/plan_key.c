#include "run/plan_key.h"

#include "array/array.h"
#include "base/dtype.h"
#include "base/scalar.h"
#include "plan/argument.h"

#include <string.h>
#include <xxhash.h>

enum {
    MOST_ARGUMENT_WORDS = 1 + 2 * KILN_MAX_DIMS,
    MOST_EXTRA_WORDS = KL_MAX_KEY_WORDS / 2 /* which leaves room for the options */
};

/* Each function here adds words at `end`, and returns the new end, or NULL if there is no key. */

static int64_t *add_list(int64_t *end, int64_t count, const int64_t *list) {
    if (!end || count < 0 || count > KILN_MAX_DIMS || (count && !list))
        return NULL;
    *end++ = list ? count : -1;
    for (int64_t k = 0; k < count; k++)
        *end++ = list[k];
    return end;
}

static int64_t *add_fields(int64_t *end, const kiln_call *call, unsigned fields) {
    const kiln_range *range = call->range;
    if (fields & KL_FIELD_SHAPE)
        end = add_list(end, call->ndim, call->shape);
    if (fields & KL_FIELD_AXES)
        end = add_list(end, call->axis_count, call->axes);
    if (fields & KL_FIELD_RANGE)
        end = add_list(end, 3, (int64_t[]){range->start, range->stop, range->step});
    if (fields & KL_FIELD_LIMIT)
        end = add_list(end, 1, call->limit);
    if (fields & KL_FIELD_BINS)
        end = add_list(end, 1, call->bins);
    if (fields & KL_FIELD_GRID)
        end = add_list(add_list(add_list(end, 3, call->grid), 3, call->block), 1,
                       &call->shared_bytes);
    return end;
}

static int64_t *add_options(int64_t *end, const kl_request *request, const kl_key_rules *rules) {
    if (request->count > KILN_MAX_ARGS || rules->extra_count > MOST_EXTRA_WORDS)
        return NULL;
    *end++ = (int64_t)request->queue->cache_domain;
    *end++ = (int64_t)((uint64_t)kl_queue_device(request->queue)->processors << 48 |
                       rules->extra_count << 32 | request->count << 24 | request->fields << 16 |
                       request->call->flags);
    for (size_t k = 0; k < rules->extra_count; k++)
        *end++ = rules->extra[k];
    return request->fields ? add_fields(end, request->call, request->fields) : end;
}

/* An argument's first word. Its kind is known to be valid. */
static int64_t head(const kiln_arg *arg, kiln_dtype dtype, unsigned details) {
    return (int64_t)((uint64_t)dtype << 32 | (uint64_t)arg->kind << 24 | details);
}

static int64_t *add_scalar(int64_t *end, const kiln_arg *arg, bool is_pinned) {
    if (arg->kind == KILN_ARG_VALUE && !arg->as.value)
        return NULL;
    *end++ = head(arg, arg->dtype, 0);
    if (!is_pinned)
        return end;
    *end = arg->kind == KILN_ARG_VALUE ? 0 : arg->as.integer;
    if (arg->kind == KILN_ARG_VALUE) {
        size_t size = kiln_dtype_size(arg->dtype);
        memcpy(end, arg->as.value, size < sizeof *end ? size : sizeof *end);
    }
    return end + 1;
}

/* `extent` is the view's, but for an empty one, for which any will do. */
static inline int64_t *add_view(int64_t *end, const kiln_arg *arg, const kl_view *view,
                                bool read_only, kl_extent *extent) {
    int ndim = view->shape.ndim;
    uintptr_t address = (uintptr_t)view->data, below = 0, above = 1;
    *end++ = head(arg, view->dtype,
                  (unsigned)(read_only << 16 | ndim << 8) | address % KL_KEYED_ALIGNMENT);
    for (int axis = 0; axis < ndim; axis++) {
        int64_t length = view->shape.lengths[axis], stride = view->strides[axis];
        uintptr_t reach = (uintptr_t)(length - 1) * (uintptr_t)stride;
        below += stride < 0 ? reach : 0;
        above += stride < 0 ? 0 : reach;
        *end++ = length;
        *end++ = stride;
    }
    size_t size = kiln_dtype_size(view->dtype);
    *extent = (kl_extent){address + below * size, address + above * size};
    return end;
}

/* A span, or another queue's array, must be shown to be within reach on every call. */
static int64_t *add_foreign(int64_t *end, const kl_request *request, const kiln_arg *arg,
                            bool read_only, char **address, kl_extent *extent) {
    kl_view view;
    if (kl_argument_view(request, arg, "", false, &view) != KILN_OK)
        return NULL;
    *address = view.data;
    return add_view(end, arg, &view, read_only, extent);
}

static int64_t *add_result(int64_t *end, const kiln_arg *arg) {
    bool has_place = (arg->kind == KILN_ARG_NEW && arg->as.created) ||
                     (arg->kind == KILN_ARG_HOST && arg->as.host);
    *end = head(arg, arg->dtype, 0);
    return has_place ? end + 1 : NULL;
}

/* With their shapes and strides, the distance between two arrays settles whether they overlap. */
static int64_t *add_distances(int64_t *end, const int64_t *limit, uint64_t outputs, uint64_t arrays,
                              char *const *addresses, const kl_extent *extents) {
    for (outputs &= arrays; outputs; outputs &= outputs - 1) {
        int written = __builtin_ctzll(outputs);
        for (uint64_t left = arrays & ~(UINT64_C(1) << written); left; left &= left - 1) {
            int p = __builtin_ctzll(left);
            if (extents[p].first >= extents[written].end ||
                extents[written].first >= extents[p].end)
                continue;
            if (end > limit)
                return NULL;
            *end++ = written * KILN_MAX_ARGS + p;
            *end++ = (int64_t)((uintptr_t)addresses[p] - (uintptr_t)addresses[written]);
        }
    }
    return end;
}

void kl_plan_key_make(const kl_request *request, const kl_key_rules *rules, kl_plan_key *key,
                      char *addresses[KILN_MAX_ARGS]) {
    const int64_t *limit = key->words + KL_MAX_KEY_WORDS - MOST_ARGUMENT_WORDS;
    const kiln_queue *queue = request->queue;
    const kiln_arg *arg = request->args;
    kl_extent extents[KILN_MAX_ARGS];
    uint64_t arrays = 0;
    int64_t *end = add_options(key->words, request, rules);
    for (size_t p = 0, count = request->count; end && p < count; p++, arg++) {
        const kiln_array *array = arg->kind == KILN_ARG_ARRAY ? arg->as.array : NULL;
        if (end > limit) {
            end = NULL;
        } else if (array && array->queue == queue) {
            arrays |= UINT64_C(1) << p;
            addresses[p] = array->view.data;
            end = add_view(end, arg, &array->view, array->read_only, &extents[p]);
        } else if (kl_arg_is_array(arg)) {
            arrays |= UINT64_C(1) << p;
            end = add_foreign(end, request, arg, array && array->read_only, &addresses[p],
                              &extents[p]);
        } else {
            end = kl_arg_is_scalar(arg) ? add_scalar(end, arg, rules->pinned >> p & 1)
                                        : add_result(end, arg);
        }
    }
    if (end)
        end = add_distances(end, limit, rules->outputs, arrays, addresses, extents);
    key->count = end ? (size_t)(end - key->words) : 0;
    key->hash = XXH3_64bits(key->words, key->count * sizeof *key->words);
}
