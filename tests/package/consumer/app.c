#include <kiln.h>
#include <stdio.h>

/* kiln has a function of this name too, which must stay its own. */
int kl_set_error(void) {
    return 0;
}

int main(void) {
    kiln_queue *queue;
    kiln_kernel *squares;
    kiln_array *x;
    float total;
    if (kiln_queue_open(NULL, NULL, &queue) ||
        kiln_reduction("const T *x", "T", "x[i] * x[i]", "a + b", "0", NULL, &squares) ||
        kiln_array_parse(queue, KILN_FLOAT32, "[3, 4]", &x) ||
        KILN_RUN(queue, squares, x, KILN_HOST(&total))) {
        fprintf(stderr, "%s\n", kiln_error());
        return 1;
    }
    printf("%g\n", total);
    kiln_array_free(x);
    kiln_kernel_free(squares);
    kiln_queue_close(queue);
    return kl_set_error();
}
