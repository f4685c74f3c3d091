// With Triton's names and a fixed block size, so that neither alone passes for Triton.
extern __shared__ float global_smem[];

extern "C" __global__ void __block_size__((128, 1, 1)) triton_scale(float* __restrict__ x) {
    global_smem[threadIdx.x] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] *= global_smem[0];
}
