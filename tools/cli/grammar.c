#include "grammar.h"

#define ONLY(which) (1U << (which))
#define FOLDS (ONLY(REDUCE) | ONLY(SCAN))
#define TYPED (FOLDS | ONLY(SORT))
#define WITH_POST (TYPED | ONLY(SELECT))
#define SIGNATURES (ONLY(MAP) | WITH_POST)
#define C_CODE (SIGNATURES | ONLY(RAW))
#define KERNELS (C_CODE | ONLY(EVAL))
#define ALL (~0U)

const subcommand_spec subcommand_specs[] = {
    [MAP] = {"map",
             {"SIGNATURE", "OPERATION"},
             "NAME=VALUE",
             "run C statements once for each element",
             "SIGNATURE is a C parameter list, in which a capital letter is a generic type.\n"
             "OPERATION sees the arguments, the index i and the count n. An output that is left\n"
             "out is made, zeroed.",
             "'const T *x, const T *y, bool *z' 'z[i] = x[i] == y[i]' x=[1,2,3] y=[1,2,4]"},
    [REDUCE] = {"reduce",
                {"SIGNATURE"},
                "NAME=VALUE",
                "combine the elements, all of them or along axes",
                "SIGNATURE is a C parameter list. The result is called out, unless --outputs and\n"
                "--post store it in another way. With --each, outputs may have the input's shape.",
                "'float *x' --type float --map 'x[i]*x[i]' --reduce a+b --neutral 0 x=[3,4]"},
    [SCAN] = {"scan",
              {"SIGNATURE"},
              "NAME=VALUE",
              "keep a running combination of the elements",
              "SIGNATURE is a C parameter list. The result is called out, unless --outputs and\n"
              "--post store it in another way; there, a is inclusive and before is exclusive.",
              "'int *x' --type int --map 'x[i]' --scan a+b --neutral 0 x=[3,1,4,1]"},
    [SELECT] = {"select",
                {"SIGNATURE"},
                "NAME=VALUE",
                "keep the elements that pass a test, in order",
                "SIGNATURE is a C parameter list. The results are out, the indices of the kept\n"
                "elements, and their count. --outputs and --post store something else for each;\n"
                "there, i is its index and rank is its place.",
                "'T *x' --where 'x[i] > 0' --outputs 'T &kept' --post 'kept = x[i]' x=[3,-1,4]"},
    [SORT] =
        {"sort",
         {"SIGNATURE"},
         "NAME=VALUE",
         "order the elements by a key, or find the first few",
         "SIGNATURE is a C parameter list. Equal keys keep their order, and NaNs go last. The\n"
         "result is out, the keys. --outputs and --post store something else; there, a is the\n"
         "key, j is the element's index along the axis, and rank is its place.",
         "'T *x' --type T --key 'x[i]' --descending --limit 2 x=[3,1,4,1]"},
    [EVAL] =
        {"eval",
         {"EXPRESSION"},
         "NAME=VALUE",
         "evaluate a NumPy expression, or a short program of them",
         "Steps such as h = x + r end at ; or a line's end. The last statement is the result,\n"
         "called out, or several with commas between. Those are called by their steps' names,\n"
         "or else out0, out1 by position.",
         "'peak = max(abs(x), axis=1, keepdims=true); x / peak' x=[[1,-2],[4,3]]"},
    [RAW] = {"raw",
             {"FILE", "KERNEL"},
             "LABEL=VALUE",
             "launch a kernel of a CUDA or OpenCL source file",
             "Values go in the order of the kernel's parameters, and are checked against their\n"
             "types. Pointers to non-const elements are the outputs.",
             "scale.cu scale --grid 1 --block 4 x=[1,2,3,4] factor=2.5 n=4"},
    [DEVICES] = {"devices",
                 .summary =
                     "describe the devices, compilers and cache, and diagnose what is amiss"},
    [CACHE] = {"cache",
               {"info|clear"},
               .summary = "describe or empty the disk cache of compiled kernels"},
};

const option_spec option_specs[] = {
    [OPT_TYPE] = {"type", "T", "the type of the accumulator, or of a sort's key", TYPED,
                  .required = TYPED},
    [OPT_MAP] = {"map", "E", "what element i contributes", FOLDS, .required = FOLDS},
    [OPT_REDUCE] = {"reduce", "E", "combines a and b; associative and commutative", ONLY(REDUCE),
                    .required = ONLY(REDUCE)},
    [OPT_SCAN] = {"scan", "E", "combines a and the later b; associative", ONLY(SCAN),
                  .required = ONLY(SCAN)},
    [OPT_NEUTRAL] = {"neutral", "E", "the identity of that operation", FOLDS, .required = FOLDS},
    [OPT_WHERE] = {"where", "E", "true for the elements that are taken",
                   ONLY(REDUCE) | ONLY(SELECT), .required = ONLY(SELECT)},
    [OPT_KEY] = {"key", "E", "what element i is sorted by, or a reduction's bin for it",
                 ONLY(REDUCE) | ONLY(SORT), .required = ONLY(SORT)},
    [OPT_BINS] = {"bins", "N", "how many bins there are", .subcommands = ONLY(REDUCE)},
    [OPT_DESCENDING] = {"descending", NULL, "put the largest first", .subcommands = ONLY(SORT)},
    [OPT_LIMIT] = {"limit", "K", "keep only the first K places", .subcommands = ONLY(SORT)},
    [OPT_AXIS] = {"axis", "A[,A]", "one axis, or a reduction's several; default flat",
                  .subcommands = TYPED},
    [OPT_KEEPDIMS] = {"keepdims", NULL, "keep the reduced axes, with length 1",
                      .subcommands = ONLY(REDUCE)},
    [OPT_EXCLUSIVE] = {"exclusive", NULL, "leave each element out of its own result",
                       .subcommands = ONLY(SCAN)},
    [OPT_SEGMENT] = {"segment", "E", "true where the scan starts again", .subcommands = ONLY(SCAN)},
    [OPT_OUTPUTS] = {"outputs", "SIGNATURE", "the arrays that take the results",
                     .subcommands = WITH_POST},
    [OPT_POST] = {"post", "STATEMENTS", "stores one result", .subcommands = WITH_POST},
    [OPT_EACH] = {"each", "STATEMENTS", "runs for each element once its result a is known",
                  .subcommands = ONLY(REDUCE)},
    [OPT_GRID] = {"grid", "X[,Y[,Z]]", "blocks", ONLY(RAW), .required = ONLY(RAW)},
    [OPT_BLOCK] = {"block", "X[,Y[,Z]]", "threads in a block", ONLY(RAW), .required = ONLY(RAW)},
    [OPT_SHARED] = {"shared", "BYTES", "dynamic shared memory", .subcommands = ONLY(RAW)},
    [OPT_CONSTANT] = {"constant", "NAME=VALUE", "set a __constant__ variable",
                      .subcommands = ONLY(RAW)},
    [OPT_SHAPE] = {"shape", "N[,N]", "the call's shape, where no array gives it",
                   .subcommands = SIGNATURES},
    [OPT_RANGE] = {"range", "START,STOP[,STEP]", "the values of i that run",
                   .subcommands = ONLY(MAP)},
    [OPT_LOOP_PREP] = {"loop-prep", "STATEMENTS", "runs once a worker, before its elements",
                       .subcommands = ONLY(MAP)},
    [OPT_AFTER_LOOP] = {"after-loop", "STATEMENTS", "runs once a worker, after them",
                        .subcommands = ONLY(MAP)},
    [OPT_SAVE] = {"save", "NAME=FILE.npy", "save an output instead of printing it", KERNELS,
                  .letter = 'o'},
    [OPT_PREAMBLE] = {"preamble", "TEXT", "file-scope C++: types, functions, includes",
                      .subcommands = SIGNATURES},
    [OPT_INCLUDE] = {"include-dir", "DIR", "look for headers in this folder", C_CODE,
                     .letter = 'I'},
    [OPT_DEFINE] = {"define", "NAME[=TEXT]", "define a macro", C_CODE, .letter = 'D'},
    [OPT_NAME] = {"name", "NAME", "the kernel's name in profilers and KILN_DUMP",
                  .subcommands = KERNELS},
    [OPT_DEVICE] = {"device", "DEVICE", "auto, cpu, cuda or cuda:N; default KILN_DEVICE",
                    .subcommands = KERNELS},
    [OPT_NO_CHECK] = {"no-check", NULL, "do not check subscripts against their arrays",
                      .subcommands = KERNELS},
    [OPT_EMIT] = {"emit", "cu|ptx", "print the GPU code and run nothing", .subcommands = KERNELS},
    [OPT_ARCH] = {"arch", "sm_NN", "the GPU for --emit; alone, only fill the disk cache",
                  .subcommands = KERNELS},
    [OPT_VERBOSE] = {"verbose", NULL, "report compiles and cache hits", .subcommands = KERNELS},
    [OPT_HELP] = {"help", NULL, "print this help", ALL, .letter = 'h'},
    [OPT_VERSION] = {"version", NULL, "print the version", .subcommands = ALL},
};
