// Two kernels in turn: one streams through memory on a full grid, and one calculates on only eight blocks.
#include <cstdio>

template <typename Real> __global__ void stream(Real *a, const Real *b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) a[i] = 0.5 * a[i] + b[i];
}

namespace model {
__global__ void settle(double *a, int rounds) {
  double x = a[blockIdx.x * blockDim.x + threadIdx.x];
  for (int k = 0; k < rounds; k++) x = x * 0.9999999 + 1e-9;
  a[blockIdx.x * blockDim.x + threadIdx.x] = x;
}
}  // namespace model

int main() {
  const int n = 1 << 29;
  double *a, *b, first;
  if (cudaMalloc(&a, n * sizeof *a) || cudaMalloc(&b, n * sizeof *b)) return 1;
  cudaMemset(a, 0, n * sizeof *a);
  cudaMemset(b, 0, n * sizeof *b);
  for (int step = 0; step < 10; step++) {
    stream<<<n / 256, 256>>>(a, b, n);
    model::settle<<<8, 128>>>(a, 60000000);
  }
  if (cudaMemcpy(&first, a, sizeof first, cudaMemcpyDeviceToHost)) return 1;
  printf("%g\n", first);
}
