#include "grammar.h"

#define ONLY(which) (1U << (which))
#define FOLDS (ONLY(REDUCE) | ONLY(SCAN))
#define SIGNATURES (ONLY(MAP) | FOLDS)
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
    [OPT_TYPE] = {"type", "T", "the accumulator's type", FOLDS, .required = true},
    [OPT_MAP] = {"map", "E", "what element i contributes", FOLDS, .required = true},
    [OPT_REDUCE] = {"reduce", "E", "combines a and b; associative and commutative", ONLY(REDUCE),
                    .required = true},
    [OPT_SCAN] = {"scan", "E", "combines a and the later b; associative", ONLY(SCAN),
                  .required = true},
    [OPT_NEUTRAL] = {"neutral", "E", "the identity of that operation", FOLDS, .required = true},
    [OPT_AXIS] = {"axis", "A[,A]", "the axes, one for a scan; default the flat array",
                  .subcommands = FOLDS},
    [OPT_KEEPDIMS] = {"keepdims", NULL, "keep the reduced axes, with length 1",
                      .subcommands = ONLY(REDUCE)},
    [OPT_EXCLUSIVE] = {"exclusive", NULL, "leave each element out of its own result",
                       .subcommands = ONLY(SCAN)},
    [OPT_SEGMENT] = {"segment", "E", "true where the scan starts again", .subcommands = ONLY(SCAN)},
    [OPT_OUTPUTS] = {"outputs", "SIGNATURE", "the arrays that take the results",
                     .subcommands = FOLDS},
    [OPT_POST] = {"post", "STATEMENTS", "stores the result a", .subcommands = FOLDS},
    [OPT_EACH] = {"each", "STATEMENTS", "runs for each element once its result a is known",
                  .subcommands = ONLY(REDUCE)},
    [OPT_GRID] = {"grid", "X[,Y[,Z]]", "blocks", ONLY(RAW), .required = true},
    [OPT_BLOCK] = {"block", "X[,Y[,Z]]", "threads in a block", ONLY(RAW), .required = true},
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
