#include "fail.h"
#include "job.h"

#include <string.h>

static void print_lines(const char *text) {
    size_t length = strlen(text);
    printf("%s%s", text, length && text[length - 1] == '\n' ? "" : "\n");
}

static void print_ptx(const kiln_code *code) {
    for (; code; code = code->next) {
        printf("// %d registers, %d bytes of spills, %d of stack, %d of shared memory\n",
               code->registers, code->spill_bytes, code->stack_bytes, code->shared_bytes);
        print_lines(code->ptx);
    }
}

/* Each launch is a whole program, so a compiler is shown one at a time. */
static void print_sources(const kiln_code *code) {
    if (!code->next) {
        print_lines(code->source);
        return;
    }
    puts("// This takes several launches. Compile with -DKILN_LAUNCH=N to choose one.\n"
         "#ifndef KILN_LAUNCH\n#define KILN_LAUNCH 1\n#endif");
    for (int launch = 1; code; code = code->next, launch++) {
        printf("\n#if KILN_LAUNCH == %d\n", launch);
        print_lines(code->source);
        puts("#endif");
    }
}

void emit_code(const job *work) {
    bool ptx = !strcmp(work->line.options[OPT_EMIT], "ptx");
    kiln_code *code;
    require(kiln_inspect(work->queue, work->kernel, &work->line.call, work->count, work->args,
                         ptx ? KILN_DETAIL_COMPILED : KILN_DETAIL_SOURCE, &code));
    if (!code)
        refuse("these arguments need no launch, so there is no code");
    if (ptx)
        print_ptx(code);
    else
        print_sources(code);
    kiln_code_free(code);
}
