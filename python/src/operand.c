#include "operand.h"

#include "dlpack.h"
#include "handle.h"

/* Programs can make types without end, and the table keeps each alive. */
enum { MOST_READERS = 256 };

static bool read_integer(PyObject *object, kiln_arg *arg) {
    int overflow;
    *arg = (kiln_arg){KILN_ARG_INT, PyBool_Check(object) ? KILN_BOOL : 0,
                      .as.integer = PyLong_AsLongLongAndOverflow(object, &overflow)};
    if (overflow)
        *arg = (kiln_arg){KILN_ARG_UINT, .as.natural = PyLong_AsUnsignedLongLong(object)};
    if (!overflow || !PyErr_Occurred())
        return true;
    PyErr_Clear();
    return kp_refuse("it is an integer of more than 64 bits; pass a float");
}

static bool is_number(PyObject *object) {
    return PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object);
}

int kp_to_number(PyObject *object, void *number) {
    kiln_arg *arg = number;
    if (PyLong_Check(object))
        return read_integer(object, arg);
    if (PyFloat_Check(object))
        *arg = (kiln_arg){KILN_ARG_REAL, .as.parts = {PyFloat_AsDouble(object)}};
    else if (PyComplex_Check(object))
        *arg = (kiln_arg){KILN_ARG_COMPLEX, .as.parts = {PyComplex_RealAsDouble(object),
                                                         PyComplex_ImagAsDouble(object)}};
    else
        return kp_refuse("%R is no number", object);
    return true;
}

static PyObject *reader_of(PyObject *type) {
    static PyObject *readers;
    if (!readers && !(readers = PyDict_New()))
        return NULL;
    PyObject *reader = PyDict_GetItemWithError(readers, type);
    if (reader || PyErr_Occurred())
        return Py_XNewRef(reader);
    if (PyDict_Size(readers) >= MOST_READERS)
        PyDict_Clear(readers);
    reader = PyObject_CallFunctionObjArgs(kp_package.reader_of, type, NULL);
    if (reader && PyDict_SetItem(readers, type, reader))
        Py_CLEAR(reader);
    return reader;
}

static const kp_dl_table *table_of(const kp_operand *operand) {
    PyObject *capsule = kp_trait_of(operand, KP_TABLE);
    const kp_dl_table *table =
        capsule == Py_None ? NULL : PyCapsule_GetPointer(capsule, KP_DL_TABLE_CAPSULE);
    if (!table && capsule != Py_None)
        PyErr_Clear();
    return table && table->major == KP_DL_MAJOR && table->describe ? table : NULL;
}

static bool read_device(const kp_dl_tensor *tensor, int *ordinal) {
    int type = tensor->device_type;
    bool is_on_gpu = type == KP_DL_CUDA || type == KP_DL_CUDA_MANAGED;
    *ordinal = is_on_gpu ? tensor->device_id : KP_ON_HOST;
    return is_on_gpu || type == KP_DL_CPU || type == KP_DL_CUDA_HOST ||
           kp_refuse("its DLPack device type is %d, which is neither the cpu nor CUDA", type);
}

static bool read_tensor(const kp_dl_tensor *tensor, kp_operand *operand) {
    kp_layout *layout = &operand->layout;
    if (tensor->ndim < 0 || tensor->ndim > KILN_MAX_DIMS)
        return kp_refuse("%d dimensions are past the limit of %d", tensor->ndim, KILN_MAX_DIMS);
    layout->data = (void *)((uintptr_t)tensor->data + tensor->byte_offset);
    layout->shape.count = tensor->ndim;
    layout->strides.count = tensor->strides ? tensor->ndim : 0;
    for (int axis = 0; axis < tensor->ndim; axis++) {
        layout->shape.items[axis] = tensor->shape[axis];
        layout->strides.items[axis] = tensor->strides ? tensor->strides[axis] : 0;
    }
    return read_device(tensor, &operand->ordinal) && kp_dl_dtype(tensor->type, &layout->dtype);
}

/* The capsule is only looked into, so its own destructor ends the loan. */
static bool read_capsule(PyObject *capsule, kp_operand *operand) {
    if (PyCapsule_IsValid(capsule, KP_DL_OLD_CAPSULE))
        return read_tensor(PyCapsule_GetPointer(capsule, KP_DL_OLD_CAPSULE), operand);
    const kp_dl_managed *managed = PyCapsule_GetPointer(capsule, KP_DL_CAPSULE);
    if (!managed)
        return false;
    if (managed->major != KP_DL_MAJOR)
        return kp_refuse("it is of DLPack %u; kiln takes version %d", managed->major, KP_DL_MAJOR);
    operand->is_read_only |= managed->flags & KP_DL_READ_ONLY;
    return read_tensor(&managed->tensor, operand);
}

/* A memoryview keeps its memory in place for as long as it lives. */
static int to_memory(PyObject *object, void *address) {
    Py_buffer buffer;
    if (!PyMemoryView_Check(object))
        return kp_to_address(object, address);
    if (PyObject_GetBuffer(object, &buffer, PyBUF_STRIDED_RO))
        return false;
    *(void **)address = buffer.buf;
    PyBuffer_Release(&buffer);
    return true;
}

/* A stride that is never taken may be anything. */
static bool count_strides_in_elements(kp_layout *layout) {
    int64_t size = (int64_t)kiln_dtype_size(layout->dtype);
    bool is_empty = false, are_whole = true;
    if (!size || (layout->strides.count && layout->strides.count != layout->shape.count))
        return kp_refuse("it has no dtype, or not one stride for each dimension");
    for (int axis = 0; axis < layout->strides.count; axis++) {
        is_empty |= layout->shape.items[axis] == 0;
        are_whole &= layout->shape.items[axis] == 1 || layout->strides.items[axis] % size == 0;
        layout->strides.items[axis] /= size;
    }
    return are_whole || is_empty ||
           kp_refuse("its strides are no multiples of its elements' %d bytes; pass a copy",
                     (int)size);
}

/* A Value or a Memory of kiln/_interfaces.py. */
static bool read_tuple(PyObject *tuple, kp_operand *operand) {
    kp_layout *layout = &operand->layout;
    if (PyTuple_Size(tuple) == 2) {
        Py_ssize_t bytes;
        operand->arg.kind = KILN_ARG_VALUE;
        return PyArg_ParseTuple(tuple, "Iy#", &operand->arg.dtype, &operand->arg.as.value, &bytes);
    }
    /* Item by item, since PyArg_ParseTuple would take a tenth of a small call's time. */
    enum { DATA, DTYPE, SHAPE, STRIDES, IS_READ_ONLY, ORDINAL, COUNT };
    int64_t dtype, ordinal;
    if (PyTuple_Size(tuple) != COUNT)
        return kp_refuse("it exports %R, which is no capsule", tuple);
    if (!to_memory(PyTuple_GetItem(tuple, DATA), &layout->data) ||
        !kp_to_integer(PyTuple_GetItem(tuple, DTYPE), &dtype) ||
        !kp_to_integers(PyTuple_GetItem(tuple, SHAPE), &layout->shape) ||
        !kp_to_integers(PyTuple_GetItem(tuple, STRIDES), &layout->strides) ||
        !kp_to_integer(PyTuple_GetItem(tuple, ORDINAL), &ordinal))
        return false;
    layout->dtype = (kiln_dtype)dtype;
    operand->ordinal = (int)ordinal;
    operand->is_read_only |= PyTuple_GetItem(tuple, IS_READ_ONLY) != Py_False;
    return count_strides_in_elements(layout);
}

static bool read_exported(kp_operand *operand) {
    PyObject *exported = operand->exported =
        PyObject_CallFunctionObjArgs(kp_trait_of(operand, KP_EXPORT), operand->object, NULL);
    if (!exported)
        return false;
    if (PyCapsule_CheckExact(exported))
        return read_capsule(exported, operand);
    if (is_number(exported))
        return kp_to_number(exported, &operand->arg);
    if (!Py_IS_TYPE(exported, kp_handle_type))
        return PyTuple_Check(exported) ? read_tuple(exported, operand)
                                       : kp_refuse("it exports %R, which is no capsule", exported);
    const kp_handle *handle = (const kp_handle *)exported;
    operand->arg.as.array = handle->array;
    operand->home = handle->queue;
    operand->ordinal = handle->queue->ordinal;
    operand->layout.dtype = kiln_array_dtype(handle->array);
    return true;
}

/* Refuses a tensor whose attribute, or the result of whose method, is true. */
static bool lacks(PyObject *tensor, PyObject **interned, const char *name, const char *advice) {
    if (!*interned && !(*interned = PyUnicode_InternFromString(name)))
        return false;
    PyObject *found = PyObject_GetAttr(tensor, *interned);
    PyObject *answer =
        !found || PyBool_Check(found) ? Py_XNewRef(found) : PyObject_CallNoArgs(found);
    bool ok = answer && (answer != Py_True || kp_refuse("%s", advice));
    Py_XDECREF(found);
    Py_XDECREF(answer);
    return ok;
}

/* PyTorch conjugates lazily, by a flag that DLPack drops. The imaginary part of such a tensor has
 * a flag for negation, and no two of its elements are next to each other. */
static bool holds_its_values(const kp_operand *operand) {
    static PyObject *is_conj, *is_neg;
    const kp_layout *layout = &operand->layout;
    bool is_complex = layout->dtype == KILN_COMPLEX64 || layout->dtype == KILN_COMPLEX128;
    bool has_neighbours = false;
    for (int axis = 0; axis < layout->strides.count; axis++)
        has_neighbours |= layout->strides.items[axis] == 1 && layout->shape.items[axis] > 1;
    return (!is_complex || lacks(operand->object, &is_conj, "is_conj",
                                 "it is conjugated lazily; pass its resolve_conj()")) &&
           ((has_neighbours && !is_complex) ||
            lacks(operand->object, &is_neg, "is_neg",
                  "it is negated lazily; pass its resolve_neg()"));
}

static bool read_through_table(const kp_dl_table *table, kp_operand *operand) {
    kp_dl_tensor tensor;
    if (!table->describe(operand->object, &tensor))
        return read_tensor(&tensor, operand);
    /* DLPack has no structs, for one, which the export may get across in another way. */
    PyErr_Clear();
    return read_exported(operand);
}

bool kp_operand_read(PyObject *object, kp_operand *operand) {
    static PyObject *requires_grad;
    operand->object = object;
    operand->reader = operand->exported = NULL;
    operand->home = NULL;
    operand->arg = (kiln_arg){0};
    if (PyLong_Check(object) || PyFloat_CheckExact(object) || PyComplex_CheckExact(object))
        return kp_to_number(object, &operand->arg);
    operand->reader = reader_of((PyObject *)Py_TYPE(object));
    if (!operand->reader)
        return false;
    operand->arg.kind = KILN_ARG_ARRAY;
    operand->is_read_only = kp_has(operand, KP_IS_READ_ONLY);
    bool is_tensor = kp_has(operand, KP_IS_TENSOR);
    if (is_tensor && !lacks(object, &requires_grad, "requires_grad",
                            "it requires gradients, which kiln does not record; pass its detach()"))
        return false;
    const kp_dl_table *table = table_of(operand);
    return (table ? read_through_table(table, operand) : read_exported(operand)) &&
           (!is_tensor || holds_its_values(operand));
}

void kp_operand_clear(kp_operand *operand) {
    Py_CLEAR(operand->reader);
    Py_CLEAR(operand->exported);
}

/* The table gives the stream at once, so the package is asked only when that has changed. */
static kp_queue *queue_by_table(const kp_dl_table *table, PyObject *queue_on, int ordinal) {
    static kp_queue *latest;
    static void *latest_stream;
    void *stream = NULL;
    if (table->current_stream(KP_DL_CUDA, ordinal, &stream))
        return NULL;
    if (latest && latest->ordinal == ordinal && latest_stream == stream)
        return (kp_queue *)Py_NewRef(&latest->base);
    kp_queue *queue =
        kp_take_queue(PyObject_CallFunction(queue_on, "iN", ordinal, PyLong_FromVoidPtr(stream)));
    if (!queue)
        return NULL;
    kp_queue *earlier = latest;
    latest = (kp_queue *)Py_NewRef(&queue->base);
    latest_stream = stream;
    Py_XDECREF((PyObject *)earlier);
    return queue;
}

kp_queue *kp_operand_queue(const kp_operand *operand) {
    if (operand->home || operand->ordinal == KP_ON_HOST)
        return (kp_queue *)Py_XNewRef(
            (PyObject *)(operand->home ? operand->home : kp_host_queue()));
    const kp_dl_table *table = table_of(operand);
    return table ? queue_by_table(table, kp_trait_of(operand, KP_QUEUE_ON), operand->ordinal)
                 : kp_take_queue(PyObject_CallFunction(kp_trait_of(operand, KP_QUEUE), "i",
                                                       operand->ordinal));
}
