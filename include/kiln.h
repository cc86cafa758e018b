/* kiln: GPU kernels from strings, at run time.
 *
 * A queue is where work runs, a kernel is the parsed strings, an array is typed and shaped memory.
 *
 * - A function that can fail returns a status and leaves the detail in kiln_error(). A refused call
 *   has changed nothing, and a failed create leaves its handle NULL, unless a kernel's call
 *   also had that handle as an input.
 * - Results come last, through pointers, and are the caller's to free. What a function returns
 *   directly is lent, for as long as the handle that it was asked of.
 * - Every free and close accepts NULL. Functions that return no status need a valid handle.
 * - Strings, lists and option structs are read during the call and not kept.
 * - A struct that may grow starts with `size`, which the caller sets to its sizeof. Zero is each
 *   other field's default, and NULL the whole struct's.
 * - Handles may be shared between threads; only freeing one must not race with its use.
 */
#ifndef KILN_H
#define KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_API __attribute__((visibility("default")))

/* This header's version; kiln_version() is the library's. Minor versions only add. */
#define KILN_VERSION_MAJOR 0
#define KILN_VERSION_MINOR 2

#define KILN_MAX_DIMS 16
#define KILN_MAX_ARGS 64

typedef struct kiln_queue kiln_queue;
typedef struct kiln_kernel kiln_kernel;
typedef struct kiln_array kiln_array;

/* ---- Errors ---------------------------------------------------------------------------------- */

/* Later versions may add values: all but KILN_OK are failures. */
typedef enum kiln_status {
    KILN_OK = 0,
    KILN_ERROR_ARGUMENT = 1,    /* a wrong count, dtype, shape, value or pointer */
    KILN_ERROR_SYNTAX = 2,      /* text that kiln cannot parse */
    KILN_ERROR_COMPILE = 3,     /* code that the compiler rejects */
    KILN_ERROR_BOUNDS = 4,      /* a subscript left its array; the other elements ran */
    KILN_ERROR_MEMORY = 5,      /* host or device memory is exhausted */
    KILN_ERROR_FILE = 6,        /* a file is unreadable, unwritable, cut or foreign */
    KILN_ERROR_UNAVAILABLE = 7, /* no usable driver, device or compiler */
    KILN_ERROR_DEVICE = 8,      /* the driver failed, or a kernel faulted */
    KILN_ERROR_CAPTURE = 9      /* the call cannot go into a CUDA graph; the capture is intact */
} kiln_status;

/* The message of this thread's last failure, valid until its next one. */
KILN_API const char *kiln_error(void);

/* "MAJOR.MINOR.PATCH" */
KILN_API const char *kiln_version(void);

/* Frees text that kiln returned through a `char **`. */
KILN_API void kiln_text_free(char *text);

/* ---- Element types --------------------------------------------------------------------------- */

typedef uint32_t kiln_dtype;

enum {
    KILN_BOOL = 1,
    KILN_INT8 = 2,
    KILN_INT16 = 3,
    KILN_INT32 = 4,
    KILN_INT64 = 5,
    KILN_UINT8 = 6,
    KILN_UINT16 = 7,
    KILN_UINT32 = 8,
    KILN_UINT64 = 9,
    KILN_FLOAT16 = 10,
    KILN_BFLOAT16 = 11,
    KILN_FLOAT32 = 12,
    KILN_FLOAT64 = 13,
    KILN_COMPLEX64 = 14,
    KILN_COMPLEX128 = 15,
    KILN_FLOAT8_E4M3 = 16, /* it has no infinity, as PyTorch's float8_e4m3fn */
    KILN_FLOAT8_E5M2 = 17
};

/* A CUDA vector type of 2 to 4 lanes: float4 is KILN_VECTOR(KILN_FLOAT32, 4). */
#define KILN_VECTOR(dtype, lanes) ((kiln_dtype)(dtype) | (kiln_dtype)(lanes) << 8)
/* A struct, known by its size alone. It also stands for a vector type of that size. */
#define KILN_STRUCT(bytes) ((kiln_dtype)0xff | (kiln_dtype)(bytes) << 8)

/* Bytes in one element; 0 for what is no dtype. */
KILN_API size_t kiln_dtype_size(kiln_dtype dtype);
/* NumPy's name ("float32"), CUDA's for a vector ("float4"), or "struct". */
KILN_API const char *kiln_dtype_name(kiln_dtype dtype);
/* Takes any spelling that a signature does. */
KILN_API kiln_status kiln_dtype_parse(const char *name, kiln_dtype *dtype);

/* Refuses memory of `pointee` as the elements of an array of `dtype`. Bytes pass, as do the parts
 * of complex numbers and vectors, 16-bit integers for 16-bit floats, and a `pointee` of 0. */
KILN_API kiln_status kiln_dtype_check_pointee_(kiln_dtype dtype, kiln_dtype pointee);

/* ---- Queues ---------------------------------------------------------------------------------- */

enum {
    KILN_QUEUE_CHECKED = 1,      /* every call runs in checked mode, as with KILN_CHECK=1 */
    KILN_QUEUE_NO_DISK_CACHE = 2 /* compiled kernels are kept in memory only */
};

typedef struct kiln_queue_options {
    size_t size;
    uint32_t flags;
    uint32_t threads;      /* CPU: the most threads a call uses; default every core */
    const char *cache_dir; /* default KILN_CACHE_DIR, else kiln under the XDG cache folder */
    void *context;         /* kiln_queue_wrap: a CUcontext; default the stream's */
    /* Told of each compile, disk hit and cache trouble, on the calling thread. The queue keeps both
     * pointers. */
    void (*log)(void *log_data, const char *message);
    void *log_data;
} kiln_queue_options;

/* `device` is "cpu", "cuda", "cuda:N" or "auto"; NULL means KILN_DEVICE, else "auto". An
 * architecture such as "sm_90" gives a queue that prepares and inspects but runs nothing. */
KILN_API kiln_status kiln_queue_open(const char *device, const kiln_queue_options *options,
                                     kiln_queue **queue);
/* Works on the application's cudaStream_t or CUstream, which must outlive the queue's arrays. */
KILN_API kiln_status kiln_queue_wrap(void *stream, const kiln_queue_options *options,
                                     kiln_queue **queue);
/* The queue lives on until its arrays are freed too. */
KILN_API void kiln_queue_close(kiln_queue *queue);
/* Waits for all work so far, and reports a fault in it. */
KILN_API kiln_status kiln_queue_wait(kiln_queue *queue);
/* Reports a fault that has come already, as a call would. With none, it does not wait. */
KILN_API kiln_status kiln_queue_poll(kiln_queue *queue);
/* Puts later work on `queue` after all work so far on `earlier`. kiln does this itself for the uses
 * of an array; spans and the application's own work need it. */
KILN_API kiln_status kiln_queue_follow(kiln_queue *queue, kiln_queue *earlier);
/* Waits, and gives the system back the memory that is being kept for reuse. */
KILN_API kiln_status kiln_queue_trim(kiln_queue *queue);
/* "cpu", "cuda:N" or an architecture. */
KILN_API const char *kiln_queue_device(const kiln_queue *queue);
/* The CUstream, which for a wrapped NULL is CU_STREAM_LEGACY; NULL on the CPU. */
KILN_API void *kiln_queue_stream(const kiln_queue *queue);

/* Describes the devices, compilers and cache found, and what to do about any that is unusable. */
KILN_API kiln_status kiln_devices(char **report);

/* ---- Caches ---------------------------------------------------------------------------------- */

typedef struct kiln_counters {
    size_t size;
    uint64_t launches;
    uint64_t memory_hits;
    uint64_t disk_hits;
    uint64_t compiles; /* misses in both caches */
    uint64_t compile_nanoseconds;
    uint64_t scratch_bytes; /* the most that one launch has used, copies for overlap aside */
} kiln_counters;

KILN_API kiln_status kiln_queue_counters(const kiln_queue *queue, kiln_counters *counters);

typedef struct kiln_cache_usage {
    size_t size;
    uint64_t entries;
    uint64_t bytes;
    uint64_t limit_bytes;
} kiln_cache_usage;

/* The default folder of the disk cache; NULL where the environment names none or turns it off. */
KILN_API kiln_status kiln_cache_folder(char **folder);
/* In both, a NULL `folder` means the default one. */
KILN_API kiln_status kiln_cache_info(const char *folder, kiln_cache_usage *usage);
KILN_API kiln_status kiln_cache_clear(const char *folder);

/* ---- Arguments ------------------------------------------------------------------------------- */

enum {
    KILN_ARG_ARRAY = 1,     /* as.array */
    KILN_ARG_SPAN = 2,      /* as.span: contiguous elements of `dtype` in the queue's memory */
    KILN_ARG_INT = 3,       /* as.integer */
    KILN_ARG_UINT = 4,      /* as.natural */
    KILN_ARG_REAL = 5,      /* as.parts[0] */
    KILN_ARG_COMPLEX = 6,   /* as.parts */
    KILN_ARG_VALUE = 7,     /* as.value: one host element of `dtype`, such as a struct */
    KILN_ARG_HOST = 8,      /* as.host: an output of one `dtype` element; the call waits for it */
    KILN_ARG_NEW = 9,       /* as.created: an output that the call makes and the caller frees */
    KILN_ARG_READ_SPAN = 10 /* as.span, which may not be written */
};

/* For a number, `dtype` is the type it had in the caller: it binds a generic that no array does.
 * For KILN_ARG_NEW it is 0, or the dtype of an output whose generic nothing else binds.
 * Later versions may add kinds, but the layout is fixed. kiln_macros.h makes these from values. */
typedef struct kiln_arg {
    uint32_t kind;
    kiln_dtype dtype;
    union {
        const kiln_array *array;
        struct {
            const void *data;
            int64_t count;
        } span;
        int64_t integer;
        uint64_t natural;
        double parts[2];
        const void *value;
        void *host;
        kiln_array **created;
    } as;
} kiln_arg;

/* ---- Arrays ---------------------------------------------------------------------------------- */

/* Shapes are a count and that many lengths: write KILN_SHAPE(2, 3) for both. Strides count
 * elements. Host buffers are dense and in C order. Work on an array goes on its own queue.
 * Where a pointer's type shows that it is not to elements of the dtype, the call is refused.
 * A handle never changes, and a const one may still be a kernel's output. */

KILN_API kiln_status kiln_array_empty(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                      const int64_t *shape, kiln_array **array);
/* On a GPU queue: host memory that transfers need not wait for, and device memory that CUDA IPC can
 * share with another process. Freeing either waits for its work. On the CPU both are plain. */
KILN_API kiln_status kiln_array_empty_pinned(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                             const int64_t *shape, kiln_array **array);
KILN_API kiln_status kiln_array_empty_shareable(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                                const int64_t *shape, kiln_array **array);
KILN_API kiln_status kiln_array_zeros(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                      const int64_t *shape, kiln_array **array);
KILN_API kiln_status kiln_array_ones(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                     const int64_t *shape, kiln_array **array);
KILN_API kiln_status kiln_array_full(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                     const int64_t *shape, kiln_arg value, kiln_array **array);
KILN_API kiln_status kiln_array_from_host(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                          const int64_t *shape, const void *host,
                                          kiln_array **array);
/* Describes the application's memory, which must outlive the array. NULL strides mean C order. */
KILN_API kiln_status kiln_array_borrow(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                       const int64_t *shape, const int64_t *strides, void *data,
                                       kiln_array **array);
KILN_API kiln_status kiln_array_arange(kiln_queue *queue, kiln_dtype dtype, kiln_arg start,
                                       kiln_arg stop, kiln_arg step, kiln_array **array);
/* `count` values from `start` to `stop`, both included. */
KILN_API kiln_status kiln_array_linspace(kiln_queue *queue, kiln_dtype dtype, double start,
                                         double stop, int64_t count, kiln_array **array);
/* Uniform in [0, 1), and standard normal. A seed gives the same stream on every device. */
KILN_API kiln_status kiln_array_uniform(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                        const int64_t *shape, uint64_t seed, kiln_array **array);
KILN_API kiln_status kiln_array_normal(kiln_queue *queue, kiln_dtype dtype, int ndim,
                                       const int64_t *shape, uint64_t seed, kiln_array **array);

/* New C-ordered arrays with the queue, dtype and shape of `model`. */
KILN_API kiln_status kiln_array_empty_like(const kiln_array *model, kiln_array **array);
KILN_API kiln_status kiln_array_zeros_like(const kiln_array *model, kiln_array **array);
KILN_API kiln_status kiln_array_ones_like(const kiln_array *model, kiln_array **array);
KILN_API kiln_status kiln_array_full_like(const kiln_array *model, kiln_arg value,
                                          kiln_array **array);

/* Memory is given back, in the queue's order, once its last view is freed. */
KILN_API void kiln_array_free(kiln_array *array);

KILN_API kiln_queue *kiln_array_queue(const kiln_array *array);
KILN_API kiln_dtype kiln_array_dtype(const kiln_array *array);
KILN_API int kiln_array_ndim(const kiln_array *array);
KILN_API const int64_t *kiln_array_shape(const kiln_array *array);
KILN_API const int64_t *kiln_array_strides(const kiln_array *array);
/* The number of elements. */
KILN_API int64_t kiln_array_size(const kiln_array *array);
/* The address of element [0, 0, ...] on the queue's device. */
KILN_API void *kiln_array_data(const kiln_array *array);
/* Waits for the array's queue, and for other queues' work on the array. Then its data is the
 * application's to read and write. */
KILN_API kiln_status kiln_array_wait(const kiln_array *array);

/* `bytes` is the size of the host buffer, and must be that of the array's elements. */
KILN_API kiln_status kiln_array_upload(kiln_array *array, const void *host, size_t bytes);
KILN_API kiln_status kiln_array_download(const kiln_array *array, void *host, size_t bytes);
/* One element. Negative indices count from the end; `result` is a KILN_HOST. */
KILN_API kiln_status kiln_array_get(const kiln_array *array, int ndim, const int64_t *index,
                                    kiln_arg result);
KILN_API kiln_status kiln_array_set(kiln_array *array, int ndim, const int64_t *index,
                                    kiln_arg value);

/* New C-ordered arrays. */
KILN_API kiln_status kiln_array_copy(const kiln_array *source, kiln_array **array);
KILN_API kiln_status kiln_array_cast(const kiln_array *source, kiln_dtype dtype,
                                     kiln_array **array);
KILN_API kiln_status kiln_array_concatenate(size_t count, kiln_array *const *sources, int axis,
                                            kiln_array **array);
/* Stores `source`, broadcast and cast, into `target`. */
KILN_API kiln_status kiln_array_assign(kiln_array *target, const kiln_array *source);
KILN_API kiln_status kiln_array_fill(kiln_array *target, kiln_arg value);
/* Copies between arrays of one shape and dtype, on any two queues. Between device memory and pinned
 * memory it does not wait; with a CPU queue's array it is an upload or a download. */
KILN_API kiln_status kiln_array_transfer(kiln_array *target, const kiln_array *source);

/* Views share their source's memory and keep it alive. Negative axes count from the end. */

/* Any layout inside the source's allocation; `offset` counts elements from its data. */
KILN_API kiln_status kiln_array_view(const kiln_array *source, int ndim, const int64_t *shape,
                                     const int64_t *strides, int64_t offset, kiln_array **view);
/* Python's subscripts: "1:, ::-1", ":, 0", "..., None". */
KILN_API kiln_status kiln_array_slice(const kiln_array *source, const char *subscripts,
                                      kiln_array **view);
/* Python's start:stop:step on one axis. Bounds are clipped, so INT64_MAX and INT64_MIN are open. */
KILN_API kiln_status kiln_array_slice_axis(const kiln_array *source, int axis, int64_t start,
                                           int64_t stop, int64_t step, kiln_array **view);
/* One length may be -1. A layout that no strides can express is refused: copy it first. */
KILN_API kiln_status kiln_array_reshape(const kiln_array *source, int ndim, const int64_t *shape,
                                        kiln_array **view);
/* NULL axes reverse the order. */
KILN_API kiln_status kiln_array_transpose(const kiln_array *source, int ndim, const int64_t *axes,
                                          kiln_array **view);
KILN_API kiln_status kiln_array_broadcast(const kiln_array *source, int ndim, const int64_t *shape,
                                          kiln_array **view);
KILN_API kiln_status kiln_array_real(const kiln_array *source, kiln_array **view);
KILN_API kiln_status kiln_array_imag(const kiln_array *source, kiln_array **view);
/* The same bytes as another dtype; where the sizes differ, the last axis grows or shrinks. */
KILN_API kiln_status kiln_array_reinterpret(const kiln_array *source, kiln_dtype dtype,
                                            kiln_array **view);

/* NumPy's .npy files. Saving replaces the file whole or not at all. */
KILN_API kiln_status kiln_array_load(kiln_queue *queue, const char *path, kiln_array **array);
KILN_API kiln_status kiln_array_save(const kiln_array *array, const char *path);
/* A read-only array over the file itself, on a CPU queue. The file must not shrink meanwhile. */
KILN_API kiln_status kiln_array_mmap(kiln_queue *queue, const char *path, kiln_array **array);

/* Text such as "[[1, 2], [3, 4]]". A `dtype` of 0 takes NumPy's default for the values. */
KILN_API kiln_status kiln_array_parse(kiln_queue *queue, kiln_dtype dtype, const char *text,
                                      kiln_array **array);
/* The same form, with long axes cut short. */
KILN_API kiln_status kiln_array_format(const kiln_array *array, char **text);

/* DLPack 1. A successful import owns the tensor; an export is ended by its deleter. */
struct DLManagedTensorVersioned;
KILN_API kiln_status kiln_array_from_dlpack(kiln_queue *queue,
                                            struct DLManagedTensorVersioned *tensor,
                                            kiln_array **array);
KILN_API kiln_status kiln_array_to_dlpack(const kiln_array *array,
                                          struct DLManagedTensorVersioned **tensor);

/* ---- Kernels --------------------------------------------------------------------------------- */

/* No flag of a kernel is one of a call too, so that one in the wrong place is refused. */
enum {
    KILN_SCAN_EXCLUSIVE = 1 << 16, /* a scan with no `post` stores `before` in place of `a` */
    KILN_SORT_DESCENDING = 1 << 17
};

/* A field that means nothing to the kind of kernel being made is refused. */
typedef struct kiln_kernel_options {
    size_t size;
    uint64_t flags;
    const char *name;                    /* shown by profilers and in KILN_DUMP's file names */
    const char *preamble;                /* file-scope C++: types, functions, macros, includes */
    const char *const *include_dirs;     /* ends with NULL */
    const char *const *compiler_options; /* nvcc's spelling; ends with NULL */
    const char *loop_prep;               /* elementwise: once a worker, before its elements */
    const char *after_loop;              /* elementwise: once a worker, after them */
    const char *outputs;                 /* all but elementwise: the signature of the results */
    const char *post;                    /* the same: statements that store them */
    const char *segment;                 /* scan: true where a segment starts */
    const char *constants; /* raw: __constant__ variables, "a, b", given after the parameters */
    const char *each;      /* reduction: statements for every element, once its `a` is known */
    const char *where;     /* reduction: false for an element that is left out */
    const char *key;       /* reduction: the element's bin; each bin has a result */
} kiln_kernel_options;

/* Making a kernel parses its strings. It is compiled when a call first needs it. */

KILN_API kiln_status kiln_elementwise(const char *signature, const char *operation,
                                      const kiln_kernel_options *options, kiln_kernel **kernel);
/* Calls take the signature's arguments, then the outputs. */
KILN_API kiln_status kiln_reduction(const char *signature, const char *type, const char *map,
                                    const char *reduce, const char *neutral,
                                    const kiln_kernel_options *options, kiln_kernel **kernel);
KILN_API kiln_status kiln_scan(const char *signature, const char *type, const char *map,
                               const char *scan, const char *neutral,
                               const kiln_kernel_options *options, kiln_kernel **kernel);
/* Keeps the elements for which `where` holds, in order. After the outputs, calls take a place for
 * their int64 count. A call that makes an output waits, to give it that length. */
KILN_API kiln_status kiln_select(const char *signature, const char *where,
                                 const kiln_kernel_options *options, kiln_kernel **kernel);
/* Orders the elements by `key`, which is of the real `type`. Equal keys keep their order. */
KILN_API kiln_status kiln_sort(const char *signature, const char *type, const char *key,
                               const kiln_kernel_options *options, kiln_kernel **kernel);
/* A NumPy expression over `names` ("a, x, y"). Calls take those, then the results. */
KILN_API kiln_status kiln_expression(const char *names, const char *expression,
                                     const kiln_kernel_options *options, kiln_kernel **kernel);
/* The kernel `entry` ("scale", "fill<float>") of a whole CUDA or OpenCL source. */
KILN_API kiln_status kiln_raw(const char *source, const char *entry,
                              const kiln_kernel_options *options, kiln_kernel **kernel);
/* Unloads the kernel's code, for which the driver may wait until its launches are done. */
KILN_API void kiln_kernel_free(kiln_kernel *kernel);

enum {
    KILN_PARAMETER_ARRAY = 1,  /* takes an array */
    KILN_PARAMETER_SCALAR = 2, /* takes a number or a value */
    KILN_PARAMETER_OUTPUT = 4, /* may be written */
    KILN_PARAMETER_SHAPED = 8 /* has the shape of the call or its result, so KILN_NEW can make it */
};

typedef struct kiln_parameter {
    size_t size;
    const char *name; /* lives as long as the kernel; NULL where a raw kernel's is unknown */
    kiln_dtype dtype; /* 0 where the arguments decide */
    uint16_t generic; /* the letter of its generic type, or 0 */
    uint16_t flags;
} kiln_parameter;

/* What a call takes. The queue's compiler is asked about types that only it knows. */
KILN_API kiln_status kiln_kernel_arity(kiln_queue *queue, const kiln_kernel *kernel, size_t *count);
KILN_API kiln_status kiln_kernel_parameter(kiln_queue *queue, const kiln_kernel *kernel,
                                           size_t index, kiln_parameter *parameter);

/* ---- Calls ----------------------------------------------------------------------------------- */

enum {
    KILN_CALL_CHECKED = 1,   /* the call waits, and so reports its own faults */
    KILN_CALL_KEEPDIMS = 2,  /* reduced axes stay, with length 1 */
    KILN_CALL_UNCHECKED = 4, /* subscripts are not checked, unless the queue is in checked mode */
    KILN_CALL_TYPED_VALUES =
        8 /* in an expression, a KILN_ARG_VALUE keeps its dtype, and is not weak */
};

/* As Python's range. The layout is fixed. */
typedef struct kiln_range {
    int64_t start, stop, step;
} kiln_range;

/* A field that means nothing to the kernel's kind is refused. */
typedef struct kiln_call {
    size_t size;
    uint64_t flags;
    int64_t ndim; /* with `shape`: the call's shape, where the arrays should not decide it */
    const int64_t *shape;
    int64_t axis_count; /* with `axes`: to reduce, or one to scan or sort; default all, flat */
    const int64_t *axes;
    const kiln_range *range; /* elementwise: the `i` that run */
    int64_t grid[3];         /* raw: blocks; a trailing 0 means 1 */
    int64_t block[3];        /* raw: threads in a block */
    int64_t shared_bytes;    /* raw: dynamic shared memory */
    const int64_t *limit;    /* sort: only so many of the first places are kept */
    const int64_t *bins;     /* reduction with a `key`: how many there are */
    /* Gives the memory of each KILN_NEW, which then only borrows it: dense, on the queue's device,
     * and aligned to 16 bytes and for its elements. `result` is the place that KILN_NEW names. A
     * select may ask again, for less; both must last until the work is done. */
    kiln_status (*allocate)(void *allocate_data, kiln_array **result, kiln_dtype dtype, int ndim,
                            const int64_t *shape, void **memory);
    void *allocate_data;
} kiln_call;

/* Checks the arguments, compiles on first need, and puts the work on the queue. */
KILN_API kiln_status kiln_run(kiln_queue *queue, const kiln_kernel *kernel, const kiln_call *call,
                              size_t count, const kiln_arg *args);
/* Compiles and loads what that call would need, and runs nothing. Spans may be NULL. */
KILN_API kiln_status kiln_prepare(kiln_queue *queue, const kiln_kernel *kernel,
                                  const kiln_call *call, size_t count, const kiln_arg *args);

typedef enum kiln_detail {
    KILN_DETAIL_SOURCE = 0,  /* the source alone, which needs no compiler */
    KILN_DETAIL_COMPILED = 1 /* on a GPU or architecture queue, also PTX and resource use */
} kiln_detail;

/* The code of one launch. Only kiln makes these, so later versions may add fields at the end. */
typedef struct kiln_code {
    struct kiln_code *next; /* the next launch of an expression */
    const char *source;
    const char *ptx; /* NULL, and the rest 0, unless compiled for a GPU */
    int32_t registers;
    int32_t spill_bytes; /* spill stores and loads together */
    int32_t stack_bytes;
    int32_t shared_bytes;
} kiln_code;

KILN_API kiln_status kiln_inspect(kiln_queue *queue, const kiln_kernel *kernel,
                                  const kiln_call *call, size_t count, const kiln_arg *args,
                                  kiln_detail detail, kiln_code **code);
/* Frees the whole list. */
KILN_API void kiln_code_free(kiln_code *code);

#ifdef __cplusplus
}
#endif

#include "kiln_macros.h"

#endif
