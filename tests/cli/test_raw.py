"""kiln raw."""
import unittest

from harness import CommandCase

SCALE = """\
extern "C" __global__ void scale(const float *x, float factor, int n, float *z) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k < n)
        z[k] = factor * x[k];
}
"""
LAUNCH = ("raw", "k.cu", "scale", "--grid", "2", "--block", "2")
VALUES = ("x=[1,2,3]", "factor=2.5", "n=3", "z=zeros(3)")


class Raw(CommandCase):
    def write(self, source, name="k.cu"):
        (self.folder / name).write_bytes(source if isinstance(source, bytes) else source.encode())

    def setUp(self):
        super().setUp()
        self.write(SCALE)

    def test_literals_take_the_parameter_types(self):
        self.prints((*LAUNCH, *VALUES), "z = [2.5, 5, 7.5]")

    def test_labels_are_free(self):
        self.prints((*LAUNCH, "a=[1]", "b=2", "c=1", "d=[0]"), "d = [2]")

    def test_refusals(self):
        self.refuses((*LAUNCH, *VALUES[:3]), "takes 4", "3 given")
        self.refuses((*LAUNCH, "x=[1]:float64", *VALUES[1:]), "float64", "float32")
        self.refuses((*LAUNCH, *VALUES[:2], "n=2.5", VALUES[3]), "kiln: n", "int32")
        self.refuses((*LAUNCH[:-1], "5000", *VALUES), "1024")
        self.refuses(("raw", "k.cu", "scael", *LAUNCH[3:], *VALUES), "scael")
        self.refuses((*LAUNCH, *VALUES, "-o", "z=k.cu"), "is an input")

    def test_a_file_saved_on_windows(self):
        self.write(b"\xef\xbb\xbf" + SCALE.replace("\n", "\r\n").encode())
        self.prints((*LAUNCH, *VALUES), "z = [2.5, 5, 7.5]")

    def test_unreadable_files(self):
        for source, phrase in ((SCALE.encode("utf-16"), "UTF-8"), (" " * (2**20 + 1), "1 MiB")):
            self.write(source)
            self.refuses((*LAUNCH, *VALUES), "k.cu", phrase)
        for path in ("absent.cu", "."):
            self.refuses(("raw", path, *LAUNCH[2:], *VALUES), f"cannot read '{path}'")

    def test_template_with_a_constant_and_a_header_beside_it(self):
        (self.folder / "kernels").mkdir()
        self.write("__constant__ int table[2];\n", "kernels/table.h")
        self.write('#include "table.h"\n'
                   "template <class T> __global__ void fill(T *z) {\n"
                   "    z[threadIdx.y * 2 + threadIdx.x] = table[threadIdx.y] + threadIdx.x;\n"
                   "}\n", "kernels/fill.cu")
        self.prints(("raw", "kernels/fill.cu", "fill<short>", "--grid", "1", "--block", "2,2",
                     "--constant", "table=[10,20]", "z=zeros(2,2)"), "z = [[10, 11], [20, 21]]")

    def test_opencl(self):
        self.write("__kernel void first(__global const float2 *table, __global float2 *res,\n"
                   "                    int width) {\n"
                   "    int g = get_global_id(0);\n"
                   "    res[g] = table[g * width];\n"
                   "}\n", "k.cl")
        self.prints(("raw", "k.cl", "first", "--grid", "2", "--block", "1",
                     "table=[[1+2j,0],[3+4j,0]]", "res=zeros(2):complex64", "width=2"),
                    "res = [1+2j, 3+4j]")


if __name__ == "__main__":
    unittest.main()
