#include <iostream>
#include <kiln.h>
#include <vector>

int main() {
    const std::vector<std::complex<float>> values{{3, 4}};
    kiln_queue *queue;
    kiln_kernel *squares;
    kiln_array *x;
    std::complex<float> total;
    if (kiln_queue_open(nullptr, nullptr, &queue) ||
        kiln_reduction("const T *x", "T", "x[i] * conj(x[i])", "a + b", "0", nullptr, &squares) ||
        kiln_array_from_host(queue, KILN_COMPLEX64, KILN_SHAPE(1), values.data(), &x) ||
        KILN_RUN(queue, squares, x, KILN_HOST(&total))) {
        std::cerr << kiln_error() << '\n';
        return 1;
    }
    std::cout << total.real() << '\n';
    kiln_array_free(x);
    kiln_kernel_free(squares);
    kiln_queue_close(queue);
}
