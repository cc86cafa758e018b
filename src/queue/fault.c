#include "queue/fault.h"

#include <inttypes.h>

static kiln_status make_record(kl_faults *faults, kl_backend *backend) {
    if (!faults->record)
        KL_TRY(backend->table->allocate_lasting(backend, sizeof *faults->record,
                                                (void **)&faults->record));
    if (faults->flag)
        return KILN_OK;
    void *flag;
    KL_TRY(backend->table->allocate_mapped(backend, sizeof(atomic_int), &flag));
    atomic_init((atomic_int *)flag, 0);
    faults->flag = flag;
    return KILN_OK;
}

kiln_status kl_faults_open_sink(kl_faults *faults, kl_backend *backend, kl_fault_sink *sink) {
    if (!faults->flag) {
        pthread_mutex_lock(&faults->lock);
        kiln_status status = make_record(faults, backend);
        pthread_mutex_unlock(&faults->lock);
        KL_TRY(status);
    }
    uint64_t launch = atomic_fetch_add_explicit(&faults->launches, 1, memory_order_relaxed);
    *sink = (kl_fault_sink){faults->record, faults->flag, launch};
    return KILN_OK;
}

/* The download waits for the faulting kernel, which would otherwise report again. */
static kiln_status fetch_and_clear(kl_faults *faults, kl_backend *backend, kl_fault *fault) {
    KL_TRY(backend->table->download(backend, fault, faults->record, sizeof *fault));
    atomic_store(faults->flag, 0);
    KL_TRY(backend->table->zero(backend, faults->record, sizeof *fault));
    return backend->table->wait(backend);
}

kiln_status kl_faults_take(kl_faults *faults, kl_backend *backend, kl_fault *fault) {
    fault->kind = KL_FAULT_NONE;
    if (!kl_faults_pending(faults, backend) || backend->table->capturing(backend))
        return KILN_OK;
    pthread_mutex_lock(&faults->lock);
    kiln_status status =
        atomic_load(faults->flag) ? fetch_and_clear(faults, backend, fault) : KILN_OK;
    pthread_mutex_unlock(&faults->lock);
    return status ? status : kl_fault_status(fault);
}

void kl_faults_free(kl_faults *faults, kl_backend *backend) {
    if (faults->captured)
        return; /* they end with the context, as the graph's code does */
    if (faults->record)
        backend->table->release_lasting(backend, faults->record);
    if (faults->flag)
        backend->table->release_mapped(backend, faults->flag);
}

/* The arguments of "%.*s". A wild pointer may have overwritten the name's end. */
#define NAME(field) KL_FAULT_NAME_BYTES, (field)

static kiln_status subscript_status(const kl_fault *fault) {
    if (fault->axis < 0)
        kl_set_error("%.*s[%" PRId64 "] is outside the %" PRId64 " elements of %.*s",
                     NAME(fault->name), fault->subscript, fault->length, NAME(fault->name));
    else
        kl_set_error("index %" PRId64 " is outside axis %d of %.*s, which has length %" PRId64,
                     fault->subscript, fault->axis, NAME(fault->name), fault->length);
    if (fault->i >= 0)
        kl_set_error("%s, at i = %" PRId64, kiln_error(), fault->i);
    return kl_fail(KILN_ERROR_BOUNDS, "%s, in the kernel %.*s", kiln_error(), NAME(fault->kernel));
}

kiln_status kl_fault_status(const kl_fault *fault) {
    switch (fault->kind) {
    case KL_FAULT_NONE:
        return KILN_OK;
    case KL_FAULT_NEUTRAL:
        return kl_refuse("`neutral` is not the identity of `%.*s` in the kernel %.*s, and would be "
                         "counted any number of times; give the identity, such as 0 for a sum or "
                         "1 for a product, and apply a start value in `post`",
                         NAME(fault->name), NAME(fault->kernel));
    case KL_FAULT_GROUPING:
        return kl_refuse("`%.*s` is not associative in the kernel %.*s, so the result would depend "
                         "on how the work is split; a and b are both partial results, and what is "
                         "done to one element goes in `map`",
                         NAME(fault->name), NAME(fault->kernel));
    case KL_FAULT_ORDER:
        return kl_refuse("`%.*s` is not commutative in the kernel %.*s, so the result would depend "
                         "on the layout; carry the index `j` in the accumulator to break ties, or "
                         "use a scan, which keeps the order",
                         NAME(fault->name), NAME(fault->kernel));
    case KL_FAULT_COLLISION:
        return kl_refuse(
            "two elements updated one place in %.*s at once, in the kernel %.*s, and "
            "the statement has a side effect, so it cannot be run again; write `+=` or "
            "its kin, or move the side effect into a statement of its own",
            NAME(fault->name), NAME(fault->kernel));
    case KL_FAULT_KEY:
        return kl_fail(KILN_ERROR_BOUNDS,
                       "the key %" PRId64 " is outside the %" PRId64 " bins, at i = %" PRId64
                       ", in the kernel %.*s",
                       fault->subscript, fault->length, fault->i, NAME(fault->kernel));
    default:
        return subscript_status(fault);
    }
}
